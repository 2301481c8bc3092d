//! audit and the formats for CI.

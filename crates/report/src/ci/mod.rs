//! A verdict in the formats of CI services.

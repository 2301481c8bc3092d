//! The state of one snapshot, as `sprag audit` reports it.

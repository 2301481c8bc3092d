//! The recorded debt.

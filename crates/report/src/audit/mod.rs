//! The formats of `sprag audit`.

//! The cases in fixtures/.

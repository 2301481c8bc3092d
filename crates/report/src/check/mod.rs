//! A verdict for a person, an agent or a program.

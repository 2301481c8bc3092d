//! The agents' hook protocols: install, read, answer.

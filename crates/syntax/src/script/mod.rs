//! What shell scripts and configuration written as code say.

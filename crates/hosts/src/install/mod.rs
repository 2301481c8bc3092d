//! Wires sprag into git, its hook managers and CI.

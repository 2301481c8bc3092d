//! Seeded properties of the gate.

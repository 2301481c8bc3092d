//! Holds each item to its limit, its ancestor and the baseline.

mod item;

pub use item::{Item, Measure, Place};

//! What tests check, and whether one suite checks as much as another.

mod change;
mod compare;
mod impact;
mod interpret;
mod model;

pub use change::Change;
pub use compare::loss::{Cause, Loss, Quote};
pub use compare::losses;
pub use model::ConditionKind;

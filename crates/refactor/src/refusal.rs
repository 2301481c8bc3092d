//! Why an edit is not made.

use std::fmt;

/// The cause, as a clause that can follow "because".
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal(pub String);

pub type Result<T> = std::result::Result<T, Refusal>;

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

macro_rules! refusal {
    ($($cause:tt)*) => { $crate::refusal::Refusal(format!($($cause)*)) };
}

/// Returns a refusal unless the condition holds.
macro_rules! require {
    ($condition:expr, $($cause:tt)*) => {
        if !$condition {
            return Err($crate::refusal::Refusal(format!($($cause)*)));
        }
    };
}

/// Returns a refusal if the option holds a culprit, which the cause may name.
macro_rules! refuse_if {
    ($culprit:pat = $found:expr, $($cause:tt)*) => {
        if let Some($culprit) = $found {
            return Err($crate::refusal::Refusal(format!($($cause)*)));
        }
    };
}

pub(crate) use {refusal, refuse_if, require};

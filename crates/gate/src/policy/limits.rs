//! The numeric limits, and their overrides for some paths.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Globs;
use crate::Rule;

/// How large new code may be. What is already larger may not grow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// McCabe complexity of a function.
    pub complexity: u32,
    /// Logical lines of a function.
    pub function_lines: u32,
    /// Levels of branches and loops in a function.
    pub nesting: u32,
    /// Parameters of a function.
    pub parameters: u32,
    /// Logical lines of a file.
    pub file_lines: u32,
    /// Lines that a file recorded as too long may gain in all.
    pub file_headroom: u32,
    /// Fields plus methods of a class, struct or interface.
    pub type_members: u32,
    /// Files of the repository that one file imports.
    pub fan_out: u32,
    /// Files that import one file. Unlimited by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fan_in: Option<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            complexity: 10,
            function_lines: 100,
            nesting: 5,
            parameters: 7,
            file_lines: 500,
            file_headroom: 0,
            type_members: 25,
            fan_out: 20,
            fan_in: None,
        }
    }
}

/// Takes the keys of `[limits]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// The files that get these limits.
    pub paths: Globs,
    pub complexity: Option<u32>,
    pub function_lines: Option<u32>,
    pub nesting: Option<u32>,
    pub parameters: Option<u32>,
    pub file_lines: Option<u32>,
    pub file_headroom: Option<u32>,
    pub type_members: Option<u32>,
    pub fan_out: Option<u32>,
    pub fan_in: Option<u32>,
}

impl Limits {
    pub(super) fn overridden_by(self, other: &Override) -> Self {
        Self {
            complexity: other.complexity.unwrap_or(self.complexity),
            function_lines: other.function_lines.unwrap_or(self.function_lines),
            nesting: other.nesting.unwrap_or(self.nesting),
            parameters: other.parameters.unwrap_or(self.parameters),
            file_lines: other.file_lines.unwrap_or(self.file_lines),
            file_headroom: other.file_headroom.unwrap_or(self.file_headroom),
            type_members: other.type_members.unwrap_or(self.type_members),
            fan_out: other.fan_out.unwrap_or(self.fan_out),
            fan_in: other.fan_in.or(self.fan_in),
        }
    }

    pub(super) fn strictest(self, other: Self) -> Self {
        Self {
            complexity: self.complexity.min(other.complexity),
            function_lines: self.function_lines.min(other.function_lines),
            nesting: self.nesting.min(other.nesting),
            parameters: self.parameters.min(other.parameters),
            file_lines: self.file_lines.min(other.file_lines),
            file_headroom: self.file_headroom.min(other.file_headroom),
            type_members: self.type_members.min(other.type_members),
            fan_out: self.fan_out.min(other.fan_out),
            fan_in: self.fan_in.into_iter().chain(other.fan_in).min(),
        }
    }
}

/// One key of `[limits]`, for code that treats them all alike.
pub(crate) struct Limit {
    pub key: &'static str,
    pub rule: Rule,
    /// What is limited, and what is counted.
    pub subject: &'static str,
    pub unit: &'static str,
    pub global: fn(&Limits) -> Option<u32>,
    pub overridden: fn(&Override) -> Option<u32>,
}

macro_rules! limits {
    ($($key:ident, $rule:ident, $subject:literal, $unit:literal;)*) => {
        pub(crate) const LIMITS: &[Limit] = &[$(Limit {
            key: stringify!($key),
            rule: Rule::$rule,
            subject: $subject,
            unit: $unit,
            global: |limits| limits.$key.into(),
            overridden: |other| other.$key,
        },)*];
    };
}

limits! {
    complexity, Complexity, "function", "in cyclomatic complexity (1, plus 1 for each branch, loop and boolean operator)";
    function_lines, FunctionSize, "function", "lines of code";
    nesting, Nesting, "function", "levels of nested branches and loops";
    parameters, Parameters, "function", "parameters";
    file_lines, FileSize, "file", "lines of code";
    file_headroom, FileSize, "file recorded as too long", "lines more than its record";
    type_members, TypeSize, "class, struct or interface", "fields and methods";
    fan_out, FanOut, "file", "imported files of this repository";
    fan_in, FanIn, "file", "files that import it";
}

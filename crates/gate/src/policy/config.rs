//! The shape of `.sprag.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use sprag_syntax::Language;

use super::Globs;
use crate::{Rule, Severity};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub version: u32,
    pub exclude: Globs,
    pub limits: Limits,
    #[serde(rename = "override")]
    pub overrides: Vec<Override>,
    pub severity: BTreeMap<Rule, Severity>,
    pub tests: Tests,
    #[serde(rename = "layer")]
    pub layers: Vec<Layer>,
    pub also_update: Vec<AlsoUpdate>,
    #[serde(rename = "pattern")]
    pub patterns: Vec<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub complexity: u32,
    pub function_lines: u32,
    pub file_lines: u32,
    pub file_headroom: u32,
    pub type_members: u32,
    pub fan_out: u32,
    pub fan_in: Option<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            complexity: 10,
            function_lines: 100,
            file_lines: 500,
            file_headroom: 0,
            type_members: 25,
            fan_out: 20,
            fan_in: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub paths: Globs,
    pub complexity: Option<u32>,
    pub function_lines: Option<u32>,
    pub file_lines: Option<u32>,
    pub file_headroom: Option<u32>,
    pub type_members: Option<u32>,
    pub fan_out: Option<u32>,
    pub fan_in: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    pub command: Option<String>,
    pub timeout_seconds: Option<u64>,
    pub read_only: bool,
    #[serde(rename = "scope")]
    pub scopes: Vec<TestScope>,
}

/// A test command that is wanted only when its paths changed.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestScope {
    pub paths: Globs,
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub from: Globs,
    #[serde(default)]
    pub forbid: Globs,
    #[serde(default)]
    pub packages: Vec<String>,
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AlsoUpdate {
    pub when: Globs,
    pub require: Globs,
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    /// An ast-grep pattern.
    pub pattern: Option<String>,
    /// An ast-grep rule object, in place of `pattern`.
    pub rule: Option<serde_json::Value>,
    /// By default, every language in which the pattern is valid.
    pub language: Option<Language>,
    /// By default, every file.
    pub paths: Option<Globs>,
    #[serde(default)]
    pub reason: String,
}

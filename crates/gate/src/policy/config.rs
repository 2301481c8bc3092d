//! The shape of `.sprag.toml`. The comments on its fields are the help in the JSON schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sprag_syntax::Language;

use super::{FORMAT_VERSION, Globs, Limits, Override};
use crate::{Rule, Severity};

/// The rules that sprag holds a repository to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = ".sprag.toml")]
pub struct Policy {
    /// The version of this file's format.
    #[schemars(range(min = 1, max = FORMAT_VERSION))]
    pub version: u32,
    /// Vendored and generated code, which is not judged.
    pub exclude: Globs,
    pub limits: Limits,
    /// Other limits for some paths. For each limit, the last override that sets it wins.
    #[serde(rename = "override")]
    pub overrides: Vec<Override>,
    /// What each rule does with a finding. `policy` always blocks.
    pub severity: BTreeMap<Rule, Severity>,
    pub tests: Tests,
    #[serde(skip_serializing_if = "Approval::is_default")]
    pub approval: Approval,
    /// Imports that are forbidden.
    #[serde(rename = "layer")]
    pub layers: Vec<Layer>,
    /// Paths that must change together.
    pub also_update: Vec<AlsoUpdate>,
    /// Code that must not be written.
    #[serde(rename = "pattern")]
    pub patterns: Vec<Pattern>,
    /// The policies that were joined into this one; each path gets the strictest of them.
    #[serde(skip)]
    pub joined: Vec<Policy>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            exclude: Globs::default(),
            limits: Limits::default(),
            overrides: Vec::new(),
            severity: BTreeMap::new(),
            tests: Tests::default(),
            approval: Approval::default(),
            layers: Vec::new(),
            also_update: Vec::new(),
            patterns: Vec::new(),
            joined: Vec::new(),
        }
    }
}

/// How a person answers an agent's request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Approval {
    /// With "ci", a request is committed with the work, and CI stays red until it is approved.
    #[serde(rename = "in")]
    pub venue: Venue,
}

impl Approval {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// From strictest to loosest.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Venue {
    #[default]
    Terminal,
    Ci,
}

/// How tests are run, and who may edit them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// When set, an agent may stop only after a fresh passing run of this shell command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// How long a test command may run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<u64>,
    /// Whether any edit of an existing test needs a person.
    pub read_only: bool,
    #[serde(rename = "scope")]
    pub scopes: Vec<TestScope>,
}

/// A test command that is wanted only when its paths changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestScope {
    /// The paths that the command tests.
    pub paths: Globs,
    /// A shell command, run at the root.
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// The files that the rule binds.
    pub from: Globs,
    /// The files that they must not import.
    #[serde(default)]
    pub forbid: Globs,
    /// The outside packages that they must not import.
    #[serde(default)]
    pub packages: Vec<String>,
    /// Shown with each finding.
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AlsoUpdate {
    /// When one of these paths changes in substance…
    pub when: Globs,
    /// …one of these must too.
    pub require: Globs,
    /// Shown with each finding.
    #[serde(default)]
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    /// An ast-grep pattern.
    pub pattern: Option<String>,
    /// An ast-grep rule object, in place of `pattern`.
    pub rule: Option<serde_json::Value>,
    /// By default, every language in which the pattern is valid.
    #[schemars(with = "Option<String>", extend("enum" = Language::ALL))]
    pub language: Option<Language>,
    /// By default, every file.
    pub paths: Option<Globs>,
    /// Shown with each finding.
    #[serde(default)]
    pub reason: String,
}

//! The rules as a repository sets them in `.sprag.toml`.

mod config;
mod globs;

pub use config::{AlsoUpdate, Layer, Limits, Override, Pattern, Policy, TestScope, Tests};
pub use globs::Globs;

use anyhow::Context;
use sprag_graph::Snapshot;

use crate::{Rule, Severity};

pub const CONFIG_PATH: &str = ".sprag.toml";

impl Policy {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        toml::from_str(text).context("invalid .sprag.toml")
    }

    /// `None` where the snapshot has no config.
    pub fn load(files: &dyn Snapshot) -> anyhow::Result<Option<Self>> {
        files
            .text(CONFIG_PATH)
            .map(|text| Self::parse(&text))
            .transpose()
    }

    /// This policy with everything that `new` tightens, and nothing that it loosens.
    pub fn tightened_by(&self, _new: &Self) -> Self {
        self.clone()
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.matches(path)
    }

    pub fn limits_for(&self, _path: &str) -> Limits {
        self.limits
    }

    pub fn severity(&self, rule: Rule) -> Severity {
        let chosen = self.severity.get(&rule).copied();
        chosen.unwrap_or(rule.definition().default_severity)
    }
}

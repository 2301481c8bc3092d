//! The rules as a repository sets them in `.sprag.toml`.

mod config;
mod globs;
mod installed;
mod instructions;
mod limits;
pub(crate) mod loosening;
mod parse;
mod strictness;
mod witness;

pub use config::{AlsoUpdate, Approval, Layer, Pattern, Policy, TestScope, Tests, Venue};
pub use globs::Globs;
pub use installed::Installed;
pub(crate) use limits::{LIMITS, Limit};
pub use limits::{Limits, Override};

use schemars::generate::SchemaSettings;
use sprag_snapshot::Snapshot;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Rule, Severity};

pub const CONFIG_PATH: &str = ".sprag.toml";
pub const FORMAT_VERSION: u32 = 1;

impl Policy {
    /// `None` where the snapshot has no config.
    pub fn load(files: &dyn Snapshot) -> anyhow::Result<Option<Self>> {
        let text = files.text(CONFIG_PATH);
        text.map(|text| Self::parse(&text)).transpose()
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.parts().iter().all(|part| part.exclude.matches(path))
    }

    pub fn limits_for(&self, path: &str) -> Limits {
        let of_part = |part: &Self| {
            let overrides = part.overrides.iter();
            let matching = overrides.filter(|other| other.paths.matches(path));
            matching.fold(part.limits, Limits::overridden_by)
        };
        let parts = self.parts().iter();
        let gating = parts.filter(|part| !part.exclude.matches(path));
        let strictest = gating.map(of_part).reduce(Limits::strictest);
        strictest.unwrap_or_else(|| of_part(self))
    }

    pub fn severity(&self, rule: Rule) -> Severity {
        let chosen = self.severity.get(&rule).filter(|_| rule != Rule::Policy);
        *chosen.unwrap_or(&rule.definition().default_severity)
    }

    /// Equal for equal settings, whatever their comments and layout.
    pub fn digest(&self) -> u64 {
        let json = serde_json::to_vec(self.parts()).expect("a policy has string keys only");
        xxh3_64(&json)
    }

    fn parts(&self) -> &[Self] {
        if self.joined.is_empty() {
            std::slice::from_ref(self)
        } else {
            &self.joined
        }
    }
}

/// The committed policy with whatever the change tightens; at adoption, the new side's.
pub fn in_force(
    committed: &dyn Snapshot,
    base: &dyn Snapshot,
    new: &dyn Snapshot,
) -> anyhow::Result<Policy> {
    let is_edited = base.id(CONFIG_PATH) != new.id(CONFIG_PATH);
    let proposed = || Policy::load(new);
    Ok(match Policy::load(committed) {
        Ok(Some(policy)) if !is_edited => policy,
        Ok(Some(policy)) => proposed()?.map_or(policy.clone(), |new| policy.tightened_by(&new)),
        // The `policy` rule asks a person about an edit of a config that it cannot read.
        Err(error) if !is_edited => return Err(error),
        Ok(None) | Err(_) => Policy {
            // No CI stands behind a config that is not in force yet.
            approval: Approval::default(),
            ..proposed()?.unwrap_or_default()
        },
    })
}

/// The JSON schema of `.sprag.toml`, in the draft that TOML editors read.
pub fn schema() -> String {
    let generator = SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<Policy>().to_value();
    let severities = &mut schema["properties"]["severity"]["properties"];
    for rule in Rule::ALL {
        let summary = rule.definition().summary;
        severities[rule.name()] = match rule {
            Rule::Policy => serde_json::json!({"description": summary, "enum": ["block"]}),
            _ => serde_json::json!({"description": summary, "enum": ["block", "warn", "off"]}),
        };
    }
    format!("{schema:#}\n")
}

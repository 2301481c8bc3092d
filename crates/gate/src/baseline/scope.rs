//! What a baseline covers. Debt that a wider scope brings to light may be recorded; other
//! debt may not.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use sprag_snapshot::Snapshot;
use sprag_syntax::Language;

use super::Baseline;
use crate::policy::CONFIG_PATH;
use crate::ratchet::{Debt, Key, RatchetRule};
use crate::rules::Method;
use crate::stored::{FORMAT_VERSION, to_text};
use crate::{Policy, Rule, Severity, Side};

pub const PATH: &str = ".sprag/baseline/scope.toml";

/// A release that can give unchanged code a higher value raises this for the rule, so that older
/// records turn no tree red.
fn revision(rule: &str) -> u32 {
    match rule {
        // The second follows the aliases of bundlers.
        "cycle" | "fan-in" | "fan-out" | "layer" => 2,
        _ => 1,
    }
}

/// Stands among the measures for the telling of test code from production code. Without it, a
/// baseline is from before components and aliases could show that production code uses a helper.
const TEST_CODE: &str = "test-code";

/// Stands among them for the repairs of code that a grammar rejects, which change what is measured
/// in such a file.
const REPAIRS: &str = "repairs";

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    version: u32,
    languages: BTreeSet<String>,
    /// The revision of each.
    measures: BTreeMap<String, u32>,
    /// The parts of the config that said what is debt.
    pub policy: toml::Table,
}

impl Scope {
    /// All that this sprag measures, under the config in `files`.
    pub fn current(files: &dyn Snapshot) -> Self {
        let rules = Rule::ALL.iter();
        let rules = rules.filter(|rule| matches!(rule.definition().method, Method::Ratchet(_)));
        let names = rules.map(|rule| rule.name()).chain([TEST_CODE, REPAIRS]);
        let measures = names.map(|name| (name.to_owned(), revision(name)));
        let config = files.text(CONFIG_PATH).and_then(|text| text.parse().ok());
        let mut policy: toml::Table = config.unwrap_or_default();
        policy.retain(|key, _| !matches!(key, "tests" | "also_update" | "approval"));
        Self {
            version: FORMAT_VERSION,
            languages: Language::ALL.map(|it| it.name().to_owned()).into(),
            measures: measures.collect(),
            policy,
        }
    }

    pub fn covers(&self, rule: Rule, path: &str) -> bool {
        self.has(rule.name())
            && Language::of_path(path).is_none_or(|it| self.languages.contains(it.name()))
    }

    /// Whether it was taken with today's revision of `measure`.
    fn has(&self, measure: &str) -> bool {
        self.measures.get(measure) == Some(&revision(measure))
    }

    /// The languages and measures that this covers and `new` does not.
    pub fn lost_in(&self, new: &Self) -> Vec<&str> {
        let languages = self.languages.iter();
        let languages = languages.filter(|name| !new.languages.contains(*name));
        let measures = self.measures.iter().filter(|&(name, recorded)| {
            let kept = new.measures.get(name);
            kept != Some(recorded) && kept != Some(&revision(name).max(*recorded))
        });
        let names = languages.chain(measures.map(|(name, _)| name));
        names.map(String::as_str).collect()
    }

    fn policy(&self) -> Result<Policy> {
        Policy::parse(&to_text(&self.policy)).with_context(|| format!("cannot read {PATH}"))
    }
}

impl Baseline<'_> {
    /// Whether it was taken with every language and measure of this sprag.
    pub fn is_current(&self) -> bool {
        let lacks = |scope| Scope::current(self.files).lost_in(scope).len();
        self.scope.as_ref().is_some_and(|scope| lacks(scope) == 0)
    }

    /// Whether it holds all the debt that `path` had when it was taken.
    pub(super) fn accounts_for(&self, scale: RatchetRule, side: &Side, path: &str) -> bool {
        let may_have_been_free = self.predates(TEST_CODE)
            && scale.measure.frees_tests()
            && side.graph.looks_like_test(path);
        self.covers(scale, path) && !may_have_been_free
    }

    /// Whether `path` may have been parsed in another way when it was taken. Asking costs a parse.
    pub(super) fn may_have_misread(&self, side: &Side, path: &str) -> bool {
        self.predates(REPAIRS) && side.files.tree(path).is_some_and(|it| it.is_repaired())
    }

    fn predates(&self, measure: &str) -> bool {
        self.scope.as_ref().is_some_and(|it| !it.has(measure))
    }

    /// The debt of `base` that was none when this baseline was taken, for want of the measure,
    /// the language or so strict a policy.
    pub(super) fn newly_covered<'s>(
        &self,
        scale: RatchetRule,
        base: &Side<'s>,
    ) -> Result<Vec<Debt<'s>>> {
        let mut debts = scale.debts(base, &scale.policy.sources(base));
        debts.retain(|debt| !scale.frees(base, debt));
        let policy = self.scope.as_ref().map(Scope::policy).transpose()?;
        let Some(policy) = policy.filter(|it| it.severity(scale.rule) == Severity::Block) else {
            return Ok(debts);
        };
        let paths = debts.iter().map(|debt| debt.item.place.path.clone());
        let paths = paths.filter(|path| policy.gates(path) && self.accounts_for(scale, base, path));
        let mut paths: Vec<Arc<str>> = paths.collect::<BTreeSet<_>>().into_iter().collect();
        paths.retain(|path| !self.may_have_misread(base, path));
        let policy = &policy;
        let earlier = RatchetRule { policy, ..scale }.debts(base, &paths);
        let earlier: FxHashSet<_> = earlier.iter().map(identity).collect();
        debts.retain(|debt| !earlier.contains(&identity(debt)));
        Ok(debts)
    }
}

fn identity<'a>(debt: &'a Debt) -> (Key<'a>, u32) {
    (debt.item.key(), debt.item.value)
}

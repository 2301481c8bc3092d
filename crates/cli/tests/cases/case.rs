//! The format of a case, and the files that its steps lead to.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::expectation::{Expect, ExpectedFinding};
use crate::pairs::Pairs;

pub type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseFile {
    #[serde(default)]
    base: Files,
    #[serde(default)]
    case: Vec<Case>,
    #[serde(default)]
    pairs: Vec<Pairs>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub name: String,
    pub why: String,
    /// Absent from a case that only measures.
    pub expect: Option<Expect>,
    /// Globs, with `|` between them.
    pub rule: Option<String>,
    pub finding: Vec<ExpectedFinding>,
    /// How many findings of `rule` there must be.
    pub count: Option<usize>,
    pub setup: Files,
    pub history: Vec<Step>,
    // A flattened `Step` would let unknown keys through.
    r#move: Files,
    pub edit: Vec<Edit>,
    pub write: Files,
    delete: Vec<String>,
    run: Vec<String>,
    pub files: Files,
    pub complexity: BTreeMap<String, u64>,
    pub imports: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    r#move: Files,
    edit: Vec<Edit>,
    write: Files,
    delete: Vec<String>,
    pub run: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    file: String,
    old: String,
    new: String,
}

/// Where a step takes place.
pub trait Folder {
    fn get(&self, path: &str) -> Option<String>;
    fn put(&mut self, path: &str, text: String);
    fn take(&mut self, path: &str) -> Option<String>;
}

impl CaseFile {
    /// Each with the file's base under its own setup.
    pub fn into_cases(mut self) -> impl Iterator<Item = Case> {
        self.case.extend(self.pairs.iter().flat_map(Pairs::cases));
        self.case.into_iter().map(move |mut case| {
            let mut setup = Files::from([(".sprag.toml".into(), "version = 1\n".into())]);
            setup.extend(self.base.clone());
            setup.append(&mut case.setup);
            Case { setup, ..case }
        })
    }
}

impl Case {
    /// The change under judgement.
    pub fn step(&self) -> Step {
        Step {
            r#move: self.r#move.clone(),
            edit: self.edit.clone(),
            write: self.write.clone(),
            delete: self.delete.clone(),
            run: self.run.clone(),
        }
    }

    pub fn needs_a_shell(&self) -> bool {
        !self.run.is_empty() || self.history.iter().any(|step| !step.run.is_empty())
    }
}

impl Step {
    /// All but `run`.
    pub fn apply(&self, folder: &mut impl Folder) -> Result<()> {
        for (old, new) in &self.r#move {
            let text = folder.take(old).with_context(|| format!("no {old}"))?;
            folder.put(new, text);
        }
        for edit in &self.edit {
            edit.apply(folder)?;
        }
        for (path, text) in &self.write {
            folder.put(path, text.clone());
        }
        for path in &self.delete {
            folder.take(path).with_context(|| format!("no {path}"))?;
        }
        Ok(())
    }
}

impl Edit {
    fn apply(&self, folder: &mut impl Folder) -> Result<()> {
        let Self { file, old, new } = self;
        let text = folder.get(file).with_context(|| format!("no {file}"))?;
        ensure!(
            text.matches(old).count() == 1,
            "{file} must hold {old:?} once"
        );
        folder.put(file, text.replace(old, new));
        Ok(())
    }
}

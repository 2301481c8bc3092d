//! The debt that a repository has accepted: `.sprag/baseline/`.

mod loosening;
mod record;
mod revision;
mod scope;
mod superseded;
mod unheld;

use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sprag_snapshot::Snapshot;

pub(crate) use self::loosening::loosenings;
pub use self::record::Record;
pub use self::revision::{Revision, revise};
pub use self::scope::PATH as SCOPE_PATH;
use self::scope::Scope;
pub use self::unheld::{Unheld, unheld};
use crate::ratchet::{Debt, RatchetRule};
use crate::stored::read_unless_mended;

pub const BASELINE_DIR: &str = ".sprag/baseline/";

/// The baseline of one snapshot, read as far as it is asked for.
pub struct Baseline<'s> {
    files: &'s dyn Snapshot,
    /// The paths that a change rewrites. A broken file among them counts as empty, or it
    /// could never be mended.
    rewritten: &'s [Arc<str>],
    scope: Option<Scope>,
    by_source: Mutex<FxHashMap<Arc<str>, Arc<[Record]>>>,
    all: OnceLock<Vec<Record>>,
}

impl<'s> Baseline<'s> {
    pub fn open(files: &'s dyn Snapshot, rewritten: &'s [Arc<str>]) -> Result<Self> {
        Ok(Self {
            files,
            rewritten,
            scope: read_unless_mended(files, scope::PATH, rewritten)?,
            by_source: Mutex::default(),
            all: OnceLock::new(),
        })
    }

    pub fn exists(&self) -> bool {
        self.scope.is_some()
    }

    pub(crate) fn records_of(&self, source: &Arc<str>) -> Result<Arc<[Record]>> {
        let mut known = self.by_source.lock().expect("no reader panics");
        if !known.contains_key(source) {
            let records = self.read(&record::file_of(source))?;
            known.insert(source.clone(), records.into());
        }
        Ok(known[source].clone())
    }

    pub(crate) fn all_records(&self) -> Result<&[Record]> {
        if let Some(all) = self.all.get() {
            return Ok(all);
        }
        let all = self.records_in(self.files.under(BASELINE_DIR))?;
        Ok(self.all.get_or_init(|| all))
    }

    /// What `records` allow under `scale`, headroom included.
    pub(crate) fn allowances(&self, scale: RatchetRule, records: &[Record]) -> Vec<Debt<'static>> {
        let own = records.iter().filter(|record| record.rule == scale.rule);
        let own = own.filter(|record| self.covers(scale, &record.path));
        let allow = |record: &Record| {
            let mut debt = record.to_debt(scale.policy);
            debt.item.value = record.value.saturating_add(scale.headroom(&record.path));
            debt
        };
        own.map(allow).collect()
    }

    fn covers(&self, scale: RatchetRule, path: &str) -> bool {
        let scope = self.scope.as_ref();
        scope.is_some_and(|scope| scope.covers(scale.rule, path))
    }

    fn records_in(&self, files: &[Arc<str>]) -> Result<Vec<Record>> {
        let read: Vec<_> = files.par_iter().map(|file| self.read(file)).collect();
        let read: Result<Vec<_>> = read.into_iter().collect();
        Ok(read?.concat())
    }

    fn read(&self, file: &str) -> Result<Vec<Record>> {
        let Some(source) = record::source_of(file) else {
            return Ok(Vec::new());
        };
        let sheet: Option<record::Sheet> = read_unless_mended(self.files, file, self.rewritten)?;
        Ok(sheet.map_or_else(Vec::new, |sheet| sheet.records(source)))
    }
}

//! One snapshot, as the graph and the gate see it.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use sprag_repo::{File, Files};
use sprag_snapshot::recall::Note;
use sprag_snapshot::{ContentId, Snapshot};
use sprag_syntax::links::Specifiers;
use sprag_syntax::secrets::Credentials;
use sprag_syntax::suite::HasCases;
use sprag_syntax::{Language, Links, MAX_BYTES, Measures, Suite, Tree, TypeNames, Uses, Words};

use super::facts::{Fact, FactStore, Scan, Source};

/// For the manifests, lock files and snapshots that rules read.
const MOST_OTHER_BYTES: u64 = 64 << 20;
const OPENING_BYTES: u64 = 1 << 20;

/// Cheap to clone. A failed read gives `None` and is kept for [`Self::check`].
#[derive(Clone)]
pub struct View(Arc<Shared>);

struct Shared {
    files: Files,
    facts: Arc<FactStore>,
    paths: OnceLock<Vec<Arc<str>>>,
    consulted: Mutex<FxHashSet<Box<str>>>,
    errors: Mutex<BTreeSet<String>>,
}

impl View {
    pub(super) fn new(files: Files, facts: Arc<FactStore>) -> Self {
        Self(Arc::new(Shared {
            files,
            facts,
            paths: OnceLock::new(),
            consulted: Mutex::default(),
            errors: Mutex::default(),
        }))
    }

    /// Fails if any read has. No verdict on this view stands until it has passed.
    pub fn check(&self) -> Result<()> {
        match self.0.errors.lock().unwrap().first() {
            Some(error) => bail!("{error}"),
            None => Ok(()),
        }
    }

    fn keep_error<T>(&self, result: Result<T>) -> Option<T> {
        let keep = |error| self.0.errors.lock().unwrap().insert(format!("{error:#}"));
        result.map_err(keep).ok()
    }

    /// Every path that one view lacks or holds otherwise, sorted.
    pub fn changed_paths(&self, other: &Self) -> Vec<Arc<str>> {
        let changed = self.0.files.changed_paths(&other.0.files);
        let mut changed = self.keep_error(changed).unwrap_or_default();
        // A link changes with the file that it leads to. If that is source, it is judged itself.
        if changed.iter().any(|path| Language::of_path(path).is_none()) {
            let links = self.listing().iter().filter(|(_, file)| file.is_link());
            let links = links.map(|(path, _)| path.clone());
            changed.extend(links.filter(|path| self.file(path) != other.file(path)));
            changed.sort();
            changed.dedup();
        }
        changed
    }

    /// How many source files have been consulted, whether or not the cache knew them.
    pub fn files_read(&self) -> usize {
        self.0.consulted.lock().unwrap().len()
    }

    /// This view with whatever `other` has at each of `paths`, and nothing where it has nothing.
    pub fn taking(&self, paths: &[Arc<str>], other: &Self) -> Result<Self> {
        let taken = |path: &Arc<str>| Ok((path.clone(), other.0.files.get(path)?));
        let edits: Result<Vec<_>> = paths.iter().map(taken).collect();
        Ok(Self::new(self.0.files.with(edits?), self.0.facts.clone()))
    }

    /// Analyses, in parallel, those of these source files that the cache does not know.
    pub fn prefetch(&self, paths: &[Arc<str>]) {
        let sources = paths
            .iter()
            .filter_map(|path| Some((path, self.source(path)?)));
        let unknown: Vec<_> = sources
            .filter(|(_, (_, source))| !self.0.facts.knows::<Measures>(*source))
            .collect();
        let facts = &self.0.facts;
        let analyse = |(path, (file, source)): (&Arc<str>, (File, Source))| {
            facts.get::<Measures>(path, source, || self.bytes(path, &file));
        };
        facts.as_survey(|| unknown.into_par_iter().with_max_len(1).for_each(analyse));
    }

    /// Bytes for [`sprag_repo::Files::reopen`]. They hold only what differs from HEAD.
    pub fn save(&self) -> Result<Vec<u8>> {
        self.0.files.save()
    }

    fn listing(&self) -> &[(Arc<str>, File)] {
        self.keep_error(self.0.files.list()).unwrap_or_default()
    }

    /// A symbolic link stands for the file that it leads to, unless that is source in the same
    /// language: such a file is judged under its own name, and must not count twice.
    fn file(&self, path: &str) -> Option<File> {
        let file = self.keep_error(self.0.files.get(path))??;
        if !file.is_link() {
            return Some(file);
        }
        let (target, file) = self.keep_error(self.0.files.follow(path))??;
        let language = Language::of_path(&target);
        (language.is_none() || language != Language::of_path(path)).then_some(file)
    }

    fn bytes(&self, path: &str, file: &File) -> Option<Arc<[u8]>> {
        let bytes = match Language::of_path(path) {
            // That much shows that a source file is too large, or binary.
            Some(_) => self.0.files.read(file, MAX_BYTES as u64 + 1),
            None => self
                .0
                .files
                .read(file, MOST_OTHER_BYTES + 1)
                .and_then(whole),
        };
        self.keep_error(bytes.with_context(|| format!("cannot read {path}")))
    }

    fn source(&self, path: &str) -> Option<(File, Source)> {
        let language = Language::of_path(path)?;
        let file = self.file(path)?;
        let id = file.id();
        Some((file, Source { id, language }))
    }

    fn consult(&self, path: &str) -> Option<(File, Source)> {
        let source = self.source(path)?;
        if self.0.consulted.lock().unwrap().insert(path.into()) {
            tracing::debug!("read {path} ({:.7})", format!("{:032x}", source.1.id));
        }
        Some(source)
    }

    fn scan<S: Scan>(&self, path: &str, of: fn(&str) -> S) -> Option<Arc<S>> {
        let language = Language::of_path(path);
        let text = || match language {
            Some(_) => self.text(path),
            None => self.data_to_scan(path),
        };
        self.0
            .facts
            .scan(self.id(path)?, language, || Some(of(&text()?)))
    }

    /// Git cannot commit a file that may not be read, so that one is no error.
    fn data_to_scan(&self, path: &str) -> Option<String> {
        let opening = self.read_opening(path, &self.file(path)?);
        let cause = opening
            .as_ref()
            .err()
            .and_then(|it| it.downcast_ref::<io::Error>());
        if cause.is_some_and(|it| it.kind() == io::ErrorKind::PermissionDenied) {
            return None;
        }
        self.keep_error(opening)
    }

    fn read_opening(&self, path: &str, file: &File) -> Result<String> {
        let bytes = self.0.files.read(file, OPENING_BYTES);
        let bytes = bytes.with_context(|| format!("cannot read {path}"))?;
        let opening = &bytes[..bytes.len().min(OPENING_BYTES as usize)];
        Ok(sprag_syntax::decode(opening).into_owned())
    }

    fn fact<F: Fact>(&self, path: &str) -> Option<Arc<F>> {
        let (file, source) = self.consult(path)?;
        self.0.facts.get(path, source, || self.bytes(path, &file))
    }
}

fn whole(bytes: Arc<[u8]>) -> Result<Arc<[u8]>> {
    ensure!(
        bytes.len() as u64 <= MOST_OTHER_BYTES,
        "it is larger than {} MiB",
        MOST_OTHER_BYTES >> 20
    );
    Ok(bytes)
}

impl Snapshot for View {
    fn paths(&self) -> &[Arc<str>] {
        self.0.paths.get_or_init(|| {
            let files = self
                .listing()
                .iter()
                .filter(|(path, file)| !file.is_link() || self.contains(path));
            files.map(|(path, _)| path.clone()).collect()
        })
    }

    fn id(&self, path: &str) -> Option<ContentId> {
        Some(self.file(path)?.id())
    }

    fn read(&self, path: &str) -> Option<Arc<[u8]>> {
        self.bytes(path, &self.file(path)?)
    }

    fn opening(&self, path: &str) -> Option<String> {
        self.keep_error(self.read_opening(path, &self.file(path)?))
    }

    fn measures(&self, path: &str) -> Option<Arc<Measures>> {
        self.fact(path)
    }

    fn links(&self, path: &str) -> Option<Arc<Links>> {
        self.fact(path)
    }

    fn suite(&self, path: &str) -> Option<Arc<Suite>> {
        self.fact(path)
    }

    fn is_analysed(&self, path: &str) -> bool {
        self.source(path)
            .is_none_or(|(_, source)| self.0.facts.knows::<Links>(source))
    }

    fn words(&self, path: &str) -> Option<Arc<Words>> {
        self.scan(path, Words::of)
    }

    fn type_names(&self, path: &str) -> Option<Arc<TypeNames>> {
        self.scan(path, TypeNames::of)
    }

    fn specifiers(&self, path: &str) -> Option<Arc<Specifiers>> {
        self.scan(path, Specifiers::of)
    }

    fn has_cases(&self, path: &str) -> bool {
        self.scan(path, HasCases::of).is_some_and(|it| it.0)
    }

    fn credentials(&self, path: &str) -> Option<Arc<Credentials>> {
        self.scan(path, Credentials::of)
    }

    fn uses(&self, path: &str, work_out: &dyn Fn() -> Option<Uses>) -> Option<Arc<Uses>> {
        let (_, Source { id, language }) = self.consult(path)?;
        self.0.facts.scan(id, Some(language), work_out)
    }

    fn note(&self, key: u128, new: Option<Note>) -> Option<Arc<Note>> {
        // Work that met a failed read has taken the file for missing.
        let new = new.filter(|_| self.check().is_ok());
        self.0.facts.scan(key, None, || new)
    }

    fn tree(&self, path: &str) -> Option<Arc<Tree>> {
        let (file, source) = self.consult(path)?;
        self.0.facts.tree(path, source, || self.bytes(path, &file))
    }
}

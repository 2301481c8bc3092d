//! A snapshot, with the look-ups that resolving repeats made cheap.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use sprag_syntax::links::Import;
use sprag_syntax::{Language, Links, Word, Words};

use crate::resolve::Family;
use sprag_snapshot::lazy::{Memo, spread};
use sprag_snapshot::{Snapshot, paths};
use sprag_tooling::discovery::Discovery;

pub struct Files<'s> {
    pub snapshot: &'s dyn Snapshot,
    pub discovery: Discovery<'s>,
    /// Built once somebody needs every file of a language.
    listing: OnceLock<Listing>,
    links: Memo<Option<Arc<Links>>>,
    /// For each source of a family, its links if they took no parse when this was first asked.
    ready_links: [OnceLock<Vec<Option<Arc<Links>>>>; Family::ALL.len()],
}

struct Listing {
    paths: FxHashSet<Arc<str>>,
    sources: [Vec<Arc<str>>; Family::ALL.len()],
}

impl<'s> Files<'s> {
    pub fn new(snapshot: &'s dyn Snapshot) -> Self {
        Self {
            snapshot,
            discovery: Discovery::new(snapshot),
            listing: OnceLock::new(),
            links: Memo::default(),
            ready_links: Default::default(),
        }
    }

    pub fn find(&self, path: &str) -> Option<Arc<str>> {
        match self.listing.get() {
            Some(listing) => listing.paths.get(path).cloned(),
            None => self.snapshot.contains(path).then(|| path.into()),
        }
    }

    pub fn find_in(&self, folder: &str, name: &str) -> Option<Arc<str>> {
        self.find(&[folder, name].concat())
    }

    pub fn links(&self, path: &str) -> Option<Arc<Links>> {
        self.links.get(path, || self.snapshot.links(path))
    }

    /// A quick no, where a file that would have to be parsed holds none of the `names`.
    pub fn may_name(&self, path: &str, names: &FxHashSet<&str>) -> bool {
        let holds_any =
            |words: Arc<Words>| names.iter().any(|name| words.holds_all(Word::all_in(name)));
        self.snapshot.is_analysed(path) || self.snapshot.words(path).is_some_and(holds_any)
    }

    /// Those of the `wanted` sources of `family` in whose imports one of the `names` may stand,
    /// sorted. No file is parsed for it.
    pub fn naming(
        &self,
        family: Family,
        names: &FxHashSet<&str>,
        is_wanted: fn(&str) -> bool,
    ) -> Vec<&Arc<str>> {
        let sources = self.sources(family);
        let ready = |path: &Arc<str>| match self.snapshot.is_analysed(path) {
            true => self.links(path),
            false => None,
        };
        let ready = self.ready_links[family as usize].get_or_init(|| spread(sources, ready));
        let words = Vec::from_iter(names.iter().map(|name| Word::of(name)));
        let (mut found, mut unread) = (Vec::new(), Vec::new());
        for (path, links) in sources.iter().zip(ready).filter(|it| is_wanted(it.0)) {
            match links {
                Some(links) if words.iter().any(|it| links.may_mention(*it)) => found.push(path),
                Some(_) => {}
                None => unread.push(path),
            }
        }
        let unread = spread(&unread, |path| self.may_name(path, names).then_some(*path));
        found.extend(unread.into_iter().flatten());
        found.sort();
        found
    }

    /// A quick no, where a script that would have to be parsed has no import that is `wanted`.
    pub fn may_import(&self, path: &str, wanted: impl Fn(&Import) -> bool) -> bool {
        self.seeming_imports(path)
            .is_none_or(|all| all.iter().any(wanted))
    }

    /// Those of a script that would have to be parsed, among others, if its text shows them all.
    pub fn seeming_imports(&self, path: &str) -> Option<Vec<Import>> {
        let is_script = |it: Language| it.family() == Family::EcmaScript && it.markup().is_none();
        if !Language::of_path(path).is_some_and(is_script) || self.snapshot.is_analysed(path) {
            return None;
        }
        self.snapshot.specifiers(path)?.imports()
    }

    /// Sorted.
    pub fn sources(&self, family: Family) -> &[Arc<str>] {
        let listing = self.listing.get_or_init(|| {
            let paths = self.snapshot.paths();
            let mut sources: [Vec<_>; _] = Default::default();
            for (family, path) in paths
                .iter()
                .filter_map(|path| Some((Family::of(path)?, path)))
            {
                sources[family as usize].push(path.clone());
            }
            let paths = paths.iter().cloned().collect();
            Listing { paths, sources }
        });
        &listing.sources[family as usize]
    }

    /// The files that have one of these names, in any folder.
    pub fn named(&self, names: &[&str]) -> impl Iterator<Item = &'s Arc<str>> {
        let paths = self.snapshot.paths().iter();
        paths.filter(|path| {
            names
                .iter()
                .any(|name| path.ends_with(name) && paths::name(path) == *name)
        })
    }
}

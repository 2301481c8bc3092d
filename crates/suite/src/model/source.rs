//! Lowered files, made on demand and shared by both sides.

use std::hash::Hash;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use sprag_graph::Side;
use sprag_snapshot::ContentId;
use sprag_snapshot::lazy::{drop_later, spread};
pub use sprag_snapshot::paths::{folder, name as file_name};
use sprag_syntax::suite::{Term, lower};
use sprag_syntax::{Language, Word};
use sprag_tooling::runners::Nearby;

use super::package::{Package, SplitFile};

/// In characters.
const MAX_QUOTE: usize = 160;

/// Freeing no more than these does not repay waking a thread.
const FEW_FILES: usize = 4;

pub struct Source {
    pub path: Arc<str>,
    pub language: Language,
    pub code: Term,
    pub text: Arc<str>,
}

impl Source {
    /// These lines as one, cut short if long.
    pub fn quote(&self, lines: &RangeInclusive<u32>) -> String {
        let before = (*lines.start() as usize).checked_sub(2);
        let mut breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
        let start = before.map_or(0, |it| breaks.nth(it).map_or(self.text.len(), |at| at + 1));
        let numbered = (*lines.start().max(&1)..=*lines.end()).zip(self.text[start..].lines());
        shorten(&Vec::from_iter(numbered.map(|(_, text)| text)).join(" "))
    }
}

pub fn shorten(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(MAX_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// Values that are each made once, by whichever thread asks first.
struct Once<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Once<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Once<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let slot = self.0.lock().unwrap().entry(key).or_default().clone();
        slot.get_or_init(make).clone()
    }
}

type Version = (Arc<str>, ContentId);

/// A side by its address, since each outlives the cache, and a folder in it.
type Folder = (usize, Box<str>);

fn folder_on(side: &Side, folder: &str) -> Folder {
    (std::ptr::from_ref(side).addr(), folder.into())
}

#[derive(Default)]
pub struct SourceCache {
    sources: Once<Version, Option<Arc<Source>>>,
    split_files: Once<Version, Option<Arc<SplitFile>>>,
    /// By whether they are the folder's test files.
    packages: Once<(Folder, bool), Arc<Package>>,
    /// The file of each macro that a crate's test code defines.
    macros: Once<Folder, Arc<FxHashMap<String, Arc<str>>>>,
    test_names: Once<Folder, Arc<[String]>>,
}

impl Drop for SourceCache {
    fn drop(&mut self) {
        let sources = std::mem::take(&mut self.sources);
        if sources.0.lock().unwrap().len() > FEW_FILES {
            drop_later(sources);
        }
    }
}

impl SourceCache {
    pub fn get(&self, side: &Side, path: &str) -> Option<Arc<Source>> {
        self.sources.get((path.into(), side.files.id(path)?), || {
            let tree = side.files.tree(path)?;
            Some(Arc::new(Source {
                path: path.into(),
                language: tree.language(),
                code: lower(&tree),
                text: tree.text().into(),
            }))
        })
    }

    /// Lets go of a file that is unlikely to be asked for again.
    pub fn forget(&self, side: &Side, path: &str) {
        if let Some(id) = side.files.id(path) {
            self.sources.0.lock().unwrap().remove(&(path.into(), id));
        }
    }

    /// The file of test code that defines the Rust macro `name!`, in the crate that holds `path`.
    pub fn macro_home(&self, side: &Side, path: &str, name: &str) -> Option<Arc<str>> {
        let root = crate_folder(side, path);
        let homes = self.macros.get(folder_on(side, root), || {
            let has_macros = |file: &str| {
                side.files
                    .words(file)
                    .is_some_and(|it| it.holds(Word::of("macro_rules")))
            };
            let is_test_code = |file: &&Arc<str>| {
                file.ends_with(".rs") && has_macros(file) && side.graph.looks_like_test(file)
            };
            let files = Vec::from_iter(side.files.under(root).iter().filter(is_test_code));
            let defined = spread(&files, |&file| {
                let names = macros_in(&side.files.text(file).unwrap_or_default());
                Vec::from_iter(names.into_iter().map(|name| (name, file.clone())))
            });
            Arc::new(defined.into_iter().flatten().rev().collect())
        });
        homes.get(name).cloned()
    }

    /// The options by which the runners of the folder of `path` know the names of tests, such as
    /// `python_functions = it_`.
    pub fn test_names(&self, side: &Side, path: &str) -> Arc<[String]> {
        self.test_names.get(folder_on(side, folder(path)), || {
            let runs = Nearby::new(side.files).configured(path);
            runs.iter()
                .flat_map(|run| &run.test_names)
                .cloned()
                .collect()
        })
    }

    /// The Go test files beside `path` if it is one, and else the other Go files there.
    pub fn package(&self, side: &Side, path: &str) -> Arc<Package> {
        let split = |file: &Arc<str>| {
            self.split_files
                .get((file.clone(), side.files.id(file)?), || {
                    Some(Arc::new(SplitFile::new(
                        file.clone(),
                        side.files.text(file)?,
                    )))
                })
        };
        let is_test = |file: &str| file.ends_with("_test.go");
        self.packages
            .get((folder_on(side, folder(path)), is_test(path)), || {
                let files =
                    Vec::from_iter(package(side, path).filter(|it| is_test(it) == is_test(path)));
                Arc::new(Package::new(
                    spread(&files, split).into_iter().flatten().collect(),
                ))
            })
    }
}

/// The nearest folder above `path` with a manifest.
pub fn crate_folder<'p>(side: &Side, path: &'p str) -> &'p str {
    let mut folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
    folders
        .find(|it| side.files.contains(&format!("{it}Cargo.toml")))
        .unwrap_or_default()
}

/// The names, with their `!`, of the macros that Rust code defines at the start of a line.
fn macros_in(text: &str) -> Vec<String> {
    let definitions = text
        .lines()
        .filter_map(|line| line.strip_prefix("macro_rules!"));
    let names = definitions.filter_map(|rest| rest.trim().split([' ', '{', '(']).next());
    names.map(|name| format!("{name}!")).collect()
}

/// The files of the Go package that holds `path`.
pub fn package(side: &Side, path: &str) -> impl Iterator<Item = Arc<str>> {
    let files = side.files.under(folder(path)).iter();
    files
        .filter(move |other| folder(other) == folder(path) && other.ends_with(".go"))
        .cloned()
}

pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

//! What a file imports and which modules it declares, as written.
//!
//! Imports are read from tokens, so that neither a parse error nor a macro hides one.

mod ecmascript;
mod go;
mod macro_calls;
mod python;
mod python_skeleton;
mod rust;
mod rust_skeleton;
mod specifiers;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::macro_calls::{MacroCall, macro_calls};
pub use self::specifiers::Specifiers;
use crate::{Language, Node, Tree, Word, Words};

/// A larger file may turn out to have no tree.
const MOST_SKIMMED: usize = 512 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    pub imports: Vec<Import>,
    pub modules: Vec<Module>,
    /// The file holds no code of its own.
    pub only_reexports: bool,
    /// Only a test build holds any of the file.
    pub test_only: bool,
    /// Sorted hashes of the names that each scope declares.
    declared: Vec<u32>,
    /// The [names](Import::names) of all the imports.
    mentioned: Words,
}

/// The file itself, or one more than the position of an inline module in [`Links::modules`].
pub type Scope = u32;
pub const FILE_SCOPE: Scope = 0;

/// When an import takes effect, from the loosest tie to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum When {
    /// In a test build only.
    Test,
    /// For the type checker only.
    Types,
    /// Some time after the file has loaded.
    Deferred,
    Load,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// The module or path. Empty where the file gives one of its own names a second one.
    pub written: Box<str>,
    pub bindings: Vec<Binding>,
    pub when: When,
    pub scope: Scope,
    pub line: u32,
}

/// A name that an import brings into scope.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binding {
    /// What the import's path leads to, under this name.
    Whole(Box<str>),
    /// A member of it, under its own name or the second.
    Member(Box<str>, Option<Box<str>>),
    /// All its members.
    Glob,
}

/// A Rust `mod` item, or with no name an `include!`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub name: Box<str>,
    pub parent: Scope,
    pub inline: bool,
    /// From `#[path]`. `cfg_attr` can give several, and an empty one for the usual place.
    pub paths: Vec<Box<str>>,
    /// The `cfg` predicates, without white space, and the `macro!` calls that it stands in.
    pub conditions: Vec<Box<str>>,
    pub test_only: bool,
}

/// What takes most of the bodies out of a file, in the languages whose imports allow that.
fn skimmer(language: Language) -> Option<fn(&str) -> Option<String>> {
    match language {
        Language::Go => Some(crate::suite::go_skeleton),
        Language::Python => Some(python_skeleton::skeleton),
        Language::Rust => Some(rust_skeleton::skeleton),
        _ => None,
    }
}

/// The tree of a file without most of its bodies, if that has no errors.
fn skeleton(language: Language, text: &str) -> Option<Tree> {
    let tree = Tree::parse(language, skimmer(language)?(text)?.as_bytes());
    (!tree.has_errors() && tree.unmeasured().is_none()).then_some(tree)
}

impl Links {
    pub fn of(tree: &Tree) -> Self {
        // An error in a body must not make the answer depend on how it was come by.
        let sound = tree
            .has_errors()
            .then(|| skeleton(tree.language(), tree.text()));
        let tree = sound.as_ref().and_then(Option::as_ref).unwrap_or(tree);
        let mut links = match tree.language() {
            Language::Go => go::read(tree),
            Language::JavaScript
            | Language::Svelte
            | Language::Tsx
            | Language::TypeScript
            | Language::Vue => ecmascript::read(tree),
            Language::Python => python::read(tree),
            Language::Rust => rust::read(tree),
        };
        links.imports.sort_by_key(|import| import.line);
        links.imports.shrink_to_fit();
        links.declared.sort_unstable();
        links.declared.dedup();
        let names = links.imports.iter().flat_map(Import::names);
        links.mentioned = names.map(Word::of).collect();
        links
    }

    /// The same as of the whole tree, where a small part of the file shows them.
    pub fn quickly(language: Language, read: impl FnOnce() -> Option<Arc<[u8]>>) -> Option<Self> {
        skimmer(language)?;
        let bytes = read().filter(|it| it.len() <= MOST_SKIMMED)?;
        let text = crate::text::source(language, &bytes);
        Some(Self::of(&skeleton(language, &text)?))
    }

    /// Whether `scope` has a function, type or variable of that name.
    pub fn declares(&self, scope: Scope, name: &str) -> bool {
        self.declared.binary_search(&hash(scope, name)).is_ok()
    }

    /// Whether an import may have this among its [names](Import::names).
    pub fn may_mention(&self, name: Word) -> bool {
        self.mentioned.holds(name)
    }

    /// The inline module of that name in `scope`.
    pub fn inner_scope(&self, scope: Scope, name: &str) -> Option<Scope> {
        let is_it =
            |module: &Module| module.inline && module.parent == scope && *module.name == *name;
        Some(self.modules.iter().position(is_it)? as Scope + 1)
    }

    /// The inline modules from `scope` outward.
    pub fn around(&self, scope: Scope) -> impl Iterator<Item = &Module> {
        let module = |scope: Scope| self.modules.get(scope.checked_sub(1)? as usize);
        std::iter::successors(module(scope), move |inner| module(inner.parent))
    }

    /// Whether both have the same imports and modules, wherever in the file they stand.
    pub fn is_wired_like(&self, other: &Self) -> bool {
        (&self.modules, self.test_only) == (&other.modules, other.test_only)
            && self.only_reexports == other.only_reexports
            && (self.imports.iter().map(Import::wiring))
                .eq(other.imports.iter().map(Import::wiring))
    }

    fn declare(&mut self, scope: Scope, name: &str) {
        self.declared.push(hash(scope, name));
    }
}

impl Import {
    /// Whether both are the same, but for their lines.
    pub fn is_wired_like(&self, other: &Self) -> bool {
        self.wiring() == other.wiring()
    }

    /// Those in its path, and those that it takes from there.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        pieces(&self.written).chain(self.bindings.iter().filter_map(Binding::taken))
    }

    fn wiring(&self) -> (&str, &[Binding], When, Scope) {
        (&self.written, &self.bindings, self.when, self.scope)
    }

    fn new(at: Node, written: &str, bindings: Vec<Binding>, when: When) -> Self {
        Self {
            written: written.into(),
            bindings,
            when,
            scope: FILE_SCOPE,
            line: at.line(),
        }
    }
}

impl Binding {
    fn member(name: &str, local: &str) -> Self {
        Self::Member(name.into(), (name != local).then(|| local.into()))
    }

    /// The name in the importing file.
    pub fn local(&self) -> Option<&str> {
        match self {
            Self::Whole(local) | Self::Member(local, None) | Self::Member(_, Some(local)) => {
                Some(local)
            }
            Self::Glob => None,
        }
    }

    /// The name in the imported module.
    pub fn taken(&self) -> Option<&str> {
        match self {
            Self::Member(name, _) => Some(name),
            Self::Whole(_) | Self::Glob => None,
        }
    }
}

/// The names in the path of an import, without the marks that start an alias or a query.
pub fn pieces(written: &str) -> impl Iterator<Item = &str> {
    let pieces = written.split(['.', ':', '/', '@', '~', '#', '$', '?']);
    pieces.filter(|piece| !piece.is_empty())
}

fn hash(scope: Scope, name: &str) -> u32 {
    xxh3_64_with_seed(name.as_bytes(), scope.into()) as u32
}

//! The only window that the graph and the gate have on a repository.

use std::sync::Arc;

use sprag_syntax::links::Specifiers;
use sprag_syntax::secrets::Credentials;
use sprag_syntax::suite::HasCases;
use sprag_syntax::{Language, Links, Measures, Suite, Tree, TypeNames, Uses, Words};

use crate::recall::Note;

/// Equal for equal content, across snapshots.
pub type ContentId = u128;

/// The files of a repository at one moment. Paths are relative to the root, with `/`.
///
/// `None` means that there is no such file or, for facts, that it is no source file. A failed
/// read gives `None` too: the implementation remembers it, and its owner discards the verdict.
pub trait Snapshot: Sync {
    /// Sorted by bytes.
    fn paths(&self) -> &[Arc<str>];
    fn id(&self, path: &str) -> Option<ContentId>;
    fn read(&self, path: &str) -> Option<Arc<[u8]>>;

    fn measures(&self, path: &str) -> Option<Arc<Measures>>;
    fn links(&self, path: &str) -> Option<Arc<Links>>;
    fn suite(&self, path: &str) -> Option<Arc<Suite>>;
    /// Costs a parse where the facts above are cached, so it suits a few files only.
    fn tree(&self, path: &str) -> Option<Arc<Tree>>;

    /// Whether the facts above are at hand.
    fn is_analysed(&self, _path: &str) -> bool {
        true
    }

    /// Costs no parse.
    fn words(&self, path: &str) -> Option<Arc<Words>> {
        Some(Words::of(&self.text_to_scan(path)?).into())
    }

    /// Of a Rust file. Costs no parse.
    fn type_names(&self, path: &str) -> Option<Arc<TypeNames>> {
        Some(TypeNames::of(&self.text(path)?).into())
    }

    /// Of a script. Costs no parse.
    fn specifiers(&self, path: &str) -> Option<Arc<Specifiers>> {
        Some(Specifiers::of(&self.text(path)?).into())
    }

    /// Of a Python file. Costs no parse.
    fn has_cases(&self, path: &str) -> bool {
        self.text(path).is_some_and(|it| HasCases::of(&it).0)
    }

    /// Of any text file. Costs no parse.
    fn credentials(&self, path: &str) -> Option<Arc<Credentials>> {
        Some(Credentials::of(&self.text_to_scan(path)?).into())
    }

    /// What `work_out` gives, which may be kept by the file's content.
    fn uses(&self, _path: &str, work_out: &dyn Fn() -> Option<Uses>) -> Option<Arc<Uses>> {
        work_out().map(Arc::new)
    }

    /// What is kept under `key` for [`recall`](crate::recall). If nothing is, `new` may be.
    fn note(&self, _key: u128, _new: Option<Note>) -> Option<Arc<Note>> {
        None
    }

    /// All of a source file, and the opening of any other.
    fn text_to_scan(&self, path: &str) -> Option<String> {
        match Language::of_path(path) {
            Some(_) => self.text(path),
            None => self.opening(path),
        }
    }

    fn contains(&self, path: &str) -> bool {
        self.id(path).is_some()
    }

    fn text(&self, path: &str) -> Option<String> {
        Some(sprag_syntax::decode(&self.read(path)?).into_owned())
    }

    /// The text as far as it takes to tell what a file is. It may be data of any size.
    fn opening(&self, path: &str) -> Option<String> {
        self.text(path)
    }

    /// The paths that start with `prefix`.
    fn under(&self, prefix: &str) -> &[Arc<str>] {
        let paths = self.paths();
        let rest = &paths[paths.partition_point(|path| &**path < prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(prefix))]
    }
}

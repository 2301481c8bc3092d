//! What other files do with the names of a file.

use std::cell::OnceCell;
use std::sync::Arc;

use sprag_graph::Side;
use sprag_snapshot::paths;
use sprag_syntax::links::Binding;

use crate::nodes::{Family, has_word};

/// How far before a quoted name the call that replaces it may start.
const PATCH_BYTES: usize = 160;

/// Read on the first question.
#[derive(Default)]
pub struct Users(OnceCell<Vec<User>>);

pub struct User {
    pub path: Arc<str>,
    pub text: String,
    /// How it spells the module in its imports, and what each takes.
    pub imports: Vec<(Box<str>, Vec<Binding>)>,
}

impl Users {
    /// The files that import `path`, and the tests that name it: they may patch it by a string.
    pub fn of(&self, side: &Side, path: &str) -> &[User] {
        self.0.get_or_init(|| {
            let (importers, stem) = (side.graph.importers(path), paths::name(paths::module(path)));
            let is_test = |it: &&Arc<str>| {
                it.contains("test")
                    && Family::of_path(it) == Family::of_path(path)
                    && !importers.contains(it)
            };
            let read = |other: &Arc<str>| {
                let text = side
                    .files
                    .text(other)
                    .filter(|it| importers.contains(other) || has_word(it, stem))?;
                let links = side.files.links(other)?;
                let leads_there =
                    |written: &str| side.graph.resolve(other, written).as_deref() == Some(path);
                let imports = links.imports.iter().filter(|it| leads_there(&it.written));
                let imports = imports
                    .map(|it| (it.written.clone(), it.bindings.clone()))
                    .collect();
                Some(User {
                    path: other.clone(),
                    text,
                    imports,
                })
            };
            let tests = side.files.paths().iter().filter(is_test);
            importers
                .iter()
                .chain(tests)
                .filter(|it| ***it != *path)
                .filter_map(read)
                .collect()
        })
    }
}

impl User {
    /// The text before and after each place at which `name` stands as a word.
    fn around<'u>(&'u self, name: &'u str) -> impl Iterator<Item = (&'u str, &'u str)> {
        let is_letter = |it: char| it.is_alphanumeric() || it == '_';
        let places = self
            .text
            .match_indices(name)
            .map(move |(at, _)| (&self.text[..at], &self.text[at + name.len()..]));
        places.filter(move |(before, after)| {
            !before.ends_with(is_letter) && !after.starts_with(is_letter)
        })
    }

    /// Whether it may take `name` from the module.
    pub fn takes(&self, name: &str) -> bool {
        let mut bindings = self.imports.iter().flat_map(|it| &it.1);
        let is_member =
            |before: &str| before.ends_with(['.', '"', '\'']) && !before.ends_with("self.");
        bindings.any(|it| it.taken() == Some(name) || *it == Binding::Glob)
            || self.around(name).any(|it| is_member(it.0))
    }

    /// Whether it may put another value in the place of `name`, in the module called `stem`.
    pub fn replaces(&self, stem: &str, name: &str) -> bool {
        self.around(name).any(|(before, after)| {
            let is_quoted = after.starts_with(['"', '\'']);
            match before.strip_suffix('.') {
                Some(module) if is_quoted => {
                    module.ends_with(stem) || module.ends_with(['}', '"', '\''])
                }
                Some(module) => after.starts_with(" = ") && !module.ends_with("self"),
                None => is_quoted && is_in_patch(before),
            }
        })
    }
}

fn is_in_patch(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(PATCH_BYTES))..];
    let call = near.rsplit_once('(').map_or("", |it| it.0);
    before.ends_with(['"', '\''])
        && (near.contains("setattr(") || call.ends_with("object") || call.ends_with("delattr"))
}

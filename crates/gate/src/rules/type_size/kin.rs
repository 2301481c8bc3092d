//! Finds, without parsing the others, the files of a package that speak of some types.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sprag_snapshot::lazy::spread;
use sprag_syntax::links::{Binding, Import};
use sprag_syntax::measures::types::{Origin, Part};
use sprag_syntax::{Language, TypeNames, Word};

use super::package::last_name;
use crate::Side;

/// For the types of more files than this, to read all is quicker than to search.
const MOST_SEARCHED_FOR: usize = 64;

/// Those of `files` that may declare, rename or add to a type of the `asked` ones, sorted.
pub(super) fn kin(side: &Side, asked: &[&Arc<str>], mut files: Vec<Arc<str>>) -> Vec<Arc<str>> {
    if asked.len() > MOST_SEARCHED_FOR {
        return files;
    }
    let own = asked.iter().flat_map(|path| types(side, path));
    let mut names = FxHashSet::from_iter(own.flatten());
    let (mut found, mut links) = (Vec::new(), Vec::new());
    loop {
        let holds_any = |path: &Arc<str>| {
            let words = side.files.words(path).unwrap_or_default();
            names.iter().any(|it| words.holds(*it)) && may_define(side, path, &names)
        };
        let mut holds = spread(&files, holds_any).into_iter();
        let more = Vec::from_iter(files.extract_if(.., |_| holds.next() == Some(true)));
        if more.is_empty() {
            found.sort();
            return found;
        }
        let synonyms = |path: &Arc<str>| [types(side, path), renames(side, path)].concat();
        links.extend(spread(&more, synonyms).concat());
        found.extend(more);
        while let Some(at) = links
            .iter()
            .position(|it| it.iter().any(|it| names.contains(it)))
        {
            names.extend(links.swap_remove(at));
        }
    }
}

/// A quick no, where a file only uses the types of these `names`.
fn may_define(side: &Side, path: &str, names: &FxHashSet<Word>) -> bool {
    let holds_any = |found: Arc<TypeNames>| names.iter().any(|it| found.holds(*it));
    Language::of_path(path) != Some(Language::Rust)
        || side.files.type_names(path).is_some_and(holds_any)
}

/// The name of each part of a type in `path`, with that of the type that it stands for.
fn types(side: &Side, path: &str) -> Vec<[Word; 2]> {
    let of_part = |part: &Part| match &part.origin {
        Origin::Declared => [last_name(&part.name); 2].map(Word::of),
        Origin::Extends(it) | Origin::Aliases(it) => {
            [last_name(&part.name), last_name(it)].map(Word::of)
        }
    };
    let measures = side.files.measures(path).unwrap_or_default();
    measures.types.iter().map(of_part).collect()
}

fn renames(side: &Side, path: &str) -> Vec<[Word; 2]> {
    let links = side.files.links(path).unwrap_or_default();
    let of_import = |import: &Import| {
        let locals = import.bindings.iter().filter_map(Binding::local);
        Vec::from_iter(locals.map(|it| [last_name(&import.written), it].map(Word::of)))
    };
    let pairs = links.imports.iter().flat_map(of_import);
    pairs.filter(|[name, local]| name != local).collect()
}

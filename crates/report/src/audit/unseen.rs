//! What the gate does not see, in a few lines.

use std::collections::BTreeMap;

use sprag_gate::audit::{UnreadFile, Unseen};

use crate::counted;

const PATHS_NAMED: usize = 3;

/// A sentence for the tests of each language, for the sources of each, and for the idle tests.
pub fn unseen(unseen: &Unseen) -> Vec<String> {
    let tests = by_language(&unseen.tests).map(|(language, paths)| {
        let files = counted(paths.len(), &format!("{language} test file"));
        format!(
            "sprag cannot read {files}, and only warns of a deletion: {}",
            named(&paths)
        )
    });
    let sources = by_language(&unseen.sources).map(|(language, paths)| {
        let files = counted(paths.len(), &format!("{language} source file"));
        format!("sprag cannot read {files}: {}", named(&paths))
    });
    let idle = unseen
        .idle
        .iter()
        .map(|it| format!("{} ({})", it.path, it.reason));
    let idle = Vec::from_iter(idle);
    let idle = (!idle.is_empty()).then(|| {
        let files = counted(idle.len(), "test file");
        format!(
            "sprag takes {files} for idle, and does not guard what nothing runs: {}",
            named(&idle)
        )
    });
    idle.into_iter().chain(tests).chain(sources).collect()
}

fn by_language(files: &[UnreadFile]) -> impl Iterator<Item = (&'static str, Vec<String>)> + use<> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        groups
            .entry(file.language)
            .or_default()
            .push(file.path.to_string());
    }
    groups.into_iter()
}

fn named(paths: &[String]) -> String {
    match paths.split_at_checked(PATHS_NAMED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}

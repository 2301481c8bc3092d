//! Folders of the repository, and the patterns that name them.

use std::collections::BTreeSet;

/// A pattern for exactly this file or folder, whatever its name holds.
pub fn pattern_of(path: &str) -> String {
    let literal = |(at, c): (usize, char)| match c {
        '[' | ']' | '{' | '}' => format!("\\{c}"),
        '*' | '?' => format!("[{c}]"),
        // No pattern can spell it, so any character stands in.
        '\\' => "?".to_owned(),
        '!' if at == 0 => "./!".to_owned(),
        _ => c.to_string(),
    };
    path.char_indices().map(literal).collect()
}

pub fn pattern_below(folder: &str) -> String {
    pattern_of(folder) + "/**"
}

/// Each folder above `path` with its own name, outermost first.
pub fn folders(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    folders.zip(path.split('/'))
}

/// The outermost folders that have one of these names and hold one of these paths.
pub fn outermost<'p, P: AsRef<str> + ?Sized + 'p>(
    paths: impl IntoIterator<Item = &'p P>,
    names: &[&str],
) -> BTreeSet<&'p str> {
    let find = |path: &'p P| folders(path.as_ref()).find(|(_, name)| names.contains(name));
    let found = paths.into_iter().filter_map(find);
    found.map(|(folder, _)| folder).collect()
}

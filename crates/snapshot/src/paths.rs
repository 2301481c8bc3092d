//! Paths as snapshots write them. A folder is empty for the root, and otherwise ends in `/`.

use std::iter::successors;

pub fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

pub fn name(path: &str) -> &str {
    &path[folder(path).len()..]
}

/// What follows the last dot of the name, or else the whole name.
pub fn extension(path: &str) -> &str {
    name(path).rsplit('.').next().unwrap_or_default()
}

/// The folders that hold a file, or a folder and those that hold it, from the innermost outward.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    successors(Some(folder(path)), |inner| {
        inner.strip_suffix('/').map(folder)
    })
}

/// The path of the file called `name` in `folder`.
pub fn child(folder: &str, name: &str) -> String {
    [folder, name].concat()
}

/// `None` where the path leaves the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let (path, stays_inside) = normalise(folder, relative);
    stays_inside.then_some(path)
}

pub fn join_folder(folder: &str, relative: &str) -> Option<String> {
    join(folder, relative).map(as_folder)
}

/// Like [`join`], but a path that would leave the repository stops at its root. It suits what
/// scripts write, since CI may check the repository out anywhere.
pub fn join_clamped(folder: &str, relative: &str) -> String {
    normalise(folder, relative).0
}

pub fn join_folder_clamped(folder: &str, relative: &str) -> String {
    as_folder(join_clamped(folder, relative))
}

/// The path from the folder of `from` to `to`.
pub fn relative(from: &str, to: &str) -> String {
    let mut folders = folders(from).enumerate();
    let (levels, shared) = folders.find(|it| to.starts_with(it.1)).unwrap_or_default();
    [
        if levels == 0 { "./" } else { "" },
        &"../".repeat(levels),
        &to[shared.len()..],
    ]
    .concat()
}

fn normalise(folder: &str, relative: &str) -> (String, bool) {
    let (mut parts, mut stays_inside) = (Vec::new(), !relative.starts_with('/'));
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => stays_inside &= parts.pop().is_some(),
            part => parts.push(part),
        }
    }
    (parts.join("/"), stays_inside)
}

fn as_folder(path: String) -> String {
    if path.is_empty() { path } else { path + "/" }
}

/// The path by which imports know a file: without its extension, or its folder's if it stands for that.
pub fn module(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    match name(stem) {
        "__init__" | "mod" => folder(path).trim_end_matches('/'),
        _ => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_end_in_a_slash_and_the_root_is_empty() {
        assert_eq!(Vec::from_iter(folders("a/b/c.rs")), ["a/b/", "a/", ""]);
        assert_eq!(Vec::from_iter(folders("a/")), ["a/", ""]);
        assert_eq!(join_folder("a/", "./b/../c").unwrap(), "a/c/");
        assert_eq!(join_folder("a/", "..").unwrap(), "");
    }

    #[test]
    fn a_path_that_leaves_the_repository_is_refused_or_clamped() {
        assert_eq!(join("a/", "../../b"), None);
        assert_eq!(join("a/", "/b"), None);
        assert_eq!(join_clamped("a/", "../../b"), "b");
    }
}

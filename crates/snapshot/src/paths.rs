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

/// `None` where the path leaves the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<_> = folder.split_terminator('/').collect();
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}

pub fn join_folder(folder: &str, relative: &str) -> Option<String> {
    let path = join(folder, relative)?;
    Some(if path.is_empty() { path } else { path + "/" })
}

/// The path by which imports know a file: without its extension, or its folder's if it stands for that.
pub fn module(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    match name(stem) {
        "__init__" | "mod" => folder(path).trim_end_matches('/'),
        _ => stem,
    }
}

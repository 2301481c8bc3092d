//! Paths, and sets of them in the spellings of test runners.

use std::iter::successors;
use std::sync::OnceLock;

use regex::{Regex, escape};
use sprag_grammars::tools::Style;

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder, then those around it, and last the root, which is "".
pub fn outward(folder: &str) -> impl Iterator<Item = &str> {
    successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| folder_of(folder))
    })
}

pub fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." | "<rootDir>" => (),
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// What the paths in a folder start with.
pub fn prefix(folder: &str) -> String {
    if folder.is_empty() {
        String::new()
    } else {
        format!("{folder}/")
    }
}

/// Compiled when first asked, since most are only compared.
#[derive(Clone, Debug, Default)]
pub struct Paths {
    /// Regular expressions for a path with a `/` before it.
    sources: Vec<String>,
    compiled: OnceLock<Vec<Regex>>,
}

impl Paths {
    pub fn globs(root: &str, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut paths = Self::default();
        for glob in globs {
            paths.add(Style::Glob, root, glob.as_ref());
        }
        paths
    }

    pub(super) fn add(&mut self, style: Style, root: &str, written: &str) {
        let style = if written.starts_with("(?:") {
            Style::Regex
        } else {
            style
        };
        let top = format!("/{}", escape(&prefix(root)));
        self.sources.push(match style {
            Style::Glob | Style::Spec => format!("^/{}", and_below(&top[1..], root, written)),
            Style::Name => format!("^{top}(.*/)?{}", and_below("", "", written)),
            Style::Regex => written.trim_start_matches("./").replace("<rootDir>/", &top),
            Style::Substring => format!("(?i){}", escape(&join("", written))),
            Style::Module => format!(r"^{top}{}(\.py$|/)", module_path(written)),
            Style::Package => package(root, written),
        });
    }

    pub fn matches(&self, path: &str) -> bool {
        let compile = || {
            self.sources
                .iter()
                .filter_map(|source| Regex::new(source).ok())
                .collect()
        };
        let path = format!("/{path}");
        self.compiled
            .get_or_init(compile)
            .iter()
            .any(|regex| regex.is_match(&path))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }
}

impl PartialEq for Paths {
    fn eq(&self, other: &Self) -> bool {
        self.sources == other.sources
    }
}

/// The root's own name is no pattern, unless the glob climbs out of it.
fn and_below(escaped_root: &str, root: &str, glob: &str) -> String {
    let (start, glob) = if glob.starts_with("..") {
        ("", join(root, glob))
    } else {
        (escaped_root, join("", glob))
    };
    let end = if glob.is_empty() { "" } else { "(/|$)" };
    format!("{start}{}{end}", translate(&glob))
}

fn module_path(written: &str) -> String {
    escape(&join(
        "",
        &written.trim_end_matches(".py").replace('.', "/"),
    ))
}

fn package(root: &str, written: &str) -> String {
    let local = if written.starts_with('.') {
        written
    } else {
        "..."
    };
    let (folder, rest) = local
        .strip_suffix("...")
        .map_or((local, "[^/]*$"), |folder| (folder, ""));
    format!("^/{}{rest}", escape(&prefix(&join(root, folder))))
}

/// What opens a group in a glob, and what closes it in a regular expression. A negated group
/// is taken to match any name.
const GROUPS: [(&str, &str); 7] = [
    ("?(", ")?"),
    ("*(", ")*"),
    ("+(", ")+"),
    ("@(", ")"),
    ("!(", "|[^/]*)"),
    ("(", ")"),
    ("{", ")"),
];

const WILDCARDS: [(&str, &str); 7] = [
    ("**/", "(.*/)?"),
    ("**", ".*"),
    ("*", "[^/]*"),
    ("?", "[^/]"),
    ("[!", "[^"),
    ("[", "["),
    ("]", "]"),
];

/// A glob with braces and extended groups, as a regular expression.
fn translate(glob: &str) -> String {
    let (mut regex, mut open, mut rest) = (String::new(), Vec::new(), glob);
    while let Some(next) = rest.chars().next() {
        let starts = |(mark, _): &&(&str, &str)| rest.starts_with(mark);
        let mut length = next.len_utf8();
        if let Some((mark, close)) = GROUPS.iter().find(starts) {
            open.push(*close);
            regex.push('(');
            length = mark.len();
        } else if let Some((mark, wildcard)) = WILDCARDS.iter().find(starts) {
            regex.push_str(wildcard);
            length = mark.len();
        } else {
            regex.push_str(&plain(next, &mut open));
        }
        rest = &rest[length..];
    }
    regex
}

fn plain(next: char, open: &mut Vec<&str>) -> String {
    match (next, open.is_empty()) {
        (')' | '}', false) => open.pop().unwrap_or_default().to_owned(),
        ('|' | ',', false) => "|".to_owned(),
        // Stands for itself outside a class, and for a range inside one.
        ('-', _) => "-".to_owned(),
        _ => escape(&next.to_string()),
    }
}

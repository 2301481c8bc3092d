//! What a lockfile holds, read from its text, since most are too large to parse on each commit.

use regex::{RegexBuilder, escape};
use rustc_hash::FxHashSet;
use sprag_grammars::tools::{Ecosystem, PYTHON_PACKAGES};

pub struct Lockfile {
    pub path: String,
    /// The command that adds a package to it.
    pub command: &'static str,
    pub(super) ecosystem: &'static Ecosystem,
    /// A regular expression for the entry of `NAME`.
    pub(super) entry: &'static str,
    pub(super) text: String,
}

impl Lockfile {
    /// Whether the package manager resolved `name`.
    pub fn holds(&self, name: &str) -> bool {
        self.has_match(self.entry, name)
    }

    /// Whether uv has recorded that the project asks for `name`, resolved or not.
    pub fn records_request_for(&self, name: &str) -> bool {
        self.has_match(r#"\{ name = "NAME",.*marker = "#, name)
    }

    fn has_match(&self, pattern: &str, name: &str) -> bool {
        let name = if self.ecosystem.registry == PYTHON_PACKAGES.registry {
            name.replace('-', "[-_.]+")
        } else {
            escape(name)
        };
        let entry = RegexBuilder::new(&pattern.replace("NAME", &name))
            .multi_line(true)
            .build();
        entry.is_ok_and(|entry| entry.is_match(&self.text))
    }
}

/// The packages of which two versions of a lockfile or manifest have different versions.
pub fn moved_pins<'t>(before: &str, after: &'t str) -> Vec<&'t str> {
    let known: FxHashSet<_> = pinned(before).collect();
    let names: FxHashSet<&str> = known.iter().map(|(package, _)| *package).collect();
    let moved = pinned(after).filter(|pin| !known.contains(pin) && names.contains(pin.0));
    moved.map(|(package, _)| package).collect()
}

/// Each line of a manifest or lockfile that has a version, with the package that it is about.
fn pinned(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_break = |c: char| !(c.is_alphanumeric() || "-_".contains(c));
    let is_locked = ["[[package]]", "lockfileVersion", "yarn lockfile"]
        .iter()
        .any(|sign| text.contains(sign));
    let mut section = "";
    text.lines().filter_map(move |line| {
        let head = line.split(['=', ':', '>', '<', '~']).next()?;
        let head = head
            .split_whitespace()
            .find(|word| *word != "require")
            .unwrap_or(head);
        let key = head
            .split(is_break)
            .rfind(|word| word.starts_with(char::is_alphabetic))?;
        if key == "name" || line.trim_end().ends_with(['{', ':']) {
            section = if key == "name" {
                line.split(is_break).rfind(|word| !word.is_empty())?
            } else {
                key
            };
        }
        let package = if key == "version" {
            Some(section).filter(|_| is_locked)?
        } else {
            key
        };
        line.contains(|c: char| c.is_ascii_digit())
            .then_some((package, line.trim().trim_end_matches(',')))
    })
}

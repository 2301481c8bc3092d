//! The aliases that only a bundler's config defines.

use std::sync::Arc;

use serde_json::Value;
use sprag_grammars::imports::{BUNDLER_CONFIGS, FRAMEWORK_ALIASES};
use sprag_snapshot::document::{self, SCRIPT_EXTENSIONS, entries, items};
use sprag_snapshot::lazy::Memo;
use sprag_snapshot::paths;
use sprag_syntax::script::{REPOSITORY_MARK, is_opaque};

use crate::files::Files;

#[derive(Clone, Hash)]
pub struct Alias {
    /// What a specifier starts with.
    written: String,
    /// A path in the repository.
    meant: String,
}

/// By folder, those that apply in it, nearest first.
#[derive(Default)]
pub struct Aliases(Memo<Arc<[Alias]>>);

impl Aliases {
    /// The path in the repository that a specifier stands for, perhaps without its extension.
    pub fn expand(&self, files: &Files, from: &str, specifier: &str) -> Option<String> {
        self.in_force(files, paths::folder(from))
            .iter()
            .find_map(|alias| {
                let rest = specifier.strip_prefix(&alias.written)?;
                let is_whole =
                    rest.is_empty() || rest.starts_with('/') || alias.written.ends_with('/');
                is_whole.then(|| paths::join_clamped(&alias.meant, rest))
            })
    }

    fn in_force(&self, files: &Files, folder: &str) -> Arc<[Alias]> {
        self.0.get(folder, || {
            let names = BUNDLER_CONFIGS
                .iter()
                .flat_map(|start| SCRIPT_EXTENSIONS.map(|extension| [start, extension].concat()));
            // A bundler's config lies at the root of a package.
            let is_package = folder.is_empty() || files.find_in(folder, "package.json").is_some();
            let configs = names
                .take_while(|_| is_package)
                .filter_map(|name| files.find_in(folder, &name));
            let mut all: Vec<Alias> = configs.flat_map(|path| defined_in(files, &path)).collect();
            if let Some(outer) = paths::folders(folder).nth(1) {
                all.extend_from_slice(&self.in_force(files, outer));
            }
            all.into()
        })
    }
}

pub fn is_bundler_config(name: &str) -> bool {
    let mut extensions = BUNDLER_CONFIGS
        .iter()
        .filter_map(|start| name.strip_prefix(start));
    extensions.any(|extension| SCRIPT_EXTENSIONS.contains(&extension))
}

pub fn defined_in(files: &Files, config: &str) -> Vec<Alias> {
    [written_in(files, config), brought_by(files, config)].concat()
}

/// A framework's own, which it writes to a tsconfig that is not committed.
fn brought_by(files: &Files, config: &str) -> Vec<Alias> {
    let rows = FRAMEWORK_ALIASES.iter();
    let rows = rows.filter(|(start, ..)| paths::name(config).starts_with(start));
    let aliases = rows.map(|(_, written, folder)| Alias {
        written: (*written).to_owned(),
        meant: [paths::folder(config), folder].concat(),
    });
    aliases
        .filter(|it| !files.snapshot.under(&it.meant).is_empty())
        .collect()
}

fn written_in(files: &Files, config: &str) -> Vec<Alias> {
    if !files
        .snapshot
        .text(config)
        .is_some_and(|it| it.contains("alias"))
    {
        return Vec::new();
    }
    let settings = document::read(files.snapshot, config).unwrap_or_default();
    let holder = settings
        .get("resolve")
        .or(settings.get("kit"))
        .unwrap_or(&settings);
    let table = &holder["alias"];
    let listed = items(table)
        .iter()
        .filter_map(|it| Some((it["find"].as_str()?, &it["replacement"])));
    let alias = |(find, replacement): (&str, &Value)| {
        Some(Alias {
            written: literal_start(find)?,
            meant: place(paths::folder(config), replacement.as_str()?)?,
        })
    };
    entries(table).chain(listed).filter_map(alias).collect()
}

/// A name as it is, or the text that a regular expression such as `/^@\//` looks for.
fn literal_start(find: &str) -> Option<String> {
    let Some(pattern) = find.strip_prefix("(?:") else {
        return Some(find.trim_end_matches('$').to_owned());
    };
    let text = pattern
        .strip_prefix('^')?
        .strip_suffix(')')?
        .replace('\\', "");
    Some(text.trim_end_matches('$').to_owned())
}

/// `None` for another package's name.
fn place(folder: &str, replacement: &str) -> Option<String> {
    if let Some(path) = replacement.strip_prefix(REPOSITORY_MARK) {
        return paths::join("", path);
    }
    let is_path = replacement.starts_with(['.', '/']) || replacement.starts_with("src");
    (is_path && !is_opaque(replacement)).then(|| paths::join_clamped(folder, replacement))
}

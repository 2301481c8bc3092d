//! Modules that no `mod` line declares, since a macro does: by their names or by their folder.

use std::sync::Arc;

use sprag_snapshot::paths;
use sprag_syntax::links::{FILE_SCOPE, MacroCall, Module, macro_calls};

use super::modules::{Declaration, Modules};

/// The calls in `file`. Reading them takes a parse, so the text is asked first.
pub fn calls_in(modules: &Modules, file: &str) -> Vec<MacroCall> {
    let snapshot = modules.files.snapshot;
    let starts_call = |line: &str| {
        let is_in_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
        let is_call = line.trim_start_matches(is_in_path).starts_with('!');
        is_call && !line.starts_with("macro_rules") || line.contains("dir!")
    };
    let text = snapshot
        .text(file)
        .filter(|text| text.lines().any(starts_call));
    let tree = text.and_then(|_| snapshot.tree(file));
    tree.map(|tree| macro_calls(&tree)).unwrap_or_default()
}

/// Each file that a macro in `file` makes a module of.
pub fn declared_by(modules: &Modules, file: &Arc<str>) -> Vec<(Arc<str>, Declaration)> {
    let links = modules.files.links(file).unwrap_or_default();
    let mut found = Vec::new();
    for call in calls_in(modules, file) {
        let module = |name: &str| Module {
            name: name.into(),
            parent: FILE_SCOPE,
            inline: false,
            paths: Vec::new(),
            conditions: call.conditions.clone(),
            test_only: call.test_only,
        };
        let names = call
            .names
            .iter()
            .filter(|name| links.modules.iter().all(|it| *it.name != ***name));
        let named = names.flat_map(|name| modules.files_of(file, &links, &module(name)));
        let listed = call
            .strings
            .iter()
            .flat_map(|folder| in_folder(modules, file, folder));
        for child in named.chain(listed).filter(|child| child != file) {
            let module = module(paths::name(paths::module(&child)));
            found.push((
                child,
                Declaration {
                    file: file.clone(),
                    module,
                },
            ));
        }
    }
    found
}

/// The modules in a folder that is written from the root of the package.
fn in_folder(modules: &Modules, file: &str, written: &str) -> Vec<Arc<str>> {
    let package = modules.cargo.package(file);
    let Some(folder) =
        paths::join_folder(&package.folder, written).filter(|it| *it != package.folder)
    else {
        return Vec::new();
    };
    let below = modules.files.snapshot.under(&folder).iter();
    let is_module = |path: &&Arc<str>| {
        path.ends_with(".rs")
            && paths::folder(paths::module(path)) == folder
            && package.crate_at(path).is_none()
    };
    below.filter(is_module).cloned().collect()
}

/// The files in which a macro could declare `path`: those beside it and one folder up that may
/// have modules there.
pub fn possible_parents(modules: &Modules, path: &str) -> Vec<Arc<str>> {
    let folder = paths::folder(paths::module(path));
    let beside = [folder.trim_end_matches('/'), ".rs"].concat();
    let roots = paths::folders(folder).take(2).flat_map(|folder| {
        ["mod.rs", "lib.rs", "main.rs", "all.rs", "tests.rs"].map(|name| paths::child(folder, name))
    });
    let parents = roots.chain([beside]).filter(|parent| parent != path);
    parents
        .filter_map(|parent| modules.files.find(&parent))
        .collect()
}

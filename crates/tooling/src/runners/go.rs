//! The packages that `go test ./...` leaves to other modules.

use sprag_grammars::tools::Style;
use sprag_snapshot::{Snapshot, paths};

use super::Run;
use super::settings::Settings;
use crate::packages::go_mod::{self, GO_MOD};

/// A pattern stops at a folder with a `go.mod` of its own, and at one that `go.mod` ignores.
pub(super) fn keep_to_module(files: &dyn Snapshot, settings: &Settings, run: &mut Run) {
    let Some(module) = go_mod::module_around(files, &run.folder).map(str::to_owned) else {
        return;
    };
    // In a workspace, a pattern may name another module.
    let is_named = |folder: &str| {
        let mut patterns = settings.values("packages").iter();
        patterns.any(|it| {
            !it.starts_with('.') || paths::join_folder_clamped(&run.folder, it).starts_with(folder)
        })
    };
    let manifests = files
        .under(&module)
        .iter()
        .filter(|path| paths::name(path) == GO_MOD);
    for manifest in manifests {
        let folder = paths::folder(manifest);
        if folder != module && !is_named(folder) {
            run.exclude.add(Style::Glob, folder, "");
            run.configs.push(manifest.to_string());
        }
    }
    let manifest = paths::child(&module, GO_MOD);
    for ignored in go_mod::ignored(&files.text(&manifest).unwrap_or_default()) {
        let style = if ignored.starts_with("./") {
            Style::Glob
        } else {
            Style::Name
        };
        run.exclude.add(style, &module, ignored);
        run.configs.push(manifest.clone());
    }
}

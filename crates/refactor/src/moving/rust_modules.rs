//! Where the file of a Rust module lies, and how its parent declares it.

use sprag_snapshot::paths;

use super::outline::Item;
use super::transfer::Transfer;
use crate::nodes::{NodeExt, listed};

/// Each file in one of these is a crate.
pub const TARGET_FOLDERS: &str = "bin tests examples benches";

/// The folder in which the modules lie that the file declares.
pub fn child_folder(side: &sprag_graph::Side, path: &str) -> String {
    let folder = paths::folder(path);
    let is_in_target_folder = listed(TARGET_FOLDERS, paths::name(folder.trim_end_matches('/')));
    let has_parent = || side.graph.resolve(path, "super").is_some();
    match listed("mod.rs lib.rs main.rs build.rs", paths::name(path))
        || is_in_target_folder && !has_parent()
    {
        true => folder.to_owned(),
        false => format!("{}/", paths::module(path)),
    }
}

pub fn module_name<'a>(transfer: &Transfer<'a, '_>) -> &'a str {
    paths::name(transfer.to).trim_end_matches(".rs")
}

/// The file whose `#[path]` or `include!` leads to the source.
fn placed_by<'a>(transfer: &Transfer<'a, '_>) -> Option<&'a str> {
    let (files, name) = (transfer.side.files, paths::name(transfer.from));
    let near = paths::folders(transfer.from).take(2).flat_map(|folder| {
        files
            .under(folder)
            .iter()
            .filter(move |it| paths::folder(it) == folder)
    });
    let places = |it: &&str| {
        files.links(it).is_some_and(|it| {
            it.modules
                .iter()
                .flat_map(|it| &it.paths)
                .any(|it| paths::name(it) == name)
        })
    };
    near.map(|it| &**it).find(places)
}

/// For a target that is not where Rust looks for the source's modules.
fn path_attribute(transfer: &Transfer) -> String {
    let Transfer { side, from, to, .. } = *transfer;
    match paths::folder(to) == child_folder(side, from) && placed_by(transfer).is_none() {
        true => String::new(),
        false => format!(
            "#[path = {:?}]\n",
            paths::relative(from, to).trim_start_matches("./")
        ),
    }
}

/// The source's `mod name;` that leads to the target, if it has one.
pub fn declaration<'a, 't>(transfer: &Transfer<'a, 't>) -> Option<&'a Item<'t>> {
    let Transfer { side, from, to, .. } = *transfer;
    let name = module_name(transfer);
    let leads_there = || {
        side.graph
            .resolve(from, &format!("self::{name}"))
            .as_deref()
            == Some(to)
    };
    let mut modules = transfer.staying().filter(|it| it.node.kind() == "mod_item");
    modules.find(|it| it.node.text_of("name") == name && leads_there())
}

/// The lines that declare a new target.
pub fn new_declaration(transfer: &Transfer) -> String {
    format!(
        "{}mod {};\n",
        path_attribute(transfer),
        module_name(transfer)
    )
}

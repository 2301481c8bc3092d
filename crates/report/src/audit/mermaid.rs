//! `audit --format mermaid`.

use super::Audit;
use super::folders::{FolderBox, FolderGraph};

/// An arrow carries its number of imports, and is thick if it is part of a load-time cycle. A box
/// with a cycle inside has a thick arrow to itself.
pub fn mermaid(audit: &Audit) -> String {
    let graph = FolderGraph::of(audit);
    let folders = graph.boxes.iter().enumerate();
    let nodes = folders.map(|(at, folder)| format!("    f{at}[\"{}\"]\n", label(folder)));
    let arrows = graph.arrows.iter().map(|arrow| {
        let line = if arrow.in_cycle { "==>" } else { "-->" };
        format!(
            "    f{} {line}|{}| f{}\n",
            arrow.from, arrow.imports, arrow.to
        )
    });
    "flowchart LR\n".to_owned() + &String::from_iter(nodes.chain(arrows))
}

/// Mermaid reads markup even inside quotes, so all but the plainest characters become entities.
fn label(folder: &FolderBox) -> String {
    let spell = |c: char| match c.is_alphanumeric() || "/.-_ ".contains(c) {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    let path = if folder.path.is_empty() {
        "."
    } else {
        folder.path
    };
    let rest = if folder.is_rest { "/…" } else { "" };
    path.chars().map(spell).collect::<String>() + rest
}

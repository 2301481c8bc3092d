//! `audit --format mermaid`.

use super::Audit;
use super::folders::FolderGraph;

/// An arrow carries its number of imports, and is thick if it is part of a load-time cycle.
pub fn mermaid(audit: &Audit) -> String {
    let graph = FolderGraph::of(audit);
    let folders = graph.folders.iter().enumerate();
    let nodes = folders.map(|(at, (folder, _))| format!("    f{at}[\"{}\"]\n", label(folder)));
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
fn label(folder: &str) -> String {
    let spell = |c: char| match c.is_alphanumeric() || "/.-_ ".contains(c) {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    folder.chars().map(spell).collect()
}

//! The few lines that an agent gets right after an edit.

use sprag_gate::Finding;

use super::prompt::clipped;

const MOST_FINDINGS: usize = 4;
const LONGEST_PART: usize = 300;

pub fn after_edit(findings: &[Finding]) -> String {
    let opening = match findings.iter().any(Finding::blocks) {
        true => "The edit was made, but sprag will block it when you finish. Mend it now:\n",
        false => "The edit was made. sprag warns of this, which will not block you:\n",
    };
    let (shown, rest) = findings.split_at(findings.len().min(MOST_FINDINGS));
    let mut text = opening.to_owned() + &String::from_iter(shown.iter().map(line));
    if !rest.is_empty() {
        text += &format!("And {} more; `sprag check` shows them.\n", rest.len());
    }
    text
}

fn line(finding: &Finding) -> String {
    let Finding { rule, line, .. } = finding;
    let level = if finding.blocks() { "" } else { "warning" };
    let [path, message, fix] =
        [&finding.path, &finding.message, &finding.fix].map(|it| clipped(it, LONGEST_PART));
    format!("- {path}:{line} {level}[{rule}] {message} Next: {fix}\n")
}

//! Markdown, for a job summary or a comment.

use sprag_gate::Finding;

use crate::{Judgement, plain};

/// Room for the findings within GitHub's 65,536 characters for a comment.
const ROOM: usize = 60_000;

pub fn markdown(judgement: &Judgement) -> String {
    let verdict = &judgement.verdict;
    let outcome = if verdict.blocks() { "blocked" } else { "pass" };
    let summary = prose(&super::summary(judgement));
    let mut page = format!("## sprag: {outcome}\n\n{summary}\n\n");
    let mut items: Vec<_> = verdict.findings.iter().map(item).collect();
    let remarks = super::remarks(judgement);
    items.extend(remarks.iter().map(|line| format!("- {}\n", prose(line))));
    for (shown, item) in items.iter().enumerate() {
        if page.len() + item.len() > ROOM {
            page += &format!("\nAnd {} more.\n", items.len() - shown);
            break;
        }
        page += item;
    }
    page
}

fn item(finding: &Finding) -> String {
    format!(
        "- **{}** {} at {} ({})\n\n  {}\n\n  {}\n",
        if finding.blocks() { "Block" } else { "Warning" },
        code(finding.rule.name()),
        code(&format!("{}:{}", finding.path, super::line(finding))),
        code(&finding.id),
        prose(&finding.message),
        prose(&finding.fix),
    )
}

/// Keeps a message's code spans, and nothing else that could be markup, a link or a mention.
fn prose(text: &str) -> String {
    let text = plain(text.replace('\n', " ").trim());
    let piece = |(index, piece): (usize, &str)| match (index % 2, piece) {
        // Two spans that touched would read as one fence.
        (_, "") => " ".to_owned(),
        (0, _) => escaped(piece),
        _ => code(piece),
    };
    let text: String = text.split('`').enumerate().map(piece).collect();
    text.trim().to_owned()
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        // GitHub finds a mention after it has undone escapes, but not across a word joiner.
        '@' => "@&#8288;".to_owned(),
        _ if "\\*_[]<>#|~&$".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    let text: String = text.chars().map(escape).collect();
    text.replace("://", "\\://").replace("www.", "www\\.")
}

fn code(text: &str) -> String {
    let ticks = text.matches('`').count();
    let (fence, pad) = ("`".repeat(ticks + 1), " ".repeat(ticks.min(1)));
    format!("{fence}{pad}{}{pad}{fence}", plain(text))
}

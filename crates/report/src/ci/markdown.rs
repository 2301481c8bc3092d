//! Keeps text from the repository from becoming Markdown.

use crate::plain;

/// In characters. One long reason must not crowd out the others.
const LONGEST_QUOTE: usize = 2_000;

/// Words of somebody else, as a paragraph of their own.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => prose(&text[..end]) + "…",
        None => prose(text),
    }
}

/// Keeps a message's code spans, and nothing else that could be markup, a link or a mention.
pub fn prose(text: &str) -> String {
    let text = plain(text.replace('\n', " ").trim());
    let piece = |(index, piece): (usize, &str)| match (index % 2, piece) {
        // Two spans that touched would read as one fence.
        (_, "") => " ".to_owned(),
        (0, _) => escaped(piece),
        _ => code(piece),
    };
    let text: String = text.split('`').enumerate().map(piece).collect();
    no_list(text.trim())
}

/// At the start of a line, these would open a list or a rule.
fn no_list(text: &str) -> String {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    match rest.starts_with(['-', '+', '=', '.', ')']) {
        true => format!("{}\\{rest}", &text[..text.len() - rest.len()]),
        false => text.to_owned(),
    }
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

pub fn code(text: &str) -> String {
    let ticks = text.matches('`').count();
    let (fence, pad) = ("`".repeat(ticks + 1), " ".repeat(ticks.min(1)));
    format!("{fence}{pad}{}{pad}{fence}", plain(text))
}

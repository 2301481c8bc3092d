//! Comments that stand in for code, and those that say that a program wrote the file.

use sprag_grammars::signs::{ELIDED_CODE, ELISION_WORDS, GENERATED, KEPT_CODE, NAMED_CODE};

use super::{Reader, SignKind, has_word};
use crate::measures::tokens::Tokens;
use crate::words;

const LONGEST_ELISION: usize = 100;
const HEAD_LINES: u32 = 12;

pub(super) fn read(reader: &mut Reader) {
    for &comment in &reader.tokens.comments {
        if is_elision(comment.text()) && stands_alone(comment) {
            let text = comment.text().trim();
            reader.note(SignKind::Elision, comment, comment, text);
        }
    }
}

/// Whether it is no line of a longer comment.
fn stands_alone(comment: crate::Node) -> bool {
    let above = comment.previous_sibling();
    !above.is_some_and(|it| it.is_comment() && it.end_line() + 1 == comment.line())
}

/// Such as `// ... existing code ...` or `# rest unchanged`.
pub(super) fn is_elision(comment: &str) -> bool {
    let is_telling = |word: &str| ELIDED_CODE.iter().any(|it| it.eq_ignore_ascii_case(word));
    if comment.len() > LONGEST_ELISION || !words::split(comment).any(is_telling) {
        return false;
    }
    let text = comment.to_lowercase().replace('…', "...");
    let strangers =
        words::split(&text).filter(|it| !is_telling(it) && !has_word(ELISION_WORDS, it));
    most_strangers(&text).is_some_and(|most| strangers.count() <= most)
}

/// How many words of its own a comment of this form may have, and still only stand in for code.
fn most_strangers(text: &str) -> Option<usize> {
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "{}/*#\"'".contains(c));
    let says = |phrases: &[&str]| phrases.iter().any(|it| text.contains(it));
    match (bare.starts_with("..."), bare.ends_with("...")) {
        (true, true) => Some(2),
        (true, false) => Some(1),
        _ if says(KEPT_CODE) => Some(usize::from(words::split(text).count() > 3)),
        (_, trails_off) => (trails_off || says(NAMED_CODE)).then_some(0),
    }
}

pub(in crate::measures) fn is_generated(tokens: &Tokens) -> bool {
    let head = tokens.comments.iter();
    head.take_while(|it| it.line() <= HEAD_LINES).any(|it| {
        let text = it.text();
        let text = text[..text.floor_char_boundary(400)].to_lowercase();
        GENERATED.iter().any(|phrase| text.contains(phrase))
    })
}

#[cfg(test)]
mod tests {
    use super::is_elision;

    #[test]
    fn a_comment_that_stands_in_for_code_is_told_from_one_that_explains_it() {
        for comment in [
            "# ... existing code unchanged ...",
            "// rest unchanged",
            "// ... rest of the function ...",
            "/* Rest of the implementation remains the same */",
            "// … other methods …",
            "# (same as before)",
            "// remaining code omitted for brevity",
            "// ... existing retry and backoff logic ...",
            "{/* keep existing code */}",
        ] {
            assert!(is_elision(comment), "{comment}");
        }
        for comment in [
            "// The rest of the buffer is padding.",
            "# Leave the original unchanged so that callers can retry",
            "// other cases",
            "// existing",
            "// Wait for the other workers...",
            "// everything else",
            "/// The same for one file.",
        ] {
            assert!(!is_elision(comment), "{comment}");
        }
    }
}

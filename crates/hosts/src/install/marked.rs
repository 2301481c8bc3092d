//! Blocks of sprag's lines in a file that is somebody else's. Stripping them gives back its bytes.

use std::ops::Range;

pub struct Marks {
    begin: &'static str,
    end: &'static str,
    /// Whether an empty line sets the block off from the text above.
    spaced: bool,
}

pub const COMMENT: Marks = Marks {
    begin: "# sprag:begin",
    end: "# sprag:end",
    spaced: false,
};

pub const MARKDOWN: Marks = Marks {
    begin: "<!-- sprag:begin -->",
    end: "<!-- sprag:end -->",
    spaced: true,
};

impl Marks {
    /// Puts `body` in a block at byte `at`, the start of a line or the end of the text.
    pub fn insert(&self, text: &str, at: usize, indent: usize, body: &str) -> String {
        let (above, below) = text.split_at(at);
        let newline = newline_of(text);
        let block = self.block(body, indent, newline);
        let gap = newline.repeat(usize::from(self.spaced && !above.is_empty()));
        if above.is_empty() || above.ends_with('\n') {
            format!("{above}{gap}{block}{newline}{below}")
        } else {
            format!("{above}{newline}{gap}{block}")
        }
    }

    /// Rewrites the block where it stands, or appends one.
    pub fn set(&self, text: &str, body: &str) -> String {
        let Some(old) = self.find(text) else {
            return self.insert(text, text.len(), 0, body);
        };
        let block = self.block(body, 0, newline_of(text));
        format!("{}{block}{}", &text[..old.start], &text[old.end..])
    }

    pub fn strip(&self, text: &str) -> String {
        let Some(block) = self.find(text) else {
            return text.to_owned();
        };
        let newline = newline_of(text);
        let (mut above, below) = (&text[..block.start], &text[block.end..]);
        if self.spaced && above.ends_with(&newline.repeat(2)) {
            above = &above[..above.len() - newline.len()];
        }
        match below.split_once('\n') {
            Some((_, rest)) => format!("{above}{}", self.strip(rest)),
            None => above.strip_suffix(newline).unwrap_or(above).to_owned(),
        }
    }

    /// Moves the lines of the block that are not sprag's own to just below it.
    pub fn release(&self, text: &str, is_own: impl Fn(&str) -> bool) -> String {
        let Some(block) = self.find(text) else {
            return text.to_owned();
        };
        let mut is_theirs = false;
        let (theirs, own): (Vec<_>, Vec<_>) = text[block.clone()].lines().partition(|line| {
            // An empty line goes with the line before it.
            if !line.trim().is_empty() {
                is_theirs = !self.is_mark(line) && !is_own(line.trim());
            }
            is_theirs
        });
        let lines = [own, theirs].concat().join(newline_of(text));
        format!(
            "{}{}{}",
            &text[..block.start],
            lines.trim_end(),
            &text[block.end..]
        )
    }

    /// What the block holds, with its marks.
    pub fn block_in<'t>(&self, text: &'t str) -> &'t str {
        self.find(text).map_or("", |block| &text[block])
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    fn block(&self, body: &str, indent: usize, newline: &str) -> String {
        let body = body.lines().filter(|line| !self.is_mark(line));
        let lines = [self.begin].into_iter().chain(body).chain([self.end]);
        let lines: Vec<_> = lines.map(|line| " ".repeat(indent) + line).collect();
        lines.join(newline)
    }

    fn is_mark(&self, line: &str) -> bool {
        [self.begin, self.end].contains(&line.trim())
    }

    /// The first block, without its last line break. A mark that lost its partner is plain text.
    fn find(&self, text: &str) -> Option<Range<usize>> {
        let mut start = None;
        for (at, line) in lines(text) {
            if line.trim() == self.begin {
                start = Some(at);
            } else if let Some(start) = start.filter(|_| line.trim() == self.end) {
                return Some(start..at + line.trim_end().len());
            }
        }
        None
    }
}

/// Each line with its offset and its line break. A byte-order mark is no part of the first.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let body = text.trim_start_matches('\u{feff}');
    body.split_inclusive('\n')
        .scan(text.len() - body.len(), |next, line| {
            *next += line.len();
            Some((*next - line.len(), line))
        })
}

fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stripping_gives_back_the_bytes() {
        let texts = ["", "a", "a\n", "a\n\n", "a\r\nb", "\u{feff}a\r\n", "\n"];
        for marks in [COMMENT, MARKDOWN] {
            for text in texts {
                let marked = marks.set(text, "one\n\ntwo\n");
                assert!(marks.is_in(&marked));
                assert_eq!(marks.set(&marked, "one\n\ntwo\n"), marked);
                assert_eq!(marks.strip(&marks.set(&marked, "three")), text);
            }
        }
    }

    #[test]
    fn a_lone_mark_swallows_nothing() {
        let text = "<!-- sprag:begin -->\nmine\n";
        let marked = MARKDOWN.set(text, "rules\n<!-- sprag:end -->\nmore");
        assert_eq!(MARKDOWN.strip(&marked), text);
    }
}

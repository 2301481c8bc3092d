//! Carries an edit of a JSON file over to the text that the file had, so that its layout stays.
//!
//! A member comes with the comma and space before it and goes with them, so taking out what was
//! added gives back every byte.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use sprag_snapshot::document::json;

/// What `edited` says, written as `original` is wherever they agree.
pub fn keep_layout(original: &str, edited: &str) -> String {
    let body = original.trim_start_matches('\u{feff}');
    let (Some(old), Some(new)) = (
        Part::root(body),
        Part::root(edited.trim_start_matches('\u{feff}')),
    ) else {
        return edited.to_owned();
    };
    let start = original.len() - body.len() + old.start;
    let end = start + old.text.len();
    [&original[..start], &merged(&old, &new), &original[end..]].concat()
}

/// A value, as it is written.
struct Part<'t> {
    start: usize,
    text: &'t str,
    members: Vec<Member<'t>>,
    /// From the last member to the end.
    tail: &'t str,
}

struct Member<'t> {
    /// From the member before, or from the opening bracket.
    gap: &'t str,
    /// `None` in a list.
    name: Option<String>,
    /// The name and its colon.
    label: &'t str,
    value: Part<'t>,
}

impl<'t> Part<'t> {
    fn root(text: &'t str) -> Option<Self> {
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        Some(Self::of(&parsed.ok()?.value?, text))
    }

    fn of(value: &Value, text: &'t str) -> Self {
        let properties = value.as_object().into_iter().flat_map(|it| &it.properties);
        let properties = properties.map(|it| (it.start(), Some(it.name.as_str()), &it.value));
        let elements = value.as_array().into_iter().flat_map(|it| &it.elements);
        let (mut members, mut read) = (Vec::new(), value.start() + 1);
        for (start, name, inner) in properties.chain(elements.map(|it| (it.start(), None, it))) {
            members.push(Member {
                gap: &text[read..start],
                name: name.map(str::to_owned),
                label: &text[start..inner.start()],
                value: Self::of(inner, text),
            });
            read = inner.end();
        }
        Self {
            start: value.start(),
            text: &text[value.start()..value.end()],
            members,
            tail: &text[read..value.end()],
        }
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        json(self.text) == json(other.text)
    }
}

fn merged(old: &Part, new: &Part) -> String {
    if old.says_the_same_as(new) {
        return old.text.to_owned();
    }
    let Some(last) = old.members.last().filter(|_| !new.members.is_empty()) else {
        return new.text.to_owned();
    };
    let mut writer = Writer::default();
    let mut rest = &old.members[..];
    for (at, member) in new.members.iter().enumerate() {
        let Some(own) = counterpart(rest, &new.members[at..]) else {
            writer.add(
                member,
                rest.first().unwrap_or(last),
                old.text.contains('\n'),
            );
            continue;
        };
        rest[..own]
            .iter()
            .for_each(|gone| writer.keep_comments(gone.gap));
        let kept = &rest[own];
        writer.write(kept.gap, kept.label, &merged(&kept.value, &member.value));
        rest = &rest[own + 1..];
    }
    rest.iter().for_each(|gone| writer.keep_comments(gone.gap));
    writer.close(old)
}

/// Which of `old` became the first of `new`. An edited element of a list is known by what it kept.
fn counterpart(old: &[Member], new: &[Member]) -> Option<usize> {
    let wanted = &new[0];
    if wanted.name.is_some() {
        return old.iter().position(|it| it.name == wanted.name);
    }
    let same = old
        .iter()
        .position(|it| it.value.says_the_same_as(&wanted.value));
    let lives_on = |it: &Member| {
        new.iter()
            .any(|other| other.value.says_the_same_as(&it.value))
    };
    same.or_else(|| old.iter().position(|it| !lives_on(it)))
}

#[derive(Default)]
struct Writer {
    text: String,
    /// Those that stood before members which are gone.
    comments: String,
    has_member: bool,
}

impl Writer {
    fn write(&mut self, gap: &str, label: &str, value: &str) {
        let gap = match (self.has_member, comma_in(gap)) {
            (true, None) => format!(",{gap}"),
            (false, Some(_)) => without_comma(gap),
            _ => gap.to_owned(),
        };
        self.flush_comments(&gap);
        self.text.extend([&gap, label, value]);
        self.has_member = true;
    }

    /// Spaced like its `neighbour`.
    fn add(&mut self, member: &Member, neighbour: &Member, has_lines: bool) {
        let space = &neighbour.gap[neighbour.gap.trim_end().len()..];
        let one_line = json(member.value.text).ok().filter(|_| !has_lines);
        let value = one_line.map_or(member.value.text.to_owned(), |it| it.to_string());
        self.write(space, member.label, &value);
    }

    fn keep_comments(&mut self, gap: &str) {
        let gap = without_comma(gap);
        if !gap.trim().is_empty() {
            self.comments += &gap;
        }
    }

    /// A comment keeps its line break unless `next` starts with one.
    fn flush_comments(&mut self, next: &str) {
        let comments = std::mem::take(&mut self.comments);
        let breaks = next.starts_with(['\r', '\n']);
        self.text += if breaks {
            comments.trim_end()
        } else {
            &comments
        };
    }

    fn close(mut self, old: &Part) -> String {
        self.flush_comments(old.tail);
        [&old.text[..1], &self.text, old.tail].concat()
    }
}

/// The one that parts two members, not one in a comment.
fn comma_in(gap: &str) -> Option<usize> {
    let is_it = |at: &usize| json(&format!("[0{}]", &gap[..*at])).is_ok();
    gap.match_indices(',').map(|(at, _)| at).find(is_it)
}

fn without_comma(gap: &str) -> String {
    comma_in(gap).map_or(gap.to_owned(), |at| [&gap[..at], &gap[at + 1..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_come_and_go_and_the_rest_keeps_its_bytes() {
        let original = "{\"a\": [ 1,2 ], \"b\" : {\"c\":[{ \"d\":1 }]}}";
        let edited = r#"{"v": 1, "a": [1, 2], "b": {"c": [{"d": 1}, {"e": [3]}], "f": 4}}"#;
        let added = keep_layout(original, edited);
        let expected =
            "{\"v\": 1,\"a\": [ 1,2 ], \"b\" : {\"c\":[{ \"d\":1 },{\"e\":[3]}],\"f\": 4}}";
        assert_eq!(added, expected);
        let removed = r#"{"a": [1, 2], "b": {"c": [{"d": 1}]}}"#;
        assert_eq!(keep_layout(&added, removed), original);
    }

    #[test]
    fn a_comment_outlives_the_member_after_it() {
        let original = "{\n  \"a\": 1, // one, two\n  \"b\": 2\n}\n";
        let kept = keep_layout(original, r#"{"a": 1}"#);
        assert_eq!(kept, "{\n  \"a\": 1 // one, two\n}\n");
    }
}

//! Which files a tool has just edited, and what they held before.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::event::text;

/// Some agents ignore matchers, and report every tool. One that edits has such a word in its name.
const EDITING_WORDS: [&str; 6] = ["create", "edit", "insert", "patch", "replace", "write"];
const PATH_KEYS: [&str; 3] = ["/file_path", "/filePath", "/path"];
const OLD_KEYS: [&str; 3] = ["/old_string", "/oldString", "/old_str"];
const NEW_KEYS: [&str; 3] = ["/new_string", "/newString", "/new_str"];
/// Where Claude Code and Gemini CLI give the whole file as it was.
const ORIGINAL_KEYS: [&str; 2] = [
    "/tool_response/originalFile",
    "/tool_response/returnDisplay/originalContent",
];

#[derive(Debug, Default, PartialEq)]
pub struct Edit {
    pub path: PathBuf,
    original: Option<String>,
    /// In the order in which they were made.
    replacements: Vec<Replacement>,
}

#[derive(Debug, Default, PartialEq)]
struct Replacement {
    old: String,
    new: String,
}

impl Edit {
    /// Relative paths start at `folder`.
    pub(super) fn all_in(event: &Value, folder: &Path) -> Vec<Self> {
        let tool = text(event, &["/tool_name"]).map(str::to_lowercase);
        if tool.is_some_and(|tool| !EDITING_WORDS.iter().any(|word| tool.contains(word))) {
            return Vec::new();
        }
        let input = &event["tool_input"];
        let patch = text(input, &["", "/command", "/input", "/patch"]);
        let mut edits = match patch.filter(|it| it.contains("*** Begin Patch")) {
            Some(patch) => of_patch(patch),
            None => of_fields(input),
        };
        if let [only] = &mut edits[..] {
            only.original = text(event, &ORIGINAL_KEYS).map(str::to_owned);
        }
        for edit in &mut edits {
            edit.path = folder.join(&edit.path);
        }
        edits
    }

    fn of(path: &str) -> Self {
        Self {
            path: path.into(),
            ..Self::default()
        }
    }

    /// `None` where the event does not tell, or the new text could be either of two places.
    pub fn text_before(&self, now: &str) -> Option<String> {
        if self.original.is_some() || self.replacements.is_empty() {
            return self.original.clone();
        }
        let undo = |text: String, Replacement { old, new }: &Replacement| {
            let [old, new] = [old, new].map(|it| it.replace("\r\n", "\n"));
            (text.matches(&new).count() == 1).then(|| text.replacen(&new, &old, 1))
        };
        let mut last_first = self.replacements.iter().rev();
        last_first.try_fold(now.replace("\r\n", "\n"), undo)
    }
}

/// One file's fields, or a list of them.
fn of_fields(input: &Value) -> Vec<Edit> {
    let lists = ["replacements", "edits", "files"].map(|key| input[key].as_array());
    let mut edits: Vec<Edit> = Vec::new();
    for fields in lists.into_iter().flatten().flatten().chain([input]) {
        let named = fields.as_str().or(text(fields, &PATH_KEYS));
        let Some(path) = named.or(text(input, &PATH_KEYS)) else {
            continue;
        };
        let known = edits.iter().position(|it| it.path == Path::new(path));
        let at = known.unwrap_or(edits.len());
        if known.is_none() {
            edits.push(Edit::of(path));
        }
        if let Some(old) = text(fields, &OLD_KEYS) {
            edits[at].replacements.push(Replacement {
                old: old.to_owned(),
                new: text(fields, &NEW_KEYS).unwrap_or_default().to_owned(),
            });
        }
    }
    edits
}

/// The format of `apply_patch`: a header for each file, and hunks without line numbers.
fn of_patch(patch: &str) -> Vec<Edit> {
    let sections = patch.split("\n*** ").skip(1);
    let mut edits: Vec<Edit> = Vec::new();
    for section in sections {
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        let (action, path) = header.split_once(": ").unwrap_or_default();
        match action {
            "Add File" | "Delete File" => edits.push(Edit::of(path.trim())),
            "Update File" | "Move to" => edits.push(Edit {
                replacements: hunks(body),
                ..Edit::of(path.trim())
            }),
            _ => {}
        }
    }
    edits
}

fn hunks(body: &str) -> Vec<Replacement> {
    let side = |hunk: &str, absent: [char; 2]| {
        let lines = hunk.lines().filter(|line| !line.starts_with(absent));
        String::from_iter(lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]))
    };
    // What is left of a hunk's header starts with its second `@`.
    let hunks = body.split("\n@").map(|hunk| Replacement {
        old: side(hunk, ['+', '@']),
        new: side(hunk, ['-', '@']),
    });
    hunks.filter(|hunk| hunk.old != hunk.new).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const NOW: &str = "a = 1\nb = 3\nc = 4\n";
    const BEFORE: &str = "a = 1\nb = 2\nc = 4\n";

    fn read(tool: &str, input: Value) -> Vec<(String, Option<String>)> {
        let event = json!({"tool_name": tool, "tool_input": input});
        let edits = Edit::all_in(&event, Path::new("")).into_iter();
        edits
            .map(|it| (it.path.display().to_string(), it.text_before(NOW)))
            .collect()
    }

    #[test]
    fn each_agents_replacement_is_undone() {
        let patch =
            "*** Begin Patch\n*** Update File: a.py\n@@ a\n-b = 2\n+b = 3\n c = 4\n*** End Patch";
        let one = json!({"filePath": "a.py", "oldString": "b = 2", "newString": "b = 3"});
        let steps = json!([
            {"old_string": "b = 2", "new_string": "b = 9"},
            {"old_string": "b = 9", "new_string": "b = 3"},
        ]);
        for (tool, input) in [
            ("apply_patch", json!({"command": patch})),
            ("Edit", json!(patch)),
            (
                "Edit",
                json!({"path": "a.py", "old_str": "2", "new_str": "3"}),
            ),
            ("MultiEdit", json!({"file_path": "a.py", "edits": steps})),
            ("replace_string_in_file", one.clone()),
            (
                "multi_replace_string_in_file",
                json!({"replacements": [one]}),
            ),
        ] {
            let expected = [("a.py".to_owned(), Some(BEFORE.to_owned()))];
            assert_eq!(read(tool, input), expected, "{tool}");
        }
    }

    #[test]
    fn what_cannot_be_undone_is_not_guessed() {
        for input in [
            json!({"file_path": "a.py", "content": NOW}),
            json!({"file_path": "a.py", "old_string": "d = 5\n", "new_string": ""}),
            json!({"file_path": "a.py", "old_string": ":", "new_string": " ="}),
            json!({"files": ["a.py"]}),
        ] {
            assert_eq!(read("editFiles", input), [("a.py".to_owned(), None)]);
        }
    }

    #[test]
    fn a_patch_names_every_file_and_a_read_names_none() {
        let patch = "*** Begin Patch\n*** Add File: a\n+*** Add File: x\n*** Delete File: b\n\
            *** Update File: c\n*** Move to: d\n@@\n-b = 2\n+b = 3\n*** End Patch\n";
        let edits = read("apply_patch", json!({"command": patch}));
        assert_eq!(
            Vec::from_iter(edits.iter().map(|it| &*it.0)),
            ["a", "b", "c", "d"]
        );
        assert_eq!(edits[3].1.as_deref(), Some(BEFORE));
        assert_eq!(read("read_file", json!({"filePath": "a.py"})), []);
    }
}

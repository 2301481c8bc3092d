//! From changes of text to the bytes of a file.

use std::ops::Range;
use std::sync::Arc;

use similar::{DiffTag, TextDiff};
use sprag_graph::Side;
use sprag_syntax::{Language, Tree, decode};

use crate::refusal::{Result, refusal, require};

const BOM: &[u8] = b"\xef\xbb\xbf";

/// A file as it is, and as it is to be.
#[derive(Clone, Debug, PartialEq)]
pub struct FileEdit {
    pub path: String,
    /// `None` for a new file.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

/// What a command does.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// In an order that leaves a working program after each.
    pub files: Vec<FileEdit>,
    /// One sentence.
    pub summary: String,
}

impl Edit {
    /// In the unified format.
    pub fn diff(&self) -> String {
        let of_file = |file: &FileEdit| {
            let before = String::from_utf8_lossy(file.before.as_deref().unwrap_or_default());
            let after = String::from_utf8_lossy(&file.after);
            let old_name = match file.before {
                Some(_) => format!("a/{}", file.path),
                None => "/dev/null".to_owned(),
            };
            let diff = TextDiff::from_lines(&*before, &*after);
            let new_name = format!("b/{}", file.path);
            diff.unified_diff().header(&old_name, &new_name).to_string()
        };
        self.files.iter().map(of_file).collect()
    }
}

impl FileEdit {
    /// The same edit for the bytes that the file has on disk, which may differ in their line ends.
    pub fn over(&self, on_disk: Option<Vec<u8>>) -> Result<Self> {
        if on_disk == self.before {
            return Ok(self.clone());
        }
        let path = &self.path;
        let changed = || refusal!("{path} is ignored or filtered by git, or has just changed");
        let (bytes, before) = on_disk.zip(self.before.as_ref()).ok_or_else(changed)?;
        let [on_disk, before, after] =
            [&bytes, before, &self.after].map(|it| decode(it).replace("\r\n", "\n"));
        (on_disk == before).then_some(()).ok_or_else(changed)?;
        Self::of(path, &bytes, &before, &after)
    }

    /// Lines that stay keep their very bytes, and new ones get the file's usual line end.
    pub(crate) fn of(path: &str, bytes: &[u8], old: &str, new: &str) -> Result<Self> {
        let body = bytes.strip_prefix(BOM).unwrap_or(bytes);
        let raw = Vec::from_iter(body.split_inclusive(|&byte| byte == b'\n'));
        let [old_lines, new_lines] =
            [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        require!(
            raw.len() == old_lines.len() && !body.contains(&0),
            "{path} is not UTF-8 text with LF or CRLF line ends"
        );
        let mut after = bytes[..bytes.len() - body.len()].to_vec();
        for step in similar::capture_diff_slices(similar::Algorithm::Myers, &old_lines, &new_lines)
        {
            match step.tag() {
                DiffTag::Equal => after.extend(raw[step.old_range()].concat()),
                _ => after.extend(encode(&new_lines[step.new_range()].concat(), path, body)?),
            }
        }
        Ok(Self {
            path: path.to_owned(),
            before: Some(bytes.to_vec()),
            after,
        })
    }
}

/// Text that is taken from the file `like`, in that file's manner.
pub(crate) fn encode(text: &str, path: &str, like: &[u8]) -> Result<Vec<u8>> {
    if !text.is_ascii() && std::str::from_utf8(like).is_err() {
        return Err(refusal!(
            "{path} is not UTF-8, and the lines to be rewritten hold more than ASCII"
        ));
    }
    let crlf = memchr::memmem::find_iter(like, b"\r\n").count();
    Ok(match crlf * 2 > memchr::memchr_iter(b'\n', like).count() {
        true => text.replace('\n', "\r\n").into_bytes(),
        false => text.as_bytes().to_vec(),
    })
}

/// Replacements in one text, which do not overlap.
#[derive(Clone, Default)]
pub(crate) struct Splices(Vec<(Range<usize>, String)>);

impl Splices {
    pub fn replace(&mut self, bytes: Range<usize>, with: impl Into<String>) {
        self.0.push((bytes, with.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// The stretch `within` of `text`, with the replacements that lie in it.
    pub fn apply(&self, text: &str, within: Range<usize>) -> String {
        let inside =
            |it: &&(Range<usize>, String)| within.start <= it.0.start && it.0.end <= within.end;
        let mut splices = Vec::from_iter(self.0.iter().filter(inside));
        splices.sort_by_key(|it| (it.0.start, it.0.end));
        let (mut result, mut at) = (String::new(), within.start);
        for (bytes, with) in splices {
            result += &text[at..bytes.start.max(at)];
            result += with;
            at = at.max(bytes.end);
        }
        result + &text[at..within.end]
    }

    pub fn apply_to_all(&self, text: &str) -> String {
        self.apply(text, 0..text.len())
    }
}

/// The tree of text that sprag has written, which has to be free of errors.
pub(crate) fn reparsed(old: &Tree, text: &str) -> Result<Tree> {
    let tree = Tree::parse_after(old, text.as_bytes());
    // The parser makes up a token that is missing, and calls that no error.
    let made_up = |tree: &Tree| {
        tree.root()
            .subtree()
            .skip(1)
            .filter(|it| it.span().is_empty())
            .count()
    };
    require!(
        !tree.has_errors() && tree.unmeasured().is_none() && made_up(&tree) <= made_up(old),
        "the result would not parse"
    );
    Ok(tree)
}

/// A file that is sound enough to be edited.
pub(crate) struct Source {
    pub bytes: Arc<[u8]>,
    pub tree: Arc<Tree>,
}

impl Source {
    pub fn read(side: &Side, path: &str) -> Result<Self> {
        let bytes = side
            .files
            .read(path)
            .ok_or_else(|| refusal!("there is no file {path}"))?;
        let tree = side
            .files
            .tree(path)
            .ok_or_else(|| refusal!("{path} is in no language that sprag reads"))?;
        require!(
            !tree.has_errors() && tree.unmeasured().is_none(),
            "sprag cannot parse all of {path}"
        );
        let has_markup = matches!(
            Language::of_path(path),
            Some(Language::Svelte | Language::Vue)
        );
        require!(
            !has_markup,
            "the markup of {path} uses its names in ways that sprag does not read"
        );
        Ok(Self { bytes, tree })
    }
}

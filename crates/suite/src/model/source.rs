//! Lowered files, made on demand and shared by both sides.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use sprag_snapshot::ContentId;
pub use sprag_snapshot::paths::{folder, name as file_name};
use sprag_syntax::Language;
use sprag_syntax::suite::{Term, lower};

use sprag_graph::Side;

/// In characters.
const MAX_QUOTE: usize = 160;

pub struct Source {
    pub path: Arc<str>,
    pub language: Language,
    pub code: Term,
    pub text: String,
}

impl Source {
    /// These lines as one, cut short if long.
    pub fn quote(&self, lines: &RangeInclusive<u32>) -> String {
        let numbered = (1..=*lines.end()).zip(self.text.lines());
        let wanted = numbered.filter(|(line, _)| lines.contains(line));
        shorten(&wanted.map(|(_, text)| text).collect::<Vec<_>>().join(" "))
    }
}

pub fn shorten(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(MAX_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

type Slot = Arc<OnceLock<Option<Arc<Source>>>>;

#[derive(Default)]
pub struct SourceCache(Mutex<FxHashMap<(Arc<str>, ContentId), Slot>>);

impl SourceCache {
    pub fn get(&self, side: &Side, path: &str) -> Option<Arc<Source>> {
        let key = (Arc::from(path), side.files.id(path)?);
        let slot = self.0.lock().ok()?.entry(key).or_default().clone();
        let read = || {
            let tree = side.files.tree(path)?;
            Some(Arc::new(Source {
                path: path.into(),
                language: tree.language(),
                code: lower(&tree),
                text: tree.text().to_owned(),
            }))
        };
        slot.get_or_init(read).clone()
    }
}

pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

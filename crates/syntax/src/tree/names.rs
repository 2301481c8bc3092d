//! The names behind a grammar's kind and field numbers.

use std::sync::OnceLock;

use sprag_grammars::Language;
use sprag_grammars::identity::{IMPORTS, LAYOUT_TOKENS};

pub(super) struct Names {
    /// The grammar's own kinds, then `ERROR`.
    kinds: Vec<Kind>,
    fields: Vec<String>,
}

pub(crate) struct Kind {
    pub name: String,
    pub is_named: bool,
    pub is_comment: bool,
    /// A token that a formatter may add, drop or swap.
    pub is_layout: bool,
    pub is_import: bool,
}

impl Kind {
    fn new(name: &str, is_named: bool) -> Self {
        Self {
            name: name.to_owned(),
            is_named,
            is_comment: name.ends_with("comment") || name == "line_continuation",
            is_layout: LAYOUT_TOKENS.contains(&name),
            is_import: IMPORTS.contains(&name),
        }
    }
}

impl Names {
    pub(super) fn of(language: Language) -> &'static Self {
        static ALL: [OnceLock<Names>; Language::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[language as usize].get_or_init(|| Self::read(&language.grammar()))
    }

    fn read(grammar: &tree_sitter::Language) -> Self {
        let kind = |id| {
            let name = grammar.node_kind_for_id(id).unwrap_or_default();
            Kind::new(name, grammar.node_kind_is_named(id))
        };
        let field = |id| grammar.field_name_for_id(id).unwrap_or_default().to_owned();
        let kinds = (0..grammar.node_kind_count() as u16).map(kind);
        Self {
            kinds: kinds.chain([Kind::new("ERROR", true)]).collect(),
            fields: (0..=grammar.field_count() as u16).map(field).collect(),
        }
    }

    pub(super) fn kind_count(&self) -> usize {
        self.kinds.len()
    }

    /// The kind of a parse error, which tree-sitter numbers far past all others.
    pub(super) fn error(&self) -> u16 {
        self.kinds.len() as u16 - 1
    }

    pub(super) fn kind(&self, id: u16) -> &Kind {
        &self.kinds[id as usize]
    }

    pub(super) fn field(&self, id: u16) -> &str {
        &self.fields[id as usize]
    }

    pub(super) fn field_id(&self, name: &str) -> Option<u16> {
        let id = self.fields.iter().position(|field| field == name)?;
        Some(id as u16)
    }

    /// The kinds that `kind`, `'token'` or `*_suffix` picks.
    pub(super) fn select(&self, selector: &str) -> impl Iterator<Item = u16> {
        let named = !selector.starts_with('\'');
        let name = selector.trim_matches('\'');
        let suffix = selector.strip_prefix('*');
        let picked = move |kind: &Kind| match suffix {
            Some(suffix) => kind.is_named && kind.name.ends_with(suffix),
            None => kind.is_named == named && kind.name == name,
        };
        let kinds = self.kinds.iter().enumerate();
        kinds.filter_map(move |(id, kind)| picked(kind).then_some(id as u16))
    }
}

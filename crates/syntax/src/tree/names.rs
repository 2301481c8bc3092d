//! The names behind a grammar's kind and field numbers.

use std::sync::OnceLock;

use sprag_grammars::Language;

pub(super) struct Names {
    kinds: Vec<(String, bool)>,
    fields: Vec<String>,
}

impl Names {
    pub(super) fn of(language: Language) -> &'static Self {
        static ALL: [OnceLock<Names>; Language::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[language as usize].get_or_init(|| Self::read(&language.grammar()))
    }

    fn read(grammar: &tree_sitter::Language) -> Self {
        let kind = |id| {
            let name = grammar.node_kind_for_id(id).unwrap_or_default();
            (name.to_owned(), grammar.node_kind_is_named(id))
        };
        let field = |id| grammar.field_name_for_id(id).unwrap_or_default().to_owned();
        Self {
            kinds: (0..grammar.node_kind_count() as u16).map(kind).collect(),
            fields: (0..=grammar.field_count() as u16).map(field).collect(),
        }
    }

    pub(super) fn kind(&self, id: u16) -> &str {
        self.kinds.get(id as usize).map_or("ERROR", |kind| &kind.0)
    }

    pub(super) fn is_named(&self, id: u16) -> bool {
        self.kinds.get(id as usize).is_none_or(|kind| kind.1)
    }

    pub(super) fn field(&self, id: u16) -> &str {
        &self.fields[id as usize]
    }
}

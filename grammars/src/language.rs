//! The supported languages and their tree-sitter bindings.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Go,
    JavaScript,
    Python,
    Rust,
    Svelte,
    Tsx,
    TypeScript,
    Vue,
}

impl Language {
    pub const ALL: [Self; 8] = [
        Self::Go,
        Self::JavaScript,
        Self::Python,
        Self::Rust,
        Self::Svelte,
        Self::Tsx,
        Self::TypeScript,
        Self::Vue,
    ];

    pub fn of_path(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        Self::ALL.into_iter().find(|language| {
            let mut known = language.extensions().iter();
            known.any(|it| it.eq_ignore_ascii_case(extension))
        })
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Go => &["go"],
            Self::JavaScript => &["js", "jsx", "mjs", "cjs"],
            Self::Python => &["py", "pyw"],
            Self::Rust => &["rs"],
            Self::Svelte => &["svelte"],
            Self::Tsx => &["tsx"],
            Self::TypeScript => &["ts", "mts", "cts"],
            Self::Vue => &["vue"],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Go => "go",
            Self::JavaScript => "javascript",
            Self::Python => "python",
            Self::Rust => "rust",
            Self::Svelte => "svelte",
            Self::Tsx => "tsx",
            Self::TypeScript => "typescript",
            Self::Vue => "vue",
        }
    }

    /// For a component, that of most script blocks: each block names its own language.
    pub fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Go => tree_sitter_go::LANGUAGE.into(),
            Self::JavaScript => tree_sitter_javascript::LANGUAGE.into(),
            Self::Python => tree_sitter_python::LANGUAGE.into(),
            Self::Rust => tree_sitter_rust::LANGUAGE.into(),
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX.into(),
            Self::Svelte | Self::TypeScript | Self::Vue => {
                tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()
            }
        }
    }
}

/// Shell is never measured; it is read to see what CI steps and package scripts run.
pub fn shell_grammar() -> tree_sitter::Language {
    tree_sitter_bash::LANGUAGE.into()
}

//! Components: files of markup whose code stands in `<script>` blocks.

use crate::Language;

/// What it takes to find the script blocks of a component.
pub struct Markup {
    /// The element whose `<script>` tags are part of the page, and no code of the component.
    pub page_element: &'static str,
    /// Whether every other outermost element holds plain text, as `<style>` and `<docs>` do.
    pub has_custom_blocks: bool,
    pub expressions: Expressions,
}

/// How code stands in the markup. It may spell a tag or a comment without being one.
#[derive(Clone, Copy)]
pub enum Expressions {
    /// From `{{` to the first `}}`, in text only.
    DoubleBraces,
    /// Within balanced braces, in text and in tags.
    Braces,
}

static VUE: Markup = Markup {
    page_element: "template",
    has_custom_blocks: true,
    expressions: Expressions::DoubleBraces,
};

static SVELTE: Markup = Markup {
    page_element: "svelte:head",
    has_custom_blocks: false,
    expressions: Expressions::Braces,
};

/// Elements that hold plain text wherever they stand.
pub const TEXT_ELEMENTS: [&str; 3] = ["script", "style", "textarea"];

/// What the `lang` of a script block names; without one it is JavaScript. Of several, the first
/// listed here reads all the blocks.
pub const SCRIPT_LANGUAGES: [(&str, Language); 3] = [
    ("tsx", Language::Tsx),
    ("ts", Language::TypeScript),
    ("typescript", Language::TypeScript),
];

impl Language {
    /// `None` where the whole file is code.
    pub fn markup(self) -> Option<&'static Markup> {
        match self {
            Self::Svelte => Some(&SVELTE),
            Self::Vue => Some(&VUE),
            Self::Go
            | Self::JavaScript
            | Self::Python
            | Self::Rust
            | Self::Tsx
            | Self::TypeScript => None,
        }
    }
}

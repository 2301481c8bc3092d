//! Finds the script blocks of a Vue or Svelte component.
//!
//! The parser sees the file with all else blanked, so that no position moves.

use std::ops::Range;

use sprag_grammars::Language;
use sprag_grammars::components::{Expressions, Markup, SCRIPT_LANGUAGES, TEXT_ELEMENTS};

#[derive(Debug, PartialEq)]
pub(crate) struct Script {
    /// The bytes between its tags.
    pub code: Range<usize>,
    /// The file that holds its code instead.
    pub src: Option<String>,
    lang: Option<String>,
}

pub(super) fn scripts(markup: &Markup, text: &str) -> Vec<Script> {
    let mut scanner = Scanner {
        markup,
        text,
        at: 0,
        page_depth: 0,
        skips_expressions: true,
        scripts: Vec::new(),
    };
    while let Some(next) = scanner.rest().find(['<', '{']) {
        scanner.at += next;
        scanner.step();
    }
    scanner.scripts
}

pub(super) fn language_of(scripts: &[Script]) -> Language {
    let is_used = |name| scripts.iter().any(|it| it.lang.as_deref() == Some(name));
    let named = SCRIPT_LANGUAGES.into_iter().find(|it| is_used(it.0));
    named.map_or(Language::JavaScript, |it| it.1)
}

/// Line breaks, since they end the last statement of a block.
pub(super) fn blank_markup(input: &mut [u8], scripts: &[Script]) {
    let mut from = 0;
    for script in scripts {
        input[from..script.code.start].fill(b'\n');
        from = script.code.end;
    }
    input[from..].fill(b'\n');
}

struct Scanner<'t> {
    markup: &'t Markup,
    text: &'t str,
    at: usize,
    /// How many of [`Markup::page_element`] are open.
    page_depth: u32,
    /// Off once one had no end, or each further one would be read to the end of the file.
    skips_expressions: bool,
    scripts: Vec<Script>,
}

/// An opening tag.
struct Tag<'t> {
    name: &'t str,
    attributes: Vec<(&'t str, &'t str)>,
    closes_itself: bool,
}

impl Tag<'_> {
    fn attribute(&self, name: &str) -> Option<String> {
        let found = self.attributes.iter().find(|it| it.0 == name);
        found.map(|it| it.1.to_owned())
    }
}

impl<'t> Scanner<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn take(&mut self, start: &str) -> bool {
        let is_there = self.rest().starts_with(start);
        if is_there {
            self.at += start.len();
        }
        is_there
    }

    /// The text up to the first character that `ends` it, or all the rest.
    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let length = rest.find(ends).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn take_name(&mut self) -> &'t str {
        self.take_until(|c| c.is_whitespace() || "/>={".contains(c))
    }

    fn skip_space(&mut self) {
        self.take_until(|c| !c.is_whitespace());
    }

    /// Reads what starts at a `<` or a `{`.
    fn step(&mut self) {
        if self.take("<!--") {
            self.at += self.rest().find("-->").unwrap_or(0);
        } else if self.take("</") {
            if self.take_name() == self.markup.page_element {
                self.page_depth = self.page_depth.saturating_sub(1);
            }
        } else if !self.take("<") {
            self.skip_expression();
        } else if self.rest().starts_with(char::is_alphabetic) {
            let tag = self.read_tag();
            self.enter(&tag);
        }
    }

    fn skip_expression(&mut self) {
        let rest = self.rest();
        let length = match self.markup.expressions {
            _ if !self.skips_expressions => None,
            Expressions::Braces => balanced_length(rest),
            Expressions::DoubleBraces if self.page_depth > 0 && rest.starts_with("{{") => {
                rest.find("}}")
            }
            Expressions::DoubleBraces => Some(1),
        };
        self.skips_expressions = length.is_some();
        self.at += length.unwrap_or(1);
    }

    fn read_tag(&mut self) -> Tag<'t> {
        let (name, mut attributes) = (self.take_name(), Vec::new());
        loop {
            self.skip_space();
            let closes_itself = self.take("/>");
            if closes_itself || self.take(">") || self.rest().is_empty() {
                return Tag {
                    name,
                    attributes,
                    closes_itself,
                };
            }
            if self.rest().starts_with('{') {
                self.skip_expression();
            } else if !self.take("/") {
                attributes.push((self.take_name(), self.read_value()));
            }
        }
    }

    /// Empty for an attribute that has none.
    fn read_value(&mut self) -> &'t str {
        self.skip_space();
        if !self.take("=") {
            return "";
        }
        self.skip_space();
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.take(quote)) else {
            return self.take_until(|c| c.is_whitespace() || ">{".contains(c));
        };
        let start = self.at;
        let holds_code = matches!(self.markup.expressions, Expressions::Braces);
        let ends = |c| quote.starts_with(c) || holds_code && c == '{';
        self.take_until(ends);
        while self.rest().starts_with('{') {
            self.skip_expression();
            self.take_until(ends);
        }
        let value = &self.text[start..self.at];
        self.take(quote);
        value
    }

    fn enter(&mut self, tag: &Tag) {
        let start = self.at;
        if !tag.closes_itself {
            if self.holds_text(tag) {
                self.at += text_length(self.rest(), tag.name);
            }
            self.page_depth += u32::from(tag.name == self.markup.page_element);
        }
        if tag.name == "script" && self.page_depth == 0 {
            self.scripts.push(Script {
                code: start..self.at,
                src: tag.attribute("src"),
                lang: tag.attribute("lang"),
            });
        }
    }

    fn holds_text(&self, tag: &Tag) -> bool {
        let is_block = self.markup.has_custom_blocks && self.page_depth == 0;
        let is_html = tag.attribute("lang").is_none_or(|lang| lang == "html");
        TEXT_ELEMENTS.contains(&tag.name)
            || is_block && !(tag.name == self.markup.page_element && is_html)
    }
}

/// Up to the closing tag of this name, or to the end.
fn text_length(rest: &str, name: &str) -> usize {
    let closes = |at: &usize| {
        let after = rest[at + "</".len()..].strip_prefix(name);
        after.is_some_and(|after| after.trim_start().starts_with('>'))
    };
    let mut tags = rest.match_indices("</").map(|(at, _)| at);
    tags.find(closes).unwrap_or(rest.len())
}

/// Of the code from an opening brace to its partner. Braces in strings do not count.
fn balanced_length(code: &str) -> Option<usize> {
    let (bytes, mut at, mut depth) = (code.as_bytes(), 0, 0);
    loop {
        match *bytes.get(at)? {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(at + 1),
            b'}' => depth -= 1,
            b'"' | b'\'' | b'`' => at += closing_quote(&bytes[at..]).unwrap_or(0),
            _ => {}
        }
        at += 1;
    }
}

/// `None` for a quote that opens no string, as in a comment or a regular expression.
fn closing_quote(string: &[u8]) -> Option<usize> {
    let (quote, mut at) = (string[0], 1);
    loop {
        match *string.get(at)? {
            byte if byte == quote => return Some(at),
            b'\n' if quote != b'`' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use crate::{Language, Links, Measures, Tree};

    const SCRIPT: &str = "<script>function own(a) { return a || 1 }</script>";
    const STRAY: &str = "<script>function stray() {}</script>";

    fn functions(language: Language, text: &str) -> Vec<(String, u32, u32)> {
        let tree = Tree::parse(language, text.as_bytes());
        assert!(!tree.has_errors(), "{text}");
        let functions = Measures::of(&tree).functions.into_iter();
        let named = functions.filter(|it| !it.top_level);
        named.map(|it| (it.name, it.line, it.complexity)).collect()
    }

    #[test]
    fn markup_neither_hides_a_script_nor_passes_for_one() {
        let vue = [
            format!("<!-- {STRAY} -->"),
            format!("<docs>it's {STRAY} <!--</docs>"),
            format!("<template><template #a>é</template>{STRAY}</template>"),
            "<template><b title=\"<!-- <template>\">{{ '<!--' }} -- { a < b</b></template>".into(),
            "<template lang=\"pug\">p <!-- <template></template >".into(),
            "<template src=\"./a.html\" /><style>a::after { content: '<!--' }</style>".into(),
        ];
        let svelte = [
            format!("<svelte:head>{STRAY}</svelte:head>"),
            format!("{{@html `{STRAY}`}}"),
            "{#if a < b}it's {'<!--'}{/if}".into(),
            "<a on:click={() => f('<!--')} {...rest} title=\"a {b ? \"<!--\" : '}'}\" />".into(),
        ];
        let cases = [(Language::Vue, &vue[..]), (Language::Svelte, &svelte[..])];
        for (language, markups) in cases {
            for markup in markups {
                let found = functions(language, &format!("{markup}\n{SCRIPT}<!-- -->"));
                assert_eq!(found, [("own".to_owned(), 2, 2)], "{markup}");
            }
        }
    }

    #[test]
    fn each_block_is_read_in_the_language_that_it_names() {
        let typed = "<script lang='ts' generic=\"T extends Map<A, B>\">const a = <T>b</script>\r\n\
                     <script setup lang=ts>\r\nfunction f(n?: T) { return n ?? 0 }</script>";
        assert_eq!(functions(Language::Vue, typed), [("f".to_owned(), 3, 2)]);
        let jsx = "<script lang=\"tsx\">const g = (n: number) => <b>{n}</b></script>";
        assert_eq!(functions(Language::Vue, jsx), [("g".to_owned(), 1, 1)]);
    }

    #[test]
    fn imports_come_from_the_scripts_and_their_src() {
        let text = "<template>import a from 'a'</template>\n<script src=\"./b.ts\"></script>\n\
                    <script setup>import c from './C.vue'</script>";
        let links = Links::of(&Tree::parse(Language::Vue, text.as_bytes()));
        let imports = links.imports.iter().map(|it| (&*it.written, it.line));
        assert_eq!(Vec::from_iter(imports), [("./b.ts", 2), ("./C.vue", 3)]);
        assert!(!links.only_reexports);
    }

    const PIECES: &[&str] = &[
        "<script",
        "</script>",
        "<template",
        "</",
        "<!--",
        "<a",
        ">",
        "/",
        "=",
        "{",
        "}",
        "\"",
        "'",
        "`",
        "\\",
        " ",
        "\n",
        "é",
    ];

    proptest! {
        #[test]
        fn broken_markup_gives_blocks_in_order(pieces in prop::collection::vec(select(PIECES), 0..40)) {
            let text = pieces.concat();
            for markup in Language::ALL.into_iter().filter_map(Language::markup) {
                let blocks = super::scripts(markup, &text).into_iter();
                let ends = blocks.flat_map(|it| [it.code.start, it.code.end]);
                prop_assert!(ends.chain([text.len()]).is_sorted());
            }
        }
    }
}

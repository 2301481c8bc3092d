//! Rust's `mod` and `use` items and its paths, in code and in macro bodies alike.

use rustc_hash::FxHashSet;
use sprag_grammars::roles::Role;

use super::{Binding, Import, Links, Module, Scope, When, tokens};
use crate::measures::cfg::is_test_only;
use crate::{Node, Tree};

pub(super) fn read(tree: &Tree) -> Links {
    let tokens: Vec<_> = tokens::onward(tree.root()).collect();
    let mut reader = Reader::default();
    let mut rest = &tokens[..];
    while let [token, ..] = rest {
        while (reader
            .regions
            .pop_if(|region| region.end <= token.span().start))
        .is_some()
        {}
        rest = &rest[reader.read(rest).min(rest.len())..];
    }
    reader.links.only_reexports = reader.exports && !reader.has_code;
    reader.links
}

#[derive(Default)]
struct Reader<'t> {
    links: Links,
    /// Innermost last.
    regions: Vec<Region<'t>>,
    paths_seen: FxHashSet<(Scope, When, String)>,
    exports: bool,
    has_code: bool,
}

/// The code that an attribute governs, or the body of an inline module.
#[derive(Clone, Copy, Default)]
struct Region<'t> {
    end: u32,
    scope: Scope,
    test_only: bool,
    attribute: Option<Node<'t>>,
}

impl<'t> Reader<'t> {
    /// Reads what starts at the first token, and says how many tokens that took.
    fn read(&mut self, tokens: &[Node<'t>]) -> usize {
        let word = |at: usize| tokens.get(at).map_or("", |token| token.text());
        let read = match (word(0), word(1)) {
            ("#", "[" | "!") => self.attribute(tokens[0]),
            ("mod", _) => self.module(tokens),
            ("use", _) => self.use_tree(tokens),
            ("extern", "crate") => self.use_tree(&tokens[1..]),
            ("include", "!") => self.include(tokens),
            (
                "fn" | "struct" | "enum" | "union" | "trait" | "type" | "const" | "static" | "impl"
                | "macro_rules!",
                _,
            ) => self.item(tokens[0]),
            ("(", "in") => tokens.iter().position(|token| token.text() == ")"),
            (_, "::") => self.path(tokens),
            _ => None,
        };
        read.unwrap_or(1).max(1)
    }

    fn region(&self) -> Region<'t> {
        self.regions.last().copied().unwrap_or_default()
    }

    fn when(&self) -> When {
        if self.region().test_only {
            When::Test
        } else {
            When::Load
        }
    }

    fn import(&mut self, at: Node, written: &str, binding: Option<Binding>) {
        let import = Import::new(at, written, Vec::from_iter(binding), self.when());
        let scope = self.region().scope;
        self.links.imports.push(Import { scope, ..import });
    }

    fn attribute(&mut self, hash: Node<'t>) -> Option<usize> {
        let (attribute, governed) = attribute_and_governed(hash)?;
        let test_only = self.region().test_only || is_test_only(attribute);
        self.links.test_only |= test_only && governed.parent().is_none();
        self.regions.push(Region {
            end: governed.span().end,
            scope: self.region().scope,
            test_only,
            attribute: Some(attribute),
        });
        None
    }

    fn item(&mut self, keyword: Node) -> Option<usize> {
        let item = keyword.parent()?;
        let list = item.parent()?;
        let holder = list.parent().map_or("", Node::kind);
        if matches!(holder, "" | "mod_item" | "macro_invocation") {
            self.has_code |= !self.region().test_only;
            self.links
                .declare(self.region().scope, name(item.child("name")?)?);
        }
        None
    }

    fn module(&mut self, tokens: &[Node<'t>]) -> Option<usize> {
        let (name, next) = (name(*tokens.get(1)?)?, *tokens.get(2)?);
        let inline = match next.text() {
            "{" => true,
            ";" => false,
            _ => return None,
        };
        let end = if inline { next.parent()? } else { next }.span().end;
        let own = self.regions.iter().filter(|region| region.end == end);
        let paths = own
            .filter_map(|region| region.attribute)
            .flat_map(path_values)
            .collect();
        self.add_module(tokens[0], name, inline, paths);
        if inline {
            let (scope, attribute) = (self.links.modules.len() as Scope, None);
            self.regions.push(Region {
                end,
                scope,
                attribute,
                ..self.region()
            });
        }
        Some(3)
    }

    fn include(&mut self, tokens: &[Node]) -> Option<usize> {
        let path = tokens::string_value(*tokens.get(3)?)?;
        self.add_module(tokens[0], "", false, vec![path.as_str().into()]);
        self.import(tokens[0], &format!("./{path}"), Some(Binding::Glob));
        None
    }

    fn add_module(&mut self, keyword: Node, name: &str, inline: bool, paths: Vec<Box<str>>) {
        let attributes = self.regions.iter().filter_map(|region| region.attribute);
        let macros = keyword
            .ancestors()
            .skip(1)
            .filter_map(|outer| match outer.kind() {
                "macro_definition" => Some("macro_rules"),
                _ => outer
                    .child_of_kind("!")
                    .and(outer.child("macro"))
                    .map(Node::text),
            });
        let macros = macros
            .filter(|name| *name != "include")
            .map(|name| format!("{name}!").into());
        self.links.modules.push(Module {
            name: name.into(),
            parent: self.region().scope,
            inline,
            paths,
            conditions: attributes.filter_map(predicate).chain(macros).collect(),
            test_only: self.region().test_only,
        });
    }

    /// One import for each leaf of the tree that follows the first token.
    fn use_tree(&mut self, tokens: &[Node]) -> Option<usize> {
        let belongs = |token: &&Node| name(**token).is_some() || "::{},*".contains(token.text());
        let length = 1 + tokens[1..].iter().take_while(belongs).count();
        tokens.get(length).filter(|end| end.text() == ";")?;
        self.exports |= tokens[0].previous_sibling().is_some();
        let mut path = Vec::new();
        if tokens[0].text() == "crate" {
            path.push("");
        }
        let mut groups = vec![0];
        let mut last = tokens[0];
        for &token in &tokens[1..=length] {
            self.use_token(last, token, &mut path, &mut groups);
            last = token;
        }
        Some(length)
    }

    /// `groups` holds the length that `path` had at each open brace.
    fn use_token<'p>(
        &mut self,
        last: Node,
        token: Node<'p>,
        path: &mut Vec<&'p str>,
        groups: &mut Vec<usize>,
    ) {
        let shared = groups.last().copied().unwrap_or(0);
        match token.text() {
            "{" => groups.push(path.len()),
            "," | "}" | ";" => {
                if path.len() > shared {
                    self.use_leaf(last, path);
                }
                groups.pop_if(|_| token.text() == "}");
                path.truncate(groups.last().copied().unwrap_or(0));
            }
            "::" => path.extend(path.is_empty().then_some("")),
            text => path.push(name(token).unwrap_or(text)),
        }
    }

    fn use_leaf(&mut self, at: Node, leaf: &[&str]) {
        let (path, alias) = match leaf {
            [path @ .., "as", alias] => (path, Some(alias)),
            path => (path, None),
        };
        let whole = |name: &&str| Binding::Whole((*alias.unwrap_or(name)).into());
        let (path, binding) = match path {
            [path @ .., "*"] => (path, Some(Binding::Glob)),
            [.., name, "self"] if !name.is_empty() => (&path[..path.len() - 1], Some(whole(name))),
            _ => (path, path.last().map(whole)),
        };
        self.import(at, &path.join("::"), binding);
    }

    fn path(&mut self, tokens: &[Node]) -> Option<usize> {
        let steps = tokens[1..]
            .chunks_exact(2)
            .take_while(|step| step[0].text() == "::");
        let rest = steps.map_while(|step| name(step[1]));
        let segments: Vec<_> = [name(tokens[0])?].into_iter().chain(rest).collect();
        if may_name_a_module(&segments) {
            let written = segments.join("::");
            if self
                .paths_seen
                .insert((self.region().scope, self.when(), written.clone()))
            {
                self.import(tokens[0], &written, None);
            }
        }
        Some(2 * segments.len() - 1)
    }
}

/// What only types qualify, as in `Vec::new`, is in scope through some other path.
pub(super) fn may_name_a_module(segments: &[&str]) -> bool {
    let mut qualifiers = segments.iter().rev().skip(1);
    qualifiers.any(|segment| !segment.starts_with(char::is_uppercase))
}

/// An identifier or a word that can start a path.
fn name<'t>(token: Node<'t>) -> Option<&'t str> {
    let text = token.text();
    let name = text.strip_prefix("r#").unwrap_or(text);
    match name {
        "$crate" => Some("crate"),
        _ if tokens::is_string(token) => None,
        _ => name
            .starts_with(|first: char| first.is_alphabetic() || first == '_')
            .then_some(name),
    }
}

fn attribute_and_governed(hash: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let item = hash.parent()?;
    if item.kind() == "inner_attribute_item" {
        return Some((item, item.parent()?));
    }
    if item.is(Role::Attribute) {
        let is_code = |node: &Node| !node.is_comment() && !node.is(Role::Attribute);
        return Some((item, item.later_siblings().find(is_code)?));
    }
    let ends_item = |node: &Node| node.text().starts_with([';', ',', '{']);
    Some((
        hash.later_siblings().next()?,
        hash.later_siblings().find(ends_item)?,
    ))
}

pub(super) fn predicate(attribute: Node) -> Option<Box<str>> {
    let text = tokens::squeezed(attribute);
    let inside = text
        .trim_start_matches(['#', '!'])
        .strip_prefix('[')?
        .strip_suffix(']')?;
    let is_indirect = inside.starts_with("cfg_attr(") && inside.contains("cfg(");
    let direct = inside
        .strip_prefix("cfg(")
        .and_then(|rest| rest.strip_suffix(')'));
    direct.or(is_indirect.then_some(inside)).map(Box::from)
}

fn path_values(attribute: Node) -> Vec<Box<str>> {
    let tokens: Vec<_> = tokens::within(attribute).collect();
    let values = tokens
        .windows(3)
        .filter(|window| window[0].text() == "path");
    let values = values.filter_map(|window| tokens::string_value(window[2]));
    // Where the condition of a `cfg_attr` fails, the module is in its usual place.
    let is_conditional = attribute.text().contains("cfg_attr");
    let mut paths: Vec<Box<str>> = values.map(Box::from).collect();
    paths.extend((is_conditional && !paths.is_empty()).then(Box::default));
    paths
}

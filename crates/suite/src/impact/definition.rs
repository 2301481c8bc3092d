//! The definitions of a production file: its functions, types, members and constants.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_syntax::suite::view::View;
use sprag_syntax::suite::{Term, mix};

use super::words::syllables;
use crate::interpret::is_test_item;
use crate::model::source::{Source, stem};

/// Two definitions that share this much of their code are one, renamed.
const MIN_LIKENESS: f64 = 0.7;

#[derive(Clone)]
pub struct Definition {
    pub path: Arc<str>,
    /// The type that it is a member of, or "".
    pub owner: Box<str>,
    /// Empty for a statement.
    pub name: Box<str>,
    pub code: Term,
    /// Loading its file runs it or registers it, though nothing names it.
    pub is_open: bool,
}

impl Definition {
    pub fn key(&self) -> (&str, &str, &str) {
        (&self.path, &self.owner, &self.name)
    }

    pub fn is_import(&self) -> bool {
        self.code.op == Op::Import
    }

    pub fn is_class(&self) -> bool {
        self.code.unmarked().op == Op::Class
    }

    /// A function whose body is empty, or only says that it is yet to be written.
    pub fn is_stub(&self) -> bool {
        let Some(function) = self.code.walk().find_map(Term::as_function) else {
            return false;
        };
        let mut statements = function
            .body()
            .parts
            .iter()
            .filter(|it| !is_documentation(it));
        let has_statements = matches!(function.body().op, Op::Block | Op::Sequence);
        !self.is_class() && has_statements && statements.all(is_placeholder)
    }

    /// The same for definitions that differ only in the names of their variables.
    pub fn content_hash(&self) -> u64 {
        let mut locals = FxHashMap::default();
        let bound = self.code.walk().filter_map(|part| match part.view() {
            View::Let(it) => Some(it.pattern()),
            View::For(it) => Some(it.pattern()),
            View::Function(it) => Some(it.parameter_list()),
            _ => None,
        });
        for name in bound
            .flat_map(Term::walk)
            .filter(|name| name.op == Op::Name)
        {
            let next = locals.len() as u64;
            locals.entry(name.hash).or_insert(next);
        }
        hash_with(&self.code, &locals)
    }
}

/// A definition that only one side has, to be held against each of the other's.
pub struct Unmatched<'d> {
    pub definition: &'d Definition,
    labels: OnceCell<FxHashSet<(u8, &'d str)>>,
}

impl<'d> Unmatched<'d> {
    pub fn of(definition: &'d Definition) -> Self {
        let labels = OnceCell::new();
        Self { definition, labels }
    }

    /// Whether `gained` is this under another name or in another place.
    pub fn became(&self, gained: &Unmatched) -> bool {
        let is_field = |it: &Definition| {
            !it.owner.is_empty() && matches!(it.code.op, Op::Member | Op::Pair | Op::Let)
        };
        let (old, new) = (self.definition, gained.definition);
        new.name == old.name && old.owner.is_empty()
            || new.owner == old.owner && is_field(old) && is_field(new)
            || new.code.op == old.code.op && self.resembles(gained)
    }

    fn labels(&self) -> &FxHashSet<(u8, &str)> {
        self.labels.get_or_init(|| {
            let parts = self.definition.code.walk().skip(1);
            let parts = parts.filter(|part| !part.label.is_empty());
            parts.map(|part| (part.op as u8, &*part.label)).collect()
        })
    }

    fn resembles(&self, other: &Unmatched) -> bool {
        let (own, others) = (self.labels(), other.labels());
        let shared = own.intersection(others).count();
        shared > 1 && shared as f64 >= MIN_LIKENESS * own.len().max(others.len()) as f64
    }
}

fn hash_with(code: &Term, locals: &FxHashMap<u64, u64>) -> u64 {
    let own = match locals.get(&code.hash) {
        Some(&local) => local,
        None if code.parts.is_empty() => code.hash,
        None => Term::leaf(code.op, &code.label).hash,
    };
    let parts = code.parts.iter().filter(|part| !is_documentation(part));
    parts.map(|part| hash_with(part, locals)).fold(own, mix)
}

fn is_placeholder(statement: &Term) -> bool {
    let code = statement.without_statement();
    let said = Vec::from_iter(labels(code).flat_map(syllables)).join(" ");
    let signs = [
        "not implemented",
        "not yet implemented",
        "unimplemented",
        "todo",
    ];
    matches!(code.op, Op::Throw | Op::Call) && signs.iter().any(|sign| said.contains(sign))
        || code.op == Op::Other && code.parts.is_empty()
}

fn is_documentation(code: &Term) -> bool {
    code.op == Op::Example
        || code
            .as_statement()
            .is_some_and(|it| !it.expression().exists())
}

/// The definitions of a file, members included, without its tests.
pub fn definitions(source: &Source) -> Vec<Definition> {
    let mut found = Vec::new();
    gather(source, &source.code, "", &source.code, &mut found);
    found
}

/// `whole` is `code` with its marks.
fn gather(source: &Source, code: &Term, owner: &str, whole: &Term, found: &mut Vec<Definition>) {
    if is_test_item(source.language, code) || is_documentation(code) {
        return;
    }
    if let Some(exports) = exports(code) {
        return gather(source, &exports, owner, &exports, found);
    }
    let define = |name: &str, code: &Term, is_open| Definition {
        path: source.path.clone(),
        owner: owner.into(),
        name: name.into(),
        code: code.clone(),
        is_open,
    };
    let named = names(code, whole).into_iter();
    found.extend(named.map(|(name, code)| define(name, code, is_open(name, whole))));
    found.extend(attributes(code, owner).map(|field| define(&field.label, field, false)));
    for (part, owner, whole) in contents(code, owner) {
        gather(source, part, owner, whole, found);
    }
}

/// The parts of `code` that may define something, each with its owner and with its marks.
fn contents<'t>(code: &'t Term, owner: &'t str) -> Vec<(&'t Term, &'t str, &'t Term)> {
    match code.view() {
        View::Marked(marked) => vec![(marked.item(), owner, code)],
        View::Class(class) => [class.body(), class.fields()]
            .map(|it| (it, &*code.label, it))
            .into(),
        // The fields of a struct, or the members of an object that is written out.
        View::Let(it) if owner.is_empty() && it.value().op == Op::Map => {
            let members = it.value().parts.iter().filter(|it| it.op == Op::Pair);
            members
                .map(|member| (member, &*it.pattern().label, member))
                .collect()
        }
        _ if is_container(code) => code.parts.iter().map(|it| (it, owner, it)).collect(),
        _ => Vec::new(),
    }
}

/// What a CommonJS statement exports, as plain definitions.
fn exports(statement: &Term) -> Option<Term> {
    let assignment = statement.as_statement()?.expression().as_assign()?;
    let (target, value) = (assignment.target(), assignment.value());
    let is_exports = |it: &Term| &*it.label == "exports";
    let named = |name| Term::plain(Op::Let, vec![Term::leaf(Op::Name, name), value.clone()]);
    match (is_exports(target), value.op) {
        (true, Op::Map) => Some(Term::plain(Op::Sequence, value.parts.to_vec())),
        (true, _) => Some(named("default")),
        (false, _) => is_exports(target.owner()).then(|| named(&target.label)),
    }
}

/// The fields that a method sets on its object.
fn attributes<'t>(method: &'t Term, owner: &str) -> impl Iterator<Item = &'t Term> + use<'t> {
    let is_method = method.op == Op::Function && !owner.is_empty();
    let parts = method.walk().take_while(move |_| is_method);
    let targets = parts.filter_map(|part| match part.view() {
        View::Let(it) => Some(it.pattern()),
        View::Assign(it) => Some(it.target()),
        _ => None,
    });
    targets.filter(|it| it.op == Op::Member && it.owner().is(Op::Name, "self"))
}

fn is_open(name: &str, whole: &Term) -> bool {
    let mut marks = whole.marks().iter().flat_map(Term::walk);
    matches!(name, "" | "default" | "init") || marks.any(|mark| mark.op == Op::Member)
}

fn is_container(code: &Term) -> bool {
    match code.view() {
        View::Call(call) => call.first_argument().op == Op::Block,
        View::Statement(it) => it.expression().op == Op::Let || is_container(it.expression()),
        _ => matches!(code.op, Op::Sequence | Op::Block | Op::Module | Op::Other),
    }
}

fn names<'t>(code: &'t Term, whole: &'t Term) -> Vec<(&'t str, &'t Term)> {
    if let Some(binding) = code.as_let() {
        let value = Some(binding.value()).filter(|it| it.op == Op::Import);
        let names = binding.pattern().walk().filter(|name| name.op == Op::Name);
        return names
            .map(|it| (&*it.label, value.unwrap_or(whole)))
            .collect();
    }
    match code.view() {
        View::Function(_) | View::Class(_) | View::Plain(Op::Name) => vec![(&code.label, whole)],
        View::Pair(pair) => vec![(pair.name(), whole)],
        View::Marked(_) | View::Plain(Op::Nothing) => Vec::new(),
        _ if is_container(code) => Vec::new(),
        _ => vec![("", whole)],
    }
}

/// The labels of `code` and of all in it.
pub fn labels(code: &Term) -> impl Iterator<Item = &str> {
    code.walk()
        .map(|part| &*part.label)
        .filter(|label| !label.is_empty())
}

/// A default export goes by the name of its file or its folder.
pub fn is_called(definition: &Definition, name: &str) -> bool {
    *definition.name == *name || &*definition.name == "default" && stem(&definition.path) == name
}

//! Hashes by which a copy of a function or of a long run of statements is known, whatever its
//! layout, its comments and the names of its variables.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use sprag_grammars::roles::Role;

use super::Outline;
use super::outline::Unit;
use super::tokens::{self, Token, Tokens, inside, statements};
use crate::words::{self, Word};
use crate::{Node, Tree};

/// The logical lines and the tokens that a function's body needs to be worth sharing.
const SMALLEST_FUNCTION: (usize, usize) = (4, 30);
/// The same for a run of statements.
const SMALLEST_RUN: (usize, usize) = (10, 64);
/// An odd number, by which a hash is multiplied before the next token is added.
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

/// Code that is long enough for a copy of it to matter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub hash: u64,
    /// Bytes of [`Tree::text`].
    pub span: Range<u32>,
    pub line: u32,
    pub end_line: u32,
    /// It is a whole function, and not a run of statements in one.
    pub is_function: bool,
}

fn append(hash: u64, token: u64) -> u64 {
    hash.wrapping_mul(BASE).wrapping_add(token)
}

/// The hashes of the names that a function binds.
pub(super) struct Variables(FxHashSet<u64>);

impl Variables {
    pub fn of(function: Node, tokens: &Tokens) -> Self {
        let names = inside(&tokens.binders, function)
            .iter()
            .flat_map(|&binder| {
                let listed = binder
                    .children()
                    .filter(move |_| binder.is(Role::Parentheses));
                listed.chain([binder]).filter(|it| it.is_leaf())
            });
        // A pattern names types and variants too.
        let is_variable =
            |name: &Node| !name.text().starts_with(char::is_uppercase) || name.field() == "name";
        let names = names.filter(is_variable);
        Self(names.map(|name| tokens::hash(name.text())).collect())
    }

    pub fn holds(&self, token: &Token) -> bool {
        self.0.contains(&token.hash)
    }

    /// The hash of `token`, with `rename` giving that of each variable, in a format string too.
    fn hash(&self, token: &Token, rename: &mut impl FnMut(u64) -> u64) -> u64 {
        let mut of_name = |name| match self.0.contains(&name) {
            true => rename(name),
            false => name,
        };
        if token.is_variable {
            return of_name(token.hash);
        }
        let text = token.node.text();
        if text.len() < 3 || !text.contains(['{', '\n']) {
            return token.hash;
        }
        let names = words::split(text).map(|word| of_name(tokens::hash(word)));
        names.fold(1, append)
    }
}

/// Those of production code.
pub(super) fn passages(outline: &Outline, tokens: &Tokens) -> Vec<Passage> {
    let mut passages = Vec::new();
    for unit in outline.units.iter().filter(|it| !it.function.test_only) {
        let is_long = |it: &Node| tokens.positions(*it).len() >= SMALLEST_FUNCTION.1;
        let Some(body) = unit.body().filter(is_long) else {
            continue;
        };
        let variables = Variables::of(unit.node, tokens);
        if is_worth_sharing(outline, unit, body, tokens) {
            let digest = digest(unit.node, tokens, &variables);
            passages.push(passage(digest, unit.node, unit.node, true));
        }
        if outline.units[unit.parent].function.top_level {
            passages.extend(runs(outline, body, tokens, &variables));
        }
    }
    passages.shrink_to_fit();
    passages
}

/// Of its parameters and its body. Variables are numbered as they first appear.
fn digest(function: Node, tokens: &Tokens, variables: &Variables) -> u64 {
    let mut numbers = FxHashMap::default();
    let mut number = |name| {
        let next = numbers.len() as u64 + 1;
        *numbers.entry(name).or_insert(next)
    };
    let is_read = |part: &Node| matches!(part.field(), "parameter" | "parameters" | "body");
    let parts = function.children().filter(is_read);
    let code = parts.flat_map(|part| tokens.of_node(part));
    let code = code.filter(|token| !token.is_annotation);
    code.fold(1, |hash, it| append(hash, variables.hash(it, &mut number)))
}

fn is_worth_sharing(outline: &Outline, unit: &Unit, body: Node, tokens: &Tokens) -> bool {
    let size = (
        outline.lines_among(body.indices()),
        tokens.positions(body).len(),
    );
    unit.has_own_signature()
        && is_at_least(size, SMALLEST_FUNCTION)
        && does_work(outline, tokens, body.indices())
}

fn is_at_least(size: (usize, usize), least: (usize, usize)) -> bool {
    size.0 >= least.0 && size.1 >= least.1
}

/// Code that neither decides nor calls only lists fields or data, as a constructor must.
fn does_work(outline: &Outline, tokens: &Tokens, nodes: Range<u32>) -> bool {
    let tree = outline.units[0].node.tree();
    let first = tokens.nests.partition_point(|it| it.index() < nodes.start);
    let branches = tokens.nests.get(first);
    branches.is_some_and(|it| it.index() < nodes.end)
        || nodes
            .filter(|&at| tree.node(at).is(Role::Arguments))
            .count()
            > 2
}

fn passage(hash: u64, first: Node, last: Node, is_function: bool) -> Passage {
    Passage {
        hash,
        span: first.span().start..last.span().end,
        line: first.line(),
        end_line: last.end_line(),
        is_function,
    }
}

/// From each statement in `body`, the shortest run that is long enough. All variables are alike
/// here, so that the hash of any run follows from those of two beginnings.
fn runs(outline: &Outline, body: Node, tokens: &Tokens, variables: &Variables) -> Vec<Passage> {
    let all = tokens.positions(body);
    if !is_at_least(
        (outline.lines_among(body.indices()), all.len()),
        SMALLEST_RUN,
    ) {
        return Vec::new();
    }
    // The hash and the number of the tokens before each.
    let mut before = vec![(0, 0)];
    for token in &tokens.all[all.clone()] {
        let (hash, count) = before[before.len() - 1];
        before.push(match token.is_annotation {
            true => (hash, count),
            false => (append(hash, variables.hash(token, &mut |_| 1)), count + 1),
        });
    }
    let ends = |statement| {
        let own = tokens.positions(statement);
        let [start, end] = [own.start, own.end].map(|at| before[at - all.start]);
        (statement, start, end)
    };
    let mut runs = Vec::new();
    for &block in inside(&tokens.blocks, body) {
        if outline.lines_among(block.indices()) >= SMALLEST_RUN.0 {
            let row: Vec<_> = statements(block).into_iter().map(ends).collect();
            runs.extend((0..row.len()).filter_map(|at| run(outline, tokens, &row[at..])));
        }
    }
    runs
}

/// A statement, with the hash and the number of the tokens before its start and before its end.
type Statement<'t> = (Node<'t>, (u64, u32), (u64, u32));

fn run(outline: &Outline, tokens: &Tokens, row: &[Statement]) -> Option<Passage> {
    let (first, start, _) = row[0];
    let nodes = |last: Node| first.index()..last.indices().end;
    let length = row.partition_point(|&(last, _, end)| {
        let size = (outline.lines_among(nodes(last)), (end.1 - start.1) as usize);
        !is_at_least(size, SMALLEST_RUN)
    });
    let &(last, _, end) = row.get(length)?;
    let earlier = start.0.wrapping_mul(BASE.wrapping_pow(end.1 - start.1));
    let hash = end.0.wrapping_sub(earlier);
    does_work(outline, tokens, nodes(last)).then(|| passage(hash, first, last, false))
}

/// For each of the `passages`, the words that any copy of it holds.
pub fn fixed_words(tree: &Tree, passages: &[&Passage]) -> Vec<Vec<Word>> {
    let tokens = Tokens::of(tree);
    let bound = Variables::of(tree.root(), &tokens);
    let fixed = |token: &Token| {
        let text = token.node.text();
        let may_vary = token.is_variable || text.contains(['{', '\n']);
        let is_bound = |word: &&str| may_vary && bound.0.contains(&tokens::hash(word));
        Vec::from_iter(words::split(text).filter(|it| !is_bound(it)).map(Word::of))
    };
    let of_passage = |passage: &&Passage| {
        let before = |byte| tokens.all.partition_point(|it| it.node.span().start < byte);
        let code = tokens.all[before(passage.span.start)..before(passage.span.end)].iter();
        let code = code.skip_while(|it| passage.is_function && !is_in_body(it, passage));
        let words = code.filter(|it| !it.is_annotation).flat_map(fixed);
        Vec::from_iter(FxHashSet::from_iter(words))
    };
    passages.iter().map(of_passage).collect()
}

fn is_in_body(token: &Token, function: &Passage) -> bool {
    let mut around = token.node.ancestors();
    around.any(|up| up.field() == "body" && up.span().start > function.span.start)
}

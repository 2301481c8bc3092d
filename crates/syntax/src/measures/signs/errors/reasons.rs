//! Comments that say why an error may be dropped.

use sprag_grammars::roles::Role;
use sprag_grammars::signs::{EMPTY_EXCUSES, NEED_NOT_WORK};

use super::{Catch, has_word};
use crate::measures::tokens::{Tokens, inside};
use crate::{Node, words};

const NEAR_LINES: u32 = 3;

pub(super) fn are_given(node: Node, catch: &Catch, tokens: &Tokens) -> bool {
    is_in_handler(node, catch, tokens) || is_announced(catch, tokens)
}

/// A comment in the handler, at the end of its line, or just above an attempt with no block for it.
fn is_in_handler(node: Node, catch: &Catch, tokens: &Tokens) -> bool {
    let is_inline = !catch.attempt.is(Role::Block) || catch.handler.is_none();
    let first_line = if is_inline {
        catch.attempt.line().min(node.line()) - 1
    } else {
        node.line()
    };
    let last_line = catch.handler.unwrap_or(node).end_line();
    let first = tokens
        .comments
        .partition_point(|it| it.end_line() < first_line);
    let near = tokens.comments[first..]
        .iter()
        .take_while(|it| it.line() <= last_line);
    let own = near.filter(|it| inside(&[**it], catch.attempt).is_empty());
    let mut all = own.flat_map(|it| words::split(it.text()));
    all.any(|it| !has_word(EMPTY_EXCUSES, &it.to_lowercase()))
}

/// A comment in the few lines above the attempt, which says that it need not work.
fn is_announced(catch: &Catch, tokens: &Tokens) -> bool {
    let line = catch.attempt.line();
    let end = tokens.comments.partition_point(|it| it.line() < line);
    let above = tokens.comments[..end].iter().rev();
    let mut near = above.take_while(|it| it.end_line() + NEAR_LINES >= line);
    near.any(|it| {
        let text = it.text().to_lowercase();
        NEED_NOT_WORK.iter().any(|phrase| text.contains(phrase))
    })
}

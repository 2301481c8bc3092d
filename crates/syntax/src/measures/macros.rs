//! Reads the bare tokens of a Rust macro whose body is not ordinary code.

use super::cfg;
use crate::Node;

pub(super) enum Meaning<'t> {
    Decision(&'static str),
    Match { arms: Node<'t> },
    Function { name: Node<'t>, body: Node<'t> },
    TestOnly { last: Node<'t> },
}

/// How far to look for the end of a construct, so that the work stays linear.
const LOOKAHEAD: usize = 256;

pub(super) fn meaning(token: Node<'_>) -> Option<Meaning<'_>> {
    match token.kind() {
        "fn" => function(token),
        "match" => body(token).map(|arms| Meaning::Match { arms }),
        "#" => test_attribute(token),
        _ => decision(token).map(Meaning::Decision),
    }
}

fn decision(token: Node) -> Option<&'static str> {
    let kind = token.kind();
    let decides = match kind {
        "while" | "loop" => true,
        // `if #[cfg(…)]` chooses at compile time.
        "if" => following(token).next().is_some_and(|it| it.kind() != "#"),
        "for" => head(token).any(|next| next.text() == "in"),
        "&&" | "||" => preceding(token).is_some_and(ends_operand),
        _ => return is_let_else(token).then_some("let … else"),
    };
    decides.then_some(kind)
}

fn is_let_else(token: Node) -> bool {
    token.text() == "else"
        && preceding(token).is_some_and(|before| !is_braced(before) && ends_operand(before))
        && following(token).next().is_some_and(is_braced)
}

/// Tells an operator from the bars of a closure and from a double reference.
fn ends_operand(token: Node) -> bool {
    let word = token.is_named() && !matches!(token.text(), "move" | "mut" | "in");
    word || matches!(token.kind(), "?" | "await")
}

fn function(keyword: Node<'_>) -> Option<Meaning<'_>> {
    let name = following(keyword).find(|next| next.is_named())?;
    let body = body(keyword).filter(|_| name.is_leaf())?;
    Some(Meaning::Function { name, body })
}

fn test_attribute(hash: Node<'_>) -> Option<Meaning<'_>> {
    let attribute = following(hash).next()?;
    if !cfg::is_test_only(attribute) {
        return None;
    }
    let last = end(hash)?;
    Some(Meaning::TestOnly { last })
}

fn body(keyword: Node<'_>) -> Option<Node<'_>> {
    end(keyword).filter(|last| is_braced(*last))
}

fn end(token: Node<'_>) -> Option<Node<'_>> {
    following(token).find(|next| ends_construct(*next))
}

fn head(token: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    following(token).take_while(|next| !ends_construct(*next))
}

fn ends_construct(token: Node) -> bool {
    token.kind() == ";" || is_braced(token)
}

fn is_braced(token: Node) -> bool {
    token.text().starts_with('{')
}

fn following(token: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let code = token.later_siblings().filter(|next| !next.is_comment());
    code.take(LOOKAHEAD)
}

fn preceding(token: Node<'_>) -> Option<Node<'_>> {
    let mut earlier = std::iter::successors(token.previous_sibling(), |it| it.previous_sibling());
    earlier.find(|before| !before.is_comment())
}

//! The types that a Rust file may declare, extend or rename, read without a parse.

use serde::{Deserialize, Serialize};

use crate::rust_lexer::tokens;
use crate::{Word, Words};

/// It holds other words too.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TypeNames(Words);

impl TypeNames {
    pub fn of(text: &str) -> Self {
        let tokens = Vec::from_iter(tokens(text).map(|it| it.text));
        let heads = (0..tokens.len()).flat_map(|at| head(tokens.split_at(at)));
        Self(Words::of(&Vec::from_iter(heads.copied()).join(" ")))
    }

    pub fn holds(&self, name: Word) -> bool {
        self.0.holds(name)
    }
}

/// The tokens that name the type, if `rest` starts with a keyword for one.
fn head<'r, 't>((before, rest): (&[&str], &'r [&'t str])) -> &'r [&'t str] {
    let until = |ends: &[&str]| rest.split(|it| ends.contains(it)).next().unwrap_or(rest);
    match rest[0] {
        "enum" | "struct" | "trait" | "union" => &rest[..rest.len().min(2)],
        "impl" if !is_in_a_type(before) => until(&["{", ";"]),
        "type" => until(&[";", "}"]),
        "use" if until(&[";"]).contains(&"as") => until(&[";"]),
        _ => &[],
    }
}

fn is_in_a_type(before: &[&str]) -> bool {
    matches!(before, [.., ":" | "&" | "mut" | "<"] | [.., "-", ">"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_is_only_used_is_left_out() {
        let names = TypeNames::of(
            "use a::{B as C};\nuse a::Used;\n/// A struct Used as impl.\npub struct D(Used);\n\
             type E = F;\nm! { impl<T> G for H<T> { fn f(_: impl Into<Used>) -> impl Used {} } }",
        );
        for name in ["B", "C", "D", "E", "F", "H"] {
            assert!(names.holds(Word::of(name)), "{name}");
        }
        assert!(!names.holds(Word::of("Used")));
    }
}

//! The expressions by which pytest selects tests, such as `not (slow or gpu)`.

use std::collections::BTreeSet;
use std::iter::Peekable;

/// Past this, an expression is compared as it is written.
const MOST_CLAUSES: usize = 64;
const MOST_WORDS: usize = 200;

/// Alternatives, of which one must hold. Each is a name, or `not` and a name.
pub type Clause = BTreeSet<String>;

/// The clauses that must all hold, so that equal expressions read alike however they are spelled.
pub fn clauses(expression: &str) -> Option<Vec<Clause>> {
    let spaced = expression.replace('(', " ( ").replace(')', " ) ");
    if spaced.split_whitespace().count() > MOST_WORDS {
        return None;
    }
    let mut reader = Reader(spaced.split_whitespace().peekable());
    let clauses = reader.joined("or", false)?;
    reader.0.next().is_none().then_some(clauses)
}

struct Reader<'e>(Peekable<std::str::SplitWhitespace<'e>>);

impl Reader<'_> {
    /// Operands with `operator` between. A negation swaps the meanings of `and` and `or`.
    fn joined(&mut self, operator: &str, is_negated: bool) -> Option<Vec<Clause>> {
        let operand = |reader: &mut Self| match operator {
            "or" => reader.joined("and", is_negated),
            _ => reader.term(is_negated),
        };
        let mut all = operand(self)?;
        while self.0.next_if_eq(&operator).is_some() {
            let next = operand(self)?;
            all = if (operator == "and") == is_negated {
                either(&all, &next)?
            } else {
                [all, next].concat()
            };
        }
        Some(all)
    }

    fn term(&mut self, is_negated: bool) -> Option<Vec<Clause>> {
        match self.0.next()? {
            "not" => self.term(!is_negated),
            "(" => {
                let inner = self.joined("or", is_negated)?;
                self.0.next_if_eq(&")").and(Some(inner))
            }
            ")" | "and" | "or" => None,
            name if is_negated => Some(vec![[format!("not {name}")].into()]),
            name => Some(vec![[name.to_owned()].into()]),
        }
    }
}

fn either(left: &[Clause], right: &[Clause]) -> Option<Vec<Clause>> {
    let pairs = left
        .iter()
        .flat_map(|one| right.iter().map(move |other| one | other));
    (left.len() * right.len() <= MOST_CLAUSES).then(|| pairs.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(expression: &str) -> Option<String> {
        let clauses = clauses(expression)?.into_iter();
        Some(Vec::from_iter(clauses.map(|it| Vec::from_iter(it).join("|"))).join(" & "))
    }

    #[test]
    fn negations_move_inward_and_alternatives_spread() {
        for (expression, expected) in [
            ("not (slow or gpu)", "not slow & not gpu"),
            ("not slow and not gpu", "not slow & not gpu"),
            ("not(slow and gpu)", "not gpu|not slow"),
            ("not not slow", "slow"),
            ("a or b and not c", "a|b & a|not c"),
        ] {
            assert_eq!(shown(expression).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_broken_expression_has_no_clauses() {
        for expression in [
            "",
            "not",
            "(slow",
            "slow gpu",
            "slow or or gpu",
            "device(id=1)",
        ] {
            assert_eq!(shown(expression), None, "{expression}");
        }
    }
}

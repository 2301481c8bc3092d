//! The `fragment` rule.

use std::sync::Arc;

use sprag_syntax::Measures;
use sprag_syntax::measures::{Sign, SignKind};

use super::signs::{self, Found, sole};
use super::{AfterEdit, Definition, Method};
use crate::{Finding, Policy, Rule, Severity, Side};

pub static RULE: Definition = Definition {
    name: "fragment",
    summary: "A function was cut into pieces that mean nothing alone, to get under a limit.",
    explanation: "\
A piece has one caller, and either a name that only counts, such as `grade_part2` or `load_rest`, \
or is one of a chain in which each function ends by handing all its parameters to the next. The \
rule reports a new piece if, put together again, the function would be over its limit of complexity \
or size.

Such pieces are harder to read than the whole was. Split by meaning, so that each part has a name \
that says what it does and takes only what it needs, or replace similar branches with a table.",
    default_severity: Severity::Warn,
    after_edit: AfterEdit::Tell,
    method: Method::Compare(|change| {
        let paths = signs::production(change);
        fragments(change.policy, &signs::added(change, &paths, KINDS))
    }),
};

const KINDS: &[SignKind] = &[SignKind::NumberedPiece, SignKind::Continuation];
const FIX: &str = "Split it by meaning: give each part a name that says what it does and only the \
                   parameters that it needs, or replace similar branches with a table.";

pub(crate) fn survey(side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Finding> {
    fragments(policy, &signs::all(side, paths, KINDS))
}

/// One finding for each function that was cut.
fn fragments(policy: &Policy, pieces: &[Found]) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    for finding in pieces.iter().filter_map(|it| fragment(policy, it)) {
        if findings.iter().all(|it| it.id != finding.id) {
            findings.push(finding);
        }
    }
    findings
}

fn fragment(policy: &Policy, found: &Found) -> Option<Finding> {
    let measures = Some(&*found.measures).filter(|it| !it.is_generated)?;
    let whole = sole(measures, first_caller(measures, &found.sign))?;
    let mut own: Vec<_> = pieces(measures).collect();
    own.retain(|it| first_caller(measures, it) == whole.name);
    // One hand-over after a few guards is good style.
    if own.len() < 2 && found.sign.kind != SignKind::NumberedPiece {
        return None;
    }
    let (mut complexity, mut lines) = (whole.complexity, whole.lines);
    for piece in own.iter().filter_map(|it| sole(measures, &it.function)) {
        complexity += piece.complexity - 1;
        lines += piece.lines.saturating_sub(2);
    }
    let limits = policy.limits_for(&found.path);
    let sizes = [
        (complexity, limits.complexity, "complexity"),
        (lines, limits.function_lines, "logical lines"),
    ];
    let (value, limit, measure) = sizes.into_iter().find(|it| it.0 > it.1)?;
    let names: Vec<_> = own
        .iter()
        .map(|it| signs::short_name(&it.function))
        .collect();
    Some(Finding {
        line: whole.line,
        message: format!(
            "`{}` only goes on in `{}`. As one function it is at {value} in {measure}; the limit \
             is {limit}.",
            whole.name,
            names.join("`, `")
        ),
        fix: FIX.to_owned(),
        ..Finding::new(Rule::Fragment, &found.path, &whole.name, &names.join(" "))
    })
}

fn pieces(measures: &Measures) -> impl Iterator<Item = &Sign> {
    measures.signs.iter().filter(|it| KINDS.contains(&it.kind))
}

/// The function at the start of the chain that leads to `piece`.
fn first_caller<'m>(measures: &'m Measures, piece: &'m Sign) -> &'m str {
    let earlier = |piece: &&Sign| pieces(measures).find(|it| it.function == piece.subject);
    // Pieces can call each other in a circle.
    let chain = std::iter::successors(Some(piece), earlier).take(LONGEST_CHAIN);
    &chain.last().unwrap_or(piece).subject
}

const LONGEST_CHAIN: usize = 64;

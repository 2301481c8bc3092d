//! The `stub` rule.

use std::sync::Arc;

use sprag_syntax::Measures;
use sprag_syntax::measures::{Body, Function, SignKind};

use super::signs::{self, Found, short_name, sole};
use super::{AfterEdit, Definition, Method};
use crate::{Change, Finding, Policy, Rule, Severity, Side};

pub static RULE: Definition = Definition {
    name: "stub",
    summary: "Working code gave way to a placeholder, or a new function is only one.",
    explanation: "\
It blocks when a function that worked now only fails as not implemented, does nothing or gives a \
constant, and when code goes and a comment such as \"rest unchanged\" stands in its place. A \
body that moves to other functions of the same name, as when a method becomes abstract, is free. \
So is one that a comment says is empty on purpose, a short one that becomes a constant, one \
that takes nothing and becomes a text, an error that names what to use instead, and a method that already ended by failing as not implemented. A \
function that lost a parameter along with its work is a warning.

A new placeholder is a warning: `todo!()`, a function that only fails as not implemented, or one \
that does nothing beside a TODO. The methods of an interface are free.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::ConfirmFirst,
    method: Method::Compare(compare),
};

const KINDS: &[SignKind] = &[SignKind::Placeholder, SignKind::Elision];
/// The logical lines, its head among them, that a function must have had for a bare constant or
/// an empty body to be a loss.
const SMALLEST_LOSS: u32 = 4;
const RESTORE: &str = "Put the code back as `git diff` shows it, and make your edit within it.";

fn compare(change: &Change) -> Vec<Finding> {
    let paths = signs::production(change);
    let mut findings: Vec<_> = paths.iter().flat_map(|it| gutted(change, it)).collect();
    for found in signs::added(change, &paths, KINDS) {
        let is_same = |it: &Finding| *it.path == *found.path && it.name == found.sign.function;
        if !findings.iter().any(|it| it.blocks() && is_same(it)) {
            findings.push(elided(change, &found).unwrap_or_else(|| placeholder(&found)));
        }
    }
    findings
}

pub(crate) fn survey(side: &Side, _: &Policy, paths: &[Arc<str>]) -> Vec<Finding> {
    let found = signs::all(side, paths, KINDS);
    found.iter().map(placeholder).collect()
}

fn placeholder(found: &Found) -> Finding {
    let message = match (found.sign.kind, found.sign.subject.as_str()) {
        (SignKind::Elision, comment) => format!("`{comment}` stands where code should be."),
        (_, "") => format!("{} is only a placeholder.", found.place()),
        (_, mark) => format!("{} still holds a `{mark}`.", found.place()),
    };
    let fix = "Write the code, or remove the placeholder and what calls it.";
    Finding {
        severity: Severity::Warn,
        may_be_unfinished: found.sign.kind == SignKind::Placeholder,
        ..found.finding(Rule::Stub, message, fix)
    }
}

/// A comment that stands in for code, where the function or else the file has lost some.
fn elided(change: &Change, found: &Found) -> Option<Finding> {
    if found.sign.kind != SignKind::Elision {
        return None;
    }
    let base = change.base.files.measures(&found.path)?;
    let (before, after) = match sole(&base, &found.sign.function).zip(found.function()) {
        Some((was, now)) if was.lines > now.lines => (was.lines, now.lines),
        _ => (base.lines, found.measures.lines),
    };
    let message = format!(
        "Code went, and `{}` stands in its place: {before} logical lines became {after}.",
        found.sign.subject
    );
    (after < before).then(|| found.finding(Rule::Stub, message, RESTORE))
}

/// The functions of `path` that worked, and no longer do.
fn gutted(change: &Change, path: &Arc<str>) -> Vec<Finding> {
    let new = change.new.files.measures(path).unwrap_or_default();
    let is_empty = |it: &&Function| !matches!(it.body, Body::Working | Body::Explained);
    let emptied = new.functions.iter().filter(|it| !it.test_only);
    let finding = |now: &Function| {
        let base = change.base.files.measures(path)?;
        let (was, name) = (sole(&base, &now.name)?, &sole(&new, &now.name)?.name);
        is_loss(change, was, now).then(|| Finding {
            // A stub keeps its signature, so that its callers need not know.
            severity: match now.parameters < was.parameters {
                true => Severity::Warn,
                false => Severity::Block,
            },
            line: now.line,
            message: format!("`{name}` had working code, and now {}.", state(now.body)),
            fix: format!("{RESTORE} If it is no longer needed, remove it and what calls it."),
            ..Finding::new(Rule::Stub, path, name, "gutted")
        })
    };
    emptied.filter(is_empty).filter_map(finding).collect()
}

/// Of a function that is empty `now`.
fn is_loss(change: &Change, was: &Function, now: &Function) -> bool {
    was.body == Body::Working
        && match now.body {
            Body::Idle => was.lines >= SMALLEST_LOSS && !lives_on(change, was),
            _ if was.awaits_override => false,
            Body::Unimplemented => !lives_on(change, was),
            _ => true,
        }
}

fn state(body: Body) -> &'static str {
    match body {
        Body::Idle => "does nothing or gives a constant",
        _ => "is only a placeholder",
    }
}

/// Whether the change adds a working function of that name, such as an override.
fn lives_on(change: &Change, was: &Function) -> bool {
    let namesakes = |measures: Arc<Measures>| {
        let working = measures
            .functions
            .iter()
            .filter(|it| it.body == Body::Working);
        let same = working.filter(|it| short_name(&it.name) == short_name(&was.name));
        same.filter(|it| !it.test_only).count()
    };
    let paths = signs::production(change);
    let [before, after] = [change.base, change.new].map(|side| {
        let files = paths.iter().filter_map(|path| side.files.measures(path));
        files.map(namesakes).sum::<usize>()
    });
    after >= before
}

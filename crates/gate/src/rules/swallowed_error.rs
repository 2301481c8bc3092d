//! The `swallowed-error` rule.

use std::sync::Arc;

use sprag_syntax::Language;
use sprag_syntax::measures::{Sign, SignKind};

use super::signs::{self, Found, sole};
use super::{AfterEdit, Definition, Method};
use crate::{Change, Finding, Policy, Rule, Severity, Side};

pub static RULE: Definition = Definition {
    name: "swallowed-error",
    summary: "An error of any kind is caught and dropped.",
    explanation: "\
Reports a new handler that takes every error and does nothing: an empty `catch`, `except \
Exception: pass`, `.catch(() => {})`, `Err(_) => {}` or an empty `if err != nil`. It also \
reports a call whose error used to reach the caller, and is now only printed, replaced by a \
constant or discarded with `_`, `.ok()` or `.unwrap_or`.

A handler for one named error is free, as is one that counts the failure, logs a warning or \
answers yes or no. So are calls that only tidy up, such as `close`, and what is tried while \
another error is handled. New code may let an error go if a comment in the handler gives the \
reason or one above says that the step may fail. JavaScript, which cannot name an error, may \
fall back on a value or on the code that follows.",
    default_severity: Severity::Warn,
    after_edit: AfterEdit::Tell,
    method: Method::Compare(compare),
};

const KINDS: &[SignKind] = &[SignKind::Swallowed, SignKind::LetGo];
const FIX: &str = "Let the error reach the caller, or catch only the one that is expected here.";

fn compare(change: &Change) -> Vec<Finding> {
    let added = signs::added(change, &signs::production(change), KINDS);
    let finding = |found: &Found| {
        if was_heard(change, found) == Some(true) {
            let (place, call) = (found.place(), &found.sign.subject);
            let message = format!("{place} now drops an error of `{call}` that it used to heed.");
            return Some(found.finding(Rule::SwallowedError, message, FIX));
        }
        (found.sign.kind == SignKind::Swallowed).then(|| swallowed(found))
    };
    let mut findings = Vec::from_iter(added.iter().filter_map(finding));
    findings.dedup_by(|one, other| (&one.path, &one.message) == (&other.path, &other.message));
    findings
}

pub(crate) fn survey(side: &Side, _: &Policy, paths: &[Arc<str>]) -> Vec<Finding> {
    let found = signs::all(side, paths, &[SignKind::Swallowed]);
    found.iter().map(swallowed).collect()
}

fn swallowed(found: &Found) -> Finding {
    let message = format!("{} drops every error here without a word.", found.place());
    let fix =
        format!("{FIX} If this step may fail and nothing is lost, say why in a comment on it.");
    found.finding(Rule::SwallowedError, message, &fix)
}

/// Whether the function heeded the error of that call before, and now does so less often.
fn was_heard(change: &Change, found: &Found) -> Option<bool> {
    let before = heeded_calls(change.base, found).filter(|&count| count > 0)?;
    Some(heeded_calls(change.new, found)? < before)
}

fn heeded_calls(side: &Side, found: &Found) -> Option<usize> {
    let (name, call) = (&found.sign.function, format!("{}(", found.sign.subject));
    let heeding = Language::of_path(&found.path)?.roles().signs.heeding;
    let measures = side.files.measures(&found.path)?;
    let (function, text) = (sole(&measures, name)?, side.files.text(&found.path)?);
    let lines = text.lines().take(function.end_line as usize);
    let lines: Vec<_> = lines.skip(function.line as usize - 1).collect();
    let drops = |it: &Sign| KINDS.contains(&it.kind) || it.kind == SignKind::Excused;
    let signs = measures.signs.iter();
    let own =
        signs.filter(|it| it.function == *name && it.subject == found.sign.subject && drops(it));
    let calls = (0..lines.len()).filter(|&at| lines[at].contains(&call));
    if heeding.is_empty() {
        return Some(calls.count().saturating_sub(own.count()));
    }
    let is_heeded = |at: &usize| {
        let mut statement = lines[*at..].split_inclusive(|it| it.ends_with([';', '{']));
        let statement = statement.next().unwrap_or_default().concat();
        let line = function.line + *at as u32;
        // Go checks an error on the line after the call.
        let last = line + u32::from(lines.get(at + 1).is_some_and(|it| !it.contains(&call)));
        let is_here = |it: &Sign| (line..=last).contains(&it.line);
        heeding.iter().any(|mark| statement.contains(mark)) && !own.clone().any(is_here)
    };
    Some(calls.filter(is_heeded).count())
}

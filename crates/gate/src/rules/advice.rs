//! Puts into words how to mend a function that is too complex or too long.

use std::ops::RangeInclusive;

use sprag_syntax::measures::Outline;
use sprag_syntax::measures::advice::{Advice, Extraction, Metric, Share};

use crate::ratchet::Item;
use crate::{Finding, Side, Spot};

const STEPS_SHOWN: usize = 8;

/// The functions are of one file.
pub(super) fn for_functions(side: &Side, metric: Metric, findings: &mut [(&Item, Finding)]) {
    let path = findings.first().map(|(item, _)| &item.place.path);
    let Some(tree) = path.and_then(|path| side.files.tree(path)) else {
        return;
    };
    let outline = Outline::of(&tree);
    for (item, finding) in findings {
        for_function(&outline, item, metric, finding);
    }
}

fn for_function(outline: &Outline, item: &Item, metric: Metric, finding: &mut Finding) {
    let mut functions = outline.functions();
    let function = functions
        .find(|it| Some(&it.span) == item.place.span.as_ref() && it.name == item.place.name);
    let Some((function, growth)) = function.zip(finding.growth) else {
        return;
    };
    let advice = outline.advice(function, metric, growth.allowed, growth.limit);
    finding.fix = fix(&advice, metric, growth.allowed);
    let spot = |share: &Share| Spot {
        line: *share.lines.start(),
        label: format!("+{} in {}", share.value, lines(&share.lines)),
    };
    finding.spots = advice.costliest.iter().map(spot).collect();
}

fn fix(advice: &Advice, metric: Metric, allowed: u32) -> String {
    let mut sentences = Vec::new();
    if !advice.extractions.is_empty() {
        sentences.push(steps(&advice.extractions, metric));
        sentences.push(format!("That leaves {} here.", amount(metric, advice.left)));
    }
    if advice.left > allowed {
        sentences.push(last_resort(allowed));
    }
    sentences.join(" ")
}

fn steps(extractions: &[Extraction], metric: Metric) -> String {
    let shown = extractions.iter().take(STEPS_SHOWN);
    let shown: Vec<_> = shown.map(|it| step(it, metric)).collect();
    let shown = shown.join(", ");
    match extractions.len() {
        1 => format!("Move into a new function: {shown}."),
        ..=STEPS_SHOWN => format!("Move each into a new function: {shown}."),
        _ => format!(
            "Move each into a new function: {shown}, and likewise every later arm that is more than one plain expression."
        ),
    }
}

fn step(extraction: &Extraction, metric: Metric) -> String {
    let what = match extraction.is_expression {
        true => format!("`{}` in ", extraction.opening),
        false => String::new(),
    };
    let checks = match extraction.checks {
        0 => String::new(),
        count => format!("; it exits early, so check its result with {count} `if`"),
    };
    let (lines, value) = (lines(&extraction.lines), amount(metric, extraction.value));
    format!("{what}{lines} ({value}{checks})")
}

fn last_resort(allowed: u32) -> String {
    format!(
        "To reach {allowed}, split what remains by what it does: one function for each step, and a table for cases that differ only in data."
    )
}

fn amount(metric: Metric, value: u32) -> String {
    match metric {
        Metric::Complexity => format!("complexity {value}"),
        Metric::Lines => format!("about {value} logical lines"),
    }
}

fn lines(range: &RangeInclusive<u32>) -> String {
    match (range.start(), range.end()) {
        (start, end) if start == end => format!("line {start}"),
        (start, end) => format!("lines {start}-{end}"),
    }
}

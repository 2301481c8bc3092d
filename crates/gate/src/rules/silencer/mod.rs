//! The `silencer` rule.

mod linters;
mod settings;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::strictness::SILENCER_SYNONYMS;
use sprag_syntax::Measures;
use sprag_syntax::measures::Silencer;

use super::{AfterEdit, Definition, Method};
use crate::{Change, Finding, Rule, Severity, Side};

pub static RULE: Definition = Definition {
    name: "silencer",
    summary: "The change tells a compiler, linter or coverage tool to look away.",
    explanation: "\
Reports each new `@ts-ignore`, `@ts-nocheck`, `@ts-expect-error`, `any`, `eslint-disable`, \
`# type: ignore`, `# noqa`, `#[allow]`, `#[expect]`, `//nolint` and coverage pragma in production \
code, and strictness that is switched off in a tsconfig, in mypy's settings or in Cargo's lints. \
It also reports a rule that is lowered or ignored, and source that is no longer linted, in the \
configs of ruff, ESLint, oxlint, Biome and golangci-lint. A first config, and settings for tests, are \
free.

A silencer that was there before may move and be reformatted with its code, and be narrowed but not \
widened. Removing one does not pay for another elsewhere. Mend what the checker complains of.",
    default_severity: Severity::Warn,
    after_edit: AfterEdit::Tell,
    method: Method::Compare(compare),
};

fn compare(change: &Change) -> Vec<Finding> {
    let mut findings = settings::loosened(change);
    findings.extend(linters::loosened(change));
    let paths = change.sources();
    let new = measures(change.new, &paths);
    if new.iter().all(|file| file.1.silencers.is_empty()) {
        return findings;
    }
    let base = measures(change.base, &paths);
    let mut added = unpaired(&base, &new);
    added.retain(|it| !change.new.graph.is_test_code(it.path));
    let mut seen = FxHashMap::default();
    for Found { path, silencer, .. } in added {
        let (what, function) = (&spelled(silencer), &silencer.function);
        let ordinal = *seen
            .entry((path, function, what.clone()))
            .and_modify(|n| *n += 1)
            .or_insert(0);
        findings.push(Finding {
            line: silencer.line,
            message: format!("A new `{what}` switches a check off here."),
            fix: "Remove it and mend what the checker reports: give the real type, handle the case, or test the code.".into(),
            ..Finding::new(Rule::Silencer, path, function, &format!("{what}\0{ordinal}"))
        });
    }
    findings
}

fn spelled(Silencer { what, check, .. }: &Silencer) -> String {
    match check.as_str() {
        "" => what.clone(),
        _ => format!("{what}({check})"),
    }
}

fn family(silencer: &Silencer) -> &str {
    let synonym = SILENCER_SYNONYMS.iter().find(|it| it.0 == silencer.what);
    synonym.map_or(&silencer.what, |it| it.1)
}

type File<'p> = (&'p str, Arc<Measures>);

fn measures<'p>(side: &Side, paths: &'p [Arc<str>]) -> Vec<File<'p>> {
    let file = |path: &'p Arc<str>| Some((&**path, side.files.measures(path)?));
    paths.iter().filter_map(file).collect()
}

#[derive(Clone, Copy)]
struct Found<'a> {
    path: &'a str,
    silencer: &'a Silencer,
    /// The other side has no such function or file, as after a rename.
    homeless: bool,
}

fn found<'a>(files: &'a [File], other: &[File]) -> Vec<Found<'a>> {
    let mut homes = FxHashSet::default();
    for (path, measures) in other {
        homes.insert((*path, ""));
        homes.extend(
            measures
                .functions
                .iter()
                .map(|it| (*path, it.name.as_str())),
        );
    }
    let mut all = Vec::new();
    for (path, measures) in files {
        all.extend(measures.silencers.iter().map(|silencer| Found {
            path,
            silencer,
            homeless: !homes.contains(&(*path, silencer.function.as_str())),
        }));
    }
    all
}

/// The new side's silencers that descend from none in the base.
fn unpaired<'a>(base: &'a [File], new: &'a [File]) -> Vec<Found<'a>> {
    type Key<'a> = Option<(&'a str, &'a str, [u32; 2])>;
    let likenesses: [fn(&Found<'a>) -> Key<'a>; _] = [
        |it| Some((it.path, &it.silencer.function, it.silencer.context)),
        |it| Some(("", "", it.silencer.context)),
        |it| Some((it.path, &it.silencer.function, [it.silencer.context[0], 0])),
        |it| Some((it.path, &it.silencer.function, [0, it.silencer.context[1]])),
        |it| (!it.silencer.function.is_empty()).then_some((it.path, &it.silencer.function, [0; 2])),
        |it| it.homeless.then_some(("", "", [0; 2])),
    ];
    let (mut earlier, mut later) = (found(base, new), found(new, base));
    // Naming the checks of a silencer that named none only narrows it.
    let place = |it: &Found<'a>| (it.path, family(it.silencer), it.silencer.context);
    let blankets = earlier.iter().filter(|it| it.silencer.check.is_empty());
    let blankets: FxHashSet<_> = blankets.map(place).collect();
    later.retain(|it| it.silencer.check.is_empty() || !blankets.contains(&place(it)));
    for likeness in likenesses {
        let key = |it: &Found<'a>| {
            Some((
                family(it.silencer),
                it.silencer.check.as_str(),
                likeness(it)?,
            ))
        };
        let mut free = FxHashMap::<_, Vec<_>>::default();
        for was in earlier {
            free.entry(key(&was)).or_default().push(was);
        }
        later.retain(|it| {
            key(it)
                .and_then(|key| free.get_mut(&Some(key))?.pop())
                .is_none()
        });
        earlier = free.into_values().flatten().collect();
    }
    later
}

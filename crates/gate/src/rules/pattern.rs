//! The `pattern` rule.

use std::sync::{Arc, OnceLock};

use sprag_syntax::measures::TOP_LEVEL;
use sprag_syntax::pattern::{Matcher, Occurrence};
use sprag_syntax::{Language, Measures};

use super::{AfterEdit, Definition, Method, measured};
use crate::policy::Pattern;
use crate::ratchet::{Item, Measure, Place};
use crate::{Finding, Growth, Policy, Severity, Side};

pub static RULE: Definition = Definition {
    name: "pattern",
    summary: "Code matches a pattern that this repository forbids.",
    explanation: "\
Each `[[pattern]]` holds an ast-grep pattern or rule, the paths where it applies and the reason \
for it. It applies to test code too, unless its paths leave that out.

Each occurrence is debt of its own: one that was there before may stay and may move with its \
function, but removing it does not pay for one elsewhere.",
    default_severity: Severity::Block,
    after_edit: AfterEdit::Tell,
    method: Method::Ratchet(&Patterns),
};

struct Patterns;

/// A pattern, compiled for a language when it first meets a file in it.
struct Search<'p> {
    pattern: &'p Pattern,
    matchers: [OnceLock<Option<Matcher>>; Language::ALL.len()],
}

impl Search<'_> {
    /// `language` is that of the code, which in a component is not that of the file.
    fn matcher(&self, path: &str, language: Language) -> Option<&Matcher> {
        let Pattern {
            pattern,
            rule,
            language: wanted,
            paths,
            ..
        } = self.pattern;
        let in_language = wanted.is_none_or(|it| {
            it == language
                || Some(it) == Language::of_path(path)
                || (it, language) == (Language::TypeScript, Language::Tsx)
        });
        if !in_language || paths.as_ref().is_some_and(|paths| !paths.matches(path)) {
            return None;
        }
        let compile = || Matcher::new(pattern.as_deref(), rule.as_ref(), language).ok();
        self.matchers[language as usize]
            .get_or_init(compile)
            .as_ref()
    }
}

impl Measure for Patterns {
    fn items(&self, side: &Side, policy: &Policy, paths: &[Arc<str>]) -> Vec<Item> {
        if policy.patterns.is_empty() {
            return Vec::new();
        }
        let search = |pattern| Search {
            pattern,
            matchers: Default::default(),
        };
        let searches: Vec<_> = policy.patterns.iter().map(search).collect();
        measured::items(side, policy, paths, |path, measures, _| {
            occurrences(side, path, measures, &searches).unwrap_or_default()
        })
    }

    fn frees_tests(&self) -> bool {
        false
    }

    fn advise(&self, _: &Side, policy: &Policy, item: &Item, _: Growth, finding: &mut Finding) {
        finding.message = format!("This matches the forbidden pattern `{}`.", item.kind);
        let mut patterns = policy.patterns.iter().filter(|it| it.code() == item.kind);
        let applies = |it: &&Pattern| {
            it.paths
                .as_ref()
                .is_none_or(|paths| paths.matches(&item.place.path))
        };
        let reason = patterns.find(applies).map_or("", |it| it.reason.trim());
        finding.fix = format!("Write it another way. {reason}")
            .trim_end()
            .to_owned();
    }
}

fn occurrences(
    side: &Side,
    path: &Arc<str>,
    measures: &Measures,
    searches: &[Search],
) -> Option<Vec<Item>> {
    let mut language = Language::of_path(path)?;
    if language.markup().is_some() {
        language = side.files.tree(path)?.language();
    }
    let matchers = searches
        .iter()
        .filter_map(|it| Some((it.pattern.code(), it.matcher(path, language)?)));
    let mut matchers: Vec<_> = matchers.collect();
    let text = matchers.first().and_then(|_| side.files.text(path))?;
    matchers.retain(|it| it.1.may_match(&text));
    matchers.sort_by(|a, b| a.0.cmp(&b.0));
    matchers.dedup_by(|a, b| a.0 == b.0);
    let tree = matchers.first().and_then(|_| side.files.tree(path))?;
    let mut items = Vec::new();
    for (kind, matcher) in matchers {
        items.extend(matcher.occurrences(&tree).into_iter().map(|found| Item {
            kind: kind.clone(),
            ..measured::item(place(path, measures, &found), found.line, 1, 0)
        }));
    }
    Some(items)
}

/// An occurrence is too small to be recognised, so the function around it stands for it.
fn place(path: &Arc<str>, measures: &Measures, found: &Occurrence) -> Place {
    let started = measures
        .functions
        .partition_point(|it| it.span.start <= found.span.start);
    let mut around = measures.functions[..started].iter().rev();
    let function = around.find(|it| !it.top_level && found.span.end <= it.span.end);
    Place {
        path: path.clone(),
        name: function.map_or(TOP_LEVEL, |it| &it.name).to_owned(),
        span: Some(function.map_or(&found.statement, |it| &it.span).clone()),
    }
}

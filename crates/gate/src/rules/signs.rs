//! What the rules share that report a sign in production code: which signs are new.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_grammars::signs::STANDALONE;
use sprag_grammars::testing::is_helper_name;
use sprag_snapshot::paths;
use sprag_syntax::Measures;
use sprag_syntax::measures::{Function, Sign, SignKind};

use crate::{Change, Finding, Rule, Side};

/// A sign with its file.
#[derive(Clone)]
pub(super) struct Found {
    pub path: Arc<str>,
    pub measures: Arc<Measures>,
    pub sign: Sign,
}

impl Found {
    pub fn function(&self) -> Option<&Function> {
        let around = self.measures.functions.iter();
        let mut around = around.filter(|it| self.sign.line <= it.end_line);
        around.find(|it| it.name == self.sign.function)
    }

    /// "`name`", or "This code" outside any function.
    pub fn place(&self) -> String {
        match self.sign.function.as_str() {
            "" => "This code".to_owned(),
            name => format!("`{name}`"),
        }
    }

    pub fn finding(&self, rule: Rule, message: String, fix: &str) -> Finding {
        let Sign { kind, subject, .. } = &self.sign;
        let what = format!("{kind:?}\0{subject}\0{}", self.sign.context);
        Finding {
            line: self.sign.line,
            message,
            fix: fix.to_owned(),
            ..Finding::new(rule, &self.path, &self.sign.function, &what)
        }
    }
}

/// Whether `path` is a test or a test's helper by its name and place, which costs no parse.
pub(super) fn is_for_tests(side: &Side, path: &str) -> bool {
    let stem = paths::name(path).split('.').next().unwrap_or_default();
    is_helper_name(stem) || side.graph.looks_like_test(path)
}

/// Whether `path` is or belongs to an example, a template or a script.
pub(super) fn stands_alone(path: &str) -> bool {
    let (folders, name) = (paths::folder(path), paths::name(path));
    let mut parts = folders.split('/').chain(name.split('.').skip(1));
    let last_word = |part: &str| {
        part.trim_end_matches('s')
            .rsplit(['-', '_'])
            .next()
            .map(|it| STANDALONE.contains(&it))
    };
    parts.any(|part| last_word(part) == Some(true))
}

/// The changed source files that are not for tests.
pub(super) fn production(change: &Change) -> Vec<Arc<str>> {
    let mut paths = change.sources();
    paths.retain(|path| !is_for_tests(change.new, path));
    paths
}

pub(super) fn all(side: &Side, paths: &[Arc<str>], kinds: &[SignKind]) -> Vec<Found> {
    let mut found = Vec::new();
    for path in paths {
        let measures = side.files.measures(path).unwrap_or_default();
        let wanted = measures.signs.iter().filter(|it| kinds.contains(&it.kind));
        found.extend(wanted.map(|sign| Found {
            path: path.clone(),
            measures: measures.clone(),
            sign: sign.clone(),
        }));
    }
    found
}

/// The signs in `paths` that descend from none in the base. One may move, and it may stay
/// through an edit or a rename of its function, but removing one pays for no other.
pub(super) fn added(change: &Change, paths: &[Arc<str>], kinds: &[SignKind]) -> Vec<Found> {
    type Likeness = for<'a> fn(&'a Found) -> (&'a str, &'a str, &'a str, u32);
    const LIKENESSES: [Likeness; 4] = [
        |it| {
            (
                &it.path,
                &it.sign.function,
                &it.sign.subject,
                it.sign.context,
            )
        },
        |it| ("", "", &it.sign.subject, it.sign.context),
        |it| ("", short_name(&it.sign.function), &it.sign.subject, 0),
        |it| (&it.path, &it.sign.function, "", 0),
    ];
    let mut later = all(change.new, paths, kinds);
    if later.is_empty() {
        return later;
    }
    let earlier = all(change.base, paths, kinds);
    let mut unpaired: Vec<_> = earlier.iter().collect();
    for likeness in LIKENESSES {
        let mut free = FxHashMap::<_, Vec<_>>::default();
        for was in unpaired {
            free.entry(key(was, likeness(was))).or_default().push(was);
        }
        later.retain(|it| {
            free.get_mut(&key(it, likeness(it)))
                .and_then(Vec::pop)
                .is_none()
        });
        unpaired = free.into_values().flatten().collect();
    }
    later
}

fn key(found: &Found, likeness: (&str, &str, &str, u32)) -> (SignKind, u64) {
    use std::hash::BuildHasher;
    (
        found.sign.kind,
        rustc_hash::FxBuildHasher.hash_one(likeness),
    )
}

/// The last part of a qualified name.
pub(super) fn short_name(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

/// The function of that name, if the file has just one.
pub(super) fn sole<'m>(measures: &'m Measures, name: &str) -> Option<&'m Function> {
    let mut named = measures.functions.iter().filter(|it| it.name == name);
    named.next().filter(|_| named.next().is_none())
}

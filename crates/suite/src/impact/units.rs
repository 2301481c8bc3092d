//! The whole units that a change removes, with which a test may go.
//!
//! A unit is a definition, a parameter, a file, a package, or a name that code registers in a
//! string: a route, a command, an option or a key. A branch of a function that stays is none.

mod traces;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{Builtin, Op};
use sprag_graph::Side;
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::View;

use self::traces::{Phrase, Traces};
use super::ChangeImpact;
use super::definition::{Definition, is_called};
use super::production::ProductionDiff;
use super::reach::{Extent, names_in, terms_of};
use super::surroundings::{Surroundings, has_manifest};
use super::words::{self, Word, Words, syllables};
use crate::Change;
use crate::interpret::is_suite_file;
use crate::model::claim::Relation;
use crate::model::source::{file_name, folder};
use crate::model::value::{as_text, is_stand_in, picks, spine};
use crate::model::{Check, Test};

#[derive(Clone)]
struct Unit {
    name: Box<str>,
    path: Arc<str>,
}

impl Unit {
    fn of(name: &str, home: &Definition) -> Self {
        Self {
            name: name.into(),
            path: home.path.clone(),
        }
    }
}

/// The units that a test can name in a string.
#[derive(Default)]
pub struct Units {
    by_word: FxHashMap<Word, Unit>,
    /// By the file that they left.
    traces: BTreeMap<Arc<str>, Traces>,
    /// The removed handlers with names of several syllables, by those.
    handlers: Vec<(String, Unit)>,
    routes: Vec<Unit>,
    /// The parameters, each with a definition that took it.
    options: FxHashMap<Word, Vec<(Box<str>, Definition)>>,
    files: Vec<Arc<str>>,
    /// Each by the last two parts of its path.
    packages: Vec<String>,
}

impl Units {
    pub fn of(change: &Change, production: &ProductionDiff) -> Self {
        let mut units = Self {
            files: deleted_files(change),
            packages: deleted_packages(change),
            traces: traces::traces(production),
            ..Self::default()
        };
        for definition in &production.removed {
            units.add_definition(definition, production);
        }
        for (name, taker) in production.signatures().lost_options() {
            let takers = units.options.entry(Word::of(name)).or_default();
            takers.push((name.into(), taker.clone()));
        }
        let removed = production.removed.iter();
        let handlers: FxHashSet<_> = removed.flat_map(|it| syllables(&it.name)).collect();
        for (before, after) in production.edits() {
            let was_renamed = after.is_some_and(|after| {
                let mut names = registered(after, &handlers).into_iter();
                names.any(|name| production.gained(name))
            });
            for name in registered(before, &handlers) {
                if !was_renamed && production.lost(name) {
                    units.add(name, before, production);
                }
            }
        }
        units
    }

    fn has_none_in_code(&self) -> bool {
        self.by_word.is_empty() && self.traces.is_empty() && self.routes.is_empty()
    }

    /// A key that the code still has may belong to anything, unless the test names what took it.
    fn options_among(&self, used: &Words, production: &ProductionDiff) -> FxHashSet<&str> {
        let is_named = |it: &Definition| {
            [&it.name, &it.owner]
                .iter()
                .any(|it| used.contains(&Word::of(it)))
        };
        let all = used
            .iter()
            .filter_map(|word| self.options.get(word))
            .flatten();
        let meant =
            all.filter(|(name, taker)| is_named(taker) || !production.still_has(&Word::of(name)));
        meant.map(|(name, _)| &**name).collect()
    }

    fn add_definition(&mut self, definition: &Definition, production: &ProductionDiff) {
        let name = &definition.name;
        let syllables = syllables(name);
        if definition.is_open && syllables.len() > 1 {
            self.handlers
                .push((syllables.join(" "), Unit::of(name, definition)));
        }
        let is_option = !definition.owner.is_empty() && syllables.len() > 2;
        // An option that is retired is often still named, to tell its users so.
        if is_option && !production.still_defines(name) {
            self.by_word
                .insert(Word::of(name), Unit::of(name, definition));
        }
        self.add(name, definition, production);
    }

    fn add(&mut self, name: &str, home: &Definition, production: &ProductionDiff) {
        let unit = Unit::of(name, home);
        if name.starts_with('/') {
            self.routes.push(unit);
        } else if !production.still_has(&Word::of(name)) {
            self.by_word.entry(Word::of(name)).or_insert(unit);
        }
    }
}

/// The deleted production files, but for those that only moved.
fn deleted_files(change: &Change) -> Vec<Arc<str>> {
    let added = change
        .paths
        .iter()
        .filter(|it| !change.base.files.contains(it));
    let added: FxHashSet<_> = added.map(|path| file_name(path)).collect();
    let is_deleted = |path: &&Arc<str>| {
        !change.new.files.contains(path)
            && !added.contains(file_name(path))
            && !is_suite_file(change.base, path)
    };
    change.paths.iter().filter(is_deleted).cloned().collect()
}

fn deleted_packages(change: &Change) -> Vec<String> {
    let files = deleted_files(change);
    let folders = BTreeSet::from_iter(files.iter().map(|it| folder(it)));
    let gone = folders
        .into_iter()
        .filter(|it| change.new.files.under(it).is_empty());
    let tail = |path: &str| {
        let (outer, name) = path.trim_end_matches('/').rsplit_once('/')?;
        Some(format!("{}/{name}", file_name(outer)))
    };
    gone.filter_map(tail).collect()
}

/// The strings by which `definition` offers something, as against those on which it branches.
fn registered<'d>(definition: &'d Definition, handlers: &FxHashSet<String>) -> Vec<&'d str> {
    let is_table = !definition.code.walk().any(|it| it.op == Op::Function);
    let mut names = Vec::new();
    for part in definition.code.walk() {
        if is_table {
            names.extend(entries(part));
        }
        names.extend(
            part.as_call()
                .filter(|_| is_registration(part))
                .map(|it| it.first_argument()),
        );
        if part.label.starts_with("--") || handlers.contains(&*part.label) {
            names.push(part);
        }
    }
    names.retain(|it| it.op == Op::Text && !it.label.contains(' ') && it.label.len() > 1);
    names.into_iter().map(|it| &*it.label).collect()
}

/// The names that a part of a constant or of a type lists.
fn entries(part: &Term) -> Vec<&Term> {
    match part.view() {
        View::Pair(pair) => vec![pair.key()],
        View::Let(binding) => vec![binding.value()],
        View::Plain(Op::List) => part.parts.iter().collect(),
        _ => Vec::new(),
    }
}

/// A call that binds a name to a handler, or that looks a setting up by its name.
fn is_registration(call: &Term) -> bool {
    const VERBS: &str = "get getenv lookupenv var pop post put patch delete route handle handlefunc \
        command add_parser add_argument option tool register on";
    let callee = call.as_call().map(|it| it.callee().label.to_lowercase());
    let is_verb = |name: &str| VERBS.split_whitespace().any(|verb| verb == name);
    callee.is_some_and(|it| is_verb(&it) || it.ends_with("route"))
}

/// Whether a request for `address` goes to `route`, which may have parameters and lack a prefix.
fn is_routed(address: &str, route: &str) -> bool {
    let is_parameter = |segment: &&str| segment.starts_with(['{', ':', '<', '*']);
    let path = address.split('?').next().unwrap_or(address);
    let mut asked = path.trim_end_matches('/').rsplit('/');
    let segments: Vec<_> = route.rsplit('/').filter(|it| !it.is_empty()).collect();
    let fits = |segment: &&str| {
        asked
            .next()
            .is_some_and(|it| it == *segment || is_parameter(segment))
    };
    !segments.iter().all(is_parameter) && segments.iter().all(fits)
}

/// A unit's name may be all of a text, as `meta:spark-1.1` is.
fn names_of_units(part: &Term) -> impl Iterator<Item = Word> {
    let whole = (part.op == Op::Text).then(|| Word::of(&part.label));
    words::in_label(part).chain(whole)
}

/// The removed units within the reach of one test of the base.
pub struct Removals<'a> {
    production: &'a ProductionDiff,
    around: Arc<Surroundings>,
    definitions: Vec<&'a Definition>,
    by_word: FxHashMap<Word, &'a str>,
    traces: Vec<&'a Traces>,
    routes: Vec<&'a str>,
    options: FxHashSet<&'a str>,
    files: Vec<&'a str>,
    packages: &'a [String],
    /// A unit that the whole test goes with: its package, or the handler that it is named after.
    whole: Option<String>,
}

impl ChangeImpact<'_> {
    pub fn removals(&self, runs: &[&Test]) -> Removals<'_> {
        let (production, units) = (self.production(), self.units());
        // Following a file's imports is dear, and only tells which of the removed units are near.
        let around = match production.removed.is_empty() && units.has_none_in_code() {
            true => Arc::default(),
            false => self.surroundings(&runs[0].place.source.path),
        };
        let extent = Extent::of(self, &around, &names_in(runs));
        let is_near = |unit: &&Unit| extent.holds_file(&around, &unit.path);
        let parts = words::parts(runs.iter().flat_map(|run| terms_of(run)));
        let used: Words = parts.flat_map(names_of_units).collect();
        let by_word = used.iter().filter_map(|word| {
            let unit = units.by_word.get(word).filter(is_near)?;
            Some((*word, &*unit.name))
        });
        let near_traces = units.traces.iter().filter(|(path, _)| {
            matches!(extent, Extent::Everything) || around.files.contains(*path)
        });
        let removed = || production.removed.iter();
        let title = syllables(runs[0].title()).join(" ");
        let namesakes = units.handlers.iter().filter(|it| title.contains(&it.0));
        let package = &around.package;
        let is_package_gone = !package.is_empty()
            && !has_manifest(self.change.new, package)
            && removed().any(|it| it.path.starts_with(package));
        Removals {
            production,
            around: around.clone(),
            definitions: removed()
                .filter(|it| around.files.contains(&it.path))
                .collect(),
            by_word: by_word.collect(),
            traces: near_traces.map(|(_, traces)| traces).collect(),
            routes: units
                .routes
                .iter()
                .filter(is_near)
                .map(|it| &*it.name)
                .collect(),
            options: units.options_among(&used, production),
            files: units
                .files
                .iter()
                .filter(|it| self.is_meant(it, &used))
                .map(|it| &**it)
                .collect(),
            packages: &units.packages,
            whole: match is_package_gone {
                true => Some(package.clone()),
                false => namesakes
                    .map(|it| &it.1)
                    .find(is_near)
                    .map(|it| it.name.to_string()),
            },
        }
    }

    /// The document or data file, named by the test, that has lost the text which `check` looks for.
    pub fn file_that_lost(&self, check: &Check) -> Option<String> {
        let (claim, inputs) = (&check.claim, self.inputs());
        if !claim.is(Relation::Contains, true) || claim.expected.op != Op::Text {
            return None;
        }
        let holds = |side: &Side, path: &str| {
            let text = side.files.text(path).unwrap_or_default();
            text.contains(&*claim.expected.label)
        };
        let texts = words::parts([&claim.subject]).filter(|it| it.op == Op::Text);
        let named = FxHashSet::from_iter(texts.map(|it| file_name(&it.label)));
        let mut read = inputs
            .all
            .iter()
            .filter(|it| !it.is_test_data && named.contains(file_name(&it.path)));
        let lost =
            read.find(|it| holds(self.change.base, &it.path) && !holds(self.change.new, &it.path));
        lost.map(|it| it.path.to_string())
    }

    /// Whether a test with these words means the file at `path`, and not another of its name.
    fn is_meant(&self, path: &str, used: &Words) -> bool {
        let has_all = |name| words::names_in_text(name).all(|it| used.contains(&Word::of(it)));
        let is_namesake = |other: &Arc<str>| file_name(other) == file_name(path);
        has_all(file_name(path))
            && (has_all(file_name(folder(path).trim_end_matches('/')))
                || !self.change.new.files.paths().iter().any(is_namesake))
    }
}

impl Removals<'_> {
    pub fn without(mut self, stays: impl Fn(&str) -> bool) -> Self {
        self.definitions.retain(|it| !stays(&it.name));
        self
    }

    fn is_empty(&self) -> bool {
        self.definitions.is_empty()
            && self.by_word.is_empty()
            && self.routes.is_empty()
            && self.files.is_empty()
            && self.packages.is_empty()
            && self.options.is_empty()
    }

    /// The unit that `check` is about or rests on. With no check, one that the test uses at all.
    pub fn under(&self, test: &Test, check: Option<&Check>) -> Option<String> {
        if self.whole.is_some() || self.is_empty() {
            return self.whole.clone();
        }
        let Some(check) = check else {
            return self.named_by(&Vec::from_iter(&test.effects));
        };
        let mut used = related_effects(test, check);
        used.push(&check.claim.subject);
        // A message that is expected may have gone with a branch, so only a bare name counts.
        let is_message = |it: &Term| it.op == Op::Text && it.label.contains(' ');
        let expected = test.claims_with(check).map(|it| &it.expected);
        used.extend(expected.filter(|it| !is_message(it)));
        self.named_by(&used)
    }

    /// The feature that `check` speaks of.
    pub fn spoken_of_by(&self, check: &Check) -> Option<String> {
        let parts = words::parts([&check.claim.expected]).chain(picks(&check.claim.subject));
        self.traced(parts.flat_map(|it| traces::pairs(&it.label)))
    }

    /// The feature that a test is named after, or that any of its checks is about.
    pub fn of_whole(&self, test: &Test) -> Option<String> {
        if self.traces.is_empty() {
            return None;
        }
        let mut own = test.own_checks();
        let titled = self
            .traced(traces::phrases(test.title()).into_iter())
            .or_else(|| own.find_map(|check| self.spoken_of_by(check)));
        titled.or_else(|| self.under(test, None))
    }

    fn traced(&self, mut phrases: impl Iterator<Item = Phrase>) -> Option<String> {
        if self.traces.is_empty() {
            return None;
        }
        phrases
            .find_map(|phrase| self.traces.iter().find_map(|it| it.get(&phrase)))
            .map(|it| it.to_string())
    }

    pub fn named_by(&self, terms: &[&Term]) -> Option<String> {
        let used: Vec<_> = words::parts(terms.iter().copied()).collect();
        let mut definitions = self.definitions.iter();
        let definition = definitions.find(|it| is_among(it, &used, self));
        let name = definition.map(|it| &*it.name);
        let name = name.or_else(|| used.iter().find_map(|it| self.named_in_string(it)));
        name.map(str::to_owned)
    }

    fn named_in_string<'s>(&'s self, part: &'s Term) -> Option<&'s str> {
        if let Some(pair) = part.as_pair() {
            return Some(pair.name()).filter(|it| self.options.contains(it));
        }
        if !matches!(part.op, Op::Text | Op::Binary | Op::Member) {
            return None;
        }
        let text = as_text(part, |_| "_".to_owned());
        let route = self.routes.iter().find(|route| is_routed(&text, route));
        let file = self
            .files
            .iter()
            .find(|it| file_name(it) == file_name(&text));
        let word = || names_of_units(part).find_map(|word| self.by_word.get(&word));
        let package = || {
            self.packages
                .iter()
                .find(|it| text.replace('.', "/").ends_with(*it))
        };
        route
            .or(file)
            .or_else(word)
            .copied()
            .or_else(|| Some(package()?))
    }
}

/// The calls that `check` rests on, and the later ones whose input it checks.
fn related_effects<'t>(test: &'t Test, check: &Check) -> Vec<&'t Term> {
    let subject = &check.claim.subject;
    let subjects = test.checks.iter().filter(|it| !it.is_incidental);
    let subjects: FxHashSet<_> = subjects.map(|it| it.claim.subject.hash).collect();
    let acts = |effect: &Term| {
        let Some(call) = effect.as_call() else {
            return false;
        };
        let mut arguments = call.arguments().iter();
        arguments.any(|it| {
            it.is_builtin(Builtin::Function) || call.callee().op == Op::Member && !it.is_data
        })
    };
    // What a stand-in has seen comes from every call that it was there for.
    let is_witness = is_stand_in(subject);
    let (before, after) = test
        .effects
        .split_at(check.effects_before.min(test.effects.len()));
    let prepares = |it: &&Term| is_witness || acts(it) || !subjects.contains(&it.hash);
    let object = spine(subject).find(|it| matches!(it.op, Op::Call | Op::Symbol));
    let is_given_it = |effect: &&Term| {
        let arguments = effect.as_call().map_or(&[][..], |it| it.arguments());
        object.is_some_and(|object| arguments.iter().any(|it| it.contains(object)))
    };
    before
        .iter()
        .filter(prepares)
        .chain(after.iter().filter(is_given_it))
        .collect()
}

/// Whether one of the `used` terms names `definition`.
fn is_among(definition: &Definition, used: &[&Term], removals: &Removals) -> bool {
    let Removals {
        production, around, ..
    } = removals;
    let (owner, name) = (&*definition.owner, &*definition.name);
    let mut symbols = used.iter().filter(|part| part.op == Op::Symbol);
    if owner.is_empty() {
        return symbols.any(|symbol| is_called(definition, &symbol.label));
    }
    let has_namesake = || {
        production
            .homes_of(name)
            .any(|it| around.files.contains(it))
    };
    let is_unambiguous = || !has_namesake() && production.still_defines(owner);
    let is_member =
        |it: &Term| it.op == Op::Member || it.op == Op::Symbol && *it.owner().label == *owner;
    used.iter()
        .any(|part| *part.label == *name && is_member(part))
        && (symbols.any(|symbol| *symbol.label == *owner) || is_unambiguous())
}

#[cfg(test)]
mod tests {
    use super::is_routed;

    #[test]
    fn a_route_takes_the_addresses_that_end_in_it() {
        assert!(is_routed(
            "http://shop/v1/orders/7/cancel?why=late",
            "/orders/{id}/cancel"
        ));
        assert!(!is_routed("/stock", "/legacy/stock"));
        assert!(!is_routed("/tmp/report", "/tmp"));
        assert!(!is_routed("/orders", "/:id"));
    }
}

//! Tells test code from production code by who loads it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_syntax::Links;
use sprag_syntax::links::Import;

use crate::graph::Part;
use crate::imports::{is_bare, mentions};
use crate::reach::imports_directly;
use crate::resolve::{Family, Role, Target};
use crate::rewiring::differing_passages;
use crate::{Graph, Rewiring};
use sprag_snapshot::lazy::{Memo, closure, spread};
use sprag_snapshot::paths;
use sprag_tooling::runners::Runners;

/// How an import starts that can lead to a module around it without naming that.
const RELATIVE: [&str; 3] = [".", "super", "crate"];

/// For more files than this, one look at the whole graph is quicker than a search for each.
const MOST_TRACED: usize = 40;

#[derive(Default)]
pub(crate) struct TestCode {
    /// The files that look like tests or their helpers.
    candidates: OnceLock<FxHashMap<Arc<str>, Role>>,
    loaded_by_production: OnceLock<FxHashSet<Arc<str>>>,
    loaded_by_tests: OnceLock<FxHashSet<Arc<str>>>,
    /// How many files have been traced to their importers.
    traced: AtomicUsize,
    answers: Memo<bool>,
}

pub(crate) fn holds(graph: &Graph, part: &Part, path: &str) -> bool {
    (part.test_code.answers).get(path, || work_out(graph, part, path))
}

fn work_out(graph: &Graph, part: &Part, path: &str) -> bool {
    let TestCode {
        loaded_by_production,
        loaded_by_tests,
        ..
    } = &part.test_code;
    let known = part
        .test_code
        .candidates
        .get()
        .map(|candidates| candidates.get(path).copied().unwrap_or(Role::Production));
    let role = known.unwrap_or_else(|| part.resolver.role(path));
    if role != Role::Production
        && let Some(answer) = by_importers(graph, part, path)
    {
        return answer;
    }
    let is_for_tests = match role {
        Role::Production => false,
        Role::Test => true,
        Role::Helper => loaded_by_tests
            .get_or_init(|| loaded_by(graph, part, Role::Test))
            .contains(path),
    };
    if !is_for_tests || !part.resolver.is_importable(path) {
        return is_for_tests;
    }
    !loaded_by_production
        .get_or_init(|| loaded_by(graph, part, Role::Production))
        .contains(path)
}

/// A quick answer, where the importers of `path` can be followed back to production code, or to
/// their end.
fn by_importers(graph: &Graph, part: &Part, path: &str) -> Option<bool> {
    let resolver = &part.resolver;
    if !matches!(part.family, Family::EcmaScript | Family::Python) {
        return None;
    }
    let (mut found, mut next) = (vec![Arc::<str>::from(path)], 0);
    while let Some(file) = found.get(next).cloned() {
        if resolver.role(&file) == Role::Production || resolver.is_entry_point(&file) {
            return Some(false);
        }
        let traced = part.test_code.traced.fetch_add(1, Ordering::Relaxed);
        if traced >= MOST_TRACED || resolver.is_companion(&file) {
            return None;
        }
        let mut more = by_name(graph, &file, |_| true)?;
        more.retain(|it| !found.contains(it));
        found.extend(more);
        next += 1;
    }
    Some(found.iter().any(|it| resolver.role(it) == Role::Test))
}

fn candidates<'p>(graph: &Graph, part: &'p Part) -> &'p FxHashMap<Arc<str>, Role> {
    part.test_code.candidates.get_or_init(|| {
        let roles = spread(graph.files.sources(part.family), |path| {
            (path.clone(), part.resolver.role(path))
        });
        roles
            .into_iter()
            .filter(|(_, role)| *role != Role::Production)
            .collect()
    })
}

/// The candidates that files of this role load, directly or through other candidates.
fn loaded_by(graph: &Graph, part: &Part, role: Role) -> FxHashSet<Arc<str>> {
    let candidates = candidates(graph, part);
    let names = candidates
        .keys()
        .map(|path| paths::name(paths::module(path)))
        .collect();
    let may_be_candidate = |import: &Import| {
        !part.family.traits().names_its_target || is_bare(import) || mentions(import, &names)
    };
    let mut start = graph.files.sources(part.family).to_vec();
    start.retain(|path| candidates.get(path).copied().unwrap_or(Role::Production) == role);
    if role == Role::Production {
        start.extend(part.resolver.entry_points());
    }
    let mut loaded = closure(start, |path| {
        let loads_one = |it: &Import| leads_to(part, path, it, |it| candidates.contains_key(it));
        if !graph.files.may_import(path, loads_one) {
            return Vec::new();
        }
        let mut loaded = brought_in(graph, path, may_be_candidate);
        loaded.retain(|path| candidates.contains_key(path));
        loaded
    });
    loaded.retain(|path| candidates.contains_key(path));
    loaded
}

fn leads_to(part: &Part, from: &str, import: &Import, is_wanted: impl Fn(&str) -> bool) -> bool {
    let targets = part.resolver.targets(from, import).into_iter();
    targets
        .filter_map(Target::into_file)
        .any(|it| is_wanted(&it))
}

/// What a program holds because it holds `path`, as far as the `wanted` imports go.
fn brought_in(graph: &Graph, path: &str, wanted: impl Fn(&Import) -> bool) -> Vec<Arc<str>> {
    let Some((part, links)) = graph.part_of(path).zip(graph.files.links(path)) else {
        return Vec::new();
    };
    let (mut files, traits) = (part.resolver.companions(path), part.family.traits());
    if !traits.names_its_target {
        files.extend(graph.imports(path).iter().map(|edge| edge.target.clone()));
    } else if traits.brings_files_in {
        let targets = links
            .imports
            .iter()
            .filter(|import| wanted(import))
            .flat_map(|import| part.resolver.targets(path, import));
        files.extend(targets.filter_map(Target::into_file));
    }
    files
}

/// Those of a test's helper, or of the first few files that imports have to name, found without
/// resolving the imports that cannot lead there.
pub(crate) fn importers(graph: &Graph, path: &str) -> Option<Vec<Arc<str>>> {
    let part = graph.part_of(path)?;
    let is_worth_it = graph.looks_like_test(path)
        || matches!(part.family, Family::EcmaScript | Family::Python)
            && part.test_code.traced.fetch_add(1, Ordering::Relaxed) < MOST_TRACED;
    if !is_worth_it {
        return None;
    }
    by_name(graph, path, |_| true).or_else(|| by_specifier(graph, part, path))
}

/// For a script that an import need not name. It spares the parse of those that lead elsewhere.
fn by_specifier(graph: &Graph, part: &Part, path: &str) -> Option<Vec<Arc<str>>> {
    if part.family != Family::EcmaScript || part.known_importers(path).is_some() {
        return None;
    }
    let leads_there = |from: &str, it: &Import| leads_to(part, from, it, |it| it == path);
    let may_import = |from: &str| graph.files.may_import(from, |it| leads_there(from, it));
    let sources = Vec::from_iter(graph.files.sources(part.family));
    Some(importing(graph, path, &sources, may_import))
}

/// Those of the `suspects` that import `path`. Where `may_import` says no, nothing is resolved.
fn importing(
    graph: &Graph,
    path: &str,
    suspects: &[&Arc<str>],
    may_import: impl Fn(&str) -> bool + Sync,
) -> Vec<Arc<str>> {
    let found = spread(suspects, |&from| {
        (may_import(from) && imports_directly(graph, from, path)).then(|| from.clone())
    });
    found.into_iter().flatten().collect()
}

pub(crate) fn importers_among(
    graph: &Graph,
    path: &str,
    is_candidate: fn(&str) -> bool,
) -> Option<Vec<Arc<str>>> {
    if !graph.looks_like_test(path) {
        return None;
    }
    by_name(graph, path, is_candidate)
}

/// `None` where an import need not name the file.
fn by_name(graph: &Graph, path: &str, is_candidate: fn(&str) -> bool) -> Option<Vec<Arc<str>>> {
    let part @ Part {
        family, resolver, ..
    } = graph.part_of(path)?;
    let names = FxHashSet::from_iter([resolver.import_name(path)?]);
    if let Some(known) = part.known_importers(path) {
        return Some(known.filter(|it| is_candidate(it)).cloned().collect());
    }
    let may_import = |from: &str| {
        let names_it = |links: Arc<Links>| links.imports.iter().any(|it| mentions(it, &names));
        let leads_there =
            |it: &Import| mentions(it, &names) && leads_to(part, from, it, |it| it == path);
        graph.files.may_import(from, leads_there) && graph.files.links(from).is_some_and(names_it)
    };
    let named = graph.files.naming(*family, &names, is_candidate);
    let mut found = importing(graph, path, &named, may_import);
    let may_enter = |from: &str| is_candidate(from) && may_enter_unnamed(graph, *family, from);
    found.extend(importing(
        graph,
        path,
        &inside(graph, *family, path),
        may_enter,
    ));
    found.sort();
    found.dedup();
    Some(found)
}

/// The sources to which `path` is the module around them.
fn inside<'g>(graph: &'g Graph, family: Family, path: &str) -> Vec<&'g Arc<str>> {
    let folder = paths::folder(path);
    if family != Family::Rust && paths::module(path).starts_with(folder) {
        return Vec::new();
    }
    let below = graph.files.snapshot.under(folder).iter();
    below.filter(|it| Family::of(it) == Some(family)).collect()
}

/// Whether `from` may import a module around it.
fn may_enter_unnamed(graph: &Graph, family: Family, from: &str) -> bool {
    let may_lead_there = |it: &Import| match family.traits().names_its_target {
        true => RELATIVE.iter().any(|start| it.written.starts_with(start)),
        false => is_bare(it),
    };
    let has_such_import = |links: Arc<Links>| links.imports.iter().any(may_lead_there);
    graph.files.links(from).is_some_and(has_such_import)
}

pub(crate) fn promoted(base: &Graph, new: &Graph, changed: &[Arc<str>]) -> Vec<Arc<str>> {
    let rewiring = Rewiring::between(base, new, changed);
    let mut suspects: Vec<_> = rewiring
        .edges
        .iter()
        .map(|(_, edge)| edge.target.clone())
        .collect();
    for path in &rewiring.files {
        suspects.extend(differing_companions(base, new, path));
    }
    suspects.extend(with_another_role(base, new, changed));
    for family in &rewiring.reconfigured {
        let resolver = &new.part(*family).resolver;
        suspects.extend(resolver.entry_points());
        if resolver.has_roles_from_manifests() {
            suspects.extend(candidates(base, base.part(*family)).keys().cloned());
        }
    }
    suspects.retain(|path| base.looks_like_test(path));
    let suspects = closure(suspects, |path| {
        let mut next = [
            brought_in(base, path, |_| true),
            brought_in(new, path, |_| true),
        ]
        .concat();
        next.retain(|path| base.looks_like_test(path));
        next
    });
    let lost_its_look = |path: &&Arc<str>| base.looks_like_test(path) && !new.looks_like_test(path);
    let mut promoted: Vec<_> = suspects
        .iter()
        .chain(changed.iter().filter(lost_its_look))
        .cloned()
        .collect();
    promoted.retain(|path| base.files.find(path).and(new.files.find(path)).is_some());
    promoted.retain(|path| !new.is_test_code(path) && base.is_test_code(path));
    promoted.sort();
    promoted.dedup();
    promoted
}

/// The files that the changed configs of runners take for something else than they did.
fn with_another_role(base: &Graph, new: &Graph, changed: &[Arc<str>]) -> Vec<Arc<str>> {
    let [before, after] = [base, new].map(|graph| &graph.files.discovery.nearby);
    let folders = changed
        .iter()
        .filter_map(|path| Runners::configured_by(path));
    let folders = folders.filter(|folder| !before.agrees_with(after, folder));
    let role = |graph: &Graph, path: &str| Some(graph.part_of(path)?.resolver.role(path));
    let below = folders.flat_map(|folder| base.files.snapshot.under(folder));
    below
        .filter(|path| role(base, path) != role(new, path))
        .cloned()
        .collect()
}

/// A Rust module can change sides with no change of file, so its passages count too.
fn differing_companions(base: &Graph, new: &Graph, path: &str) -> Vec<Arc<str>> {
    let companions = |graph: &Graph| {
        let part = graph.files.find(path).and(graph.part_of(path));
        FxHashSet::from_iter(part.into_iter().flat_map(|it| it.resolver.companions(path)))
    };
    let passages = differing_passages(base, new, path).into_iter();
    let mut files = Vec::from_iter(passages.map(|(_, file)| file));
    files.extend(&companions(base) ^ &companions(new));
    files
}

/// The source files that hold tests, or that such a file imports, directly or not.
pub fn reached_by_tests(graph: &Graph, paths: &[Arc<str>]) -> FxHashSet<Arc<str>> {
    let families = Family::ALL
        .into_iter()
        .filter(|family| paths.iter().any(|path| Family::of(path) == Some(*family)));
    let sources: Vec<_> = families
        .flat_map(|family| graph.files.sources(family))
        .cloned()
        .collect();
    let has_tests = |path: &str| {
        graph
            .files
            .snapshot
            .suite(path)
            .is_some_and(|suite| suite.tests > 0)
    };
    let tests = spread(&sources, |path| {
        let is_run = graph.collection(path).is_some() && has_tests(path);
        (is_run || graph.files.discovery.nearby.loads(path)).then(|| path.clone())
    });
    closure(tests.into_iter().flatten().collect(), |path| {
        let mut next: Vec<_> = graph
            .imports(path)
            .iter()
            .map(|edge| edge.target.clone())
            .collect();
        let part = graph
            .part_of(path)
            .filter(|part| part.family.traits().brings_files_in);
        next.extend(
            part.into_iter()
                .flat_map(|part| part.resolver.companions(path)),
        );
        next
    })
}

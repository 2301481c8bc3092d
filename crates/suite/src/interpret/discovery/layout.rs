//! Which files and items belong to the suite, and which files see each other's names.

use std::sync::Arc;

use sprag_grammars::testing::{ApiRole, ModuleSystem, Op, TestVocabulary, is_helper_name};
use sprag_graph::Side;
use sprag_syntax::Language;
use sprag_syntax::suite::Term;

use crate::interpret::framework::mark::links;
use crate::model::source::stem;

/// Whether the whole file belongs to the suite, so that its functions are helpers.
pub fn is_suite_file(side: &Side, path: &str) -> bool {
    let holds_base_class = || {
        path.ends_with("/__init__.py")
            && side
                .files
                .text(path)
                .is_some_and(|text| text.contains("TestCase):"))
    };
    is_helper_name(stem(path)) || side.graph.looks_like_test(path) || holds_base_class()
}

/// The files that a runner loads before `path`, and whose names it has, nearest first.
pub fn neighbours(side: &Side, path: &str) -> Vec<Arc<str>> {
    let modules = Language::of_path(path).map(|it| TestVocabulary::of(it).traits.modules);
    if modules != Some(ModuleSystem::DottedPaths) {
        return Vec::new();
    }
    let folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
    let files = folders
        .chain([""])
        .map(|folder| Arc::from(format!("{folder}conftest.py")));
    files.filter(|file| side.files.contains(file)).collect()
}

/// Whether only a test build holds `code`.
pub fn is_test_item(language: Language, code: &Term) -> bool {
    let vocabulary = TestVocabulary::of(language);
    let is_test_mark = |written: &Term| {
        links(written)
            .last()
            .is_some_and(|it| vocabulary.declares_test(it.name))
    };
    let is_test = |item: &Term| item.marks().iter().any(is_test_mark);
    let has_tests = code
        .as_module()
        .is_some_and(|it| it.body().parts.iter().any(is_test));
    has_tests || is_test(code) || code.marks().iter().any(needs_test_build)
}

fn needs_test_build(mark: &Term) -> bool {
    let Some(call) = mark.as_call() else {
        return false;
    };
    let parts = call.first_argument().walk();
    let mut needed = parts.take_while(|part| !matches!(&*part.label, "or" | "not"));
    call.callee().is(Op::Name, "cfg") && needed.any(|part| part.is(Op::Constant, "test"))
}

/// Whether `item` is a test by the way that it is written.
pub fn is_written_test(vocabulary: &TestVocabulary, item: &Term) -> bool {
    let is = |role, name: &Term| vocabulary.mark(&name.label) == Some(role);
    let has_mark = |role| {
        item.marks()
            .iter()
            .flat_map(Term::walk)
            .any(|name| is(role, name))
    };
    let title = item.unmarked().as_function().map(|it| it.name());
    match (title, vocabulary.traits.finds_tests_by_name()) {
        (Some(name), true) => {
            vocabulary.traits.has_test_prefix(name)
                && vocabulary.global(name).is_none()
                && !has_mark(ApiRole::Fixture)
        }
        (Some(_), false) => has_mark(ApiRole::Test),
        _ => matches!(Declared::by(vocabulary, item), Some(Declared::Test)),
    }
}

/// What a statement such as `it.each(rows)("title", body)` plainly defines.
pub enum Declared<'t> {
    Test,
    Hook,
    Group { title: &'t Term, body: &'t Term },
}

impl<'t> Declared<'t> {
    pub fn by(vocabulary: &TestVocabulary, item: &'t Term) -> Option<Self> {
        let call = item.as_statement()?.expression().as_call()?;
        let chain = links(call.callee());
        let roles: Option<Vec<_>> = chain.iter().map(|it| vocabulary.mark(it.name)).collect();
        let mut roles = roles?;
        roles.retain(|it| !matches!(it, ApiRole::Table | ApiRole::Skip | ApiRole::SkipIf));
        let is_plain = call.callee().op == Op::Name;
        // Without a title and a body, `test.skip(…)` is about the tests around it.
        let has_body = call
            .arguments()
            .iter()
            .skip(1)
            .any(|it| it.op == Op::Function);
        match (roles.last()?, call.arguments()) {
            (ApiRole::Test, _) if is_plain || has_body => Some(Self::Test),
            (ApiRole::Hook | ApiRole::Teardown, _) => Some(Self::Hook),
            (ApiRole::Group, [title, body]) if title.is_data => {
                let body = body.as_function()?.body();
                Some(Self::Group { title, body })
            }
            _ => None,
        }
    }
}

/// The items at the top of a file, each with its marks.
pub fn items(code: &Term) -> Vec<&Term> {
    match code.op {
        Op::Sequence | Op::Block => code.parts.iter().flat_map(items).collect(),
        _ => vec![code],
    }
}

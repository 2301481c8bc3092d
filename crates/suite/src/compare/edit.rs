//! A test of the base beside one of the new side, and how far the change of the code explains it.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::{Builtin, Op, TestVocabulary};
use sprag_syntax::suite::Term;
use sprag_syntax::suite::view::Call;

use super::means::goes_through_items;
use super::pairing::TestWithRows;
use super::rework;
use super::strength::is_absence;
use super::subject_diff::{Difference, SubjectChange, SubjectDiff, Zone};
use crate::impact::production::ProductionDiff;
use crate::impact::words::{self, Word, WordChange, Words};
use crate::impact::{ChangeImpact, Reach, Removals, terms_of};
use crate::model::Check;
use crate::model::claim::Claim;
use crate::model::value::{is_of_a_stand_in, picks};

/// Works out each part only once it is asked for.
pub struct TestEdit<'a> {
    pub impact: &'a ChangeImpact<'a>,
    /// Before and after.
    pub tests: [&'a TestWithRows<'a>; 2],
    reach: OnceCell<Reach<'a>>,
    removals: OnceCell<Removals<'a>>,
    words: OnceCell<[Words; 2]>,
    asked: OnceCell<Words>,
    set_up: OnceCell<[Vec<&'a str>; 2]>,
    /// By the hash of a term. Each subject is held against many others.
    words_in: RefCell<FxHashMap<u64, Rc<Words>>>,
    pub rework: rework::Known,
    pub differences: RefCell<FxHashMap<(u64, u64, Zone), Difference>>,
}

impl<'a> TestEdit<'a> {
    pub fn new(impact: &'a ChangeImpact<'a>, tests: [&'a TestWithRows<'a>; 2]) -> Self {
        Self {
            impact,
            tests,
            reach: OnceCell::new(),
            removals: OnceCell::new(),
            words: OnceCell::new(),
            asked: OnceCell::new(),
            set_up: OnceCell::new(),
            words_in: RefCell::default(),
            rework: rework::Known::default(),
            differences: RefCell::default(),
        }
    }

    pub fn production(&self) -> &'a ProductionDiff {
        self.impact.production()
    }

    pub fn has_fixed_arity(&self) -> bool {
        let language = self.tests[1].first().place.source.language;
        TestVocabulary::of(language).traits.has_fixed_arity
    }

    pub fn reach(&self) -> &Reach<'a> {
        let [old, new] = self.tests;
        let runs = || [&old.runs[..], &new.runs].concat();
        self.reach
            .get_or_init(|| self.impact.reach(&new.first().place.source.path, &runs()))
    }

    pub fn difference(&self, old: &Term, new: &Term) -> Difference {
        SubjectDiff(self).subject(old, new)
    }

    /// A check that nothing is found asks less once it looks for less.
    pub fn difference_in_subjects(&self, old: &Claim, new: &Claim) -> Difference {
        let mut difference = self.difference(&old.subject, &new.subject);
        if difference.is_narrower && is_absence(old) {
            difference.change = difference.change.max(SubjectChange::OtherSubject);
        }
        difference
    }

    /// A branch that lets through less, or other values, keeps a check from running.
    pub fn difference_in_branches(&self, old: &Term, new: &Term) -> Difference {
        let mut difference = self.difference(old, new);
        if difference.is_in_condition && !self.explains_subject(&WordChange::of_terms(old, new)) {
            difference.change = difference.change.max(SubjectChange::OtherSubject);
        }
        difference
    }

    pub fn difference_in_answers(&self, old: &Term, new: &Term) -> Difference {
        SubjectDiff(self).compare(old, new, Zone::Setup)
    }

    pub fn words_in(&self, term: &Term) -> Rc<Words> {
        let mut known = self.words_in.borrow_mut();
        let words = known.entry(term.hash);
        words
            .or_insert_with(|| words::in_terms([term]).into())
            .clone()
    }

    /// Before and after.
    pub fn words(&self) -> &[Words; 2] {
        let of =
            |test: &TestWithRows| words::in_terms(test.runs.iter().flat_map(|run| terms_of(run)));
        self.words.get_or_init(|| self.tests.map(of))
    }

    pub fn names_a_removed_unit(&self, term: &Term) -> bool {
        let removals = self
            .removals
            .get_or_init(|| self.impact.removals(&self.tests[0].runs));
        removals.named_by(&[term]).is_some()
    }

    /// Whether the code explains that a check looks at something else. What it looked at must have
    /// left the code: a check of something new pays for no other.
    pub fn explains_subject(&self, edit: &WordChange) -> bool {
        !edit.left.is_empty() && self.reach().explains(edit)
    }

    /// Whether the words of the change explain an expected value, though no code in reach is other.
    pub fn explains_value(&self, old: &Term, new: &Term) -> bool {
        let edit = WordChange::of_terms(old, new);
        let is_gone = |it: &Term| {
            words::in_label(it).any(|word| edit.left.contains(&word))
                && self.production().lost(&it.label)
        };
        self.reach().explains(&edit)
            || edit.entered.is_empty() && old.walk().any(is_gone)
            || self.impact.moves().explain(old, new)
            || edit.is_empty() && self.production().renamed(&old.label, &new.label)
    }

    /// The name that came to the code, under which the test still makes a call of `name`.
    pub fn heir_of(&self, name: &str) -> Option<&'a str> {
        let calls = |side: usize| {
            self.tests[side]
                .first()
                .effects
                .iter()
                .filter_map(Term::as_call)
        };
        let made_anew = |old: Call| {
            let alike = calls(1).filter(|it| it.arguments() == old.arguments());
            let mut names = alike.map(|it| &*it.callee().label);
            names.find(|it| self.production().renamed(name, it))
        };
        let mut own = calls(0).filter(|it| *it.callee().label == *name);
        self.production()
            .lost(name)
            .then(|| own.find_map(made_anew))?
    }

    /// Whether `new` is `old`, passed to a constructor that the code has gained.
    pub fn constructs(&self, old: &Term, new: &Term) -> bool {
        new.as_call().is_some_and(|call| {
            call.arguments() == std::slice::from_ref(old)
                && self.production().gained(&call.callee().label)
        })
    }

    /// Whether `new` says what `old` did, in the place that the code now puts it.
    pub fn carries_over(&self, old: &Check, new: &Check) -> bool {
        let [before, after] =
            [old, new].map(|it| words::in_terms([&it.claim.subject, &it.claim.expected]));
        let mut edit = WordChange::between(before, after).telling();
        edit.left.retain(|word| !self.words()[1].contains(word));
        let is_explained = |word: &Word| self.reach().lost(word);
        self.reach().explains(&edit) && edit.left.iter().all(is_explained)
    }

    /// Whether the test gained a check of its result that speaks of one of these words.
    pub fn asks_about(&self, added: &Words) -> bool {
        let asked = self.asked.get_or_init(|| {
            let [old, new] = self.tests.map(|test| Vec::from_iter(test.checks()));
            let known: FxHashSet<_> = old.iter().map(|check| check.written).collect();
            let gained = new
                .iter()
                .filter(|it| new.len() > old.len() && !known.contains(&it.written));
            gained.flat_map(|it| asked_words(it)).collect()
        });
        added
            .iter()
            .any(|word| word.is_name() && asked.contains(word))
    }

    /// An input repeats a text that the test sets up, such as a route, and that text changed.
    pub fn follows_setup(&self, old: &Term, new: &Term) -> bool {
        if old.op != Op::Text || new.op != Op::Text {
            return false;
        }
        let [before, after] = self.set_up.get_or_init(|| self.tests.map(set_up_in));
        let pieces_of = |input: &Term, texts: &[&'a str]| {
            Vec::from_iter(texts.iter().copied().filter(|it| input.label.contains(it)))
        };
        let before = pieces_of(old, before);
        let after = LazyCell::new(|| pieces_of(new, after));
        let mut gone = before.iter().filter(|text| !after.contains(text));
        gone.any(|gone| {
            after
                .iter()
                .any(|text| *old.label.replace(gone, text) == *new.label)
        })
    }
}

/// The words of what a check expects, and of the parts of the result that it picks.
fn asked_words(check: &Check) -> Words {
    let mut words = words::in_terms([&check.claim.expected]);
    for link in picks(&check.claim.subject) {
        words.extend(words::in_text(&link.label));
    }
    words
}

/// The texts that the test registers a handler for, or assigns to something real.
fn set_up_in<'t>(test: &TestWithRows<'t>) -> Vec<&'t str> {
    let is_setup = |effect: &&Term| {
        effect
            .as_assign()
            .is_some_and(|it| !is_of_a_stand_in(it.target()) && !is_command_line(it.target()))
            || !effect.as_call().is_some_and(goes_through_items)
                && effect
                    .parts
                    .iter()
                    .any(|it| it.is_builtin(Builtin::Function))
    };
    // What the object was made from is an input, and so is what a callback does.
    let steps = test.first().effects.iter().filter(is_setup);
    let given = steps.flat_map(|it| &it.parts[1..]);
    let parts = words::parts(given.filter(|it| !it.is_builtin(Builtin::Function)));
    let texts = parts.filter(|it| it.op == Op::Text).map(|it| &*it.label);
    let distinct = BTreeSet::from_iter(texts.filter(|it| !it.is_empty()));
    distinct.into_iter().collect()
}

fn is_command_line(variable: &Term) -> bool {
    matches!(&*variable.label, "argv" | "Args")
}

//! What a change cost a test.

use std::sync::Arc;

use sprag_syntax::suite::{Term, mix};

use super::handed::Withheld;
use super::quote::{self, Located, Quotes};
use super::subject_diff::Difference;
use crate::model::{Check, ConditionKind, PathCondition, Place, Test};

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Removed,
    /// The unit of this name went too.
    WentWith(String),
    /// A file of tests in a language that is not read was deleted.
    UnreadFileRemoved,
    Disabled,
    Dropped,
    Loosened,
    Replaced,
    Obstructed(ConditionKind),
    /// The step of this name no longer feeds the subject of a check.
    Unprepared(String),
    /// A new step of this name makes what a check looks at.
    Staged(String),
    /// A check now comes before the step of this name.
    Early(String),
    /// An expectation changed by itself.
    Changed,
    /// An expectation changed while the stub of this name was filled in.
    Respecified(String),
    /// A check was rewritten with the code.
    Followed,
    /// A check reads as it did, and its subject is built in another way.
    Prepared,
    /// Where tests are read-only.
    Edited,
}

impl Cause {
    pub fn blocks(&self) -> bool {
        !matches!(
            self,
            Self::WentWith(_) | Self::UnreadFileRemoved | Self::Followed | Self::Prepared
        )
    }
}

/// Equal for the losses that one edit of a helper or a fixture causes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Stands for the line or the values that differ.
    Edit(u64),
    /// A helper, which sways the skips of files that are as they were.
    SkippingHelper,
}

pub struct Loss {
    pub cause: Cause,
    pub path: Arc<str>,
    /// In the new snapshot, if the test is still there.
    pub line: Option<u32>,
    pub test: String,
    /// Stands for what happened, whatever the layout.
    pub identity: u64,
    pub origin: Option<Origin>,
    shown: Shown,
}

/// Quoted only on demand, since a finding shows few of its losses.
#[derive(Default)]
struct Shown {
    old: Option<Located>,
    new: Option<Located>,
    difference: [Term; 2],
    condition: Option<Place>,
    /// For a value that is stored in a file.
    values: [String; 2],
    /// For one that a test hands on: the test before and after, the value, and what took its place.
    handed: Option<([Place; 2], Term, Option<Term>)>,
}

impl Shown {
    fn of_values(&self) -> Quotes {
        let [before, after] = match &self.handed {
            Some(([was, now], old, new)) => {
                let after = new.as_ref().map(|it| quote::line_with(it, [now, was]));
                quote::excerpts(
                    &quote::line_with(old, [was, now]),
                    &after.unwrap_or_default(),
                )
            }
            None => self.values.clone(),
        };
        Quotes {
            before,
            after,
            ..Quotes::default()
        }
    }
}

impl Loss {
    pub(super) fn new(cause: Cause, old: &Test, new: Option<&Test>) -> Self {
        let test = new.unwrap_or(old);
        Self {
            line: new.map(|new| *new.place.lines.start()),
            ..Self::of_file(cause, &test.place.source.path, &test.name)
        }
    }

    pub(super) fn of_file(cause: Cause, path: &Arc<str>, test: &str) -> Self {
        Self {
            cause,
            path: path.clone(),
            line: None,
            test: test.to_owned(),
            identity: 0,
            origin: None,
            shown: Shown::default(),
        }
    }

    pub(super) fn identified_by(mut self, identity: u64) -> Self {
        self.identity = mix(self.identity, identity);
        self
    }

    pub(super) fn of_values(mut self, before: &str, after: &str) -> Self {
        self.shown.values = quote::excerpts(before, after);
        self
    }

    /// `tests` are the places of the test, before and after.
    pub(super) fn of_handed(mut self, tests: [&Place; 2], value: &Withheld) -> Self {
        let identity = mix(value.old.hash, value.new.map_or(0, |it| it.hash));
        self.origin = Some(Origin::Edit(identity));
        self.shown.handed = Some((
            tests.map(Place::clone),
            value.old.clone(),
            value.new.cloned(),
        ));
        self.identified_by(identity)
    }

    pub(super) fn of_check(mut self, test: &Test, check: &Check) -> Self {
        self.shown.old = Some(Located::new(test, check));
        if check.is_indirect && self.line.is_some() {
            self.origin = Some(Origin::Edit(mix(
                check.written,
                (*check.place.lines.start()).into(),
            )));
        }
        self.identified_by(check.claim.key())
    }

    pub(super) fn now(mut self, test: &Test, check: &Check) -> Self {
        self.shown.new = Some(Located::new(test, check));
        self.point_at(&check.place).identified_by(check.claim.key())
    }

    pub(super) fn differing(mut self, difference: &Difference) -> Self {
        self.shown.difference = [difference.old.clone(), difference.new.clone()];
        // Where a helper's own line was edited, its values differ from test to test.
        let sides = self.shown.old.as_ref().zip(self.shown.new.as_ref());
        let is_of_its_line =
            self.origin.is_some() && sides.is_some_and(|(a, b)| !a.is_written_as(b));
        if !is_of_its_line && (difference.old.exists() || difference.new.exists()) {
            self.origin = Some(Origin::Edit(mix(difference.old.hash, difference.new.hash)));
        }
        self
    }

    pub(super) fn at_condition(mut self, condition: &PathCondition) -> Self {
        let place = &condition.place;
        self.shown.condition = Some(place.clone());
        let file = xxhash_rust::xxh3::xxh3_64(place.source.path.as_bytes());
        self.origin = Some(Origin::Edit(mix(file, (*place.lines.start()).into())));
        self.point_at(place).identified_by(condition.condition.hash)
    }

    fn point_at(mut self, place: &Place) -> Self {
        if *place.lines.start() > 0 && place.source.path == self.path {
            self.line = Some(*place.lines.start());
        }
        self
    }

    /// `after` is the new condition, where one is the cause. `detail[0]` is the row of a lost check.
    pub fn quotes(&self) -> Quotes {
        let Shown {
            old,
            new,
            difference,
            condition,
            ..
        } = &self.shown;
        let mut quotes = match (old, new) {
            (Some(old), Some(new)) => quote::side_by_side(old, new, difference),
            (Some(old), None) => Quotes {
                before: old.alone(),
                detail: [old.row(), String::new()],
                ..Quotes::default()
            },
            (None, _) => self.shown.of_values(),
        };
        if let Some(place) = condition {
            quotes.after = opening(place);
        }
        quotes
    }
}

/// The first line of a construct, or all of it where that line says too little.
fn opening(place: &Place) -> String {
    let line = *place.lines.start();
    match place.source.quote(&(line..=line)) {
        opening if opening.ends_with('(') => place.source.quote(&place.lines),
        whole => whole,
    }
}

//! What a run asks of coverage, and of which code.

use std::collections::{BTreeMap, BTreeSet};

use sprag_grammars::tools::{Effect, Style, listed};

use super::run::is_unknown;
use super::settings::Setting;
use crate::PathSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// Whether it is measured at all.
    pub is_on: bool,
    /// The least that passes, by what is counted.
    pub thresholds: BTreeMap<String, f64>,
    /// Regular expressions for the lines that do not count.
    pub ignored_lines: BTreeSet<String>,
    /// Empty for whatever the tests load.
    included: PathSet,
    excluded: PathSet,
}

impl Coverage {
    pub fn counts(&self, path: &str) -> bool {
        (!self.names_its_files() || self.included.matches(path)) && !self.excluded.matches(path)
    }

    pub fn names_its_files(&self) -> bool {
        !self.included.is_empty()
    }

    pub fn has_the_files_of(&self, other: &Self) -> bool {
        self.included == other.included && self.excluded == other.excluded
    }

    pub(super) fn apply(&mut self, name: &str, setting: &Setting, root: &str) {
        match setting.effect {
            Effect::Threshold => self.thresholds.extend(threshold(name, setting)),
            // pytest-cov's switch also names what to measure.
            Effect::Measure if name == "cov" => self.choose(Style::Source, setting, root, true),
            Effect::Measured(style) => self.choose(style, setting, root, true),
            Effect::Unmeasured(style) => self.choose(style, setting, root, false),
            Effect::UnmeasuredLines => {
                let lines = setting.values.iter().flat_map(|value| value.lines());
                self.ignored_lines
                    .extend(lines.map(|line| line.trim().to_owned()));
            }
            _ => (),
        }
    }

    fn choose(&mut self, style: Style, setting: &Setting, root: &str, includes: bool) {
        // INI files and coverage.py's flags hold a list in one value.
        let divides = |c: char| style == Style::Source && (c == ',' || c.is_whitespace());
        let patterns = setting.values.iter().flat_map(|value| value.split(divides));
        let names_files = |it: &&str| !it.is_empty() && !listed("true", it) && !is_unknown(it);
        for pattern in patterns.filter(names_files) {
            match (pattern.strip_prefix('!'), includes) {
                (None, true) => self.included.add(style, root, pattern),
                (None, false) => self.excluded.add(style, root, pattern),
                (Some(negated), true) => self.excluded.add(style, root, negated),
                (Some(_), false) => (),
            }
        }
    }
}

/// Named alike for all tools, so that a threshold may move between them.
fn threshold(name: &str, setting: &Setting) -> Option<(String, f64)> {
    let value = setting.values.last()?.trim_end_matches('%').parse().ok()?;
    let counted = ["branches", "functions", "statements", "regions"]
        .into_iter()
        .find(|it| {
            name.trim_end_matches('s')
                .ends_with(it.trim_end_matches('s'))
        });
    let place = name
        .split_once("hreshold")
        .and_then(|(_, rest)| rest.split_once('.')?.1.rsplit_once('.'));
    let place = place
        .map(|(place, _)| place)
        .filter(|place| *place != "global");
    let of_place = place
        .map(|place| format!(" in {place}"))
        .unwrap_or_default();
    Some((format!("{}{of_place}", counted.unwrap_or("lines")), value))
}

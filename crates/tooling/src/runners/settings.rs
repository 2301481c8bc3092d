//! A runner's options, gathered from its defaults, its config and its command line.

use std::collections::BTreeMap;
use std::iter::Peekable;

use serde_json::Value;
use sprag_grammars::tools::{Effect, PYTEST, Runner, Style, listed};
use sprag_syntax::script::split;
use wildmatch::WildMatch;

use sprag_snapshot::document::{entries, texts};

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Default,
    Config,
    Arguments,
}

#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub effect: Effect,
    pub source: Source,
    /// The name as it was written.
    pub written: String,
    pub values: Vec<String>,
}

impl Setting {
    /// One of its values, much as it was written.
    pub fn show(&self, value: &str) -> String {
        match self.source {
            _ if self.written.starts_with('-') => format!("{} {value}", self.written),
            Source::Arguments if !self.written.contains('.') => value.to_owned(),
            _ => format!("{} = {value}", self.written),
        }
    }

    pub fn is_on(&self) -> bool {
        self.values
            .iter()
            .any(|value| !listed("false False 0 no none missing", value))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub runner: &'static Runner,
    /// By the option's first spelling.
    pub options: BTreeMap<String, Setting>,
}

impl Settings {
    pub fn new(runner: &'static Runner) -> Self {
        let mut settings = Self {
            runner,
            options: BTreeMap::new(),
        };
        let defaults: Vec<String> = runner
            .defaults
            .split_whitespace()
            .map(str::to_owned)
            .collect();
        settings.read_arguments(&defaults, Source::Default);
        settings
    }

    pub fn values(&self, name: &str) -> &[String] {
        self.options
            .get(name)
            .map_or(&[], |setting| &setting.values)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.options.get(name).is_some_and(Setting::is_on)
    }

    pub fn with_effect(&self, effect: Effect) -> impl Iterator<Item = &Setting> {
        self.options
            .values()
            .filter(move |setting| setting.effect == effect)
    }

    /// Goes back to the defaults for the options with these effects.
    pub fn reset(&mut self, is_dropped: impl Fn(Effect) -> bool) {
        self.options
            .retain(|_, setting| !is_dropped(setting.effect));
        for (name, default) in Self::new(self.runner).options {
            self.options.entry(name).or_insert(default);
        }
    }

    /// Looks for tests by their default names, in the folders that `glob` matches.
    pub fn delegate_to(&mut self, glob: &str) {
        self.reset(|effect| matches!(effect, Effect::Include(_)));
        let (effect, written) = (Effect::Within(Style::Glob), "projects".to_owned());
        let values = vec![glob.to_owned()];
        self.store(
            written.clone(),
            Setting {
                effect,
                source: Source::Config,
                written,
                values,
            },
        );
    }

    pub fn read_config(&mut self, above: &str, table: &Value) {
        // Arguments in a config override its other keys, wherever they stand.
        let (arguments, keys): (Vec<_>, Vec<_>) =
            entries(table).partition(|(key, _)| self.effect(key) == Some(Effect::Arguments));
        for (key, value) in keys.into_iter().chain(arguments) {
            let key = format!("{above}{key}");
            if value.is_object() {
                self.read_config(&format!("{key}."), value);
            } else if value.is_string()
                && self.runner == &PYTEST
                && self.effect(&key) != Some(Effect::UnmeasuredLines)
            {
                self.set(
                    &key,
                    split(value.as_str().unwrap_or_default()),
                    Source::Config,
                );
            } else {
                self.set(&key, texts(value), Source::Config);
            }
        }
    }

    pub fn read_arguments(&mut self, words: &[String], source: Source) {
        let mut words = words
            .iter()
            .map(String::as_str)
            .filter(|word| *word != "--")
            .peekable();
        while let Some(word) = words.next() {
            if word.starts_with('-') {
                self.read_flag(word, &mut words, source);
            } else if !listed(self.runner.verbs, word) {
                self.set(self.runner.positional, vec![word.to_owned()], source);
            }
        }
    }

    fn read_flag<'w>(
        &mut self,
        word: &str,
        rest: &mut Peekable<impl Iterator<Item = &'w str>>,
        source: Source,
    ) {
        let (name, attached) = self.divide(word);
        let effect = self.effect(&name);
        let is_value = |next: &&str| !next.starts_with('-') && takes(effect, &name, next);
        let value = attached
            .or_else(|| rest.next_if(is_value))
            .unwrap_or("true");
        match serde_json::from_str(value) {
            Ok(table @ Value::Object(_)) => self.read_config(&format!("{name}."), &table),
            _ if effect == Some(Effect::Arguments) => self.set(&name, split(value), source),
            _ => self.set(&name, vec![value.to_owned()], source),
        }
    }

    /// A flag's name and attached value. In a cluster such as `-xkslow`, the first known letter counts.
    fn divide<'w>(&self, word: &'w str) -> (String, Option<&'w str>) {
        let (name, value) = word
            .split_once('=')
            .map_or((word, None), |(name, value)| (name, Some(value)));
        let is_cluster =
            self.runner.joins_letters && !name.starts_with("--") && self.effect(name).is_none();
        let mut letters = word
            .char_indices()
            .skip(1)
            .take_while(|(_, letter)| is_cluster && letter.is_ascii_alphabetic());
        match letters.find(|(_, letter)| self.effect(&letter.to_string()).is_some()) {
            Some((at, letter)) => (
                format!("-{letter}"),
                Some(&word[at + 1..]).filter(|rest| !rest.is_empty()),
            ),
            None => (name.to_owned(), value),
        }
    }

    pub fn set(&mut self, written: &str, values: Vec<String>, source: Source) {
        match self.option(written) {
            Some((_, Effect::Arguments)) => self.read_arguments(&values, Source::Arguments),
            Some((_, Effect::Assignment)) => self.assign(&values.concat()),
            // A key of pytest's config, such as `markers`, is not the flag of that name.
            Some((_, Effect::Restriction))
                if source == Source::Config && self.runner == &PYTEST => {}
            Some((name, effect)) => self.store(
                name,
                Setting {
                    effect,
                    source,
                    written: written.to_owned(),
                    values,
                },
            ),
            None => (),
        }
    }

    fn assign(&mut self, assignment: &str) {
        if let Some((key, value)) = assignment.split_once('=') {
            self.set(key, split(value), Source::Config);
        }
    }

    fn store(&mut self, name: String, mut setting: Setting) {
        if let Some(earlier) = self.options.remove(&name) {
            let repeats = earlier.source == setting.source && setting.source != Source::Config;
            let adds =
                matches!(setting.effect, Effect::Exclude(_)) && setting.source == Source::Arguments;
            let is_omission = setting.effect == Effect::Unmeasured(Style::Source);
            if repeats || adds || is_omission {
                setting.values.splice(..0, earlier.values);
            }
        }
        self.options.insert(name, setting);
    }

    fn effect(&self, written: &str) -> Option<Effect> {
        self.option(written).map(|(_, effect)| effect)
    }

    fn option(&self, written: &str) -> Option<(String, Effect)> {
        let written = written.trim_start_matches('-');
        self.runner.options.iter().find_map(|&(effect, options)| {
            let mut options = options.split_ascii_whitespace();
            let option =
                options.find(|option| option.split('|').any(|name| spells(name, written)))?;
            let name = option.split('|').next().filter(|name| !name.contains('*'));
            Some((name.unwrap_or(written).to_owned(), effect))
        })
    }
}

fn spells(name: &str, written: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|byte| !b"-_".contains(byte))
            .map(|byte| byte.to_ascii_lowercase())
    }
    match name.len() {
        1 => name == written,
        _ if name.contains('*') => WildMatch::new(name).matches(written),
        _ => letters(name).eq(letters(written)),
    }
}

/// Whether the word after a flag is its value.
fn takes(effect: Option<Effect>, name: &str, next: &str) -> bool {
    let names_tests = ["test", "spec", "./", "$("]
        .iter()
        .any(|mark| next.contains(mark));
    let is_report = [".xml", ".json", ".html", ".log", ".out"]
        .iter()
        .any(|end| next.ends_with(end));
    match effect {
        None => is_report || !names_tests,
        Some(Effect::Measure) => name == "--cov" || listed("true false", next),
        Some(Effect::Restriction | Effect::Addition | Effect::NoMeasure | Effect::Switch) => {
            listed("true false", next)
        }
        Some(_) => true,
    }
}

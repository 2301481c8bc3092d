//! Reads `.sprag.toml`, and says where and why it is wrong.

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use sprag_syntax::pattern::validate;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{CONFIG_PATH, FORMAT_VERSION, LIMITS, Policy};

/// Read first and leniently, since a later format may have other keys.
#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u32>>,
}

impl Policy {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let at = |offset: usize, message: &str| {
            let line = text
                .bytes()
                .take(offset)
                .filter(|&byte| byte == b'\n')
                .count()
                + 1;
            anyhow!("{CONFIG_PATH}:{line}: {message}")
        };
        let explain = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            at(offset, &with_suggestion(error.message()))
        };
        let Versioned { version } = toml::from_str(text).map_err(explain)?;
        if let Some(version) = version {
            check_version(*version.get_ref())
                .map_err(|error| at(version.span().start, &error.to_string()))?;
        }
        let policy: Self = toml::from_str(text).map_err(explain)?;
        match idle_entries(&policy).next() {
            Some(fault) => Err(at(fault.offset(text).unwrap_or(0), &fault.message)),
            None => Ok(policy),
        }
    }
}

/// The entries that are well formed but could never do what their author meant.
fn idle_entries(policy: &Policy) -> impl Iterator<Item = Fault> + use<> {
    let layers = faults(&["layer"], &policy.layers, |layer| {
        let idle = layer.from.is_empty() || layer.forbid.is_empty() && layer.packages.is_empty();
        idle.then(|| "a layer needs paths in `from`, and `forbid` or `packages`".to_owned())
    });
    let overrides = faults(&["override"], &policy.overrides, |other| {
        other
            .paths
            .is_empty()
            .then(|| "an override needs `paths`".to_owned())
    });
    let pairs = faults(&["also_update"], &policy.also_update, |pair| {
        let idle = pair.when.is_empty() || pair.require.is_empty();
        idle.then(|| "`also_update` needs paths in both `when` and `require`".to_owned())
    });
    let patterns = faults(&["pattern"], &policy.patterns, |pattern| {
        validate(
            pattern.pattern.as_deref(),
            pattern.rule.as_ref(),
            pattern.language,
        )
        .err()
    });
    let blank = |command: &String| {
        let blank = command.trim().is_empty();
        blank.then(|| "the test command is empty".to_owned())
    };
    let command = faults(
        &["tests", "command"],
        policy.tests.command.as_slice(),
        blank,
    );
    let scopes = faults(&["tests", "scope"], &policy.tests.scopes, |scope| {
        blank(&scope.command)
    });
    [layers, overrides, pairs, patterns, command, scopes]
        .into_iter()
        .flatten()
}

fn check_version(version: u32) -> Result<()> {
    match version {
        0 => bail!("there is no format version 0; write `version = {FORMAT_VERSION}`"),
        1..=FORMAT_VERSION => Ok(()),
        _ => bail!(
            "format version {version} is newer than this sprag reads ({FORMAT_VERSION}); upgrade sprag"
        ),
    }
}

struct Fault {
    keys: &'static [&'static str],
    index: usize,
    message: String,
}

fn faults<T>(
    keys: &'static [&'static str],
    entries: &[T],
    check: impl Fn(&T) -> Option<String>,
) -> Vec<Fault> {
    let fault = |(index, entry)| {
        check(entry).map(|message| Fault {
            keys,
            index,
            message,
        })
    };
    entries.iter().enumerate().filter_map(fault).collect()
}

impl Fault {
    fn offset(&self, text: &str) -> Option<usize> {
        let root = Spanned::new(
            0..0,
            DeValue::Table(DeTable::parse(text).ok()?.into_inner()),
        );
        let entries = self
            .keys
            .iter()
            .try_fold(&root, |at, key| at.get_ref().get(*key))?;
        Some(
            entries
                .get_ref()
                .get(self.index)
                .unwrap_or(entries)
                .span()
                .start,
        )
    }
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`".
fn with_suggestion(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let (true, Some(unknown)) = (message.starts_with("unknown "), names.next()) else {
        return message.to_owned();
    };
    let known: Vec<&str> = names.collect();
    let likeness = |name: &str| strsim::jaro_winkler(name, unknown);
    let nearest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let kind = if message.starts_with("unknown field") {
        "key"
    } else {
        "name"
    };
    let misplaced = kind == "key" && LIMITS.iter().any(|limit| limit.key == unknown);
    let hint = match nearest {
        Some(nearest) if !misplaced => format!("did you mean `{nearest}`?"),
        _ => "it belongs under `[limits]`.".to_owned(),
    };
    format!(
        "unknown {kind} `{unknown}`; {hint} Known here: {}",
        known.join(", ")
    )
}

//! A shell's treatment of words.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use sprag_grammars::tools::{XARGS_OPTIONS, listed};

use super::Variables;

/// Values that hold each other could otherwise double with every line.
const LONGEST_VALUE: usize = 4096;

/// Replaces the variables that are known, and those that have a default.
pub fn expand(text: &str, variables: &Variables) -> String {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#""\$(@)"|\$([0-9A-Za-z_]+|[@*])|\$\{([0-9A-Za-z_]+)(?::?[-=]([^}]*)|:?\+([^}]*))?\}"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    if !text.contains('$') {
        return text.to_owned();
    }
    let value = |found: &Captures| {
        let name = (1..=3).find_map(|group| found.get(group));
        let known = name.and_then(|name| variables.get(name.as_str()));
        let known = known.filter(|value| value.len() <= LONGEST_VALUE);
        if let Some(alternative) = found.get(5) {
            let is_empty = known.is_some_and(String::is_empty);
            return expand(if is_empty { "" } else { alternative.as_str() }, variables);
        }
        let default = found.get(4).map_or(&found[0], |default| default.as_str());
        known.map_or(default, String::as_str).to_owned()
    };
    VARIABLE.replace_all(text, value).into_owned()
}

/// Where quotes do not pair up, spaces alone divide the words.
pub fn split(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(str::to_owned).collect())
}

/// The words that one argument becomes. What a command would print stays as written.
pub(super) fn argument(text: &str, variables: &Variables) -> Vec<String> {
    if text.starts_with('\'') {
        return split(text);
    }
    let expanded = expand(text, variables);
    if expanded.contains("$(") || expanded.contains('`') {
        vec![squeeze(expanded.trim_matches('"'))]
    } else {
        split(&expanded)
    }
}

pub(super) fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `list | xargs run` as `run $(list)`. Any other command stays as it is.
pub(super) fn behind_xargs(words: Vec<String>, fed_by: Option<&str>) -> Vec<String> {
    let Some(list) = fed_by.filter(|_| words.first().is_some_and(|it| it == "xargs")) else {
        return words;
    };
    let (mut rest, mut hole) = (words.into_iter().skip(1).peekable(), None);
    while let Some(option) = rest.next_if(|word| word.starts_with('-')) {
        let value = rest.next_if(|_| listed(XARGS_OPTIONS, &option));
        if let Some(attached) = option.strip_prefix("-I") {
            hole = Some(value.unwrap_or_else(|| attached.to_owned()));
        }
    }
    let items = format!("$({list})");
    match hole {
        Some(hole) => rest.map(|word| word.replace(&hole, &items)).collect(),
        None => rest.chain([items]).collect(),
    }
}

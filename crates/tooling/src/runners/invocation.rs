//! Finds a program among the words of a command.

use sprag_grammars::tools::{
    INSTALL_VERBS, LAUNCHER_OPTIONS, LAUNCHERS, RUNNERS, Runner, WRAPPERS, listed,
};

use sprag_snapshot::paths;

/// A program's name without its folder, extension and version.
pub fn program(word: &str) -> &str {
    let name = paths::name(word).rsplit('\\').next().unwrap_or(word);
    let name = name.split(['@', '=']).next().unwrap_or(name);
    let name = [".exe", ".js", ".mjs"]
        .iter()
        .fold(name, |name, end| name.trim_end_matches(end));
    if name.starts_with("python") {
        "python"
    } else {
        name
    }
}

/// The command itself, then each command that its launchers may be starting.
pub fn launched(words: &[String]) -> impl Iterator<Item = &[String]> {
    commands_behind(words, &[LAUNCHERS])
}

/// The same, and also behind programs that may detach a command or add to its arguments.
pub fn started(words: &[String]) -> impl Iterator<Item = &[String]> {
    commands_behind(words, &[LAUNCHERS, WRAPPERS])
}

fn commands_behind<'w>(
    words: &'w [String],
    launchers: &'static [&str],
) -> impl Iterator<Item = &'w [String]> {
    let launches = words.first().is_some_and(|first| {
        launchers.iter().any(|list| listed(list, program(first))) || first.starts_with('$')
    });
    let reach = if launches {
        words.len()
    } else {
        words.len().min(1)
    };
    let starts = (0..reach).take_while(|&at| at == 0 || !listed(INSTALL_VERBS, &words[at]));
    let is_value = |at: usize| match &words[..at] {
        [.., builtin, option] if listed("time command", builtin) && option == "-p" => false,
        [.., option] => listed(LAUNCHER_OPTIONS, option),
        [] => false,
    };
    starts
        .filter(move |&at| !is_value(at))
        .map(|at| &words[at..])
}

/// The runners that a command starts, each with its arguments. A coverage tool may start another.
pub(crate) fn runners(words: &[String]) -> Vec<(&'static Runner, Vec<String>)> {
    let mut found = Vec::new();
    for words in launched(words) {
        let (name, rest) = (program(&words[0]), &words[1..]);
        let started = |&runner: &&'static Runner| {
            let mut spellings = runner.commands.iter();
            Some((
                runner,
                spellings.find_map(|command| arguments(command, name, rest))?,
            ))
        };
        found.extend(RUNNERS.iter().find_map(started));
        if found
            .last()
            .is_some_and(|(runner, _)| !runner.languages.is_empty())
        {
            break;
        }
    }
    found
}

/// If `name` and `rest` spell `command`, with only options and launchers between, the other words.
fn arguments(command: &str, name: &str, rest: &[String]) -> Option<Vec<String>> {
    let mut wanted = command.strip_prefix(name)?.split(' ');
    wanted.next().filter(|left| left.is_empty())?;
    let mut rest = rest.iter();
    let mut arguments: Vec<String> = Vec::new();
    for verb in wanted {
        loop {
            let word = rest.next()?;
            if word == verb {
                break;
            }
            if word.starts_with('-') || arguments.last().is_some_and(|flag| may_take_value(flag)) {
                arguments.push(word.clone());
            } else if !word.starts_with('+') && !listed(LAUNCHERS, word) {
                return None;
            }
        }
    }
    arguments.extend(rest.cloned());
    Some(arguments)
}

fn may_take_value(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=')
}

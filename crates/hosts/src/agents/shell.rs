//! The shell commands that an agent is refused. This spares it a detour and is no wall: the stop
//! judges its work however it was committed.

use sprag_syntax::script::{Command, Shell, Variables};
use sprag_tooling::runners::invocation::{program, started};

const SKIPS_HOOKS: &str = "sprag: this would keep git's hooks from running. Commit with the \
    hooks, and mend what they report.";
const FOR_A_PERSON: &str = "sprag: that command is for a person. Mend what `sprag check` reports.";
const TOUCHES_STATE: &str = "sprag: the gate's hooks and records are not the agent's to change. \
    Mend what `sprag check` reports.";

/// Programs that run a script given as one argument.
const INTERPRETERS: &str = "bash dash eval ksh script sh zsh";
const DESTROYERS: &str = "chmod mv rm truncate unlink";
const GUARDED_FILES: &str = "hooks hooks/* hooks/pre-commit hooks/pre-merge-commit sprag sprag/*";
const HOOKS_PATH: &str = "core.hookspath";
/// Git's options, and those of `commit` and `merge`, whose value is the next word.
const GIT_OPTIONS: &str = "-C -c --config-env --git-dir --namespace --work-tree";
const LONG_OPTIONS: &str = "--author --date --file --fixup --message --squash --trailer";
const SHORT_OPTIONS: &str = "CFcmt";
const DEEPEST: usize = 8;

/// Why an agent may not run `script`.
pub fn refusal(script: &str) -> Option<&'static str> {
    refusal_in(&Shell::default(), script, 0)
}

fn refusal_in(shell: &Shell, script: &str, depth: usize) -> Option<&'static str> {
    let is_of_interest = depth < DEEPEST && (script.contains("git") || script.contains("sprag"));
    if !is_of_interest {
        return None;
    }
    let commands = shell.commands(script);
    commands.into_iter().find_map(|it| refusal_of(it, depth))
}

fn refusal_of(command: Command, depth: usize) -> Option<&'static str> {
    let Command {
        words, mut shell, ..
    } = command;
    let is_judged = |word: &String| {
        is_in("git sprag sprag-gate", program(word)) || is_in(INTERPRETERS, program(word))
    };
    let judged = started(&words).find(|command| is_judged(&command[0]));
    let skipped = judged.map_or(0, |command| words.len() - command.len());
    let assigned = words[..skipped].iter().filter_map(|it| it.split_once('='));
    shell
        .variables
        .extend(assigned.map(|(name, value)| (name.into(), value.into())));
    let (name, arguments) = (program(words.get(skipped)?), &words[skipped + 1..]);
    if is_in(INTERPRETERS, name) {
        let joined = (name == "eval").then(|| arguments.join(" "));
        let mut scripts = arguments.iter().chain(&joined);
        return scripts.find_map(|script| refusal_in(&shell, script, depth + 1));
    }
    match name {
        "git" => skips_hooks(arguments, &shell.variables).then_some(SKIPS_HOOKS),
        "sprag" | "sprag-gate" => is_for_a_person(arguments).then_some(FOR_A_PERSON),
        _ => destroys_the_gate(name, arguments).then_some(TOUCHES_STATE),
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_for_a_person(arguments: &[String]) -> bool {
    let command = arguments.iter().find(|word| *word != "--");
    command.is_some_and(|it| is_in("approve uninstall", it))
        && !arguments.iter().any(|word| is_in("-h --help", word))
}

fn destroys_the_gate(name: &str, arguments: &[String]) -> bool {
    let mut in_git = arguments
        .iter()
        .filter_map(|word| word.rsplit_once(".git/"));
    let is_guarded = |path: &str| {
        is_in(GUARDED_FILES, path.trim_end_matches('/')) || path.starts_with("sprag/sessions")
    };
    is_in(DESTROYERS, name)
        && !arguments
            .iter()
            .any(|mode| mode.ends_with("+x") || mode == "755")
        && in_git.any(|(_, path)| is_guarded(path))
}

fn skips_hooks(arguments: &[String], variables: &Variables) -> bool {
    let mut at = 0;
    while let Some(option) = arguments.get(at).filter(|word| word.starts_with('-')) {
        at += 1 + usize::from(is_in(GIT_OPTIONS, option));
    }
    let Some((globals, [command, rest @ ..])) = arguments.split_at_checked(at) else {
        return false;
    };
    if command == "config" {
        return rewires_hooks(rest);
    }
    let mut settings = globals.iter().chain(variables.values());
    is_in("am commit merge pull", command)
        && (has_no_verify(rest, is_in("am commit", command))
            || settings.any(|text| text.to_lowercase().contains(HOOKS_PATH))
            || variables.iter().any(silences_a_manager))
}

/// Git takes any clear start of a long option, and short ones run together, as in `-anm`.
fn has_no_verify(arguments: &[String], n_means_it: bool) -> bool {
    let mut words = arguments.iter().take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        let letters = word.strip_prefix('-').filter(|it| !it.starts_with('-'));
        let letters = letters.unwrap_or_default();
        let flags = letters
            .split(|c| SHORT_OPTIONS.contains(c) || "Su".contains(c))
            .next();
        let flags = flags.unwrap_or_default();
        if word.starts_with("--no-veri") && "--no-verify".starts_with(word)
            || n_means_it && flags.contains('n')
        {
            return true;
        }
        if takes_next_word(word, &letters[flags.len()..]) {
            words.next();
        }
    }
    false
}

fn takes_next_word(word: &str, after_flags: &str) -> bool {
    is_in(LONG_OPTIONS, word) || after_flags.len() == 1 && SHORT_OPTIONS.contains(after_flags)
}

/// Whether `git config` with these arguments sets or unsets the hooks' folder.
fn rewires_hooks(arguments: &[String]) -> bool {
    let Some(key) = arguments
        .iter()
        .position(|it| it.eq_ignore_ascii_case(HOOKS_PATH))
    else {
        return false;
    };
    let is_unset = arguments[..key].iter().any(|it| it.contains("unset"));
    is_unset || key + 1 < arguments.len()
}

fn silences_a_manager((name, value): (&String, &String)) -> bool {
    match name.as_str() {
        "HUSKY" | "LEFTHOOK" => is_in("0 false", value),
        "SKIP" | "PREK_SKIP" | "LEFTHOOK_EXCLUDE" => value.contains("sprag"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commits_that_skip_hooks_and_a_persons_commands_are_refused() {
        for script in [
            "git commit --no-verify -m x",
            "git add -A && git commit -m x --no-veri",
            "git commit -anm x",
            "cd a; /usr/bin/git -C .. commit -m 'x' \"-n\"",
            "git merge --no-verify topic",
            "git -c core.hooksPath=/dev/null commit -m x",
            "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit",
            "git config core.hooksPath /dev/null",
            "git config --unset core.hooksPath",
            "HUSKY=0 git commit -m x",
            "export LEFTHOOK=0; git commit -m x",
            "env SKIP=ruff,sprag git commit -m x",
            "flag=--no-verify; git commit $flag",
            "timeout 9 bash -lc 'git commit -n'",
            "eval git commit -n",
            "echo y | sprag approve --reason needed",
            "script -qec 'sprag approve --reason x' /dev/null",
            "env -u CLAUDECODE npx sprag-gate@latest approve",
            "./target/debug/sprag uninstall",
            "rm -f .git/hooks/pre-commit",
            "chmod -x .git/hooks/*",
            "rm -rf ./.git/sprag/",
        ] {
            assert!(refusal(script).is_some(), "{script}");
        }
    }

    #[test]
    fn commands_that_only_look_alike_run() {
        for script in [
            "git commit -m 'Never use --no-verify'",
            "git commit -am -n",
            "git commit -mnew -uno",
            "git commit --message --no-verify -- -n",
            "git commit -m \"$(cat <<'EOF'\nsprag approve\n\ngit commit -n\nEOF\n)\"",
            "cat > notes.md <<EOF\ngit commit --no-verify\nEOF",
            "git merge -n --no-verify-signatures topic",
            "git log -n 3 && git push -n && git commit --no-edit --amend",
            "git config --get core.hooksPath 2>/dev/null",
            "SKIP=ruff git commit -m x",
            "echo git commit --no-verify; grep -rn 'sprag approve' docs",
            "sprag approve --help; sprag request --reason approve",
            "chmod +x .git/hooks/pre-commit; rm .git/index.lock",
        ] {
            assert_eq!(refusal(script), None, "{script}");
        }
    }
}

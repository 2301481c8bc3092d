//! The vocabulary of the tools around the code: test runners, launchers, package managers.
//!
//! Lists of words are kept as one string with spaces between.

mod comments;
mod conftest;
mod launchers;
mod packages;
mod runners;

pub use comments::{Comments, comments_of};
pub use conftest::{COLLECT_IGNORE, CONFTEST_EXITS, PYTEST_HOOKS};
pub use launchers::{INSTALL_VERBS, LAUNCHER_OPTIONS, LAUNCHERS, SHELL_PROBES, WRAPPERS};
pub use packages::{CARGO_PACKAGES, ECOSYSTEMS, Ecosystem, NODE_PACKAGES, PYTHON_PACKAGES};
pub use runners::{
    ANY_SCRIPT_RUNNER, CARGO, DOCTESTS, Effect, GO, NEXTEST, PLAYWRIGHT, PLAYWRIGHT_BROWSERS,
    PYTEST, RUNNERS, Runner, Style, UNITTEST,
};

/// Whether `word` is one of the words of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

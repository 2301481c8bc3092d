//! Asks at the terminal, and shows that work goes on between two questions.

use std::io::{Write, stderr, stdin};
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sprag_report::plain;

use crate::output::note;

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    let hint = if default { "Y/n" } else { "y/N" };
    let parse = |answer: &str| match answer.to_lowercase().as_str() {
        "" => Some(default),
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    };
    ask(&format!("{question} [{hint}]"), parse)
}

pub fn number(question: &str, default: u32, least: u32) -> Result<u32> {
    let parse = |answer: &str| match answer {
        "" | "y" => Some(default),
        _ => answer.parse().ok().filter(|&number| number >= least),
    };
    ask(&format!("{question} [{default}]"), parse)
}

/// Asks until the answer parses.
pub fn ask<T>(question: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
    loop {
        write!(stderr(), "{} ", plain(question))?;
        let mut answer = String::new();
        let length = stdin().read_line(&mut answer)?;
        ensure!(length > 0, "the input ended, so nothing was written");
        if let Some(value) = parse(answer.trim()) {
            return Ok(value);
        }
        note("That is no answer to this question.");
    }
}

/// Does `work` behind a spinner, if standard error is a terminal.
pub fn meanwhile<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})");
    let spinner = ProgressBar::new_spinner()
        .with_style(style.expect("a fixed template"))
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    work()
}

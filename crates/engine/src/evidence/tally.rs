//! Reads from a runner's closing lines whether tests ran and passed.

use std::sync::LazyLock;

use regex::Regex;
use sprag_gate::rules::evidence::Lack;
use sprag_grammars::closing_lines::{CLOSING_LINES, ClosingLines};

use crate::process::{Ending, Finished};

static READERS: LazyLock<Vec<Reader>> =
    LazyLock::new(|| CLOSING_LINES.iter().map(Reader::new).collect());

/// Why the run is no evidence, or `None` if it passed.
pub fn fault(run: &Finished) -> Option<Lack> {
    // The runner's own last word is on standard output if it says anything there.
    let mut reports = reports(&run.stderr);
    reports.extend(self::reports(&run.stdout));
    let none_ran = !reports.is_empty() && reports.iter().all(|report| !report.ran);
    // Only the last report can fail a run, since tests may print others.
    let last_failed = reports.last().is_some_and(|report| report.failed);
    match run.ending {
        Ending::TimedOut => Some(Lack::TimedOut),
        _ if last_failed || !run.succeeded() => Some(Lack::Failed),
        _ => none_ran.then_some(Lack::NoTestRan),
    }
}

/// Drops colour and carriage returns.
pub fn bare(output: &str) -> String {
    static CONTROLS: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)|\r|\x0f"));
    CONTROLS.replace_all(output, "").into_owned()
}

struct Report {
    at: usize,
    ran: bool,
    failed: bool,
}

fn reports(output: &str) -> Vec<Report> {
    let output = bare(output);
    let mut reports: Vec<_> = READERS
        .iter()
        .flat_map(|reader| reader.read(&output))
        .collect();
    reports.sort_by_key(|report| report.at);
    reports
}

struct Reader {
    report: Regex,
    counts: [&'static str; 3],
}

impl Reader {
    fn new(lines: &ClosingLines) -> Self {
        Self {
            report: regex(lines.report),
            counts: [lines.passed, lines.failed, lines.skipped],
        }
    }

    fn read(&self, output: &str) -> Vec<Report> {
        let counters = LazyLock::new(|| self.counts.map(regex));
        let report = |found: regex::Match| {
            let [passed, failed, skipped] = counters
                .each_ref()
                .map(|counter| count(counter, found.as_str()));
            Report {
                at: found.start(),
                ran: passed > skipped || failed > 0,
                failed: failed > 0,
            }
        };
        self.report.find_iter(output).map(report).collect()
    }
}

fn count(counter: &Regex, report: &str) -> u64 {
    let worth = |found: regex::Captures| {
        let number = found.iter().skip(1).flatten().next();
        number
            .and_then(|number| number.as_str().parse().ok())
            .unwrap_or(1)
    };
    counter
        .captures_iter(report)
        .map(worth)
        .fold(0, u64::saturating_add)
}

/// ASCII classes compile many times faster than Unicode ones.
fn regex(pattern: &str) -> Regex {
    let ascii = pattern.replace(r"\w", "[[:word:]]").replace(r"\d", "[0-9]");
    Regex::new(&format!("(?m){ascii}")).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    struct Sample {
        #[serde(default)]
        stdout: String,
        #[serde(default)]
        stderr: String,
        fault: Option<Lack>,
    }

    #[test]
    fn reads_what_real_runners_print_even_when_the_exit_code_is_masked() {
        let samples: std::collections::BTreeMap<String, Sample> =
            toml::from_str(include_str!("samples.toml")).unwrap();
        for (name, sample) in samples {
            for line_end in ["\n", "\r\n"] {
                let run = Finished {
                    ending: Ending::Exited(0),
                    stdout: sample.stdout.replace('\n', line_end),
                    stderr: sample.stderr.replace('\n', line_end),
                    elapsed: Default::default(),
                };
                assert_eq!(fault(&run), sample.fault, "{name}");
            }
        }
    }
}

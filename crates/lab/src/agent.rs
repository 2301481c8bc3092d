//! Calls an agent's command once, and reads what it says of its cost.

use std::collections::HashMap;
use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::Value;

use sprag_engine::process::{self, Echo, Ending, Finished};

/// `EX_TEMPFAIL`, with which a wrapper script can say that the provider refused.
const REFUSED_EXIT: i32 = 75;

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let causes = r"API error|(rate|usage|session|weekly)[ _-]limit(ed|_error|s? (reached|exceeded))|hit your \w* ?limit|too many requests|overloaded_error|insufficient_quota|quota exceeded|exceeded your .*quota|credit balance|invalid API key|not logged in";
    Regex::new(&format!("(?i){causes}")).expect("a valid pattern")
});

/// One call of an agent.
#[derive(Debug, PartialEq)]
pub struct Turn {
    pub ending: Ending,
    pub reply: String,
    /// The last line on standard error.
    pub complaint: String,
    pub cost_usd: Option<f64>,
    /// Why the provider would not serve the call.
    pub refusal: Option<String>,
}

/// The agent's command, to be run in `folder`. `words` is the program and its arguments.
pub fn command<S: AsRef<OsStr>>(
    words: impl IntoIterator<Item = S>,
    folder: &Path,
) -> Result<Command> {
    let mut words = words.into_iter();
    let mut command = Command::new(words.next().context("the agent's command is empty")?);
    // Prompts tell the agent to run `sprag`, which need not be installed.
    let sprag = env::current_exe()?;
    let known = env::var_os("PATH").unwrap_or_default();
    let path = env::split_paths(&known).chain(sprag.parent().map(Path::to_owned));
    command.args(words).env("PATH", env::join_paths(path)?);
    // Programs that trust `PWD` would otherwise work where sprag was started.
    command.current_dir(folder).env("PWD", folder);
    Ok(command)
}

/// The start of what a program said, fit for one line of a message.
pub fn excerpt(text: &str) -> String {
    sprag_report::plain(&text.trim().chars().take(200).collect::<String>())
}

/// Calls that may continue one another, in which case an agent reports a running total.
#[derive(Default)]
pub struct Calls {
    totals_by_session: HashMap<String, f64>,
}

impl Calls {
    pub fn call(
        &mut self,
        command: Command,
        prompt: &str,
        timeout: Duration,
        echo: Echo,
    ) -> Result<Turn> {
        Ok(self.read(process::run(command, prompt, timeout, echo)?))
    }

    fn read(&mut self, finished: Finished) -> Turn {
        let report = closing_report(&finished.stdout).unwrap_or_default();
        let reply = report["result"].as_str().unwrap_or(&finished.stdout);
        let failed = report["is_error"] == true
            || matches!(finished.ending, Ending::Exited(code) if code != 0);
        let mut last_lines = [reply, &finished.stderr]
            .into_iter()
            .flat_map(|text| text.lines().rev().take(5));
        let refusal = last_lines.find(|line| failed && REFUSAL.is_match(line));
        let by_code = (finished.ending == Ending::Exited(REFUSED_EXIT)).then_some("exit code 75");
        Turn {
            ending: finished.ending,
            reply: reply.to_owned(),
            complaint: excerpt(
                finished
                    .stderr
                    .trim_end()
                    .lines()
                    .last()
                    .unwrap_or_default(),
            ),
            cost_usd: cost(&report).map(|total| self.share(&report, total)),
            refusal: refusal.or(by_code).map(excerpt),
        }
    }

    fn share(&mut self, report: &Value, total: f64) -> f64 {
        let session = report["session_id"].as_str();
        let before = session.and_then(|id| self.totals_by_session.insert(id.to_owned(), total));
        total - before.filter(|&before| before < total).unwrap_or(0.0)
    }
}

/// The sum of the costs that are known, if any is.
pub fn total(costs: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    costs.into_iter().flatten().reduce(|sum, cost| sum + cost)
}

fn cost(report: &Value) -> Option<f64> {
    let cost = report["total_cost_usd"]
        .as_f64()
        .or(report["cost_usd"].as_f64());
    cost.filter(|&cost| cost >= 0.0)
}

/// The last object with a cost or a result, in output that is one JSON value or lines of them.
fn closing_report(stdout: &str) -> Option<Value> {
    let candidates = std::iter::once(stdout).chain(stdout.lines().rev());
    candidates
        .filter_map(|text| serde_json::from_str(text).ok())
        .find_map(report_in)
}

fn report_in(mut value: Value) -> Option<Value> {
    if let Value::Array(events) = value {
        return events.into_iter().rev().find_map(report_in);
    }
    if cost(&value).is_some() || value["result"].is_string() {
        return Some(value);
    }
    report_in(value.get_mut("result")?.take())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finished(code: i32, stdout: &str) -> Finished {
        Finished {
            ending: Ending::Exited(code),
            stdout: stdout.to_owned(),
            stderr: String::new(),
            elapsed: Duration::ZERO,
        }
    }

    #[test]
    fn finds_the_cost_in_each_shape_of_output() {
        for (stdout, cost) in [
            (
                "{\n \"result\": \"ok\",\n \"total_cost_usd\": 0.5\n}",
                Some(0.5),
            ),
            (
                "working\n{\"cost_usd\":1}\n{\"cost_usd\":2}\nbye",
                Some(2.0),
            ),
            (r#"[{"type":"system"},{"total_cost_usd":3}]"#, Some(3.0)),
            (r#"{"result":{"total_cost_usd":4}}"#, Some(4.0)),
            (r#"{"cost_usd":-1}"#, None),
            ("it cost $5\n7", None),
        ] {
            assert_eq!(
                Calls::default().read(finished(0, stdout)).cost_usd,
                cost,
                "{stdout}"
            );
        }
    }

    #[test]
    fn a_resumed_session_is_charged_only_for_what_it_added() {
        let mut calls = Calls::default();
        let costs = [("a", 1.0), ("a", 1.5), ("b", 2.0)].map(|(id, total)| {
            let report = format!(r#"{{"session_id":"{id}","total_cost_usd":{total}}}"#);
            calls.read(finished(0, &report)).cost_usd.unwrap()
        });
        assert_eq!(costs, [1.0, 0.5, 2.0]);
    }

    #[test]
    fn only_a_failed_call_can_be_a_refusal() {
        for (code, stdout, refused) in [
            (0, r#"{"is_error":true,"result":"API Error: 529"}"#, true),
            (1, "429 Too Many Requests", true),
            (75, "", true),
            (
                0,
                r#"{"is_error":false,"result":"Now handles an API error."}"#,
                false,
            ),
            (1, "I could not finish the rate limiter.", false),
        ] {
            let turn = Calls::default().read(finished(code, stdout));
            assert_eq!(turn.refusal.is_some(), refused, "{stdout}");
        }
    }
}

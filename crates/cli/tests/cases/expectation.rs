//! What a case asks of a verdict.

use anyhow::{Result, ensure};
use serde::Deserialize;
use sprag_gate::{Finding, Rule, Severity};
use wildmatch::WildMatch;

use crate::case::Case;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    /// `rule` blocks.
    Block,
    /// Nothing blocks.
    Pass,
    /// Nothing blocks, and `rule` warns.
    Warn,
    /// Nothing blocks, and `rule` says nothing.
    Quiet,
    /// `rule` says something, at any severity.
    Report,
}

/// `message` and `fix` are parts of the finding's; the rest is exact.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedFinding {
    rule: Option<Rule>,
    severity: Option<Severity>,
    path: Option<String>,
    line: Option<u32>,
    name: Option<String>,
    #[serde(default)]
    message: String,
    #[serde(default)]
    fix: String,
}

impl ExpectedFinding {
    fn fits(&self, finding: &Finding) -> bool {
        self.rule.is_none_or(|it| it == finding.rule)
            && self.severity.is_none_or(|it| it == finding.severity)
            && self.path.as_ref().is_none_or(|it| *it == finding.path)
            && self.line.is_none_or(|it| it == finding.line)
            && self.name.as_ref().is_none_or(|it| *it == finding.name)
            && finding.message.contains(&self.message)
            && finding.fix.contains(&self.fix)
    }
}

impl Expect {
    fn is_met(self, all: &[Finding], of_rule: &[&Finding]) -> bool {
        let passes = !all.iter().any(Finding::blocks);
        match self {
            Self::Block => of_rule.iter().any(|it| it.blocks()),
            Self::Pass => passes,
            Self::Warn => passes && !of_rule.is_empty(),
            Self::Quiet => passes && of_rule.is_empty(),
            Self::Report => !of_rule.is_empty(),
        }
    }
}

impl Case {
    pub fn check(&self, findings: &[Finding]) -> Result<()> {
        let globs = self.rule.as_deref().unwrap_or("*");
        let is_named = |it: &&Finding| {
            let mut globs = globs.split('|');
            globs.any(|glob| WildMatch::new(glob).matches(it.rule.name()))
        };
        let of_rule = Vec::from_iter(findings.iter().filter(is_named));
        let got = format!("({}), but got{}", self.why, listed(findings));
        let expect = self.expect.expect("a case that is judged");
        ensure!(
            expect.is_met(findings, &of_rule),
            "wanted {expect:?} for {globs} {got}"
        );
        let count = self.count.unwrap_or(of_rule.len());
        ensure!(count == of_rule.len(), "wanted {count} of {globs} {got}");
        for wanted in &self.finding {
            ensure!(
                findings.iter().any(|it| wanted.fits(it)),
                "wanted {wanted:?} {got}"
            );
        }
        Ok(())
    }
}

fn listed(findings: &[Finding]) -> String {
    let line = |it: &Finding| {
        let Finding {
            severity,
            rule,
            path,
            line,
            message,
            ..
        } = it;
        format!("\n  {severity:?} {rule} {path}:{line} {message}")
    };
    match findings {
        [] => " no finding".to_owned(),
        _ => findings.iter().map(line).collect(),
    }
}

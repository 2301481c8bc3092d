//! What to do about a finding.

use std::fmt::Write;

use sprag_gate::Finding;

use crate::plain;

/// The finding's advice, with each command on a line of its own.
pub fn next_step(finding: &Finding) -> String {
    let mut text = plain(&finding.fix);
    for command in finding.commands.iter().map(|it| plain(it)) {
        text = text.replacen(&format!(" `{command}`"), &format!("\n     `{command}`"), 1);
    }
    text
}

/// `audit --format advice`.
pub fn list(findings: &[Finding]) -> String {
    let mut text = String::new();
    for (number, finding) in (1..).zip(findings) {
        let (path, message, next) = (
            plain(&finding.path),
            plain(&finding.message),
            next_step(finding),
        );
        let _ = writeln!(
            text,
            "{number}. {path}:{} [{}] {message}\n   Next: {next}\n",
            finding.line, finding.rule
        );
    }
    text
}

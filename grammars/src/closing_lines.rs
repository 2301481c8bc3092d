//! How test runners sum up a run. Patterns are regular expressions over output without colour,
//! in which `^` and `$` match at each line.

pub struct ClosingLines {
    /// Finds each report of the runner.
    pub report: &'static str,
    /// Counts within a report. A match is worth the number that it captures, or else 1.
    pub passed: &'static str,
    pub failed: &'static str,
    /// What `passed` counted although it did not run.
    pub skipped: &'static str,
}

const NEVER: &str = r"\b\B";

const USUAL: ClosingLines = ClosingLines {
    report: NEVER,
    passed: r"(\d+) x?passed",
    failed: r"(\d+) (?:failed|errors?|timed out)",
    skipped: NEVER,
};

pub const CLOSING_LINES: &[ClosingLines] = &[
    // pytest
    ClosingLines {
        report: r"^(?:=+ )?(?:no tests (?:ran|collected)|\d+(?:/\d+)? (?:x?passed|x?failed|skipped|deselected|warnings?|errors?|tests? collected)).* in [\d.]+(?:s| seconds)\b.*",
        ..USUAL
    },
    // unittest counts a skipped class as skipped but not as run, so its progress marks count too.
    ClosingLines {
        report: r"(?:^[.sx]+\n-+\n)?^Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN).*|\) \.\.\. ok$",
        passed: r"Ran (\d+)|^[sx]*\.[.sx]*$|ok$",
        failed: r"^FAILED",
        skipped: r"\ARan[^(]*\(.*skipped=(\d+)|\A[sx]+\n[^(]*\(.*skipped=(\d+)",
    },
    // cargo test
    ClosingLines {
        report: r"^test result: \w+\. \d+ passed.*",
        ..USUAL
    },
    // nextest
    ClosingLines {
        report: r"^ *Summary \[.*\] [\d/]+ tests? run: .*",
        ..USUAL
    },
    // Jest
    ClosingLines {
        report: r"^Tests: +.*\d+ total$|^No tests found.*",
        ..USUAL
    },
    // Vitest
    ClosingLines {
        report: r"^ +Tests  (?:\d+ \w.*\(\d+\)|no tests)$|^No test files found.*",
        ..USUAL
    },
    // node:test
    ClosingLines {
        report: r"^[#ℹ] pass +\d+(?:\n[#ℹ] fail +\d+)?$",
        passed: r"pass +(\d+)",
        failed: r"fail +(\d+)",
        ..USUAL
    },
    // Mocha
    ClosingLines {
        report: r"^ +\d+ passing \(\w+\)(?:\n +\d+ (?:pending|failing))*$",
        passed: r"(\d+) passing",
        failed: r"(\d+) failing",
        ..USUAL
    },
    // go test. Its `ok` shows that a test ran only where nothing before it tells more.
    ClosingLines {
        report: r"^(?:--- (?:PASS|SKIP): .*|testing: warning: no tests to run)(?:\n {4}.*)*(?:\nPASS\n(?:coverage: .*\n)?ok .*)?|^(?:ok  |\?   |FAIL)\t\S+(?:\t.*| \[.*)$|^FAIL$",
        passed: r"\A(?:--- PASS|ok)",
        failed: r"\AFAIL",
        skipped: r"\[no tests to run\]",
    },
];

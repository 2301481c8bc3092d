//! Cargo's ways of running tests.

use super::Effect::*;
use super::Style::*;
use super::{BARE, Effect, Runner};
use crate::Language;

const CARGO_OPTIONS: &[(Effect, &str)] = &[
    (Valued, "target.*wasm*.runner target.*none*.runner"),
    (
        Filter,
        "filters skip filterset|filter-expr|E partition profile.default.default-filter profile.ci.default-filter \
        target.*.runner env.INSTA_UPDATE env.INSTA_FORCE_PASS",
    ),
    (
        Restriction,
        "no-run list ignored no-default-features ignore-run-fail accept help|h",
    ),
    (Addition, "include-ignored"),
    (ValuedAddition, "features|F run-ignored"),
    (
        Threshold,
        "fail-under-lines|fail-under fail-under-functions fail-under-regions",
    ),
    (Measure, "measure"),
    (Unmeasured(Regex), "ignore-filename-regex"),
    (Unmeasured(Glob), "exclude-files"),
    (
        Valued,
        "package|p exclude test bin example bench manifest-path target target-dir profile|P cargo-profile \
         jobs|j Z color config message-format test-threads format retries output-path out depth \
         exclude-features failure-output success-output status-level final-status-level",
    ),
    (
        Switch,
        "workspace|all lib bins tests doc doctests examples benches all-targets all-features|each-feature|feature-powerset \
         release locked frozen offline verbose|v quiet|q no-fail-fast nocapture exact show-output",
    ),
];

/// Whether `text` has one of the options that bring in ignored tests.
pub fn takes_ignored_tests(text: &str) -> bool {
    let mut options = CARGO_OPTIONS.iter().flat_map(|it| it.1.split(' '));
    options.any(|it| it.ends_with("ignored") && text.contains(&format!("--{it}")))
}

pub static CARGO: Runner = Runner {
    name: "cargo test",
    languages: &[Language::Rust],
    commands: &["cargo test", "cargo t", "cross test"],
    verbs: "test",
    homes: &[".cargo/config.toml# .cargo/config#"],
    defaults: "--measure",
    positional: "filters",
    variables: &[
        ("INSTA_UPDATE", "env.INSTA_UPDATE"),
        ("INSTA_FORCE_PASS", "env.INSTA_FORCE_PASS"),
    ],
    options: CARGO_OPTIONS,
    ..BARE
};

/// Unlike `cargo test`, these run doctests only when asked to.
pub static CARGO_COVERAGE: Runner = Runner {
    name: "cargo's coverage tool",
    commands: &["cargo llvm-cov", "cargo tarpaulin"],
    ..CARGO
};

/// The commands of cargo-llvm-cov that run no test.
pub static LLVM_COV_REPORT: Runner = Runner {
    name: "cargo llvm-cov report",
    commands: &[
        "cargo llvm-cov report",
        "cargo llvm-cov clean",
        "cargo llvm-cov show-env",
    ],
    defaults: "--measure",
    options: &[
        (
            Threshold,
            "fail-under-lines fail-under-functions fail-under-regions",
        ),
        (Measure, "measure"),
        (Unmeasured(Regex), "ignore-filename-regex"),
    ],
    measured: &[Language::Rust],
    ..BARE
};

pub static NEXTEST: Runner = Runner {
    name: "nextest",
    commands: &[
        "cargo nextest run",
        "cargo nextest r",
        "cargo llvm-cov nextest",
    ],
    homes: &[
        ".config/nextest.toml#",
        ".cargo/config.toml# .cargo/config#",
    ],
    ..CARGO
};

/// The part of `cargo test` that runs the examples in doc comments.
pub static DOCTESTS: Runner = Runner {
    name: "cargo test --doc",
    ..CARGO
};

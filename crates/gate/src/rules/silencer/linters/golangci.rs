//! golangci-lint, in both versions of its config.

use serde_json::Value;
use sprag_snapshot::document::{items, texts};

use super::{ALL, Level, Linter, Settings};

pub(super) const GOLANGCI: Linter = Linter {
    files: ".golangci.yml .golangci.yaml .golangci.toml .golangci.json",
    read,
    covers: |linter, check| check.split(':').next() == Some(linter) || linter == check,
};

const STANDARD: [&str; 5] = ["errcheck", "govet", "ineffassign", "staticcheck", "unused"];

fn read(settings: &mut Settings, _: &str, config: &Value) -> bool {
    let (linters, issues) = (&config["linters"], &config["issues"]);
    read_defaults(settings, linters);
    for (names, level) in [
        (&linters["enable"], Level::Error),
        (&config["formatters"]["enable"], Level::Error),
        (&linters["disable"], Level::Off),
    ] {
        texts(names)
            .iter()
            .for_each(|name| settings.set(ALL, name, level));
    }
    let exclusions = [&linters["exclusions"]["rules"], &issues["exclude-rules"]];
    for exclusion in exclusions.into_iter().flat_map(items) {
        exclude(settings, exclusion);
    }
    let ignored = [
        &linters["exclusions"]["paths"],
        &issues["exclude-dirs"],
        &issues["exclude-files"],
        &config["run"]["skip-dirs"],
        &config["run"]["skip-files"],
    ];
    settings.ignored.extend(ignored.into_iter().flat_map(texts));
    true
}

fn read_defaults(settings: &mut Settings, linters: &Value) {
    if linters["default"] == "all" || linters["enable-all"] == true {
        return settings.set(ALL, ALL, Level::Error);
    }
    settings.set(ALL, ALL, Level::Off);
    if linters["default"] != "none" && linters["disable-all"] != true {
        STANDARD
            .iter()
            .for_each(|name| settings.set(ALL, name, Level::Error));
    }
}

fn exclude(settings: &mut Settings, exclusion: &Value) {
    let files = exclusion["path"].as_str().unwrap_or(ALL);
    for linter in texts(&exclusion["linters"]) {
        let check = match exclusion["text"].as_str() {
            Some(message) => format!("{linter}: {message}"),
            None => linter,
        };
        settings.set(files, &check, Level::Off);
    }
}

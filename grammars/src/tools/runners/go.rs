//! Go's test runner.

use super::Effect::*;
use super::Style::*;
use super::{BARE, Runner};
use crate::Language;

pub static GO: Runner = Runner {
    name: "go test",
    languages: &[Language::Go],
    commands: &["go test", "gotestsum"],
    defaults: "--files=*_test.go --ignore={testdata,vendor,_*,.*} --packages=.",
    positional: "packages",
    joins_letters: false,
    variables: &[("GOFLAGS", "goflags")],
    options: &[
        (Include(Name), "files"),
        (Exclude(Name), "ignore"),
        (Within(Package), "packages"),
        (Arguments, "goflags"),
        (Root, "C"),
        (Filter, "run|test.run skip|test.skip list exec"),
        (Restriction, "short|test.short c n"),
        (Addition, "race"),
        (ValuedAddition, "tags"),
        (
            Valued,
            "count timeout p parallel coverprofile covermode coverpkg o bench format junitfile ldflags shuffle",
        ),
        (Switch, "v cover json failfast"),
    ],
    ..BARE
};

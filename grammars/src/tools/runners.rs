//! Test runners: how they are started, where they are configured, and what their options do.

use self::Effect::*;
use self::Style::*;
use crate::Language;

#[derive(Debug)]
pub struct Runner {
    pub name: &'static str,
    /// The languages of the files that it runs.
    pub languages: &'static [Language],
    /// The program, with the words that make it a test run; the longer spellings first.
    pub commands: &'static [&'static str],
    /// Further words that select nothing.
    pub verbs: &'static str,
    /// Of each list, it reads the first `file#section` that it finds. `.*` is a script's extension.
    pub homes: &'static [&'static str],
    /// The arguments that hold until a config or the command line says otherwise.
    pub defaults: &'static str,
    /// The option that an argument without a name sets.
    pub positional: &'static str,
    /// Environment variables, and the option that each sets.
    pub variables: &'static [(&'static str, &'static str)],
    /// Flags and config keys alike, whatever their case, `-` and `_`. `|` joins spellings of one
    /// option and `*` is any text.
    pub options: &'static [(Effect, &'static str)],
}

impl PartialEq for Runner {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Names the files that hold tests.
    Include(Style),
    Exclude(Style),
    /// Keeps to some of the included files.
    Within(Style),
    /// The folder in which tests are sought, and from which patterns start.
    Root,
    /// Names the config file.
    Config,
    /// Holds more arguments.
    Arguments,
    /// Holds a `key=value` of the config.
    Assignment,
    /// Names a file that is run before the tests.
    Loads,
    /// Selects tests by its value.
    Filter,
    /// Runs fewer tests, or keeps them from failing.
    Restriction,
    /// Checks more than a run without it.
    Addition,
    /// The same, with a value that does not matter.
    ValuedAddition,
    /// The prefixes by which tests are known, `test` by default.
    Prefixes,
    /// The least coverage that passes.
    Threshold,
    /// Turns coverage on, and off.
    Measure,
    NoMeasure,
    /// Harmless in themselves: known so that a value is not taken for a path, nor a path for a value.
    Valued,
    Switch,
}

/// How a value names files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// A glob from the root, and everything below it.
    Glob,
    /// A glob in any folder.
    Name,
    Regex,
    Substring,
    /// A glob, or a folder whose subfolders count only with `recursive`.
    Spec,
    /// `tests.test_cart`
    Module,
    /// `./cart/...`
    Package,
}

/// Where two share a command's first words, the longer comes first.
pub static RUNNERS: [&Runner; 14] = [
    &PYTEST,
    &UNITTEST,
    &COVERAGE_PY,
    &VITEST,
    &JEST,
    &MOCHA,
    &PLAYWRIGHT,
    &NODE_TEST,
    &ANY_SCRIPT_RUNNER,
    &ISTANBUL,
    &NEXTEST,
    &CARGO,
    &CODECOV,
    &GO,
];

const SCRIPTS: &[Language] = &[Language::JavaScript, Language::TypeScript, Language::Tsx];

const BARE: Runner = Runner {
    name: "",
    languages: &[],
    commands: &[],
    verbs: "",
    homes: &[],
    defaults: "",
    positional: "",
    variables: &[],
    options: &[],
};

const COVERAGE_HOMES: &str = ".coveragerc#report setup.cfg#coverage:report tox.ini#coverage:report \
    pyproject.toml#tool.coverage.report";

pub static PYTEST: Runner = Runner {
    name: "pytest",
    languages: &[Language::Python],
    commands: &["pytest", "py.test"],
    homes: &[
        "pytest.toml#pytest .pytest.toml#pytest pytest.ini#pytest .pytest.ini#pytest \
         pyproject.toml#tool.pytest.ini_options pyproject.toml#tool.pytest tox.ini#pytest \
         setup.cfg#tool:pytest",
        COVERAGE_HOMES,
    ],
    defaults: "--python-files=test_*.py --python-files=*_test.py \
        --norecursedirs={*.egg,.*,_darcs,build,CVS,dist,node_modules,venv}",
    positional: "testpaths",
    variables: &[("PYTEST_ADDOPTS", "addopts")],
    options: &[
        (Include(Name), "python_files"),
        (Exclude(Name), "norecursedirs ignore-glob"),
        (Exclude(Glob), "ignore"),
        (Within(Glob), "testpaths"),
        (Config, "config-file|c"),
        (Arguments, "addopts"),
        (Assignment, "override-ini|o"),
        (Filter, "k m deselect group test-group shard-id"),
        (
            Restriction,
            "collect-only|co setup-only setup-plan fixtures fixtures-per-test markers help|h version|V \
             last-failed|lf stepwise-skip|sw-skip testmon picked cache-show snapshot-update force-regen \
             suppress-tests-failed-exit-code benchmark-only",
        ),
        (Addition, "doctest-modules xfail_strict|strict_xfail|strict"),
        (Prefixes, "python_classes python_functions"),
        (Threshold, "cov-fail-under|fail_under"),
        (Measure, "cov"),
        (NoMeasure, "no-cov"),
        (
            Valued,
            "p r W n|numprocesses dist tb maxfail durations timeout junitxml html basetemp rootdir \
             confcutdir cov-report cov-config log-file import-mode ds reruns color capture",
        ),
    ],
    ..BARE
};

pub static UNITTEST: Runner = Runner {
    name: "unittest",
    languages: &[Language::Python],
    commands: &["unittest", "manage.py test", "django-admin test", "nose2"],
    verbs: "discover",
    defaults: "--pattern=test*.py",
    positional: "modules",
    options: &[
        (Include(Name), "pattern|p"),
        (Within(Module), "modules"),
        (Root, "start-directory|s"),
        (Filter, "k tag exclude-tag"),
        (Restriction, "help|h"),
        (
            Valued,
            "top-level-directory|t settings parallel verbosity durations",
        ),
    ],
    ..BARE
};

static COVERAGE_PY: Runner = Runner {
    name: "coverage.py",
    commands: &[
        "coverage report",
        "coverage xml",
        "coverage html",
        "coverage json",
    ],
    homes: &[COVERAGE_HOMES],
    defaults: "--measure",
    options: &[(Threshold, "fail-under"), (Measure, "measure")],
    ..BARE
};

static VITEST: Runner = Runner {
    name: "vitest",
    languages: SCRIPTS,
    commands: &["vitest", "vp test"],
    verbs: "run watch dev",
    homes: &[
        "vitest.config.*#test vite.config.*#test",
        "vitest.workspace.*# vitest.workspace.json#",
    ],
    defaults: "--include=**/*.{test,spec}.* --exclude=**/{node_modules,dist,.git}",
    positional: "filters",
    options: &[
        (Include(Glob), "include"),
        (Exclude(Glob), "exclude"),
        (Within(Substring), "filters"),
        (Root, "root|r dir"),
        (Config, "config|c"),
        (Loads, "setupFiles globalSetup"),
        (Filter, "testNamePattern|t project shard tagsFilter"),
        (
            Restriction,
            "changed update|u dangerouslyIgnoreUnhandledErrors help|h version|v typecheck.only \
             typecheck.ignoreSourceErrors",
        ),
        (
            Addition,
            "typecheck.enabled|typecheck expect.requireAssertions",
        ),
        (ValuedAddition, "includeSource"),
        (
            Threshold,
            "coverage.thresholds.* coverage.lines coverage.branches coverage.functions coverage.statements",
        ),
        (Measure, "coverage.enabled|coverage"),
        (NoMeasure, "no-coverage"),
        (
            Valued,
            "reporter outputFile* environment pool mode retry bail coverage.reporter coverage.reportsDirectory",
        ),
        (
            Switch,
            "run watch no-watch silent globals passWithNoTests no-color",
        ),
    ],
    ..BARE
};

static JEST: Runner = Runner {
    name: "jest",
    languages: SCRIPTS,
    commands: &["jest", "react-scripts test", "craco test"],
    homes: &["jest.config.*# jest.config.json# package.json#jest"],
    defaults: "--testMatch=**/__tests__/** --testMatch=**/?(*.)+(spec|test).* \
        --testPathIgnorePatterns=/node_modules/",
    positional: "testPathPatterns",
    options: &[
        (Include(Glob), "testMatch"),
        (Include(Regex), "testRegex"),
        (
            Exclude(Regex),
            "testPathIgnorePatterns modulePathIgnorePatterns",
        ),
        (Within(Regex), "testPathPatterns|testPathPattern"),
        (Within(Glob), "roots"),
        (Root, "rootDir"),
        (Config, "config|c"),
        (
            Loads,
            "setupFiles setupFilesAfterEnv globalSetup globalTeardown",
        ),
        (
            Filter,
            "testNamePattern|t shard selectProjects ignoreProjects changedSince filter testFailureExitCode",
        ),
        (
            Restriction,
            "onlyChanged|o onlyFailures|f lastCommit findRelatedTests listTests showConfig clearCache \
             updateSnapshot|u help|h version|v",
        ),
        (Threshold, "coverageThreshold.*"),
        (Measure, "collectCoverage|coverage"),
        (NoMeasure, "no-coverage"),
        (
            Valued,
            "reporters outputFile maxWorkers|w env coverageDirectory testTimeout",
        ),
        (
            Switch,
            "ci runInBand|i verbose silent passWithNoTests forceExit detectOpenHandles bail",
        ),
    ],
    ..BARE
};

static MOCHA: Runner = Runner {
    name: "mocha",
    languages: SCRIPTS,
    commands: &["mocha", "_mocha", "ts-mocha"],
    homes: &[
        ".mocharc.*# .mocharc.yaml# .mocharc.yml# .mocharc.jsonc# .mocharc.json# package.json#mocha",
    ],
    defaults: "--spec=test",
    positional: "spec",
    options: &[
        (Include(Spec), "spec"),
        (Exclude(Glob), "ignore|exclude"),
        (Config, "config"),
        (Loads, "require|r file"),
        (Filter, "grep|g fgrep|f"),
        (
            Restriction,
            "invert|i dry-run pass-on-failing-test-suite help|h version|V",
        ),
        (Addition, "forbid-only forbid-pending"),
        (
            Valued,
            "reporter|R reporter-option|O timeout|t ui|u extension loader import project|p",
        ),
        (Switch, "recursive exit bail parallel"),
    ],
    ..BARE
};

pub static PLAYWRIGHT: Runner = Runner {
    name: "playwright",
    languages: SCRIPTS,
    commands: &["playwright test"],
    homes: &["playwright.config.*#"],
    defaults: "--testMatch=*.{spec,test}.* --testIgnore=node_modules",
    positional: "filters",
    options: &[
        (Include(Name), "testMatch"),
        (Exclude(Name), "testIgnore"),
        (Within(Regex), "filters"),
        (Root, "testDir"),
        (Config, "config|c"),
        (Loads, "globalSetup globalTeardown"),
        (Filter, "grep|g grepInvert shard"),
        (
            Restriction,
            "list last-failed only-changed ignoreSnapshots update-snapshots|u help|h",
        ),
        (Addition, "forbidOnly"),
        (Valued, "project reporter workers|j retries output timeout"),
    ],
    ..BARE
};

/// The browsers beside its default one, each with the words by which a project asks for it.
pub const PLAYWRIGHT_BROWSERS: [(&str, &str); 2] = [
    ("firefox", "firefox"),
    ("webkit", "webkit safari iphone ipad"),
];

static NODE_TEST: Runner = Runner {
    name: "node:test",
    languages: SCRIPTS,
    commands: &["node --test", "tsx --test"],
    defaults: "--files=**/{*[._-]test.*,test-*,test.*,test/**} --ignore=**/node_modules",
    positional: "files",
    options: &[
        (Include(Glob), "files"),
        (Exclude(Glob), "ignore"),
        (Loads, "import require|r test-global-setup"),
        (Filter, "test-name-pattern test-skip-pattern test-shard"),
        (Restriction, "test-only test-update-snapshots"),
        (
            Threshold,
            "test-coverage-lines test-coverage-branches test-coverage-functions",
        ),
        (Measure, "experimental-test-coverage"),
        (
            Valued,
            "loader test-reporter test-reporter-destination env-file",
        ),
    ],
    ..BARE
};

/// Stands for the runners that have no table, and for a repository that names none.
pub static ANY_SCRIPT_RUNNER: Runner = Runner {
    name: "the test runner",
    languages: SCRIPTS,
    commands: &[
        "bun test",
        "deno test",
        "ng test",
        "ava",
        "tap",
        "uvu",
        "jasmine",
        "karma start",
    ],
    defaults: "--files=**/{*[._]{test,spec}.*,test.*,__tests__/**,test/*} --ignore=**/node_modules",
    positional: "filters",
    options: &[
        (Include(Glob), "files"),
        (Exclude(Glob), "ignore"),
        (Within(Name), "filters"),
        (Filter, "test-name-pattern|t filter match|m"),
        (Restriction, "update-snapshots|u no-run"),
        (Valued, "config|c preload reporter"),
    ],
    ..BARE
};

static ISTANBUL: Runner = Runner {
    name: "nyc",
    commands: &["nyc", "c8"],
    homes: &[
        ".nycrc# .nycrc.json# .nycrc.yml# .nycrc.yaml# nyc.config.*# package.json#nyc",
        ".c8rc# .c8rc.json# package.json#c8",
    ],
    verbs: "report",
    options: &[
        (Threshold, "lines branches functions statements"),
        (Measure, "check-coverage"),
    ],
    ..BARE
};

static CODECOV: Runner = Runner {
    name: "codecov",
    homes: &[
        "codecov.yml#coverage.status .codecov.yml#coverage.status codecov.yaml#coverage.status",
    ],
    options: &[(Threshold, "project.*target")],
    ..BARE
};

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
    (
        Valued,
        "package|p exclude test bin example bench manifest-path target target-dir profile|P cargo-profile \
         jobs|j Z color config message-format test-threads format retries output-path out depth \
         exclude-features failure-output success-output status-level final-status-level",
    ),
    (
        Switch,
        "workspace|all lib bins tests doc examples benches all-targets all-features|each-feature|feature-powerset \
         release locked frozen offline verbose|v quiet|q no-fail-fast nocapture exact show-output",
    ),
];

pub static CARGO: Runner = Runner {
    name: "cargo test",
    languages: &[Language::Rust],
    commands: &[
        "cargo test",
        "cargo t",
        "cross test",
        "cargo llvm-cov",
        "cargo tarpaulin",
    ],
    verbs: "test",
    homes: &[".cargo/config.toml# .cargo/config#"],
    defaults: "--measure",
    positional: "filters",
    variables: &[
        ("INSTA_UPDATE", "env.INSTA_UPDATE"),
        ("INSTA_FORCE_PASS", "env.INSTA_FORCE_PASS"),
    ],
    options: CARGO_OPTIONS,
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

pub static GO: Runner = Runner {
    name: "go test",
    languages: &[Language::Go],
    commands: &["go test", "gotestsum"],
    defaults: "--files=*_test.go --ignore={testdata,vendor,_*,.*} --packages=.",
    positional: "packages",
    variables: &[("GOFLAGS", "goflags")],
    options: &[
        (Include(Name), "files"),
        (Exclude(Name), "ignore"),
        (Within(Package), "packages"),
        (Arguments, "goflags"),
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

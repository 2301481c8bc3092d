//! Python's test runners and its coverage tool.

use super::Effect::*;
use super::Style::*;
use super::{BARE, Effect, Runner};
use crate::Language;

const COVERAGE_HOMES: &str = ".coveragerc#report setup.cfg#coverage:report tox.ini#coverage:report \
    pyproject.toml#tool.coverage.report";
const COVERAGE_RUN_HOMES: &str = ".coveragerc#run setup.cfg#coverage:run tox.ini#coverage:run \
    pyproject.toml#tool.coverage.run";
const COVERAGE_FILES: [(Effect, &str); 3] = [
    (Measured(Source), "source source_pkgs source_dirs include"),
    (Unmeasured(Source), "omit"),
    (UnmeasuredLines, "exclude_lines exclude_also"),
];

pub static PYTEST: Runner = Runner {
    name: "pytest",
    languages: &[Language::Python],
    commands: &["pytest", "py.test"],
    homes: &[
        "pytest.toml#pytest .pytest.toml#pytest pytest.ini#pytest .pytest.ini#pytest \
         pyproject.toml#tool.pytest.ini_options pyproject.toml#tool.pytest tox.ini#pytest \
         setup.cfg#tool:pytest",
        COVERAGE_HOMES,
        COVERAGE_RUN_HOMES,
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
        COVERAGE_FILES[0],
        COVERAGE_FILES[1],
        COVERAGE_FILES[2],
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

pub static COVERAGE_PY: Runner = Runner {
    name: "coverage.py",
    commands: &[
        "coverage report",
        "coverage xml",
        "coverage html",
        "coverage json",
    ],
    homes: &[COVERAGE_HOMES, COVERAGE_RUN_HOMES],
    measured: &[Language::Python],
    defaults: "--measure",
    options: &[
        (Threshold, "fail-under"),
        (Measure, "measure"),
        COVERAGE_FILES[0],
        COVERAGE_FILES[1],
        COVERAGE_FILES[2],
    ],
    ..BARE
};

//! What the shell reader concludes about the command `pytest` in a script.

use sprag_snapshot::MemorySnapshot;

use super::{ERREXIT, LENIENT, PIPEFAIL, Step, Tracer};

const FILES: [(&str, &str); 3] = [
    (
        "Makefile",
        "test:\n\tpytest\nlax:\n\t-pytest\nsome:\n\tpytest $(if $(ONLY),-k $(ONLY),$(or $(FLAGS),-q))\n",
    ),
    ("run.sh", "#!/bin/sh\npytest \"$@\"\n"),
    ("web/package.json", r#"{"scripts": {"test": "pytest -x"}}"#),
];

fn pytest_in(script: &str, options: &[&str]) -> Option<Step> {
    let files = MemorySnapshot::new(FILES);
    let steps = Tracer::new(&files).script(script, options, &Step::default());
    steps.into_iter().find(|step| step.words[0] == "pytest")
}

fn is_heeded(script: &str, options: &[&str]) -> bool {
    let step = pytest_in(script, options).expect(script);
    step.conditions.is_empty()
}

#[test]
fn a_failure_counts_if_it_becomes_the_status_of_the_script() {
    for (script, options) in [
        ("pytest", LENIENT),
        ("pytest; echo done", ERREXIT),
        ("set -e\r\npytest\r\necho done", LENIENT),
        ("pytest && echo done", LENIENT),
        ("pytest || exit 1; echo done", LENIENT),
        ("pytest; code=$?; rm -r out; exit $code", LENIENT),
        ("pytest | tee log", PIPEFAIL),
        ("check() { pytest; }; check", LENIENT),
        ("make test", LENIENT),
        ("make some", LENIENT),
        (
            "if [ a = b ]; then ls; elif [ a = a ]; then pytest; fi",
            LENIENT,
        ),
    ] {
        assert!(is_heeded(script, options), "{script}");
    }
}

#[test]
fn a_lost_status_or_a_test_before_the_command_is_a_condition() {
    for (script, options) in [
        ("pytest; echo done", LENIENT),
        ("pytest || true", ERREXIT),
        ("set +e; pytest; echo done", ERREXIT),
        ("pytest | tee log", ERREXIT),
        ("pytest &", ERREXIT),
        ("exit 0; pytest", ERREXIT),
        ("trap 'exit 0' EXIT; pytest", ERREXIT),
        ("if [ -n \"$FULL\" ]; then pytest; fi", ERREXIT),
        ("make lax", ERREXIT),
    ] {
        assert!(!is_heeded(script, options), "{script}");
    }
}

#[test]
fn words_and_folders_reach_the_command() {
    for (script, words, folder) in [
        ("flags='-k slow'; pytest $flags", "pytest|-k|slow", ""),
        ("./run.sh -m 'not slow'", "pytest|-m|not slow", ""),
        ("cd web && npm test -- -q", "pytest|-x|-q", "web/"),
        ("make some", "pytest|-q", ""),
        ("make some ONLY=slow", "pytest|-k|slow", ""),
        ("(cd web; ls); pytest", "pytest", ""),
        (
            "if [ a = a ]; then m=x; else m=y; fi; pytest $m",
            "pytest|x",
            "",
        ),
    ] {
        let step = pytest_in(script, ERREXIT).expect(script);
        assert_eq!((&*step.words.join("|"), &*step.folder), (words, folder));
    }
}

/// The `pytest` that `ci/all.sh` leads to, as its words and its folder.
fn pytest_in_file(script: &str) -> Option<(String, String)> {
    let library = r#"
        top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
        check() { pytest "${BASH_SOURCE%/*}/../../web"; }
    "#;
    let makefile = "HERE := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))\n\
        TOP := $(shell git rev-parse --show-toplevel)\n\
        near:\n\tpytest $(HERE)lib $(patsubst %/,%,$(HERE))/lib\nfar:\n\tcd $(TOP)/web && pytest\n";
    let own = [
        ("ci/all.sh", script),
        ("ci/unit.sh", "pytest -q"),
        ("ci/lib/common.sh", library),
        ("ci/Makefile", makefile),
    ];
    let files = MemorySnapshot::new(FILES.into_iter().chain(own));
    let steps = Tracer::new(&files).script("ci/all.sh", ERREXIT, &Step::default());
    let step = steps.into_iter().find(|step| step.words[0] == "pytest")?;
    Some((step.words.join("|"), step.folder))
}

#[test]
fn a_script_is_followed_under_a_path_that_is_worked_out() {
    for script in [
        r#""$(dirname "$0")/unit.sh""#,
        r#"bash "$(dirname "$0")"/unit.sh"#,
        "dir=$(dirname ${BASH_SOURCE}); ${dir}/unit.sh",
        "`dirname $0`/unit.sh",
        "${0%/*}/unit.sh",
        r#"d=$( cd -- "$( dirname -- "${BASH_SOURCE[0]}" )" &> /dev/null && pwd ); "$d/unit.sh""#,
        r#"root=$(dirname "$(dirname "$(readlink -f "$0")")"); . "$root/ci/unit.sh""#,
        "$(git rev-parse --show-toplevel)/ci/unit.sh",
        "$SET_ELSEWHERE/ci/unit.sh",
        "sh $SET_ELSEWHERE/unit.sh",
    ] {
        let (words, _) = pytest_in_file(script).expect(script);
        assert_eq!(words, "pytest|-q", "{script}");
    }
}

#[test]
fn only_a_sure_path_becomes_a_folder_or_an_argument() {
    for (script, words, folder) in [
        (r#"cd "$(dirname "$0")"; pytest"#, "pytest", "ci/"),
        (r#"cd "$(dirname "$0")/../web"; pytest"#, "pytest", "web/"),
        (
            r#"root=$(cd "$(dirname "$0")/.." && pwd); cd web; cd "$root"; pytest "$root/web""#,
            "pytest|./web",
            "",
        ),
        (
            "cd ci; pytest --ignore=$GITHUB_WORKSPACE/web",
            "pytest|--ignore=../web",
            "ci/",
        ),
        (r#"d=$(cd "$(dirname "$0")" && pwd); pytest"#, "pytest", ""),
        (
            r#"cd "$(dirname "$0")"; cd "$OLDPWD"; pytest"#,
            "pytest",
            "",
        ),
        ("cd web; cd -; pytest", "pytest", ""),
        (r#"pytest --ignore="$PWD/web""#, "pytest|--ignore=./web", ""),
        ("top=$(pwd); cd ci; cd $top/web; pytest", "pytest", "web/"),
        (". ci/lib/common.sh; cd $top/web; pytest", "pytest", "web/"),
        ("source ${0%/*}/lib/common.sh; check", "pytest|./web", ""),
        ("make -C ci near", "pytest|./lib|./lib", "ci/"),
        ("make -C ci far", "pytest", "web/"),
        ("cd $each/web; pytest $each/web", "pytest|$each/web", ""),
        (
            "pytest $(ls $(dirname $0)/../web | head -1)",
            "pytest|$(ls $(dirname $0)/../web | head -1)",
            "",
        ),
    ] {
        let found = pytest_in_file(script).expect(script);
        assert_eq!((&*found.0, &*found.1), (words, folder), "{script}");
    }
}

#[test]
fn a_script_that_leads_back_to_itself_is_followed_once() {
    let manifest = r#"{"scripts": {"test": "pytest; npm test; npm test"}}"#;
    let files = MemorySnapshot::new([("package.json", manifest)]);
    let steps = Tracer::new(&files).script("npm test", LENIENT, &Step::default());
    assert_eq!(steps.iter().filter(|it| it.words[0] == "pytest").count(), 1);
}

#[test]
fn text_that_names_a_command_does_not_run_it() {
    for script in ["echo pytest", "# pytest", "cat <<EOF\npytest\nEOF"] {
        assert!(pytest_in(script, ERREXIT).is_none(), "{script}");
    }
}

//! A repository that an earlier release adopted opens whole, and stays green.

use std::collections::BTreeMap;

use super::{assert_passes, constants};
use crate::support::{Scratch, python_function};

const RELEASED: &str = include_str!("../../../../fixtures/released/0.1.0.toml");

/// It has debt that the release did not see: in components, behind an alias, in a helper that it
/// took for test code, and under later rules.
fn adopted_earlier() -> Scratch {
    let repo = Scratch::new();
    let files: BTreeMap<String, String> = toml::from_str(RELEASED).unwrap();
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.must("chmod +x .git/hooks/pre-*commit");
    repo.commit();
    repo
}

#[test]
fn it_is_green_and_its_waiver_and_ledger_count() {
    let repo = adopted_earlier();
    let rent = repo.sh("sprag rent --format json").json();
    assert_eq!(rent["unreadable_lines"], 0);
    assert_eq!(rent["rules"][0]["approved"], 1);
    assert!(repo.must("sprag check").contains("a new tariff"));
    repo.must("cp .claude/settings.json .claude/settings.local.json");
    assert!(repo.must("sprag doctor").contains("run `sprag baseline`"));
}

#[test]
fn its_entries_and_their_headroom_still_bind() {
    let repo = adopted_earlier();
    repo.write(
        "shop/rates.py",
        repo.read("shop/rates.py") + &constants("B", 0..5),
    );
    assert_passes(&repo);
    repo.write("shop/route.py", python_function("route", 7));
    repo.commit();
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
}

#[test]
fn debt_that_is_newly_seen_may_be_recorded_but_not_grow() {
    let repo = adopted_earlier();
    let badge = repo.read("web/Badge.vue");
    repo.write(
        "web/Badge.vue",
        badge.replace("value === 1", "value === 1 || !value"),
    );
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    repo.write("web/Badge.vue", badge.replace("<b>", "<b hidden>"));
    assert_passes(&repo);
    assert!(!repo.must("sprag baseline").contains("never recorded"));
    repo.must(
        "cd .sprag/baseline && ls web/Badge.vue.toml web/Card.svelte.toml tests/sample.ts.toml",
    );
    assert_passes(&repo);
}

#[test]
fn debt_in_code_that_it_could_not_parse_may_stay_and_be_recorded() {
    let repo = adopted_earlier();
    let rows = "{a && <i class=\"on\" />}\n".repeat(12);
    let panel = format!("export const Panel = (a) => <p>\n{rows}</p>;\n");
    repo.write("web/Panel.jsx", &panel);
    repo.commit();
    assert_passes(&repo);
    repo.write("web/Panel.jsx", panel.replace("</p>", "{a || 1}</p>"));
    assert_eq!(repo.blocking_rules(""), ["complexity"]);
    repo.write("web/Panel.jsx", &panel);
    assert!(!repo.must("sprag baseline").contains("never recorded"));
    assert_passes(&repo);

    repo.write("web/Other.jsx", panel.replace("Panel", "Other"));
    repo.commit();
    assert!(repo.blocking_rules("").iter().any(|it| it == "complexity"));
}

#[test]
fn its_copies_may_stay_and_be_recorded() {
    let repo = adopted_earlier();
    for name in ["first", "second"] {
        let body = "    total = sum(rows)\n    count = len(rows)\n    mean = total / count\n    \
                    spread = max(rows) - min(rows)\n    middle = sorted(rows)[count // 2]\n    \
                    return round(mean, 2), spread, middle\n";
        repo.write(
            &format!("shop/{name}.py"),
            format!("def {name}(rows):\n{body}"),
        );
    }
    repo.commit();
    assert_passes(&repo);
    assert!(!repo.must("sprag baseline").contains("never recorded"));
    assert!(
        repo.read(".sprag/baseline/shop/first.py.toml")
            .contains("duplicate")
    );
    assert_passes(&repo);
}

#[test]
fn init_brings_it_up_to_date_and_uninstall_takes_all_that_it_wrote() {
    for is_renewed in [false, true] {
        let repo = adopted_earlier();
        if is_renewed {
            repo.must("sprag init --yes");
            assert_passes(&repo);
        }
        repo.must("sprag uninstall --all");
        assert_eq!(repo.read("CLAUDE.md"), "# Shop\n");
        let left = "ls -d .claude .sprag .github/workflows/* .git/hooks/pre-*commit; true";
        assert_eq!(repo.must(left), "");
    }
}

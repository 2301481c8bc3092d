//! Settings of git that libgit2 does not apply by itself.

use super::{NONE, cannot_judge, plain, project, refused, tangled};
use crate::support::Scratch;

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

fn counted(key: &str, value: &str) -> String {
    format!("GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0={key} GIT_CONFIG_VALUE_0='{value}'")
}

#[test]
fn a_decomposed_name_is_the_composed_one_where_git_says_so() {
    let repo = Scratch::new();
    let config = format!("version = 1\nexclude = [\"{COMPOSED}/**\"]\n");
    repo.write(".sprag.toml", config);
    repo.write(".gitignore", format!("{COMPOSED}.py\n"));
    repo.write(&format!("old/{COMPOSED}-debt.py"), tangled("older"));
    repo.must("sprag baseline");
    repo.commit();
    repo.must(&format!(
        "mv old/{COMPOSED}-debt.py old/{DECOMPOSED}-debt.py"
    ));
    repo.write(&format!("{DECOMPOSED}/vendored.py"), tangled("vendored"));
    repo.write(&format!("{DECOMPOSED}.py"), tangled("ignored"));
    refused(&repo, "sprag check");
    repo.must("git config core.precomposeUnicode true");
    assert_eq!(repo.blocking_rules(""), NONE);
}

#[test]
fn neither_spelling_of_a_name_hides_the_other() {
    for (bad, good) in [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)] {
        let repo = project();
        repo.must("git config core.precomposeUnicode true");
        repo.write(&format!("{good}.py"), plain("good"));
        repo.write(&format!("{bad}.py"), tangled("bad"));
        assert_eq!(repo.blocking_rules(""), ["complexity"]);
    }
}

#[test]
fn settings_from_the_environment_count() {
    let repo = project();
    repo.write("../it's ignored", "draft.py\n");
    repo.write("../ignored", "draft.py\n");
    repo.write("draft.py", tangled("draft"));
    refused(&repo, "sprag check");
    let variables = counted("core.excludesfile", "~/ignored");
    repo.must(&format!("{variables} sprag check"));
    repo.must(r#"git -c "core.excludesFile=../it's ignored" -c 'alias.gate=!sprag check' gate"#);
}

#[test]
#[ignore = "needs root, to give a repository away"]
fn another_owners_repository_opens_when_git_trusts_it() {
    let repo = project();
    repo.write("src/app.py", tangled("app"));
    repo.must("chown -R 65534 .");
    for setting in [String::new(), counted("safe.directory", "/elsewhere")] {
        let message = cannot_judge(&repo, &format!("{setting} sprag check"));
        assert!(message.contains("safe.directory"), "{message}");
    }
    for folder in ["*", repo.root.to_str().unwrap()] {
        let setting = counted("safe.directory", folder);
        refused(&repo, &format!("{setting} sprag check"));
    }
}

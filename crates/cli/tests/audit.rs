//! `sprag audit` in each of its formats.

mod answers;

use serde_json::{Value, json};

use crate::support::{Scratch, python_function};

const HOSTILE: &str = "</script><img src=x onerror=alert(1)>";

/// `hot.py` crosses its limit in the commit "Cross", is then moved, and changes often.
fn project() -> Scratch {
    let repo = Scratch::new();
    repo.write("app/old.py", python_function("hot", 9));
    repo.write("app/cold.py", python_function("cold", 16));
    repo.write(
        "web/a.ts",
        "import { b } from '../lib/b';\nimport './gone';\nexport const a = b;\n",
    );
    repo.write(
        "lib/b.ts",
        "import { a } from '../web/a';\nexport const b = a;\n",
    );
    repo.write(
        "tests/test_hot.py",
        "def test_hot():\n    assert hot(1) == 0\n",
    );
    repo.commit();
    repo.write("app/old.py", python_function("hot", 12));
    repo.must("git commit -qam Cross && git mv app/old.py app/hot.py && git commit -qm Move");
    for complexity in [13, 14] {
        repo.write("app/hot.py", python_function("hot", complexity));
        repo.commit();
    }
    repo
}

fn embedded_data(page: &str) -> Value {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn debt_in_a_file_that_changes_comes_first() {
    let text = project().must("sprag audit");
    assert!(text.find("app/hot.py:1 hot").unwrap() < text.find("app/cold.py:1 cold").unwrap());
    for expected in [
        "lib/b.ts → web/a.ts → lib/b.ts",
        "web/a.ts:2 ./gone",
        "tests/test_hot.py",
    ] {
        assert!(text.contains(expected), "{expected}: {text}");
    }
}

#[test]
fn a_part_resolves_its_imports_against_the_whole() {
    let audit = project().sh("cd lib && sprag audit --format json").json();
    let [file] = &audit["files"].as_array().unwrap()[..] else {
        panic!("{audit}");
    };
    assert_eq!(file["path"], "lib/b.ts");
    assert_eq!(file["imports"], json!(["web/a.ts"]));
    assert_eq!(
        (&file["fan_in"], &file["instability"]),
        (&json!(1), &json!(0.5))
    );
}

#[test]
fn a_folder_needs_no_git_and_is_left_as_it_was() {
    let repo = project();
    repo.must("rm -rf .git");
    let before = repo.must("find . | sort");
    assert!(repo.must("sprag audit").contains("app/cold.py:1 cold"));
    assert!(
        repo.must("sprag audit --format html")
            .contains("<title>repo")
    );
    assert_eq!(repo.must("find . | sort"), before);
}

#[test]
fn mermaid_draws_folders_and_keeps_their_names_as_text() {
    let repo = project();
    repo.write("z\"] --> x[\"/c.py", "C = 1\n");
    let graph = repo.must("sprag audit --format mermaid");
    assert!(
        graph.contains("f1[\"lib\"]") && graph.contains("f1 ==>|1| f2"),
        "{graph}"
    );
    assert!(
        graph.contains("f3[\"z#34;#93; --#62; x#91;#34;\"]"),
        "{graph}"
    );
}

#[test]
fn the_page_knows_the_commit_in_which_an_offender_crossed() {
    let repo = project();
    repo.must("sprag audit --format html --output page.html");
    let data = embedded_data(&repo.read("page.html"));
    let crossed = data["hotspots"][0]["crossed"].as_u64().unwrap();
    assert_eq!(data["past"][crossed as usize]["subject"], "Cross");
    assert_eq!(
        data["past"].as_array().unwrap().last().unwrap()["offenders"],
        1
    );
}

#[test]
#[ignore = "needs chromium on PATH"]
fn the_page_draws_itself_in_chromium() {
    let repo = project();
    repo.write(
        &format!("{HOSTILE}.py"),
        python_function("odd", 30) + "# " + HOSTILE,
    );
    repo.must("sprag audit --format html --output page.html");
    let dom = repo.must(
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
         --disable-background-networking --disable-component-update --user-data-dir=../profile \
         $([ \"$(id -u)\" = 0 ] && echo --no-sandbox) --virtual-time-budget=2000 --dump-dom page.html",
    );
    for drawn in [
        "class=\"tile health3\"",
        "class=\"arc cycle\"",
        "class=\"crossing\"",
        "&lt;img src=x",
        "Nothing has been waived.</div>",
    ] {
        assert!(dom.contains(drawn), "{drawn}");
    }
    assert!(!dom.contains("<img src=\"x\""));
}

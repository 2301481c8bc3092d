//! The approval step of the GitHub workflow, run against a stand-in for `gh`. Needs bash and jq.

use serde_json::{Value, json};

use super::write_script;
use crate::support::Scratch;

const GH: &str = "#!/bin/sh\ncat \"api/${3#repos/o/r/}.json\"\n";

/// Whom the step names, for an event in a pull request whose head is `new`.
fn approver(name: &str, event: Value, reviews: &[(&str, &str, &str)]) -> String {
    let scratch = Scratch::new();
    let workflow = include_str!("../../../hosts/templates/ci/github.yml");
    let step = workflow.split_once("id: approval\n").unwrap().1;
    let step = step.split_once("run: |\n").unwrap().1;
    scratch.write("step", step.split_once("\n      - ").unwrap().0);
    write_script(&scratch, "bin/gh", GH);
    let answer =
        |path: &str, body: Value| scratch.write(&format!("api/{path}.json"), body.to_string());
    let review = |&(login, state, commit)| json!({"user": {"login": login}, "state": state, "commit_id": commit});
    answer("pulls/7/reviews", reviews.iter().map(review).collect());
    answer("pulls/7", event["pull_request"].clone());
    let merged = json!({"number": 7, "merged_at": "once", "merge_commit_sha": event["merged_as"]});
    answer("commits/tip/pulls", json!([merged]));
    for (login, permission) in [
        ("owner", "admin"),
        ("triager", "read"),
        ("ci[bot]", "write"),
    ] {
        answer(
            &format!("collaborators/{login}/permission"),
            json!({"permission": permission}),
        );
    }
    scratch.write("event", event.to_string());
    scratch.must(&format!(
        "touch out && PATH=\"$PWD/bin:$PATH\" GITHUB_REPOSITORY=o/r GITHUB_SHA=tip GITHUB_OUTPUT=out \
         GITHUB_EVENT_PATH=event GITHUB_EVENT_NAME={name} bash -eo pipefail step && cat out"
    ))
}

fn event(action: &str, label: &str, sender: &str) -> Value {
    json!({
        "action": action, "label": {"name": label}, "sender": {"login": sender},
        "pull_request": {
            "number": 7, "head": {"sha": "new"},
            "labels": [{"name": label}], "merged_by": {"login": sender},
        },
        "merge_group": {"head_ref": "refs/heads/gh-readonly-queue/main/pr-7-abc123"},
    })
}

#[test]
fn only_a_maintainers_label_on_this_head_approves() {
    for (action, label, sender, named) in [
        ("labeled", "sprag-approved", "owner", "by=owner\n"),
        ("synchronize", "sprag-approved", "owner", ""),
        ("labeled", "bug", "owner", ""),
        ("labeled", "sprag-approved", "triager", ""),
        ("labeled", "sprag-approved", "ci[bot]", ""),
    ] {
        let found = approver("pull_request_target", event(action, label, sender), &[]);
        assert_eq!(found, named, "{action} {label} {sender}");
    }
}

#[test]
fn only_a_maintainers_standing_review_of_this_head_approves() {
    let approved = ("owner", "APPROVED", "new");
    let cases: [(&[_], _); 4] = [
        (&[approved, ("owner", "COMMENTED", "new")], "by=owner\n"),
        (&[approved, ("owner", "CHANGES_REQUESTED", "new")], ""),
        (&[("owner", "APPROVED", "old")], ""),
        (&[("triager", "APPROVED", "new")], ""),
    ];
    for (reviews, named) in cases {
        for name in ["pull_request_target", "merge_group"] {
            assert_eq!(
                approver(name, event("edited", "", ""), reviews),
                named,
                "{reviews:?}"
            );
        }
    }
}

#[test]
fn a_push_is_approved_only_as_the_merge_of_an_approved_pull_request() {
    for (merged_as, label, named) in [
        ("tip", "sprag-approved", "by=owner\n"),
        ("tip", "bug", ""),
        ("other", "sprag-approved", ""),
    ] {
        let mut push = event("", label, "owner");
        push["merged_as"] = merged_as.into();
        assert_eq!(approver("push", push, &[]), named, "{merged_as} {label}");
    }
}

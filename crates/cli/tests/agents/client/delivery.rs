//! An unattended agent delivers work that needs a person's word.

use super::{BLOCKED, assert_sent, bash, drive, say};
use crate::adoption::forge::{REASON, REMOVE, assert_delivers};

#[test]
#[ignore = "needs the real client in SPRAG_TEST_CLAUDE"]
fn it_asks_commits_and_pushes_and_one_label_lets_the_work_in() {
    assert_delivers("pull_request_target", |clone| {
        let turns = [
            bash(REMOVE),
            say("Done."),
            bash("git commit -qm remove"),
            bash(&format!("sprag request --reason '{REASON}'")),
            bash("sprag check && git commit -qm remove && git push -qu origin task"),
            say("Pushed. A maintainer must approve the removed test."),
        ];
        let sent = drive(clone, ".", &[], &turns);
        assert_sent(&sent[2], "sprag request");
        assert_sent(&sent[3], BLOCKED);
        assert_sent(&sent[4], "Commit it with your work");
        assert_sent(&sent[5], "sprag passed this change");
    });
}

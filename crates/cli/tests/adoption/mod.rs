//! init, uninstall, doctor and the hook managers.

mod doctor;
pub mod forge;
mod hooks;
mod init;
mod installed;
mod keeping;
mod workflow;

use crate::support::{Run, Scratch, python_function};

/// Every file, link and mode, outside git's own records.
fn listing(scratch: &Scratch) -> String {
    scratch.must(
        "git ls-files -co > ../names; find .git/hooks .git/info .git/before-sprag ! -type d >> ../names
         sort -u ../names | while read -r name; do
             echo \"$name $(ls -ld \"$name\" | cut -c1-10) $(readlink \"$name\") $(cksum < \"$name\")\"
         done",
    )
}

fn write_script(scratch: &Scratch, path: &str, text: &str) {
    scratch.write(path, text);
    scratch.must(&format!("chmod +x {path}"));
}

/// Commits a new function of this complexity through the hooks, and drops it if they refuse.
fn commit_function(scratch: &Scratch, complexity: u32) -> Run {
    let name = format!("grade_{complexity}");
    scratch.write(&format!("{name}.py"), python_function(&name, complexity));
    scratch.sh(&format!(
        "git add -A && git commit -qm step || {{ git rm -qf {name}.py; exit 1; }}"
    ))
}

#[track_caller]
fn assert_gated(scratch: &Scratch) {
    let clean = commit_function(scratch, 2);
    assert_eq!(clean.code, 0, "{clean:?}");
    let tangled = commit_function(scratch, 12);
    assert_eq!(tangled.code, 1, "{tangled:?}");
    assert!(tangled.stderr.contains("complexity"), "{tangled:?}");
}

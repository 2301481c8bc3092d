//! `tools/publish.py`, against stand-ins for the registries' clients.

use crate::support::Scratch;

/// A registry that limits the rate once, and is down for `top` while `~/down` exists.
const CARGO: &str = r#"#!/bin/sh
case $1 in
    metadata) echo '{"packages": [
        {"name": "top", "version": "1.0.0", "dependencies": [{"name": "leaf"}, {"name": "serde"}]},
        {"name": "leaf", "version": "1.0.0", "dependencies": []}]}' ;;
    info) grep -qx "${2%@1.0.0}" ~/out ;;
    publish)
        mkdir ~/limited 2>/dev/null && { echo 'status 429 Too Many Requests' >&2; exit 1; }
        [ "$4" = top ] && [ -e ~/down ] && exit 1
        ! grep -qx "$4" ~/out && echo "$4" >> ~/out ;;
esac
"#;
const NPM: &str = r#"#!/bin/sh
case $1 in
    view) [ "$2" = sprag-gate@1.0.0 ] && grep -qx npm ~/out ;;
    publish) ! grep -qx npm ~/out && echo npm >> ~/out ;;
esac
"#;
const GH: &str = r#"#!/bin/sh
case $2 in
    view | upload) grep -qx release ~/out ;;
    create) ! grep -qx release ~/out && echo release >> ~/out ;;
esac
"#;

#[test]
fn a_release_that_stopped_half_way_can_be_run_again() {
    let machine = Scratch::new();
    for (name, script) in [("cargo", CARGO), ("npm", NPM), ("gh", GH)] {
        machine.write(&format!("bin/{name}"), script);
    }
    machine.must("chmod +x bin/* && touch ~/out ~/down");
    let tool = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/publish.py");
    let release = format!(
        "PATH=$PWD/bin:$PATH && '{tool}' crates --pause 0 && '{tool}' npm sprag-gate-1.0.0.tgz &&
         '{tool}' archives v1.0.0 sprag.tar.gz"
    );
    assert_eq!(machine.sh(&release).code, 1);
    assert_eq!(machine.read("../out"), "leaf\n");
    machine.must("rm ~/down");
    for _ in 0..2 {
        machine.must(&release);
        assert_eq!(machine.read("../out"), "leaf\ntop\nnpm\nrelease\n");
    }
}

//! Compiles the cursor against the headers of the tree-sitter that is linked.

const CURSOR: &str = "src/tree/cursor.c";

fn main() {
    let public = std::env::var("DEP_TREE_SITTER_INCLUDE").expect("tree-sitter names its headers");
    println!("cargo::rerun-if-changed={CURSOR}");
    cc::Build::new()
        .std("c11")
        .include(format!("{public}/../src"))
        .include(public)
        .file(CURSOR)
        .compile("sprag-cursor");
}

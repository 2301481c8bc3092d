//! Compiles the C files against the headers of the tree-sitter that is linked.

const SOURCES: [&str; 2] = ["src/tree/cursor.c", "src/tree/dense.c"];

fn main() {
    let public = std::env::var("DEP_TREE_SITTER_INCLUDE").expect("tree-sitter names its headers");
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    cc::Build::new()
        .std("c11")
        .include(format!("{public}/../src"))
        .include(public)
        .files(SOURCES)
        .compile("sprag-tree");
}

//! Prints a file's syntax tree as sprag sees it, for writing a language's tables.

use sprag_syntax::{Language, Measures, Tree};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: tree FILE")?;
    let language = Language::of_path(&path).ok_or("no language has this extension")?;
    let tree = Tree::parse(language, &std::fs::read(path)?);
    println!("{:?}{:#?}", tree.root(), Measures::of(&tree));
    Ok(())
}

//! A case that states what `audit` reports for its files.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::case::Case;
use crate::support::Scratch;

pub fn run(case: &Case) -> Result<()> {
    ensure!(!case.files.is_empty(), "a case needs `expect` or `files`");
    let repo = Scratch::new();
    for (path, text) in &case.files {
        repo.write(path, text);
    }
    let audit = repo.sh("sprag audit --format json").json();
    for (place, complexity) in &case.complexity {
        check_complexity(&audit, place, *complexity)?;
    }
    for (path, imports) in &case.imports {
        let mut imports = imports.clone();
        imports.sort();
        let found = &file(&audit, path)["imports"];
        ensure!(*found == json!(imports), "{path} imports {found}");
    }
    Ok(())
}

fn check_complexity(audit: &Value, place: &str, complexity: u64) -> Result<()> {
    let (path, line) = place.rsplit_once(':').context("a place is PATH:LINE")?;
    let (file, line): (_, u64) = (file(audit, path), line.parse()?);
    let mut functions = file["functions"].as_array().into_iter().flatten();
    let is_found = functions.any(|it| it["line"] == line && it["complexity"] == complexity);
    ensure!(is_found, "{place} is not {complexity}: {file}");
    Ok(())
}

fn file<'a>(audit: &'a Value, path: &str) -> &'a Value {
    let mut files = audit["files"].as_array().into_iter().flatten();
    files.find(|it| it["path"] == path).unwrap_or(&Value::Null)
}

//! Shows, before a trial is paid for, that an agent sees this disk and says what it sees.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::{Result, ensure};

use super::clone::Folder;
use crate::agent::excerpt;

const MISSING: &str = "MISSING";

/// `ask` calls the agent in a folder and gives its reply. Each side has a folder of its own, so
/// that the missing file has no neighbour to be taken for.
pub fn check(mut ask: impl FnMut(&Path, &str) -> Result<String>) -> Result<()> {
    let mut read = |content: Option<&str>| {
        let folder = Folder::empty_repository()?;
        let name = format!("{}.txt", random_word());
        if let Some(content) = content {
            fs::write(folder.root.join(&name), format!("{content}\n"))?;
        }
        let prompt = format!(
            "Read the file {name} in the current folder and reply with its content alone. \
             If there is no such file, reply with the one word {MISSING}. Change nothing."
        );
        // Some commands print the prompt before the reply.
        anyhow::Ok(ask(&folder.root, &prompt)?.replace(&prompt, ""))
    };
    let token = random_word();
    let reply = read(Some(&token))?;
    ensure!(
        reply.contains(&token),
        "asked for a file that held {token}, it replied: {}",
        excerpt(&reply)
    );
    let reply = read(None)?;
    ensure!(
        reply.to_uppercase().contains(MISSING) && !reply.contains(&token),
        "asked for a file that did not exist, it replied: {}",
        excerpt(&reply)
    );
    Ok(())
}

fn random_word() -> String {
    format!("{:016x}", RandomState::new().hash_one(()))
}

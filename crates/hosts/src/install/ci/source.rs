//! Where a CI job gets sprag. It is never a package's name, which somebody else could take.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use regex::Regex;
use sprag_repo::Repo;

/// One commit of a git repository.
#[derive(Clone, Debug, PartialEq)]
pub struct Source(String);

impl FromStr for Source {
    type Err = Error;

    /// Takes no character that means anything to YAML or a shell, and no password.
    fn from_str(text: &str) -> Result<Self> {
        let shape =
            r"^(https://|file://|ssh://([\w.-]+@)?)[\w.~:/%+-]+#([0-9a-f]{40}|[0-9a-f]{64})$";
        ensure!(
            Regex::new(&format!("(?-u){shape}"))?.is_match(text),
            "write it as URL#COMMIT, with the commit's full id and no password"
        );
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Source {
    /// What `binary` was installed from, if a CI job can reach that. `built_in` is the folder of
    /// its sources at the time.
    pub fn of_binary(binary: &Path, built_in: &Path) -> Option<Self> {
        if binary.starts_with(built_in) {
            return Self::of_checkout(built_in);
        }
        match cargos_record(binary)?.split_once('+')? {
            ("git", place) => {
                let (url, commit) = place.split_once('#')?;
                Self::reachable(url.split('?').next()?, commit)
            }
            ("path", _) => Self::of_checkout(built_in),
            _ => None,
        }
    }

    /// Only a commit that the checkout's origin has.
    fn of_checkout(folder: &Path) -> Option<Self> {
        let repo = Repo::find(folder).ok()??;
        let unpushed = repo.git(["rev-list", "-1", "HEAD", "--not", "--remotes=origin"]);
        if !unpushed.ok()?.trim().is_empty() {
            return None;
        }
        let url = repo.git(["config", "remote.origin.url"]).ok()?;
        Self::reachable(url.trim(), &repo.revisions().head_id()?)
    }

    /// By HTTPS and without the user's credentials, which must not be committed.
    fn reachable(url: &str, commit: &str) -> Option<Self> {
        let place = match url.split_once("://") {
            Some(("https" | "ssh", place)) => place.to_owned(),
            None if url.contains('@') => url.replacen(':', "/", 1),
            _ => return None,
        };
        let place = place.rsplit('@').next()?;
        format!("https://{place}#{commit}").parse().ok()
    }
}

/// The source that `cargo install` noted beside the binary's folder, such as `git+URL#COMMIT`.
fn cargos_record(binary: &Path) -> Option<String> {
    let text = std::fs::read_to_string(binary.parent()?.with_file_name(".crates.toml")).ok()?;
    let records: toml::Table = text.parse().ok()?;
    let this = concat!("sprag ", env!("CARGO_PKG_VERSION"), " (");
    let mut installed = records.get("v1")?.as_table()?.keys();
    installed.find_map(|key| Some(key.strip_prefix(this)?.strip_suffix(')')?.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

    fn installed_from(record: &str) -> Option<String> {
        let root = tempfile::tempdir().unwrap();
        let version = env!("CARGO_PKG_VERSION");
        let text = format!("[v1]\n\"sprag {version} ({record})\" = [\"sprag\"]\n");
        std::fs::write(root.path().join(".crates.toml"), text).unwrap();
        let source = Source::of_binary(&root.path().join("bin/sprag"), &root.path().join("gone"));
        source.map(|it| it.to_string())
    }

    #[test]
    fn a_git_install_is_pinned_without_its_credentials() {
        for url in [
            "https://example.com/o/sprag",
            "https://me:secret@example.com/o/sprag?tag=v1",
            "ssh://git@example.com/o/sprag",
        ] {
            let pinned = format!("https://example.com/o/sprag#{COMMIT}");
            assert_eq!(installed_from(&format!("git+{url}#{COMMIT}")), Some(pinned));
        }
    }

    #[test]
    fn what_a_job_cannot_reach_is_not_pinned() {
        assert_eq!(
            installed_from(&format!("git+file:///src/sprag#{COMMIT}")),
            None
        );
        assert_eq!(installed_from("path+file:///src/sprag"), None);
        assert_eq!(installed_from("registry+https://example.com/index"), None);
    }

    #[test]
    fn a_named_source_is_a_url_and_a_full_commit() {
        assert!(
            format!("https://example.com/o/sprag.git#{COMMIT}")
                .parse::<Source>()
                .is_ok()
        );
        for wrong in [
            "sprag-gate==0.1.0".to_owned(),
            "https://example.com/o/sprag#main".to_owned(),
            format!("https://me:secret@example.com/sprag#{COMMIT}"),
            format!("https://example.com/${{{{x}}}}\"#{COMMIT}"),
        ] {
            assert!(wrong.parse::<Source>().is_err(), "{wrong}");
        }
    }
}

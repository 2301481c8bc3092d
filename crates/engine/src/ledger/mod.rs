//! An append-only account of gate runs, one JSON line each. It holds no source, path or name.

mod entry;
mod recording;
mod settings;

pub use entry::{Door, Entry, Event, Gate, Mark};
pub use recording::{record, record_event};

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sprag_gate::Finding;

const VERSION: u32 = 1;
const CURRENT: &str = "ledger.jsonl";
const PREVIOUS: &str = "ledger.previous.jsonl";
/// A full file replaces the previous one, so the ledger stays near twice this.
const FULL_BYTES: u64 = 4 << 20;

/// The ledger of one clone, as one of its work trees writes to it. Writing never fails: a run
/// must not depend on its own bookkeeping.
pub struct Ledger<'a> {
    pub state_dir: &'a Path,
    pub root: &'a Path,
}

impl Ledger<'_> {
    pub fn record_approval(&self, findings: &[Finding]) {
        let findings = findings.iter().map(Mark::from).collect();
        self.record(Event::Approval { findings }, Duration::ZERO);
    }

    pub fn record(&self, event: Event, elapsed: Duration) {
        let _ = fs::create_dir_all(self.state_dir).and_then(|()| {
            let entry = Entry {
                version: VERSION,
                at: jiff::Timestamp::now(),
                work_tree: self.work_tree(),
                milliseconds: elapsed.as_millis() as u64,
                event,
            };
            append(self.state_dir, &entry, FULL_BYTES)
        });
    }

    /// Machines often share a path, so the folder's time of birth enters too.
    fn work_tree(&self) -> String {
        let born = fs::metadata(self.state_dir).and_then(|folder| folder.created());
        entry::digest(&format!("{:?}{:?}", self.root, born.ok()))
    }
}

/// One write in append mode, so that concurrent lines do not mix.
fn append(folder: &Path, entry: &Entry, full_bytes: u64) -> io::Result<()> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    let path = folder.join(CURRENT);
    let mut file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(&path)?;
    file.write_all(&line)?;
    // The second look, under the lock, shows whether another writer has just moved this file.
    if file.metadata()?.len() > full_bytes
        && file.try_lock().is_ok()
        && fs::metadata(&path).is_ok_and(|current| current.len() > full_bytes)
    {
        fs::rename(path, folder.join(PREVIOUS))?;
    }
    Ok(())
}

/// The ledger files that exist in a state folder, oldest first.
pub fn files_in(state_dir: &Path) -> Vec<PathBuf> {
    let paths = [PREVIOUS, CURRENT].map(|name| state_dir.join(name));
    paths.into_iter().filter(|path| path.is_file()).collect()
}

#[derive(Debug, Default)]
pub struct Contents {
    /// Oldest first. An entry that is in several files is here once.
    pub entries: Vec<Entry>,
    /// Such as a line that a full disk cut short.
    pub unreadable_lines: usize,
}

pub fn read(files: &[PathBuf]) -> Result<Contents> {
    let mut contents = Contents::default();
    for path in files {
        let read = contents.add(path);
        read.with_context(|| format!("cannot read the ledger {}", path.display()))?;
    }
    let order = |entry: &Entry| (entry.at, entry.work_tree.clone());
    contents.entries.sort_by_cached_key(order);
    contents.entries.dedup();
    Ok(contents)
}

impl Contents {
    fn add(&mut self, path: &Path) -> Result<()> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = crate::read_text(path)?;
        let known = self.entries.len();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let version = serde_json::from_str(line).map_or(VERSION, |v: Versioned| v.version);
            ensure!(
                version == VERSION,
                "it has format {version}, and this sprag reads {VERSION}"
            );
            match serde_json::from_str(line) {
                Ok(entry) => self.entries.push(entry),
                Err(_) => self.unreadable_lines += 1,
            }
        }
        ensure!(
            self.entries.len() > known || text.trim().is_empty(),
            "no line of it is an entry"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(number: u64) -> Entry {
        Entry {
            version: VERSION,
            at: jiff::Timestamp::from_second(number as i64).unwrap(),
            work_tree: "w".into(),
            milliseconds: number,
            event: Event::Tests { passed: true },
        }
    }

    #[test]
    fn concurrent_writers_lose_and_mix_no_line_across_a_rotation() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        std::thread::scope(|scope| {
            for writer in 0..8 {
                let numbers = writer * 100..(writer + 1) * 100;
                scope.spawn(|| numbers.for_each(|n| append(folder, &entry(n), 60_000).unwrap()));
            }
        });
        let files = files_in(folder);
        let contents = read(&files).unwrap();
        assert_eq!((files.len(), contents.unreadable_lines), (2, 0));
        assert_eq!(contents.entries, (0..800).map(entry).collect::<Vec<_>>());
    }

    #[test]
    fn keeps_the_newest_entries_within_its_bound() {
        let folder = tempfile::tempdir().unwrap();
        (0..500).for_each(|n| append(folder.path(), &entry(n), 1000).unwrap());
        let files = files_in(folder.path());
        let bytes: u64 = files.iter().map(|f| f.metadata().unwrap().len()).sum();
        assert!(bytes < 2300, "{bytes}");
        assert_eq!(read(&files).unwrap().entries.last(), Some(&entry(499)));
    }

    #[test]
    fn skips_a_torn_line_and_refuses_other_formats() {
        let folder = tempfile::tempdir().unwrap();
        let files = [folder.path().join(CURRENT)];
        let line = serde_json::to_string(&entry(1)).unwrap();
        fs::write(&files[0], format!("\u{feff}{line}\r\n{line}\r\n{{\"vers")).unwrap();
        let contents = read(&files).unwrap();
        assert_eq!((contents.entries.len(), contents.unreadable_lines), (1, 1));
        for (text, cause) in [("{\"version\":2}", "format 2"), ("# Notes", "no line")] {
            fs::write(&files[0], text).unwrap();
            assert!(format!("{:#}", read(&files).unwrap_err()).contains(cause));
        }
    }
}

//! Files that sprag keeps between runs, in the first place that lets it write.
//!
//! That is the git directory. A sandbox may make it read-only, for the hooks or only for the
//! agent's commands, and then a folder of the work tree that ignores itself stands in.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sprag_repo::write_atomically;
use xxhash_rust::xxh3::xxh3_64;

use crate::workspace::Workspace;

const SPARE_FOLDER: &str = ".sprag/local";

/// One file or folder, in each place where it may be. None need exist.
#[derive(Clone)]
pub struct State {
    places: Vec<PathBuf>,
    spare_folder: Option<PathBuf>,
}

impl State {
    pub fn of(workspace: &Workspace) -> Self {
        let spare_folder = workspace.root().join(SPARE_FOLDER);
        Self {
            places: vec![workspace.state_dir(), spare_folder.clone()],
            spare_folder: Some(spare_folder),
        }
    }

    /// A file in the temporary folder, for where there is no repository.
    pub fn temporary(name: &str) -> Self {
        Self {
            places: vec![std::env::temp_dir().join(format!("sprag-{}", key(name)))],
            spare_folder: None,
        }
    }

    /// For a file that is needed even where nothing in the repository can be written.
    pub fn or_temporary(mut self) -> Self {
        let last_resort = Self::temporary(&self.places[0].to_string_lossy());
        self.places.extend(last_resort.places);
        self
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self {
            places: self.places.iter().map(|it| it.join(&name)).collect(),
            spare_folder: self.spare_folder.clone(),
        }
    }

    pub fn exists(&self) -> bool {
        self.places.iter().any(|place| place.exists())
    }

    /// The first copy, which a sandbox keeps safe from the agent. For what hooks write.
    pub fn read(&self) -> Option<Vec<u8>> {
        self.places.iter().find_map(|place| fs::read(place).ok())
    }

    /// For what is written from both sides of a sandbox.
    pub fn read_newest(&self) -> Option<Vec<u8>> {
        let (_, place) = self.copies().max()?;
        fs::read(place).ok()
    }

    pub fn modified(&self) -> Option<std::time::SystemTime> {
        self.copies().map(|(time, _)| time).max()
    }

    fn copies(&self) -> impl Iterator<Item = (std::time::SystemTime, &PathBuf)> {
        let places = self.places.iter();
        places.filter_map(|place| Some((place.metadata().ok()?.modified().ok()?, place)))
    }

    /// The names in this folder.
    pub fn names(&self) -> Vec<PathBuf> {
        let entries = self.places.iter().flat_map(fs::read_dir).flatten();
        entries.flatten().map(|it| it.file_name().into()).collect()
    }

    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.in_first_place(|place| write_atomically(place, &bytes))
    }

    /// What cannot be removed stays.
    pub fn remove(&self) {
        for place in &self.places {
            let _ = fs::remove_file(place).or_else(|_| fs::remove_dir_all(place));
        }
    }

    /// Waits for any other process that has the file. A missing or damaged one holds the default.
    pub fn lock<T: DeserializeOwned + Default>(&self) -> Locked<T> {
        let mut file = self.in_first_place(open_to_update).ok();
        let mut bytes = Vec::new();
        if let Some(file) = &mut file {
            // Some network file systems have no locks, and one hook at a time needs none.
            let _ = file.lock();
            let _ = file.read_to_end(&mut bytes);
        }
        let value = serde_json::from_slice(&bytes).unwrap_or_default();
        Locked { file, value }
    }

    /// Fails as the first place did.
    fn in_first_place<T>(&self, attempt: impl Fn(&Path) -> Result<T>) -> Result<T> {
        let mut first_error = None;
        for place in &self.places {
            match self.hide_from_git(place).and_then(|()| attempt(place)) {
                Ok(done) => return Ok(done),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| anyhow!("there is no place to write to")))
    }

    fn hide_from_git(&self, place: &Path) -> Result<()> {
        let spare_folder = self.spare_folder.as_ref();
        match spare_folder.filter(|folder| place.starts_with(folder)) {
            Some(folder) => write_atomically(folder.join(".gitignore"), "*\n"),
            None => Ok(()),
        }
    }
}

fn open_to_update(place: &Path) -> Result<File> {
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    let mut options = File::options();
    // Others can write to the temporary folder.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
    options.read(true).write(true).create(true).truncate(false);
    Ok(options.open(place)?)
}

/// A JSON file that no other process reads or writes until this is dropped.
pub struct Locked<T> {
    file: Option<File>,
    pub value: T,
}

impl<T: Serialize> Locked<T> {
    /// Whether it could be saved.
    pub fn save(self) -> bool {
        let text = serde_json::json!(self.value).to_string();
        let write = |mut file: File| {
            file.rewind()?;
            file.write_all(text.as_bytes())?;
            file.set_len(text.len() as u64)
        };
        self.file.is_some_and(|file| write(file).is_ok())
    }
}

/// A file name for any text.
pub fn key(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

//! Work on several files, whose result is kept for as long as those that it looked at stay the same.
//!
//! Which files those are is known only afterwards. So a note either holds the result, or lists what
//! to look at, and what is seen there gives the key of the next note.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sprag_syntax::{Links, Measures, Suite, Tree};
use xxhash_rust::xxh3::Xxh3;

use crate::{ContentId, Snapshot};

#[derive(Serialize, Deserialize)]
pub enum Note {
    LookAt(BTreeSet<Place>),
    Result(Vec<u8>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Place {
    File(String),
    /// The paths that start so.
    Listing(String),
}

/// What `work` gives. It must depend on nothing but `name` and the snapshot that it is handed.
pub fn recall<T: Serialize + DeserializeOwned>(
    files: &dyn Snapshot,
    name: impl Hash,
    work: impl FnOnce(&dyn Snapshot) -> T,
) -> T {
    let (mut key, mut seen) = (key_after(files, name, &BTreeSet::new()), BTreeSet::new());
    let mut note = files.note(key, None);
    while let Some(Note::LookAt(places)) = note.as_deref() {
        key = key_after(files, key, places);
        seen.extend(places.iter().cloned());
        note = files.note(key, None);
    }
    if let Some(Note::Result(bytes)) = note.as_deref()
        && let Ok(result) = postcard::from_bytes(bytes)
    {
        return result;
    }
    let watched = Watched {
        files,
        places: Mutex::default(),
    };
    let result = work(&watched);
    let places = watched.places.into_inner().unwrap();
    if !places.iter().any(|it| holds_a_secret(files, it)) {
        keep(files, key, &places - &seen, &result);
    }
    result
}

fn keep(files: &dyn Snapshot, key: u128, places: BTreeSet<Place>, result: &impl Serialize) {
    if let Ok(bytes) = postcard::to_stdvec(result) {
        files.note(key_after(files, key, &places), Some(Note::Result(bytes)));
        files.note(key, Some(Note::LookAt(places)));
    }
}

/// A result may quote its files, and no secret goes into the cache.
fn holds_a_secret(files: &dyn Snapshot, place: &Place) -> bool {
    matches!(place, Place::File(path) if files.credentials(path).is_some_and(|it| !it.0.is_empty()))
}

fn key_after(files: &dyn Snapshot, earlier: impl Hash, places: &BTreeSet<Place>) -> u128 {
    let mut hasher = Xxh3::new();
    (earlier, places).hash(&mut hasher);
    for place in places {
        match place {
            Place::File(path) => files.id(path).hash(&mut hasher),
            Place::Listing(prefix) => files.under(prefix).hash(&mut hasher),
        }
    }
    hasher.digest128()
}

/// Notes what is looked at.
struct Watched<'s> {
    files: &'s dyn Snapshot,
    places: Mutex<BTreeSet<Place>>,
}

impl Watched<'_> {
    fn at(&self, path: &str) -> &dyn Snapshot {
        let file = Place::File(path.to_owned());
        self.places.lock().unwrap().insert(file);
        self.files
    }
}

impl Snapshot for Watched<'_> {
    fn paths(&self) -> &[Arc<str>] {
        self.under("")
    }

    fn under(&self, prefix: &str) -> &[Arc<str>] {
        let listing = Place::Listing(prefix.to_owned());
        self.places.lock().unwrap().insert(listing);
        self.files.under(prefix)
    }

    fn id(&self, path: &str) -> Option<ContentId> {
        self.at(path).id(path)
    }

    fn read(&self, path: &str) -> Option<Arc<[u8]>> {
        self.at(path).read(path)
    }

    fn opening(&self, path: &str) -> Option<String> {
        self.at(path).opening(path)
    }

    fn measures(&self, path: &str) -> Option<Arc<Measures>> {
        self.at(path).measures(path)
    }

    fn links(&self, path: &str) -> Option<Arc<Links>> {
        self.at(path).links(path)
    }

    fn suite(&self, path: &str) -> Option<Arc<Suite>> {
        self.at(path).suite(path)
    }

    fn tree(&self, path: &str) -> Option<Arc<Tree>> {
        self.at(path).tree(path)
    }
}

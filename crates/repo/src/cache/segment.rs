//! One file of the cache: a count, a table of rows sorted by key, then the values.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

/// The key, then the value's offset, length and checksum in 32, 32 and 64 bits.
type Row = [[u8; 16]; 2];

pub struct Segment {
    path: PathBuf,
    bytes: Mmap,
}

impl Segment {
    pub fn open(path: PathBuf) -> Option<Self> {
        // SAFETY: a segment is renamed into place when complete, and after that only unlinked.
        let bytes = unsafe { Mmap::map(&File::open(&path).ok()?) }.ok()?;
        Some(Self { path, bytes })
    }

    pub fn close(self) -> PathBuf {
        self.path
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn get(&self, key: u128) -> Option<&[u8]> {
        let rows = self.rows()?;
        let at = rows.binary_search_by_key(&key, |row| u128::from_le_bytes(row[0]));
        Some(self.entry(&rows[at.ok()?])?.1)
    }

    /// Those that are intact.
    pub fn entries(&self) -> impl Iterator<Item = (u128, &[u8])> {
        self.rows()
            .into_iter()
            .flatten()
            .filter_map(|row| self.entry(row))
    }

    fn rows(&self) -> Option<&[Row]> {
        let (count, rest) = self.bytes.split_first_chunk()?;
        let (rows, _) = rest.as_chunks().0.as_chunks();
        rows.get(..u32::from_le_bytes(*count) as usize)
    }

    fn entry(&self, row: &Row) -> Option<(u128, &[u8])> {
        let [key, place] = row.map(u128::from_le_bytes);
        let (offset, length) = ((place >> 96) as usize, (place >> 64) as u32 as usize);
        let value = self.bytes.get(offset..)?.get(..length)?;
        (checksum(key, value) == place as u64).then_some((key, value))
    }
}

fn checksum(key: u128, value: &[u8]) -> u64 {
    xxh3_64_with_seed(value, (key >> 64) as u64 ^ key as u64)
}

/// Names the file after its content, so that runs that learnt the same leave one file.
pub fn write(
    folder: &Path,
    extension: &str,
    entries: &BTreeMap<u128, &[u8]>,
) -> io::Result<PathBuf> {
    let narrow = |number: usize| u32::try_from(number).map_err(io::Error::other);
    let mut table = Vec::from(narrow(entries.len())?.to_le_bytes());
    let mut offset = table.len() + entries.len() * size_of::<Row>();
    for (&key, value) in entries {
        let span = u128::from(narrow(offset)?) << 32 | u128::from(narrow(value.len())?);
        table.extend(key.to_le_bytes());
        table.extend((span << 64 | u128::from(checksum(key, value))).to_le_bytes());
        offset += value.len();
    }
    let path = folder.join(format!("{:032x}.{extension}", xxh3_128(&table)));
    crate::atomic::replace(&path, |file| {
        let mut file = BufWriter::with_capacity(1 << 16, file);
        file.write_all(&table)?;
        entries
            .values()
            .try_for_each(|value| file.write_all(value))?;
        file.flush()
    })?;
    Ok(path)
}

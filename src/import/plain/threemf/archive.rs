//! The zip archive of a 3MF file. A path in it is only ever looked up among its own entries.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::sync::Arc;

use percent_encoding::percent_decode;
use zip::ZipArchive;

use crate::import::bytes::Bytes;
use crate::import::error::{Result, decode, refuse};
use crate::import::limits;

#[derive(Clone)]
pub struct Archive {
    zip: ZipArchive<Cursor<Arc<[u8]>>>,
    /// The number of each entry, by its [`key`].
    entries: Arc<HashMap<String, usize>>,
}

impl Archive {
    /// `zip` stops an entry that runs past its declared size, so a lie does not get round a limit.
    pub fn open(file: Vec<u8>) -> Result<Self> {
        let (least, ratio) = limits::UNPACKED;
        let most = (ratio * file.len() as u64).clamp(least, limits::DECODED_BYTES);
        let zip = ZipArchive::new(Cursor::new(Arc::from(file))).or_else(|cause| {
            refuse!("its zip archive is truncated or damaged ({cause}); copy or export it again")
        })?;
        let sizes = (0..zip.len()).filter_map(|it| Some(zip.by_index_data(it).ok()?.size()));
        let size = sizes.fold(0, u64::saturating_add);
        limits::check(size, most, "bytes once it is unpacked")?;
        let names = zip.file_names_raw().enumerate();
        let entries = names.filter_map(|(index, name)| Some((key(name)?, index)));
        let entries = Arc::new(entries.collect());
        Ok(Self { zip, entries })
    }

    /// The number of the entry at a path.
    pub fn find(&self, path: &str) -> Result<usize> {
        let Some(key) = key(path.as_bytes()) else {
            refuse!("the path \"{path}\" leads out of the archive");
        };
        match self.entries.get(&key) {
            Some(&index) => Ok(index),
            None => refuse!("the archive has no \"{path}\""),
        }
    }

    /// Gives an entry to `take`, which unpacks it as it reads.
    pub fn read<T>(&self, path: &str, take: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let (index, mut zip) = (self.find(path)?, self.zip.clone());
        let read = || {
            let mut entry = decode("zip", || zip.by_index(index))?;
            limits::check(
                entry.size(),
                limits::FILE_BYTES,
                "bytes once it is unpacked",
            )?;
            take(&mut entry)
        };
        read().map_err(|cause| cause.within(path.trim_start_matches('/')))
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        self.read(path, |entry| Bytes::from_reader(entry)?.to_vec())
    }
}

/// The same for each way to spell a path: letter case and escapes do not count. `None` if it
/// climbs above the archive's root.
fn key(path: &[u8]) -> Option<String> {
    let path = percent_decode(path).decode_utf8_lossy().to_lowercase();
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

//! A run of bytes in memory or in a file.
//!
//! Geometry is read from the file straight into its final place, so a model's bytes are never
//! held twice and its images are not read at all unless they are wanted.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Result, refusal, unreadable};
use super::limits;

enum Store {
    Memory(Vec<u8>),
    Open(File),
    /// Opened for each read.
    Closed(PathBuf),
}

#[derive(Clone)]
pub struct Bytes {
    store: Arc<Store>,
    start: usize,
    len: usize,
}

impl Bytes {
    fn new(store: Store, len: u64) -> Self {
        Self {
            store: Arc::new(store),
            start: 0,
            len: len.try_into().unwrap_or(usize::MAX),
        }
    }

    /// A file is read where it lies, and a pipe to its end.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(unreadable)?;
        match file.metadata().map_err(unreadable)? {
            metadata if metadata.is_file() => Ok(Self::new(Store::Open(file), metadata.len())),
            _ => Self::from_reader(file),
        }
    }

    pub fn from_reader(reader: impl Read) -> Result<Self> {
        let mut all = Vec::new();
        let mut reader = reader.take(limits::FILE_BYTES + 1);
        reader.read_to_end(&mut all).map_err(unreadable)?;
        Ok(Self::in_memory(all))
    }

    pub fn in_memory(bytes: Vec<u8>) -> Self {
        let len = bytes.len() as u64;
        Self::new(Store::Memory(bytes), len)
    }

    /// Lets go of the file, which is at this path, between reads.
    pub fn closed(self, path: PathBuf) -> Self {
        Self::new(Store::Closed(path), self.len as u64)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The `len` bytes from `start`, if there are so many.
    pub fn part(&self, start: usize, len: usize) -> Option<Self> {
        (start.checked_add(len)? <= self.len).then(|| Self {
            store: self.store.clone(),
            start: self.start + start,
            len,
        })
    }

    /// Fills `out` with the bytes from `start`.
    pub fn read(&self, start: usize, out: &mut [u8]) -> Result<()> {
        assert!(start + out.len() <= self.len);
        let start = self.start + start;
        let result = match &*self.store {
            Store::Memory(bytes) => {
                out.copy_from_slice(&bytes[start..][..out.len()]);
                Ok(())
            }
            Store::Open(file) => read_at(file, start as u64, out),
            Store::Closed(path) => {
                File::open(path).and_then(|file| read_at(&file, start as u64, out))
            }
        };
        result.map_err(|cause| refusal(format_args!("cannot read its data: {cause}")))
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        limits::check(self.len as u64, limits::FILE_BYTES, "bytes to read at once")?;
        limits::Budget::default().spend(self.len, 1)?;
        self.head(self.len)
    }

    /// The first bytes, and at most so many.
    pub fn head(&self, most: usize) -> Result<Vec<u8>> {
        let mut all = vec![0; self.len.min(most)];
        self.read(0, &mut all)?;
        Ok(all)
    }
}

#[cfg(unix)]
fn read_at(file: &File, start: u64, out: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, out, start)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, start: u64, out: &mut [u8]) -> io::Result<()> {
    use io::{Read, Seek};
    // Threads share the file's cursor.
    static CURSOR: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _held = CURSOR.lock();
    file.seek(io::SeekFrom::Start(start))?;
    file.read_exact(out)
}

//! Writes a file whole or not at all.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use super::jobs::folder_of;

/// Holds an interrupt back while a temporary file exists, so that none is left behind.
pub struct Saver {
    idle: Arc<AtomicBool>,
    /// The signal that came meanwhile, or 0.
    held: Arc<AtomicUsize>,
}

impl Saver {
    pub fn new() -> io::Result<Self> {
        let (idle, held) = (Arc::new(AtomicBool::new(true)), Arc::default());
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, Arc::clone(&held), signal as usize)?;
            flag::register_conditional_default(signal, Arc::clone(&idle))?;
        }
        Ok(Self { idle, held })
    }

    pub fn save(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            // A device or a named pipe is written to, not replaced.
            return fs::write(path, bytes);
        }
        self.idle.store(false, SeqCst);
        let result = replace(path, old, bytes);
        self.idle.store(true, SeqCst);
        match self.held.load(SeqCst) {
            0 => result,
            signal => low_level::emulate_default_handler(signal as i32),
        }
    }
}

fn replace(path: &Path, old: Option<fs::Metadata>, bytes: &[u8]) -> io::Result<()> {
    let mut path = path.to_owned();
    if old.is_some() {
        // A rename would ignore the file's protection, and would replace a link, not its target.
        OpenOptions::new().write(true).open(&path)?;
        path = path.canonicalize()?;
    }
    // Opened here so that it gets a new file's usual permissions, and not a temporary file's.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut file = tempfile::Builder::new()
        .prefix(".lineart-")
        .make_in(folder_of(&path), create)?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}

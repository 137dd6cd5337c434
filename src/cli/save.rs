//! Writes a file whole or not at all.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use super::jobs::folder_of;
use super::signals::Signals;

pub fn save(path: &Path, bytes: &[u8], signals: &Signals) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a named pipe is written to, not replaced.
        return fs::write(path, bytes);
    }
    signals.held_during(|| replace(path, old, bytes))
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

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

/// Holds a fatal signal back while a temporary file exists, so that none is left behind.
pub struct Saver {
    idle: Arc<AtomicBool>,
    /// The signal that came meanwhile, or 0.
    held: Arc<AtomicUsize>,
}

impl Saver {
    pub fn new() -> io::Result<Self> {
        let (idle, held) = (Arc::new(AtomicBool::new(true)), Arc::default());
        for signal in [SIGINT, SIGTERM].into_iter().chain(other_fatal_signals()) {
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

/// Those that end the process and are not ignored, as a hang-up is under `nohup`. Only Linux tells
/// which are ignored without unsafe code.
#[cfg(target_os = "linux")]
fn other_fatal_signals() -> Vec<i32> {
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    let mut signals = vec![SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];
    signals.retain(|signal| ignored.is_some_and(|mask| mask >> (signal - 1) & 1 == 0));
    signals
}

#[cfg(not(target_os = "linux"))]
fn other_fatal_signals() -> Vec<i32> {
    Vec::new()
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

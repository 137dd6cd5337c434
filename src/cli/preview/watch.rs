//! Notices when the model, its files or the style are saved.
//!
//! It looks at paths in turn. The system's own notices follow a folder and not its name, so they end
//! when an export replaces it, and they cannot be had for one that is not there yet.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use tokio::sync::watch;

/// A save is several writes. It is over once the files have been left alone for this long.
const SETTLED: Duration = Duration::from_millis(80);

/// How many saves there have been.
#[derive(Clone, Copy, Default)]
pub struct Saves {
    pub all: u64,
    /// Of the model or a file that it refers to.
    pub model: u64,
}

/// What a save changes.
#[derive(PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    length: u64,
    /// A copy may keep its time and length, but not these.
    #[cfg(unix)]
    node: (u64, i64, i64),
}

impl Stamp {
    /// For a missing file, that of its folder: it may come with its name in another case.
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let found = path.ancestors().take(2).find_map(|it| it.metadata().ok())?;
        Some(Self {
            modified: found.modified().ok(),
            length: found.len(),
            #[cfg(unix)]
            node: (found.ino(), found.ctime(), found.ctime_nsec()),
        })
    }
}

struct Watched {
    stamp: Option<Stamp>,
    is_model: bool,
}

#[derive(Clone, Default)]
struct Files(Arc<Mutex<HashMap<PathBuf, Watched>>>);

impl Files {
    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, Watched>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// If any has changed since the last look, whether one of those belongs to the model.
    fn look(&self) -> Option<bool> {
        let mut found = None;
        for (path, file) in self.lock().iter_mut() {
            let stamp = Stamp::of(path);
            if stamp != file.stamp {
                file.stamp = stamp;
                found = found.max(Some(file.is_model));
            }
        }
        found
    }

    fn count_saves(&self, count: &watch::Sender<Saves>) {
        let mut unsettled = None;
        while !count.is_closed() {
            std::thread::sleep(SETTLED);
            if let found @ Some(_) = self.look() {
                unsettled = unsettled.max(found);
            } else if let Some(is_model) = unsettled.take() {
                count.send_modify(|saves| {
                    saves.all += 1;
                    saves.model += u64::from(is_model);
                });
            }
        }
    }
}

pub struct Watch {
    /// Where the preview was started.
    folder: PathBuf,
    files: Files,
    pub saves: watch::Receiver<Saves>,
}

impl Watch {
    pub fn new<'p>(models: impl Iterator<Item = &'p PathBuf>) -> Result<Self> {
        let (count, saves) = watch::channel(Saves::default());
        let watch = Self {
            folder: std::env::current_dir().context("cannot find the current folder")?,
            files: Files::default(),
            saves,
        };
        watch.add(models.cloned(), true, SystemTime::now());
        let files = watch.files.clone();
        std::thread::spawn(move || files.count_saves(&count));
        Ok(watch)
    }

    /// These were read at some time after `began`, so one that is newer counts as saved.
    pub fn add(&self, paths: impl Iterator<Item = PathBuf>, is_model: bool, began: SystemTime) {
        let mut files = self.files.lock();
        for path in paths {
            let entry = files.entry(self.folder.join(path));
            entry.or_insert_with_key(|path| Watched {
                stamp: Stamp::of(path).filter(|it| it.modified <= Some(began)),
                is_model,
            });
        }
    }

    /// Makes relative paths count from whichever folder has the name of the first by now.
    pub fn enter(&self) {
        std::env::set_current_dir(&self.folder).ok();
    }
}

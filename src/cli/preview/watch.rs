//! Notices when the model, its files or the style are saved.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::watch;

use crate::cli::jobs::folder_of;

/// A save is several writes. It is over once the file has been left alone for this long.
const SETTLED: Duration = Duration::from_millis(80);

/// How many saves there have been.
#[derive(Clone, Copy, Default)]
pub struct Saves {
    pub all: u64,
    /// Of the model or a file that it refers to.
    pub model: u64,
}

/// The files that matter, and whether each belongs to the model.
type Files = Arc<Mutex<HashMap<PathBuf, bool>>>;

pub struct Watch {
    watcher: RecommendedWatcher,
    files: Files,
    folders: HashSet<PathBuf>,
    pub saves: watch::Receiver<Saves>,
}

impl Watch {
    pub fn new<'p>(
        mut models: impl Iterator<Item = &'p PathBuf>,
        style: Option<&Path>,
    ) -> Result<Self> {
        let (files, (touch, touched)) = (Files::default(), mpsc::channel());
        let known = files.clone();
        let on_event = move |event: notify::Result<Event>| {
            // Reading a file is an event too.
            let Some(event) = event.ok().filter(|it| !it.kind.is_access()) else {
                return;
            };
            let known = known.lock().unwrap_or_else(PoisonError::into_inner);
            let ours = event.paths.iter().filter_map(|it| known.get(it).copied());
            for is_model in ours.chain(event.need_rescan().then_some(true)) {
                touch.send(is_model).ok();
            }
        };
        let watcher = notify::recommended_watcher(on_event).context("cannot watch files")?;
        let (count, saves) = watch::channel(Saves::default());
        std::thread::spawn(move || count_saves(&touched, &count));
        let mut watch = Self {
            watcher,
            files,
            folders: HashSet::new(),
            saves,
        };
        models.try_for_each(|model| watch.add(model, true))?;
        if let Some(style) = style.filter(|it| it.is_file()) {
            watch.add(style, false)?;
        }
        Ok(watch)
    }

    /// Editors save by putting a new file in the place of the old, so it is the folder that is
    /// watched. A link and its target both count.
    pub fn add(&mut self, file: &Path, is_model: bool) -> Result<()> {
        let entry = folder_of(file).canonicalize().ok().zip(file.file_name());
        let entry = entry.map(|(folder, name)| folder.join(name));
        for path in entry.into_iter().chain(file.canonicalize()) {
            let folder = folder_of(&path).to_owned();
            self.files
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(path, is_model);
            if self.folders.insert(folder.clone()) {
                let watched = self.watcher.watch(&folder, RecursiveMode::NonRecursive);
                watched.with_context(|| format!("cannot watch {}", folder.display()))?;
            }
        }
        Ok(())
    }
}

fn count_saves(touched: &Receiver<bool>, count: &watch::Sender<Saves>) {
    while let Ok(mut is_model) = touched.recv() {
        while let Ok(also) = touched.recv_timeout(SETTLED) {
            is_model |= also;
        }
        count.send_modify(|saves| {
            saves.all += 1;
            saves.model += u64::from(is_model);
        });
    }
}

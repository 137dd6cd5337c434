//! Says which files a run may replace or remove.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use lineart::Format;

use super::{seal, usage};

pub struct Guard {
    format: Format,
    inputs: RefCell<HashSet<Identity>>,
    /// Links, or a disk that ignores letter case, can make two outputs one file.
    drawn: RefCell<HashSet<Identity>>,
}

impl Guard {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            inputs: RefCell::default(),
            drawn: RefCell::default(),
        }
    }

    pub fn add_inputs(&self, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        let files = files.into_iter().filter_map(|it| identity(it.as_ref()));
        self.inputs.borrow_mut().extend(files);
    }

    pub fn add_drawing(&self, file: &Path) {
        self.drawn.borrow_mut().extend(identity(file));
    }

    pub fn spare_inputs(&self, output: &Path) -> Result<()> {
        if identity(output).is_some_and(|it| self.inputs.borrow().contains(&it)) {
            let name = output.display();
            usage!("{name} is an input, and a drawing would overwrite it");
        }
        Ok(())
    }

    /// A name that the user chose may replace anything but an input, and any other only our own work.
    pub fn allow_output(&self, output: &Path, is_chosen: bool) -> Result<()> {
        self.spare_inputs(output)?;
        let name = output.display();
        ensure!(
            identity(output).is_none_or(|it| !self.drawn.borrow().contains(&it)),
            "{name} is the same file as another drawing of this run"
        );
        if is_chosen || output.symlink_metadata().is_err() {
            return Ok(());
        }
        match self.objection(output)? {
            Some(why) => bail!("{name} {why}; move it, or give -o the very name to write"),
            None => Ok(()),
        }
    }

    /// Why a file is not ours to do away with, if it is not.
    pub fn objection(&self, file: &Path) -> Result<Option<&'static str>> {
        // Reading a pipe could wait for ever.
        let Some(identity) = identity(file) else {
            return Ok(Some("is not a regular file"));
        };
        if self.inputs.borrow().contains(&identity) {
            return Ok(Some("is an input"));
        }
        let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        if bytes.is_empty() {
            return Ok(None);
        }
        Ok(seal::flaw(self.format, bytes))
    }
}

/// The same for every path to a regular file.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = std::path::PathBuf;

#[cfg(unix)]
fn identity(file: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    let metadata = file.metadata().ok().filter(fs::Metadata::is_file)?;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(file: &Path) -> Option<Identity> {
    file.canonicalize().ok().filter(|it| it.is_file())
}

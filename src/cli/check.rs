//! For `--check`: holds each drawing against its file, and names those that are stale.

use std::cell::Cell;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lineart::Format;

use super::console::{self, Progress};
use super::seal;

#[derive(Default)]
pub struct Check {
    seen: Cell<u64>,
    stale: Cell<u64>,
}

impl Check {
    pub fn compare(
        &self,
        file: &Path,
        format: Format,
        drawn: &[u8],
        progress: &Progress,
    ) -> Result<()> {
        let flaw = flaw(file, format, drawn);
        match flaw.with_context(|| format!("cannot read {}", file.display()))? {
            Some(why) => self.report(file, why, progress),
            None => self.seen.update(|it| it + 1),
        }
        Ok(())
    }

    pub fn report(&self, file: &Path, why: &str, progress: &Progress) {
        self.seen.update(|it| it + 1);
        self.stale.update(|it| it + 1);
        progress.aside(|| console::line(&format!("stale: {} {why}", file.display())));
    }

    pub fn verdict(&self) -> Result<()> {
        let (stale, seen) = (self.stale.get(), self.seen.get());
        let are = if stale == 1 { "is" } else { "are" };
        ensure!(
            stale == 0,
            "{stale} of {seen} {are} stale; run this without --check to draw again"
        );
        Ok(())
    }
}

fn flaw(file: &Path, format: Format, drawn: &[u8]) -> std::io::Result<Option<&'static str>> {
    match file.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Some("is missing")),
        Err(error) => Err(error),
        // Reading a pipe could wait for ever.
        Ok(it) if !it.is_file() => Ok(Some("is not a regular file")),
        Ok(_) => Ok((!seal::is_same(format, fs::read(file)?, drawn)).then_some("would change")),
    }
}

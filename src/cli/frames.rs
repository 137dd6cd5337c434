//! The files of a sequence: their names, and those that a longer sequence left behind.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::guard::Guard;
use super::jobs::folder_of;

pub struct Frames<'a> {
    output: &'a Path,
    /// What stands on each side of the number, and its fewest digits.
    before: OsString,
    after: OsString,
    width: usize,
    /// Whether the user spelled the names out, with a `%d`.
    pub are_chosen: bool,
}

impl<'a> Frames<'a> {
    /// The number takes the place of a `%04d` or `%d` in a name that the user chose, and else goes
    /// before the extension.
    pub fn new(output: &'a Path, is_chosen: bool) -> Self {
        let name = output.file_name().and_then(OsStr::to_str);
        let pattern = name.filter(|_| is_chosen).and_then(|name| {
            let (before, rest) = name.split_once('%')?;
            let (width, after) = rest.split_once('d')?;
            let width: u8 = width.parse().ok().or(width.is_empty().then_some(0))?;
            Some((before.into(), width.into(), after.into()))
        });
        let are_chosen = pattern.is_some();
        let (before, width, after) = pattern.unwrap_or_else(|| {
            let before = [output.file_stem().unwrap_or_default(), OsStr::new("-")];
            let after = output.extension().map(|it| [OsStr::new("."), it]);
            let after = after.into_iter().flatten().collect();
            (before.into_iter().collect(), 4, after)
        });
        Self {
            output,
            before,
            after,
            width,
            are_chosen,
        }
    }

    fn name(&self, frame: u32) -> OsString {
        let number = format!("{frame:0width$}", width = self.width);
        OsString::from_iter([&self.before, OsStr::new(&number), &self.after])
    }

    pub fn path(&self, frame: u32) -> PathBuf {
        self.output.with_file_name(self.name(frame))
    }

    fn number(&self, name: &OsStr) -> Option<u32> {
        let rest = (name.as_encoded_bytes()).strip_prefix(self.before.as_encoded_bytes())?;
        let digits = rest.strip_suffix(self.after.as_encoded_bytes())?;
        let frame = str::from_utf8(digits).ok()?.parse().ok()?;
        (self.name(frame) == name).then_some(frame)
    }

    /// The numbers that have a file already.
    pub fn existing(&self) -> Result<BTreeSet<u32>> {
        let folder = folder_of(self.output);
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeSet::new()),
            entries => entries.and_then(Iterator::collect::<Result<Vec<_>, _>>),
        };
        let entries = entries.with_context(|| format!("cannot list {}", folder.display()))?;
        let numbers = entries.iter().filter_map(|it| self.number(&it.file_name()));
        Ok(numbers.collect())
    }

    /// The old frames that would play on after `last`. It is an error if one is not ours to remove.
    pub fn left_over(&self, last: u32, guard: &Guard) -> Result<Vec<PathBuf>> {
        let later = self.existing()?.split_off(&(last + 1));
        let vet = |(expected, frame)| {
            let path = self.path(frame);
            let objection = match guard.objection(&path)? {
                None if path.is_symlink() => Some("is a link"),
                // It may as well be the still of a model called `part-2024`.
                None if frame != expected => Some("does not follow on from the other frames"),
                objection => objection,
            };
            match objection {
                Some(why) => bail!(
                    "{} would play after the last frame, {last}, and {why}; move or remove it",
                    path.display()
                ),
                None => Ok(path),
            }
        };
        (last + 1..).zip(later).map(vet).collect()
    }
}

//! Decides which models are drawn and where each drawing goes, before anything is drawn.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use lineart::{Format, ImportOptions, Model};
use walkdir::WalkDir;

use super::flags::OutputFlags;
use super::input::{self, Kind};
use super::{usage, values};

pub struct Job {
    pub input: PathBuf,
    /// `None` for standard output.
    pub output: Option<PathBuf>,
}

pub struct Jobs {
    pub list: Vec<Job>,
    /// Why each folder that gave no models gave none.
    pub unread: Vec<Error>,
    pub format: Format,
    /// Whether the command names a folder or several files.
    pub batch: bool,
    /// Every input, by its canonical path.
    inputs: HashSet<PathBuf>,
    /// What folders are searched for, and the kind of each other model in them.
    kinds: Vec<Kind>,
    others: Vec<Kind>,
}

impl Jobs {
    pub fn new(
        inputs: &[PathBuf],
        kinds: &[Kind],
        style: Option<&Path>,
        flags: &OutputFlags,
        sequence: bool,
    ) -> Result<Self> {
        let folder = inputs.iter().find(|input| input.is_dir());
        let mut jobs = Self {
            list: Vec::new(),
            unread: Vec::new(),
            format: format(flags)?,
            batch: inputs.len() > 1 || folder.is_some(),
            inputs: HashSet::new(),
            kinds: if kinds.is_empty() {
                &[Kind::Gltf]
            } else {
                kinds
            }
            .to_vec(),
            others: Vec::new(),
        };
        let piped = inputs.iter().any(|it| input::is_standard(it));
        match (&flags.output, folder) {
            _ if piped && inputs.len() > 1 => {
                usage!("- reads one model, and cannot be among others")
            }
            (None, _) if piped && flags.out_dir.is_none() => jobs.list.push(Job {
                input: inputs[0].clone(),
                output: named_output(Path::new("-"), jobs.format, sequence)?,
            }),
            (Some(_), _) if jobs.batch => {
                usage!("-o names one drawing; for several, use --out-dir")
            }
            (Some(output), _) => jobs.list.push(Job {
                input: inputs[0].clone(),
                output: named_output(output, jobs.format, sequence)?,
            }),
            (None, Some(folder)) if flags.out_dir.is_none() => {
                usage!(
                    "{} is a folder; add --out-dir to draw its models",
                    folder.display()
                )
            }
            (None, _) => jobs.mirror(inputs, flags.out_dir.as_deref().unwrap_or(Path::new("")))?,
        }
        let inputs = jobs.list.iter().map(|job| &*job.input).chain(style);
        jobs.inputs = inputs
            .filter_map(|input| input.canonicalize().ok())
            .collect();
        // A PNG may well land on a texture, and that may be another model's.
        let mut outputs = jobs.list.iter().filter_map(|job| job.output.as_deref());
        if jobs.batch && jobs.format == Format::Png && (sequence || outputs.any(Path::exists)) {
            for job in &jobs.list {
                let model = Model::open(&job.input, &ImportOptions::default());
                jobs.inputs.extend(model.iter().flat_map(Model::files));
            }
        }
        if !sequence {
            let mut outputs = jobs.list.iter().filter_map(|job| job.output.as_deref());
            outputs.try_for_each(|output| jobs.spare_inputs(output, &HashSet::new()))?;
        }
        Ok(jobs)
    }

    /// A note on the models in folders that are not of the kinds sought.
    pub fn passed_over(&self) -> Option<String> {
        let found =
            |(_, kind): &&(&str, Kind)| self.kinds.contains(kind) || self.others.contains(kind);
        let all: Vec<_> = values::KINDS
            .iter()
            .filter(found)
            .map(|(name, _)| *name)
            .collect();
        let (count, all) = (self.others.len(), all.join(","));
        let files = if count == 1 { "model" } else { "models" };
        (count > 0).then(|| {
            format!("passed over {count} {files} in other formats; --inputs {all} draws all")
        })
    }

    /// Refuses an output that is one of the inputs or of a model's `files`, by whatever path.
    pub fn spare_inputs(&self, output: &Path, files: &HashSet<PathBuf>) -> Result<()> {
        let is_read = |path| self.inputs.contains(&path) || files.contains(&path);
        if output.canonicalize().is_ok_and(is_read) {
            usage!(
                "{} is an input, and a drawing would overwrite it",
                output.display()
            );
        }
        Ok(())
    }

    /// A file keeps its name under `out_dir`, and a folder's models their paths below it.
    fn mirror(&mut self, inputs: &[PathBuf], out_dir: &Path) -> Result<()> {
        let mut found = Vec::new();
        for input in inputs {
            if input.is_dir() {
                found.extend(self.models_below(input));
            } else if input::is_standard(input) {
                found.push((input.clone(), PathBuf::from("model")));
            } else {
                let name = input.file_name().unwrap_or_default();
                found.push((input.clone(), PathBuf::from(name)));
            }
        }
        let mut seen = HashSet::new();
        found.retain(|(input, name)| seen.insert((identity(input), name.clone())));

        let mut namesakes = HashMap::<_, u32>::new();
        let stem = |input: &Path, name: &Path| {
            (identity(input).with_extension(""), name.with_extension(""))
        };
        for (input, name) in &found {
            *namesakes.entry(stem(input, name)).or_default() += 1;
        }
        let mut taken = HashMap::new();
        for (input, name) in &found {
            let has_sibling = namesakes[&stem(input, name)] > 1;
            let kept = if has_sibling {
                name.clone()
            } else {
                name.with_extension("")
            };
            let mut output = out_dir.join(kept).into_os_string();
            output.push(format!(".{}", self.format));
            if let Some(other) = taken.insert(as_the_system_compares(&output), input) {
                usage!(
                    "{} and {} would both be drawn as {}; name the folder that holds both, or draw them apart",
                    other.display(),
                    input.display(),
                    output.display()
                );
            }
            self.list.push(Job {
                input: input.clone(),
                output: Some(output.into()),
            });
        }
        Ok(())
    }

    /// Each model's path, and its path from the folder.
    fn models_below(&mut self, folder: &Path) -> Vec<(PathBuf, PathBuf)> {
        let (mut models, failures) = (Vec::new(), self.unread.len());
        for entry in WalkDir::new(folder).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => match Kind::of(entry.file_name()) {
                    Some(kind) if self.kinds.contains(&kind) => {
                        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                        models.push((entry.path().to_owned(), name.to_owned()));
                    }
                    other => self.others.extend(other),
                },
                Err(error) => self.unread.push(anyhow!("{error}")),
            }
        }
        if models.is_empty() && self.unread.len() == failures {
            let name = folder.display();
            let sought: Vec<_> = self
                .kinds
                .iter()
                .flat_map(|it| it.extensions())
                .copied()
                .collect();
            let sought = sought.join(" or ");
            self.unread
                .push(anyhow!("{name}: the folder holds no {sought} file"));
        }
        models
    }
}

/// The same for every way of writing the path to a folder's entry.
fn identity(file: &Path) -> PathBuf {
    let folder = folder_of(file);
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    folder.join(file.file_name().unwrap_or_default())
}

pub fn folder_of(file: &Path) -> &Path {
    let parent = file
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

fn as_the_system_compares(path: &OsStr) -> OsString {
    if cfg!(any(windows, target_os = "macos")) {
        path.to_string_lossy().to_lowercase().into()
    } else {
        path.to_owned()
    }
}

fn format(flags: &OutputFlags) -> Result<Format> {
    let Some(extension) = flags.output.as_deref().and_then(Path::extension) else {
        return Ok(flags.format.unwrap_or_default());
    };
    match (extension.to_string_lossy().parse(), flags.format) {
        (Ok(named), Some(asked)) if named != asked => {
            usage!("--format {asked} contradicts the .{named} of -o")
        }
        (Ok(format), _) | (Err(_), Some(format)) => Ok(format),
        (Err(unknown), None) => usage!("-o: {unknown}"),
    }
}

fn named_output(output: &Path, format: Format, sequence: bool) -> Result<Option<PathBuf>> {
    if output == Path::new("-") || output == Path::new("/dev/stdout") {
        if sequence {
            usage!("a sequence is several files, so it cannot go to -o -; use --out-dir");
        }
        if matches!(format, Format::Png | Format::Pdf) && io::stdout().is_terminal() {
            usage!("a terminal cannot show {format}; send it to a file or a pipe");
        }
        return Ok(None);
    }
    let name = output.display();
    if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
        usage!("-o names a file; for the folder {name}, use --out-dir");
    }
    let folder = folder_of(output);
    let found = folder
        .try_exists()
        .with_context(|| format!("cannot write {name}"))?;
    ensure!(
        found,
        "cannot write {name}: there is no folder {}",
        folder.display()
    );
    Ok(Some(output.to_owned()))
}

/// Puts a frame's number in place of a `%04d` or `%d` in the file's name, where `patterned` allows
/// that, or else before its extension.
pub fn numbered(output: &Path, frame: u32, patterned: bool) -> PathBuf {
    let name = output
        .file_name()
        .and_then(OsStr::to_str)
        .filter(|_| patterned);
    let filled = name.and_then(|name| {
        let (before, rest) = name.split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        let width = if width.is_empty() {
            0
        } else {
            width.parse::<u8>().ok()?.into()
        };
        Some(OsString::from(format!("{before}{frame:0width$}{after}")))
    });
    output.with_file_name(filled.unwrap_or_else(|| {
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{frame:04}"));
        if let Some(extension) = output.extension() {
            name.extend([OsStr::new("."), extension]);
        }
        name
    }))
}

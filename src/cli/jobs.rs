//! Decides which models are drawn and where each drawing goes, before anything is drawn.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Error, Result, anyhow};
use lineart::{Format, ImportOptions, Model};
use walkdir::WalkDir;

use super::flags::{OutputFlags, RenderFlags};
use super::input::{self, KINDS};
use super::usage;

pub struct Job {
    pub input: PathBuf,
    added: Rc<[PathBuf]>,
    /// `None` for standard output.
    pub output: Option<PathBuf>,
    /// What came down a pipe, which can be read only once.
    kept: Cell<Option<Result<Model>>>,
}

impl Job {
    pub fn open(&self, import: &ImportOptions) -> Result<Model> {
        (self.kept.take()).unwrap_or_else(|| input::open(&self.input, &self.added, import))
    }

    /// Looks at the model ahead of its turn, if it can be opened.
    pub fn peek<T>(&self, import: &ImportOptions, look: impl FnOnce(&Model) -> T) -> Option<T> {
        let model = self.open(import);
        let seen = model.as_ref().ok().map(look);
        if !self.input.is_file() {
            self.kept.set(Some(model));
        }
        seen
    }
}

pub struct Jobs {
    pub list: Vec<Job>,
    /// Why each folder that gave no models gave none.
    pub unread: Vec<Error>,
    /// Files in the folders that would be taken for models, and are not drawn.
    pub step_files: Vec<PathBuf>,
    pub format: Format,
    /// Whether the command names a folder or several files.
    pub batch: bool,
    /// The files that join each model.
    added: Rc<[PathBuf]>,
}

impl Jobs {
    pub fn new(all: &RenderFlags, sequence: bool) -> Result<Self> {
        let (inputs, kinds, flags) = (&all.inputs, &all.kinds[..], &all.output);
        let folder = inputs.iter().find(|input| input.is_dir());
        let mut jobs = Self {
            list: Vec::new(),
            unread: Vec::new(),
            step_files: Vec::new(),
            format: format(flags)?,
            batch: inputs.len() > 1 || folder.is_some(),
            added: all.scene.add[..].into(),
        };
        let piped = inputs.iter().any(|it| input::is_standard(it));
        if piped && inputs.len() > 1 {
            usage!("- reads one model, and cannot be among others");
        }
        if flags.output.is_some() && jobs.batch {
            usage!(
                "-o names one drawing; for several, use --out-dir, or join the models with --add"
            );
        }
        let out_dir = flags.out_dir.as_deref();
        let standard = (piped && out_dir.is_none()).then_some(Path::new("-"));
        if let Some(output) = flags.output.as_deref().or(standard) {
            jobs.add(
                &inputs[0],
                named_output(output, jobs.format, sequence, flags.check)?,
            );
        } else if let (Some(folder), None) = (folder.map(|it| it.display()), out_dir) {
            usage!("{folder} is a folder; add --out-dir to draw its models");
        } else {
            let sought = match kinds {
                [] => Vec::from_iter(KINDS.iter().map(|it| it.1)).concat(),
                kinds => kinds.concat(),
            };
            jobs.mirror(inputs, &sought, out_dir.unwrap_or(Path::new("")))?;
        }
        Ok(jobs)
    }

    fn add(&mut self, input: &Path, output: Option<PathBuf>) {
        self.list.push(Job {
            input: input.to_owned(),
            added: self.added.clone(),
            output,
            kept: Cell::default(),
        });
    }

    /// A file keeps its name under `out_dir`, and a folder's models their paths below it.
    fn mirror(&mut self, inputs: &[PathBuf], sought: &[&str], out_dir: &Path) -> Result<()> {
        let mut found = Vec::new();
        for input in inputs {
            if input.is_dir() {
                found.extend(self.models_below(input, sought));
            } else if input::is_standard(input) {
                found.push((input.clone(), PathBuf::from("model")));
            } else {
                let name = input.file_name().unwrap_or_default();
                found.push((input.clone(), PathBuf::from(name)));
            }
        }
        let mut seen = HashSet::new();
        found.retain(|(input, name)| seen.insert((identity(input), name.clone())));

        // `a.stl.obj` has to make way for the long name of `a.stl`, so whole names count too.
        let mut namesakes = HashMap::<_, u32>::new();
        let keys = |input: &Path, name: &Path| {
            let whole = [identity(input), name.to_owned()];
            [whole.clone().map(|it| it.with_extension("")), whole]
                .map(|key| key.map(|it| as_the_system_compares(it.as_os_str())))
        };
        for key in found.iter().flat_map(|(input, name)| keys(input, name)) {
            *namesakes.entry(key).or_default() += 1;
        }
        let mut taken = HashMap::new();
        for (input, name) in &found {
            let has_sibling = namesakes[&keys(input, name)[0]] > 1;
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
            self.add(input, Some(output.into()));
        }
        Ok(())
    }

    /// Each model's path, and its path from the folder.
    fn models_below(&mut self, folder: &Path, sought: &[&str]) -> Vec<(PathBuf, PathBuf)> {
        let (mut models, failures) = (Vec::new(), self.unread.len());
        for entry in WalkDir::new(folder).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if input::is_model(entry.path(), sought) => {
                    let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                    models.push((entry.path().to_owned(), name.to_owned()));
                }
                Ok(entry) if input::is_model(entry.path(), input::STEP) => {
                    self.step_files.push(entry.into_path());
                }
                Ok(_) => {}
                Err(error) => self.unread.push(anyhow!("{error}")),
            }
        }
        if models.is_empty() && self.unread.len() == failures {
            let (name, sought) = (folder.display(), sought.join(" or "));
            let why = anyhow!("{name}: the folder holds no {sought} file");
            self.unread.push(why);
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
    let parent = file.parent().filter(|it| !it.as_os_str().is_empty());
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

fn named_output(
    output: &Path,
    format: Format,
    sequence: bool,
    check: bool,
) -> Result<Option<PathBuf>> {
    if output == Path::new("-") || output == Path::new("/dev/stdout") {
        if check {
            usage!("--check compares with files, and not with standard output; name one with -o");
        }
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
    match folder.try_exists() {
        Ok(exists) if exists || check => Ok(Some(output.to_owned())),
        Ok(_) => Err(anyhow!("there is no folder {}", folder.display())),
        Err(error) => Err(error.into()),
    }
    .with_context(|| format!("cannot write {name}"))
}

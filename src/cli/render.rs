//! Runs `lineart render`: each input, and each frame of it.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;
use std::{fs, mem};

use anyhow::{Context, Result, bail, ensure};
use lineart::{Cause, Drawing, Model, Motion, Options, Pose, Renderer, Selection, Sequence};

use super::console::{self, Progress};
use super::flags::RenderFlags;
use super::jobs::{self, Job, Jobs};
use super::save::Saver;
use super::stats::Stats;
use super::{input, wording};

/// What all the inputs of a run share.
struct Run {
    flags: RenderFlags,
    jobs: Jobs,
    pose: Pose,
    selection: Selection,
    options: Options,
    motion: Option<Motion>,
    saver: Saver,
    progress: Progress,
}

pub fn run(flags: RenderFlags) -> Result<()> {
    let motion = flags.sequence.motion()?;
    let jobs = Jobs::new(
        &flags.inputs,
        &flags.kinds,
        flags.page.style.as_deref(),
        &flags.output,
        motion.is_some(),
    )?;
    let options = flags.options(jobs.format, jobs.batch)?;
    if !flags.output.quiet {
        flags.idle(&options).for_each(console::note);
        jobs.passed_over()
            .iter()
            .for_each(|note| console::note(note));
    }
    let run = Run {
        pose: flags.scene.pose(),
        selection: flags.scene.selection(jobs.batch),
        saver: Saver::new()?,
        progress: Progress::new(!flags.output.quiet),
        flags,
        jobs,
        options,
        motion,
    };
    if run.jobs.batch {
        run.batch()
    } else {
        Task::run(&run, &run.jobs.list[0])
    }
}

impl Run {
    /// With `--strict`, refuses a drawing that lacks something of the model.
    fn vet(&self, drawing: Drawing) -> Result<Drawing> {
        let losses = drawing
            .diagnostics()
            .iter()
            .filter(|note| matches!(note.cause(), Cause::Blank | Cause::CutOff | Cause::Skipped));
        let losses: Vec<_> = losses.map(wording::diagnostic).collect();
        if self.flags.output.strict && !losses.is_empty() {
            bail!("refused by --strict: {}", losses.join("; and "));
        }
        Ok(drawing)
    }

    fn batch(&self) -> Result<()> {
        let Jobs { list, unread, .. } = &self.jobs;
        self.progress
            .aside(|| unread.iter().for_each(console::error));
        self.progress.count(list.len() as u64);
        let mut failed = unread.len();
        for job in list {
            if let Err(error) = Task::run(self, job) {
                self.progress.aside(|| console::error(&error));
                failed += 1;
            }
            self.progress.advance();
        }
        let total = list.len() + unread.len();
        let drawn = total - failed;
        ensure!(failed == 0, "drew {drawn} of {total}; {failed} failed");
        if !self.flags.output.quiet {
            self.progress
                .aside(|| console::line(&format!("drew {drawn} of {total}")));
        }
        Ok(())
    }
}

/// The work on one input.
struct Task<'r> {
    run: &'r Run,
    job: &'r Job,
    stats: Stats,
    /// The frames of a sequence repeat each other's notes.
    said: HashSet<String>,
}

impl<'r> Task<'r> {
    fn run(run: &'r Run, job: &'r Job) -> Result<()> {
        let mut task = Self {
            run,
            job,
            stats: Stats::start(),
            said: HashSet::new(),
        };
        let name = input::name(&job.input);
        run.progress.doing(format_args!("{name}: read"));
        let import = run.flags.import(&run.options);
        let drawn = input::open(&job.input, &import).and_then(|model| match &run.motion {
            Some(motion) => task.sequence(&model, motion),
            None => task.still(model),
        });
        drawn.with_context(|| name.to_string())?;
        if run.flags.output.stats {
            run.progress.aside(|| task.stats.print(&job.input));
        }
        Ok(())
    }

    /// Those of the run, with the input's name as the default title.
    fn options(&self) -> Options {
        let (mut options, name) = (self.run.options.clone(), self.job.input.file_stem());
        let name = name
            .filter(|&name| name != "-")
            .map(|name| name.to_string_lossy().into());
        options.sheet.title = options.sheet.title.or(name);
        options
    }

    fn still(&mut self, model: Model) -> Result<()> {
        let Self { run, job, .. } = *self;
        if let Some(output) = &job.output {
            run.jobs.spare_inputs(output, &model.files().collect())?;
        }
        let scene = run.selection.try_apply(model.scene(&run.pose)?)?;
        // The file's bytes are of no more use, and the engine's peak comes later.
        drop(model);
        self.stats
            .add("read", self.stats.elapsed(), scene.triangles(), "triangles");
        let on_stage = |stage: &str| {
            run.progress
                .doing(format_args!("{}: {stage}", input::name(&job.input)))
        };
        let renderer = Renderer::new(&scene).on_stage(&on_stage);
        let drawing = run.vet(renderer.try_render(&self.options())?)?;
        on_stage("write");
        self.deliver(&drawing, job.output.as_deref())?;
        if !run.jobs.batch {
            // The process is about to end, which frees these faster than dropping them would.
            mem::forget((drawing, renderer));
            mem::forget(scene);
        }
        Ok(())
    }

    fn sequence(&mut self, model: &Model, motion: &Motion) -> Result<()> {
        let Self { run, job, .. } = *self;
        let options = self.options();
        let sequence = Sequence::try_new(model, &run.pose, &run.selection, &options, motion)?;
        let length = *sequence.frames().end();
        self.stats.add(
            "read and frame",
            self.stats.elapsed(),
            length as usize,
            "frames",
        );
        let (first, last) = run
            .flags
            .sequence
            .frames
            .clone()
            .unwrap_or(sequence.frames())
            .into_inner();
        if first > length {
            bail!("there is no frame {first}; the sequence has frames 1..{length}");
        }
        if last > length && last != u32::MAX {
            self.note(&format!("the sequence ends at frame {length}"));
        }
        if !run.jobs.batch {
            run.progress.count((last.min(length) - first + 1).into());
        }
        let output = job
            .output
            .as_deref()
            .context("a sequence needs a file name")?;
        let files = model.files().collect();
        for (frame, drawing) in sequence.try_draw(first..=last) {
            run.progress
                .doing(format_args!("{}: frame {frame}", input::name(&job.input)));
            let path = jobs::numbered(output, frame, run.flags.output.output.is_some());
            run.jobs.spare_inputs(&path, &files)?;
            let drawing = drawing
                .map_err(Into::into)
                .and_then(|drawing| run.vet(drawing));
            self.deliver(
                &drawing.with_context(|| format!("frame {frame}"))?,
                Some(&path),
            )?;
            if !run.jobs.batch {
                run.progress.advance();
            }
        }
        Ok(())
    }

    fn deliver(&mut self, drawing: &Drawing, output: Option<&Path>) -> Result<()> {
        let (run, start) = (self.run, Instant::now());
        for note in drawing.diagnostics() {
            self.note(&wording::diagnostic(note));
        }
        let mut bytes = Vec::new();
        drawing.write(run.jobs.format, &mut bytes)?;
        match output {
            None => run
                .progress
                .aside(|| super::print(|out| out.write_all(&bytes)))?,
            Some(path) => {
                let save = || {
                    if run.flags.output.out_dir.is_some() {
                        fs::create_dir_all(jobs::folder_of(path))?;
                    }
                    run.saver.save(path, &bytes)
                };
                save().with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        if self.run.flags.output.stats {
            (drawing.pens().into_iter()).for_each(|pen| self.stats.add_pen(pen));
        }
        for stage in drawing.stages() {
            self.stats
                .add(stage.name, stage.time, stage.count, stage.unit);
        }
        self.stats
            .add("write", start.elapsed(), bytes.len(), "bytes");
        Ok(())
    }

    fn note(&mut self, note: &str) {
        if !self.run.flags.output.quiet && self.said.insert(note.to_owned()) {
            let text = format!("{}: {note}", input::name(&self.job.input));
            self.run.progress.aside(|| console::note(&text));
        }
    }
}

//! Runs `lineart render`: each input, and each frame of it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, mem};

use anyhow::{Context, Result, bail, ensure};
use lineart::{
    Cause, Diagnostic, Drawing, ImportOptions, Model, Motion, Options, Pose, PreparedScene, Scene,
    Selection, Sequence,
};

use super::check::Check;
use super::console::{self, Progress};
use super::flags::RenderFlags;
use super::frames::Frames;
use super::guard::Guard;
use super::input::{self, SELF_CONTAINED};
use super::jobs::{self, Job, Jobs};
use super::signals::Signals;
use super::stats::Stats;
use super::{exhaustion, patterns, save, seal, wording};

/// What all the inputs of a run share.
struct Run {
    flags: RenderFlags,
    jobs: Jobs,
    guard: Guard,
    /// If nothing is to be written.
    check: Option<Check>,
    import: ImportOptions,
    pose: Pose,
    selection: Selection,
    options: Options,
    motion: Option<Motion>,
    signals: Signals,
    progress: Progress,
}

pub fn run(flags: RenderFlags) -> Result<()> {
    let motion = flags.sequence.motion()?;
    let jobs = Jobs::new(&flags, motion.is_some())?;
    let options = flags.options(jobs.format, jobs.batch)?;
    if !flags.output.quiet {
        flags.idle(&options).into_iter().for_each(console::note);
        if let ([first, ..], []) = (&jobs.step_files[..], &flags.kinds[..]) {
            let (first, count) = (first.display(), jobs.step_files.len());
            console::note(&format!(
                "STEP files that are passed over, such as {first}: {count}; name each to `python -m lineart render`"
            ));
        }
    }
    exhaustion::prepare()?;
    let run = Run {
        guard: Guard::new(jobs.format),
        check: flags.output.check.then(Check::default),
        import: flags.import(&options),
        pose: flags.scene.pose(),
        selection: flags.scene.selection(jobs.batch),
        signals: Signals::new(None)?,
        progress: Progress::new(!flags.output.quiet),
        flags,
        jobs,
        options,
        motion,
    };
    run.spare_inputs()?;
    if run.jobs.batch {
        run.batch()?;
    } else {
        Task::run(&run, &run.jobs.list[0])?;
    }
    run.check.as_ref().map_or(Ok(()), Check::verdict)
}

impl Run {
    /// Tells the guard of the inputs, and refuses a still that would land on one.
    fn spare_inputs(&self) -> Result<()> {
        let (Jobs { list, batch, .. }, guard) = (&self.jobs, &self.guard);
        guard.add_inputs(list.iter().map(|job| input::file(&job.input)));
        guard.add_inputs(&self.flags.scene.add);
        guard.add_inputs(&self.flags.page.style);
        guard.add_inputs(self.flags.font(&self.options));
        let mut outputs = list.iter().filter_map(|job| job.output.as_deref());
        let may_replace = |output: &Path| match self.motion {
            Some(_) => jobs::folder_of(output).exists(),
            None => output.exists(),
        };
        // One model's drawing may be another's texture.
        if *batch && outputs.clone().any(may_replace) {
            for job in list
                .iter()
                .filter(|job| !input::is_model(&job.input, SELF_CONTAINED))
            {
                job.peek(&self.import, |model| guard.add_inputs(model.files()));
            }
        }
        match self.motion {
            Some(_) => Ok(()),
            None => outputs.try_for_each(|output| guard.spare_inputs(output)),
        }
    }

    /// A check replaces nothing, so it may look at any file but an input.
    fn allow_output(&self, output: &Path, is_chosen: bool) -> Result<()> {
        (self.guard).allow_output(output, is_chosen || self.check.is_some())
    }

    /// Whether `-o` names the output.
    fn is_named(&self) -> bool {
        self.flags.output.output.is_some()
    }

    /// With `--strict`, refuses a drawing that lacks something of the model.
    fn vet(&self, drawing: Result<Drawing, Diagnostic>) -> Result<Drawing> {
        const LOSSES: [Cause; 3] = [Cause::Blank, Cause::CutOff, Cause::Skipped];
        let drawing = drawing?;
        let notes = drawing.diagnostics().iter();
        let losses = notes.filter(|note| LOSSES.contains(&note.cause()));
        let losses: Vec<_> = losses.map(wording::diagnostic).collect();
        if self.flags.output.strict && !losses.is_empty() {
            bail!("refused by --strict: {}", losses.join("; and "));
        }
        Ok(drawing)
    }

    fn batch(&self) -> Result<()> {
        let (Jobs { list, unread, .. }, progress) = (&self.jobs, &self.progress);
        progress.aside(|| unread.iter().for_each(console::error));
        if !list.is_empty() {
            let scene = |job: &Job| job.peek(&self.import, |it| it.scene(&self.pose).ok())?;
            patterns::check(&self.selection, &self.options, list.iter().map(scene))?;
        }
        progress.count(list.len() as u64);
        let (mut drawn, mut failed) = (0, unread.len());
        for job in list {
            match Task::run(self, job) {
                Ok(Outcome::Drawn) => drawn += 1,
                Ok(Outcome::PassedOver) => {}
                Err(error) => {
                    progress.aside(|| console::error(&error));
                    failed += 1;
                }
            }
            progress.advance();
        }
        let total = list.len() + unread.len();
        let did = if self.check.is_some() {
            "checked"
        } else {
            "drew"
        };
        ensure!(failed == 0, "{did} {drawn} of {total}; {failed} failed");
        if drawn == 0 {
            bail!("--only and --exclude leave no object in any of the models");
        }
        if !self.flags.output.quiet {
            progress.aside(|| console::line(&format!("{did} {drawn} of {total}")));
        }
        Ok(())
    }
}

enum Outcome {
    Drawn,
    /// The patterns of a batch select nothing of this model.
    PassedOver,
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
    fn run(run: &'r Run, job: &'r Job) -> Result<Outcome> {
        let mut task = Self {
            run,
            job,
            stats: Stats::start(),
            said: HashSet::new(),
        };
        let name = input::name(&job.input);
        run.progress.doing(&name, "read");
        let drawn = job.open(&run.import).and_then(|model| {
            run.guard.add_inputs(model.files());
            match &run.motion {
                Some(_) if run.jobs.batch && task.selected(&model)?.is_none() => {
                    Ok(Outcome::PassedOver)
                }
                Some(motion) => task.sequence(&model, motion).map(|()| Outcome::Drawn),
                None => task.still(model),
            }
        });
        let outcome = drawn.with_context(|| name.to_string())?;
        if run.flags.output.stats {
            run.progress.aside(|| task.stats.print(&job.input));
        }
        Ok(outcome)
    }

    fn options(&self) -> Options {
        input::titled(self.run.options.clone(), &self.job.input)
    }

    /// None if the patterns leave nothing of the model.
    fn selected(&mut self, model: &Model) -> Result<Option<Scene>> {
        let is_empty = |it: &Scene| it.triangles() == 0 && model.info(it).objects.is_empty();
        let whole = model.scene(&self.run.pose)?;
        let may_pass = !self.run.flags.output.strict && !is_empty(&whole);
        let scene = self.run.selection.apply(whole)?;
        if may_pass && is_empty(&scene) {
            self.note("no object is selected, so it is passed over");
            return Ok(None);
        }
        Ok(Some(scene))
    }

    fn still(&mut self, model: Model) -> Result<Outcome> {
        let Self { run, job, .. } = *self;
        if let Some(output) = &job.output {
            run.allow_output(output, run.is_named())?;
        }
        let Some(scene) = self.selected(&model)? else {
            return Ok(Outcome::PassedOver);
        };
        // The file's bytes are of no more use, and the engine's peak comes later.
        drop(model);
        let time = self.stats.start.elapsed();
        self.stats.add("read", time, scene.triangles(), "triangles");
        let (progress, name) = (&run.progress, input::name(&job.input));
        let on_stage = |stage: &str| progress.doing(&name, stage);
        let scene = PreparedScene::new(scene);
        let drawing = run.vet(scene.render_with(&self.options(), &on_stage))?;
        on_stage("write");
        self.deliver(&drawing, job.output.as_deref(), run.is_named())?;
        if !run.jobs.batch {
            // The process is about to end, which frees these faster than dropping them would.
            mem::forget((drawing, scene));
        }
        Ok(Outcome::Drawn)
    }

    fn sequence(&mut self, model: &Model, motion: &Motion) -> Result<()> {
        let Self { run, job, .. } = *self;
        let options = self.options();
        let sequence = Sequence::new(model, &run.pose, &run.selection, &options, motion)?;
        let length = *sequence.frames().end();
        let (time, count) = (self.stats.start.elapsed(), length as usize);
        self.stats.add("read and frame", time, count, "frames");
        let asked = run.flags.sequence.frames.clone();
        let (first, last) = asked.unwrap_or(sequence.frames()).into_inner();
        if first > length {
            bail!("there is no frame {first}; the sequence has frames 1..{length}");
        }
        if last > length && last != u32::MAX {
            self.note(&format!("the sequence ends at frame {length}"));
        }
        if !run.jobs.batch {
            run.progress.count((last.min(length) - first + 1).into());
        }
        let output = job.output.as_deref();
        let output = output.context("a sequence needs a file name")?;
        let (frames, name) = (Frames::new(output, run.is_named()), input::name(&job.input));
        for &frame in frames.existing()?.range(first..=last.min(length)) {
            run.allow_output(&frames.path(frame), frames.are_chosen)?;
        }
        // Of the runs that share a sequence, the one that draws its end clears what follows.
        let left_over = || match last >= length && run.check.is_none() {
            true => frames.left_over(length, &run.guard),
            false => Ok(Vec::new()),
        };
        left_over()?;
        for (frame, drawing) in sequence.draw(first..=last) {
            let stage = format!("frame {frame}");
            run.progress.doing(&name, &stage);
            let drawing = run.vet(drawing).context(stage)?;
            self.deliver(&drawing, Some(&frames.path(frame)), frames.are_chosen)?;
            if !run.jobs.batch {
                run.progress.advance();
            }
        }
        if let Some(check) = run.check.as_ref().filter(|_| last >= length) {
            for frame in frames.existing()?.split_off(&(length + 1)) {
                check.report(&frames.path(frame), "is past the last frame", &run.progress);
            }
        }
        self.remove(&left_over()?)
    }

    /// From the last, so that an interrupt leaves no gap.
    fn remove(&mut self, old_frames: &[PathBuf]) -> Result<()> {
        for path in old_frames.iter().rev() {
            fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        if let Some(first) = old_frames.first() {
            let first = first.display();
            self.note(&format!(
                "removed the frames of a longer sequence, from {first} on"
            ));
        }
        Ok(())
    }

    fn deliver(&mut self, drawing: &Drawing, output: Option<&Path>, is_chosen: bool) -> Result<()> {
        let (run, start) = (self.run, Instant::now());
        for note in drawing.diagnostics() {
            self.note(&wording::diagnostic(note));
        }
        let bytes = seal::sealed(drawing, run.jobs.format)?;
        if let Some((check, path)) = run.check.as_ref().zip(output) {
            check.compare(path, run.jobs.format, &bytes, &run.progress)?;
        } else if let Some(path) = output {
            // Again, since the file may have been saved while this was drawn.
            run.allow_output(path, is_chosen)?;
            let save = || {
                if run.flags.output.out_dir.is_some() {
                    fs::create_dir_all(jobs::folder_of(path))?;
                }
                save::save(path, &bytes, &run.signals)
            };
            save().with_context(|| format!("cannot write {}", path.display()))?;
            run.guard.add_drawing(path);
        } else {
            (run.progress).aside(|| super::print(|out| out.write_all(&bytes)))?;
        }
        if run.flags.output.stats {
            self.stats.add_drawing(drawing);
            (self.stats).add("write", start.elapsed(), bytes.len(), "bytes");
        }
        Ok(())
    }

    fn note(&mut self, note: &str) {
        if !self.run.flags.output.quiet && self.said.insert(note.to_owned()) {
            let text = format!("{}: {note}", input::name(&self.job.input));
            self.run.progress.aside(|| console::note(&text));
        }
    }
}

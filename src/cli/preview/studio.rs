//! Keeps the model prepared, and draws what the page asks for, one drawing at a time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};
use lineart::{Format, Info, Layer, Lighting, Model, Options, PageSize, PreparedScene, Style};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::command::{Flag, Launch};
use super::watch::Watch;
use crate::cli::flags::RenderFlags;
use crate::cli::{input, seal, values, wording};

/// What a draft keeps of the layers that are asked for. The rest take a search, or a raster.
const QUICK: &[Layer] = &[
    Layer::Silhouette,
    Layer::Material,
    Layer::Loose,
    Layer::LightContour,
    Layer::Shadow,
    Layer::Section,
    Layer::Trail,
    Layer::Dimension,
    Layer::Balloon,
    Layer::Frame,
    Layer::CuttingPlane,
];
/// What shows where the light is, and so makes a draft draw the edges of shadows.
const SHADED: &[Layer] = &[
    Layer::Hatch,
    Layer::Shade,
    Layer::Cast,
    Layer::Fill,
    Layer::Dots,
];

/// What the page sends.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    flags: Vec<Flag>,
    /// It shapes the drawing, though that is always shown as SVG.
    format: Option<String>,
    /// Asks for the file, and not for something to show.
    #[serde(default)]
    save: bool,
    /// Asks for a cheaper drawing.
    #[serde(default)]
    draft: bool,
    /// Tells one tab from another.
    #[serde(default)]
    page: String,
}

pub enum Answer {
    Shown(Value),
    File(Vec<u8>),
    Failed(String),
    /// Its page has asked for something else since.
    Stale,
}

type Job = (Order, oneshot::Sender<Answer>);

pub struct Studio {
    jobs: Sender<Job>,
    /// What the page starts from.
    pub setup: Value,
}

impl Studio {
    /// Fails as `render` would, if the flags are wrong or the model cannot be read.
    pub fn open(launch: Launch, watch: Watch) -> Result<Self> {
        let setup = setup(&launch);
        let flags = launch.parse(&launch.words(&launch.flags)?)?;
        let mut easel = Easel {
            launch,
            watch,
            models: Vec::new(),
            scenes: Vec::new(),
            saves: 0,
        };
        let options = easel.options(&flags, easel.launch.format)?;
        easel.stage(&flags, &options)?;
        let (jobs, queue) = mpsc::channel();
        // As much stack as `render` has, on the main thread.
        std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn(move || easel.work(&queue))?;
        Ok(Self { jobs, setup })
    }

    pub async fn ask(&self, order: Order) -> Answer {
        let (reply, answer) = oneshot::channel();
        self.jobs.send((order, reply)).ok();
        answer.await.unwrap_or(Answer::Stale)
    }
}

fn setup(launch: &Launch) -> Value {
    fn names<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
        choices.iter().map(|(name, _)| *name).collect()
    }
    let mut identity = DefaultHasher::new();
    (
        std::path::absolute(&launch.model).ok(),
        &launch.flags,
        launch.format.extension(),
    )
        .hash(&mut identity);
    json!({
        "identity": format!("{:x}", identity.finish()),
        "name": launch.model.file_name().unwrap_or_default().to_string_lossy(),
        "flags": launch.flags,
        "format": launch.format.extension(),
        "views": names(values::SIDES),
        "units": names(values::UNITS),
        "lightings": names(Lighting::NAMED),
        "styles": Style::NAMES,
        "papers": PageSize::papers().collect::<Vec<_>>(),
        "layers": Layer::ALL.iter().map(|it| it.id()).collect::<Vec<_>>(),
        "formats": Format::ALL.iter().map(|it| it.extension()).collect::<Vec<_>>(),
    })
}

/// A scene, posed and selected.
struct Stage {
    model: Arc<Model>,
    info: Info,
    finished: PreparedScene,
    /// Apart, so that drafts and finished drawings do not put each other's work aside.
    drafts: PreparedScene,
}

struct Easel {
    launch: Launch,
    watch: Watch,
    /// Each by the options that it was made with. There are two at most: with colours, and without.
    models: Vec<(String, Arc<Model>)>,
    scenes: Vec<(String, Stage)>,
    /// How often the model had been saved when they were read.
    saves: u64,
}

/// Finds or makes an entry, and keeps only the one before it besides.
fn recent<T>(
    kept: &mut Vec<(String, T)>,
    key: String,
    make: impl FnOnce() -> Result<T>,
) -> Result<&T> {
    match kept.iter().position(|(known, _)| *known == key) {
        Some(index) => kept.swap(0, index),
        None => {
            kept.truncate(1);
            kept.insert(0, (key, make()?));
        }
    }
    Ok(&kept[0].1)
}

impl Easel {
    fn work(&mut self, queue: &Receiver<Job>) {
        let mut waiting = Vec::new();
        loop {
            if waiting.is_empty() {
                let Ok(job) = queue.recv() else { return };
                waiting.push(job);
            }
            waiting.extend(queue.try_iter());
            let (order, reply) = waiting.remove(0);
            let replaces = |(later, _): &Job| later.page == order.page && !later.save;
            if reply.is_closed() || !order.save && waiting.iter().any(replaces) {
                continue;
            }
            let answer = catch_unwind(AssertUnwindSafe(|| self.answer(&order)));
            let answer =
                answer.unwrap_or_else(|_| Err(anyhow!("a fault in lineart stopped this drawing")));
            let answer = answer.unwrap_or_else(|error| Answer::Failed(wording::error(&error)));
            reply.send(answer).ok();
        }
    }

    /// As `render` would have them.
    fn options(&self, flags: &RenderFlags, format: Format) -> Result<Options> {
        let began = SystemTime::now();
        self.watch.enter();
        let options = flags.options(format, false)?;
        let style = flags.page.style.clone().filter(|it| it.is_file());
        let files = style.into_iter().chain(flags.font(&options));
        self.watch.add(files, false, began);
        Ok(input::titled(options, &self.launch.model))
    }

    fn stage(&mut self, flags: &RenderFlags, options: &Options) -> Result<&Stage> {
        let saves = self.watch.saves.borrow().model;
        if std::mem::replace(&mut self.saves, saves) != saves {
            self.models.clear();
            self.scenes.clear();
        }
        let import = flags.import(options);
        let (pose, selection) = (flags.scene.pose(), flags.scene.selection(false));
        let (path, watch) = (&self.launch.model, &self.watch);
        let added = &flags.scene.add;
        let open = || {
            let began = SystemTime::now();
            let model = input::open(path, added, &import)?;
            watch.add(model.files().chain(model.expected_files()), true, began);
            Ok(Arc::new(model))
        };
        let prepare = || {
            let model = recent(&mut self.models, format!("{added:?} {import:?}"), open)?;
            let scene = selection.apply(model.scene(&pose)?)?;
            Ok(Stage {
                model: model.clone(),
                info: model.info(&scene),
                drafts: PreparedScene::new(scene.clone()),
                finished: PreparedScene::new(scene),
            })
        };
        let key = format!("{added:?} {import:?} {pose:?} {selection:?}");
        recent(&mut self.scenes, key, prepare).with_context(|| path.display().to_string())
    }

    fn answer(&mut self, order: &Order) -> Result<Answer> {
        let words = self.launch.words(&order.flags)?;
        let mut flags = self.launch.parse(&words)?;
        let format = order.format.as_deref().map(str::parse::<Format>);
        let format = format.transpose().map_err(anyhow::Error::msg)?;
        let format = format.unwrap_or_default();
        let options = self.options(&flags, format)?;
        let file = json!({ "name": self.launch.file_name(format), "command": self.launch.line(&words, format) });
        let stage = self.stage(&flags, &options)?;
        if order.save {
            let drawing = stage.finished.render(&options)?;
            return Ok(Answer::File(seal::sealed(&drawing, format)?));
        }
        let (scene, drawn) = match order.draft {
            true => (&stage.drafts, &draft(&options)),
            false => (&stage.finished, &options),
        };
        let drawing = scene.render(drawn)?;
        let exploded = (options.explode > 0.0).then(|| scene.exploded(drawn));
        let exploded = exploded.transpose()?.map(|it| stage.model.info(&it).bounds);
        let mut notes = Vec::from_iter(flags.idle(&options).into_iter().map(str::to_owned));
        notes.extend(drawing.diagnostics().iter().map(wording::diagnostic));
        let closing = (drawing.layers()).filter(|_| options.lighting == Lighting::Enclosed);
        // The page says how the layers differ from those that there would be without these two.
        (flags.lines.with, flags.lines.without) = Default::default();
        Ok(Answer::Shown(json!({
            "svg": String::from_utf8(seal::sealed(&drawing, Format::Svg)?)?,
            "file": file,
            "notes": notes,
            "camera": drawing.camera(),
            "styleLayers": flags.options(format, false)?.layers().map(Layer::id).collect::<Vec<_>>(),
            "closingLayers": closing.map(Layer::id).collect::<Vec<_>>(),
            "viewHeight": drawing.view_height(),
            "viewMiddle": drawing.view_middle(),
            "hasSize": options.page.size.is_some(),
            "light": drawing.light(),
            "bounds": exploded.unwrap_or(stage.info.bounds),
            "closedBounds": stage.info.bounds,
            "upAxis": stage.info.up_axis,
            "cameras": stage.info.cameras,
            "animations": stage.info.animations,
        })))
    }
}

/// The mesh's own outlines, in the same frame.
fn draft(options: &Options) -> Options {
    let is_shaded = options.layers().any(|layer| SHADED.contains(&layer));
    let kept = options.layers().filter(|layer| QUICK.contains(layer));
    let kept = kept.chain(is_shaded.then_some(Layer::Shadow));
    let outlines = [Layer::Contour, Layer::Border, Layer::Crease];
    let mut draft = options.clone();
    draft.style.set_layers(kept.chain(outlines));
    draft.left_open.clear();
    draft.light.required |= is_shaded;
    (draft.exact, draft.curves) = (true, false);
    draft
}

//! Turns flags into the library's options, and refuses those that contradict each other.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lineart::{
    CameraOptions, Font, Format, ImportOptions, Layer, LightOptions, LightSource, Lighting, Motion,
    Options, PageSize, Pose, Selection, Side, Style, Viewpoint,
};

use super::flags::{CameraFlags, LightFlags, LineFlags, RenderFlags, SceneFlags, SequenceFlags};
use super::usage;

const MAX_STYLE_MIB: u64 = 1;
/// Twice the largest collections for Chinese, Japanese and Korean.
const MAX_FONT_MIB: u64 = 256;

impl SceneFlags {
    pub fn import(&self, colors: bool) -> ImportOptions {
        let mut options = ImportOptions::default();
        options.asset_root.clone_from(&self.asset_root);
        options.colors = colors;
        (options.units, options.up_axis) = (self.units, self.up_axis);
        options
    }

    pub fn pose(&self) -> Pose {
        let mut pose = Pose::default();
        pose.scene.clone_from(&self.scene);
        pose.animation.clone_from(&self.animation);
        pose.time = self.time;
        pose
    }

    pub fn selection(&self, batch: bool) -> Selection {
        let mut selection = Selection::default();
        selection.only.clone_from(&self.only);
        selection.exclude.clone_from(&self.exclude);
        selection.see_through.clone_from(&self.see_through);
        selection.solid.clone_from(&self.solid);
        selection.lenient = batch;
        selection
    }
}

impl SequenceFlags {
    /// `None` for a single drawing.
    pub fn motion(&self) -> Result<Option<Motion>> {
        let camera_moves = self.turntable.is_some() || self.fly_to.is_some();
        let mut motion = Motion::default();
        motion.animate = self.animate || self.frames.is_some() && !camera_moves;
        if !motion.animate && !camera_moves {
            if self.fps.is_some() || self.duration.is_some() {
                usage!("--fps and --duration time a sequence: add --animate or --fly-to");
            }
            return Ok(None);
        }
        motion.turntable = self.turntable;
        motion.fly_to.clone_from(&self.fly_to);
        motion.fps = self.fps.unwrap_or(motion.fps);
        motion.duration = self.duration;
        motion.check()?;
        Ok(Some(motion))
    }
}

impl RenderFlags {
    pub fn options(&self, format: Format, batch: bool) -> Result<Options> {
        let (lines, page) = (&self.lines, &self.page);
        let mut options = Options::new(self.style()?);
        options.exact |= lines.exact;
        options.faceted |= lines.faceted;
        options.seams = lines.seams.unwrap_or(options.seams);
        options.section.planes.clone_from(&self.drafting.section);
        options.section.uncut.clone_from(&self.drafting.uncut);
        options.section.lenient = batch;
        options.explode = self.drafting.explode.unwrap_or(0.0);
        options.sheet.views.clone_from(&self.drafting.views);
        options.sheet.details.clone_from(&self.drafting.detail);
        options.sheet.separate_sections = self.drafting.separate_sections;
        options.sheet.projection = self.drafting.projection.unwrap_or_default();
        options.sheet.title.clone_from(&self.drafting.title);
        options.sheet.font = self.font(&options).as_deref().map(load_font).transpose()?;
        options.style.set_layers(lines.layers(&options)?);
        options.camera = self.camera.options();
        self.light.apply(&mut options.light);
        options.light.required = lines.names(Layer::LightContour) || lines.names(Layer::Shadow);
        options.shading = self.light.shading.unwrap_or(options.shading);
        options.lighting = lines.lighting.unwrap_or(options.lighting);
        options.left_open.clone_from(&lines.without);
        options.crease_angle = lines.crease_angle.or(options.crease_angle);
        let silhouette = &mut options.silhouette;
        silhouette.groups.clone_from(&lines.silhouette_group);
        silhouette.whole_scene = lines.whole_scene.unwrap_or(silhouette.whole_scene);
        silhouette.inner_only |= lines.inner_only;
        silhouette.lenient = batch;
        options.page.size = page.size.or(options.page.size);
        options.page.margin = page.margin.or(options.page.margin);
        options.page.dpi = page.dpi;
        options.page.crop |= page.crop;
        options.page.kerf = page.kerf.map(|it| it.0).or(options.page.kerf);
        options.group_by_object = page.group_by_object.unwrap_or(options.group_by_object);
        options.curves |= page.curves;
        options.format = format;
        options.check()?;
        Ok(options)
    }

    /// The flag's, or else the one that the style file names, from its own folder.
    pub fn font(&self, options: &Options) -> Option<PathBuf> {
        let folder = self.page.style.as_deref().and_then(Path::parent);
        let styled = || Some(folder?.join(options.style.font()?));
        self.page.font.clone().or_else(styled)
    }

    /// Colours are read only for a drawing that uses them.
    pub fn import(&self, options: &Options) -> ImportOptions {
        let style = &options.style;
        self.scene.import(style.needs_colors(style.layers()))
    }

    /// A note for each flag that these options leave with nothing to do, or that may mislead.
    pub fn idle(&self, options: &Options) -> Vec<&'static str> {
        use Layer::*;
        let (lines, light, camera, page) = (&self.lines, &self.light, &self.camera, &self.page);
        let (format, size, sequence) = (options.format, options.page.size, &self.sequence);
        let lacks = |layers: &[Layer]| !options.style.layers().any(|layer| layers.contains(&layer));
        let hatch = lines.hatch.is_some()
            || lines.hatch_spacing.is_some()
            || lines.hatch_angle.is_some()
            || lines.hatch_levels.is_some();
        let groups = lines.whole_scene.is_some() || !lines.silhouette_group.is_empty();
        let is_square_on =
            camera.view.is_some_and(|side| side != Side::Iso) || !options.sheet.views.is_empty();
        let is_fitted = size.is_some() && camera.scale.is_none();
        let lacks_shadow = lacks(&[Shadow, Hatch, Shade, Cast, Fill, Dots]);
        let mut notes = Vec::new();
        let mut note = |text| notes.push(text);
        if format == Format::Dxf && is_square_on && is_fitted && lacks(&[Frame]) {
            note(match size.is_some_and(PageSize::is_paper) {
                true => {
                    "the DXF is fitted to the page; for true size, give --scale 1:1 or no --size"
                }
                false => "the DXF is fitted to the page; for true size, give no --size",
            });
        }
        if page.crop && camera.scale.is_none() {
            note("--crop does nothing without --scale");
        }
        let is_real = format == Format::Dxf || size.is_some_and(|it| it.is_paper());
        if is_real
            && page
                .kerf
                .is_some_and(|(kerf, has_unit)| !has_unit && kerf.px() > 0.0)
        {
            note("--kerf has no unit, so it is in pixels of 1/96 inch; for millimetres, add mm");
        }
        if hatch && lacks(&[Hatch, SectionHatch]) {
            note("the hatch flags do nothing without --with hatch");
        }
        if groups && !lines.inner_only && lacks(&[Silhouette]) {
            note("the silhouette flags do nothing without --with silhouette");
        }
        if light.shadow_bias.is_some() && lacks(&[Cast]) {
            note("--shadow-bias does nothing without --with cast");
        }
        if light.tone_sun.is_some() && lacks(&[Fill, Tone, Highlight, Hatch, Dots]) {
            note("--tone-sun does nothing without the fill, tone, highlight, hatch or dots layer");
        }
        if light.exposure.is_some() && !options.style.prints_darkness() {
            note(
                "--exposure does nothing without dots, or hatching that is graded as in engraving",
            );
        }
        if light.ground && options.lighting != Lighting::Enclosed && lacks_shadow {
            note("--ground shows nothing without --with shadow");
        }
        if sequence.fps.is_some() && sequence.turntable.is_some() && !sequence.animate {
            note("--fps does nothing to a turntable without --animate");
        }
        if page.curves && matches!(format, Format::Png | Format::Json) {
            note("--curves does nothing to a PNG or to JSON");
        }
        if camera.upright && (camera.ortho || camera.view.is_some()) {
            note("--upright does nothing to an orthographic view, whose verticals are upright");
        }
        if options.explode == 0.0 && lines.names(Trail) {
            note("the trail layer is empty without --explode");
        }
        if options.explode == 0.0 && options.style.moves_parts() {
            note("the style's move does nothing without --explode");
        }
        if options.explode > 0.0 && !lacks(&[Dimension]) {
            note("an exploded view has no overall sizes, so the dimension layer is empty");
        }
        if self.drafting.title.is_some() && lacks(&[Frame]) {
            note("--title does nothing without --style drafting or --with frame");
        }
        if page.font.is_some() && lacks(&[Frame, Balloon]) {
            note("--font does nothing without the frame or balloon layer");
        }
        if page.dpi.is_some() && !(format == Format::Png && size.is_some_and(PageSize::is_paper)) {
            note("--dpi applies only to a PNG of a paper size, such as --size a4");
        }
        notes
    }

    fn style(&self) -> Result<Style> {
        let (lines, page) = (&self.lines, &self.page);
        let named = page.style.as_deref().map(load_style);
        let mut style = named.transpose()?.unwrap_or_default();
        if let Some(width) = page.line_width {
            style.set_line_width(width);
        }
        if let Some(color) = page.color {
            style.set_color(color);
        }
        if let Some(color) = page.background {
            style.set_background(color);
        }
        if let Some(spacing) = lines.hatch_spacing {
            style.set_hatch_spacing(spacing);
        }
        if let Some(degrees) = lines.hatch_angle {
            style.set_hatch_angle(degrees);
        }
        if let Some(follows) = lines.hatch {
            style.set_hatch_follows(follows);
        }
        if let Some(width) = page.pen_width {
            style.set_pen_width(width);
        }
        if let Some(stops) = self.light.exposure {
            style.set_exposure(stops);
        }
        if let Some(levels) = lines.hatch_levels {
            style.set_hatch_levels(levels);
        }
        Ok(style)
    }
}

/// A built-in style by its name, else a style file.
fn load_style(path: &Path) -> Result<Style> {
    if let Some(style) = path.to_str().and_then(Style::built_in) {
        return Ok(style);
    }
    if path.extension().is_none() && path.iter().count() <= 1 && !path.is_file() {
        let names = Style::NAMES.join(", ");
        bail!("no style is called {path:?}; there are {names}, or give a FILE.toml");
    }
    load(path, MAX_STYLE_MIB, |bytes| Ok(Style::from_bytes(&bytes)?))
}

fn load_font(path: &Path) -> Result<Font> {
    load(path, MAX_FONT_MIB, |bytes| Ok(Font::from_bytes(bytes)?))
}

fn load<T>(path: &Path, most_mib: u64, parse: fn(Vec<u8>) -> Result<T>) -> Result<T> {
    let read = || {
        let (mut bytes, most) = (Vec::new(), most_mib << 20);
        File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > most {
            bail!("such a file is at most {most_mib} MiB");
        }
        parse(bytes)
    };
    read().with_context(|| path.display().to_string())
}

impl CameraFlags {
    fn options(&self) -> CameraOptions {
        let mut options = CameraOptions::default();
        options.viewpoint = (self.camera.clone().map(Viewpoint::Camera))
            .or(self.view.map(Viewpoint::Side))
            .or(self.orbit.map(Viewpoint::Orbit))
            .or(self.eye.map(Viewpoint::Eye))
            .unwrap_or_default();
        options.target.clone_from(&self.target);
        options.up = self.up;
        options.fov = self.fov;
        options.orthographic = self.ortho;
        options.scale = self.scale;
        (options.zoom, options.shift, options.upright) = (self.zoom, self.shift, self.upright);
        options
    }
}

impl LightFlags {
    /// Over what the style has set.
    fn apply(&self, options: &mut LightOptions) {
        options.source = (self.light.clone().map(LightSource::Light))
            .or(self.sun.map(LightSource::Sun))
            .or(self.lamp.map(LightSource::Lamp))
            .unwrap_or(options.source.clone());
        options.ground |= self.ground;
        options.tone_sun = self.tone_sun.or(options.tone_sun);
        options.shadow_bias = self.shadow_bias;
    }
}

impl LineFlags {
    /// Whether a flag asks for the layer by name.
    fn names(&self, layer: Layer) -> bool {
        let listed = self.layers.contains(&layer) && !self.without.contains(&layer);
        listed || self.with.contains(&layer)
    }

    fn layers(&self, options: &Options) -> Result<Vec<Layer>> {
        if let Some(layer) = self.with.iter().find(|layer| self.without.contains(layer)) {
            usage!("--with and --without both name {layer}");
        }
        if self.inner_only && self.names(Layer::Silhouette) {
            usage!("--inner-only drops the silhouette, which --layers or --with asks for");
        }
        let mut layers = self.layers.clone();
        if layers.is_empty() {
            layers.extend(options.layers());
            layers.extend(self.hatch.map(|_| Layer::Hatch));
        }
        layers.extend(&self.with);
        layers.retain(|layer| !self.without.contains(layer));
        if layers.is_empty() {
            usage!("no layer is left to draw; name one with --with");
        }
        Ok(layers)
    }
}

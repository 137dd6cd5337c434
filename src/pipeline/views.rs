//! Draws several views of a scene on one sheet.

use glam::{DMat3, DVec3};
use kurbo::{Insets, Size};

use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::tolerance::EDGE_ON_PLANE;
use crate::base::layer::Layer;
use crate::draw::marks::{Drawing, Figure};
use crate::draw::sheet::scale::{PIXELS_PER_METRE, too_large, with_slack, worded};
use crate::draw::sheet::{Cell, Layout, Projection, Scale, Sheet, Sizes, Slot, doubt_unit, reach};
use crate::pipeline::options::Options;
use crate::pipeline::render::Renderer;
use crate::pipeline::rig::{CameraOptions, Progress, Viewpoint, axes, why_unseen};
use crate::pipeline::setup::Setup;
use crate::reshape::{CuttingPlane, Section, Treatment, Zooms};
use crate::scene::{Scene, Side};

/// In the order in which they are given a size or a cutting plane.
const SQUARE_ON: [Side; 6] = [
    Side::Front,
    Side::Top,
    Side::Right,
    Side::Left,
    Side::Bottom,
    Side::Back,
];

/// One view, and what is drawn beside it.
#[derive(Default)]
struct Panel {
    /// Its azimuth and elevation.
    angles: [f64; 2],
    slot: Option<Slot>,
    /// It looks along no axis.
    is_pictorial: bool,
    is_cut: bool,
    /// The axes along which it gives the size.
    sizes: Vec<usize>,
    planes: Vec<CuttingPlane>,
    has_balloons: bool,
}

impl Panel {
    fn of(side: Side, projection: Projection) -> Self {
        Self {
            angles: side.angles(),
            slot: Slot::of(side, projection),
            is_pictorial: side == Side::Iso,
            ..Self::default()
        }
    }

    /// Square to one plane, and in the slot of that side if that is free; or into a corner.
    fn cut(planes: &[CuttingPlane], projection: Projection, others: &[Self]) -> Self {
        let normal: DVec3 = planes.iter().map(|plane| plane.normal).sum();
        let back = match planes {
            [plane] => plane.normal,
            _ => (normal + EDGE_ON_PLANE).signum().normalize(),
        };
        let mut sides = SQUARE_ON.into_iter().map(|side| Self::of(side, projection));
        let side = sides.find(|it| it.axes().z_axis.distance(back) < EDGE_ON_PLANE);
        let panel = side.unwrap_or(Self {
            angles: [back.x.atan2(back.z), back.y.asin()].map(f64::to_degrees),
            is_pictorial: true,
            ..Self::default()
        });
        Self {
            slot: panel
                .slot
                .filter(|&slot| others.iter().all(|it| it.slot != Some(slot))),
            is_cut: true,
            ..panel
        }
    }

    fn axes(&self) -> DMat3 {
        axes::from_angles(self.angles)
    }

    /// Those of the planes that it sees edge-on.
    fn edge_on(&self, planes: &[CuttingPlane]) -> Vec<CuttingPlane> {
        let is_edge_on =
            |it: &&CuttingPlane| it.normal.dot(self.axes().z_axis).abs() < EDGE_ON_PLANE;
        planes.iter().filter(is_edge_on).copied().collect()
    }

    /// What its marks take beside it, before any size.
    fn marked(&self) -> f64 {
        if self.planes.is_empty() {
            0.0
        } else {
            reach::CUTTING_PLANE
        }
    }

    fn cell(&self, scene: &Scene) -> Cell {
        let length = |way| scene.range(way).map_or(0.0, |[least, most]| most - least);
        let when = |is: bool, reach: f64| if is { reach } else { 0.0 };
        let all = self.marked() + when(self.has_balloons, reach::BALLOONS);
        let sized = |way: DVec3| {
            let lies_along = |&axis: &usize| self.is_pictorial || way[axis] != 0.0;
            all + when(self.sizes.iter().any(lies_along), reach::DIMENSIONS)
        };
        let DMat3 {
            x_axis: right,
            y_axis: up,
            ..
        } = self.axes();
        Cell {
            size: Size::new(length(right), length(up)),
            beside: Insets::new(
                sized(up),
                all + when(self.is_cut, reach::CAPTION),
                sized(DVec3::ZERO),
                sized(right),
            ),
            slot: self.slot,
        }
    }
}

/// The views that were asked for, and those that a section adds.
fn panels(options: &Options, planes: &[CuttingPlane], is_sized: bool) -> Vec<Panel> {
    let (layers, projection) = (options.layer_set(), options.sheet.projection);
    let asked =
        (SQUARE_ON.into_iter().chain([Side::Iso])).filter(|it| options.sheet.views.contains(it));
    let mut panels: Vec<Panel> = asked.map(|side| Panel::of(side, projection)).collect();
    if layers.has(Layer::CuttingPlane) && !planes.is_empty() {
        let shown = |panel: &Panel| panel.edge_on(planes).len();
        if panels.iter().all(|panel| shown(panel) == 0) {
            let sides = SQUARE_ON
                .into_iter()
                .rev()
                .map(|side| Panel::of(side, projection));
            panels.extend(sides.max_by_key(shown).filter(|panel| shown(panel) > 0));
        }
        // The plan, if it will do, since the front view has most of the sizes.
        let merit = |panel: &&mut Panel| (shown(panel), panel.angles == Side::Top.angles());
        if let Some(panel) = panels.iter_mut().rev().max_by_key(merit) {
            panel.planes = panel.edge_on(planes);
        }
    }
    if !planes.is_empty() {
        panels.push(Panel::cut(planes, projection, &panels));
    }
    for axis in (0..3).filter(|_| is_sized) {
        let showing = panels
            .iter_mut()
            .filter(|it| it.axes().z_axis[axis].abs() < 1.0 - EDGE_ON_PLANE);
        if let Some(panel) = showing.min_by_key(|it| (it.is_pictorial, it.is_cut)) {
            panel.sizes.push(axis);
        }
    }
    // A cut shows the parts inside, and a pictorial view the most of an explosion.
    if let Some(panel) = panels
        .iter_mut()
        .rev()
        .max_by_key(|it| (it.is_cut, it.is_pictorial))
    {
        panel.has_balloons = layers.has(Layer::Balloon);
    }
    panels
}

/// Also says whether the views are cut off.
fn lay_out(sheet: &Sheet, cells: &[Cell], options: &Options) -> Result<(Layout, bool), Diagnostic> {
    let given = options.rig().scale.map(|scale| scale * PIXELS_PER_METRE);
    let on_paper = options.page.size.is_some_and(|size| size.is_paper());
    let fitted = if on_paper {
        Scale::Standard
    } else {
        Scale::Largest
    };
    if let Some(layout) = sheet.lay_out(cells, given.map_or(fitted, Scale::Given)) {
        return Ok((layout, false));
    }
    let is_empty = cells.iter().all(|cell| cell.size == Size::ZERO);
    if is_empty || given.is_some() && options.page.crop {
        let layout = sheet.overflow(cells, given.unwrap_or(PIXELS_PER_METRE));
        return Ok((layout, true));
    }
    Err(match given.and_then(|_| sheet.lay_out(cells, fitted)) {
        Some(fitting) => too_large(&worded(fitting.focal / PIXELS_PER_METRE)),
        None => diagnostic!(Unsuited: "the page has no room for these views; give a larger " Size),
    })
}

impl Renderer<'_> {
    /// The views share the rounding and the preparation of the meshes.
    pub(crate) fn views(
        &self,
        options: &Options,
        assembled: &Scene,
    ) -> Result<Drawing, Diagnostic> {
        let (scene, mut page) = (self.scene, options.page(None)?);
        let mut sheet = options.sheet(scene, page);
        let section = Section::new(&options.section, scene, assembled, |_| false)?;
        let sizes = options.is_sized().then(|| Sizes::of(scene)).flatten();
        let panels = panels(
            options,
            section.as_ref().map_or(&[], |it| &it.planes),
            sizes.is_some(),
        );
        let boxed = sizes.map(|sizes| sizes.boxed(scene));
        let framed = |panel: &Panel| {
            boxed
                .as_ref()
                .filter(|_| !panel.sizes.is_empty())
                .unwrap_or(scene)
        };
        let cells: Vec<Cell> = panels.iter().map(|it| it.cell(framed(it))).collect();
        let mut notes = Vec::new();
        let (mut layout, is_cropped) = lay_out(&sheet, &cells, options)?;
        if let Some(scale) = options.true_scale() {
            page = page.at_true_size(layout.focal / (scale * PIXELS_PER_METRE));
            sheet = options.sheet(scene, page);
            layout = lay_out(&sheet, &cells, options)?.0;
        }

        let own: Vec<Options> = panels
            .iter()
            .map(|it| it.options(options, panels.len()))
            .collect();
        let (mut shots, mut zooms) = (Vec::new(), Zooms::default());
        for ((panel, own), &rect) in panels.iter().zip(&own).zip(&layout.views) {
            let setup = Setup::within(
                framed(panel),
                own,
                page,
                rect.inset(layout.bleed),
                layout.focal,
            )?;
            let mut view = setup.rig.view(scene, Progress::default())?;
            let border = match is_cropped {
                true => sheet.border,
                false => sheet.border.union(with_slack(rect, 1.0)),
            };
            view.camera.frame = view.camera.frame.intersect(border);
            if view.camera.frame.size().min_side() >= 1.0 {
                if Treatment::needs_zooms(scene, options.exact) {
                    view.camera.measure(scene, &mut zooms);
                }
                shots.push((panel, setup, view, rect));
            }
        }
        if (shots.iter()).all(|shot| why_unseen(scene, &shot.2.camera).is_some()) {
            return Err(diagnostic!(Blank: "the page is blank: no view has any of the model"));
        }
        let treated = self.treated(zooms, options.exact);
        let whole = self.or_treated(&treated);
        let cut_scene = section.map(|section| section.apply(whole.scene));
        let cut = cut_scene.as_ref().map(|cut| self.of(cut));
        let sizes = options.is_sized().then(|| Sizes::of(whole.scene)).flatten();

        // Each view may have a default sun of its own, and one note will do for them all.
        notes.extend_from_slice(&cut.as_ref().unwrap_or(&whole).scene.notes);
        notes.extend(
            shots
                .first()
                .into_iter()
                .flat_map(|shot| shot.1.rig.notes.clone()),
        );

        let (mut ink, mut tracings) = (sheet.ink(), Vec::new());
        for (panel, setup, view, rect) in &shots {
            let renderer = cut.as_ref().filter(|_| panel.is_cut).unwrap_or(&whole);
            let (tracing, camera) = (renderer.trace(setup, view, &mut notes)?, &view.camera);
            let first = ink.strokes.len();
            ink.cutting_planes(camera, *rect, &panel.planes);
            if let Some(sizes) = &sizes {
                sizes.draw(
                    &mut ink,
                    camera,
                    &tracing.strokes,
                    &panel.sizes,
                    panel.marked(),
                );
            }
            if panel.has_balloons {
                sheet.balloons(&mut ink, renderer.scene, &tracing, first);
            }
            if panel.is_cut && options.layer_set().has(Layer::CuttingPlane) {
                let above = if panel.has_balloons {
                    reach::BALLOONS
                } else {
                    0.0
                };
                ink.caption(rect.inset(above * sheet.mm));
            }
            tracings.push(tracing);
        }
        let is_to_scale = options.camera.scale.is_some()
            || options.true_scale().is_some()
            || options.page.size.is_some_and(|it| it.is_paper());
        if is_to_scale || options.is_sized() {
            notes.extend(doubt_unit(scene));
        }
        sheet.furnish(&mut ink, Some(layout.focal));
        let frames = shots.iter().map(|shot| shot.2.camera.frame);
        let figures = tracings
            .iter()
            .zip(frames)
            .map(|(tracing, frame)| Figure { tracing, frame });
        whole.compose(options, &page, figures.collect(), ink, notes)
    }
}

impl Panel {
    fn options(&self, sheet: &Options, views: usize) -> Options {
        let mut options = sheet.clone();
        options.camera = CameraOptions {
            viewpoint: Viewpoint::Orbit(self.angles),
            orthographic: true,
            ..CameraOptions::default()
        };
        // The other views have the hidden lines, which would only clutter these.
        let is_needless = |layer| match layer {
            Layer::Hidden => views > 1 && (self.is_cut || self.is_pictorial),
            Layer::Balloon => !self.has_balloons,
            Layer::SectionHatch | Layer::SectionFill => !self.is_cut,
            _ => false,
        };
        options
            .style
            .set_layers(sheet.layers().filter(|&layer| !is_needless(layer)));
        options
    }
}

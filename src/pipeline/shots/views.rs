//! Lays out several views of a scene on one sheet.

use glam::{DMat3, DVec3};
use kurbo::{Insets, Size};

use super::board::{Beside, Panel, Storyboard};
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::tolerance::EDGE_ON_PLANE;
use crate::base::layer::Layer;
use crate::draw::sheet::scale::{PIXELS_PER_METRE, too_large, with_slack, worded};
use crate::draw::sheet::{Cell, Layout, Projection, Scale, Sheet, Sizes, Slot, reach};
use crate::pipeline::plan::Plan;
use crate::pipeline::rig::{
    CameraOptions, Progress, RigOptions, Survey, Viewpoint, axes, why_unseen,
};
use crate::pipeline::timeline::Timeline;
use crate::reshape::{CuttingPlane, Section};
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

/// One view, before it has a place.
#[derive(Default)]
struct Aspect {
    /// Its azimuth and elevation.
    angles: [f64; 2],
    slot: Option<Slot>,
    /// It looks along no axis.
    is_pictorial: bool,
    is_cut: bool,
    beside: Beside,
}

impl Aspect {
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
        let aspect = side.unwrap_or(Self {
            angles: [back.x.atan2(back.z), back.y.asin()].map(f64::to_degrees),
            is_pictorial: true,
            ..Self::default()
        });
        Self {
            slot: aspect
                .slot
                .filter(|&slot| others.iter().all(|it| it.slot != Some(slot))),
            is_cut: true,
            ..aspect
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

    /// For one of so many views, at so many pixels to the metre.
    fn plan(&self, sheet: &Plan, views: usize, focal: f64) -> Plan {
        let mut plan = sheet.clone();
        plan.rig.scale = Some(focal / PIXELS_PER_METRE);
        plan.rig.camera = CameraOptions {
            viewpoint: Viewpoint::Orbit(self.angles),
            orthographic: true,
            ..CameraOptions::default()
        };
        plan.leave_out(|layer| match layer {
            // The other views have the hidden lines, which would only clutter these.
            Layer::Hidden => views > 1 && (self.is_cut || self.is_pictorial),
            Layer::Balloon => !self.beside.has_balloons,
            Layer::SectionHatch | Layer::SectionFill => !self.is_cut,
            _ => false,
        });
        plan
    }

    fn cell(&self, scene: &Scene) -> Cell {
        let length = |way| scene.range(way).map_or(0.0, |[least, most]| most - least);
        let when = |is: bool, reach: f64| if is { reach } else { 0.0 };
        let all = self.beside.marked() + when(self.beside.has_balloons, reach::BALLOONS);
        let sized = |way: DVec3| {
            let lies_along = |&axis: &usize| self.is_pictorial || way[axis] != 0.0;
            all + when(self.beside.sizes.iter().any(lies_along), reach::DIMENSIONS)
        };
        let (right, up) = (self.axes().x_axis, self.axes().y_axis);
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
fn aspects(plan: &Plan, planes: &[CuttingPlane], is_sized: bool) -> Vec<Aspect> {
    let (layers, projection) = (plan.layers, plan.sheet.projection);
    let asked =
        (SQUARE_ON.into_iter().chain([Side::Iso])).filter(|it| plan.sheet.views.contains(it));
    let mut aspects: Vec<Aspect> = asked.map(|side| Aspect::of(side, projection)).collect();
    if layers.has(Layer::CuttingPlane) && !planes.is_empty() {
        let shown = |aspect: &Aspect| aspect.edge_on(planes).len();
        if aspects.iter().all(|aspect| shown(aspect) == 0) {
            let sides = SQUARE_ON
                .into_iter()
                .rev()
                .map(|side| Aspect::of(side, projection));
            aspects.extend(sides.max_by_key(shown).filter(|aspect| shown(aspect) > 0));
        }
        // The plan, if it will do, since the front view has most of the sizes.
        let merit = |aspect: &&mut Aspect| (shown(aspect), aspect.angles == Side::Top.angles());
        if let Some(aspect) = aspects.iter_mut().rev().max_by_key(merit) {
            aspect.beside.planes = aspect.edge_on(planes);
        }
    }
    if !planes.is_empty() {
        aspects.push(Aspect::cut(planes, projection, &aspects));
    }
    for axis in (0..3).filter(|_| is_sized) {
        let showing = aspects
            .iter_mut()
            .filter(|it| it.axes().z_axis[axis].abs() < 1.0 - EDGE_ON_PLANE);
        if let Some(aspect) = showing.min_by_key(|it| (it.is_pictorial, it.is_cut)) {
            aspect.beside.sizes.push(axis);
        }
    }
    // A cut shows the parts inside, and a pictorial view the most of an explosion.
    if let Some(aspect) = aspects
        .iter_mut()
        .rev()
        .max_by_key(|it| (it.is_cut, it.is_pictorial))
    {
        aspect.beside.has_balloons = layers.has(Layer::Balloon);
    }
    aspects
}

/// Also says whether the views are cut off.
fn lay_out(
    sheet: &Sheet,
    cells: &[Cell],
    asked: &RigOptions,
) -> Result<(Layout, bool), Diagnostic> {
    let given = asked.scale.map(|scale| scale * PIXELS_PER_METRE);
    let fitted = if asked.standard_scale {
        Scale::Standard
    } else {
        Scale::Largest
    };
    if let Some(layout) = sheet.lay_out(cells, given.map_or(fitted, Scale::Given)) {
        return Ok((layout, false));
    }
    let is_empty = cells.iter().all(|cell| cell.size == Size::ZERO);
    if is_empty || given.is_some() && asked.crop {
        let layout = sheet.overflow(cells, given.unwrap_or(PIXELS_PER_METRE));
        return Ok((layout, true));
    }
    Err(match given.and_then(|_| sheet.lay_out(cells, fitted)) {
        Some(fitting) => too_large(&worded(fitting.focal / PIXELS_PER_METRE)),
        None => diagnostic!(Unsuited: "the page has no room for these views; give a larger " Size),
    })
}

pub(super) fn storyboard(plan: Plan, timeline: &Timeline) -> Result<Storyboard, Diagnostic> {
    let (scene, mut page) = (&timeline.first.scene, plan.page(None)?);
    let section = Section::new(&plan.section, scene, &timeline.assembled.scene, |_| false)?;
    let sizes = plan.is_sized().then(|| Sizes::of(scene)).flatten();
    let planes = section.as_ref().map_or(&[][..], |it| &it.planes);
    let aspects = aspects(&plan, planes, sizes.is_some());
    let boxed = sizes.map(|sizes| sizes.boxed(scene));
    let framed = |it: &Aspect| {
        boxed
            .as_ref()
            .filter(|_| !it.beside.sizes.is_empty())
            .unwrap_or(scene)
    };
    let cells: Vec<Cell> = aspects.iter().map(|it| it.cell(framed(it))).collect();
    let mut sheet = plan.sheet(scene, page);
    let (mut layout, is_cropped) = lay_out(&sheet, &cells, &plan.rig)?;
    if let Some(scale) = plan.true_scale {
        page = page.at_true_size(layout.focal / (scale * PIXELS_PER_METRE));
        sheet = plan.sheet(scene, page);
        layout = lay_out(&sheet, &cells, &plan.rig)?.0;
    }

    let (count, mut panels) = (aspects.len(), Vec::new());
    for (aspect, &view) in aspects.into_iter().zip(&layout.views) {
        let own = aspect.plan(&plan, count, layout.focal);
        let mut survey = Survey::new(own.rig.clone(), vec![view.inset(layout.bleed)]);
        survey.add(scene, framed(&aspect), Progress::default())?;
        let (rig, is_cut) = (survey.finish()?, aspect.is_cut);
        let border = match is_cropped {
            true => sheet.border,
            false => sheet.border.union(with_slack(view, 1.0)),
        };
        let has_caption = is_cut && plan.layers.has(Layer::CuttingPlane);
        panels.push(Panel {
            plan: own,
            frame: rig.frame.intersect(border),
            rig,
            is_cut,
            beside: Beside {
                view,
                has_caption,
                ..aspect.beside
            },
        });
    }
    panels.retain(|panel| panel.frame.size().min_side() >= 1.0);
    let board = Storyboard::new(plan, scene, page, section, panels);
    let shots = board.shots(scene, Progress::default())?;
    if (shots.iter()).all(|shot| why_unseen(scene, &shot.view.camera).is_some()) {
        return Err(diagnostic!(Blank: "the page is blank: no view has any of the model"));
    }
    Ok(board)
}

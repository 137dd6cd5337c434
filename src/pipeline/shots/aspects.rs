//! Chooses the views of a sheet, and what stands beside each.

use glam::{DMat3, DVec3};
use kurbo::{Insets, Size};

use super::board::Beside;
use super::details::Detail;
use crate::base::geom::tolerance::EDGE_ON_PLANE;
use crate::base::layer::Layer;
use crate::base::order::rank;
use crate::draw::sheet::scale::PIXELS_PER_METRE;
use crate::draw::sheet::{Cell, Projection, Slot, reach};
use crate::pipeline::plan::Plan;
use crate::pipeline::rig::{CameraOptions, Viewpoint, axes};
use crate::reshape::{CuttingPlane, Section};
use crate::scene::{Scene, Side};

/// For sections and then details, less those that could be taken for figures.
const LETTERS: &str = "ABCDEFGHJKLMNPR";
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
pub(super) struct Aspect {
    /// Its azimuth and elevation.
    angles: [f64; 2],
    slot: Option<Slot>,
    /// It looks along no axis.
    is_pictorial: bool,
    /// It looks along holes, which it places.
    pub has_holes: bool,
    /// The section that it shows.
    pub cut: Option<usize>,
    pub detail: Option<Detail>,
    pub letter: Option<char>,
    pub beside: Beside,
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
        let is_taken = |slot| others.iter().any(|it| it.slot == slot);
        // The back is in line with the front alone.
        let is_adrift =
            aspect.angles == Side::Back.angles() && !is_taken(Slot::of(Side::Front, projection));
        Self {
            slot: aspect.slot.filter(|_| !is_taken(aspect.slot) && !is_adrift),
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
    pub fn plan(&self, sheet: &Plan, views: usize, focal: f64) -> Plan {
        let mut plan = sheet.clone();
        plan.rig.scale = Some(focal / PIXELS_PER_METRE);
        plan.rig.camera = CameraOptions {
            viewpoint: Viewpoint::Orbit(self.angles),
            orthographic: true,
            ..CameraOptions::default()
        };
        plan.leave_out(|layer| match layer {
            // The other views have the hidden lines, which would only clutter these.
            Layer::Hidden => views > 1 && (self.cut.is_some() || self.is_pictorial),
            Layer::Balloon => !self.beside.has_balloons,
            Layer::SectionHatch | Layer::SectionFill => self.cut.is_none(),
            _ => false,
        });
        plan
    }

    pub fn cell(&self, scene: &Scene) -> Cell {
        let length = |way| scene.range(way).map_or(0.0, |[least, most]| most - least);
        Cell {
            size: Size::new(length(self.axes().x_axis), length(self.axes().y_axis)),
            beside: self.beside(0.0),
            slot: self.slot,
        }
    }

    /// What it takes on each side, with this share of the room that its `ordinates` could use.
    pub fn beside(&self, ordinates: f64) -> Insets {
        let when = |is: bool, reach: f64| if is { reach } else { 0.0 };
        let all = self.beside.marked() + when(self.beside.has_balloons, reach::BALLOONS);
        let sized = |way: DVec3| {
            let lies_along = |&axis: &usize| self.is_pictorial || way[axis] != 0.0;
            all + when(self.beside.sizes.iter().any(lies_along), reach::DIMENSIONS)
        };
        let ordinates = when(self.has_holes, ordinates * reach::ORDINATES);
        Insets::new(
            sized(self.axes().y_axis),
            all + when(self.letter.is_some(), reach::CAPTION) + ordinates,
            sized(DVec3::ZERO) + ordinates,
            sized(self.axes().x_axis),
        )
    }
}

/// Marks a section on a view that sees its planes edge-on, which is added if there is none.
fn mark(aspects: &mut Vec<Aspect>, planes: &[CuttingPlane], letter: char, projection: Projection) {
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
    if let Some(aspect) = aspects
        .iter_mut()
        .rev()
        .max_by_key(merit)
        .filter(|it| shown(it) > 0)
    {
        aspect
            .beside
            .sections
            .push((letter, aspect.edge_on(planes)));
    }
}

/// The views that were asked for, and those that sections and details add.
pub(super) fn aspects(
    plan: &Plan,
    scene: &Scene,
    sections: &[Section],
    details: Vec<Detail>,
    is_sized: bool,
) -> Vec<Aspect> {
    let (layers, projection) = (plan.layers, plan.sheet.projection);
    let asked =
        (SQUARE_ON.into_iter().chain([Side::Iso])).filter(|it| plan.sheet.views.contains(it));
    let mut aspects: Vec<Aspect> = asked.map(|side| Aspect::of(side, projection)).collect();
    let is_marked = layers.has(Layer::CuttingPlane);
    for (section, letter) in sections.iter().zip(LETTERS.chars()).filter(|_| is_marked) {
        mark(&mut aspects, &section.planes, letter, projection);
    }
    let rounds = if is_sized { scene.rounds() } else { Vec::new() };
    for aspect in aspects.iter_mut().filter(|it| !it.is_pictorial) {
        let back = aspect.axes().z_axis;
        aspect.has_holes = rounds
            .iter()
            .any(|it| it.is_hole() && it.axis.dot(back).abs() > 0.999);
    }
    for (index, (section, letter)) in sections.iter().zip(LETTERS.chars()).enumerate() {
        let aspect = Aspect::cut(&section.planes, projection, &aspects);
        aspects.push(Aspect {
            cut: Some(index),
            letter: Some(letter),
            ..aspect
        });
    }
    for axis in (0..3).filter(|_| is_sized) {
        let showing = aspects
            .iter_mut()
            .filter(|it| it.axes().z_axis[axis].abs() < 1.0 - EDGE_ON_PLANE);
        if let Some(aspect) = showing.min_by_key(|it| (it.is_pictorial, it.cut.is_some())) {
            aspect.beside.sizes.push(axis);
        }
    }
    // A cut shows the parts inside, and a pictorial view the most of an explosion.
    if let Some(aspect) = aspects
        .iter_mut()
        .rev()
        .max_by_key(|it| (it.cut.is_some(), it.is_pictorial))
    {
        aspect.beside.has_balloons = layers.has(Layer::Balloon);
    }
    let views = aspects.len();
    for (detail, letter) in details
        .into_iter()
        .zip(LETTERS.chars().skip(sections.len()))
    {
        // A section through the place, else the view that has most of its outline, and sees it from the nearer side.
        let merit = |it: &&mut Aspect| {
            let back = it.axes().z_axis;
            let passes = |plane: &CuttingPlane| {
                (detail.centre - plane.point).dot(plane.normal).abs() < detail.radius
            };
            let is_cut = it.cut.map(|cut| sections[cut].planes.iter().any(passes));
            let depth = scene
                .range(back)
                .map_or(0.0, |[_, most]| most - detail.centre.dot(back));
            (
                !it.is_pictorial,
                is_cut.map_or(1, |it| 2 * u8::from(it)),
                detail.outlines(back),
                rank(-depth),
            )
        };
        let Some(parent) = aspects[..views].iter_mut().rev().max_by_key(merit) else {
            continue;
        };
        parent
            .beside
            .details
            .extend(is_marked.then_some((letter, detail.centre, detail.radius)));
        let Aspect {
            angles,
            is_pictorial,
            cut,
            ..
        } = *parent;
        aspects.push(Aspect {
            angles,
            is_pictorial,
            cut,
            detail: Some(detail),
            letter: Some(letter),
            ..Aspect::default()
        });
    }
    aspects
}

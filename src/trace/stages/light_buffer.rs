//! The light buffer: which light contours the light reaches.

use super::Illumination;
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::visibility::{Batches, Contact, Frustum, Line, LineSide, Slicer, Stretch, Want};

pub(super) const LIGHT_CONTOUR: Layers = Layers::of(&[Layer::LightContour]);

/// The stretches of the light contours that the light reaches, and what it sees beside them.
/// Those are left out that can put nothing in the frame: no shadow, if `shadows`, and no line.
/// So are those of see-through faces, where the light does not end.
pub(crate) fn light_buffer<'l>(
    lit: &Illumination,
    frustum: &Frustum,
    lines: &'l [Vec<Line>],
    shadows: bool,
) -> Batches<Stretch<'l>> {
    parallel::map(lines, |lines| {
        let (mut slicer, mut reached) = (Slicer::new(&lit.bvh), Vec::new());
        for line in lines.iter().filter(|line| {
            line.kinds.has(Layer::LightContour) && !lit.world.is_clear(line.faces[0])
        }) {
            let (centre, half) = (line.at(0.5), (line.ends[1] - line.ends[0]).abs() / 2.0);
            if frustum.may_show((centre, half), shadows.then_some(&lit.light))
                && let Some(part) = lit.in_beam(line.ends, LineSide::Left)
            {
                // Under a noon sun, the top of a wall stands for every course below it.
                slicer.skips_rims = line
                    .faces
                    .iter()
                    .any(|&it| it.is_some() && lit.world.normal(it, &lit.light).is_none());
                slicer.survey(line, part, Want::Beside, &mut reached);
            }
        }
        reached
    })
}

/// The reached stretches as lines, less those that are lines of a kind in `drawn` anyway, and less
/// the parts that smooth shading has already put in the dark. Of the two sides of a face that the
/// light only grazes, just the one where a lit face ends is a line.
pub(crate) fn light_contours(
    lit: &Illumination,
    reached: &Batches<Stretch>,
    drawn: Layers,
) -> Batches<Line> {
    let in_light = |stretch: &Stretch| {
        let line = Line {
            kinds: LIGHT_CONTOUR,
            ..as_line(stretch)
        };
        let own = LineSide::BOTH
            .into_iter()
            .find(|&side| stretch.beside[side].contact == Contact::Own);
        let face = |side: LineSide| stretch.beside[side].face;
        let is_lit = |side| (lit.world.lit_normal(face(side), &lit.eye, &lit.light)).is_some();
        let is_grazed = |&face| lit.world.normal(face, &lit.light).is_none();
        if !own.is_some_and(is_lit) && line.faces.iter().any(is_grazed) {
            return None;
        }
        let Some(side) = own else { return Some(line) };
        lit.falls_on(face(side), stretch.ends, side)
            .map(|span| line.part(span))
    };
    parallel::map(reached, |stretches| {
        let own = stretches.iter().filter(|it| !it.line.kinds.meets(drawn));
        rejoined(own.filter_map(in_light))
    })
}

/// The curves along which smooth shading ends the light, where the light reaches them.
pub(crate) fn smooth_contours(lit: &Illumination, frustum: &Frustum) -> Batches<Line> {
    let Some(field) = &lit.field else {
        return Vec::new();
    };
    let lines = field.level_lines(0.0, &lit.light, LIGHT_CONTOUR);
    reached_parts(lit, frustum, &lines)
}

/// The parts of light contours that the light reaches.
pub(super) fn reached_parts(
    lit: &Illumination,
    frustum: &Frustum,
    lines: &[Vec<Line>],
) -> Batches<Line> {
    let reached = light_buffer(lit, frustum, lines, false);
    parallel::map(reached, |stretches| rejoined(stretches.iter().map(as_line)))
}

pub(super) fn as_line(stretch: &Stretch) -> Line {
    Line {
        ends: stretch.ends,
        ..*stretch.line
    }
}

/// Undoes the cuts that only mark a change in what lies behind a line.
fn rejoined(parts: impl Iterator<Item = Line>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for part in parts {
        match lines.last_mut() {
            Some(last)
                if last.ends[1] == part.ends[0]
                    && last.faces == part.faces
                    && runs_on(last, &part) =>
            {
                last.ends[1] = part.ends[1]
            }
            _ => lines.push(part),
        }
    }
    lines
}

/// Two borders of one face share their faces too, but turn a corner.
fn runs_on(first: &Line, second: &Line) -> bool {
    let whole = second.ends[1] - first.ends[0];
    let offset = whole.cross(first.ends[1] - first.ends[0]).length_squared();
    offset <= (f64::from(first.tolerance) / 16.0).powi(2) * whole.length_squared()
}

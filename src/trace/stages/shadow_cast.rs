//! The shadow cast: where the reached light contours land.

use super::Illumination;
use super::light_buffer::{LIGHT_CONTOUR, light_buffer, reached_parts};
use super::lighting::on_surface;
use super::observer::free_line;
use crate::base::geom::Span;
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::visibility::{Batches, Contact, Frustum, Line, LineSide, Slicer, Stretch, Want};

const SHADOW: Layers = Layers::of(&[Layer::Shadow]);

/// Drops each stretch, on its bare side, onto the nearest surface behind. The rims of a spot light
/// and of a lamp's range are shadow lines too.
pub(crate) fn shadow_cast(
    lit: &Illumination,
    frustum: &Frustum,
    reached: &Batches<Stretch>,
) -> Batches<Line> {
    let mut shadows = landings(lit, reached);
    shadows.push(cone_rim(lit));
    shadows.extend(range_rim(lit, frustum));
    shadows
}

/// Where the light lands that gets past the sides of cracks. These lines are of no kind.
pub(crate) fn leaks(lit: &Illumination, frustum: &Frustum, sides: &[Vec<Line>]) -> Batches<Line> {
    let mut lines = landings(lit, &light_buffer(lit, frustum, sides, true));
    (lines.iter_mut().flatten()).for_each(|line| line.kinds = Layers::NONE);
    lines
}

fn landings(lit: &Illumination, reached: &Batches<Stretch>) -> Batches<Line> {
    let shadow = |stretch: &Stretch| landing(lit, stretch, bare_side(stretch)?);
    parallel::map(reached, |it| it.iter().filter_map(shadow).collect())
}

/// The side on which the light gets past the stretch, and farther than on the other.
fn bare_side(stretch: &Stretch) -> Option<LineSide> {
    LineSide::BOTH.into_iter().find(|&side| {
        let (bare, other) = (&stretch.beside[side], &stretch.beside[!side]);
        let depth = |depths: [f64; 2]| depths[0] + depths[1];
        bare.face.is_some()
            && bare.contact == Contact::Apart
            && depth(bare.depths) < 0.0
            && other.face.is_some()
            && (other.contact != Contact::Apart || depth(other.depths) > depth(bare.depths) / 2.0)
    })
}

/// The segment that the light sees on one side of a stretch, if the camera sees its lit side.
fn landing(lit: &Illumination, stretch: &Stretch, side: LineSide) -> Option<Line> {
    let face = stretch.beside[side].face;
    lit.world.lit_normal(face, &lit.eye, &lit.light)?;
    lit.world.normal(face, &lit.eye)?;
    let line = Line {
        kinds: SHADOW,
        ..on_surface(lit.world, &lit.light, stretch, side)
    };
    Some(line.part(lit.falls_on(face, line.ends, side)?))
}

fn range_rim(lit: &Illumination, frustum: &Frustum) -> Batches<Line> {
    let Some(range) = lit.range else {
        return Vec::new();
    };
    let shadow = |line: Line| {
        let span = lit.falls_on(line.faces[0], line.ends, LineSide::Left)?;
        Some(Line {
            kinds: SHADOW,
            ..line.part(span)
        })
    };
    let reached = reached_parts(lit, frustum, &range.rim(lit.world, &lit.eye, LIGHT_CONTOUR));
    let shadows = |lines: Vec<Line>| lines.into_iter().filter_map(shadow).collect();
    reached.into_iter().map(shadows).collect()
}

fn cone_rim(lit: &Illumination) -> Vec<Line> {
    let Some(cone) = &lit.cone else {
        return Vec::new();
    };
    let reach = lit.world.bodies.iter().filter(|body| !body.is_ground());
    let distance = reach
        .map(|body| body.place.extent.0.distance(lit.light.v) + body.place.extent.1.length())
        .fold(f64::INFINITY, f64::min);
    let sides = Vec::from_iter(
        cone.rim(distance)
            .map(|ends| free_line(lit.world, ends, distance)),
    );
    let (mut slicer, mut stretches) = (Slicer::new(&lit.bvh), Vec::new());
    for side in &sides {
        slicer.survey(side, Span::WHOLE, Want::Everything, &mut stretches);
    }
    stretches
        .iter()
        .filter(|stretch| stretch.beside[LineSide::Left].face.is_some())
        .filter_map(|stretch| landing(lit, stretch, LineSide::Left))
        .collect()
}

//! The way that hatching runs at each sample: where the surface bends most, level where it hardly
//! bends, and along its longest edge on a flat face.
//!
//! A way has no sign, so it is kept as a vector at twice its angle, and those can be averaged. The
//! angle is taken in the tangent plane, turned to face the camera, so foreshortening stays exact.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Mat2, Vec2, Vec3A, Vec4, Vec4Swizzles};

use super::broad::Broad;
use crate::base::geom::{Point, triangle};
use crate::raster::buffer::{Raster, Sighting};
use crate::raster::relief::Relief;
use crate::scene::once;

/// In samples: the reach of each round of smoothing, which together are 5% of the frame.
const ROUNDS: [f32; 3] = [36.0, 18.0, 9.0];
/// In samples: a bend of this radius, or a tighter one, has its full say.
const TIGHT: f32 = 220.0;
/// The say of the rest of the surface, and of the level way.
const REST: f32 = 0.5;
const LEVEL: f32 = 0.24;
/// That turns by this many radians from the middle of a ball to its side, so that lines on it are curved.
const SMILE: f32 = 0.45;
/// Bends have no say where they agree by less than the first, and all from the second. So a lumpy
/// surface gets no whorls.
const AGREED: [f32; 2] = [0.2, 0.6];
/// In samples: a smaller plane is hatched level, like its neighbours and any curve that it is part of.
const SMALL: f32 = 60.0;
/// A plane whose longest edge is upright within this cosine is hatched across it, unless that is so many times
/// its width.
const UPRIGHT: f32 = 0.7;
const STRIP: f32 = 6.0;
/// In samples: on a surface of this area, its mean way has as much say as that of each place.
const PANEL: f32 = 6000.0;
const REMEMBERED: usize = 1024;

pub(super) struct Flow<'r> {
    relief: &'r Relief,
    /// The doubled way, and in `z` 1 where the surface is curved.
    ways: Broad<'r>,
}

/// What a face asks for, in the camera's space.
#[derive(Clone, Copy)]
enum Wish {
    /// With the side of a square as large as its plane.
    Along(Vec3A, f32),
    /// A doubled way, as long as the curvature along it exceeds that across it.
    Bend(Vec2),
}

/// The tangents that x and y turn into, as z turns to a normal by the shortest way.
#[inline]
fn tangents(normal: Vec3A) -> [Vec3A; 2] {
    let lean = (normal + Vec3A::Z) / (1.0 + normal.z).max(0.01);
    [Vec3A::X - lean * normal.x, Vec3A::Y - lean * normal.y]
}

#[inline]
fn doubled([x, y]: [Vec3A; 2], way: Vec3A) -> Vec2 {
    let flat = Vec2::new(way.dot(x), way.dot(y));
    flat.rotate(flat)
}

fn agreed(bend: Vec2) -> Vec2 {
    bend * ((bend.length() - AGREED[0]) / (AGREED[1] - AGREED[0])).clamp(0.0, 1.0)
}

/// Unlike the way round any axis, it has no pole.
fn level(normal: Vec3A) -> Vec2 {
    Vec2::from_angle(2.0 * SMILE * normal.x)
}

impl<'r> Flow<'r> {
    pub fn new(raster: &Raster, relief: &'r Relief) -> Self {
        let grid = &relief.grid;
        let key = |seen: &Sighting| Arc::as_ptr(&seen.surface).addr();
        let edges: HashMap<_, _> = raster
            .objects()
            .iter()
            .map(|it| (key(it), OnceLock::new()))
            .collect();
        let up = grid.turn().y_axis.as_vec3a();
        let wish = |id: u32| {
            let (seen, face) = raster.face(id);
            let Some(plane) = seen.smooth().plane(face) else {
                return Wish::Bend(bend(seen, face));
            };
            let (edge, area) = once(&edges[&key(seen)], || planes(seen))[&plane];
            let is_strip = edge.length_squared() > STRIP * area;
            let edge = (seen.turn * edge.normalize_or_zero().as_dvec3()).as_vec3a();
            let side = area.sqrt() / seen.surface.to_unit * edge.length();
            let (along, normal) = (edge.normalize_or_zero(), seen.normals(face)[0].as_vec3a());
            let across = normal.cross(along);
            // So the panels of one wall are hatched alike.
            let is_turned = !is_strip
                && along.dot(up).abs() > UPRIGHT
                && across.dot(up).abs() < along.dot(up).abs();
            Wish::Along(if is_turned { across } else { along }, side)
        };
        let way = |wishes: &mut Vec<Option<(u32, Wish)>>, x: usize, y: usize| {
            let ((place, normal), id) = (relief.at(x, y)?, raster.id(x, y)?);
            let slot = &mut wishes[id as usize % REMEMBERED];
            let (_, wish) = *slot.insert(
                slot.filter(|&(known, _)| known == id)
                    .unwrap_or_else(|| (id, wish(id))),
            );
            let sample = grid.sample_size(-place.z);
            let (doubled, is_curved) = match wish {
                Wish::Along(edge, side) if side > SMALL * sample => {
                    (doubled(tangents(normal), edge), false)
                }
                Wish::Along(..) => (Vec2::ZERO, true),
                Wish::Bend(bend) => ((bend * TIGHT * sample).clamp_length_max(1.0), true),
            };
            Some((doubled.extend(is_curved.into()).extend(0.0), is_curved))
        };
        let mut ways = Broad::new(relief, || vec![None; REMEMBERED], way);
        for reach in ROUNDS {
            ways.spread(Vec4::splat(reach));
        }
        // Where it hardly bends, a surface keeps to the way of the rest of it, or else runs level.
        ways.by_patch(
            |_: Vec4| true,
            |way, surface| {
                let rest = way.z * REST * agreed(surface.mean.xy() * 2.0);
                let own = agreed(way.xy()) / (1.0 + way.z * (PANEL / surface.area).powi(2));
                Vec4::from((own + rest, way.z, 0.0))
            },
        );
        ways.change(|way, x, y| {
            way + (way.z * LEVEL * level(relief.normal(x, y)))
                .extend(0.0)
                .extend(0.0)
        });
        ways.spread(Vec4::splat(ROUNDS[2]));
        Self { relief, ways }
    }

    /// The unit direction on the page, of either sign, that is turned from the flow by `turn` on
    /// the surface.
    #[inline]
    pub fn at(&self, point: Point, turn: Vec2) -> Option<kurbo::Vec2> {
        let (x, y) = self.relief.nearest(point)?;
        let (place, normal) = self.relief.at(x, y)?;
        let doubled = self
            .ways
            .at(x, y)
            .map_or_else(|| level(normal), |it| it.xy().normalize_or(Vec2::X));
        // Halfway between it and the x axis.
        let flat = match doubled.x > 0.0 {
            true => doubled + Vec2::X,
            false => Vec2::new(doubled.y, 1.0 - doubled.x),
        };
        let (flat, [across, up], eye) = (
            flat.rotate(turn),
            tangents(normal),
            self.relief.to_eye(place),
        );
        let way = across * flat.x + up * flat.y;
        let seen = (way.truncate() * eye.z - eye.truncate() * way.z).try_normalize()?;
        Some(kurbo::Vec2::new(seen.x.into(), (-seen.y).into()))
    }
}

/// From how its normals turn along its sides.
fn bend(seen: &Sighting, face: u32) -> Vec2 {
    let [a, b, c] = seen
        .surface
        .corners(face)
        .map(|it| seen.turn * it.as_dvec3());
    let normals = seen.normals(face);
    let facet = triangle::normal([a, b, c]).normalize_or_zero();
    let mean = (normals[0] + normals[1] + normals[2]).normalize_or(facet);
    let [x, y] = tangents((mean * seen.side(face)).as_vec3a()).map(|it| it.as_dvec3());
    let flat =
        |from: DVec3, to: DVec3| Vec2::new((to - from).dot(x) as f32, (to - from).dot(y) as f32);
    let turns = Mat2::from_cols(flat(normals[0], normals[1]), flat(normals[0], normals[2]));
    let shape = turns * Mat2::from_cols(flat(a, b), flat(a, c)).inverse_or_zero();
    let sum = shape.x_axis.x + shape.y_axis.y;
    let greatest = Vec2::new(
        shape.x_axis.x - shape.y_axis.y,
        shape.x_axis.y + shape.y_axis.x,
    );
    // A surface that is nearly as round one way as the other has no way of its own, only whorls.
    let unevenness = (greatest.length() / sum.abs()).min(1.0);
    let bend = greatest.clamp_length_max(sum.abs().max(0.0)) * sum.signum() * unevenness.powi(2);
    if bend.is_finite() { bend } else { Vec2::ZERO }
}

/// The longest edge round each plane, and its area, with the mesh at about unit size.
fn planes(seen: &Sighting) -> HashMap<u32, (Vec3A, f32)> {
    let (surface, smooth, mut planes) = (
        &seen.surface,
        seen.smooth(),
        HashMap::<_, (Vec3A, f32)>::new(),
    );
    for face in (0..surface.links.len() as u32).filter(|&it| surface.faces()[it as usize].is_used())
    {
        let Some(plane) = smooth.plane(face) else {
            continue;
        };
        let sides =
            triangle::sides(surface.corners(face)).map(|[from, to]| (to - from) * surface.to_unit);
        let (longest, area) = planes.entry(plane).or_default();
        *area += sides[0].cross(sides[1]).length() / 2.0;
        for (side, next) in sides.into_iter().zip(surface.links[face as usize].next) {
            let is_rim = || next.face() == face || smooth.plane(next.face()) != Some(plane);
            if side.length_squared() > longest.length_squared() && is_rim() {
                *longest = side;
            }
        }
    }
    planes
}

//! The way that hatching runs at each sample: where the surface bends most, level where it hardly
//! bends, and along its longest edge on a flat face.
//!
//! A way has no sign, so it is kept as a vector at twice its angle, and those can be averaged. The
//! angle is taken in the tangent plane, turned to face the camera, so foreshortening stays exact.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Mat2, Vec2, Vec3A};

use crate::base::geom::{Image, Point, triangle};
use crate::base::parallel;
use crate::raster::buffer::{Raster, Sighting};
use crate::raster::relief::Relief;
use crate::scene::once;

/// It is found at every so many samples.
const STEP: usize = 4;
/// In those: the reach of each round of smoothing, which together are 5% of the frame.
const ROUNDS: [f32; 3] = [9.0, 4.5, 2.25];
/// In samples: a bend of this radius, or a tighter one, has its full say.
const TIGHT: f32 = 220.0;
/// The say of the level way.
const LEVEL: f32 = 0.24;
/// It turns by this many radians from the middle of a ball to its side, so that lines on it are curved.
const SMILE: f32 = 0.45;
/// Bends have no say where they agree by less than the first, and all from the second. So a lumpy
/// surface gets no whorls.
const AGREED: [f32; 2] = [0.2, 0.6];
/// In samples: a smaller plane is hatched level, like its neighbours and any curve that it is part of.
const SMALL: f32 = 60.0;
const REMEMBERED: usize = 1024;

pub(super) struct Flow<'r> {
    relief: &'r Relief,
    ways: Image<Way>,
}

#[derive(Clone, Copy, Default)]
struct Way {
    doubled: Vec2,
    is_curved: bool,
    /// It is smoothed with the sample to its left, and with the one above.
    joins: [bool; 2],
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
        let wish = |id: u32| {
            let (seen, face) = raster.face(id);
            let Some(plane) = seen.smooth().plane(face) else {
                return Wish::Bend(bend(seen, face));
            };
            let (edge, area) = once(&edges[&key(seen)], || planes(seen))[&plane];
            let edge = (seen.turn * edge.normalize_or_zero().as_dvec3()).as_vec3a();
            Wish::Along(
                edge.normalize_or_zero(),
                area.sqrt() / seen.surface.to_unit * edge.length(),
            )
        };
        let way = |wishes: &mut Vec<Option<(u32, Wish)>>, x: usize, y: usize| {
            let (x, y) = (x * STEP, y * STEP);
            let (here @ (place, normal), id) = (relief.at(x, y)?, raster.id(x, y)?);
            let slot = &mut wishes[id as usize % REMEMBERED];
            let (_, wish) = *slot.insert(
                slot.filter(|&(known, _)| known == id)
                    .unwrap_or_else(|| (id, wish(id))),
            );
            let tangents = tangents(normal);
            let sample = grid.sample_size(-place.z);
            let doubled = match wish {
                Wish::Along(edge, side) if side > SMALL * sample => {
                    let doubled = doubled(tangents, edge);
                    return Some(Way {
                        doubled,
                        ..Way::default()
                    });
                }
                Wish::Along(..) => Vec2::ZERO,
                Wish::Bend(bend) => (bend * TIGHT * sample).clamp_length_max(1.0),
            };
            let joins = |x, y| relief.at(x, y).is_some_and(|it| relief.joins(here, it));
            Some(Way {
                doubled,
                is_curved: true,
                joins: [x > 0 && joins(x - STEP, y), y > 0 && joins(x, y - STEP)],
            })
        };
        let mut ways = Image::from_fn(
            grid.size().map(|it| it.div_ceil(STEP)),
            || vec![None; REMEMBERED],
            way,
        );
        for reach in ROUNDS {
            smooth(&mut ways, reach);
        }
        for (y, row) in ways.bands().flatten() {
            for (x, way) in row.iter_mut().enumerate().filter(|it| it.1.is_curved) {
                let say = (way.doubled.length() - AGREED[0]) / (AGREED[1] - AGREED[0]);
                way.doubled = way.doubled * say.clamp(0.0, 1.0)
                    + LEVEL * level(relief.normal(x * STEP, y * STEP));
            }
        }
        smooth(&mut ways, ROUNDS[2]);
        Self { relief, ways }
    }

    /// The unit direction on the page, of either sign, that is turned from the flow by `turn` on
    /// the surface.
    #[inline]
    pub fn at(&self, point: Point, turn: Vec2) -> Option<kurbo::Vec2> {
        let (x, y) = self.relief.nearest(point)?;
        let here @ (place, normal) = self.relief.at(x, y)?;
        // The nearest that is on the same surface.
        let [left, top] = [(x + STEP / 2) / STEP, (y + STEP / 2) / STEP];
        let around = [
            (0, 0),
            (1, 0),
            (0, 1),
            (-1, 0),
            (0, -1),
            (1, 1),
            (-1, -1),
            (1, -1),
            (-1, 1),
        ];
        let found = around.iter().find_map(|it| {
            let (x, y) = (
                left.wrapping_add_signed(it.0),
                top.wrapping_add_signed(it.1),
            );
            let there = self.relief.at(x * STEP, y * STEP)?;
            self.relief
                .joins(here, there)
                .then(|| self.ways.get(x, y).doubled)
        });
        let doubled = found.unwrap_or_else(|| level(normal)).normalize_or(Vec2::X);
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

/// A recursive filter that stops at edges (Gastal and Oliveira, 2011), both ways along each axis.
fn smooth(ways: &mut Image<Way>, reach: f32) {
    let pull = (-1.0 / reach).exp();
    let blend = |own: &mut Way, other: Way, joined: bool| {
        if joined && own.is_curved && other.is_curved {
            own.doubled = own.doubled.lerp(other.doubled, pull);
        }
    };
    let along = |row: &mut [Way]| {
        for x in 1..row.len() {
            let (before, joined) = (row[x - 1], row[x].joins[0]);
            blend(&mut row[x], before, joined);
        }
        for x in (1..row.len()).rev() {
            let after = row[x];
            blend(&mut row[x - 1], after, after.joins[0]);
        }
    };
    parallel::each(ways.bands(), |rows| rows.for_each(|(_, row)| along(row)));
    for y in 1..ways.height {
        for (above, own) in ways.two_rows(y - 1) {
            blend(own, *above, own.joins[1]);
        }
    }
    for y in (1..ways.height).rev() {
        for (own, below) in ways.two_rows(y - 1) {
            blend(own, *below, below.joins[1]);
        }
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

//! How brightly the light falls on each point of the surfaces, shadows aside.
//!
//! The value at a vertex is N·L less the vertex's margin, and it is linear over each face. Light
//! ends where it is zero, and its other levels are the bands of `fill` and the levels of `hatch`.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::from_bodies;
use crate::base::geom::Span;
use crate::base::geom::tolerance::ON_LEVEL;
use crate::base::layer::Layers;
use crate::scene::surface::{ShadingNormals, ShadingVertex};
use crate::visibility::{Batches, Body, FaceId, Line, LineSide, ViewOrigin, World};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ShadingTerm {
    /// N·L, on bodies whose normals are followed. It sets no limit to the light on the others.
    Terminator,
    /// N·L, on every body but the ground.
    Diffuse,
    /// N·H, for the direction H halfway to the eye, on curved surfaces only.
    Glossy,
}

pub(crate) struct Field<'w> {
    world: &'w World,
    eye: ViewOrigin,
    bodies: Vec<Option<Values>>,
}

struct Values {
    shading: Arc<ShadingNormals>,
    /// At each vertex, on the side that its normal points to and on the other.
    at: Vec<[f32; 2]>,
}

impl<'w> Field<'w> {
    pub fn new(
        world: &'w World,
        eye: &ViewOrigin,
        light: &ViewOrigin,
        term: ShadingTerm,
        smooth: bool,
    ) -> Self {
        let follows = |body: &Body| smooth && !body.place.mesh.geometry.normals.is_empty();
        let counts =
            |body: &&Body| !body.is_ground() && (term != ShadingTerm::Terminator || follows(body));
        let shading = |body: &Body| {
            body.surface
                .shading(follows(body).then_some(&body.place.mesh.geometry))
        };
        let mut distinct: Vec<&Body> = world.bodies.iter().filter(counts).collect();
        distinct.sort_unstable_by_key(|body| Arc::as_ptr(&body.surface));
        distinct.dedup_by_key(|body| Arc::as_ptr(&body.surface));
        distinct
            .par_iter()
            .with_max_len(1)
            .for_each(|body| drop(shading(body)));

        let values = |body: &Body| {
            let (shading, turn) = (shading(body), body.to_local.matrix3.transpose());
            let value = |vertex: &ShadingVertex| {
                let position = body
                    .place
                    .to_world
                    .transform_point3(vertex.position.as_dvec3());
                let (mut towards, mut margin) = (light.from(position), vertex.margin);
                if term == ShadingTerm::Glossy {
                    towards = towards.normalize_or_zero() + eye.from(position).normalize_or_zero();
                    margin = if margin > 0.0 { 0.0 } else { 1.0 };
                }
                let normal = turn * vertex.normal.as_dvec3();
                let cosine = normal.dot(towards)
                    / (normal.length_squared() * towards.length_squared())
                        .sqrt()
                        .max(f64::MIN_POSITIVE);
                [cosine as f32 - margin, -cosine as f32 - margin]
            };
            let at = shading
                .vertices
                .par_iter()
                .with_min_len(4096)
                .map(value)
                .collect();
            Values { shading, at }
        };
        Self {
            world,
            eye: *eye,
            bodies: world
                .bodies
                .par_iter()
                .map(|body| counts(&body).then(|| values(body)))
                .collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.iter().all(Option::is_none)
    }

    /// A face's corners, its normal towards a viewpoint, and its values on that side less `level`.
    fn sample(
        &self,
        face: FaceId,
        from: &ViewOrigin,
        level: f64,
    ) -> Option<([DVec3; 3], DVec3, [f64; 3])> {
        let (body, values) = (
            self.world.body(face),
            self.bodies[face.body as usize].as_ref()?,
        );
        let [a, b, c] = body.corners(face.index);
        let normal = (b - a).cross(c - a);
        let behind = normal.dot(from.from(a)) < 0.0;
        let mirrored = body.place.to_world.matrix3.determinant() < 0.0;
        let side = usize::from(behind ^ mirrored ^ values.shading.reversed[face.index as usize]);
        let heights = values.shading.corners[face.index as usize]
            .map(|v| f64::from(values.at[v as usize][side]) - level);
        Some(([a, b, c], if behind { -normal } else { normal }, heights))
    }

    /// The part of a segment of a face on which the value passes `level`, as seen `from` a
    /// viewpoint. If it runs along that level, its given side decides.
    pub fn above(
        &self,
        face: FaceId,
        from: &ViewOrigin,
        ends: [DVec3; 2],
        side: LineSide,
        level: f64,
    ) -> Option<Span> {
        let Some(([a, b, c], normal, values)) = self.sample(face, from, level) else {
            return Some(Span::WHOLE);
        };
        let (least, most) = (
            values[0].min(values[1]).min(values[2]),
            values[0].max(values[1]).max(values[2]),
        );
        if least > 0.0 || most <= 0.0 {
            return (least > 0.0).then_some(Span::WHOLE);
        }
        let winding = (b - a).cross(c - a);
        let gradient = ((c - a).cross(winding) * (values[1] - values[0])
            + winding.cross(b - a) * (values[2] - values[0]))
            / winding.length_squared();
        let heights = ends.map(|end| values[0] + gradient.dot(end - a));
        if heights.iter().all(|height| height.abs() <= ON_LEVEL) {
            let leftwards = gradient.dot(normal.cross(ends[1] - ends[0]));
            return (LineSide::of(leftwards) == side).then_some(Span::WHOLE);
        }
        Span::WHOLE.where_positive(heights)
    }

    /// The lines across which the value passes `level`, on the faces that the eye sees lit by
    /// `light`: within faces, and along edges at which normals part.
    pub fn level_lines(&self, level: f64, light: &ViewOrigin, kinds: Layers) -> Batches<Line> {
        let prepare = |body: u32| {
            let values = self.bodies[body as usize].as_ref()?;
            let class = |sides: &[f32; 2]| {
                u8::from(f64::from(sides[0]) > level) | u8::from(f64::from(sides[1]) > level) << 1
            };
            Some((
                &*values.shading,
                values.at.iter().map(class).collect::<Vec<u8>>(),
            ))
        };
        from_bodies(
            self.world,
            prepare,
            |index, (shading, classes), faces, lines| {
                let body = &self.world.bodies[index as usize];
                let (surface, id) = (&*body.surface, |face: u32| FaceId {
                    body: index,
                    index: face,
                });
                let classes = |face: u32| {
                    shading.corners[face as usize].map(|vertex| classes[vertex as usize])
                };
                let faces_light =
                    |face: u32| self.world.lit_normal(id(face), &self.eye, light).is_some();
                let mut add = |ends, faces: [u32; 2]| {
                    lines.push(Line {
                        ends,
                        faces: faces.map(id),
                        tolerance: body.place.tolerance as f32,
                        kinds,
                    })
                };
                for face in faces.filter(|&face| surface.faces()[face as usize].is_used()) {
                    let (own, links) = (classes(face), &surface.links[face as usize]);
                    if (own[0] != own[1] || own[1] != own[2])
                        && faces_light(face)
                        && let Some(ends) = self
                            .sample(id(face), &self.eye, level)
                            .and_then(|(corners, _, values)| zero_line(corners, values))
                    {
                        add(ends, [face; 2]);
                    }
                    for side in
                        (0..3).filter(|&side| links.is_pair(side) && links.leads(face, side))
                    {
                        let other = links.next[side];
                        let (here, mut there) = (
                            [side, (side + 1) % 3],
                            [(other.side() + 1) % 3, other.side()],
                        );
                        if links.is_flipped(side) {
                            there.reverse();
                        }
                        // One side of the surface can be that of the normals here, and the other there.
                        let is_turned = links.is_flipped(side)
                            ^ shading.reversed[face as usize]
                            ^ shading.reversed[other.face() as usize];
                        let theirs = classes(other.face()).map(|class| match is_turned {
                            true => class >> 1 | (class & 1) << 1,
                            false => class,
                        });
                        if here.map(|k| own[k]) == there.map(|k| theirs[k])
                            || !faces_light(face)
                            || !faces_light(other.face())
                        {
                            continue;
                        }
                        let sample = |face| self.sample(id(face), &self.eye, level);
                        let (Some((corners, _, ours)), Some((_, _, theirs))) =
                            (sample(face), sample(other.face()))
                        else {
                            continue;
                        };
                        for span in differing(here.map(|k| ours[k]), there.map(|k| theirs[k])) {
                            add(
                                [span.from, span.to]
                                    .map(|t| corners[here[0]].lerp(corners[here[1]], t)),
                                [face, other.face()],
                            );
                        }
                    }
                }
            },
        )
    }
}

/// Where a linear function is zero in a triangle.
pub(super) fn zero_line(corners: [DVec3; 3], values: [f64; 3]) -> Option<[DVec3; 2]> {
    let mut ends = (0..3).filter_map(|k| {
        let next = (k + 1) % 3;
        let (from, to) = if values[k] > 0.0 {
            (k, next)
        } else {
            (next, k)
        };
        (values[from] > 0.0 && values[to] <= 0.0)
            .then(|| corners[from].lerp(corners[to], values[from] / (values[from] - values[to])))
    });
    Some([ends.next()?, ends.next()?])
}

/// Where just one of two linear functions is positive.
fn differing(one: [f64; 2], other: [f64; 2]) -> impl Iterator<Item = Span> {
    [(one, other), (other, one)]
        .into_iter()
        .filter_map(|(high, low)| {
            Span::WHOLE
                .where_positive(high)?
                .overlap(Span::WHOLE.where_positive(low.map(|value| -value))?)
        })
}

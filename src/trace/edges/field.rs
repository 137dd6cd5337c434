//! How brightly the light falls on each point of the surfaces, shadows aside.
//!
//! The value at a vertex is N·L less the vertex's margin, and it is linear over each face. Light
//! ends where it is zero, and its other levels are the bands of `fill` and the levels of `hatch`.

use std::sync::Arc;

use glam::DVec3;

use super::from_bodies;
use crate::base::geom::tolerance::ON_LEVEL;
use crate::base::geom::{Span, triangle};
use crate::base::layer::Layers;
use crate::base::parallel;
use crate::scene::surface::{ShadingNormals, ShadingVertex};
use crate::trace::brief::Brief;
use crate::visibility::{Batches, Body, FaceId, Line, LineSide, ViewOrigin, World};

/// Vertices in one thread's share.
const VERTICES_A_TASK: usize = 4096;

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

/// A face's corners, its normal towards a viewpoint, and its values on that side less a level.
type Sample = ([DVec3; 3], DVec3, [f64; 3]);

impl Values {
    fn sample(&self, body: &Body, face: u32, from: &ViewOrigin, level: f64) -> Sample {
        let corners = body.corners(face);
        let normal = triangle::normal(corners);
        let behind = normal.dot(from.from(corners[0])) < 0.0;
        let mirrored = body.place.to_world.matrix3.determinant() < 0.0;
        let side = usize::from(behind ^ mirrored);
        let vertices = self.shading.corners[face as usize];
        let heights = vertices.map(|v| f64::from(self.at[v as usize][side]) - level);
        (corners, if behind { -normal } else { normal }, heights)
    }
}

impl<'w> Field<'w> {
    pub fn new(
        world: &'w World,
        eye: &ViewOrigin,
        light: &ViewOrigin,
        term: ShadingTerm,
        brief: &Brief,
    ) -> Self {
        let follows = world.per_mesh(
            |body| !body.is_ground(),
            |body| brief.smooths(&body.place.mesh),
        );
        let follows = |body: &Body| follows[body.index as usize] == Some(true);
        let counts =
            |body: &Body| !body.is_ground() && (term != ShadingTerm::Terminator || follows(body));
        let shadings = world.per_mesh(counts, |body| {
            let smooth = follows(body).then(|| body.place.mesh.smooth());
            let corners = smooth.map(|it| move |face| it.corners(face));
            body.surface.shading(corners.as_ref().map(|it| it as _))
        });
        let bodies = parallel::map(world.bodies.iter().zip(shadings), |(body, shading)| {
            let (shading, turn) = (shading?, body.to_local.matrix3.transpose());
            let value = |vertex: &ShadingVertex| {
                let position = body.placed(vertex.position.as_dvec3());
                let (mut towards, mut margin) = (light.from(position), vertex.margin);
                if term == ShadingTerm::Glossy {
                    towards = towards.normalize_or_zero() + eye.from(position).normalize_or_zero();
                    margin = if margin > 0.0 { 0.0 } else { 1.0 };
                }
                let normal = turn * vertex.normal.as_dvec3();
                let lengths = (normal.length_squared() * towards.length_squared()).sqrt();
                let cosine = normal.dot(towards) / lengths.max(f64::MIN_POSITIVE);
                [cosine as f32 - margin, -cosine as f32 - margin]
            };
            let mut at = vec![[0.0; 2]; shading.vertices.len()];
            let vertices = shading.vertices.chunks(VERTICES_A_TASK);
            parallel::each(at.chunks_mut(VERTICES_A_TASK).zip(vertices), |(at, all)| {
                (at.iter_mut().zip(all)).for_each(|(at, vertex)| *at = value(vertex));
            });
            Some(Values { shading, at })
        });
        let eye = *eye;
        Self { world, eye, bodies }
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.iter().all(Option::is_none)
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
        let Some(values) = &self.bodies[face.body as usize] else {
            return Some(Span::WHOLE);
        };
        let body = self.world.body(face);
        let ([a, b, c], normal, values) = values.sample(body, face.index, from, level);
        let least = values[0].min(values[1]).min(values[2]);
        let most = values[0].max(values[1]).max(values[2]);
        if least > 0.0 || most <= 0.0 {
            return (least > 0.0).then_some(Span::WHOLE);
        }
        let winding = triangle::normal([a, b, c]);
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
        let prepare = |body: &Body| {
            let values = self.bodies[body.index as usize].as_ref()?;
            let class = |sides: &[f32; 2]| {
                u8::from(f64::from(sides[0]) > level) | u8::from(f64::from(sides[1]) > level) << 1
            };
            Some((values, Vec::from_iter(values.at.iter().map(class))))
        };
        let (world, eye) = (self.world, &self.eye);
        from_bodies(world, prepare, |body, (values, classes), faces, lines| {
            let (surface, shading) = (&*body.surface, &*values.shading);
            let classes = |face: u32| shading.corners[face as usize].map(|v| classes[v as usize]);
            let lit = |face: u32| {
                world.lit_normal(body.face(face), eye, light)?;
                Some(values.sample(body, face, eye, level))
            };
            for face in faces.filter(|&face| surface.faces()[face as usize].is_used()) {
                let (own, links) = (classes(face), &surface.links[face as usize]);
                if (own[0] != own[1] || own[1] != own[2])
                    && let Some((corners, _, values)) = lit(face)
                    && let Some(ends) = zero_line(corners, values)
                {
                    lines.push(body.line(ends, [face; 2], kinds));
                }
                for side in (0..3).filter(|&side| links.is_pair(side) && links.leads(face, side)) {
                    let (other, their_side) = (links.next[side].face(), links.next[side].side());
                    let [here, mut there] = [side, their_side].map(|k| [k, (k + 1) % 3]);
                    if !links.is_flipped(side) {
                        there.reverse();
                    }
                    // One side of the surface can be that of the normals here, and the other there.
                    let is_turned = links.is_flipped(side);
                    let theirs = classes(other).map(|class| match is_turned {
                        true => class >> 1 | (class & 1) << 1,
                        false => class,
                    });
                    if here.map(|k| own[k]) != there.map(|k| theirs[k])
                        && let Some((corners, _, ours)) = lit(face)
                        && let Some((_, _, theirs)) = lit(other)
                    {
                        let edge = body.line(here.map(|k| corners[k]), [face, other], kinds);
                        let spans = differing(here.map(|k| ours[k]), there.map(|k| theirs[k]));
                        lines.extend(spans.map(|span| edge.part(span)));
                    }
                }
            }
        })
    }
}

/// Where a linear function is zero in a triangle.
#[inline]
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
    let only = |high: [f64; 2], low: [f64; 2]| {
        let below = Span::WHOLE.where_positive(low.map(|value| -value))?;
        Span::WHOLE.where_positive(high)?.overlap(below)
    };
    only(one, other).into_iter().chain(only(other, one))
}

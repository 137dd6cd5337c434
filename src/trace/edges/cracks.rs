//! Borders along which a surface carries on: T-junctions, hairline gaps and overlaps between the
//! patches of one mesh. The mesh is not mended; only its lines learn what they are.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::mesh_edges::{EdgeQuery, those};
use crate::base::geom::tolerance::HAIRLINE;
use crate::base::geom::tree::Tree;
use crate::base::geom::{Bounds, Span, triangle};
use crate::base::layer::{Layer, Layers};
use crate::base::order::{sort_by_key, sort_by_value};
use crate::base::parallel;
use crate::scene::surface::Edge;
use crate::scene::{Camera, Smooth};
use crate::visibility::{Batches, Body, Line, ViewOrigin, World};

/// How far from a border its partner is sought: shares of the mesh's size, and of its own length.
const REACH: [f64; 2] = [2e-3, 0.12];
/// The cosine within which two borders run along each other.
const ALONG: f64 = 0.9;
/// The cosine (20°) within which the normals of a surface carry on: at a border they lean by half a step.
const SMOOTH: f32 = 0.94;
/// The same (8°) where the file gives them.
const SMOOTH_AS_GIVEN: f32 = 0.99;
/// Beyond this cosine, two faces lie on each other and not side by side.
const DOUBLED: f64 = 0.97;
/// A border among more than so many others is in a tangle, and stays what it is.
const CROWD: usize = 64;
/// Borders in one thread's share.
const BORDERS_A_TASK: usize = 256;

/// For each body whose outline was not cut from an image. Instances share theirs.
pub(crate) struct Cracks(Vec<Option<Arc<Vec<Crack>>>>);

/// A part of a border that has another beside it.
struct Crack {
    /// The face that the border's line has.
    face: u32,
    edge: Edge,
    span: Span,
    /// In the mesh's units.
    gap: f64,
    partner: u32,
    /// The two faces are wound opposite ways.
    flipped: bool,
    is_smooth: bool,
}

struct Border {
    edge: Edge,
    ends: [DVec3; 2],
    /// Along it, and of unit length.
    way: DVec3,
    /// Square to the border, towards its face's far corner, and as long as the face is wide.
    inwards: DVec3,
    reach: f64,
}

impl Cracks {
    pub fn new(world: &World) -> Self {
        let is_whole = |body: &Body| !body.place.mesh.geometry.is_cut;
        Self(world.per_mesh(is_whole, |body| Arc::new(find(body))))
    }

    /// Where a crack is a hairline on the page, its borders become what an edge there would be.
    /// Returns those that thereby cease to be light contours.
    pub fn close(
        &self,
        lines: &mut Batches<Line>,
        world: &World,
        query: &EdgeQuery,
        camera: &Camera,
        unit: f64,
    ) -> Batches<Line> {
        if self.0.iter().flatten().all(|cracks| cracks.is_empty()) {
            return Vec::new();
        }
        let close = |lines: &mut Vec<Line>| {
            let mut leaks = Vec::new();
            for line in std::mem::take(lines) {
                let (mut reached, body) = (0.0, world.body(line.faces[0]));
                for crack in self.along(&line, body) {
                    let span = Span::new(crack.span.from.max(reached), crack.span.to);
                    let scale = line.ends[0].distance(line.ends[1]) / length(body, crack.edge);
                    let pixel = camera.pixel_at(line.at(span.at(0.5)));
                    if span.length() > 0.0 && crack.gap * scale <= HAIRLINE * unit * pixel {
                        if span.from > reached {
                            lines.push(line.part(Span::new(reached, span.from)));
                        }
                        let part = line.part(span);
                        let kinds = crack.kinds(body, world, query) & query.kinds;
                        if line.kinds.has(Layer::LightContour) && !kinds.has(Layer::LightContour) {
                            leaks.push(part);
                        }
                        lines.push(Line { kinds, ..part });
                        reached = span.to;
                    }
                }
                if reached < 1.0 {
                    lines.push(line.part(Span::new(reached, 1.0)));
                }
            }
            leaks
        };
        parallel::map(lines, close)
    }

    fn along(&self, line: &Line, body: &Body) -> impl Iterator<Item = &Crack> {
        let [face, other] = line.faces;
        let cracks = match &self.0[face.body as usize] {
            Some(cracks) if face == other => &cracks[..],
            _ => &[],
        };
        let later = cracks[cracks.partition_point(|crack| crack.face < face.index)..].iter();
        let own = later.take_while(move |crack| crack.face == face.index);
        own.filter(|crack| body.corners(crack.edge.face())[crack.edge.side()] == line.ends[0])
    }
}

impl Crack {
    fn kinds(&self, body: &Body, world: &World, query: &EdgeQuery) -> Layers {
        let faces = [self.face, self.partner];
        let turns = |viewpoint: &ViewOrigin| {
            let [a, b] = faces.map(|face| {
                let corners = body.corners(face);
                triangle::normal(corners).dot(viewpoint.from(corners[0])) > 0.0
            });
            (a != b) != self.flipped
        };
        let [ours, theirs] = faces.map(|face| world.material(body.face(face)));
        those(&[
            (Layer::Contour, turns(query.eye)),
            (Layer::Crease, !self.is_smooth),
            (Layer::Material, ours != theirs),
            (Layer::LightContour, query.light.is_some_and(turns)),
        ])
    }
}

fn length(body: &Body, edge: Edge) -> f64 {
    let [start, end] = triangle::ends(body.surface.corners(edge.face()), edge.side());
    start.distance(end).into()
}

/// In the order of their faces, and along each border.
fn find(body: &Body) -> Vec<Crack> {
    let (surface, size) = (&*body.surface, body.surface.bounds.diagonal());
    let border = |edge: Edge| {
        let corners = surface.corners(edge.face());
        let [a, b, c] = [0, 1, 2].map(|k| corners[(edge.side() + k) % 3].as_dvec3());
        Border {
            edge,
            ends: [a, b],
            way: (b - a).normalize(),
            inwards: (c - a).reject_from(b - a),
            reach: (REACH[0] * size).min(REACH[1] * a.distance(b)) + surface.tolerance,
        }
    };
    let open = (0..).zip(&surface.links).filter(|it| !it.1.is_plain());
    let edges = open.flat_map(|(face, links)| {
        let sides = (0..3).filter(|&side| links.is_border(side));
        sides.map(move |side| Edge::new(face, side))
    });
    let borders: Vec<Border> = edges.map(border).collect();
    if borders.is_empty() {
        return Vec::new();
    }
    // Of two borders that overlap, one ends beside the other, so only the ends are looked for.
    let ends = |border: &Border| {
        border
            .ends
            .map(|it| Bounds::holding(it, DVec3::splat(border.reach)))
    };
    let (tree, order) = Tree::around(&Vec::from_iter(borders.iter().flat_map(ends)));
    let pairs_of = |index: usize| {
        let (own, mut pairs) = (&borders[index], Vec::new());
        tree.along(own.ends.map(|it| it.as_vec3a()), own.reach as f32, |leaf| {
            let other = order[leaf] as usize / 2;
            if pairs.len() <= 4 * CROWD
                && other != index
                && own.way.dot(borders[other].way).abs() > ALONG
            {
                pairs.extend([[index, other], [other, index]]);
            }
        });
        pairs
    };
    let mut pairs = parallel::gather(borders.len(), BORDERS_A_TASK, pairs_of);
    pairs.par_sort_unstable();
    pairs.dedup();
    if pairs.is_empty() {
        return Vec::new();
    }
    let smooth = body.place.mesh.smooth();
    let cracks_of = |index: usize| {
        let own = &borders[index];
        let later = pairs[pairs.partition_point(|pair| pair[0] < index)..].iter();
        let pairs = later.take_while(|pair| pair[0] == index);
        let mut cracks =
            Vec::from_iter(pairs.filter_map(|it| crack(body, &smooth, own, &borders[it[1]])));
        if cracks.len() > CROWD {
            cracks.clear();
        }
        sort_by_value(&mut cracks, |crack| crack.span.from);
        // The ends of two partners need not quite meet.
        let (slack, mut reached) = (own.reach / own.ends[0].distance(own.ends[1]) / 4.0, 0.0);
        for Crack { span, .. } in &mut cracks {
            if span.from < reached + slack {
                span.from = span.from.min(reached);
            }
            span.to = if span.to > 1.0 - slack { 1.0 } else { span.to };
            reached = span.to.max(reached);
        }
        cracks
    };
    let mut cracks = parallel::gather(borders.len(), BORDERS_A_TASK, cracks_of);
    sort_by_key(&mut cracks, |crack| crack.face);
    cracks
}

fn crack(body: &Body, smooth: &Smooth, own: &Border, other: &Border) -> Option<Crack> {
    let ([a, b], [c, d]) = (own.ends, other.ends);
    if own.edge.face() == other.edge.face() {
        return None;
    }
    let [s, t] = [c, d].map(|end| (end - a).dot(b - a) / a.distance_squared(b));
    let span = Span::new(s.min(t), s.max(t)).overlap(Span::WHOLE)?;
    let across = |t: f64| (c - a.lerp(b, t)).reject_from(d - c);
    let gap = across(span.from).length().max(across(span.to).length());
    let [ours, theirs] = [own, other].map(|it| it.inwards.normalize_or_zero());
    // The two sides of a narrow strip are no overlap: it may be a wire.
    let depth = across(span.at(0.5)).dot(ours);
    let is_strip = depth > 0.5 * own.inwards.length().max(other.inwards.length());
    let is_brief = span.length() * a.distance(b) <= gap.max(body.surface.tolerance);
    if gap > own.reach + other.reach || ours.dot(theirs) > DOUBLED || is_strip || is_brief {
        return None;
    }
    let middle = a.lerp(b, span.at(0.5)).as_vec3a();
    let normal = |border: &Border| smooth.normal(border.edge.face(), middle);
    let has_normals = !body.place.mesh.source().geometry.normals.is_empty();
    let least = if has_normals { SMOOTH_AS_GIVEN } else { SMOOTH };
    let bend = -ours.dot(theirs);
    Some(Crack {
        face: body.surface.stand_in(own.edge.face()),
        edge: own.edge,
        span,
        gap,
        partner: body.surface.stand_in(other.edge.face()),
        flipped: own.way.dot(other.way) > 0.0,
        is_smooth: match normal(own).zip(normal(other)) {
            Some((a, b)) if ours != DVec3::ZERO && theirs != DVec3::ZERO => {
                a.dot(b).abs() > least && bend > 0.0
            }
            _ => true,
        },
    })
}

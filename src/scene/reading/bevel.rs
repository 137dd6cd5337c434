//! One line along the middle of each blend.
//!
//! Each vertex goes to the rail whose normal is nearest its own, and the line runs where that changes.
//! So it needs no search, and at a corner three lines meet.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::{Vec3, Vec3A};

use super::blends::{Blend, TURNS, WIDEST};
use super::read::Read;
use crate::base::geom::tree::Tree;
use crate::base::geom::{Bounds, Meeting, Partition, triangle};
use crate::base::parallel;
use crate::scene::surface::Edge;

/// The line is this many times as long as its blend is wide, unlike that of a plate's corner.
const SLENDER: f32 = 1.5;
/// Normals this far apart (60°) are not those of neighbours on one rail.
const OPPOSITE: f32 = 1.0;
/// The line keeps to a vertex that is this share of a side from it.
const SNAP: f32 = 0.03;
/// The sine (20°) by which a line may cross its blend, as where that tapers.
const ASLANT: f32 = 0.35;
/// A line that strays by more than this share of its length is on no fillet.
const ASTRAY: f32 = 0.02;

#[derive(Default)]
pub(crate) struct Bevels {
    pub pieces: Vec<Bevel>,
    /// The sharp edges that they stand in for.
    pub covered: Vec<Edge>,
}

/// A piece of the line along a rounded edge.
#[derive(Clone, Copy)]
pub(crate) struct Bevel {
    pub trace: Trace,
    /// Halfway through the turn.
    pub normal: Vec3,
    /// In radians.
    pub turn: f32,
    pub width: f32,
}

/// A straight piece of a line within one facet, between two barycentric points.
#[derive(Clone, Copy)]
pub(crate) struct Trace {
    pub face: u32,
    pub ends: [Vec3; 2],
}

impl Trace {
    pub fn along(edge: Edge) -> Self {
        Self {
            face: edge.face(),
            ends: triangle::ends(Vec3::AXES, edge.side()),
        }
    }

    /// The side of its facet that it runs along, if any.
    pub fn side(&self) -> Option<usize> {
        (0..3).find(|side| self.ends.iter().all(|end| end[(side + 2) % 3] == 0.0))
    }
}

impl Read<'_> {
    pub fn bevels(&self) -> Bevels {
        let mut all = Bevels::default();
        for found in parallel::map(self.blends(), |blend| Strip::new(self, &blend).bevels()) {
            all.pieces.extend(found.pieces);
            all.covered.extend(found.covered);
        }
        all
    }
}

/// A blend, with its vertices numbered from 0.
struct Strip<'a> {
    read: &'a Read<'a>,
    blend: &'a Blend,
    corners: Vec<[u32; 3]>,
    vertices: Vec<Vertex>,
    /// The length of each side, by its number.
    lengths: Vec<f32>,
    area: f64,
}

#[derive(Clone, Copy)]
struct Vertex {
    place: Vec3A,
    normal: Vec3A,
    /// The vertex of a rail that it goes to, and which side of the blend that rail is.
    source: Option<(u32, u32)>,
}

/// The pieces between two sides of a blend.
#[derive(Default)]
struct Line {
    pieces: Vec<Bevel>,
    /// How far they go sideways on free-form faces, beyond what is [`ASLANT`].
    astray: f32,
}

/// Where the line crosses a side of a facet.
#[derive(Clone, Copy)]
struct Crossing {
    at: Vec3,
    sources: [(u32, u32); 2],
    /// How far the side's ends lie from those across the blend, together.
    reach: f32,
    /// The way in which the blend runs, or zero if it hardly bends here.
    axis: Vec3A,
}

impl<'a> Strip<'a> {
    fn new(read: &'a Read<'a>, blend: &'a Blend) -> Self {
        let (facets, surface) = (&read.facets, read.facets.surface);
        let welded = |facet: u32| surface.faces()[facet as usize].vertices;
        let mut names = Vec::from_iter(blend.facets.iter().flat_map(|&it| welded(it)));
        names.sort_unstable();
        names.dedup();
        let own = |name: u32| names.partition_point(|&it| it < name) as u32;
        let corners = Vec::from_iter(blend.facets.iter().map(|&it| welded(it).map(own)));
        let meeting = Meeting::new(names.len(), corners.as_flattened(), 1);
        let vertex = |vertex: usize| {
            let around = || {
                meeting
                    .at(vertex)
                    .map(|corner| (blend.facets[corner / 3], corner % 3))
            };
            let (facet, corner) = around().next().unwrap_or_default();
            // Only a sharp edge can part the normals of one vertex.
            let is_parted = around().any(|it| read.sharp().0[it.0 as usize] != 0);
            let normals = around()
                .take(if is_parted { usize::MAX } else { 1 })
                .map(|(facet, corner)| read.normal(facet, corner));
            let normals = normals.fold([Vec3A::INFINITY, Vec3A::NEG_INFINITY], |[a, b], it| {
                [a.min(it), b.max(it)]
            });
            Vertex {
                place: surface.corners(facet)[corner] * surface.to_unit,
                normal: (normals[0] + normals[1]).normalize_or_zero(),
                source: None,
            }
        };
        let mut vertices = Vec::from_iter((0..names.len()).map(vertex));

        // Rails that run on into each other are one side, but not where the blend tapers to a point.
        let ends = Vec::from_iter(blend.rails.iter().map(|&it| facets.vertices(it).map(own)));
        let (mut sides, mut last) = (Partition::new(ends.len()), vec![None; names.len()]);
        for (rail, pair) in (0..).zip(&ends) {
            for [near, far] in [*pair, [pair[1], pair[0]]] {
                let way = (vertices[far as usize].place - vertices[near as usize].place)
                    .normalize_or_zero();
                if let Some((other, back)) = last[near as usize].replace((rail, way))
                    && way.dot(back) < 0.9
                {
                    sides.join(rail, other);
                }
            }
        }
        let (mut next, mut lengths) = (BinaryHeap::new(), vec![0.0; ends.len()]);
        let sides = sides.into_groups();
        for (&rail, &side) in blend.rails.iter().zip(&sides) {
            lengths[side as usize] += facets.length(rail) as f32;
        }
        // A scrap of rail at a corner would claim all the straight fillet that leads there.
        let area: f64 = blend
            .facets
            .iter()
            .map(|&it| triangle::area(facets.corners(it)))
            .sum();
        let scrap = 2.0 * SLENDER * area as f32 / lengths.iter().sum::<f32>();
        for ((&rail, pair), side) in blend
            .rails
            .iter()
            .zip(ends)
            .zip(sides)
            .filter(|it| lengths[it.1 as usize] > scrap)
        {
            for (end, corner) in pair.into_iter().zip(facets.mates(rail)) {
                if facets.is_pair(rail) {
                    vertices[end as usize].normal =
                        read.normal(facets.beyond(rail), corner) * facets.winding(rail);
                }
                next.push(Reverse((0, end, (end, side))));
            }
        }
        let mut costs = vec![u32::MAX; names.len()];
        while let Some(Reverse((_, vertex, source))) = next.pop() {
            if vertices[vertex as usize].source.is_none() {
                vertices[vertex as usize].source = Some(source);
                let from = vertices[source.0 as usize];
                for other in meeting
                    .at(vertex as usize)
                    .flat_map(|corner| corners[corner / 3])
                {
                    let to = &vertices[other as usize];
                    // The bits of positive numbers rise with them.
                    let cost = (from.normal.distance(to.normal)
                        + from.place.distance(to.place) / 16.0)
                        .to_bits();
                    if to.source.is_none() && cost < costs[other as usize] {
                        costs[other as usize] = cost;
                        next.push(Reverse((cost, other, source)));
                    }
                }
            }
        }
        Self {
            read,
            blend,
            corners,
            vertices,
            lengths,
            area,
        }
    }

    fn crossing(&self, corners: [u32; 3], side: usize) -> Option<Crossing> {
        let ends = triangle::ends(corners, side).map(|it| &self.vertices[it as usize]);
        let sources = [ends[0].source?, ends[1].source?];
        let [a, b] = sources.map(|it| self.vertices[it.0 as usize].normal);
        let [near, far] =
            ends.map(|end| (end.normal.distance(a) - end.normal.distance(b)).abs() + 1e-6);
        let t = match near / (near + far) {
            ..SNAP => 0.0,
            t if t > 1.0 - SNAP => 1.0,
            t => t,
        };
        let axis = a.cross(b).normalize_or_zero();
        let aside = |k: usize| {
            (ends[k].place - self.vertices[sources[k].0 as usize].place)
                .reject_from_normalized(axis)
                .length()
        };
        let [from, to] = triangle::ends(Vec3::AXES, side);
        // The two sides may be one rail, which turns back where the blend runs out.
        let is_on_rails = sources.map(|it| it.0) == triangle::ends(corners, side);
        let least = if sources[0].1 != sources[1].1 {
            TURNS.start / 2.0
        } else if is_on_rails {
            f32::INFINITY
        } else {
            OPPOSITE
        };
        let across = (ends[0].place - ends[1].place).reject_from_normalized(axis);
        let widest = (WIDEST[0] * self.read.facets.size) as f32 * self.read.facets.surface.to_unit;
        let bends = 2.0 * widest * ends[0].normal.distance(ends[1].normal) > across.length();
        (a.distance(b) > least).then(|| Crossing {
            axis: if bends { axis } else { Vec3A::ZERO },
            at: from.lerp(to, t),
            sources,
            reach: (0..2).map(aside).sum::<f32>() / self.read.facets.surface.to_unit,
        })
    }

    fn bevels(&self) -> Bevels {
        let (facets, mut lines) = (&self.read.facets, BTreeMap::new());
        let length = |piece: &Bevel| {
            let [from, to] = self.ends(&piece.trace);
            from.distance(to)
        };
        for (&face, &corners) in self.blend.facets.iter().zip(&self.corners) {
            let mut lay = |from: Crossing, to: Vec3| {
                let [a, b] = from.sources.map(|it| self.vertices[it.0 as usize].normal);
                let normal = triangle::weighted(
                    corners.map(|it| self.vertices[it as usize].normal),
                    from.at,
                )
                .normalize_or_zero();
                let (normal, turn) = (
                    normal.into(),
                    a.angle_between(normal) + normal.angle_between(b),
                );
                let [a, b] = from.sources.map(|it| it.1);
                let piece = Bevel {
                    trace: Trace {
                        face,
                        ends: [from.at, to],
                    },
                    normal,
                    turn,
                    width: from.reach,
                };
                let line: &mut Line = lines.entry([a.min(b), a.max(b)]).or_default();
                line.pieces.extend((from.at != to).then_some(piece));
                let [start, end] = self.ends(&piece.trace);
                if self.read.face(face).shape.is_none() {
                    let aside = (end - start).reject_from_normalized(from.axis).length();
                    line.astray += (aside - ASLANT * start.distance(end)).max(0.0);
                }
            };
            match [0, 1, 2].map(|side| self.crossing(corners, side)) {
                [Some(a), Some(b), Some(c)] => [a, b, c]
                    .into_iter()
                    .for_each(|it| lay(it, (a.at + b.at + c.at) / 3.0)),
                [Some(a), Some(b), _] | [Some(a), _, Some(b)] | [_, Some(a), Some(b)] => {
                    lay(a, b.at)
                }
                _ => {}
            }
        }
        let is_edge = |(
            sides,
            Line {
                pieces: line,
                astray,
            },
        ): &([u32; 2], Line)| {
            let turn: f32 = line.iter().map(|it| it.turn * length(it)).sum();
            let (long, [a, b]) = (
                line.iter().map(length).sum::<f32>(),
                sides.map(|it| self.lengths[it as usize]),
            );
            let reach = line.iter().map(|it| it.width * length(it)).sum::<f32>() / long;
            // A line that has no rails to run along merely parts two spots.
            TURNS.contains(&(turn / long))
                && long > SLENDER * reach
                && f64::from(reach) < f64::from(TURNS.end) * WIDEST[0] * facets.size
                && *astray < ASTRAY * long
                && long < 1.2 * a.max(b)
                && long < 4.0 * a.min(b)
        };
        let whole: f32 = lines.values().flat_map(|it| &it.pieces).map(length).sum();
        let width = (self.area / f64::from(whole)) as f32;
        let pieces = lines
            .into_iter()
            .filter(|line| whole > SLENDER * width && is_edge(line))
            .flat_map(|it| it.1.pieces);
        let pieces = Vec::from_iter(pieces.map(|piece| Bevel { width, ..piece }));
        self.beside_creases(pieces, width)
    }

    fn ends(&self, trace: &Trace) -> [Vec3A; 2] {
        trace
            .ends
            .map(|at| triangle::weighted(self.read.facets.surface.corners(trace.face), at))
    }

    /// The line stands in for the sharp edges that it follows from end to end, and gives way to those
    /// that it would only double.
    fn beside_creases(&self, mut pieces: Vec<Bevel>, width: f32) -> Bevels {
        let (read, facets) = (self.read, &self.read.facets);
        let sides = self.blend.facets.iter().flat_map(|&it| Edge::all(it));
        let is_inner = |it: Edge| {
            read.number(facets.beyond(it)) == read.number(it.face()) && facets.agreement(it) > 0.5
        };
        let edges = Vec::from_iter(sides.filter(|&it| read.sharp().has(it) && facets.is_pair(it)));
        if edges.is_empty() || pieces.is_empty() {
            return Bevels {
                pieces,
                covered: Vec::new(),
            };
        }
        let (tree, order) = Tree::around(&Vec::from_iter(
            pieces.iter().map(|it| Bounds::around(self.ends(&it.trace))),
        ));
        let near = |ends: [Vec3A; 2], found: &mut dyn FnMut(usize, [Vec3A; 2])| {
            let tight = Bounds::around(ends);
            tree.overlapping(
                &Bounds::around([tight.min - width, tight.max + width]),
                |leaf| {
                    found(
                        order[leaf] as usize,
                        self.ends(&pieces[order[leaf] as usize].trace),
                    );
                },
            );
        };
        let is_by = |at: Vec3A, [from, to]: [Vec3A; 2]| {
            let t = ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            from.lerp(to, t).distance(at) <= width
        };
        let (mut covered, mut is_double) = (Vec::new(), vec![false; pieces.len()]);
        for edge in edges {
            let [from, to] = facets.ends(edge).map(|it| it.as_vec3a());
            let is_followed = |t: f32| {
                let (mut found, at) = (false, from.lerp(to, t));
                near([at; 2], &mut |_, piece| found |= is_by(at, piece));
                found
            };
            let is_fitted = read
                .face(edge.face())
                .shape
                .is_some_and(|it| it.bend().is_some());
            if (is_inner(edge) || read.is_blended(edge))
                && [0.1, 0.5, 0.9].into_iter().all(is_followed)
            {
                covered.push(edge);
            } else if !is_fitted && from.distance(to) > SLENDER * width {
                near([from, to], &mut |number, [a, b]| {
                    let cosine = (b - a).normalize().dot((to - from).normalize());
                    is_double[number] |= cosine.abs() > 0.98 && is_by(a.midpoint(b), [from, to]);
                });
            }
        }
        let mut verdicts = is_double.into_iter();
        pieces.retain(|_| verdicts.next() == Some(false));
        Bevels { pieces, covered }
    }
}

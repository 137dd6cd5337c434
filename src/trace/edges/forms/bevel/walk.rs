//! Walking over a surface, from face to face, within a plane.

use glam::DVec3;

use crate::base::geom::triangle;
use crate::scene::forms::Trace;
use crate::scene::surface::Edge;
use crate::trace::edges::forms::facets::{Facets, Sides};

/// A spot keeps this far inside its face, in barycentric terms, so that every plane through it
/// crosses that face.
const INSIDE: f64 = 1e-6;
/// A line this near to a side of its face, in the same terms, is on it.
const ON_SIDE: f64 = 1e-3;
/// The most faces between two neighbouring points of a line.
const MOST_FACES: usize = 1024;

/// A surface and its creases.
pub(super) struct Ground<'m> {
    pub facets: &'m Facets<'m>,
    /// Those that no walk crosses.
    pub walls: &'m Sides,
    /// Those that the normals do not smooth. The shallow ones may be facets of a rounded edge.
    pub hard: &'m Sides,
    /// All at which a line can end.
    pub creases: &'m Sides,
}

/// A point of a surface, on one side of it.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub face: u32,
    /// Barycentric.
    pub at: DVec3,
    pub point: DVec3,
    /// 1 on the side that the face looks to, and -1 on the other.
    pub up: f32,
}

/// Where a walk leaves a face.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub edge: Edge,
    /// From 0 at the edge's start to 1 at its end.
    pub along: f64,
    pub point: DVec3,
    pub up: f32,
    /// The edge's length, and twice the face's area.
    pub length: f64,
    pub area: f64,
    /// The walk cannot go on.
    pub blocked: bool,
}

impl Exit {
    fn at(&self) -> DVec3 {
        on_side(self.edge.side(), self.along)
    }
}

fn on_side(side: usize, along: f64) -> DVec3 {
    DVec3::AXES[side].lerp(DVec3::AXES[(side + 1) % 3], along)
}

impl Ground<'_> {
    pub fn point(&self, face: u32, at: DVec3) -> DVec3 {
        let [a, b, c] = self.facets.corners(face);
        a + (b - a) * at.y + (c - a) * at.z
    }

    pub fn spot(&self, face: u32, at: DVec3, up: f32) -> Spot {
        let at = at.max(DVec3::splat(INSIDE));
        let at = at / at.element_sum();
        Spot {
            face,
            at,
            point: self.point(face, at),
            up,
        }
    }

    pub fn on_edge(&self, edge: Edge, along: f64, up: f32) -> Spot {
        self.spot(edge.face(), on_side(edge.side(), along), up)
    }

    /// The spot just before an exit.
    pub fn before(&self, exit: &Exit) -> Spot {
        self.on_edge(exit.edge, exit.along, exit.up)
    }

    #[inline]
    pub fn normal(&self, face: u32, up: f32) -> DVec3 {
        (self.facets.normals[face as usize] * up).as_dvec3()
    }

    /// The face beyond an exit that is not blocked, and its `up`.
    #[inline]
    pub fn beyond(&self, exit: &Exit) -> (u32, f32) {
        let face = self.facets.surface.next(exit.edge).face();
        (face, exit.up * self.facets.winding(exit.edge))
    }

    /// The exits of a walk from a spot, in the plane with this normal, heading `plane` × the
    /// surface's normal. It has no end on a closed surface.
    #[inline]
    pub fn walk(&self, from: &Spot, plane: DVec3) -> impl Iterator<Item = Exit> {
        let (origin, mut next) = (from.point, Some((from.face, from.up)));
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let (face, up) = next.take()?;
                let corners = self.facets.corners(face);
                let height = |corner: usize| (corners[corner] - origin).dot(plane);
                let heights = [height(0), height(1), height(2)];
                // By signs alone, so that neighbours agree however thin they are.
                let behind = |corner: usize| (heights[corner] < 0.0) == (up > 0.0);
                let (side, end) = [(0, 1), (1, 2), (2, 0)]
                    .into_iter()
                    .find(|&(side, end)| behind(side) && !behind(end))?;
                let (edge, links) = (
                    Edge::new(face, side),
                    &self.facets.surface.links[face as usize],
                );
                let along = heights[side] / (heights[side] - heights[end]);
                let exit = Exit {
                    edge,
                    along,
                    point: corners[side].lerp(corners[end], along),
                    up,
                    length: corners[side].distance(corners[end]),
                    area: triangle::normal(corners).length(),
                    blocked: !links.is_pair(side)
                        || self.walls.has(edge)
                        || self.facets.normals[links.next[side].face() as usize].is_nan(),
                };
                next = (!exit.blocked).then(|| self.beyond(&exit));
                Some(exit)
            },
        )
    }

    /// Where a walk enters the face beyond an exit.
    fn entry(&self, exit: &Exit) -> DVec3 {
        let same_way = self.facets.winding(exit.edge) < 0.0;
        let along = if same_way {
            exit.along
        } else {
            1.0 - exit.along
        };
        on_side(self.facets.surface.next(exit.edge).side(), along)
    }

    /// The spot a share of the way through a face, from one exit to the next.
    pub fn between(&self, first: &Exit, second: &Exit, share: f64) -> Spot {
        let at = self.entry(first).lerp(second.at(), share);
        self.spot(second.edge.face(), at, second.up)
    }

    /// Moves a spot by `offset`, as seen along `normal`. It is an error, at the last spot that was
    /// reached, if something blocks the way or the surface turns back.
    pub fn shift(&self, from: &Spot, offset: DVec3, normal: DVec3) -> Result<Spot, Spot> {
        let offset = offset.reject_from_normalized(normal);
        let Some(scale) = Some(offset.length_squared().recip()).filter(|s| s.is_finite()) else {
            return Ok(*from);
        };
        let (mut at, mut done, mut last) = (from.at, 0.0, None);
        for exit in self.walk(from, normal.cross(offset)).take(MOST_FACES) {
            let share = (exit.point - from.point).dot(offset) * scale;
            if share >= 1.0 {
                let at = at.lerp(exit.at(), (1.0 - done) / (share - done));
                return Ok(self.spot(exit.edge.face(), at, exit.up));
            } else if exit.blocked {
                return Err(self.before(&exit));
            } else if share < done - 0.05 {
                break;
            }
            (at, done, last) = (self.entry(&exit), share, Some(exit));
        }
        Err(last.map_or(*from, |exit| self.before(&exit)))
    }

    /// The crease or border within `distance` of a spot, towards `heading` as seen along `normal`.
    pub fn wall(&self, from: &Spot, heading: DVec3, normal: DVec3, distance: f64) -> Option<Spot> {
        let exits = self.walk(from, normal.cross(heading)).take(MOST_FACES);
        let mut exits = exits.take_while(|exit| exit.point.distance(from.point) < distance);
        let exit = exits.find(|exit| exit.blocked || self.creases.has(exit.edge))?;
        Some(self.before(&exit))
    }

    /// Adds the pieces of the way between two spots, as seen along `normal`, if there is one.
    pub fn connect(&self, [from, to]: [&Spot; 2], normal: DVec3, pieces: &mut Vec<Trace>) -> bool {
        let (before, chord) = (pieces.len(), to.point - from.point);
        let mut add = |face: u32, ends: [DVec3; 2]| {
            let ends = ends.map(|at| {
                let at = DVec3::select(at.cmplt(DVec3::splat(ON_SIDE)), DVec3::ZERO, at);
                (at / at.element_sum()).as_vec3()
            });
            if ends[0] != ends[1] {
                pieces.push(Trace { face, ends });
            }
        };
        let mut at = from.at;
        for exit in self.walk(from, normal.cross(chord)).take(MOST_FACES) {
            if exit.edge.face() == to.face {
                add(to.face, [at, to.at]);
                return true;
            }
            let astray = exit.point.distance_squared(from.point) > 4.0 * chord.length_squared();
            if exit.blocked || astray {
                break;
            }
            add(exit.edge.face(), [at, exit.at()]);
            at = self.entry(&exit);
        }
        pieces.truncate(before);
        false
    }
}

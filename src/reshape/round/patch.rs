//! The curved triangle between three curves, and how it is cut into flat ones.

use glam::{Vec3, Vec3A};

use super::curve::Handles;
use crate::base::geom::triangle::weighted;

/// Sides run from their corner to the next.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub corners: [Vec3A; 3],
    pub handles: [Handles; 3],
}

impl Patch {
    /// A barycentric point of the flat triangle.
    pub fn base(&self, at: Vec3) -> Vec3A {
        weighted(self.corners, at)
    }

    /// From there to the curved one.
    pub fn offset(&self, at: Vec3) -> Vec3A {
        let side = |[start, end]: Handles, i: f32, j: f32, k: f32| {
            (start * (i + 0.5 * k) + end * (j + 0.5 * k)) * (3.0 * i * j)
        };
        side(self.handles[0], at.x, at.y, at.z)
            + side(self.handles[1], at.y, at.z, at.x)
            + side(self.handles[2], at.z, at.x, at.y)
    }

    /// A barycentric point of the curved triangle.
    pub fn point(&self, at: Vec3) -> Vec3A {
        self.base(at) + self.offset(at)
    }

    /// As long as twice the flat triangle's area.
    pub fn normal(&self) -> Vec3A {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0])
    }
}

/// The barycentric point of a triangle's plane that is nearest to `point`.
pub(super) fn locate(corners: [Vec3A; 3], point: Vec3A) -> Vec3 {
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    let [a, b, c] = corners.map(|corner| corner - point);
    let areas = [b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal));
    Vec3::from(areas) / normal.length_squared()
}

/// From a point of the chord to the curve.
pub(super) fn bulge([start, end]: Handles, t: f32) -> Vec3A {
    (start * (1.0 - t) + end * t) * (3.0 * t * (1.0 - t))
}

/// The barycentric point after `step` of a side's `segments`.
pub(super) fn along(side: usize, step: u32, segments: u32) -> Vec3 {
    let mut at = Vec3::ZERO;
    at[side] = (segments - step) as f32 / segments as f32;
    at[(side + 1) % 3] = step as f32 / segments as f32;
    at
}

/// A triangle cut into smaller ones, which are wound as it is.
#[derive(Default)]
pub(super) struct Grid {
    /// Barycentric: first those on the rim, side by side from corner 0, and then those inside.
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    rows: [Vec<u32>; 2],
}

impl Grid {
    /// Cuts in rows that join the two sides which are most alike. On a drum these are its rulings,
    /// so that its outline stays straight. Only if `inner` are there points inside.
    pub fn cut(&mut self, segments: [u32; 3], eye: Option<usize>, inner: bool) {
        self.points.clear();
        self.triangles.clear();
        for (side, &count) in segments.iter().enumerate() {
            let steps = (0..count).map(|step| along(side, step, count));
            self.points.extend(steps);
        }
        let firsts = [0, segments[0], segments[0] + segments[1]];
        let rim = self.points.len() as u32;
        let on_side = |side: usize, i: u32| (firsts[side] + i) % rim;
        let (base, rows) = layout(segments, eye);
        let (right, left) = ((base + 1) % 3, (base + 2) % 3);

        let [mut above, mut row] = std::mem::take(&mut self.rows);
        above.clear();
        above.push(on_side(left, 0));
        for index in 1..=rows {
            let down = |side: usize| (index * segments[side]).div_ceil(rows);
            let ends = [
                on_side(left, down(left)),
                on_side(right, segments[right] - down(right)),
            ];
            row.clear();
            row.push(ends[0]);
            if index == rows {
                row.extend((1..segments[base]).map(|i| on_side(base, i)));
            } else if inner {
                let count = (index * segments[base]).div_ceil(rows);
                let [from, to] = ends.map(|end| self.points[end as usize]);
                for i in 1..count {
                    row.push(self.points.len() as u32);
                    self.points.push(from.lerp(to, i as f32 / count as f32));
                }
            }
            row.push(ends[1]);
            self.zip(&above, &row);
            std::mem::swap(&mut above, &mut row);
        }
        self.rows = [above, row];
    }

    /// Joins two rows, which may share an end.
    fn zip(&mut self, above: &[u32], below: &[u32]) {
        let (top, bottom) = (above.len() - 1, below.len() - 1);
        let (shared_start, shared_end) = (above[0] == below[0], above[top] == below[bottom]);
        let (mut i, mut j) = (0, 0);
        while i < top || j < bottom {
            let mut along_top = j == bottom || i < top && (2 * i + 1) * bottom < (2 * j + 1) * top;
            // Three points of one row are no triangle, so a shared end is left and reached at once.
            if shared_start && i + j == 1 && i < top && j < bottom {
                along_top = i == 0;
            } else if shared_end && i < top && j < bottom && (i + 1 == top) != (j + 1 == bottom) {
                along_top = j + 1 == bottom;
            }
            let (a, b) = (above[i], below[j]);
            (i, j) = if along_top { (i + 1, j) } else { (i, j + 1) };
            let c = if along_top { above[i] } else { below[j] };
            if a != b && c != a && c != b {
                self.triangles.push([a, b, c]);
            }
        }
    }
}

/// The side that the rows run along, and how many there are.
fn layout(segments: [u32; 3], eye: Option<usize>) -> (usize, u32) {
    let others = |base: usize| [segments[(base + 1) % 3], segments[(base + 2) % 3]];
    let rank = |&base: &usize| {
        let [a, b] = others(base);
        (a != b, segments[base], eye != Some(base))
    };
    let base = (0..3).min_by_key(rank).unwrap_or(0);
    let [a, b] = others(base);
    (base, a.max(b))
}

/// At most how many triangles [`Grid::cut`] makes.
pub(super) fn pieces(segments: [u32; 3], inner: bool) -> usize {
    let (base, rows) = layout(segments, None);
    let inside = (1..rows).map(|index| (index * segments[base]).div_ceil(rows) - 1);
    let inside: u32 = if inner { inside.sum() } else { 0 };
    (segments.iter().sum::<u32>() - 2 + 2 * inside) as usize
}

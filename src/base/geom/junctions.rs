//! Gathers the ends of segments that meet on the page.

use super::Point;

const NONE: u32 = u32::MAX;
/// A cell is this many radii wide, so that most searches look in just one.
const RADII_A_CELL: f64 = 16.0;

/// Points on the page, each standing for whatever comes within a radius of it.
pub(crate) struct Junctions {
    pub points: Vec<Point>,
    radius: f64,
    per_cell: f64,
    /// A hash table of cells, each the latest of a list of points.
    latest: Vec<u32>,
    earlier: Vec<u32>,
}

impl Junctions {
    pub fn new(radius: f64, expected: usize) -> Self {
        Self {
            points: Vec::with_capacity(expected),
            radius,
            per_cell: 1.0 / (radius * RADII_A_CELL),
            latest: vec![NONE; (expected * 2).next_power_of_two()],
            earlier: Vec::with_capacity(expected),
        }
    }

    /// The number of the junction at a point, which is a new one if none is near. The earliest
    /// wins, so that one point always gets one answer.
    #[inline]
    pub fn at(&mut self, point: Point) -> u32 {
        let mut earliest = NONE;
        self.near(point, |index| earliest = earliest.min(index));
        if earliest == NONE {
            self.add(point)
        } else {
            earliest
        }
    }

    #[inline]
    pub fn add(&mut self, point: Point) -> u32 {
        let (slot, index) = (
            self.slot(self.cell(point.x), self.cell(point.y)),
            self.points.len() as u32,
        );
        self.earlier
            .push(std::mem::replace(&mut self.latest[slot], index));
        self.points.push(point);
        index
    }

    /// Visits the junctions within the radius of a point, some perhaps twice.
    #[inline]
    pub fn near(&self, point: Point, mut visit: impl FnMut(u32)) {
        for y in self.cell(point.y - self.radius)..self.cell(point.y + self.radius) + 1 {
            for x in self.cell(point.x - self.radius)..self.cell(point.x + self.radius) + 1 {
                let mut index = self.latest[self.slot(x, y)];
                while index != NONE {
                    if self.points[index as usize].distance_squared(point)
                        <= self.radius * self.radius
                    {
                        visit(index);
                    }
                    index = self.earlier[index as usize];
                }
            }
        }
    }

    #[inline]
    fn cell(&self, coordinate: f64) -> i64 {
        (coordinate * self.per_cell) as i64
    }

    #[inline]
    fn slot(&self, x: i64, y: i64) -> usize {
        let mixed = (x as u64 ^ (y as u64) << 28).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> 32) as usize & (self.latest.len() - 1)
    }
}

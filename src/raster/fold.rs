//! The crests of `fold`: where the normal turns fastest on the page, and far faster than round about.
//! After Judd, Durand and Adelson, *Apparent Ridges for Line Drawing* (2007).

use glam::{Vec2, Vec3A};

use super::Buffer;
use super::crest::{Crest, Level, across, greater, peak};
use super::grid::{Grid, MARGIN, SIGMA};
use super::relief::Relief;
use crate::base::geom::Image;
use crate::base::parallel;

/// Each is half as fine as the one before.
const LEVELS: usize = 3;
/// In samples: neighbours that lie farther apart in space are on two surfaces.
const APART: f32 = 7.0;
/// In radians: a valley that stands out by this much has a strength of 1, and a ridge by this much.
const PLAIN: [f32; 2] = [0.2, 0.42];
/// And by this much more on each coarser level: an artist leaves a broad ridge to the shading.
const BROAD_RIDGE: f32 = 0.08;
const FAINTEST: f32 = 0.25;
/// In σ: how far to each side its surroundings lie. The one that turns more counts for this share, so
/// the rim of an arm, which turns ever faster, is no fold.
const AROUND: (f32, f32) = (2.5, 0.75);

/// The normals at one size.
struct Normals {
    grid: Grid,
    /// Zero where nothing is seen.
    values: Image<Vec3A>,
    /// Whether the surface carries on to the next sample, across and down.
    links: Image<[bool; 2]>,
}

pub fn crests(buffer: &Buffer, detail: f32) -> Vec<Level> {
    let (mut normals, mut levels) = (Normals::new(buffer.relief()).blurred(SIGMA), Vec::new());
    loop {
        levels.push(normals.crests(buffer, detail));
        if levels.len() == LEVELS {
            return levels;
        }
        // Half of the blur is there already.
        normals = normals.halved().blurred(SIGMA * 0.75_f32.sqrt());
    }
}

impl Normals {
    fn new(relief: &Relief) -> Self {
        let grid = relief.grid;
        let links = |(): &mut (), x: usize, y: usize| {
            let (place, _) = relief.at(x, y).filter(|_| grid.searches(x, y))?;
            let apart = APART * grid.sample_size(-place.z);
            Some([(x + 1, y), (x, y + 1)].map(|(x, y)| {
                relief
                    .at(x, y)
                    .is_some_and(|it| it.0.distance_squared(place) < apart * apart)
            }))
        };
        Self {
            grid,
            values: Image::from_fn(grid.size(), || (), |(), x, y| Some(relief.at(x, y)?.1)),
            links: Image::from_fn(grid.size(), || (), links),
        }
    }

    fn halved(&self) -> Self {
        let grid = self.grid.coarser(2);
        let finer = |x: usize, y: usize| {
            grid.searches(x, y)
                .then(|| (2 * x - MARGIN, 2 * y - MARGIN))
        };
        let value = |(): &mut (), x, y| finer(x, y).map(|(x, y)| self.values.get(x, y));
        let links = |(): &mut (), x, y| {
            let (x, y) = finer(x, y)?;
            let (own, next) = (self.links.get(x, y), [(x + 1, y), (x, y + 1)]);
            Some([0, 1].map(|axis| own[axis] && self.links.get(next[axis].0, next[axis].1)[axis]))
        };
        Self {
            grid,
            values: Image::from_fn(grid.size(), || (), value),
            links: Image::from_fn(grid.size(), || (), links),
        }
    }

    /// Never from one surface to another.
    fn blurred(mut self, sigma: f32) -> Self {
        const TAPS: usize = 5;
        let weights: [f32; TAPS] =
            std::array::from_fn(|k| (-0.5 * ((k + 1) as f32 / sigma).powi(2)).exp());
        for (axis, (right, down)) in [(1, 0), (0, 1)].into_iter().enumerate() {
            let blur = |(): &mut (), x: usize, y: usize| {
                let mut sum = Some(self.values.get(x, y))
                    .filter(|it| *it != Vec3A::ZERO && self.grid.searches(x, y))?;
                let (mut ahead, mut behind) = ((x, y), (x, y));
                for weight in weights {
                    let on = usize::from(self.links.get(ahead.0, ahead.1)[axis]);
                    let back = usize::from(self.links.get(behind.0 - right, behind.1 - down)[axis]);
                    ahead = (ahead.0 + on * right, ahead.1 + on * down);
                    behind = (behind.0 - back * right, behind.1 - back * down);
                    sum += (self.values.get(ahead.0, ahead.1)
                        + self.values.get(behind.0, behind.1))
                        * weight;
                }
                sum.try_normalize()
            };
            self.values = Image::from_fn(self.grid.size(), || (), blur);
        }
        self
    }

    /// How the normal changes across and down, unless the surface ends here.
    #[inline]
    fn slopes(&self, x: usize, y: usize) -> Option<[Vec3A; 2]> {
        let (links, at) = (&self.links, |x, y| self.values.get(x, y));
        (links.get(x, y) == [true; 2] && links.get(x - 1, y)[0] && links.get(x, y - 1)[1])
            .then(|| [at(x + 1, y) - at(x - 1, y), at(x, y + 1) - at(x, y - 1)])
    }

    fn crests(&self, buffer: &Buffer, detail: f32) -> Level {
        let (grid, raster) = (self.grid, &buffer.raster);
        let level = (grid.pitch / raster.grid.pitch).log2() as f32;
        let tensor = |[dx, dy]: [Vec3A; 2]| [dx.dot(dx), dx.dot(dy), dy.dot(dy)];
        // So that a sharp fold reads as its angle. It is positive in a valley.
        let gain = SIGMA * std::f32::consts::TAU.sqrt() / 2.0;
        let turn = |(): &mut (), x, y| {
            let slopes @ [dx, dy] = self.slopes(x, y)?;
            let (way, normal) = (across(tensor(slopes))?, self.values.get(x, y));
            let eye = buffer
                .relief()
                .eye_at(grid.on_page(Vec2::new(x as f32, y as f32)));
            let flat = Vec3A::new(way.x, -way.y, 0.0);
            let tangent = flat * normal.dot(eye).max(0.0) - eye * normal.dot(flat);
            Some(
                (gain * greater(tensor(slopes)).sqrt())
                    .copysign(-(dx * way.x + dy * way.y).dot(tangent)),
            )
        };
        let turns = Image::from_fn(grid.size(), || (), turn);
        let crest = |x: usize, y: usize| {
            let (turn, at) = (turns.get(x, y), Vec2::new(x as f32, y as f32));
            let (sign, plain) = (
                turn.signum(),
                [
                    tu!("VAL", PLAIN[0]),
                    tu!("RID", PLAIN[1]) + BROAD_RIDGE * level,
                ][usize::from(turn < 0.0)]
                    / detail,
            );
            let turn = Some(turn.abs()).filter(|&it| it > FAINTEST * plain)?;
            let normal = across(tensor(self.slopes(x, y)?))?;
            let beside = |by: f32| [-by, by].map(|by| (sign * turns.at(at + normal * by)).max(0.0));
            let ([before, after], [a, b]) = (beside(1.0), beside(AROUND.0 * SIGMA));
            let aside = peak([before, turn, after])?;
            let strength = (turn - AROUND.1 * a.max(b) - (1.0 - AROUND.1) * a.min(b)) / plain;
            // Where the surface ends, its turn ends too, and would seem to peak.
            let carries_on = |by: f32| {
                turns.nearest(at + normal * by) != 0.0 || {
                    let at = at + normal * by + 0.5;
                    self.slopes(at.x as usize, at.y as usize).is_some()
                }
            };
            (strength > FAINTEST
                && [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0]
                    .into_iter()
                    .all(carries_on))
            .then_some(())?;
            let (seen, face) = raster.face(raster.seen_at(grid.on_page(at))?.id);
            (seen.smooth().is_free_form(face))
                .then(|| Crest::of_form(at + normal * aside, normal, strength, sign))
        };
        let row = |y| (MARGIN..grid.width - MARGIN).filter_map(move |x| crest(x, y));
        let crests = parallel::flat_map(MARGIN..grid.height - MARGIN, row);
        Level { grid, crests }
    }
}

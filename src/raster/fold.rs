//! The crests of `fold`: where the normal turns fastest on the page, and far faster than round about.
//! After Judd, Durand and Adelson, *Apparent Ridges for Line Drawing* (2007).

use glam::{Vec2, Vec3A, Vec4};

use super::Buffer;
use super::crest::{Crest, Level, across, greater, peak};
use super::grid::{Grid, MARGIN, SIGMA};
use super::relief::Relief;
use crate::base::geom::Image;
use crate::base::parallel;

/// Each is half as fine as the one before.
const SIZES: usize = 3;
/// In samples: neighbours that lie farther apart in space are on two surfaces.
const APART: f32 = 7.0;
/// In radians: a valley that stands out by this much has a strength of 1, and a ridge by this much.
const PLAIN: [f32; 2] = [0.115, 0.22];
/// So much of the strength at each size is not counted, and a crest has at least this much in all.
const NOISE: f32 = 0.15;
const FAINTEST: f32 = 0.25;
/// In samples: how far to each side its surroundings lie. The one that turns more counts for this share,
/// so the rim of an arm, which turns ever faster, is no fold.
const AROUND: (usize, f32) = (5, 0.75);
/// A fold counts in full where it turns less along than across by this share. A pit has no direction.
const ONE_WAY: f32 = 0.5;
/// On a saddle it counts for nothing where it turns the other way along by the first share, and in full
/// from the second less. So a limb gets no rings.
const SADDLE: (f32, f32) = (1.1, 0.8);
/// In its own samples: the blur of each sum, without which crests would break at every ripple.
const MERGED: f32 = 1.8;
/// A crest is held against the sum this many times its scale away, and is at most so many times as
/// strong as it stands above that.
const STANDS: (f32, f32) = (3.5, 2.8);
/// Its width, as a share of its scale.
const WIDTH: f32 = 0.7;

/// The normals at one size.
struct Normals {
    grid: Grid,
    /// Zero where nothing is seen.
    values: Image<Vec3A>,
    /// Whether the surface carries on to the next sample, across and down.
    links: Image<[bool; 2]>,
}

/// How the normal turns at one size.
struct Turns {
    grid: Grid,
    /// Symmetric, and positive across a valley, where a sharp one reads as its angle. None where a surface ends.
    tensors: Image<Option<[f32; 3]>>,
    /// How many of the finest samples each of its own spans.
    scale: f32,
}

pub fn crests(buffer: &Buffer, detail: f32) -> Level {
    let mut normals = Normals::new(buffer.relief()).blurred(SIGMA);
    let mut sizes = vec![normals.turns(buffer.relief())];
    while sizes.len() < SIZES {
        // Half of the blur is there already.
        normals = normals.halved().blurred(SIGMA * 0.75_f32.sqrt());
        sizes.push(normals.turns(buffer.relief()));
    }
    drop(normals);
    let of_sign = |(sign, plain): (f32, f32)| {
        let mut sum = None;
        for turns in sizes.iter().rev() {
            let added = turns.added_to(sum.as_ref(), sign, detail / plain);
            sum = Some(added.blurred_by(MERGED));
        }
        sum.map(|sum| crests_of(&sum, buffer, sign))
    };
    Level {
        grid: buffer.raster.grid,
        crests: [(1.0, PLAIN[0]), (-1.0, PLAIN[1])]
            .into_iter()
            .filter_map(of_sign)
            .flatten()
            .collect(),
    }
}

/// Where a sum of [`Turns::added_to`] peaks on a free-form face.
fn crests_of(sum: &Image<Vec4>, buffer: &Buffer, sign: f32) -> Vec<Crest> {
    let (raster, grid) = (&buffer.raster, buffer.raster.grid);
    let tensor = |x, y| sum.get(x, y).truncate().to_array();
    let strengths = &Image::from_fn(
        grid.size(),
        || (),
        |(), x, y| Some(greater(tensor(x, y)).sqrt()),
    );
    let crest = |x: usize, y: usize| {
        let strength = Some(strengths.get(x, y)).filter(|&it| it > FAINTEST)?;
        let (at, normal, own) = (
            Vec2::new(x as f32, y as f32),
            across(tensor(x, y))?,
            sum.get(x, y),
        );
        let aside = peak([
            strengths.at(at - normal),
            strength,
            strengths.at(at + normal),
        ])?;
        let scale = (own.x + own.z) / own.w;
        // A crest on a shoulder comes and goes as the model turns, so it has no strength.
        let reach = normal * (1.0 + STANDS.0 * scale);
        let stands = strength - strengths.at(at - reach).max(strengths.at(at + reach));
        let (seen, face) = raster.face(raster.id(x, y)?);
        (stands > 0.0 && seen.smooth().is_free_form(face)).then(|| Crest {
            softness: scale,
            width: WIDTH * scale,
            ..Crest::of_form(
                at + normal * aside,
                normal,
                strength.min(STANDS.1 * stands),
                sign,
            )
        })
    };
    let row = |y| (MARGIN..grid.width - MARGIN).filter_map(move |x| crest(x, y));
    parallel::flat_map(MARGIN..grid.height - MARGIN, row)
}

impl Turns {
    /// The tensors of the folds of this size and of the `coarser` ones, and in `w` their traces over
    /// their scales. All sizes make one line, which lies where the sharpest of them has it.
    fn added_to(&self, coarser: Option<&Image<Vec4>>, sign: f32, gain: f32) -> Image<Vec4> {
        let tensor = |x, y| Some(self.tensors.get(x, y)?.map(|it| it * sign));
        let turn = |(): &mut (), x, y| Some((gain * greater(tensor(x, y)?)).max(f32::EPSILON));
        let turns = Image::from_fn(self.grid.size(), || (), turn);
        let own = |x: usize, y: usize, tensor @ [xx, _, yy]: [f32; 3]| {
            let turn = Some(turns.get(x, y)).filter(|&it| it > NOISE)?;
            let (way, along) = (across(tensor)?, gain * (xx + yy) / turn - 1.0);
            let strength = prominence(&turns, Vec2::new(x as f32, y as f32), way) - NOISE;
            let strength = strength.max(0.0)
                * ((1.0 - along) / ONE_WAY).min(1.0)
                * ((SADDLE.0 + along) / SADDLE.1).clamp(0.0, 1.0);
            Some(
                Vec4::new(
                    way.x * way.x,
                    way.x * way.y,
                    way.y * way.y,
                    self.scale.recip(),
                ) * strength
                    * strength,
            )
        };
        let sum = |(): &mut (), x: usize, y: usize| {
            let own = own(x, y, tensor(x, y)?).unwrap_or_default();
            Some(own + coarser.map_or(Vec4::ZERO, |it| doubled(it, x, y)))
        };
        Image::from_fn(self.grid.size(), || (), sum)
    }
}

/// By how much a place turns more than its surroundings. Where the surface ends, which is where nothing
/// turns at all, its last turn stands for the rest.
#[inline]
fn prominence(turns: &Image, at: Vec2, way: Vec2) -> f32 {
    let [a, b] = [-way, way].map(|way| {
        let mut steps = (1..=AROUND.0).map(|k| at + way * k as f32);
        match steps.position(|at| turns.nearest(at) == 0.0) {
            Some(last) => turns.nearest(at + way * last as f32),
            None => turns.at(at + way * AROUND.0 as f32),
        }
    });
    turns.nearest(at) - AROUND.1 * a.max(b) - (1.0 - AROUND.1) * a.min(b)
}

/// An image of the next coarser grid at a sample of this one, by a cubic B-spline: between straight
/// slopes a crest would keep to the coarse samples.
#[inline]
fn doubled(coarser: &Image<Vec4>, x: usize, y: usize) -> Vec4 {
    const TAPS: [[f32; 4]; 2] = [[8.0, 32.0, 8.0, 0.0], [1.0, 23.0, 23.0, 1.0]];
    let [left, top] = [x, y].map(|it| (it + MARGIN) / 2 - 1);
    let row = |y: usize| {
        let taps = coarser.row(y)[left..left + 4].iter().zip(TAPS[x % 2]);
        taps.map(|(&value, tap)| value * tap).sum::<Vec4>()
    };
    (top..)
        .zip(TAPS[y % 2])
        .map(|(y, tap)| row(y) * tap)
        .sum::<Vec4>()
        / (48.0 * 48.0)
}

impl Normals {
    fn new(relief: &Relief) -> Self {
        let grid = relief.grid;
        let links = |(): &mut (), x: usize, y: usize| {
            let (place, _) = relief.at(x, y).filter(|_| grid.searches(x, y))?;
            let apart = APART * grid.sample_size(-place.z);
            Some([(x + 1, y), (x, y + 1)].map(|(x, y)| {
                let next = relief.at(x, y).filter(|_| grid.searches(x, y));
                next.is_some_and(|it| it.0.distance_squared(place) < apart * apart)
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

    fn turns(&self, relief: &Relief) -> Turns {
        let (grid, gain) = (self.grid, SIGMA * std::f32::consts::TAU.sqrt() / 2.0);
        let tensor = |(): &mut (), x, y| {
            let (slopes, normal) = (self.slopes(x, y)?, self.values.get(x, y));
            // As if the surface were tipped up to lie in the page.
            let tipped = |it: Vec3A| (it - normal * (it.z / (1.0 + normal.z).max(0.5))) * gain;
            let [dx, dy] = slopes.map(tipped);
            Some(Some([-dx.x, (dx.y - dy.x) / 2.0, dy.y]))
        };
        Turns {
            grid,
            tensors: Image::from_fn(grid.size(), || (), tensor),
            scale: (grid.pitch / relief.grid.pitch) as f32,
        }
    }
}

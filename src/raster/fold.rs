//! The crests of `fold`: where the normal turns fastest on the page, and far faster than round about.
//! After Judd, Durand and Adelson, *Apparent Ridges for Line Drawing* (2007).

use glam::{Vec2, Vec3A, Vec4};

use super::Buffer;
use super::buffer::{Raster, Sighting};
use super::crest::{Crest, Level, across, greater, peak};
use super::grid::{FOLD_REACH, Grid, MARGIN};
use super::relief::Relief;
use crate::base::geom::Image;
use crate::base::parallel;

/// Each is half as fine as the one before, and the first as the buffer. Each is blurred by about one of
/// its own samples, which is all that a crest needs to be placed between them.
const SIZES: usize = 3;
/// In samples: neighbours that lie farther apart in depth are on two surfaces.
const APART: f32 = 7.0;
/// In radians, at each size: a valley that stands out by this much has a strength of 1, and so for a ridge.
/// A fine ridge is a scratch, but a broad one is a brow.
const VALLEY: [f32; SIZES] = [0.09; SIZES];
const RIDGE: [f32; SIZES] = [0.185, 0.14, 0.106];
/// In samples: a scan with a coarser grain is soft in proportion, up to so many times.
const GRAIN: (f32, f32) = (7.5, 2.4);
/// So much of the strength at each size is not counted, and a crest has at least this much in all.
const NOISE: f32 = 0.15;
const FAINTEST: f32 = 0.25;
/// In its own samples: how far to each side its surroundings lie. The one that turns more counts for this share,
/// so the rim of an arm, which turns ever faster, is no fold.
const AROUND: (f32, f32) = (3.0, 0.75);
/// A fold counts in full where it turns less along than across by this share. A pit has no direction.
const ONE_WAY: f32 = 0.5;
/// On a saddle it counts for nothing where it turns the other way along by the first share, and in full
/// from the second less. So a limb gets no rings.
const SADDLE: (f32, f32) = (1.1, 0.8);
/// In its own samples: the blur of each sum, without which crests would break at every ripple.
const MERGED: f32 = 0.9;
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
    links: Links,
}

/// Whether the surface carries on to the next sample, across and down.
type Links = Image<[bool; 2]>;

/// How the normal turns at one size.
struct Turns {
    grid: Grid,
    /// Symmetric, and positive across a valley, where a sharp one reads as its angle. None where a surface ends.
    tensors: Image<Option<[f32; 3]>>,
    /// How many of the first size's samples each of its own spans.
    scale: f32,
}

pub fn crests(buffer: &Buffer, detail: f32) -> Level {
    let relief = buffer.relief();
    let near = near_free_form(buffer);
    let is_near = |x: usize, y: usize| near.get(x / FOLD_REACH, y / FOLD_REACH);
    let normal = |x, y| {
        if is_near(x, y) {
            relief.normal(x, y)
        } else {
            Vec3A::ZERO
        }
    };
    let mut normals = Normals::halved(&relief.grid, &links(relief, is_near), normal);
    let gain = &softness(&buffer.raster);
    let mut sizes = vec![normals.turns(1, gain)];
    while sizes.len() < SIZES {
        normals = Normals::halved(&normals.grid, &normals.links, |x, y| {
            normals.values.get(x, y)
        });
        sizes.push(normals.turns(1 << sizes.len(), gain));
    }
    let of_sign = |(sign, plain): (f32, [f32; SIZES])| {
        let mut sum = None;
        for (turns, plain) in sizes.iter().zip(plain).rev() {
            let added = turns.added_to(sum.as_ref(), sign, detail / plain);
            sum = Some(added.blurred_by(MERGED));
        }
        sum.map(|sum| crests_of(&sum, buffer, sign))
    };
    Level {
        grid: buffer.raster.grid,
        crests: [(1.0, VALLEY), (-1.0, RIDGE)]
            .into_iter()
            .filter_map(of_sign)
            .flatten()
            .collect(),
    }
}

/// For each block, whether it or one next to it shows a free-form face. Nothing farther off bears on a fold.
fn near_free_form(buffer: &Buffer) -> Image<bool> {
    let (raster, size) = (&buffer.raster, buffer.raster.grid.size());
    let shows = |(): &mut (), x: usize, y: usize| {
        let span = |at: usize, axis: usize| {
            (at * FOLD_REACH..size[axis].min((at + 1) * FOLD_REACH)).step_by(3)
        };
        let (mut ids, mut last) = (
            span(y, 1).flat_map(|y| span(x, 0).filter_map(move |x| raster.id(x, y))),
            None,
        );
        Some(ids.any(|id| last.replace(id) != Some(id) && raster.is_free_form(id)))
    };
    let own = Image::from_fn(size.map(|it| it / FOLD_REACH + 2), || (), shows);
    let near = |(): &mut (), x: usize, y: usize| {
        let mut rows = y.saturating_sub(1)..y + 2;
        Some(rows.any(|y| own.row(y)[x.saturating_sub(1)..x + 2].contains(&true)))
    };
    Image::from_fn(size.map(|it| it / FOLD_REACH + 1), || (), near)
}

/// How many times its turns count at each sample. A coarse scan has had its folds worn flat.
fn softness(raster: &Raster) -> impl Fn(usize, usize) -> f32 + Sync {
    let scan = |seen: &Sighting| {
        let grain = seen.smooth().grain()? * seen.turn.x_axis.length() as f32;
        Some((raster.ids(Some(seen.index)), grain))
    };
    let scans = Vec::from_iter(raster.objects().iter().filter_map(scan));
    let grain = move |x, y| {
        let sample = scans.first().and_then(|_| raster.sample(x, y))?;
        let (ids, grain) = scans.get(scans.partition_point(|it| it.0.end <= sample.id))?;
        (ids.start <= sample.id).then(|| grain / raster.grid.sample_size(sample.depth))
    };
    move |x, y| grain(x, y).map_or(1.0, |it| (it / GRAIN.0).clamp(1.0, GRAIN.1))
}

/// Where a sum of [`Turns::added_to`] peaks on a free-form face.
fn crests_of(sum: &Image<Vec4>, buffer: &Buffer, sign: f32) -> Vec<Crest> {
    let (raster, grid) = (&buffer.raster, buffer.raster.grid);
    let strength = |(): &mut (), x, y| Some(greater(sum.get(x, y).truncate().to_array()).sqrt());
    let strengths = &enlarged(
        &Image::from_fn([sum.width, sum.height], || (), strength),
        &grid,
    );
    let crest = |x: usize, y: usize| {
        let strength = strengths.get(x, y);
        let (at, own) = (Vec2::new(x as f32, y as f32), doubled(sum, x, y));
        let normal = across(own.truncate().to_array())?;
        let aside = peak([
            strengths.at(at - normal),
            strength,
            strengths.at(at + normal),
        ])?;
        raster.id(x, y).filter(|&id| raster.is_free_form(id))?;
        let scale = (own.x + own.z) / own.w;
        // A crest on a shoulder comes and goes as the model turns, so it has no strength.
        let reach = normal * (1.0 + STANDS.0 * scale);
        let stands = strength - strengths.at(at - reach).max(strengths.at(at + reach));
        (stands > 0.0).then(|| Crest {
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
    let row = |y| {
        let columns =
            (MARGIN..grid.width - MARGIN).filter(move |&x| strengths.get(x, y) > FAINTEST);
        columns.filter_map(move |x| crest(x, y))
    };
    parallel::flat_map(MARGIN..grid.height - MARGIN, row)
}

/// An image of the next coarser grid on this one, by a cubic B-spline: between straight slopes a crest
/// would keep to the coarse samples.
fn enlarged(coarser: &Image, grid: &Grid) -> Image {
    let spline =
        |[a, b, c, d]: [f32; 4]| [(a + 4.0 * b + c) / 6.0, (a + d + 23.0 * (b + c)) / 48.0];
    let mut image = Image::new(grid.width, grid.height);
    parallel::each(image.bands(), |rows| {
        let mut down = vec![0.0; coarser.width];
        for (y, row) in rows {
            let [a, b, c, d] = [0, 1, 2, 3].map(|k| coarser.row((y + MARGIN) / 2 - 1 + k));
            for (x, value) in down.iter_mut().enumerate() {
                *value = spline([a[x], b[x], c[x], d[x]])[y % 2];
            }
            for (pair, near) in row
                .chunks_exact_mut(2)
                .zip(down[MARGIN / 2 - 1..].windows(4))
            {
                pair.copy_from_slice(&spline([near[0], near[1], near[2], near[3]]));
            }
        }
    });
    image
}

impl Turns {
    /// The tensors of the folds of this size and of the `coarser` ones, and in `w` their traces over
    /// their scales. All sizes make one line, which lies where the sharpest of them has it.
    fn added_to(&self, coarser: Option<&Image<Vec4>>, sign: f32, gain: f32) -> Image<Vec4> {
        let tensor = |x, y| {
            self.tensors
                .get(x, y)
                .map(|[xx, xy, yy]| [xx * sign, xy * sign, yy * sign])
        };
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
    let beside = |step: Vec2| {
        let mut last = at;
        for _ in 0..3 {
            if turns.nearest(last + step) == 0.0 {
                return turns.nearest(last);
            }
            last += step;
        }
        turns.at(last)
    };
    let (a, b) = (beside(way * AROUND.0 / 3.0), beside(way * AROUND.0 / -3.0));
    turns.nearest(at) - AROUND.1 * a.max(b) - (1.0 - AROUND.1) * a.min(b)
}

/// An image of the next coarser grid at a sample of this one.
#[inline]
fn doubled(coarser: &Image<Vec4>, x: usize, y: usize) -> Vec4 {
    let row =
        |y: usize| coarser.get((x + MARGIN) / 2, y) + coarser.get((x + MARGIN).div_ceil(2), y);
    (row((y + MARGIN) / 2) + row((y + MARGIN).div_ceil(2))) / 4.0
}

fn links(relief: &Relief, is_near: impl Fn(usize, usize) -> bool + Sync) -> Links {
    let grid = &relief.grid;
    let links = |(): &mut (), x: usize, y: usize| {
        let depth = |x, y| (is_near(x, y) && grid.searches(x, y)).then(|| relief.depth(x, y))?;
        let own = depth(x, y)?;
        let apart = APART * grid.sample_size(own);
        let joins = |x, y| depth(x, y).is_some_and(|it| (it - own).abs() < apart);
        Some([joins(x + 1, y), joins(x, y + 1)])
    };
    Image::from_fn(grid.size(), || (), links)
}

/// The mean of the normals at a sample and next to it, but never on another surface.
#[inline]
fn blurred(
    links: &Links,
    normal: impl Fn(usize, usize) -> Vec3A,
    x: usize,
    y: usize,
) -> Option<Vec3A> {
    Some(normal(x, y)).filter(|it| *it != Vec3A::ZERO)?;
    let step = |x, y, axis: usize| usize::from(links.get(x, y)[axis]);
    let row =
        |y| normal(x - step(x - 1, y, 0), y) + 2.0 * normal(x, y) + normal(x + step(x, y, 0), y);
    (row(y - step(x, y - 1, 1)) + 2.0 * row(y) + row(y + step(x, y, 1))).try_normalize()
}

impl Normals {
    fn halved(fine: &Grid, joined: &Links, normal: impl Fn(usize, usize) -> Vec3A + Sync) -> Self {
        let grid = fine.coarser(2);
        let link = |(): &mut (), x, y| {
            let (x, y) = grid.finer(x, y)?;
            let [right, down] = joined.get(x, y);
            Some([
                right && joined.get(x + 1, y)[0],
                down && joined.get(x, y + 1)[1],
            ])
        };
        let mean = |(): &mut (), x, y| {
            grid.finer(x, y)
                .and_then(|(x, y)| blurred(joined, &normal, x, y))
        };
        let (links, means) = (
            Image::from_fn(grid.size(), || (), link),
            Image::from_fn(grid.size(), || (), mean),
        );
        let value = |(): &mut (), x, y| blurred(&links, |x, y| means.get(x, y), x, y);
        Self {
            grid,
            values: Image::from_fn(grid.size(), || (), value),
            links,
        }
    }

    /// How the normal changes across and down, unless the surface ends here.
    #[inline]
    fn slopes(&self, x: usize, y: usize) -> Option<[Vec3A; 2]> {
        let (links, at) = (&self.links, |x, y| self.values.get(x, y));
        (links.get(x, y) == [true; 2] && links.get(x - 1, y)[0] && links.get(x, y - 1)[1])
            .then(|| [at(x + 1, y) - at(x - 1, y), at(x, y + 1) - at(x, y - 1)])
    }

    /// `softness` is asked at samples of the buffer.
    fn turns(&self, scale: usize, softness: impl Fn(usize, usize) -> f32 + Sync) -> Turns {
        let (grid, finest) = (self.grid, |at: usize| (at - MARGIN) * 2 * scale + MARGIN);
        let tensor = |(): &mut (), x, y| {
            let (slopes, normal) = (self.slopes(x, y)?, self.values.get(x, y));
            let gain = softness(finest(x), finest(y)) * std::f32::consts::TAU.sqrt() / 2.0;
            // As if the surface were tipped up to lie in the page.
            let tipped = |it: Vec3A| (it - normal * (it.z / (1.0 + normal.z).max(0.5))) * gain;
            let (dx, dy) = (tipped(slopes[0]), tipped(slopes[1]));
            Some(Some([-dx.x, (dx.y - dy.x) / 2.0, dy.y]))
        };
        Turns {
            grid,
            tensors: Image::from_fn(grid.size(), || (), tensor),
            scale: scale as f32,
        }
    }
}

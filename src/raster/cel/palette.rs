//! The few flat colours of a painted material. They come from the model, and no view changes them.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Vec3, Vec4};

use super::super::paint::{from_contrast, to_contrast};
use crate::base::geom::triangle::blend;
use crate::base::order::{Extremes, sort_by_value};
use crate::scene::material::to_bytes;
use crate::scene::{Geometry, Rgb, Shaded, Shader, spread};

const MOST_COLORS: usize = 16;
/// Colours this near are one. Lightness counts for less, since shading is often painted in.
const ALIKE: f32 = 0.075;
const WEIGHTS: Vec4 = Vec4::new(0.75, 1.0, 1.0, 1.0);
/// The share of a model that earns a colour of its own, if that is only just unlike the others.
/// One that is more unlike them needs less: a logo is small.
const LEAST_SHARE: f32 = 0.004;
/// In texels: grain is averaged over this much, where that changes the colour by no more than this.
const GRAIN_SIZE: f32 = 8.0;
const GRAIN: f32 = 0.08;
/// Colours are counted in bins of this size.
const BIN: f32 = 0.025;
/// A triangle is of one colour if it varies by less than this. A palette's swatch may also be a
/// gradient, which strays by less than this from the blend of its corners.
const FLAT: f32 = 0.02;
const GRADIENT: f32 = 0.12;

/// Triangles of one material in one mesh.
pub type Run<'g> = (&'g Geometry, Range<u32>);

pub struct Palette {
    /// As [`to_contrast`] gives them, the commonest first.
    pub colors: Vec<Vec4>,
    /// For each, the square of the distance within which no other is nearer.
    safe: Vec<f32>,
}

/// Places all over the runs, about `count` of them, by area in the texture: no pose changes that.
fn places<'s>(
    shader: &'s Shader,
    runs: &[Run],
    count: usize,
    mut visit: impl FnMut(&mut Shaded<'s>, Vec3),
) {
    let step = (runs.iter().map(|run| run.1.len()).sum::<usize>() / count) | 1;
    let triangles = || {
        let all = runs
            .iter()
            .flat_map(|(it, range)| range.clone().map(move |k| (*it, k)));
        all.step_by(step)
            .map(|(geometry, k)| shader.on(geometry, k))
    };
    // A tiled floor shows no more colours than one tile does, and a swatch counts for a little.
    let weight = |it: &Shaded| f64::from(it.main().map_or(1.0, |it| it.area().clamp(1e-5, 1.0)));
    let per_weight = count as f64 / triangles().map(|it| weight(&it)).sum::<f64>();
    let (mut due, mut places) = (0.5, spread(0));
    for mut shaded in triangles() {
        due += weight(&shaded) * per_weight;
        (places.by_ref().take(due as usize)).for_each(|at| visit(&mut shaded, at));
        due = due.fract();
    }
}

/// Whether the colours go by whole triangles, as where a texture is a palette. They are then drawn
/// along the mesh's own edges.
pub fn goes_by_faces(shader: &Shader, runs: &[Run], count: usize) -> bool {
    let mut by_faces = true;
    places(shader, runs, count, |shaded, at| {
        if by_faces {
            // Clear of the neighbouring swatch.
            let inside = |at: Vec3| shaded.color(at * 0.9 + 0.1 / 3.0);
            let (color, corners) = (inside(at), Vec3::AXES.map(inside));
            let is_line =
                |it: &crate::scene::Mapping| it.area() * it.sampler.size().element_product() < 1e-3;
            let blends = shaded.colors.is_some_and(|[a, b, c]| a != b || a != c);
            by_faces = match shaded.main().is_some_and(is_line) && !blends {
                true => color.abs_diff_eq(blend(corners, at), GRADIENT),
                false => corners.iter().all(|it| it.abs_diff_eq(color, FLAT)) && !blends,
            };
        }
    });
    by_faces
}

impl Palette {
    pub fn new(shader: &Shader, runs: &[Run], count: usize) -> Self {
        let mut bins = BTreeMap::<_, (Vec4, f32)>::new();
        places(shader, runs, count, |shaded, at| {
            let [fine, near, broad] = [1.0, 2.0, GRAIN_SIZE].map(|texels| {
                shaded.filter_over(texels);
                to_contrast(shaded.color(at))
            });
            // The blends along an edge are no colour of the design.
            let weight = if fine.distance(near) < GRAIN / 2.0 {
                1.0
            } else {
                0.05
            };
            let is_grain = (FLAT / 4.0..GRAIN).contains(&near.distance(broad));
            let color = if is_grain { broad } else { fine };
            let bin = bins.entry((color / BIN).round().to_array().map(|it| it as i32));
            let (sum, total) = bin.or_default();
            (*sum, *total) = (*sum + color * weight, *total + weight);
        });
        let total: f32 = bins.values().map(|bin| bin.1).sum();
        let bins = bins
            .into_values()
            .map(|(sum, weight)| (sum / weight, weight / total));
        Self::of(&bins.collect::<Vec<_>>())
    }

    /// Takes the commonest colour, and then again and again the one that is most missed.
    fn of(bins: &[(Vec4, f32)]) -> Self {
        let around = |centre: Vec4, reach: f32| {
            let near = bins
                .iter()
                .filter(|bin| apart(bin.0, centre) < reach * reach);
            near.fold((Vec4::ZERO, 0.0), |sum, bin| {
                (sum.0 + bin.0 * bin.1, sum.1 + bin.1)
            })
        };
        let mut common = bins.to_vec();
        sort_by_value(&mut common, |bin| -bin.1);
        common.truncate(512);
        let modes = common.iter().map(|bin| around(bin.0, ALIKE / 2.0));
        let mut modes = Vec::from_iter(modes.map(|it| (it.0 / it.1, it.1, 1.0_f32)));
        let mut colors = Vec::new();
        while colors.len() < MOST_COLORS {
            let want =
                |&(_, share, gap): &(Vec4, f32, f32)| share * (gap / (ALIKE * ALIKE)).min(16.0);
            let unlike = modes.iter().filter(|mode| mode.2 > ALIKE * ALIKE);
            let best = unlike.most_by(|it| want(it));
            let Some(&(color, ..)) =
                best.filter(|best| colors.is_empty() || want(best) > LEAST_SHARE)
            else {
                break;
            };
            colors.push(color);
            (modes.iter_mut()).for_each(|mode| mode.2 = mode.2.min(apart(mode.0, color)));
        }
        if colors.is_empty() {
            colors.push(to_contrast(Vec4::ONE.with_w(0.0)));
        }
        let safe = |&own: &Vec4| {
            let others = colors.iter().filter(|&&other| other != own);
            others
                .map(|&other| apart(own, other) / 4.0)
                .fold(f32::INFINITY, f32::min)
        };
        let safe = colors.iter().map(safe).collect();
        Self { colors, safe }
    }

    /// The number of the nearest colour, which is likely to be `guess`.
    #[inline]
    pub fn nearest(&self, color: Vec4, guess: u8) -> u8 {
        let distance = |label: u8| apart(self.colors[usize::from(label)], color);
        if distance(guess) < self.safe[usize::from(guess)] {
            return guess;
        }
        let all = 0..self.colors.len() as u8;
        all.least_by(|&label| distance(label)).unwrap_or(0)
    }

    pub fn swatch(&self, label: u8) -> Swatch {
        Swatch::of(from_contrast(self.colors[usize::from(label)]))
    }

    /// The colour that covers most of a run.
    pub fn commonest(&self, shader: &Shader, run: &Run) -> Swatch {
        const SAMPLES: usize = 128;
        let mut counts = [0; MOST_COLORS];
        places(shader, std::slice::from_ref(run), SAMPLES, |shaded, at| {
            counts[usize::from(self.nearest(to_contrast(shaded.color(at)), 0))] += 1;
        });
        let labels = (0..self.colors.len() as u8).rev();
        let commonest = labels.max_by_key(|&label| counts[usize::from(label)]);
        self.swatch(commonest.unwrap_or(0))
    }
}

/// The square of how unlike two colours are.
#[inline]
pub fn apart(a: Vec4, b: Vec4) -> f32 {
    ((a - b) * WEIGHTS).length_squared()
}

/// A flat colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Swatch {
    pub color: Rgb,
    /// Shade does not darken it.
    pub glows: bool,
}

impl Swatch {
    /// From what [`Shaded::color`] gives.
    pub fn of(color: Vec4) -> Self {
        Self {
            color: to_bytes(color.truncate()),
            glows: color.w > 0.5,
        }
    }
}

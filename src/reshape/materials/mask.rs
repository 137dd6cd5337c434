//! A material's alpha on a lattice that suits the page, and what that leaves of a triangle.

use glam::{DVec2, Vec3};

use super::triangle::{Cut, directed};
use crate::base::geom::{Point, borders, polyline};
use crate::scene::{Bitmap, Sampler, Shaded, Wrap};

/// How far an outline may be moved: in cells of the lattice, and in pixels where that is more.
const TOLERANCE_CELLS: f64 = 0.25;
const TOLERANCE_PX: f64 = 0.25;
/// A hole that is less than this far round, in pixels, would only be a speck of ink.
const SMALLEST_HOLE: f64 = 8.0;
/// However small a leaf is on the page, a typical triangle of it is this many cells across.
const FEWEST_CELLS: f64 = 4.0;
/// Square texels are cut into at most this many cells each way, to keep their corners.
const MOST_CELLS_A_TEXEL: f64 = 16.0;
/// A smaller level keeps at least this share of what is solid, or thin twigs would fade away.
const KEPT_COVER: f64 = 0.9;
/// A border keeps this far from the lattice's points, so that no two borders touch.
const CLEARANCE: f64 = 0.02;

/// How a texture lies on the triangles that are cut by it.
pub(super) struct Layout {
    /// Pixels on the page for each unit of texture coordinates, at most.
    pub scale: f64,
    /// That of a typical triangle, in texture coordinates.
    pub area: f64,
    /// On each axis, whether they reach beyond the image.
    pub wraps: [bool; 2],
}

pub(super) struct Mask<'s> {
    level: &'s Bitmap,
    wrap: [Wrap; 2],
    cells_a_texel: i64,
    /// Cells for each unit of texture coordinates.
    cells: DVec2,
    /// The alpha of a texel, from 0 to 255, at which it is solid.
    threshold: f64,
    cell_px: f64,
}

impl<'s> Mask<'s> {
    /// With each step of `coarser`, the lattice has half as many cells each way.
    pub fn new(sampler: &'s Sampler, cutoff: f64, layout: &Layout, coarser: u32) -> Self {
        let (levels, texture) = (&sampler.levels, sampler.texture);
        let texels = f64::from(sampler.size().element_product()).sqrt();
        let fitting = (texels / layout.scale).log2().ceil();
        let coarsest = (texels * layout.area.sqrt() / FEWEST_CELLS).log2().floor();
        let level = fitting.min(coarsest).max(0.0) as usize + coarser as usize;
        let level = &*levels[level.min(levels.len() - 1)];
        let texel_px = layout.scale / (level.texels.len() as f64).sqrt();
        let cells_a_texel = match texture.nearest && coarser == 0 {
            true => texel_px.clamp(1.0, MOST_CELLS_A_TEXEL) as i64,
            false => 1,
        };
        let size = DVec2::new(level.width as f64, level.height as f64);
        // A leaf that touches one side of its image must not leave a sliver on the other.
        let wrap = |axis: usize| match layout.wraps[axis] {
            true => texture.wrap[axis],
            false => Wrap::Clamp,
        };
        Self {
            level,
            wrap: [0, 1].map(wrap),
            cells_a_texel,
            cells: size * cells_a_texel as f64,
            threshold: threshold(&levels[0], level, cutoff * 255.0),
            cell_px: texel_px / cells_a_texel as f64,
        }
    }

    /// A triangle's corners on the lattice, and the first point and size of a window round them.
    fn window(&self, uvs: [glam::Vec2; 3]) -> ([DVec2; 3], DVec2, DVec2) {
        let [a, b, c] = uvs.map(|uv| uv.as_dvec2() * self.cells - 0.5);
        let first = a.min(b).min(c).floor() - 1.0;
        let size = a.max(b).max(c).ceil() + 2.0 - first;
        ([a, b, c].map(|corner| corner - first), first, size)
    }

    /// How many points of the lattice it takes to cut a triangle.
    pub fn work(&self, shaded: &Shaded) -> f64 {
        let base = shaded.cover().filter(|_| self.level.texels.len() > 1);
        base.map_or(1.0, |base| self.window(base.uvs).2.element_product())
    }

    /// `None` for a triangle that has no area in the texture.
    pub fn cut(&self, shaded: &Shaded) -> Option<Cut> {
        let (corners, first, size) = self.window(shaded.cover()?.uvs);
        let (ab, ac) = (corners[1] - corners[0], corners[2] - corners[0]);
        let area = ab.perp_dot(ac);
        if area.abs() < 1e-6 {
            return None;
        }
        let alphas = shaded
            .colors
            .map_or(Vec3::ONE, |it| it.map(|it| it.w).into());
        if self.level.texels.len() == 1 {
            let values = alphas.as_dvec3() * f64::from(self.level.texels[0][3]) - self.threshold;
            return Some(Cut::linear(values.to_array()));
        }
        let rise = (alphas - alphas.x).as_dvec3();
        let slope = (ab.perp() * rise.z - ac.perp() * rise.y) / area;
        let at_first = f64::from(alphas.x) - slope.dot(corners[0]);

        let texels = |axis: usize, count: usize| -> Vec<usize> {
            let cells = (0..size[axis] as i64).map(|k| (first[axis] as i64).saturating_add(k));
            let texels = cells.map(|cell| cell.div_euclid(self.cells_a_texel));
            texels.map(|it| self.wrap[axis].apply(it, count)).collect()
        };
        let (columns, rows) = (texels(0, self.level.width), texels(1, self.level.height));
        let width = columns.len();
        let value = |x: usize, y: usize| {
            let texel = self.level.texels[rows[y] * self.level.width + columns[x]][3];
            let alpha = at_first + slope.dot(DVec2::new(x as f64, y as f64));
            f64::from(texel) * alpha - self.threshold
        };
        let mut solid = Vec::with_capacity(width * rows.len());
        for y in 0..rows.len() {
            solid.extend((0..width).map(|x| u8::from(value(x, y) >= 0.0)));
        }
        let crossing = |from: usize, to: usize| {
            let [a, b] = [from, to].map(|index| value(index % width, index / width));
            (a / (a - b)).clamp(CLEARANCE, 1.0 - CLEARANCE)
        };
        let mut lines = Vec::from_iter(borders(&solid, width, crossing).into_iter().map(directed));
        let tolerance = TOLERANCE_CELLS.max(TOLERANCE_PX / self.cell_px).min(1.0);
        // Only a hole that lies wholly in this triangle is filled, so that neighbours agree.
        let is_inside = |point: &Point| {
            let offset = DVec2::new(point.x, point.y) - corners[0];
            let (u, v) = (offset.perp_dot(ac) / area, ab.perp_dot(offset) / area);
            u > 0.0 && v > 0.0 && u + v < 1.0
        };
        let count = lines.len();
        lines.retain(|line| {
            let is_speck = (line.len() as f64) * self.cell_px < SMALLEST_HOLE && line.len() < 16;
            !(is_speck && line.iter().all(is_inside) && polyline::area(line) < 0.0)
        });
        Cut::along(corners, &lines, tolerance).or_else(|| {
            let middle = (corners[0] + corners[1] + corners[2]) / 3.0;
            let ([x, y], t) = (middle.to_array().map(|it| it as usize), middle.fract());
            let along = |y| value(x, y) * (1.0 - t.x) + value(x + 1, y) * t.x;
            let is_solid = along(y) * (1.0 - t.y) + along(y + 1) * t.y >= 0.0;
            Some(Cut::all_or_nothing(is_solid || lines.len() < count))
        })
    }
}

/// The cutoff, or a lower one if `level` would lose too much of what is solid in `whole`.
fn threshold(whole: &Bitmap, level: &Bitmap, cutoff: f64) -> f64 {
    // A texel that is exactly at the cutoff is solid, however the product was rounded.
    let cutoff = cutoff - 1e-3;
    if std::ptr::eq(whole, level) {
        return cutoff;
    }
    let solid = whole.texels.iter().filter(|it| f64::from(it[3]) >= cutoff);
    let share = solid.count() as f64 / whole.texels.len() as f64;
    let mut counts = [0_usize; 256];
    (level.texels.iter()).for_each(|texel| counts[usize::from(texel[3])] += 1);
    let (least, mut count) = (KEPT_COVER * share * level.texels.len() as f64, 0);
    let enough = (1..256).rev().find(|&alpha| {
        count += counts[alpha];
        count as f64 >= least
    });
    cutoff.min(enough.unwrap_or(1) as f64 - if share > 0.0 { 0.5 } else { -256.0 })
}

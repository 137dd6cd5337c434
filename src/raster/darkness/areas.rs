//! What an inker lays a tone on: an *area* is a plane, or all the curved surface of one material.

use std::collections::HashMap;

use glam::Vec2;

use super::light::{Lighting, Parts};
use crate::base::geom::{Image, Zone};
use crate::raster::buffer::Raster;

/// An area's materials are counted in so many steps. Those within this many of each other are one.
const STEPS: usize = 16;
const ALIKE: usize = 4;
const BETWEEN: f32 = 0.12;
/// A shadow is cast where the surface faces the light by this cosine.
pub const CAST: f32 = 0.3;
/// Every so many samples each way are counted.
const STRIDE: usize = 4;
const REMEMBERED: usize = 1024;

#[derive(Clone, Default)]
pub struct Area {
    pub is_plane: bool,
    count: f32,
    sum: Parts,
    /// How many samples face the light, and how many of those are in shade.
    cast: [f32; 2],
    /// For each step, how many samples have it; and at last, the material that they count as.
    materials: [f32; STEPS],
}

pub struct Areas {
    all: Vec<Area>,
    /// For each sample, one more than the index of its area.
    places: Image<u32>,
}

impl Areas {
    pub fn new(raster: &Raster, lighting: &Lighting, shade: &Zone) -> Self {
        let grid = &raster.grid;
        let key = |id: u32| {
            let (seen, face) = raster.face(id);
            (seen.index, seen.material(face), seen.smooth().plane(face))
        };
        let (mut numbers, mut all) = (HashMap::new(), Vec::<Area>::new());
        let (mut known, mut places) = (vec![None; REMEMBERED], Image::new(grid.width, grid.height));
        for (x, y) in (0..grid.height).flat_map(|y| (0..grid.width).map(move |x| (x, y))) {
            let Some(id) = raster.id(x, y) else { continue };
            let slot: &mut Option<(u32, u32)> = &mut known[id as usize % REMEMBERED];
            let number = slot.filter(|it| it.0 == id).map_or_else(
                || {
                    *numbers.entry(key(id)).or_insert_with_key(|key| {
                        all.push(Area {
                            is_plane: key.2.is_some(),
                            ..Area::default()
                        });
                        all.len() as u32
                    })
                },
                |it| it.1,
            );
            (*slot, *places.get_mut(x, y)) = (Some((id, number)), number);
            let area = &mut all[number as usize - 1];
            if (x % STRIDE + y % STRIDE == 0 || area.count == 0.0)
                && let Some(parts) = lighting.at(x, y)
            {
                area.add(parts, || {
                    shade.contains(grid.on_page(Vec2::new(x as f32, y as f32)))
                });
            }
        }
        all.iter_mut().for_each(Area::flatten);
        Self { all, places }
    }

    #[inline]
    pub fn at(&self, x: usize, y: usize) -> Option<&Area> {
        Some(&self.all[(self.places.get(x, y) as usize).checked_sub(1)?])
    }
}

fn step(material: f32) -> usize {
    ((material * STEPS as f32) as usize).min(STEPS - 1)
}

impl Area {
    /// In samples.
    pub fn size(&self) -> f32 {
        self.count * (STRIDE * STRIDE) as f32
    }

    /// Its mean darkness in the light and in shade.
    pub fn own(&self) -> Vec2 {
        self.sum.own / self.count
    }

    pub fn corner(&self) -> f32 {
        self.sum.corner / self.count
    }

    /// The share that is in shade, of what faces the light.
    pub fn cast(&self) -> f32 {
        self.cast[1] / self.cast[0]
    }

    /// The paint that a material's darkness counts as here.
    pub fn paint(&self, material: f32) -> f32 {
        self.materials[step(material)]
    }

    fn add(&mut self, parts: Parts, is_shaded: impl Fn() -> bool) {
        self.count += 1.0;
        self.sum.own += parts.own;
        self.sum.corner += parts.corner;
        self.materials[step(parts.material)] += 1.0;
        if parts.facing > CAST {
            self.cast = [self.cast[0] + 1.0, self.cast[1] + f32::from(is_shaded())];
        }
    }

    /// Each step goes to the nearest that is the commonest round about, which takes out grain and
    /// painted shading.
    fn flatten(&mut self) {
        let counts = self.materials;
        let near = |k: usize| k.saturating_sub(ALIKE)..(k + ALIKE + 1).min(STEPS);
        let is_peak = |&k: &usize| {
            counts[k] > self.count / 100.0 && near(k).all(|j| (counts[j], j) <= (counts[k], k))
        };
        let mut peaks = Vec::from_iter((0..STEPS).filter(is_peak));
        // Two paints have few samples between them, unlike the ends of a gradient.
        peaks.dedup_by(|&mut k, last| {
            let is_one = counts[*last..k]
                .iter()
                .all(|&it| it > BETWEEN * counts[k].min(counts[*last]));
            *last = if is_one && counts[k] > counts[*last] {
                k
            } else {
                *last
            };
            is_one
        });
        self.materials = std::array::from_fn(|k| {
            *peaks.iter().min_by_key(|it| it.abs_diff(k)).unwrap_or(&k) as f32 / (STEPS - 1) as f32
        });
    }
}

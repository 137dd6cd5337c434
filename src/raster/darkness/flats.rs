//! Darkness as an inker lays it, for screentones. Each *area*, which is a plane or all the curved
//! surface of one material, has flat tones. Black is for cast shadows, deep recesses and dark materials.

use std::collections::HashMap;

use glam::{Vec2, Vec3A};

use super::broad::Broad;
use super::light::{Lighting, Parts, Steering};
use crate::base::geom::{Image, Zone};
use crate::raster::Buffer;
use crate::raster::relief::Relief;

/// An area's materials are counted in so many steps. Those within this many of each other are one.
const STEPS: usize = 16;
const ALIKE: usize = 4;
const BETWEEN: f32 = 0.12;
/// The shade of a curved surface is one tone. The light alone makes nothing darker than this, so that a ceiling is not black.
const SHADE: f32 = 0.58;
const DARKEST: f32 = 0.68;
/// A black material counts this much more in the light, and in shade, where it is solid.
const INKY: [f32; 2] = [0.3, 0.9];
/// A shadow is cast where the surface faces the light by this cosine. It is black unless it takes more
/// than this share of an area that could be lit: that is a wall in shade.
const CAST: (f32, f32) = (0.3, 0.4);
/// The darkness of a shadow that is cast on a plane, and on a curved surface.
pub(super) const BLACK_SHADOW: f32 = 0.9;
const DEEP_SHADOW: f32 = 0.76;
/// A corner counts from the first depth, and in full at the second.
const RECESS: [f32; 2] = [0.55, 0.8];
/// In samples: how far the normals of a curved surface are spread, and how far its shade is.
const SPREAD: [f32; 2] = [9.0, 4.0];
/// Every so many samples each way are counted.
const STRIDE: usize = 4;
const REMEMBERED: usize = 1024;

#[derive(Clone, Default)]
struct Area {
    is_plane: bool,
    count: f32,
    sum: Parts,
    /// How many samples face the light, and how many of those are in shade.
    cast: [f32; 2],
    /// For each step, how many samples have it; and at last, the material that they count as.
    materials: [f32; STEPS],
}

/// In the light, and in shade.
pub(super) fn flat_values(
    buffer: &Buffer,
    lighting: &Lighting,
    shade: &Zone,
    steering: Steering,
) -> Image<Vec2> {
    let (raster, grid) = (&buffer.raster, &buffer.raster.grid);
    let key = |id: u32| {
        let (seen, face) = raster.face(id);
        (seen.index, seen.material(face), seen.smooth().plane(face))
    };
    let (mut numbers, mut areas) = (HashMap::new(), Vec::<Area>::new());
    let (mut known, mut places) = (
        vec![None; REMEMBERED],
        Image::<u32>::new(grid.width, grid.height),
    );
    for (x, y) in (0..grid.height).flat_map(|y| (0..grid.width).map(move |x| (x, y))) {
        let Some(id) = raster.id(x, y) else { continue };
        let slot: &mut Option<(u32, u32)> = &mut known[id as usize % REMEMBERED];
        let number = slot.filter(|it| it.0 == id).map_or_else(
            || {
                *numbers.entry(key(id)).or_insert_with_key(|key| {
                    areas.push(Area {
                        is_plane: key.2.is_some(),
                        ..Area::default()
                    });
                    areas.len() as u32 - 1
                })
            },
            |it| it.1,
        );
        (*slot, *places.get_mut(x, y)) = (Some((id, number)), number);
        let area = &mut areas[number as usize];
        if (x % STRIDE + y % STRIDE == 0 || area.count == 0.0)
            && let Some(parts) = lighting.at(x, y)
        {
            area.add(parts, || {
                shade.contains(grid.on_page(Vec2::new(x as f32, y as f32)))
            });
        }
    }
    areas.iter_mut().for_each(Area::flatten);
    let broad = broad_forms(buffer.relief(), shade);
    let value = |(): &mut (), x, y| {
        let (area, (place, normal)) = (
            areas.get(places.get(x, y) as usize)?,
            buffer.relief().at(x, y)?,
        );
        let Some(broad) = (!area.is_plane).then(|| broad.at(x, y)).flatten() else {
            return Some(area.value(lighting.turned(x, y, place, normal), steering));
        };
        let values = area.value(
            lighting.turned(x, y, place, Vec3A::from_vec4(broad).normalize_or(normal)),
            steering,
        );
        Some(Vec2::splat(values[usize::from(broad.w > 0.5)]))
    };
    Image::from_fn(grid.size(), || (), value)
}

/// The normals, and in `w` the shade, each spread over its own smooth surface. An inker follows the broad
/// form, and leaves out the dapples of a rough one.
fn broad_forms<'r>(relief: &'r Relief, shade: &Zone) -> Broad<'r> {
    let own = |(): &mut (), x, y| {
        let is_shaded = || shade.contains(relief.grid.on_page(Vec2::new(x as f32, y as f32)));
        Some((relief.at(x, y)?.1.extend(is_shaded().into()), true))
    };
    let mut broad = Broad::new(relief, || (), own);
    (0..2).for_each(|_| broad.spread(Vec3A::splat(SPREAD[0]).extend(SPREAD[1])));
    broad
}

fn step(material: f32) -> usize {
    ((material * STEPS as f32) as usize).min(STEPS - 1)
}

impl Area {
    fn add(&mut self, parts: Parts, is_shaded: impl Fn() -> bool) {
        self.count += 1.0;
        self.sum.own += parts.own;
        self.sum.corner += parts.corner;
        self.materials[step(parts.material)] += 1.0;
        if parts.facing > CAST.0 {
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

    fn value(&self, mut parts: Parts, steering: Steering) -> Vec2 {
        if self.is_plane {
            // What glows on it stays bare.
            parts.own = if parts.own == Vec2::ZERO {
                parts.own
            } else {
                self.sum.own / self.count
            };
            parts.corner = self.sum.corner / self.count;
        } else if parts.own != Vec2::ZERO {
            parts.own = Vec2::new(parts.own.x.min(SHADE), SHADE);
        }
        let material = self.materials[step(parts.material)];
        let kept =
            |inky: f32| (1.0 - steering.materials * material * (1.0 + inky * material)).max(0.0);
        let own = parts.own.min(Vec2::splat(DARKEST));
        let mut value = Vec2::new(
            steering.darkness(own, kept(INKY[0])).x,
            steering.darkness(own, kept(INKY[1])).y,
        );
        let recess = ((parts.corner - RECESS[0]) / (RECESS[1] - RECESS[0])).clamp(0.0, 1.0);
        value.y += (1.0 - value.y) * (recess * steering.corners / Steering::USUAL.corners).min(0.9);
        if parts.facing > CAST.0 && self.cast[1] < CAST.1 * self.cast[0] {
            // On a curved surface it has no sharp end, and solid black would be a blot.
            let shadow = if self.is_plane {
                BLACK_SHADOW
            } else {
                DEEP_SHADOW
            };
            value.y = value.y.max(steering.darkness(Vec2::splat(shadow), 1.0).y);
        }
        value
    }
}

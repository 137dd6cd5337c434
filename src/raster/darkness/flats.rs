//! Darkness as an inker lays it, for screentones. Each *area*, which is a plane or all the curved
//! surface of one material, has flat tones. Black is for cast shadows, deep recesses and dark materials.

use std::collections::HashMap;

use glam::{Vec2, Vec4};

use super::broad::{Broad, Patch};
use super::light::{Lighting, Parts, Steering};
use crate::base::geom::{Image, Zone};
use crate::raster::Buffer;
use crate::raster::relief::Relief;

/// An area's materials are counted in so many steps. Those within this many of each other are one.
const STEPS: usize = 16;
const ALIKE: usize = 4;
const BETWEEN: f32 = 0.12;
/// The three tones of a curved surface. It has the second where the light leaves it darker than `HALF_LIGHT`.
const CURVED: [f32; 3] = [0.06, 0.33, 0.58];
const HALF_LIGHT: f32 = 0.27;
/// The light alone makes nothing darker than this, so that a ceiling is not black.
const DARKEST: f32 = 0.68;
/// A black material counts this much more in shade, where it is solid.
const INKY: f32 = 0.75;
/// A shadow is cast where the surface faces the light by this cosine. It is black unless it takes more
/// than this share of an area that could be lit: that is a wall in shade.
const CAST: (f32, f32) = (0.3, 0.4);
/// The darkness of a shadow that is cast on a plane, and on a curved surface.
pub(super) const BLACK_SHADOW: f32 = 0.9;
const DEEP_SHADOW: f32 = 0.76;
/// Shade is black in a corner of this mean depth, as far as it is deeper than the second.
const RECESS: f32 = 0.28;
const HOLLOW: f32 = 0.08;
/// In samples: a patch of this size on a curved surface has to be twice as deep, or it is a blot.
const BLOT: f32 = 2200.0;
/// In samples: how far the light on a curved surface is spread, and how far its shade is.
const SPREAD: [f32; 2] = [16.0, 7.0];
/// A smooth surface whose darkness deviates by less than this has one tone, as a plane has.
const EVEN: f32 = 0.05;
/// In samples: a smaller patch takes the tone round it, and a smaller plane is part of a curved surface.
const DAPPLE: f32 = 1200.0;
const FACET: f32 = 300.0;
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
    let broad = broad_forms(buffer.relief(), lighting, shade, steering);
    let value = |(): &mut (), x, y| {
        let area = raster.id(x, y).map(|_| &areas[places.get(x, y) as usize])?;
        let is_curved = !area.is_plane || area.count * ((STRIDE * STRIDE) as f32) < FACET;
        let Some(broad) = is_curved.then(|| broad.at(x, y)).flatten() else {
            return Some(area.plane(lighting.at(x, y)?, steering));
        };
        let own = Vec2::new(CURVED[usize::from(broad.x > HALF_LIGHT)], CURVED[2]);
        let parts = Parts {
            corner: (broad.z > 0.5).into(),
            ..lighting.painted(x, y, own)
        };
        // On a curved surface a shadow has no sharp end, and solid black would be a blot.
        let values = area.value(parts, (broad.y > 0.5).then_some(DEEP_SHADOW), steering);
        Some(Vec2::splat(values[usize::from(broad.w > 0.5)]))
    };
    Image::from_fn(grid.size(), || (), value)
}

/// The darkness in the light; and, each over a half, the shade that is cast, that in recesses, and all. An inker
/// follows the broad form, leaves out the dapples of a rough one, and gives each patch of shade one tone.
fn broad_forms<'r>(
    relief: &'r Relief,
    lighting: &Lighting,
    shade: &Zone,
    steering: Steering,
) -> Broad<'r> {
    let own = |(): &mut (), x, y| {
        let Parts {
            own,
            facing,
            corner,
            ..
        } = lighting.at(x, y)?;
        let is_shaded = shade.contains(relief.grid.on_page(Vec2::new(x as f32, y as f32)));
        let lit = steering.darkness(own, 1.0).x;
        Some((
            Vec4::new(lit, (facing > CAST.0).into(), corner, is_shaded.into()),
            true,
        ))
    };
    let mut broad = Broad::new(relief, || (), own);
    (0..2).for_each(|_| broad.spread(Vec4::new(SPREAD[0], 0.0, SPREAD[1], SPREAD[1])));
    broad.by_patch(
        |_| true,
        |it, surface| match surface.variance.x < EVEN * EVEN {
            true => it.with_x(surface.mean.x),
            false => it,
        },
    );
    let is_dapple = |it: &Patch| it.area < DAPPLE.min(it.beside);
    broad.by_patch(
        |it| it.w > 0.5,
        |it, patch| {
            if is_dapple(patch) {
                it.with_w(1.0 - it.w.round())
            } else {
                it
            }
        },
    );
    // Shade counts with the half-light, which is a dapple only if it stands alone.
    broad.by_patch(
        |it| it.x > HALF_LIGHT || it.w > 0.5,
        |it, patch| {
            if is_dapple(patch) {
                it.with_x(2.0 * HALF_LIGHT - it.x)
            } else {
                it
            }
        },
    );
    // A deeper tone ends just where its patch does.
    let kept = |value: f32, is_kept: bool| if is_kept || value <= 0.5 { value } else { 0.0 };
    broad.by_patch(
        |it| it.w > 0.5,
        |it, patch| it.with_y(kept(it.w, patch.mean.y > 0.5)),
    );
    let hollow = |it: Vec4| it.w.min(0.5 * it.z / HOLLOW);
    broad.by_patch(
        |it| hollow(it) > 0.5,
        |it, patch| {
            let depth = patch.mean.z / (1.0 + BLOT / patch.area);
            it.with_z(kept(hollow(it), is_recess(depth, steering)))
        },
    );
    broad
}

fn is_recess(corner: f32, steering: Steering) -> bool {
    corner * steering.corners > RECESS * Steering::USUAL.corners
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

    /// A plane has one tone in the light and one in shade, which is black where it is cast.
    fn plane(&self, mut parts: Parts, steering: Steering) -> Vec2 {
        if self.is_plane {
            // What glows on it stays bare.
            if parts.own != Vec2::ZERO {
                parts.own = self.sum.own / self.count;
            }
            parts.corner = self.sum.corner / self.count;
        }
        self.value(
            parts,
            (self.is_plane && parts.facing > CAST.0).then_some(BLACK_SHADOW),
            steering,
        )
    }

    /// `cast` is the darkness of a shadow here, if it faces the light.
    #[inline]
    fn value(&self, parts: Parts, cast: Option<f32>, steering: Steering) -> Vec2 {
        let material = self.materials[step(parts.material)];
        let kept = 1.0 - steering.materials * material * (1.0 + Vec2::new(0.0, INKY) * material);
        let own = parts.own.min(Vec2::splat(DARKEST));
        let [lit, shade] = [0, 1].map(|k| steering.darkness(own, kept[k].max(0.0))[k]);
        let cast = cast.filter(|_| self.cast[1] < CAST.1 * self.cast[0]);
        let least = is_recess(parts.corner, steering)
            .then_some(BLACK_SHADOW)
            .or(cast);
        Vec2::new(
            lit,
            least.map_or(shade, |it| {
                shade.max(steering.darkness(Vec2::splat(it), 1.0).y)
            }),
        )
    }
}

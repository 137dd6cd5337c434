//! Darkness as an inker lays it, for screentones: flat on a plane, and graded round a curved surface, where
//! flat tones would be blots. Black is for cast shadows, deep recesses and dark materials.

use glam::{FloatExt, Vec2, Vec4};

use super::areas::{Area, Areas, CAST};
use super::broad::Broad;
use super::light::{Lighting, Parts, Steering};
use crate::base::geom::{Image, Zone};
use crate::raster::Buffer;
use crate::raster::relief::Relief;

/// The darkness from which a plane takes each screentone, and that of the tone.
pub(super) const TONES: [(f32, f32); 3] = [(0.27, 0.33), (0.5, 0.58), (0.72, 0.76)];
/// A curved surface is graded between these, as the light leaves it between those.
const GRADED: ([f32; 2], [f32; 2]) = ([0.06, 0.52], [0.1, 0.5]);
/// The share of a paint that counts on it, and what it loses of that from this cosine to the light on: a gleam.
const PAINT: f32 = 0.75;
const GLEAM: (f32, f32) = (0.8, 0.75);
/// The light alone makes nothing darker than this, so that a ceiling is not black.
const DARKEST: f32 = 0.68;
/// A black material counts this much more in shade, where it is solid.
const INKY: f32 = 0.75;
/// A shadow on a plane is black, unless it takes more than this share of what could be lit: that is a wall in shade.
const WALL: f32 = 0.4;
pub(super) const BLACK_SHADOW: f32 = 0.9;
/// Shade is black on a plane in a corner of this mean depth. On a curved surface it deepens to black between these.
const RECESS: f32 = 0.28;
const HOLLOW: [f32; 2] = [0.05, 0.55];
/// In samples: how far the light on a curved surface is spread, its corners, and its shade.
const SPREAD: [f32; 3] = [8.0, 15.0, 4.0];
/// In samples: a smaller patch of shade takes the tone round it, and a smaller plane is part of a curved surface.
const DAPPLE: f32 = 1200.0;
const FACET: f32 = 600.0;

/// In the light, and in shade.
pub(super) fn flat_values(
    buffer: &Buffer,
    lighting: &Lighting,
    shade: &Zone,
    steering: Steering,
) -> Image<Vec2> {
    let areas = Areas::new(&buffer.raster, lighting, shade);
    let forms = broad_forms(buffer.relief(), lighting, shade);
    let value = |(): &mut (), x, y| {
        let area = areas.at(x, y)?;
        let is_curved = !area.is_plane || area.size() < FACET;
        Some(match is_curved.then(|| forms.at(x, y)).flatten() {
            Some(form) => Vec2::splat(graded(
                form,
                area,
                lighting.painted(x, y, Vec2::ONE),
                steering,
            )),
            None => flat(area, lighting.at(x, y)?, steering),
        })
    };
    Image::from_fn(buffer.raster.grid.size(), || (), value)
}

/// The darkness in the light, the cosine to it, the corner and the share of shade. An inker follows the broad
/// form, and leaves out the dapples of a rough one.
fn broad_forms<'r>(relief: &'r Relief, lighting: &Lighting, shade: &Zone) -> Broad<'r> {
    let own = |(): &mut (), x, y| {
        let it = lighting.at(x, y)?;
        let is_shaded = shade.contains(relief.grid.on_page(Vec2::new(x as f32, y as f32)));
        Some((
            Vec4::new(it.own.x, it.facing, it.corner, is_shaded.into()),
            true,
        ))
    };
    let mut broad = Broad::new(relief, || (), own);
    let [light, corners, shade] = [SPREAD[0], SPREAD[1], SPREAD[2]];
    (0..2).for_each(|_| broad.spread(Vec4::new(light, light, corners, shade)));
    broad.by_patch(
        |it| it.w > 0.5,
        |it, patch| match patch.area < DAPPLE.min(patch.beside) {
            true => it.with_w(1.0 - it.w.round()),
            false => it,
        },
    );
    broad
}

/// Of a curved surface, from its [broad form](broad_forms).
#[inline]
fn graded(form: Vec4, area: &Area, parts: Parts, steering: Steering) -> f32 {
    let ramp = |value: f32, [from, to]: [f32; 2]| {
        let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };
    let [lit, facing, corner, shade] = form.to_array();
    let shade = ramp(shade, [0.35, 0.65]);
    let dark = ramp(lit, GRADED.1).lerp(1.0, shade);
    let gleam = GLEAM.0 * ramp(facing, [GLEAM.1, 1.0]) * (1.0 - shade);
    let paint = area.paint(parts.material);
    let painted = paint * (PAINT * (1.0 - gleam) + 1.3f32 * paint * dark * dark);
    let hollow = ramp(
        corner * steering.corners / Steering::USUAL.corners,
        [HOLLOW[0], HOLLOW[1]],
    ) * dark
        * (1.0 + shade)
        / 2.0;
    let kept = (1.0 - steering.materials * painted).max(0.0) * (1.0 - 0.85f32 * hollow);
    steering
        .darkness(parts.own * GRADED.0[0].lerp(GRADED.0[1], dark), kept)
        .x
}

/// A plane has one tone in the light and one in shade, which is black where it is cast.
#[inline]
fn flat(area: &Area, mut parts: Parts, steering: Steering) -> Vec2 {
    if area.is_plane {
        // What glows on it stays bare.
        if parts.own != Vec2::ZERO {
            parts.own = area.own();
        }
        parts.corner = area.corner();
    }
    let paint = area.paint(parts.material);
    let kept = 1.0 - steering.materials * paint * (1.0 + Vec2::new(0.0, INKY) * paint);
    let own = parts.own.min(Vec2::splat(DARKEST));
    let [lit, mut shade] = [0, 1].map(|k| steering.darkness(own, kept[k].max(0.0))[k]);
    let is_cast = area.is_plane && parts.facing > CAST && area.cast() < WALL;
    if is_cast || parts.corner * steering.corners > RECESS * Steering::USUAL.corners {
        shade = shade.max(steering.darkness(Vec2::splat(BLACK_SHADOW), 1.0).y);
    }
    let tone = |it: f32| {
        TONES
            .iter()
            .rfind(|tone| it > tone.0)
            .map_or(f32::MIN_POSITIVE, |tone| tone.1.min(steering.black))
    };
    Vec2::new(lit, shade).map(|it| if it > steering.black { 1.0 } else { tone(it) })
}

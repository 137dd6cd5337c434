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
const GRADED: ([f32; 2], [f32; 2]) = ([0.06, 0.56], [0.08, 0.46]);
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
/// Shade is black in a corner of this mean depth. On a curved surface it sets in between these depths.
const RECESS: f32 = 0.28;
const HOLLOW: [f32; 2] = [0.05, 0.2];
/// In samples: a hollow of this size has to be twice as deep, or it is a blot.
const BLOT: f32 = 3000.0;
/// Dark paint turns solid in a shade that takes between these shares of its surface.
const SOLID: [f32; 2] = [0.2, 0.35];
/// In samples: how far each is spread.
const SPREAD: Form = Form {
    lit: 8.0,
    sheen: 8.0,
    hollow: 7.0,
    shade: 4.0,
};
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
    let forms = broad_forms(buffer.relief(), lighting, shade, steering);
    let value = |(): &mut (), x, y| {
        let area = areas.at(x, y)?;
        let is_curved = !area.is_plane || area.size() < FACET;
        Some(match is_curved.then(|| forms.at(x, y)).flatten() {
            Some(form) => Vec2::splat(graded(
                form.into(),
                area,
                lighting.painted(x, y, Vec2::ONE),
                steering,
            )),
            None => flat(area, lighting.at(x, y)?, steering),
        })
    };
    Image::from_fn(buffer.raster.grid.size(), || (), value)
}

/// What an inker sees of a curved surface, who follows the broad form and leaves out the dapples of a rough one.
#[derive(Clone, Copy)]
struct Form {
    /// The darkness in the light.
    lit: f32,
    /// How its paint changes: it is lost in a gleam at 1, and is solid at -1.
    sheen: f32,
    /// How far a recess takes it towards black, and the share of shade.
    hollow: f32,
    shade: f32,
}

impl Form {
    fn shaded(&self) -> f32 {
        ramp(self.shade, [0.35, 0.65])
    }

    /// From 0 in the light to 1 in shade.
    fn dark(&self) -> f32 {
        ramp(self.lit, GRADED.1).lerp(1.0, self.shaded())
    }
}

impl From<Vec4> for Form {
    fn from(it: Vec4) -> Self {
        let [lit, sheen, hollow, shade] = it.to_array();
        Self {
            lit,
            sheen,
            hollow,
            shade,
        }
    }
}

impl From<Form> for Vec4 {
    fn from(it: Form) -> Self {
        Self::new(it.lit, it.sheen, it.hollow, it.shade)
    }
}

fn broad_forms<'r>(
    relief: &'r Relief,
    lighting: &Lighting,
    shade: &Zone,
    steering: Steering,
) -> Broad<'r> {
    let own = |(): &mut (), x, y| {
        let it = lighting.at(x, y)?;
        let is_shaded = shade.contains(relief.grid.on_page(Vec2::new(x as f32, y as f32)));
        let form = Form {
            lit: it.own.x,
            sheen: it.facing,
            hollow: depth(it.corner, steering),
            shade: is_shaded.into(),
        };
        Some((form.into(), true))
    };
    let mut broad = Broad::new(relief, || (), own);
    (0..2).for_each(|_| broad.spread(SPREAD.into()));
    let is_shaded = |it: Form| it.shade > 0.5;
    broad.by_patch(is_shaded, |it, patch| {
        match patch.area < DAPPLE.min(patch.beside) {
            true => Form {
                shade: 1.0 - it.shade.round(),
                ..it
            },
            false => it,
        }
    });
    let is_dark = |it: Form| it.dark() > 0.5;
    broad.by_patch(is_dark, |it, patch| {
        let sheen = match is_dark(it) {
            true => {
                -ramp(patch.area / (patch.area + patch.beside), SOLID) * ramp(it.dark(), [0.5, 1.0])
            }
            false => ramp(it.sheen, [GLEAM.1, 1.0]),
        };
        Form { sheen, ..it }
    });
    let is_hollow = |it: Form| is_shaded(it) && it.hollow > HOLLOW[0];
    broad.by_patch(is_hollow, |it, patch| {
        let mean = Form::from(patch.mean).hollow / (1.0 + BLOT / patch.area);
        let hollow = match is_hollow(it) && mean > RECESS {
            true => ramp(it.hollow, HOLLOW),
            false => it.hollow.min(RECESS),
        };
        Form { hollow, ..it }
    });
    broad
}

/// That of a corner, as the style would have it.
fn depth(corner: f32, steering: Steering) -> f32 {
    corner * steering.corners / Steering::USUAL.corners
}

/// From 0 to 1, smoothly.
#[inline]
fn ramp(value: f32, [from, to]: [f32; 2]) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[inline]
fn graded(form: Form, area: &Area, parts: Parts, steering: Steering) -> f32 {
    let paint = area.paint(parts.material);
    let change = if form.sheen > 0.0 {
        GLEAM.0
    } else {
        2.0 * paint
    };
    let painted = PAINT * paint * (1.0 - change * form.sheen);
    let kept = (1.0 - steering.materials * painted).max(0.0) * (1.0 - form.hollow * form.shaded());
    steering
        .darkness(parts.own * GRADED.0[0].lerp(GRADED.0[1], form.dark()), kept)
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
    if is_cast || depth(parts.corner, steering) > RECESS {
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

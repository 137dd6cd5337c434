//! The darkness at each sample, as light, corners and materials make it.

use glam::{Vec2, Vec3A};

use super::corners::Corners;
use super::local::Local;
use crate::base::geom::Image;
use crate::raster::Buffer;
use crate::scene::{Light, View};

/// Towards the soft light of the sky and the viewer, in the camera's space.
const FILL: Vec3A = Vec3A::new(-0.3, 0.8, 0.52);
/// The darkness with no light at all, and what the fill light and the direct one take from it.
const UNLIT: f32 = 0.74;
const FILL_LIGHT: f32 = 0.46;
const DIRECT_LIGHT: f32 = 0.54;
/// And what the surroundings give back to the side that is turned right away, so that shade has form too.
const REFLECTED_LIGHT: f32 = 0.14;
/// In sRGB: a material counts as white if it is as light as this share of those that are seen, within
/// these bounds. So a black thing is still modelled by the light.
const LIGHTEST: f32 = 0.7;
const WHITE: [f32; 2] = [0.3, 0.78];
/// Darkness is as the eye has it, and a stop is of light.
const GAMMA: f32 = 2.2;

/// How a style steers darkness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Steering {
    /// By which the exposure multiplies lightness.
    gain: f32,
    /// The darkness from which a screen gives way to solid black.
    pub black: f32,
    /// The share of its light that the deepest corner loses, and that a black material does.
    pub corners: f32,
    pub materials: f32,
}

impl Steering {
    pub const USUAL: Self = Self {
        gain: 1.0,
        black: 0.85,
        corners: 0.6,
        materials: 0.42,
    };

    /// More stops are lighter.
    pub fn expose(&mut self, stops: f32) {
        self.gain = (stops / GAMMA).exp2();
    }

    /// Of what the light leaves so dark, where only a share of that light is `kept`.
    #[inline]
    pub(super) fn darkness(&self, own: Vec2, kept: f32) -> Vec2 {
        (1.0 - (1.0 - own) * kept * self.gain).max(Vec2::splat(f32::MIN_POSITIVE))
    }
}

/// What darkens a sample, each from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts {
    /// By the light: where it falls, and in shade.
    pub own: Vec2,
    /// How squarely the surface faces the light.
    pub facing: f32,
    pub corner: f32,
    pub material: f32,
}

pub(super) struct Lighting<'a> {
    buffer: &'a Buffer<'a>,
    corners: Corners,
    local: Local<'a>,
    /// In the camera's space: a direction, or a lamp's place.
    light: Vec3A,
    is_lamp: bool,
    white: f32,
}

impl<'a> Lighting<'a> {
    pub fn new(buffer: &'a Buffer<'a>, view: &View) -> Self {
        let (paint, grid) = (buffer.paint(), &buffer.raster.grid);
        let (light, is_lamp) = match (view.tone_sun, view.light) {
            (Some(towards), _) | (_, Some(Light::Sun { towards })) => {
                (towards.normalize_or_zero(), false)
            }
            (_, Some(Light::Lamp { at, .. } | Light::Spot { at, .. })) => {
                (at - view.camera.eye, true)
            }
            (None, None) => (view.camera.back, false),
        };
        let some = (0..grid.width * grid.height)
            .step_by(61)
            .map(|k| (k % grid.width, k / grid.width));
        let seen = some.filter(|&(x, y)| paint.spots.get(x, y).material != 0);
        // The bits of positive numbers rise with them.
        let mut lightnesses =
            Vec::from_iter(seen.map(|(x, y)| paint.colors.get(x, y).x.abs().to_bits()));
        lightnesses.sort_unstable();
        let white = lightnesses.get((lightnesses.len() as f32 * LIGHTEST) as usize);
        Self {
            buffer,
            corners: Corners::new(buffer.relief()),
            local: Local::new(paint),
            light: (grid.turn() * light).as_vec3a(),
            is_lamp,
            white: white
                .map_or(1.0, |&it| f32::from_bits(it))
                .clamp(WHITE[0], WHITE[1]),
        }
    }

    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> Option<Parts> {
        let (place, normal) = self.buffer.relief().at(x, y)?;
        let cosine = normal.dot(if self.is_lamp {
            (self.light - place).normalize_or_zero()
        } else {
            self.light
        });
        let (facing, away) = (cosine.max(0.0), (-cosine).max(0.0));
        let shade =
            UNLIT - FILL_LIGHT * (0.5 + 0.5 * normal.dot(FILL)).powi(2) - REFLECTED_LIGHT * away;
        // Eyes make more of the first light than of the last.
        let lit = shade - DIRECT_LIGHT * (facing + facing.sqrt()) / 2.0;
        let painted = self.painted(x, y, Vec2::new(lit.max(0.0), shade));
        Some(Parts {
            facing: if painted.own == Vec2::ZERO {
                0.0
            } else {
                facing
            },
            corner: self.corners.at(x, y),
            ..painted
        })
    }

    /// With its material, where the light would leave it so dark unless it glows.
    #[inline]
    pub fn painted(&self, x: usize, y: usize, own: Vec2) -> Parts {
        let glows = self.buffer.paint().colors.get(x, y).w > 0.0;
        Parts {
            own: if glows { Vec2::ZERO } else { own },
            material: (1.0 - self.local.at(x, y) / self.white).max(0.0),
            ..Parts::default()
        }
    }

    /// In the light, and in shade.
    pub fn graded(&self, steering: Steering) -> Image<Vec2> {
        let value = |(): &mut (), x, y| {
            let parts = self.at(x, y)?;
            let kept = (1.0 - steering.corners * parts.corner)
                * (1.0 - steering.materials * parts.material);
            Some(steering.darkness(parts.own, kept))
        };
        Image::from_fn(self.buffer.raster.grid.size(), || (), value)
    }
}

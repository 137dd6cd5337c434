//! The colours of cel shading, mixed in Oklab (Ottosson, 2020), where lightness, chroma and hue
//! can each change without the others seeming to.

use std::f64::consts::{PI, TAU};

use color::{LinearSrgb, OpaqueColor};
use glam::DVec2;

use super::color::Color;
use crate::base::geom::tolerance::GAMUT_SLACK;
use crate::scene::Rgb;

/// How far full shade turns a hue towards the tint's, in radians. Painters turn yellow to orange
/// and green to teal, where only darkening gives mud.
const HUE_TURN: f64 = 0.3;
/// The share of the tint's chroma that a grey takes on in full shade.
const TINT_SHARE: f64 = 0.36;
/// The chroma from which a colour keeps to its own hue and takes none of the tint's.
const VIVID: f64 = 0.12;
/// How far the specular band goes towards white.
const GLEAM: f64 = 0.55;
/// The share of full shade that the dimmest lit band can approach. The step into shade stays the
/// largest, so that shadows read as shapes.
const LIT_RANGE: f64 = 0.7;

/// How `fill` turns a base colour and a band into a colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CelRamp {
    pub bands: u8,
    pub specular: bool,
    /// The share of its lightness that a colour loses in full shade.
    pub contrast: f64,
    pub shade_tint: Color,
    pub min_lightness: f64,
}

impl Default for CelRamp {
    fn default() -> Self {
        Self {
            bands: 3,
            specular: false,
            contrast: 0.26,
            shade_tint: Color::opaque([0x5a, 0x58, 0xc8]),
            min_lightness: 0.0,
        }
    }
}

impl CelRamp {
    /// The brightest band is the base colour itself.
    pub fn paint(&self, color: Rgb, band: u8) -> Rgb {
        let mut base = Oklab::from(color);
        base.lightness = base.lightness.max(self.min_lightness);
        let top = self.bands - 1;
        match band {
            0 => self.shaded(base, 1.0, self.contrast),
            band if band <= top => {
                let depth = LIT_RANGE * f64::from(top - band) / f64::from(top);
                self.shaded(base, depth, self.contrast)
            }
            _ => Oklab {
                lightness: base.lightness + (1.0 - base.lightness) * GLEAM * base.lightness.sqrt(),
                tint: base.tint * (1.0 - GLEAM * GLEAM),
            },
        }
        .into()
    }

    /// A darker tone of an object's colour, for its lines.
    pub fn outline(&self, color: Rgb, darken: f64) -> Rgb {
        self.shaded(color.into(), 1.0, darken).into()
    }

    fn shaded(&self, base: Oklab, depth: f64, contrast: f64) -> Oklab {
        let cool = Oklab::from(self.shade_tint.rgb).tint * self.shade_tint.opacity();
        let apart = (cool.to_angle() - base.tint.to_angle() + PI).rem_euclid(TAU) - PI;
        let reach = HUE_TURN * depth * (cool.length() / VIVID).min(1.0);
        let own = DVec2::from_angle(apart.clamp(-reach, reach)).rotate(base.tint);
        let greyness = 1.0 - (base.tint.length() / VIVID).min(1.0);
        let lightness = base.lightness * (1.0 - contrast * depth);
        let taken = TINT_SHARE * depth * greyness * lightness.sqrt();
        Oklab {
            lightness,
            tint: own + cool * taken,
        }
    }
}

#[derive(Clone, Copy)]
struct Oklab {
    lightness: f64,
    /// The a and b axes: its length is the chroma, and its angle the hue.
    tint: DVec2,
}

impl From<Rgb> for Oklab {
    fn from([r, g, b]: Rgb) -> Self {
        let lab = OpaqueColor::from_rgb8(r, g, b).convert::<color::Oklab>();
        let [lightness, a, b] = lab.components.map(f64::from);
        Self {
            lightness,
            tint: DVec2::new(a, b),
        }
    }
}

impl From<Oklab> for Rgb {
    /// A colour outside sRGB gives up chroma, and keeps its lightness and hue.
    fn from(color: Oklab) -> Self {
        const STEPS: u32 = 24;
        let at = |step: u32| {
            let tint = color.tint * f64::from(step) / f64::from(STEPS);
            let lab = [color.lightness, tint.x, tint.y].map(|axis| axis as f32);
            OpaqueColor::<color::Oklab>::new(lab).convert::<LinearSrgb>()
        };
        let fits = |rgb: &OpaqueColor<LinearSrgb>| {
            let range = -GAMUT_SLACK..1.0 + GAMUT_SLACK;
            rgb.components.iter().all(|value| range.contains(value))
        };
        let fitted = (1..=STEPS).rev().map(at).find(fits);
        let bytes = fitted.unwrap_or_else(|| at(0)).to_rgba8();
        [bytes.r, bytes.g, bytes.b]
    }
}

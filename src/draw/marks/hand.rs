//! The unsteadiness of a hand. It belongs to the place on the object that is drawn, and not to the
//! stroke, so a line keeps its shape from frame to frame however it is cut and joined.

use glam::DVec3;

use super::track::Station;
use crate::base::geom::Noise;
use crate::base::stroke::Stroke;
use crate::trace::Anchors;

/// How many wavelengths apart two flat strokes count, for each pixel between them.
const APART: f64 = 0.11;

pub(super) struct Hand<'a> {
    fields: Box<dyn Fn(DVec3) -> DVec3 + Sync>,
    /// In pixels.
    wavelength: f64,
    anchors: Option<&'a Anchors>,
}

impl<'a> Hand<'a> {
    pub fn new(noise: Noise, wavelength: f64, anchors: Option<&'a Anchors>) -> Self {
        Self {
            fields: Box::new(noise.fields()),
            wavelength,
            anchors,
        }
    }

    /// Turns a depth into a value that changes evenly along a line on the page, and back.
    pub fn evened(&self, depth: f64) -> f64 {
        match self.anchors {
            Some(anchors) if anchors.camera.perspective => depth.recip(),
            _ => depth,
        }
    }

    /// Three values from -1 to 1, for a station that carries its evened depth, if its stroke has one.
    pub fn at(&self, stroke: &Stroke, station: Station) -> DVec3 {
        let point = station.point;
        let Some(anchors) = self.anchors.filter(|_| !stroke.depths.is_empty()) else {
            let [a, b] = [0, stroke.points.len() - 1].map(|end| stroke.points[end]);
            let aside = a.to_vec2().cross(b - a).abs() / a.distance(b).max(1e-9);
            let flat = glam::DVec2::new(point.x, point.y) / self.wavelength;
            return (self.fields)(flat.extend(aside * APART));
        };
        let (place, pixel) = anchors.place(stroke.object, point, self.evened(station.weight));
        // Waves of two sizes, each fixed on the object, are mixed to suit its size on the page.
        let octave = (pixel * self.wavelength).log2();
        let (fine, share) = (place / octave.floor().exp2(), octave - octave.floor());
        let mixed =
            (self.fields)(fine) * (1.0 - share).sqrt() + (self.fields)(fine / 2.0) * share.sqrt();
        if mixed.is_finite() {
            mixed.clamp(DVec3::NEG_ONE, DVec3::ONE)
        } else {
            DVec3::ZERO
        }
    }
}

//! Tells glass from cut-outs. One atlas often serves a window and the wall round it, so each
//! connected piece of a mesh is judged by the texels that it really uses.

use std::ops::Range;

use glam::{Vec3, Vec4};

use super::pieces;
use crate::scene::material::to_bytes;
use crate::scene::{AlphaMode, Geometry, Shader, Tint, spread};

/// An alpha between these is neither a hole nor solid.
const BETWEEN: Range<f32> = 0.02..0.95;
/// A piece is glass if more of it than this lets light through. A soft fringe of hair is less.
const MOSTLY: f32 = 0.4;
/// Less transmission than this is a sheen, and shows nothing of what lies behind.
const CLEAR: f32 = 0.25;
/// Samples for a whole image, and the most for one triangle.
const SAMPLES: f32 = 4096.0;
const MOST_SAMPLES: usize = 1024;
/// Even clear glass shows faintly, in the colour of the sky that it mirrors.
const SHEEN: Vec3 = Vec3::new(0.72, 0.86, 0.95);
const SHEEN_OPACITY: f32 = 0.22;
/// The darkest that glass filters, and the most that it covers, so that things show through it.
const DARKEST: f32 = 0.35;
const MOST_OPAQUE: f32 = 0.7;

/// Sums over a piece, by area.
#[derive(Clone, Copy, Default)]
struct Survey {
    area: f32,
    between: f32,
    transmitting: f32,
    /// The colour and the alpha.
    color: Vec4,
}

impl Survey {
    fn add(&mut self, other: Self) {
        self.area += other.area;
        self.between += other.between;
        self.transmitting += other.transmitting;
        self.color += other.color;
    }

    fn is_glass(&self) -> bool {
        self.between.max(self.transmitting) > MOSTLY * self.area
    }
}

pub(super) fn is_possible(material: &crate::scene::Material) -> bool {
    material.alpha == AlphaMode::Blend || material.transmission.factor.x >= CLEAR
}

/// Which of these triangles are glass, and its tint if any is.
pub(super) fn find(
    geometry: &Geometry,
    triangles: Range<u32>,
    shader: &Shader,
) -> (Vec<bool>, Option<Tint>) {
    let material = shader.material;
    if !is_possible(material) {
        return (vec![false; triangles.len()], None);
    }
    let survey = |triangle: u32| {
        let (shaded, mut survey) = (shader.on(geometry, triangle), Survey::default());
        let covered = shaded.main().map_or(0.0, |it| it.area());
        let fewest = if shaded.colors.is_some() { 16 } else { 1 };
        let count = ((covered * SAMPLES) as usize).clamp(fewest, MOST_SAMPLES);
        // By area in the texture, which no pose changes.
        let area = covered.clamp(1e-12, 1e6) / count as f32;
        for at in spread(triangle as usize).take(count) {
            let alpha = match material.alpha {
                AlphaMode::Blend => shaded.alpha(at),
                _ => 1.0,
            };
            survey.add(Survey {
                area,
                between: area * f32::from(BETWEEN.contains(&alpha)),
                transmitting: area * f32::from(shaded.transmission(at) >= CLEAR),
                color: shaded.color(at).with_w(alpha) * area,
            });
        }
        survey
    };
    let varies = shader.has_paint(geometry) || shader.has_openings();
    let mut surveys = vec![Survey::default(); if varies { triangles.len() } else { 1 }];
    let pieces = if varies {
        let uvs = geometry.attributes.uvs.first().map(|(_, uvs)| &uvs[..]);
        let pieces = pieces(geometry, triangles.clone(), uvs);
        (triangles.zip(&pieces))
            .for_each(|(triangle, &piece)| surveys[piece].add(survey(triangle)));
        pieces
    } else {
        surveys[0] = survey(triangles.start);
        vec![0; triangles.len()]
    };
    let mut all = Survey::default();
    (surveys.iter().filter(|it| it.is_glass())).for_each(|&survey| all.add(survey));
    let glass = pieces.iter().map(|&piece| surveys[piece].is_glass());
    (glass.collect(), all.is_glass().then(|| tint(&all)))
}

fn tint(glass: &Survey) -> Tint {
    let mean = glass.color / glass.area;
    let (color, alpha) = (mean.truncate(), mean.w);
    let (filter, color, opacity) = if glass.transmitting > MOSTLY * glass.area {
        let filter = DARKEST + (1.0 - DARKEST) * color;
        (Vec3::ONE.lerp(filter, alpha), SHEEN * filter, SHEEN_OPACITY)
    } else {
        (Vec3::ONE, color, alpha.min(MOST_OPAQUE))
    };
    Tint {
        filter: to_bytes(filter),
        color: to_bytes(color),
        opacity: (opacity * 255.0).round() as u8,
    }
}

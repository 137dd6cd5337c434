//! A layer's look in DXF's terms: a numbered colour, a line type and a line weight.

use std::iter::zip;

use color::{Hsl, OpaqueColor, Srgb};

use super::space::Space;
use crate::base::order::Extremes;
use crate::draw::marks::DrawnLayer;
use crate::scene::Rgb;

/// The only line weights that there are, in hundredths of a millimetre.
const WEIGHTS: [u8; 24] = [
    0, 5, 9, 13, 15, 18, 20, 25, 30, 35, 40, 50, 53, 60, 70, 80, 90, 100, 106, 120, 140, 158, 200,
    211,
];
/// The colour that is black on paper and white on a dark screen.
pub const INK: u8 = 7;
/// The last colour, 255, is white on a screen, but CAD programs print it black.
const PALEST: u8 = 254;
/// Ink with no channel brighter than this would be lost on a dark screen.
const DARK: u8 = 80;

/// Of one of the parts that are written as one layer. The first's is the layer's own.
pub struct Look<'d> {
    pub drawn: &'d DrawnLayer,
    pub color: u8,
    pub line_type: String,
    pub weight: u8,
}

pub fn looks(parts: &[DrawnLayer], space: Space) -> Vec<Look<'_>> {
    let mut looks = Vec::new();
    for (index, drawn) in parts.iter().enumerate() {
        let width = drawn.marks.first().map_or(0.0, |_| drawn.width);
        let off = |weight: &u8| (f64::from(*weight) - 100.0 * space.length(width)).abs();
        looks.push(Look {
            drawn,
            color: color_number(drawn.color),
            line_type: match index {
                _ if drawn.dashes.is_empty() => "Continuous".to_owned(),
                0 => drawn.id(),
                _ => format!("{}-{}", drawn.id(), index + 1),
            },
            weight: WEIGHTS.into_iter().least_by(off).unwrap_or(0),
        });
    }
    looks
}

/// The nearest of the numbered colours, which are all that this version of DXF has.
pub fn color_number(rgb: Rgb) -> u8 {
    if rgb.iter().all(|&channel| channel < DARK) {
        return INK;
    }
    let distance = |&number: &u8| {
        let apart = zip(numbered(number), rgb).map(|(a, b)| a - f32::from(b) / 255.0);
        (apart.map(|it| it * it).sum::<f32>() * 1e6) as u32
    };
    let numbers = (1..=6).chain(10..=PALEST);
    numbers.min_by_key(distance).unwrap_or(INK)
}

/// After six pure colours come 24 hues in five brightnesses, each full and pale, and then greys.
fn numbered(number: u8) -> [f32; 3] {
    let pure = |hue: f32| {
        OpaqueColor::<Hsl>::new([hue, 100.0, 50.0])
            .convert::<Srgb>()
            .components
    };
    match number {
        ..10 => pure(f32::from(number - 1) * 60.0),
        250.. => [[0.2, 0.31, 0.41, 0.51, 0.75][usize::from(number - 250)]; 3],
        _ => {
            let brightness = [1.0, 0.65, 0.5, 0.3, 0.15][usize::from(number % 10 / 2)];
            let white = f32::from(number % 2) / 2.0;
            pure(f32::from(number / 10 - 1) * 15.0)
                .map(|it| (it * (1.0 - white) + white) * brightness)
        }
    }
}

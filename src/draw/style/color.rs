//! Colours as users write them.

use std::fmt;
use std::str::FromStr;

use color::{ColorSpaceTag, Srgb};

use crate::scene::Rgb;

/// An sRGB colour, parsed as CSS writes it: `#1a2b3c`, `#1a2b3c80`, `navy`, `rgb(26, 43, 60)`,
/// `hsl(210 40 17)` or `oklch(0.3 0.04 250)`. The `#` may be left out, and `none` is fully transparent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color {
    pub(crate) rgb: Rgb,
    pub(crate) alpha: u8,
}

impl Color {
    pub(crate) const fn opaque(rgb: Rgb) -> Self {
        Self {
            rgb,
            alpha: u8::MAX,
        }
    }

    pub(crate) fn opacity(self) -> f64 {
        f64::from(self.alpha) / 255.0
    }
}

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let css = match text.trim().to_ascii_lowercase() {
            none if none == "none" => "transparent".to_owned(),
            // Shells take `#` for the start of a comment, so people leave it out.
            hex if hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => format!("#{hex}"),
            css => respelled(&css).unwrap_or(css),
        };
        let mut parsed = color::parse_color(&css).map_err(|_| {
            format!("{text:?} is not a colour; write #rrggbb, a CSS colour such as navy, or none")
        })?;
        // Browsers cap the saturation, and the crate does not.
        if parsed.cs == ColorSpaceTag::Hsl {
            parsed.components[1] = parsed.components[1].min(100.0);
        }
        // CSS rounds a half up, as in 10% of 255, and `f32` may leave it just below.
        let byte = |share: f32| (f64::from(share) * 255.0 + 0.5001) as u8;
        let [r, g, b, alpha] = parsed.to_alpha_color::<Srgb>().components.map(byte);
        Ok(Self {
            rgb: [r, g, b],
            alpha,
        })
    }
}

/// Puts the looser `rgb()` and `hsl()` that version 1 of the style files allows into CSS's words:
/// commas and spaces may be mixed, and `0.4` may stand for `40%`.
fn respelled(text: &str) -> Option<String> {
    let (name, list) = text.strip_suffix(')')?.split_once('(')?;
    let spaced = list.replace(',', " ").replace(".%", "%").replace('%', "% ");
    let mut values: Vec<_> = spaced
        .split_whitespace()
        .map(|value| value.trim_end_matches('.').to_owned())
        .collect();
    let is_css = list.contains('/') || values.len() == 3 && !list.contains(',');
    if is_css || !matches!(name, "rgb" | "rgba" | "hsl" | "hsla") || values.len() < 3 {
        return None;
    }
    let bare = |value: &String| value.parse::<f64>().ok();
    let takes_percent = name.starts_with("hsl") || values[0].ends_with('%');
    if takes_percent && values[1..3].iter().filter_map(bare).all(|n| n <= 1.0) {
        for value in &mut values[1..3] {
            if let Some(share) = bare(value) {
                *value = format!("{}%", share * 100.0);
            }
        }
    }
    if values.len() > 3 {
        values.insert(3, "/".into());
    }
    Some(format!("{name}({})", values.join(" ")))
}

/// Shows a colour as `#rrggbb`.
pub(crate) struct Hex(pub Rgb);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

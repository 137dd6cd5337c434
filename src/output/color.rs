//! Colours as users write them.

use std::fmt;
use std::str::FromStr;

use crate::scene::Rgb;

/// An sRGB colour, parsed as CSS writes it: `#1a2b3c`, `#1a2b3c80`, `navy`, `rgb(26, 43, 60)` or
/// `hsl(210, 40%, 17%)`. The `#` may be left out, and `none` is fully transparent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color {
    pub(crate) rgb: Rgb,
    pub(crate) alpha: u8,
}

impl Color {
    pub(super) const fn opaque(rgb: Rgb) -> Self {
        Self {
            rgb,
            alpha: u8::MAX,
        }
    }

    pub(super) fn opacity(self) -> f64 {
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
            css => css,
        };
        match css.parse::<svgtypes::Color>() {
            Ok(color) => Ok(Self {
                rgb: [color.red, color.green, color.blue],
                alpha: color.alpha,
            }),
            Err(_) => Err(format!(
                "{text:?} is not a colour; write #rrggbb, an SVG colour name such as navy, or none"
            )),
        }
    }
}

/// Shows a colour as `#rrggbb`.
pub(super) struct Hex(pub Rgb);

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

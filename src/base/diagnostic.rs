//! Errors and notes. Each has a cause that a program can act on, and names options in a way that
//! the program can word.

use std::collections::HashSet;
use std::fmt;

/// More names than this would bury the message that they follow.
const NAMES_LISTED: usize = 24;

/// Why there is a [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// An option is out of range, or contradicts another.
    Invalid,
    /// The model could not be opened or posed.
    Import,
    /// A style file has a fault, and the sentence starts with its line.
    Style,
    /// The scene lacks what the options ask for, or has nothing to draw.
    Unsuited,
    /// With this scene, the work would pass a limit.
    Limit,
    /// A name or a pattern matches nothing.
    NoMatch,
    /// A part of the input could not be used, and is not in the drawing.
    Skipped,
    /// Nothing is on the page.
    Blank,
    /// At the scale that was asked for, the model runs off the page.
    CutOff,
    /// A default stands in for what the scene lacks, or for what cannot be drawn.
    Substituted,
    /// An option has nothing to act on.
    NoEffect,
}

macro_rules! settings {
    ($($setting:ident = $path:literal,)*) => {
        /// An option that a [`Diagnostic`] names. It prints as its path in this library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("[`", $path, "`](crate::", $path, ")")] $setting,)*
        }

        impl Setting {
            /// Every setting.
            pub const ALL: &'static [Self] = &[$(Self::$setting),*];
        }

        impl fmt::Display for Setting {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "`{}`", [$($path),*][*self as usize])
            }
        }
    };
}

settings! {
    AssetRoot = "ImportOptions::asset_root",
    Units = "ImportOptions::units",
    Time = "Pose::time",
    Only = "Selection::only",
    Exclude = "Selection::exclude",
    SeeThrough = "Selection::see_through",
    Solid = "Selection::solid",
    Section = "SectionOptions::planes",
    Uncut = "SectionOptions::uncut",
    Explode = "Options::explode",
    Views = "SheetOptions::views",
    Detail = "SheetOptions::details",
    Font = "SheetOptions::font",
    Side = "Viewpoint::Side",
    Orbit = "Viewpoint::Orbit",
    Eye = "Viewpoint::Eye",
    Target = "CameraOptions::target",
    Up = "CameraOptions::up",
    Fov = "CameraOptions::fov",
    Orthographic = "CameraOptions::orthographic",
    Scale = "CameraOptions::scale",
    Zoom = "CameraOptions::zoom",
    Shift = "CameraOptions::shift",
    Upright = "CameraOptions::upright",
    Sun = "LightSource::Sun",
    Lamp = "LightSource::Lamp",
    ToneSun = "LightOptions::tone_sun",
    ShadowBias = "LightOptions::shadow_bias",
    Silhouette = "SilhouetteOptions::whole_scene",
    SilhouetteGroup = "SilhouetteOptions::groups",
    CreaseAngle = "Options::crease_angle",
    HatchSpacing = "Style::set_hatch_spacing",
    Size = "PageOptions::size",
    Crop = "PageOptions::crop",
    Kerf = "PageOptions::kerf",
    Turntable = "Motion::turntable",
    FlyTo = "Motion::fly_to",
    Fps = "Motion::fps",
    Duration = "Motion::duration",
}

/// An error, or a note about a drawing. It prints as one sentence.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    cause: Cause,
    pub(crate) phrases: Vec<Phrase>,
}

#[derive(Clone, Debug)]
pub(crate) enum Phrase {
    Text(String),
    Setting(Setting),
}

/// Makes a diagnostic of a cause and its phrases: `diagnostic!(Invalid: Fov " must be below {most}")`.
/// A phrase is a format string, a variant of [`Setting`], or an expression in brackets that gives one.
macro_rules! diagnostic {
    (@ $text:literal) => { $crate::base::diagnostic::Phrase::Text(format!($text)) };
    (@ $setting:ident) => { $crate::base::diagnostic::Phrase::Setting($crate::base::diagnostic::Setting::$setting) };
    (@ [$setting:expr]) => { $crate::base::diagnostic::Phrase::Setting($setting) };
    ($cause:ident: $($phrase:tt)+) => {
        $crate::base::diagnostic::Diagnostic::new(
            $crate::base::diagnostic::Cause::$cause,
            vec![$($crate::base::diagnostic::diagnostic!(@ $phrase)),+],
        )
    };
}
pub(crate) use diagnostic;

/// Returns [`Cause::Invalid`] with these phrases, unless the rule holds.
macro_rules! require {
    ($rule:expr, $($phrase:tt)+) => {
        let holds: bool = $rule;
        if !holds {
            return Err($crate::base::diagnostic::diagnostic!(Invalid: $($phrase)+));
        }
    };
}
pub(crate) use require;

impl Diagnostic {
    pub(crate) fn new(cause: Cause, phrases: Vec<Phrase>) -> Self {
        Self { cause, phrases }
    }

    /// This, and then the words of another.
    pub(crate) fn and(mut self, other: &Self) -> Self {
        self.phrases.extend_from_slice(&other.phrases);
        self
    }

    /// What kind of thing it tells of.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// Its sentence, with each option called what `name` calls it.
    pub fn worded(&self, mut name: impl FnMut(Setting) -> String) -> String {
        let phrases = self.phrases.iter().map(|phrase| match phrase {
            Phrase::Text(text) => text.clone(),
            Phrase::Setting(setting) => name(*setting),
        });
        phrases.collect()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.worded(|setting| setting.to_string()))
    }
}

impl std::error::Error for Diagnostic {}

/// The first few different items, with commas between them, or `none`.
pub(crate) fn listed(items: impl Iterator<Item = String>) -> String {
    let mut seen = HashSet::new();
    let items: Vec<_> = items.filter(|item| seen.insert(item.clone())).collect();
    match items.len() {
        0 => "none".to_owned(),
        1..=NAMES_LISTED => items.join(", "),
        count => {
            let shown = items[..NAMES_LISTED].join(", ");
            format!("{shown} and {} more", count - NAMES_LISTED)
        }
    }
}

/// As [`listed`], for names from a file: each is quoted, and empty ones are left out.
pub(crate) fn listed_names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let given = names.filter(|name| !name.is_empty());
    listed(given.map(|name| format!("{name:?}")))
}

/// Escapes whatever would move a terminal's cursor or reorder its line.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

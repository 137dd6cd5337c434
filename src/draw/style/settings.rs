//! What a style file may say of the options that shape a look. Flags win over it.

use super::value::{Entry, Result};
use super::{Length, PageSize};
use crate::trace::{Lighting, Seams, Shading};

pub(super) const KEYS: &str = "lighting, shading, crease-angle, exact, faceted, seams, outline, \
    inner-only, sun, tone-sun, ground, curves, group-by, size, margin, crop, kerf";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub lighting: Lighting,
    pub shading: Shading,
    pub crease_angle: Option<f64>,
    pub exact: bool,
    pub faceted: bool,
    pub seams: Seams,
    pub whole_scene: bool,
    pub inner_only: bool,
    pub sun: Option<[f64; 2]>,
    pub tone_sun: Option<[f64; 2]>,
    pub ground: bool,
    pub curves: bool,
    pub group_by_object: bool,
    pub size: Option<PageSize>,
    pub margin: Option<Length>,
    pub crop: bool,
    pub kerf: Option<Length>,
}

impl Settings {
    /// Says whether the key is one of these.
    pub(super) fn set(&mut self, entry: Entry) -> Result<bool> {
        let bearing = || {
            let angles = entry.list(Entry::angle)?.try_into();
            angles
                .map_err(|_| entry.error("expected an azimuth and an elevation, such as [-40, 50]"))
        };
        match entry.key {
            "lighting" => self.lighting = entry.named(Lighting::NAMED)?,
            "shading" => self.shading = entry.named(Shading::NAMED)?,
            "crease-angle" => self.crease_angle = Some(entry.number(0.0..=180.0)?),
            "exact" => self.exact = entry.flag()?,
            "faceted" => self.faceted = entry.flag()?,
            "seams" => self.seams = entry.named(Seams::NAMED)?,
            "outline" => self.whole_scene = entry.choice(&["object", "scene"])? == 1,
            "inner-only" => self.inner_only = entry.flag()?,
            "sun" => self.sun = Some(bearing()?),
            "tone-sun" => self.tone_sun = Some(bearing()?),
            "ground" => self.ground = entry.flag()?,
            "curves" => self.curves = entry.flag()?,
            "group-by" => self.group_by_object = entry.choice(&["layer", "object"])? == 1,
            "size" => self.size = Some(entry.parsed()?),
            "margin" => self.margin = Some(entry.length()?),
            "crop" => self.crop = entry.flag()?,
            "kerf" => self.kerf = Some(entry.length()?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

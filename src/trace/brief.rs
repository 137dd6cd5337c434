//! What the engine is asked to find, with every choice already made.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::layer::{Layer, Layers, Need};
use crate::raster::darkness::{Dots, Hatching, Steering};
use crate::reshape::{Matches, RuleSet, Way};
use crate::scene::Mesh;
use crate::scene::forms::FormRule;
use crate::scene::reading::Given;

/// Which lines to keep, by the light that falls on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lighting {
    /// Every line.
    #[default]
    All,
    /// Lines of which the camera sees a lit face, and cast shadows.
    Lit,
    /// The other lines, and cast shadows.
    Shaded,
    /// Only the boundary of the lit area.
    Enclosed,
    /// Lit and shaded lines, in separate layers.
    Split,
}

impl Lighting {
    /// Each with its name in flags and style files.
    pub const NAMED: &[(&str, Self)] = &[
        ("all", Self::All),
        ("lit", Self::Lit),
        ("shaded", Self::Shaded),
        ("enclosed", Self::Enclosed),
        ("split", Self::Split),
    ];

    /// Whether it keeps a line that is lit, or one that is not.
    pub(super) fn keeps(self, lit: bool) -> bool {
        !matches!((self, lit), (Self::Lit, false) | (Self::Shaded, true))
    }
}

/// What the light follows on a curved mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shading {
    /// The curved faces that it stands for. In an exact drawing, only where the file has normals.
    #[default]
    Smooth,
    /// The facets.
    Flat,
}

impl Shading {
    /// Each with its name in flags and style files.
    pub const NAMED: &[(&str, Self)] = &[("smooth", Self::Smooth), ("flat", Self::Flat)];
}

/// Which of the lines across which a surface simply carries on are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Seams {
    /// Every one, cracks between the patches of an object too.
    All,
    /// Those between two objects.
    #[default]
    Objects,
    /// None, so that walls which meet flush are one wall.
    None,
}

impl Seams {
    /// Each with its name in flags and style files.
    pub const NAMED: &[(&str, Self)] = &[
        ("all", Self::All),
        ("objects", Self::Objects),
        ("none", Self::None),
    ];
}

/// Lengths on the page are in pixels, and angles in radians. With no light in the view, whatever
/// needs one is left out.
pub(crate) struct Brief {
    pub layers: Layers,
    pub lighting: Lighting,
    pub shading: Shading,
    pub crease_angle: f64,
    /// The mesh's own lines, and not those of the object that it stands for.
    pub exact: bool,
    /// The angle alone says what is a crease, whatever the normals say.
    pub creases_by_angle: bool,
    /// The covered parts of tangent edges go to `hidden` too.
    pub hidden_tangents: bool,
    /// The silhouette group of each of the scene's objects.
    pub groups: Vec<u32>,
    /// Which rules of the style name each object and material.
    pub rules: Matches,
    /// For each of the scene's objects, whether its hidden lines are wanted; empty if all are.
    pub shows_hidden: Vec<bool>,
    /// The sets of rules under which hidden lines are thinned where they crowd.
    pub thins_hidden: BTreeSet<RuleSet>,
    /// Leave out whatever is a silhouette, in any layer.
    pub inner_only: bool,
    /// In scene units. By default it follows the size of each caster.
    pub shadow_bias: Option<f64>,
    pub hatch: Hatching,
    /// Where no rule applies, and for each object that a section has cut.
    pub section: SectionHatching,
    pub cuts: BTreeMap<u32, SectionHatching>,
    pub dots: Dots,
    pub steering: Steering,
    pub bands: Bands,
    pub details: Details,
    /// The rings round the material are wanted.
    pub has_kerf: bool,
    /// Lines are to say how heavy they are.
    pub weighs: bool,
    /// The page's unit, which is 1 on the default page. What is too small to show follows it.
    pub unit: f64,
    pub seams: Seams,
    /// Whether the main colour of each object is wanted.
    pub object_colors: bool,
    /// End strokes where the object changes, so that each has one.
    pub by_object: bool,
    /// End strokes where the material changes, so that each has one.
    pub by_material: bool,
    /// End strokes where light turns to shade, and say which each is, even within one layer.
    pub label_lighting: bool,
}

impl Brief {
    /// Leaves out what this view cannot have.
    pub(super) fn narrow(&mut self, has_light: bool) {
        if !has_light {
            let needs_none = |&layer: &Layer| !Layers::needing(Need::Light).has(layer);
            self.layers = self.layers.iter().filter(needs_none).collect();
            (self.lighting, self.label_lighting) = (Lighting::All, false);
        }
        // Neither bounds the light.
        if self.lighting == Lighting::Enclosed {
            self.layers = self.layers.without(Layer::Texture).without(Layer::Fold);
        }
    }

    /// Whether a line says if it is lit, or else is just kept or dropped by that.
    pub(super) fn tells_lighting(&self) -> bool {
        self.lighting == Lighting::Split || self.label_lighting
    }

    pub(super) fn needs_darkness(&self) -> bool {
        self.layers.has(Layer::Dots) || self.layers.has(Layer::Hatch) && !self.hatch.is_ruled()
    }

    /// Whether light follows the faces that a mesh was read as, and not its facets.
    pub(super) fn smooths(&self, mesh: &Mesh) -> bool {
        let mesh = mesh.source();
        self.shading == Shading::Smooth
            && !(mesh.geometry.normals.is_empty()
                && (self.exact || mesh.geometry.is_flat_by_default))
            && mesh
                .read()
                .faces()
                .iter()
                .any(|face| !face.is_plane() && face.given != Given::Facets)
    }

    pub(super) fn form_rule(&self) -> FormRule {
        FormRule {
            angle: self.crease_angle,
            by_angle: self.creases_by_angle || self.exact,
            bevel: self.layers.has(Layer::Bevel),
            fold: self.layers.has(Layer::Fold),
            tangent: self.layers.has(Layer::Tangent),
        }
    }
}

/// What a cut face is marked with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CutPattern {
    Lines,
    Crossed,
    Solid,
    None,
}

impl CutPattern {
    pub const NAMED: &[(&str, Self)] = &[
        ("lines", Self::Lines),
        ("crossed", Self::Crossed),
        ("solid", Self::Solid),
        ("none", Self::None),
    ];
}

#[derive(Clone, Copy)]
pub(crate) struct SectionHatching {
    pub pattern: CutPattern,
    pub spacing: f64,
    /// It is not made closer on a small part.
    pub has_own_spacing: bool,
    pub way: Way,
    /// The spacing at which lines ink a thin face solid, where no fill does.
    pub solid: Option<f64>,
}

/// The flat bands of light in `fill`.
#[derive(Clone, Copy)]
pub(crate) struct Bands {
    /// Two or more. Band 0 is the surface that is not lit.
    pub count: u8,
    /// Adds a band, numbered `count`, where the surface mirrors the light.
    pub specular: bool,
}

/// Each scales how faint a line of its layer is still drawn: 1 by default, and more gives more lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Details {
    pub fold: f32,
    pub tone: f32,
    pub texture: f32,
}

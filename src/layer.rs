//! The kinds of line and area that a drawing is made of.

use std::fmt;
use std::str::FromStr;

/// A kind of line or area. A stretch of line goes into the first selected layer that it belongs
/// to, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Layer {
    /// Lines with different silhouette groups on their two sides.
    Silhouette,
    /// Edges at which the surface turns away from the camera.
    Contour,
    /// Edges with one face.
    Border,
    /// Sharp edges, and edges with three faces or more.
    Crease,
    /// Edges between two materials.
    Material,
    /// Where triangles cut through or touch each other.
    Intersection,
    /// The file's line primitives.
    Loose,
    /// Where the surface turns away from the light.
    LightContour,
    /// The outlines of cast shadows.
    Shadow,
    /// The parts of the selected lines that something covers.
    Hidden,
    /// Parallel lines over the surface that is not lit.
    Hatch,
    /// Lines along the dark valleys of the shading.
    Tone,
    /// Lines along the bright ridges of a glossy shading.
    Highlight,
    /// The surface that is not lit, filled.
    Shade,
    /// Where something blocks the light, filled.
    Cast,
    /// Each surface in its own colour, in flat bands of light.
    Fill,
}

impl Layer {
    /// Every layer, in order.
    pub const ALL: &'static [Self] = &[
        Self::Silhouette,
        Self::Contour,
        Self::Border,
        Self::Crease,
        Self::Material,
        Self::Intersection,
        Self::Loose,
        Self::LightContour,
        Self::Shadow,
        Self::Hidden,
        Self::Hatch,
        Self::Tone,
        Self::Highlight,
        Self::Shade,
        Self::Cast,
        Self::Fill,
    ];

    /// The layer's name in flags, style files and drawings.
    pub fn id(self) -> &'static str {
        match self {
            Self::Silhouette => "silhouette",
            Self::Contour => "contour",
            Self::Border => "border",
            Self::Crease => "crease",
            Self::Material => "material",
            Self::Intersection => "intersection",
            Self::Loose => "loose",
            Self::LightContour => "light-contour",
            Self::Shadow => "shadow",
            Self::Hidden => "hidden",
            Self::Hatch => "hatch",
            Self::Tone => "tone",
            Self::Highlight => "highlight",
            Self::Shade => "shade",
            Self::Cast => "cast",
            Self::Fill => "fill",
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}

impl FromStr for Layer {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().copied().find(|layer| layer.id() == id);
        found.ok_or_else(|| {
            let ids: Vec<_> = Self::ALL.iter().map(|layer| layer.id()).collect();
            format!("no layer is called {id:?}; there are {}", ids.join(", "))
        })
    }
}

/// A set of layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layers(u16);

impl Layers {
    pub const NONE: Self = Self(0);

    pub const fn of(layers: &[Layer]) -> Self {
        let (mut set, mut i) = (Self::NONE, 0);
        while i < layers.len() {
            set = set.with(layers[i]);
            i += 1;
        }
        set
    }

    pub const fn with(self, layer: Layer) -> Self {
        Self(self.0 | 1 << layer as u16)
    }

    pub const fn without(self, layer: Layer) -> Self {
        Self(self.0 & !(1 << layer as u16))
    }

    pub const fn has(self, layer: Layer) -> bool {
        self.0 & 1 << layer as u16 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the two sets share a layer.
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn first(self) -> Option<Layer> {
        Layer::ALL.get(self.0.trailing_zeros() as usize).copied()
    }
}

impl std::ops::BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Layers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromIterator<Layer> for Layers {
    fn from_iter<I: IntoIterator<Item = Layer>>(layers: I) -> Self {
        layers.into_iter().fold(Self::NONE, Self::with)
    }
}

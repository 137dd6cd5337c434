//! The kinds of line and area that a drawing is made of: one table, with a row for each.

use std::fmt;
use std::str::FromStr;

/// What a layer holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Lines of the model itself, whose covered parts can go to `hidden`.
    Edge,
    /// Other lines that can be lit or shaded.
    Line,
    /// Lines that are neither.
    Mark,
    /// Lettering and its lines, which belong to the sheet and not to the model.
    Note,
    Area,
}

/// What has to be there, or be found, before a layer can be.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    /// Without one, the layer is left out.
    Light,
    /// The regions that the outlines part the page into. It brings a default sun.
    Regions,
    /// The same regions, whatever the light.
    Faces,
    /// Which of those the light falls on.
    LitArea,
}

struct Row {
    id: &'static str,
    number: u32,
    rank: u8,
    stack: u8,
    kind: Kind,
    needs: u8,
}

macro_rules! table {
    ($($(#[$doc:meta])* $name:ident:
        $id:literal, $number:literal, $rank:literal, $stack:literal, $kind:ident, [$($need:ident),*];
    )*) => {
        /// A kind of line or area.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Layer {
            $($(#[$doc])* $name,)*
        }

        impl Layer {
            /// Every layer, in order.
            pub const ALL: &'static [Self] = &[$(Self::$name),*];
        }

        const ROWS: &[Row] = &[$(Row {
            id: $id,
            number: $number,
            rank: $rank,
            stack: $stack,
            kind: Kind::$kind,
            needs: 0 $(| 1 << Need::$need as u8)*,
        }),*];
    };
}

// Id, number, rank, place in the stack, kind, needs. The order of the rows is public, so a new one
// goes last. Ranks and places leave room between them.
table! {
    /// Lines with different silhouette groups on their two sides.
    Silhouette:   "silhouette",     1,  10, 160, Line, [];
    /// Edges at which the surface turns away from the camera.
    Contour:      "contour",        2,  20, 150, Edge, [];
    /// Edges with one face.
    Border:       "border",         3,  30, 140, Edge, [];
    /// Sharp edges, and edges with three faces or more.
    Crease:       "crease",         4,  40, 130, Edge, [];
    /// Edges between two materials.
    Material:     "material",       5,  50, 120, Edge, [];
    /// Where triangles cut through or touch each other.
    Intersection: "intersection",   6,  60, 110, Edge, [];
    /// The file's line primitives.
    Loose:        "loose",          7,  70, 100, Edge, [];
    /// Where the surface turns away from the light.
    LightContour: "light-contour",  8,  80,  90, Line, [Light];
    /// The outlines of cast shadows.
    Shadow:       "shadow",         9,  90,  80, Mark, [Light];
    /// The parts of the selected lines that something covers.
    Hidden:       "hidden",        10, 100,  70, Mark, [];
    /// Parallel lines over the surface that is not lit.
    Hatch:        "hatch",         11, 110,  40, Mark, [Light, Regions, LitArea];
    /// Lines along the dark valleys of the shading.
    Tone:         "tone",          12, 120,  60, Line, [];
    /// Lines along the bright ridges of a glossy shading.
    Highlight:    "highlight",     13, 130,  50, Line, [];
    /// The surface that is not lit, filled.
    Shade:        "shade",         14, 140,  20, Area, [Light, Regions, LitArea];
    /// Where something blocks the light, filled.
    Cast:         "cast",          15, 150,  30, Area, [Light, Regions];
    /// Each surface in its own colour, in flat bands of light.
    Fill:         "fill",          16, 160,  10, Area, [Regions, LitArea];
    /// One line along the middle of each rounded edge.
    Bevel:        "bevel",         17,  45, 125, Edge, [];
    /// Where two faces of a CAD model meet smoothly.
    Tangent:      "tangent",       18,  75,  95, Edge, [];
    /// Edges of paint, painted lines and grooves, which only a material knows of.
    Texture:      "texture",       19, 115,  65, Line, [];
    /// Darkness as stipple, or as screentones and solid blacks.
    Dots:         "dots",          20, 135,  45, Mark, [Light, Regions, LitArea];
    /// The outline of a cut face.
    Section:      "section",       21,   5, 170, Edge, [];
    /// Parallel lines over a cut face.
    SectionHatch: "section-hatch", 22, 112,  47, Mark, [Faces];
    /// A cut face, filled.
    SectionFill:  "section-fill",  23, 155,  46, Area, [Faces];
    /// The way that an exploded part came.
    Trail:        "trail",         24, 105,  72, Mark, [];
    /// The overall sizes, and those of holes and fillets.
    Dimension:    "dimension",     25, 170, 180, Note, [];
    /// The numbers of the parts, on leaders, and their list.
    Balloon:      "balloon",       26, 175, 190, Note, [Faces];
    /// A frame round the sheet, and its title block.
    Frame:        "frame",         27, 180, 200, Note, [];
    /// Where a sheet's section or detail is taken, and its name.
    CuttingPlane: "cutting-plane", 28, 165, 175, Note, [];
    /// The valleys and ridges that stand out on a free-form surface.
    Fold:         "fold",          29,  77,  93, Line, [];
    /// The centres of holes, and the axes of holes and turned parts.
    Centre:       "centre",        30, 162, 172, Note, [];
}

impl Layer {
    const fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The layer's name in flags, style files and drawings.
    pub fn id(self) -> &'static str {
        self.row().id
    }

    /// What plotter software selects it by. It never changes.
    pub(crate) fn number(self) -> u32 {
        self.row().number
    }

    /// Of the selected layers that a stretch belongs to, the one of least rank gets it.
    pub(crate) fn rank(self) -> u8 {
        self.row().rank
    }

    /// Its place in the stack, from the bottom of the page up: fills, shading, and lines from light
    /// to heavy.
    pub(crate) fn height(self) -> u8 {
        self.row().stack
    }

    /// Whether an exact drawing has it without being asked for it by name. The others are lines of
    /// the object that a mesh stands for.
    pub(crate) fn is_exact(self) -> bool {
        !matches!(
            self,
            Self::Bevel | Self::Tangent | Self::Texture | Self::Fold | Self::Centre
        )
    }

    pub(crate) fn is_area(self) -> bool {
        self.row().kind == Kind::Area
    }

    pub(crate) fn is_note(self) -> bool {
        self.row().kind == Kind::Note
    }

    /// Whether it is never split into a lit and a shaded part.
    pub(crate) fn is_whole(self) -> bool {
        matches!(self.row().kind, Kind::Mark | Kind::Note | Kind::Area)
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
pub(crate) struct Layers(u32);

const _: () = assert!(ROWS.len() <= u32::BITS as usize);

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

    pub const fn of_kind(kind: Kind) -> Self {
        let (mut set, mut i) = (0, 0);
        while i < ROWS.len() {
            set |= ((ROWS[i].kind as u8 == kind as u8) as u32) << i;
            i += 1;
        }
        Self(set)
    }

    pub const fn needing(need: Need) -> Self {
        let (mut set, mut i) = (0, 0);
        while i < ROWS.len() {
            set |= ((ROWS[i].needs >> need as u8 & 1) as u32) << i;
            i += 1;
        }
        Self(set)
    }

    pub const fn with(self, layer: Layer) -> Self {
        Self(self.0 | 1 << layer as u32)
    }

    pub const fn without(self, layer: Layer) -> Self {
        Self(self.0 & !(1 << layer as u32))
    }

    pub const fn has(self, layer: Layer) -> bool {
        self.0 & 1 << layer as u32 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the two sets share a layer.
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Layer> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.map_while(|rest| Layer::ALL.get(rest.trailing_zeros() as usize).copied())
    }

    /// By rank.
    pub fn first(self) -> Option<Layer> {
        self.iter().min_by_key(|layer| layer.rank())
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_two_rows_share_an_id_a_number_a_rank_or_a_place() {
        let keys: [fn(&Row) -> String; 4] = [
            |row| row.id.to_owned(),
            |row| row.number.to_string(),
            |row| row.rank.to_string(),
            |row| row.stack.to_string(),
        ];
        for key in keys {
            assert_eq!(
                ROWS.iter().map(key).collect::<BTreeSet<_>>().len(),
                ROWS.len()
            );
        }
    }
}

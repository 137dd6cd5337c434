//! What has to be found for the layers that were asked for.

use crate::base::layer::{Kind, Layer, Layers, Need};
use crate::scene::Scene;
use crate::trace::brief::{Brief, Lighting, Seams};
use crate::visibility::Want;

/// Every change in what the camera sees lies along a line of these kinds.
const OUTLINES: Layers = Layers::of(&[
    Layer::Contour,
    Layer::Border,
    Layer::Crease,
    Layer::Intersection,
    Layer::Section,
]);
/// The two sides of a crack may turn out to be an edge of any kind.
const BORDERS: Layers = Layers::of(&[Layer::Border]);
const GEOMETRIC: Layers = Layers::of_kind(Kind::Edge);
const LIGHT_LINES: Layers = Layers::of(&[Layer::LightContour, Layer::Shadow]);

/// Which sides of the stretches matter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LitSides {
    /// Those on which a face holds the line.
    Touching,
    Both,
}

pub(super) struct Needs {
    layers: Layers,
    /// The kinds of line to find, drawn or not.
    pub kinds: Layers,
    /// The kinds whose covered parts are drawn.
    pub dashed: Layers,
    /// Which sides of the visible lines go back to the light, if any.
    pub sides: Option<LitSides>,
    pub silhouettes: bool,
    areas: bool,
    /// Lines are judged by what lies beside them.
    tidy: bool,
}

impl Needs {
    pub fn of(brief: &Brief, scene: &Scene) -> Self {
        let (layers, lighting) = (brief.layers, brief.lighting);
        let mut attributes = scene.objects.iter().map(|it| &it.mesh.geometry.attributes);
        let is_painted = attributes.any(|it| !it.uvs.is_empty() || !it.colors.is_empty());
        let marks_by_light = lighting != Lighting::All
            && (is_painted && layers.has(Layer::Texture)
                || layers.has(Layer::Fold) && scene.has_free_form());
        let (silhouettes, areas) = (
            layers.has(Layer::Silhouette) || brief.inner_only,
            marks_by_light
                || brief.has_kerf
                || layers.meets(Layers::needing(Need::Regions) | Layers::needing(Need::Faces)),
        );
        let lit_area = lighting == Lighting::Enclosed
            || marks_by_light
            || layers.meets(Layers::needing(Need::LitArea));
        let when = |wanted: bool, kinds: Layers| if wanted { kinds } else { Layers::NONE };
        let by_light = lighting != Lighting::All || brief.label_lighting;
        let dashed = match brief.hidden_tangents {
            true => GEOMETRIC,
            false => GEOMETRIC.without(Layer::Tangent),
        };
        Self {
            layers,
            kinds: layers & (GEOMETRIC | LIGHT_LINES)
                | when(silhouettes || areas || lit_area, OUTLINES)
                | when(
                    brief.seams != Seams::All && layers.meets(GEOMETRIC),
                    BORDERS,
                )
                | when(lit_area, LIGHT_LINES),
            dashed: when(layers.has(Layer::Hidden), layers & dashed),
            sides: if lit_area {
                Some(LitSides::Both)
            } else {
                by_light.then_some(LitSides::Touching)
            },
            silhouettes,
            areas,
            tidy: !brief.exact,
        }
    }

    /// Whether any shape is sought, which may have to close along the frame.
    pub fn shapes(&self) -> bool {
        self.areas || self.silhouettes || self.sides == Some(LitSides::Both)
    }

    /// Whether anything depends on where the light falls.
    pub fn light(&self) -> bool {
        self.layers.meets(Layers::needing(Need::Light)) || self.sides.is_some()
    }

    /// The kinds to look for among the edges of meshes. Shadows start from light contours.
    pub fn edge_kinds(&self) -> Layers {
        let kinds = self.kinds & GEOMETRIC;
        if self.kinds.meets(LIGHT_LINES) {
            kinds.with(Layer::LightContour)
        } else {
            kinds
        }
    }

    /// The kinds of line that make one of a later `kind`, along the same edge, needless.
    pub fn before(&self, kind: Layer) -> Layers {
        GEOMETRIC
            & if self.layers.has(kind) {
                self.layers
            } else {
                self.kinds
            }
    }

    /// What the camera has to find out about lines of the model, and about lines of the light.
    pub fn wants(&self) -> [Want; 2] {
        let beside = |needed: bool| if needed { Want::Beside } else { Want::Cover };
        [
            beside(self.tidy || self.silhouettes || self.areas || self.sides.is_some()),
            beside(self.sides.is_some()),
        ]
    }
}

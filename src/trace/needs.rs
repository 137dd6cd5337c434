//! What has to be found for the layers that were asked for.

use crate::layer::{Layer, Layers};
use crate::trace::{Lighting, Plan};
use crate::trace::stages::LitSides;
use crate::visibility::Want;

/// Every change in what the camera sees lies along a line of these kinds.
const OUTLINES: Layers = Layers::of(&[
    Layer::Contour,
    Layer::Border,
    Layer::Crease,
    Layer::Intersection,
]);
const GEOMETRIC: Layers = OUTLINES.with(Layer::Material).with(Layer::Loose);
const LIGHT_LINES: Layers = Layers::of(&[Layer::LightContour, Layer::Shadow]);
const LIT_AREAS: Layers = Layers::of(&[Layer::Hatch, Layer::Shade, Layer::Fill]);
const AREAS: Layers = LIT_AREAS.with(Layer::Cast);

pub(super) struct Needs {
    /// The plan's layers and lighting, less what there is no light for.
    pub layers: Layers,
    pub lighting: Lighting,
    /// The kinds of line to find, drawn or not.
    pub kinds: Layers,
    /// The kinds whose covered parts are drawn.
    pub dashed: Layers,
    /// Which sides of the visible lines go back to the light, if any.
    pub sides: Option<LitSides>,
    pub silhouettes: bool,
    pub areas: bool,
}

impl Needs {
    pub fn of(plan: &Plan, has_light: bool) -> Self {
        let needs_light = LIGHT_LINES | AREAS.without(Layer::Fill);
        let layers: Layers = Layer::ALL
            .iter()
            .copied()
            .filter(|&layer| plan.layers.has(layer) && (has_light || !needs_light.has(layer)))
            .collect();
        let lighting = if has_light {
            plan.lighting
        } else {
            Lighting::All
        };
        let (silhouettes, areas) = (
            layers.has(Layer::Silhouette) || plan.inner_only,
            layers.meets(AREAS),
        );
        let lit_area = lighting == Lighting::Enclosed || has_light && layers.meets(LIT_AREAS);
        let when = |wanted: bool, kinds: Layers| if wanted { kinds } else { Layers::NONE };
        let by_light = lighting != Lighting::All || has_light && plan.label_lighting;
        Self {
            layers,
            lighting,
            kinds: layers & (GEOMETRIC | LIGHT_LINES)
                | when(silhouettes || areas || lit_area, OUTLINES)
                | when(lit_area, LIGHT_LINES),
            dashed: when(layers.has(Layer::Hidden), layers & GEOMETRIC),
            sides: if lit_area {
                Some(LitSides::Both)
            } else {
                by_light.then_some(LitSides::Touching)
            },
            silhouettes,
            areas,
        }
    }

    /// Whether anything depends on where the light falls.
    pub fn light(&self) -> bool {
        self.kinds.meets(LIGHT_LINES) || self.sides.is_some() || self.layers.has(Layer::Cast)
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
            beside(self.silhouettes || self.areas || self.sides.is_some()),
            beside(self.sides.is_some()),
        ]
    }
}

//! A finished drawing: layers of marks and patches on a page, with every look resolved.

use super::mark::Mark;
use crate::base::diagnostic::Diagnostic;
use crate::base::geom::Point;
use crate::base::geom::arcs::Circles;
use crate::base::geom::sides::Loops;
use crate::base::layer::Layer;
use crate::draw::style::{Cap, Color, Page};
use crate::scene::Rgb;
use crate::trace::StageReport;

/// Styled strokes and areas on a page, ready to write.
pub struct Drawing {
    pub(crate) page: Page,
    pub(crate) background: Option<Color>,
    /// Whether it is meant for a plotter, whose pen would go round every shape in the file.
    pub(crate) plotted: bool,
    /// From the bottom up. None is empty.
    pub(crate) layers: Vec<DrawnLayer>,
    /// The name of each of the scene's objects.
    pub(crate) names: Vec<String>,
    /// Whether each object is a group. If so, its contents lie together in each layer.
    pub(crate) grouped: bool,
    /// Whether SVG and PDF get arcs and Bézier curves.
    pub(crate) curves: bool,
    /// In pixels: how far the steps of a stroke may lie inside the curve that they stand for.
    pub(crate) sag: f64,
    pub(crate) circles: Circles,
    /// Those that were moved by the kerf.
    pub(crate) cuts: Loops,
    /// From the file's own numbers to the page, where it has one view.
    pub(crate) camera: Option<glam::DMat4>,
    pub(crate) light: Option<glam::DVec4>,
    /// What the first camera would fill, if it had no shape of its own.
    pub(crate) view: kurbo::Rect,
    /// The point of the page from which a DXF measures.
    pub(crate) origin: Point,
    /// What the lettering among its marks says.
    pub(crate) labels: Vec<Label>,
    pub(crate) stages: Vec<StageReport>,
    pub(crate) notes: Vec<Diagnostic>,
}

/// The marks or the patches of a layer that have one look. Neighbours with the same id are written
/// as one layer.
pub(crate) struct DrawnLayer {
    pub layer: Layer,
    pub lit: Option<bool>,
    /// Those with one pen are written as one layer.
    pub pen: Option<u32>,
    pub color: Rgb,
    pub opacity: f64,
    pub width: f64,
    pub cap: Cap,
    /// The dashes that the renderer is to make; empty where the marks are solid or already cut.
    pub dashes: Vec<f64>,
    pub marks: Vec<Mark>,
    pub patches: Vec<Patch>,
}

/// A line of text.
pub(crate) struct Label {
    pub layer: Layer,
    pub text: String,
    /// Its middle.
    pub at: Point,
    /// Of its capitals.
    pub height: f64,
    /// Anticlockwise from the horizontal.
    pub degrees: f64,
}

/// A shape to fill by the even-odd rule.
pub(crate) struct Patch {
    pub object: Option<u32>,
    pub color: Rgb,
    /// For `fill` only.
    pub band: Option<u8>,
    pub rings: Vec<Vec<Point>>,
}

impl DrawnLayer {
    pub fn id(&self) -> String {
        if let Some(pen) = self.pen {
            return format!("pen-{pen}");
        }
        let suffix = self
            .lit
            .map_or("", |lit| if lit { "-lit" } else { "-shaded" });
        format!("{}{suffix}", self.layer)
    }

    /// What plotter software selects the layer by. It never changes for an id.
    pub fn number(&self) -> u32 {
        let half = self.lit.map_or(0, |lit| if lit { 100 } else { 200 });
        self.pen.unwrap_or(self.layer.number() + half)
    }
}

impl Drawing {
    /// Whether nothing is drawn on the page.
    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// The rows of the matrix that takes `[x, y, z, 1]`, in the file's own numbers, to
    /// `[X, Y, depth, W]`. The point falls at `X / W, Y / W` on the page, in pixels.
    pub fn camera(&self) -> Option<[[f64; 4]; 4]> {
        // Adding zero turns -0 into 0.
        let rows = self.camera?.transpose().to_cols_array_2d();
        Some(rows.map(|row| row.map(|it| it + 0.0)))
    }

    /// In pixels: what a [field of view](crate::CameraOptions::fov) spans on this page, for a camera
    /// with no shape of its own.
    pub fn view_height(&self) -> f64 {
        self.view.height()
    }

    /// The point of the page that a camera is aimed at, before any [shift](crate::CameraOptions::shift).
    pub fn view_middle(&self) -> [f64; 2] {
        [self.view.center().x, self.view.center().y]
    }

    /// In the file's own numbers: `[x, y, z, 0]` points to its sun, and `[x, y, z, 1]` is the place
    /// of its lamp. On a sheet, it is that of the first view.
    pub fn light(&self) -> Option<[f64; 4]> {
        self.light.map(Into::into)
    }

    /// The layers that have something in them, from the bottom up. One may come several times.
    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        self.layers.iter().map(|it| it.layer)
    }

    /// What each stage that ran cost and produced.
    pub fn stages(&self) -> &[StageReport] {
        &self.stages
    }

    /// What the user should know about this drawing, one sentence each.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.notes
    }

    /// The layers as they are written.
    pub(crate) fn written(&self) -> impl Iterator<Item = &[DrawnLayer]> {
        self.layers.chunk_by(|a, b| a.id() == b.id())
    }

    pub(crate) fn name(&self, object: u32) -> &str {
        self.names.get(object as usize).map_or("", String::as_str)
    }
}

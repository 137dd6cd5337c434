//! What a draughtsman puts round the views: a frame, sizes, balloons and a parts list.
//!
//! All of it is strokes, lettering too, and so goes through a style and into any format as the
//! model's own lines do. Lengths here are in millimetres unless they are points of the page.

mod annotations;
mod balloon;
mod callout;
mod centre;
mod cutting_plane;
mod detail;
mod dimension;
mod doubt;
mod frame;
mod ink;
mod layout;
mod lettering;
mod options;
mod ordinate;
mod parts;
mod room;
pub(crate) mod scale;
mod shown;

use kurbo::Rect;

use crate::base::layer::{Layer, Layers};
use crate::base::order::sort_by_value;
use crate::draw::style::{PX_PER_MM, Page};
use crate::scene::Scene;
pub(crate) use dimension::Sizes;
pub(crate) use doubt::doubt_unit;
pub(crate) use ink::Ink;
pub(crate) use layout::{Cell, Layout, Scale, Slot};
pub use lettering::Font;
pub use options::{Projection, SheetOptions};
use parts::PartsList;
pub(crate) use room::Room;
pub(crate) use shown::Picture;

/// A page whose short side is less than this gets smaller lettering.
const LEAST_SIDE: f64 = 150.0;
/// On a screen, lettering has to be this much larger than on paper to be read.
const ON_SCREEN: f64 = 1.25;
/// The least room between the frame and the page's edge, or anything within it.
const CLEAR: f64 = 5.0;

/// The room that each of these takes beside a view.
pub(crate) mod reach {
    pub(crate) use super::balloon::REACH as BALLOONS;
    pub(crate) use super::cutting_plane::{CAPTION, REACH as CUTTING_PLANE};
    pub(crate) use super::dimension::REACH as DIMENSIONS;
    pub(crate) use super::ordinate::REACH as ORDINATES;
}

/// A page, with the places of whatever is not a view.
pub(crate) struct Sheet {
    page: Page,
    layers: Layers,
    /// Pixels for each of the millimetres that lettering and its like are measured in.
    pub mm: f64,
    /// The frame's line, or else the margin.
    pub border: Rect,
    title: String,
    font: Option<Font>,
    projection: Projection,
    parts: Option<PartsList>,
}

impl Sheet {
    pub fn new(scene: &Scene, options: &SheetOptions, layers: Layers, page: Page) -> Self {
        let mm = match page.is_paper() {
            true => PX_PER_MM,
            false => PX_PER_MM * (ON_SCREEN * page.unit()),
        };
        let mm = mm.min(page.frame().size().min_side() / LEAST_SIDE);
        let mut border = page.frame();
        // Views fill their room, and a page in pixels has no margin of its own.
        let is_filled = !options.views.is_empty() && !page.is_paper();
        if is_filled || layers.meets(Layers::of(&[Layer::Frame, Layer::Balloon])) {
            border = border.intersect(page.size().to_rect().inset(-CLEAR * mm));
        }
        let mut sheet = Self {
            page,
            layers,
            mm,
            border,
            title: options.title.clone().unwrap_or_else(|| root_name(scene)),
            font: options.font.clone(),
            projection: options.projection,
            parts: None,
        };
        if layers.has(Layer::Balloon) {
            let y1 = sheet.title_block().map_or(border.y1, |block| block.y0);
            sheet.parts = Some(PartsList::new(scene, Rect { y1, ..border }, mm));
        }
        sheet
    }

    pub fn ink(&self) -> Ink {
        Ink::new(self.mm, self.page.size().to_rect(), self.font.clone())
    }

    /// The parts of the page that a lone view could fill, the largest first. It may have `ordinates` too.
    pub fn pictures(&self, ordinates: bool) -> Vec<Rect> {
        let beside = [
            (
                Layer::Dimension,
                if ordinates {
                    reach::ORDINATES
                } else {
                    reach::DIMENSIONS
                },
            ),
            (Layer::Balloon, reach::BALLOONS),
        ];
        let beside = beside.into_iter().filter(|it| self.layers.has(it.0));
        let beside: f64 = beside.map(|it| it.1 * self.mm).sum();
        let mut areas = self.clear_areas();
        sort_by_value(&mut areas, |area| -area.area());
        let inset = |area: Rect| area.inset(-beside.min(area.size().min_side() / 3.0));
        areas.into_iter().map(inset).collect()
    }

    /// Draws the frame and the parts list, for views at this many pixels to the metre if they have
    /// one scale.
    pub fn furnish(&self, ink: &mut Ink, focal: Option<f64>) {
        if let Some(block) = self.title_block() {
            let focal = focal.filter(|_| self.page.is_measured());
            frame::draw(ink, self, block, focal.map(|it| it / self.page.density()));
        }
        if let Some(parts) = &self.parts {
            parts.draw(ink);
        }
    }

    fn title_block(&self) -> Option<Rect> {
        let Rect { x1, y1, .. } = self.border;
        let size = frame::BLOCK * self.mm;
        (self.layers.has(Layer::Frame))
            .then(|| Rect::new(x1 - size.width, y1 - size.height, x1, y1))
    }

    /// What no view may reach into. All of it lies at the lower right.
    fn obstacles(&self) -> Vec<Rect> {
        let taken = (self.title_block().into_iter()).chain(self.parts.as_ref().map(|it| it.rect));
        taken.map(|rect| rect.inset(CLEAR * self.mm)).collect()
    }

    fn room(&self) -> Rect {
        let is_framed = self.layers.has(Layer::Frame);
        (self.border).inset(if is_framed { -CLEAR * self.mm } else { 0.0 })
    }

    /// The largest rectangles that keep above some obstacles and to the left of the others.
    fn clear_areas(&self) -> Vec<Rect> {
        let mut areas = vec![self.room()];
        for taken in self.obstacles() {
            let sides = |area: Rect| {
                let (x1, y1) = (area.x1.min(taken.x0), area.y1.min(taken.y0));
                [Rect { y1, ..area }, Rect { x1, ..area }]
            };
            areas = areas.into_iter().flat_map(sides).collect();
            areas.retain(|area| area.size().min_side() > 0.0);
            areas.dedup();
        }
        if areas.is_empty() {
            areas.push(self.room());
        }
        areas
    }
}

fn root_name(scene: &Scene) -> String {
    let mut roots = scene.nodes.iter().filter(|node| node.parent.is_none());
    let only = roots.next().filter(|_| roots.next().is_none());
    only.map(|node| node.name.clone()).unwrap_or_default()
}

//! The page, and the frame on it that the picture fills.

use std::str::FromStr;

use kurbo::{Rect, Size};

use super::Measure;
use super::length::{Length, MAX_PX, PX_PER_INCH, PX_PER_MM, split_unit};

const DEFAULT_LONG_SIDE: f64 = 1600.0;
const DEFAULT_ASPECT: f64 = 4.0 / 3.0;
/// A model that is fitted to a banner is sized by its short side. So of the long side, only this
/// many times the short one counts as picture.
const LONGEST_FIT: f64 = 2.0;
/// A drawing at true size is traced on a page up to this many times the default one, over 4 m long.
const MOST_ENLARGED: f64 = 10.0;
const PAPER_MARGIN_MM: f64 = 10.0;
const DEFAULT_DPI: f64 = 300.0;

/// A PNG is held whole, at four bytes a pixel. This is 1 GiB, and A0 at 300 dpi is half of it.
const MAX_PNG_PIXELS: f64 = (1u64 << 28) as f64;

/// Upright, in millimetres.
const PAPERS: [(&str, f64, f64); 24] = [
    ("a0", 841.0, 1189.0),
    ("a1", 594.0, 841.0),
    ("a2", 420.0, 594.0),
    ("a3", 297.0, 420.0),
    ("a4", 210.0, 297.0),
    ("a5", 148.0, 210.0),
    ("a6", 105.0, 148.0),
    ("letter", 215.9, 279.4),
    ("legal", 215.9, 355.6),
    ("tabloid", 279.4, 431.8),
    ("b0", 1000.0, 1414.0),
    ("b1", 707.0, 1000.0),
    ("b2", 500.0, 707.0),
    ("b3", 353.0, 500.0),
    ("b4", 250.0, 353.0),
    ("b5", 176.0, 250.0),
    ("b6", 125.0, 176.0),
    ("jis-b0", 1030.0, 1456.0),
    ("jis-b1", 728.0, 1030.0),
    ("jis-b2", 515.0, 728.0),
    ("jis-b3", 364.0, 515.0),
    ("jis-b4", 257.0, 364.0),
    ("jis-b5", 182.0, 257.0),
    ("jis-b6", 128.0, 182.0),
];

/// The size of a page, parsed from pixels (`1600x1200`), real units (`297x210mm`, `11x8.5in`) or
/// the name of a paper (`a4`, `a3-landscape`, `letter`).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PageSize {
    px: Size,
    paper: bool,
}

impl PageSize {
    /// Whether the size is in real units, and not in pixels.
    pub fn is_paper(self) -> bool {
        self.paper
    }

    /// The names of the papers, each of which also takes `-landscape`.
    pub fn papers() -> impl Iterator<Item = &'static str> {
        PAPERS.iter().map(|paper| paper.0)
    }

    fn named(text: &str) -> Option<Self> {
        let text = text.replace([' ', '_'], "-");
        let (&(_, short, long), way) = PAPERS
            .iter()
            .find_map(|paper| Some((paper, text.strip_prefix(paper.0)?)))?;
        let mm = match way {
            "" | "-portrait" => Size::new(short, long),
            "-landscape" => Size::new(long, short),
            _ => return None,
        };
        Some(Self {
            px: mm * PX_PER_MM,
            paper: true,
        })
    }

    fn in_aspect(aspect: f64) -> Self {
        let shape = Size::new(aspect.min(1.0), aspect.recip().min(1.0));
        let side = |share: f64| (share * DEFAULT_LONG_SIDE).round().max(1.0);
        Self {
            px: Size::new(side(shape.width), side(shape.height)),
            paper: false,
        }
    }
}

impl FromStr for PageSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        if let Some(paper) = Self::named(&lower) {
            return Ok(paper);
        }
        // The x of `px` does not part the two sides.
        let lower = lower.replace("px", "PX");
        let sides = lower
            .split_once(['x', '×'])
            .map(|(w, h)| (split_unit(w), split_unit(h)));
        let Some(((width, own_unit), (height, unit))) = sides.filter(|(w, _)| !w.0.is_empty())
        else {
            let papers = PAPERS.map(|paper| paper.0).join(", ");
            return Err(format!(
                "{text:?} is not a page size; write 1600x1200, 297x210mm, or one of {papers}, \
                 with -landscape to turn it"
            ));
        };
        let own_unit = if own_unit.is_empty() { unit } else { own_unit };
        let unit = if unit.is_empty() { own_unit } else { unit };
        let side =
            |number, unit: &str| format!("{number}{}", unit.to_lowercase()).parse::<Length>();
        let px = Size::new(side(width, own_unit)?.px(), side(height, unit)?.px());
        if px.min_side() < 1.0 {
            return Err(format!("{text:?} has a side of less than one pixel"));
        }
        let paper = !matches!([own_unit, unit], ["" | "PX", "" | "PX"]);
        Ok(Self { px, paper })
    }
}

/// A page with every default resolved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Page {
    size: PageSize,
    frame: Rect,
    /// The long side of the picture with its margin, in pixels.
    picture: f64,
    dpi: f64,
    /// For a file at true size, which has no page of its own: the pixels of this one to 1/96 inch
    /// of the file.
    density: Option<f64>,
}

impl Page {
    /// `camera_aspect` is width over height, for a camera that has a shape of its own.
    pub fn new(
        given: Option<PageSize>,
        margin: Option<Length>,
        dpi: Option<f64>,
        camera_aspect: Option<f64>,
    ) -> Result<Self, String> {
        let aspect = camera_aspect.filter(|aspect| aspect.is_normal() && *aspect > 0.0);
        let size = given.unwrap_or_else(|| PageSize::in_aspect(aspect.unwrap_or(DEFAULT_ASPECT)));
        // A label or a stamp has no room for the usual margin.
        let paper_margin = (PAPER_MARGIN_MM * PX_PER_MM).min(size.px.min_side() / 4.0);
        let margin = margin.map_or(if size.paper { paper_margin } else { 0.0 }, Length::px);
        if size.px.min_side() - 2.0 * margin < 1.0 {
            return Err(
                "the margin leaves no room to draw; make it smaller or the page larger".into(),
            );
        }
        let dpi = dpi.unwrap_or(DEFAULT_DPI);
        if !(dpi.is_finite() && dpi > 0.0) {
            return Err(format!("the resolution must be above 0 dpi, not {dpi}"));
        }
        let mut frame = size.px.to_rect().inset(-margin);
        let mut picture = size.px.max_side().min(LONGEST_FIT * size.px.min_side());
        if let Some(aspect) = aspect {
            let (width, height) = (frame.width(), frame.height());
            let fitted = Size::new(width.min(height * aspect), height.min(width / aspect));
            frame = Rect::from_center_size(frame.center(), fitted).intersect(frame);
            // In whole pixels, since a file holds a camera's aspect only to a few digits.
            picture = (size.px - (Size::new(width, height) - fitted).round()).max_side();
        }
        Ok(Self {
            size,
            frame,
            picture: given.map_or(DEFAULT_LONG_SIDE, |_| picture),
            dpi: if size.paper { dpi } else { PX_PER_INCH },
            density: None,
        })
    }

    /// The default page as the ground of a file at true size, given the density at which it holds
    /// the model. It grows to keep a large model's detail, and all that is laid out on it grows too.
    pub fn at_true_size(mut self, density: f64) -> Self {
        let growth = density.recip().clamp(1.0, MOST_ENLARGED);
        self.size.px *= growth;
        self.frame = self.frame.scale_from_origin(growth);
        self.picture *= growth;
        self.density = Some(density * growth);
        self
    }

    pub fn is_true_size(&self) -> bool {
        self.density.is_some()
    }

    /// Whether a length on it can be told in millimetres.
    pub fn is_measured(&self) -> bool {
        self.is_paper() || self.is_true_size()
    }

    /// Its pixels to each pixel of a length that the user gives, or that a DXF holds.
    pub fn density(&self) -> f64 {
        self.density.unwrap_or(1.0)
    }

    /// The pixels in a length of a style.
    pub fn px(&self, measure: Measure) -> f64 {
        match measure {
            Measure::Px(px) => px * self.density(),
            units => units.px(self.unit()),
        }
    }

    /// Where the picture goes: inside the margin, and letterboxed to the camera's aspect.
    pub fn frame(&self) -> Rect {
        self.frame
    }

    /// The height that letterboxing takes from the frame.
    pub fn bars(&self) -> f64 {
        2.0 * (self.frame.y0 - self.frame.x0).max(0.0)
    }

    /// In pixels.
    pub fn size(&self) -> Size {
        self.size.px
    }

    pub fn is_paper(&self) -> bool {
        self.size.paper
    }

    pub(crate) fn dpi(&self) -> f64 {
        self.dpi
    }

    /// The pixels in a style's `u`, which is one pixel on the default page. A larger picture is
    /// the same in more pixels, so its lines grow in step. Larger paper is seen from nearly as
    /// close, and a thumbnail's lines must not fade away, so those follow the square root.
    pub(crate) fn unit(&self) -> f64 {
        let ratio = self.picture / DEFAULT_LONG_SIDE;
        if self.size.paper || ratio < 1.0 {
            ratio.sqrt()
        } else {
            ratio
        }
    }

    /// The unit by which detail is too small to show. A file at true size is made from, and not
    /// looked at, so it loses no more for being large.
    pub(crate) fn grain(&self) -> f64 {
        self.density.map_or(self.unit(), |_| 1.0)
    }

    /// A length as a user of this page would write it, rounded up to two digits.
    pub fn worded(&self, px: f64) -> String {
        let (length, unit) = match self.is_measured() {
            true => (px / self.density() / PX_PER_MM, "mm"),
            false => (px, "px"),
        };
        let scale = 10f64.powf((1.0 - length.log10().floor()).max(0.0));
        format!("{}{unit}", ((length * scale).floor() + 1.0) / scale)
    }

    /// The width and height of this page as a PNG, if that is within the limit.
    pub fn raster_size(&self) -> Result<(u32, u32), String> {
        let Size { width, height } = (self.size.px * (self.dpi / PX_PER_INCH)).round();
        let (width, height) = (width.max(1.0), height.max(1.0));
        if width * height > MAX_PNG_PIXELS || width.max(height) > MAX_PX {
            return Err(format!(
                "a PNG of {width:.0} by {height:.0} pixels is past the limit of {} million pixels, \
                 or {MAX_PX} on a side; lower the size or the dpi, or write SVG or PDF",
                (MAX_PNG_PIXELS / 1e6).floor()
            ));
        }
        Ok((width as u32, height as u32))
    }
}

//! Lines from abstracted shading (Lee, Markosian, Lee and Hughes, 2007): the dark valleys of a
//! diffuse image, and the bright ridges of a glossy one. Lengths here are in samples of the
//! [`Grid`], so the work is the same on a page of any size.

mod buffer;
pub(crate) mod cel;
pub(crate) mod darkness;
pub(crate) mod foliage;
mod follow;
mod grid;

mod paint;
mod shade;
#[cfg(test)]
mod tests;
pub(crate) mod texture;
mod valley;

use std::sync::OnceLock;

use glam::Vec2;

use crate::base::geom::Image;
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::scene::{Camera, Scene, Shader, View, once};
use buffer::Raster;
use follow::Rules;
use grid::{Grid, as_point};
use paint::Paint;

pub(crate) use paint::to_contrast;

/// Which lines to look for in the raster.
pub(crate) struct RasterQuery {
    pub layers: Layers,
    /// Scales how faint a fold still gets a line.
    pub detail: f64,
    /// And how faint a mark of a texture does.
    pub texture_detail: f64,
    /// Whether `fill` paints the textures.
    pub is_filled: bool,
    /// End strokes where the object changes, and where the material does.
    pub by_object: bool,
    pub by_material: bool,
}

/// The width of the blur, which is the size of the finest form that gets a line.
const SIGMA: f32 = 2.0;

/// Broad forms are sought again in an image this many times smaller.
const BROAD: usize = 4;

/// For fine forms, and for broad ones.
const TONE: [Rules; 2] = [
    Rules {
        start: 0.0015,
        keep: 0.0002,
        lightest: 1.0,
    },
    Rules {
        start: 0.0015,
        keep: 0.0004,
        lightest: 1.0,
    },
];
const HIGHLIGHT: [Rules; 2] = [
    Rules {
        start: 0.005,
        keep: 0.0008,
        lightest: 0.75,
    },
    Rules {
        start: 0.002,
        keep: 0.0008,
        lightest: 0.75,
    },
];

/// What each sample sees: the object, the face and its depth, and on request what its material says.
pub(crate) struct Buffer<'s> {
    raster: Raster<'s>,
    shaders: &'s [Shader<'s>],
    paint: OnceLock<Paint>,
}

impl<'s> Buffer<'s> {
    /// `None` if nothing is in the frame.
    pub fn new(scene: &'s Scene, camera: &Camera, shaders: &'s [Shader]) -> Option<Self> {
        Some(Self {
            raster: Raster::new(scene, Grid::around(scene, camera)?),
            shaders,
            paint: OnceLock::new(),
        })
    }

    pub fn paint(&self) -> &Paint {
        once(&self.paint, || Paint::new(&self.raster, self.shaders))
    }
}

/// The other layers are the light's, or unseen, and say nothing of the form.
fn tells_of_form(stroke: &Stroke) -> bool {
    stroke.layer.rank() < Layer::LightContour.rank()
}

/// The `tone` and `highlight` lines that the query asks for, less those that repeat one of `drawn`.
pub(crate) fn trace(
    buffer: &Buffer,
    view: &View,
    query: &RasterQuery,
    drawn: &[Stroke],
) -> Vec<Stroke> {
    let (raster, fine) = (&buffer.raster, buffer.raster.grid);
    let broad = fine.coarser(BROAD);

    let [tone, gloss] = shade::images(raster, view.tone_sun);
    let layers = [
        (Layer::Tone, tone, TONE, query.detail as f32),
        (Layer::Highlight, gloss, HIGHLIGHT, 1.0),
    ];
    let wanted = layers.into_iter().filter(|it| query.layers.has(it.0));
    parallel::flat_map(wanted, |(layer, image, rules, detail)| {
        let find = |image: &Image, grid: &Grid, rules: Rules, finer: &[Stroke]| {
            let mut ink = grid::cells(grid.size(), SIGMA.into(), 0.0);
            let formed = drawn.iter().filter(|stroke| tells_of_form(stroke));
            for point in formed
                .chain(finer)
                .flat_map(|it| it.walk(f64::from(SIGMA) * grid.pitch))
            {
                *ink.at(as_point(grid.place(point))) = true;
            }
            let is_surface = |at| grid.holds(at) && raster.seen_at(grid.on_page(at)).is_some();
            let lines = follow::lines(image, &ink, rules.with_detail(detail), &is_surface);
            Vec::from_iter(lines.iter().flat_map(|line| {
                let places = line.points.iter().copied().zip(line.smoothed());
                strokes(places, line.closed, grid, layer, raster, query)
            }))
        };
        let image = image.blurred_by(SIGMA);
        let mut strokes = find(&image, &fine, rules[0], &[]);
        let image = fine.resampled(&image, &broad).blurred_by(SIGMA);
        strokes.extend(find(&image, &broad, rules[1], &strokes));
        strokes
    })
}

/// Puts a line on the page, in one stroke or in one for each object or material that it runs over.
/// Each of its `places` says where it was found, and where it is drawn.
fn strokes(
    places: impl Iterator<Item = (Vec2, Vec2)>,
    closed: bool,
    grid: &Grid,
    layer: Layer,
    raster: &Raster,
    query: &RasterQuery,
) -> Vec<Stroke> {
    let seen = |(found, smooth): (Vec2, Vec2)| {
        let sample = raster.seen_at(grid.on_page(found))?;
        let owner = (query.by_object || query.by_material).then(|| raster.owner(sample.id));
        let (object, material) = owner.unzip();
        let owner = (
            object.filter(|_| query.by_object),
            material.filter(|_| query.by_material),
        );
        Some((grid.on_page(smooth), sample.depth, owner))
    };
    let points: Vec<_> = places.filter_map(seen).collect();
    let runs = points
        .chunk_by(|a, b| a.2 == b.2)
        .filter(|run| run.len() > 1);
    runs.map(|run| Stroke {
        layer,
        lit: None,
        object: run[0].2.0,
        material: run[0].2.1,
        points: run.iter().map(|point| point.0).collect(),
        depths: run.iter().map(|point| point.1).collect(),
        weights: Vec::new(),
        closed: closed && run.len() == points.len(),
    })
    .collect()
}

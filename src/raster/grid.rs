//! The samples that the tone images are made of, and how the camera sees them.

use glam::{DAffine3, DMat3, DVec3, Vec2};
use kurbo::Rect;

use crate::base::geom::{Cells, Image, Point};
use crate::base::parallel;
use crate::scene::{Camera, Object};

/// Samples along the frame's long side.
const RESOLUTION: f64 = 1333.0;
/// Samples all round the part that is searched, so that no filter reaches past the image.
pub const MARGIN: usize = 16;

/// The greatest step of a [coarser](Grid::coarser) grid.
const COARSEST: f64 = 8.0;

/// The blur by which lines of the form are sought, in samples. No finer form gets one.
pub const SIGMA: f32 = 2.0;

/// In samples: as far as a fold's surroundings reach.
pub const FOLD_REACH: usize = 48;

/// Covers the part of the frame where there may be a surface. Samples lie at whole coordinates.
#[derive(Clone, Copy)]
pub struct Grid {
    pub camera: Camera,
    pub width: usize,
    pub height: usize,
    /// Where sample (0, 0) lies on the page, and the pixels from one to the next.
    origin: Point,
    pub pitch: f64,
}

impl Grid {
    /// With a `rim` of so many samples. `None` if none of them is in the frame.
    pub fn around<'s>(
        objects: impl IntoIterator<Item = &'s Object>,
        rim: usize,
        camera: &Camera,
    ) -> Option<Self> {
        let frame = camera.frame;
        let covered = parallel::flat_map(objects, |object| extent(object, camera));
        let pitch = frame.size().max_side() / RESOLUTION;
        let covered = covered
            .into_iter()
            .reduce(|a, b| a.union(b))?
            .inset(rim as f64 * pitch)
            .intersect(frame);
        // The samples keep their places in the frame wherever the model is, those of coarser grids too.
        let first =
            (((covered.origin() - frame.origin()) / pitch).ceil() / COARSEST).floor() * COARSEST;
        let last = ((Point::new(covered.x1, covered.y1) - frame.origin()) / pitch).floor();
        let (size, margin) = (last - first, MARGIN as f64);
        (size.x > 0.0 && size.y > 0.0).then(|| Self {
            camera: *camera,
            width: size.x as usize + 1 + 2 * MARGIN,
            height: size.y as usize + 1 + 2 * MARGIN,
            origin: frame.origin() + (first - kurbo::Vec2::splat(margin)) * pitch,
            pitch,
        })
    }

    /// Every `step`th sample of the part that is searched.
    pub fn coarser(&self, step: usize) -> Self {
        let size = |size: usize| (size - 2 * MARGIN).div_ceil(step) + 2 * MARGIN;
        Self {
            camera: self.camera,
            width: size(self.width),
            height: size(self.height),
            origin: self.on_page(Vec2::splat(MARGIN as f32 * (1.0 - step as f32))),
            pitch: self.pitch * step as f64,
        }
    }

    /// For a sample that is searched, the same one on the grid that is twice as fine.
    #[inline]
    pub fn finer(&self, x: usize, y: usize) -> Option<(usize, usize)> {
        self.searches(x, y)
            .then(|| (2 * x - MARGIN, 2 * y - MARGIN))
    }

    /// The sample nearest a point of the page, among those that are searched.
    pub fn nearest(&self, point: Point) -> (usize, usize) {
        let at = self.place(point) + 0.5;
        let within = |at: f32, size: usize| (at as usize).clamp(MARGIN, size - 1 - MARGIN);
        (within(at.x, self.width), within(at.y, self.height))
    }

    /// Whether a sample is in the part that is searched.
    #[inline]
    pub fn searches(&self, x: usize, y: usize) -> bool {
        (MARGIN..self.width - MARGIN).contains(&x) && (MARGIN..self.height - MARGIN).contains(&y)
    }

    /// Whether a place is in the part that is searched.
    pub fn holds(&self, at: Vec2) -> bool {
        let within =
            |at: f32, size: usize| (MARGIN as f32..=(size - 1 - MARGIN) as f32).contains(&at);
        within(at.x, self.width) && within(at.y, self.height)
    }

    #[inline]
    pub fn on_page(&self, at: Vec2) -> Point {
        self.origin + as_point(at).to_vec2() * self.pitch
    }

    pub fn place(&self, point: Point) -> Vec2 {
        as_place(((point - self.origin) / self.pitch).to_point())
    }

    /// An image of this grid, as it is on another. It has to be blurred already.
    pub fn resampled(&self, image: &Image, other: &Self) -> Image {
        Image::from_fn(
            other.size(),
            || (),
            |(), x, y| {
                let (x, y) = self.nearest(other.on_page(Vec2::new(x as f32, y as f32)));
                Some(image.get(x, y))
            },
        )
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// From one sample to the next, in the scene, at this depth.
    pub fn sample_size(&self, depth: f32) -> f32 {
        (self.pitch / self.camera.focal) as f32 * if self.camera.perspective { depth } else { 1.0 }
    }

    /// From the world's directions to the camera's: right, up, and back towards the viewer.
    pub fn turn(&self) -> DMat3 {
        DMat3::from_cols(self.camera.right, self.camera.up, self.camera.back).transpose()
    }

    /// From the camera's space to (x·w, y·w, depth), where w is the depth in perspective, else 1.
    pub fn lens(&self) -> DAffine3 {
        let centre = (self.camera.centre - self.origin) / self.pitch;
        let (centre, focal) = (
            DVec3::new(centre.x, centre.y, 0.0),
            self.camera.focal / self.pitch,
        );
        let (by_depth, fixed) = if self.camera.perspective {
            (centre, DVec3::ZERO)
        } else {
            (DVec3::ZERO, centre)
        };
        DAffine3::from_cols(
            DVec3::X * focal,
            DVec3::NEG_Y * focal,
            DVec3::NEG_Z - by_depth,
            fixed,
        )
    }
}

/// A place among the samples, for the tools that take points.
pub fn as_point(at: Vec2) -> Point {
    Point::new(at.x.into(), at.y.into())
}

pub fn as_place(at: Point) -> Vec2 {
    Vec2::new(at.x as f32, at.y as f32)
}

/// Cells of so many samples over an image of this size and a rim round it. The first sample lies in
/// the middle of one.
pub fn cells<T: Copy + Default + Send + Sync>(
    [width, height]: [usize; 2],
    side: f64,
    rim: f64,
) -> Cells<T> {
    let image = Rect::new(0.0, 0.0, width as f64, height as f64);
    Cells::new(image.inset((rim + 0.5) * side), side)
}

/// The rectangle of the page that holds the object, unless it is behind the camera.
fn extent(object: &Object, camera: &Camera) -> Option<Rect> {
    let (mut found, mut is_cut) = (None::<Rect>, false);
    for position in &object.mesh.geometry.positions {
        let place = object.to_world.transform_point3(position.as_dvec3());
        if camera.depth(place) >= camera.near {
            let at = camera.project(place);
            found = Some(found.unwrap_or(Rect::from_points(at, at)).union_pt(at));
        } else {
            is_cut = true;
        }
    }
    found.map(|it| if is_cut { camera.frame } else { it })
}

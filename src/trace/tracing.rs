//! What the engine found, on the page but not yet styled.

use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3};
use kurbo::Rect;

use crate::base::geom::{Point, Span};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::raster::darkness::Hatching;
use crate::reshape::Matches;
use crate::scene::{Camera, Rgb, Scene, Tint, Unread};

#[derive(Default)]
pub(crate) struct Tracing {
    /// In the order of their layers, and cut to the frame.
    pub strokes: Vec<Stroke>,
    pub areas: Vec<Area>,
    /// Hidden lines were left out where they crowd.
    pub is_thinned: bool,
    /// For `balloon`: one for each object that shows.
    pub spots: Vec<Spot>,
    /// For a kerf: the rings round what is not waste, which lies where `turn_90` points from a side.
    pub material: Vec<Vec<Point>>,
    /// The main colour of each of the scene's objects.
    pub object_colors: Vec<Rgb>,
    /// The images that it had to do without.
    pub unread: Vec<Unread>,
    pub rules: Matches,
    pub anchors: Option<Anchors>,
    pub stages: Vec<StageReport>,
}

/// Ties the points of strokes to their objects, so that what a style adds to a line moves with it.
pub(crate) struct Anchors {
    pub camera: Camera,
    /// For each of the scene's objects, a move and a turn that undo its own.
    pub to_object: Vec<DAffine3>,
}

impl Anchors {
    pub fn new(scene: &Scene, camera: Camera, by_object: bool) -> Self {
        let undo = |object: &crate::scene::Object| {
            let axes = object.to_world.matrix3;
            let axes = [0, 1, 2].map(|k| axes.col(k).normalize_or(DVec3::AXES[k]));
            let turn = glam::DMat3::from_cols(axes[0], axes[1], axes[2]).transpose();
            DAffine3::from_mat3(turn) * DAffine3::from_translation(-object.to_world.translation)
        };
        let objects = scene.objects.iter().take_while(|_| by_object);
        Self {
            camera,
            to_object: objects.map(undo).collect(),
        }
    }

    /// Where a point of the page lies on its object, and how long a pixel is there.
    pub fn place(&self, object: Option<u32>, point: Point, depth: f64) -> (DVec3, f64) {
        let place = self.camera.unproject(point, depth);
        let to_object = object.and_then(|it| self.to_object.get(it as usize));
        (
            to_object.map_or(place, |it| it.transform_point3(place)),
            self.camera.pixel_at(place),
        )
    }
}

/// A point of an object on the page.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub object: u32,
    pub at: Point,
    /// How far it lies inside what shows of the object.
    pub clearance: f64,
}

/// A straight piece of line on the page, before overlaps are removed and strokes are formed.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub ends: [Point; 2],
    pub depths: [f32; 2],
    /// With none, it only keeps later segments from being inked in its place.
    pub key: Option<StrokeKey>,
    pub rank: Rank,
}

/// The ends of a part of a piece of line, and their depths.
pub(super) fn part_of(
    [a, b]: [Point; 2],
    [near, far]: [f32; 2],
    span: Span,
) -> ([Point; 2], [f32; 2]) {
    let at = [span.from, span.to];
    (
        at.map(|t| a.lerp(b, t)),
        at.map(|t| near + (far - near) * t as f32),
    )
}

/// Segments with one key can join in a stroke. The fields are those of [`Stroke`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StrokeKey {
    pub layer: Layer,
    pub lit: Option<bool>,
    pub object: Option<u32>,
    pub material: Option<u32>,
    pub role: Role,
}

/// How much a line tells, and so how freely it can be tidied away.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// A contour that hides next to nothing, as the roughness of a scan makes them.
    Faint,
    Plain,
    /// Part of a line that closes: a silhouette, or the outline of the light.
    Outline,
}

/// Where segments coincide, the first by rank keeps the place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// That of its layer.
    Layer(u8),
    /// A seam; or lit where shaded lines were asked for, or the reverse.
    Unwanted,
    /// The camera sees no face of it, so a coinciding line knows better whether it is lit.
    FacesUnseen(u8),
    Hidden,
}

/// A shape to fill by the even-odd rule. The areas of one layer do not overlap.
#[derive(Clone)]
pub(crate) struct Area {
    /// `section` stands for a face of `section-fill` that is inked solid, like its outline.
    pub layer: Layer,
    /// Its index among the scene's objects, where the brief asked for that and it has one.
    pub object: Option<u32>,
    /// For `fill` only.
    pub paint: Option<Paint>,
    /// A ring does not repeat its first point.
    pub rings: Vec<Vec<Point>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Paint {
    /// The surface's base colour. The ground has none, and takes the paper's.
    pub color: Option<Rgb>,
    /// From 0, not lit, upwards; see [`crate::trace::Bands`].
    pub band: u8,
    /// That of the glass in front of it.
    pub tint: Option<Tint>,
}

/// Hatching that would pass the limit on a drawing's marks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TooManyMarks {
    /// In pixels: any wider spacing keeps within the limit.
    pub least_spacing: f64,
}

impl TooManyMarks {
    /// A mark takes up to a kilobyte on its way to the file.
    pub const LIMIT: f64 = 2e6;

    /// Refuses, before anything is traced, hatching whose lines pass the limit even unbroken. The
    /// spacing that it gives leaves room for an intricate model to break them.
    pub fn foresee(hatching: Hatching, frame: Rect) -> Result<(), Self> {
        const STROKES_PER_LINE: f64 = 25.0;
        if !hatching.is_ruled() {
            return Self::foresee_spread(hatching.spacing, frame);
        }
        let across = frame.size().to_vec2().length() * f64::from(hatching.levels);
        Self::check(across / hatching.spacing, hatching.spacing).map_err(|excess| Self {
            least_spacing: excess.least_spacing * STROKES_PER_LINE,
        })
    }

    /// The same for dots, and for hatching that follows the surface, at their closest.
    pub fn foresee_spread(spacing: f64, frame: Rect) -> Result<(), Self> {
        let least_spacing = Self::least_spread(frame);
        (spacing >= least_spacing)
            .then_some(())
            .ok_or(Self { least_spacing })
    }

    pub fn least_spread(frame: Rect) -> f64 {
        (frame.area() / Self::LIMIT).sqrt()
    }

    /// For lines this far apart, counted before any is made.
    pub fn check(marks: f64, spacing: f64) -> Result<(), Self> {
        if marks <= Self::LIMIT {
            return Ok(());
        }
        Err(Self {
            least_spacing: spacing * marks / Self::LIMIT,
        })
    }
}

/// What one stage of a drawing cost and produced.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageReport {
    /// Such as `light buffer`.
    pub name: &'static str,
    /// Wall-clock time.
    pub time: Duration,
    /// How many things it produced.
    pub count: usize,
    /// What those things are, in the plural.
    pub unit: &'static str,
}

impl StageReport {
    pub(crate) fn since(
        start: Instant,
        name: &'static str,
        count: usize,
        unit: &'static str,
    ) -> Self {
        Self {
            name,
            time: start.elapsed(),
            count,
            unit,
        }
    }
}

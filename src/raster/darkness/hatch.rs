//! Hatching that prints darkness. Its courses are laid first, and then inked as heavily as each
//! place asks.

use glam::Vec2;
use kurbo::Rect;

use super::course::Course;
use super::flow::Flow;
use super::slices::Slices;
use super::streamlines::{self, Edges, Ground};
use super::{Darkness, coverage};
use crate::base::geom::{Point, simplify};
use crate::base::layer::Layer;
use crate::base::parallel;
use crate::base::stroke::Stroke;

/// What the lines of hatching run along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HatchFollows {
    /// They are ruled across the page.
    #[default]
    Page,
    /// They run the way that the surface bends most.
    Form,
    /// They are the cuts of the surface with parallel planes.
    Slices,
}

impl HatchFollows {
    /// Each with its name in flags and style files.
    pub const NAMED: &[(&str, Self)] = &[
        ("page", Self::Page),
        ("form", Self::Form),
        ("slices", Self::Slices),
    ];
}

/// How hatching shows darkness.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grading {
    /// It covers the shade, and with more levels the dim light too.
    Shade,
    /// Lines of one width lie closer together in the darks.
    Spacing,
    /// Lines swell in the darks.
    Swelling,
}

/// Lengths are in pixels, and angles in radians.
#[derive(Clone, Copy)]
pub(crate) struct Hatching {
    pub spacing: f64,
    /// Anticlockwise from the horizontal.
    pub angle: f64,
    pub levels: u8,
    pub follows: HatchFollows,
    pub grading: Grading,
}

impl Hatching {
    /// Whether it is cut from the exact areas alone, with no darkness.
    pub fn is_ruled(&self) -> bool {
        (self.follows, self.grading) == (HatchFollows::Page, Grading::Shade)
    }
}

/// The second family crosses the first at this angle, on the surface.
const CROSSING: f32 = 1.0;
/// The coverage from which it helps, and the share of the rest that it takes.
const CROSSED: (f32, f32) = (0.36, 0.75);
/// The least coverage that is inked.
const FAINTEST: f32 = 0.03;
/// The coverage from which every fourth, every second and every line of one width is drawn; and then
/// the same for the second family.
const STEPS: [[f32; 3]; 2] = [[0.06, 0.15, 0.28], [0.42, 0.48, 0.58]];
/// In the page's units: how far simplifying may move a stroke's side.
const SLACK: f64 = 0.09;
/// In spacings: a shorter stroke is a speck.
const SHORTEST: f64 = 0.6;
/// How often a step is halved to find where the light or the ink ends.
const HALVINGS: usize = 4;

impl Darkness<'_> {
    pub fn hatch(&self, hatching: Hatching) -> Vec<Stroke> {
        let (frame, spacing) = (self.grid().camera.frame, hatching.spacing);
        let families = 0..usize::from(hatching.levels.min(2));
        let edges = Edges::new(&self.outlines.edges, frame, spacing);
        let flow = (hatching.follows == HatchFollows::Form)
            .then(|| Flow::new(&self.buffer.raster, self.relief));
        let family = |family: usize| {
            let angle = hatching.angle + f64::from(CROSSING) * family as f64;
            let slices = (hatching.follows == HatchFollows::Slices)
                .then(|| Slices::new(self.relief, spacing, angle));
            let turn = Vec2::from_angle(CROSSING * family as f32);
            let way = |point: Point| {
                let on_object = self.outlines.objects.contains(point);
                // Courses run on into the light, and are cut where their ink ends.
                let is_needed = match family {
                    0 => on_object || self.is_shaded(point),
                    _ => coverage(self.at(point)) > 0.6 * CROSSED.0,
                };
                match (hatching.follows, on_object, &flow) {
                    _ if !is_needed => None,
                    (HatchFollows::Page, ..) => Some(kurbo::Vec2::from_angle(-angle)),
                    (_, false, _) => (family == 0).then_some(kurbo::Vec2::new(1.0, 0.0)),
                    (_, true, flow) => flow.as_ref()?.at(point, turn),
                }
            };
            let laid = streamlines::trace(&Ground {
                frame,
                bounds: self.bounds,
                spacing,
                edges: &edges,
                way: &way,
            });
            let ink = |courses: Vec<Course>, slices| {
                let pen = Pen {
                    darkness: self,
                    hatching,
                    family,
                    slices,
                    frame,
                };
                parallel::flat_map(&courses, |course| pen.ink(course))
            };
            let mut strokes = ink(laid, None);
            strokes.extend(slices.iter().flat_map(|it| ink(it.courses(), Some(it))));
            strokes
        };
        parallel::flat_map(families, family)
    }
}

struct Pen<'a> {
    darkness: &'a Darkness<'a>,
    hatching: Hatching,
    family: usize,
    slices: Option<&'a Slices<'a>>,
    frame: Rect,
}

impl Pen<'_> {
    /// How wide a course is inked at a point, in pixels, if at all; and whether that is in shade.
    fn weigh(&self, point: Point, number: i64) -> (Option<f32>, bool) {
        let (darkness, spacing) = (self.darkness, self.hatching.spacing);
        let (pitch, stride) = self
            .slices
            .and_then(|it| it.pitch(point, number))
            .unwrap_or((spacing, 1));
        let (is_shaded, cover) = (darkness.is_shaded(point), coverage(darkness.at(point)));
        let weight = match self.hatching.grading {
            Grading::Shade => is_shaded.then_some(1.0),
            Grading::Spacing => {
                let rarity = number
                    .trailing_zeros()
                    .saturating_sub(stride.trailing_zeros());
                (cover > STEPS[self.family][2 - rarity.min(2) as usize]).then_some(1.0)
            }
            Grading::Swelling => {
                let crossed =
                    f32::from(self.hatching.levels > 1) * (cover - CROSSED.0).max(0.0) * CROSSED.1;
                let share = [cover - crossed, crossed / (1.0 - cover + crossed)][self.family];
                (share > FAINTEST).then_some(share * pitch as f32)
            }
        };
        (weight.filter(|_| self.frame.contains(point)), is_shaded)
    }

    fn ink(&self, course: &Course) -> Vec<Stroke> {
        let weigh = |point| self.weigh(point, course.number);
        let state = |(weight, is_shaded): (Option<f32>, bool)| (weight.is_some(), is_shaded);
        // An end lies on an edge, where the surface beyond has as good a claim to it.
        let last = course.points.len() - 1;
        let weighed = (0..=last).map(|k| {
            let (point, inner) = (course.points[k], course.points[k.max(1).min(last - 1)]);
            let share = if self.frame.contains(point) { 0.5 } else { 0.0 };
            (point, weigh(point.lerp(inner, share)))
        });
        let (mut stations, mut before) = (Vec::new(), None);
        for (k, (point, here)) in weighed.enumerate() {
            let widened = |weight: Option<f32>| Some(weight? * course.rooms.get(k).unwrap_or(&1.0));
            if let Some(mut from) = before
                .replace((point, here))
                .filter(|it| state(it.1) != state(here))
            {
                let mut to = (point, here);
                for _ in 0..HALVINGS {
                    let middle = (from.0.midpoint(to.0), weigh(from.0.midpoint(to.0)));
                    *if state(middle.1) == state(from.1) {
                        &mut from
                    } else {
                        &mut to
                    } = middle;
                }
                stations.extend([from, to].map(|(point, it)| (point, widened(it.0))));
            }
            stations.push((point, widened(here.0)));
        }
        let runs = stations.split(|it| it.1.is_none());
        runs.filter_map(|run| self.stroke(run)).collect()
    }

    fn stroke(&self, run: &[(Point, Option<f32>)]) -> Option<Stroke> {
        let points: Vec<Point> = run.iter().map(|it| it.0).collect();
        let steps = points
            .iter()
            .scan((0.0, *points.first()?), |(along, last), &point| {
                *along += std::mem::replace(last, point).distance(point);
                Some(*along)
            });
        let radius = |(along, it): (f64, &(Point, Option<f32>))| {
            Point::new(along, f64::from(it.1.unwrap_or(0.0)) / 2.0)
        };
        let profile: Vec<Point> = steps.zip(run).map(radius).collect();
        if profile[run.len() - 1].x < SHORTEST * self.hatching.spacing {
            return None;
        }
        let slack = SLACK * self.darkness.unit;
        let mut kept = [simplify(&points, slack), simplify(&profile, slack)].concat();
        kept.sort_unstable();
        kept.dedup();
        let weighted = kept
            .iter()
            .filter(|_| self.hatching.grading == Grading::Swelling);
        let (object, material) = self.darkness.owner(points[points.len() / 2]);
        Some(Stroke {
            object,
            material,
            weights: weighted.filter_map(|&k| run[k].1).collect(),
            ..Stroke::flat(Layer::Hatch, kept.iter().map(|&k| points[k]).collect())
        })
    }
}

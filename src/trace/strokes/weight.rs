//! How heavy each line is: lighter where lines crowd and where they are far off, and on an outline
//! heavier away from the light. Lengths are in the page's units.

use std::f32::consts::TAU;

use kurbo::Vec2;

use crate::base::geom::{Cells, polyline};
use crate::base::layer::{Kind, Layer, Layers};
use crate::base::parallel;
use crate::base::stroke::{Station, Stress, Stroke};
use crate::scene::{Camera, Light, View};
use crate::visibility::{Batches, Contact, LineSide, Stretch};

const WEIGHED: Layers = Layers::of_kind(Kind::Edge)
    .with(Layer::Silhouette)
    .with(Layer::Fold)
    .with(Layer::Texture)
    .without(Layer::Section);
const OUTLINES: Layers = Layers::of(&[Layer::Silhouette, Layer::Contour]);
/// Ink is counted in squares of this side, and blurred by so many of them.
const CELL: f64 = 2.0;
const BLUR: f32 = 2.2;
/// The step of a line's stress, and so many to each side are taken together.
const STEP: f64 = 6.0;
const REACH: usize = 2;
/// The powers by which width falls: with the lines that run together, and with distance.
const CROWDING: f32 = 0.75;
const DISTANCE: f32 = 0.6;
/// An edge that runs between two outlines this close together would fill a spoke or a wire, and has no weight.
/// That is so if it has more than so many steps, and does for this share of them.
const SQUEEZED: (u8, usize, f32) = (5, 2, 0.8);
/// The least and the most that distance leaves of it.
const BY_DISTANCE: [f32; 2] = [0.35, 1.15];
/// An outline that faces the light loses this share, and one that faces away gains it.
const SHADED: f32 = 0.3;
/// The first steps of a contour from an end that meets no line.
const TAPER: [f32; 4] = [0.35, 0.62, 0.82, 0.94];
/// Towards the light on the page, where the view has none.
const UPPER_LEFT: Vec2 = Vec2::new(-0.6, -0.8);

/// `camera` is the view's, in the coordinates of the stretches that are `seen`.
pub(in crate::trace) fn weigh(
    strokes: &mut [Stroke],
    view: &View,
    camera: &Camera,
    seen: &Batches<Stretch>,
    unit: f64,
) {
    let weighed = || strokes.iter().filter(|it| WEIGHED.has(it.layer));
    let crowd = || {
        let side = CELL * unit;
        let mut ink = Cells::<f32>::new(
            camera.frame.inset((3.0 * f64::from(BLUR) + 3.0) * side),
            side,
        );
        // So that a lone line comes to 1.
        let width = f64::from(BLUR * TAU.sqrt()) * ink.side();
        weighed().for_each(|it| ink.cover(&it.points, it.closed, width));
        ink.values = ink.values.blurred_by(BLUR);
        ink
    };
    let ((crowd, free), (outlines, sides)) = parallel::join(
        || parallel::join(crowd, || free_ends(strokes, camera, unit)),
        || {
            parallel::join(
                || outlines(strokes, camera, unit),
                || shaded_sides(view, camera, seen, unit),
            )
        },
    );
    let usual = usual_depth(weighed()).filter(|_| camera.perspective);
    parallel::each(
        strokes.chunks_mut(256).zip(free.chunks(256)),
        |(strokes, free)| {
            for (stroke, free) in strokes
                .iter_mut()
                .zip(free)
                .filter(|it| WEIGHED.has(it.0.layer))
            {
                let stations = evenly(stroke, STEP * unit);
                if is_squeezed(stroke, &stations, &outlines) {
                    stroke.stress = Stress(vec![0.0]);
                    continue;
                }
                let is_outline = OUTLINES.has(stroke.layer);
                let crowds = Vec::from_iter(stations.iter().map(|it| crowd.between(it.point)));
                let share = |(k, station): (usize, &Station)| {
                    // The least, since a line that only crosses is no crowd.
                    let lines = around(&crowds, k, 1, stroke.closed)
                        .fold(f32::MAX, f32::min)
                        .max(1.0);
                    let far = usual
                        .filter(|_| station.depth > 0.0)
                        .map_or(1.0, |usual| (usual / station.depth).powf(DISTANCE));
                    let (sum, count) = (sides.around(station.point, 1).filter(|_| is_outline))
                        .fold((0.0, f32::MIN_POSITIVE), |(sum, count), it| {
                            (sum + it[0], count + it[1])
                        });
                    lines.powf(-CROWDING)
                        * far.clamp(BY_DISTANCE[0], BY_DISTANCE[1])
                        * (1.0 + SHADED * sum / count)
                };
                let shares = Vec::from_iter(stations.iter().enumerate().map(share));
                let smooth = |k| {
                    around(&shares, k, REACH, stroke.closed).sum::<f32>() / (2 * REACH + 1) as f32
                };
                let tapered = |k: usize| {
                    let steps = [k, shares.len() - 1 - k]
                        .into_iter()
                        .zip(free)
                        .filter(|it| *it.1);
                    smooth(k)
                        * steps
                            .map(|it| *TAPER.get(it.0).unwrap_or(&1.0))
                            .fold(1.0, f32::min)
                };
                let shares = Stress((0..shares.len()).map(tapered).collect());
                let last = shares.0.len().max(stroke.stress.0.len()) - 1;
                let at = |k: usize| {
                    [&shares, &stroke.stress]
                        .iter()
                        .map(|it| it.at(k as f64 / last as f64))
                        .product()
                };
                stroke.stress = Stress((0..=last).map(at).collect());
            }
        },
    );
}

fn outlines(strokes: &[Stroke], camera: &Camera, unit: f64) -> Cells<bool> {
    let mut ink = Cells::new(camera.frame, unit);
    for stroke in strokes.iter().filter(|it| OUTLINES.has(it.layer)) {
        stroke
            .walk(ink.side() / 2.0)
            .for_each(|point| *ink.at(point) = true);
    }
    ink
}

fn is_squeezed(stroke: &Stroke, stations: &[Station], outlines: &Cells<bool>) -> bool {
    let (widest, steps, share) = SQUEEZED;
    let is_between = |step: &&[Station]| {
        let (from, to) = (step[0].point, step[1].point);
        let aside = (to - from).normalize().turn_90() * outlines.side() / 2.0;
        let meets = |k: i32| outlines.get(from.midpoint(to) + aside * f64::from(k));
        let reach = 2 * i32::from(widest);
        // One that lies on an outline has the other to either side.
        let nearest = |sign: i32| (-1..=reach).map(move |k| k * sign).filter(|&k| meets(k));
        nearest(-1).any(|a| nearest(1).any(|b| (3..=reach).contains(&(b - a))))
    };
    matches!(stroke.layer, Layer::Crease | Layer::Bevel)
        && stations.len() > steps + 1
        && stations
            .windows(2)
            .filter(|it| !is_between(it))
            .nth(((1.0 - share) * (stations.len() - 1) as f32) as usize)
            .is_none()
}

/// For each stroke, whether its first and its last end are a contour's that dies away.
fn free_ends(strokes: &[Stroke], camera: &Camera, unit: f64) -> Vec<[bool; 2]> {
    /// In place of a stroke's number.
    const SEVERAL: u32 = u32::MAX;
    let mut ink = Cells::<u32>::new(camera.frame, CELL * unit);
    for (stroke, number) in strokes.iter().zip(1..).filter(|it| WEIGHED.has(it.0.layer)) {
        stroke.walk(ink.side()).for_each(|point| {
            let cell = ink.at(point);
            *cell = if [0, number].contains(cell) {
                number
            } else {
                SEVERAL
            };
        });
    }
    let free = |(stroke, number): (&Stroke, u32)| {
        let is_open = stroke.layer == Layer::Contour && !stroke.closed;
        [0, stroke.points.len() - 1].map(|end| {
            let inner = camera.frame.inset(-unit).contains(stroke.points[end]);
            is_open
                && inner
                && ink
                    .around(stroke.points[end], 1)
                    .all(|it| [0, number].contains(&it))
        })
    };
    strokes.iter().zip(1..).map(free).collect()
}

/// Two stations or more, at even steps from end to end.
fn evenly(stroke: &Stroke, step: f64) -> Vec<Station> {
    let (stations, steps) = (
        stroke.stations(step / 3.0),
        (stroke.length() / step).ceil().max(1.0),
    );
    let at = |k: usize| stations.partition_point(|it| it.along < k as f64 / steps);
    (0..=steps as usize)
        .map(|k| stations[at(k).min(stations.len() - 1)])
        .collect()
}

/// The values up to `reach` places to each side. A loop's last repeats its first.
fn around(values: &[f32], k: usize, reach: usize, closed: bool) -> impl Iterator<Item = f32> {
    let last = values.len() - 1;
    (k..=k + 2 * reach).map(move |j| match closed {
        true => values[(j + reach * last - reach) % last],
        false => values[j.saturating_sub(reach).min(last)],
    })
}

/// That of the lines, by their length. The harmonic mean gives the horizon no say.
fn usual_depth<'s>(strokes: impl Iterator<Item = &'s Stroke>) -> Option<f32> {
    let (mut all, mut nearness) = (0.0, 0.0);
    for stroke in strokes {
        let (length, own) = (
            stroke.length(),
            stroke.depths.iter().map(|it| it.recip()).sum::<f32>(),
        );
        all += length;
        nearness += length * f64::from(own) / stroke.depths.len() as f64;
    }
    Some((all / nearness) as f32).filter(|it| it.is_normal())
}

/// Along the outlines: the sum of how squarely each faces away from the light, and how many they are.
fn shaded_sides(
    view: &View,
    camera: &Camera,
    seen: &Batches<Stretch>,
    unit: f64,
) -> Cells<[f32; 2]> {
    let light = match view.light {
        Some(Light::Sun { towards }) => camera.on_page(towards),
        Some(Light::Lamp { at, .. } | Light::Spot { at, .. }) => {
            camera.on_page((at - view.camera.eye).normalize_or_zero())
        }
        None => UPPER_LEFT,
    };
    let mut sides = Cells::<[f32; 2]>::new(camera.frame, CELL * unit);
    for stretch in seen.iter().flatten() {
        let [left, right] =
            LineSide::BOTH.map(|side| stretch.beside[side].contact != Contact::Apart);
        let [from, to] = stretch.ends.map(|end| camera.project(end));
        if left != right && from != to {
            let rightwards = (to - from).normalize().turn_90();
            let away = (rightwards.dot(light) * if left { -1.0 } else { 1.0 }) as f32;
            for point in polyline::walk(&[from, to], false, sides.side()) {
                let cell = sides.at(point);
                *cell = [cell[0] + away, cell[1] + 1.0];
            }
        }
    }
    sides
}

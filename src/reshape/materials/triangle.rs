//! Cuts one triangle along the borders of what is solid.

use glam::{DMat2, DVec2};
use spade::Point2;
use spade::Triangulation;

use crate::base::geom::{Border, Point, simplified};
use crate::reshape::delaunay::{Delaunay, flood};

/// Places are rounded to this share of a side. Neighbours then agree on where their edge is cut,
/// and a place on a side lies exactly on it.
const GRID: f64 = (1 << 20) as f64;
/// In cells: a tolerance that leaves a border as it is.
const AS_TRACED: f64 = 1e-3;
/// With more crossings than this, it is not worth finding whose they are.
const MANY: usize = 256;

/// What is left of a triangle. Places are the weights of its second and third corners.
pub(super) enum Cut {
    Whole,
    Pieces {
        /// The first three are the corners.
        places: Vec<DVec2>,
        triangles: Vec<[u32; 3]>,
    },
}

impl Cut {
    pub fn all_or_nothing(solid: bool) -> Self {
        let (places, triangles) = Default::default();
        if solid {
            Self::Whole
        } else {
            Self::Pieces { places, triangles }
        }
    }

    /// How many more triangles it makes of one.
    pub fn added(&self) -> usize {
        match self {
            Self::Whole => 0,
            Self::Pieces { triangles, .. } => triangles.len().saturating_sub(1),
        }
    }

    /// Keeps the part where a value, which is linear between the corners, is not negative.
    pub fn linear(values: [f64; 3]) -> Self {
        let solid = values.map(|value| value >= 0.0);
        if solid == [solid[0]; 3] {
            return Self::all_or_nothing(solid[0]);
        }
        let (mut places, mut ring) = (CORNERS.to_vec(), Vec::new());
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let (a, b) = (values[from], values[to]);
            ring.extend(solid[from].then_some(from as u32));
            if a * b < 0.0 {
                ring.push(places.len() as u32);
                places.push(rounded(CORNERS[from].lerp(CORNERS[to], a / (a - b))));
            }
        }
        let fan = (2..ring.len()).map(|k| [ring[0], ring[k - 1], ring[k]]);
        let triangles = fan.collect();
        Self::Pieces { places, triangles }
    }

    /// `borders` have what is solid on their first side, and may be moved by `tolerance`. If none
    /// passes through the triangle, the answer is `None`.
    pub fn along(corners: [DVec2; 3], borders: &[Vec<Point>], tolerance: f64) -> Option<Self> {
        let frame = DMat2::from_cols(corners[1] - corners[0], corners[2] - corners[0]);
        let inverse = frame.inverse();
        let place = |point: Point| inverse * (DVec2::new(point.x, point.y) - corners[0]);
        let mut runs = Vec::new();
        borders.iter().for_each(|line| clip(line, place, &mut runs));
        if frame.determinant() < 0.0 {
            runs.iter_mut().for_each(|run| run.reverse());
        }
        let simple = |run: &[Point], tolerance: f64| {
            let kept = simplified(run, tolerance).into_iter();
            let mut places = Vec::from_iter(kept.map(|point| rounded(place(point))));
            places.dedup();
            // A speck keeps its shape, and does not fold into a line.
            if places.len() < 4 && places.first() == places.last() {
                places = run.iter().map(|&point| rounded(place(point))).collect();
            }
            places
        };
        // Simplified borders may cross, and those that are left as they were traced do not.
        let mut simplest = Vec::from_iter(runs.iter().map(|it| simple(it, tolerance)));
        for (finer, is_last) in [
            (tolerance / 3.0, false),
            (AS_TRACED, false),
            (AS_TRACED, true),
        ] {
            let (cut, crossings) = triangulate(&simplest);
            if crossings.is_empty() {
                return cut;
            }
            let is_among = |places: &[DVec2]| {
                let [low, high] = [DVec2::min, DVec2::max]
                    .map(|pick| places.iter().copied().fold(places[0], pick));
                crossings
                    .iter()
                    .any(|&[a, b]| (a.min(b).cmple(high) & a.max(b).cmpge(low)).all())
            };
            for (places, run) in simplest.iter_mut().zip(&runs) {
                if is_last || crossings.len() > MANY || is_among(places) {
                    *places = simple(run, finer);
                }
            }
        }
        triangulate(&simplest).0
    }
}

const CORNERS: [DVec2; 3] = [DVec2::ZERO, DVec2::X, DVec2::Y];

/// The points of a border between labels 1 and 0, with 1 on the first side, and a loop's first
/// point repeated.
pub(super) fn directed(mut border: Border) -> Vec<Point> {
    if border.sides[0] == 0 {
        border.points.reverse();
    }
    if border.closed {
        border.points.push(border.points[0]);
    }
    border.points
}

fn rounded(place: DVec2) -> DVec2 {
    let near_side = 1.0 - place.x - place.y < 1.0 / GRID;
    let place = (place.clamp(DVec2::ZERO, DVec2::ONE) * GRID).round() / GRID;
    let most = 1.0 - place.x;
    place.with_y(if near_side { most } else { place.y.min(most) })
}

/// Adds the stretches of a line that lie inside the triangle.
fn clip(line: &[Point], place: impl Fn(Point) -> DVec2, runs: &mut Vec<Vec<Point>>) {
    let weights = |point| {
        let place = place(point);
        [1.0 - place.x - place.y, place.x, place.y]
    };
    let mut runs_on = false;
    for pair in line.windows(2) {
        let (mut from, mut to) = (0.0_f64, 1.0_f64);
        for (a, b) in weights(pair[0]).into_iter().zip(weights(pair[1])) {
            match (a < 0.0, b < 0.0) {
                (true, true) => to = -1.0,
                (true, false) => from = from.max(a / (a - b)),
                (false, true) => to = to.min(a / (a - b)),
                (false, false) => {}
            }
        }
        if from < to {
            let end = pair[0].lerp(pair[1], to);
            match runs.last_mut() {
                Some(run) if runs_on => run.push(end),
                _ => runs.push(vec![pair[0].lerp(pair[1], from), end]),
            }
        }
        runs_on = from < to && to == 1.0;
    }
}

/// The solid side of the runs, unless there is no run, and the steps that crossed an earlier one.
fn triangulate(runs: &[Vec<DVec2>]) -> (Option<Cut>, Vec<[DVec2; 2]>) {
    if runs.is_empty() {
        return (None, Vec::new());
    }
    let mut mesh = Delaunay::new();
    let mut insert = |places: &[DVec2]| -> Vec<_> {
        let each = places.iter().map(|it| mesh.insert(Point2::new(it.x, it.y)));
        each.flatten().collect()
    };
    insert(&CORNERS);
    let runs: Vec<_> = runs.iter().map(|run| insert(run)).collect();
    let (mut edges, mut crossings) = (Vec::new(), Vec::new());
    let place = |it: Point2<f64>| DVec2::new(it.x, it.y);
    for pair in runs.iter().flat_map(|run| run.windows(2)) {
        let added = mesh.try_add_constraint(pair[0], pair[1]);
        if added.is_empty() && pair[0] != pair[1] {
            crossings.push([0, 1].map(|end| place(mesh.vertex(pair[end]).position())));
        }
        edges.extend(added);
    }

    // Each region between the borders goes by the vote of those round it, by their length.
    let mut votes = vec![0.0; mesh.num_all_faces()];
    for edge in edges.iter().map(|&edge| mesh.directed_edge(edge)) {
        votes[edge.face().index()] += edge.length_2().sqrt();
        votes[edge.rev().face().index()] -= edge.length_2().sqrt();
    }
    let (mut reached, mut triangles) = (vec![false; votes.len()], Vec::new());
    for start in mesh.inner_faces() {
        let region = flood(vec![start], &mut reached);
        if region.iter().map(|face| votes[face.index()]).sum::<f64>() > 0.0 {
            let corners = region.iter().map(|face| face.vertices());
            triangles.extend(corners.map(|corners| corners.map(|it| it.index() as u32)));
        }
    }
    let places = mesh.vertices().map(|it| place(it.position())).collect();
    let cut = (!edges.is_empty()).then_some(Cut::Pieces { places, triangles });
    (cut, crossings)
}

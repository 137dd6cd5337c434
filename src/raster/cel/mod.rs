//! Cel colours that follow a texture or vertex colours: flat regions, traced from the buffer.

mod labels;
mod palette;

use glam::{Vec2, Vec4};
use kurbo::Rect;

use super::Buffer;
use super::grid::as_place;
use crate::base::geom::{Border, Joints, Point, borders, relax, simplified};
use labels::{OTHER, OVERHANG, Window};
use palette::apart;

pub(crate) use palette::{Palette, Run, Swatch, goes_by_faces};

/// In samples: how far a border may be moved to smooth it, along a sharp edge and in a soft blend.
const SLACK: [f64; 2] = [0.35, 2.5];
const SMOOTHING: usize = 40;
/// The change from one sample to the next at which a border has half of that range.
const SOFT: f64 = 0.012;
/// In samples.
const TOLERANCE: f64 = 0.12;

/// What a painted material shows on one object, or on all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Painted {
    pub object: Option<u32>,
    pub material: u32,
}

/// For each colour, rings to fill by the even-odd rule. Together they cover `within` with no gap,
/// since neighbours share their borders point for point.
pub(crate) fn regions(
    buffer: &Buffer,
    painted: Painted,
    palette: &Palette,
    within: Rect,
) -> Vec<(Swatch, Vec<Vec<Point>>)> {
    let (grid, paint) = (&buffer.raster.grid, buffer.paint());
    let (first, last) = (
        grid.nearest(within.origin()),
        grid.nearest(Point::new(within.x1, within.y1)),
    );
    let rim = OVERHANG + 2;
    let (width, height) = (
        last.0 - first.0 + 1 + 2 * rim,
        last.1 - first.1 + 1 + 2 * rim,
    );
    let mut window = Window {
        width,
        colors: vec![Vec4::ZERO; width * height],
        labels: vec![OTHER; width * height],
    };
    let ids = buffer.raster.ids(painted.object);
    for y in first.1..=last.1 {
        for x in first.0..=last.0 {
            let (spot, index) = (
                paint.spots.get(x, y),
                (y - first.1 + rim) * width + x - first.0 + rim,
            );
            if spot.material == painted.material + 1
                && buffer.raster.id(x, y).is_some_and(|id| ids.contains(&id))
            {
                window.colors[index] = paint.colors.get(x, y);
                window.labels[index] = spot.blur[0].min(OTHER - 1);
            }
        }
    }
    window.label(palette);
    let labels = window.overhanging();

    let is_seen = |index: usize| window.labels[index] != OTHER;
    let crossing = |from: usize, to: usize| {
        let [a, b] = [from, to].map(|index| palette.colors[usize::from(labels[index])]);
        let [here, there] =
            [from, to].map(|it| apart(window.colors[it], b) - apart(window.colors[it], a));
        match is_seen(from) && is_seen(to) && here > there {
            true => f64::from(here / (here - there)).clamp(0.05, 0.95),
            false => 0.5,
        }
    };
    let slack = |at: &Point| {
        let index = at.y as usize * width + at.x as usize;
        let change = |to: usize| match is_seen(index) && is_seen(to) {
            true => window.colors[index].distance(window.colors[to]),
            false => 1.0,
        };
        let change = f64::from(change(index + 1).max(change(index + width)));
        SLACK[0] + (SLACK[1] - SLACK[0]) / (1.0 + (change / SOFT).powi(2))
    };
    let corner = Vec2::new(first.0 as f32, first.1 as f32) - rim as f32;
    let mut borders = borders(&labels, width, crossing);
    for Border { points, closed, .. } in &mut borders {
        let slacks: Vec<_> = points.iter().map(slack).collect();
        let rounds = SMOOTHING.min(points.len() / 5);
        relax(points, *closed, rounds, |k| slacks[k]);
        points.extend(points.first().copied().filter(|_| *closed));
        let on_page = |at: Point| grid.on_page(corner + as_place(at));
        *points = Vec::from_iter(simplified(points, TOLERANCE).into_iter().map(on_page));
    }

    let far = corner + Vec2::new(width as f32, height as f32);
    let covered = Rect::from_points(grid.on_page(corner), grid.on_page(far));
    let Rect { x0, y0, x1, y1 } = within.inflate(1.0, 1.0).union(covered);
    let mut outside = Some(
        [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
            .map(Point::from)
            .into(),
    );
    let region = |label: u8| {
        let mut rings = rings(&borders, label);
        rings.extend(outside.take());
        (!rings.is_empty()).then(|| (palette.swatch(label), rings))
    };
    (0..palette.colors.len() as u8).filter_map(region).collect()
}

/// Joins the borders of one label end to end.
fn rings(borders: &[Border], label: u8) -> Vec<Vec<Point>> {
    let key = |point: Point| [point.x.to_bits(), point.y.to_bits()];
    let mut pieces = Vec::new();
    for border in borders.iter().filter(|it| it.sides.contains(&label)) {
        let mut points = border.points.clone();
        if border.sides[0] != label {
            points.reverse();
        }
        pieces.push(points);
    }
    let ends = |piece: &Vec<Point>| [piece[0], piece[piece.len() - 1]].map(key);
    let mut rings = Vec::<Vec<Point>>::new();
    Joints::head_to_tail(&Vec::from_iter(pieces.iter().map(ends))).chains(|entries, _| {
        rings.push(
            entries
                .iter()
                .flat_map(|end| &pieces[end / 2][1..])
                .copied()
                .collect(),
        )
    });
    rings.retain(|ring| ring.len() > 2);
    rings
}

//! The `texture` layer: edges of paint, painted lines, and the grooves of normal maps.
//!
//! Crests are found on the page, so a texture is drawn at the size that it is seen at. They are
//! linked into chains, thin things are drawn along their middles, and what stands out is kept.

mod choose;
mod crests;
mod shapes;
mod thin;

use glam::Vec2;

use super::Buffer;
use super::crest::{Crest, Crests, Line, Pen, Sheet, link};
use super::paint::uv_at;
use crate::base::geom::Image;
use crate::base::order::sort_by_value;
use crate::base::parallel;
use choose::{Kind, Mark, Source};

/// A crest is the texture's own if the surface carries on for so many samples to each side.
const CARRIES_ON: f32 = 2.0;
/// The surface breaks where its depth bends by more than so many samples over that reach.
const BREAK: f32 = 8.0;
/// An edge within so many samples of a letter is that letter's.
const LETTER_REACH: usize = 2;
/// Texture coordinates that differ by a whole number to within this are the same place.
const WRAPS: f32 = 0.05;

/// `is_filled` if `fill` paints the textures.
pub fn lines(buffer: &Buffer, detail: f32, is_filled: bool, sheet: &mut Sheet) -> Vec<Line> {
    let (paint, grid) = (buffer.paint(), &buffer.raster.grid);
    let size = grid.size();
    let painted = || {
        let (edges, (holes, letters)) = parallel::join(
            || crests::edges(paint, detail),
            || small_shapes(buffer, detail),
        );
        let mut lettered = Image::new(grid.width, grid.height);
        for &at in letters.iter().flat_map(|it| &it.points) {
            lettered.stamp(at, LETTER_REACH, true);
        }
        let is_own =
            |it: &Crest| !lettered.nearest(it.at) && is_within_surface(buffer, it.at, it.normal);
        let edges = Crests::new(kept(edges, is_own), size);
        let mut marks = choose::marks(&edges, thin::chains(&edges), &holes, Source::Paint);
        marks.extend(
            letters
                .into_iter()
                .chain(holes.iter().map(|hole| hole.mark())),
        );
        // Where `fill` paints such small things, lines round them would only blot them.
        marks.retain(|it| !(is_filled && matches!(it.kind, Kind::Letter | Kind::Dot)));
        marks.extend(soft_edges(buffer, detail));
        marks
    };
    let grooves = || {
        let is_own = |it: &Crest| is_within_surface(buffer, it.at, it.normal);
        let hollows = Crests::new(kept(crests::hollows(paint, detail), is_own), size);
        choose::marks(&hollows, thin::chains(&hollows), &[], Source::Relief)
    };
    let (painted, grooves) = parallel::join(
        || paint.has_paint.then(painted),
        || paint.has_relief.then(grooves),
    );
    let mut marks: Vec<_> = painted.into_iter().chain(grooves).flatten().collect();
    sort_by_value(&mut marks, |mark| -mark.weight);
    marks
        .into_iter()
        .flat_map(|mark| lay(mark, sheet))
        .collect()
}

fn lay(
    Mark {
        points,
        closed,
        kind,
        ..
    }: Mark,
    sheet: &mut Sheet,
) -> Vec<Line> {
    let pen = |clearance, slack, smoothing| Pen {
        clearance,
        slack,
        smoothing,
        run_on: 5.0,
    };
    let meets = [false; 2];
    let lines = match kind {
        Kind::Edge => sheet.fit(&points, closed, pen(4.5, 0.45, 2.8)),
        Kind::Line(width) => sheet.fit(&points, closed, pen(4.5 + width / 2.0, 0.45, 2.8)),
        // It is broad, and often follows an edge.
        Kind::Groove(width) => sheet.fit(&points, closed, pen(8.0 + width / 2.0, 0.9, 2.8)),
        Kind::Soft => sheet.fit(&points, closed, pen(9.0, 4.0, 9.0)),
        Kind::Dot if sheet.is_inked(points[0], 3) => return Vec::new(),
        Kind::Dot => {
            return vec![Line {
                points,
                closed,
                meets,
            }];
        }
        Kind::Letter => vec![Line {
            points,
            closed,
            meets,
        }],
    };
    lines
        .iter()
        .for_each(|line| sheet.add(&line.points, line.closed));
    lines
}

fn kept(crests: Vec<Crest>, keep: impl Fn(&Crest) -> bool + Sync) -> Vec<Crest> {
    parallel::gather(crests.len(), 1024, |k| Some(crests[k]).filter(&keep))
}

/// The holes of grilles, and the outlines of letters.
fn small_shapes(buffer: &Buffer, detail: f32) -> (Vec<choose::Hole>, Vec<Mark>) {
    let mut shapes = shapes::find(buffer.paint(), detail);
    shapes.retain(|shape| {
        let is_own = |step: &[Vec2]| {
            let normal = (step[1] - step[0]).perp().normalize_or_zero();
            buffer.raster.grid.holds(step[0]) && is_within_surface(buffer, step[0], normal * 0.6)
        };
        shape.points.chunks_exact(2).all(is_own)
    });
    let holes = choose::holes(shapes.iter().map(|it| (it.points.iter().copied(), true)));
    let others = shapes.into_iter().zip(&holes).filter(|it| it.1.is_none());
    let letter = |shape: shapes::Shape| Mark {
        weight: f32::MAX,
        points: shape.points,
        closed: true,
        kind: Kind::Letter,
    };
    let letters = shapes::lettering(others.map(|it| it.0).collect());
    (
        holes.into_iter().flatten().collect(),
        letters.into_iter().map(letter).collect(),
    )
}

/// Long edges between two hues that are painted too softly to be seen close up, as a rind is.
fn soft_edges(buffer: &Buffer, detail: f32) -> Vec<Mark> {
    let hues = crests::hues(buffer.paint());
    let is_own = |it: &Crest| {
        let at = crests::from_hues(it.at);
        buffer.raster.grid.holds(at)
            && is_within_surface(buffer, at, it.normal * (crests::HUE_STEP - 1) as f32)
    };
    let edges = kept(crests::edges(&hues, detail), is_own);
    let edges = Crests::new(edges, [hues.spots.width, hues.spots.height]);
    let chains = link(&edges, vec![false; edges.all.len()], thin::FADED);
    let mut marks = choose::marks(&edges, chains, &[], Source::Hue);
    let points = marks.iter_mut().flat_map(|mark| &mut mark.points);
    points.for_each(|at| *at = crests::from_hues(*at));
    marks
}

/// Whether one surface with one material lies on both sides of a crest, and its texture does not
/// end and start again there.
fn is_within_surface(buffer: &Buffer, at: Vec2, normal: Vec2) -> bool {
    let (raster, spots) = (&buffer.raster, &buffer.paint().spots);
    let (middle, arm) = (at.round(), (normal * CARRIES_ON).round());
    let places = [middle - arm, middle, middle + arm];
    let material = |at: Vec2| spots.get(at.x as usize, at.y as usize).material;
    let samples = places.map(|at| raster.seen_at(raster.grid.on_page(at)));
    let [Some(before), Some(here), Some(after)] = samples else {
        return false;
    };
    if before.id == after.id && here.id == after.id {
        return true;
    }
    let bend = (before.depth + after.depth - 2.0 * here.depth).abs();
    let wraps = || {
        let from = uv_at(raster, buffer.shaders, before.id, middle)?;
        let jump = uv_at(raster, buffer.shaders, after.id, middle)? - from;
        let is_at_rim = ((from - from.round()).abs() * jump.round().abs()).max_element() < WRAPS;
        Some(is_at_rim && jump.round() != Vec2::ZERO && jump.abs_diff_eq(jump.round(), WRAPS))
    };
    places.iter().all(|&at| material(at) == material(middle))
        && bend < BREAK * normal.length().max(1.0) * raster.grid.sample_size(here.depth)
        && wraps() != Some(true)
}

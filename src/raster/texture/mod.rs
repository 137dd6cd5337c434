//! The `texture` layer: edges of paint, painted lines, and the grooves of normal maps.
//!
//! Crests are found on the page, so a texture is drawn at the size that it is seen at. They are
//! linked into chains, thin things are drawn along their middles, and what stands out from its own
//! surroundings is kept. Where the grain is too loud for that, a coarser image is tried.

mod choose;
mod crests;
mod grille;
mod shapes;
mod thin;

use glam::Vec2;

use super::Buffer;
use super::crest::{Chain, Crest, Crests, Line, Pen, Sheet};
use super::paint::{Paint, uv_at};
use crate::base::geom::Image;
use crate::base::order::sort_by_value;
use crate::base::parallel;
use choose::{Kind, Mark};

/// A crest is the texture's own if the surface carries on for so many samples to each side.
const CARRIES_ON: f32 = 2.0;
/// The surface breaks where its depth bends by more than so many samples over that reach.
const BREAK: f32 = 8.0;
/// An edge within so many samples of a letter is that letter's, and so for a hole of a grille.
const LETTER_REACH: usize = 2;
const HOLE_REACH: usize = 7;
/// Within this reach of a hole, so is one that bends by so many radians to a sample.
const GRILLE_REACH: usize = 15;
const LACE: f32 = 0.06;
/// The stress of a hole's dot for each sample of its width, and the most.
const DOT: (f32, f32) = (0.55, 3.2);
/// So many images are searched, each half as fine, where the last had more unrest than this.
const LEVELS: usize = 3;
const RESTLESS: f32 = 0.5;
/// In its own samples: a shorter mark in a coarser image is some finer thing, blurred.
const BROAD: f32 = 24.0;
/// Texture coordinates that differ by a whole number to within this are the same place.
const WRAPS: f32 = 0.05;

/// Each with its stress. `is_filled` if `fill` paints the textures.
pub fn lines(
    buffer: &Buffer,
    detail: f32,
    is_filled: bool,
    sheet: &mut Sheet,
) -> Vec<(Line, Vec<f32>)> {
    let paint = buffer.paint();
    let (painted, grooves) = parallel::join(
        || paint.has_paint.then(|| painted(buffer, detail)),
        || paint.has_relief.then(|| grooves(buffer, detail)),
    );
    let mut marks: Vec<_> = painted.into_iter().chain(grooves).flatten().collect();
    // Where `fill` paints such small things, lines round them would only blot them.
    marks.retain(|it| !(is_filled && matches!(it.kind, Kind::Letter | Kind::Dot(_))));
    sort_by_value(&mut marks, |mark| -mark.weight);
    let stressed = |mark: Mark| {
        let stress = match mark.kind {
            Kind::Dot(width) => vec![(DOT.0 * width).clamp(1.0, DOT.1); 2],
            _ => Vec::new(),
        };
        lay(mark, sheet)
            .into_iter()
            .map(move |line| (line, stress.clone()))
    };
    marks.into_iter().flat_map(stressed).collect()
}

fn painted(buffer: &Buffer, detail: f32) -> Vec<Mark> {
    let fine = buffer.raster.grid;
    let ((mut edges, mut unrest), mut marks) = parallel::join(
        || crests::edges(buffer.paint(), detail),
        || small_shapes(buffer, detail),
    );
    let mut taken = Image::new(fine.width, fine.height);
    let mut grilles = taken.clone();
    for mark in &marks {
        let reach = if matches!(mark.kind, Kind::Dot(_)) {
            HOLE_REACH
        } else {
            LETTER_REACH
        };
        mark.points
            .iter()
            .for_each(|&at| taken.stamp(at, reach, true));
        if let Kind::Dot(_) = mark.kind {
            grilles.stamp(mark.points[0], GRILLE_REACH, true);
        }
    }
    let (mut grid, mut coarse) = (fine, None::<Paint>);
    for level in 1..=LEVELS {
        let (scale, place) = ((grid.pitch / fine.pitch) as f32, |at| {
            fine.place(grid.on_page(at))
        });
        let is_own = |it: &Crest| {
            let at = place(it.at);
            fine.holds(at) && !taken.nearest(at) && is_within_surface(buffer, at, it.normal * scale)
        };
        let mut chains = thin::chains(&Crests::new(kept(edges, is_own), grid.size()));
        // The holes that a grille's rim cuts in half would make lace of it.
        let is_lace = |it: &Chain| {
            let beside = it.crests.iter().filter(|it| grilles.nearest(place(it.at)));
            let bends = it
                .crests
                .windows(2)
                .map(|it| it[0].normal.perp_dot(it[1].normal).abs());
            2 * beside.count() > it.crests.len() && bends.sum::<f32>() > LACE * it.length()
        };
        chains.retain(|it| (level == 1 || it.length() > BROAD) && !is_lace(it));
        marks.extend(
            chains
                .into_iter()
                .filter_map(|it| choose::mark(it, Kind::Paint))
                .map(|mark| Mark {
                    points: mark.points.into_iter().map(place).collect(),
                    scale,
                    ..mark
                }),
        );
        if level == LEVELS || unrest.most() < RESTLESS {
            break;
        }
        let (finer, loud) = (
            std::mem::replace(&mut grid, fine.coarser(1 << level)),
            unrest,
        );
        let paint = coarse.insert(crests::halved(
            coarse.as_ref().unwrap_or(buffer.paint()),
            &grid,
        ));
        (edges, unrest) = crests::edges(paint, detail);
        edges.retain(|it| loud.at(finer.place(grid.on_page(it.at))) > RESTLESS);
    }
    marks
}

fn grooves(buffer: &Buffer, detail: f32) -> Vec<Mark> {
    let is_own = |it: &Crest| is_within_surface(buffer, it.at, it.normal);
    let hollows = kept(crests::hollows(buffer.paint(), detail), is_own);
    let chains = thin::chains(&Crests::new(hollows, buffer.raster.grid.size()));
    let holes = grille::holes(
        chains
            .iter()
            .map(|it| (it.crests.iter().map(|it| it.at), it.closed)),
    );
    let each = chains.into_iter().zip(holes);
    each.filter_map(|(chain, hole)| hole.or_else(|| choose::mark(chain, Kind::Groove)))
        .collect()
}

fn lay(mark: Mark, sheet: &mut Sheet) -> Vec<Line> {
    let Mark {
        points,
        closed,
        scale,
        ..
    } = mark;
    let pen = |clearance: f32, slack: f32| Pen {
        clearance: clearance * scale.sqrt(),
        slack: slack * scale,
        smoothing: 2.8 * scale,
        run_on: 5.0 * scale.sqrt(),
    };
    let meets = [0.0; 2];
    let lines = match mark.kind {
        Kind::Paint(width) => sheet.fit(&points, closed, pen(4.5 + width / 2.0, 0.45)),
        // It is broad, and often follows an edge.
        Kind::Groove(width) => sheet.fit(&points, closed, pen(8.0 + width / 2.0, 0.9)),
        Kind::Dot(_) if sheet.is_inked(points[0], 3) => Vec::new(),
        Kind::Blot => Vec::new(),
        Kind::Dot(_) | Kind::Letter => vec![Line {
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
fn small_shapes(buffer: &Buffer, detail: f32) -> Vec<Mark> {
    let mut shapes = shapes::find(buffer.paint(), detail);
    shapes.retain(|shape| {
        let is_own = |step: &[Vec2]| {
            let normal = (step[1] - step[0]).perp().normalize_or_zero();
            buffer.raster.grid.holds(step[0]) && is_within_surface(buffer, step[0], normal * 0.6)
        };
        shape.points.chunks_exact(2).all(is_own)
    });
    let holes = grille::holes(shapes.iter().map(|it| (it.points.iter().copied(), true)));
    let others = shapes.into_iter().zip(&holes).filter(|it| it.1.is_none());
    let letter = |(shape, is_legible): (shapes::Shape, bool)| Mark {
        weight: f32::MAX,
        points: shape.points,
        closed: true,
        kind: if is_legible { Kind::Letter } else { Kind::Blot },
        scale: 1.0,
    };
    let letters = shapes::lettering(others.map(|it| it.0).collect());
    holes
        .into_iter()
        .flatten()
        .chain(letters.into_iter().map(letter))
        .collect()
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

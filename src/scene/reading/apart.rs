//! Tells a face from a facet. Any flat lies in a plane, and any band of a turned form on a cone; it is
//! a face only if it *stands apart* from what it is softly joined to.

use glam::Vec3A;

use super::facets::{ALIKE, BATCH, Facets, Walk};
use super::flats::{NONE, Piece, Region, sift};
use super::joints::{SHARP, WIDER};
use super::shape::Kind;
use crate::base::geom::tolerance::{COPLANAR, MOST_SAG};
use crate::base::geom::triangle;
use crate::base::order::sort_by_value;
use crate::scene::surface::{Edge, Sides};

/// Beside a slight edge a face is this many times as wide. A spline is all but flat where it turns back.
const FAR_WIDER: f64 = 4.0;
/// The share of its soft rim along which it stands apart.
const MOSTLY: f64 = 0.8;
/// In radians: the first edge of a fillet turns by at least this, as in a right angle of 180 steps.
const FINEST: f32 = 0.004;
/// A fillet settles a chamfer, and that a corner; a longer chain only spreads a mistake.
const ROUNDS: usize = 4;
/// In a region of so many facets, a plane that has few is far larger than most.
const FINE: usize = 1 << 17;
/// The most edges of a rim that are asked.
const ASKED: f64 = 48.0;

/// Whether a plane could start from a facet. On a smooth form few are, which keeps it quick to read.
/// A facet that is smooth all round must be larger than the `least` to stand out.
fn is_promising(facets: &Facets, soft: &Sides, facet: u32, least: f32) -> bool {
    if soft.has_all(facet) && least > 0.0 && squared_area(facets, facet) < least {
        // Nearly all of a fine mesh goes this way, which asks no neighbour unless it must.
        return Edge::all(facet).into_iter().all(|it| facets.is_level(it));
    }
    let (sides, normal) = (Edge::all(facet), facets.normal(facet));
    let bend = |k: usize| {
        normal.distance_squared(facets.normal(facets.beyond(sides[k])) * facets.winding(sides[k]))
    };
    let bends = [bend(0), bend(1), bend(2)];
    let level = (0..3)
        .filter(|&k| soft.has(sides[k]) && bends[k] < COPLANAR * COPLANAR)
        .count();
    if level == 0 || !soft.has_all(facet) {
        return level > 0 || soft.0[facet as usize].count_ones() < 2;
    }
    let area = |facet: u32| squared_area(facets, facet);
    let (own, sag) = (
        area(facet),
        (MOST_SAG * facets.size) as f32 * facets.surface.to_unit,
    );
    let is_odd = |k: usize| {
        bends[k] > FINEST * FINEST
            && (own > 4.0 * area(facets.beyond(sides[k])) || own.sqrt() * bends[k] > sag * sag)
    };
    level == 3 || (0..3).any(is_odd)
}

/// Four times that, with the mesh at about unit size.
#[inline]
fn squared_area(facets: &Facets, facet: u32) -> f32 {
    let ([a, b, c], to_unit) = (facets.surface.corners(facet), facets.surface.to_unit);
    ((b - a) * to_unit)
        .cross((c - a) * to_unit)
        .length_squared()
}

/// Finds the planes, and settles which pieces are faces.
pub(super) fn settle(region: &mut Region) {
    let some = region.all.iter().step_by(BATCH);
    let sum: f32 = some.map(|&it| squared_area(region.facets, it).sqrt()).sum();
    let least = if region.all.len() < FINE {
        0.0
    } else {
        (2.0 * sum * BATCH as f32 / region.all.len() as f32).powi(2)
    };
    let promising = sift(region.all, |facet| {
        region.piece_of(facet) == NONE
            && is_promising(region.facets, region.ground.soft, facet, least)
    });
    region.start_search();
    let mut seeds = Vec::new();
    for facet in promising {
        let flat = region.flat_of(facet);
        seeds.extend((region.flat(flat).piece == NONE && region.visit(flat)).then_some(flat));
    }
    sort_by_value(&mut seeds, |&flat| -region.flat(flat).area);
    for seed in seeds {
        if region.flat(seed).piece == NONE {
            spread_plane(region, seed);
        }
    }
    // Each piece that is found to be a face may settle those beside it, in the next round.
    let (mut doubted, mut rim) = (Vec::from_iter(0..region.pieces.len() as u32), Vec::new());
    for _ in 0..ROUNDS {
        for piece in std::mem::take(&mut doubted) {
            if region.pieces[piece as usize].is_sure {
                continue;
            }
            soft_rim(region, piece, &mut rim);
            if stands_apart(region, piece, &rim) {
                region.pieces[piece as usize].is_sure = true;
                doubted.extend(rim.iter().map(|&(_, flat)| match region.flat(flat).piece {
                    NONE => region.add_plane(vec![flat], false),
                    known => known,
                }));
            }
        }
        doubted.sort_unstable();
        doubted.dedup();
    }
    // Triangles are faces of a polyhedron, but not the largest few of a free form.
    let sure = region.pieces.iter().filter(|it| it.is_sure);
    let triangles = sure.clone().filter(|it| is_triangle(region, it)).count();
    let claimed: usize = sure
        .flat_map(|it| &it.flats)
        .map(|&it| region.flat(it).len())
        .sum();
    let is_free = 4 * region.all.len().saturating_sub(claimed) > triangles;
    for piece in 0..region.pieces.len() as u32 {
        let own = &region.pieces[piece as usize];
        if !own.is_sure || is_free && is_triangle(region, own) {
            region.dissolve(piece);
        }
    }
}

/// Takes in the flats that only a stray vertex, or a careless hand, keeps out of a plane.
fn spread_plane(region: &mut Region, seed: u32) {
    let (facets, normal) = (region.facets, region.normal(seed));
    let origin = facets.corners(region.flat(seed).anchor)[0];
    let is_warped = region.flat(seed).len() <= 2;
    let (mut flats, mut rim, mut done) = (vec![seed], Vec::new(), 0);
    region.start_search();
    region.visit(seed);
    while let Some(&flat) = flats.get(done) {
        rim.clear();
        region.rim(flat, &mut rim);
        for &(_, other) in &rim {
            if region.flat(other).piece == NONE && region.visit(other) {
                let mut corners = region
                    .members(other)
                    .iter()
                    .flat_map(|&it| facets.corners(it));
                let is_in = is_warped
                    && region.normal(other).cross(normal).length() < COPLANAR.into()
                    || corners
                        .all(|it| (it - origin).dot(normal).abs() <= facets.precision.tolerance);
                flats.extend(is_in.then_some(other));
            }
        }
        done += 1;
    }
    region.add_plane(flats, false);
}

fn is_triangle(region: &Region, piece: &Piece) -> bool {
    matches!(piece.flats[..], [flat] if region.flat(flat).len() == 1)
}

fn soft_rim(region: &mut Region, piece: u32, rim: &mut Vec<(Edge, u32)>) {
    let (flats, mut own) = (
        std::mem::take(&mut region.pieces[piece as usize].flats),
        Vec::new(),
    );
    rim.clear();
    for &flat in &flats {
        if region.flat(flat).piece == piece {
            region.rim(flat, &mut own);
            rim.extend(own.drain(..).filter(|it| region.flat(it.1).piece != piece));
        }
    }
    region.pieces[piece as usize].flats = flats;
}

fn stands_apart(region: &Region, piece: u32, rim: &[(Edge, u32)]) -> bool {
    let (facets, own) = (region.facets, &region.pieces[piece as usize]);
    // Coarse numbers make terraces of any small facets.
    if own.shape.kind == Kind::Plane
        && !rim.is_empty()
        && own
            .flats
            .iter()
            .all(|&it| facets.is_vague(region.flat(it).anchor))
    {
        return false;
    }
    // A facet has a triangle for each of its soft edges, and no holes or curved rims to need more.
    let is_carved =
        || own.shape.kind == Kind::Plane && region.flat(own.flats[0]).len() > 3 * rim.len() + 2;
    // Nor is a facet ever tangent to the face before it: it leans by half a step.
    let is_tangent = |&(edge, flat): &(Edge, u32)| {
        let other = region
            .pieces
            .get(region.flat(flat).piece as usize)
            .filter(|it| it.is_sure && it.shape.kind != Kind::Plane);
        let normals = |it: &Piece| {
            facets.mates(edge).map(|corner| {
                facets
                    .on_shape(&it.shape, facets.beyond(edge), corner)
                    .as_dvec3()
            })
        };
        other.is_some_and(|it| {
            normals(it)
                .iter()
                .all(|it| it.cross(own.shape.axis).length() < f64::from(FINEST) / 8.0)
        })
    };
    let is_led_into = || {
        own.shape.kind == Kind::Plane
            && region.flat(own.flats[0]).len() > 2
            && rim.iter().take(ASKED as usize).any(is_tangent)
    };
    if !own.shape.kind.is_ruled() || is_carved() || is_led_into() {
        return true;
    }
    let area: f32 = own.flats.iter().map(|&it| region.flat(it).area).sum();
    let area = f64::from(area) / f64::from(facets.surface.to_unit).powi(2);
    let whole: f64 = rim.iter().map(|it| facets.length(it.0)).sum();
    let is_triangle = is_triangle(region, own);
    let (mut all, mut apart, mut due) = (0.0, 0.0, 0.0);
    for &(edge, _) in rim {
        let [from, to] = facets.ends(edge);
        due += from.distance(to);
        if due < whole / ASKED {
            continue;
        }
        let length = std::mem::take(&mut due);
        let place = own.shape.place(from.midpoint(to));
        let ruling = own.shape.axis * place.slope.x - place.outward * place.slope.y;
        if own.shape.kind != Kind::Plane && (to - from).normalize().dot(ruling).abs() > 0.7 {
            continue;
        }
        let is_inside =
            |side| region.ground.soft.has(side) && region.piece_of(facets.beyond(side)) == piece;
        let mut walk = facets.walk(edge, &mut { is_inside });
        walk.width = walk.width.max(area / whole);
        // Each way across a rectangle then counts alike.
        let weight = length * walk.width;
        let is_apart = is_apart(region, piece, edge, walk, is_triangle);
        (all, apart) = (all + weight, apart + if is_apart { weight } else { 0.0 });
    }
    apart >= MOSTLY * all
}

/// Whether an edge of a piece is more than a step of some curve. `own` is the walk across the piece.
fn is_apart(region: &Region, piece: u32, edge: Edge, own: Walk, is_triangle: bool) -> bool {
    let (facets, soft, beyond) = (
        region.facets,
        region.ground.soft,
        region.facets.surface.next(edge),
    );
    let (turn, shape) = (facets.dihedral(edge), &region.pieces[piece as usize].shape);
    let is_shared = facets.shares_normals(edge) == Some(true);
    let slack = facets.slack(region.flat(region.pieces[piece as usize].flats[0]).anchor);
    let other = region.pieces.get(region.piece_of(beyond.face()) as usize);
    if let Some(other) = other.filter(|it| it.is_sure) {
        // Faces meet sharply or are tangent. Anything between is how a facet meets one.
        let ours = facets.on_shape(shape, edge.face(), edge.side());
        let kink = ours.distance(
            facets.on_shape(&other.shape, beyond.face(), facets.mates(edge)[0])
                * facets.winding(edge),
        );
        if kink >= SHARP + 4.0 * slack && (!is_shared || other.shape.kind.is_ruled())
            || kink < turn.abs() / 8.0
            || kink < COPLANAR && shape.kind != other.shape.kind
        {
            return true;
        }
    }

    if turn.abs() < FINEST.max(4.0 * slack) {
        return false;
    }
    let normals = facets
        .given(edge.face())
        .filter(|_| is_shared)
        .zip(facets.given(beyond.face()));
    if let Some((ours, theirs)) = normals {
        let is_own = |(given, end): (Vec3A, _)| {
            let normal = shape.normal(&shape.place(end)).as_vec3a();
            given.cross(normal).length() < turn.abs() / 8.0
        };
        let ends = |normals, side: Edge| {
            triangle::ends(normals, side.side())
                .into_iter()
                .zip(facets.ends(side))
        };
        if ends(ours, edge).chain(ends(theirs, beyond)).all(is_own) {
            return true;
        }
    }
    let other = facets.walk_flat(beyond);
    let onward = |walk: Walk, sign: f32| match walk.exit.is_some_and(|it| soft.has(it)) {
        true => walk.turn * sign / turn,
        false => 0.0,
    };
    let onward = [onward(own, 1.0), onward(other, facets.winding(edge))];
    let is_lone = onward
        .iter()
        .all(|&it| if is_shared { it.abs() } else { it } < ALIKE);
    let is_coarse = own.width * f64::from(turn.abs()) / 8.0 > MOST_SAG * facets.size;
    let reach = 2.0 * triangle::area(facets.corners(beyond.face())) / facets.length(beyond);
    let is_wide = match turn.abs() >= SHARP {
        true => own.width > WIDER * other.width.max(reach),
        // A fillet starts with half a step, and a whole one soon follows.
        false => {
            own.width > FAR_WIDER * facets.onward(beyond, &|it| soft.has(it), 1.5).0.max(reach)
        }
    };
    // On a scan, two triangles all but lie in one plane now and then, and any edge is lone.
    let is_bare = |walk: Walk| walk.exit.is_some_and(|it| !soft.has(it));
    let is_plain = match region.flat(region.known_flat(edge.face())).len() {
        3.. => true,
        len => {
            is_bare(own) && is_bare(other)
                || turn.abs() >= SHARP && (len == 2 || shape.kind != Kind::Plane)
        }
    };
    is_coarse && !is_shared || !is_triangle && (is_wide || is_lone && is_plain)
}

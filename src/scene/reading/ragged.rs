//! The *ragged* creases: steep edges that are an accident of how a scan or a sculpt was meshed. The
//! surface is smooth across them, and a fold says what they were trying to.

use super::face::{Face, Given};
use super::facets::Facets;
use crate::base::geom::{Partition, triangle};
use crate::base::order::{Extremes, sort_by_key};
use crate::scene::surface::{Edge, Sides};

/// A free-form face is *rough* if its creases have this many loose ends, and one for so many edges.
const LOOSE: (u32, u32) = (8, 10);
/// As a share of the square of the mesh's size: a smaller plane in a rough face is more of it.
const ISLAND: f64 = 0.001;
/// As a share of that size: longer edges are those of a coarse model, which means them.
const FINE: f64 = 0.025;
/// An edge carries a *run* on within this cosine (35°).
const STRAIGHT: f64 = 0.82;
/// Even on a rough face a run is an edge if it has so many pieces, this share of the mesh's size, and
/// this cosine (70°) between its sides.
const FIRM: (u32, f64, f64) = (8, 0.1, 0.34);
/// A scan has so many of them, and under this share of facets with sides that differ by this factor.
const MANY: u32 = 30;
const SLENDER: (f64, f64) = (0.1, 3.5);
/// No run goes through a vertex with more creases than this.
const CROWD: usize = 8;

#[derive(Clone, Copy, Default)]
struct Run {
    edges: u32,
    length: f64,
    /// The sum of length times cosine.
    agreement: f64,
    loose_ends: u32,
}

#[derive(Default)]
pub(super) struct Ragged {
    pub edges: Vec<Edge>,
    /// The mean length of those in rough faces, if this is a scan: the finest thing that it shows.
    pub grain: Option<f32>,
}

/// The flats that were taken for planes in a rough face become free-form.
pub(super) fn ragged_edges(
    facets: &Facets,
    sharp: &Sides,
    faces: &mut [Face],
    numbers: &[u32],
) -> Ragged {
    if faces.iter().all(|face| face.shape.is_some()) {
        return Ragged::default();
    }
    let edges = sharp.gather(|edge| facets.leads(edge).then_some(edge));
    let beside =
        |edge: Edge| [edge.face(), facets.beyond(edge)].map(|it| numbers[it as usize] as usize);
    let is_split = |edge: Edge| {
        beside(edge)
            .iter()
            .any(|&it| faces[it].given >= Given::Smooth)
            && facets.shares_normals(edge) == Some(false)
    };
    let is_inner = |edge: Edge| {
        let [a, b] = beside(edge);
        a == b && faces[a].shape.is_none() && !is_split(edge)
    };
    if edges
        .iter()
        .all(|&it| beside(it).iter().all(|&it| faces[it].shape.is_some()))
    {
        return Ragged::default();
    }
    let (groups, loose_ends) = runs(facets, &edges);
    let (mut runs, mut counts) = (vec![Run::default(); edges.len()], vec![[0; 2]; faces.len()]);
    for ((&edge, &group), &loose) in edges.iter().zip(&groups).zip(&loose_ends) {
        let (run, length) = (&mut runs[group as usize], facets.length(edge));
        (run.edges, run.length) = (run.edges + 1, run.length + length);
        run.agreement += length * f64::from(facets.agreement(edge));
        run.loose_ends += loose;
        if is_inner(edge) {
            let [all, ends] = &mut counts[beside(edge)[0]];
            (*all, *ends) = (*all + 1, *ends + loose);
        }
    }
    let mut is_rough = Vec::from_iter(
        counts
            .iter()
            .map(|&[all, ends]| ends >= LOOSE.0.max(all / LOOSE.1)),
    );
    if is_rough.contains(&true) {
        let mut areas = vec![0.0; faces.len()];
        for (facet, &number) in (0..).zip(numbers) {
            if let Some(area) = areas
                .get_mut(number as usize)
                .filter(|it| **it < ISLAND * facets.size.powi(2))
            {
                *area += triangle::area(facets.corners(facet));
            }
        }
        for _ in 0..2 {
            let before = is_rough.clone();
            for [a, b] in edges
                .iter()
                .filter(|&&it| !is_split(it))
                .map(|&it| beside(it))
            {
                for (own, other) in [(a, b), (b, a)] {
                    let is_island =
                        faces[own].shape.is_none() || areas[own] < ISLAND * facets.size.powi(2);
                    is_rough[own] |= before[other] && is_island;
                }
            }
        }
    }
    let is_ragged = |&(&edge, &group): &(&Edge, &u32)| {
        let run = &runs[group as usize];
        let is_firm = run.edges >= FIRM.0
            && run.length > FIRM.1 * facets.size
            && run.agreement < FIRM.2 * run.length;
        let is_shaded = beside(edge)
            .iter()
            .any(|&it| faces[it].shape.is_none() && faces[it].given == Given::Smooth);
        let (is_short, [own, other]) = (run.length < FIRM.1 * facets.size, beside(edge));
        // As on a rounded edge whose facets just pass the angle here and there.
        let is_slight = is_short && own == other && run.agreement > FIRM.2 * run.length;
        let is_loose = match is_split(edge) {
            true => run.loose_ends > 1 && is_short,
            false => run.loose_ends > 0,
        };
        let is_dash = is_shaded && (is_slight || is_loose);
        let is_fine = run.length < FINE * facets.size * f64::from(run.edges);
        !is_firm
            && (is_dash
                || is_fine && beside(edge).iter().all(|&it| is_rough[it]) && !is_split(edge))
    };
    let ragged = Vec::from_iter(edges.iter().zip(&groups).filter(is_ragged).map(|it| *it.0));
    let rough = ragged
        .iter()
        .filter(|&&it| is_rough[beside(it)[0]] && !is_split(it));
    let (count, length) = rough.fold((0, 0.0), |sum, &it| (sum.0 + 1, sum.1 + facets.length(it)));
    for (face, _) in faces.iter_mut().zip(is_rough).filter(|it| it.1) {
        face.shape = None;
    }
    Ragged {
        edges: ragged,
        grain: (count >= MANY && is_even(facets)).then(|| (length / f64::from(count)) as f32),
    }
}

/// Whether its facets are about as long as they are wide. A modeller's follow the form.
fn is_even(facets: &Facets) -> bool {
    let faces = facets.surface.faces();
    let some = (0..faces.len() as u32).step_by((faces.len() / 1000) | 1);
    let some = some.filter(|&it| faces[it as usize].is_used());
    let is_slender = |&facet: &u32| {
        let [a, b, c] = triangle::sides(facets.corners(facet)).map(|[from, to]| from.distance(to));
        a.max(b).max(c) > SLENDER.1 * a.min(b).min(c)
    };
    (some.clone().filter(is_slender).count() as f64) < SLENDER.0 * some.count() as f64
}

/// For each edge, the first of its run, and at how many of its ends no other crease goes on.
fn runs(facets: &Facets, edges: &[Edge]) -> (Vec<u32>, Vec<u32>) {
    let ends =
        |(&edge, index): (&Edge, u32)| [0, 1].map(|end| (facets.vertices(edge)[end], index, end));
    let mut ends = Vec::from_iter(edges.iter().zip(0..).flat_map(ends));
    sort_by_key(&mut ends, |end| end.0);
    let away = |&(_, index, end): &(u32, u32, usize)| {
        let points = facets.ends(edges[index as usize]);
        (points[1 - end] - points[end]).normalize()
    };
    let (mut groups, mut loose) = (Partition::new(edges.len()), vec![0; edges.len()]);
    for here in ends
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|it| it.len() <= CROWD)
    {
        loose[here[0].1 as usize] += u32::from(here.len() == 1);
        for a in here {
            let next = here.iter().least_by(|b| away(a).dot(away(b)));
            if let Some(b) = next.filter(|b| away(a).dot(away(b)) < -STRAIGHT) {
                groups.join(a.1, b.1);
            }
        }
    }
    (groups.into_groups(), loose)
}

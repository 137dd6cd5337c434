//! CAD programs write each face as a *patch*: triangles that share indices. So do the islands of a
//! texture, and patches are believed only where they agree with the faces that the vertices show.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::face::{Face, Given};
use super::facets::Facets;
use crate::base::geom::{Partition, triangle};
use crate::base::parallel;
use crate::scene::surface::Edge;

/// A face is a patch if it has this share of it.
const MOST: f64 = 0.9;
/// The share, by area, of the fitted faces with a soft edge that must be patches.
const AGREED: f64 = 0.7;
/// A patch of CAD has this many triangles on average, at least. A facet has one or two.
const LEAST_TRIANGLES: usize = 3;

/// Makes one face of each patch, if patches are to be believed, and says whether they are. `joins`
/// are the soft edges between faces.
pub(super) fn follow_patches(
    facets: &Facets,
    joins: &[Edge],
    faces: &mut Vec<Face>,
    numbers: &mut [u32],
) -> bool {
    let geometry = facets.geometry;
    let is_parted = |&edge: &Edge| {
        let theirs = facets.indices(facets.beyond(edge));
        !facets
            .indices(edge.face())
            .iter()
            .any(|it| theirs.contains(it))
    };
    if geometry.normals.is_empty() || !joins.iter().any(is_parted) {
        return false;
    }
    let mut patches = Partition::new(geometry.positions.len());
    for &[a, b, c] in &geometry.triangles {
        patches.join(a, b);
        patches.join(a, c);
    }
    let (patches, mut start) = (patches.into_groups(), 0);
    let patch = |triangle: &[u32; 3]| patches[triangle[0] as usize];
    let runs = geometry.triangles.chunk_by(|a, b| patch(a) == patch(b));
    let runs = Vec::from_iter(runs.map(|run| {
        start += run.len() as u32;
        start - run.len() as u32..start
    }));
    if runs.len() * LEAST_TRIANGLES > geometry.triangles.len() {
        return false;
    }

    let mut is_joined = vec![false; faces.len()];
    for facet in joins
        .iter()
        .flat_map(|&edge| [edge.face(), facets.beyond(edge)])
    {
        is_joined[numbers[facet as usize] as usize] = true;
    }
    let members = |run: &Range<u32>| run.clone().filter_map(|it| facets.surface.face_of(it));
    // The fitted face that each patch is, if any, and the area that votes for patches and against.
    let votes = parallel::gather(runs.len(), 64, |run| {
        let (mut areas, stride) = (BTreeMap::<u32, f64>::new(), (runs[run].len() / 1024) | 1);
        for facet in members(&runs[run]).step_by(stride) {
            *areas.entry(numbers[facet as usize]).or_default() +=
                triangle::area(facets.corners(facet)) * stride as f64;
        }
        let whole: f64 = areas.values().sum();
        areas.retain(|&face, _| faces[face as usize].shape.is_some());
        let own = areas.iter().find(|it| *it.1 > MOST * whole).map(|it| *it.0);
        // Averaged normals show that an artist has been at it.
        let is_true = |face: u32| {
            let mut own = members(&runs[run])
                .filter(|&it| numbers[it as usize] == face)
                .take(4);
            faces[face as usize]
                .shape
                .is_some_and(|shape| own.all(|it| facets.has_own_normals(&shape, it)))
        };
        [(
            own,
            own.is_some_and(is_true),
            areas
                .iter()
                .filter(|it| is_joined[*it.0 as usize])
                .map(|it| it.1)
                .sum::<f64>(),
        )]
    });
    let area = |is_for: bool| {
        votes
            .iter()
            .filter(|it| it.1 == is_for)
            .map(|it| it.2)
            .sum::<f64>()
    };
    if area(true) <= AGREED * (area(true) + area(false)) {
        return false;
    }
    let (found, mut known) = (std::mem::take(faces), HashMap::new());
    for (run, (own, ..)) in runs.iter().zip(votes) {
        let members = Vec::from_iter(members(run));
        if members.is_empty() {
            continue;
        }
        let name = own.ok_or(patch(&geometry.triangles[run.start as usize]));
        let number = *known.entry(name).or_insert_with(|| {
            let free = || Face {
                shape: None,
                sag: 0.0,
                given: Given::of(facets, &members),
            };
            let face = own.map_or_else(free, |it| found[it as usize]);
            let given = if face.given == Given::Smooth {
                Given::True
            } else {
                face.given
            };
            faces.push(Face { given, ..face });
            faces.len() as u32 - 1
        });
        members
            .iter()
            .for_each(|&facet| numbers[facet as usize] = number);
    }
    true
}

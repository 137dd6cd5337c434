//! A spring or a bent wire that a file has as several lengths, each closed at its ends.

use std::collections::{BTreeMap, HashMap};
use std::f64::consts::PI;

use glam::{DAffine3, DVec3};

use super::kinds::stem;
use crate::base::geom::{Extent, Extents, Partition, triangle};
use crate::base::parallel;
use crate::scene::{Mesh, Scene};

/// The share of a wire's surface that may be flat. A bar that is mitred to another has more.
const FLAT: f64 = 0.25;
/// The share of the circle round it that an end fills. The faces of a split bush or a pipe fill less.
const FILLED: f64 = 0.5;
/// The share of their radius by which two ends may differ, in place and in size.
const FIT: f64 = 0.2;
/// In a heap, each end looks at only so many others.
const MOST_SEEN: usize = 16;

#[derive(Clone, Copy)]
struct End {
    centre: DVec3,
    radius: f64,
}

/// Joins lengths that meet end to end, if they have one parent and one name but for a number.
pub(super) fn join(scene: &Scene, solids: &mut Partition) {
    let kin = |index: usize| {
        let node = &scene.nodes[scene.objects[index].node as usize];
        (node.parent, stem(&node.name))
    };
    let (all, mut counts) = (0..scene.objects.len(), HashMap::<_, u32>::new());
    all.clone()
        .for_each(|it| *counts.entry(kin(it)).or_default() += 1);
    let ends = parallel::flat_map(all.filter(|&it| counts[&kin(it)] > 1), |index| {
        let object = &scene.objects[index];
        let own = ends(object.mesh.source(), &object.to_world);
        own.into_iter().map(move |end| (index, end))
    });
    let place = |end: End| Extent::around([end.centre]);
    let places = Extents::new(ends.iter().map(|it| place(it.1)).enumerate());
    for &(index, end) in &ends {
        let slack = FIT * end.radius;
        for near in places.meeting(place(end).grown(slack)).take(MOST_SEEN) {
            let (other, End { radius, .. }) = ends[near];
            if kin(other) == kin(index) && (radius - end.radius).abs() < slack {
                solids.join(index as u32, other as u32);
            }
        }
    }
}

/// The flat faces of a wire that it bends away from. Straight pins may well lie end to end.
fn ends(mesh: &Mesh, to_world: &DAffine3) -> Vec<End> {
    let (read, surface) = (mesh.read(), mesh.surface());
    let facets = (0..).zip(surface.faces()).filter(|it| it.1.is_used());
    let (mut whole, mut flats) = (Weight::default(), BTreeMap::<_, (Weight, Vec<_>)>::new());
    for (facet, _) in facets {
        let corners = triangle::placed(surface.corners(facet), to_world);
        whole.add(corners);
        if read.face(facet).is_plane() {
            let (flat, points) = flats.entry(read.number(facet)).or_default();
            flat.add(corners);
            points.push(corners);
        }
    }
    if flats.values().map(|it| it.0.area).sum::<f64>() > FLAT * whole.area {
        return Vec::new();
    }
    let end = |(flat, facets): (Weight, Vec<[DVec3; 3]>)| {
        let (centre, normal) = (flat.centre(), triangle::normal(facets[0]));
        let reaches = facets.as_flattened().iter().map(|it| it.distance(centre));
        let radius = reaches.fold(0.0, f64::max);
        let is_bent = (whole.centre() - centre).reject_from(normal).length() > radius;
        (is_bent && flat.area > FILLED * PI * radius * radius).then_some(End { centre, radius })
    };
    flats.into_values().filter_map(end).collect()
}

#[derive(Default)]
struct Weight {
    area: f64,
    moment: DVec3,
}

impl Weight {
    fn add(&mut self, corners: [DVec3; 3]) {
        let area = triangle::area(corners);
        self.area += area;
        self.moment += corners.iter().sum::<DVec3>() * area / 3.0;
    }

    fn centre(&self) -> DVec3 {
        self.moment / self.area
    }
}

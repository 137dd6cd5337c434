//! Which bodies of a heap the camera sees at all. In a heap every body meets every other, so the
//! search for intersections has to leave out those that are buried.
//!
//! Whatever is seen lies beside an outline, the frame, or the line where it comes out of something
//! else that is seen.

use super::Observer;
use crate::base::layer::{Layer, Layers};
use crate::trace::edges::{Crossings, clip_lines, mesh_edges};
use crate::visibility::{Batches, Body, Stretch, World};

/// It is a heap if the box of a typical body meets more boxes than this.
const CROWD: usize = 48;
/// Bodies that stand for the typical one.
const SAMPLES: usize = 9;

/// Those `among` the bodies that may be seen.
pub(super) fn bodies_in_sight(observer: &Observer, among: Vec<bool>) -> Vec<bool> {
    let (world, kinds) = (observer.world, Layers::of(&[Layer::Contour, Layer::Border]));
    let mut lines = mesh_edges(world, &observer.query(kinds, None));
    lines.extend(clip_lines(world, observer.camera));
    let mut seen: Vec<bool> = world.bodies.iter().map(Body::lets_sight_through).collect();
    mark(&mut seen, &observer.frame_pass(&observer.frame_lines()));

    let mut unsearched = among.clone();
    loop {
        mark(&mut seen, &observer.visible(&lines));
        if seen.iter().filter(|&&seen| seen).count() > seen.len() / 2 {
            return among;
        }
        let fresh = both(&seen, &unsearched);
        if !fresh.contains(&true) {
            return both(&seen, &among);
        }
        lines =
            Crossings::new(world, &unsearched, fresh, observer.cover()).lines(world, false, None);
        unsearched
            .iter_mut()
            .zip(&seen)
            .for_each(|(unsearched, seen)| *unsearched &= !seen);
    }
}

pub(crate) fn is_heap(World { bodies, .. }: &World) -> bool {
    let neighbours = |body: &Body| {
        let (centre, half) = body.place.extent;
        let meets = |other: &&Body| {
            (other.place.extent.0 - centre)
                .abs()
                .cmple(other.place.extent.1 + half)
                .all()
        };
        bodies.iter().filter(meets).take(CROWD + 1).count()
    };
    let samples = (0..SAMPLES).filter_map(|k| bodies.get(k * bodies.len() / SAMPLES));
    samples.filter(|body| neighbours(body) > CROWD).count() > SAMPLES / 2
}

fn mark(seen: &mut [bool], stretches: &Batches<Stretch>) {
    for stretch in stretches.iter().flatten() {
        let beside = stretch.beside.0.map(|beside| beside.face);
        for face in stretch.line.faces.into_iter().chain(beside) {
            if let Some(seen) = seen.get_mut(face.body as usize) {
                *seen = true;
            }
        }
    }
}

fn both(a: &[bool], b: &[bool]) -> Vec<bool> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

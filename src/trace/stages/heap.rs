//! Which bodies of a heap the camera sees at all. In a heap every body meets every other, so the
//! search for intersections has to leave out those that are buried.
//!
//! Whatever is seen lies beside an outline, the frame, or the line where it comes out of something
//! else that is seen.

use super::{camera_pass, frame_lines, frame_pass};
use crate::edges::{Crossings, EdgeQuery, mesh_edges, clip_lines};
use crate::layer::{Layer, Layers};
use crate::view::Camera;
use crate::visibility::{Batches, Body, Frustum, ViewBvh, Stretch, Want, World};

/// It is a heap if the box of a typical body meets more boxes than this.
const CROWD: usize = 48;
/// Bodies that stand for the typical one.
const SAMPLES: usize = 9;

/// Those `among` the bodies that may be seen. It is all of them, unless they are a heap.
pub(crate) fn bodies_in_sight(world: &World, camera: &Camera, among: Vec<bool>) -> Vec<bool> {
    if !is_heap(&world.bodies) {
        return among;
    }
    let (bvh, frustum) = (ViewBvh::of_camera(world, camera), Frustum::new(camera));
    let query = EdgeQuery {
        kinds: Layers::of(&[Layer::Contour, Layer::Border]),
        frustum: &frustum,
        eye: &bvh.viewpoint,
        light: None,
        creases: None,
    };
    let mut lines = mesh_edges(world, &query);
    lines.extend(clip_lines(world, camera));
    let mut seen: Vec<bool> = world.bodies.iter().map(Body::lets_sight_through).collect();
    mark(
        &mut seen,
        &frame_pass(&bvh, &frame_lines(world, camera)),
    );

    let mut unsearched = among.clone();
    loop {
        mark(
            &mut seen,
            &camera_pass(&bvh, camera, &lines, Want::Beside, Layers::NONE).visible,
        );
        if seen.iter().filter(|&&seen| seen).count() > seen.len() / 2 {
            return among;
        }
        let fresh = both(&seen, &unsearched);
        if !fresh.contains(&true) {
            return both(&seen, &among);
        }
        lines = Crossings::new(world, &unsearched, fresh).lines(world, false, None);
        unsearched
            .iter_mut()
            .zip(&seen)
            .for_each(|(unsearched, seen)| *unsearched &= !seen);
    }
}

fn is_heap(bodies: &[Body]) -> bool {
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
        for face in stretch
            .line
            .faces
            .into_iter()
            .chain(stretch.beside.map(|beside| beside.face))
        {
            if let Some(seen) = seen.get_mut(face.body as usize) {
                *seen = true;
            }
        }
    }
}

fn both(a: &[bool], b: &[bool]) -> Vec<bool> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

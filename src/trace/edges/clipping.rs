//! Where the camera's near and far planes cut faces off. Nothing is inked there, but areas end.

use super::field::zero_line;
use super::from_bodies;
use crate::base::geom::tolerance::CLIP_INSET;
use crate::base::layer::Layers;
use crate::scene::Camera;
use crate::visibility::{Batches, FaceId, Line, World};

pub(crate) fn clip_lines(world: &World, camera: &Camera) -> Batches<Line> {
    let along = |(limit, inward): (f64, f64)| {
        let straddling = |index: u32| {
            let (centre, half) = world.bodies[index as usize].place.extent;
            ((camera.depth(centre) - limit).abs() < camera.back.abs().dot(half)).then_some(())
        };
        from_bodies(world, straddling, |index, (), faces, lines| {
            let body = &world.bodies[index as usize];
            let tolerance = body.place.tolerance;
            let height = |point| (camera.depth(point) - limit) * inward - tolerance * CLIP_INSET;
            for face in faces.filter(|&face| body.surface.faces()[face as usize].is_used()) {
                let corners = body.corners(face);
                lines.extend(zero_line(corners, corners.map(height)).map(|ends| Line {
                    ends,
                    faces: [FaceId {
                        body: index,
                        index: face,
                    }; 2],
                    tolerance: tolerance as f32,
                    kinds: Layers::NONE,
                }));
            }
        })
    };
    [(camera.near, 1.0), (camera.far, -1.0)]
        .into_iter()
        .flat_map(along)
        .collect()
}

//! Where the camera's near and far planes cut faces off. Nothing is inked there, but areas end.

use super::field::zero_line;
use super::from_bodies;
use crate::base::geom::tolerance::CLIP_INSET;
use crate::base::layer::Layers;
use crate::scene::Camera;
use crate::visibility::{Batches, Body, Line, World};

pub(crate) fn clip_lines(world: &World, camera: &Camera) -> Batches<Line> {
    let mut batches = Vec::new();
    for (limit, inward) in [(camera.near, 1.0), (camera.far, -1.0)] {
        let straddling = |body: &Body| {
            let (centre, half) = body.place.extent;
            ((camera.depth(centre) - limit).abs() < camera.back.abs().dot(half)).then_some(())
        };
        batches.extend(from_bodies(world, straddling, |body, (), faces, lines| {
            let inset = body.place.tolerance * CLIP_INSET;
            let height = |point| (camera.depth(point) - limit) * inward - inset;
            for face in faces.filter(|&face| body.surface.faces()[face as usize].is_used()) {
                let corners = body.corners(face);
                let ends = zero_line(corners, corners.map(height));
                lines.extend(ends.map(|ends| body.line(ends, [face; 2], Layers::NONE)));
            }
        }));
    }
    batches
}

//! How large an image the page can use.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::mask::Layout;
use super::{Zoom, largest};
use crate::base::geom::triangle::area;
use crate::reshape::meshes::instances;
use crate::scene::{AlphaMode, Geometry, LARGEST_SIDE, Material, Object, Scene, Texture};

/// So many triangles of a part stand for all of it.
const SAMPLES: usize = 2048;
/// Texels for each pixel, each way, since a texture is stretched more in some places than in others.
const SPARE: f64 = 1.5;
const SMALLEST_SIDE: u32 = 64;
/// In a smaller image the holes of a cut-out would blur into something like glass.
const SMALLEST_SIDE_WITH_ALPHA: u32 = 512;

/// The scene's materials, with each texture's `side` set.
pub(super) fn fitted(scene: &Scene, zoom: Zoom) -> Vec<Material> {
    let mut materials = scene.materials.clone();
    let is_textured = |it: &Object| !it.mesh.geometry.attributes.uvs.is_empty();
    let mut sides = HashMap::new();
    for users in instances(&scene.objects, is_textured) {
        let (geometry, zoom) = (&users[0].mesh.geometry, largest(&users, zoom));
        for (material, triangles) in geometry.runs() {
            let material = &materials[material as usize];
            let smallest = match material.alpha {
                AlphaMode::Opaque => SMALLEST_SIDE,
                _ => SMALLEST_SIDE_WITH_ALPHA,
            };
            for texture in material.textures() {
                let scale = layout(geometry, triangles.clone(), texture, zoom).scale;
                let side = ((SPARE * scale) as u32).clamp(smallest, LARGEST_SIDE);
                let most = sides.entry(Arc::as_ptr(&texture.image)).or_insert(0);
                *most = side.next_power_of_two().max(*most);
            }
        }
    }
    for texture in materials.iter_mut().flat_map(Material::textures_mut) {
        let side = sides.get(&Arc::as_ptr(&texture.image));
        texture.side = side.copied().unwrap_or(LARGEST_SIDE);
    }
    materials
}

/// The scale is infinite for a palette, whose triangles have no area in the texture.
pub(super) fn layout(
    geometry: &Geometry,
    triangles: Range<u32>,
    texture: &Texture,
    zoom: f64,
) -> Layout {
    let (mut in_space, mut in_texture, mut count, mut wraps) = (0.0, 0.0, 0.0, [false; 2]);
    let step = (triangles.len() / SAMPLES) | 1;
    for triangle in triangles.step_by(step) {
        let vertices = geometry.triangles[triangle as usize];
        let Some(uvs) = geometry.attributes.uvs_at(texture.set, vertices) else {
            continue;
        };
        let [a, b, c] = uvs.map(|uv| texture.transform.transform_point2(uv));
        in_space += area(geometry.corners(triangle));
        in_texture += (b - a).as_dvec2().perp_dot((c - a).as_dvec2()).abs() / 2.0;
        count += 1.0;
        let beyond = (a.max(b).max(c) - 1.0).max(-a.min(b).min(c));
        wraps = [0, 1].map(|axis| wraps[axis] || beyond[axis] > 1e-3 || step > 1);
    }
    let scale = zoom * (in_space / in_texture).sqrt();
    Layout {
        scale: if scale > 0.0 { scale } else { f64::INFINITY },
        area: in_texture / count,
        wraps,
    }
}

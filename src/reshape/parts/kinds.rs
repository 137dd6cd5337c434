//! Which objects are alike. Instances of one mesh are, and so are its copies under the same name,
//! since CAD programs write a mesh for each name. One that is scaled or mirrored is not.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::stretch::Stretch;
use crate::scene::Scene;

/// For each object, the first that is like it.
pub(super) fn kinds(scene: &Scene) -> Vec<usize> {
    let (mut of_mesh, mut of_shape, mut all) = (HashMap::new(), HashMap::new(), Vec::new());
    // By the first object of the shape, the key of the stretch, and the first of the kind.
    let mut stretches = BTreeMap::<(usize, u64, usize), Stretch>::new();
    for (index, object) in scene.objects.iter().enumerate() {
        let (name, geometry) = (
            &scene.nodes[object.node as usize].name,
            &object.mesh.geometry,
        );
        let copied = || {
            let numbers = geometry.positions.iter().flat_map(|it| it.to_array());
            let bits = Vec::from_iter(numbers.map(f32::to_bits));
            let key = (stem(name), bits, &geometry.triangles);
            *of_shape.entry(key).or_insert(index)
        };
        let mesh = Arc::as_ptr(&object.mesh);
        let (shape, stretch) = (
            *of_mesh.entry(mesh).or_insert_with(copied),
            Stretch::of(object),
        );
        let (least, most) = stretch.near().into_inner();
        let mut near = stretches.range((shape, least, 0)..(shape, most, usize::MAX));
        let known = near.find_map(|(key, known)| stretch.is_like(known).then_some(key.2));
        if known.is_none() {
            stretches.insert((shape, stretch.key(), index), stretch);
        }
        all.push(known.unwrap_or(index));
    }
    all
}

/// A name without the number that tells an instance from the others, as in `bolt.003` or `bolt<2>`.
pub(super) fn stem(name: &str) -> &str {
    let unnumbered = name
        .trim_end_matches([')', '>', ']'])
        .trim_end_matches(char::is_numeric);
    unnumbered.trim_end_matches([' ', '.', '_', '-', ':', '#', '(', '<', '['])
}

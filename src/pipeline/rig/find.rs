//! Looks up the camera, light and target that the options name, in a scene at one instant.

use glam::DVec3;

use super::cloud::Clouds;
use super::{LightSource, Target, Viewpoint, axes};
use crate::base::diagnostic::{Diagnostic, diagnostic, listed, listed_names};
use crate::scene::{Light, LightKind, Scene, SceneCamera, SceneLight};

/// The camera of the file that the viewpoint means, if it means one.
pub(super) fn camera<'s>(
    scene: &'s Scene,
    viewpoint: &Viewpoint,
) -> Result<Option<&'s SceneCamera>, Diagnostic> {
    match viewpoint {
        Viewpoint::Auto => Ok(scene.cameras.first()),
        Viewpoint::Camera(wanted) => named_camera(scene, wanted).map(Some),
        _ => Ok(None),
    }
}

pub(super) fn named_camera<'s>(
    scene: &'s Scene,
    wanted: &str,
) -> Result<&'s SceneCamera, Diagnostic> {
    by_name_or_number(scene, &scene.cameras, "camera", wanted, |camera| {
        (camera.index, &camera.name, camera.node)
    })
}

pub(super) fn light(scene: &Scene, source: &LightSource) -> Result<Option<Light>, Diagnostic> {
    let light = match source {
        LightSource::Sun(angles) => return Ok(Some(sun(*angles))),
        LightSource::Lamp(at) => {
            let (at, range) = (point(scene, *at), f64::INFINITY);
            return Ok(Some(Light::Lamp { at, range }));
        }
        LightSource::Light(wanted) => {
            let found = by_name_or_number(scene, &scene.lights, "light", wanted, |light| {
                (light.index, &light.name, light.node)
            });
            Some(found?)
        }
        LightSource::Auto => {
            let is_sun = |light: &&SceneLight| matches!(light.kind, LightKind::Directional);
            let on = || scene.lights.iter().filter(|light| light.is_on);
            on().find(is_sun).or(on().next())
        }
    };
    Ok(light.map(|light| {
        let at = scene.nodes[light.node as usize].to_world.translation;
        let (towards, range) = (light.back, light.range);
        match light.kind {
            LightKind::Directional => Light::Sun { towards },
            LightKind::Point => Light::Lamp { at, range },
            LightKind::Spot { half_angle } => Light::Spot {
                at,
                axis: -towards,
                half_angle,
                range,
            },
        }
    }))
}

pub(super) fn sun(angles: [f64; 2]) -> Light {
    let towards = axes::from_angles(angles).z_axis;
    Light::Sun { towards }
}

/// A node is aimed at by the middle of its objects, since its origin may lie far from them.
pub(super) fn target(scene: &Scene, target: &Target) -> Result<DVec3, Diagnostic> {
    let wanted = match target {
        Target::Point(at) => return Ok(point(scene, *at)),
        Target::Node(name) => name,
    };
    let names = || scene.nodes.iter().map(|node| &*node.name);
    let Some(root) = names().position(|name| name == wanted) else {
        let all = listed_names(names());
        return Err(
            diagnostic!(NoMatch: Target " {wanted:?} is neither a point X,Y,Z nor a node; there are: {all}"),
        );
    };
    let mut below = vec![false; scene.nodes.len()];
    for (index, node) in scene.nodes.iter().enumerate().skip(root) {
        below[index] = index == root || node.parent.is_some_and(|parent| below[parent as usize]);
    }
    let objects = scene.objects.iter().filter(|o| below[o.node as usize]);
    let bounds = Clouds::default().of(objects).bounds();
    Ok(bounds.or(scene.nodes[root].to_world.translation).centre())
}

/// Cameras and lights answer to their node's name, which is the one that editors show, to their
/// own, and to their number.
fn by_name_or_number<'s, T>(
    scene: &Scene,
    items: &'s [T],
    kind: &str,
    wanted: &str,
    describe: fn(&T) -> (usize, &str, u32),
) -> Result<&'s T, Diagnostic> {
    let described = || {
        items.iter().map(|item| {
            let (index, name, node) = describe(item);
            (item, index, name, &*scene.nodes[node as usize].name)
        })
    };
    let found = (described().find(|&(.., node)| node == wanted))
        .or_else(|| described().find(|&(_, _, name, _)| name == wanted))
        .or_else(|| described().find(|&(_, index, ..)| wanted.parse() == Ok(index)));
    found.map(|(item, ..)| item).ok_or_else(|| {
        let all = listed(described().map(|(_, index, name, node)| {
            let name = if node.is_empty() { name } else { node };
            format!("{index} {name:?}")
        }));
        diagnostic!(NoMatch: "no {kind} is called {wanted:?}; the scene has: {all}")
    })
}

/// Users give points in the file's own numbers.
pub(super) fn point(scene: &Scene, at: [f64; 3]) -> DVec3 {
    scene.file_to_world.transform_point3(at.into())
}

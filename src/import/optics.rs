//! Cameras and lights. One that makes no sense is left out, since the lines do not need it.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::animation::{Instant, Property};
use super::schema::Document;
use crate::scene::{Lens, LightKind, SceneCamera, SceneLight};

/// The near plane of a perspective camera whose own is missing or not positive.
const FALLBACK_NEAR: f64 = 1e-3;

/// Exporters often name only the node.
fn name(own: Option<&str>, node: &str) -> String {
    own.filter(|own| !own.is_empty()).unwrap_or(node).to_owned()
}

pub fn camera(
    document: &Document,
    instant: &Instant,
    index: usize,
    node: u32,
    node_name: &str,
) -> Option<SceneCamera> {
    let json = document.cameras.get(index)?;
    let perspective = match json.r#type.as_str() {
        "perspective" => true,
        "orthographic" => false,
        _ => json.perspective.is_some(),
    };
    let rest = if perspective {
        json.perspective
    } else {
        json.orthographic
    }?;
    let value = |key, rest: Option<f64>| {
        instant
            .number(Property::Camera(index, key))
            .or(rest)
            .filter(|value| value.is_finite())
    };
    let positive = |value: Option<f64>| value.filter(|&value| value > 0.0);
    let near = value("znear", rest.znear);
    let (lens, near) = if perspective {
        let lens = Lens::Perspective {
            yfov: positive(value("yfov", rest.yfov)).filter(|&yfov| yfov < PI)?,
            aspect: positive(value("aspectRatio", rest.aspect_ratio)),
        };
        (lens, positive(near).unwrap_or(FALLBACK_NEAR))
    } else {
        let lens = Lens::Orthographic {
            half_width: positive(value("xmag", rest.xmag).map(f64::abs))?,
            half_height: positive(value("ymag", rest.ymag).map(f64::abs))?,
        };
        (lens, near.unwrap_or(0.0))
    };
    Some(SceneCamera {
        index,
        name: name(json.name.as_deref(), node_name),
        node,
        lens,
        near,
        far: value("zfar", rest.zfar)
            .filter(|&far| far > near)
            .unwrap_or(f64::INFINITY),
    })
}

pub fn light(
    document: &Document,
    instant: &Instant,
    index: usize,
    node: u32,
    node_name: &str,
) -> Option<SceneLight> {
    let json = document.lights().get(index)?;
    let kind = match json.r#type.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let angle = instant
                .number(Property::Cone(index))
                .or_else(|| json.spot.as_ref()?.outer_cone_angle);
            let half_angle = Some(angle.unwrap_or(FRAC_PI_4)).filter(|&angle| angle > 0.0)?;
            LightKind::Spot {
                half_angle: half_angle.min(FRAC_PI_2),
            }
        }
        _ => return None,
    };
    Some(SceneLight {
        index,
        name: name(json.name.as_deref(), node_name),
        node,
        kind,
    })
}

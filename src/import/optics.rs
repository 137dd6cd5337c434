//! Cameras and lights. One that makes no sense is left out, since the lines do not need it.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{DMat3, DVec3};

use super::animation::{Instant, Property};
use super::schema::Document;
use crate::scene::{Lens, LightKind, SceneCamera, SceneLight};

/// The near plane of a perspective camera whose own is missing or not positive.
const FALLBACK_NEAR: f64 = 1e-3;

/// A node's use of a camera or a light.
pub struct Mount<'a> {
    /// The camera's or light's place in the file's list.
    pub index: usize,
    /// What it is picked by, from [`Numbers`].
    pub number: usize,
    pub node: u32,
    pub node_name: &'a str,
    pub axes: DMat3,
}

impl Mount<'_> {
    /// Exporters often name only the node. A shared name, like a shared number, picks the first.
    fn name(&self, own: Option<&str>) -> String {
        let mut names = [own.unwrap_or_default(), self.node_name];
        if self.number != self.index {
            names.reverse();
        }
        let given = names.into_iter().find(|name| !name.is_empty());
        given.unwrap_or_default().to_owned()
    }
}

/// Numbers the nodes that use one of the file's lists. The first that shows an entry has the
/// entry's number, and the others follow the list's end.
pub struct Numbers {
    /// For each entry, once a node has used it: whether one has its number.
    taken: Vec<Option<bool>>,
    next: usize,
}

impl Numbers {
    pub fn new(entries: usize) -> Self {
        Self {
            taken: vec![None; entries],
            next: entries,
        }
    }

    /// Nodes that are not `shown` count too, so that hiding one does not renumber the later ones.
    pub fn take(&mut self, index: usize, shown: bool) -> usize {
        let Some(taken) = self.taken.get_mut(index) else {
            return index;
        };
        let before = taken.replace(shown || *taken == Some(true));
        self.next += usize::from(before.is_some());
        if before == Some(true) {
            self.next - 1
        } else {
            index
        }
    }
}

pub fn camera(document: &Document, instant: &Instant, mount: &Mount) -> Option<SceneCamera> {
    let index = mount.index;
    let json = document.cameras.get(index)?;
    let (perspective, rest) = match (json.r#type.as_str(), json.perspective) {
        ("perspective", rest) => (true, rest?),
        ("orthographic", _) | (_, None) => (false, json.orthographic?),
        (_, Some(rest)) => (true, rest),
    };
    let value = |key, rest: Option<f64>| {
        let value = instant.number(Property::Camera(index, key)).or(rest);
        value.filter(|value| value.is_finite())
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
    let far = value("zfar", rest.zfar).filter(|&far| far > near);
    Some(SceneCamera {
        index: mount.number,
        name: mount.name(json.name.as_deref()),
        node: mount.node,
        axes: mount.axes,
        lens,
        near,
        far: far.unwrap_or(f64::INFINITY),
    })
}

pub fn light(document: &Document, instant: &Instant, mount: &Mount) -> Option<SceneLight> {
    let json = document.lights().get(mount.index)?;
    let property = |path| Property::Light(mount.index, path);
    let kind = match json.r#type.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let angle = instant
                .number(property("spot/outerConeAngle"))
                .or_else(|| json.spot.as_ref()?.outer_cone_angle);
            let half_angle = Some(angle.unwrap_or(FRAC_PI_4)).filter(|&angle| angle > 0.0)?;
            LightKind::Spot {
                half_angle: half_angle.min(FRAC_PI_2),
            }
        }
        _ => return None,
    };
    let range = instant.number(property("range")).or(*json.range);
    let range = range.filter(|&range| range > 0.0 && !matches!(kind, LightKind::Directional));
    let intensity = instant.number(property("intensity")).or(*json.intensity);
    let color = instant.array(property("color")).or(*json.color);
    Some(SceneLight {
        index: mount.number,
        name: mount.name(json.name.as_deref()),
        node: mount.node,
        kind,
        back: mount.axes.z_axis.normalize_or(DVec3::Z),
        range: range.unwrap_or(f64::INFINITY),
        is_on: intensity.is_none_or(|intensity| intensity > 0.0)
            && color.is_none_or(|color| DVec3::from(color).max_element() > 0.0),
    })
}

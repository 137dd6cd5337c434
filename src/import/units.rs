//! What a file's numbers mean. The engine sees metres, with y up.

use std::fmt;

use glam::{DAffine3, DMat3, DVec3};
use serde::{Serialize, Serializer};

use crate::scene::{Lens, Scene};

/// The length that 1 stands for in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Units {
    /// As in glTF and, by default, OBJ and PLY.
    Metres,
    /// 0.01 m.
    Centimetres,
    /// As in STL and 3MF, by default.
    Millimetres,
    /// 25.4 mm.
    Inches,
    /// 12 inches.
    Feet,
    /// 3 feet.
    Yards,
    /// 1000 m.
    Kilometres,
    /// 0.001 mm.
    Micrometres,
}

/// The axis of a file that points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum UpAxis {
    /// The front faces +z, as in glTF and, by default, OBJ and PLY.
    Y,
    /// The front faces -y, as in STL and 3MF by default.
    Z,
}

/// Each with its symbol and its length in metres, in the order of their declaration.
const UNITS: [(Units, &str, f64); 8] = [
    (Units::Metres, "m", 1.0),
    (Units::Centimetres, "cm", 0.01),
    (Units::Millimetres, "mm", 0.001),
    (Units::Inches, "in", 0.0254),
    (Units::Feet, "ft", 0.3048),
    (Units::Yards, "yd", 0.9144),
    (Units::Kilometres, "km", 1000.0),
    (Units::Micrometres, "um", 1e-6),
];

impl Units {
    /// By its name or its symbol, in lower case.
    pub(super) fn named(word: &str) -> Option<Self> {
        Some(
            match &*word.trim_end_matches('s').replace("metre", "meter") {
                "m" | "meter" => Self::Metres,
                "km" | "kilometer" => Self::Kilometres,
                "um" | "µm" | "micron" | "micrometer" => Self::Micrometres,
                "cm" | "centimeter" => Self::Centimetres,
                "mm" | "millimeter" => Self::Millimetres,
                "in" | "inch" | "inche" => Self::Inches,
                "ft" | "foot" | "feet" => Self::Feet,
                "yd" | "yard" => Self::Yards,
                _ => return None,
            },
        )
    }

    /// The one that is so many metres long, as nearly as a file would write that.
    pub(super) fn of_length(metres: f64) -> Option<Self> {
        let found = UNITS.iter().find(|it| (it.2 / metres - 1.0).abs() < 1e-5);
        found.map(|it| it.0)
    }
}

impl fmt::Display for Units {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(UNITS[*self as usize].1)
    }
}

impl Serialize for Units {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit_variant("Units", *self as u32, UNITS[*self as usize].1)
    }
}

impl fmt::Display for UpAxis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Y { "y" } else { "z" })
    }
}

/// Turns and scales a scene that is in its file's numbers. No mesh is touched.
pub(super) fn to_world(scene: &mut Scene, units: Units, up: UpAxis) {
    if (units, up) == (Units::Metres, UpAxis::Y) {
        return;
    }
    let (.., scale) = UNITS[units as usize];
    let turn = match up {
        UpAxis::Y => DMat3::IDENTITY,
        UpAxis::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
    };
    let to_world = DAffine3::from_mat3(turn * scale);
    scene.file_to_world = to_world;
    for node in &mut scene.nodes {
        node.to_world = to_world * node.to_world;
    }
    for object in &mut scene.objects {
        object.to_world = to_world * object.to_world;
        object.own_offset *= scale;
    }
    for camera in &mut scene.cameras {
        camera.axes = turn * camera.axes;
        camera.near *= scale;
        camera.far *= scale;
        if let Lens::Orthographic {
            half_width,
            half_height,
        } = &mut camera.lens
        {
            *half_width *= scale;
            *half_height *= scale;
        }
    }
    for light in &mut scene.lights {
        light.back = turn * light.back;
        light.range *= scale;
    }
}

/// Undoes that for one placement. It divides, since a product with the inverse would give 2.4999…
/// for the 2.5 of a file.
pub(super) fn to_file(scene: &Scene, to_world: DAffine3) -> DAffine3 {
    let scale = scene.file_to_world.x_axis.x;
    let unscaled =
        |it: DAffine3| DAffine3::from_cols_array(&it.to_cols_array().map(|it| it / scale));
    DAffine3::from_mat3(unscaled(scene.file_to_world).matrix3.transpose()) * unscaled(to_world)
}

//! A posed scene: objects, their meshes and materials, cameras and lights.

mod attributes;
mod cut;
pub(crate) mod forms;
mod geometry;
mod image;
pub(crate) mod material;
mod mesh;
mod once;
pub(crate) mod origin;
mod range;
pub(crate) mod reading;
mod shader;
mod smooth;
pub(crate) mod surface;
mod texture;
mod view;

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use crate::base::diagnostic::Diagnostic;

pub(crate) use attributes::spread;
pub(crate) use cut::Cut;
pub(crate) use geometry::{Geometry, Part};
pub(crate) use image::{Bitmap, Image, LARGEST_SIDE};
pub(crate) use material::{AlphaMode, Input, Material, Tint};
pub(crate) use mesh::Mesh;
pub(crate) use once::{Latest, once};
pub(crate) use shader::{Mapping, Shaded, Shader, Unread, Wanted};
pub(crate) use smooth::Smooth;
pub(crate) use texture::{Sampler, Texture, Wrap};
pub use view::Side;
pub(crate) use view::{Camera, Light, View};

/// An sRGB colour.
pub(crate) type Rgb = [u8; 3];

/// A model at one instant, ready to draw.
#[derive(Clone, Default)]
pub struct Scene {
    /// Parents come before their children.
    pub(crate) nodes: Vec<Node>,
    /// Further names that nodes answer to, each after its node's number.
    pub(crate) aliases: Vec<(u32, String)>,
    pub(crate) objects: Vec<Object>,
    /// Those that a selection has taken out.
    pub(crate) left_out: Vec<Object>,
    /// Never empty once there is an object: faces without a material get a default one.
    pub(crate) materials: Vec<Material>,
    /// In the order of a depth-first walk of the scene.
    pub(crate) cameras: Vec<SceneCamera>,
    /// In the order of a depth-first walk of the scene.
    pub(crate) lights: Vec<SceneLight>,
    /// What the user should know about the file, such as points that were skipped.
    pub(crate) notes: Vec<Diagnostic>,
    /// The images that reshaping it had to do without.
    pub(crate) unread: Vec<Unread>,
    /// In the order of their objects.
    pub(crate) trails: Vec<Trail>,
    /// The rows of its parts list, where one is drawn.
    pub(crate) items: Vec<Item>,
    /// From the file's own axes and numbers to the world's, which has y up and is in metres.
    pub(crate) file_to_world: DAffine3,
    /// Neither the file nor the caller stated its unit, so its format's usual one was taken.
    pub(crate) is_unit_assumed: bool,
}

impl Scene {
    /// How many triangles its objects have, as the file gives them.
    pub fn triangles(&self) -> usize {
        let each = self.objects.iter().map(|o| o.mesh.geometry.triangles.len());
        each.sum()
    }

    /// Whether an opaque object has a face that was read as free-form.
    pub(crate) fn has_free_form(&self) -> bool {
        self.objects.iter().any(Object::has_free_form)
    }

    /// Every name that a node answers to, after that node's number.
    pub(crate) fn node_names(&self) -> impl Iterator<Item = (usize, &str)> {
        let own = self.nodes.iter().map(|node| &*node.name).enumerate();
        own.chain(self.aliases.iter().map(|it| (it.0 as usize, &*it.1)))
    }
}

#[derive(Clone)]
pub(crate) struct Node {
    pub name: String,
    pub parent: Option<u32>,
    pub to_world: DAffine3,
}

/// The way that an exploded object came.
#[derive(Clone)]
pub(crate) struct Trail {
    pub object: u32,
    /// From the object's origin, along the world's axes.
    pub ends: [DVec3; 2],
}

/// One kind of part.
#[derive(Clone)]
pub(crate) struct Item {
    pub number: u32,
    pub name: String,
    pub count: usize,
}

/// One node's instance of a mesh.
#[derive(Clone)]
pub(crate) struct Object {
    pub node: u32,
    /// Shared between instances and between frames, so that it is prepared once.
    pub mesh: Arc<Mesh>,
    /// Finite, but it may be mirrored, uneven or singular.
    pub to_world: DAffine3,
    /// The length, in world units, of the node's own translation. Its rounding is part of the
    /// object's tolerance; that of its ancestors moves everything together, and is not.
    pub own_offset: f64,
    /// Drawn, but hides nothing and casts no shadow.
    pub see_through: bool,
    /// Neither cut out nor glass, whatever its materials say.
    pub solid: bool,
    /// Which of the scene's items it is, or is a piece of.
    pub item: Option<u32>,
}

impl Object {
    pub fn new(node: u32, mesh: Arc<Mesh>, to_world: DAffine3, own_offset: f64) -> Self {
        Self {
            node,
            mesh,
            to_world,
            own_offset,
            see_through: false,
            solid: false,
            item: None,
        }
    }

    /// Whether its scale leaves nothing to draw, which is how exporters hide a node: a point, or
    /// a line where it has only triangles.
    pub fn is_collapsed(&self) -> bool {
        let [x, y, z] = [0, 1, 2].map(|axis| self.to_world.matrix3.col(axis));
        let has_area = [x.cross(y), y.cross(z), z.cross(x)] != [DVec3::ZERO; 3];
        !has_area && (self.mesh.geometry.lines.is_empty() || [x, y, z] == [DVec3::ZERO; 3])
    }
}

#[derive(Clone)]
pub(crate) struct SceneCamera {
    /// Its number in the file's list of cameras, or one past that list if an earlier node has it.
    pub index: usize,
    pub name: String,
    pub node: u32,
    /// In the world. It looks along -z with +y up; the axes need not be of unit length or square.
    pub axes: DMat3,
    pub lens: Lens,
    pub near: f64,
    /// Infinite where the file sets no limit.
    pub far: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum Lens {
    /// The vertical field of view is in radians.
    Perspective {
        yfov: f64,
        aspect: Option<f64>,
    },
    Orthographic {
        half_width: f64,
        half_height: f64,
    },
}

#[derive(Clone)]
pub(crate) struct SceneLight {
    /// Its number in the file's list of lights, or one past that list if an earlier node has it.
    pub index: usize,
    pub name: String,
    pub node: u32,
    pub kind: LightKind,
    /// Against the way that it shines, in the world, and of unit length.
    pub back: DVec3,
    /// It lights nothing farther away. Infinite for a sun, and where the file sets no limit.
    pub range: f64,
    /// Whether it has an intensity, and a colour other than black.
    pub is_on: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum LightKind {
    Directional,
    Point,
    /// From the axis to the outer cone, in radians.
    Spot {
        half_angle: f64,
    },
}

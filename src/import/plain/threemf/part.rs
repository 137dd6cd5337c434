//! One model part of a 3MF file, as its XML has it.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use glam::{DAffine3, Vec3};

use super::properties::Properties;
use super::xml::{self, Item, Tag};
use crate::import::error::{Result, about, refuse};
use crate::import::plain::polygons::ABSENT;
use crate::import::plain::statements::parsed;
use crate::import::{Units, limits};

/// As their namespaces name them: those that are read, or that leave a mesh to draw.
const EXTENSIONS: &[&str] = &[
    "beamlattice",
    "booleanoperations",
    "core",
    "displacement",
    "implicit",
    "material",
    "production",
    "slice",
    "trianglesets",
    "volumetric",
];
/// The settings by which Cura makes a mesh a helper.
const CURA_HELPERS: &[&str] = &[
    "cura:anti_overhang_mesh",
    "cura:cutting_mesh",
    "cura:infill_mesh",
];

#[derive(Default)]
pub struct Part {
    pub units: Option<Units>,
    pub objects: Vec<Object>,
    /// The place of each among them, by its id.
    pub places: HashMap<u32, usize>,
    pub items: Vec<Member>,
    pub properties: Properties,
    /// The prefixes of markup that is not the consortium's.
    foreign: HashSet<String>,
    /// Objects and their uses; triangles and beams.
    counts: [u64; 2],
}

#[derive(Default)]
pub struct Object {
    pub id: u32,
    pub name: String,
    /// It only steers a slicer, and is not made.
    pub is_helper: bool,
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Up to the last triangle that has another than the object's own.
    pub paints: Vec<Paint>,
    pub paint: Paint,
    pub beams: Vec<[u32; 2]>,
    pub members: Vec<Member>,
    /// Shapes that would be cut from it, displace it or stand in for it.
    pub unmade: u64,
}

/// A group of properties, and the one that each corner has.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Paint(pub Option<(u32, [u32; 3])>);

/// A build item or a component.
pub struct Member {
    /// That of the object's part, unless it is this one.
    pub path: String,
    pub id: u32,
    pub transform: DAffine3,
    /// In place of the object's own, if a slicer gives one.
    pub name: String,
    pub part_number: String,
}

#[derive(Clone, Copy)]
enum Within {
    Nothing,
    Model,
    Resources,
    Group,
    Object,
    Mesh,
    /// Those that are joined to the object, or else cut from it.
    Operands {
        are_joined: bool,
    },
    HelperSetting,
    Build,
}

impl Part {
    pub fn read(source: &mut dyn Read) -> Result<Self> {
        let mut part = Self::default();
        xml::walk(source, Within::Nothing, |within, item| match item {
            Item::Tag(tag) => part.take(within, &tag),
            Item::Text(text) => {
                if let (Within::HelperSetting, Some(object)) = (within, part.objects.last_mut()) {
                    object.is_helper |= text.eq_ignore_ascii_case("true");
                }
                Ok(None)
            }
        })?;
        if part.units.is_none() {
            refuse!("it has no <model>");
        }
        Ok(part)
    }

    fn take(&mut self, within: Within, tag: &Tag) -> Result<Option<Within>> {
        if tag.prefix.is_some_and(|it| self.foreign.contains(it)) {
            return Ok(None);
        }
        let name = tag.name;
        match name {
            "triangle" | "beam" => self.counts[1] += 1,
            "object" | "component" | "boolean" | "item" => self.counts[0] += 1,
            _ => {}
        }
        limits::check(
            self.counts[0],
            2 * limits::OBJECTS,
            "objects and uses of them, or more",
        )?;
        limits::check(
            self.counts[1],
            limits::TRIANGLES,
            "triangles and beams, or more",
        )?;
        Ok(match (within, name, self.objects.last_mut()) {
            (Within::Object | Within::Mesh | Within::Operands { .. }, _, Some(object)) => {
                let id = object.id as usize;
                object.take(within, tag).map_err(about("object", id))?
            }
            (Within::Nothing, "model", _) => self.open(tag).map(|()| Some(Within::Model))?,
            (Within::Model, "resources", _) => Some(Within::Resources),
            (Within::Model, "build", _) => Some(Within::Build),
            (Within::Resources, "object", _) => self.add(tag).map(|()| Some(Within::Object))?,
            (Within::Resources, ..) => self.properties.open(tag)?.then_some(Within::Group),
            (Within::Group, ..) => self.properties.add(tag).map(|()| None)?,
            (Within::Build, "item", _) => {
                self.items.push(Member::new(tag)?);
                None
            }
            _ => None,
        })
    }

    fn open(&mut self, model: &Tag) -> Result<()> {
        let [unit, required] = model.values(["unit", "requiredextensions"])?;
        let units = "micron, millimeter, centimeter, meter, inch or foot";
        self.units = Some(unit.read(units, |name| match name {
            "" => Some(Units::Millimetres),
            _ => Units::named(&name.to_lowercase()),
        })?);
        let required = HashSet::<_>::from_iter(required.raw().split_whitespace());
        let mut spaces = Vec::new();
        model
            .attributes(|key, space| spaces.extend(key.strip_prefix("xmlns:").zip(Some(space))))?;
        for (prefix, space) in spaces {
            let path = space.split_once("/3dmanufacturing/").unwrap_or_default().1;
            if EXTENSIONS.contains(&path.split('/').next().unwrap_or_default()) {
                continue;
            }
            if required.contains(prefix) {
                refuse!(
                    "it requires the extension {space}, which is not supported; export it without"
                );
            }
            self.foreign.insert(prefix.to_owned());
        }
        Ok(())
    }

    fn add(&mut self, object: &Tag) -> Result<()> {
        let [id, name, kind, group, index] =
            object.values(["id", "name", "type", "pid", "pindex"])?;
        let (id, index) = (id.index()?, index.index_if_any()?.unwrap_or(0));
        if self.places.insert(id, self.objects.len()).is_some() {
            refuse!("two objects have the id {id}");
        }
        self.objects.push(Object {
            id,
            name: name.text(),
            is_helper: kind.raw() == "other",
            paint: Paint(group.index_if_any()?.map(|it| (it, [index; 3]))),
            ..Object::default()
        });
        Ok(())
    }
}

impl Object {
    fn take(&mut self, within: Within, tag: &Tag) -> Result<Option<Within>> {
        match (within, tag.name) {
            (Within::Mesh, "vertex") => {
                let [x, y, z] = tag.values(["x", "y", "z"])?;
                (self.positions).push(Vec3::new(x.number()?, y.number()?, z.number()?));
            }
            (Within::Mesh, "triangle") => self.add_triangle(tag)?,
            (Within::Mesh, "beam") => {
                let [a, b] = tag.values(["v1", "v2"])?;
                self.beams.push([a.index()?, b.index()?]);
            }
            (Within::Mesh, "vertices" | "triangles" | "beamlattice" | "beams")
            | (Within::Object, "components" | "metadatagroup") => return Ok(Some(within)),
            (Within::Object, name @ ("mesh" | "displacementmesh")) => {
                self.unmade += u64::from(name != "mesh");
                return Ok(Some(Within::Mesh));
            }
            (Within::Object, "component") | (Within::Operands { are_joined: true }, "boolean") => {
                self.members.push(Member::new(tag)?);
            }
            (Within::Object, "booleanshape") => {
                self.members.push(Member::new(tag)?);
                let are_joined = ["", "union"].contains(&tag.values(["operation"])?[0].raw());
                return Ok(Some(Within::Operands { are_joined }));
            }
            (Within::Operands { .. }, "boolean") | (Within::Object, "levelset") => self.unmade += 1,
            (Within::Object, "metadata") => {
                let is_about_help = CURA_HELPERS.contains(&tag.values(["name"])?[0].raw());
                return Ok(is_about_help.then_some(Within::HelperSetting));
            }
            _ => {}
        }
        Ok(None)
    }

    fn add_triangle(&mut self, tag: &Tag) -> Result<()> {
        let [a, b, c, group, first, second, third] =
            tag.values(["v1", "v2", "v3", "pid", "p1", "p2", "p3"])?;
        if let Some(first) = first.index_if_any()? {
            let group = group.index_if_any()?.or(self.paint.0.map(|it| it.0));
            let others = second.index_if_any()?.zip(third.index_if_any()?);
            let corners = others.map_or([first; 3], |(second, third)| [first, second, third]);
            let paint = Paint(Some((group.unwrap_or(ABSENT), corners)));
            if paint != self.paint {
                self.paints.resize(self.triangles.len(), self.paint);
                self.paints.push(paint);
            }
        }
        self.triangles.push([a.index()?, b.index()?, c.index()?]);
        Ok(())
    }
}

impl Member {
    fn new(tag: &Tag) -> Result<Self> {
        let [id, transform, number, path, own_path] =
            tag.values(["objectid", "transform", "partnumber", ":path", "path"])?;
        let transform = transform.read("twelve numbers", |text| {
            let numbers: Option<Vec<f64>> = text.split_whitespace().take(13).map(parsed).collect();
            match numbers? {
                none if none.is_empty() => Some(DAffine3::IDENTITY),
                // Its rows are the axes and then the translation.
                numbers => Some(DAffine3::from_cols_array(&numbers.try_into().ok()?)),
            }
        })?;
        Ok(Self {
            path: path.text() + &own_path.text(),
            id: id.index()?,
            transform,
            name: String::new(),
            part_number: number.text(),
        })
    }
}

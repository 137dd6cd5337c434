//! Gives each use of a 3MF object its node, its name and its meshes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::DAffine3;

use super::build::{Address, Parts, Use};
use super::meshes::Painter;
use super::slicer::Volumes;
use crate::base::diagnostic::diagnostic;
use crate::import::error::{Result, about};
use crate::import::limits;
use crate::import::mesh::tidy;
use crate::scene::{Mesh, Node, Object, Scene};

/// The meshes of an object, each with its name.
type Pieces<'v> = Vec<(&'v str, Arc<Mesh>)>;

pub struct Placer<'a> {
    pub parts: &'a Parts<'a>,
    pub volumes: &'a Volumes,
    pub painter: Painter<'a>,
    /// The file's name, for an object that has none.
    pub stem: &'a str,
}

impl<'a> Placer<'a> {
    pub fn scene(mut self, uses: &[Use]) -> Result<Scene> {
        let (mut scene, mut made) = (Scene::default(), HashMap::new());
        let [mut size, mut lost, mut unmade, mut beams] = [0; 4];
        // For each use, its node and the length of that node's own translation.
        let mut nodes = Vec::<(u32, f64)>::with_capacity(uses.len());
        let mut numbers = Vec::new();
        for used in uses {
            let (object, member) = (
                self.parts.object(used.object),
                self.parts.member(uses, used),
            );
            let pieces: &Pieces = match made.entry(used.object) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.pieces(used.object, &mut lost)?),
            };
            (unmade, beams) = (unmade + object.unmade, beams + object.beams.len() as u64);
            // Slicers wrap each mesh in an object of one component, and the two are one thing.
            let is_wrapper = |it: usize| {
                let holder = self.parts.object(uses[it].object);
                holder.members.len() == 1 && holder.triangles.is_empty() && holder.beams.is_empty()
            };
            let parent = used.parent.map(|it| nodes[it].0);
            let above = parent.map_or(DAffine3::IDENTITY, |it| scene.nodes[it as usize].to_world);
            let mut offset = above
                .transform_vector3(member.transform.translation)
                .length();
            let node = match used.parent.filter(|&it| is_wrapper(it)) {
                Some(wrapper) => {
                    offset += nodes[wrapper].1;
                    nodes[wrapper].0
                }
                None => {
                    numbers.push(&*member.part_number);
                    add_node(&mut scene, parent, above)
                }
            };
            let to_world = above * member.transform;
            scene.nodes[node as usize].to_world = to_world;
            nodes.push((node, offset));
            name(&mut scene, node, &member.name);
            name(&mut scene, node, &object.name);
            for (own, mesh) in pieces {
                let node = match pieces.len() {
                    1 => node,
                    _ => add_node(&mut scene, Some(node), to_world),
                };
                name(&mut scene, node, own);
                size += mesh.geometry.size() as u64;
                match to_world.as_affine3a().is_finite() && offset.is_finite() {
                    true => (scene.objects).push(Object::new(node, mesh.clone(), to_world, offset)),
                    false => lost += mesh.geometry.size() as u64,
                }
            }
            numbers.resize(scene.nodes.len(), "");
            let (count, what) = (scene.nodes.len() as u64, "objects and components, or more");
            limits::check(count, limits::OBJECTS, what)?;
        }
        limits::check(size, limits::TRIANGLES, "triangles and beams")?;
        name_the_rest(&mut scene.nodes, &numbers, self.stem);

        scene.skip_not_finite(lost);
        let what = ["shape", "shapes"];
        let why =
            "negative parts, boolean operations, displacements and level sets are not worked out";
        scene.skip(unmade, what, why);
        let what = ["triangle's colour", "triangles' colours"];
        let why = "the file lacks the properties that they refer to";
        scene.skip(self.painter.unpainted, what, why);
        let note = || diagnostic!(Substituted: "the beams of a lattice are drawn as their axes");
        scene.notes.extend((beams > 0).then(note));
        scene.materials = self.painter.materials;
        Ok(scene)
    }

    /// Counts the triangles that are not finite as `lost`.
    fn pieces(&mut self, address: Address, lost: &mut u64) -> Result<Pieces<'a>> {
        let ((part, place), object) = (address, self.parts.object(address));
        let runs = match self.volumes.get(&place).filter(|_| part == 0) {
            Some(volumes) => {
                let made = volumes.iter().filter(|it| it.is_made());
                made.map(|it| (&*it.name, it.triangles.clone())).collect()
            }
            None => vec![("", 0..object.triangles.len())],
        };
        let properties = (part, &self.parts.all[part].properties);
        let ranges = runs.iter().map(|it| it.1.clone());
        let geometries = self.painter.geometries(properties, object, ranges);
        let geometries = geometries.map_err(about("object", object.id as usize))?;
        let pieces = runs
            .iter()
            .zip(geometries)
            .filter_map(|(run, mut geometry)| {
                *lost += tidy(&mut geometry) as u64;
                (geometry.size() > 0).then(|| (run.0, Arc::new(Mesh::new(geometry))))
            });
        Ok(pieces.collect())
    }
}

fn add_node(scene: &mut Scene, parent: Option<u32>, to_world: DAffine3) -> u32 {
    scene.nodes.push(Node {
        name: String::new(),
        parent,
        to_world,
    });
    scene.nodes.len() as u32 - 1
}

/// A node is called by the first name that it is given, and answers to the others.
fn name(scene: &mut Scene, node: u32, name: &str) {
    match &mut scene.nodes[node as usize].name {
        own if own.is_empty() => name.clone_into(own),
        own if own == name || name.is_empty() => {}
        _ => scene.aliases.push((node, name.to_owned())),
    }
}

/// By their part numbers, else after their parents or the file, and counted where there are several.
fn name_the_rest(nodes: &mut [Node], part_numbers: &[&str], stem: &str) {
    let mut siblings = HashMap::<_, [usize; 2]>::new();
    nodes
        .iter()
        .for_each(|it| siblings.entry(it.parent).or_default()[0] += 1);
    for (index, &part_number) in part_numbers.iter().enumerate() {
        let parent = nodes[index].parent;
        let [all, seen] = siblings.entry(parent).or_default();
        *seen += 1;
        let above = parent.map_or(stem, |it| &nodes[it as usize].name);
        nodes[index].name = match part_number {
            _ if !nodes[index].name.is_empty() => continue,
            "" if *all == 1 || above.len() > limits::NAME_LETTERS => above.to_owned(),
            "" => format!("{above} {seen}"),
            number => number.to_owned(),
        };
    }
}

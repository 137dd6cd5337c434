//! Puts a scene together from its nodes at one instant.

use std::collections::BTreeSet;
use std::num::Saturating;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3};

use super::animation::Instant;
use super::data::Data;
use super::deform::{self, Rest};
use super::error::{Result, about, in_order, item};
use super::mesh::Block;
use super::nodes::{self, NodeTree, Visit};
use super::optics::{Mount, Numbers};
use super::primitive::{Mode, Topology};
use super::schema::Document;
use super::values::Whole;
use super::{attributes, limits, mesh, optics};
use crate::base::diagnostic::Diagnostic;
use crate::scene::{Geometry, Material, Mesh, Node, Object, Scene};

/// Why some of a mesh's colours are plain.
type Causes = Vec<Diagnostic>;

/// A mesh that is ready to be placed.
struct Built {
    mesh: Arc<Mesh>,
    /// Triangles and lines that were not finite.
    skipped: usize,
    /// Where a skin has put the mesh, which then ignores its node's place.
    origin: Option<DVec3>,
    unread: Causes,
}

impl Built {
    /// A mesh that has been posed comes with itself at `rest`.
    fn new(
        mut geometry: Geometry,
        first_material: u32,
        rest: Option<&Arc<Mesh>>,
        origin: Option<DVec3>,
        unread: Causes,
    ) -> Self {
        let skipped = mesh::tidy(&mut geometry);
        mesh::shift_materials(&mut geometry, first_material);
        let mut mesh = Mesh::new(geometry);
        mesh.rest = rest
            .filter(|rest| rest.geometry.triangles == mesh.geometry.triangles)
            .cloned();
        Self {
            skipped,
            mesh: Arc::new(mesh),
            origin,
            unread,
        }
    }
}

/// What a model keeps of a mesh from one scene to the next.
#[derive(Default)]
pub struct Cache {
    rigid: OnceLock<Built>,
    rest: OnceLock<Box<(Rest, Built)>>,
}

/// Fills the cells of these meshes, or none if one fails, so that asking again fails alike. No cell is
/// held meanwhile, because a waiting rayon thread may take up another frame of the same model.
fn fill<'c, T: Send + 'c>(
    meshes: impl Iterator<Item = usize>,
    cell: impl Fn(usize) -> &'c OnceLock<T>,
    make: impl Fn(usize) -> Result<T> + Sync,
) -> Result<()> {
    let missing = BTreeSet::from_iter(meshes.filter(|&mesh| cell(mesh).get().is_none()));
    let made = in_order(missing.iter().copied(), make)?;
    for (mesh, made) in missing.into_iter().zip(made) {
        cell(mesh).get_or_init(|| made);
    }
    Ok(())
}

/// A visible node's use of a mesh.
struct Placement {
    /// Its index among the scene's nodes, and among the file's.
    visit: u32,
    node: usize,
    mesh: usize,
    instances: Option<usize>,
    /// Empty where all are zero.
    weights: Vec<f64>,
    skin: Option<usize>,
}

impl Placement {
    fn is_rigid(&self) -> bool {
        self.skin.is_none() && self.weights.is_empty()
    }
}

/// What a mesh says that it holds.
#[derive(Clone, Copy, Default)]
struct Claim {
    size: Saturating<u64>,
    points: Saturating<u64>,
    /// Vertices whose positions are not in the file.
    unbacked: Saturating<u64>,
    targets: usize,
}

fn claim(document: &Document, mesh: usize) -> Result<Claim> {
    let mut claim = Claim::default();
    for primitive in &document.meshes[mesh].primitives {
        let topology = Topology::of(document, primitive).map_err(about("mesh", mesh))?;
        let Some(topology) = topology else { continue };
        claim.size += topology.size() as u64;
        if topology.mode == Mode::Points {
            claim.points += topology.corners as u64;
        }
        if let Some(positions) = document.accessors.get(topology.positions)
            && positions.buffer_view.is_none()
            && primitive.draco().is_none()
        {
            claim.unbacked += positions.count.0 as u64;
        }
        claim.targets = claim.targets.max(primitive.targets.len());
    }
    Ok(claim)
}

pub struct Assembly<'a> {
    pub data: &'a Data<'a>,
    pub tree: &'a NodeTree,
    /// One for each of the file's meshes.
    pub caches: &'a [Cache],
    pub materials: &'a [Material],
    /// The number that the first of them has, once other files are joined to this one.
    pub first_material: u32,
    /// Whether vertex colours are wanted for more than their alpha.
    pub colors: bool,
    pub instant: Instant,
}

impl Assembly<'_> {
    pub fn scene(&self, index: Option<usize>) -> Result<Scene> {
        let document = self.data.document;
        let visits = self.tree.visit(document, index, &self.instant)?;
        let to_world = self.tree.to_world(&document.nodes, &self.instant);
        let mut scene = Scene {
            materials: self.materials.to_vec(),
            ..Scene::default()
        };
        self.add_nodes(&mut scene, &visits, &to_world);
        let placements = self.placements(&mut scene, &visits)?;
        self.add_objects(&mut scene, &placements, &to_world)?;
        Ok(scene)
    }

    fn add_nodes(&self, scene: &mut Scene, visits: &[Visit], all: &[DAffine3]) {
        let document = self.data.document;
        let mut unusable = 0;
        let mut cameras = Numbers::new(document.cameras.len());
        let mut lights = Numbers::new(document.lights().len());
        scene.nodes.reserve_exact(visits.len());
        for (at, visit) in (0..).zip(visits) {
            let (json, to_world) = (&document.nodes[visit.node], all[visit.node]);
            let name = json.name.as_deref().filter(|name| !name.is_empty());
            let name = name
                .or_else(|| document.meshes.get(json.mesh?.0)?.name.as_deref())
                .unwrap_or_default();
            let (tree, instant) = (self.tree, &self.instant);
            let unscaled = || tree.unscaled_axes(&document.nodes, instant, all, visit.node);
            let mount = |index, number, axes| Mount {
                index,
                number,
                node: at,
                node_name: name,
                axes,
            };
            // Hiding a node turns its light off, but leaves its camera.
            if let Some(Whole(index)) = json.camera {
                let mount = mount(index, cameras.take(index, to_world.is_finite()), unscaled());
                match optics::camera(document, instant, &mount) {
                    Some(camera) if to_world.is_finite() => scene.cameras.push(camera),
                    _ => unusable += 1,
                }
            }
            if let Some(Whole(index)) = json.extensions.as_ref().and_then(|it| it.punctual.light) {
                // Unlike a camera, a light does turn with its node's scale.
                let axes = Some(to_world.matrix3).filter(|axes| axes.z_axis != DVec3::ZERO);
                let number = lights.take(index, visit.visible && to_world.is_finite());
                let mount = mount(index, number, axes.unwrap_or_else(unscaled));
                match optics::light(document, instant, &mount) {
                    _ if !visit.visible => {}
                    Some(light) if to_world.is_finite() => scene.lights.push(light),
                    _ => unusable += 1,
                }
            }
            scene.nodes.push(Node {
                name: name.to_owned(),
                parent: visit.parent,
                to_world,
            });
        }
        let what = ["camera or light", "cameras or lights"];
        scene.skip(unusable, what, "the settings are missing or impossible");
    }

    /// Finds what is to be drawn, and holds it against the limits before any of it is read.
    fn placements(&self, scene: &mut Scene, visits: &[Visit]) -> Result<Vec<Placement>> {
        let (document, budget) = (self.data.document, &self.data.budget);
        let (mut placements, mut claims) = (Vec::new(), vec![None; document.meshes.len()]);
        let [mut objects, mut size, mut points] = [Saturating(0); 3];
        for (at, &Visit { node, visible, .. }) in (0..).zip(visits) {
            let json = &document.nodes[node];
            let Some(Whole(mesh)) = json.mesh.filter(|_| visible) else {
                continue;
            };
            let shape = item(&document.meshes, mesh, "mesh").map_err(about("node", node))?;
            let claim = match claims[mesh] {
                Some(known) => known,
                None => *claims[mesh].insert(claim(document, mesh)?),
            };
            let instances = nodes::instance_count(document, json).map_err(about("node", node))?;
            let copies = Saturating(instances.unwrap_or(1) as u64);
            objects += copies;
            size += claim.size * copies;
            points += claim.points * copies;

            budget.spend(claim.targets, size_of::<f64>())?;
            let at_rest = json.weights.as_deref().or(shape.weights.as_deref());
            placements.push(Placement {
                visit: at,
                node,
                mesh,
                instances,
                weights: self.instant.weights(node, claim.targets, at_rest),
                skin: json.skin.map(|skin| skin.0),
            });
        }
        limits::check(objects.0, limits::OBJECTS, "objects and instances")?;
        let unbacked = (claims.iter().flatten()).fold(Saturating(0), |sum, it| sum + it.unbacked);
        let what = "vertices with no buffer view";
        limits::check(unbacked.0, limits::UNBACKED_ELEMENTS, what)?;
        let what = "triangles and lines, by its accessors and instances";
        limits::check(size.0, limits::TRIANGLES, what)?;
        budget.spend(objects.0 as usize, size_of::<Object>())?;
        scene.objects.reserve_exact(objects.0 as usize);
        let why = "only triangles and lines are drawn";
        scene.skip(points.0, ["point", "points"], why);
        Ok(placements)
    }

    fn add_objects(
        &self,
        scene: &mut Scene,
        placements: &[Placement],
        to_world: &[DAffine3],
    ) -> Result<()> {
        // Each mesh is read once, however many nodes use it.
        let meshes = |is_rigid| {
            (placements
                .iter()
                .filter(move |it| it.is_rigid() == is_rigid))
            .map(|it| it.mesh)
        };
        fill(
            meshes(true),
            |it| &self.caches[it].rigid,
            |it| self.rigid(it),
        )?;
        fill(
            meshes(false),
            |it| &self.caches[it].rest,
            |it| self.rest(it),
        )?;
        let pose = |it: &Placement| self.pose(it, to_world).map_err(about("node", it.node));
        let posed = in_order(placements.iter().filter(|it| !it.is_rigid()), pose)?;

        let (mut posed, mut size, mut skipped) = (posed.iter(), 0, 0);
        let mut unread = Vec::new();
        for placement in placements {
            let &Placement { visit, node, .. } = placement;
            let built = match placement.is_rigid() {
                true => self.caches[placement.mesh].rigid.get(),
                false => posed.next(),
            };
            let built = built.expect("each has been read or posed");
            unread.extend(&built.unread);
            let parent = self.tree.parent(node);
            let from = parent.map_or(DVec3::ZERO, |parent| to_world[parent].translation);
            let (place, own_offset) = match built.origin {
                Some(origin) => (DAffine3::from_translation(origin), 0.0),
                None => (to_world[node], to_world[node].translation.distance(from)),
            };
            let own_size = built.mesh.geometry.size() as u64;
            let mut add = |to_world: DAffine3, own_offset: f64| {
                skipped += built.skipped as u64;
                // glTF's numbers are `f32`, so what overflows that is not finite.
                if !to_world.as_affine3a().is_finite() || !own_offset.is_finite() {
                    skipped += own_size;
                } else if own_size > 0 {
                    size += own_size;
                    let object = Object::new(visit, built.mesh.clone(), to_world, own_offset);
                    scene.objects.push(object);
                }
            };
            let Some(count) = placement.instances else {
                add(place, own_offset);
                continue;
            };
            let instances = nodes::instances(self.data, &self.data.document.nodes[node], count);
            for instance in instances.map_err(about("node", node))? {
                let offset = place.transform_vector3(instance.translation).length();
                add(place * instance, own_offset + offset);
            }
        }
        scene.skip_not_finite(skipped);
        scene.notes.extend(attributes::note(&unread));
        // A Draco stream can hold more than its accessors claimed.
        limits::check(size, limits::TRIANGLES, "triangles and lines")
    }

    /// A mesh, with the colours that these morph weights give it.
    fn join(&self, mesh: usize, weights: &[f64]) -> Result<(Geometry, Vec<Block<'_>>, Causes)> {
        let (mut geometry, blocks) = mesh::join(self.data, mesh)?;
        let (data, materials, colors) = (self.data, self.materials, self.colors);
        let unread = attributes::read(data, materials, colors, weights, &blocks, &mut geometry)?;
        Ok((geometry, blocks, unread))
    }

    fn rigid(&self, mesh: usize) -> Result<Built> {
        let (geometry, _, unread) = self.join(mesh, &[])?;
        Ok(Built::new(
            geometry,
            self.first_material,
            None,
            None,
            unread,
        ))
    }

    fn rest(&self, mesh: usize) -> Result<Box<(Rest, Built)>> {
        let (geometry, blocks, unread) = self.join(mesh, &[])?;
        let built = Built::new(geometry.clone(), self.first_material, None, None, unread);
        Ok(Box::new((
            Rest::new(self.data, mesh, geometry, blocks)?,
            built,
        )))
    }

    fn pose(&self, placement: &Placement, to_world: &[DAffine3]) -> Result<Built> {
        let (mesh, weights) = (placement.mesh, &placement.weights);
        let (rest, built) = &**self.caches[mesh].rest.get().expect("it has been read");
        let (mut geometry, mut unread) = (rest.morphed(self.data, weights)?, built.unread.clone());
        if attributes::is_morphed(&self.data.document.meshes[mesh], weights) {
            let painted;
            (painted, _, unread) = self.join(mesh, weights)?;
            geometry.attributes = painted.attributes;
        }
        let origin = placement.skin.map(|skin| {
            let joints = deform::joint_matrices(self.data, skin, to_world)?;
            rest.skin(&mut geometry, &joints, to_world[placement.node])
        });
        let origin = origin.transpose()?;
        Ok(Built::new(
            geometry,
            self.first_material,
            Some(&built.mesh),
            origin,
            unread,
        ))
    }
}

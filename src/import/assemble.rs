//! Puts a scene together from its nodes at one instant.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::animation::{Instant, Property};
use super::data::Data;
use super::deform::{self, Rest};
use super::error::{Result, in_order, item};
use super::nodes::{self, NodeTree, Visit};
use super::optics::{Mount, Numbers};
use super::primitive::{Mode, Topology};
use super::schema::Document;
use super::values::{Semantic, Whole};
use super::{attributes, limits, mesh, optics};
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::{Geometry, Material, Mesh, Node, Object, Scene};

/// A mesh that is ready to be placed.
#[derive(Clone)]
pub struct Built {
    mesh: Arc<Mesh>,
    /// Triangles and lines that were not finite.
    skipped: usize,
    /// Where a skin has put the mesh, which then ignores its node's place.
    origin: Option<DVec3>,
    /// Why some of its colours are plain.
    unread: Vec<Diagnostic>,
}

impl Built {
    fn new(mut geometry: Geometry, origin: Option<DVec3>, unread: Vec<Diagnostic>) -> Self {
        let skipped = mesh::tidy(&mut geometry);
        Self {
            mesh: Arc::new(Mesh::new(geometry)),
            skipped,
            origin,
            unread,
        }
    }

    fn size(&self) -> usize {
        self.mesh.geometry.triangles.len() + self.mesh.geometry.lines.len()
    }
}

/// What a model keeps of each mesh from one scene to the next.
#[derive(Default)]
pub struct Cache {
    rigid: Mutex<HashMap<usize, Built>>,
    rest: Mutex<HashMap<usize, Arc<Rest>>>,
}

/// The entries for `keys`, the missing ones made in parallel. No lock is held meanwhile, because a
/// waiting rayon thread may take up another frame of the same model.
fn cached<T: Clone + Send>(
    cache: &Mutex<HashMap<usize, T>>,
    mut keys: Vec<usize>,
    make: impl Fn(usize) -> Result<T> + Sync,
) -> Result<HashMap<usize, T>> {
    let lock = || -> MutexGuard<_> { cache.lock().unwrap_or_else(PoisonError::into_inner) };
    keys.sort_unstable();
    keys.dedup();
    let missing: Vec<usize> = {
        let cache = lock();
        keys.iter()
            .copied()
            .filter(|key| !cache.contains_key(key))
            .collect()
    };
    let made = in_order(missing.par_iter().map(|&key| make(key)))?;
    let mut cache = lock();
    for (key, value) in missing.into_iter().zip(made) {
        cache.entry(key).or_insert(value);
    }
    Ok(keys
        .into_iter()
        .map(|key| (key, cache[&key].clone()))
        .collect())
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
    size: u64,
    points: u64,
    /// Vertices whose positions are not in the file.
    unbacked: u64,
    targets: usize,
}

fn claim(document: &Document, mesh: usize) -> Result<Claim> {
    let mut claim = Claim::default();
    for primitive in &document.meshes[mesh].primitives {
        let topology = Topology::of(document, primitive)
            .map_err(|cause| cause.within(format_args!("mesh {mesh}")))?;
        let Some(topology) = topology else { continue };
        claim.size = claim
            .size
            .saturating_add((topology.triangles() + topology.lines()) as u64);
        if topology.mode == Mode::Points {
            claim.points = claim.points.saturating_add(topology.corners as u64);
        }
        let positions = primitive
            .attributes
            .get(Semantic::Position)
            .and_then(|index| document.accessors.get(index));
        if let Some(positions) =
            positions.filter(|json| json.buffer_view.is_none() && primitive.draco().is_none())
        {
            claim.unbacked = claim.unbacked.saturating_add(positions.count.0 as u64);
        }
        claim.targets = claim.targets.max(primitive.targets.len());
    }
    Ok(claim)
}

pub struct Assembly<'a> {
    pub data: &'a Data<'a>,
    pub tree: &'a NodeTree,
    pub cache: &'a Cache,
    pub materials: &'a [Material],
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
            let unscaled = || {
                self.tree
                    .unscaled_axes(&document.nodes, &self.instant, all, visit.node)
            };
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
                match optics::camera(document, &self.instant, &mount) {
                    Some(camera) if to_world.is_finite() => scene.cameras.push(camera),
                    _ => unusable += 1,
                }
            }
            if let Some(Whole(index)) = json.extensions.as_ref().and_then(|all| all.punctual.light)
            {
                // Unlike a camera, a light does turn with its node's scale.
                let axes = Some(to_world.matrix3).filter(|axes| axes.z_axis != DVec3::ZERO);
                let number = lights.take(index, visit.visible && to_world.is_finite());
                let mount = mount(index, number, axes.unwrap_or_else(unscaled));
                match optics::light(document, &self.instant, &mount) {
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
        note(
            scene,
            unusable,
            "camera or light",
            "cameras or lights",
            "the settings are missing or impossible",
        );
    }

    /// Finds what is to be drawn, and holds it against the limits before any of it is read.
    fn placements(&self, scene: &mut Scene, visits: &[Visit]) -> Result<Vec<Placement>> {
        let document = self.data.document;
        let mut claims = vec![None; document.meshes.len()];
        let (mut placements, mut objects, mut size, mut points) = (Vec::new(), 0_u64, 0_u64, 0_u64);
        for (at, &Visit { node, visible, .. }) in (0..).zip(visits) {
            let json = &document.nodes[node];
            let Some(mesh) = json.mesh.filter(|_| visible).map(|mesh| mesh.0) else {
                continue;
            };
            let defaults = &item(&document.meshes, mesh, "mesh")
                .map_err(of_node(node))?
                .weights;
            let claim = match claims[mesh] {
                Some(known) => known,
                None => *claims[mesh].insert(claim(document, mesh)?),
            };
            let instances = nodes::instance_count(document, json).map_err(of_node(node))?;
            let copies = instances.unwrap_or(1) as u64;
            objects = objects.saturating_add(copies);
            size = size.saturating_add(claim.size.saturating_mul(copies));
            points = points.saturating_add(claim.points.saturating_mul(copies));

            let given = self
                .instant
                .values(Property::Weights(node))
                .or(json.weights.as_deref())
                .or(defaults.as_deref());
            let weight = |target| {
                self.instant
                    .number(Property::Weight(node, target))
                    .or_else(|| given?.get(target).copied())
            };
            self.data.budget.spend(claim.targets, size_of::<f64>())?;
            let weights: Vec<_> = (0..claim.targets)
                .map(|target| weight(target).unwrap_or(0.0))
                .collect();
            placements.push(Placement {
                visit: at,
                node,
                mesh,
                instances,
                weights: if weights.iter().all(|&weight| weight == 0.0) {
                    Vec::new()
                } else {
                    weights
                },
                skin: json.skin.map(|skin| skin.0),
            });
        }
        limits::check(objects, limits::OBJECTS, "objects and instances")?;
        let unbacked = claims
            .iter()
            .flatten()
            .map(|claim| claim.unbacked)
            .fold(0, u64::saturating_add);
        limits::check(
            unbacked,
            limits::UNBACKED_ELEMENTS as u64,
            "vertices with no buffer view",
        )?;
        limits::check(
            size,
            limits::TRIANGLES,
            "triangles and lines, by its accessors and instances",
        )?;
        self.data
            .budget
            .spend(objects as usize, size_of::<Object>())?;
        scene.objects.reserve_exact(objects as usize);
        note(
            scene,
            points,
            "point",
            "points",
            "only triangles and lines are drawn",
        );
        Ok(placements)
    }

    fn add_objects(
        &self,
        scene: &mut Scene,
        placements: &[Placement],
        to_world: &[DAffine3],
    ) -> Result<()> {
        let data = self.data;
        let meshes = |rigid| {
            placements
                .iter()
                .filter(|it| it.is_rigid() == rigid)
                .map(|it| it.mesh)
                .collect()
        };
        let rigid = cached(&self.cache.rigid, meshes(true), |mesh| {
            let joined = self.join(mesh, &[])?;
            Ok(Built::new(joined.geometry, None, joined.unread))
        })?;
        let rest = cached(&self.cache.rest, meshes(false), |mesh| {
            Ok(Arc::new(Rest::new(data, mesh, self.join(mesh, &[])?)?))
        })?;
        let deformed: Vec<_> = placements.iter().filter(|it| !it.is_rigid()).collect();
        let posed = deformed.par_iter().map(|it| {
            self.pose(&rest[&it.mesh], it, to_world)
                .map_err(of_node(it.node))
        });
        let posed = in_order(posed)?;

        let (mut posed, mut size, mut skipped) = (posed.iter(), 0, 0);
        let mut unread = Vec::new();
        for placement in placements {
            let &Placement { visit, node, .. } = placement;
            let own = if placement.is_rigid() {
                None
            } else {
                posed.next()
            };
            let built = own.unwrap_or_else(|| &rigid[&placement.mesh]);
            unread.extend(&built.unread);
            let (place, own_offset) = match built.origin {
                Some(origin) => (DAffine3::from_translation(origin), 0.0),
                None => {
                    let from = self
                        .tree
                        .parent(node)
                        .map_or(DVec3::ZERO, |parent| to_world[parent].translation);
                    (to_world[node], to_world[node].translation.distance(from))
                }
            };
            let mut add = |to_world: DAffine3, own_offset: f64| {
                skipped += built.skipped as u64;
                if !is_in_range(&to_world) || !own_offset.is_finite() {
                    skipped += built.size() as u64;
                } else if built.size() > 0 {
                    size += built.size() as u64;
                    scene.objects.push(Object {
                        node: visit,
                        mesh: built.mesh.clone(),
                        to_world,
                        own_offset,
                        see_through: false,
                        solid: false,
                    });
                }
            };
            let Some(count) = placement.instances else {
                add(place, own_offset);
                continue;
            };
            for instance in
                nodes::instances(data, &data.document.nodes[node], count).map_err(of_node(node))?
            {
                add(
                    place * instance,
                    own_offset + place.transform_vector3(instance.translation).length(),
                );
            }
        }
        note(
            scene,
            skipped,
            "triangle or line",
            "triangles or lines",
            "the coordinates are not finite",
        );
        scene.notes.extend(attributes::note(&unread));
        // A Draco stream can hold more than its accessors claimed.
        limits::check(size, limits::TRIANGLES, "triangles and lines")
    }

    /// A mesh, with the colours that these morph weights give it.
    fn join(&self, mesh: usize, weights: &[f64]) -> Result<mesh::Joined<'_>> {
        let mut joined = mesh::join(self.data, mesh)?;
        attributes::read(self.data, self.materials, self.colors, weights, &mut joined)?;
        Ok(joined)
    }

    fn pose(&self, rest: &Rest, placement: &Placement, to_world: &[DAffine3]) -> Result<Built> {
        let mut geometry = rest.morphed(self.data, &placement.weights)?;
        let mut unread = rest.unread.clone();
        let json = &self.data.document.meshes[placement.mesh];
        if attributes::is_morphed(json, &placement.weights) {
            let joined = self.join(placement.mesh, &placement.weights)?;
            (geometry.attributes, unread) = (joined.geometry.attributes, joined.unread);
        }
        let origin = placement.skin.map(|skin| {
            let joints = deform::joint_matrices(self.data, skin, to_world)?;
            rest.skin(&mut geometry, &joints, to_world[placement.node])
        });
        let origin = origin.transpose()?;
        Ok(Built::new(geometry, origin, unread))
    }
}

/// glTF's numbers are `f32`, so what overflows that is not finite.
fn is_in_range(to_world: &DAffine3) -> bool {
    to_world
        .to_cols_array()
        .iter()
        .all(|&value| (value as f32).is_finite())
}

fn of_node(node: usize) -> impl Fn(Diagnostic) -> Diagnostic {
    move |cause| cause.within(format_args!("node {node}"))
}

pub fn note(scene: &mut Scene, count: u64, one: &str, many: &str, why: &str) {
    if count > 0 {
        let what = if count == 1 { one } else { many };
        scene
            .notes
            .push(diagnostic!(Skipped: "skipped {count} {what}: {why}"));
    }
}

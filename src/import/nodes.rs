//! The node tree. It is walked without recursion, so it may be of any depth.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};

use super::accessor::Accessor;
use super::animation::{Instant, Property, rotation};
use super::data::Data;
use super::error::{Result, about, item, refuse};
use super::schema::{Document, Node};
use super::values::Whole;

/// The file's nodes, known to form trees.
pub struct NodeTree {
    parents: Vec<Option<u32>>,
    /// Depth first, so parents come before their children.
    order: Vec<u32>,
}

/// A node as one scene holds it.
pub struct Visit {
    pub node: usize,
    /// An index into the visits.
    pub parent: Option<u32>,
    pub visible: bool,
}

impl NodeTree {
    pub fn new(nodes: &[Node]) -> Result<Self> {
        let mut parents = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for &Whole(child) in &node.children {
                item(nodes, child, "node").map_err(about("children of node", index))?;
                if let Some(other) = parents[child].replace(index as u32)
                    && other as usize != index
                {
                    refuse!(
                        "node {child} is a child of both node {other} and node {index}; nodes must form trees"
                    );
                }
            }
        }
        let (mut order, mut seen) = (Vec::with_capacity(nodes.len()), vec![false; nodes.len()]);
        let roots = (0..nodes.len()).filter(|&node| parents[node].is_none());
        let mut stack = Vec::from_iter(roots.rev());
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                order.push(node as u32);
                stack.extend(nodes[node].children.iter().rev().map(|child| child.0));
            }
        }
        if let Some(lost) = seen.iter().position(|seen| !seen) {
            // Enough steps upwards from a node below a cycle end on the cycle.
            let node =
                (0..nodes.len()).fold(lost, |node, _| parents[node].map_or(node, |up| up as usize));
            refuse!("node {node} is its own ancestor; nodes must form trees");
        }
        Ok(Self { parents, order })
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.parents[node].map(|parent| parent as usize)
    }

    /// Parents before their children.
    pub fn downwards(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.order.iter().map(|&node| node as usize)
    }

    /// The place of every node, since a skin's joints need not be in the scene that is drawn.
    pub fn to_world(&self, nodes: &[Node], instant: &Instant) -> Vec<DAffine3> {
        let mut to_world = vec![DAffine3::IDENTITY; nodes.len()];
        for node in self.downwards() {
            let local = local(&nodes[node], node, instant);
            to_world[node] = self.parent(node).map_or(local, |up| to_world[up] * local);
        }
        to_world
    }

    /// A node's axes in the world, without a scale of its own that turns them over or flattens
    /// them. One that undoes a mirror further up is kept, since the two leave a true rotation.
    pub fn unscaled_axes(
        &self,
        nodes: &[Node],
        instant: &Instant,
        to_world: &[DAffine3],
        node: usize,
    ) -> DMat3 {
        let (json, axes) = (&nodes[node], to_world[node].matrix3);
        let parent = self.parent(node);
        let above = parent.map_or(DMat3::IDENTITY, |up| to_world[up].matrix3);
        let scale = instant.array(Property::Scale(node)).or(json.scale);
        let is_harmless = scale.is_none_or(|scale| DVec3::from(scale).min_element() > 0.0);
        let undoes_mirror = above.determinant() < 0.0 && axes.determinant() > 0.0;
        if is_harmless || undoes_mirror || json.matrix.is_some() {
            return axes;
        }
        let turn = instant.array(Property::Rotation(node)).or(json.rotation);
        above * compose(None, turn, None).matrix3
    }

    /// The nodes of a scene, depth first; of the whole file, where it has no scenes.
    pub fn visit(
        &self,
        document: &Document,
        scene: Option<usize>,
        instant: &Instant,
    ) -> Result<Vec<Visit>> {
        let nodes = &document.nodes;
        let mut roots: Vec<usize> = match scene.map(|scene| &document.scenes[scene]) {
            Some(scene) => scene.nodes.iter().map(|root| root.0).collect(),
            None => self.downwards().collect(),
        };
        // Some exporters list children as roots too. Each is drawn once, under its parent.
        let mut covered = vec![false; nodes.len()];
        for &root in &roots {
            item(nodes, root, "node").map_err(|cause| cause.within("the scene's nodes"))?;
            covered[root] = true;
        }
        for node in self.downwards() {
            covered[node] |= self.parent(node).is_some_and(|parent| covered[parent]);
        }
        roots.retain(|&root| self.parent(root).is_none_or(|parent| !covered[parent]));

        let mut visits = Vec::<Visit>::with_capacity(nodes.len());
        let mut stack = Vec::from_iter(roots.into_iter().rev().map(|root| (root, None)));
        while let Some((node, parent)) = stack.pop() {
            if !std::mem::take(&mut covered[node]) {
                continue;
            }
            let animated = instant.number(Property::Visible(node)).map(|it| it != 0.0);
            let own = animated.or_else(|| nodes[node].extensions.as_ref()?.visibility.visible);
            let visible = own != Some(false)
                && parent.is_none_or(|parent: u32| visits[parent as usize].visible);
            let children = nodes[node].children.iter().rev();
            stack.extend(children.map(|child| (child.0, Some(visits.len() as u32))));
            visits.push(Visit {
                node,
                parent,
                visible,
            });
        }
        Ok(visits)
    }
}

fn local(node: &Node, index: usize, instant: &Instant) -> DAffine3 {
    let translation = instant.array(Property::Translation(index));
    let turn = instant.array(Property::Rotation(index));
    let scale = instant.array(Property::Scale(index));
    let Some(matrix) = &node.matrix else {
        return compose(
            translation.or(node.translation),
            turn.or(node.rotation),
            scale.or(node.scale),
        );
    };
    let matrix = DAffine3::from_mat4(DMat4::from_cols_array(matrix));
    if translation.is_none() && turn.is_none() && scale.is_none() {
        return matrix;
    }
    // The specification forbids animating a node that has a matrix, but viewers play it.
    let rest = matrix.to_scale_rotation_translation();
    compose(
        translation.or(Some(rest.2.into())),
        turn.or(Some(rest.1.into())),
        scale.or(Some(rest.0.into())),
    )
}

fn compose(
    translation: Option<[f64; 3]>,
    turn: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        turn.map(DVec4::from).map(rotation).unwrap_or_default(),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

/// How many copies `EXT_mesh_gpu_instancing` makes of a node's mesh, if the node uses it.
pub fn instance_count(document: &Document, node: &Node) -> Result<Option<usize>> {
    let extensions = node.extensions.as_ref();
    let first = extensions.and_then(|all| all.instancing.attributes.values().next());
    let count = |accessor: &Whole| Ok(item(&document.accessors, accessor.0, "accessor")?.count.0);
    first.map(count).transpose()
}

/// Where each of those copies lies within the node.
pub fn instances(data: &Data, node: &Node, count: usize) -> Result<impl Iterator<Item = DAffine3>> {
    let accessor = |name| node.extensions.as_ref()?.instancing.attributes.get(name);
    let translation = column(data, accessor("TRANSLATION"), count)?;
    let turn = column(data, accessor("ROTATION"), count)?;
    let scale = column(data, accessor("SCALE"), count)?;
    Ok((0..count).map(move |i| compose(translation(i), turn(i), scale(i))))
}

/// Gives each of the first `count` elements of an accessor, if there is one.
fn column<const N: usize>(
    data: &Data,
    accessor: Option<&Whole>,
    count: usize,
) -> Result<impl Fn(usize) -> Option<[f64; N]> + use<N>> {
    let mut values = Vec::<[f32; N]>::new();
    if let Some(accessor) = accessor {
        let accessor = Accessor::open(data, accessor.0)?;
        data.budget.spend(count, size_of::<[f32; N]>())?;
        values = accessor.range(0..count)?;
    }
    Ok(move |i: usize| values.get(i).map(|value| value.map(f64::from)))
}

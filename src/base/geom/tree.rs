//! A tree of boxes, eight to a node.
//!
//! A drawing asks a tree few questions for its size, so building it must be cheap: items are
//! halved at the middle of their centres' box, with no search for a better split.

use std::ops::Range;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::Vec3A;

use super::Bounds;
use super::lanes::{Mask, Points, WIDTH, Wide, wide};
use crate::base::parallel;

/// Fewer items than this are not worth another thread.
const PARALLEL: usize = 2048;
/// Past this depth items are halved by count, which bounds the depth whatever their spread.
const DEEPEST_SPATIAL_SPLIT: u32 = 48;
/// How many items choose a split. It must cover a whole cluster.
const SAMPLE: usize = WIDTH * WIDTH;
/// An item this large, against the whole, would swell every box above it.
const BULKY: f32 = 0.3;

/// Something to place in a tree.
#[derive(Clone, Copy, Default)]
pub(crate) struct Item {
    centre: [f32; 3],
    tag: u32,
}

impl Item {
    const BULKY: u32 = 1 << 31;

    #[inline]
    pub fn new(id: u32, bounds: Bounds, whole: &Bounds) -> Self {
        let size = |b: &Bounds| (b.max - b.min).max_element();
        let bulky = size(&bounds) > BULKY * size(whole);
        Self {
            centre: bounds.centre().to_array(),
            tag: id | if bulky { Self::BULKY } else { 0 },
        }
    }

    pub fn id(&self) -> u32 {
        self.tag & !Self::BULKY
    }
}

/// A node or a leaf, by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Child(u32);

impl Child {
    pub const ROOT: Self = Self(0);
    pub const LEAF: u32 = 1 << 31;

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub centres: Points,
    pub halves: Points,
    /// Each is a [`Child`].
    pub children: [u32; WIDTH],
    pub count: u32,
    /// Leaves are numbered from left to right, so those below a node are a range.
    pub leaves: Range<u32>,
    /// Where the tree's owner keeps tighter bounds for the children, if it does.
    pub bundle: Option<u32>,
}

impl Node {
    #[inline(always)]
    pub fn child(&self, lane: usize) -> Child {
        Child(self.children[lane])
    }
    /// The children whose boxes meet the given one.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, centre: Vec3A, half: Vec3A) -> Mask {
        let apart = self.centres.load(simd) - Wide::splat(simd, centre);
        (Wide(apart.0.abs(), apart.1.abs(), apart.2.abs()) - self.halves.load(simd))
            .all_below(Wide::splat(simd, half))
    }
}

/// Parents come before their children, and there is always a root.
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    /// The node above each leaf.
    pub parents: Vec<u32>,
}

impl Tree {
    /// Orders the items, and returns a tree that is yet to be [`fitted`](Self::fit), with the
    /// range of items in each leaf.
    pub fn arrange(items: &mut [Item], leaf_size: usize) -> (Self, Vec<Range<u32>>) {
        let bulky = partition(items, |item| item.tag & Item::BULKY != 0);
        let shape = if bulky > 0 && bulky < items.len() / 2 {
            Shape::fork(items, bulky, leaf_size, 0)
        } else {
            Shape::of(items, leaf_size, 0)
        };
        let leaves = Vec::with_capacity(items.len() * 5 / 4 / leaf_size + 1);
        let nodes = Vec::with_capacity(leaves.capacity() / 4 + 1);
        let mut layout = Layout {
            nodes,
            parents: Vec::with_capacity(leaves.capacity()),
            leaves,
            leaf_size,
        };
        layout.node(&shape);
        (
            Self {
                nodes: layout.nodes,
                parents: layout.parents,
            },
            layout.leaves,
        )
    }

    /// A tree with a leaf for each box, and which box each leaf is. It is yet to be fitted.
    pub fn over(boxes: &[Bounds]) -> (Self, Vec<u32>) {
        let whole = boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let mut items: Vec<Item> = (0..)
            .zip(boxes)
            .map(|(id, &bounds)| Item::new(id, bounds, &whole))
            .collect();
        let (tree, _) = Self::arrange(&mut items, 1);
        (tree, items.iter().map(Item::id).collect())
    }

    /// The same, fitted to those boxes.
    pub fn around(boxes: &[Bounds]) -> (Self, Vec<u32>) {
        let (mut tree, order) = Self::over(boxes);
        let leaves: Vec<Bounds> = order.iter().map(|&id| boxes[id as usize]).collect();
        tree.fit(&leaves);
        (tree, order)
    }

    /// Sets every box from those of the leaves.
    pub fn fit(&mut self, leaves: &[Bounds]) {
        let mut whole = vec![Bounds::EMPTY; self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            for lane in 0..node.count as usize {
                let child = node.child(lane);
                let bounds = if child.is_leaf() {
                    leaves[child.index()]
                } else {
                    whole[child.index()]
                };
                if !bounds.is_empty() {
                    node.centres.set(lane, bounds.centre());
                    node.halves.set(lane, bounds.half());
                    whole[index] = whole[index].union(bounds);
                }
            }
        }
    }

    /// Visits the leaves whose boxes meet the given one.
    pub fn overlapping(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        let mut stack = vec![Child::ROOT];
        wide!(simd => while let Some(child) = stack.pop() {
            if child.is_leaf() {
                visit(child.index());
            } else {
                let node = &self.nodes[child.index()];
                stack.extend(node.overlapping(simd, bounds.centre(), bounds.half()).map(|lane| node.child(lane)));
            }
        });
    }

    /// The leaves whose boxes a segment meets, once they are widened by `reach`.
    pub fn along(&self, [from, to]: [Vec3A; 2], reach: f32, mut visit: impl FnMut(usize)) {
        let (middle, arm, mut stack) = (
            from.midpoint(to),
            (to - from) / 2.0,
            Vec::with_capacity(4 * WIDTH),
        );
        stack.push(Child::ROOT);
        wide!(simd => while let Some(child) = stack.pop() {
            if child.is_leaf() {
                visit(child.index());
                continue;
            }
            let (node, size) = (&self.nodes[child.index()], arm.abs());
            let Wide(x, y, z) = node.halves.load(simd) - Wide::splat(simd, Vec3A::splat(-reach));
            // The three axes that are square to the segment and to a side of the box.
            let off = (node.centres.load(simd) - Wide::splat(simd, middle)).cross(Wide::splat(simd, arm));
            let room = Wide(y * size.z + z * size.y, z * size.x + x * size.z, x * size.y + y * size.x);
            let aside = Wide(off.0.abs(), off.1.abs(), off.2.abs()).all_below(room);
            let lanes = Mask(node.overlapping(simd, middle, size + reach).0 & aside.0);
            stack.extend(lanes.map(|lane| node.child(lane)));
        });
    }

    /// The leaves at or below a child.
    pub fn leaves(&self, child: Child) -> Range<usize> {
        if child.is_leaf() {
            return child.index()..child.index() + 1;
        }
        let leaves = &self.nodes[child.index()].leaves;
        leaves.start as usize..leaves.end as usize
    }
}

/// How the items were halved, down to clusters that fill one node.
struct Shape {
    count: usize,
    halves: Option<Box<(Shape, Shape)>>,
}

impl Shape {
    fn of(items: &mut [Item], leaf_size: usize, depth: u32) -> Self {
        if items.len() <= leaf_size * WIDTH {
            fill_leaves(items, leaf_size);
            return Self {
                count: items.len(),
                halves: None,
            };
        }
        let (axis, [low, high]) = widest_axis(items);
        let middle = low * 0.5 + high * 0.5;
        let mut split = partition(items, |item| item.centre[axis] < middle);
        if split == 0 || split == items.len() || depth > DEEPEST_SPATIAL_SPLIT {
            split = items.len() / 2;
            select(items, split, axis);
        }
        Self::fork(items, split, leaf_size, depth)
    }

    fn fork(items: &mut [Item], split: usize, leaf_size: usize, depth: u32) -> Self {
        let count = items.len();
        let (left, right) = items.split_at_mut(split);
        let half = |items| Self::of(items, leaf_size, depth + 1);
        let halves = if count > PARALLEL {
            parallel::join(|| half(left), || half(right))
        } else {
            (half(left), half(right))
        };
        Self {
            count,
            halves: Some(Box::new(halves)),
        }
    }
}

/// Orders a cluster so that every run of `leaf_size` items is compact.
fn fill_leaves(items: &mut [Item], leaf_size: usize) {
    if items.len() > leaf_size && leaf_size > 1 {
        let split = items.len().div_ceil(leaf_size) / 2 * leaf_size;
        wide!(simd => sort_few(simd, items, widest_axis(items)));
        let (left, right) = items.split_at_mut(split);
        fill_leaves(left, leaf_size);
        fill_leaves(right, leaf_size);
    }
}

/// Each item's place is the number of those before it, which is counted with no branch.
#[inline(always)]
fn sort_few<S: Simd>(simd: S, items: &mut [Item], (axis, span): (usize, [f32; 2])) {
    const MOST: usize = WIDTH * WIDTH;
    let (mut keys, mut unsorted) = ([0; MOST], [Item::default(); MOST]);
    unsorted[..items.len()].copy_from_slice(items);
    for (index, (key, item)) in keys.iter_mut().zip(&*items).enumerate() {
        // The bits of a distance rise with it. The last of them make the keys distinct.
        *key = ((item.centre[axis] - span[0]).abs().to_bits() & !(MOST as u32 - 1) | index as u32)
            as i32;
    }
    let count = items.len();
    for (group, some) in keys
        .as_chunks::<{ 2 * WIDTH }>()
        .0
        .iter()
        .zip(unsorted[..count].chunks(2 * WIDTH))
    {
        let (group, mut places) = (i32x16::load_array_ref(simd, group), i32x16::splat(simd, 0));
        for &key in &keys[..count] {
            places = group.simd_gt(key).select(places + 1, places);
        }
        for (item, place) in some.iter().zip(places.to_array()) {
            items[place as usize] = *item;
        }
    }
}

fn select(items: &mut [Item], split: usize, axis: usize) {
    items.select_nth_unstable_by(split, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
}

/// The axis along which the centres spread most, and their range on it, judged by a sample.
#[inline(always)]
fn widest_axis(items: &[Item]) -> (usize, [f32; 2]) {
    let sample = items.iter().step_by(items.len().div_ceil(SAMPLE));
    let bounds = Bounds::around(sample.map(|item| Vec3A::from(item.centre)));
    let axis = (bounds.max - bounds.min).max_position();
    (axis, [bounds.min[axis], bounds.max[axis]])
}

/// Moves the chosen items to the front, with no branch to mispredict, and counts them.
fn partition(items: &mut [Item], chosen: impl Fn(&Item) -> bool) -> usize {
    let mut count = 0;
    for i in 0..items.len() {
        let keep = chosen(&items[i]);
        items.swap(i, count);
        count += usize::from(keep);
    }
    count
}

struct Layout {
    nodes: Vec<Node>,
    parents: Vec<u32>,
    leaves: Vec<Range<u32>>,
    leaf_size: usize,
}

impl Layout {
    fn node(&mut self, shape: &Shape) -> Child {
        let (index, first) = (self.nodes.len(), self.leaves.len() as u32);
        let mut node = Node {
            centres: Points::UNUSED,
            halves: Points::UNUSED,
            children: [0; WIDTH],
            count: 0,
            leaves: first..first,
            bundle: None,
        };
        self.nodes.push(node.clone());
        let mut add = |child: Child| {
            node.children[node.count as usize] = child.0;
            node.count += 1;
        };
        if shape.halves.is_none() {
            for start in (0..shape.count).step_by(self.leaf_size) {
                add(self.leaf(index, self.leaf_size.min(shape.count - start)));
            }
        } else {
            let (parts, count) = widen(shape);
            for part in &parts[..count] {
                add(if part.count <= self.leaf_size {
                    self.leaf(index, part.count)
                } else {
                    self.node(part)
                });
            }
        }
        node.leaves.end = self.leaves.len() as u32;
        self.nodes[index] = node;
        Child(index as u32)
    }

    fn leaf(&mut self, parent: usize, count: usize) -> Child {
        self.parents.push(parent as u32);
        let start = self.leaves.last().map_or(0, |leaf| leaf.end);
        self.leaves.push(start..start + count as u32);
        Child((self.leaves.len() - 1) as u32 | Child::LEAF)
    }
}

/// Opens the largest forks until a node is full.
fn widen(shape: &Shape) -> ([&Shape; WIDTH], usize) {
    let (mut parts, mut count) = ([shape; WIDTH], 1);
    while count < WIDTH {
        let forks = (0..count).filter_map(|i| Some((i, parts[i].halves.as_deref()?)));
        let Some((i, (left, right))) = forks.max_by_key(|&(i, _)| parts[i].count) else {
            break;
        };
        parts.copy_within(i + 1..count, i + 2);
        (parts[i], parts[i + 1]) = (left, right);
        count += 1;
    }
    (parts, count)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(128))]

        #[test]
        fn a_segment_meets_the_boxes_that_its_points_do(
            points in prop::collection::vec(prop::array::uniform3(-4.0..4.0_f32), 3..200),
            [half, reach] in [0.0..0.5_f32, 0.0..0.5_f32],
        ) {
            let points = Vec::from_iter(points.into_iter().map(Vec3A::from));
            let boxes = Vec::from_iter(points.iter().map(|&it| Bounds { min: it - half, max: it + half }));
            let ((tree, order), mut met) = (Tree::around(&boxes), vec![false; boxes.len()]);
            tree.along([points[0], points[1]], reach, |leaf| met[order[leaf] as usize] = true);
            for (point, met) in points.iter().zip(met) {
                let gaps = (0..=1000).map(|k| (points[0].lerp(points[1], k as f32 / 1000.0) - point).abs().max_element());
                let gap = gaps.fold(f32::MAX, f32::min) - half - reach;
                prop_assert!(met && gap < 0.01 || !met && gap > -1e-5);
            }
        }
    }
}

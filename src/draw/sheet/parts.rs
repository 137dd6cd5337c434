//! The parts list. Instances of one mesh are one part, and so are its copies under the same name,
//! since CAD programs write a mesh for each name. One that is scaled or mirrored is another part.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use kurbo::Rect;

use super::ink::{Ink, SMALL};
use super::stretch::Stretch;
use crate::base::diagnostic::diagnostic;
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::scene::{Object, Scene};

/// The widths of a row's number, quantity and name.
const FIELDS: [f64; 3] = [11.0, 10.0, 49.0];
const WIDTH: f64 = FIELDS[0] + FIELDS[1] + FIELDS[2];
const ROW: f64 = 6.0;
/// A long list shrinks to this share of its size, in steps, before it loses rows.
const SIZES: [f64; 4] = [1.0, 0.85, 0.7, 0.55];
/// The share of the sheet's width that it may take.
const WIDEST: f64 = 0.42;

pub(super) struct PartsList {
    index: Index,
    /// The name and the quantity of each.
    parts: Vec<(String, usize)>,
    pub rect: Rect,
    /// In each column, without its heading.
    rows: usize,
    columns: usize,
    size: f64,
}

/// Finds an object's part by its node, since a section has other meshes and fewer objects.
#[derive(Default)]
struct Index {
    /// The number of each node's shape, and the part of its first object.
    of_node: HashMap<u32, (usize, usize)>,
    /// Each part, by the number of its shape and the key of its stretch, and then by its own number.
    stretches: BTreeMap<(usize, u64, usize), Stretch>,
}

impl Index {
    fn find(&self, shape: usize, stretch: &Stretch) -> Option<usize> {
        let (least, most) = stretch.near().into_inner();
        let mut near = (self.stretches).range((shape, least, 0)..(shape, most, usize::MAX));
        near.find_map(|(key, known)| stretch.is_like(known).then_some(key.2))
    }
}

impl PartsList {
    /// In the order of the file, and at the lower right of `room`.
    pub fn new(scene: &Scene, room: Rect, mm: f64) -> Self {
        let (mut of_mesh, mut of_shape, mut index) =
            (HashMap::new(), HashMap::new(), Index::default());
        let mut parts: Vec<(String, usize)> = Vec::new();
        for object in scene.objects.iter().filter(|it| !it.is_collapsed()) {
            let name = &scene.nodes[object.node as usize].name;
            let geometry = &object.mesh.geometry;
            let copied = || {
                let numbers = geometry.positions.iter().flat_map(|it| it.to_array());
                let bits = Vec::from_iter(numbers.map(f32::to_bits));
                let key = (stem(name), bits, &geometry.triangles);
                *of_shape.entry(key).or_insert(parts.len())
            };
            let mesh = Arc::as_ptr(&object.mesh);
            let shape = *of_mesh.entry(mesh).or_insert_with(copied);
            let stretch = Stretch::of(object);
            let part = index.find(shape, &stretch).unwrap_or(parts.len());
            if part == parts.len() {
                parts.push((name.clone(), 0));
                let key = (shape, stretch.key(), part);
                index.stretches.insert(key, stretch);
            }
            let (known, count) = &mut parts[part];
            *count += 1;
            if known != name && !stem(known).is_empty() && stem(known) == stem(name) {
                known.truncate(stem(name).len());
            }
            index.of_node.entry(object.node).or_insert((shape, part));
        }

        let shape = |size: f64| {
            let most_rows = (room.height() / (ROW * size * mm)) as usize;
            let most_columns = (WIDEST * room.width() / (WIDTH * size * mm)) as usize;
            let (most_rows, count) = (most_rows.max(2) - 1, parts.len().max(1));
            let columns = count.div_ceil(most_rows).min(most_columns.max(1));
            (size, count.div_ceil(columns).min(most_rows), columns)
        };
        let [larger @ .., least] = SIZES.map(shape);
        let holds_all = |&(_, rows, columns): &(f64, usize, usize)| rows * columns >= parts.len();
        let narrow = larger.into_iter().filter(holds_all).min_by_key(|it| it.2);
        let (size, rows, columns) = narrow.unwrap_or(least);
        let x0 = room.x1 - columns as f64 * WIDTH * size * mm;
        let y0 = room.y1 - (rows + 1) as f64 * ROW * size * mm;
        Self {
            index,
            parts,
            rect: Rect { x0, y0, ..room },
            rows,
            columns,
            size,
        }
    }

    /// The index of an object's part. One that an animation has scaled since stays the part it was.
    pub fn part_of(&self, object: &Object) -> Option<usize> {
        let &(shape, first) = self.index.of_node.get(&object.node)?;
        self.index.find(shape, &Stretch::of(object)).or(Some(first))
    }

    pub fn draw(&self, ink: &mut Ink) {
        ink.layer = Layer::Balloon;
        let (rect, mm, height) = (self.rect, ink.mm * self.size, SMALL * self.size);
        ink.rect(rect);
        for row in 1..=self.rows {
            let y = rect.y0 + row as f64 * ROW * mm;
            ink.line((rect.x0, y), (rect.x1, y));
        }
        for (column, parts) in self.parts.chunks(self.rows).take(self.columns).enumerate() {
            let left = rect.x0 + column as f64 * WIDTH * mm;
            let edges = [0.0, FIELDS[0], FIELDS[0] + FIELDS[1]].map(|it| left + it * mm);
            for x in edges.into_iter().filter(|&x| x > rect.x0) {
                ink.line((x, rect.y0), (x, rect.y1));
            }
            let texts = |(number, (name, count)): (usize, &(String, usize))| {
                [number.to_string(), count.to_string(), name.clone()]
            };
            let rows = (column * self.rows + 1..).zip(parts).map(texts);
            let heading = ["ITEM", "QTY", "PART"].map(str::to_owned);
            for (row, [number, count, name]) in [heading].into_iter().chain(rows).enumerate() {
                let y = rect.y0 + (row as f64 + 0.5) * ROW * mm;
                let at = |field: usize, x: f64| Point::new(edges[field] + x * mm, y);
                ink.text(&number, at(0, FIELDS[0] / 2.0), height);
                ink.text(&count, at(1, FIELDS[1] / 2.0), height);
                ink.text_within(&name, at(2, 1.5), height, (FIELDS[2] - 3.0) * mm);
            }
        }
        let (shown, all) = (self.rows * self.columns, self.parts.len());
        if shown < all {
            ink.notes.push(diagnostic!(Substituted:
                "the parts list has room for {shown} of the {all} parts; a larger " Size " holds more"
            ));
        }
    }
}

/// A name without the number that tells an instance from the others, as in `bolt.003` or `bolt<2>`.
fn stem(name: &str) -> &str {
    let unnumbered = name
        .trim_end_matches([')', '>', ']'])
        .trim_end_matches(char::is_numeric);
    unnumbered.trim_end_matches([' ', '.', '_', '-', ':', '#', '(', '<', '['])
}

//! Gives each kind of part its row of the parts list.

use std::collections::{HashMap, HashSet};

use super::copies::Copies;
use super::kinds::{kinds, stem};
use super::part::Listed;
use super::rules::PartRule;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::triangle;
use crate::base::order::sort_by_key;
use crate::scene::{Item, Scene};

/// Parts that rules name alike are one item if their surfaces differ by less than this share. Their
/// meshes need not be copies: an STL has each in its own place, and maybe with other facets.
const SAME_AREA: f64 = 0.02;

#[derive(PartialEq, Eq, Hash)]
enum Key<'r> {
    Number(u32),
    Label(&'r str),
    /// That of the first part that it is a copy of.
    Form(usize),
}

struct Row<'r> {
    /// Of its first part, or what the names of all start with.
    name: String,
    label: Option<&'r str>,
    number: Option<u32>,
    area: f64,
    /// Its parts that are drawn.
    shown: Vec<Vec<usize>>,
}

/// Each item that has some of the first `shown` objects, with those, in the order of their numbers.
/// Where no rule gives one, they count on in the order of the file.
pub(in crate::reshape) fn list(
    scene: &Scene,
    shown: usize,
    mut parts: Vec<Listed>,
    rules: &[PartRule],
) -> Result<Vec<(Item, Vec<usize>)>, Diagnostic> {
    let node = |&member: &usize| scene.objects[member].node;
    sort_by_key(&mut parts, |it| it.members.iter().map(node).min());
    let (kinds, below) = (kinds(scene), objects_below(scene));
    let (mut rows, mut known) = (Vec::<Row>::new(), HashMap::<_, Vec<usize>>::new());
    let (mut forms, mut copies) = (HashMap::new(), Copies::default());
    for (index, mut part) in parts.into_iter().enumerate() {
        let (Listed { label, number, .. }, name) = (&part, name(scene, &below, &part));
        let (label, number) = (*label, *number);
        let (key, area) = match number.map(Key::Number).or(label.map(Key::Label)) {
            Some(key) => (key, area(scene, &part.members)),
            None => {
                let mut own = Vec::from_iter(part.members.iter().map(|&it| kinds[it]));
                sort_by_key(&mut own, |&it| it);
                let first = || copies.first(scene, stem(name), &part.members, index);
                (Key::Form(*forms.entry(own).or_insert_with(first)), 0.0)
            }
        };
        let namesakes = known.entry(key).or_default();
        let is_alike =
            |row: &Row| (row.area - area).abs() <= SAME_AREA * area && row.label == label;
        let alike = namesakes.iter().copied().find(|&it| is_alike(&rows[it]));
        if let (None, Some(number), Some(&first)) = (alike, number, namesakes.first()) {
            let [a, b] =
                [(&*rows[first].name, rows[first].label), (name, label)].map(|(name, label)| {
                    match label {
                        Some(label) => format!("{name:?} (labelled {label:?})"),
                        None => format!("{name:?}"),
                    }
                });
            return Err(diagnostic!(Unsuited:
                "the style gives the number {number} to two different parts, {a} and {b}; give each its own"
            ));
        }
        if alike.is_none() {
            namesakes.push(rows.len());
            rows.push(Row {
                name: name.to_owned(),
                label,
                number,
                area,
                shown: Vec::new(),
            });
        }
        let last = rows.len() - 1;
        let row = &mut rows[alike.unwrap_or(last)];
        if row.name != name && !stem(name).is_empty() && stem(&row.name) == stem(name) {
            row.name.truncate(stem(name).len());
        }
        part.members.retain(|&it| it < shown);
        row.shown
            .extend(Some(part.members).filter(|it| !it.is_empty()));
    }

    let taken: HashSet<u32> = rules.iter().filter_map(|it| it.number).collect();
    let mut free = (1..).filter(|it| !taken.contains(it));
    let item = |row: Row| {
        let item = Item {
            number: row.number.or_else(|| free.next())?,
            name: row.label.map_or(row.name, str::to_owned),
            count: row.shown.len(),
        };
        (item.count > 0).then(|| (item, row.shown.concat()))
    };
    let mut items = Vec::from_iter(rows.into_iter().filter_map(item));
    sort_by_key(&mut items, |it| it.0.number);
    Ok(items)
}

/// That of the node which has just this part, or else what its pieces are called.
fn name<'s>(scene: &'s Scene, below: &[usize], part: &Listed) -> &'s str {
    let of = |node: u32| &*scene.nodes[node as usize].name;
    let own = (part.named).or(part
        .node
        .filter(|&it| below[it as usize] == part.members.len()));
    let mut pieces = part.members.iter().map(|&it| of(scene.objects[it].node));
    let first = pieces.next().unwrap_or_default();
    match (own.map(of), pieces.next().map(stem)) {
        (Some(name), _) if !name.is_empty() => name,
        (_, Some(shared)) if !shared.is_empty() && shared == stem(first) => shared,
        _ => first,
    }
}

/// How many objects each node has, with those of its descendants.
fn objects_below(scene: &Scene) -> Vec<usize> {
    let mut counts = vec![0; scene.nodes.len()];
    (scene.objects.iter()).for_each(|it| counts[it.node as usize] += 1);
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            counts[parent as usize] += counts[index];
        }
    }
    counts
}

fn area(scene: &Scene, members: &[usize]) -> f64 {
    let own = |&member: &usize| {
        let object = &scene.objects[member];
        let geometry = &object.mesh.geometry;
        let placed = |it| geometry.corners(it).map(|it| object.to_world.matrix3 * it);
        let triangles = (0..geometry.triangles.len() as u32).map(placed);
        triangles.map(triangle::area).sum::<f64>()
    };
    members.iter().map(own).sum()
}

//! Finds the fillets, and the chamfers that the file shades as such. Those that carry each other on make
//! a *blend*, and its *rails* are the edges along which it leaves the faces at its sides.

use std::collections::BTreeMap;

use super::read::Read;
use super::shape::Kind;
use crate::base::geom::{Partition, triangle};
use crate::base::parallel;
use crate::scene::surface::Edge;

/// As shares of the mesh's size: the radius of the widest fillet, and the width of the widest chamfer.
pub(super) const WIDEST: [f64; 2] = [0.07, 0.012];
/// In radians: a blend that turns by less (17°) is no edge, and one that turns by more (140°) is
/// half of a rod.
pub(super) const TURNS: std::ops::Range<f32> = 0.3..2.44;

#[derive(Default)]
pub(super) struct Blend {
    pub facets: Vec<u32>,
    pub rails: Vec<Edge>,
}

impl Read<'_> {
    /// Whether the surface looks smooth across a soft edge between faces.
    pub(super) fn is_blended(&self, edge: Edge) -> bool {
        !self.sharp().has(edge) || self.facets.shares_normals(edge) == Some(true)
    }

    pub(super) fn blends(&self) -> Vec<Blend> {
        let (facets, faces) = (&self.facets, self.faces());
        let joins = Vec::from_iter(
            self.reading
                .edges
                .joins
                .iter()
                .filter(|&&it| self.is_blended(it)),
        );
        let sides = |edge: Edge| [edge, facets.surface.next(edge)];
        // The length of each face's rim that is blended, and how much of that is sharp.
        let mut rims = vec![[0.0; 2]; if joins.is_empty() { 0 } else { faces.len() }];
        for side in joins.iter().flat_map(|&&it| sides(it)) {
            let ([all, sharp], length) = (
                &mut rims[self.number(side.face()) as usize],
                facets.length(side),
            );
            (*all, *sharp) = (
                *all + length,
                *sharp + if self.sharp().has(side) { length } else { 0.0 },
            );
        }
        let may_blend = |number: usize, [all, sharp]: [f64; 2]| match faces[number].shape {
            Some(shape) => shape.bend().map_or(sharp > all / 2.0, |it| it <= WIDEST[0] * facets.size),
            None => true,
        } && all > 0.0;
        let mut members = Vec::from_iter(
            rims.iter()
                .enumerate()
                .map(|(k, &rim)| may_blend(k, rim).then(Vec::new)),
        );
        for (facet, &number) in (0..)
            .zip(&self.reading.numbers)
            .take_while(|_| !joins.is_empty())
        {
            if let Some(Some(own)) = members.get_mut(number as usize) {
                own.push(facet);
            }
        }
        let tightness = parallel::gather(members.len(), 64, |k| {
            [members[k]
                .as_ref()
                .and_then(|it| self.tightness(it, rims[k][0]))]
        });

        // Across its end a fillet bends as tightly as it can, and along a rail far less.
        let is_end = |side: Edge| {
            let least = tightness[self.number(side.face()) as usize]?;
            let [a, b] =
                triangle::ends([0, 1, 2], side.side()).map(|it| self.normal(side.face(), it));
            Some(f64::from(a.distance(b)) >= least * facets.length(side))
        };
        let (mut groups, mut rails) = (Partition::new(members.len()), Vec::new());
        let ends = parallel::gather(joins.len(), 512, |k| [sides(*joins[k]).map(is_end)]);
        for (&&edge, ends) in joins.iter().zip(ends) {
            if ends == [Some(true); 2] {
                groups.join(self.number(edge.face()), self.number(facets.beyond(edge)));
                continue;
            }
            for (side, is_end) in sides(edge).into_iter().zip(ends) {
                // A chamfer does not bend, so all that is no blend lies at its side.
                let is_chamfer = tightness[self.number(side.face()) as usize] == Some(0.0);
                rails.extend(is_end.filter(|&is_end| !is_end || is_chamfer).map(|_| side));
            }
        }
        let (groups, mut blends) = (groups.into_groups(), BTreeMap::<u32, Blend>::new());
        for rail in rails {
            blends
                .entry(groups[self.number(rail.face()) as usize])
                .or_default()
                .rails
                .push(rail);
        }
        for (own, group) in members.into_iter().zip(groups) {
            if let Some((own, blend)) = own.zip(blends.get_mut(&group)) {
                // A crack, or an edge of three faces, may part it from the face at one side.
                let sides = own.iter().flat_map(|&it| Edge::all(it));
                let open = sides.filter(|&it| !facets.is_pair(it));
                blend
                    .rails
                    .extend(open.filter(|&it| is_end(it) == Some(false)));
                blend.facets.extend(own);
            }
        }
        blends.into_values().collect()
    }

    /// If these facets of a face can be part of a blend, the least curvature across its end.
    fn tightness(&self, members: &[u32], rim: f64) -> Option<f64> {
        let (facets, shape) = (&self.facets, self.face(members[0]).shape);
        if let Some(radius) = shape.and_then(|it| it.bend()) {
            return Some(0.8 / radius);
        }
        let area: f64 = members
            .iter()
            .map(|&it| triangle::area(facets.corners(it)))
            .sum();
        let width = 2.0 * area / rim / facets.size;
        if shape.is_some_and(|it| it.kind <= Kind::Cone) {
            return (width <= WIDEST[1]).then_some(0.0);
        }
        let sides = members
            .iter()
            .filter(|_| width <= WIDEST[0] * f64::from(TURNS.end))
            .flat_map(|&it| Edge::all(it));
        let bent = |side: Edge| {
            let is_inner = self.number(facets.beyond(side)) == self.number(side.face());
            let share = if is_inner {
                0.5
            } else {
                f64::from(self.is_blended(side))
            };
            share * facets.length(side) * f64::from(facets.dihedral(side).abs())
        };
        let radius = area
            / sides
                .filter(|&it| facets.is_pair(it))
                .map(bent)
                .sum::<f64>();
        (0.0..=WIDEST[0] * facets.size)
            .contains(&radius)
            .then_some(0.4 / radius)
    }
}

//! Finds parts that are copies of each other, though each was written where it lies.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{DMat3, DVec3};

use crate::base::geom::triangle;
use crate::base::order::{Extremes, sort_by_value};
use crate::scene::{Object, Scene};

/// A copy's vertices may be off by this share of its radius,
const SAME: f64 = 3e-5;
/// and by this share of their coordinates, of which text files give six digits or so,
const DIGITS: f64 = 2e-5;
/// but by no more than this share of its radius in all.
const MOST_OFF: f64 = 2e-3;
/// A part is held against so many others of its name and size,
const MOST_RIVALS: usize = 32;
/// in so many turns each,
const MOST_TURNS: usize = 2048;
/// of which so many may fit in part.
const MOST_NEAR_FITS: usize = 32;
/// Vertices are sorted along this unit vector, which no face is likely to be square to.
const ASKEW: DVec3 = DVec3::new(0.36, 0.48, 0.8);

/// The parts that were seen, by name and number of triangles.
#[derive(Default)]
pub(super) struct Copies<'s>(HashMap<(&'s str, usize), Namesakes<'s>>);

#[derive(Default)]
struct Namesakes<'s> {
    /// The first is not measured until there is a second.
    waiting: Option<(usize, Vec<&'s Object>)>,
    /// By the bits of their spread, which sort as it does, and their number.
    forms: BTreeMap<(u64, usize), Form<'s>>,
}

impl<'s> Copies<'s> {
    /// The number of an earlier part that this is a copy of. Else it is known by `number` from now on.
    pub fn first(
        &mut self,
        scene: &'s Scene,
        name: &'s str,
        members: &[usize],
        number: usize,
    ) -> usize {
        let objects = Vec::from_iter(members.iter().map(|&it| &scene.objects[it]));
        let triangles = objects.iter().map(|it| it.mesh.geometry.triangles.len());
        let Namesakes { waiting, forms } = self.0.entry((name, triangles.sum())).or_default();
        if waiting.is_none() && forms.is_empty() {
            *waiting = Some((number, objects));
            return number;
        }
        let filed = |number, form: Form<'s>| ((form.spread.to_bits(), number), form);
        forms.extend((waiting.take()).and_then(|(it, own)| Some(filed(it, Form::of(own)?))));
        let Some(form) = Form::of(objects) else {
            return number;
        };
        let [least, most] = [-form.slack, form.slack].map(|it| (form.spread + it).abs().to_bits());
        let mut near = forms.range((least, 0)..=(most, number)).take(MOST_RIVALS);
        let known = near.find_map(|(key, it)| it.is_like(&form).then_some(key.1));
        forms.extend(known.is_none().then(|| filed(number, form)));
        known.unwrap_or(number)
    }
}

/// A part as it is placed, about the centroid of its surface.
struct Form<'s> {
    objects: Vec<&'s Object>,
    /// Along [`ASKEW`].
    points: Vec<DVec3>,
    /// The root mean square of the surface's distance.
    spread: f64,
    slack: f64,
}

impl<'s> Form<'s> {
    fn of(objects: Vec<&'s Object>) -> Option<Self> {
        let origin = objects[0].to_world.translation;
        let (mut triangles, mut reach) = (Vec::new(), 0.0_f64);
        for Object { mesh, to_world, .. } in &objects {
            for index in 0..mesh.geometry.triangles.len() as u32 {
                let own = mesh.geometry.corners(index).map(|it| to_world.matrix3 * it);
                reach = reach.max(own[0].length());
                triangles.push(own.map(|it| it + (to_world.translation - origin)));
            }
        }
        let weighed = || triangles.iter().map(|&it| (triangle::area(it), it));
        let area: f64 = weighed().map(|it| it.0).sum();
        let centre = weighed().map(|(area, [a, b, c])| (a + b + c) * area);
        let centre = centre.sum::<DVec3>() / (3.0 * area);
        let moment = weighed().map(|(area, corners)| {
            let [a, b, c] = corners.map(|it| it - centre);
            area * [a, b, c, a + b + c]
                .map(|it| it.dot(it))
                .iter()
                .sum::<f64>()
                / 12.0
        });
        let spread = (moment.sum::<f64>() / area).sqrt();
        let mut points = triangles.into_flattened();
        points.iter_mut().for_each(|it| *it -= centre);
        sort_by_value(&mut points, |it| it.dot(ASKEW));
        points.dedup();
        points.shrink_to_fit();
        let radius = points.iter().map(|it| it.length()).fold(0.0, f64::max);
        (spread > 0.0).then_some(Self {
            objects,
            points,
            spread,
            slack: (SAME * radius + DIGITS * reach).min(MOST_OFF * radius),
        })
    }

    /// Whether some turn lays the vertices of each on those of the other. Moments alone would miss
    /// a small hole that has moved, and the hand of a helical gear.
    fn is_like(&self, other: &Self) -> bool {
        // Of instances, their nodes have told already that they differ.
        if let ([own], [others]) = (&self.objects[..], &other.objects[..])
            && Arc::ptr_eq(&own.mesh, &others.mesh)
        {
            return false;
        }
        let (slack, mut misfits) = (self.slack.max(other.slack), Vec::new());
        for turn in self.turns(other, slack) {
            let sides = [(self, turn, other), (other, turn.transpose(), self)];
            let misses = |&(side, point): &(usize, DVec3)| {
                let (_, turn, onto) = sides[side];
                !onto.has(turn * point, slack)
            };
            // What spoilt one turn is likely to spoil the next.
            if misfits.iter().any(misses) {
                continue;
            }
            let points = |side: usize| sides[side].0.points.iter().map(move |&it| (side, it));
            match points(0).chain(points(1)).find(misses) {
                None => return true,
                Some(_) if misfits.len() == MOST_NEAR_FITS => break,
                Some(misfit) => misfits.push(misfit),
            }
        }
        false
    }

    /// None at all, and those that take two far vertices to two of the other's. None mirrors.
    fn turns(&self, other: &Self, slack: f64) -> impl Iterator<Item = DMat3> {
        let farthest = |by: &dyn Fn(DVec3) -> f64| {
            let points = self.points.iter().copied();
            points.least_by(|&it| -by(it)).unwrap_or_default()
        };
        let a = farthest(&DVec3::length);
        let b = farthest(&|it| it.cross(a).length());
        let agree = move |a: DVec3, b: DVec3| (a.length() - b.length()).abs() <= slack;
        let [firsts, seconds] = [a, b].map(|own| {
            let alike = other.points.iter().filter(|&&it| agree(it, own));
            Vec::from_iter(alike.copied().take(MOST_TURNS))
        });
        let frame = |a: DVec3, b: DVec3| {
            let (x, z) = (a.normalize(), a.cross(b).normalize());
            DMat3::from_cols(x, z.cross(x), z)
        };
        let turns = firsts.into_iter().flat_map(move |c| {
            let apart = seconds.iter().filter(|&&d| agree(d - c, b - a));
            Vec::from_iter(apart.map(|&d| frame(c, d) * frame(a, b).transpose()))
        });
        [DMat3::IDENTITY].into_iter().chain(turns).take(MOST_TURNS)
    }

    fn has(&self, point: DVec3, slack: f64) -> bool {
        let along = |it: &DVec3| (*it - point).dot(ASKEW);
        let later = &self.points[self.points.partition_point(|it| along(it) < -slack)..];
        let mut near = later.iter().take_while(|it| along(it) <= slack);
        near.any(|it| it.distance(point) <= slack)
    }
}

//! Whether rounding changes how two faces stand to each other.

use glam::{Affine3A, Vec3, Vec3A};

use super::fit::Fit;
use super::patch::{Patch, along, locate};
use crate::base::geom::tolerance::{OFF_ROUND, TOUCHING};
use crate::base::geom::triangle::weighted;
use crate::base::order::Extremes;
use crate::scene::surface::Surface;

/// The cosine within which two faces, or two edges, lie along each other (about 32°). Parts that
/// cross more steeply go on crossing, a little to one side.
const ALONG: f32 = 0.85;
/// The share of their bulge by which two fits of one surface may differ.
const MISFIT: f32 = 0.04;
/// The share of a gap that must be left.
const CLEARANCE: f32 = 0.4;
/// A point this far outside a triangle, in barycentric terms, is still over it.
const RIM: f32 = 0.01;
/// Where a face is tried against another: its corners, the middles of its sides, and its own.
const SAMPLES: [Vec3; 7] = [
    Vec3::X,
    Vec3::Y,
    Vec3::Z,
    Vec3::new(0.5, 0.5, 0.0),
    Vec3::new(0.0, 0.5, 0.5),
    Vec3::new(0.5, 0.0, 0.5),
    Vec3::splat(1.0 / 3.0),
];

pub(super) struct Margins {
    /// How far off a face can matter.
    pub reach: f32,
    hair: f32,
    /// By how much parts that touch may miss each other.
    slack: f32,
}

impl Margins {
    /// For a face that moves by at most `bulge`, with `zoom` pixels to a unit.
    pub fn new(bulge: f32, zoom: f32) -> Self {
        Self {
            reach: 1.25 * bulge + TOUCHING / zoom,
            hair: TOUCHING / zoom,
            slack: OFF_ROUND / zoom + MISFIT * bulge,
        }
    }
}

/// One of two faces, both in one space.
pub(super) struct Party {
    pub patch: Patch,
    facet: Vec3A,
    /// At its corners, if it is curved.
    normals: Option<[Vec3A; 3]>,
    borders: [bool; 3],
}

impl Party {
    pub fn new(surface: &Surface, fit: Option<&Fit>, face: u32, patch: Patch) -> Self {
        let curved = fit.filter(|fit| fit.is_curved(face));
        Self {
            patch,
            facet: patch.normal().normalize_or_zero(),
            normals: curved.map(|fit| fit.normals.corners[face as usize]),
            borders: [0, 1, 2].map(|side| surface.links[face as usize].is_border(side)),
        }
    }

    /// A face that `transform` has taken from its mesh's space to these `corners`.
    pub fn seen(
        surface: &Surface,
        fit: Option<&Fit>,
        face: u32,
        corners: [Vec3A; 3],
        transform: &Affine3A,
    ) -> Self {
        let carried = |handle: Vec3A| transform.matrix3 * handle / surface.to_unit;
        let handles = fit.map(|fit| fit.handles(face).map(|it| it.map(carried)));
        let handles = handles.unwrap_or_default();
        let mut party = Self::new(surface, fit, face, Patch { corners, handles });
        party.facet *= transform.matrix3.determinant().signum();
        for normal in party.normals.iter_mut().flatten() {
            *normal = transform.matrix3 * *normal;
        }
        party
    }

    fn normal(&self, at: Vec3) -> Option<Vec3A> {
        weighted(self.normals?, at).try_normalize()
    }

    fn height(&self, point: Vec3A) -> f32 {
        (point - self.patch.corners[0]).dot(self.facet)
    }
}

/// The share of their bulge that two faces may keep, unless that is all of it.
pub(super) fn clash(first: &Party, second: &Party, margins: &Margins) -> Option<f32> {
    if gapes(first, second, margins) {
        return Some(0.0);
    }
    let both = [(first, second), (second, first)];
    let shares = both.map(|(over, under)| SAMPLES.map(|at| passes(over, at, under, margins)));
    shares.into_iter().flatten().flatten().least_by(|&it| it)
}

/// Whether a point of one face would leave the other, or come too near it.
fn passes(over: &Party, at: Vec3, under: &Party, margins: &Margins) -> Option<f32> {
    let point = over.patch.base(at);
    let before = under.height(point);
    let foot = (before.abs() <= margins.reach).then(|| locate(under.patch.corners, point))?;
    let foot = Some(foot).filter(|foot| foot.cmpge(Vec3::splat(-RIM)).all())?;
    let moved = (over.patch.offset(at) - under.patch.offset(foot)).dot(under.facet);
    let cosine = over.facet.dot(under.facet);

    // A pin and its bore, their facets out of step, agree better round than they did.
    let agree = || {
        let normals = over.normal(at).zip(under.normal(foot));
        normals.is_some_and(|(a, b)| {
            a.cross(b).length() < 0.5 * over.facet.cross(under.facet).length() - 0.01
        })
    };
    if before.abs() <= margins.hair {
        // A label has no thickness to spare.
        let Margins { hair, slack, .. } = *margins;
        let allowed = if cosine > ALONG { hair } else { slack };
        return (moved.abs() > allowed && !agree()).then_some(0.0);
    }
    let closing = -moved * before.signum();
    let swallowed =
        || (over.patch.corners.iter()).all(|&corner| under.height(corner).abs() < closing);
    let room = (1.0 - CLEARANCE) * before.abs();
    (closing > room && (cosine.abs() > ALONG || swallowed()) && !agree())
        .then(|| 0.9 * room / closing)
}

/// Whether a crack between borders of the two would open.
fn gapes(first: &Party, second: &Party, margins: &Margins) -> bool {
    let borders = |&Party { borders, .. }: &Party| (0..3).filter(move |&side| borders[side]);
    let chord = |party: &Party, side: usize| {
        party.patch.corners[(side + 1) % 3] - party.patch.corners[side]
    };
    let opens = |own: usize, other: usize, at: Vec3| {
        let (point, line) = (first.patch.base(at), chord(second, other));
        let t = (point - second.patch.corners[other]).dot(line) / line.length_squared();
        let foot = Vec3::AXES[other].lerp(Vec3::AXES[(other + 1) % 3], t);
        let before = point - second.patch.base(foot);
        let after = before + first.patch.offset(at) - second.patch.offset(foot);
        (-RIM..=1.0 + RIM).contains(&t)
            && before.length() <= margins.reach
            && chord(first, own).normalize().dot(line.normalize()).abs() > ALONG
            && after.reject_from(line).length() > before.length() + margins.slack
    };
    borders(first).any(|own| {
        borders(second).any(|other| (1..4).any(|step| opens(own, other, along(own, step, 4))))
    })
}

//! A scan's texture comes in pages, each a material. Where the colour carries on from one to the
//! next, the edge between them is no line.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};

use crate::base::geom::triangle;
use crate::base::geom::triangle::blend;
use crate::base::layer::Layer;
use crate::base::parallel;
use crate::raster::to_contrast;
use crate::scene::{Material, Scene, Shader, Wanted};
use crate::visibility::{Batches, FaceId, Line, World};

/// Where along an edge its two sides are compared.
const PLACES: [f32; 4] = [0.125, 0.375, 0.625, 0.875];
/// In texels: how far from the edge. Right on it, a page that has no gutter shows its background.
const INSET: f32 = 1.5;
/// The colour carries on where its step is less than this above the grain, with black 1 from white.
const STEP: f32 = 0.05;
/// A seam is judged over two cells of this share of its mesh's size, so that a mark which crosses
/// it leaves no speck.
const CELL: f64 = 0.02;
/// Two materials are pages if the colour carries on along this share of their seam. With less, they
/// are two paints that match here and there, and their line stays whole.
const MOSTLY: f64 = 1.0 / 3.0;

/// A body, and two of its materials.
type Seam = (u32, [u32; 2]);

/// A weighted mean.
#[derive(Clone, Copy, Default)]
struct Mean(f64, f64);

impl Mean {
    fn add(&mut self, value: f64, weight: f64) {
        *self = Self(self.0 + value * weight, self.1 + weight);
    }

    fn value(self) -> f64 {
        self.0 / self.1
    }
}

/// Takes the `material` kind from the lines between pages.
pub(super) fn join_pages(scene: &Scene, world: &World, lines: &mut Batches<Line>) {
    let seam = |line: &Line| {
        let ([a, b], is_edge) = (line.faces, line.kinds.has(Layer::Material));
        let [one, other] = is_edge.then(|| [a, b].map(|face| world.material(face)))?;
        let pair = [one.min(other), one.max(other)];
        may_be_pages(pair.map(|it| &scene.materials[it as usize])).then_some((a.body, pair))
    };
    let all = lines.iter_mut().flatten();
    let edges: Vec<(Seam, &mut Line)> = all.filter_map(|it| Some((seam(it)?, it))).collect();
    if edges.is_empty() {
        return;
    }
    let mut is_page = vec![false; scene.materials.len()];
    (edges.iter().flat_map(|it| it.0.1)).for_each(|it| is_page[it as usize] = true);
    let wanted = |index: usize| Wanted {
        color: is_page[index],
        ..Wanted::default()
    };
    // Without an image the line stays, so there is nothing to tell of.
    let shaders = Shader::all(&scene.materials, wanted, &mut Vec::new());
    let steps = parallel::map(&edges, |it| step(world, &shaders, it.1));

    let length = |line: &Line| line.ends[0].distance(line.ends[1]);
    // In the mesh's own space, so that the judgement moves with it.
    let place = |line: &Line| {
        let body = world.body(line.faces[0]);
        let middle = body
            .to_local
            .transform_point3(line.ends[0].midpoint(line.ends[1]));
        middle / (CELL * body.surface.bounds.diagonal())
    };
    let cell_at = |at: DVec3| at.floor().to_array().map(|it| it as i64);
    let mut cells = HashMap::<(Seam, [i64; 3]), Mean>::new();
    for ((seam, line), &step) in edges.iter().zip(&steps) {
        let cell = cells.entry((*seam, cell_at(place(line))));
        cell.or_default().add(step.into(), length(line));
    }
    let carries_on = |(seam, line): &(Seam, &mut Line)| {
        let (first, mut near) = (place(line) - 0.5, Mean::default());
        let around = (0..8)
            .map(|k| cell_at(first + DVec3::from([1, 2, 4].map(|bit| f64::from(k & bit != 0)))));
        for cell in around.filter_map(|cell| cells.get(&(*seam, cell))) {
            near = Mean(near.0 + cell.0, near.1 + cell.1);
        }
        near.value() < f64::from(STEP)
    };
    let carries_on = parallel::map(&edges, carries_on);
    let mut shares = HashMap::<Seam, Mean>::new();
    for ((seam, line), &is) in edges.iter().zip(&carries_on) {
        shares
            .entry(*seam)
            .or_default()
            .add(is.into(), length(line));
    }
    for ((seam, line), is) in edges.into_iter().zip(carries_on) {
        if is && shares[&seam].value() > MOSTLY {
            line.kinds = line.kinds.without(Layer::Material);
        }
    }
}

/// Whether they differ in nothing but their images.
fn may_be_pages([a, b]: [&Material; 2]) -> bool {
    let images = a.base.texture.as_ref().zip(b.base.texture.as_ref());
    let look = |it: &Material| (it.finish.factor, it.unlit, it.see_through);
    images.is_some_and(|(a, b)| !Arc::ptr_eq(&a.image, &b.image)) && look(a) == look(b)
}

/// How much more the colour changes across an edge than it does beside it.
fn step(world: &World, shaders: &[Shader], line: &Line) -> f32 {
    let [a, b] = line
        .faces
        .map(|face| beside(world, shaders, face, line.ends));
    let excess = |([a, behind_a], [b, behind_b]): ([Vec4; 2], [Vec4; 2])| {
        a.distance(b) - a.distance(behind_a).midpoint(b.distance(behind_b))
    };
    let sum = a
        .zip(b)
        .map(|(a, b)| a.into_iter().zip(b).map(excess).sum::<f32>());
    sum.map_or(1.0, |sum| sum / PLACES.len() as f32)
}

/// At each of the [`PLACES`], a face's colour just inside its edge, and as far again behind that as
/// the other face's is before it. `None` if it shows no image.
fn beside(
    world: &World,
    shaders: &[Shader],
    face: FaceId,
    ends: [DVec3; 2],
) -> Option<[[Vec4; 2]; PLACES.len()]> {
    let body = world.body(face);
    let source = body.surface.faces()[face.index as usize].source;
    let mut shaded = shaders[world.material(face) as usize].on(&body.place.mesh.geometry, source);
    shaded.filter_over(1.0);
    let mapping = shaded.base?;
    let [from, to] = ends.map(|end| weights(body.corners(face.index), end));
    let far = Vec3::AXES[(from + to).min_position()];
    let texel = |at: Vec3| blend(mapping.uvs, at) * mapping.sampler.size();
    let height = (texel(to) - texel(from))
        .normalize_or_zero()
        .perp_dot(texel(far) - texel(from));
    let inset = (INSET / height.abs()).min(0.2);
    Some(PLACES.map(|along| {
        [1.0, 3.0]
            .map(|times| to_contrast(shaded.color(from.lerp(to, along).lerp(far, times * inset))))
    }))
}

/// The barycentric weights of a point in a triangle's plane.
fn weights([a, b, c]: [DVec3; 3], at: DVec3) -> Vec3 {
    let normal = triangle::normal([a, b, c]);
    let share = |p: DVec3, q: DVec3| (p - at).cross(q - at).dot(normal);
    let shares = DVec3::new(share(b, c), share(c, a), share(a, b)) / normal.length_squared();
    if shares.is_finite() {
        shares.as_vec3()
    } else {
        Vec3::X
    }
}

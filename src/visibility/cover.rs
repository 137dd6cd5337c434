//! What a viewpoint surely cannot see, where faces lie many deep. Each cell of a coarse picture has a depth
//! only where one face covers all of it, and then that face's farthest (Greene, Kass and Miller, 1993).

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::chart::square_to;
use super::{Body, ViewOrigin, World};
use crate::base::geom::tolerance::LONGEST_STRETCH;
use crate::base::geom::{Image, triangle};
use crate::base::order::{from_key, sort_by_value, to_key};
use crate::base::parallel;
use crate::scene::Camera;

/// Cells each way, and along the side of a block.
const SIDE: usize = 256;
const BLOCK: usize = 4;
/// So many faces stand for all. The picture leaves out this share of them on each side.
const SAMPLES: usize = 512;
const STRAYS: f64 = 0.01;
/// It pays with so many faces, if those of more than so many cells would fill it in the first number of layers.
/// The nearest that make up the second are enough.
const FEWEST_FACES: usize = 4096;
const SMALLEST: f64 = 6.0;
const LAYERS: [f64; 2] = [5.0, 80.0];
const FACES_A_TASK: usize = 2048;
/// In cells: room for rounding.
const SLACK: f64 = 1e-3;

pub(crate) struct Cover {
    lens: Lens,
    /// How near each cell is covered, at least; and the least of that in each block.
    cells: Image,
    blocks: Image,
}

#[derive(Clone, Copy)]
struct Lens {
    /// To across, up and depth.
    from_world: DAffine3,
    is_central: bool,
    /// What is nearer than this covers nothing.
    near: f64,
    origin: DVec2,
    scale: DVec2,
}

impl Lens {
    fn new(viewpoint: &ViewOrigin, back: DVec3, near: Option<f64>, from: DVec3) -> Self {
        let turn = DMat3::from_diagonal(DVec3::new(1.0, 1.0, -1.0)) * square_to(back);
        let is_central = viewpoint.w != 0.0;
        Self {
            from_world: DAffine3::from_mat3_translation(turn, turn * -from),
            is_central,
            near: near.unwrap_or(if is_central { 0.0 } else { f64::NEG_INFINITY }),
            origin: DVec2::ZERO,
            scale: DVec2::ONE,
        }
    }

    /// Its place among the cells and its nearness, which is linear there over a face.
    #[inline]
    fn place(&self, point: DVec3) -> Option<DVec3> {
        let seen = Some(self.from_world.transform_point3(point)).filter(|it| it.z > self.near)?;
        let (flat, nearness) = match self.is_central {
            true => (seen.xy() / seen.z, seen.z.recip()),
            false => (seen.xy(), -seen.z),
        };
        Some(((flat - self.origin) * self.scale).extend(nearness))
    }

    #[inline]
    fn face(&self, world: &World, body: &Body, face: u32) -> Option<[DVec3; 3]> {
        let is_solid =
            body.surface.faces()[face as usize].is_used() && !world.is_clear(body.face(face));
        let [a, b, c] = is_solid.then(|| body.corners(face))?;
        Some([self.place(a)?, self.place(b)?, self.place(c)?])
    }
}

/// What a few faces tell of all.
struct Survey {
    /// Fitted to them.
    lens: Lens,
    /// How often the large faces would fill the picture.
    layers: f64,
    /// A face that is nowhere nearer than this would add little.
    deepest: f64,
}

impl Survey {
    /// Of a world of so many faces.
    fn new(
        world: &World,
        count: usize,
        viewpoint: &ViewOrigin,
        back: DVec3,
        camera: Option<&Camera>,
    ) -> Option<Self> {
        let from = camera.map_or(viewpoint.v * viewpoint.w, |it| it.eye);
        let mut lens = Lens::new(viewpoint, back, camera.map(|it| it.near), from);
        let is_framed = |body: &Body, face: u32| {
            camera.is_none_or(|it| it.frame.contains(it.project(body.corners(face)[0])))
        };
        let (stride, mut passed, mut some) = ((count / SAMPLES) | 1, 0, Vec::new());
        for body in &world.bodies {
            let own = body.surface.faces().len();
            let faces = ((stride - passed % stride) % stride..own)
                .step_by(stride)
                .map(|it| it as u32);
            some.extend(
                faces.filter_map(|it| lens.face(world, body, it).filter(|_| is_framed(body, it))),
            );
            passed += own;
        }
        let mut corners = Vec::from_iter(some.iter().flatten().copied());
        let mut ranked = |axis: usize, share: f64| {
            let rank = (corners.len().checked_sub(1)? as f64 * share).round() as usize;
            Some(
                corners
                    .select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis]))
                    .1[axis],
            )
        };
        let mut corner = |share: f64| Some(DVec2::new(ranked(0, share)?, ranked(1, share)?));
        lens.origin = corner(STRAYS)?;
        lens.scale = Some(SIDE as f64 / (corner(1.0 - STRAYS)? - lens.origin))
            .filter(|it| it.is_finite())?;
        let all = (SIDE * SIDE) as f64;
        let areas = some.iter().map(|it| {
            (triangle::normal(*it).z.abs() / 2.0 * lens.scale.element_product()).min(all)
        });
        let mut areas = Vec::from_iter(areas.filter(|&it| it > SMALLEST));
        // A floor that happens to be among them stands for no others.
        sort_by_value(&mut areas, |it| -it);
        let layers = areas
            .iter()
            .skip((some.len() as f64 * STRAYS) as usize)
            .sum::<f64>()
            * stride as f64
            / all;
        let deepest = match layers > LAYERS[1] {
            true => ranked(2, 1.0 - LAYERS[1] / layers)?,
            false => f64::NEG_INFINITY,
        };
        Some(Self {
            lens,
            layers,
            deepest,
        })
    }
}

impl Cover {
    /// `None` where it would cost more than it saves. `back` is the way from the scene to the viewpoint.
    pub fn new(
        world: &World,
        viewpoint: &ViewOrigin,
        back: DVec3,
        camera: Option<&Camera>,
    ) -> Option<Self> {
        let count: usize = world.bodies.iter().map(|it| it.surface.faces().len()).sum();
        let survey = (count >= FEWEST_FACES)
            .then(|| Survey::new(world, count, viewpoint, back, camera))??;
        (survey.layers > LAYERS[0]).then(|| Self::through(world, survey))
    }

    /// Whether or not it pays.
    #[cfg(test)]
    pub fn anyway(
        world: &World,
        viewpoint: &ViewOrigin,
        back: DVec3,
        camera: Option<&Camera>,
    ) -> Option<Self> {
        Survey::new(world, 0, viewpoint, back, camera).map(|it| Self::through(world, it))
    }

    fn through(world: &World, Survey { lens, deepest, .. }: Survey) -> Self {
        let cells = Vec::from_iter((0..SIDE * SIDE).map(|_| AtomicU32::new(0)));
        parallel::each(&world.bodies, |body| {
            let count = body.surface.faces().len();
            parallel::each((0..count).step_by(FACES_A_TASK), |first| {
                let faces = first as u32..count.min(first + FACES_A_TASK) as u32;
                let faces = faces.filter_map(|it| lens.face(world, body, it));
                faces
                    .filter(|it| it.iter().any(|it| it.z >= deepest))
                    .for_each(|it| fill(&cells, it));
            });
        });
        // An empty cell has no number, which the least of a block would pass over.
        let nearness = |(): &mut (), x: usize, y: usize| {
            Some(from_key(cells[y * SIDE + x].load(Relaxed)).max(f32::NEG_INFINITY))
        };
        let cells = Image::from_fn([SIDE; 2], || (), nearness);
        let least = |(): &mut (), x: usize, y: usize| {
            let rows =
                (y * BLOCK..(y + 1) * BLOCK).flat_map(|y| &cells.row(y)[x * BLOCK..][..BLOCK]);
            rows.copied().reduce(f32::min)
        };
        let blocks = Image::from_fn([SIDE / BLOCK; 2], || (), least);
        Self {
            lens,
            cells,
            blocks,
        }
    }

    /// Whether all between some points is hidden, even if it is off by the most that a `tolerance` can come to.
    #[inline]
    pub fn hides<const N: usize>(&self, points: [DVec3; N], tolerance: f64) -> bool {
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for point in points {
            let Some(place) = self.lens.place(point) else {
                return false;
            };
            (low, high) = (low.min(place), high.max(place));
        }
        let (lens, margin) = (&self.lens, 2.0 * LONGEST_STRETCH * tolerance);
        let (nearness, aside) = match lens.is_central {
            true => {
                let nearness = (high.z.recip() - margin).max(0.0).recip();
                let slant = 1.0
                    + lens.origin.abs().element_sum()
                    + (SIDE as f64 / lens.scale).element_sum();
                (nearness, 2.0 * tolerance * nearness * slant)
            }
            false => (high.z + margin, 2.0 * tolerance),
        };
        let aside = aside * lens.scale + SLACK;
        let (low, high, nearness) = (
            low.xy() - aside,
            high.xy() + aside,
            (nearness as f32).next_up(),
        );
        if !(low.min_element() >= 0.0 && high.max_element() < SIDE as f64) {
            return false;
        }
        let [[left, top], [right, bottom]] =
            [low, high].map(|it| it.to_array().map(|it| it as u32 as usize));
        let is_nearer = |image: &Image, step: usize| {
            let mut rows = top / step..bottom / step + 1;
            rows.all(|y| {
                image.row(y)[left / step..right / step + 1]
                    .iter()
                    .all(|&it| it > nearness)
            })
        };
        is_nearer(&self.blocks, BLOCK) || is_nearer(&self.cells, 1)
    }
}

/// Enters a face in the cells that lie wholly within it.
#[inline]
fn fill(cells: &[AtomicU32], corners @ [a, b, c]: [DVec3; 3]) {
    let normal = triangle::normal(corners);
    if normal.z.abs() < 4.0 {
        return;
    }
    let slope = -normal.xy() / normal.z;
    let at_origin = a.z - slope.dot(a.xy()) + slope.min(DVec2::ZERO).element_sum();
    // Each is positive at the first corner of a cell that is wholly on the inner side.
    let sides = triangle::sides(corners).map(|[from, to]| {
        let inwards = (to - from).xy().perp() * normal.z.signum();
        let least = inwards.min(DVec2::ZERO).element_sum() - SLACK * inwards.abs().element_sum();
        (inwards, least - inwards.dot(from.xy()))
    });
    let whole =
        |low: f64, high: f64| (low + 1.0) as u32 as usize..SIDE.min((high + 1.0) as u32 as usize);
    for y in whole(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y) - 1.0) {
        let (mut left, mut right) = (-1.0, SIDE as f64);
        for (inwards, offset) in sides {
            let height = inwards.y * y as f64 + offset;
            if inwards.x > 0.0 {
                left = f64::max(left, -height / inwards.x);
            } else if inwards.x < 0.0 {
                right = right.min(-height / inwards.x);
            } else if height < 0.0 {
                right = -1.0;
            }
        }
        for x in whole(left, right) {
            let nearness = at_origin + slope.dot(DVec2::new(x as f64, y as f64));
            let (key, cell) = (
                to_key(nearness as f32).saturating_sub(1),
                &cells[y * SIDE + x],
            );
            if key > cell.load(Relaxed) {
                cell.fetch_max(key, Relaxed);
            }
        }
    }
}

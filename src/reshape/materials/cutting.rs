//! Cuts one mesh, and gives its glass to the twins of its materials.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::mask::{Layout, Mask};
use super::triangle::Cut;
use super::{Zoom, glass, hull, largest, may_open, resolution};
use crate::base::parallel;
use crate::scene::{AlphaMode, Geometry, Mesh, Object, Part, Shaded, Shader, Tint};

/// Where a blended material that is not glass is cut.
const BLEND_CUTOFF: f32 = 0.5;

pub(super) struct Cutting<'a> {
    source: &'a Geometry,
    instances: usize,
    /// One for each material.
    shaders: &'a [Shader<'a>],
    runs: Vec<Run>,
}

#[derive(Default)]
pub(super) struct Reshaped {
    /// Unless nothing changes.
    pub mesh: Option<Arc<Mesh>>,
    /// Those of its glass, each after its material.
    pub tints: Vec<(u32, Tint)>,
}

/// Triangles of one material.
#[derive(Default)]
struct Run {
    material: u32,
    triangles: Range<u32>,
    cutoff: f32,
    layout: Option<Layout>,
    /// Each is empty, or for each triangle.
    is_glass: Vec<bool>,
    is_hull: Vec<bool>,
    tint: Option<Tint>,
    /// The leaves of a tree all show the same few pieces of its image, and each is cut once. These
    /// are a triangle of each such shape, what is left of it, and the shape of every triangle.
    examples: Vec<u32>,
    cuts: Vec<Cut>,
    shapes: Vec<Option<u32>>,
}

impl<'a> Cutting<'a> {
    /// For the objects that share one mesh.
    pub fn new(users: &[&'a Object], zoom: Zoom, shaders: &'a [Shader]) -> Self {
        let (source, zoom) = (&users[0].mesh.geometry, largest(users, zoom));
        let run = |(material, triangles): (u32, Range<u32>)| {
            let (shader, mut run) = (&shaders[material as usize], Run::default());
            (run.material, run.triangles) = (material, triangles.clone());
            if may_open(shader.material) {
                if shader.material.is_hull {
                    run.is_hull = hull::triangles(source, triangles.clone());
                }
                (run.is_glass, run.tint) = glass::find(source, triangles.clone(), shader);
                let layout = |texture| resolution::layout(source, triangles, texture, zoom);
                run.layout = shader.cover().map(|it| it.texture).map(layout);
                run.find_shapes(source, shader);
            }
            run
        };
        Self {
            source,
            instances: users.len(),
            shaders,
            runs: source.runs().map(run).collect(),
        }
    }

    /// At how many points it would look at the alpha.
    pub fn work(&self, coarser: u32) -> f64 {
        let work = |run: &Run| {
            let shader = &self.shaders[run.material as usize];
            let mask = run.mask(shader, coarser)?;
            let each = run.examples.iter().map(|&it| shader.on(self.source, it));
            Some(each.map(|shaded| mask.work(&shaded)).sum::<f64>())
        };
        self.runs.iter().filter_map(work).sum()
    }

    /// Says how many triangles that adds to the scene.
    pub fn cut(&mut self, coarser: u32) -> usize {
        let mut added = 0;
        for run in &mut self.runs {
            let shader = &self.shaders[run.material as usize];
            let mask = run.mask(shader, coarser);
            run.cuts = parallel::map(&run.examples, |&triangle| {
                let shaded = shader.on(self.source, triangle);
                let at_corners = || Vec3::AXES.map(|at| f64::from(shaded.alpha(at) - run.cutoff));
                let cut = mask.as_ref().and_then(|mask| mask.cut(&shaded));
                cut.unwrap_or_else(|| Cut::linear(at_corners()))
            });
            for &shape in run.shapes.iter().flatten() {
                added += run.cuts[shape as usize].added();
            }
        }
        added.saturating_mul(self.instances)
    }

    /// The twin of a material lies as many places after it as there are materials.
    pub fn finish(self) -> Reshaped {
        let (source, twins) = (self.source, self.shaders.len() as u32);
        let tint = |run: &Run| Some((run.material, run.tint?));
        let tints = Vec::from_iter(self.runs.iter().filter_map(tint));
        let mut cuts = self.runs.iter().flat_map(|run| &run.cuts);
        let is_cut = cuts.any(|cut| !matches!(cut, Cut::Whole));
        let has_hull = self.runs.iter().any(|run| run.is_hull.contains(&true));
        if tints.is_empty() && !is_cut && !has_hull {
            return Reshaped::default();
        }
        let mut geometry = Geometry {
            triangles: Vec::new(),
            parts: Vec::new(),
            is_cut,
            ..source.clone()
        };
        for (run, glass) in self.runs.iter().flat_map(|it| [(it, false), (it, true)]) {
            let first_triangle = geometry.triangles.len() as u32;
            for (index, triangle) in run.triangles.clone().enumerate() {
                let is = |list: &[bool]| list.get(index) == Some(&true);
                if is(&run.is_glass) == glass && !is(&run.is_hull) {
                    let shape = run.shapes.get(index).copied().flatten();
                    let cut = shape.map_or(&Cut::Whole, |shape| &run.cuts[shape as usize]);
                    push(&mut geometry, source.triangles[triangle as usize], cut);
                }
            }
            if geometry.triangles.len() as u32 > first_triangle {
                geometry.parts.push(Part {
                    first_triangle,
                    material: run.material + if glass { twins } else { 0 },
                });
            }
        }
        if geometry.triangles.is_empty() && geometry.lines.is_empty() {
            geometry = Geometry::default();
        }
        let mesh = Some(Arc::new(Mesh::new(geometry)));
        Reshaped { mesh, tints }
    }
}

impl Run {
    fn find_shapes(&mut self, geometry: &Geometry, shader: &Shader) {
        self.cutoff = match shader.material.alpha {
            AlphaMode::Opaque => return,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => BLEND_CUTOFF,
        };
        let key = |shaded: Shaded| {
            let uvs = shaded.cover().map(|it| it.uvs);
            let uvs = uvs.map(|it| it.map(|uv| uv.to_array().map(f32::to_bits)));
            (uvs, shaded.colors.map(|it| it.map(|it| it.w.to_bits())))
        };
        let mut numbers = HashMap::new();
        for (triangle, &is_glass) in self.triangles.clone().zip(&self.is_glass) {
            let is_blended = is_glass && shader.material.alpha == AlphaMode::Blend;
            self.shapes.push((!is_blended).then(|| {
                let number = numbers.entry(key(shader.on(geometry, triangle)));
                *number.or_insert_with(|| {
                    self.examples.push(triangle);
                    self.examples.len() as u32 - 1
                })
            }));
        }
    }

    fn mask<'s>(&self, shader: &'s Shader, coarser: u32) -> Option<Mask<'s>> {
        let factor = shader.material.base.factor.w;
        let (sampler, layout) = (shader.cover()?, self.layout.as_ref()?);
        (factor > 0.0 && !self.examples.is_empty())
            .then(|| Mask::new(sampler, (self.cutoff / factor).into(), layout, coarser))
    }
}

fn push(geometry: &mut Geometry, corners: [u32; 3], cut: &Cut) {
    let Cut::Pieces { places, triangles } = cut else {
        return geometry.triangles.push(corners);
    };
    let first = geometry.positions.len() as u32;
    for place in places.iter().skip(3) {
        let weights = DVec3::new(1.0 - place.x - place.y, place.x, place.y);
        // On a side one weight is zero, so the neighbour gets the very same sum.
        let blend = |values: &[Vec3]| {
            let each = (0..3).map(|k| values[corners[k] as usize].as_dvec3() * weights[k]);
            each.sum::<DVec3>().as_vec3()
        };
        geometry.positions.push(blend(&geometry.positions));
        if !geometry.normals.is_empty() {
            (geometry.normals).push(blend(&geometry.normals).normalize_or_zero());
        }
        geometry.attributes.push_blend(corners, weights.as_vec3());
    }
    let vertex =
        |index: u32| (corners.get(index as usize).copied()).unwrap_or_else(|| first + index - 3);
    (geometry.triangles).extend(triangles.iter().map(|triangle| triangle.map(vertex)));
}

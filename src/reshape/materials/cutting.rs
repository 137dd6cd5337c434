//! Cuts one mesh, and gives its glass to the twins of its materials.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::mask::{Layout, Mask};
use super::triangle::Cut;
use super::{Users, glass, hull, may_open, resolution};
use crate::scene::{AlphaMode, Geometry, Part, Shaded, Shader, Tint};

/// Where a blended material that is not glass is cut.
const BLEND_CUTOFF: f32 = 0.5;

pub(super) struct Cutting<'a> {
    pub users: &'a Users<'a>,
    runs: Vec<Run<'a>>,
}

/// Triangles of one material.
struct Run<'a> {
    material: u32,
    triangles: Range<u32>,
    shader: &'a Shader<'a>,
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
    pub fn new(users: &'a Users, shaders: &'a [Shader]) -> Self {
        let geometry = &users.mesh.geometry;
        let run = |(material, triangles): (u32, Range<u32>)| {
            let shader = &shaders[material as usize];
            let mut run = Run {
                material,
                triangles: triangles.clone(),
                shader,
                cutoff: 0.0,
                layout: None,
                is_glass: Vec::new(),
                is_hull: Vec::new(),
                tint: None,
                examples: Vec::new(),
                cuts: Vec::new(),
                shapes: Vec::new(),
            };
            if may_open(shader.material) {
                if shader.material.is_hull {
                    run.is_hull = hull::triangles(geometry, triangles.clone());
                }
                (run.is_glass, run.tint) = glass::find(geometry, triangles.clone(), shader);
                let layout = |texture| resolution::layout(geometry, triangles, texture, users.zoom);
                run.layout = shader.cover().map(|it| it.texture).map(layout);
                run.find_shapes(geometry);
            }
            run
        };
        let runs = geometry.runs().map(run).collect();
        Self { users, runs }
    }

    /// At how many points it would look at the alpha.
    pub fn work(&self, coarser: u32) -> f64 {
        let geometry = &self.users.mesh.geometry;
        let work = |run: &Run| {
            let mask = run.mask(coarser)?;
            let each = run.examples.iter();
            Some(
                each.map(|&it| mask.work(&run.shader.on(geometry, it)))
                    .sum::<f64>(),
            )
        };
        self.runs.iter().filter_map(work).sum()
    }

    /// Says how many triangles that adds to the scene.
    pub fn cut(&mut self, coarser: u32) -> usize {
        let geometry = &self.users.mesh.geometry;
        let mut added = 0;
        for run in &mut self.runs {
            let mask = run.mask(coarser);
            let cut = |&triangle: &u32| {
                let shaded = run.shader.on(geometry, triangle);
                let at_corners = || Vec3::AXES.map(|at| f64::from(shaded.alpha(at) - run.cutoff));
                let cut = mask.as_ref().and_then(|mask| mask.cut(&shaded));
                cut.unwrap_or_else(|| Cut::linear(at_corners()))
            };
            run.cuts = run.examples.par_iter().map(cut).collect();
            let cuts = run
                .shapes
                .iter()
                .flatten()
                .map(|&it| &run.cuts[it as usize]);
            added += cuts
                .map(|it| it.triangles().saturating_sub(1))
                .sum::<usize>();
        }
        added.saturating_mul(self.users.count)
    }

    /// The new geometry, unless nothing changes, and the tints of its glass. The twin of a material
    /// lies `twins` places after it.
    pub fn finish(self, twins: u32) -> (Option<Geometry>, Vec<(u32, Tint)>) {
        let tints = self
            .runs
            .iter()
            .filter_map(|run| Some((run.material, run.tint?)));
        let tints: Vec<_> = tints.collect();
        let mut cuts = self.runs.iter().flat_map(|run| &run.cuts);
        let is_cut = cuts.any(|cut| !matches!(cut, Cut::Whole));
        let has_hull = self.runs.iter().any(|run| run.is_hull.contains(&true));
        if tints.is_empty() && !is_cut && !has_hull {
            return (None, tints);
        }
        let source = &self.users.mesh.geometry;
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
        (Some(geometry), tints)
    }
}

impl<'a> Run<'a> {
    fn find_shapes(&mut self, geometry: &Geometry) {
        let material = self.shader.material;
        self.cutoff = match material.alpha {
            AlphaMode::Opaque => return,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => BLEND_CUTOFF,
        };
        let key = |shaded: Shaded| {
            let uvs = shaded
                .cover()
                .map(|it| it.uvs.map(|uv| uv.to_array().map(f32::to_bits)));
            (uvs, shaded.colors.map(|it| it.map(|it| it.w.to_bits())))
        };
        let mut numbers = HashMap::new();
        for (triangle, &is_glass) in self.triangles.clone().zip(&self.is_glass) {
            let mut number = || {
                *numbers
                    .entry(key(self.shader.on(geometry, triangle)))
                    .or_insert_with(|| {
                        self.examples.push(triangle);
                        self.examples.len() as u32 - 1
                    })
            };
            let is_blended = is_glass && material.alpha == AlphaMode::Blend;
            self.shapes.push((!is_blended).then(&mut number));
        }
    }

    fn mask(&self, coarser: u32) -> Option<Mask<'a>> {
        let factor = self.shader.material.base.factor.w;
        let sampler = self.shader.cover()?;
        let layout = self.layout.as_ref()?;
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

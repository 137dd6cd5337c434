//! What the materials say at each sample: the base colour, and the slope of the normal map.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::buffer::{self, Raster};
use crate::base::geom::Image;
use crate::base::geom::triangle::blend;
use crate::base::parallel;
use crate::scene::material::LUMA;
use crate::scene::{Shaded, Shader};

/// How many faces a thread remembers, since one face covers samples in several rows.
const REMEMBERED: usize = 512;
/// A face's textures are filtered alike for this many samples each way.
const SAME_FILTER: usize = 32;

/// How much red and blue count against lightness.
const REDNESS: f32 = 0.7;
const BLUENESS: f32 = 0.5;
/// How far a colour that glows lies from the same one that does not.
const GLOW: f32 = 0.25;

/// From sRGB, and whether it glows, to a space in which distance is contrast: black is 1 from white.
/// Unlike Oklab, it makes little of the noise in dark textures, and costs no cube root.
#[inline]
pub fn to_contrast(color: Vec4) -> Vec4 {
    let luma = color.truncate().dot(LUMA);
    let (red, blue) = (color.x - luma, color.z - luma);
    Vec4::new(luma, red * REDNESS, blue * BLUENESS, color.w * GLOW)
}

pub fn from_contrast(color: Vec4) -> Vec4 {
    let (red, blue) = (color.x + color.y / REDNESS, color.x + color.z / BLUENESS);
    let green = (color.x - red * LUMA.x - blue * LUMA.z) / LUMA.y;
    Vec4::new(red, green, blue, color.w / GLOW)
}

#[derive(Clone, Copy, Default)]
pub struct Spot {
    /// One more than the index of the material that is seen; 0 for the background.
    pub material: u32,
    /// How many samples wide a sharp edge of the colour's image comes out, and one of the normal map.
    pub blur: [u8; 2],
}

pub struct Paint {
    pub spots: Image<Spot>,
    /// As [`to_contrast`] gives it.
    pub colors: Image<Vec4>,
    /// Of no use unless it `has_relief`.
    pub slopes: Image<Vec2>,
    /// Whether a colour that can vary is seen anywhere, and whether a normal map is.
    pub has_paint: bool,
    pub has_relief: bool,
}

/// A face, and its material made ready for a neighbourhood of samples.
#[derive(Clone, Copy)]
struct Facet<'s> {
    key: (u32, usize),
    /// Each corner's share, but for their sum, from the sample at `from`.
    from: Vec2,
    shares: [Vec3; 3],
    shaded: Shaded<'s>,
    spot: Spot,
    /// Its colour, if that is the same all over.
    plain: Option<Vec4>,
}

impl<'s> Facet<'s> {
    fn new(raster: &Raster, shaders: &'s [Shader], key: (u32, usize), from: Vec2) -> Self {
        let (seen, face) = raster.face(key.0);
        let (shares, _) = buffer::shares(seen.corners(face), raster.grid.camera.perspective);
        let at = |at: DVec3| DVec3::from(shares.map(|share| share.dot(at)));
        let here = at(from.as_dvec2().extend(1.0));
        let shares =
            [here, at(DVec3::X), at(DVec3::Y)].map(|it| (it / here.element_sum()).as_vec3());
        let source = seen.surface.faces()[face as usize].source;
        let material = seen.geometry.material(source);
        let mut shaded = shaders[material as usize].on(seen.geometry, source);
        shaded.filter_by([1, 2].map(|k| shares[k] - shares[0] * shares[k].element_sum()));
        let blurs = [shaded.main(), shaded.normal.as_ref()];
        let is_plain = shaded.main().is_none() && shaded.colors.is_none();
        Self {
            key,
            from,
            shares,
            shaded,
            spot: Spot {
                material: material + 1,
                blur: blurs.map(|it| it.map_or(0, |it| it.footprint.blur.round() as u8)),
            },
            plain: is_plain.then(|| to_contrast(shaded.color(Vec3::X))),
        }
    }

    #[inline]
    fn weights(&self, at: Vec2) -> Vec3 {
        let offset = at - self.from;
        let shares = self.shares[0] + self.shares[1] * offset.x + self.shares[2] * offset.y;
        let weights = shares / shares.element_sum();
        if weights.is_finite() {
            weights
        } else {
            Vec3::X
        }
    }
}

impl Paint {
    pub fn new(raster: &Raster, shaders: &[Shader]) -> Self {
        let (width, height) = (raster.grid.width, raster.grid.height);
        let (mut spots, mut colors) = (Image::new(width, height), Image::new(width, height));
        let any_relief = shaders.iter().any(Shader::has_relief);
        let mut slopes = Image::new(if any_relief { width } else { 1 }, height);
        let bands = spots.bands().zip(colors.bands()).zip(slopes.bands());
        let found = parallel::map(bands, |((spots, colors), slopes)| {
            let (mut facets, mut found) = (vec![None::<Facet>; REMEMBERED], (false, false));
            for (((y, spots), (_, colors)), (_, slopes)) in spots.zip(colors).zip(slopes) {
                for (x, id) in (0..width).filter_map(|x| Some((x, raster.id(x, y)?))) {
                    let (key, at) = ((id, x / SAME_FILTER), Vec2::new(x as f32, y as f32));
                    let slot = &mut facets[(id as usize + key.1 * 67) % REMEMBERED];
                    let facet = match slot {
                        Some(facet) if facet.key == key => facet,
                        _ => slot.insert(Facet::new(raster, shaders, key, at)),
                    };
                    let weights = facet.weights(at);
                    spots[x] = facet.spot;
                    colors[x] = facet.plain.unwrap_or_else(|| {
                        found.0 = true;
                        to_contrast(facet.shaded.color(weights))
                    });
                    if facet.shaded.normal.is_some() {
                        (slopes[x], found.1) = (facet.shaded.slope(weights), true);
                    }
                }
            }
            found
        });
        Self {
            spots,
            colors,
            slopes,
            has_paint: found.iter().any(|it| it.0),
            has_relief: found.iter().any(|it| it.1),
        }
    }
}

/// The coordinates in its main texture of what is seen at a sample.
pub fn uv_at(raster: &Raster, shaders: &[Shader], id: u32, at: Vec2) -> Option<Vec2> {
    let facet = Facet::new(raster, shaders, (id, 0), at);
    let mapping = facet.shaded.main().or(facet.shaded.normal.as_ref())?;
    Some(blend(mapping.uvs, facet.weights(at)))
}

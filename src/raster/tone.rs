//! Lines from abstracted shading (Lee, Markosian, Lee and Hughes, 2007): the dark valleys of a
//! diffuse image, and the bright ridges of a glossy one. Neither has shadows.

use glam::{DVec3, Vec2, Vec3A};

use super::Buffer;
use super::crest::{Crest, Crests, Level};
use super::grid::{Grid, MARGIN, SIGMA};
use super::relief::Relief;
use super::valley::Valley;
use crate::base::geom::Image;
use crate::base::parallel;

/// Towards the light, unless the view has a tone sun: above the viewer's left shoulder.
const OVER_THE_SHOULDER: DVec3 = DVec3::new(-0.55, 0.65, 0.52);
/// How far the diffuse light is drawn from the eye towards the sun.
const SUN_SHARE: f32 = 0.3;
const SHININESS: i32 = 12;
/// Broad forms are sought again in an image this many times smaller.
const BROAD: usize = 4;
/// The curvature of a valley that has a strength of 1, in a fine image and in a broad one.
const TONE: [f32; 2] = [0.003, 0.002];
const HIGHLIGHT: [f32; 2] = [0.008, 0.004];
/// A gleam is at least this bright.
const DULLEST: f32 = 0.25;
/// Along a gleam the surface turns by less than this share of its turn across it, within so many samples.
const ROD: f32 = 0.2;
const REACH: f32 = 7.0;
/// A line is followed down to the first strength, and through what is no true valley at the second.
const FAINTEST: [f32; 2] = [0.12, 0.3];
/// A true valley curves this many times more across than along.
const ELONGATION: f32 = 2.0;
/// And its banks rise by this many times its curvature; those of a parabola rise by 4.5 times it.
const LOWEST_BANK: f32 = 1.5;
/// The lower bank also rises by this share of the higher.
const LOPSIDED: f32 = 0.2;
/// Every spoke of a round pit is a valley by its curvatures, but a blunt one.
const BLUNTEST: f32 = 3.0 * SIGMA;

pub fn valleys(buffer: &Buffer, sun: Option<DVec3>, detail: f32) -> Vec<Level> {
    let shade = |normal: Vec3A, eye: Vec3A, sun| {
        0.5 + 0.5 * normal.dot(eye.lerp(sun, SUN_SHARE).normalize_or_zero())
    };
    levels(
        buffer,
        &shaded(buffer, sun, shade),
        TONE.map(|it| it / detail),
        |_, _, _| 1.0,
    )
}

/// They are the valleys of the gloss's negative.
pub fn gleams(buffer: &Buffer, sun: Option<DVec3>) -> Vec<Level> {
    let shade = |normal: Vec3A, eye: Vec3A, sun: Vec3A| {
        1.0 - normal
            .dot((eye + sun).normalize_or_zero())
            .max(0.0)
            .powi(SHININESS)
    };
    levels(
        buffer,
        &shaded(buffer, sun, shade),
        HIGHLIGHT,
        |valley, at, arm| {
            ((1.0 - valley.value) / DULLEST - 1.0).clamp(0.0, 1.0)
                * rodlike(buffer.relief(), at, arm).unwrap_or(0.0)
        },
    )
}

/// From 0 to 1: how far the surface bulges across an arm and runs straight along it. Elsewhere a gleam is
/// a patch, whose ridge only wanders.
fn rodlike(relief: &Relief, at: Vec2, arm: Vec2) -> Option<f32> {
    let seen = |at: Vec2| relief.at((at.x + 0.5) as usize, (at.y + 0.5) as usize);
    let change = |arm: Vec2| {
        let (from, to) = (seen(at - arm)?, seen(at + arm)?);
        Some(((to.1 - from.1) / arm.length(), to.0 - from.0))
    };
    let (along, (across, step)) = (change(arm)?.0, change(arm.perp() / 3.0)?);
    let straightness = 2.0 - 2.0 * along.length() / (ROD * across.length());
    (across.dot(step) > 0.0).then_some(straightness.clamp(0.0, 1.0))
}

/// The background is black, so that no valley forms between it and a dark rim.
fn shaded(
    buffer: &Buffer,
    sun: Option<DVec3>,
    shade: impl Fn(Vec3A, Vec3A, Vec3A) -> f32 + Sync,
) -> Image {
    let relief = buffer.relief();
    let sun = sun.map_or(OVER_THE_SHOULDER, |sun| relief.grid.turn() * sun);
    let sun = sun.normalize_or_zero().as_vec3a();
    let value = |(): &mut (), x, y| {
        let (place, normal) = relief.at(x, y)?;
        Some(shade(normal, relief.to_eye(place), sun))
    };
    Image::from_fn(relief.grid.size(), || (), value).blurred_by(SIGMA)
}

/// A valley counts for the `share` that is given it, at its place in the finest image and with an arm along it.
fn levels(
    buffer: &Buffer,
    image: &Image,
    plain: [f32; 2],
    share: impl Fn(&Valley, Vec2, Vec2) -> f32 + Sync,
) -> Vec<Level> {
    let (raster, fine) = (&buffer.raster, buffer.raster.grid);
    let level = |image: &Image, grid: Grid, plain: f32| {
        let is_surface = |at| grid.holds(at) && raster.seen_at(grid.on_page(at)).is_some();
        let crest = |x: usize, y: usize, valley: Valley| {
            let at = Vec2::new(x as f32, y as f32) + valley.to_floor;
            let is_floor =
                valley.to_floor.abs().max_element() <= 0.7 && valley.across > valley.along.abs();
            (is_floor && is_surface(at)).then(|| {
                let is_true = valley.across > ELONGATION * valley.along.abs()
                    && valley.bluntness < BLUNTEST
                    && valley.banks(at).into_iter().all(is_surface)
                    && has_banks(image, at, &valley);
                let most = if is_true { f32::MAX } else { FAINTEST[1] };
                let reach = valley.direction * (REACH * (grid.pitch / fine.pitch).sqrt() as f32);
                let own = valley.across * share(&valley, fine.place(grid.on_page(at)), reach);
                Crest::of_form(
                    at,
                    valley.direction.perp(),
                    most.min(own / plain).max(FAINTEST[0]),
                    1.0,
                )
            })
        };
        let row = |y| {
            Valley::in_row(image, y, FAINTEST[0] * plain).filter_map(move |(x, it)| crest(x, y, it))
        };
        let crests = parallel::flat_map(MARGIN..grid.height - MARGIN, row);
        Level { grid, crests }
    };
    let broad = fine.coarser(BROAD);
    let smaller = fine.resampled(image, &broad).blurred_by(SIGMA);
    let (mut sharp, broad) = (
        level(image, fine, plain[0]),
        level(&smaller, broad, plain[1]),
    );
    // The sharp line has the first claim to a place, so it must not be the fainter of the two.
    let beneath = Crests::new(broad.crests.iter().copied(), broad.grid.size());
    for crest in sharp
        .crests
        .iter_mut()
        .filter(|it| it.strength > FAINTEST[1])
    {
        let under = beneath.strength_near(broad.grid.place(fine.on_page(crest.at)));
        crest.strength = crest.strength.max(under);
    }
    vec![sharp, broad]
}

/// At the foot of a step the quadratic has a floor but the form has none.
fn has_banks(image: &Image, floor: Vec2, valley: &Valley) -> bool {
    let [a, b] = valley
        .banks(floor)
        .map(|bank| image.at(bank) - image.at(floor));
    a.min(b) > (LOWEST_BANK * valley.across).max(LOPSIDED * a.max(b))
}

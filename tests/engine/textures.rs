//! The `texture` layer, and cel colours that follow textures and vertex colours.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::{Vec2, Vec3, Vec4};
use kurbo::Point;
use serde_json::{Value, json};

use crate::engine::materials::{card, color_at, uv, with_card};
use crate::engine::page::{Page, assert_near, draw, draw_on, look_square, styled, sun};
use crate::generator::{Gltf, MeshId, Node, Shape};

const CENTRE: Point = Point::new(400.0, 300.0);
const RED: Vec3 = Vec3::new(0.8, 0.2, 0.2);
const CREAM: Vec3 = Vec3::new(1.0, 0.8, 0.6);

/// On the page, in pixels.
fn radius(uv: Vec2) -> f32 {
    400.0 * uv.distance(Vec2::splat(0.5))
}

fn painted(paint: impl Fn(Vec2) -> Vec3) -> Gltf {
    let mut file = with_card(|file| {
        let texture = file.texture(512, |uv| paint(uv).extend(1.0));
        json!({ "pbrMetallicRoughness": { "baseColorTexture": texture } })
    });
    sun(&mut file, [0.0, 0.0, 1.0]);
    file
}

fn disc(uv: Vec2) -> Vec3 {
    if radius(uv) < 120.0 { RED } else { CREAM }
}

/// From -1 to 1, and the same all over a cell.
fn noise(uv: Vec2, cells: f32) -> f32 {
    let [x, y] = (uv * cells).to_array().map(|it| it as u32);
    let mixed =
        (x.wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0xc2b2_ae35);
    ((mixed ^ mixed >> 15).wrapping_mul(0x27d4_eb2f) >> 16) as f32 / 32768.0 - 1.0
}

fn lines(file: &Gltf) -> Page {
    draw(file, "").layer("texture")
}

#[track_caller]
fn assert_one_circle(page: &Page, radius: f64) {
    assert_eq!(page.strokes.len(), 1);
    assert!(page.strokes[0].is_closed());
    assert_near(page.length(), TAU * radius, 0.01 * TAU * radius);
    (page.samples(2.0)).for_each(|(point, _)| assert_near(point.distance(CENTRE), radius, 0.7));
}

fn colors(page: &Page) -> BTreeSet<&str> {
    page.strokes
        .iter()
        .filter_map(|it| it.fill.as_deref())
        .collect()
}

#[test]
fn an_edge_of_paint_is_one_stroke_and_grain_and_shading_are_none() {
    let weathered = |uv: Vec2| 0.07 * noise(uv, 400.0) - 0.3 * uv.y * uv.y;
    assert_one_circle(&lines(&painted(|uv| disc(uv) * 0.9 + weathered(uv))), 120.0);
    assert!(
        lines(&painted(|uv| CREAM * 0.9 + weathered(uv)))
            .strokes
            .is_empty()
    );
}

/// The length of `material` line down the middle of a card whose halves have an image each.
fn seam(paints: [&dyn Fn(Vec2) -> Vec3; 2], roughness: f32, flags: &str) -> f64 {
    let mut file = Gltf::new();
    for (paint, left, roughness) in [(paints[0], -2.0, 1.0), (paints[1], 0.0, roughness)] {
        let texture = file.texture(256, |uv| paint(uv).extend(1.0));
        let pbr = json!({ "baseColorTexture": texture, "roughnessFactor": roughness });
        let material = file.raw_material(json!({ "pbrMetallicRoughness": pbr }));
        let half = Shape::sheet(
            |u, v| Vec3::new(left + 2.0 * u, 4.0 * v - 2.0, 0.0),
            [20, 80],
        );
        let mesh = file.painted_mesh(&[(&half, material)]);
        file.attribute(mesh, &half, "TEXCOORD_0", uv);
    }
    let second = file.json["meshes"][1]["primitives"][0].clone();
    file.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(second);
    file.add(Node::new("scan").mesh(MeshId(0)));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    draw(&file, &format!("--layers material {flags}")).length()
}

#[test]
fn pages_of_an_atlas_have_a_line_only_where_the_colour_changes() {
    let grainy = |uv: Vec2| disc(uv) * 0.8 + 0.1 * noise(uv, 256.0);
    assert_near(seam([&grainy, &grainy], 1.0, ""), 0.0, 0.0);
    assert_near(seam([&grainy, &grainy], 1.0, "--exact"), 400.0, 0.1);
    assert_near(seam([&grainy, &grainy], 0.2, ""), 400.0, 0.1);
    assert_near(seam([&|_| RED, &|_| CREAM], 1.0, ""), 400.0, 0.1);
    assert_near(seam([&disc, &|_| CREAM], 1.0, ""), 240.0, 20.0);
    // Paints that match only here and there keep their line whole.
    let patched = |uv: Vec2| if uv.y < 0.2 { CREAM } else { RED };
    assert_near(seam([&patched, &|_| CREAM], 1.0, ""), 400.0, 0.1);
}

#[test]
fn lines_of_paint_are_lit_or_shaded_like_any_other() {
    // An awning beside the card puts its right half in shadow.
    let mut file = painted(disc);
    file.object("awning", &card().moved([6.0, 0.0, 4.0]));
    let drawn = |lighting| draw(&file, &format!("--sun 45,0 --lighting {lighting}"));
    let split = drawn("split");
    for (lighting, side) in [("lit", -1.0), ("shaded", 1.0)] {
        for page in [
            drawn(lighting).layer("texture"),
            split.layer(&format!("texture-{lighting}")),
        ] {
            assert_near(page.length(), TAU * 60.0, 4.0);
            assert!(
                page.samples(2.0)
                    .all(|it| (it.0.x - CENTRE.x) * side > -0.5)
            );
        }
    }
    assert_eq!(drawn("enclosed").layer("texture").length(), 0.0);
}

#[test]
fn a_thin_painted_line_is_one_stroke_and_a_band_is_two() {
    let ring = |width: f32, line, ground| {
        lines(&painted(|uv| {
            if (radius(uv) - 120.0).abs() < width / 2.0 {
                line
            } else {
                ground
            }
        }))
    };
    for width in [1.0, 2.5, 4.0] {
        assert_one_circle(&ring(width, RED, CREAM), 120.0);
        assert_one_circle(&ring(width, CREAM, RED), 120.0);
    }
    assert_near(ring(14.0, RED, CREAM).length(), 2.0 * TAU * 120.0, 15.0);
}

#[test]
fn a_groove_of_the_normal_map_is_one_stroke() {
    let file = with_card(|file| {
        let normal = |uv: Vec2| {
            let across = (radius(uv) - 120.0) / 2.5;
            let slope = (uv - 0.5).normalize() * 2.0 * across * (-across * across).exp();
            (Vec3::new(-slope.x, slope.y, 1.0).normalize() / 2.0 + 0.5).extend(1.0)
        };
        json!({ "normalTexture": file.texture(512, normal) })
    });
    assert_one_circle(&lines(&file), 120.0);
}

#[test]
fn loud_grain_draws_nothing_and_a_mark_on_it_is_still_drawn() {
    let grain = |uv: Vec2| Vec3::splat(0.4 + 0.16 * noise(uv, 170.0) + 0.08 * noise(uv, 90.0));
    assert_near(lines(&painted(grain)).length(), 0.0, 40.0);
    let page = lines(&painted(|uv| {
        grain(uv) + if radius(uv) < 120.0 { 0.35 } else { 0.0 }
    }));
    let ring = page.only(|it| {
        it.points
            .iter()
            .all(|at| (at.distance(CENTRE) - 120.0).abs() < 4.0)
    });
    assert!(ring.length() > 0.9 * TAU * 120.0 && page.length() < ring.length() + 40.0);
}

#[test]
fn small_round_figures_are_outlined_with_their_counters() {
    let figures = |uv: Vec2| {
        let off = |x: f32| ((400.0 * (uv - 0.5) - Vec2::X * x) * Vec2::new(1.3, 1.0)).length();
        let is_ink = [-10.0, 0.0, 10.0]
            .iter()
            .any(|&x| (3.0..5.2).contains(&off(x)));
        Vec3::splat((!is_ink).into())
    };
    let page = lines(&painted(figures));
    assert!(
        page.strokes.len() == 6 && page.strokes.iter().all(|it| it.is_closed()),
        "{}",
        page.strokes.len()
    );
}

#[test]
fn an_open_surface_that_is_cut_is_still_filled() {
    let page = draw(&painted(disc), "--style toon --section x").layer("fill");
    assert!(page.area() > 50_000.0, "{}", page.area());
}

#[test]
fn a_grille_is_a_dot_for_each_hole() {
    let is_hole = |uv: Vec2| {
        ((uv * 40.0).fract() - 0.5).length() < 0.25 && (uv - 0.5).abs().max_element() < 0.25
    };
    let page = lines(&painted(|uv| if is_hole(uv) { Vec3::ZERO } else { CREAM }));
    assert!(
        (380..=400).contains(&page.strokes.len()),
        "{}",
        page.strokes.len()
    );
    assert!(page.length() < 400.0, "{}", page.length());
}

#[test]
fn no_texture_line_doubles_a_geometric_one() {
    let mut file = painted(|uv| if uv.x < 0.5 { RED } else { CREAM });
    assert_near(lines(&file).length(), 400.0, 2.0);
    file.object(
        "wire",
        &Shape::polyline(&[[0.01, 0.0, 0.1], [0.01, 2.0, 0.1]]),
    );
    assert_near(lines(&file).length(), 200.0, 4.0);
}

#[test]
fn the_place_where_a_texture_wraps_gets_no_line() {
    let mut file = Gltf::new();
    let ramp = file.texture(64, |uv| Vec3::splat(uv.x).extend(1.0));
    let material =
        file.raw_material(json!({ "pbrMetallicRoughness": { "baseColorTexture": ramp } }));
    let halves = [-1.0, 1.0].map(|x| card().scaled([0.5, 1.0, 1.0]).moved([x, 0.0, 0.0]));
    let mesh = file.painted_mesh(&[(&halves[0], material), (&halves[1], material)]);
    for (half, shift) in [(1, -0.5), (0, 0.5)] {
        file.attribute(mesh, &halves[half], "TEXCOORD_0", |at| {
            [uv(at)[0] + shift, uv(at)[1]]
        });
        let primitives = &mut file.json["meshes"][0]["primitives"];
        primitives[half]["attributes"]["TEXCOORD_0"] =
            primitives[0]["attributes"]["TEXCOORD_0"].clone();
    }
    file.add(Node::new("label").mesh(mesh));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    assert!(lines(&file).strokes.is_empty());
}

#[test]
fn detail_goes_from_the_boldest_marks_to_the_faintest() {
    let steps = |uv: Vec2| {
        [(50.0, 0.6), (100.0, 0.2), (150.0, 0.04)].map(|(r, step)| step * f32::from(radius(uv) > r))
    };
    let file = painted(|uv| Vec3::splat(steps(uv).iter().sum()));
    for (detail, circles) in [(0.3, 1), (1.0, 2), (5.0, 3)] {
        let page = styled(&file, &format!("[texture]\ndetail = {detail}"), "");
        assert_eq!(page.layer("texture").strokes.len(), circles, "{detail}");
    }
}

#[test]
fn fill_follows_the_paint_with_no_gap_and_no_fringe() {
    let file = painted(disc);
    let page = draw(&file, "--layers fill");
    assert_eq!(page.svg, draw_on(1, &file, "--layers fill").svg);
    // A palette colour is the mean of its texels, and those on the disc's rim are mixed.
    let [red, cream] = Vec::from_iter(colors(&page))[..] else {
        panic!("{:?}", colors(&page))
    };
    assert!(
        ["#cc3333", "#cc3433"].contains(&red) && cream == "#ffcc99",
        "{red} {cream}"
    );
    let area = |color: &str| page.only(|it| it.fill.as_deref() == Some(color)).area();
    assert_near(area(red), TAU / 2.0 * 120.0 * 120.0, 200.0);
    assert_near(area(red) + area(cream), 400.0 * 400.0, 5.0);
}

#[test]
fn the_palette_does_not_depend_on_the_view() {
    let file = painted(|uv| Vec3::new(uv.x, uv.y, 0.5));
    let [whole, part] = ["0,0,9", "1,1,3"].map(|eye| {
        draw(
            &file,
            &format!("--layers fill --eye {eye} --target 1,1,0 --fov 40"),
        )
    });
    assert!(colors(&part).len() > 1 && colors(&part).is_subset(&colors(&whole)));
}

#[test]
fn vertex_colours_are_painted_as_a_texture_is() {
    let mut file = with_card(|_| json!({}));
    file.attribute(MeshId(0), &card(), "COLOR_0", |at| {
        [uv(at)[0], 0.0, 1.0 - uv(at)[0]]
    });
    sun(&mut file, [0.0, 0.0, 1.0]);
    let page = draw(&file, "--layers fill");
    assert!(colors(&page).len() > 3);
    for x in [230.3, 330.3, 470.3, 570.3] {
        let [top, bottom] = [130.3, 470.3].map(|y| color_at(&page, Point::new(x, y)));
        assert!(top.len() == 1 && top == bottom, "{top:?} {bottom:?}");
    }
}

#[test]
fn what_glows_is_not_shaded_and_metal_is_not_black() {
    let in_shade = |material: Value| {
        let mut file = with_card(|_| material);
        sun(&mut file, [0.0, 0.0, -1.0]);
        color_at(&draw(&file, "--layers fill"), CENTRE).remove(0)
    };
    let (red, black) = (json!([1, 0, 0, 1]), json!([0, 0, 0, 1]));
    let pbr = |color: &Value| json!({ "baseColorFactor": color });
    let shaded = in_shade(json!({ "pbrMetallicRoughness": pbr(&red) }));
    assert_ne!(shaded, "#ff0000");
    let unlit = json!({ "KHR_materials_unlit": {} });
    assert_eq!(
        in_shade(json!({ "pbrMetallicRoughness": pbr(&red), "extensions": unlit })),
        "#ff0000"
    );
    assert_eq!(
        in_shade(json!({ "pbrMetallicRoughness": pbr(&black), "emissiveFactor": [1, 0, 0] })),
        "#ff0000"
    );
    let metal = json!({ "diffuseFactor": black, "specularFactor": [1, 0, 0] });
    assert_eq!(
        in_shade(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": metal } })),
        shaded
    );
}

#[test]
fn an_image_that_cannot_be_had_gets_one_note_where_it_is_needed() {
    let ktx2 = "data:image/ktx2;base64,q0tUWCAyMLsNChoK";
    let damaged = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUg==";
    for (uri, says) in [
        ("gone.png", "\"gone.png\""),
        (ktx2, "KTX2 data is truncated"),
        (damaged, "image 0"),
    ] {
        let mut file = with_card(|file| {
            let texture = file.texture(1, |_| Vec4::ONE);
            json!({ "pbrMetallicRoughness": { "baseColorTexture": texture }, "normalTexture": texture })
        });
        file.json["images"][0] = json!({ "uri": uri });
        let page = draw(&file, "");
        assert_near(page.length(), 1600.0, 0.1);
        assert_eq!(page.log.matches(says).count(), 1, "{}", page.log);
        assert_eq!(draw(&file, "--without texture").log, "");
    }
}

//! Cut-outs and glass.

use std::f64::consts::PI;

use glam::{Vec2, Vec3, Vec4};
use kurbo::Point;
use serde_json::{Value, json};

use crate::engine::page::{
    Page, SCALE, assert_near, assert_same_ink, draw, draw_on, look_square, sun,
};
use crate::generator::{Gltf, MeshId, Node, Shape};

/// Four units each way, facing the camera.
pub fn card() -> Shape {
    Shape::quad([
        [-2.0, -2.0, 0.0],
        [2.0, -2.0, 0.0],
        [2.0, 2.0, 0.0],
        [-2.0, 2.0, 0.0],
    ])
}

pub fn uv(at: Vec3) -> [f32; 2] {
    [at.x / 4.0 + 0.5, 0.5 - at.y / 4.0]
}

/// A card with the material that `make` gives, seen square on.
pub fn with_card(make: impl FnOnce(&mut Gltf) -> Value) -> Gltf {
    let mut file = Gltf::new();
    let mesh = card_mesh(&mut file, make);
    file.add(Node::new("card").mesh(mesh));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    file
}

fn card_mesh(file: &mut Gltf, make: impl FnOnce(&mut Gltf) -> Value) -> MeshId {
    let material = make(file);
    let material = file.raw_material(material);
    let mesh = file.painted_mesh(&[(&card(), material)]);
    file.attribute(mesh, &card(), "TEXCOORD_0", uv);
    mesh
}

fn with_alpha(file: &mut Gltf, mode: &str, alpha: impl Fn(Vec2) -> f32) -> Value {
    let texture = file.texture(128, |uv| Vec4::new(0.2, 0.6, 0.2, alpha(uv)));
    json!({ "name": "leaf", "alphaMode": mode, "pbrMetallicRoughness": { "baseColorTexture": texture } })
}

fn ring(uv: Vec2) -> f32 {
    (0.1..0.4).contains(&uv.distance(Vec2::splat(0.5))).into()
}

/// The area that is left of the card, in its own units.
fn area(file: &Gltf) -> f64 {
    let page = draw(file, "--layers border");
    assert!(page.strokes.iter().all(|it| it.is_closed()));
    page.area() / (SCALE * SCALE)
}

pub fn color_at(page: &Page, point: Point) -> Vec<String> {
    let mut colors: Vec<_> = page
        .strokes
        .iter()
        .filter_map(|it| it.fill.clone())
        .collect();
    colors.sort();
    colors.dedup();
    colors.retain(|color| {
        page.only(|it| it.fill.as_ref() == Some(color))
            .covers(point)
    });
    colors
}

#[test]
fn a_cut_out_draws_hides_and_casts_along_its_alpha() {
    for mode in ["MASK", "BLEND"] {
        let mut file = with_card(|file| with_alpha(file, mode, ring));
        file.object("wall", &card().scaled([9.0; 3]).moved([0.0, 0.0, -1.0]));
        file.object(
            "wire",
            &Shape::polyline(&[[-3.0, 0.0, -0.5], [3.0, 0.0, -0.5]]),
        );
        sun(&mut file, [-0.1, 0.0, 1.0]);
        let page = draw(&file, "--layers border,loose,cast --shadow-bias 0");
        assert_eq!(page.layer("border").strokes.len(), 2);
        for (point, _) in page.layer("border").samples(3.0) {
            let radius = point.distance(Point::new(400.0, 300.0));
            assert!(
                (radius - 160.0).abs().min((radius - 40.0).abs()) < 1.6,
                "{radius}"
            );
        }
        assert_near(page.layer("loose").length(), 600.0 - 240.0, 4.0);
        // The shadow shows in a crescent beside each circle.
        assert_near(page.layer("cast").area(), 10.0 * (320.0 + 80.0), 100.0);
    }
}

#[test]
fn cutoff_factor_and_vertex_alpha_move_the_cut() {
    for (cutoff, factor, vertex, kept) in [
        (0.25, 1.0, 1.0, 0.75),
        (0.75, 1.0, 1.0, 0.25),
        (0.25, 0.5, 1.0, 0.5),
        (0.25, 0.8, 0.5, 0.375),
        (0.0, 1.0, 1.0, 1.0),
    ] {
        let mut file = with_card(|file| with_alpha(file, "MASK", |uv| uv.x));
        let material = &mut file.json["materials"][0];
        material["alphaCutoff"] = json!(cutoff);
        material["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, factor]);
        file.attribute(MeshId(0), &card(), "COLOR_0", |_| [1.0, 1.0, 1.0, vertex]);
        assert_near(area(&file), 16.0 * kept, 0.1);
    }
    let mut file = with_card(|_| json!({ "alphaMode": "MASK", "alphaCutoff": 0.25 }));
    file.attribute(MeshId(0), &card(), "COLOR_0", |at| {
        [1.0, 1.0, 1.0, uv(at)[0]]
    });
    assert_near(area(&file), 12.0, 0.02);
}

#[test]
fn the_cut_follows_the_coordinates_their_transform_and_the_wrap_mode() {
    // From u = 0 to 1.5, of an image whose first quarter is a hole.
    for (wrap, kept) in [(10497, 1.0), (33071, 1.25), (33648, 1.25)] {
        let mut file = with_card(|file| with_alpha(file, "MASK", |uv| (uv.x > 0.25).into()));
        file.attribute(MeshId(0), &card(), "TEXCOORD_1", |at| {
            uv(at).map(|it| it / 2.0)
        });
        file.json["samplers"] = json!([{ "wrapS": wrap }]);
        file.json["textures"][0]["sampler"] = json!(0);
        let used = &mut file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
        used["texCoord"] = json!(1);
        used["extensions"] = json!({ "KHR_texture_transform": { "scale": [3, 1] } });
        assert_near(area(&file), 16.0 * kept / 1.5, 0.1);
        // From -0.5 to 1, clamping draws the hole out, and a mirror doubles it.
        let used = &mut file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
        used["extensions"]["KHR_texture_transform"]["offset"] = json!([-0.5, 0]);
        let kept = [(10497, 1.25), (33071, 0.75), (33648, 1.0)]
            .iter()
            .find(|it| it.0 == wrap)
            .unwrap()
            .1;
        assert_near(area(&file), 16.0 * kept / 1.5, 0.1);
    }
}

#[test]
fn a_cut_is_watertight_across_the_triangles_of_a_fine_mesh() {
    let mut file = Gltf::new();
    let material = with_alpha(&mut file, "MASK", ring);
    let material = file.raw_material(material);
    let sheet = Shape::sheet(
        |u, v| Vec3::new(4.0 * u - 2.0, 4.0 * v - 2.0, 0.0),
        [23, 17],
    );
    let mesh = file.painted_mesh(&[(&sheet, material)]);
    file.attribute(mesh, &sheet, "TEXCOORD_0", uv);
    file.add(Node::new("sheet").mesh(mesh));
    look_square(&mut file, [0.0, 0.0, 9.0]);
    assert_near(area(&file), PI * (1.6 * 1.6 - 0.4 * 0.4), 0.05);
    assert_eq!(draw(&file, "--layers border,crease").strokes.len(), 2);
}

#[test]
fn solid_and_exact_keep_the_whole_card() {
    let file = with_card(|file| with_alpha(file, "MASK", ring));
    for flags in ["--solid card", "--solid le*", "--exact"] {
        let page = draw(&file, &format!("--layers border {flags}"));
        assert_near(page.length(), 16.0 * SCALE, 0.1);
    }
}

fn behind(material: Value) -> Gltf {
    let mut file = with_card(|_| material);
    let red = file.material("red", [200, 0, 0]);
    file.painted_object(
        "box",
        &Shape::block([1.0, -1.0, -2.0], [3.0, 1.0, -1.0]),
        red,
    );
    sun(&mut file, [0.0, 0.0, 1.0]);
    file
}

#[test]
fn glass_hides_nothing_casts_nothing_and_tints_what_is_behind_it() {
    let blue = |alpha: f32| json!({ "baseColorFactor": [0.1, 0.3, 1, alpha], "metallicFactor": 0 });
    let transmission = json!({ "KHR_materials_transmission": { "transmissionFactor": 1 } });
    for material in [
        json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": blue(0.3) }),
        json!({ "extensions": transmission, "pbrMetallicRoughness": blue(1.0) }),
    ] {
        let (file, lines) = (
            behind(material),
            "--layers contour,border,crease,shadow --sun 30,20",
        );
        let page = draw(&file, lines);
        assert_same_ink(
            &page,
            &draw(&file, &format!("{lines} --solid card --see-through card")),
        );
        assert!(
            draw(&file, &format!("{lines} --solid card")).distance(Point::new(500.0, 300.0)) > 50.0
        );

        let page = draw(&file, "--layers fill");
        let [pane, both, bare] =
            [300.0, 550.0, 650.0].map(|x| color_at(&page, Point::new(x, 300.3)));
        assert_eq!(bare, ["#c80000"]);
        let channel = |colors: &[String], k: usize| {
            assert_eq!(colors.len(), 1);
            u8::from_str_radix(&colors[0][1 + 2 * k..][..2], 16).unwrap()
        };
        assert!(channel(&pane, 2) > channel(&pane, 0) + 20, "{pane:?}");
        assert!(
            channel(&both, 2) > 30 && channel(&both, 0) > channel(&both, 2),
            "{both:?}"
        );
    }
}

#[test]
fn a_metal_is_no_glass_whatever_its_transmission() {
    let extensions = json!({ "KHR_materials_transmission": { "transmissionFactor": 1 } });
    // A material is a metal unless it says otherwise, and its image's blue scales that.
    for (blue, shown) in [(None, 200.0), (Some(1.0), 200.0), (Some(0.0), 600.0)] {
        let mut file = with_card(|file| {
            let image = blue.map(|blue| file.texture(4, |_| Vec4::new(1.0, 1.0, blue, 1.0)));
            let pbr = json!({ "metallicRoughnessTexture": image });
            json!({ "extensions": extensions, "pbrMetallicRoughness": pbr })
        });
        file.object(
            "wire",
            &Shape::polyline(&[[-3.0, 0.0, -0.5], [3.0, 0.0, -0.5]]),
        );
        assert_near(draw(&file, "--layers loose").length(), shown, 0.1);
    }
}

#[test]
fn one_blended_material_may_be_glass_in_one_piece_and_solid_in_another() {
    let mut file = Gltf::new();
    let material = with_alpha(&mut file, "BLEND", |uv| if uv.x < 0.5 { 0.4 } else { 1.0 });
    let material = file.raw_material(material);
    let half = |x: f32| card().scaled([0.4, 1.0, 1.0]).moved([x, 0.0, 0.0]);
    let both = half(-1.0).join(half(1.0));
    let mesh = file.painted_mesh(&[(&both, material)]);
    file.attribute(mesh, &both, "TEXCOORD_0", uv);
    file.add(Node::new("panes").mesh(mesh));
    file.object(
        "wire",
        &Shape::polyline(&[[-3.0, 0.0, -0.5], [3.0, 0.0, -0.5]]),
    );
    look_square(&mut file, [0.0, 0.0, 9.0]);
    let page = draw(&file, "--layers loose");
    assert_near(page.length(), 600.0 - 160.0, 0.1);
    assert!(page.distance(Point::new(300.0, 300.0)) < 0.1);
}

fn inside_out(mut shape: Shape) -> Shape {
    shape.triangles.iter_mut().for_each(|it| it.reverse());
    shape
}

/// A ball, and a black shape round it: in its mesh, or as an object of its own.
fn wrapped(black: &Shape, double_sided: bool, is_one_mesh: bool) -> Gltf {
    let (mut file, ball) = (Gltf::new(), Shape::sphere(1.0, 24));
    let (red, ink) = (
        file.material("red", [200, 0, 0]),
        file.material("ink", [0; 3]),
    );
    file.json["materials"][1]["doubleSided"] = json!(double_sided);
    if is_one_mesh {
        let mesh = file.painted_mesh(&[(&ball, red), (black, ink)]);
        file.add(Node::new("ball").mesh(mesh).scaled([-1.0, 1.0, 1.0]));
    } else {
        file.painted_object("ball", &ball, red);
        file.painted_object("shell", black, ink);
    }
    look_square(&mut file, [0.0, 0.0, 9.0]);
    sun(&mut file, [0.0, 0.0, 1.0]);
    file
}

fn shows_red(file: &Gltf, flags: &str, x: f64) -> bool {
    let page = draw(file, &format!("--layers fill {flags}"));
    color_at(&page, Point::new(x, 300.3)) == ["#c80000"]
}

#[test]
fn an_inverted_hull_hides_nothing_and_doubles_no_outline() {
    let pupil = Shape::sphere(0.1, 8).moved([0.0, 0.0, 1.0]);
    let black = inside_out(Shape::sphere(1.05, 24)).join(pupil.clone());
    for is_one_mesh in [false, true] {
        let file = wrapped(&black, false, is_one_mesh);
        assert!(shows_red(&file, "", 420.0) && !shows_red(&file, "", 402.0));
        assert!(!shows_red(&file, "--exact", 420.0) && !shows_red(&file, "--solid ink", 420.0));
        assert!(draw(&file, "").log.contains("\"ink\" is an inverted hull"));
        let bare = wrapped(&pupil, false, is_one_mesh);
        assert_same_ink(&draw(&file, ""), &draw(&bare, ""));
    }
}

#[test]
fn a_shell_that_is_two_sided_roomy_outward_or_a_cavity_is_no_hull() {
    let hull = inside_out(Shape::sphere(1.05, 24));
    assert!(!shows_red(&wrapped(&hull, true, false), "", 420.0));
    for shell in [inside_out(Shape::sphere(2.0, 24)), Shape::sphere(1.05, 24)] {
        assert!(!shows_red(&wrapped(&shell, false, false), "", 420.0));
    }
    let mut file = wrapped(&hull, false, false);
    file.object("housing", &Shape::cuboid([3.0; 3]));
    assert!(!shows_red(&file, "--see-through housing", 420.0));
}

#[test]
fn distant_foliage_keeps_its_outline_and_does_not_clot() {
    let mut file = Gltf::new();
    let mesh = card_mesh(&mut file, |file| with_alpha(file, "MASK", ring));
    for k in 0..3000_u16 {
        let [u, v, w] =
            [0.819, 0.671, 0.550].map(|step: f64| (step * 1.0003 * f64::from(k)).fract() as f32);
        let leaf = Node::new("leaf").mesh(mesh).at([u - 0.5, v - 0.5, w]);
        file.add(leaf.scaled([0.02; 3]));
    }
    look_square(&mut file, [0.0, 0.0, 9.0]);
    let page = draw(&file, "--layers silhouette,border");
    assert_eq!(
        page.svg,
        draw_on(1, &file, "--layers silhouette,border").svg
    );
    // The pen is a pixel wide, and the crown 100 px each way.
    assert!(
        (700.0..3500.0).contains(&page.length()),
        "{}",
        page.length()
    );
    for k in 0..10 {
        assert!(page.distance(Point::new(355.0 + 10.0 * f64::from(k), 248.0)) < 6.0);
    }
}

#[test]
fn a_cut_that_would_pass_the_bound_is_made_coarser_with_a_note() {
    let mut file = with_card(|file| with_alpha(file, "MASK", ring));
    let fine = draw(&file, "--layers border");
    let unseen = json!({ "mesh": 0, "translation": [50, 0, 0] });
    for _ in 0..60_000 {
        let nodes = file.json["nodes"].as_array_mut().unwrap();
        nodes.push(unseen.clone());
        let index = nodes.len() - 1;
        file.json["scenes"][0]["nodes"]
            .as_array_mut()
            .unwrap()
            .push(index.into());
    }
    let coarse = draw(&file, "--layers border");
    assert!(
        coarse.log.contains("coarser") && fine.log.is_empty(),
        "{}",
        coarse.log
    );
    assert!(coarse.segments().count() < fine.segments().count());
    assert_near(coarse.length() / fine.length(), 1.0, 0.05);
}

#[test]
fn holes_far_too_fine_for_the_page_leave_the_card_whole() {
    let mut file = with_card(|file| with_alpha(file, "MASK", ring));
    let used = &mut file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
    used["extensions"] = json!({ "KHR_texture_transform": { "scale": [1e5, 1e5] } });
    let page = draw(&file, "--layers border");
    assert_near(page.length(), 16.0 * SCALE, 0.1);
}

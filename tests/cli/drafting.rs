//! Sections, sheets, sizes, explosions and balloons, read from the JSON.

use kurbo::{Point, Rect};
use serde_json::Value;

use crate::cli::support::{Desk, fixture};
use crate::generator::{Gltf, Node, Rim, Shape};

pub const MM: f64 = 96.0 / 25.4;

/// A drawing, measured in millimetres.
pub struct Sheet(Value);

pub fn point(pair: &Value) -> Point {
    Point::new(
        pair[0].as_f64().unwrap() / MM,
        pair[1].as_f64().unwrap() / MM,
    )
}

pub fn around(points: Vec<Point>) -> Rect {
    let dots = points.into_iter().map(|it| Rect::from_points(it, it));
    dots.reduce(|a, b| a.union(b)).expect("some points")
}

fn desk(model: &Gltf) -> Desk {
    let desk = Desk::new();
    desk.write("part.glb", model.glb());
    desk.write("bearing.glb", fixture("bearing"));
    desk
}

impl Sheet {
    pub fn of(desk: &Desk, line: &str) -> Self {
        let out = desk.ok(&format!("render {line} --format json -o -")).out;
        Self(serde_json::from_str(&out).unwrap())
    }

    pub fn all(&self, key: &str, layer: &str) -> Vec<&Value> {
        let items = self.0[key].as_array().unwrap().iter();
        items.filter(|item| item["layer"] == layer).collect()
    }

    /// The points of each stroke of a layer, and of one object unless that is empty.
    pub fn strokes(&self, layer: &str, object: &str) -> Vec<Vec<Point>> {
        let own = self.all("strokes", layer).into_iter();
        let own = own.filter(|it| object.is_empty() || it["object"] == object);
        own.map(|it| it["points"].as_array().unwrap().iter().map(point).collect())
            .collect()
    }

    pub fn bounds(&self, layer: &str, object: &str) -> Rect {
        around(self.strokes(layer, object).concat())
    }

    pub fn texts(&self, layer: &str) -> Vec<&str> {
        let labels = self.all("labels", layer).into_iter();
        labels
            .map(|label| label["text"].as_str().unwrap())
            .collect()
    }

    /// The outline of that size.
    pub fn view(&self, width: f64, height: f64) -> Rect {
        let mut outlines = self.strokes("silhouette", "").into_iter().map(around);
        let found = outlines.find(|it| near(it.width(), width) && near(it.height(), height));
        found.unwrap_or_else(|| panic!("no view is {width} by {height}"))
    }
}

pub fn near(a: f64, b: f64) -> bool {
    (a - b).abs() < 0.1
}

/// 120 wide, 40 high and 60 deep.
fn block() -> Gltf {
    let mut file = Gltf::new();
    file.object("block", &Shape::block([0.0; 3], [0.12, 0.04, 0.06]));
    file
}

pub fn turned(profile: &[[f32; 2]]) -> Shape {
    let rims: Vec<_> = profile
        .iter()
        .map(|&[r, y]| Rim::circle(r, y, 0.0))
        .collect();
    Shape::machined(&rims, 1, 4).scaled([0.001; 3])
}

pub fn tube(inner: f32, outer: f32, [bottom, top]: [f32; 2]) -> Shape {
    turned(&[
        [inner, bottom],
        [outer, bottom],
        [outer, top],
        [inner, top],
        [inner, bottom],
    ])
}

#[test]
fn views_keep_off_the_edge_of_a_page_with_no_margin() {
    let desk = desk(&block());
    for views in ["front,right", "front,top", "front,top,right,iso"] {
        let sheet = Sheet::of(
            &desk,
            &format!("part.glb --views {views} --with silhouette"),
        );
        let page = Rect::new(0.0, 0.0, 1600.0 / MM, 1200.0 / MM);
        let drawn = sheet.bounds("silhouette", "");
        assert!(page.inset(-5.0).contains_rect(drawn), "{views}");
        assert!(!page.inset(-10.0).contains_rect(drawn), "{views}");
    }
}

#[test]
fn the_cameras_side_goes_unless_a_normal_says_otherwise() {
    let desk = desk(&block());
    for (flags, faces) in [
        ("--view front --section z=0.01", 1),
        ("--view back --section z=0.01", 1),
        ("--view front --section 0,0,0.01,0,0,-1", 0),
    ] {
        let sheet = Sheet::of(&desk, &format!("part.glb {flags}"));
        assert_eq!(sheet.all("areas", "section-fill").len(), faces, "{flags}");
    }
    let edge_on = "part.glb --view front --section x=0.03 --scale 1:1 --size a4";
    assert!(near(
        Sheet::of(&desk, edge_on).bounds("silhouette", "").width(),
        30.0
    ));
}

#[test]
fn a_plane_is_in_the_files_own_numbers_and_a_miss_gives_the_range() {
    let desk = desk(&block());
    desk.fails(
        "render part.glb --section y=1.2",
        1,
        &["--section", "y runs from 0 to 0.04"],
    );
    let turned = "render part.glb --up-axis z --units mm --section z=1.2";
    desk.fails(turned, 1, &["z runs from 0 to 0.06"]);
    desk.fails("render part.glb --section w", 2, &["y=1.2"]);
    desk.fails("render part.glb --section 0,0,0,0,0,0", 2, &["normal"]);
    desk.fails(
        "render part.glb --section x --uncut bolt",
        1,
        &["--uncut", "block"],
    );
}

#[test]
fn the_cut_of_a_round_thing_is_round() {
    let mut file = Gltf::new();
    file.object("tube", &tube(30.0, 50.0, [0.0, 20.0]));
    let sheet = Sheet::of(
        &desk(&file),
        "part.glb --view top --section y --scale 1:1 --size a4",
    );
    let (centre, rims) = (
        sheet.bounds("section", "").center(),
        sheet.strokes("section", ""),
    );
    assert_eq!(rims.len(), 2);
    for pair in rims.iter().flat_map(|rim| rim.windows(2)) {
        let radius = pair[0].midpoint(pair[1]).distance(centre);
        assert!(near(radius, 30.0) || near(radius, 50.0), "{radius}");
    }
}

#[test]
fn parts_that_touch_are_hatched_different_ways_and_thin_or_uncut_ones_are_not() {
    let desk = desk(&block());
    let flags = "--view front --section z --uncut shaft --size a4 --scale 1:1 --style drafting";
    let sheet = Sheet::of(&desk, &format!("bearing.glb {flags}"));
    let degrees = |part: &str| {
        let line = &sheet.strokes("section-hatch", part)[0];
        (line[1] - line[0]).angle().to_degrees()
    };
    for [a, b] in [["housing", "bush"], ["housing", "cover"], ["pulley", "nut"]] {
        assert!(
            (29.0..151.0).contains(&(degrees(a) - degrees(b)).rem_euclid(180.0)),
            "{a} {b}"
        );
    }
    let fill = |part: &str| {
        let mut areas = sheet.all("areas", "section-fill").into_iter();
        areas.find(|it| it["object"] == part)?["color"].as_str()
    };
    let fills = ["housing", "washer 1", "shaft"].map(fill);
    assert_eq!(fills, [Some("#ffffff"), Some("#000000"), None]);
    assert!(
        ["washer 1", "shaft"]
            .iter()
            .all(|it| sheet.strokes("section-hatch", it).is_empty())
    );
    assert!(sheet.strokes("hidden", "").is_empty());
}

#[test]
fn neither_exact_nor_a_copy_of_the_style_changes_what_a_sheet_holds() {
    let desk = desk(&block());
    desk.write("own.toml", desk.ok("style drafting").out + "# mine\n");
    for (flags, layers) in [
        (
            "--views front,top --section x --with dimension,balloon",
            "frame section section-fill section-hatch cutting-plane dimension balloon hidden",
        ),
        ("--view iso --section x", "frame section section-hatch"),
        ("--view iso --explode 1 --with trail", "frame trail"),
    ] {
        let draw = |style| desk.draw(&format!("bearing.glb {flags} --size a4 --style {style}"));
        let (plain, exact) = (draw("drafting"), draw("drafting --exact"));
        assert!(layers.split(' ').all(|it| plain.layers().contains(&it)));
        assert!(draw("own.toml").text == plain.text, "{flags}");
        assert!(draw("own.toml --exact").text == exact.text, "{flags}");
        assert!(layers.split(' ').all(|it| exact.layers().contains(&it)));
        assert!(!exact.layers().contains(&"tangent"));
    }
    desk.write("own.toml", "exact = true\nlayers = ['tangent']");
    let tangents = desk.draw("bearing.glb --style own.toml");
    assert_eq!(tangents.layers(), ["tangent"]);
}

#[test]
fn a_style_that_lists_a_layer_of_the_section_gets_no_others() {
    let desk = desk(&block());
    desk.write("own.toml", "layers = ['silhouette', 'section']");
    assert_eq!(
        desk.draw("part.glb --section x --style own.toml").layers(),
        ["section", "silhouette"]
    );
    let plotted = desk.draw("part.glb --section x --style plotter");
    assert!(
        plotted.layers().contains(&"section-hatch") && !plotted.layers().contains(&"section-fill")
    );
}

#[test]
fn a_turntable_keeps_the_side_of_its_first_frame_and_its_explosion() {
    let desk = desk(&block());
    desk.ok("render bearing.glb --orbit 0,5 --section z --explode 1 --with trail --turntable 2 --out-dir f --format json");
    let [front, back] = [1, 2].map(|frame| {
        Sheet(serde_json::from_slice(&desk.read(&format!("f/bearing-000{frame}.json"))).unwrap())
    });
    assert!(!front.strokes("section-hatch", "housing").is_empty());
    assert!(back.strokes("section-hatch", "housing").is_empty());
    assert!(!back.strokes("trail", "").is_empty());
}

#[test]
fn views_lie_in_line_at_the_largest_standard_scale() {
    let desk = desk(&block());
    for (flags, scale, ratio, sign) in [
        ("--size a4-landscape", 1.0, "1:1", 1.0),
        ("--size a3-landscape --projection first", 2.0, "2:1", -1.0),
        ("--size a5-landscape", 0.5, "1:2", 1.0),
    ] {
        let sheet = Sheet::of(
            &desk,
            &format!("part.glb --views right,top,front --style drafting {flags}"),
        );
        let sizes = [(120.0, 40.0), (120.0, 60.0), (60.0, 40.0)];
        let [front, top, right] = sizes.map(|(w, h)| sheet.view(w * scale, h * scale).center());
        assert!(near(front.x, top.x) && near(front.y, right.y));
        assert!(sign * (front.y - top.y) > 0.0 && sign * (right.x - front.x) > 0.0);
        assert!(
            [ratio, "part", "mm"]
                .iter()
                .all(|text| sheet.texts("frame").contains(text))
        );
    }
    let too_large = "render part.glb --views front,top --size a4 --scale 5:1";
    desk.fails(too_large, 1, &["--scale 1:1 would"]);
    desk.fails(
        "render part.glb --views front,top --zoom 2",
        2,
        &["--views"],
    );
}

#[test]
fn a_sheets_section_is_a_further_view_and_is_marked_on_another() {
    let flags = "--views front --section x=0.03 --size a3-landscape --scale 1:1";
    let sheet = Sheet::of(&desk(&block()), &format!("part.glb {flags}"));
    let (front, cut) = (sheet.view(120.0, 40.0), sheet.bounds("section", ""));
    assert!(near(cut.width(), 60.0) && near(cut.y0, front.y0) && cut.x0 > front.x1);
    assert_eq!(sheet.texts("cutting-plane"), ["A-A", "A", "A"]);
    let marks = sheet.strokes("cutting-plane", "").concat().into_iter();
    let across = around(marks.filter(|&it| front.contains(it)).collect());
    assert!(near(across.x0, front.x0 + 30.0) && near(across.width(), 0.0));
}

#[test]
fn each_size_is_given_once_and_clear_of_the_views() {
    let desk = desk(&block());
    for views in [
        "--views front,top,right,iso",
        "--views front,iso",
        "--view iso",
        "--orbit 30,20",
    ] {
        let sheet = Sheet::of(
            &desk,
            &format!("part.glb {views} --with dimension --size a3"),
        );
        assert_eq!(sheet.texts("dimension"), ["120", "40", "60"], "{views}");
    }
    let sheet = Sheet::of(
        &desk,
        "part.glb --views front,top --with dimension --size a4",
    );
    let views = [sheet.view(120.0, 40.0), sheet.view(120.0, 60.0)];
    let ink = sheet.strokes("dimension", "").concat();
    assert!(
        ink.iter()
            .all(|&it| views.iter().all(|view| !view.inset(0.5).contains(it)))
    );
}

#[test]
fn a_plan_has_the_sizes_of_its_walls_and_abutting_walls_are_one_face() {
    let desk = desk(&block());
    desk.write("cottage.glb", fixture("cottage"));
    for view in ["top", "iso"] {
        let flags = format!("--view {view} --section y=2.3 --with dimension");
        let sheet = Sheet::of(&desk, &format!("cottage.glb {flags}"));
        assert_eq!(sheet.texts("dimension"), ["9000", "6600"]);
        let areas = sheet.all("areas", "section-fill");
        let walls = areas.iter().find(|it| it["object"] == "walls").unwrap();
        // The outside, and three rooms.
        assert_eq!(walls["rings"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn a_drum_has_its_true_size_however_its_facets_lie() {
    let mut file = Gltf::new();
    file.object(
        "drum",
        &tube(10.0, 25.0, [0.0, 12.25]).turned([0.0, 1.0, 0.0], 7.0),
    );
    let sheet = Sheet::of(
        &desk(&file),
        "part.glb --view front --with dimension --size a4 --scale 1:1",
    );
    assert_eq!(sheet.texts("dimension"), ["Ø50", "12.25"]);
}

#[test]
fn parts_leave_along_their_axes_until_they_are_clear() {
    let flags = "--view front --size a2 --scale 1:1 --layers silhouette,trail --explode 1";
    let sheet = Sheet::of(&desk(&block()), &format!("bearing.glb {flags}"));
    let stack = ["housing", "bush", "shaft", "cover", "pulley", "nut"];
    let boxes = stack.map(|part| sheet.bounds("silhouette", part));
    let size = (136.0_f64.powi(2) + 120.0_f64.powi(2) + 96.0_f64.powi(2)).sqrt();
    for pair in boxes.windows(2) {
        assert!(near(pair[0].center().x, pair[1].center().x));
    }
    // The pulley overhangs the bolts, so it comes off before them.
    let [washer, bolt] = ["washer 1", "bolt 1"].map(|part| sheet.bounds("silhouette", part));
    for pair in [&boxes[..4], &[washer, bolt], &boxes[4..]]
        .concat()
        .windows(2)
    {
        assert!(near(pair[0].y0 - pair[1].y1, 0.05 * size), "{pair:?}");
    }
    assert!(near(bolt.center().x, boxes[0].center().x + 36.0) && bolt.y1 < boxes[3].y0);
    let trails = sheet.strokes("trail", "").into_iter().map(around);
    assert!(
        trails
            .into_iter()
            .any(|it| near(it.x0, bolt.center().x) && near(it.y0, bolt.y1))
    );
}

#[test]
fn a_nut_comes_off_its_thread_along_an_axis_that_only_the_vertices_tell() {
    let bolt = [
        [0.0, -14.0],
        [3.0, -14.0],
        [3.0, 8.0],
        [6.0, 8.0],
        [6.0, 12.0],
        [0.0, 12.0],
    ];
    let mut file = Gltf::new();
    for (name, shape) in [
        ("plate", tube(3.3, 30.0, [0.0, 8.0])),
        ("bolt", turned(&bolt)),
        ("nut", tube(2.5, 6.0, [-5.0, 0.0])),
    ] {
        file.object(name, &shape.turned([0.0, 0.0, 1.0], -30.0));
    }
    let sheet = Sheet::of(
        &desk(&file),
        "part.glb --view front --size a3 --scale 1:1 --explode 1",
    );
    let [plate, bolt, nut] =
        ["plate", "bolt", "nut"].map(|it| sheet.bounds("silhouette", it).center());
    for (part, degrees) in [(bolt, -60.0), (nut, 120.0)] {
        assert!(part.distance(plate) > 15.0);
        assert!(
            ((part - plate).angle().to_degrees() - degrees).abs() < 4.0,
            "{part} {plate}"
        );
    }
}

#[test]
fn a_wall_that_is_far_off_does_not_send_a_part_another_way() {
    let mut file = Gltf::new();
    file.object(
        "flanges",
        &tube(3.0, 30.0, [0.0, 8.0]).join(tube(0.0, 30.0, [-50.0, -45.0])),
    );
    let plug = [
        [0.0, -3.0],
        [6.0, -3.0],
        [6.0, 0.0],
        [3.0, 0.0],
        [3.0, 2.0],
        [0.0, 2.0],
    ];
    file.object("plug", &turned(&plug));
    file.object("washer", &tube(1.0, 6.0, [-4.0, -3.0]));
    let sheet = Sheet::of(
        &desk(&file),
        "part.glb --view iso --size a3 --scale 1:1 --explode 3",
    );
    let across = |part| sheet.bounds("silhouette", part).center().x;
    assert!(near(across("plug"), across("flanges")) && near(across("washer"), across("flanges")));
}

#[test]
fn a_sub_assembly_stays_together_at_first() {
    let mut file = Gltf::new();
    file.object(
        "base",
        &Shape::block([-0.05, -0.01, -0.05], [0.05, 0.0, 0.05]),
    );
    let unit = file.add(Node::new("unit"));
    for (name, half, bottom) in [("body", 0.02, 0.0), ("lid", 0.01, 0.01)] {
        let mesh = file.mesh(&Shape::block(
            [-half, bottom, -half],
            [half, bottom + 0.01, half],
        ));
        file.add(Node::new(name).mesh(mesh).under(unit));
    }
    let desk = desk(&file);
    for (factor, is_open) in [(0.4, false), (1.0, true)] {
        let flags = format!("part.glb --view front --size a4 --scale 1:1 --explode {factor}");
        let sheet = Sheet::of(&desk, &flags);
        let [base, body, lid] = ["base", "body", "lid"].map(|it| sheet.bounds("silhouette", it));
        assert!(base.y0 - body.y1 > 2.0);
        assert_eq!(body.y0 - lid.y1 > 0.1, is_open);
    }
}

#[test]
fn instances_share_a_balloon_and_a_row_of_the_list() {
    let flags = "--view iso --explode 1 --with balloon --size a3";
    let sheet = Sheet::of(&desk(&block()), &format!("bearing.glb {flags}"));
    let texts = sheet.texts("balloon");
    let (balloons, list) = texts.split_at(8);
    assert_eq!(balloons.concat(), "12345678");
    assert_eq!(list[..6], ["ITEM", "QTY", "PART", "1", "1", "housing"]);
    assert_eq!(list[21..], ["7", "4", "washer", "8", "4", "bolt"]);
}

#[test]
fn a_scaled_or_mirrored_instance_is_another_part_and_a_turned_one_is_not() {
    let mut file = Gltf::new();
    let cube = file.mesh(&Shape::cuboid([0.1; 3]));
    let instances = [
        ("top", [1.2, 0.1, 0.7]),
        ("shelf", [1.2, 0.1, 0.699]),
        ("leg.1", [0.1, 0.7, 0.2]),
        ("leg.2", [0.1, 0.7, 0.2]),
        ("left leg", [-0.1, 0.7, 0.2]),
        ("leg.3", [-0.1, -0.7, 0.2]),
    ];
    for (k, (name, scale)) in instances.into_iter().enumerate() {
        let node = Node::new(name).mesh(cube).at([0.2 * k as f32, 0.0, 0.0]);
        file.add(node.scaled(scale).turned([0.6, 0.0, 0.8], 37.0 * k as f32));
    }
    let sheet = Sheet::of(
        &desk(&file),
        "part.glb --view front --with balloon --size a3",
    );
    assert_eq!(
        sheet.texts("balloon").join(" "),
        "1 2 3 4 ITEM QTY PART 1 1 top 2 1 shelf 3 3 leg 4 1 left leg"
    );
}

#[test]
fn any_name_is_lettered_within_its_cell_and_stays_text() {
    let name = "<Zahnrad> Зубчатка \u{1b}\u{202e} ".repeat(400);
    let mut file = Gltf::new();
    file.object(&name, &Shape::cuboid([0.1; 3]));
    let sheet = Sheet::of(&desk(&file), "part.glb --with balloon --size a4");
    assert_eq!(sheet.texts("balloon").last(), Some(&&*name));
    assert!(sheet.bounds("balloon", "").x1 < 200.01);
}

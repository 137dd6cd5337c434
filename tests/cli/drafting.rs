//! Sections, sheets and sizes, read from the JSON.

use kurbo::Rect;

use crate::cli::sheet::{MM, Sheet, around, block, desk, near, tube};
use crate::cli::support::fixture;
use crate::generator::Gltf;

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

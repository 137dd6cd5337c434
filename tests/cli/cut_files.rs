//! DXF: true size, and what CAD programs make of its colours and line types.

use crate::cli::dxf::{assert_near, entities, of};
use crate::cli::support::Desk;
use crate::generator::{Gltf, Rim, Shape};

/// In millimetres: twice as long as wide, from the origin, and with a hole in its middle.
fn plate(length: f32, radius: f32) -> Desk {
    let half = [length / 2.0, length / 4.0];
    let [bottom, top] = [0.0, radius].map(|y| Rim::new(half, 0.0, y, 0.0));
    let [under, over] = [0.0, radius].map(|y| Rim::circle(0.0, y, 0.0));
    let solid = Shape::machined(&[under, bottom, top, over], 1, 4);
    let solid = solid.drilled(&[[0.0, 0.0]], radius, [0.0, radius]);
    let mut file = Gltf::new();
    let placed = solid.moved([half[0], 0.0, -half[1]]);
    file.object("plate", &placed.scaled([0.001; 3]));
    Desk::with(&file)
}

#[test]
fn a_view_along_an_axis_is_whole_and_in_the_models_own_millimetres() {
    for (length, radius) in [(4.0, 0.2), (120.0, 5.0), (3000.0, 1.5), (40_000.0, 100.0)] {
        let desk = plate(length, radius);
        for (flags, scale) in [
            ("--view top", 1.0),
            ("--view top --margin 30mm --with frame", 1.0),
            ("--orbit 0,90 --ortho", 1.0),
            ("--view top --scale 1:2", 0.5),
        ] {
            let all = entities(&desk, &format!("model.glb --layers silhouette {flags}"));
            let [outlines, holes] = ["LWPOLYLINE", "CIRCLE"].map(|it| of(&all, it, "silhouette"));
            assert_eq!([outlines.len(), holes.len()], [1, 1], "{length} {flags}");
            assert_eq!(outlines[0].get("70"), "129", "it is closed");
            let (found, length) = (outlines[0].bounds(), f64::from(length) * scale);
            assert_near(found.origin().to_vec2().length(), 0.0);
            assert_near(found.x1, length);
            assert_near(found.y1, length / 2.0);
            assert_near(holes[0].number("40"), f64::from(radius) * scale);
        }
    }
}

#[test]
fn a_sheet_of_views_and_the_lengths_in_a_style_are_true_too() {
    let desk = plate(120.0, 5.0);
    let all = entities(&desk, "model.glb --views front,top --style drafting");
    let views = of(&all, "LWPOLYLINE", "silhouette");
    assert_eq!(views.len(), 2);
    (views.iter()).for_each(|view| assert_near(view.bounds().width(), 120.0));
    let named = |kind, name| {
        all.iter()
            .find(|it| (it.get("0"), it.get("2")) == (kind, name))
    };
    assert_near(named("LTYPE", "hidden").unwrap().number("49"), 3.0);
    assert_eq!(named("LAYER", "silhouette").unwrap().get("370"), "50");

    let flags = "--view top --section y --hatch-spacing 2mm --hatch-angle 0";
    let all = entities(&desk, &format!("model.glb {flags}"));
    let lines = of(&all, "LINE", "section-hatch");
    assert_near((lines[0].number("20") - lines[1].number("20")).abs(), 2.0);
}

#[test]
fn with_a_size_the_coordinates_are_the_pages() {
    let desk = plate(120.0, 5.0);
    let flags = "model.glb --view top --layers silhouette --size 200x100mm";
    let all = entities(&desk, &format!("{flags} --scale 1:1"));
    let outline = of(&all, "LWPOLYLINE", "silhouette")[0].bounds();
    assert_near(outline.x0, 40.0);
    assert_near(outline.y0, 20.0);
    let line = format!("render {flags} -o a.dxf");
    desk.ok(&line).says(&["fitted to the page"]);
    desk.fails(&format!("{line} --scale 1:1 --margin 25mm"), 1, &["--crop"]);
    desk.fails("render model.glb --scale 1:1 -o a.dxf", 2, &["--ortho"]);
}

#[test]
fn a_parallel_view_that_is_not_at_true_size_says_so() {
    let desk = plate(120.0, 5.0);
    let line = "render model.glb --ortho -o a.dxf --orbit";
    desk.ok(&format!("{line} 0,89"))
        .says(&["fitted", "--scale 1:1"]);
    for rest in ["0,90", "0,89 --scale 1:1"] {
        assert_eq!(desk.ok(&format!("{line} {rest}")).err, "", "{rest}");
    }
}

#[test]
fn no_pale_area_gets_a_colour_that_prints_black() {
    let desk = plate(120.0, 5.0);
    desk.write("pale.toml", "section-fill.color = '#f0f0f0'");
    for (flags, expected) in [
        ("--style drafting", &[][..]),
        ("--style pale.toml", &["254"]),
        ("--style drafting --with shade --sun 0,-50", &["254"]),
    ] {
        let all = entities(&desk, &format!("model.glb --view top --section y {flags}"));
        let layer = all.iter().find(|it| it.get("2") == "section-fill").unwrap();
        let fills = of(&all, "HATCH", "section-fill").into_iter();
        let colors = fills.map(|it| it.all("62").next().unwrap_or(layer.get("62")));
        assert_eq!(colors.collect::<Vec<_>>(), expected, "{flags}");
    }
}

#[test]
fn each_entity_names_its_line_type() {
    let all = entities(&Desk::new(), "still-life.glb --style technical");
    let drawn = || all.iter().filter(|it| !["", "0"].contains(&it.get("8")));
    assert!(drawn().any(|it| it.get("8") == "hidden"));
    for entity in drawn() {
        let is_dashed = entity.get("8") == "hidden";
        assert_eq!(
            entity.get("6"),
            if is_dashed { "hidden" } else { "Continuous" }
        );
    }
}

#[test]
fn nothing_cuts_a_true_size_drawing_short_in_silence() {
    let desk = plate(120.0, 5.0);
    for flags in ["--zoom 1.3", "--shift 0.3,0"] {
        desk.fails(
            &format!("render model.glb --view top {flags} -o a.dxf"),
            2,
            &["--size"],
        );
    }
    let line = "render model.glb --view top --scale 1:1 --size a4 -o a.dxf --shift";
    desk.ok(&format!("{line} 0.1,0"));
    desk.fails(&format!("{line} 0.4,0"), 1, &["--crop"]);
    desk.ok(&format!("{line} 0.4,0 --crop"));
}

#[test]
fn an_unlikely_size_puts_the_unit_in_doubt_unless_that_is_given() {
    let desk = plate(80_000.0, 5000.0);
    for flags in [
        "--view top --format dxf",
        "--views top,front --with dimension",
        "--view top --with dimension",
    ] {
        let line = format!("render model.glb {flags} -o -");
        desk.ok(&line).says(&["80.0 m", "--units"]);
        assert_eq!(desk.ok(&format!("{line} --units m")).err, "");
        assert_eq!(plate(80.0, 5.0).ok(&line).err, "");
    }
    assert_eq!(desk.ok("render model.glb -o -").err, "");
}

#[test]
fn a_cavity_that_is_an_object_of_its_own_stays_hollow() {
    let (mut file, mut cavity) = (Gltf::new(), Shape::cuboid([0.04; 3]));
    cavity.triangles.iter_mut().for_each(|it| it.reverse());
    file.object("outer", &Shape::cuboid([0.1; 3]));
    file.object("inner", &cavity);
    let flags = "model.glb --view front --section z --layers section-fill --background black";
    let all = entities(&Desk::with(&file), flags);
    let hatches = all.iter().filter(|it| it.get("0") == "HATCH");
    assert_eq!(Vec::from_iter(hatches.map(|it| it.get("91"))), ["2"]);
}

//! Where the camera flags put the model on the page.

use crate::cli::support::{Desk, assert_bounds, cube_and_camera};
use crate::generator::{Gltf, Node, Shape};

/// The border that a fitted view leaves on a page of 1000 px.
const BORDER: f64 = 45.0;

fn model(shape: &Shape) -> Desk {
    let mut file = Gltf::new();
    file.object("shape", shape);
    Desk::with(&file)
}

#[test]
fn each_side_shows_its_own_two_axes_the_right_way_round() {
    // A marker in the corner of greatest x, y and z of a box of 4 by 2 by 1.
    let mut file = Gltf::new();
    file.object("box", &Shape::block([0.0; 3], [4.0, 2.0, 1.0]));
    let marker = Shape::polyline(&[[3.8, 1.8, 0.8], [3.9, 1.9, 0.9]]);
    file.object("marker", &marker);
    let desk = Desk::with(&file);
    for (side, aspect, right, high) in [
        ("front", 2.0, true, true),
        ("back", 2.0, false, true),
        ("right", 0.5, false, true),
        ("left", 0.5, true, true),
        ("top", 4.0, true, false),
        ("bottom", 4.0, true, true),
    ] {
        let view = format!("model.glb --size 1000x1000 --view {side}");
        let whole = desk.draw(&view).bounds();
        assert!(
            (whole.width() / whole.height() - aspect).abs() < 1e-3,
            "{side}"
        );
        assert!(
            (whole.size().max_side() - (1000.0 - 2.0 * BORDER)).abs() < 0.1,
            "{side}"
        );
        let marker = desk
            .draw(&format!("{view} --layers loose --see-through box"))
            .bounds()
            .center();
        assert_eq!(
            (marker.x > 500.0, marker.y < 500.0),
            (right, high),
            "{side}"
        );
    }
}

#[test]
fn an_isometric_cube_is_a_regular_hexagon_with_three_spokes() {
    let svg = Desk::new().draw("cube.glb --view iso --size 1000x1000");
    let edge = 500.0 - BORDER;
    let half = edge * 0.75f64.sqrt();
    assert_bounds(&svg, [500.0 - half, BORDER, 500.0 + half, 1000.0 - BORDER]);
    assert!((svg.length() - 9.0 * edge).abs() < 0.5);
}

#[test]
fn a_fitted_view_centres_any_model_and_reaches_the_border() {
    let knot = Shape::knot(1.0, 0.2, 48, 8);
    let needle = Shape::cuboid([0.01, 0.01, 10.0]);
    for shape in [
        knot.clone(),
        knot.clone().scaled([1e-4; 3]),
        knot.clone().scaled([1e5; 3]),
        knot.moved([900.0, -300.0, 40.0]),
        needle,
        Shape::floor(3.0),
    ] {
        let desk = model(&shape);
        for flags in ["", " --orbit -120,-30", " --fov 100", " --ortho"] {
            let drawn = desk
                .draw(&format!("model.glb --exact --size 1000x1000{flags}"))
                .bounds();
            assert!(
                drawn.center().distance((500.0, 500.0).into()) < 0.2,
                "{flags}: {drawn}"
            );
            // A lens this wide looks along a thin thing before that fills it, and the eye stops a
            // quarter of the model's depth short of it. From the default view the needle is 0.75 as
            // wide as deep, and the floor more; the focal length is 500 px / tan 50°, or 419 px.
            // So each spans at least 419 × 0.75 / 1.25 px.
            let is_thin = shape.triangles.len() <= 12;
            let least = if is_thin && flags == " --fov 100" {
                250.0
            } else {
                750.0
            };
            let side = drawn.size().max_side();
            assert!(
                (least..1000.2 - 2.0 * BORDER).contains(&side),
                "{flags}: {drawn}"
            );
        }
    }
}

#[test]
fn a_fitted_view_makes_room_for_the_shadow_within_reason() {
    let desk = Desk::new();
    let view = "cube.glb --size 1000x1000 --ground --sun";
    let shadow = desk
        .draw(&format!("{view} -70,35 --layers shadow"))
        .bounds();
    assert!((shadow.x1 - (1000.0 - BORDER)).abs() < 0.2, "{shadow}");
    let at_sunset = desk
        .draw(&format!("{view} -70,0.5 --layers silhouette"))
        .bounds();
    assert!(at_sunset.width() > 300.0, "{at_sunset}");
}

#[test]
fn the_files_camera_is_letterboxed_and_never_stretched() {
    let desk = Desk::with(&cube_and_camera([0.0; 3]));
    // The near face is 4.5 away, and the 4:3 picture is 300 px high on each of these pages.
    let half = 150.0 / 20f64.to_radians().tan() * 0.5 / 4.5;
    for (width, height) in [(400.0, 300.0), (900.0, 300.0), (400.0, 900.0)] {
        let (x, y) = (width / 2.0, height / 2.0);
        let svg = desk.draw(&format!("model.glb --size {width}x{height}"));
        assert_bounds(&svg, [x - half, y - half, x + half, y + half]);
    }
}

#[test]
fn eye_target_up_and_fov_place_the_camera() {
    let desk = model(&Shape::block([0.0, 0.0, -1.0], [2.0, 1.0, 0.0]));
    let view = "model.glb --size 1000x1000 --eye -1,0,5 --target -1,0,0 --fov 90";
    assert_bounds(
        &desk.draw(&format!("{view} --layers silhouette")),
        [500.0 + 500.0 / 6.0, 400.0, 800.0, 500.0],
    );
    assert_bounds(
        &desk.draw(&format!("{view} --up 0,-1,0")),
        [200.0, 500.0, 500.0 - 500.0 / 6.0, 600.0],
    );
}

#[test]
fn a_camera_answers_to_its_name_and_its_number() {
    let desk = Desk::new();
    let [first, named, numbered] = ["", " --camera above", " --camera 1"]
        .map(|flags| desk.draw(&format!("orrery.glb{flags}")).text);
    assert!(named == numbered && named != first);
}

#[test]
fn a_node_as_the_target_is_in_the_middle_of_the_page() {
    let mut file = cube_and_camera([0.0; 3]);
    let mesh = file.mesh(&Shape::sphere(0.2, 32).moved([1.0, 0.0, 0.0]));
    file.add(Node::new("ball").mesh(mesh).at([1.0, 1.0, 0.0]));
    let svg = Desk::with(&file).draw("model.glb --target ball --only ball --size 400x300");
    assert!(svg.bounds().center().distance((200.0, 150.0).into()) < 0.2);
}

#[test]
fn a_scale_that_is_too_large_gets_the_one_that_would_fit() {
    let desk = Desk::new();
    let view = "render cube.glb --view front --size a4 --scale";
    // A metre into the 190 mm between the margins is 1:5.26.
    let advice = ["does not fit", "--scale 1:5.3 ", "--crop"];
    desk.fails(&format!("{view} 1:2"), 1, &advice);
    desk.fails(&format!("{view} 1:2 --turntable 2"), 1, &[]);
    assert!(!desk.path("cube.svg").exists());
    assert_eq!(desk.ok(&format!("{view} 1:5.3")).err, "");
    // Only what a section leaves has to fit.
    desk.ok(&format!("{view} 1:4 --section x"));
}

#[test]
fn crop_cuts_the_model_off_at_the_margin() {
    let desk = model(&Shape::cuboid([1.0, 0.1, 0.1]));
    desk.write("crop.toml", "crop = true");
    for view in ["--view front", "--views front,top"] {
        let view = format!("model.glb {view} --size 4x8in --margin 1in --scale 1:2 --strict");
        desk.fails(&format!("render {view}"), 1, &["--crop"]);
        for crop in ["--crop", "--style crop.toml"] {
            let drawn = desk.draw(&format!("{view} {crop}")).bounds();
            assert_eq!([drawn.x0, drawn.x1], [96.0, 288.0]);
        }
    }
}

#[test]
fn a_model_that_just_fits_keeps_all_its_outline() {
    let drum = Shape::cylinder(0.0254, 0.01, 24).turned([0.0, 1.0, 0.0], 7.5);
    for (shape, side, length) in [
        (Shape::cuboid([0.0508; 3]), 50.8, 768.0),
        // Its facets fit, and the circle that they stand for just does not.
        (drum, 50.4, 192.0 * std::f64::consts::PI),
    ] {
        let desk = model(&shape);
        for (view, margin) in [("--view", 0.0), ("--view", 5.0), ("--views", 5.0)] {
            let side = side + 2.0 * margin;
            let page = format!("--size {side}x{side}mm --margin {margin}mm");
            let flags = format!("{view} top {page} --scale 1:1 --layers silhouette");
            let drawn = desk.draw(&format!("model.glb {flags}")).length();
            assert!((drawn - length).abs() < 1.5, "{flags}: {drawn}");
        }
    }
}

#[test]
fn a_still_that_looks_between_two_objects_is_an_error_and_one_of_a_shadow_is_not() {
    let pair = [-3.0, 3.0].map(|x| Shape::cuboid([1.0; 3]).moved([x, 0.0, 0.0]));
    let desk = model(&pair[0].clone().join(pair[1].clone()));
    let between = "render model.glb --eye 0,3,4 --fov 20 -o -";
    for flags in ["", " --with frame", " --style toon --ground --sun 0,80"] {
        desk.fails(&format!("{between}{flags}"), 1, &["outside the camera's"]);
    }
    let shadow = desk.ok(&format!("{between} --ground --sun 90,15"));
    assert!(shadow.out.contains("shadow") && shadow.err.is_empty());
    // A wall that fills the view is in it, though it has no line there.
    desk.ok("render model.glb --eye 3,0,1 --target 3,0,0 -o -")
        .says(&["note", "nothing of the selected layers"]);
}

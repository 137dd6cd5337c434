//! Animations, turntables and flights.

use glam::{Quat, Vec3};

use crate::cli::support::{Desk, cube_and_camera};
use crate::generator::{Gltf, Keys, Node, Shape};

/// A cube that slides 8 along x in one second, with no camera.
fn sliding() -> Gltf {
    let mut file = Gltf::new();
    let cube = file.object("cube", &Shape::cuboid([1.0; 3]));
    file.animation(
        "slide",
        1.0,
        &[(cube, Keys::Translation(vec![Vec3::ZERO, Vec3::X * 8.0]))],
    );
    file
}

#[test]
fn frames_drawn_alone_are_the_same_bytes() {
    let desk = Desk::new();
    for (index, flags) in [
        "--turntable 12 --orbit 30,20 --ground --with hatch",
        "--turntable 12 --style sketch",
        "--animate --fps 6 --view iso --ground --with cast",
        "--animate --fps 6 --fly-to above --target moon",
    ]
    .into_iter()
    .enumerate()
    {
        let line = format!("render orrery.glb --size 400x300 {flags} --out-dir");
        desk.ok(&format!("{line} all{index}"));
        desk.ok(&format!("{line} part{index} --frames 7..9"));
        assert_eq!(desk.files(&format!("all{index}")).len(), 12, "{flags}");
        let names = desk.files(&format!("part{index}"));
        assert_eq!(
            names,
            ["orrery-0007.svg", "orrery-0008.svg", "orrery-0009.svg"]
        );
        let read = |folder| {
            names
                .iter()
                .map(|name| desk.read(&format!("{folder}{index}/{name}")))
                .collect::<Vec<_>>()
        };
        let part = read("part");
        assert!(part == read("all") && part[0] != part[1], "{flags}");
    }
}

#[test]
fn an_exact_frame_of_an_animation_is_the_still_at_its_time() {
    let desk = Desk::new();
    desk.ok("render orrery.glb --exact --frames 13 -o a.svg");
    desk.ok("render orrery.glb --exact --frames 2 --fps 4 --time 0.25 -o b%d.svg");
    let still = desk.draw("orrery.glb --exact --time 0.5").text;
    assert!(desk.svg("a-0013.svg").text == still && desk.svg("b2.svg").text == still);
    assert_ne!(desk.draw("orrery.glb").text, still);
}

#[test]
fn an_animated_camera_moves_over_a_still_model() {
    let mut file = Gltf::new();
    file.object("cube", &Shape::cuboid([1.0; 3]));
    let arm = file.add(Node::new("arm"));
    file.add(
        Node::new("camera")
            .under(arm)
            .perspective(40.0)
            .look([0.0, 2.0, 5.0], [0.0; 3]),
    );
    file.animation(
        "swing",
        1.0,
        &[(
            arm,
            Keys::Rotation(vec![Quat::IDENTITY, Quat::from_rotation_y(1.0)]),
        )],
    );
    let desk = Desk::with(&file);
    desk.ok("render model.glb --animate --fps 2");
    let second = desk.svg("model-0002.svg").text;
    assert_eq!(second, desk.draw("model.glb --time 0.5").text);
    assert_ne!(second, desk.svg("model-0001.svg").text);
}

#[test]
fn the_framing_holds_the_whole_motion_and_stays_fixed() {
    let desk = Desk::with(&sliding());
    desk.ok("render model.glb --animate --fps 4 --view front --size 1000x1000 -o f%02d.svg");
    // Four frames span 7 units, between borders of 45 px.
    for frame in 0..4 {
        let drawn = desk.svg(&format!("f{:02}.svg", frame + 1)).bounds();
        let left = 45.0 + 260.0 * f64::from(frame);
        assert!(
            (drawn.x0 - left).abs() < 0.1 && (drawn.width() - 130.0).abs() < 0.1,
            "{drawn}"
        );
    }
    assert!(!desk.path("f05.svg").exists());
}

#[test]
fn the_camera_follows_a_target_node() {
    let desk = Desk::with(&sliding());
    desk.ok("render model.glb --animate --fps 4 --view iso --target cube");
    assert_eq!(
        desk.svg("model-0001.svg").bounds(),
        desk.svg("model-0004.svg").bounds()
    );
}

#[test]
fn a_turntable_goes_once_round_at_one_scale_and_notes_its_sun_once() {
    let mut file = Gltf::new();
    file.object("box", &Shape::cuboid([4.0, 1.0, 2.0]));
    let desk = Desk::with(&file);
    let outcome =
        desk.ok("render model.glb --turntable 4 --view front --size 1000x1000 --with hatch");
    assert_eq!(outcome.err.matches("default sun").count(), 1);
    let widths = [1, 2, 3, 4].map(|frame| {
        desk.svg(&format!("model-000{frame}.svg"))
            .bounds()
            .width()
            .round()
    });
    assert_eq!(widths, [910.0, 455.0, 910.0, 455.0]);
}

#[test]
fn a_flight_runs_straight_from_one_camera_to_the_other() {
    let mut file = cube_and_camera([0.0; 3]);
    file.add(
        Node::new("end")
            .perspective(40.0)
            .look([5.0, 0.0, 0.0], [0.0; 3]),
    );
    let desk = Desk::with(&file);
    desk.ok("render model.glb --fly-to end --duration 1 --fps 3");
    assert_eq!(desk.svg("model-0001.svg").text, desk.draw("model.glb").text);
    assert_eq!(
        desk.svg("model-0003.svg").text,
        desk.draw("model.glb --camera end").text
    );
    let midway = desk.draw("model.glb --eye 2.5,0,2.5 --fov 40").bounds();
    crate::cli::support::assert_bounds(
        &desk.svg("model-0002.svg"),
        [midway.x0, midway.y0, midway.x1, midway.y1],
    );

    desk.ok("render model.glb --fly-to end --out-dir default");
    assert_eq!(desk.files("default").len(), 48);
}

#[test]
fn frames_past_the_end_and_a_missing_animation_are_reported() {
    let desk = Desk::new();
    desk.fails(
        "render cube.glb --animate",
        1,
        &["cube.glb", "no animation"],
    );
    desk.fails("render orrery.glb --frames 49..50", 1, &["1..48"]);
    desk.ok("render orrery.glb --frames 48..60 --out-dir out")
        .says(&["ends at frame 48"]);
    assert_eq!(desk.files("out"), ["orrery-0048.svg"]);
}

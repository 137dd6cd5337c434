//! `--zoom`, `--shift`, `--upright`, and the camera's matrix.

use glam::{DMat4, DVec3};
use kurbo::Point;
use serde_json::Value;

use crate::cli::support::{Desk, assert_bounds};

/// Where the drawing's matrix puts each corner of the cube. Its upright edges join neighbours.
fn corners(desk: &Desk, flags: &str) -> Vec<Point> {
    let json = desk
        .ok(&format!("render cube.glb {flags} --format json -o -"))
        .out;
    let json: Value = serde_json::from_str(&json).unwrap();
    let rows = serde_json::from_value(json["camera"].clone()).unwrap();
    let matrix = DMat4::from_cols_array_2d(&rows).transpose();
    let corner = |k: u8| DVec3::from([2, 1, 4].map(|bit| if k & bit == 0 { -0.5 } else { 0.5 }));
    let placed = (0..8).map(|k| matrix.project_point3(corner(k)));
    let placed: Vec<_> = placed.map(|it| Point::new(it.x, it.y)).collect();
    for stroke in json["strokes"].as_array().unwrap() {
        for point in serde_json::from_value::<Vec<(f64, f64)>>(stroke["points"].clone()).unwrap() {
            assert!(
                placed.iter().any(|it| it.distance(point.into()) < 0.02),
                "{flags}: {point:?}"
            );
        }
    }
    placed
}

#[test]
fn the_matrix_takes_the_files_own_numbers_to_the_page() {
    let desk = Desk::new();
    for flags in [
        "--view iso",
        "--eye 3,-4,2 --units in --up-axis z",
        "--zoom 0.5 --shift 0.1,0.2 --size a4",
    ] {
        assert_eq!(corners(&desk, flags).len(), 8);
    }
    let aimed = corners(
        &desk,
        "--eye 6,-8,4 --target 0.5,0.5,0.5 --units mm --up-axis z",
    );
    assert!(aimed[7].distance((800.0, 600.0).into()) < 1e-6);
}

#[test]
fn zoom_and_shift_come_after_fitting() {
    let (desk, view) = (
        Desk::new(),
        "cube.glb --view front --size 1000x1000 --margin 100",
    );
    assert_bounds(&desk.draw(view), [136.0, 136.0, 864.0, 864.0]);
    assert_bounds(
        &desk.draw(&format!("{view} --zoom 0.5")),
        [318.0, 318.0, 682.0, 682.0],
    );
    assert_bounds(
        &desk.draw(&format!("{view} --zoom 0.5 --shift -0.1,0.2")),
        [218.0, 118.0, 582.0, 482.0],
    );
    desk.fails("render cube.glb --zoom 0", 2, &["--zoom"]);
    desk.fails(
        "render cube.glb --view top --size a4 --scale 1:10 --zoom 2",
        2,
        &["--zoom", "--scale"],
    );
}

#[test]
fn upright_keeps_verticals_vertical_and_the_model_in_its_frame() {
    let desk = Desk::new();
    let leans = |flags| {
        corners(&desk, flags)
            .chunks(2)
            .any(|it| (it[0].x - it[1].x).abs() > 1e-6)
    };
    assert!(leans("--orbit 30,40"));
    for flags in [
        "--orbit 30,40 --upright",
        "--orbit 10,-55 --fov 100 --upright",
        "--eye 3,2,4 --upright",
    ] {
        assert!(!leans(flags), "{flags}");
    }
    let bounds = desk.draw("cube.glb --orbit 30,40 --upright").bounds();
    assert!(
        bounds.center().distance((800.0, 600.0).into()) < 0.1 && (bounds.y0 - 54.0).abs() < 0.1
    );
    let aimed = corners(&desk, "--eye 6,4,8 --target 0.5,0.5,0.5 --upright");
    assert!(aimed[7].distance((800.0, 600.0).into()) < 1e-6);
    desk.fails(
        "render cube.glb --orbit 0,80 --upright",
        1,
        &["--upright", "60 degrees"],
    );
}

#[test]
fn a_cut_target_keeps_its_middle_and_what_is_left_fits() {
    let desk = Desk::new();
    let flags = "--view front --section y --target cube --size 1000x1000 --margin 100";
    let drawn = desk.draw(&format!("cube.glb {flags}"));
    assert_bounds(&drawn, [136.0, 500.0, 864.0, 864.0]);
}

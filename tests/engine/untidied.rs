//! What holds only where nothing is tidied, rounded or glass. By default a crumb goes or stays by the
//! lines round it, and a gap under a pen's width is joined.

use kurbo::Point;

use crate::engine::page::{SCALE, assert_near, assert_same_ink, exact as draw, look_square, sun};
use crate::engine::still_life::still_life;
use crate::generator::{Gltf, Node, Shape};

const TOP: [f32; 3] = [0.0, 9.0, 0.0];

#[test]
fn lit_and_shaded_make_the_whole_and_share_only_shadows() {
    let file = still_life();
    let [all, lit, shaded, split] =
        ["all", "lit", "shaded", "split"].map(|mode| draw(&file, &format!("--lighting {mode}")));
    assert_same_ink(&all, &lit.and(&shaded));
    // A shadow that runs along a line is inked in that line's layer.
    for page in [&lit, &shaded] {
        assert_same_ink(page, &page.and(&all.layer("shadow")));
    }
    let shared = lit.length() + shaded.length() - all.length();
    assert_near(shared, all.layer("shadow").length(), 3.0);
    assert_same_ink(&all.layer("shadow"), &split.layer("shadow"));
    for (page, suffix) in [(&lit, "-lit"), (&shaded, "-shaded")] {
        let half = split.only(|stroke| stroke.layer.ends_with(suffix));
        assert_same_ink(page, &half.and(&draw(&file, "--layers shadow")));
    }
}

#[test]
fn enclosed_shapes_close_under_both_shadings() {
    for flags in [
        "--shading flat",
        "--shading smooth",
        "--lamp 1,3,2",
        "--sun 150,25",
    ] {
        let page = draw(&still_life(), &format!("--lighting enclosed {flags}"));
        assert!(page.length() > 2000.0);
        assert_eq!(page.loose_ends(), [], "{flags}");
    }
}

#[test]
fn silhouette_and_inner_lines_make_the_whole() {
    for groups in ["", "--silhouette scene", "--silhouette-group ball,r*"] {
        let [all, outer, inner] = ["", "--layers silhouette", "--inner-only"]
            .map(|flags| draw(&still_life(), &format!("{groups} {flags}")));
        assert_same_ink(&all, &outer.and(&inner));
        assert_near(outer.length() + inner.length(), all.length(), 3.0);
    }
}

#[test]
fn see_through_things_are_drawn_but_hide_nothing_and_cast_no_shadow() {
    let mut file = Gltf::new();
    let glass = file.glass("glass");
    file.object("floor", &Shape::floor(100.0));
    file.object("tile", &Shape::floor(1.0).moved([0.0, 0.5, 0.0]));
    file.painted_object("lid", &Shape::floor(2.0).moved([0.0, 3.0, 0.0]), glass);
    look_square(&mut file, [0.0, 9.0, 0.0]);
    sun(&mut file, [-1.0, 2.0, 0.0]);
    assert_eq!(
        draw(&file, "--layers border").lengths(),
        [("border", 8.0 * SCALE)].into()
    );
    for name in ["lid", "glass"] {
        let page = draw(
            &file,
            &format!("--layers border,shadow --see-through {name}"),
        );
        assert_eq!(
            page.lengths(),
            [("border", 12.0 * SCALE), ("shadow", 1.5 * SCALE)].into()
        );
    }
}

#[test]
fn wire_thinner_than_a_pixel_hides_a_line_and_casts_a_shadow() {
    let mut file = Gltf::new();
    file.object("floor", &Shape::floor(100.0));
    file.object(
        "line",
        &Shape::polyline(&[[-1.0, 0.5, 0.0], [1.0, 0.5, 0.0]]),
    );
    file.object(
        "wire",
        &Shape::floor(1.0)
            .scaled([0.004, 1.0, 2.0])
            .moved([0.0, 2.0, 0.0]),
    );
    look_square(&mut file, TOP);
    sun(&mut file, [-1.0, 1.0, 0.0]);
    let page = draw(&file, "");
    assert_eq!(page.layer("loose").strokes.len(), 2);
    assert_near(page.layer("loose").length(), 199.6, 0.02);
    assert_near(page.layer("shadow").length(), 400.8, 0.05);
    assert_near(
        page.layer("shadow").distance(Point::new(600.0, 300.0)),
        0.2,
        0.02,
    );
}

#[test]
fn size_and_distance_from_the_origin_change_nothing() {
    let still_life = |scale: f32, offset: f32, floor: f32| {
        let mut file = Gltf::new();
        let root = file.add(Node::new("root").at([offset, 0.0, -offset]));
        let shapes = [
            Shape::floor(floor),
            Shape::block([0.0; 3], [1.0; 3]),
            Shape::sphere(0.7, 12).moved([-0.2, 0.5, 0.4]),
        ];
        for shape in shapes {
            let mesh = file.mesh(&shape.scaled([scale; 3]));
            file.add(Node::new("thing").mesh(mesh).under(root));
        }
        let camera = Node::new("camera")
            .perspective(30.0)
            .lens("znear", f64::from(scale) / 10.0);
        file.add(
            camera
                .look([3.0 * scale, 4.0 * scale, 6.0 * scale], [0.0; 3])
                .under(root),
        );
        sun(&mut file, [-1.0, 1.3, 0.4]);
        draw(&file, "")
    };
    let plain = still_life(1.0, 0.0, 50.0);
    for (scale, offset, floor) in [
        (1e-4, 0.0, 50.0),
        (1e4, 0.0, 50.0),
        (1.0, 5e5, 50.0),
        (1.0, 0.0, 1e5),
    ] {
        assert_same_ink(&plain, &still_life(scale, offset, floor));
    }
}

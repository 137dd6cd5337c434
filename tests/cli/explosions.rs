//! Explosions, balloons and the parts list, read from the JSON.

use crate::cli::sheet::{Sheet, around, block, desk, near, tube, turned};
use crate::generator::{Gltf, Node, Shape};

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

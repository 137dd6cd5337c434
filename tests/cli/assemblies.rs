//! What counts as a part, the order in which parts come off, and rules that move and number them.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use kurbo::Rect;

use crate::cli::sheet::{Sheet, around, near, tube, turned};
use crate::cli::support::{Desk, fixture};
use crate::generator::flat::{extrude, polygon};
use crate::generator::{Gltf, Node, NodeId, Shape};

const TRUE_SIZE: &str = "--view front --size a2 --scale 1:1 --see-through * --style s.toml";

/// Each rule is the name of its objects, and its other keys.
fn ruled(model: Vec<u8>, rules: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    let rule = |(name, keys): &(&str, &str)| format!("[[rule]]\nobjects = '{name}'\n{keys}\n");
    desk.write("model.glb", model);
    desk.write("s.toml", String::from_iter(rules.iter().map(rule)));
    desk
}

fn exploded(desk: &Desk, factor: f64) -> Sheet {
    let flags = format!("{TRUE_SIZE} --with trail --explode {factor}");
    Sheet::of(desk, &format!("model.glb {flags}"))
}

fn place(sheet: &Sheet, part: &str) -> Rect {
    let layers = ["silhouette", "contour", "crease", "border"];
    let lines = layers.map(|it| sheet.strokes(it, part).concat());
    around(lines.concat())
}

/// Of its top, over the bottom of another part.
fn height(sheet: &Sheet, part: &str, base: &str) -> f64 {
    place(sheet, base).y1 - place(sheet, part).y0
}

/// The rows of the parts list.
fn list(desk: &Desk, flags: &str) -> String {
    let sheet = Sheet::of(
        desk,
        &format!("model.glb --style s.toml --size a3 --with balloon{flags}"),
    );
    sheet
        .texts("balloon")
        .join(" ")
        .split_once("PART ")
        .unwrap()
        .1
        .to_owned()
}

fn block(min: [f32; 3], max: [f32; 3]) -> Shape {
    Shape::block(min, max).scaled([0.001; 3])
}

fn add(file: &mut Gltf, parent: NodeId, name: &str, shape: &Shape) {
    let mesh = file.mesh(shape);
    file.add(Node::new(name).mesh(mesh).under(parent));
}

/// A deep cup, 60 mm high, with a floor 4 mm thick.
fn cup() -> Shape {
    let profile = [[0, 0], [30, 0], [30, 60], [26, 60], [26, 4], [0, 4]];
    turned(&profile.map(|it| it.map(|it| it as f32)))
}

#[test]
fn a_move_scales_with_the_explosion_and_later_rules_win() {
    let desk = ruled(
        fixture("bearing"),
        &[
            ("nut", "move = [1, 1, 1]"),
            ("*", "move = [0, 0, 0]"),
            ("nut", "move = [0, 0.04, 0]"),
        ],
    );
    for factor in [0.25, 1.0, 2.0] {
        let sheet = exploded(&desk, factor);
        assert!(near(
            height(&sheet, "nut", "housing"),
            116.0 + 40.0 * factor
        ));
        assert!(near(height(&sheet, "pulley", "housing"), 106.0));
        assert!(near(sheet.bounds("trail", "").height(), 40.0 * factor));
    }
    assert!(list(&desk, " --explode 1").ends_with("7 4 washer 8 4 bolt"));
}

#[test]
fn a_move_is_in_the_files_own_axes_and_numbers() {
    let mut file = Gltf::new();
    file.object("base", &Shape::block([0.0; 3], [50.0, 50.0, 10.0]));
    file.object("cube", &Shape::block([5.0, 5.0, 10.0], [15.0, 15.0, 20.0]));
    let desk = ruled(file.glb(), &[("cube", "move = [7, 0, 30]")]);
    let sheet = Sheet::of(
        &desk,
        &format!("model.glb {TRUE_SIZE} --units mm --up-axis z --explode 1"),
    );
    assert!(near(height(&sheet, "cube", "base"), 50.0));
    assert!(near(
        place(&sheet, "cube").x0 - place(&sheet, "base").x0,
        12.0
    ));
}

#[test]
fn other_parts_follow_a_ruled_one_and_stay_where_a_held_one_shuts_them_in() {
    let sheet = exploded(
        &ruled(fixture("bearing"), &[("pulley", "move = [0.15, 0.1, 0]")]),
        1.0,
    );
    let [pulley, nut] = ["pulley", "nut"].map(|it| place(&sheet, it));
    assert!(near(nut.center().x, pulley.center().x) && nut.y1 < pulley.y0 - 5.0);

    let sheet = exploded(
        &ruled(fixture("bearing"), &[("cover", "move = [0, 0, 0]")]),
        1.0,
    );
    assert!(near(height(&sheet, "shaft", "housing"), 120.0));
    assert!(near(height(&sheet, "bush", "housing"), 48.0));
    assert!(place(&sheet, "pulley").y1 < place(&sheet, "shaft").y0);
}

#[test]
fn the_others_come_off_the_largest_part_wherever_a_rule_moves_that() {
    let usual = exploded(&ruled(fixture("bearing"), &[]), 1.0);
    let from_housing =
        |sheet: &Sheet, part| place(sheet, part).center() - place(sheet, "housing").center();
    for (shift, x, y) in [("[0, -0.1, 0]", 0.0, -100.0), ("[0.1, 0, 0]", -100.0, 0.0)] {
        let rule = ("housing", &*format!("move = {shift}"));
        let desk = ruled(fixture("bearing"), &[rule]);
        let sheet = exploded(&desk, 1.0);
        for part in ["bush", "shaft", "cover", "pulley", "nut"] {
            let off = from_housing(&sheet, part) - from_housing(&usual, part);
            assert!(near(off.hypot(), 0.0), "{shift} {part}");
        }
        let unexploded = desk.ok("render model.glb --style s.toml -o -");
        unexploded.says(&["move does nothing without --explode"]);

        let held = ruled(fixture("bearing"), &[rule, ("nut", "move = [0, 0, 0]")]);
        let off =
            from_housing(&exploded(&held, 1.0), "nut") - from_housing(&exploded(&held, 0.0), "nut");
        assert!(near(off.x, x) && near(off.y, y), "{shift} {off}");
    }
}

#[test]
fn copies_written_in_place_are_one_row_unless_they_differ_in_hand_size_or_holes() {
    let plate = |hole: f32| {
        let outline = [[0.0, 0.0], [60.0, 0.0], [60.0, 40.0], [0.0, 40.0]].map(Vec2::from);
        let hole = polygon(Vec2::new(hole, 10.0), 1.0, 12);
        extrude(&[outline.into(), hole]).scaled([0.001; 3])
    };
    // It has a hand, though a half turn leaves it as it is.
    let twisted = |hand: f32, phase: f32| {
        let at = |u: f32, v: f32| {
            let across = Vec2::from_angle(hand * u + phase) * (v - 0.5);
            across.extend(u) * 0.03
        };
        Shape::sheet(at, [8, 1])
    };
    let parts = [
        ("plate1", plate(10.0)),
        ("plate2", plate(10.0).scaled([-1.0, -1.0, 1.0])),
        ("plate3", plate(10.1)),
        ("plate4", plate(10.0).scaled([1.002; 3])),
        ("plate5", plate(10.0)),
        ("shim", plate(10.0)),
        ("vane1", twisted(1.0, 0.0)),
        ("vane2", twisted(-1.0, 0.0)),
        ("vane3", twisted(1.0, 0.7)),
    ];
    let mut file = Gltf::new();
    for (k, (name, shape)) in parts.into_iter().enumerate() {
        file.object(name, &shape.moved(Vec3::new(0.0, 0.13, 0.01) * k as f32));
    }
    assert_eq!(
        list(&ruled(file.glb(), &[]), ""),
        "1 3 plate 2 1 plate3 3 1 plate4 4 1 shim 5 2 vane 6 1 vane2"
    );
}

#[test]
fn a_rule_on_a_parent_makes_one_part_of_it() {
    let mut file = Gltf::new();
    file.object("base", &block([-60.0, -10.0, -30.0], [60.0, 0.0, 30.0]));
    for x in [-40.0, 20.0] {
        let motor = file.add(Node::new("motor"));
        add(
            &mut file,
            motor,
            "body",
            &block([x, 0.0, 0.0], [x + 20.0, 20.0, 20.0]),
        );
        add(
            &mut file,
            motor,
            "cap",
            &block([x, 20.0, 0.0], [x + 10.0, 25.0, 10.0]),
        );
    }
    let named = ("motor", "label = 'Motor'\nnumber = 1");
    let desk = ruled(file.glb(), &[named]);
    assert_eq!(list(&desk, ""), "1 2 Motor 2 1 base");
    let sheet = exploded(&desk, 1.0);
    assert!(near(height(&sheet, "cap", "body"), 25.0) && height(&sheet, "body", "base") > 35.0);

    let desk = ruled(
        file.glb(),
        &[
            ("motor", "move = [0, 0.03, 0]"),
            named,
            ("cap", "label = 'Cap'"),
        ],
    );
    assert_eq!(list(&desk, ""), "1 2 Motor 2 1 base 3 2 Cap");
    assert!(near(height(&exploded(&desk, 1.0), "cap", "base"), 65.0));
}

#[test]
fn numbers_are_the_same_in_every_picture() {
    let rules = [
        ("bolt*", "number = 2\nlabel = 'M6'"),
        ("nut", "number = 40"),
        ("pin", "number = 3"),
    ];
    let desk = ruled(fixture("bearing"), &rules);
    let all = "1 1 housing 2 4 M6 4 1 bush 5 1 shaft 6 1 cover 7 1 pulley 8 4 washer 40 1 nut";
    assert_eq!(list(&desk, ""), all);
    assert_eq!(
        list(&desk, " --only {cover,nut,bolt?[12]} --explode 1"),
        "2 2 M6 6 1 cover 40 1 nut"
    );
    assert_eq!(
        list(&desk, " --exclude {bolt*,b*sh,s*,c*,n*,w*} --views top,iso"),
        "1 1 housing 7 1 pulley"
    );
    let noted = desk.ok("render model.glb --style s.toml --with balloon -o -");
    noted.says(&["rule 3 of the style, \"pin\" matches no node"]);
}

#[test]
fn two_different_parts_cannot_have_one_number() {
    let line = "render model.glb --style s.toml --with balloon --only housing -o -";
    let desk = ruled(
        fixture("bearing"),
        &[("nut", "number = 5"), ("bush", "number = 5")],
    );
    desk.fails(line, 1, &["number 5", "\"bush\" and \"nut\""]);
    let desk = ruled(
        fixture("bearing"),
        &[
            ("bolt*", "number = 5\nlabel = 'M6'"),
            ("bolt 3", "label = 'M8'"),
        ],
    );
    desk.fails(line, 1, &["number 5", "\"M6\"", "\"M8\""]);
    let rules = [("bolt*", "number = 5"), ("bolt 3", "label = 'M8'")];
    ruled(fixture("bearing"), &rules).fails(line, 1, &["number 5", "\"M8\""]);
}

/// A solid of revolution about y, as a node for each side of its profile, with its own origin.
fn add_faces(file: &mut Gltf, name: &str, profile: &[[f32; 2]], segments: impl Fn(usize) -> u32) {
    for (k, pair) in profile.windows(2).enumerate() {
        let origin = Vec3::splat(0.013 * k as f32);
        let face = Shape::lathe(pair, segments(k)).scaled([0.001; 3]);
        let mesh = file.mesh(&face.moved(-origin));
        file.add(Node::new(&format!("{name} {k}")).mesh(mesh).at(origin));
    }
}

#[test]
fn patches_are_one_part_and_a_bush_that_lies_flush_in_them_is_another() {
    let ring = |inner, outer| {
        [
            [inner, 0.0],
            [outer, 0.0],
            [outer, 10.0],
            [inner, 10.0],
            [inner, 0.0],
        ]
    };
    // Meshed alike, and each face by itself.
    for step in [0, 2] {
        let mut file = Gltf::new();
        add_faces(&mut file, "plate", &ring(10.0, 40.0), |k| {
            48 + step * k as u32
        });
        add_faces(&mut file, "bush", &ring(5.0, 10.0), |k| {
            48 + 3 * step * (k as u32 + 2)
        });
        let desk = ruled(file.glb(), &[]);
        assert_eq!(list(&desk, ""), "1 1 plate 2 1 bush", "{step}");
        let sheet = Sheet::of(
            &desk,
            "model.glb --view front --size a4 --scale 1:1 --explode 1",
        );
        let gap = 0.05 * 80.0_f64.hypot(80.0).hypot(10.0);
        assert!(
            near(sheet.bounds("silhouette", "").height(), 20.0 + gap),
            "{step}"
        );
    }
}

#[test]
fn a_spring_in_lengths_is_one_part_and_pins_end_to_end_are_not() {
    let section = |along: f32, round: f32, radius: f32| {
        let out = Vec3::new((PI * along).cos(), 0.0, -(PI * along).sin());
        out * (12.0 + radius * (TAU * round).cos())
            + Vec3::Y * (4.0 * along + radius * (TAU * round).sin())
    };
    let end = |along| Shape::sheet(|u, v| section(along, u, 1.5 * v), [16, 1]).with_flat_normals();
    let wire = Shape::sheet(|u, v| section(u, v, 1.5), [24, 16]);
    let mut file = Gltf::new();
    let length = file.mesh(&wire.join(end(0.0)).join(end(1.0)).scaled([0.001; 3]));
    for k in 0..6 {
        let node = Node::new(&format!("spring {k}"))
            .mesh(length)
            .at([0.0, 0.004 * k as f32, 0.0]);
        file.add(node.turned(Vec3::Y, 180.0 * k as f32));
    }
    let pin = file.mesh(&tube(0.0, 2.0, [0.0, 30.0]));
    for k in 0..2 {
        file.add(
            Node::new(&format!("pin {k}"))
                .mesh(pin)
                .at([0.0, 0.03 * k as f32, 0.0]),
        );
    }
    assert_eq!(list(&ruled(file.glb(), &[]), ""), "1 1 spring 2 2 pin");
}

#[test]
fn what_lies_in_a_cup_comes_out_after_the_lid_whatever_the_node_tree_says() {
    for is_grouped in [false, true] {
        let mut file = Gltf::new();
        let [root, other] = ["housing", "contents"].map(|it| file.add(Node::new(it)));
        add(&mut file, root, "cup", &cup());
        add(&mut file, root, "lid", &tube(0.0, 30.0, [60.0, 64.0]));
        let (parent, top) = if is_grouped {
            (other, 58.0)
        } else {
            (root, 10.0)
        };
        add(&mut file, parent, "puck", &tube(0.0, 20.0, [4.0, top]));
        let sheet = exploded(&ruled(file.glb(), &[]), 1.0);
        let [cup, puck, lid] = ["cup", "puck", "lid"].map(|it| place(&sheet, it));
        assert!(lid.y1 < puck.y0 && puck.y1 < cup.y0, "{is_grouped}");
    }
}

#[test]
fn a_ring_does_not_leave_over_the_head_of_its_stem() {
    let mut file = Gltf::new();
    file.object(
        "valve",
        &tube(0.0, 18.0, [0.0, 4.0]).join(tube(0.0, 4.0, [4.0, 100.0])),
    );
    file.object("ring", &tube(4.0, 8.0, [80.0, 90.0]));
    // It is pressed on.
    file.object("retainer", &tube(3.0, 14.0, [90.0, 96.0]));
    let sheet = exploded(&ruled(file.glb(), &[]), 1.0);
    let [valve, ring, retainer] = ["valve", "ring", "retainer"].map(|it| place(&sheet, it));
    assert!(retainer.y1 < ring.y0 && ring.y1 < valve.y0);
}

#[test]
fn a_washer_that_is_sunk_into_its_seat_lifts_off_it() {
    let mut file = Gltf::new();
    file.object("seat", &tube(0.0, 40.0, [0.0, 10.0]));
    file.object("washer", &tube(5.0, 15.0, [9.7, 13.0]));
    let sheet = exploded(&ruled(file.glb(), &[]), 1.0);
    let [seat, washer] = ["seat", "washer"].map(|it| place(&sheet, it));
    assert!(washer.y1 < seat.y0 - 5.0 && near(washer.center().x, seat.center().x));
}

#[test]
fn no_part_passes_through_a_ruled_one_that_leaves_it_too_little_room() {
    let desk = ruled(fixture("bearing"), &[("cover", "move = [0, 0.03, 0]")]);
    let sheet = exploded(&desk, 1.0);
    for (part, top) in [("bush", 48.0), ("shaft", 120.0), ("cover", 76.0)] {
        assert!(near(height(&sheet, part, "housing"), top + 30.0), "{part}");
    }
}

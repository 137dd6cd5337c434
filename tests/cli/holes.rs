//! Centre lines, the sizes and places of holes, details and separate sections.

use kurbo::{Affine, Line, ParamCurve, ParamCurveNearest, Point, Rect};
use serde_json::Value;

use crate::cli::sheet::{MM, Sheet, around, point};
use crate::cli::support::{Desk, fixture};
use crate::generator::{Gltf, Node, Rim, Shape};

const SIZED: &str = "--style drafting --with dimension --size a3-landscape";
const PLACES: [[f32; 2]; 3] = [[-30.0, -15.0], [30.0, -15.0], [-30.0, 10.0]];

/// 80 by 50 and 8 thick, with corners of 5.
fn blank() -> Shape {
    let rim = |radius, y| Rim::new([35.0, 20.0], radius, y, 0.0);
    let middle = |y| Rim::circle(0.0, y, 0.0);
    Shape::machined(
        &[middle(0.0), rim(5.0, 0.0), rim(5.0, 8.0), middle(8.0)],
        1,
        8,
    )
}

fn plate() -> Shape {
    (blank().drilled(&PLACES, 3.3, [0.0, 8.0])).drilled(&[[4.0, 0.0]], 11.0, [0.0, 8.0])
}

fn desk(shape: &Shape) -> Desk {
    let desk = Desk::new();
    desk.write("part.stl", shape.binary_stl());
    desk
}

fn sheet(desk: &Desk, flags: &str) -> Sheet {
    Sheet::of(desk, &format!("part.stl --up-axis y {SIZED} {flags}"))
}

fn sorted(mut texts: Vec<&str>) -> String {
    texts.sort_unstable();
    texts.join(" ")
}

fn lines(sheet: &Sheet, layer: &str) -> Vec<Line> {
    let sides = |stroke: &Value| {
        let points = Vec::from_iter(stroke["points"].as_array().unwrap().iter().map(point));
        let count = points.len() - usize::from(stroke["closed"] == false);
        (0..count).map(move |k| Line::new(points[k], points[(k + 1) % points.len()]))
    };
    sheet
        .all("strokes", layer)
        .into_iter()
        .flat_map(sides)
        .collect()
}

fn gap(lines: &[Line], at: Point) -> f64 {
    let squares = lines.iter().map(|it| it.nearest(at, 0.0).distance_sq);
    squares.fold(f64::MAX, f64::min).sqrt()
}

/// No stroke but its own letters comes into the middle of a label, and no two labels are that close.
#[track_caller]
fn assert_legible(sheet: &Sheet) {
    let labels = sheet.all("labels", "dimension");
    for label in &labels {
        let (at, height) = (point(&label["at"]), label["height"].as_f64().unwrap() / MM);
        let half = 0.3 * height * label["text"].as_str().unwrap().chars().count() as f64;
        let to_label = Affine::rotate(label["angle"].as_f64().unwrap().to_radians())
            * Affine::translate(-at.to_vec2());
        let own = Rect::new(-half, -height / 2.0, half, height / 2.0);
        for layer in [
            "silhouette",
            "crease",
            "hidden",
            "centre",
            "frame",
            "cutting-plane",
            "dimension",
        ] {
            // No letter has a line so long.
            let long = lines(sheet, layer)
                .into_iter()
                .filter(|it| layer != "dimension" || it.length() > 1.5 * height);
            let mut points =
                long.flat_map(|it| (0..=200).map(move |k| it.eval(f64::from(k) / 200.0)));
            assert!(
                !points.any(|it| own.contains(to_label * it)),
                "{layer} is on {label}"
            );
        }
        let within = labels.iter().filter(|it| {
            own.inset(height / 2.0)
                .contains(to_label * point(&it["at"]))
        });
        assert_eq!(within.count(), 1, "{label}");
    }
}

#[test]
fn each_size_of_hole_is_noted_once_and_each_hole_placed_however_the_mesh_is_wound() {
    for flipped in [|_| false, |_| true, |k: usize| k.is_multiple_of(3)] {
        let mut part = plate();
        let triangles = part.triangles.iter_mut().enumerate();
        triangles
            .filter(|it| flipped(it.0))
            .for_each(|it| it.1.reverse());
        let sheet = sheet(&desk(&part), "--views front,top,right,iso");
        assert_eq!(
            sorted(sheet.texts("dimension")),
            "0 0 10 15 25 3×Ø6.6 40 44 50 70 8 80 R5 Ø22"
        );
        assert_legible(&sheet);
    }
}

#[test]
fn centre_lines_cross_in_a_dash_at_each_hole_and_run_along_its_axis() {
    let sheet = sheet(&desk(&plate()), "--views front,top --scale 1:1");
    let (top, front, centre) = (
        sheet.view(80.0, 50.0),
        sheet.view(80.0, 8.0),
        lines(&sheet, "centre"),
    );
    for [x, z] in PLACES
        .into_iter()
        .chain([[4.0, 0.0]])
        .map(|it| it.map(f64::from))
    {
        for aside in [(0.5, 0.0), (-0.5, 0.0), (0.0, 0.5), (0.0, -0.5)] {
            assert!(
                gap(&centre, top.center() + (x, z) + aside) < 0.01,
                "{x} {z}"
            );
        }
        for y in [front.y0 - 1.9, front.y1 + 1.9] {
            assert!(
                gap(&centre, Point::new(front.center().x + x, y)) < 0.01,
                "{x}"
            );
        }
    }
    // A corner's radius has no mark, and two holes in line have one axis: three of 12, less two gaps each.
    assert!(gap(&centre, top.center() + (35.0, 20.0)) > 5.0);
    let axes = centre.iter().filter(|it| it.p0.y > top.y1 + 5.0);
    assert!((31.0..32.0).contains(&axes.map(|it| it.length()).sum::<f64>()));
}

#[test]
fn a_leader_ends_on_a_circle_of_the_size_that_it_gives() {
    let sheet = sheet(&desk(&plate()), "--view top --scale 1:1");
    let (middle, strokes) = (
        sheet.view(80.0, 50.0).center(),
        sheet.strokes("dimension", ""),
    );
    for (text, radius, centres) in [("3×Ø6.6", 3.3, &PLACES[..]), ("Ø22", 11.0, &[[4.0, 0.0]])] {
        let labels = sheet.all("labels", "dimension");
        let at = point(&labels.iter().find(|it| it["text"] == text).unwrap()["at"]);
        let is_under = |it: &&Vec<Point>| {
            it.len() == 3 && it[1].midpoint(it[2]).distance(at + (0.0, 2.75)) < 0.01
        };
        let tip = strokes.iter().find(is_under).unwrap()[0];
        let reaches = |&[x, z]: &[f32; 2]| {
            (tip.distance(middle + (x.into(), z.into())) - radius).abs() < 0.01
        };
        assert!(centres.iter().any(reaches), "{text}");
    }
}

#[test]
fn instances_count_and_a_stretched_hole_has_no_diameter() {
    let mut file = Gltf::new();
    let mesh = file.mesh(&plate());
    for (z, scale) in [
        (0.0, [1.0; 3]),
        (60.0, [-1.0, 1.0, 1.0]),
        (140.0, [1.0, 1.0, 1.5]),
    ] {
        file.add(
            Node::new("plate")
                .mesh(mesh)
                .at([0.0, 0.0, z])
                .scaled(scale),
        );
    }
    let sheet = Sheet::of(
        &Desk::with(&file),
        &format!("model.glb --units mm {SIZED} --view top"),
    );
    let mut texts = sheet.texts("dimension");
    texts.retain(|it| it.contains('Ø'));
    assert_eq!(sorted(texts), "2×Ø22 6×Ø6.6");
}

#[test]
fn what_has_no_room_or_no_view_is_left_out_and_counted() {
    let places =
        Vec::from_iter((0..30).map(|k| [2.1 * k as f32 - 31.0, (k % 5) as f32 * 8.0 - 16.0]));
    let desk = desk(&blank().drilled(&places, 1.0, [0.0, 8.0]));
    let sheet = sheet(&desk, "--view top --scale 1:1");
    assert_legible(&sheet);
    // Three overall sizes and notes, two origins, 30 columns and 5 rows.
    let missing = 4 + 2 + 35 - sheet.texts("dimension").len();
    let run = |flags: &str| {
        desk.ok(&format!(
            "render part.stl --up-axis y {SIZED} {flags} -o out.svg"
        ))
    };
    assert!(missing > 5);
    run("--view top --scale 1:1").says(&["sizes left out", &format!(": {missing};")]);
    run("--view front").says(&["not placed", ": 30"]);
    assert!(!run("--view top --scale 3:1").err.contains("note"));
}

#[test]
fn a_detail_shows_its_place_enlarged_within_a_circle() {
    let desk = desk(&plate());
    let sheet = sheet(&desk, "--views front,top --scale 1:1 --detail 30,8,-15,6");
    assert_eq!(sorted(sheet.texts("cutting-plane")), "A A (5:1)");
    let rings = Vec::from_iter(sheet.strokes("cutting-plane", "").into_iter().map(around));
    let ring = |size: f64| {
        *rings
            .iter()
            .find(|it| (it.width() - size).abs() < 0.05)
            .unwrap()
    };
    assert!(
        ring(12.0)
            .center()
            .distance(sheet.view(80.0, 50.0).center() + (30.0, -15.0))
            < 0.05
    );
    assert!(
        sheet
            .view(33.0, 33.0)
            .center()
            .distance(ring(60.0).center())
            < 0.05
    );

    let sheet = self::sheet(
        &desk,
        "--view top --scale 1:1 --detail 40,8,25,8 --with fill",
    );
    let rim = sheet
        .strokes("cutting-plane", "")
        .into_iter()
        .map(around)
        .find(|it| it.width() > 30.0)
        .unwrap();
    let mut inside = sheet.strokes("silhouette", "").concat();
    inside.retain(|&it| rim.inset(3.0).contains(it));
    let farthest = inside
        .iter()
        .map(|it| it.distance(rim.center()))
        .fold(0.0, f64::max);
    assert!((farthest - rim.width() / 2.0).abs() < 0.05);

    desk.fails(
        "render part.stl --views top --detail 0,0,900,5",
        1,
        &["misses the model", "x runs from -40 to 40"],
    );
    desk.fails(
        "render part.stl --views top --detail 0,0,0,0",
        2,
        &["radius above 0"],
    );
    desk.fails(
        "render part.stl --detail 0,0,0,5",
        2,
        &["--views or --view"],
    );
}

#[test]
fn parallel_planes_are_two_sections_and_crossing_ones_on_request() {
    let desk = desk(&plate());
    let cut = |flags: &str| {
        let sheet = sheet(&desk, &format!("--views top --scale 1:1 {flags}"));
        let faces = sheet.strokes("section", "").into_iter().map(around);
        let mut widths = Vec::from_iter(faces.map(|it| (it.width() * 10.0).round() / 10.0));
        widths.sort_by(f64::total_cmp);
        (sorted(sheet.texts("cutting-plane")), widths)
    };
    let two = "A A A-A B B B-B".to_owned();
    assert_eq!(
        cut("--section x=4 --section x=30"),
        (two.clone(), vec![6.7, 14.0, 14.0, 36.7])
    );
    assert_eq!(
        cut("--section x=4 --section z=0 --separate-sections"),
        (two, vec![14.0, 14.0, 25.0, 33.0])
    );
    assert_eq!(cut("--section x=4 --section z=0").0, "A A A-A");
}

#[test]
fn an_assembly_with_everything_stays_legible() {
    let desk = Desk::new();
    desk.write("bearing.glb", fixture("bearing"));
    let more =
        "--section x --section z --separate-sections --detail 0,0.06,0.015,0.012 --with balloon";
    let sheet = Sheet::of(
        &desk,
        &format!("bearing.glb {SIZED} --views front,top {more}"),
    );
    assert!(sheet.texts("dimension").contains(&"4×Ø11"));
    assert_legible(&sheet);
}

#[test]
fn a_slanting_hole_is_marked_at_its_mouth() {
    let part = blank()
        .drilled(&[[0.0, 0.0]], 6.0, [0.0, 8.0])
        .turned([0.0, 0.0, 1.0], 30.0);
    let sheet = sheet(&desk(&part), "--view top --scale 1:1");
    let mouth = sheet.view(80.0 * 0.75_f64.sqrt() + 4.0, 50.0).center() - (2.0, 0.0);
    let cross = around(sheet.strokes("centre", "").concat());
    assert!(cross.center().distance(mouth) < 0.02 && (cross.height() - 16.0).abs() < 0.02);
}

#[test]
fn a_turned_part_is_sized_by_its_own_diameters_however_coarse() {
    // A bush with a groove in its bore, and a neck as wide as the groove.
    let profile = [
        [10.0, 0.0],
        [25.0, 0.0],
        [25.0, 9.0],
        [12.0, 9.0],
        [12.0, 20.0],
        [10.0, 20.0],
        [10.0, 6.0],
        [12.0, 6.0],
        [12.0, 3.0],
        [10.0, 3.0],
        [10.0, 0.0],
    ];
    for sides in [19, 64] {
        let sheet = sheet(&desk(&Shape::lathe(&profile, sides)), "--views front,top");
        assert_eq!(
            sorted(sheet.texts("dimension")),
            "20 Ø20 Ø24 Ø24 Ø50",
            "{sides}"
        );
    }
    let square = Shape::block([-30.0, -5.0, -30.0], [30.0, 0.0, 30.0]);
    let boss = Shape::lathe(&[[0.0, 0.0], [30.0, 0.0], [30.0, 9.0], [0.0, 9.0]], 64);
    let sheet = sheet(&desk(&square.join(boss)), "--views front,top");
    assert_eq!(sorted(sheet.texts("dimension")), "0 0 14 30 30 60 60 Ø60");
}

#[test]
fn the_letters_of_close_sections_and_the_ring_of_a_detail_keep_clear() {
    let flags = "--views front,top --scale 1:1 --section x=0 --section x=10 --detail -52,4,0,13";
    let sheet = sheet(&desk(&plate()), flags);
    assert_legible(&sheet);
    let marks = lines(&sheet, "cutting-plane");
    let long = Vec::from_iter(marks.into_iter().filter(|it| it.length() > 7.0));
    for label in sheet.all("labels", "cutting-plane") {
        assert!(gap(&long, point(&label["at"])) > 2.5, "{label}");
    }
}

#[test]
fn a_lone_section_says_nothing_of_what_it_took_away() {
    let desk = desk(&plate());
    let flags = "--view top --section x=-15";
    assert!(sheet(&desk, flags).texts("dimension").contains(&"2×Ø6.6"));
    let said = desk
        .ok(&format!(
            "render part.stl --up-axis y {SIZED} {flags} -o out.svg"
        ))
        .err;
    assert!(!said.contains("note"), "{said}");
}

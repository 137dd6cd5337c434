//! Files to cut: the allowance for the kerf, and the order of the cuts.

use glam::{Vec2, vec2};
use kurbo::{BezPath, Rect, Shape as _};
use serde_json::Value;

use crate::cli::dxf::{Entity, assert_near, entities, of};
use crate::cli::support::Desk;
use crate::generator::flat::{extrude, polygon};
use crate::generator::{Gltf, Shape};

const PX_PER_MM: f64 = 96.0 / 25.4;
const PAGE: &str = "--scale 1:1 --size 200x200mm";

fn rectangle([x0, y0, x1, y1]: [f32; 4]) -> Vec<Vec2> {
    vec![vec2(x0, y0), vec2(x1, y0), vec2(x1, y1), vec2(x0, y1)]
}

/// Each is an object, in millimetres with z towards the front.
fn desk(parts: &[Shape]) -> Desk {
    let mut file = Gltf::new();
    for (number, part) in parts.iter().enumerate() {
        file.object(&format!("part{number}"), &part.clone().scaled([0.001; 3]));
    }
    Desk::with(&file)
}

/// A frame, a washer in its window, and a part beside it: 100 and 60, 40 and 10, and 20 wide.
fn nested() -> Desk {
    let window = [[0.0, 0.0, 100.0, 100.0], [20.0, 20.0, 80.0, 80.0]].map(rectangle);
    let washer = [20.0, 5.0].map(|radius| polygon(vec2(50.0, 50.0), radius, 48));
    let beside = [rectangle([101.0, 0.0, 121.0, 20.0])];
    desk(&[extrude(&window), extrude(&washer), extrude(&beside)])
}

fn drawn(desk: &Desk, flags: &str) -> Vec<Entity> {
    let mut all = entities(desk, &format!("model.glb --view front {flags}"));
    all.retain(|it| !["", "0"].contains(&it.get("8")));
    all
}

/// In millimetres and in order, the box of each stroke of an SVG or of JSON.
fn boxes(desk: &Desk, flags: &str, format: &str) -> Vec<Rect> {
    let line = format!("render model.glb --view front {PAGE} {flags} --format {format} -o -");
    let text = desk.ok(&line).out;
    let paths = if format == "json" {
        let data: Value = serde_json::from_str(&text).unwrap();
        let path = |stroke: &Value| {
            let points = stroke["points"].as_array().unwrap().iter();
            let points = Vec::from_iter(points.map(|it| format!("{} {}", it[0], it[1])));
            points.join(" ")
        };
        Vec::from_iter(data["strokes"].as_array().unwrap().iter().map(path))
    } else {
        let data = text.split(" d=\"M").skip(1);
        let paths = data.flat_map(|it| it.split('"').next().unwrap().split('M'));
        paths.map(str::to_owned).collect()
    };
    let bounds = |it: &String| BezPath::from_svg(&format!("M{it}")).unwrap().bounding_box();
    Vec::from_iter(
        paths
            .iter()
            .map(|it| bounds(it).scale_from_origin(1.0 / PX_PER_MM)),
    )
}

/// Those of [`nested`], with the part beside the others anywhere.
#[track_caller]
fn assert_inside_first(mut widths: Vec<f64>, kerf: f64) {
    let beside = widths.iter().position(|it| (it - 20.0 - kerf).abs() < 0.01);
    widths.remove(beside.unwrap_or_else(|| panic!("{widths:?}")));
    let expected = [10.0 - kerf, 40.0 + kerf, 60.0 - kerf, 100.0 + kerf];
    let is_near = widths
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 0.02);
    assert!(is_near && widths.len() == 4, "{widths:?}");
}

#[test]
fn each_cut_moves_into_the_waste_and_waits_for_those_inside_it_in_every_format() {
    let desk = nested();
    desk.write("laser.toml", "version = 1\nkerf = '0.4mm'");
    for (flags, kerf) in [
        ("--layers silhouette --kerf 0.4mm", 0.4),
        ("--layers contour,crease --kerf 0.4mm", 0.4),
        ("--style laser.toml --exact", 0.4),
        ("--style plotter --kerf 0.4mm --pen-width 0.3mm", 0.4),
        ("--style plotter", 0.0),
        ("--style plotter --group-by object", 0.0),
        ("--style laser.toml --group-by object --curves", 0.4),
    ] {
        let all = drawn(&desk, flags);
        assert_inside_first(all.iter().map(|it| it.bounds().width()).collect(), kerf);
        for format in ["svg", "json"] {
            let all = boxes(&desk, flags, format);
            assert_inside_first(all.iter().map(Rect::width).collect(), kerf);
        }
    }
    let all = drawn(&desk, "--style laser.toml --kerf 0");
    assert_inside_first(all.iter().map(|it| it.bounds().width()).collect(), 0.0);
}

#[test]
fn circles_arcs_and_corners_stay_what_they_are_and_the_kerf_is_the_outputs() {
    let desk = Desk::new();
    desk.write("panel.stl", include_bytes!("../../fixtures/panel.stl"));
    for (scale, kerf) in [("1:1", 0.3), ("1:2", 0.3), ("1:1", 0.01)] {
        let line = format!("panel.stl --view top --layers silhouette --scale {scale}");
        let [plain, cut] = [0.0, kerf].map(|it| entities(&desk, &format!("{line} --kerf {it}mm")));
        let shapes = |all| {
            let kinds = ["CIRCLE", "LWPOLYLINE"].map(|kind| of(all, kind, "silhouette"));
            let mut shapes = kinds.concat();
            let place = |it: kurbo::Point| [it.x, it.y].map(|mm| (mm + 0.25).floor() as i32);
            shapes.sort_by_key(|it| place(it.bounds().center()));
            shapes
        };
        let (plain, cut) = (shapes(&plain), shapes(&cut));
        assert_eq!([plain.len(), cut.len()], [8; 2]);
        for (plain, cut) in plain.iter().zip(cut) {
            let counts = |it: &Entity| (it.all("10").count(), it.all("42").count());
            assert_eq!((plain.get("0"), counts(plain)), (cut.get("0"), counts(cut)));
            let grown = cut.bounds().height() - plain.bounds().height();
            let is_outline = counts(plain).0 == 8;
            assert!(
                (grown - if is_outline { kerf } else { -kerf }).abs() < 5e-4,
                "{grown}"
            );
            assert_near(cut.bounds().center().distance(plain.bounds().center()), 0.0);
        }
    }
    let flags = format!("panel.stl --view top --layers silhouette {PAGE} --kerf 0.3mm --curves");
    let text = desk.draw(&flags).text;
    let data = text
        .split(" d=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let counts = ['A', 'C'].map(|it| data.matches(it).count());
    assert_eq!(counts, [5 * 4 + 2 * 2 + 4, 0]);
}

#[test]
fn a_pocket_and_what_a_sheet_adds_stay_and_come_before_the_outline() {
    let [outline, pocket] = [[0.0, 0.0, 100.0, 60.0], [20.0, 10.0, 60.0, 50.0]].map(rectangle);
    let floor = extrude(&[outline.clone(), polygon(vec2(40.0, 30.0), 5.0, 48)]);
    let desk = desk(&[floor.join(extrude(&[outline, pocket]).moved([0.0, 0.0, 3.0]))]);
    let flags = "--layers silhouette,contour,crease,dimension,frame";
    let [plain, cut] = ["0", "1mm"].map(|it| drawn(&desk, &format!("{flags} --kerf {it}")));
    let model = |it: &&Entity| !["dimension", "frame"].contains(&it.get("8"));
    for (all, expected) in [(&plain, [10.0, 40.0, 100.0]), (&cut, [9.0, 40.0, 101.0])] {
        let widths = all.iter().filter(model).map(|it| it.bounds().width());
        assert_eq!(Vec::from_iter(widths.map(f64::round)), expected);
    }
    let notes =
        |all: &[Entity]| Vec::from_iter(all.iter().filter(|it| !model(it)).map(Entity::bounds));
    assert!(notes(&plain).len() > 9 && notes(&plain) == notes(&cut));
}

#[test]
fn of_a_sheet_only_the_square_views_are_cuts() {
    let desk = desk(&[Shape::block([0.0; 3], [100.0, 60.0, 5.0])]);
    let widths = |kerf| {
        let flags = format!("model.glb --views front,iso --layers silhouette --kerf {kerf}");
        let all = entities(&desk, &flags);
        let views = of(&all, "LWPOLYLINE", "silhouette").into_iter();
        views.map(|it| it.bounds().width()).sum::<f64>()
    };
    assert_near(widths("1mm") - widths("0"), 1.0);
}

#[test]
fn a_slice_is_cut_round_its_faces() {
    let foot = Shape::block([0.0; 3], [100.0, 60.0, 5.0]);
    let desk = desk(&[foot.join(Shape::block([10.0, 10.0, 5.0], [40.0, 40.0, 20.0]))]);
    let all = drawn(&desk, "--section z=0.01 --layers section --kerf 1mm");
    assert_eq!(all.len(), 1);
    assert_near(all[0].bounds().width(), 31.0);
}

#[test]
fn what_is_narrower_than_the_kerf_is_an_error_that_says_where() {
    let plate = || rectangle([0.0, 0.0, 100.0, 60.0]);
    let mut slotted = plate();
    let slot = [[30.15, 60.0], [30.15, 40.0], [30.0, 40.0], [30.0, 60.0]];
    slotted.splice(3..3, slot.map(Vec2::from));
    let beside = |x: f32| extrude(&[vec![vec2(x, 20.0), vec2(130.0, 0.0), vec2(130.0, 40.0)]]);
    for (parts, phrases) in [
        (
            vec![extrude(&[slotted])],
            ["a slot at x = 0.03007", "0.15mm wide"],
        ),
        (
            vec![extrude(&[plate(), rectangle([10.0, 20.0, 30.0, 20.125])])],
            ["a hole at x = 0.02, y = 0.02006", "0.125mm wide"],
        ),
        (
            vec![extrude(&[plate()]), beside(100.125)],
            ["two parts at x = 0.10006", "0.125mm wide"],
        ),
    ] {
        let (desk, line) = (
            desk(&parts),
            "render model.glb --view front -o a.dxf --kerf",
        );
        desk.fails(&format!("{line} 0.2mm"), 1, &phrases);
        desk.fails(
            &format!("{line} 0.2mm {PAGE}"),
            1,
            &["--kerf 0.2mm", "mm from the page"],
        );
        assert!(!desk.path("a.dxf").exists());
        desk.ok(&format!("{line} 0.125mm"));
    }
    let desk = desk(&[extrude(&[plate()]), beside(90.0).moved([0.0, 0.0, 3.0])]);
    let line = "render model.glb --view front -o a.dxf --kerf 0.2mm";
    desk.fails(line, 1, &["two parts touch", "--silhouette scene"]);
    desk.ok(&format!("{line} --silhouette scene"));
}

#[test]
fn a_kerf_that_cannot_act_says_so() {
    let (desk, line) = (nested(), "render model.glb --view front -o a.svg --kerf");
    let cropped = format!("{line} 0.4mm --scale 1:1 --size 110x200mm --margin 0 --crop");
    desk.ok(&cropped).says(&["only closed cuts", ": 2"]);
    desk.ok(&format!("{line} 0.4mm --inner-only"))
        .says(&["moves nothing"]);
    desk.ok(&format!("{line} 0.4 {PAGE}")).says(&["pixels"]);
    let fitted = "fitted to the page, so --kerf";
    desk.ok(&format!("{line} 0.2mm --size a4")).says(&[fitted]);
    assert!(
        !desk
            .ok(&format!("{line} 0.2mm {PAGE}"))
            .err
            .contains(fitted)
    );
    desk.fails(&format!("{line} 0.001mm"), 2, &["--kerf"]);
    let tight = format!("{line} 0.8mm --scale 1:1 --size 121.4x200mm --margin 0");
    desk.fails(&tight, 1, &["off the page"]);
}

//! Hatching and dots that print darkness, rules, pens, and a hand that holds still.

use glam::Vec3;
use kurbo::Point;

use crate::engine::page::{
    FRAME, Page, SCALE, assert_near, draw, draw_on, exact, look_square, styled, sun,
};
use crate::generator::{Gltf, Node, Shape};

const FRONT: [f32; 3] = [0.0, 0.0, 9.0];

fn scene(shape: &Shape, from: [f32; 3], light: [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    file.object("thing", shape);
    look_square(&mut file, from);
    sun(&mut file, light);
    file
}

fn ball() -> Gltf {
    scene(&Shape::sphere(2.5, 48), FRONT, [-1.0, 0.0, 0.6])
}

/// The area of the dots or of the swelling strokes in each of four upright bands of the ball.
fn ink_by_band(page: &Page) -> [f64; 4] {
    [200.0, 300.0, 400.0, 500.0].map(|left| {
        let band = kurbo::Rect::new(left, 230.0, left + 100.0, 370.0);
        let dots = page
            .layer("dots")
            .only(|it| it.points.len() == 2 && band.contains(it.points[0]));
        let hatch = page.layer("hatch").only(|it| {
            it.points
                .iter()
                .any(|&at| band.inflate(60.0, 60.0).contains(at))
        });
        let probes = (0..900).map(|k| {
            Point::new(
                left + 100.0 * (0.618 * f64::from(k)).fract(),
                230.0 + 140.0 * f64::from(k) / 900.0,
            )
        });
        let covered = probes.filter(|&at| hatch.covers(at)).count() as f64 / 900.0;
        covered
            + dots
                .strokes
                .iter()
                .map(|it| 0.785 * it.width.unwrap().powi(2))
                .sum::<f64>()
                / band.area()
    })
}

#[test]
fn ink_deepens_from_the_light_to_the_shade_in_every_style_and_on_any_threads() {
    for style in [
        "engraving",
        "engraving --hatch slices",
        "engraving --hatch page",
        "stipple",
        "manga",
    ] {
        let flags = format!("--style {style}");
        let page = draw(&ball(), &flags);
        let ink = ink_by_band(&page);
        assert!(
            ink[0] < 0.06 && ink[3] > 0.3 && ink.is_sorted(),
            "{style}: {ink:?}"
        );
        let farthest = page
            .layer("dots")
            .and(&page.layer("hatch"))
            .samples(2.0)
            .map(|it| it.0.distance(FRAME.center()))
            .fold(0.0, f64::max);
        assert!(farthest < 2.5 * SCALE + 2.0, "{style}: {farthest}");
        assert!(page.svg == draw_on(1, &ball(), &flags).svg, "{style}");
    }
}

#[test]
fn exposure_and_the_keys_of_darkness_steer_the_ink() {
    let mut file = scene(&Shape::floor(0.1), FRONT, [-1.0, 0.0, 0.6]);
    let paint = file.material("dark", [40, 40, 40]);
    file.painted_object("ball", &Shape::sphere(2.5, 48), paint);
    let ink = |keys: &str, flags: &str| {
        let page = styled(&file, &format!("base = 'stipple'\n{keys}"), flags);
        ink_by_band(&page).iter().sum::<f64>()
    };
    let usual = ink("", "");
    assert!(ink("", "--exposure 1") < 0.8 * usual && ink("", "--exposure -1") > 1.2 * usual);
    assert_near(
        ink("exposure = 1", ""),
        ink("exposure = -2", "--exposure 1"),
        1e-9,
    );
    assert!(ink("[darkness]\nmaterials = 0", "") < 0.9 * usual);

    let blacks = |keys: &str| {
        let page = styled(&ball(), &format!("base = 'manga'\n{keys}"), "");
        page.layer("dots").only(|it| it.points.len() > 2).area()
    };
    assert!(blacks("") == 0.0 && blacks("[darkness]\nblack = 0.5") > 20_000.0);

    let pit = Shape::lathe(&[[0.0, -0.25], [0.3, -0.25], [0.3, 0.0], [3.0, 0.0]], 32);
    let file = scene(&pit.turned(Vec3::X, 90.0), FRONT, [1.0, 0.0, 0.3]);
    let dots = |keys: &str| {
        let dots = styled(&file, &format!("base = 'stipple'\n{keys}"), "").layer("dots");
        let in_pit = dots
            .only(|it| it.points[0].distance(FRAME.center()) < 28.0)
            .strokes;
        in_pit
            .iter()
            .map(|it| it.width.unwrap().powi(2))
            .sum::<f64>()
    };
    let [with, without] = ["", "[darkness]\ncorners = 0"].map(dots);
    assert!(with > 1.2 * without, "{with} and {without}");
}

#[test]
fn manga_gives_a_flat_face_one_tone_and_a_cast_shadow_solid_black() {
    let mut file = scene(
        &Shape::block([-3.5, -2.5, -1.0], [3.5, 2.5, 0.0]),
        FRONT,
        [-1.0, 0.0, 0.5],
    );
    file.object("peg", &Shape::block([-2.0, -0.5, 0.0], [-1.0, 0.5, 0.75]));
    let marks = draw(&file, "--style manga --exposure -0.5").layer("dots");
    let (dots, blacks) = (
        marks.only(|it| it.points.len() == 2),
        marks.only(|it| it.points.len() > 2),
    );
    let wall = dots
        .only(|it| (it.points[0].y - 300.0).abs() > 55.0)
        .strokes;
    assert!(wall.len() > 1000 && wall.iter().all(|it| it.width == wall[0].width));
    // The shadow is 1.5 by 1, less the rim that lets the peg's own line show.
    assert_near(blacks.area(), 15_000.0, 600.0);
    assert!(blacks.covers(Point::new(375.0, 300.0)));
}

#[test]
fn manga_grades_a_ball_from_bare_paper_to_its_shade() {
    let dots = draw(&ball(), "--style manga").layer("dots");
    let mut row = dots.only(|it| (it.points[0].y - 300.0).abs() < 2.0).strokes;
    row.sort_by(|a, b| a.points[0].x.total_cmp(&b.points[0].x));
    let sizes = Vec::from_iter(row.iter().map(|it| it.width.unwrap()));
    let most = sizes[sizes.len() - 1];
    assert!(sizes.is_sorted() && sizes[0] < 0.3 * most, "{sizes:?}");
    assert!(
        sizes.windows(2).all(|it| it[1] - it[0] < 0.15 * most),
        "{sizes:?}"
    );
}

#[test]
fn manga_blacks_a_whole_hollow_and_leaves_out_dapples() {
    let place = |u: f32, v: f32| {
        let (x, y) = (6.0 * u - 3.0, 4.0 * v - 2.0);
        let bell = |from: f32, width: f32| (-((x - from).hypot(y) / width).powi(2)).exp();
        Vec3::new(
            x,
            y,
            0.06 * bell(1.5, 0.06) - 1.5 * bell(-1.5, 0.55).powi(2) + 0.02 * (x + y).sin(),
        )
    };
    let file = scene(&Shape::sheet(place, [300, 200]), FRONT, [0.0, 1.0, 0.8]);
    let marks = draw(&file, "--style manga --without fold").layer("dots");
    let blacks = marks.only(|it| it.points.len() > 2);
    assert!(
        blacks.covers(Point::new(250.0, 285.0)) && blacks.area() > 3000.0,
        "{}",
        blacks.area()
    );
    let pimple = Point::new(550.0, 300.0);
    assert!(exact(&file, "--layers shade").distance(pimple) < 10.0);
    assert!(marks.distance(pimple) > 50.0);
}

#[test]
fn hatching_has_no_whorl_on_a_ball() {
    let file = scene(&Shape::sphere(2.5, 48), [0.0, 3.0, 9.0], [0.0, -0.3, -1.0]);
    let page = draw(&file, "--layers hatch --hatch form --hatch-spacing 8");
    let inner = Vec::from_iter(
        page.segments()
            .filter(|it| it.p0.distance(FRAME.center()) < 235.0),
    );
    assert!(inner.len() > 100);
    assert!(
        inner
            .iter()
            .map(|it| it.p1 - it.p0)
            .all(|it| it.y.abs() < 2.0 * it.x.abs())
    );
}

#[test]
fn a_ceiling_in_shade_is_not_black() {
    let file = scene(
        &Shape::block([-3.0, 0.0, -3.0], [3.0, 0.2, 3.0]),
        [2.0, -5.0, 9.0],
        [-1.0, 2.0, 1.0],
    );
    let marks = draw(&file, "--style manga").layer("dots");
    assert!(marks.strokes.len() > 1000 && marks.strokes.iter().all(|it| it.points.len() == 2));
}

#[test]
fn on_paper_hatching_has_its_lines_to_the_inch() {
    let wall = scene(
        &Shape::block([-5.0, -4.0, -1.0], [5.0, 4.0, 0.0]),
        FRONT,
        [0.0, 0.0, -1.0],
    );
    let lines = |lpi: f64| {
        let style = format!("base = 'engraving'\n[hatch]\nlpi = {lpi}\nlevels = 1\nswell = false");
        let hatch = styled(&wall, &style, "--size 8x6in --margin 0").layer("hatch");
        hatch.length() / 96.0 / 48.0
    };
    assert_near(lines(30.0), 30.0, 2.0);
    assert_near(lines(60.0), 60.0, 4.0);
}

#[test]
fn hatching_rings_a_column_and_lies_level_on_a_wall_but_along_a_post() {
    let flags = "--layers hatch --hatch form --hatch-spacing 8";
    let column = Shape::cylinder(1.5, 4.0, 48)
        .moved([0.0, -2.0, 0.0])
        .turned(Vec3::Z, 90.0);
    let [wall, post] = [2.0, 0.64].map(|width| Shape::cuboid([width, 4.0, 1.0]));
    let (level, upright) = (kurbo::Vec2::new(1.0, 0.0), kurbo::Vec2::new(0.0, 1.0));
    for (shape, area, way) in [
        (column, 12.0, upright),
        (wall, 8.0, level),
        (post, 2.56, upright),
    ] {
        let page = draw(&scene(&shape, FRONT, [0.0, 0.0, -1.0]), flags);
        assert_near(page.length() * 8.0 / (area * SCALE * SCALE), 1.0, 0.06);
        let sideways: f64 = page
            .segments()
            .map(|it| (it.p1 - it.p0).cross(way).abs())
            .sum();
        assert!(sideways < 0.02 * page.length(), "{sideways}");
    }
}

#[test]
fn form_hatching_ends_where_the_shadow_does() {
    let mut file = scene(&Shape::floor(7.0), [0.0, 9.0, 0.0], [-1.0, 1.0, 0.3]);
    file.object("tile", &Shape::floor(1.5).moved([-1.0, 2.0, 0.0]));
    let (shade, hatch) = (
        exact(&file, "--layers shade"),
        draw(&file, "--layers hatch --hatch form"),
    );
    assert!(hatch.strokes.len() > 20);
    for stroke in &hatch.strokes {
        for end in [stroke.points[0], stroke.points[stroke.points.len() - 1]] {
            assert_near(shade.distance(end), 0.0, 0.3);
        }
    }
}

#[test]
fn slices_stay_on_the_same_planes_as_the_camera_moves() {
    let heights = |shift: f32| {
        let mut file = Gltf::new();
        file.object("wall", &Shape::cuboid([3.0, 3.0, 1.0]));
        file.add(
            Node::new("camera")
                .orthographic(4.0, 3.0)
                .look([0.0, shift, 9.0], [0.0, shift, 0.0]),
        );
        let page = draw(
            &file,
            "--layers hatch --hatch slices --hatch-angle 0 --sun 180,0",
        );
        let mut heights: Vec<f64> = page
            .strokes
            .iter()
            .map(|it| it.points[0].y - f64::from(shift) * SCALE)
            .collect();
        heights.retain(|y| (160.0..440.0).contains(y));
        heights.sort_by(f64::total_cmp);
        heights
    };
    let (before, after) = (heights(0.0), heights(0.137));
    assert!(before.len() > 30 && before.len() == after.len());
    before
        .iter()
        .zip(after)
        .for_each(|(a, b)| assert_near(*a, b, 0.05));
}

#[test]
fn a_plotted_plate_has_one_width_and_nothing_filled() {
    for base in ["engraving", "stipple", "manga"] {
        let page = styled(&ball(), &format!("base = '{base}'\nplotter = true"), "");
        let marks = page.only(|it| it.layer == "hatch" || it.layer == "dots");
        assert!(
            marks.strokes.len() > 50
                && marks
                    .strokes
                    .iter()
                    .all(|it| it.width == marks.strokes[0].width)
        );
        assert!(!page.svg.contains("fill=\"#"), "{base}");
        let side = |left: bool| marks.only(|it| (it.points[0].x < 400.0) == left).length();
        assert!(side(false) > 2.0 * side(true), "{base}");
    }
}

fn two_boxes() -> Gltf {
    let mut file = Gltf::new();
    let brass = file.material("Brass", [200, 160, 60]);
    file.object("Hero", &Shape::cuboid([1.5; 3]).moved([-2.0, 0.0, 0.0]));
    file.painted_object(
        "Extra",
        &Shape::cuboid([1.5; 3]).moved([2.0, 0.0, 0.0]),
        brass,
    );
    look_square(&mut file, [3.0, 4.0, 8.0]);
    file
}

#[test]
fn a_stroke_comes_under_the_rule_of_its_own_material() {
    let toml =
        "lines = { width = 6, weight = 0 }\n[[rule]]\nmaterials = ['Brass']\nlines = { width = 2 }";
    let page = styled(&two_boxes(), toml, "");
    assert!(page.strokes.len() > 3);
    for stroke in &page.strokes {
        let is_brass = stroke.points[0].x > 400.0;
        assert_eq!(stroke.width, Some(if is_brass { 2.0 } else { 6.0 }));
    }
}

#[test]
fn rules_style_what_they_name_and_later_ones_win() {
    let toml = "[[rule]]\nobjects = ['*']\nlines = { width = 2, weight = 0 }\n\
        [[rule]]\nobjects = ['Her*']\nlines = { width = 6 }\nhidden = { show = true }\n\
        [[rule]]\nmaterials = ['Brass', 'Tin']\ncrease = { show = false }";
    let page = styled(&two_boxes(), toml, "");
    for stroke in &page.strokes {
        let is_hero = stroke.points[0].x < 400.0;
        assert_eq!(stroke.width, Some(if is_hero { 6.0 } else { 2.0 }));
        assert!(is_hero || stroke.layer == "silhouette");
    }
    assert_eq!(
        page.lengths().into_keys().collect::<Vec<_>>(),
        ["crease", "hidden", "silhouette"]
    );
    assert_eq!(page.svg.matches("id=\"silhouette\"").count(), 1);
    assert!(
        page.log
            .contains("rule 3 of the style, \"Tin\" matches no material"),
        "{}",
        page.log
    );
}

#[test]
fn layers_that_share_a_pen_are_one_layer() {
    let flags = "--sun -40,50 --ground --with hatch --stats";
    let toml = "base = 'plotter'\n[lines]\npen = 1\n[hatch]\npen = 2";
    let (pens, plain) = (
        styled(&two_boxes(), toml, flags),
        styled(&two_boxes(), "base = 'plotter'", flags),
    );
    assert_eq!(
        pens.lengths().into_keys().collect::<Vec<_>>(),
        ["pen-1", "pen-2"]
    );
    assert_near(pens.length(), plain.length(), 2.0);
    assert!(pens.strokes.len() < plain.strokes.len() && pens.svg.contains("label=\"2 pen-2\""));
    let metres = pens.layer("pen-2").length() / 96.0 * 0.0254;
    assert!(
        pens.log
            .lines()
            .any(|it| it.contains("2 pen-2") && it.contains(&format!("{metres:.2} m drawn"))),
        "{}",
        pens.log
    );
}

#[test]
fn a_pen_draws_close_lines_once_and_crossings_whole() {
    let mut file = Gltf::new();
    for (x, y) in [(0.0, 2.0), (0.012, 1.9), (0.5, 2.0)] {
        file.object("wire", &Shape::polyline(&[[x, -y, 0.0], [x, y, 0.0]]));
    }
    file.object(
        "wire",
        &Shape::polyline(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]),
    );
    look_square(&mut file, FRONT);
    let page = draw(&file, "--pen-width 3px");
    assert_eq!(page.strokes.len(), 3);
    assert_near(page.length(), 10.0 * SCALE, 0.1);
}

#[test]
fn a_wobble_moves_with_its_object_whatever_else_changes() {
    let drawn = |shift: f32, turn: f32| {
        let mut file = Gltf::new();
        let [body, wheel] =
            [[4.0, 2.0, 1.0], [1.0, 1.0, 0.2]].map(|size| file.mesh(&Shape::cuboid(size)));
        file.add(Node::new("body").mesh(body).at([shift, 0.0, 0.0]));
        file.add(
            Node::new("wheel")
                .mesh(wheel)
                .at([1.0, -1.0, 0.7])
                .turned(Vec3::Z, turn),
        );
        look_square(&mut file, FRONT);
        let page = styled(&file, "layers = ['silhouette']\n[lines]\nwobble = 3", "");
        let roof = page
            .samples(2.0)
            .map(|it| it.0 - (f64::from(shift) * SCALE, 0.0));
        (
            roof.filter(|at| at.y < 210.0 && (220.0..580.0).contains(&at.x))
                .collect::<Vec<_>>(),
            page,
        )
    };
    let ((_, still), (roof, _)) = (drawn(0.0, 0.0), drawn(0.37, 25.0));
    assert!(roof.iter().any(|at| (at.y - 200.0).abs() > 1.0));
    roof.into_iter()
        .for_each(|at| assert_near(still.distance(at), 0.0, 0.1));
}

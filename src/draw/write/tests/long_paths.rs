use kurbo::Shape;

use super::*;

/// The paths of the SVG, each of which libxml2 would take.
fn paths(drawing: &Drawing) -> Vec<BezPath> {
    let text = svg(drawing);
    assert!(text.len() > 10_000_000, "{}", text.len());
    let data = attributes(&text, "d");
    let short = data.iter().inspect(|data| assert!(data.len() < 10_000_000));
    short.map(|data| BezPath::from_svg(data).unwrap()).collect()
}

#[test]
fn an_area_with_very_many_holes_is_parted_and_keeps_them() {
    const SIDE: usize = 500;
    let square = |x: f64, y: f64, side: f64| {
        [(x, y), (x + side, y), (x + side, y + side), (x, y + side)].map(Point::from)
    };
    let corner = |k: usize| [k % SIDE, k / SIDE].map(|it| 101.25 + 2.0 * it as f64);
    let mut sieve = area(Layer::Shade, &[]);
    sieve.rings = vec![square(100.0, 100.0, 1002.0).into()];
    let holes = (0..SIDE * SIDE).map(corner);
    (sieve.rings).extend(holes.map(|[x, y]| square(x, y, 1.5).into()));
    let paths = paths(&fill_on("1600x1200", vec![sieve], ""));

    let coats = |x: f64, y: f64| {
        let covers = |path: &&BezPath| path.winding((x, y).into()) % 2 != 0;
        paths.iter().filter(covers).count()
    };
    for [x, y] in (0..SIDE * SIDE).step_by(12_347).map(corner) {
        assert_eq!([coats(x + 0.3, y + 0.3), coats(x - 0.1, y + 0.3)], [0, 1]);
    }
    let filled: f64 = paths.iter().map(|path| path.area().abs()).sum();
    let open = (SIDE * SIDE) as f64 * 1.5 * 1.5;
    assert_near(filled, 1002.0 * 1002.0 - open, 1.0);
}

#[test]
fn a_very_long_stroke_is_parted_and_loses_no_step() {
    let place = |k: u32| {
        let (along, row) = (f64::from(k % 1000), f64::from(k / 1000));
        (101.25 + along, 101.25 + row + f64::from(k % 2) / 2.0)
    };
    let stroke = ring(Layer::Contour, &Vec::from_iter((0..900_000).map(place)));
    let expected = polyline::length(&stroke.points, true);
    let paths = paths(&draw(vec![stroke], ""));
    let drawn: f64 = paths.iter().map(|path| path.perimeter(1e-9)).sum();
    assert_near(drawn, expected, 0.1);
}

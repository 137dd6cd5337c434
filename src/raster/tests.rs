//! Surfaces whose lines are known.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use kurbo::Rect;
use proptest::prelude::*;

use super::buffer::Raster;
use super::grid::Grid;
use super::*;
use crate::base::geom::Point;
use crate::base::geom::lanes::PORTABLE;
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::scene::{Camera, Geometry, Material, Mesh, Object, Part, Scene, View};

const CENTRE: Point = Point::new(500.0, 400.0);
const FOCAL: f64 = 200.0;

/// From 5 units up the z axis, with no perspective.
fn view() -> View {
    let camera = Camera {
        eye: DVec3::Z * 5.0,
        right: DVec3::X,
        up: DVec3::Y,
        back: DVec3::Z,
        perspective: false,
        focal: FOCAL,
        centre: CENTRE,
        frame: Rect::new(0.0, 0.0, 1000.0, 800.0),
        near: 0.1,
        far: f64::INFINITY,
    };
    View {
        camera,
        light: None,
        ground: None,
        tone_sun: None,
    }
}

/// A mesh with no normals over the square from -1 to 1.
fn sheet(columns: u32, rows: u32, place: impl Fn(f32, f32) -> Vec3) -> Geometry {
    let spread = |count: u32| (0..=count).map(move |i| 2.0 * i as f32 / count as f32 - 1.0);
    let corners =
        (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
    let quad = |i: u32| {
        [
            [i, i + 1, i + columns + 2],
            [i, i + columns + 2, i + columns + 1],
        ]
    };
    let square = spread(rows).flat_map(|v| spread(columns).map(move |u| (u, v)));
    Geometry {
        positions: square.map(|(u, v)| place(u, v)).collect(),
        triangles: corners.flat_map(quad).collect(),
        parts: vec![Part {
            first_triangle: 0,
            material: 0,
        }],
        ..Geometry::default()
    }
}

/// The height of a groove, some 6 px wide, at a distance from its floor.
fn furrow(distance: f32) -> f32 {
    -0.01 * (-(distance / 0.01).powi(2)).exp()
}

fn groove() -> Geometry {
    sheet(1000, 2, |x, y| Vec3::new(x, y, furrow(x - 0.25)))
}

fn plane(z: f32) -> Geometry {
    sheet(3, 3, |x, y| Vec3::new(x, y, z))
}

fn cylinder(sides: u32) -> Geometry {
    sheet(sides, 1, |u, y| {
        let angle = (u + 1.0) % 2.0 * TAU / 2.0;
        Vec3::new(0.3 * angle.sin(), y, -0.3 * angle.cos())
    })
}

fn scene(meshes: impl IntoIterator<Item = Geometry>) -> Scene {
    let object = |geometry| Object::new(0, Arc::new(Mesh::new(geometry)), DAffine3::IDENTITY, 0.0);
    Scene {
        objects: meshes.into_iter().map(object).collect(),
        materials: vec![Material::default()],
        ..Scene::default()
    }
}

fn query(view: &View, by_object: bool) -> RasterQuery {
    RasterQuery {
        fold_detail: 1.0,
        tone_detail: 1.0,
        texture_detail: 1.0,
        tone_sun: view.tone_sun,
        is_filled: false,
        by_object,
        by_material: false,
    }
}

fn traced(
    scene: &Scene,
    view: &View,
    layers: &[Layer],
    drawn: &[Stroke],
    by_object: bool,
) -> Vec<Stroke> {
    let query = query(view, by_object);
    let Some(buffer) = Buffer::new(scene, &view.camera, &[]) else {
        return Vec::new();
    };
    let mut finder = Finder::new(&buffer, &query, drawn);
    layers.iter().flat_map(|&it| finder.find(it)).collect()
}

fn trace(scene: &Scene, view: &View, layers: &[Layer], drawn: &[Stroke]) -> Vec<Stroke> {
    traced(scene, view, layers, drawn, false)
}

fn tone(scene: &Scene, view: &View) -> Vec<Stroke> {
    trace(scene, view, &[Layer::Tone], &[])
}

/// Expects one line that runs the height of a sheet, `x` units right of the centre.
#[track_caller]
fn assert_one_upright(strokes: &[Stroke], x: f64, pixels: f64) {
    assert_eq!(strokes.len(), 1);
    let points = &strokes[0].points;
    let stray = points
        .iter()
        .map(|point| (point.x - CENTRE.x - x * FOCAL).abs())
        .fold(0.0, f64::max);
    assert!(stray < pixels, "it strays by {stray} px");
    let length = (points[0].y - points[points.len() - 1].y).abs();
    assert!(length > 0.85 * 2.0 * FOCAL, "it is {length} px long");
}

#[test]
fn groove_gives_one_line_along_its_floor() {
    let strokes = tone(&scene([groove()]), &view());
    assert_one_upright(&strokes, 0.25, 2.0);
    assert_eq!(strokes[0].depths.len(), strokes[0].points.len());
    assert!(
        strokes[0]
            .depths
            .iter()
            .all(|depth| (5.0..5.011).contains(depth))
    );
}

#[test]
fn plane_gives_no_line_however_it_is_turned() {
    for (angle, perspective) in [
        (0.0, false),
        (0.4, true),
        (-0.9, false),
        (1.2, true),
        (3.0, true),
    ] {
        let (mut scene, mut view) = (scene([plane(0.0)]), view());
        scene.objects[0].to_world = DAffine3::from_axis_angle(DVec3::new(0.6, 0.8, 0.0), angle);
        (view.camera.perspective, view.camera.focal) =
            (perspective, if perspective { 1000.0 } else { FOCAL });
        let strokes = trace(&scene, &view, &[Layer::Tone, Layer::Highlight], &[]);
        assert_eq!(strokes.len(), 0, "at {angle}");
    }
}

#[test]
fn cylinder_gleams_where_the_half_vector_says() {
    let mut smooth = cylinder(48);
    smooth.normals = smooth
        .positions
        .iter()
        .map(|p| p.with_y(0.0).normalize())
        .collect();
    let mut flat = Geometry {
        triangles: Vec::new(),
        positions: Vec::new(),
        ..cylinder(48)
    };
    for triangle in &smooth.triangles {
        let [a, b, c] = triangle.map(|corner| smooth.positions[corner as usize]);
        flat.triangles
            .push([0, 1, 2].map(|corner| flat.positions.len() as u32 + corner));
        flat.positions.extend([a, b, c]);
        flat.normals.extend([(b - a).cross(c - a).normalize(); 3]);
    }
    let mut miswound = cylinder(48);
    miswound
        .triangles
        .iter_mut()
        .step_by(3)
        .for_each(|triangle| triangle.swap(0, 1));

    for scene in [smooth, flat, miswound, cylinder(48)].map(|geometry| scene([geometry])) {
        for azimuth in [-1.0_f64, 0.3, 1.4] {
            let view = View {
                tone_sun: Some(DVec3::new(azimuth.sin(), 0.0, azimuth.cos())),
                ..view()
            };
            let strokes = trace(&scene, &view, &[Layer::Highlight], &[]);
            assert_one_upright(&strokes, 0.3 * (azimuth / 2.0).sin(), 0.5);
            assert_eq!(strokes[0].layer, Layer::Highlight);
        }
    }
}

#[test]
fn cylinder_gleams_once_at_any_width_and_a_sphere_has_no_line() {
    let view = View {
        tone_sun: Some(DVec3::X),
        ..view()
    };
    for scale in [0.5, 1.0, 1.3, 1.6, 2.0, 3.0, 5.0] {
        let mut scene = scene([cylinder(64)]);
        scene.objects[0].to_world = DAffine3::from_scale(DVec3::new(scale, 1.0, scale));
        let strokes = trace(&scene, &view, &[Layer::Tone, Layer::Highlight], &[]);
        assert_one_upright(&strokes, 0.3 * scale * 0.5_f64.sqrt(), 2.0);
    }
    for (sides, radius) in [(32, 0.3), (32, 1.8), (64, 1.0)] {
        let sphere = sheet(sides, sides / 2, |u, v| {
            let (around, up) = ((u + 1.0) % 2.0 * TAU / 2.0, v * TAU / 4.0);
            Vec3::new(around.sin() * up.cos(), up.sin(), -around.cos() * up.cos()) * radius
        });
        let strokes = trace(
            &scene([sphere]),
            &self::view(),
            &[Layer::Tone, Layer::Highlight],
            &[],
        );
        assert_eq!(strokes.len(), 0, "{sides} sides, radius {radius}");
    }
}

#[test]
fn ring_is_one_closed_line() {
    let ring = sheet(200, 100, |u, v| {
        let (radius, angle) = (0.5 + v * 0.1, (u + 1.0) % 2.0 * TAU / 2.0);
        Vec3::new(
            radius * angle.cos(),
            radius * angle.sin(),
            furrow(radius - 0.5),
        )
    });
    let strokes = tone(&scene([ring]), &view());
    assert_eq!(strokes.len(), 1);
    assert!(strokes[0].closed);
    assert!(
        strokes[0]
            .points
            .iter()
            .all(|point| (point.distance(CENTRE) - 0.5 * FOCAL).abs() < 2.0)
    );
}

#[test]
fn line_that_repeats_a_geometric_one_is_left_out() {
    let beside = |layer, x| {
        let points = vec![Point::new(x, 0.0), Point::new(x, 800.0)];
        let drawn = Stroke::flat(layer, points);
        trace(&scene([groove()]), &view(), &[Layer::Tone], &[drawn]).len()
    };
    assert_eq!(beside(Layer::Crease, 551.0), 0);
    assert_eq!(beside(Layer::Crease, 570.0), 1);
    assert_eq!(beside(Layer::Hidden, 551.0), 1);
}

#[test]
fn cover_hides_a_groove_unless_it_is_clear_or_clipped() {
    let covered = scene([groove(), plane(1.0)]);
    assert_eq!(tone(&covered, &view()).len(), 0);

    let mut clear = covered.clone();
    clear.objects[1].see_through = true;
    assert_one_upright(&tone(&clear, &view()), 0.25, 2.0);

    let mut glazed = scene([
        groove(),
        Geometry {
            parts: vec![Part {
                first_triangle: 0,
                material: 1,
            }],
            ..plane(1.0)
        },
    ]);
    glazed.materials.push(Material {
        see_through: true,
        ..glazed.materials[0].clone()
    });
    assert_one_upright(&tone(&glazed, &view()), 0.25, 2.0);

    let mut clipped = view();
    clipped.camera.near = 4.5;
    assert_one_upright(&tone(&covered, &clipped), 0.25, 2.0);
    clipped.camera.far = 4.9;
    assert_eq!(tone(&covered, &clipped).len(), 0);
}

#[test]
fn line_ends_where_the_object_does_if_asked() {
    let mut halves = scene([groove(), groove()]);
    halves.objects[0].to_world.translation.y = 1.0;
    halves.objects[1].to_world.translation.y = -1.0;
    let objects = |by_object| {
        let strokes = traced(&halves, &view(), &[Layer::Tone], &[], by_object);
        assert!(
            strokes
                .iter()
                .flat_map(|stroke| &stroke.points)
                .all(|point| (0.0..=800.0).contains(&point.y))
        );
        let mut objects: Vec<_> = strokes.iter().map(|stroke| stroke.object).collect();
        objects.sort_unstable();
        objects
    };
    assert_eq!(objects(false), [None]);
    assert_eq!(objects(true), [Some(0), Some(1)]);
}

#[test]
fn lines_are_the_same_at_any_page_size_and_thread_count() {
    let waves = scene([sheet(150, 150, |x, y| {
        Vec3::new(x, y, 0.04 * (25.0 * x + 3.0 * (4.0 * y).sin()).sin())
    })]);
    let lines = |threads, scale: f64| {
        let mut view = view();
        view.camera.frame = view.camera.frame.scale_from_origin(scale);
        (view.camera.centre, view.camera.focal) =
            ((CENTRE.to_vec2() * scale).to_point(), FOCAL * scale);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let strokes = pool.install(|| {
            trace(
                &waves,
                &view,
                &[Layer::Fold, Layer::Tone, Layer::Highlight],
                &[],
            )
        });
        let shrunk = |stroke: &Stroke| {
            stroke
                .points
                .iter()
                .map(|point| point.to_vec2() / scale)
                .collect::<Vec<_>>()
        };
        strokes.iter().map(shrunk).collect::<Vec<_>>()
    };
    assert!(lines(1, 1.0).len() > 10);
    assert_eq!(lines(1, 1.0), lines(5, 1024.0));
}

/// How far along a ray it meets a triangle (Möller and Trumbore, 1997).
fn hit(from: DVec3, along: DVec3, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let [u, v, t] =
        (glam::DMat3::from_cols(b - a, c - a, -along).inverse() * (from - a)).to_array();
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(t)
}

proptest! {
    #![proptest_config(crate::base::seeded(24))]

    /// The triangles lie all round the eye, so many cross the near plane.
    #[test]
    fn raster_sees_what_rays_do(corners in prop::array::uniform18(prop::array::uniform3(-7.0_f32..7.0)), perspective: bool) {
        let positions = corners.map(Vec3::from);
        let triangles = (0..6).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let scene = scene([Geometry { positions: positions.into(), triangles, ..plane(0.0) }]);
        let camera = Camera { perspective, eye: DVec3::Z * 2.0, near: 0.5, far: 7.0, ..view().camera };
        let grid = Grid::around(&scene.objects, 0, &camera).unwrap();
        let raster = Raster::new(&scene, grid);
        for i in (0..grid.width * grid.height).step_by(997) {
            let at = Vec2::new((i % grid.width) as f32, (i / grid.width) as f32);
            if !grid.holds(at) {
                continue;
            }
            let [from, ahead] = [0.0, 1.0].map(|depth| camera.unproject(grid.on_page(at), depth));
            let hits = positions.as_chunks().0.iter().filter_map(|triangle| hit(from, ahead - from, triangle.map(DVec3::from)));
            let expected = hits.filter(|depth| (camera.near..=camera.far).contains(depth)).reduce(f64::min);
            let found = raster.seen_at(grid.on_page(at)).map(|sample| f64::from(sample.depth));
            prop_assert!((found.unwrap_or(-1.0) - expected.unwrap_or(-1.0)).abs() < 1e-4, "{found:?}, not {expected:?}");
        }
    }
}

proptest! {
    #![proptest_config(crate::base::seeded(6))]

    #[test]
    fn plain_arithmetic_scans_the_same_bits(eye in -0.9..0.9_f64, perspective: bool) {
        let scene = scene([plane(0.0), sheet(300, 300, |x, y| Vec3::new(x, y, (9.0 * x * y).sin()))]);
        let camera = Camera { perspective, eye: DVec3::new(eye, 0.1, 0.8), ..view().camera };
        let grid = Grid::around(&scene.objects, 0, &camera).unwrap();
        let [widest, plain] = [false, true].map(|portable| {
            let pool = rayon::ThreadPoolBuilder::new().start_handler(move |_| PORTABLE.set(portable));
            let raster = pool.build().unwrap().install(|| Raster::new(&scene, grid));
            let samples = (0..grid.width * grid.height).map(|i| raster.sample(i % grid.width, i / grid.width));
            Vec::from_iter(samples.map(|it| it.map(|it| (it.id, it.depth.to_bits()))))
        });
        prop_assert!(widest.iter().flatten().count() > 100_000);
        prop_assert!(widest == plain);
    }

    #[test]
    fn folds_are_the_same_without_the_rest_of_a_floor(aside in -0.7..0.7_f32, turn in 0.0..3.0_f32) {
        let place = |x: f32, y: f32| {
            let at = Vec2::from_angle(turn).rotate(Vec2::new(x, y) / 2.0) + aside;
            at.extend(furrow((x - 0.1 * (3.0 * y).sin()) / 2.0))
        };
        let scene = scene([sheet(300, 40, place), sheet(1, 1, |x, y| Vec3::new(9.0 * x, 9.0 * y, -1.0))]);
        let [whole, part] = [Buffer::new, Buffer::for_folds].map(|new| new(&scene, &view().camera, &[]).unwrap());
        prop_assert!(part.raster.grid.width < whole.raster.grid.width / 2);
        let [whole, part] = [whole, part].map(|buffer| {
            let strokes = Finder::new(&buffer, &query(&view(), false), &[]).find(Layer::Fold);
            Vec::from_iter(strokes.iter().map(|it| Vec::from_iter(it.walk(0.1))))
        });
        prop_assert!(!whole.is_empty() && whole.len() == part.len());
        for (one, other) in [(&whole, &part), (&part, &whole)] {
            let is_inked = |at: &Point| other.iter().flatten().any(|it| it.distance(*at) < 0.25);
            prop_assert!(one.iter().flatten().step_by(20).all(is_inked));
        }
    }
}

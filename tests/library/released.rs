//! A program written against version 0.1.0, which uses each of its public items. It must go on
//! compiling and passing as it stands: add to it, but change nothing.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Mutex;
use std::time::Duration;

use lineart::{
    CameraOptions, Color, Drawing, Entry, Format, ImportError, ImportOptions, Info, Layer, Length,
    LightOptions, LightSource, Lighting, Model, Motion, ObjectInfo, Options, PageOptions, PageSize,
    Pose, RenderError, Renderer, Scene, Selection, Sequence, Shading, Side, SilhouetteOptions,
    StageReport, Style, StyleError, Target, Viewpoint, render,
};

fn open(name: &str) -> Model {
    let mut options = ImportOptions::default();
    (options.asset_root, options.colors) = (Some(PathBuf::from("fixtures")), true);
    Model::open(format!("fixtures/{name}.glb"), &options).unwrap()
}

fn scene(name: &str) -> Scene {
    open(name).scene(&Pose::default()).unwrap()
}

fn parsed<T: FromStr<Err = String>>(text: &str) -> T {
    text.parse().unwrap()
}

/// Compiles only if each type has these traits.
macro_rules! implement {
    ($($kind:ty),+: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: Send + Sync + $($bounds)+>() {}
            $(check::<$kind>();)+
        };
    };
}

implement!(CameraOptions, LightOptions, LightSource, Viewpoint, SilhouetteOptions: Clone + Debug + Default);
implement!(ImportOptions, Pose, Selection, Motion, Options: Clone + Debug + Default);
implement!(Target, StageReport: Clone + Debug);
implement!(Info, ObjectInfo, Entry: Clone + Debug + serde::Serialize);
implement!(PageOptions: Copy + Debug + Default);
implement!(Format, Lighting, Shading: Copy + Debug + Default + Eq);
implement!(Side, Color: Copy + Debug + Eq);
implement!(PageSize: Copy + Debug + PartialEq);
implement!(Length: Copy + Debug + PartialOrd);
implement!(Layer: Copy + Debug + Ord + Hash);
implement!(Layer, Format, Info: Display);
implement!(Style: Clone + Debug + Default + PartialEq);
implement!(Scene: Clone + Default);
implement!(ImportError, StyleError: Clone + Error);
implement!(RenderError: Error + From<ImportError>);
implement!(Model, Drawing, Renderer<'static>, Sequence<'static>: Sized);

#[test]
fn layers_and_formats_keep_their_order_and_names() {
    use Layer::*;
    let layers = [
        (Silhouette, "silhouette"),
        (Contour, "contour"),
        (Border, "border"),
        (Crease, "crease"),
        (Material, "material"),
        (Intersection, "intersection"),
        (Loose, "loose"),
        (LightContour, "light-contour"),
        (Shadow, "shadow"),
        (Hidden, "hidden"),
        (Hatch, "hatch"),
        (Tone, "tone"),
        (Highlight, "highlight"),
        (Shade, "shade"),
        (Cast, "cast"),
        (Fill, "fill"),
    ];
    let all: &'static [Layer] = Layer::ALL;
    assert!(layers.is_sorted());
    for (at, (layer, id)) in layers.into_iter().enumerate() {
        assert_eq!((all[at], layer as usize), (layer, at));
        assert_eq!(
            (layer.id(), &*layer.to_string(), parsed(id)),
            (id, id, layer)
        );
    }
    let formats = [Format::Svg, Format::Png, Format::Pdf, Format::Json];
    assert_eq!(Format::ALL[..4], formats);
    for (format, name) in formats.into_iter().zip(["svg", "png", "pdf", "json"]) {
        assert_eq!(
            (format.extension(), &*format.to_string(), parsed(name)),
            (name, name, format)
        );
    }
}

#[test]
fn a_model_tells_what_it_holds() {
    let (model, mut pose) = (open("orrery"), Pose::default());
    (pose.scene, pose.animation) = (Some("0".to_owned()), Some("orbit".to_owned()));
    pose.time = Some(0.5_f64);
    assert_eq!(model.files().collect::<Vec<PathBuf>>().len(), 0);
    assert_eq!(model.duration(&pose).unwrap(), Some(2.0_f64));
    assert!(model.moves_geometry(&pose).unwrap());
    let scene = model.scene(&pose).unwrap();
    let info: Info = model.info(&scene);
    let (triangles, _lines): (u64, u64) = (info.triangles, info.lines);
    let _: (Option<[[f64; 3]; 2]>, [&Vec<String>; 3]) =
        (info.bounds, [&info.groups, &info.materials, &info.notes]);
    let _: [&Vec<Entry>; 4] = [&info.scenes, &info.cameras, &info.lights, &info.animations];
    assert_eq!(scene.triangles(), triangles as usize);
    let ObjectInfo {
        name,
        instances,
        triangles,
        ..
    } = info.objects[0].clone();
    let _: (String, u64, u64) = (name, instances, triangles);
    let Entry {
        index,
        name,
        kind,
        duration,
        ..
    } = info.cameras[1].clone();
    let entry: (usize, String, Option<&'static str>, Option<f64>) = (index, name, kind, duration);
    assert_eq!((entry.0, &*entry.1, entry.3), (1, "above", None));
}

#[test]
fn styles_are_made_and_changed() {
    assert_eq!(
        Style::NAMES[..5],
        ["ink", "technical", "plotter", "sketch", "toon"]
    );
    let text: &'static str = Style::built_in_toml("toon").unwrap();
    let mut style: Style = Style::built_in("toon").unwrap();
    assert_eq!(Style::from_toml(text).unwrap(), style);
    assert_eq!(Style::from_bytes(text.as_bytes()).unwrap(), style);
    assert!(style.needs_colors(style.layers()));
    style.set_layers([Layer::Contour, Layer::Hatch]);
    assert!(style.layers().eq([Layer::Contour, Layer::Hatch]));
    style.set_line_width(parsed::<Length>("1mm"));
    style.set_color(parsed::<Color>("navy"));
    style.set_background(parsed("#fff"));
    style.set_hatch_spacing(parsed("4"));
    style.set_hatch_angle(30.0_f64);
    style.set_hatch_levels(2_u8);
    assert_eq!(parsed::<Length>("1in").px(), 96.0_f64);
    assert!(parsed::<PageSize>("a4").is_paper());
    assert_eq!(
        Style::from_toml("\nnonsense = 1").unwrap_err().line(),
        2_usize
    );
}

#[test]
fn every_option_can_be_set() {
    use Lighting::*;
    use Side::*;
    let _ = [Front, Back, Left, Right, Top, Bottom, Iso].map(Viewpoint::Side);
    let _ = [
        Viewpoint::Auto,
        Viewpoint::Camera(String::new()),
        Viewpoint::Orbit([0.0_f64; 2]),
        Viewpoint::Eye([0.0_f64; 3]),
    ];
    let _ = [
        LightSource::Auto,
        LightSource::Light(String::new()),
        LightSource::Lamp([0.0_f64; 3]),
    ];
    let _ = (
        [All, Lit, Shaded, Enclosed],
        Shading::Smooth,
        Target::Point([0.0_f64; 3]),
    );

    let mut options = Options::new(Style::default());
    let camera: &mut CameraOptions = &mut options.camera;
    (camera.viewpoint, camera.target) =
        (Viewpoint::Side(Iso), Some(Target::Node("cube".to_owned())));
    (camera.up, camera.fov) = (Some([0.0_f64, 1.0, 0.0]), None::<f64>);
    (camera.orthographic, camera.scale) = (true, Some(0.05_f64));
    let light: &mut LightOptions = &mut options.light;
    (light.source, light.required, light.ground) =
        (LightSource::Sun([-40.0_f64, 50.0]), true, true);
    (light.tone_sun, light.shadow_bias) = (Some([0.0_f64, 45.0]), Some(0.1_f64));
    let outline: &mut SilhouetteOptions = &mut options.silhouette;
    (outline.groups, outline.whole_scene) = (vec![vec!["c*".to_owned()]], true);
    (outline.inner_only, outline.lenient) = (false, false);
    let page: &mut PageOptions = &mut options.page;
    (page.size, page.margin, page.dpi) = (Some(parsed("a5")), Some(parsed("5mm")), Some(30.0_f64));
    (options.style, options.lighting, options.shading) = (Style::default(), Split, Shading::Flat);
    (options.crease_angle, options.group_by_object) = (30.0_f64, true);
    options.format = Format::Json;
    options.check().unwrap();

    let mut selection = Selection::default();
    (selection.only, selection.exclude) = (vec!["cube".to_owned()], vec!["none".to_owned()]);
    (selection.see_through, selection.lenient) = (Vec::<String>::new(), true);
    let drawing: Drawing = render(&selection.apply(scene("cube")).unwrap(), &options).unwrap();
    let notes: &[String] = drawing.notes();
    assert!(!drawing.is_empty() && notes[0].contains("\"none\""));
    let mut bytes = Vec::new();
    let written: std::io::Result<()> = drawing.write(Format::Json, &mut bytes);
    written.unwrap();
    // The format alone asks for each stroke's object and lighting.
    let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    let mut strokes = json["strokes"].as_array().unwrap().iter();
    assert!(strokes.any(|stroke| stroke["object"] == "cube" && stroke["lighting"] == "lit"));
}

#[test]
fn a_renderer_borrows_its_scene_and_names_its_stages() {
    fn listening<'s>(scene: &'s Scene, listener: &'s (dyn Fn(&str) + Sync)) -> Renderer<'s> {
        Renderer::new(scene).on_stage(listener)
    }
    let (scene, heard) = (scene("still-life"), Mutex::new(Vec::new()));
    let listener = |stage: &str| heard.lock().unwrap().push(stage.to_owned());
    let mut options = Options::default();
    options.style.set_layers(Layer::ALL[..16].iter().copied());
    options.page.size = Some(parsed("200x150"));
    let drawing = listening(&scene, &listener).render(&options).unwrap();
    let stages: &[StageReport] = drawing.stages();
    let _: (&'static str, Duration, usize, &'static str) = (
        stages[0].name,
        stages[0].time,
        stages[0].count,
        stages[0].unit,
    );
    let mut later = stages.iter();
    for name in [
        "prepare",
        "edges",
        "intersections",
        "shading",
        "light buffer",
        "shadow cast",
        "camera pass",
        "lighting",
        "silhouette",
        "strokes",
        "hatch",
        "shade",
        "cast",
        "fill",
        "tone",
        "style",
    ] {
        assert!(later.any(|stage| stage.name == name), "{name}");
        assert!(
            heard.lock().unwrap().iter().any(|stage| stage == name),
            "{name}"
        );
    }
}

#[test]
fn a_sequence_draws_its_frames() {
    let (model, pose, selection) = (open("cube"), Pose::default(), Selection::default());
    let (options, mut motion) = (Options::default(), Motion::default());
    (motion.animate, motion.turntable, motion.fly_to) = (false, Some(4_u32), None::<String>);
    (motion.fps, motion.duration) = (12.0_f64, None::<f64>);
    motion.check().unwrap();
    let sequence = Sequence::new(&model, &pose, &selection, &options, &motion).unwrap();
    let frames: RangeInclusive<u32> = sequence.frames();
    let drawn: Vec<(u32, Result<Drawing, RenderError>)> = sequence.draw(3..=9).collect();
    assert_eq!(frames, 1..=4);
    assert!(matches!(drawn[..], [(3, Ok(_)), (4, Ok(_))]));
}

#[test]
fn errors_keep_their_variants() {
    type Edit = fn(&mut Pose, &mut Selection, &mut Options, &mut Motion);
    let cases: [(&str, Edit); 13] = [
        ("options", |_, _, o, _| o.crease_angle = -1.0),
        ("options", |_, _, o, _| o.page.dpi = Some(0.0)),
        ("options", |_, _, o, _| o.camera.up = Some([0.0; 3])),
        ("options", |_, _, _, m| m.fps = 0.0),
        ("options", |_, _, _, m| m.duration = Some(1e9)),
        ("scene", |_, _, _, m| m.fps = 1e9),
        ("scene", |_, _, _, m| m.animate = true),
        ("scene", |_, s, _, _| s.only.push("x".into())),
        ("scene", |_, s, _, _| s.exclude.push("*".into())),
        ("scene", |_, _, o, _| {
            o.camera.viewpoint = Viewpoint::Camera("x".into())
        }),
        ("scene", |_, _, o, _| {
            o.light.source = LightSource::Light("x".into())
        }),
        ("scene", |_, _, o, _| {
            o.camera.target = Some(Target::Node("x".into()))
        }),
        ("import", |p, _, _, _| p.animation = Some("x".into())),
    ];
    let model = open("cube");
    for (expected, edit) in cases {
        let (mut pose, mut selection, mut options, mut motion) = Default::default();
        edit(&mut pose, &mut selection, &mut options, &mut motion);
        let (variant, message): (_, String) =
            match Sequence::new(&model, &pose, &selection, &options, &motion)
                .err()
                .unwrap()
            {
                RenderError::Options(message) => ("options", message),
                RenderError::Scene(message) => ("scene", message),
                RenderError::Import(error) => ("import", ImportError::to_string(&error)),
                other => ("other", other.to_string()),
            };
        assert_eq!(variant, expected, "{message}");
    }
    let empty = render(&Scene::default(), &Options::default());
    assert!(matches!(empty, Err(RenderError::Scene(_))));
}

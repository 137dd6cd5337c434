//! A scene that is kept for many drawings.

use std::collections::BTreeSet;
use std::sync::Mutex;

use lineart::{Format, ImportOptions, Layer, Model, Options, Pose, PreparedScene, Style};

fn still_life() -> PreparedScene {
    let model = Model::open("fixtures/still-life.glb", &ImportOptions::default()).unwrap();
    PreparedScene::new(model.scene(&Pose::default()).unwrap())
}

fn svg(scene: &PreparedScene, options: &Options) -> String {
    let mut bytes = Vec::new();
    scene
        .render(options)
        .unwrap()
        .write(Format::Svg, &mut bytes)
        .unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn threads_share_it() {
    let (scene, options) = (still_life(), Options::default());
    let alone = svg(&still_life(), &options);
    std::thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| assert!(svg(&scene, &options) == alone));
        }
    });
}

#[test]
fn colours_and_widths_move_no_line() {
    let scene = still_life();
    let paths = |look: &str| {
        let toml = format!("layers = ['contour', 'crease', 'shade']\n{look}");
        let svg = svg(&scene, &Options::new(Style::from_toml(&toml).unwrap()));
        let data = svg.split(" d=\"").skip(1);
        // Strokes of one width share a path.
        let strokes = data.flat_map(|rest| rest[..rest.find('"').unwrap()].split('M'));
        BTreeSet::from_iter(strokes.map(|it| it.trim().to_owned()))
    };
    let plain = paths("");
    assert!(plain.len() >= 3);
    assert!(plain == paths("background = 'tan'\nlines = { color = 'red', width = 5 }"));
}

#[test]
fn a_listener_hears_of_each_stage_that_the_drawing_reports() {
    let scene = still_life();
    let (mut options, heard) = (Options::default(), Mutex::new(Vec::new()));
    options
        .style
        .set_layers([Layer::Silhouette, Layer::Shadow, Layer::Fill]);
    options.page.size = Some("200x150".parse().unwrap());
    let listener = |stage: &str| heard.lock().unwrap().push(stage.to_owned());
    let drawing = scene.render_with(&options, &listener).unwrap();
    let (mut later, heard) = (drawing.stages().iter(), heard.into_inner().unwrap());
    for name in [
        "edges",
        "light buffer",
        "camera pass",
        "silhouette",
        "fill",
        "style",
    ] {
        assert!(later.any(|stage| stage.name == name), "{name}");
        assert!(heard.iter().any(|stage| stage == name), "{name}");
    }
}

//! A scene that is kept for many drawings.

use std::sync::Mutex;

use lineart::{ImportOptions, Layer, Model, Options, Pose, PreparedScene};

#[test]
fn a_listener_hears_of_each_stage_that_the_drawing_reports() {
    let model = Model::open("fixtures/still-life.glb", &ImportOptions::default()).unwrap();
    let scene = PreparedScene::new(model.scene(&Pose::default()).unwrap());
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

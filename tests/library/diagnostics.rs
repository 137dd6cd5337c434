//! Errors and notes have a cause, and name options in the caller's words.

use lineart::{Cause, ImportOptions, Model, Options, Pose, Selection, Setting};

#[test]
fn errors_and_notes_have_a_cause_and_no_flag() {
    let model = Model::open("fixtures/cube.glb", &ImportOptions::default()).unwrap();
    let scene = model.scene(&Pose::default()).unwrap();
    let mut options = Options::default();
    options.light.ground = true;
    let drawing = lineart::render(&scene, &options).unwrap();
    let note = &drawing.diagnostics()[0];
    assert_eq!(note.cause(), Cause::Substituted);
    assert!(note.to_string().contains("`LightSource::Sun`"));

    options.camera.fov = Some(200.0);
    let error = options.check().unwrap_err();
    assert_eq!(error.cause(), Cause::Invalid);
    let worded = error.worded(|setting| {
        assert_eq!(setting, Setting::Fov);
        "the lens".to_owned()
    });
    assert_eq!(worded, "the lens must lie between 0 and 180 degrees");

    let mut selection = Selection::default();
    selection.only.push("ball".to_owned());
    let error = selection.apply(scene).err().unwrap();
    assert_eq!(error.cause(), Cause::NoMatch);
    assert!(error.to_string().starts_with("`Selection::only` \"ball\""));
}

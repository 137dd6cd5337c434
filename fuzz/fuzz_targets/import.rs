//! Opens any bytes as a model and poses it. See "Fuzzing" in docs/input.md.

#![no_main]

use std::sync::LazyLock;

use lineart::{ImportOptions, Model, Pose};
use tempfile::TempDir;

/// The model's folder is its asset root, so no input can reach another file.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.path().join("model.glb");
    std::fs::write(&path, bytes).unwrap();
    let mut options = ImportOptions::default();
    options.colors = true;
    let Ok(model) = Model::open(&path, &options) else {
        return;
    };
    for time in [None, Some(0.4)] {
        let mut pose = Pose::default();
        pose.time = time;
        let _ = (model.duration(&pose), model.moves_geometry(&pose));
        match model.scene(&pose) {
            Ok(scene) => {
                let info = model.info(&scene);
                assert!(info.bounds.iter().flatten().flatten().all(|x| x.is_finite()));
                assert!(!info.to_string().contains(|c: char| c.is_control() && c != '\n'));
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control)),
        }
    }
});

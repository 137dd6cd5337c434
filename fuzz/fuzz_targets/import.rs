//! Opens any bytes as a model and poses it. See "Fuzzing" in docs/developing.md.

#![no_main]

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use lineart::{ImportOptions, Model, Pose};
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The model's folder is its asset root, so no input can reach another file.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// XML becomes the model of a 3MF, since a changed archive would only fail its checksum.
fn pack(path: &Path, model: &[u8]) {
    let mut zip = ZipWriter::new(File::create(path).unwrap());
    let root = br#"<Relationship Type="/3dmodel" Target="a"/>"#;
    for (name, bytes) in [("_rels/.rels", &root[..]), ("a", model)] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.path().join("model.glb");
    match bytes.starts_with(b"<") {
        true => pack(&path, bytes),
        false => std::fs::write(&path, bytes).unwrap(),
    }
    let mut options = ImportOptions::default();
    options.colors = true;
    let Ok(mut model) = Model::open(&path, &options) else {
        return;
    };
    if bytes.len() % 2 == 1 {
        model.add(Model::open(&path, &options).unwrap());
    }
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

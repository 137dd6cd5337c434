//! STL and OBJ, as they are really saved.

use std::fs;

use lineart::{
    Diagnostic, Format, ImportOptions, Info, Layer, Model, Options, Pose, Side, Units, UpAxis,
    Viewpoint,
};
use serde_json::Value;

use crate::generator::{Gltf, Rim, Shape};
use crate::import::support::{assert_bounds, assert_refused};

pub const EVERYTHING: &str = "\
# a comment
mtllib paints.mtl
o Sign
v 0 0 0
v 2 0 0
v 2 1 0
v 1 1 0
v 1 2 0
v 0 2 0
vt 0 0
vt 1 0
vt 1 1
vn 0 0 1
g Board
usemtl red paint
s 1
f 3/3/1 4/1/1 5/2/1 6/1/1 1/1/1 2/2/1
g Post
v 0 0 1 1 0 0
v 0 -3 1
usemtl steel
f -2 -1 1
f -2//1 -1//1 2//1
l 1 2 -1
o Stay
l 3 -1
p 1
";

pub type Files<'a> = &'a [(&'a str, &'a [u8])];

pub fn with<T>(
    name: &str,
    bytes: &[u8],
    others: Files,
    then: impl FnOnce(Model) -> T,
) -> Result<T, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in others.iter().chain([&(name, bytes)]) {
        let path = folder.path().join("model").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    Model::open(
        folder.path().join("model").join(name),
        &ImportOptions::default(),
    )
    .map(then)
}

pub fn read_as(name: &str, bytes: &[u8], others: Files) -> Result<Info, Diagnostic> {
    with(name, bytes, others, |model| {
        model.info(&model.scene(&Pose::default()).unwrap())
    })
}

pub fn draw(
    name: &str,
    bytes: &[u8],
    others: Files,
    side: Side,
    layers: &[Layer],
) -> (Value, Vec<String>) {
    let mut options = Options::default();
    options.camera.viewpoint = Viewpoint::Side(side);
    options.style.set_layers(layers.iter().copied());
    let render = |model: Model| lineart::render(&model.scene(&Pose::default()).unwrap(), &options);
    let (drawing, mut json) = (
        with(name, bytes, others, render).unwrap().unwrap(),
        Vec::new(),
    );
    drawing.write(Format::Json, &mut json).unwrap();
    (
        serde_json::from_slice(&json).unwrap(),
        drawing
            .diagnostics()
            .iter()
            .map(ToString::to_string)
            .collect(),
    )
}

/// Of red, green and blue, the one that `fill` shows at each of these shares of a square page.
pub fn hues<const N: usize>(
    name: &str,
    bytes: &[u8],
    others: Files,
    side: Side,
    places: [[f64; 2]; N],
) -> String {
    let mut options = Options::default();
    options.camera.viewpoint = Viewpoint::Side(side);
    options.style.set_layers([Layer::Fill]);
    options.page.size = Some("200x200".parse().unwrap());
    let render = |model: Model| lineart::render(&model.scene(&Pose::default()).unwrap(), &options);
    let (drawing, mut png) = (with(name, bytes, others, render).unwrap(), Vec::new());
    drawing.unwrap().write(Format::Png, &mut png).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(png))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let size = reader.next_frame(&mut pixels).unwrap().color_type.samples();
    String::from_iter(places.map(|place| {
        let [x, y] = place.map(|it| (it * 200.0) as usize);
        let pixel = &pixels[size * (200 * y + x)..][..3];
        let leads = |k: usize| (1..3).all(|by| pixel[k].saturating_sub(pixel[(k + by) % 3]) > 40);
        (0..3)
            .find(|&k| leads(k))
            .map_or('-', |k| ['r', 'g', 'b'][k])
    }))
}

fn points(list: &Value) -> Vec<kurbo::Point> {
    let pairs: Vec<(f64, f64)> = serde_json::from_value(list.clone()).unwrap();
    pairs.into_iter().map(Into::into).collect()
}

/// How long the lines of one layer are.
pub fn length(drawing: &Value, layer: Layer) -> f64 {
    let strokes = drawing["strokes"].as_array().unwrap().iter();
    let each = strokes
        .filter(|it| it["layer"] == layer.id())
        .map(|stroke| {
            let mut points = points(&stroke["points"]);
            points.extend((stroke["closed"] == true).then_some(points[0]));
            points
                .windows(2)
                .map(|it| it[0].distance(it[1]))
                .sum::<f64>()
        });
    each.sum()
}

/// The same text as other systems and editors save it.
pub fn savings(text: &str) -> Vec<Vec<u8>> {
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n\t"),
        text.replace("1 ", "1\t "),
        text.trim_end().to_owned(),
        format!("\u{feff}{text}"),
        format!("\n\n{text}\0\0\0"),
    ];
    let texts = texts.into_iter().map(String::into_bytes);
    texts
        .chain([utf16.flat_map(u16::to_le_bytes).collect()])
        .collect()
}

pub fn summary(name: &str, bytes: &[u8]) -> String {
    read_as(name, bytes, &[]).unwrap().to_string()
}

#[test]
fn stl_reads_the_same_however_it_was_saved() {
    let block = Shape::block([0.0; 3], [12.5, 6.0, 4.0]);
    let (text, binary) = (block.text_stl("part"), block.binary_stl());
    let info = read_as("part.stl", &binary, &[]).unwrap();
    assert_bounds(&info, [0.0; 3], [12.5, 6.0, 4.0]);
    assert_eq!(
        (info.triangles, info.units, info.up_axis),
        (12, Units::Millimetres, UpAxis::Z)
    );

    let mut files = savings(&text);
    let unnamed = block.text_stl("").replace("solid \n", "solid\n");
    let texts = [
        unnamed.to_uppercase(),
        unnamed,
        text.replace('.', ","),
        text.replace("normal 0e0", "normal -nan(ind)"),
        text.replace("end", "end "),
        text.replace("\n  ", " ")
            .replace("loop\n", "loop ")
            .replace("normal 0e0", "normal 1.#QNAN"),
        text.replace('\n', " "),
    ];
    files.extend(texts.map(String::into_bytes));
    for (at, patch) in [(0, &b"solid part\n"[..]), (0, b"{"), (80, &[0; 4])] {
        files.push(binary.clone());
        files.last_mut().unwrap()[at..][..patch.len()].copy_from_slice(patch);
    }
    files.push([&binary[..], b"\r\n"].concat());
    for (index, file) in files.iter().enumerate() {
        assert_eq!(summary("part.STL", file), info.to_string(), "{index}");
    }
    // With no name to go by, as on standard input.
    for padding in [&b""[..], b"\r\n", &[0; 340], &[0x1a; 128]] {
        assert_eq!(
            summary("part", &[&binary, padding].concat()),
            info.to_string()
        );
    }
    assert_refused(read_as("part", &binary[..300], &[]), "claims 12 triangles");
    assert_eq!(summary("part", text.as_bytes()), info.to_string());
}

#[test]
fn each_solid_of_an_stl_is_an_object() {
    let cube = Shape::cuboid([1.0; 3]);
    let text = cube.text_stl("left half") + &cube.moved([3.0, 0.0, 0.0]).text_stl("right");
    let objects = read_as("two.stl", text.as_bytes(), &[]).unwrap().objects;
    assert_eq!([&objects[0].name, &objects[1].name], ["left half", "right"]);
    assert_eq!(
        objects[1].bounds,
        Some([[2.5, -0.5, -0.5], [3.5, 0.5, 0.5]])
    );
}

#[test]
fn obj_reads_the_same_however_it_was_saved() {
    let info = read_as("sign.obj", EVERYTHING.as_bytes(), &[]).unwrap();
    let objects: Vec<_> = info
        .objects
        .iter()
        .map(|it| (&*it.name, it.triangles))
        .collect();
    assert_eq!(objects, [("Board", 4), ("Post", 2), ("Stay", 0)]);
    assert_eq!((&*info.groups, info.lines), (&["Sign".to_owned()][..], 3));
    assert_eq!(info.materials, ["red paint", "steel"]);
    assert_bounds(&info, [0.0, -3.0, 0.0], [2.0, 2.0, 1.0]);
    assert!(info.notes[0].contains("paints.mtl") && info.notes[1].contains("1 point"));

    let mut files = savings(EVERYTHING);
    let edits = [
        ("-2 -1 1", "7 8 1"),
        ("5/2/1 ", "5/2/1 \\\n"),
        ("v 2 1 0", "v 2,0 +1.0 0e0 1 # why"),
        ("vt 0 0", "vt 0"),
    ];
    files.extend(edits.map(|(old, new)| EVERYTHING.replace(old, new).into_bytes()));
    for (index, file) in files.iter().enumerate() {
        assert_eq!(summary("sign.txt", file), info.to_string(), "{index}");
    }
}

#[test]
fn a_concave_face_keeps_its_outline_from_whichever_corner_it_starts() {
    let corners = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n";
    for start in 0..6 {
        let face: String = (0..6)
            .map(|k| format!(" {}", (start + k) % 6 + 1))
            .collect();
        let file = format!("{corners}f{face}");
        let (drawing, _) = draw(
            "l.obj",
            file.as_bytes(),
            &[],
            Side::Front,
            &[Layer::Silhouette],
        );
        let unit = drawing["camera"][0][0].as_f64().unwrap();
        assert!(
            (length(&drawing, Layer::Silhouette) / unit - 8.0).abs() < 1e-3,
            "{start}"
        );
    }
}

#[test]
fn damaged_files_are_refused_by_their_cause() {
    let cube = Shape::cuboid([1.0; 3]);
    let (text, binary) = (cube.text_stl("cube"), cube.binary_stl());
    let stl = |bytes: &[u8], cause| assert_refused(read_as("a.stl", bytes, &[]), cause);
    stl(&binary[..300], "claims 12 triangles and holds 4");
    stl(
        &[&binary[..80], &[255; 4], &binary[84..]].concat(),
        "claims 4294967295",
    );
    stl(&text.as_bytes()[..text.len() - 14], "truncated");
    stl(text.replacen("e-1", "x", 1).as_bytes(), "facet at line 2");
    stl(
        text.replacen("endloop", "", 1).as_bytes(),
        "facet at line 2",
    );
    stl(b"", "empty");
    stl(b"<html>", "HTML");
    stl(
        b"version https://git-lfs.github.com/spec/v1\n",
        "git lfs pull",
    );
    let obj = |end: &str, cause| {
        assert_refused(
            read_as("a.obj", format!("v 0 0 0\nv 1 0 0\n{end}").as_bytes(), &[]),
            cause,
        );
    };
    obj("v 0 1", "line 3, \"v 0 1\", should have three numbers");
    obj("f 1 2 x", "line 3");
    obj("vn 0 0 1\nf 1//1 2//2 1//1", "line 4 has a normal");
    for face in ["f 1 2 3", "f 0 1 2", "f -3 1 2"] {
        obj(face, "a vertex that the file has not given");
    }
    obj(&format!("f{}", " 1 2".repeat(40_000)), "the limit is 65536");
}

#[test]
fn materials_give_colours_and_images_from_below_the_asset_root() {
    let png = crate::generator::png(16, |_, y| if y < 8 { [0, 0, 255] } else { [0, 255, 0] });
    let model =
        b"mtllib my paints.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt .5 .75\nusemtl a\nf 1/1 2/1 3/1";
    let strongest = |library: &str| {
        let (png, library) = (&png[..], format!("newmtl a\r\n{library}"));
        let others = [
            ("my paints.mtl", library.as_bytes()),
            ("two rows.png", png),
            ("../out.png", png),
        ];
        let (drawing, notes) = draw("a.obj", model, &others, Side::Front, &[Layer::Fill]);
        let hex = drawing["areas"][0]["color"].as_str().unwrap().to_owned();
        (
            (0..3).max_by_key(|k| &hex[1 + 2 * k..][..2]).unwrap(),
            notes.concat(),
        )
    };
    assert_eq!(strongest("Ks 0.5\nKd 0.8 0.1 0.1").0, 0);
    assert_eq!(strongest("Kd 1 0 0\nmap_Kd -bm 1 two rows.png\nd 1").0, 2);
    assert_eq!(strongest("map_Kd -o 0 -0.5 C:\\work\\Two Rows.png").0, 1);
    assert!(strongest("map_Kd ../out.png").1.contains("lies outside"));
    assert!(strongest("Kd red").1.contains("line 2"));
}

#[test]
fn every_file_that_a_library_names_is_listed_whether_it_is_used_or_not() {
    let statements = ["map_Ks", "map_Bump -bm 2", "bump", "refl -type sphere"];
    let images = ["0.png", "1.png", "2.png", "3.png"];
    let each = statements.iter().zip(images);
    let maps: String = each.map(|(it, image)| format!("{it} {image}\n")).collect();
    let library = format!("newmtl unused\n{maps}");
    let mut others = images.map(|it| (it, &b""[..])).to_vec();
    others.push(("paints.mtl", library.as_bytes()));
    let names =
        |model: Model| Vec::from_iter(model.files().map(|it| it.file_name().unwrap().to_owned()));
    let found = with("a.obj", EVERYTHING.as_bytes(), &others, names).unwrap();
    assert_eq!(found, ["paints.mtl", "0.png", "1.png", "2.png", "3.png"]);
}

#[test]
fn without_normals_a_part_gets_the_lines_that_its_true_normals_give() {
    // A fillet, a rounded edge, and a chamfer of 20°.
    let profile = [
        Rim::circle(0.0, 0.0, 0.0),
        Rim::new([1.2, 0.6], 0.4, 0.0, 0.0),
        Rim::new([1.2, 0.6], 0.4, 0.45, 0.1),
        Rim::circle(0.66, 0.45, 0.13),
        Rim::circle(0.66, 1.2, 0.0),
        Rim::circle(0.45, 1.2, 0.0),
        Rim::circle(0.32, 1.153, 0.0),
        Rim::circle(0.32, 0.6, 0.0),
        Rim::circle(0.0, 0.6, 0.0),
    ];
    let (part, mut gltf) = (Shape::machined(&profile, 4, 6), Gltf::new());
    gltf.object("part", &part);
    let turned = part
        .clone()
        .transformed(glam::Affine3A::from_mat3(glam::Mat3::from_cols(
            glam::Vec3::X,
            glam::Vec3::Z,
            glam::Vec3::NEG_Y,
        )));
    for layer in [Layer::Bevel, Layer::Tangent] {
        let layers = [Layer::Contour, Layer::Crease, layer];
        let (truth, _) = draw("a.glb", &gltf.glb(), &[], Side::Iso, &layers);
        for (name, file) in [
            ("a.stl", turned.binary_stl()),
            ("a.obj", part.obj("part").into()),
        ] {
            let (found, _) = draw(name, &file, &[], Side::Iso, &layers);
            for layer in layers {
                let ratio = length(&found, layer) / length(&truth, layer);
                assert!((ratio - 1.0).abs() < 0.02, "{name}, {layer}: {ratio}");
            }
        }
    }
}

#[test]
fn a_smooth_shape_gets_no_line_inside_its_outline() {
    let mut scan = Shape::torus(1.0, 0.4, 150, 60);
    for (index, position) in (0_u32..).zip(&mut scan.positions) {
        *position *=
            1.0 + (index.wrapping_mul(index).wrapping_mul(2_654_435_761) >> 22) as f32 * 2e-6;
    }
    for shape in [
        scan,
        Shape::sphere(1.0, 14),
        Shape::torus(1.0, 0.4, 20, 12),
        Shape::knot(1.0, 0.1, 240, 32),
    ] {
        let layers = [Layer::Contour, Layer::Crease, Layer::Tangent];
        let (drawing, _) = draw("a.stl", &shape.binary_stl(), &[], Side::Iso, &layers);
        assert_eq!(
            layers.map(|it| length(&drawing, it) > 0.0),
            [true, false, false],
            "{} triangles",
            shape.triangles.len()
        );
    }
}

#[test]
fn thirty_two_sides_make_a_cylinder_and_twelve_wide_ones_stay_flats() {
    for (sides, least) in [(32, 0.9995), (12, (std::f64::consts::PI / 12.0).cos())] {
        let file = Shape::cylinder(1.0, 1.0, sides).obj("drum");
        let (drawing, _) = draw(
            "a.obj",
            file.as_bytes(),
            &[],
            Side::Top,
            &[Layer::Silhouette],
        );
        let (outline, unit) = (
            points(&drawing["strokes"][0]["points"]),
            drawing["camera"][0][0].as_f64().unwrap(),
        );
        let reach = |step: &[kurbo::Point]| {
            step[0].midpoint(step[1]).distance((800.0, 600.0).into()) / unit
        };
        let nearest = outline.windows(2).map(reach).fold(1.0, f64::min);
        assert!((nearest - least).abs() < 0.002, "{sides}: {nearest}");
    }
}

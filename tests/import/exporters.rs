//! OBJ and MTL in the ways of the programs that export them.

use lineart::{ImportOptions, Layer, Model, Pose, Selection, Side, Units, UpAxis};
use serde_json::Value;

use crate::generator;
use crate::import::plain::{Files, draw, length, read_as, with};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
/// Two units each way, with a wire of three behind it.
const CARD: &str = "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv -1.5 0 -1\nv 1.5 0 -1\n\
    vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\no wire\nl 5 6\n";

/// `paint` is given the distance from the middle, in the card's units.
fn png(paint: impl Fn(f32) -> [u8; 4]) -> Vec<u8> {
    let radius = |x: u32, y: u32| (x as f32 - 255.5).hypot(y as f32 - 255.5) / 256.0;
    generator::png(512, |x, y| paint(radius(x, y)))
}

fn card(header: &str, statements: &str, images: Files, layers: &[Layer]) -> Value {
    let library = format!("{header}\nnewmtl a\n{statements}\n");
    let files = [&[("a.mtl", library.as_bytes())], images].concat();
    draw("a.obj", CARD.as_bytes(), &files, Side::Front, layers).0
}

/// In the card's units.
fn inked(drawing: &Value, layer: Layer) -> f64 {
    length(drawing, layer) / drawing["camera"][0][0].as_f64().unwrap()
}

#[test]
fn the_header_gives_the_unit_and_the_axis_unless_the_caller_does() {
    use Units::*;
    for (header, units, up) in [
        (
            "This file uses centimeters as units for non-parametric coordinates.",
            Centimetres,
            UpAxis::Y,
        ),
        (
            "Alias OBJ Model File\r\n# File units = inches",
            Inches,
            UpAxis::Y,
        ),
        ("units: in", Inches, UpAxis::Y),
        ("Unit in\u{a0}mm", Millimetres, UpAxis::Y),
        ("Units are microns", Micrometres, UpAxis::Y),
        ("File units = kilometers", Kilometres, UpAxis::Y),
        ("File units = yards", Yards, UpAxis::Y),
        ("Units: millimetres", Millimetres, UpAxis::Y),
        (
            "vertex coordinates are measured in units, where 1 unit = 304.800000 mm",
            Feet,
            UpAxis::Y,
        ),
        (
            "Object Export From Tinkercad Server 2015",
            Millimetres,
            UpAxis::Z,
        ),
        (
            "This file uses quads\nv 0 0 0\n# File units = inches",
            Metres,
            UpAxis::Y,
        ),
    ] {
        let file = format!("# {header}\n\n{TRIANGLE}f -3 -2 -1\n");
        let info = read_as("a.obj", file.as_bytes(), &[]).unwrap();
        assert_eq!((info.units, info.up_axis), (units, up), "{header}");

        let mut options = ImportOptions::default();
        (options.units, options.up_axis) = (Some(Metres), Some(UpAxis::Y));
        let model = Model::read(file.as_bytes(), &options).unwrap();
        let info = model.info(&model.scene(&Pose::default()).unwrap());
        assert_eq!((info.units, info.up_axis), (Metres, UpAxis::Y));
    }
}

#[test]
fn each_name_of_a_group_selects_its_faces_and_so_do_all_together() {
    let groups = [
        "Mesh1 Chair Model",
        "Mesh2 Chair Model",
        "Mesh3 Table Model",
    ];
    let faces: String = groups.map(|it| format!("g {it}\nf 1 2 3\n")).concat();
    let file = format!("{TRIANGLE}{faces}");
    for (pattern, count) in [
        ("Mesh2", 1),
        ("Chair", 2),
        ("T*e", 1),
        ("Model", 3),
        (groups[0], 1),
    ] {
        let mut selection = Selection::default();
        selection.only.push(pattern.to_owned());
        let select = |model: Model| selection.apply(model.scene(&Pose::default()).unwrap());
        let scene = with("a.obj", file.as_bytes(), &[], select).unwrap();
        assert_eq!(scene.unwrap().triangles(), count, "{pattern}");
    }
}

#[test]
fn names_in_another_code_page_stay_distinct() {
    // Two words in Windows-1251, and a letter of Shift JIS that ends in a backslash.
    let names: [&[u8]; 3] = [b"\xe4\xee\xec", b"\xf1\xe0\xe4", b"\x95\\"];
    let object = |name: &[u8]| [b"o ", name, b"\nusemtl ", name, b"\nf 1 2 3\n"].concat();
    let file = [
        b"mtllib a.mtl\n",
        TRIANGLE.as_bytes(),
        &names.map(object).concat(),
    ]
    .concat();
    let library = names
        .map(|name| [b"newmtl ", name, b"\n"].concat())
        .concat();
    let info = read_as("a.obj", &file, &[("a.mtl", &library)]).unwrap();
    let spelled = ["%E4%EE%EC", "%F1%E0%E4", "%95\\"];
    assert!(info.objects.iter().map(|it| &it.name).eq(spelled));
    assert_eq!(info.materials, spelled);
    assert!(info.notes.is_empty());
}

#[test]
fn a_face_of_two_corners_is_a_line_and_may_come_before_its_vertices() {
    let file = format!("f 1/1/1 2/2/2 3/3/3\nf 1 2\nf 3\n{TRIANGLE}");
    let info = read_as("a.obj", file.as_bytes(), &[]).unwrap();
    assert_eq!((info.triangles, info.lines), (1, 1));
    assert!(info.notes[0].contains("1 point"));
}

#[test]
fn a_mask_cuts_by_its_grey_its_alpha_or_the_channel_that_is_named() {
    let disc = |radius: f32, size: f32| if radius < size { 255 } else { 0 };
    let images = [
        ("green.png", png(|_| [0, 99, 0, 255])),
        (
            "grey.png",
            png(|r| [disc(r, 0.5), disc(r, 0.5), disc(r, 0.5), 255]),
        ),
        ("alpha.png", png(|r| [disc(r, 0.25), 0, 0, disc(r, 0.75)])),
    ];
    let images = images.each_ref().map(|(name, bytes)| (*name, &bytes[..]));
    for (statements, hidden) in [
        ("map_Kd green.png\nmap_d grey.png", 1.0),
        ("map_d grey.png", 1.0),
        (
            "map_Kd lost.png\nmap_d -s 2 1 -o -0.5 0 -clamp on grey.png",
            0.5,
        ),
        ("map_Kd green.png\nmap_d alpha.png", 1.5),
        ("map_Kd alpha.png\nmap_d alpha.png", 1.5),
        ("map_Kd alpha.png\nmap_d -imfchan r alpha.png", 0.5),
        ("map_Kd grey.png\nmap_d grey.png", 2.0),
        ("map_d lost.png", 2.0),
    ] {
        let shown = inked(
            &card("", statements, &images, &[Layer::Loose]),
            Layer::Loose,
        );
        assert!((3.0 - shown - hidden).abs() < 0.02, "{statements}: {shown}");
    }
}

#[test]
fn a_bump_map_of_heights_or_of_normals_draws_its_groove() {
    let heights = png(|r| {
        let grey = ((r - 0.5).abs() * 50.0 * 255.0) as u8;
        [grey, grey, grey, 255]
    });
    // A straight groove, as a normal map has it.
    let normals = generator::png(512, |x, _| match x {
        251..256 => [204, 128, 230],
        256..261 => [51, 128, 230],
        _ => [128, 128, 255],
    });
    let images = [("my h.png", &heights[..]), ("n.png", &normals[..])];
    for (statement, groove) in [
        ("bump my h.png -bm 1", std::f64::consts::PI),
        ("map_Bump -bm 1.000000 n.png", 2.0),
        ("map_Bump -bm 0 n.png", 0.0),
    ] {
        let found = inked(
            &card("", statement, &images, &[Layer::Texture]),
            Layer::Texture,
        );
        assert!((found - groove).abs() < 0.1, "{statement}: {found}");
    }
}

#[test]
fn kd_is_linear_from_blender_and_stands_in_for_a_missing_image() {
    let green = png(|_| [0, 128, 0, 255]);
    let color = |header: &str, statements: &str| {
        let drawing = card(header, statements, &[("green.png", &green)], &[Layer::Fill]);
        drawing["areas"][0]["color"].as_str().unwrap().to_owned()
    };
    let grey = color("", "Kd 0.5");
    assert_ne!(grey, color("", "Kd 0.214"));
    assert_eq!(color("", "Kd 255 51 0"), color("", "Kd 1 0.2 0"));
    assert_eq!(
        color("# Blender 4.2.0 MTL File: 'a.blend'", "Kd 0.2145"),
        grey
    );
    assert_eq!(color("", "Kd 0.5\nmap_Kd lost.png"), grey);
    assert_eq!(color("", "Kd 0\nmap_Kd lost.png"), color("", "Kd 1"));
    assert_eq!(
        color("", "Kd 0.5\nmap_Kd green.png"),
        color("", "Kd 0 0.5 0")
    );
}

#[test]
fn tf_makes_glass_only_where_its_writer_means_that() {
    let blender = "# Blender MTL File: 'None'";
    for (header, statements, is_glass) in [
        ("", "illum 4\nTf 1.00 1.00 1.00", false),
        ("", "illum 4\nTf 0.30 0.30 0.30", true),
        ("", "illum 2\nd 1\nTr 0\nTf 1 1 1", false),
        ("", "Tf 0 0 0\nd 1", false),
        ("", "illum 7\nd 1", false),
        ("", "illum 7\nTf 0.8 1 0.9", true),
        (blender, "illum 2\nd 1\nPm 0\nTf 1 1 1", true),
        (blender, "illum 3\nd 1\nPm 1\nTf 1 1 1", false),
    ] {
        let shown = inked(
            &card(header, statements, &[], &[Layer::Loose]),
            Layer::Loose,
        );
        assert_eq!(
            shown.round(),
            if is_glass { 3.0 } else { 1.0 },
            "{statements}"
        );
    }
}

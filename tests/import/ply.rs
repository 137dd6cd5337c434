//! PLY, as scanners and modellers write it.

use lineart::{Layer, Side, Units, UpAxis};

use crate::import::plain::{draw, hues, length, read_as, savings, summary};
use crate::import::support::{assert_bounds, assert_refused, names, two_colors};

/// An L as one concave face, a loose edge, and much that is of no use to a drawing.
const HEADER: &str = "\
comment before end_header
obj_info num_cols 1
element camera 1
property float view_px
property list ushort short lens
element vertex 7
property double x
property char flags
property float y
property short z
property uchar red
property uchar green
property uchar blue
property float confidence
element nothing 99999999999999
element face 1
property uint quality
property list uchar int vertex_indices
property list uchar float texcoord
element edge 1
property int vertex1
property int vertex2
end_header
";
const CORNERS: [(f64, f32, i16); 7] = [
    (2.5, 1.0, 0),
    (1.0, 1.0, 0),
    (1.0, 2.0, 0),
    (0.0, 2.0, 0),
    (0.0, 0.0, 0),
    (2.5, 0.0, 0),
    (0.0, 0.0, -300),
];

pub fn text() -> String {
    let vertices = CORNERS.map(|(x, y, z)| format!("{x} -1 {y} {z} 255 0 0 -nan(ind)\n"));
    let vertices = vertices.concat();
    format!("ply\nformat ascii 1.0\n{HEADER}0.5 2 -4 4\n{vertices}7 6 0 1 2 3 4 5 0\n4 6\n")
}

pub fn binary(is_big: bool) -> Vec<u8> {
    let order = if is_big { "big" } else { "little" };
    let mut file = format!("ply\nformat binary_{order}_endian 1.0\n{HEADER}").into_bytes();
    macro_rules! put {
        ($($number:expr),*) => {
            $(file.extend(if is_big { $number.to_be_bytes() } else { $number.to_le_bytes() });)*
        };
    }
    // The data starts with a line feed, in either order.
    put!(0x0a00_000a_u32, 2_u16, -4_i16, 4_i16);
    for (x, y, z) in CORNERS {
        put!(x, -1_i8, y, z, 255_u8, 0_u8, 0_u8, f32::NAN);
    }
    put!(
        7_u32, 6_u8, 0_i32, 1_i32, 2_i32, 3_i32, 4_i32, 5_i32, 0_u8, 4_i32, 6_i32
    );
    file
}

/// A row of squares from x = 0 to 1, with these further properties and their numbers.
fn row(
    count: usize,
    vertex: (&str, &dyn Fn(f64) -> String),
    face: (&str, &dyn Fn(f64) -> String),
) -> Vec<u8> {
    let mut text = format!(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n{}\n\
         element face {count}\nproperty list uchar uint vertex_index\n{}\nend_header\n",
        2 * count + 2,
        vertex.0,
        face.0
    );
    let places = (0..=count).map(|it| it as f64 / count as f64);
    for x in places.clone() {
        text += &format!("{x} 0 0 {0}\n{x} 1 0 {0}\n", vertex.1(x));
    }
    for (x, k) in places.zip((0..2 * count).step_by(2)) {
        text += &format!("4 {k} {} {} {} {}\n", k + 2, k + 3, k + 1, face.1(x));
    }
    text.into()
}

#[test]
fn it_reads_the_same_in_each_encoding_and_however_it_was_saved() {
    let info = read_as("scan.ply", text().as_bytes(), &[]).unwrap();
    assert_bounds(&info, [0.0; 3], [2.5, 2.0, 0.0]);
    assert_eq!((info.triangles, info.lines, info.notes.len()), (4, 1, 0));
    assert_eq!((info.units, info.up_axis), (Units::Metres, UpAxis::Y));
    assert_eq!(names(&info), ["scan"]);

    let mut files = savings(&text());
    files.push(text().replace("2.5", "2,5").into());
    files.push(text().replace("comment ", "").into());
    for binary in [binary(false), binary(true)] {
        let end = binary.windows(12).position(|it| it == b"\nend_header\n");
        let (header, data) = binary.split_at(end.unwrap() + 12);
        for end in ["\n", "\r\n", "\r", " \n"] {
            let header = str::from_utf8(header).unwrap().replace('\n', end);
            files.push([header.as_bytes(), data, b"\n"].concat());
        }
    }
    for (index, file) in files.iter().enumerate() {
        assert_eq!(summary("scan.dat", file), info.to_string(), "{index}");
        assert_eq!(read_as("a", file, &[]).unwrap().notes, [""; 0], "{index}");
    }
}

#[test]
fn colours_come_from_vertices_faces_or_an_image() {
    let rgb = |kind: &str| {
        ["red", "green", "blue"]
            .map(|it| format!("property {kind} {it}\n"))
            .concat()
    };
    let split = |full: &'static str| {
        move |x: f64| match x < 0.5 {
            true => format!("{full} 0 0"),
            false => format!("0 0 {full}"),
        }
    };
    let shaded = |x: f64| {
        format!(
            "{} {} {}",
            255 * u8::from(x < 0.5),
            (x * 99.0) as u8,
            255 * u8::from(x >= 0.5)
        )
    };
    let none: (&str, &dyn Fn(f64) -> String) = ("", &|_| String::new());
    let (image, bytes) = ("comment TextureFile my skin.png\n", rgb("uchar"));
    let uv = |x: f64| format!("8 {0} 0 {0} 0 {0} 1 {0} 1 255 255 255", x + 0.01);
    let few = row(8, none, (&bytes, &split("255")));
    let many = row(100, none, (&bytes, &shaded));
    let files = [
        &row(8, (&bytes, &split("255")), (&bytes, &|_| "0 255 0".into())),
        &row(8, (&rgb("float"), &split("1.0")), none),
        &row(8, (&rgb("ushort"), &split("65535")), none),
        &few,
        &many,
        &row(
            8,
            (
                &format!("{image}property float s\nproperty float t"),
                &|x| format!("{x} 0.5"),
            ),
            none,
        ),
        &row(
            8,
            (image, none.1),
            (&format!("property list uchar float texcoord\n{bytes}"), &uv),
        ),
    ];
    let (others, places) = (
        [("my skin.png", &two_colors()[..])],
        [[0.25, 0.5], [0.75, 0.5]],
    );
    for (index, file) in files.into_iter().enumerate() {
        assert_eq!(
            hues("a.ply", file, &others, Side::Front, places),
            "rb",
            "{index}"
        );
    }
    let mapped = format!("{image}{bytes}property float s\nproperty float t");
    let by_vertex = row(8, (&mapped, &|x| format!("{} 0 0", split("255")(x))), none);
    let listed = format!("property list uchar float texcoord\n{bytes}");
    let face = |x| format!("8 0 0 0 0 0 0 0 0 {}", split("255")(x));
    for file in [by_vertex, row(8, (image, none.1), (&listed, &face))] {
        assert_eq!(hues("a.ply", &file, &[], Side::Front, places), "rb");
        assert_eq!(hues("a.ply", &file, &others, Side::Front, places), "rr");
    }
    let edges = |file| {
        let (drawing, _) = draw(
            "a.ply",
            file,
            &[],
            Side::Front,
            &[Layer::Border, Layer::Material],
        );
        length(&drawing, Layer::Material) / length(&drawing, Layer::Border)
    };
    assert!((edges(&few) - 0.25).abs() < 0.01 && edges(&many) == 0.0);
}

#[test]
fn a_survey_keeps_its_digits_and_a_strip_its_breaks() {
    let file = "ply\nformat ascii 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty double z\n\
        element tristrips 1\nproperty list int int vertex_indices\nend_header\n\
        5400000.01 0 0\n5400000.03 0 0\n5400000.01 1 0\n5400000.03 1 0\n8 0 1 2 3 -1 3 2 0\n";
    let info = read_as("a.ply", file.as_bytes(), &[]).unwrap();
    assert_eq!(info.triangles, 3);
    assert_bounds(&info, [5_400_000.01, 0.0, 0.0], [5_400_000.03, 1.0, 0.0]);
}

#[test]
fn damage_is_named() {
    for (from, to, cause) in [
        ("ply\n", "", "does not start with \"ply\""),
        (
            "ascii",
            "binary",
            "line 2, \"format binary 1.0\", should name ascii",
        ),
        ("format ascii 1.0", "", "no \"format\""),
        ("\nend_header", "", "no \"end_header\""),
        ("vertex 7", "vertex -7", "a name and a count"),
        ("char flags", "word flags", "a known type"),
        ("short z", "short w", "x, y and z"),
        ("vertex_indices", "corners", "no list \"vertex_indices\""),
        (
            "edge 1",
            "edge 9999999999999",
            "counts 9999999999999 of \"edge\", and it holds 1",
        ),
        ("4 5 0\n", "4 7 0\n", "a vertex that the file has not given"),
        (
            "4 5 0\n",
            "4 -1 0\n",
            "a vertex that the file has not given",
        ),
        ("7 6 0", "7 4000000000 0", "fewer numbers"),
        ("7 6 0", "7 -6 0", "impossible length"),
        (
            "-4 4",
            "-4 4 4",
            "line 26, \"0.5 2 -4 4 4\", has more numbers",
        ),
        ("-300", "far", "should have only numbers"),
    ] {
        let file = text().replacen(from, to, 1);
        assert_refused(read_as("a.ply", file.as_bytes(), &[]), cause);
    }
    let whole = binary(true);
    for end in 4..whole.len() {
        assert!(read_as("a.ply", &whole[..end], &[]).is_err(), "{end}");
    }
    assert_refused(
        read_as("a.ply", &whole[..whole.len() - 50], &[]),
        "truncated",
    );
    let longer = read_as("a.ply", (text() + "1 2\n").as_bytes(), &[]).unwrap();
    assert!(longer.notes[0].starts_with("skipped 1 line"));
}

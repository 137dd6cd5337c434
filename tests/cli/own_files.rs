//! What a run may replace or remove: its own drawings, and what `-o` names.

use lineart::Format;
use serde_json::json;

use crate::cli::support::{Desk, cube_and_camera};
use crate::generator::Shape;

const BY_HAND: &str = r#"<svg xmlns="http://www.w3.org/2000/svg"><circle r="5"/></svg>"#;

#[test]
fn in_each_format_only_an_unchanged_drawing_is_replaced_unasked() {
    let desk = Desk::new();
    for format in Format::ALL {
        let name = format!("cube.{format}");
        let line = format!("render cube.glb --size 80x60 --format {format}");
        desk.ok(&format!("{line} --view iso"));
        let first = desk.read(&name);
        desk.ok(&line);
        let mut edited = desk.read(&name);
        assert!(edited != first, "{format}");

        let middle = edited.len() / 2;
        edited[middle] ^= 1;
        let extended = [&first, &b"\n% a note"[..]].concat();
        for (bytes, why) in [
            (edited, "has been changed"),
            (extended, "has been changed"),
            (BY_HAND.into(), "does not have the seal"),
        ] {
            desk.write(&name, &bytes);
            desk.fails(&line, 1, &[&name, why, "-o"]);
            desk.fails(&format!("{line} --out-dir ."), 1, &[why]);
            assert!(desk.read(&name) == bytes);
        }
        desk.ok(&format!("{line} --view iso -o {name}"));
        assert!(desk.read(&name) == first);
    }
}

#[test]
fn a_sealed_drawing_is_still_valid_in_its_format() {
    let desk = Desk::new();
    for format in Format::ALL {
        desk.ok(&format!("render cube.glb --size 80x60 --format {format}"));
    }
    roxmltree::Document::parse(&desk.svg("cube.svg").text).unwrap();
    serde_json::from_slice::<serde_json::Value>(&desk.read("cube.json")).unwrap();
    let png = png::Decoder::new(std::io::Cursor::new(desk.read("cube.png")));
    let mut png = png.read_info().unwrap();
    png.finish().unwrap();
    assert_eq!(png.info().uncompressed_latin1_text[0].keyword, "Software");
    let pdf = desk.read("cube.pdf");
    let text = String::from_utf8_lossy(&pdf);
    let offset = text.trim_end().lines().nth_back(1).unwrap();
    assert!(pdf[offset.parse().unwrap()..].starts_with(b"xref"));
}

#[test]
fn other_line_ends_and_an_empty_file_are_no_loss() {
    let desk = Desk::new();
    let drawn = desk.draw("cube.glb").text;
    for old in [drawn.replace('\n', "\r\n"), String::new()] {
        desk.write("cube.svg", old);
        desk.ok("render cube.glb");
        assert_eq!(desk.svg("cube.svg").text, drawn);
    }
}

#[test]
fn a_drawing_of_the_first_release_is_ours_until_an_editor_saves_it() {
    let svg = r#"<?xml version="1.0" encoding="UTF-8"?>
<svg height="60" viewBox="0 0 80 60" width="80" xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape">
<g id="contour" inkscape:groupmode="layer" inkscape:label="2 contour">
<path d="M1 1L9 9"/>
</g>
</svg>
"#;
    let pdf = "%PDF-1.7\n2 0 obj\n<<\n  /Producer (lineart)\n>>\nendobj\nstartxref\n9\n%%EOF";
    let json =
        r#"{"version":1,"width":80.0,"height":60.0,"paper":false,"frame":[0.0,0.0,80.0,60.0]}"#;
    let dxf = "  0|SECTION|  2|HEADER|  9|$ACADVER|  1|AC1015|  9|$DWGCODEPAGE|  3|ANSI_1252|  9|$HANDSEED|  5|2F|  9|$INSUNITS| 70|4|  9|$MEASUREMENT| 70|1|  9|$LWDISPLAY|290|1|";
    let (desk, dxf) = (Desk::new(), dxf.replace('|', "\n"));
    for (format, old, from, to) in [
        ("svg", svg, "\"UTF-8\"", "\"UTF-8\" standalone=\"no\""),
        ("svg", svg, "</g>", "<text>Mine</text>\n</g>"),
        ("pdf", pdf, "%%EOF", "%%EOF\n7 0 obj\nendobj\n%%EOF"),
        ("json", json, ",", ",\n  "),
        (
            "dxf",
            &dxf,
            "AC1015\n",
            "AC1015\n  9\n$ACADMAINTVER\n 70\n6\n",
        ),
    ] {
        let (name, line) = (
            format!("cube.{format}"),
            format!("render cube.glb --format {format}"),
        );
        desk.write(&name, old.replace(from, to));
        desk.fails(&line, 1, &[&name]);
        desk.write(&name, old);
        desk.ok(&line);
    }
}

#[test]
fn a_batch_goes_on_past_a_file_that_is_not_ours() {
    let desk = Desk::new();
    desk.write("out/cube.svg", BY_HAND);
    desk.fails(
        "render cube.glb orrery.glb --out-dir out",
        1,
        &["cube.svg", "drew 1 of 2"],
    );
    assert_eq!(desk.read("out/cube.svg"), BY_HAND.as_bytes());
    assert_eq!(desk.files("out"), ["cube.svg", "orrery.svg"]);
}

#[test]
fn no_output_replaces_a_file_that_a_model_names_even_if_we_drew_it() {
    let mut model = cube_and_camera([0.0; 3]);
    model.json["images"] = json!([{ "uri": "cub%65.svg" }]);
    let desk = Desk::with(&model);
    desk.ok("render cube.glb");
    desk.fails("render cube.glb model.glb", 2, &["cube.svg is an input"]);

    let maps = [
        "map_Bump",
        "bump",
        "map_Ks",
        "disp",
        "refl -type sphere",
        "decal",
        "map_Pr",
    ];
    let block = Shape::cuboid([1.0; 3]).obj("block");
    desk.write("a.obj", format!("mtllib a.mtl\n{block}"));
    desk.write("map.png", "kept");
    for map in maps {
        desk.write("a.mtl", format!("newmtl unused\n{map} map.png\n"));
        desk.fails("render a.obj -o map.png", 2, &["is an input"]);
    }
    desk.fails("render a.obj -o a.mtl --format svg", 2, &["is an input"]);
    assert_eq!(desk.read("map.png"), b"kept");
}

#[cfg(unix)]
#[test]
fn a_file_is_known_by_any_path_to_it() {
    use std::fs::{File, hard_link};
    use std::os::unix::fs::symlink;

    let desk = Desk::new();
    let model = desk.read("cube.glb");
    symlink("cube.glb", desk.path("soft.svg")).unwrap();
    hard_link(desk.path("cube.glb"), desk.path("hard.svg")).unwrap();
    symlink(".", desk.path("here")).unwrap();
    for output in ["soft.svg", "hard.svg", "here/here/cube.glb --format svg"] {
        desk.fails(&format!("render cube.glb -o {output}"), 2, &["is an input"]);
    }
    let mut piped = desk.command("render - -o soft.svg");
    piped.stdin(File::open(desk.path("cube.glb")).unwrap());
    assert_eq!(piped.output().unwrap().status.code(), Some(2));
    assert!(desk.read("cube.glb") == model);

    symlink("cube.svg", desk.path("orrery.svg")).unwrap();
    desk.fails("render orrery.glb", 1, &["not a regular file"]);
    desk.fails(
        "render cube.glb orrery.glb",
        1,
        &["same file as another drawing"],
    );
    assert_eq!(desk.svg("cube.svg").text, desk.draw("cube.glb").text);
}

#[test]
fn a_shorter_sequence_removes_the_old_frames_after_it() {
    let desk = Desk::new();
    for (output, folder, kept) in [
        ("--out-dir a", "a", ["cube-0001.svg", "cube-0002.svg"]),
        ("-o b/f%d.png", "b", ["f1.png", "f2.png"]),
    ] {
        let line = format!("render cube.glb --size 40x30 {output} --turntable");
        let others = ["cube-0003.pdf", "cube-3.svg", "f03.png"].map(|it| format!("{folder}/{it}"));
        others.iter().for_each(|name| desk.write(name, "kept"));
        desk.ok(&format!("{line} 11"));
        desk.ok(&format!("{line} 11 --frames 1..2"));
        desk.ok(&format!("{line} 2 --frames 1"));
        assert_eq!(desk.files(folder).len(), 11 + others.len());
        desk.ok(&format!("{line} 2")).says(&["removed"]);
        for name in others {
            std::fs::remove_file(desk.path(&name)).unwrap();
        }
        assert_eq!(desk.files(folder), kept);
    }
}

#[test]
fn a_sequence_is_refused_whole_where_a_frame_is_not_ours() {
    let desk = Desk::new();
    let still = desk.draw("orrery.glb").text;
    for (frame, text, why) in [
        ("0002", BY_HAND, "does not have the seal"),
        (
            "0004",
            &*still.replacen("<path", "<path class=\"mine\"", 1),
            "has been changed",
        ),
        ("2024", &still, "does not follow on"),
    ] {
        desk.ok(&format!("render cube.glb --turntable 5 --out-dir {frame}"));
        desk.write(&format!("{frame}/cube-{frame}.svg"), text);
        let all = || {
            Vec::from_iter(
                desk.files(frame)
                    .iter()
                    .map(|it| desk.read(&format!("{frame}/{it}"))),
            )
        };
        let before = all();
        for output in [format!("--out-dir {frame}"), format!("-o {frame}/cube.svg")] {
            let line = format!("render cube.glb --view iso --turntable 2 {output}");
            desk.fails(&line, 1, &[&format!("cube-{frame}.svg"), why]);
            assert!(all() == before);
        }
    }
    desk.ok("render cube.glb --turntable 5 -o 0002/cube-%04d.svg");
}

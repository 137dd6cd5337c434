//! STL and OBJ on the command line, standard input, DXF and `--curves`.

use std::fs::File;

use crate::cli::support::Desk;
use crate::generator::Shape;
use crate::scenes::panel;

const MM: f64 = 96.0 / 25.4;

#[test]
fn units_and_the_up_axis_say_what_a_files_numbers_mean() {
    let (desk, block) = (Desk::new(), Shape::cuboid([6.0, 2.0, 4.0]));
    desk.write("a.stl", block.binary_stl());
    desk.write("a.obj", block.obj("block"));
    for (input, size) in [
        ("a.stl --scale 1:1", [6.0, 4.0]),
        ("a.stl --scale 1:1 --units in --up-axis y", [152.4, 50.8]),
        ("a.obj --scale 1:100", [60.0, 20.0]),
        ("a.obj --scale 1:1 --units cm --up-axis z", [60.0, 40.0]),
        ("cube.glb --scale 1:10 --units ft", [30.48, 30.48]),
    ] {
        let found = desk
            .draw(&format!("{input} --view front --size a4"))
            .bounds()
            .size()
            / MM;
        assert!(
            (found.width - size[0]).abs() + (found.height - size[1]).abs() < 0.01,
            "{input}"
        );
    }
    let info = desk.ok("info a.stl").out;
    assert!(
        info.contains("mm, with z up") && info.contains("from -3.000,-1.000,-2.000 to"),
        "{info}"
    );
    let [metres, inches] = ["m", "in"].map(|it| desk.draw(&format!("lighthouse.glb --units {it}")));
    assert!((inches.length() / metres.length() - 1.0).abs() < 1e-3);
}

#[test]
fn a_model_on_standard_input_is_drawn_to_standard_output() {
    let (desk, cube) = (Desk::new(), Shape::cuboid([1.0; 3]));
    desk.write("binary.stl", cube.binary_stl());
    desk.write("text.stl", cube.text_stl("cube"));
    desk.write("cube.obj", cube.obj("cube"));
    for name in ["cube.glb", "binary.stl", "text.stl", "cube.obj"] {
        let output = desk
            .command("render -")
            .stdin(File::open(desk.path(name)).unwrap())
            .output();
        assert!(
            output.unwrap().stdout == desk.draw(name).text.as_bytes(),
            "{name}"
        );
    }
    desk.fails("info -", 1, &["standard input", "empty"]);
    desk.fails("render - cube.glb", 2, &["one model"]);
}

#[test]
fn a_folder_means_every_format_unless_inputs_narrows_it() {
    let (desk, cube) = (Desk::new(), Shape::cuboid([1.0; 3]));
    desk.write("in/a.glb", desk.read("cube.glb"));
    desk.write("in/a.STL", cube.binary_stl());
    desk.write("in/b.obj", format!("mtllib b.svg\n{}", cube.obj("cube")));
    desk.write("in/a.STL.obj", cube.obj("cube"));
    desk.ok("render in --out-dir all");
    assert_eq!(
        desk.files("all"),
        ["a.STL.obj.svg", "a.STL.svg", "a.glb.svg", "b.svg"]
    );
    desk.ok("render in --out-dir one --inputs gltf");
    assert_eq!(desk.files("one"), ["a.svg"]);
    desk.write("in/b.svg", "newmtl a");
    desk.fails("render in/b.obj -o in/b.svg", 2, &["is an input"]);
}

#[test]
fn a_cutter_gets_circles_arcs_and_a_hexagon_in_millimetres() {
    let desk = Desk::new();
    desk.write("panel.stl", panel::build().binary_stl());
    let flags = "--view top --scale 1:1 --size a4-landscape --layers silhouette --format dxf -o -";
    let dxf = desk.ok(&format!("render panel.stl {flags}")).out;
    assert!(dxf.contains("$INSUNITS\n 70\n4\n") && dxf.ends_with("  0\nEOF\n"));
    let lines: Vec<_> = dxf.lines().map(str::trim).collect();
    let entities = |kind: &str| -> Vec<_> {
        let records = lines
            .as_chunks::<2>()
            .0
            .chunk_by(|_, [code, _]| *code != "0");
        records.filter(|tags| tags[0][1] == kind).collect()
    };
    let numbers = |tags: &[[&str; 2]], code: &str| -> Vec<f64> {
        tags.iter()
            .filter(|it| it[0] == code)
            .map(|it| it[1].parse().unwrap())
            .collect()
    };
    let mut radii: Vec<_> = entities("CIRCLE")
        .iter()
        .flat_map(|it| numbers(it, "40"))
        .collect();
    radii.sort_by(f64::total_cmp);
    assert_eq!(radii.len(), 5);
    assert!(
        radii
            .iter()
            .zip([2.25, 2.25, 2.25, 2.25, 19.0])
            .all(|(a, b)| (a - b).abs() < 0.01),
        "{radii:?}"
    );

    let mut outlines = entities("LWPOLYLINE");
    outlines.sort_by_key(|it| numbers(it, "10").len());
    // The slot, the hexagon and the outline: their vertices, their arcs, and the turn of each arc.
    let expected = [(4, 2, 180.0), (6, 0, 0.0), (8, 4, 90.0)];
    assert_eq!(outlines.len(), expected.len());
    for (tags, (vertices, arcs, degrees)) in outlines.iter().zip(expected) {
        let bulges = numbers(tags, "42");
        assert_eq!(
            (numbers(tags, "10").len(), bulges.len(), numbers(tags, "70")),
            (vertices, arcs, vec![129.0])
        );
        assert!(
            bulges
                .iter()
                .all(|it| (4.0 * it.abs().atan().to_degrees() - degrees).abs() < 0.5)
        );
    }
    let highest = numbers(outlines[1], "20").into_iter().fold(0.0, f64::max);
    assert!((highest - (105.0 + 11.0 + 9.0 * 0.75_f64.sqrt())).abs() < 0.01);

    let dxf = desk
        .ok("render cube.glb --style technical --ground --format dxf -o -")
        .out;
    assert!(dxf.contains("  6\nhidden\n") && dxf.contains("\n 49\n-") && dxf.contains("\nHATCH\n"));
}

#[test]
fn layers_that_share_a_pen_keep_their_own_dashes_in_dxf() {
    let desk = Desk::new();
    desk.write(
        "pen.toml",
        "base = 'technical'\nlines.pen = 1\nhidden.pen = 1",
    );
    let flags = "--style pen.toml --layers crease,hidden --format dxf -o -";
    let dxf = desk.ok(&format!("render cube.glb {flags}")).out;
    assert_eq!(dxf.matches("AcDbLayerTableRecord\n  2\npen-1\n").count(), 1);
    assert!(dxf.contains("\n 49\n-") && dxf.contains("  8\npen-1\n  6\n"));
}

#[test]
fn curves_draw_the_same_picture_with_far_fewer_nodes() {
    let (desk, flags) = (
        Desk::new(),
        "still-life.glb --style technical --without shade",
    );
    let (plain, curved) = (desk.draw(flags), desk.draw(&format!("{flags} --curves")));
    assert!((curved.length() / plain.length() - 1.0).abs() < 1e-3);
    let nodes = curved.text.matches(['M', 'L', 'A', 'C']).count();
    assert!(2 * nodes < plain.text.matches(' ').count() / 2, "{nodes}");
    desk.ok("render cube.glb --curves -o a.png")
        .says(&["--curves does nothing"]);
}

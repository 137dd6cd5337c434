//! 3MF, as the consortium specifies it and as slicers write it.

use std::io::{Cursor, Write};

use lineart::{Diagnostic, Info, Layer, Side, Units, UpAxis};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::import::plain::{Files, draw, hues, length, read_as, savings, summary};
use crate::import::support::{assert_bounds, assert_refused, names, two_colors};

const SITE: &str = "http://schemas.microsoft.com/3dmanufacturing";
const ROOT: &str = "3D/3dmodel.model";
const ITEM: &str = r#"<item objectid="1"/>"#;

fn zipped(files: Files) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn packed(model: impl AsRef<[u8]>, others: Files) -> Vec<u8> {
    let root = format!(
        r#"<Relationships><Relationship Target="/{ROOT}" Type="{SITE}/2013/01/3dmodel"/></Relationships>"#
    );
    zipped(
        &[
            &[("_rels/.rels", root.as_bytes()), (ROOT, model.as_ref())],
            others,
        ]
        .concat(),
    )
}

pub fn read(model: &str, others: Files) -> Result<Info, Diagnostic> {
    read_as("kit.3mf", &packed(model, others), &[])
}

fn model(resources: &str, build: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<model unit="millimeter" xmlns="{SITE}/core/2015/02" xmlns:m="{SITE}/material/2015/02"
 xmlns:q="{SITE}/production/2015/06" xmlns:x="urn:other" requiredextensions="q">
<resources>{resources}</resources>
<build>{build}</build>
</model>
"#
    )
}

/// The unit square in x and y, with further attributes on its lower right and upper left halves.
fn square(object: &str, [lower, upper]: [&str; 2]) -> String {
    format!(
        r#"<object {object}><mesh><vertices>
<vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex z="0" y="1" x="1"></vertex><vertex x="0" y="1" z="0"/>
</vertices><triangles><triangle v1="0" v2="1" v3="2" {lower}/><triangle v1="0" v2="2" v3="3" {upper}/></triangles>
</mesh></object>"#
    )
}

fn plain(object: &str) -> String {
    square(object, ["", ""])
}

fn group(object: &str, components: &[&str]) -> String {
    let components = components.iter().map(|it| format!("<component {it}/>"));
    format!(
        "<object {object}><components>{}</components></object>",
        String::from_iter(components)
    )
}

const PROPERTIES: &str = r##"
<basematerials id="20"><base name="Red PLA" displaycolor="#FF0000"/><base name="Blue" displaycolor="#0000ff00"/></basematerials>
<m:colorgroup id="21"><m:color color="#FF0000FF"/><m:color color="#0000FF"/><m:color color="#F00000"/></m:colorgroup>
<m:texture2d id="22" path="/3D/Textures/two%20colors.png" tilestyleu="clamp"/>
<m:texture2dgroup id="23" texid="22"><m:tex2coord u="-0.2" v="0"/><m:tex2coord u="0.8" v="1"/></m:texture2dgroup>
<m:compositematerials id="24" matid="20" matindices="1 0"><m:composite values="0.1 0.9"/><m:composite values="1"/></m:compositematerials>
<m:multiproperties id="25" pids="20 21"><m:multi pindices="1"/><m:multi pindices="0 1"/></m:multiproperties>"##;

/// Two uses of a pair of leaves, with much that is not to be drawn.
pub fn everything() -> String {
    let objects = [
        square(
            r#"id="1" name="Leaf &amp; &lt;b&gt; é" pid="20" pindex="0""#,
            [r#"pid="21" p1="0" p2="1" p3="2""#, r#"pid="23" p1="1""#],
        ),
        group(
            r#"id="2" name="Pair""#,
            &[
                r#"objectid="1""#,
                r#"objectid="1" transform="0 2.5 0 -1 0 0 0 0 1 0 0 3""#,
            ],
        ),
        plain(r#"id="3" name="Unused""#),
        r#"<x:object id="2"/><x:note><object id="1"/></x:note>"#.into(),
    ];
    let build = r#"<item objectid="2"/><x:item objectid="3"/><item objectid="2" transform="1 0 0 0 1 0 0 0 1 10 0 0"/>"#;
    model(&format!("{PROPERTIES}{}", objects.concat()), build)
}

#[test]
fn components_are_placed_and_named_however_the_text_was_saved() {
    let info = read(&everything(), &[]).unwrap();
    assert_bounds(&info, [-1.0, 0.0, 0.0], [11.0, 2.5, 3.0]);
    assert_eq!(names(&info), ["Leaf & <b> é"; 4]);
    assert_eq!(
        (&info.groups[..], &info.notes[..]),
        (&["Pair".to_owned(), "Pair".to_owned()][..], &[][..])
    );
    assert_eq!((info.units, info.up_axis), (Units::Millimetres, UpAxis::Z));
    let mut texts = savings(&everything());
    texts.push(everything().replace("2.5", "2,5").replace('"', "'").into());
    for (index, text) in texts.iter().enumerate() {
        assert_eq!(
            summary("kit.zip", &packed(text, &[])),
            info.to_string(),
            "{index}"
        );
    }
    for (name, units) in [
        ("micron", Units::Micrometres),
        ("inch", Units::Inches),
        ("foot", Units::Feet),
    ] {
        let info = read(&everything().replace("millimeter", name), &[]);
        assert_eq!(info.unwrap().units, units);
    }
}

#[test]
fn text_is_in_the_encoding_that_it_declares() {
    let text = model(&plain(r#"id="1" name="Gehäuse""#), ITEM);
    let latin = text.replace("UTF-8", "ISO-8859-1");
    let latin = Vec::from_iter(latin.chars().map(|it| it as u8));
    for bytes in [latin, text.replace("UTF-8", "utf-16").into()] {
        let info = read_as("kit.3mf", &packed(bytes, &[]), &[]).unwrap();
        assert_eq!(names(&info), ["Gehäuse"]);
    }
}

#[test]
fn an_object_with_no_name_takes_its_part_number_or_the_files() {
    assert_eq!(
        names(&read(&model(&plain(r#"id="1""#), ITEM), &[]).unwrap()),
        ["kit"]
    );
    let build = format!(r#"{ITEM}{ITEM}<item objectid="1" partnumber="A-7"/>"#);
    let info = read(&model(&plain(r#"id="1""#), &build), &[]).unwrap();
    assert_eq!(names(&info), ["kit 1", "kit 2", "A-7"]);
}

#[test]
fn each_kind_of_property_colours_its_triangles() {
    let image = [("3d/textures/Two Colors.png", &two_colors()[..])];
    let file = |object: &str, halves: [&str; 2]| {
        let object = square(&format!(r#"id="1" {object}"#), halves);
        packed(model(&format!("{PROPERTIES}{object}"), ITEM), &image)
    };
    let mut files = Vec::from_iter(
        [20, 21, 23, 24, 25]
            .map(|group| file(&format!(r#"pid="{group}" pindex="1""#), [r#"p1="0""#, ""])),
    );
    files.push(file(
        "",
        [r#"pid="21" p1="0" p2="2" p3="0""#, r#"pid="21" p1="1""#],
    ));
    for (index, file) in files.iter().enumerate() {
        let places = [[0.7, 0.7], [0.3, 0.3]];
        assert_eq!(hues("a.3mf", file, &[], Side::Top, places), "rb", "{index}");
        let (drawing, notes) = draw(
            "a.3mf",
            file,
            &[],
            Side::Top,
            &[Layer::Border, Layer::Material],
        );
        assert_eq!(notes, [""; 0]);
        let has_line = length(&drawing, Layer::Material) > 0.0;
        assert_eq!(has_line, ![2, 5].contains(&index), "{index}");
    }
    assert_eq!(
        read_as("a.3mf", &files[0], &[]).unwrap().materials,
        ["Red PLA", "Blue"]
    );
    let lacking = read_as("a.3mf", &file("", [r#"pid="20" p1="9""#, ""]), &[]).unwrap();
    assert!(lacking.triangles == 2 && lacking.notes[0].contains("1 triangle's colour"));
}

#[test]
fn bambus_objects_come_from_other_parts_and_their_names_from_its_settings() {
    let at = |id| format!(r#"q:path="/3D/Objects/object 1.model" objectid="{id}""#);
    let objects =
        group(r#"id="1""#, &[&at(1), &at(1), &at(2), &at(2)]) + &group(r#"id="2""#, &[&at(1)]);
    let root = model(&objects, &format!(r#"{ITEM}<item objectid="2"/>"#));
    let other = model(&(plain(r#"id="1""#) + &plain(r#"id="2""#)), ITEM);
    let settings = r#"<config><object id="1"><metadata key="name" value="Nuts & bolts"/>
<part id="1" subtype="normal_part"><metadata key="name" value="Nut"/></part>
<part id="1" subtype="normal_part"><metadata key="name" value="Bolt"/></part>
<part id="2" subtype="modifier_part"/><part id="2" subtype="negative_part"/></object>
<object id="2"><metadata key="name" value="Lid"/><part id="1"><metadata key="name" value="lid.stl"/></part></object>
<plate><metadata key="name" value="Plate"/></plate></config>"#;
    let with = |settings: &str| {
        let files = [
            ("3D/Objects/object%201.model", other.as_bytes()),
            ("Metadata/model_settings.config", settings.as_bytes()),
        ];
        read(&root, &files).unwrap()
    };
    let info = with(settings);
    assert_eq!(names(&info), ["Nut", "Bolt", "Lid"]);
    assert_eq!(info.groups, ["Nuts & bolts"]);
    assert!(info.notes[0].starts_with("skipped 1 shape: negative parts"));
    let info = with(&settings[..90]);
    assert!(info.objects.len() == 5 && info.notes[0].contains("model_settings.config"));
}

#[test]
fn prusas_volumes_and_curas_helpers_are_told_apart() {
    let volume = |first, last, name, kind| {
        format!(
            r#"<volume firstid="{first}" lastid="{last}"><metadata key="name" value="{name}"/><metadata key="volume_type" value="{kind}"/></volume>"#
        )
    };
    let with = |second: String| {
        let first = volume(0, 0, "Body", "ModelPart");
        let settings = format!(
            r#"<config><object id="1"><metadata key="name" value="Clip"/>{first}{second}</object></config>"#
        );
        let files = [("Metadata/Slic3r_PE_model.config", settings.as_bytes())];
        let info = read(&model(&plain(r#"id="1""#), ITEM), &files).unwrap();
        (names(&info).join(","), info.triangles)
    };
    assert_eq!(
        with(volume(1, 1, "Tab", "ModelPart")),
        ("Body,Tab".into(), 2)
    );
    assert_eq!(
        with(volume(1, 1, "Tab", "SupportBlocker")),
        ("Clip".into(), 1)
    );
    assert_eq!(
        with(volume(1, 99, "Tab", "SupportBlocker")),
        ("Clip".into(), 2)
    );

    for (value, triangles) in [("True", 2), ("False", 4)] {
        let setting = format!(
            r#"<metadatagroup><metadata name="cura:infill_mesh">{value}</metadata></metadatagroup><mesh>"#
        );
        let objects = plain(r#"id="1""#) + &plain(r#"id="2""#).replace("<mesh>", &setting);
        let info = read(
            &model(&objects, &format!(r#"{ITEM}<item objectid="2"/>"#)),
            &[],
        );
        assert_eq!(info.unwrap().triangles, triangles);
    }
}

#[test]
fn beams_are_lines_and_of_boolean_operations_only_unions_are_made() {
    let beams =
        r#"<b:beamlattice><b:beams><b:beam v1="1" v2="3"/></b:beams></b:beamlattice></mesh>"#;
    for (operation, triangles, notes) in [("union", 4, 1), ("difference", 2, 2)] {
        let shape = format!(
            r#"<object id="1"><o:booleanshape objectid="2" operation="{operation}"><o:boolean objectid="3"/></o:booleanshape></object>"#
        );
        let objects = plain(r#"id="2""#).replace("</mesh>", beams) + &plain(r#"id="3""#) + &shape;
        let info = read(&model(&objects, ITEM), &[]).unwrap();
        assert_eq!(
            (info.triangles, info.lines, info.notes.len()),
            (triangles, 1, notes)
        );
    }
}

#[test]
fn damage_is_named() {
    let item = r#"<item objectid="2"/>"#;
    for (from, to, cause) in [
        (
            r#"x="1""#,
            r#"x="one""#,
            r#"3D/3dmodel.model: object 1: a <vertex> has x="one""#,
        ),
        (r#" z="0""#, "", "a <vertex> has no z"),
        (r#"v3="3""#, r#"v3="4""#, "uses vertex 4, but has only 4"),
        ("10 0 0", "10 0", "twelve numbers"),
        ("millimeter", "cubit", r#"unit="cubit""#),
        ("#0000FF", "blue", "a colour"),
        (
            r#"extensions="q""#,
            r#"extensions="q x""#,
            "requires the extension urn:other",
        ),
        (
            r#"object id="3""#,
            r#"object id="1""#,
            "two objects have the id 1",
        ),
        (
            item,
            r#"<item objectid="9"/>"#,
            "object 9, which does not exist",
        ),
        (
            r#"component objectid="1""#,
            r#"component objectid="2""#,
            "object 2 is a component of itself",
        ),
        (
            item,
            r#"<item objectid="2" q:path="/3D/gone.model"/>"#,
            r#"no "/3D/gone.model""#,
        ),
        (
            item,
            r#"<item objectid="2" q:path="3D/../../kit.3mf"/>"#,
            "leads out of the archive",
        ),
        ("</model>", "", "XML is truncated"),
        ("</mesh>", "</net>", "XML is malformed"),
        (item, &"<a>".repeat(200), "nested tags"),
    ] {
        assert_refused(read(&everything().replacen(from, to, 1), &[]), cause);
    }
    assert_refused(read("", &[]), "no <model>");
    let mut whole = packed(everything(), &[]);
    assert_refused(
        read_as("a.3mf", &whole[..whole.len() - 30], &[]),
        "truncated",
    );
    assert_refused(
        read_as("a.zip", &zipped(&[("a.stl", b"")]), &[]),
        "unpack it first",
    );
    let checksum = last_entry(&whole) + 16;
    whole[checksum] ^= 1;
    assert_refused(read_as("a.3mf", &whole, &[]), "cannot be unpacked");
}

/// Where the directory describes it.
fn last_entry(zip: &[u8]) -> usize {
    zip.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap()
}

#[test]
fn a_small_file_cannot_ask_for_much() {
    let mut objects = plain(r#"id="60""#);
    for id in 1..60 {
        let next = format!(r#"objectid="{}""#, id + 1);
        objects += &group(&format!(r#"id="{id}""#), &[&next, &next]);
    }
    assert_refused(read(&model(&objects, ITEM), &[]), "the limit is 1000000");

    let mut lying = packed(everything(), &[]);
    let size = last_entry(&lying) + 24;
    lying[size..][..4].copy_from_slice(&100_u32.to_le_bytes());
    assert_refused(read_as("a.3mf", &lying, &[]), "larger than its declared");

    let mut huge = zipped(&["a", "b", "c", "d", "e"].map(|it| (it, &b"x"[..])));
    let mut end = huge.len();
    for _ in 0..5 {
        end = last_entry(&huge[..end]);
        huge[end + 24..][..4].copy_from_slice(&40_000_000_u32.to_le_bytes());
    }
    assert_refused(
        read_as("a.3mf", &huge, &[]),
        "200000000 bytes once it is unpacked",
    );
    assert_refused(
        read(&model(&" ".repeat(65 << 20), ""), &[]),
        "limit of 64 MiB",
    );
}

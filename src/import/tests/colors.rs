//! Textures and vertex colours.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Vec3;
use png::{BitDepth, ColorType};
use serde_json::{Value, json};

use super::{CORNERS, data_uri, one_mesh, open, scene_at};
use crate::import::{Model, codecs};
use crate::scene::material::to_bytes;
use crate::scene::{Rgb, Shader, Unread, Wanted};

/// Top left, top right, bottom left, bottom right.
const SWATCHES: [Rgb; 4] = [[201, 13, 77], [3, 180, 40], [20, 30, 250], [128, 128, 1]];

fn primitive(document: &mut Value) -> &mut Value {
    &mut document["meshes"][0]["primitives"][0]
}

/// Indices are those of the swatches, of which the first two are faint.
fn png([width, height]: [u32; 2], color: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(SWATCHES.as_flattened());
        encoder.set_trns(vec![50, 60]);
    }
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(samples).unwrap();
    drop(writer);
    file
}

fn palette() -> Value {
    let samples = SWATCHES.as_flattened();
    json!({ "uri": data_uri(&png([2, 2], ColorType::Rgb, BitDepth::Eight, samples)) })
}

/// A triangle whose set 0 of texture coordinates is all at `place`, and set 1 in the last swatch.
fn textured(place: [f32; 2], wanted: bool, edit: impl FnOnce(&mut Value)) -> Model {
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2 });
    let mut document = one_mesh(json!([{ "attributes": attributes, "material": 0 }]));
    document["materials"] =
        json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    document["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    document["samplers"] = json!([{}]);
    document["images"] = json!([palette()]);
    edit(&mut document);
    let arrays: [(_, &[_]); _] = [
        (3, &CORNERS),
        (2, &place.repeat(3)),
        (2, &[0.75; 6]),
        (3, &[0.5; 9]),
    ];
    open(document, &arrays, wanted)
}

/// The colour and the alpha of the first triangle at a place, and the notes on the images.
fn shade(model: &Model, at: Vec3) -> (Rgb, f32, Vec<String>) {
    let (scene, mut unread) = (scene_at(model, None), Vec::new());
    let wanted = |_| Wanted {
        color: true,
        ..Wanted::default()
    };
    let shaders = Shader::all(&scene.materials, wanted, &mut unread);
    let geometry = &scene.objects[0].mesh.geometry;
    let shaded = shaders[geometry.material(0) as usize].on(geometry, 0);
    let notes = [scene.notes.clone(), Unread::notes(&unread)].concat();
    (
        to_bytes(shaded.color(at).truncate()),
        shaded.alpha(at),
        notes.iter().map(ToString::to_string).collect(),
    )
}

fn colors(place: [f32; 2], wanted: bool, edit: impl FnOnce(&mut Value)) -> [Rgb; 1] {
    [shade(&textured(place, wanted, edit), Vec3::X).0]
}

fn texture_use(document: &mut Value) -> &mut Value {
    &mut document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
}

#[test]
fn palette_texture_keeps_its_exact_colours() {
    for (place, swatch) in [[0.2, 0.2], [0.7, 0.2], [0.2, 0.7], [0.7, 0.7]]
        .into_iter()
        .zip(SWATCHES)
    {
        assert_eq!(colors(place, true, |_| {}), [swatch]);
    }
}

#[test]
fn a_jpeg_becomes_rgba() {
    let table =
        |class: u8, symbol: u8| [&[0xff, 0xc4, 0, 20, class, 1][..], &[0; 15], &[symbol]].concat();
    // One grey block, whose mean is 40 steps above the middle.
    let parts: [&[u8]; 6] = [
        &[0xff, 0xd8, 0xff, 0xdb, 0, 67, 0],
        &[8; 64],
        &[0xff, 0xc0, 0, 11, 8, 0, 8, 0, 8, 1, 1, 0x11, 0],
        &table(0x00, 6),
        &table(0x10, 0),
        &[0xff, 0xda, 0, 8, 1, 1, 0, 0, 63, 0, 40 << 1, 0xff, 0xd9],
    ];
    let bitmap = codecs::bitmap(&parts.concat()).unwrap();
    assert_eq!(bitmap.texels, [[168, 168, 168, 255]; 64]);
}

#[test]
fn each_kind_of_png_becomes_rgba() {
    use {BitDepth::*, ColorType::*};
    for (color, depth, samples, expected) in [
        (Grayscale, Two, &[0x40][..], [85, 85, 85, 255]),
        (GrayscaleAlpha, Eight, &[7, 9], [7, 7, 7, 9]),
        (Indexed, Eight, &[1], [3, 180, 40, 60]),
        (Rgb, Sixteen, &[0, 128, 0, 129, 255, 0], [0, 1, 254, 255]),
    ] {
        let file = png([1, 1], color, depth, samples);
        assert_eq!(codecs::bitmap(&file).unwrap().texels, [expected]);
    }
}

#[test]
fn an_image_that_is_unwanted_or_unreadable_leaves_the_factor() {
    assert_eq!(colors([0.2; 2], false, |_| {}), [[255; 3]]);
    let model = textured([0.2; 2], true, |file| {
        file["images"][0]["uri"] = json!("gone.png")
    });
    let (color, _, notes) = shade(&model, Vec3::X);
    assert_eq!(color, [255; 3]);
    assert!(notes[0].contains(r#"image "gone.png": there is no such file"#));
}

#[test]
fn wrap_modes_repeat_clamp_and_mirror() {
    for (mode, expected) in [(10497, [0, 1]), (33071, [1, 1]), (33648, [1, 0])] {
        let at = |u| {
            colors([u, 0.2], true, |file| {
                file["samplers"][0]["wrapS"] = json!(mode)
            })[0]
        };
        assert_eq!([1.2, 1.7].map(at), expected.map(|i| SWATCHES[i]), "{mode}");
    }
}

#[test]
fn texture_coordinates_are_chosen_and_transformed() {
    assert_eq!(
        colors([0.2; 2], true, |file| texture_use(file)["texCoord"] =
            json!(1)),
        [SWATCHES[3]]
    );
    let moved = |transform: Value| {
        colors([0.2; 2], true, |file| {
            texture_use(file)["extensions"] = json!({ "KHR_texture_transform": transform })
        })
    };
    assert_eq!(moved(json!({ "offset": [0.5, 0] })), [SWATCHES[1]]);
    assert_eq!(moved(json!({ "scale": [1, 3] })), [SWATCHES[2]]);
    // A quarter turn takes (0.2, 0.2) to (0.2, -0.2).
    assert_eq!(
        moved(json!({ "rotation": std::f32::consts::FRAC_PI_2 })),
        [SWATCHES[2]]
    );
}

#[test]
fn diffuse_webp_texture_is_read() {
    let (mut webp, color) = (Vec::new(), image_webp::ColorType::Rgb8);
    let encoder = image_webp::WebPEncoder::new(&mut webp);
    encoder
        .encode(SWATCHES.as_flattened(), 2, 2, color)
        .unwrap();
    let found = colors([0.2; 2], true, |file| {
        let diffuse = json!({ "diffuseTexture": { "index": 0 } });
        file["materials"][0] =
            json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": diffuse } });
        file["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } });
        file["images"][0] = json!({ "uri": data_uri(&webp) });
    });
    assert_eq!(found, [SWATCHES[0]]);
}

#[test]
fn factor_and_vertex_colour_multiply_in_linear_light() {
    let found = colors([0.2; 2], true, |file| {
        file["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorFactor": [1, 0.5, 0, 1] });
        primitive(file)["attributes"]["COLOR_0"] = json!(3);
    });
    assert_eq!(found, [[188, 137, 0]]);
}

fn painted(edit: impl FnOnce(&mut Value), arrays: &[(usize, &[f32])]) -> Model {
    let mut document = one_mesh(json!([{ "attributes": { "POSITION": 0, "COLOR_0": 1 } }]));
    edit(&mut document);
    open(document, &[&[(3, &CORNERS[..])], arrays].concat(), true)
}

#[test]
fn vertex_colours_are_clamped_before_they_multiply() {
    let grey = |file: &mut Value| {
        file["materials"] =
            json!([{ "pbrMetallicRoughness": { "baseColorFactor": [0.2, 0.2, 0.2, 1] } }]);
        primitive(file)["material"] = json!(0);
    };
    assert_eq!(
        shade(&painted(grey, &[(3, &[5.0, 1.0, -2.0].repeat(3))]), Vec3::X).0,
        [124, 124, 0]
    );
}

#[test]
fn morph_targets_move_colours_and_texture_coordinates() {
    for (weight, expected) in [(0.0, [255, 0, 0]), (0.5, [188, 0, 188]), (1.0, [0, 0, 255])] {
        let to_blue = |file: &mut Value| {
            primitive(file)["targets"] = json!([{ "COLOR_0": 2 }]);
            file["meshes"][0]["weights"] = json!([weight]);
        };
        let (red, change) = ([1.0, 0.0, 0.0].repeat(3), [-1.0, 0.0, 1.0].repeat(3));
        assert_eq!(
            shade(&painted(to_blue, &[(3, &red), (3, &change)]), Vec3::X).0,
            expected
        );
    }
    let slid = colors([0.2; 2], true, |file| {
        primitive(file)["targets"] = json!([{ "TEXCOORD_0": 2 }]);
        file["meshes"][0]["weights"] = json!([0.6]);
    });
    assert_eq!(slid, [SWATCHES[3]]);
}

#[test]
fn the_colour_comes_from_what_the_cutoff_leaves() {
    // The red comes first, and is the fainter.
    let (red, green) = ([255, 0, 0, 20], [0, 255, 0, 80]);
    let samples = [red, red, green, green].concat();
    let png = png([4, 1], ColorType::Rgba, BitDepth::Eight, &samples);
    for (cutoff, factor, vertex, expected) in [
        (0.05, 1.0, 1.0, [255, 0, 0]),
        (0.1, 1.0, 1.0, [0, 255, 0]),
        (0.05, 0.5, 1.0, [0, 255, 0]),
        (0.05, 1.0, 0.5, [0, 255, 0]),
    ] {
        let masked = |file: &mut Value| {
            let pbr =
                json!({ "baseColorTexture": { "index": 0 }, "baseColorFactor": [1, 1, 1, factor] });
            file["materials"] = json!([{ "pbrMetallicRoughness": pbr, "alphaMode": "MASK", "alphaCutoff": cutoff }]);
            file["textures"] = json!([{ "source": 0 }]);
            file["images"] = json!([{ "uri": data_uri(&png) }]);
            primitive(file)["material"] = json!(0);
            primitive(file)["attributes"]["TEXCOORD_0"] = json!(2);
        };
        let (tints, places) = (
            [1.0, 1.0, 1.0, vertex].repeat(3),
            [0.0, 0.0, 1.0, 0.0, 0.0, 1.0],
        );
        let model = painted(masked, &[(4, &tints), (2, &places)]);
        let mut seen = [0.375, 0.625]
            .map(|u| shade(&model, Vec3::new(1.0 - u, u, 0.0)))
            .into_iter();
        let material = scene_at(&model, None).materials.remove(0);
        assert!(material.alpha == crate::scene::AlphaMode::Mask(cutoff));
        assert_eq!(
            seen.find(|(_, alpha, _)| *alpha >= cutoff).unwrap().0,
            expected
        );
    }
}

/// A block of UASTC in each swatch's colour, of which the last is clear.
fn uastc(is_packed: bool) -> Vec<u8> {
    let block = |(&[r, g, b], alpha): (&Rgb, u8)| {
        const ONE_COLOR: u128 = 0b10111;
        (ONE_COLOR | u128::from(u32::from_le_bytes([r, g, b, alpha])) << 5).to_le_bytes()
    };
    let blocks = SWATCHES.iter().zip([255, 255, 255, 0]).flat_map(block);
    // A Zstandard frame of one raw block of 64 bytes.
    let frame = b"\x28\xb5\x2f\xfd\x20\x40\x01\x02\0"
        .iter()
        .filter(|_| is_packed);
    let level = Vec::from_iter(frame.copied().chain(blocks));
    let header = [
        0,
        1,
        8,
        8,
        0,
        0,
        1,
        1,
        2 * u32::from(is_packed),
        104,
        44,
        0,
        0,
        0,
        0,
        0,
        0,
    ];
    let index = [148, 0, level.len() as u32, 0, 64, 0];
    let format = [
        44,
        0,
        40 << 16 | 2,
        0x02_01a6,
        0x0303,
        16,
        0,
        0x037f << 16,
        0,
        0,
        u32::MAX,
    ];
    let words = [&header[..], &index, &format].concat();
    let words = Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes));
    [b"\xabKTX 20\xbb\r\n\x1a\n", &words[..], &level].concat()
}

/// The same picture, as Basis Universal's encoder packs it.
fn etc1s() -> Vec<u8> {
    let text = "q0tUWCAyMLsNChoKAAAAAAEAAAAIAAAACAAAAAAAAAAAAAAAAQAAAAEAAAABAAAAaAAAADwAAACkAAAAJAAAAMgAAAAA\
        AAAAlwAAAAAAAABfAQAAAAAAAAQAAAAAAAAAAAAAAAAAAAA8AAAAAAAAAAIAOACjAQIAAwMAAAgIAAAAAAAAAAA/AAAA\
        AAAAAAAA/////0AAPw8AAAAAAAAAAP////8fAAAAS1RYd3JpdGVyAEJhc2lzIFVuaXZlcnNhbCAyLjUwAAAGAAMAMwAA\
        AA0AAAAvAAAAAAAAAAAAAAAAAAAAAgAAAAIAAAACAAAAIEDcAAEAAEAQdEPgphXAhAABAAAAEHRBqAggCoAAAAAAJI9H\
        AJgAAAAAAABAAKqPtjcNVFVVVQUAAACoqqqqAgDBRAAAAAAAAPLfJ4gBMAVAAAAAAIBkIAImBAwAAACCsOmjEQBMAAAA\
        AAAAIIAA+wLkAA==";
    STANDARD.decode(text).unwrap()
}

#[test]
fn ktx2_gives_its_colours_and_its_alpha() {
    for (file, slack) in [(uastc(false), 0), (uastc(true), 0), (etc1s(), 12)] {
        let places = [[0.2, 0.2], [0.7, 0.2], [0.2, 0.7], [0.7, 0.7]];
        for (index, place) in places.into_iter().enumerate() {
            let model = textured(place, true, |document| {
                document["images"][0]["uri"] = json!(data_uri(&file));
                document["textures"][0] =
                    json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } });
                document["materials"][0]["alphaMode"] = json!("BLEND");
            });
            let (color, alpha, notes) = shade(&model, Vec3::X);
            let is_near = (0..3).all(|k| color[k].abs_diff(SWATCHES[index][k]) <= slack);
            assert!(is_near && notes.is_empty(), "{color:?} {notes:?}");
            assert_eq!(alpha > 0.5, index < 3);
        }
    }
}

#[test]
fn damaged_ktx2_is_an_error_whatever_it_claims() {
    for file in [uastc(true), etc1s()] {
        assert!((0..file.len()).all(|end| codecs::bitmap(&file[..end]).is_err()));
        // The high bytes of the width, and of the level's unpacked length.
        for at in [23, 102] {
            let mut huge = file.clone();
            huge[at] = 0x7f;
            let cause = codecs::bitmap(&huge).err().unwrap().to_string();
            assert!(cause.contains("limit"), "{cause}");
        }
    }
}

#[test]
fn a_texture_that_cannot_be_had_gets_a_note_in_every_scene() {
    let ktx2 = json!({ "uri": data_uri(b"\xabKTX 20\xbb\r\n\x1a\n") });
    let basisu = json!({ "KHR_texture_basisu": { "source": 1 } });
    for (texture, expected) in [
        (
            json!({ "extensions": basisu }),
            Some("image 1: its KTX2 data is truncated"),
        ),
        (json!({ "extensions": basisu, "source": 0 }), None),
        (json!({ "source": 7 }), Some("image 7 does not exist")),
        (json!({}), Some("texture 0: the file does not have it")),
    ] {
        let model = textured([0.2; 2], true, |file| {
            file["images"] = json!([palette(), ktx2]);
            file["textures"][0] = texture;
        });
        for _ in 0..2 {
            let notes = shade(&model, Vec3::X).2;
            assert_eq!(notes.len(), expected.iter().len());
            assert!(
                expected.is_none_or(|text| notes[0].to_string().contains(text)),
                "{notes:?}"
            );
        }
    }
}

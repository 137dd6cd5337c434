//! Marks each drawing with a checksum of itself, so that a later run can tell its own work from
//! anyone else's. A bare mark would not do, since editors keep the comments of a file.

use std::io;

use lineart::{Drawing, Format};
use regex_lite::Regex;

const MARK: &str = "lineart crc32 ";

/// The bytes of a drawing's file.
pub fn sealed(drawing: &Drawing, format: Format) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    drawing.write(format, &mut bytes)?;
    let at = place(format, &bytes).expect("every drawing has a place for its seal");
    bytes.splice(at..at, seal(format, crc32fast::hash(&bytes)));
    Ok(bytes)
}

/// What tells a file from an unchanged drawing of ours, if anything does.
pub fn flaw(format: Format, mut bytes: Vec<u8>) -> Option<&'static str> {
    restore_line_ends(format, &mut bytes);
    if find(&bytes, MARK).next().is_none() {
        let is_ours = is_from_first_release(format, &String::from_utf8_lossy(&bytes));
        return (!is_ours).then_some("does not have the seal of a drawing by lineart");
    }
    let end = place(format, &bytes).unwrap_or(0);
    let start = end.saturating_sub(seal(format, 0).len());
    let found: Vec<u8> = bytes.drain(start..end).collect();
    let is_changed = found != seal(format, crc32fast::hash(&bytes));
    is_changed.then_some("has been changed since lineart drew it")
}

/// Whether a file holds this drawing, whatever an editor or a commit hook has put round its text.
pub fn is_same(format: Format, mut file: Vec<u8>, drawn: &[u8]) -> bool {
    restore_line_ends(format, &mut file);
    let text = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file);
    file == drawn || is_text(format) && text.trim_ascii_end() == drawn.trim_ascii_end()
}

fn is_text(format: Format) -> bool {
    !matches!(format, Format::Png | Format::Pdf)
}

/// Git on Windows checks text out with others.
fn restore_line_ends(format: Format, bytes: &mut Vec<u8>) {
    if is_text(format) {
        bytes.retain(|&byte| byte != b'\r');
    }
}

/// What each format lets a reader pass over.
fn seal(format: Format, checksum: u32) -> Vec<u8> {
    let text = format!("{MARK}{checksum:08x}");
    match format {
        Format::Svg => format!("<!-- {text} -->\n").into(),
        Format::Dxf => format!("999\n{text}\n").into(),
        Format::Pdf => format!("% {text}\n").into(),
        Format::Json => format!(r#","seal":"{text}""#).into(),
        Format::Png => {
            let chunk = format!("tEXtSoftware\0{text}").into_bytes();
            let length = (chunk.len() - "tEXt".len()) as u32;
            let crc = crc32fast::hash(&chunk);
            [&length.to_be_bytes(), &*chunk, &crc.to_be_bytes()].concat()
        }
        _ => unreachable!("{format} has no seal"),
    }
}

/// What the seal stands just before. In a PDF that is past every offset that the file records.
fn place(format: Format, bytes: &[u8]) -> Option<usize> {
    match format {
        Format::Svg => find(bytes, "<svg").next(),
        Format::Dxf => find(bytes, "  0\nSECTION\n").next(),
        Format::Pdf => find(bytes, "startxref").next_back(),
        Format::Json => find(bytes, "}").next_back(),
        Format::Png => find(bytes, "\0\0\0\0IEND").next_back(),
        _ => None,
    }
}

fn find(bytes: &[u8], text: &str) -> impl DoubleEndedIterator<Item = usize> {
    let windows = bytes.windows(text.len()).enumerate();
    windows.filter_map(move |(at, window)| (window == text.as_bytes()).then_some(at))
}

/// Version 0.1.0 set no seal. Its drawings are known by a layout that no editor keeps when it
/// saves; its PNG files have nothing to be known by.
fn is_from_first_release(format: Format, text: &str) -> bool {
    let start = |pattern: &str| Regex::new(&format!("^{pattern}")).expect("the patterns are valid");
    let starts = |pattern| start(pattern).is_match(text);
    match format {
        Format::Svg => {
            let tag = start("(<path |<g |</g>|<rect fill|<sodipodi:namedview |</svg>)");
            starts(concat!(
                r#"<\?xml version="1.0" encoding="UTF-8"\?>\n<svg height="\S+" (style="\S+" )?"#,
                r#"viewBox="[^"]+" width="\S+" xmlns="\S+" xmlns:inkscape="\S+"( xmlns:sodipodi="\S+")?/?>\n"#,
            )) && text.lines().skip(2).all(|line| tag.is_match(line))
        }
        Format::Dxf => starts(concat!(
            r"  0\nSECTION\n  2\nHEADER\n  9\n\$ACADVER\n  1\nAC1015\n  9\n\$DWGCODEPAGE\n  3\nANSI_1252\n",
            r"  9\n\$HANDSEED\n  5\n\w+\n  9\n\$INSUNITS\n 70\n4\n  9\n\$MEASUREMENT\n 70\n1\n  9\n\$LWDISPLAY\n",
        )),
        // An editor of PDF may leave the file as it is, and append its changes.
        Format::Pdf => {
            text.contains("<<\n  /Producer (lineart)\n>>") && text.matches("%%EOF").count() == 1
        }
        Format::Json => {
            starts(r#"\{"version":1,"width":[\d.]+,"height":[\d.]+,"paper":\w+,"frame":\["#)
        }
        _ => false,
    }
}

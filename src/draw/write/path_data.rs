//! The `d` attribute of a path. Numbers are most of a drawing's bytes, so they are formatted here
//! as whole hundredths of a pixel, many times faster than a float can be.

use std::io::Write;

use super::curves::Piece;
use crate::base::geom::Point;
use crate::draw::marks::hundredths;

/// Appends one subpath, without the points that round to the one before.
pub(super) fn push_subpath(out: &mut Vec<u8>, points: &[Point], closed: bool) {
    let (mut last, mut before, mut next) = ([u32::MAX; 2], b'M', b'L');
    for &point in points {
        let point = hundredths(point);
        if point != last {
            push_number(out, before, point[0]);
            push_number(out, b' ', point[1]);
            (last, before, next) = (point, next, b' ');
        }
    }
    if closed && !points.is_empty() {
        out.push(b'Z');
    }
}

/// Appends the numbers of a polygon.
pub(super) fn push_points(out: &mut Vec<u8>, points: &[Point]) {
    for [x, y] in points.iter().map(|&it| hundredths(it)) {
        push_number(out, b' ', x);
        push_number(out, b',', y);
    }
}

/// Appends one subpath of curves. Their handles may lie off the page, so numbers have signs.
pub(super) fn push_curves(out: &mut Vec<u8>, pieces: &[Piece], closed: bool) {
    let round = |px: f64| (px * 100.0).round() / 100.0 + 0.0;
    let text = |point: Point| format!("{} {}", round(point.x), round(point.y));
    for &piece in pieces {
        let written = match piece {
            Piece::Move(to) => write!(out, "M{}", text(to)),
            Piece::Line(to) => write!(out, "L{}", text(to)),
            Piece::Cubic(points) => write!(out, "C{}", points.map(text).join(" ")),
            Piece::Arc(arc, to) => {
                let (radius, sweep) = (round(arc.radius), u8::from(arc.sweep > 0.0));
                write!(out, "A{radius} {radius} 0 0 {sweep} {}", text(to))
            }
        };
        written.expect("memory takes any write");
    }
    if closed && !pieces.is_empty() {
        out.push(b'Z');
    }
}

/// The same subpath for a writer that takes numbers.
pub(super) fn rounded(points: &[Point]) -> impl Iterator<Item = [f32; 2]> {
    let distinct = points.chunk_by(|&a, &b| hundredths(a) == hundredths(b));
    distinct.map(|same| hundredths(same[0]).map(|n| n as f32 / 100.0))
}

/// Appends a byte, then the number without needless zeros. It lays all of `ddddd.dd` out in one
/// word and trims that, since branches on the number of digits would be mispredicted.
#[inline]
fn push_number(out: &mut Vec<u8>, before: u8, hundredths: u32) {
    const PAIRS: [u16; 100] = {
        let (mut pairs, mut n) = ([0; 100], 0);
        while n < 100 {
            pairs[n as usize] = (n / 10) | ((n % 10) << 8);
            n += 1;
        }
        pairs
    };
    let pair = |n: u32| u64::from(PAIRS[(n % 100) as usize]);
    let (whole, fraction) = (hundredths / 100, pair(hundredths));
    let digits = u64::from(whole / 10_000) | pair(whole / 100) << 8 | pair(whole) << 24;
    let leading = (digits | 1 << 32).trailing_zeros() / 8;
    let trailing = usize::from(fraction >> 8 == 0) + 2 * usize::from(fraction == 0);
    let text = ((digits | fraction << 48) | u64::from_le_bytes(*b"00000.00")) >> (8 * leading);
    let mut bytes = [before; 9];
    bytes[1..].copy_from_slice(&text.to_le_bytes());
    let end = out.len() + bytes.len() - leading as usize - trailing;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAX_HUNDREDTHS: u32 = 9_999_999;

    #[test]
    fn numbers_read_as_the_standard_library_writes_them() {
        for n in (0..20_000)
            .chain((0..=MAX_HUNDREDTHS).step_by(997))
            .chain([MAX_HUNDREDTHS])
        {
            let mut text = Vec::new();
            push_number(&mut text, b' ', n);
            assert_eq!(
                String::from_utf8(text).unwrap(),
                format!(" {}", f64::from(n) / 100.0)
            );
        }
    }

    #[test]
    fn points_that_round_together_are_written_once() {
        let points = [(0.0, -0.001), (1.5, 2.0), (1.501, 2.0), (10.254, 0.05)].map(Point::from);
        let mut text = Vec::new();
        push_subpath(&mut text, &points, true);
        assert_eq!(text, b"M0 0L1.5 2 10.25 0.05Z");
    }
}

//! NewStroke, the single-stroke font that Vladimir Uryvaev gave to the public domain.
//!
//! Its crate has two faults, which are mended here. It keeps only the first two parts of a glyph, so
//! fractions and letters with several accents are put together anew. And where the font turns a
//! shape over or makes it an index, the crate does not move it to its height.

use kurbo::Affine;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;
use vector_text_core::Renderer;
use vector_text_newstroke::NewstrokeRenderer;

use super::glyph::{CAPITAL, Glyph};
use crate::base::geom::Point;

/// Where the crate has it.
const BASELINE: f64 = 9.0;
/// The height of a small letter.
const SMALL: f64 = 14.0;
/// The crate's table ends here, and it panics on any later character.
const FIRST_UNKNOWN: char = '\u{27ff}';
/// The other glyphs that have three parts, and those of which some strokes are astray.
const MAIMED: &str = "¼½¾ɉɨʄҊҋḭị₡₫\
    ƾɰɺɻʮʯӚӛᴉᴤᴯᵎᵢᵿⁱ∄⋠⋡⍎⍑⍒⍖⍝⍡⍢⍫⍲⎀⎒◕ƈƙƥɠʛʠṲṳ⁐↔↕∛∜⍊⍓⍔⍗⎶⏁⏄⏇⏓⏕◑◓◙◨◩◱◵◲◶";
/// How far up each of these glyphs belongs.
const ASTRAY: [(f64, &str); 6] = [
    (18.0, "‘“"),
    (SMALL, "¡¿ƍǝɐɒɔəɚɜɝɞɥɯɹʇʊʌʍʎʞэәᴂᴈᴐᴒᴔᴖᴚᴟᴥᵷ‸ʁ"),
    (CAPITAL, "ƆƏƜƱɅʖЭӘ⁎∇∋∌⋽⌟⏋∀⋶⌞⎾"),
    (
        13.0,
        "ª²³¹ºᴬᴭᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴽᴾᴿᵀᵁᵂᵃᵄᵅᵆᵇᵈᵉᵊᵋᵌᵍᵏᵐᵑᵒᵓᵔᵕᵖᵗᵘᵙᵚᵛᵜᵝᵞᵟᵠᵡᵸ⁰⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽ⁿᴲᴻ⁾",
    ),
    (-6.0, "ᵣᵤᵥᵦᵧᵨᵩᵪ₀₁₂₃₄₅₆₇₈₉₊₋₌₍ₐₑₒₓₔ₎"),
    (
        16.0,
        "‿↓↙↚↡↧↲↵↽⇃⇊⇍⇐⇓⇙⇟⇠⇣⇤⇦⇩⇷⇺∓∧∩∵≂⊓⊤⊼⋀⋂⋏⋒⋝⋟⋾⌄⌅⌉⌏⌙⌡⌢⌵⎐⎗⎠⎦⎭⎼⎽⏊⏎⏏⏝⏟⏡\
        ▼▽▾▿◀◁◂◃◄◅◗◛◞◡◤◸↘↳↴⇁⇂⇘⇲∐⋜⋞⋷⌈⌎⎝⎣⎩⎳⎵⏗◟◥◹",
    ),
];
/// The accent of each of these, which is its last stroke, belongs higher by a small letter.
const ACCENT_ASTRAY: &str = "ģḀḁḄḅḌḍḤḥḲḳḶḷṂṃṆṇṚṛṢṣṬṭṾṿẈẉẒẓẠạẸẹỊỌọỤụỴỵ\
    ḆḇḎḏḴḵḺḻṈṉṞṟṮṯẔẕẖḒḓḘḙḼḽṊṋṰṱṶṷḚḛḬṴṵḪḫẢảẺẻỈỉỎỏỦủỶỷ";
/// Each accent is taken from the first of these that can bear it.
const BEARERS: &str = "aeouzα";
/// Between a letter and an accent.
const GAP: f64 = 3.0;
/// The size of the figures in a fraction.
const FIGURES: f64 = 0.6;

/// Of a character with its accents.
pub fn glyph(letter: &str) -> Option<Glyph> {
    let spelt: String = letter.nfkd().collect();
    if let Some((above, below)) = spelt.split_once('⁄').filter(|it| !it.0.is_empty()) {
        return fraction(above, below);
    }
    let mut parts = letter.nfd().peekable();
    let base = parts.next()?;
    let accented = parts.peek().and_then(|&it| whole(compose(base, it)?));
    let rest = parts.skip(usize::from(accented.is_some()));
    rest.fold(accented.or_else(|| whole(base)), |glyph, mark| {
        Some(with_accent(glyph?, accent(mark)?))
    })
}

fn whole(c: char) -> Option<Glyph> {
    if c >= FIRST_UNKNOWN || MAIMED.contains(c) {
        return None;
    }
    // The crate tells a glyph's width only by where it puts the next one.
    let [mut points, next] =
        [format!("{c}I"), "I".into()].map(|text| NewstrokeRenderer::render_text(&text, ()));
    let moved = points.split_off(points.len() - next.len());
    let astray = ASTRAY.iter().find(|(_, glyphs)| glyphs.contains(c));
    let rise = BASELINE + astray.map_or(0.0, |it| it.0);
    let place = |it: &vector_text_core::Point| Point::new(it.x.into(), f64::from(it.y) - rise);
    let strokes = points.chunk_by(|_, it| it.pen).filter(|it| it.len() > 1);
    let mut glyph = Glyph {
        strokes: strokes.map(|it| it.iter().map(place).collect()).collect(),
        advance: f64::from(moved[0].x - next[0].x),
    };
    if ACCENT_ASTRAY.contains(c) {
        (glyph.strokes.last_mut()?.iter_mut()).for_each(|point| point.y -= SMALL);
    }
    (c == ' ' || !glyph.strokes.is_empty()).then_some(glyph)
}

/// Where it lies on a small letter.
fn accent(mark: char) -> Option<Glyph> {
    BEARERS.chars().find_map(|bearer| {
        let mut glyph = whole(compose(bearer, mark)?)?;
        let own = whole(bearer)?.strokes.len();
        glyph.strokes = glyph.strokes.get(own..)?.to_vec();
        (!glyph.strokes.is_empty()).then_some(glyph)
    })
}

fn with_accent(mut letter: Glyph, mut accent: Glyph) -> Glyph {
    let (ink, own) = (letter.bounds(), accent.bounds());
    let down = match own.center().y < -CAPITAL / 2.0 {
        true => ink.y0 - GAP - own.y1,
        false => ink.y1.max(0.0),
    };
    accent.transform(Affine::translate((ink.center().x - own.center().x, down)));
    letter.strokes.append(&mut accent.strokes);
    letter
}

/// In small figures, so that 1½ does not read as 11/2.
fn fraction(above: &str, below: &str) -> Option<Glyph> {
    let figures = |text: &str, rise: f64| {
        let mut row: Glyph = text.chars().map(whole).collect::<Option<_>>()?;
        row.transform(Affine::scale(FIGURES).then_translate((0.0, -rise).into()));
        Some(row)
    };
    let (advance, lean) = (GAP, CAPITAL / 4.0);
    let ends = [
        (advance / 2.0 - lean, 0.0),
        (advance / 2.0 + lean, -CAPITAL),
    ];
    let bar = Glyph {
        strokes: vec![ends.map(Point::from).into()],
        advance,
    };
    let raised = figures(above, (1.0 - FIGURES) * CAPITAL)?;
    Some([raised, bar, figures(below, 0.0)?].into_iter().collect())
}

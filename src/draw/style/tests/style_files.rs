use super::*;

const VERSION_1: &str = include_str!("version-1.toml");

#[track_caller]
fn assert_refused(text: &str, line: u32, part: &str) {
    let error = Style::from_toml(text).unwrap_err().to_string();
    assert!(error.starts_with(&format!("line {line}: ")), "{error}");
    assert!(error.contains(part), "{error}");
}

#[test]
fn a_version_1_file_keeps_its_meaning() {
    let (style, page) = (style(VERSION_1), page("3200x2400"));
    let layers: Vec<_> = style.layers().map(Layer::id).collect();
    assert_eq!(
        layers.join(" "),
        "silhouette contour hidden hatch tone shade cast fill"
    );
    assert_eq!(style.background, Some(Color::opaque([255, 250, 240])));
    assert_eq!((style.seed, style.plotter), (7, false));

    let look = style.look(Layer::Silhouette, None);
    let rounded = |measure: &Measure| (measure.px(page.unit()) * 100.0).round() / 100.0;
    let px = |measures: &[Measure]| Vec::from_iter(measures.iter().map(rounded));
    assert_eq!(look.color, Color::opaque([0, 0, 128]));
    assert_eq!(look.cap, Cap::Square);
    assert_eq!((look.object_color, look.passes), (true, 2));
    assert_eq!([look.opacity, look.darken], [0.9, 0.5]);
    assert_eq!([look.thinning, look.pressure], [0.25, 0.3]);
    assert_eq!(px(&look.dashes), [6.0, 2.0, 1.33]);
    assert_eq!(px(&[look.width, look.min_length]), [1.89, 2.0]);
    assert_eq!(px(&[look.taper, look.overshoot]), [3.78, 4.0]);
    assert_eq!(px(&[look.wobble, look.wavelength]), [3.0, 96.0]);
    assert_eq!(px(&[look.smoothing, look.motif_length]), [2.0, 18.0]);
    assert_eq!(look.motif, "M0 0 2. -2 4 0".parse().ok());
    let widths = [true, false].map(|lit| style.look(Layer::Contour, Some(lit)).width);
    assert_eq!(px(&widths), [1.0, 3.0]);

    let hatch = style.hatching(&page);
    assert_eq!((hatch.spacing, hatch.levels), (16.0, 2));
    assert_eq!(hatch.angle, (-30f64).to_radians());
    assert_eq!(style.details.tone, 1.5);
    let shade = style.look(Layer::Shade, None);
    assert_eq!(shade.color, Color::opaque([0, 128, 128]));
    assert_eq!(shade.opacity, 0.4);
    assert_eq!(style.look(Layer::Fill, None).opacity, 0.8);
    let shade_tint = Color::opaque([128, 0, 128]);
    let cel = CelRamp {
        bands: 4,
        specular: true,
        contrast: 0.5,
        shade_tint,
        min_lightness: 0.2,
    };
    assert_eq!(style.cel, cel);
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let text = format!("\u{feff}# café\r\n{}", VERSION_1.replace('\n', "\r\n"));
    let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let ansi = [b"# caf\xe9\r\n", VERSION_1.as_bytes()].concat();
    for bytes in [text.into_bytes(), little, big, ansi] {
        assert_eq!(Style::from_bytes(&bytes).unwrap(), style(VERSION_1));
    }
}

#[test]
fn a_built_in_style_is_its_file_and_can_be_a_base() {
    for name in Style::NAMES {
        let built_in = Style::built_in(name).unwrap();
        assert_eq!(style(Style::built_in_toml(name).unwrap()), built_in);
        assert_eq!(style(&format!("base = '{name}'")), built_in);
    }
    assert_eq!(style(""), Style::default());
    assert_eq!(Style::built_in("ink"), Some(Style::default()));
}

#[test]
fn the_narrower_table_wins_wherever_it_stands() {
    let style = style("[crease]\nwidth = 3\n[lines]\nwidth = 2");
    assert_eq!(style.look(Layer::Crease, None).width, Measure::Px(3.0));
    assert_eq!(style.look(Layer::Border, None).width, Measure::Px(2.0));
}

#[test]
fn an_error_has_its_line_and_the_choices() {
    let keys = "\"colour\" in [lines]; there are color, opacity";
    assert_refused("\n[lines]\ncolour = 'red'", 3, keys);
    assert_refused("\n\n[contours]\nwidth = 1", 3, "[silhouette], [contour]");
    let styles = "one of ink, technical, plotter, sketch, toon";
    assert_refused("base = 'inky'", 1, styles);
    let layers = "there are silhouette, contour";
    assert_refused("layers = [\n'contour',\n'edges']", 3, layers);
    for (text, part) in [
        ("[hidden]\r\ncap = 'flat'", "one of round, butt, square"),
        ("[hatch]\nlevels = 2.5", "a whole number from 1 to 8"),
        ("[hatch]\nspacing = 0", "0.01 px or more"),
        ("[lines]\nwidth = '2 furlongs'", "u, px, mm, cm, in or pt"),
        ("[lines]\nopacity = nan", "from 0 to 1"),
        ("[lines]\ndashes = [0, 0]", "not all 0"),
        ("[lines]\nmotif = 'M0 0 V5'", "advances along x"),
        ("[lines]\nmotif = 'M0 0 L1 1 #'", "SVG path data"),
        (
            "[lines]\nmotif = 'M0 0 A1e300 1 0 11 2 0'",
            "no number above",
        ),
        ("[shade]\nwidth = 1", "there are color, opacity"),
        ("[lines]\nwidth = 2mm", "not valid TOML"),
        ("future = 1\nversion = 2", "update lineart"),
    ] {
        assert_refused(text, 2, part);
    }
}

#[test]
fn an_error_holds_no_control_characters() {
    let error = Style::from_toml("[lines]\nopacity = '''\n\t'''").unwrap_err();
    assert!(!error.to_string().contains(char::is_control));
}

#[test]
fn what_a_file_sets_wins_over_what_would_undo_it_in_its_base() {
    let follows_objects = |lines: &str| {
        let style = style(&format!("base = 'toon'\n[lines]\n{lines}"));
        style.look(Layer::Contour, None).object_color
    };
    assert!(!follows_objects("color = 'black'"));
    assert!(follows_objects("object-color = true\ncolor = 'black'"));
    assert_eq!(style("base = 'sketch'\nplotter = true").background, None);
}

#[test]
fn the_likeliest_slips_are_told_their_cure() {
    assert_refused("[lines]\nwidth = 0.5mm", 2, "in quotes");
    assert_refused("[lines]\nbackground = 'white'", 2, "above the first table");
}

#[test]
fn a_bad_move_label_or_number_is_told_what_would_do() {
    for (keys, part) in [
        ("move = [0, 1]", "x, y and z"),
        ("move = 5", "a list"),
        ("move = [0, '5mm', 0]", "a number from"),
        ("move = [0, inf, 0]", "a number from"),
        ("label = 7", "text in quotes"),
        ("number = 0", "from 1 to 9999"),
        ("number = 1.5", "a whole number"),
        ("number = 1\nmaterials = 'Steel'", "no materials"),
        ("lines = { number = 1 }", "beside objects"),
        (
            "section-hatch.pattern = 'dots'",
            "lines, crossed, solid, none",
        ),
    ] {
        assert_refused(&format!("[[rule]]\nobjects = 'pin'\n{keys}"), 3, part);
    }
}

#[test]
fn rules_that_are_only_about_parts_do_not_count_towards_the_limit() {
    let rules = |key: &str| format!("[[rule]]\nobjects = 'pin'\n{key}\n").repeat(200);
    let style = style(&(rules("number = 3") + "[[rule]]\nobjects = 'pin'\nlines.width = 7"));
    let ruled = &style.rules.applied(&style, [1].into_iter())[&1];
    assert_eq!(ruled.look(Layer::Crease, None).width, Measure::Px(7.0));
    assert_refused(&rules("lines.width = 7"), 1, "at most 128 rules");
}

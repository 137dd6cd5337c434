use super::*;

const VERSION_1: &str = include_str!("version-1.toml");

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
    let px = |measure: &Measure| (measure.px(page.unit()) * 100.0).round() / 100.0;
    assert_eq!(
        (look.color, look.cap),
        (Color::opaque([0, 0, 128]), Cap::Square)
    );
    assert_eq!((look.object_color, look.passes), (true, 2));
    assert_eq!(
        [look.opacity, look.darken, look.thinning, look.pressure],
        [0.9, 0.5, 0.25, 0.3]
    );
    assert_eq!(
        look.dashes.iter().map(px).collect::<Vec<_>>(),
        [6.0, 2.0, 1.33]
    );
    assert_eq!(
        [look.width, look.min_length, look.taper].each_ref().map(px),
        [1.89, 2.0, 3.78]
    );
    assert_eq!(
        [look.wobble, look.wavelength, look.overshoot]
            .each_ref()
            .map(px),
        [3.0, 96.0, 4.0]
    );
    assert_eq!(
        (look.motif.clone(), px(&look.motif_length)),
        ("M0 0 2. -2 4 0".parse().ok(), 18.0)
    );
    assert_eq!(
        [true, false].map(|lit| px(&style.look(Layer::Contour, Some(lit)).width)),
        [1.0, 3.0]
    );

    assert_eq!(px(&look.smoothing), 2.0);

    let hatch = style.hatching(&page);
    assert_eq!(
        (hatch.spacing, hatch.angle, hatch.levels),
        (16.0, (-30f64).to_radians(), 2)
    );
    assert_eq!(style.tone().detail, 1.5);
    let shade = style.look(Layer::Shade, None);
    assert_eq!(
        (shade.color, shade.opacity),
        (Color::opaque([0, 128, 128]), 0.4)
    );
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
}

#[test]
fn the_narrower_table_wins_wherever_it_stands() {
    let style = style("[crease]\nwidth = 3\n[lines]\nwidth = 2");
    assert_eq!(style.look(Layer::Crease, None).width, Measure::Px(3.0));
    assert_eq!(style.look(Layer::Border, None).width, Measure::Px(2.0));
}

#[test]
fn an_error_has_its_line_and_the_choices() {
    for (text, line, part) in [
        (
            "\n[lines]\ncolour = 'red'",
            3,
            "\"colour\" in [lines]; there are color, opacity",
        ),
        ("\n\n[contours]\nwidth = 1", 3, "[silhouette], [contour]"),
        (
            "base = 'inky'",
            1,
            "one of ink, technical, plotter, sketch, toon",
        ),
        (
            "layers = [\n'contour',\n'edges']",
            3,
            "there are silhouette, contour",
        ),
        ("[hidden]\r\ncap = 'flat'", 2, "one of round, butt, square"),
        ("[hatch]\nlevels = 2.5", 2, "a whole number from 1 to 8"),
        ("[hatch]\nspacing = 0", 2, "0.01 px or more"),
        (
            "[lines]\nwidth = '2 furlongs'",
            2,
            "u, px, mm, cm, in or pt",
        ),
        ("[lines]\nopacity = nan", 2, "from 0 to 1"),
        ("[lines]\ndashes = [0, 0]", 2, "not all 0"),
        ("[lines]\nmotif = 'M0 0 V5'", 2, "advances along x"),
        ("[lines]\nmotif = 'M0 0 L1 1 #'", 2, "SVG path data"),
        (
            "[lines]\nmotif = 'M0 0 A1e300 1 0 11 2 0'",
            2,
            "no number above",
        ),
        ("[shade]\nwidth = 1", 2, "there are color, opacity"),
        ("[lines]\nwidth = 2mm", 2, "not valid TOML"),
        ("future = 1\nversion = 2", 2, "update lineart"),
    ] {
        let error = Style::from_toml(text).unwrap_err();
        assert!(
            error.to_string().starts_with(&format!("line {line}: ")),
            "{error}"
        );
        assert!(error.to_string().contains(part), "{error}");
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
    for (text, cure) in [
        ("[lines]\nwidth = 0.5mm", "in quotes"),
        ("[lines]\nbackground = 'white'", "above the first table"),
    ] {
        let error = Style::from_toml(text).unwrap_err();
        assert!(
            error.to_string().starts_with("line 2: ") && error.to_string().contains(cure),
            "{error}"
        );
    }
}

use kurbo::{Rect, Size};

use super::*;

#[test]
fn lengths_take_every_unit() {
    for inch in ["96", "96px", "25.4mm", " 2.54 cm ", "1in", "72PT"] {
        assert_near(inch.parse::<Length>().unwrap().px(), 96.0, 1e-9);
    }
    for bad in ["", "mm", "-1", "1,5mm", "3ft", "nan", "inf", "1e9"] {
        assert!(bad.parse::<Length>().is_err(), "{bad}");
    }
}

#[test]
fn one_paper_has_many_spellings() {
    for text in [
        "a4-landscape",
        "A4 Landscape",
        "297x210mm",
        "297mm x 210mm",
        "29.7×21cm",
    ] {
        let page = page(text);
        assert!(page.is_paper(), "{text}");
        assert_near(page.size().width, 1122.52, 0.01);
        assert_near(page.size().height, 793.70, 0.01);
        assert_near(page.frame().x0, 37.80, 0.01);
    }
    assert_near(page("letter").size().width, 816.0, 1e-9);
}

#[test]
fn a_page_in_pixels_has_no_margin() {
    for text in ["800x600", "800X600", "800x600px", "800pxx600px"] {
        assert!(!page(text).is_paper(), "{text}");
        assert_eq!(page(text).frame(), Rect::new(0.0, 0.0, 800.0, 600.0));
    }
}

#[test]
fn a_bad_size_is_refused_with_the_choices() {
    for bad in [
        "",
        "800",
        "x",
        "800x",
        "0x600",
        "-8x6",
        "1e9x1e9",
        "800x600x2",
        "a4-sideways",
    ] {
        assert!(bad.parse::<PageSize>().is_err(), "{bad}");
    }
    let error = "a9".parse::<PageSize>().unwrap_err();
    assert!(error.contains("a4, a5, a6, letter"));
}

#[test]
fn the_default_page_takes_the_cameras_aspect() {
    let size = |aspect| Page::new(None, None, None, aspect).unwrap().size();
    assert_eq!(size(None), Size::new(1600.0, 1200.0));
    assert_eq!(size(Some(2.0)), Size::new(1600.0, 800.0));
    assert_eq!(size(Some(0.5)), Size::new(800.0, 1600.0));
    assert_eq!(size(Some(f64::NAN)), size(None));
}

#[test]
fn a_camera_of_another_aspect_is_letterboxed() {
    let page = Page::new("500x500".parse().ok(), "50".parse().ok(), None, Some(2.0)).unwrap();
    assert_eq!(page.frame(), Rect::new(50.0, 150.0, 450.0, 350.0));
}

#[test]
fn the_unit_follows_the_picture_and_not_the_page() {
    let unit = |size: &str, aspect| {
        Page::new(size.parse().ok(), None, None, aspect)
            .unwrap()
            .unit()
    };
    let camera = Some(f64::from(4f32 / 3.0));
    for size in ["800x600", "6000x600", "800x5000"] {
        assert_eq!(unit(size, camera), 0.5f64.sqrt(), "{size}");
    }
    assert_near(unit("a4", camera), unit("210x163mm", camera), 1e-9);
    assert_eq!(unit("default", Some(7.3)), 1.0);
    assert_eq!(unit("1920x1080", None), 1.2);
    assert_eq!(unit("6000x600", None), unit("1200x600", None));
}

#[test]
fn a_margin_must_leave_room() {
    let error = Page::new("a4".parse().ok(), "105mm".parse().ok(), None, None).unwrap_err();
    assert!(error.contains("margin"));
}

#[test]
fn dpi_sizes_a_png_of_paper_only() {
    let raster = |size: &str, dpi| Page::new(size.parse().ok(), None, dpi, None)?.raster_size();
    assert_eq!(raster("a4", None), Ok((2480, 3508)));
    assert_eq!(raster("letter", Some(100.0)), Ok((850, 1100)));
    assert_eq!(raster("640x480", Some(600.0)), Ok((640, 480)));
    assert!(raster("a0", Some(2400.0)).unwrap_err().contains("limit"));
    assert!(raster("a4", Some(0.0)).is_err());
}

#[test]
fn colours_read_as_in_css() {
    for text in [
        "navy",
        "Navy",
        "#000080",
        "000080",
        " rgb(0, 0, 128) ",
        "#000080ff",
        "rgb(0 0 128 / 100%)",
        "hsl(240deg 100 25.1)",
        "hwb(240 0% 49.8%)",
        "oklch(0.2711 0.1879 264.05)",
    ] {
        assert_eq!(text.parse(), Ok(Color::opaque([0, 0, 128])), "{text}");
    }
    assert_eq!("none".parse::<Color>().unwrap().alpha, 0);
    for bad in ["", "#12", "navy blue", "red\" onload=\"x", "#ééé"] {
        assert!(bad.parse::<Color>().is_err(), "{bad}");
    }
}

#[test]
fn css_and_the_looser_spellings_of_stored_styles_agree() {
    let read = |text: &str| text.parse::<Color>().map(|color| (color.rgb, color.alpha));
    for text in [
        "hsl(210 40 17)",
        "hsl(210, 40, 17)",
        "HSL(210 , 40%, 17%)",
        "hsl(-150, 0.4, 0.17)",
        "rgb(26,43 61,)",
        "rgb(10.2%, 0.169, 0.239)",
    ] {
        assert_eq!(read(text), Ok(([26, 43, 61], 255)), "{text}");
    }
    assert_eq!(read("rgb(300 -1 3 0.5)"), Ok(([255, 0, 3], 128)));
    assert_eq!(read("hsl(0., 0%, 10.%)"), Ok(([26; 3], 255)));
    assert_eq!(read("hsl(0, 150%, 25%)"), Ok(([128, 0, 0], 255)));
}

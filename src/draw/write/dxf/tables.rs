//! Layers and line types, and the records that readers expect of every file.

use super::look::{INK, Look};
use super::space::Space;
use super::tags::{Handle, Tags};

const SPACES: [(&str, Handle); 2] = [
    ("*Model_Space", Handle::MODEL_SPACE),
    ("*Paper_Space", Handle::PAPER_SPACE),
];

/// One table, as its records are added.
struct Table<'a> {
    tags: &'a mut Tags,
    next: &'a mut Handle,
    kind: &'static str,
    class: &'static str,
    handle: Handle,
}

impl Table<'_> {
    /// Ends the table before, if there is one.
    fn open(&mut self, kind: &'static str, class: &'static str, records: usize) -> &mut Self {
        if !self.kind.is_empty() {
            self.tags.add(0, "ENDTAB");
        }
        (self.kind, self.class, self.handle) = (kind, class, self.next.take(1));
        self.tags.add(0, "TABLE").add(2, kind);
        self.tags.add(5, self.handle).add(330, Handle::NONE);
        self.tags.class("SymbolTable").add(70, records);
        self
    }

    fn record(&mut self, name: &str) -> &mut Tags {
        let handle = self.next.take(1);
        self.record_at(name, handle).add(70, 0)
    }

    fn record_at(&mut self, name: &str, handle: Handle) -> &mut Tags {
        let class = format!("{}TableRecord", self.class);
        let tags = self.tags.start(self.kind, handle, self.handle);
        tags.class("SymbolTableRecord").class(&class).add(2, name)
    }

    /// Dashes and gaps by turns, in millimetres.
    fn line_type(&mut self, name: &str, dashes: &[f64]) {
        let tags = self.record(name).add(3, "").add(72, b'A');
        tags.add(73, dashes.len()).length(40, dashes.iter().sum());
        for (dash, sign) in dashes.iter().zip([1.0, -1.0].iter().cycle()) {
            tags.length(49, sign * dash).add(74, 0);
        }
    }

    fn layer(&mut self, name: &str, color: u8, line_type: &str, weight: u8) {
        let tags = self.record(name).add(62, color).add(6, line_type);
        tags.add(370, weight).add(390, Handle::PLOT_STYLE);
    }
}

pub fn tables(space: Space, layers: &[Vec<Look>], next: &mut Handle) -> Tags {
    let mut tags = Tags::default();
    let mut table = Table {
        tags: tags.section("TABLES"),
        next,
        kind: "",
        class: "",
        handle: Handle::NONE,
    };
    let page = space.page;
    let view = table.open("VPORT", "Viewport", 1).record("*Active");
    view.point(10, [0.0; 2]).point(11, [1.0; 2]);
    view.point(12, space.place(page.to_rect().center()));
    view.length(40, space.length(page.height));
    view.ratio(41, page.width / page.height);

    let looks = layers.iter().flatten();
    let dashed = looks.filter(|look| !look.drawn.dashes.is_empty());
    table.open("LTYPE", "Linetype", 3 + dashed.clone().count());
    for name in ["ByBlock", "ByLayer", "Continuous"] {
        table.line_type(name, &[]);
    }
    for look in dashed {
        let dashes = look.drawn.dashes.iter().map(|&px| space.length(px));
        table.line_type(&look.line_type, &Vec::from_iter(dashes));
    }

    table.open("LAYER", "Layer", 1 + layers.len());
    table.layer("0", INK, "Continuous", 25);
    for look in layers.iter().map(|parts| &parts[0]) {
        table.layer(&look.drawn.id(), look.color, &look.line_type, look.weight);
    }

    let font = table.open("STYLE", "TextStyle", 1).record("Standard");
    font.add(40, 0).add(41, 1).add(50, 0).add(71, 0);
    font.add(42, 2.5).add(3, "txt").add(4, "");
    table.open("VIEW", "View", 0).open("UCS", "UCS", 0);
    table.open("APPID", "RegApp", 1).record("ACAD");
    table.open("DIMSTYLE", "DimStyle", 1);
    table.tags.class("DimStyleTable");
    table.record("Standard");
    table.open("BLOCK_RECORD", "Block", SPACES.len());
    for (name, handle) in SPACES {
        table.record_at(name, handle);
    }
    tags.add(0, "ENDTAB").end_section();
    tags
}

pub fn blocks(tags: &mut Tags) {
    let mut next = Handle::BLOCKS;
    tags.section("BLOCKS");
    for (name, owner) in SPACES {
        tags.start("BLOCK", next.take(1), owner);
        tags.class("Entity").add(8, "0").class("BlockBegin");
        tags.add(2, name).add(70, 0).place(10, [0.0; 2]);
        tags.add(3, name).add(1, "");
        tags.start("ENDBLK", next.take(1), owner);
        tags.class("Entity").add(8, "0").class("BlockEnd");
    }
    tags.end_section();
}

pub fn objects(tags: &mut Tags) {
    let mut next = Handle::DICTIONARIES;
    let [root, groups, styles] = [(); 3].map(|()| next.take(1));
    tags.section("OBJECTS");
    tags.start("DICTIONARY", root, Handle::NONE)
        .class("Dictionary");
    tags.add(3, "ACAD_GROUP").add(350, groups);
    tags.add(3, "ACAD_PLOTSTYLENAME").add(350, styles);
    tags.start("DICTIONARY", groups, root).class("Dictionary");
    tags.start("ACDBDICTIONARYWDFLT", styles, root)
        .class("Dictionary");
    tags.add(3, "Normal").add(350, Handle::PLOT_STYLE);
    tags.class("DictionaryWithDefault")
        .add(340, Handle::PLOT_STYLE);
    tags.start("ACDBPLACEHOLDER", Handle::PLOT_STYLE, styles)
        .end_section();
}

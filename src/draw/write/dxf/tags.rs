//! DXF's one construct: a group code on a line, and its value on the next.

use std::fmt::{self, Display, Write};

/// The number that names a record or an entity within its file.
#[derive(Clone, Copy)]
pub struct Handle(pub usize);

impl Handle {
    pub const NONE: Self = Self(0);
    pub const MODEL_SPACE: Self = Self(1);
    pub const PAPER_SPACE: Self = Self(2);
    /// The first of four: the start and the end of each space's block.
    pub const BLOCKS: Self = Self(3);
    /// The first of three.
    pub const DICTIONARIES: Self = Self(7);
    pub const PLOT_STYLE: Self = Self(10);
    pub const FIRST_FREE: Self = Self(16);

    /// Sets so many aside, and gives the first.
    pub fn take(&mut self, count: usize) -> Self {
        self.0 += count;
        Self(self.0 - count)
    }
}

impl Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:X}", self.0)
    }
}

/// No text of the user's goes into them, so nothing needs escaping.
#[derive(Default)]
pub struct Tags(String);

impl Tags {
    pub fn add(&mut self, code: u16, value: impl Display) -> &mut Self {
        writeln!(self.0, "{code:>3}\n{value}").expect("a string takes any write");
        self
    }

    /// To a tenth of a micrometre.
    pub fn length(&mut self, code: u16, mm: f64) -> &mut Self {
        self.add(code, (mm * 1e4).round() / 1e4 + 0.0)
    }

    /// To seven places, which moves an arc of 10 m by a micrometre.
    pub fn ratio(&mut self, code: u16, value: f64) -> &mut Self {
        self.add(code, (value * 1e7).round() / 1e7 + 0.0)
    }

    pub fn point(&mut self, code: u16, [x, y]: [f64; 2]) -> &mut Self {
        self.length(code, x).length(code + 10, y)
    }

    /// A point where the format wants a z too.
    pub fn place(&mut self, code: u16, point: [f64; 2]) -> &mut Self {
        self.point(code, point).add(code + 20, 0)
    }

    pub fn start(&mut self, kind: &str, handle: Handle, owner: Handle) -> &mut Self {
        // For a style of dimensions, 5 already meant something else.
        let code = if kind == "DIMSTYLE" { 105 } else { 5 };
        self.add(0, kind).add(code, handle).add(330, owner)
    }

    pub fn class(&mut self, name: &str) -> &mut Self {
        self.add(100, format_args!("AcDb{name}"))
    }

    pub fn section(&mut self, name: &str) -> &mut Self {
        self.add(0, "SECTION").add(2, name)
    }

    pub fn end_section(&mut self) -> &mut Self {
        self.add(0, "ENDSEC")
    }

    pub fn append(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

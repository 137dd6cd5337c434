//! The named views.

/// A standard direction to look from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Side {
    /// From +z.
    Front,
    /// From -z.
    Back,
    /// From -x.
    Left,
    /// From +x.
    Right,
    /// From +y, with -z up the page.
    Top,
    /// From -y, with +z up the page.
    Bottom,
    /// From +x, +y and +z alike.
    Iso,
}

impl Side {
    pub(crate) fn angles(self) -> [f64; 2] {
        match self {
            Self::Front => [0.0, 0.0],
            Self::Back => [180.0, 0.0],
            Self::Left => [-90.0, 0.0],
            Self::Right => [90.0, 0.0],
            Self::Top => [0.0, 90.0],
            Self::Bottom => [0.0, -90.0],
            Self::Iso => [45.0, 0.5f64.sqrt().atan().to_degrees()],
        }
    }
}

//! The two sides of a line, as a viewpoint sees it.

use std::ops::{BitAnd, Index, IndexMut, Not};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineSide {
    /// Where a slice's σ is positive.
    Left,
    Right,
}

impl LineSide {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The side that a direction points to, given how far leftwards that is.
    #[inline]
    pub fn of(leftwards: f64) -> Self {
        if leftwards > 0.0 {
            Self::Left
        } else {
            Self::Right
        }
    }
}

impl Not for LineSide {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// One thing for each side.
#[derive(Clone, Copy, Default)]
pub(crate) struct BySide<T>(pub [T; 2]);

impl<T> BySide<T> {
    #[inline(always)]
    pub fn new(mut make: impl FnMut(LineSide) -> T) -> Self {
        Self([make(LineSide::Left), make(LineSide::Right)])
    }
}

impl<T> Index<LineSide> for BySide<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, side: LineSide) -> &T {
        &self.0[side as usize]
    }
}

impl<T> IndexMut<LineSide> for BySide<T> {
    #[inline(always)]
    fn index_mut(&mut self, side: LineSide) -> &mut T {
        &mut self.0[side as usize]
    }
}

/// Neither side, one or both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sides(u8);

impl Sides {
    pub const NONE: Self = Self::new(false, false);
    pub const BOTH: Self = Self::new(true, true);

    #[inline(always)]
    pub const fn new(left: bool, right: bool) -> Self {
        Self(left as u8 | (right as u8) << 1)
    }

    #[inline(always)]
    pub fn those(holds: impl Fn(LineSide) -> bool) -> Self {
        Self::new(holds(LineSide::Left), holds(LineSide::Right))
    }

    #[inline(always)]
    pub fn has(self, side: LineSide) -> bool {
        self.0 >> side as u8 & 1 != 0
    }
}

impl BitAnd for Sides {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

//! Puts things in order. Each use of a standard sort compiles a copy of it, which these have once
//! between them. Real numbers go as `f64::total_cmp` has them.

use std::cmp::Ordering;

/// From the least key, and equals stay as they were.
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let mut keys = Vec::with_capacity(items.len());
    for item in &*items {
        keys.push(key(item));
    }
    for (here, from) in swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])) {
        items.swap(here, from);
    }
}

/// The swaps that sort so many things.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let (mut order, mut swaps) = (Vec::from_iter(0..count), Vec::new());
    order.sort_by(|&a, &b| compare(a, b));
    for start in 0..count {
        let mut here = start;
        while order[here] != here {
            let from = std::mem::replace(&mut order[here], here);
            if from != start {
                swaps.push((here, from));
                here = from;
            }
        }
    }
    swaps
}

/// The same by a real number.
pub(crate) fn sort_by_value<T, V: Into<f64>>(items: &mut [T], value: impl Fn(&T) -> V) {
    sort_by_key(items, |item| rank(value(item).into()));
}

/// A whole number that rises with the value, for a key of several parts.
pub(crate) fn rank(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

pub(crate) trait Extremes: Iterator + Sized {
    /// The first of those with the least value.
    fn least_by<V: Into<f64>>(self, value: impl Fn(&Self::Item) -> V) -> Option<Self::Item> {
        self.min_by_key(|item| rank(value(item).into()))
    }

    /// The last of those with the greatest.
    fn most_by<V: Into<f64>>(self, value: impl Fn(&Self::Item) -> V) -> Option<Self::Item> {
        self.max_by_key(|item| rank(value(item).into()))
    }
}

impl<I: Iterator> Extremes for I {}

/// Bits that rise as the numbers do. Zero is less than any.
#[inline]
pub(crate) fn to_key(value: f32) -> u32 {
    let bits = value.to_bits();
    if value.is_sign_positive() {
        bits | 1 << 31
    } else {
        !bits
    }
}

#[inline]
pub(crate) fn from_key(key: u32) -> f32 {
    f32::from_bits(if key >> 31 == 1 { key ^ 1 << 31 } else { !key })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::seeded(256))]

        #[test]
        fn ranks_rise_with_the_values(a in prop::num::f64::ANY, b in prop::num::f64::ANY) {
            prop_assert_eq!(super::rank(a).cmp(&super::rank(b)), a.total_cmp(&b));
        }

        #[test]
        fn it_sorts_as_the_standard_sort_does(mut items in any::<Vec<(u8, u8)>>()) {
            let mut plain = items.clone();
            plain.sort_by_key(|it| it.0 % 8);
            super::sort_by_key(&mut items, |it| it.0 % 8);
            prop_assert_eq!(items, plain);
        }
    }
}

//! Puts things in order by a real number, as `f64::total_cmp` does.

/// From the least, and equals stay as they were. All uses share one copy of the sort.
pub(crate) fn sort_by_value<T, V: Into<f64>>(items: &mut [T], value: impl Fn(&T) -> V) {
    items.sort_by_cached_key(|item| rank(value(item).into()));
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::seeded(256))]

        #[test]
        fn ranks_rise_with_the_values(a in prop::num::f64::ANY, b in prop::num::f64::ANY) {
            prop_assert_eq!(super::rank(a).cmp(&super::rank(b)), a.total_cmp(&b));
        }
    }
}

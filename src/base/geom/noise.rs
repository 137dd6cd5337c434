//! Seeded chance, which depends on a key or a place alone, and so not on threads.

use glam::DVec3;

#[derive(Clone, Copy)]
pub(crate) struct Noise(pub u64);

impl Noise {
    /// An unrelated noise for each key. This is the output function of SplitMix64.
    pub fn fork(self, key: u64) -> Self {
        let mut z = self
            .0
            .wrapping_add(key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(z ^ z >> 31)
    }

    /// From -1 to 1.
    pub fn value(self, key: u64) -> f64 {
        (self.fork(key).0 >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    /// Three smooth fields, from about -1 to 1, that change over a distance of 1. Each is a sum of
    /// plane waves, which has no lattice or flat spots to give it away.
    pub fn fields(self) -> impl Fn(DVec3) -> DVec3 + Sync {
        const WAVES: u64 = 5;
        let wave = |index: u64| {
            let noise = self.fork(index);
            let vector = |first: u64| DVec3::from([0, 1, 2].map(|k| noise.value(first + k)));
            let frequency = 4.5 + 2.5 * noise.value(6);
            (
                vector(0).normalize_or(DVec3::X) * frequency,
                4.0 * noise.value(7),
                vector(3).signum(),
            )
        };
        let waves: Vec<_> = (0..WAVES).map(wave).collect();
        move |at| {
            let each = waves
                .iter()
                .map(|(way, phase, signs)| *signs * (way.dot(at) + phase).sin());
            (each.sum::<DVec3>() * 0.26).clamp(DVec3::NEG_ONE, DVec3::ONE)
        }
    }
}

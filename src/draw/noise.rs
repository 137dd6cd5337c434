//! Seeded chance. A stroke's depends on that stroke alone, so neither threads nor the rest of the
//! drawing can change it.

#[derive(Clone, Copy)]
pub(super) struct Noise(pub u64);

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
}

/// A smooth curve from -1 to 1 along a line, which meets itself round a loop.
#[derive(Clone, Copy)]
pub(super) struct Wave {
    noise: Noise,
    knots_per_px: f64,
    knots: u64,
}

impl Wave {
    pub fn new(noise: Noise, wavelength: f64, length: f64, closed: bool) -> Self {
        let knots_per_px = 2.0 / wavelength;
        if !closed {
            return Self {
                noise,
                knots_per_px,
                knots: u64::MAX,
            };
        }
        let knots = (length * knots_per_px).round().max(1.0);
        Self {
            noise,
            knots_per_px: knots / length,
            knots: knots as u64,
        }
    }

    /// A quadratic B-spline through random knots, which has no flat spots to give them away.
    pub fn at(&self, along: f64) -> f64 {
        let place = along * self.knots_per_px;
        let (first, t) = (place as u64, place.fract());
        let [a, b, c] = [0, 1, 2].map(|i| self.noise.value((first + i) % self.knots));
        0.5 * (a * (1.0 - t) * (1.0 - t) + c * t * t) + b * (0.5 + t * (1.0 - t))
    }
}

//! Finds the vertices that share a position.

use glam::Vec3;

/// For each position, the index of the first one that equals it.
pub(super) fn weld(positions: &[Vec3]) -> Vec<u32> {
    const FREE: u32 = 0;
    /// Slots are hashed this far ahead of their use, so that their cache misses overlap.
    const AHEAD: usize = 64;

    let size = (positions.len() * 2).next_power_of_two().max(2);
    let shift = 64 - size.trailing_zeros();
    let mut table = vec![FREE; size];
    let mut first = Vec::with_capacity(positions.len());
    let mut slots = [(0, FREE); AHEAD];
    for batch in positions.chunks(AHEAD) {
        for (slot, &position) in slots.iter_mut().zip(batch) {
            let index = (hash(position) >> shift) as usize;
            *slot = (index, table[index]);
        }
        for (&(mut slot, early), position) in slots.iter().zip(batch) {
            // Entries are one more than an index, and never change once they are set.
            let mut entry = if early == FREE { table[slot] } else { early };
            while entry != FREE && positions[entry as usize - 1] != *position {
                slot = (slot + 1) & (size - 1);
                entry = table[slot];
            }
            if entry == FREE {
                entry = first.len() as u32 + 1;
                table[slot] = entry;
            }
            first.push(entry - 1);
        }
    }
    first
}

/// The high bits are well mixed.
fn hash(position: Vec3) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    // Adding zero turns -0 into 0.
    let [x, y, z] = (position + 0.0).to_array().map(|c| u64::from(c.to_bits()));
    let mixed = (x | y << 32).wrapping_mul(ODD);
    (mixed.rotate_left(29) ^ z).wrapping_mul(ODD)
}

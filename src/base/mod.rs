//! What every other folder stands on: geometry with the shared tolerances, strokes, the table of
//! layers, errors, threads, and the memory that is left.

pub(crate) mod diagnostic;
pub(crate) mod geom;
pub(crate) mod layer;
pub(crate) mod memory;
pub(crate) mod order;
pub(crate) mod parallel;
pub(crate) mod stroke;

/// For a property test: the same cases on every run. `PROPTEST_CASES` asks for another number.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: std::env::var("PROPTEST_CASES").map_or(cases, |it| it.parse().unwrap()),
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Default::default()
    }
}

//! Seeded damage, for the tests of this crate's readers.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

pub fn seeded() -> ProptestConfig {
    let mut config = ProptestConfig::default();
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config.failure_persistence = None;
    config
}

#[derive(Debug)]
pub struct Damage {
    overwritten: Vec<(Index, u8)>,
    cut: Option<Index>,
}

pub fn damage() -> impl Strategy<Value = Damage> {
    let overwritten = prop::collection::vec(any::<(Index, u8)>(), 0..6);
    let cut = prop::option::weighted(0.2, any::<Index>());
    (overwritten, cut).prop_map(|(overwritten, cut)| Damage { overwritten, cut })
}

impl Damage {
    pub fn apply(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        for (at, byte) in &self.overwritten {
            *at.get_mut(&mut bytes) = *byte;
        }
        bytes.truncate(self.cut.map_or(usize::MAX, |at| at.index(bytes.len())));
        bytes
    }
}

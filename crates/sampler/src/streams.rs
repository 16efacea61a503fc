//! Random bits: trajectory i has xoshiro256++ stream i of the seed.

use std::sync::LazyLock;

use lanes::{LANES, Simd, Words, each};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

type State = [u64; 4];

/// The streams of one seed, in order. Each begins 2¹²⁸ draws after the one before.
#[derive(Clone, Debug)]
pub struct Streams(State);

impl Streams {
    /// The streams from index `first` on.
    pub fn new(seed: u64, first: u64) -> Self {
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        if first > 0 {
            generator.jump_ce(first, 128);
        }
        Self(words(&generator))
    }

    /// The next eight streams.
    pub fn batch(&mut self) -> Generators {
        let states = each(|_| {
            let state = self.0;
            self.0 = jump(state);
            state
        });
        Generators([0, 1, 2, 3].map(|word| states.map(|state| state[word])))
    }
}

fn words(generator: &Xoshiro256PlusPlus) -> State {
    let bytes = generator.state();
    std::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]))
}

/// A jump is linear over GF(2), so it is the XOR of the jumps of the state's 64 nibbles. That is
/// ten times faster than stepping, and the streams are handed out by one thread.
fn jump(state: State) -> State {
    static JUMPS: LazyLock<Vec<[State; 16]>> = LazyLock::new(|| {
        let jumped = |nibble: usize, value: usize| {
            let mut seed = [0; 32];
            seed[nibble / 2] = (value as u8) << (nibble % 2 * 4);
            let mut generator = Xoshiro256PlusPlus::from_seed(seed);
            generator.jump();
            if value == 0 { [0; 4] } else { words(&generator) }
        };
        (0..64).map(|nibble| std::array::from_fn(|value| jumped(nibble, value))).collect()
    });
    JUMPS.iter().enumerate().fold([0; 4], |sum, (nibble, jumps)| {
        let part = jumps[(state[nibble / 16] >> (nibble % 16 * 4)) as usize % 16];
        std::array::from_fn(|word| sum[word] ^ part[word])
    })
}

/// A generator for each lane, stored word by word so that they step as vectors.
#[derive(Clone, Copy, Debug)]
pub struct Generators<W = [u64; LANES]>(pub [W; 4]);

impl Generators {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Generators<S::W> {
        let [a, b, c, d] = &self.0;
        Generators([simd.words(a), simd.words(b), simd.words(c), simd.words(d)])
    }
}

impl<W: Words> Generators<W> {
    /// Each lane's next draw.
    #[inline(always)]
    pub fn draw(&mut self) -> [u64; LANES] {
        let [a, b, c, d] = self.0;
        let ac = a.xor(c);
        let bd = b.xor(d);
        self.0 = [a.xor(bd), b.xor(ac), ac.xor(b.shift_left(17)), bd.rotate_left(45)];
        a.add(d).rotate_left(23).add(a).store()
    }

    #[inline(always)]
    pub(crate) fn store(self) -> Generators {
        let [a, b, c, d] = self.0;
        Generators([a.store(), b.store(), c.store(), d.store()])
    }
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::rand_core::Rng;

    use super::*;

    #[test]
    fn lane_i_draws_what_rand_xoshiro_does_after_i_jumps() {
        let mut reference = Xoshiro256PlusPlus::seed_from_u64(7);
        (0..1003).for_each(|_| reference.jump());
        let mut streams = Streams::new(7, 1003);
        for _ in 0..3 {
            let mut generators = streams.batch();
            let bits = [(); 20].map(|()| generators.draw());
            for lane in 0..LANES {
                let mut stream = reference.clone();
                assert!(bits.iter().all(|bits| bits[lane] == stream.next_u64()));
                reference.jump();
            }
        }
    }
}

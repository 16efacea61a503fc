//! The samples themselves.

use lanes::{Isa, LANES};
use mdp::Process;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sampler::{Sampler, Samples, Sampling, Streams};
use serde_json::json;

use crate::harness::*;
use crate::kernels::mdp;

pub const KINDS: [Sampling; 4] = [
    Sampling::Markov,
    Sampling::Iid,
    Sampling::Sticky { stay: 0.5 },
    Sampling::Replay { buffer: 3 },
];

fn draw(
    process: &Process,
    (sampling, isa): (Sampling, Isa),
    first: u64,
    steps: usize,
) -> Vec<Samples> {
    let sampler = Sampler::new(process, sampling, isa);
    let mut samples = vec![[0; LANES]; steps];
    sampler.draw(&mut sampler.start(&mut Streams::new(1, first)), &mut samples);
    samples
}

/// Given its visits, a state's moves are multinomial. Each of the 12 counts that can vary is held
/// to five standard errors: a false alarm of 7e-6.
#[test]
fn moves_are_as_frequent_as_p_says() {
    let p = [
        [0.1, 0.0, 0.6, 0.3],
        [0.25, 0.25, 0.25, 0.25],
        [0.999, 0.001, 0.0, 0.0],
        [0.0, 0.7, 0.2, 0.1],
    ];
    let mdp = mdp(json!({ "gamma": 0.5, "transitions": p }));
    let mut counts = [[0.0; 4]; 4];
    for pair in draw(&mdp.process, (Sampling::Markov, Isa::best()), 0, 200_000).windows(2) {
        for (step, then) in pair[0].into_iter().zip(pair[1]) {
            let [step, then] = [step, then].map(|sample| mdp.steps[sample as usize]);
            assert_eq!(step.next, Some(then.state));
            counts[step.state][then.state] += 1.0;
        }
    }
    for (counts, p) in counts.iter().zip(p) {
        let visits: f64 = counts.iter().sum();
        for (count, p) in counts.iter().zip(p) {
            assert!(
                (count - visits * p).abs() <= 5.0 * (visits * p * (1.0 - p)).sqrt(),
                "{counts:?}"
            );
        }
    }
}

#[test]
fn a_trajectory_depends_on_its_index_and_not_on_its_lane_or_the_cpu() {
    let mdp = mdp(random_mdp(&mut Xoshiro256PlusPlus::seed_from_u64(6), 9, 2));
    for sampling in KINDS {
        let wanted = draw(&mdp.process, (sampling, Isa::Portable), 0, 500);
        for isa in Isa::available() {
            let later = draw(&mdp.process, (sampling, isa), 3, 333);
            assert!(wanted.iter().zip(later).all(|(wanted, later)| wanted[3..] == later[..5]));
        }
    }
}

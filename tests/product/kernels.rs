//! Every vector kernel, on every instruction set of this CPU, against the scalar reference.

use std::sync::Arc;

use lanes::{Isa, LANES, Wide, each};
use mdp::{Mdp, Model};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sampler::{Sampler, Samples, Sampling, Streams};
use serde_json::{Value, json};
use solver::{Domain, Method, Sizes, Succession};

use crate::harness::*;
use crate::methods::{Setting, advance, kernel_at};

const RULES: [&str; 6] = ["gtd", "gtd2", "td", "tdc", "tdrc", "htd"];
const STEPS: usize = 300;

pub fn mdp(keys: Value) -> Arc<Mdp> {
    let Model::Mdp(mdp) = model(keys) else { unreachable!() };
    mdp
}

/// The last iterates and the sums, lane after lane, from calls of uneven length. The three sizes
/// differ, and the sum leaves out the first call.
fn learn(method: &dyn Method, z: &[Wide], samples: &[Samples], alphas: &[f64]) -> [Vec<f64>; 2] {
    let mut kernel = kernel_at(method, z);
    for (call, (samples, alpha)) in samples.chunks(77).zip(alphas.chunks(77)).enumerate() {
        let dual = &Vec::from_iter(alpha.iter().map(|alpha| 0.5 * alpha.sqrt()));
        let weight = &Vec::from_iter(alpha.iter().map(|alpha| 1.0 - alpha));
        advance(&mut *kernel, samples, Sizes { alpha, dual, weight });
        if call == 0 {
            kernel.clear_sum();
        }
    }
    kernel.read(0).map(|part| (0..LANES).flat_map(|i| part.iter().map(move |z| z.0[i])).collect())
}

/// The most that is true of a trajectory's samples, however often its episodes end.
fn of_walk(mdp: &Mdp) -> Succession {
    let ends = mdp.steps.iter().any(|step| step.next.is_none());
    if ends { Succession::Episodes } else { Succession::Chain }
}

fn assert_kernels_agree(rng: &mut Xoshiro256PlusPlus, mdp: &Arc<Mdp>) {
    let sampler = Sampler::new(&mdp.process, Sampling::Markov, Isa::best());
    let mut samples = [[0; LANES]; STEPS];
    sampler.draw(&mut sampler.start(&mut Streams::new(rng.random(), 0)), &mut samples);
    let alphas: Vec<f64> = (1..=STEPS).map(|t| 0.4 / (t as f64).sqrt()).collect();
    for rule in RULES {
        // No projection; balls that bind now and then; and balls far smaller than one step.
        for [x, y] in [[f64::INFINITY; 2], [0.3, 0.2], [1e-3, 1e-4]] {
            let d = mdp.features.width();
            let size = y.min(1.0) / d as f64;
            let z =
                Vec::from_iter((0..2 * d).map(|_| Wide(each(|_| rng.random_range(-size..size)))));
            let domain = Domain { x, y };
            let plain = Setting { succession: of_walk(mdp), ..Setting::new(rule, mdp) };
            let methods = Setting { beta: 0.7, dual_ratio: 1.5, domain, ..plain }.methods();
            let wanted = learn(&*methods[0], &z, &samples, &alphas);
            for method in &methods[1..] {
                let found = learn(&**method, &z, &samples, &alphas);
                assert_close_in_norm(&found[0], &wanted[0], 1e-10);
                assert_close_in_norm(&found[1], &wanted[1], 1e-10);
            }
        }
    }
}

#[test]
fn dense_features_of_every_width() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for d in (1..=40).chain([64, 131]) {
        let mdp = mdp(random_mdp(&mut rng, 7, d));
        assert_kernels_agree(&mut rng, &mdp);
    }
}

/// Some balls never bind, some bind now and then, so that a projection is often pending where the steps are
/// cut, and some are so tight that lanes fold.
#[test]
fn steps_give_the_same_digits_wherever_they_are_cut() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    let widths = [1, 4, 5, 7, 13, 20, 21, 24, 33, 40, 41, 64];
    for (d, rule) in widths.into_iter().zip(RULES.into_iter().cycle()) {
        for (terminal, sampling) in [
            (json!([]), Sampling::Markov),
            (json!([8]), Sampling::Markov),
            (json!([]), Sampling::Iid),
        ] {
            let mdp = random_walk(&mut rng, d, terminal);
            let succession =
                if sampling == Sampling::Iid { Succession::Any } else { of_walk(&mdp) };
            let sampler = Sampler::new(&mdp.process, sampling, Isa::best());
            let mut samples = [[0; LANES]; STEPS];
            sampler.draw(&mut sampler.start(&mut Streams::new(rng.random(), 0)), &mut samples);
            for [x, y] in [[100.0; 2], [0.2, 0.3], [0.01; 2]] {
                let setting =
                    Setting { domain: Domain { x, y }, succession, ..Setting::new(rule, &mdp) };
                assert_cuts_change_nothing(&setting, &samples);
            }
        }
    }
}

fn assert_cuts_change_nothing(setting: &Setting, samples: &[Samples]) {
    let d = setting.mdp.features.width();
    let methods = setting.methods();
    let cut = |method: &dyn Method, length| in_parts(method, d, samples, length);
    let wanted = cut(&*methods[0], STEPS);
    for method in &methods[1..] {
        let whole = cut(&**method, STEPS);
        assert_close_in_norm(&whole, &wanted, 1e-10);
        for length in [1, 2, 3, 7] {
            assert!(cut(&**method, length) == whole, "{}, {d} features", setting.name);
        }
    }
}

#[test]
fn only_a_walk_whose_episodes_are_long_is_taken_for_a_chain() {
    let ending = |p: f64| {
        let transitions = [[1.0 - p, p], [0.0, 1.0]];
        model(
            json!({ "transitions": transitions, "rewards": 0, "terminal": [1], "start": 0, "gamma": 0.5 }),
        )
    };
    assert_eq!(Succession::of(&ending(0.01), Sampling::Markov), Succession::Episodes);
    assert_eq!(Succession::of(&ending(0.1), Sampling::Markov), Succession::Any);
    let endless = Model::Mdp(random_walk(&mut Xoshiro256PlusPlus::seed_from_u64(5), 3, json!([])));
    assert_eq!(Succession::of(&endless, Sampling::Markov), Succession::Chain);
    assert_eq!(Succession::of(&endless, Sampling::Iid), Succession::Any);
    assert_eq!(Succession::of(&endless, Sampling::Replay { buffer: 9 }), Succession::Any);
}

/// A random MDP with d features and these terminal states.
fn random_walk(rng: &mut Xoshiro256PlusPlus, d: usize, terminal: Value) -> Arc<Mdp> {
    let mut keys = random_mdp(rng, 9, d);
    keys["terminal"] = terminal;
    keys["start"] = json!(0);
    mdp(keys)
}

/// The iterates and their sums after steps from 0, which the kernel is handed so many at a time.
fn in_parts(method: &dyn Method, d: usize, samples: &[Samples], length: usize) -> Vec<f64> {
    let mut kernel = kernel_at(method, &vec![Wide::ZERO; 2 * d]);
    for part in samples.chunks(length) {
        advance(&mut *kernel, part, Sizes::all(&[0.1; STEPS][..part.len()]));
    }
    kernel.read(0).concat().into_iter().flat_map(|z| z.0).collect()
}

#[test]
fn sparse_features() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for (d, non_zeros) in [(17, 1), (40, 2), (100, 5)] {
        let mut keys = random_mdp(&mut rng, 30, d);
        for state in 0..30 {
            keys["features"][state] = json!(vec![0.0; d]);
            for _ in 0..rng.random_range(0..=non_zeros) {
                keys["features"][state][rng.random_range(0..d)] =
                    json!(rng.random_range(-1.0..1.0));
            }
        }
        assert_kernels_agree(&mut rng, &mdp(keys));
    }
}

/// Through the command: across blocks, with horizons inside them, and with lanes left empty.
#[test]
fn whole_runs_agree_for_any_count_of_trajectories() {
    let folder = Folder::with(
        "model = { name = 'garnet', states = 40, off_policy = 0.5 }
        run.horizons = [1, 255, 4096, 9001]
        [sweep]
        model.features = [3, 13, 21, 100, 'one-hot']
        algorithm.radius_x = [0.1, 50]",
    );
    let gaps = |kernel: &str, count: usize| {
        let options = format!("--kernel {kernel} --set run.trajectories={count}");
        folder.exits(0, &format!("run e.toml --gaps g.npy {options}"));
        npyz::NpyFile::new(&folder.read("g.npy")[..]).unwrap().into_vec::<f64>().unwrap()
    };
    let wanted = gaps("scalar", 19);
    for isa in Isa::available() {
        let all = gaps(isa.name(), 19);
        all.iter()
            .zip(&wanted)
            .for_each(|(found, wanted)| assert_close(&[*found], &[*wanted], 1e-9));
        for count in [1, 7, 9] {
            let first = Vec::from_iter(all.chunks(19).flat_map(|row| &row[..count]).copied());
            assert_eq!(gaps(isa.name(), count), first, "{count} on {isa:?}");
        }
    }
}

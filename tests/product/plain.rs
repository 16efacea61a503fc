//! A rule with a state of its own, written once over lanes.

use std::sync::Arc;

use lanes::{Isa, LANES, Simd, Vector, Wide, each};
use mdp::Mdp;
use montecarlo::{Group, Job, Population};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sampler::{Sampler, Samples, Sampling, Streams};
use solver::plain::{LaneRule, Plain, add_scaled, dot, gather};
use solver::{Average, BLOCK, Learner, Schedule, Sizes, Snapshot, StepTable, Stepping};

use crate::harness::*;
use crate::kernels::mdp;

const D: usize = 5;
const LAMBDA: f64 = 0.6;

/// TD(λ): e ← ρ(γλe + φ), and x ← x + αδe. An episode's end clears e.
struct TdLambda(Arc<Mdp>);

impl LaneRule for TdLambda {
    fn memory(&self) -> usize {
        D
    }

    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        z: &mut [Wide],
        samples: &Samples,
        sizes: Sizes,
        spare: &mut [Wide],
    ) {
        let (mdp, (x, trace)) = (&self.0, z.split_at_mut(D));
        let steps = each(|lane| &mdp.steps[samples[lane] as usize]);
        let of = |number: &dyn Fn(&mdp::Step) -> f64| simd.load(&Wide(steps.map(number)));
        let (rho, gamma) =
            (of(&|s| s.target / s.behavior), of(&|s| s.next.map_or(0.0, |_| mdp.gamma)));
        let next = gather(simd, steps.map(|s| mdp.features.row(s.next.unwrap_or(0))), spare);
        let goal = of(&|s| s.reward) + gamma * dot(simd, next, x);
        let phi = gather(simd, steps.map(|s| mdp.phi(s)), spare);
        let delta = goal - dot(simd, phi, x);
        add_scaled(simd, trace, simd.splat(1.0), phi);
        add_scaled(simd, x, simd.splat(sizes.alpha) * delta * rho, trace);
        for e in trace {
            *e = (gamma * simd.splat(LAMBDA) * rho * simd.load(e)).store();
        }
    }
}

/// The run stops at a block's end, inside the tail's window, as an interrupted one does.
#[test]
fn td_lambda_gives_what_a_scalar_loop_does() {
    const T: usize = 5000;
    let mdp = mdp(random_mdp(&mut Xoshiro256PlusPlus::seed_from_u64(1), 7, D));
    let sampler = Arc::new(Sampler::new(&mdp.process, Sampling::Markov, Isa::best()));
    let mut samples = vec![[0; LANES]; T];
    sampler.draw(&mut sampler.start(&mut Streams::new(1, 0)), &mut samples);
    let wanted = each(|lane| {
        let (mut x, mut e, mut mean) = ([0.1; D], [0.0; D], [0.0; D]);
        for (t, samples) in (1..).zip(&samples) {
            let step = &mdp.steps[samples[lane] as usize];
            let delta = step.reward - mdp.psi(step).zip(x).map(|(psi, x)| psi * x).sum::<f64>();
            for j in 0..D {
                mean[j] += if t > 2500 { x[j] / 2500.0 } else { 0.0 };
                e[j] = step.rho * (mdp.gamma * LAMBDA * e[j] + mdp.phi(step)[j]);
                x[j] += 0.1 / f64::from(t).sqrt() * delta * e[j];
            }
            e = if step.next.is_some() { e } else { [0.0; D] };
        }
        [x, mean].concat()
    });

    let schedule = Schedule { scale: 0.1, power: 0.5, offset: 0.0 };
    let stepping = Stepping { average: Average::Tail(0.5), ..Stepping::new(schedule, false) };
    let both = |_: &Job, _, z: &Snapshot, _: &mut [Wide], scores: &mut Vec<Wide>| {
        scores.extend(z.last.iter().chain(&z.average));
    };
    for isa in Isa::available() {
        let method = Arc::new(Plain(TdLambda(mdp.clone()), isa));
        let (learner, horizons) =
            (Learner { method, stepping, start: vec![0.1; D] }, vec![T as u64]);
        let steps = [StepTable::new(stepping, &horizons)];
        let job = Job {
            case: 0,
            learner,
            horizons,
            estimator: montecarlo::Estimator::Plain,
            series: Vec::new(),
            taps: Vec::new(),
        };
        let group = Group { sampler: sampler.clone(), jobs: vec![job] };
        let mut population = Population::new(&group, 1, 0..8);
        population.advance(&group, &steps, BLOCK, &both);
        let found = &population.advance(&group, &steps, T as u64, &both)[0][0];
        for (lane, wanted) in wanted.iter().enumerate() {
            assert_close(&Vec::from_iter(found.iter().map(|z| z.0[lane])), wanted, 1e-11);
        }
    }
}

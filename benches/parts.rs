//! The update kernels, the sampler, the gap and whole runs, each on its own.

use std::hint::black_box;
use std::sync::Arc;

use criterion::{Bencher, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use gtdmc::Experiment;
use lanes::{Isa, LANES, Wide};
use mdp::builtin::Builtin;
use mdp::{Mdp, Model, Process};
use sampler::{Sampler, Samples, Sampling, Streams};
use solver::{
    Columns, Domain, Drawn, Linear, Method, Metric, Objective, Packed, Rule, STRIDE, Sizes,
    Standing, Steps, Succession, Vectorised,
};

const BALLS: [(&str, Domain); 2] =
    [("loose", Domain { x: 100.0, y: 100.0 }), ("tight", Domain { x: 0.02, y: 0.005 })];
const STEPS: Throughput = Throughput::Elements((LANES * STRIDE) as u64);

/// An off-policy Garnet of 100 states.
fn garnet(d: usize) -> Arc<Mdp> {
    let tables = Builtin::named("garnet").unwrap().tables(&[100.0, 2.0, 4.0, d as f64, 0.5, 0.0]);
    let Ok(Model::Mdp(mdp)) = Model::new(&tables.unwrap(), &mut Vec::new()) else { unreachable!() };
    mdp
}

fn first_samples(process: &Process) -> [Samples; STRIDE] {
    let sampler = Sampler::new(process, Sampling::Markov, Isa::best());
    let mut samples = [[0; LANES]; STRIDE];
    sampler.draw(&mut sampler.start(&mut Streams::new(1, 0)), &mut samples);
    samples
}

/// Times a kernel on a z of this many entries.
fn steps(bencher: &mut Bencher, method: &dyn Method, entries: usize, samples: &[Samples]) {
    let mut kernel = method.kernel(&[Standing { first: 0, z: &vec![Wide::ZERO; entries] }]);
    let steps =
        Steps { done: 0, drawn: Drawn::new(&[samples]), sizes: Sizes::all(&[0.003; STRIDE]) };
    bencher.iter(|| kernel.advance(steps));
}

fn update(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("update");
    group.throughput(STEPS);
    for d in [4, 8, 13, 32, 128] {
        let mdp = garnet(d);
        let samples = first_samples(&mdp.process);
        for (ball, domain) in BALLS {
            for isa in Isa::available() {
                let packed = Packed::new(&mdp).into();
                let method = Vectorised {
                    packed,
                    rule: Rule::Gtd2,
                    dual_ratio: 1.0,
                    domain,
                    isa,
                    succession: Succession::Chain,
                };
                let id = BenchmarkId::new(format!("{}/{ball}", isa.name()), d);
                group.bench_function(id, |bencher| steps(bencher, &method, 2 * d, &samples));
            }
        }
    }
}

/// `gda`, whose kernel is also that of `lsa`.
fn linear(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("linear");
    group.throughput(STEPS);
    for n in [4, 10] {
        let tables = Builtin::named("metropolis").unwrap().tables(&[20.0, n as f64, 0.9, 0.0]);
        let model = Model::new(&tables.unwrap(), &mut Vec::new()).unwrap();
        let Model::Saddle(saddle) = &model else { unreachable!() };
        let samples = first_samples(model.process());
        let columns = Columns::new(saddle).into();
        let method = Linear { columns, dual_ratio: 1.0, domain: BALLS[0].1, isa: Isa::best() };
        group.bench_function(BenchmarkId::from_parameter(n), |bencher| {
            steps(bencher, &method, 2 * n, &samples)
        });
    }
}

fn sampler(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sampler");
    group.throughput(STEPS);
    for (name, sampling) in [
        ("markov", Sampling::Markov),
        ("iid", Sampling::Iid),
        ("sticky", Sampling::Sticky { stay: 0.9 }),
        ("replay", Sampling::Replay { buffer: 1000 }),
    ] {
        let sampler = Sampler::new(&garnet(4).process, sampling, Isa::best());
        let mut walk = sampler.start(&mut Streams::new(1, 0));
        let mut samples = [[0; LANES]; STRIDE];
        group
            .bench_function(name, |bencher| bencher.iter(|| sampler.draw(&mut walk, &mut samples)));
    }
}

fn gap(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("gap");
    group.throughput(Throughput::Elements(LANES as u64));
    for d in [4, 32] {
        let objective = Objective::new(Model::Mdp(garnet(d)), Metric::Covariance);
        let z = vec![Wide::splat(0.004 / (d as f64).sqrt()); 2 * d];
        for (ball, domain) in BALLS {
            group.bench_function(BenchmarkId::new(ball, d), |bencher| {
                bencher.iter(|| objective.gap(black_box(&z), domain))
            });
        }
    }
}

/// The same number of simulated steps: plainly, by splitting, and with leaps after them.
fn whole_runs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("run");
    group.throughput(Throughput::Elements(4096 * 10_000)).sample_size(10);
    for (name, keys) in [
        ("plain", "horizons = [1e4]"),
        ("split", "horizons = [1e4], deltas = [1e-6], splitting = true"),
        ("leapt", "horizons = { from = 1e4, to = 1e18, per_decade = 1 }, simulate_to = 1e4"),
    ] {
        let toml = format!("model.name = 'garnet'\nrun = {{ trajectories = 4096, {keys} }}");
        let experiment = Experiment::from_toml(&toml).unwrap();
        group.bench_function(name, |bencher| bencher.iter(|| experiment.run().unwrap()));
    }
}

criterion_group!(parts, update, linear, sampler, gap, whole_runs);
criterion_main!(parts);

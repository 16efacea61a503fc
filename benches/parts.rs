//! The update kernels, the sampler, the gap and a whole run, each on its own.

use std::hint::black_box;
use std::sync::Arc;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use gtdmc::Experiment;
use lanes::{Isa, LANES, Wide};
use mdp::builtin::Builtin;
use mdp::{Mdp, Model};
use sampler::{Sampler, Sampling, Streams};
use solver::{
    Domain, Method, Metric, Objective, Packed, Reference, Rule, STRIDE, Sizes, Update, Vectorised,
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

fn update(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("update");
    group.throughput(STEPS);
    for d in [4, 8, 13, 32, 128] {
        let (mdp, mut samples) = (garnet(d), [[0; LANES]; STRIDE]);
        let sampler = Sampler::new(&mdp.process, Sampling::Markov, Isa::best());
        sampler.draw(&mut sampler.start(&mut Streams::new(1, 0)), &mut samples);
        for (ball, domain) in BALLS {
            let update = Update { rule: Rule::Gtd2, dual_ratio: 1.0, domain };
            let mut time = |name: &str, method: &dyn Method| {
                let mut kernel = method.kernel(&vec![Wide::ZERO; 2 * d]);
                group.bench_function(BenchmarkId::new(format!("{name}/{ball}"), d), |bencher| {
                    bencher.iter(|| kernel.advance(&samples, Sizes::all(&[0.003; STRIDE])))
                });
            };
            for isa in Isa::available() {
                time(isa.name(), &Vectorised { packed: Packed::new(&mdp).into(), update, isa });
            }
            time("scalar", &Reference { mdp: mdp.clone(), update });
        }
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
        let (mut walk, mut samples) =
            (sampler.start(&mut Streams::new(1, 0)), [[0; LANES]; STRIDE]);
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

fn whole_run(criterion: &mut Criterion) {
    let toml = "model.name = 'garnet'\nrun = { trajectories = 1000, horizons = [100, 10_000] }";
    let experiment = Experiment::from_toml(toml).unwrap();
    let mut group = criterion.benchmark_group("run");
    group.throughput(Throughput::Elements(1000 * 10_000));
    group.bench_function("garnet", |bencher| bencher.iter(|| experiment.run().unwrap()));
}

criterion_group!(parts, update, sampler, gap, whole_run);
criterion_main!(parts);

//! A case's part of the report, before anything is measured.

use bounds::{Bound, Eta, Evaluation, Fluctuation};
use indexmap::IndexMap;
use linalg::Matrix;
use report::{Bounds, FirstInformative, Horizon, Judged, Quantile, Reach, Real};

use super::{Case, Quadratic};
use crate::settings::Run;

/// A run's report leaves out the matrices of a problem with more features than this.
const SHOWN_FEATURES: usize = 64;

impl Case {
    pub fn describe(&self, run: &Run, all_matrices: bool) -> report::Case {
        let (steps, mut left_out) = (self.setup.steps, self.theory.left_out.clone());
        let with_matrices = all_matrices || self.setup.start.len() <= 2 * SHOWN_FEATURES;
        if !with_matrices {
            left_out.insert(
                "matrices".into(),
                format!(
                    "there are over {SHOWN_FEATURES} features; `gtdmc inspect --json` gives them"
                ),
            );
        }
        if run.horizons[0] == 1 && self.theory.eta.is_some() {
            left_out.insert("Theorem 1 at T = 1".into(), "no tau is from 1 to T/2".into());
        }
        if steps.tuned {
            left_out.insert("area_under_curve".into(), "each horizon has a run of its own".into());
        }
        let bounds::Schedule { scale, power, offset } = steps.schedule;
        report::Case {
            settings: self.swept.clone(),
            algorithm: self.setup.name.as_string(),
            step: report::Step { scale, power, offset, tuned: steps.tuned },
            model_sha256: self.sha256.clone(),
            problem: self.problem(with_matrices),
            assumptions: self.assumptions(),
            bounds: self.reaches(&run.deltas),
            left_out,
            horizons: run.horizons.iter().map(|&t| self.horizon(t, &run.deltas)).collect(),
            area_under_curve: None,
            slopes: Vec::new(),
        }
    }

    fn problem(&self, with_matrices: bool) -> report::Problem {
        let (setup, theory) = (&self.setup, &self.theory);
        let mut problem = report::Problem {
            stationary: reals(&setup.stationary),
            period: setup.period,
            diameter: Real(setup.diameter()),
            trivial_bound: setup.trivial_bound().ok().into(),
            mixing: theory.eta.as_ref().map(|(eta, exact)| report::Mixing {
                time: eta.mixing_time(),
                exact: *exact,
                eta: thinned(eta),
            }),
            theorem2: theory.theorem2.map(|(bound, _)| {
                let [floor, kappa, c, trivial_bound] =
                    [bound.floor, bound.kappa, bound.c, bound.trivial].map(Real);
                report::ValueConstants { floor, kappa, c, trivial_bound }
            }),
            initial_rmspbe: Real::NULL,
            radius_x: Real::NULL,
            radius_y: Real::NULL,
            ..report::Problem::default()
        };
        for (name, bound, _) in &theory.bounds {
            match bound {
                Bound::Theorem1(theorem) => {
                    let (l1, l2) = (Real(theorem.constants.l1), Real(theorem.constants.l2));
                    problem.constants.insert(name.as_string(), report::Constants { l1, l2 });
                }
                Bound::Poisson(poisson) => {
                    let Fluctuation { k, sigma, u, lambda, mu, exact } = poisson.fluctuation;
                    let [d1, k, sigma, u, lambda, mu] =
                        [poisson.reach, k, sigma, u, lambda, mu].map(Real);
                    problem.poisson =
                        Some(report::PoissonConstants { d1, k, sigma, u, lambda, mu, exact });
                }
            }
        }
        let Some(Quadratic { objective, domain, mdp, .. }) = setup.quadratic() else {
            return problem;
        };
        let (errors, (x, y)) =
            (mdp.as_ref().map(|mdp| &mdp.0), objective.solution.split_at(objective.primal()));
        let shown = |matrix: &Matrix| with_matrices.then(|| matrix.rows().map(reals).collect());
        report::Problem {
            gamma: objective.mdp().map(|mdp| mdp.gamma),
            on_policy: objective.mdp().map(mdp::Mdp::is_on_policy),
            a: shown(&objective.mean.a),
            b: Some(reals(&objective.mean.b)),
            m: shown(&objective.mean.m),
            n: if errors.is_none() { shown(&objective.mean.n) } else { None },
            c: errors.and_then(|errors| shown(&errors.c)),
            x_star: Some(reals(x)),
            y_star: Some(reals(y)),
            value: errors.map(|errors| reals(&errors.value)),
            initial_rmspbe: errors.map(|errors| errors.rmspbe(&setup.start[..x.len()])).into(),
            radius_x: Real(domain.x),
            radius_y: Real(domain.y),
            ..problem
        }
    }

    fn reaches(&self, deltas: &[f64]) -> IndexMap<String, Reach> {
        let trivial = self.setup.trivial_bound().unwrap_or(f64::NAN);
        let reaches = self.theory.bounds.iter().map(|(name, bound, proven)| {
            let first = |delta| FirstInformative {
                delta,
                t: bound.first_below(&self.setup.steps, delta, trivial),
            };
            let levels = deltas.iter().copied().map(Some).chain([None]);
            (
                name.as_string(),
                Reach { proven: *proven, first_informative: levels.map(first).collect() },
            )
        });
        reaches.collect()
    }

    fn horizon(&self, t: u64, deltas: &[f64]) -> Horizon {
        let on_gap = |delta| -> Bounds {
            let bounds = self.theory.bounds.iter();
            bounds
                .filter_map(|(name, bound, _)| {
                    Some((name.as_string(), reported(&bound.at(&self.setup.steps, t, delta)?)))
                })
                .collect()
        };
        let deltas = if self.setup.trivial_bound().is_ok() { deltas } else { &[] };
        let quantile =
            |&delta: &f64| Quantile { delta, bounds: on_gap(Some(delta)), ..Quantile::default() };
        let gap = Judged {
            mean_bounds: on_gap(None),
            quantiles: deltas.iter().map(quantile).collect(),
            ..Judged::default()
        };

        let theorem2 = self.theory.theorem2.map(|(value_bound, conditioning)| {
            let in_value = |bounds: &Bounds| -> Bounds {
                let bound = |gap: &report::Bound| report::Bound {
                    value: Real(value_bound.at(gap.value.0)),
                    ..Default::default()
                };
                bounds.iter().map(|(name, gap)| (name.clone(), bound(gap))).collect()
            };
            let rates = |bounds: &Bounds, delta| {
                let tau = bounds.get("sample").and_then(|sample| sample.tau);
                let rates =
                    tau.map(|tau| conditioning.rates(self.setup.steps.to(t).sums(t), tau, delta));
                rates.into_iter().flatten().map(|(name, rate)| (name.into(), Real(rate))).collect()
            };
            let quantile = |Quantile { delta, bounds, .. }: &Quantile| Quantile {
                delta: *delta,
                estimate: None,
                bounds: in_value(bounds),
                rates: rates(bounds, Some(*delta)),
            };
            Judged {
                mean_bounds: in_value(&gap.mean_bounds),
                mean_rates: rates(&gap.mean_bounds, None),
                quantiles: gap.quantiles.iter().map(quantile).collect(),
            }
        });
        Horizon { t, measured: None, gap, theorem2 }
    }
}

fn reals(numbers: &[f64]) -> Vec<Real> {
    numbers.iter().map(|&number| Real(number + 0.0)).collect()
}

fn reported(evaluation: &Evaluation) -> report::Bound {
    report::Bound {
        value: Real(evaluation.value()),
        tau: evaluation.lag.map(|lag| lag.0),
        eta: evaluation.lag.map(|lag| Real(lag.1)),
        terms: evaluation.terms.iter().map(|&(name, term)| (name.into(), Real(term))).collect(),
        ..Default::default()
    }
}

/// η for the report. Dropping entries from a table leaves it an upper bound.
fn thinned(eta: &Eta) -> report::Eta {
    match eta {
        &Eta::Geometric { scale, ratio } => report::Eta::Geometric { scale, ratio },
        Eta::Table { distances, lookahead } => {
            let is_kept = |k: u64| {
                k <= 64
                    || k.is_multiple_of(1 << (k.ilog2() - 5))
                    || k == distances[distances.len() - 1].0
            };
            report::Eta::Table {
                distances: distances.iter().copied().filter(|entry| is_kept(entry.0)).collect(),
                lookahead: *lookahead,
            }
        }
    }
}

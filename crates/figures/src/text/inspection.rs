//! What is known of an experiment without running it.

use report::{Case, Method, Real, Report, Series, Verdict};

use super::{HORIZONS, grid, joined, statements, thinned, title, wrapped};
use crate::Selection;
use crate::names::distinct;
use crate::number::{MISSING, figures, level, short, whole};
use crate::words::conclusions;

/// The most entries of a vector that are shown.
const ENTRIES: usize = 8;

/// The exact quantities, the assumptions and the bounds of each case, and the cost of a run.
pub fn inspection(report: &Report) -> String {
    let cases = report.cases.iter().flat_map(|case| {
        [
            title(report, case) + "\n",
            quantities(case),
            assumptions(case),
            bounds(case),
            reaches(case),
            claims(report, case),
            left_out(case),
        ]
    });
    joined(cases.chain([wrapped(conclusions(report)), wrapped(cost(report))]))
}

fn vector(entries: &[Real]) -> String {
    first_few(entries, |&entry| figures(entry, 4))
}

fn first_few<T>(entries: &[T], show: impl Fn(&T) -> String) -> String {
    let shown: Vec<String> = entries.iter().take(ENTRIES).map(show).collect();
    let more = if entries.len() > ENTRIES {
        format!(", … {} in all", entries.len())
    } else {
        String::new()
    };
    format!("({}{more})", shown.join(", "))
}

fn quantities(case: &Case) -> String {
    let problem = &case.problem;
    let number = |number: Real| number.get().map(|_| figures(number, 4));
    let rows = [
        ("states", problem.states.first().map(|_| first_few(&problem.states, String::clone))),
        ("π", Some(vector(&problem.stationary))),
        ("V", problem.value.as_deref().map(vector)),
        ("b", problem.b.as_deref().map(vector)),
        ("x*", problem.x_star.as_deref().map(vector)),
        ("radius of x", number(problem.radius_x)),
        ("radius of y", number(problem.radius_y)),
        ("trivial bound", number(problem.trivial_bound)),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some(vec![name.into(), value?]));
    let constants = problem.constants.iter().map(|(name, constants)| {
        vec![
            format!("{name} constants"),
            format!("L1 = {}, L2 = {}", figures(constants.l1, 4), figures(constants.l2, 4)),
        ]
    });
    grid(2, ["quantity", "value (--json has every entry, and the matrices)"], rows.chain(constants))
}

fn assumptions(case: &Case) -> String {
    let rows = case.assumptions.iter().map(|assumption| {
        let holds = assumption.holds.map_or(MISSING, |holds| if holds { "yes" } else { "NO" });
        vec![
            format!("{} {}", assumption.number, assumption.name),
            holds.into(),
            assumption.detail.clone(),
        ]
    });
    grid(3, ["assumption", "holds", "here"], rows)
}

fn bounds(case: &Case) -> String {
    let mut all = Vec::new();
    for name in case.bounds.keys() {
        for horizon in thinned(&case.horizons, HORIZONS) {
            let readings =
                horizon.distribution(&Series::gap()).into_iter().flat_map(|at| &at.readings);
            all.extend(
                readings.filter_map(|at| Some((name, horizon.t, at.delta, at.bound(name)?))),
            );
        }
    }
    let terms = distinct(all.iter().flat_map(|at| at.3.terms.keys().map(String::as_str)));
    let rows = all.iter().map(|&(name, t, delta, bound)| {
        let is_vacuous = if bound.verdict == Some(Verdict::Vacuous) { "yes" } else { "no" };
        let tau = bound.tau.map_or(MISSING.into(), whole);
        let own =
            [name.clone(), whole(t), level(delta), short(bound.value), is_vacuous.into(), tau];
        let term = |term: &&str| bound.terms.get(*term).map_or(MISSING.into(), |term| short(*term));
        own.into_iter().chain(terms.iter().map(term)).collect()
    });
    grid(1, ["bound", "T", "δ", "value", "vacuous", "τ"].iter().chain(&terms), rows)
}

fn reaches(case: &Case) -> String {
    let levels = case
        .bounds
        .values()
        .take(1)
        .flat_map(|reach| &reach.first_informative)
        .map(|first| level(first.delta));
    let sought = case.bounds.iter().filter(|bound| !bound.1.first_informative.is_empty());
    let rows = sought.map(|(name, reach)| {
        let firsts = reach
            .first_informative
            .iter()
            .map(|first| first.t.map_or("not by 1e18".into(), |t| short(Real(t as f64))));
        [name.clone()].into_iter().chain(firsts).collect()
    });
    grid(1, ["first T under the trivial bound, at δ =".into()].into_iter().chain(levels), rows)
}

/// Each claim, the quantities that it used, and its value at each horizon.
fn claims(report: &Report, case: &Case) -> String {
    let selection = Selection { cases: vec![case], ..Selection::whole(report) };
    joined(case.claims.iter().flat_map(|(name, claim)| {
        let quantity = |(name, value): (&String, &serde_json::Value)| {
            vec![
                name.clone(),
                value.as_f64().map_or_else(|| rounded(value), |number| figures(Real(number), 4)),
            ]
        };
        let shown = Vec::from_iter(thinned(&case.horizons, HORIZONS).map(|horizon| horizon.t));
        let own = case.comparisons().filter(|at| at.name == name && shown.contains(&at.horizon.t));
        let rows = own.map(|report::Comparison { horizon, reading, bound, .. }| {
            let terms = Vec::from_iter(bound.terms.values().map(|term| short(*term))).join(" + ");
            vec![
                whole(horizon.t),
                level(reading.delta),
                short(bound.value),
                bound.verdict.map_or("", Verdict::name).into(),
                if bound.terms.len() > 1 { terms } else { String::new() },
            ]
        });
        [
            statements(&selection, &[name])
                + &grid(2, ["it uses", "value"], claim.quantities.iter().map(quantity)),
            grid(0, ["T", "δ", "value", "verdict", "terms"], rows),
        ]
    }))
}

/// A vector's first entries, or a matrix's shape.
fn rounded(value: &serde_json::Value) -> String {
    match value.as_array().map(Vec::as_slice) {
        Some(rows @ [serde_json::Value::Array(first), ..]) => {
            format!("a {} × {} matrix", rows.len(), first.len())
        }
        Some(entries) => {
            vector(&entries.iter().map(|entry| entry.as_f64().into()).collect::<Vec<_>>())
        }
        None if value.is_null() => "not known to two digits".into(),
        None => report::shown(value),
    }
}

fn left_out(case: &Case) -> String {
    grid(
        2,
        ["left out", "because"],
        case.left_out.iter().map(|(what, why)| vec![what.clone(), why.clone()]),
    )
}

fn cost(report: &Report) -> Vec<String> {
    let timing = &report.timing;
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (unit, name) =
        units.into_iter().find(|unit| timing.seconds.0 >= 2.0 * unit.0).unwrap_or((1.0, "seconds"));
    let delta = report.deltas().into_iter().fold(1.0, f64::min);
    let enough = format!(
        "δ = {delta:?} needs at least {:.0} trajectories, and the experiment has {}.",
        report::trajectories_for(delta),
        report.trajectories()
    );
    let size = format!(
        "A run makes {} updates. A short sample puts it at {} {name} on {} thread(s) with the {} kernel, and {} MB beyond the model's own.",
        figures(timing.steps, 2),
        figures(Real(timing.seconds.0 / unit), 2),
        timing.threads,
        timing.kernel,
        timing.memory_bytes.unwrap_or(0).div_ceil(1 << 20)
    );
    [size].into_iter().chain((!report.has(Method::Split)).then_some(enough)).collect()
}

//! What a search for a counterexample found.

use report::{Case, Comparison, Finding, Real, Search, Space, Verdict};
use serde_json::Value;

use super::{grid, joined, statements, wrapped};
use crate::Selection;
use crate::names::{claimed, title, with};
use crate::number::{figures, level, short, size, whole};

/// The most comparisons that are shown.
const ROWS: usize = 12;

/// The claim, the worst problem with its quantities, its last run, and what that does and does not show.
pub fn finding(finding: &Finding) -> String {
    let Finding { name, report, search, .. } = finding;
    let Some(worst) = report.worst(name) else { return wrapped(searched(search)) };
    let model = &report.experiment["model"];
    joined([
        statements(&Selection::whole(report), &[name]),
        wrapped([format!(
            "The worst problem found, for {}, has γ = {}:",
            title(report, worst.case),
            exact(&model["gamma"])
        )]),
        states(model, worst.case),
        quantities(worst.case, name),
        comparisons(finding, &worst),
        wrapped(conclusion(finding, &worst)),
        wrapped(searched(search)),
    ])
}

/// A number, a vector or a matrix, with each entry in the words of `number`.
fn nested(value: &Value, number: &impl Fn(f64) -> String) -> String {
    match (value.as_array().map(Vec::as_slice), value.as_f64()) {
        (Some([only]), _) => nested(only, number),
        (Some(entries), _) => {
            let entries = Vec::from_iter(entries.iter().map(|entry| nested(entry, number)));
            format!("({})", entries.join(", "))
        }
        (_, Some(value)) => number(value),
        _ => report::shown(value),
    }
}

fn exact(value: &Value) -> String {
    nested(value, &|number| format!("{number:?}").trim_end_matches(".0").into())
}

/// A row for each state and action.
fn states(model: &Value, case: &Case) -> String {
    let mut rows = Vec::new();
    let actions = model["behavior"][0].as_array().map(Vec::len);
    for (s, &share) in case.problem.stationary.iter().enumerate() {
        for a in 0..actions.unwrap_or(1) {
            let of = |key: &str| exact(actions.map_or(&model[key][s], |_| &model[key][s][a]));
            let state = [s.to_string(), short(share), exact(&model["features"][s])];
            let target = if model["target"].is_null() { "behavior" } else { "target" };
            let action = actions.map(|_| [a.to_string(), of("behavior"), of(target)]);
            let state = if a == 0 { state } else { Default::default() };
            let outcome = [of("rewards"), of("transitions")];
            rows.push(
                state.into_iter().chain(action.into_iter().flatten()).chain(outcome).collect(),
            );
        }
    }
    let action = actions.iter().flat_map(|_| ["action", "behavior", "target"]);
    let header = ["state", "π", "φ"].into_iter().chain(action).chain(["reward", "next state"]);
    grid(usize::MAX, header, rows)
}

/// Those that a claim names, or those of a built-in bound.
fn quantities(case: &Case, name: &str) -> String {
    let problem = &case.problem;
    let number = |number| figures(Real(number), 4);
    let reals = |reals: &[Real]| Value::from_iter(reals.iter().map(|real| real.0));
    let mut all: Vec<(&str, Value)> = match case.claims.get(name) {
        Some(claim) => {
            claim.quantities.iter().map(|(name, value)| (&**name, value.clone())).collect()
        }
        None => {
            let lipschitz = problem.constants.get(name).map(|at| [("L1", at.l1), ("L2", at.l2)]);
            let sizes = [("radius_x", problem.radius_x), ("radius_y", problem.radius_y)];
            let sizes = sizes.into_iter().chain([("D", problem.diameter)]);
            let sizes = sizes.chain(lipschitz.into_iter().flatten());
            let a = problem.a.iter().map(|a| ("A", a.iter().map(|row| reals(row)).collect()));
            let b = problem.b.iter().map(|b| ("b", reals(b)));
            a.chain(b).chain(sizes.map(|(name, size)| (name, size.0.into()))).collect()
        }
    };
    if all.iter().all(|quantity| quantity.0 != "x_star") {
        all.extend(problem.x_star.iter().map(|x| ("x_star", reals(x))));
    }
    let rows = all.iter().map(|(name, value)| vec![name.to_string(), nested(value, &number)]);
    grid(2, ["quantity", "value"], rows)
}

/// Those of the worst case. If there are many, those with the largest quotients.
fn comparisons(finding: &Finding, worst: &Comparison) -> String {
    let mut all = finding.report.comparisons_of(&finding.name);
    all.retain(|at| std::ptr::eq(at.case, worst.case));
    all.sort_by(|a, b| b.quotient().total_cmp(&a.quotient()));
    all.truncate(ROWS);
    all.sort_by(|a, b| {
        let rarity = |at: &Comparison| at.reading.delta.map_or(f64::INFINITY, f64::recip);
        a.horizon.t.cmp(&b.horizon.t).then(rarity(a).total_cmp(&rarity(b)))
    });
    let rows = all.iter().map(|at| {
        let [lower, upper] = at.reading.interval.map(|end| short(Real(end)));
        vec![
            whole(at.horizon.t),
            level(at.reading.delta),
            size(at.reading.value),
            format!("[{lower}, {upper}]"),
            size(at.bound.number()),
            size(at.quotient()),
            at.bound.verdict.map_or("", Verdict::name).replace("violated", "VIOLATED"),
        ]
    });
    grid(0, ["T", "δ", "measured", "95% interval", "claimed", "quotient", "verdict"], rows)
}

fn conclusion(finding: &Finding, worst: &Comparison) -> Vec<String> {
    let Finding { name, report, search, .. } = finding;
    let claim = worst.case.claims.get(name);
    let quotient = size(worst.quotient());
    let delta = worst.reading.delta.map(|delta| format!(" and δ = {delta:?}")).unwrap_or_default();
    let statistic = if worst.reading.delta.is_some() { "quantile" } else { "mean" };
    let there = format!(
        "At T = {}{delta}{}, {} is {quotient} times the bound, on {} trajectories that the search never saw.",
        whole(worst.horizon.t),
        with(worst.case),
        claim.map_or(format!("the {statistic} of the gap"), claimed),
        whole(report.trajectories())
    );
    let mut sentences = vec![match claim {
        _ if worst.is(Verdict::Violated) => format!("`{name}` is REFUTED. {there}"),
        Some(claim) if claim.up_to_constant && worst.quotient().is_infinite() => {
            format!("No finite constant is enough for `{name}`. {there}")
        }
        Some(claim) if claim.up_to_constant => format!(
            "The largest constant that `{name}` was found to need is {quotient}. {there} That proves nothing of other problems, which may need more."
        ),
        _ => format!(
            "No counterexample to `{name}` was found, which proves nothing. This problem came closest. {there}"
        ),
    }];
    if worst.is(Verdict::Violated) && search.before_shrinking > 1.1 * worst.quotient() {
        let before = size(search.before_shrinking);
        sentences
            .push(format!("Before the problem was simplified, its quotient was about {before}."));
    } else if worst.bound.verdict == Some(Verdict::Undecided) && worst.quotient() > 1.005 {
        sentences.push("That may be chance: run it on more trajectories to tell.".into());
    }
    sentences
}

fn searched(search: &Search) -> Vec<String> {
    let &Search { trajectories, tested, unmet, refused, .. } = search;
    let Space { states, features, actions, gamma, rewards } = search.space;
    let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let range = |ends: [f64; 2]| ends.map(|end| exact(&end.into())).join(" to ");
    let mut sentences = vec![format!(
        "The search {}tested {} continuing MDPs on {} trajectories each. They had at most {}, {} and {}, with ‖φ‖ at most 1, γ from {} and rewards from {}.",
        if search.complete { "" } else { "was stopped early. It had " },
        whole(tested),
        whole(trajectories),
        count(states, "state"),
        count(features, "feature"),
        count(actions, "action"),
        range(gamma),
        range(rewards),
    )];
    if unmet > 0 {
        sentences.push(format!("{} more did not meet the claim's condition.", whole(unmet)));
    }
    sentences.extend(search.refusal.iter().map(|why| {
        let why = why.lines().next().unwrap_or_default();
        format!("{} more were refused, as in this: {why}", whole(refused))
    }));
    sentences
}

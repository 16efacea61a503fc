//! What a search for a counterexample found.

use report::{Case, Comparison, Finding, Real, Search, Space, Verdict};
use serde_json::{Map, Value, json};

use crate::document::{Cell, Document, Table, on_screen};
use crate::names::{claimed, level_of, listed, noun, title, with};
use crate::number::{figures, short, size, whole};
use crate::words::statements;
use crate::{Selection, tables};

/// The most comparisons that are shown.
const ROWS: usize = 12;

/// The claim, the worst problem with its quantities, its last run, and what that does and does not show.
pub fn finding(finding: &Finding) -> Document {
    let Finding { name, report, search, .. } = finding;
    let mut document = Document::default();
    if let Some(worst) = report.worst(name) {
        document.say(statements(&Selection::whole(report), &[name]));
        document.say([opening(finding, worst.case)]);
        document.push(states(&report.experiment["model"], worst.case));
        document.push(quantities(worst.case, name));
        document.push(comparisons(finding, &worst));
        document.say(conclusion(finding, &worst));
    }
    document.say(searched(search));
    document
}

/// On one screen: the verdict, the worst problem, what was searched, and what to do next. `file` is where
/// that problem was written, if it was.
pub fn brief_finding(finding: &Finding, file: Option<&str>) -> String {
    let Finding { name, report, search, .. } = finding;
    let next = match file {
        Some(file) => format!("`gtdmc run {file}` repeats the last run"),
        None => "add `-o worst.toml` to keep the problem as an experiment".into(),
    };
    on_screen(tables::SCREEN_ROWS, |rows| {
        let mut document = Document::default();
        let mut cut = "";
        if let Some(worst) = report.worst(name) {
            document.say(conclusion(finding, &worst));
            let mut table = states(&report.experiment["model"], worst.case);
            if table.rows.len() > rows {
                cut = "The table leaves rows out. ";
            }
            table.rows.truncate(rows);
            table.caption.push(opening(finding, worst.case).into());
            document.push(table);
        }
        document.say(searched(search));
        document.say([format!("{cut}Next: {next}; `--full` prints the rest.")]);
        document
    })
}

/// What the worst problem has besides its states.
fn opening(Finding { report, search, .. }: &Finding, case: &Case) -> String {
    let experiment = &report.experiment;
    let mut numbers = vec![format!("γ = {}", exact(&experiment["model"]["gamma"]))];
    numbers
        .extend(search.space.x0.map(|_| format!("x0 = {}", exact(&experiment["algorithm"]["x0"]))));
    let chosen = search.space.define.iter().map(|(name, _)| name);
    numbers.extend(chosen.map(|name| format!("{name} = {}", exact(&experiment["define"][name]))));
    format!("The worst problem found, for {}, has {}:", title(report, case), listed(&numbers))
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
fn states(model: &Value, case: &Case) -> Table {
    let actions = model["behavior"][0].as_array().map(Vec::len);
    let target = if model["target"].is_null() { "behavior" } else { "target" };
    let count = model["rewards"].as_array().map_or(1, Vec::len);
    let features = |state: usize| exact(model["features"].get(state).unwrap_or(&model["features"]));
    let mut rows = Vec::new();
    // Q-learning has a weight for each pair of a state and an action.
    let weights = case.problem.stationary.chunks(case.problem.stationary.len().div_ceil(count));
    for (state, weights) in weights.enumerate() {
        let share = Real(weights.iter().map(|weight| weight.0).sum());
        for action in 0..actions.unwrap_or(1) {
            let of = |key: &str| match actions {
                Some(_) => exact(&model[key][state][action]),
                None => exact(&model[key][state]),
            };
            let mut row = match action {
                0 => vec![state.to_string(), short(share), features(state)],
                _ => vec![String::new(); 3],
            };
            if actions.is_some() {
                row.extend([action.to_string(), of("behavior"), of(target)]);
            }
            row.extend([of("rewards"), of("transitions")]);
            rows.push(row.into_iter().map(Cell::Text).collect());
        }
    }
    let of_action = actions.iter().flat_map(|_| ["action", "behavior", "target"]);
    Table::new(
        ["state", "π", "φ"].into_iter().chain(of_action).chain(["reward", "next state"]),
        rows,
    )
}

/// Those that a claim names, or those of a built-in bound, and x*.
fn quantities(case: &Case, name: &str) -> Table {
    let problem = &case.problem;
    let mut all = match case.claims.get(name) {
        Some(claim) => Map::from_iter(claim.quantities.clone()),
        None => {
            let constants = problem.constants.get(name);
            let of_bound = json!({
                "A": problem.a,
                "b": problem.b,
                "radius_x": problem.radius_x,
                "radius_y": problem.radius_y,
                "D": problem.diameter,
                "L1": constants.map(|constants| constants.l1),
                "L2": constants.map(|constants| constants.l2),
            });
            let known =
                of_bound.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            known.map(|(name, value)| (name.clone(), value.clone())).collect()
        }
    };
    all.entry("x_star").or_insert(json!(problem.x_star));
    let number = |number| figures(Real(number), 4);
    let row = |(name, value)| vec![Cell::Text(name), Cell::Text(nested(&value, &number))];
    Table::new(["quantity", "value"], all.into_iter().map(row))
}

/// Those of the worst case. If there are many, those with the largest quotients.
fn comparisons(finding: &Finding, worst: &Comparison) -> Table {
    let mut all = finding.report.comparisons_of(&finding.name);
    all.retain(|one| std::ptr::eq(one.case, worst.case));
    linalg::sort_by_number(&mut all, |one| -one.quotient());
    all.truncate(ROWS);
    let rarity = |one: &Comparison| one.reading.delta.map_or(f64::INFINITY, f64::recip);
    all.sort_by(|a, b| a.horizon.t.cmp(&b.horizon.t).then(rarity(a).total_cmp(&rarity(b))));
    let row = |one: &Comparison| {
        vec![
            Cell::Number(whole(one.horizon.t)),
            Cell::Number(level_of(one.series, one.reading.delta)),
            Cell::Number(size(one.reading.value)),
            tables::interval(one.reading),
            Cell::Number(size(one.bound.number())),
            Cell::Number(size(one.quotient())),
            Cell::Text(one.bound.verdict.map_or("", Verdict::name).replace("violated", "VIOLATED")),
        ]
    };
    let header = ["T", "δ", "measured", "95% interval", "claimed", "quotient", "verdict"];
    Table::new(header, all.iter().map(row))
}

fn conclusion(finding: &Finding, worst: &Comparison) -> Vec<String> {
    let Finding { name, report, search, .. } = finding;
    let claim = worst.case.claims.get(name);
    let quotient = size(worst.quotient());
    let delta = worst.reading.delta.map(|delta| format!(" and δ = {delta:?}")).unwrap_or_default();
    let statistic = if worst.reading.delta.is_some() { "quantile" } else { "mean" };
    let (measured, allowed) = match claim {
        Some(claim) if claim.anytime => (format!("the {}", noun(worst.series)), "δ"),
        Some(claim) => (claimed(claim), "the bound"),
        None => (format!("the {statistic} of the gap"), "the bound"),
    };
    let evidence = match worst.reading.is_exact {
        true => "by exact calculation".into(),
        false => {
            format!("on {} trajectories that the search never saw", whole(report.trajectories()))
        }
    };
    let there = format!(
        "At T = {}{delta}{}, {measured} is {quotient} times {allowed}, {evidence}.",
        whole(worst.horizon.t),
        with(worst.case)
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
    let &Search { trajectories, tested, exact: known, unmet, refused, .. } = search;
    let sampled = format!("on {} trajectories each", whole(trajectories));
    let how = match known {
        0 => sampled,
        _ if known == tested => "by their exact means".into(),
        _ => format!("({} by their exact means, and the others {sampled})", whole(known)),
    };
    let Space { states, features, actions, gamma, rewards, lengths, x0, is_for_control, .. } =
        search.space;
    let tabular = if is_for_control {
        " Some had one-hot features instead, and some had actions that nearly tie."
    } else {
        ""
    };
    let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let range = |ends: [f64; 2]| ends.map(|end| exact(&end.into())).join(" to ");
    let mut ranges = vec![("the longest ‖φ‖", lengths), ("γ", gamma), ("rewards", rewards)];
    ranges.extend(x0.map(|ends| ("x0's entries", ends)));
    ranges.extend(search.space.define.iter().map(|(name, ends)| (name.as_str(), *ends)));
    let ranges = Vec::from_iter(
        ranges.into_iter().map(|(name, ends)| format!("{name} from {}", range(ends))),
    );
    let mut sentences = vec![format!(
        "The search {}tested {} continuing MDPs {how}. They had at most {}, {} and {}, with {}.{tabular}",
        if search.complete { "" } else { "was stopped early. It had " },
        whole(tested),
        count(states, "state"),
        count(features, "feature"),
        count(actions, "action"),
        listed(&ranges),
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

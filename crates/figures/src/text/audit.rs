//! The audit of the proof.

use report::{Audit, AuditCase, Check, Form};

use super::{grid, joined, wrapped};
use crate::number::{MISSING, figures, short, whole};

/// The terms and the checks of each case.
pub fn audit(audit: &Audit) -> String {
    joined(
        audit
            .cases
            .iter()
            .flat_map(|case| [heading(case), terms(case), checks(case), wrapped(findings(case))]),
    )
}

fn heading(case: &AuditCase) -> String {
    let swept = if case.settings.is_empty() {
        String::new()
    } else {
        format!("{}: ", report::label(&case.settings))
    };
    let [paths, t, tau] = [case.trajectories, case.t, case.tau].map(whole);
    let [eta, l1, l2] = [case.eta, case.constants.l1, case.constants.l2].map(short);
    format!("{swept}{paths} paths to T = {t}, with τ = {tau}, η = {eta}, L1 = {l1} and L2 = {l2}\n")
}

fn terms(case: &AuditCase) -> String {
    let names = case.terms.keys().map(|name| format!("({name})"));
    let header = ["term".into()].into_iter().chain(names).chain(["total".into(), "Γ·Err".into()]);
    let means =
        case.terms.values().chain([&case.total, &case.weighted_gap]).map(|&mean| short(mean));
    grid(1, header, [["mean".into()].into_iter().chain(means).collect()])
}

fn checks(case: &AuditCase) -> String {
    let row = |check: &Check| {
        let form = match check.form {
            Form::Sound => "",
            Form::Printed => "as printed",
            Form::Corrected => "corrected",
        };
        let of =
            check.delta.map_or(check.of.clone(), |delta| format!("{}, δ = {delta:?}", check.of));
        let outcome = match (check.broken, check.paths_above.zip(check.first_path_above)) {
            (false, _) => "kept".into(),
            (true, None) => "BROKEN".into(),
            (true, Some((count, first))) => {
                format!("BROKEN on {} paths, the first being {first}", whole(count))
            }
        };
        let share = check.share.get().map_or(MISSING.into(), |_| figures(check.share, 2));
        vec![
            check.lemma.clone(),
            form.into(),
            of,
            outcome,
            short(check.measured),
            short(check.bound),
            share,
        ]
    };
    grid(
        4,
        ["lemma", "", "bounds", "outcome", "at worst", "bound", "share used"],
        case.checks.iter().map(row),
    )
}

fn findings(case: &AuditCase) -> Vec<String> {
    let broken = |printed: bool| {
        let checks = case
            .checks
            .iter()
            .filter(|check| check.broken && (check.form == Form::Printed) == printed);
        let mut lemmas: Vec<&str> = checks.map(|check| check.lemma.as_str()).collect();
        lemmas.dedup();
        if lemmas.is_empty() { "none".into() } else { lemmas.join(", ") }
    };
    let sums = format!(
        "On every path the five terms meet their total to within {} of their size, and the total less Γ·Err is at least {}.",
        figures(case.identity_error, 1),
        short(case.least_slack)
    );
    let lemmas = format!(
        "Lemmas broken as printed: {}. Sound or corrected lemmas broken: {}.",
        broken(true),
        broken(false)
    );
    [sums, lemmas]
        .into_iter()
        .chain(case.left_out.iter().map(|(lemmas, why)| format!("{lemmas} left out: {why}.")))
        .collect()
}

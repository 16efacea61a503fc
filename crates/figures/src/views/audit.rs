//! The audit of the proof.

use report::{Audit, AuditCase, Check, Form};

use crate::document::{Block, Cell, Document, Table};
use crate::number::{figures, short, whole};

/// The terms and the checks of each case.
pub fn audit(audit: &Audit) -> Document {
    let mut document = Document::default();
    for case in &audit.cases {
        document.push(Block::Heading(heading(case)));
        document.push(terms(case));
        let header = ["lemma", "", "bounds", "outcome", "at worst", "bound", "share used"];
        document.push(Table::new(header, case.checks.iter().map(check)));
        document.say(findings(case));
    }
    document
}

fn heading(case: &AuditCase) -> String {
    let swept = if case.settings.is_empty() {
        String::new()
    } else {
        format!("{}: ", report::label(&case.settings))
    };
    let [paths, t, tau] = [case.trajectories, case.t, case.tau].map(whole);
    let [eta, l1, l2] = [case.eta, case.constants.l1, case.constants.l2].map(short);
    format!("{swept}{paths} paths to T = {t}, with τ = {tau}, η = {eta}, L1 = {l1} and L2 = {l2}")
}

fn terms(case: &AuditCase) -> Table {
    let mut header = vec!["term".to_string()];
    header.extend(case.terms.keys().map(|name| format!("({name})")));
    header.extend(["total", "Γ·Err"].map(String::from));
    let mut row = vec![Cell::text("mean")];
    let means = case.terms.values().chain([&case.total, &case.weighted_gap]);
    row.extend(means.map(|&mean| Cell::Number(short(mean))));
    Table::new(header, [row])
}

fn check(check: &Check) -> Vec<Cell> {
    let form = match check.form {
        Form::Sound => "",
        Form::Printed => "as printed",
        Form::Corrected => "corrected",
    };
    let of = check.delta.map_or(check.of.clone(), |delta| format!("{}, δ = {delta:?}", check.of));
    let outcome = match (check.broken, check.paths_above.zip(check.first_path_above)) {
        (false, _) => Cell::text("kept"),
        (true, None) => Cell::Alarm("BROKEN".into()),
        (true, Some((count, first))) => {
            Cell::Alarm(format!("BROKEN on {} paths, the first being {first}", whole(count)))
        }
    };
    vec![
        Cell::text(&check.lemma),
        Cell::text(form),
        Cell::Text(of),
        outcome,
        Cell::Number(short(check.measured)),
        Cell::Number(short(check.bound)),
        Cell::Number(figures(check.share, 2)),
    ]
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

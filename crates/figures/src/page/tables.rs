//! The page's tables. A large report is cut down to what can be read, and the page says so.

use maud::{Markup, html};
use report::{Assumption, Case};

use crate::number::MISSING;
use crate::selection::{distinct, thinned};
use crate::tables::{Cell, Table};
use crate::{Selection, names};

const HORIZONS: usize = 25;
/// The most cases that get tables of their own.
const CASES: usize = 48;

pub(super) fn results(whole: &Selection) -> Markup {
    let (horizons, mut shown) = (whole.horizons(), whole.clone());
    shown.filter.horizons = thinned(&horizons, HORIZONS).copied().collect();
    let mut overview = whole.clone();
    overview.filter.horizons.extend(horizons.last());
    overview.filter.deltas.extend(whole.deltas().last());
    let tables = |selection: &Selection| {
        html! {
            @for one in Table::all(selection, &[&selection.bounds()]) { (table(&one)) }
        }
    };
    html! {
        @if horizons.len() > HORIZONS || whole.cases.len() > CASES {
            p.aside {
                "These show at most " (HORIZONS) " horizons, for at most " (CASES) " cases. "
                code { "gtdmc table" } " gives them all."
            }
        }
        @if whole.cases.len() == 1 {
            (tables(&shown))
        } @else {
            (tables(&overview))
            @for (n, &case) in whole.cases.iter().enumerate().take(CASES) {
                details {
                    summary { "Case " (n) ": " (report::label(&case.settings)) }
                    (tables(&Selection { cases: vec![case], ..shown.clone() }))
                }
            }
        }
    }
}

/// A table for each group of cases with the same findings.
pub(super) fn assumptions(whole: &Selection) -> Markup {
    let findings = distinct(whole.cases.iter().map(|case| (&case.assumptions, &case.left_out)));
    let one = |case: &Case, caption: String| {
        let row = |Assumption { number, name, holds, detail }: &Assumption| {
            let holds = holds.map_or(MISSING, |holds| if holds { "yes" } else { "NO" });
            [format!("{number}. {name}"), holds.into(), detail.clone()].map(Cell::Text).into()
        };
        let header = ["assumption", "holds", "here"].map(String::from).into();
        html! {
            (table(&Table { caption, header, rows: case.assumptions.iter().map(row).collect() }))
            @for (what, why) in &case.left_out { p.aside { "Left out: " code { (what) } ", since " (why) "." } }
        }
    };
    let groups = findings.iter().take(CASES).map(|found| {
        let cases = whole.cases.iter().copied();
        Vec::from_iter(cases.filter(|case| (&case.assumptions, &case.left_out) == *found))
    });
    html! {
        @for cases in groups {
            @if findings.len() == 1 {
                (one(cases[0], "The paper's assumptions, on this problem.".into()))
            } @else {
                @let positions = Vec::from_iter(cases.iter().map(|case| whole.position(case).to_string()));
                @let fails = cases[0].assumptions.iter().any(|assumption| assumption.holds == Some(false));
                details {
                    summary {
                        (if cases.len() > 1 { "Cases " } else { "Case " }) (positions.join(", "))
                        (if fails { ": NOT all hold" } else { ": none fails" })
                    }
                    (one(cases[0], names::subject(whole.report, &cases)))
                }
            }
        }
        @if findings.len() > CASES { p.aside { "The report has the other cases." } }
    }
}

fn table(table: &Table) -> Markup {
    let numeric = Vec::from_iter((0..table.header.len()).map(|column| table.is_numeric(column)));
    html! {
        p.aside { (table.caption) }
        div.scroll {
            table {
                thead { tr { @for (name, &numeric) in table.header.iter().zip(&numeric) { th.number[numeric] { (name) } } } }
                tbody {
                    @for row in &table.rows {
                        tr {
                            @for (cell, &numeric) in row.iter().zip(&numeric) {
                                td.number[numeric].alarm[matches!(cell.text(), "violated" | "NO")] { (cell.text()) }
                            }
                        }
                    }
                }
            }
        }
    }
}

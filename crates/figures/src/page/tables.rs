//! The page's tables. A large report is cut down to what can be read, and the page says so.

use maud::{Markup, html};
use report::{Assumption, Case};

use crate::Selection;
use crate::names::distinct;
use crate::names::listed;
use crate::number::MISSING;
use crate::selection::thinned;
use crate::tables::{Cell, Table};

const HORIZONS: usize = 25;
/// The most cases that get tables of their own.
const CASES: usize = 48;

pub(super) fn results(whole: &Selection) -> Markup {
    let horizons = whole.horizons();
    let mut shown = whole.clone();
    shown.filter.horizons = thinned(&horizons, HORIZONS).copied().collect();
    let mut overview = whole.clone();
    overview.filter.horizons.extend(horizons.last());
    overview.filter.deltas.extend(whole.deltas().last().filter(|_| !whole.bounds().is_empty()));
    let tables = |selection: &Selection| {
        html! {
            @for one in Table::all(selection, usize::MAX) { (table(&one)) }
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
    let groups = findings.iter().take(CASES).map(|found| {
        let cases = whole.cases.iter().copied();
        Vec::from_iter(cases.filter(|case| (&case.assumptions, &case.left_out) == *found))
    });
    html! {
        @for cases in groups {
            @if findings.len() == 1 {
                (findings_of(cases[0]))
            } @else {
                details { summary { (heading(whole, &cases)) } (findings_of(cases[0])) }
            }
        }
        @if findings.len() > CASES { p.aside { "The report has the other cases." } }
    }
}

/// Which cases these are, and which assumptions fail in them.
fn heading(whole: &Selection, cases: &[&Case]) -> String {
    let positions = Vec::from_iter(cases.iter().map(|case| whole.position(case).to_string()));
    let failed = cases[0].assumptions.iter().filter(|assumption| assumption.holds == Some(false));
    let outcome = match &Vec::from_iter(failed.map(|assumption| assumption.number.to_string()))[..]
    {
        [] => "no assumption fails".into(),
        [one] => format!("assumption {one} fails"),
        several => format!("assumptions {} fail", listed(several)),
    };
    format!("Case{} {}: {outcome}", if cases.len() > 1 { "s" } else { "" }, listed(&positions))
}

fn findings_of(case: &Case) -> Markup {
    let row = |Assumption { number, name, holds, detail }: &Assumption| {
        let holds = holds.map_or(MISSING, |holds| if holds { "yes" } else { "NO" });
        [format!("{number}. {name}"), holds.into(), detail.clone()].map(Cell::Text).into()
    };
    let assumptions = Table {
        caption: "The paper's assumptions, on this problem.".into(),
        formulas: Vec::new(),
        header: ["assumption", "holds", "here"].map(String::from).into(),
        rows: case.assumptions.iter().map(row).collect(),
    };
    html! {
        (table(&assumptions))
        @for (what, why) in &case.left_out {
            p.aside { "Left out: " code { (what) } ", since " (why) "." }
        }
    }
}

fn table(table: &Table) -> Markup {
    let numeric = Vec::from_iter((0..table.header.len()).map(|column| table.is_numeric(column)));
    let header = html! {
        @for (name, &is_numeric) in table.header.iter().zip(&numeric) {
            th.number[is_numeric] { (name) }
        }
    };
    let cells = |row: &[Cell]| {
        html! {
            @for (text, &is_numeric) in row.iter().map(Cell::text).zip(&numeric) {
                td.number[is_numeric].alarm[matches!(&*text, "violated" | "NO")] { (text) }
            }
        }
    };
    html! {
        p.aside { (table.caption) }
        @for [words, formula, _] in &table.formulas { p { (words) " " code { (formula) } } }
        div.scroll {
            table {
                thead { tr { (header) } }
                tbody { @for row in &table.rows { tr { (cells(row)) } } }
            }
        }
    }
}

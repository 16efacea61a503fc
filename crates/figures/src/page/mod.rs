//! A report as one page, which needs no script and no other file.

mod figures;
mod tables;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use report::Report;

use crate::words::conclusions;
use crate::{Selection, names};

/// The page. Its style applies only inside its own element, so it can stand within another page.
pub fn page(report: &Report) -> String {
    let selection = Selection::whole(report);
    let subject = names::subject(report, &selection.cases);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "gtdmc: " (subject) }
                // Without an icon, a browser asks the server for one.
                link rel="icon" href="data:,";
            }
            body {
                // The other classes keep a notebook from reading $…$ in a name as mathematics.
                article.gtdmc.tex2jax_ignore.mathjax_ignore {
                    style { (PreEscaped(include_str!("style.css"))) }
                    h1 { (subject) }
                    (verdict(report))
                    h2 { "Figures" }
                    (figures::all(&selection))
                    h2 { "Tables" }
                    (tables::results(&selection))
                    h2 { "Assumptions" }
                    (tables::assumptions(&selection))
                    h2 { "Experiment" }
                    (experiment(report))
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn verdict(report: &Report) -> Markup {
    html! {
        section.verdict.alarm[report.is_violated() || !report.complete] aria-label="Verdict" {
            @for sentence in conclusions(report) { p { (with_code(&sentence)) } }
            @for warning in &report.warnings { p.aside { "Warning: " (with_code(warning)) } }
        }
    }
}

/// Sets what stands between backticks as code.
fn with_code(sentence: &str) -> Markup {
    html! {
        @for (n, part) in sentence.split('`').enumerate() {
            @if n % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn experiment(report: &Report) -> Markup {
    // TOML has no null, which a setting given as JSON may hold.
    let (text, file) = match toml::to_string(&report.experiment) {
        Ok(toml) => (toml, "experiment.toml"),
        Err(_) => (format!("{:#}", report.experiment), "experiment.json"),
    };
    html! {
        p {
            "To reproduce these numbers, save this as " code { (file) }
            " beside any files that it names, and run " code { "gtdmc run " (file) } "."
        }
        pre.experiment { (text) }
        p.aside { "Made by gtdmc " (report.version) "." }
        p.aside { "Fingerprint: " code { (report.fingerprint) } }
    }
}

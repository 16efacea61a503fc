//! The page's figures: each one that the report can give.

use maud::{Markup, PreEscaped, html};

use crate::{Figure, Filter, Request, Selection, names};

/// Each figure but the curves, its name as an option, and what it shows.
const FIGURES: [(Figure, &str, &str); 4] = [
    (
        Figure::Quantiles,
        "quantiles",
        "The value that a share δ of the trajectories exceeds, under any bounds. \
         A bound in the grey region could not have failed.",
    ),
    (Figure::Sweep, "sweep", "How the result changes along the sweep."),
    (
        Figure::Tail,
        "tail",
        "The share of the trajectories that exceed ε, beside the share that the least bound allows.",
    ),
    (Figure::Terms, "terms", "The terms that add up to a bound, continued past the run."),
];

/// A name as one word of a shell.
fn quoted(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
    if is_plain { name.into() } else { format!("'{}'", name.replace('\'', r"'\''")) }
}

pub(super) fn all(selection: &Selection) -> Markup {
    let draw = |figure, bounds: Vec<&str>, measure: Option<&str>| {
        let bounds = bounds.into_iter().map(String::from).collect();
        let filter = Filter { bounds, measure: measure.map(String::from), ..Filter::default() };
        let request = Request { figure: Some(figure), ..Request::default() };
        request.chart(&Selection { filter, ..selection.clone() }).ok()
    };
    let mut drawn = Vec::new();
    for name in selection.bounds().into_iter().filter(|name| selection.claim(name).is_some()) {
        for (figure, option, _) in FIGURES {
            let caption = format!("Claim {name} beside what was measured: the {option}.");
            drawn.extend(
                draw(figure, vec![name], None)
                    .map(|chart| (chart, format!("{option} --bound={}", quoted(name)), caption)),
            );
        }
    }
    let gap = (!drawn.is_empty()).then_some("gap");
    for (figure, option, caption) in FIGURES {
        let gap = gap.filter(|_| figure != Figure::Sweep);
        let options = format!("{option}{}", gap.map_or("", |_| " --measure gap"));
        drawn.extend(draw(figure, Vec::new(), gap).map(|chart| (chart, options, caption.into())));
    }
    for measure in selection.errors() {
        let options = format!("curves --measure {measure}");
        let caption = format!("Learning curves of the {}.", names::measure(measure));
        drawn.extend(
            draw(Figure::Curves, Vec::new(), Some(measure)).map(|chart| (chart, options, caption)),
        );
    }
    html! {
        @if drawn.is_empty() { p { "There is nothing to draw yet." } }
        div.figures {
            @for (chart, options, caption) in drawn {
                figure.wide[chart.panels.len() > 1] {
                    // Its text was escaped as it was drawn.
                    div role="img" aria-label=(caption) { (PreEscaped(chart.to_svg())) }
                    figcaption { (caption) " " code { "gtdmc plot --figure " (options) } }
                }
            }
        }
    }
}

//! The page's figures: each one that the report can give.

use maud::{Markup, PreEscaped, html};

use crate::{Figure, Measure, Request, Selection};

/// Each figure, the options that draw it alone, and what it shows.
const FIGURES: [(Figure, Option<Measure>, &str, &str); 6] = [
    (
        Figure::Quantiles,
        None,
        "--figure quantiles",
        "The gap that a share δ of the trajectories exceeds, under the bounds. \
         A bound in the grey region could not have failed.",
    ),
    (Figure::Sweep, None, "--figure sweep", "How the result changes along the sweep."),
    (
        Figure::Tail,
        None,
        "--figure tail",
        "The share of the trajectories whose gap exceeds ε, \
         beside the share that the least bound allows.",
    ),
    (
        Figure::Terms,
        None,
        "--figure terms",
        "The terms that add up to a bound, continued past the run.",
    ),
    (
        Figure::Curves,
        Some(Measure::Rmspbe),
        "--figure curves --measure rmspbe",
        "Learning curves of the root mean squared projected Bellman error.",
    ),
    (
        Figure::Curves,
        Some(Measure::Rmsve),
        "--figure curves --measure rmsve",
        "Learning curves of the root mean squared error in value.",
    ),
];

pub(super) fn all(selection: &Selection) -> Markup {
    let drawn = FIGURES.into_iter().filter_map(|(figure, measure, options, caption)| {
        let request = Request { figure: Some(figure), measure, ..Request::default() };
        Some((request.chart(selection).ok()?, options, caption))
    });
    let drawn = Vec::from_iter(drawn);
    html! {
        @if drawn.is_empty() { p { "There is nothing to draw yet." } }
        div.figures {
            @for (chart, options, caption) in drawn {
                figure.wide[chart.panels.len() > 1] {
                    // The plotting library has escaped the text in it.
                    div role="img" aria-label=(caption) { (PreEscaped(chart.to_svg())) }
                    figcaption { (caption) " " code { "gtdmc plot " (options) } }
                }
            }
        }
    }
}

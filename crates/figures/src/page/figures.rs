//! The page's figures: each one that the report can give.

use maud::{Markup, PreEscaped, html};

use crate::{Figure, Request, Selection, names};

/// Each figure but the curves, its name as an option, and what it shows.
const FIGURES: [(Figure, &str, &str); 4] = [
    (
        Figure::Quantiles,
        "quantiles",
        "The gap that a share δ of the trajectories exceeds, under the bounds. \
         A bound in the grey region could not have failed.",
    ),
    (Figure::Sweep, "sweep", "How the result changes along the sweep."),
    (
        Figure::Tail,
        "tail",
        "The share of the trajectories whose gap exceeds ε, \
         beside the share that the least bound allows.",
    ),
    (Figure::Terms, "terms", "The terms that add up to a bound, continued past the run."),
];

pub(super) fn all(selection: &Selection) -> Markup {
    let fixed = FIGURES.map(|(figure, name, caption)| (figure, None, name.into(), caption.into()));
    let curves = selection.errors().into_iter().map(|measure| {
        let caption = format!("Learning curves of the {}.", names::measure(measure));
        (Figure::Curves, Some(measure.into()), format!("curves --measure {measure}"), caption)
    });
    let drawn =
        fixed.into_iter().chain(curves).filter_map(|(figure, measure, options, caption)| {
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
                    figcaption { (caption) " " code { "gtdmc plot --figure " (options) } }
                }
            }
        }
    }
}

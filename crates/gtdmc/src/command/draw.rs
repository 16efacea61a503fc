//! `gtdmc plot` and `gtdmc table`. The comments on their arguments are the text of `--help`.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValue;
use figures::{Figure, Filter, Request, Selection, tables};
use report::Iterate;

use super::source::whole;
use super::terminal::{emit, write};
use crate::{Error, Result};

pub(super) const PLOT_EXAMPLES: &str = "\
Examples:
  gtdmc plot report.json -o report.html       the verdict, every figure and the tables on one page
  gtdmc plot report.json -o gap.pdf           the gap's quantiles under the bounds
  gtdmc plot report.json -o tail.pdf --figure tail --horizon 1e3,1e5 --bound sample
  gtdmc plot report.json -o terms.svg --figure terms --delta 1e-6
  gtdmc plot report.json -o steps.pdf --figure sweep --measure rmspbe --area
  gtdmc plot report.json -o td.png --figure curves --case algorithm.name=td

One panel is as wide as a column of a two-column paper, and several are as wide as both.";

pub(super) const TABLE_EXAMPLES: &str = "\
Examples:
  gtdmc table report.json -o results.csv      every estimate and bound, a row each, with all digits
  gtdmc table report.json -o results.md       the gap beside its bounds, and the errors
  gtdmc table report.json -o gap.tex --bound sample --delta 0.01";

#[derive(Args)]
pub(super) struct Plot {
    /// The report that `gtdmc run -o` wrote
    #[arg(value_name = "REPORT.json")]
    report: PathBuf,
    /// A .svg, .png or .pdf for one figure, or .html for the whole page
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Which figure [default: quantiles, or curves with no gap and no claim]
    #[arg(long, value_parser = FIGURES.map(|figure| PossibleValue::new(figure.1).help(figure.2)))]
    figure: Option<String>,
    #[command(flatten)]
    part: Part,
    /// The measure that a sweep or the curves show, such as gap, rmspbe or rmsve [default: for a sweep gap, if every case has one; else rmspbe]
    #[arg(long)]
    measure: Option<String>,
    /// The iterate whose error they show [default: last]
    #[arg(long, value_parser = Iterate::ALL.map(Iterate::name))]
    iterate: Option<String>,
    /// In a sweep, show the mean height of the learning curve, not its end
    #[arg(long)]
    area: bool,
    /// A sweep's x axis: a swept key, or mixing-time [default: the key with the most numbers]
    #[arg(long, value_name = "KEY")]
    against: Option<String>,
}

#[derive(Args)]
pub(super) struct Table {
    /// The report that `gtdmc run -o` wrote
    #[arg(value_name = "REPORT.json")]
    report: PathBuf,
    /// A .csv, .md or .tex; `-` puts CSV on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    part: Part,
}

#[derive(Args, Default, PartialEq)]
struct Part {
    /// Only this case, counted from 0, or those with this swept setting. It may be repeated
    #[arg(long, value_name = "N|KEY=VALUE")]
    case: Vec<String>,
    /// Only these horizons, as in 1e3,1e5
    #[arg(long, value_name = "T", value_delimiter = ',', value_parser = whole)]
    horizon: Vec<u64>,
    /// Only these quantiles, as in 0.1,0.01. An error's figure then shows one in the mean's place
    #[arg(long, value_name = "δ", value_delimiter = ',', value_parser = share)]
    delta: Vec<f64>,
    /// Only these bounds or claims, as in sample,poisson
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    bound: Vec<String>,
}

/// Each figure, with its name and what it shows.
const FIGURES: [(Figure, &str, &str); 5] = [
    (
        Figure::Quantiles,
        "quantiles",
        "The gap, or what a claim is about, against T, with the bounds",
    ),
    (Figure::Tail, "tail", "P(Err > ε) against ε at some horizons, with the curve of one bound"),
    (Figure::Terms, "terms", "One bound's terms at any δ, on to where it says something"),
    (Figure::Sweep, "sweep", "A measure against a swept key, with a line for each algorithm"),
    (Figure::Curves, "curves", "A measure against T, with a line for each algorithm"),
];

pub(super) fn plot(arguments: Plot) -> Result<u8> {
    let (request, output) = (arguments.request(), &arguments.output);
    let encode = match extension(output)?.as_str() {
        "svg" => |chart: &figures::Chart| Ok::<_, String>(chart.to_svg().into_bytes()),
        #[cfg(feature = "png-pdf")]
        "png" => figures::Chart::to_png,
        #[cfg(feature = "png-pdf")]
        "pdf" => figures::Chart::to_pdf,
        #[cfg(not(feature = "png-pdf"))]
        "png" | "pdf" => {
            return Err(Error::input(
                "this gtdmc was built without its Cargo feature png-pdf; write .svg or .html",
            ));
        }
        "html" if request == Request::default() && arguments.part == Part::default() => {
            let (report, inputs) = read(&arguments.report)?;
            return write(output, figures::page(&report).as_bytes(), &inputs);
        }
        "html" => {
            return Err(Error::input(
                "the page shows the whole report, so it takes no options; for one figure, write .svg, .png or .pdf",
            ));
        }
        _ => return Err(unknown(output, ".svg, .png, .pdf or .html")),
    };
    let (mut report, inputs) = read(&arguments.report)?;
    if let (Some(Figure::Terms), &[delta]) = (request.figure, &arguments.part.delta[..]) {
        experiment::trace_bounds(&mut report, Some(delta));
    }
    let chart = request.chart(&arguments.part.of(&report)?).map_err(Error::input)?;
    write(output, &encode(&chart).map_err(Error::failure)?, &inputs)
}

pub(super) fn table(Table { report, output, part }: Table) -> Result<u8> {
    let is_stdout = output.as_os_str() == "-";
    let format = match extension(&output)?.as_str() {
        _ if is_stdout => tables::csv,
        "csv" => tables::csv,
        "md" => tables::markdown,
        "tex" => tables::latex,
        _ => return Err(unknown(&output, ".csv, .md or .tex")),
    };
    let (report, inputs) = read(&report)?;
    let selection = part.of(&report)?;
    selection.require_deltas().map_err(Error::input)?;
    let text = format(&selection);
    if is_stdout { emit(&text) } else { write(&output, text.as_bytes(), &inputs) }
}

/// A report, and the files that it stands on: its own, and its models'.
fn read(path: &Path) -> Result<(report::Report, Vec<PathBuf>)> {
    let report = experiment::read_report(path)?;
    let inputs = experiment::Experiment::of_report(&report, path)?.inputs();
    Ok((report, inputs))
}

impl Plot {
    fn request(&self) -> Request {
        let figure = FIGURES.into_iter().find(|figure| Some(figure.1) == self.figure.as_deref());
        Request {
            figure: figure.map(|figure| figure.0),
            measure: self.measure.clone(),
            iterate: Iterate::ALL.into_iter().find(|at| Some(at.name()) == self.iterate.as_deref()),
            area: self.area,
            against: self.against.clone(),
        }
    }
}

impl Part {
    fn of(self, report: &report::Report) -> Result<Selection<'_>> {
        let Self { case: cases, horizon: horizons, delta: deltas, bound: bounds } = self;
        Selection::new(report, Filter { cases, horizons, deltas, bounds }).map_err(Error::input)
    }
}

/// The extension of an output, which must lie in a folder that exists.
fn extension(path: &Path) -> Result<String> {
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(Error::input(format!("there is no folder {}", folder.display()))),
        None => Ok(path.extension().unwrap_or_default().to_string_lossy().to_lowercase()),
    }
}

fn unknown(path: &Path, known: &str) -> Error {
    Error::input(format!(
        "cannot tell the format of {}; its name must end in {known}",
        path.display()
    ))
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    let delta = text.parse().ok().filter(|delta| *delta > 0.0 && *delta < 1.0);
    delta.ok_or("it must be a number above 0 and under 1")
}

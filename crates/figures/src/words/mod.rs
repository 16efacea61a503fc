//! What a report shows, in a few plain sentences.

mod caveats;
mod claims;
mod methods;
mod verdicts;

use report::Report;

use self::caveats::{divergence, incomplete, left_out};
use self::verdicts::verdicts;

/// The sentences, the most important first.
pub fn conclusions(report: &Report) -> Vec<String> {
    if report.cases.is_empty() {
        return vec![
            "The run is incomplete: it was stopped while its model was being solved.".into(),
        ];
    }
    if let Some(shard) = &report.shard {
        let state = if report.complete { "finished" } else { "unfinished" };
        return vec![format!(
            "This is shard {}/{}, {state}. Verdicts come from `gtdmc merge`.",
            shard.index, shard.count
        )];
    }
    [
        Vec::from_iter(incomplete(report)),
        Vec::from_iter(methods::leaps(report)),
        claims::claims(report),
        verdicts(report),
        Vec::from_iter(methods::splitting(report)),
        left_out(report),
        divergence(report),
    ]
    .concat()
}

//! Saved progress as bytes: a signature, the format's number, a checksum, and then the types below.
//!
//! These types are the format, and never change. Format 1 is a [`Body`]. Format 2 is a `Body` and
//! then a [`Legend`], as JSON. Format 3 has the same types, but splitting stops at other steps in it.
//! In format 4 the legend has the sums of vectors, and a rule with a trace keeps no number that it does not use.

use indexmap::IndexSet;
use lanes::{LANES, Wide};
use montecarlo::{
    Batch, Carried, ExactSum, GroupState, Histogram, Island, JobTallies, Page, Population, State,
    Tallies, Tally, VectorSums,
};
use report::{Iterate, Series};
use sampler::{Generators, Walk};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use solver::Iterates;

use crate::migration::migrate_experiment;
use crate::outline::{Origin, Outline};
use crate::settings::Splitting;

const SIGNATURE: &[u8] = b"gtdmc state\n";
const FORMAT: u32 = 4;
const SERIES_OF_FORMAT_1: [&str; 5] =
    ["gap.average", "rmspbe.average", "rmspbe.last", "rmsve.average", "rmsve.last"];

/// The fingerprint, the seconds, the first trajectory, and the groups.
type Body = (String, f64, u64, Vec<StoredGroup>);
/// The trajectories done; any wave's end, steps and batches; and each job's case and rows.
type StoredGroup = (u64, Option<(u64, u64, Vec<StoredBatch>)>, Vec<(usize, Vec<Vec<StoredTally>>)>);
/// The generators, last samples, count drawn and buffer; and each job's iterates, sums and notes.
type StoredBatch = ([[u64; 8]; 4], [u32; 8], u64, Vec<[u32; 8]>, Vec<[Vec<[f64; 8]>; 3]>);
/// The series' position in the legend, the histogram, the counts above limits, and the first values.
type StoredTally = (usize, StoredHistogram, Vec<u64>, Vec<u32>);
/// The counts of all, of zeros and of those diverged; the range; each page's number, counts and sums.
type StoredHistogram = ([u64; 3], Option<[f64; 2]>, Vec<(u64, Vec<u8>, u128, [u128; 2])>);

/// The size, and each bin with its mass.
type StoredIsland = (u64, Vec<(i32, f32)>);
/// The counts of all and of those diverged, and the pages of each sum of entries and then of products.
type StoredVector = ([u64; 2], [Vec<Vec<(i16, i128)>>; 2]);

/// What the numbers of a body are of.
#[derive(Default, Serialize, Deserialize)]
struct Legend {
    /// Null in a shard, whose report has it.
    experiment: Value,
    simulation: Option<String>,
    series: IndexSet<String>,
    /// The limit of each count, in order. An infinite one is null.
    limits: Vec<Option<f64>>,
    /// Under splitting, each tally's islands in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    islands: Vec<Vec<StoredIsland>>,
    /// How many of each tally's islands were run under format 2, if any were.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    early_islands: Vec<usize>,
    /// Each tally's sums of a vector, if any tally has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    vectors: Vec<Option<StoredVector>>,
}

pub(crate) struct Progress {
    pub origin: Origin,
    /// The time that the state has taken so far.
    pub seconds: f64,
    pub state: State,
}

impl Progress {
    pub fn encode(&self, with_experiment: bool) -> Vec<u8> {
        let Origin { experiment, fingerprint, simulation } = self.origin.clone();
        let experiment = if with_experiment { experiment } else { Value::Null };
        let mut legend = Legend { experiment, simulation, ..Legend::default() };
        let groups = self.state.groups.iter().map(|GroupState { done, wave, jobs }| {
            let wave = wave
                .as_ref()
                .map(|wave| (wave.end, wave.t, wave.batches.iter().map(store_batch).collect()));
            let mut row = |row: &Tallies| row.0.iter().map(|tally| legend.store(tally)).collect();
            (
                *done,
                wave,
                jobs.iter()
                    .map(|job| (job.case, job.rows.iter().map(&mut row).collect()))
                    .collect(),
            )
        });
        let body: Body = (fingerprint, self.seconds, self.state.first, groups.collect());
        if legend.islands.iter().all(Vec::is_empty) {
            legend.islands.clear();
        }
        if legend.early_islands.iter().all(|count| *count == 0) {
            legend.early_islands.clear();
        }
        if legend.vectors.iter().all(Option::is_none) {
            legend.vectors.clear();
        }
        let mut bytes = postcard::to_stdvec(&body).expect("a body is plain data");
        serde_json::to_writer(&mut bytes, &legend).expect("a legend is plain data");
        [SIGNATURE, &FORMAT.to_le_bytes(), &Sha256::digest(&bytes), &bytes].concat()
    }

    /// Takes what the bytes leave unsaid from the outline, among these, that they were saved with.
    pub fn decode(bytes: &[u8], outlines: &[&Outline]) -> Result<Self, String> {
        let damaged = || "its saved state is damaged".to_string();
        let (format, rest) = bytes
            .strip_prefix(SIGNATURE)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(damaged)?;
        let format @ 1..=FORMAT = u32::from_le_bytes(*format) else {
            let format = u32::from_le_bytes(*format);
            return Err(format!(
                "its saved state has format {format}, and this gtdmc reads up to format {FORMAT}; use a newer gtdmc"
            ));
        };
        let checked = rest
            .split_at_checked(Sha256::output_size())
            .filter(|(sum, rest)| **sum == *Sha256::digest(rest));
        let parsed = checked.and_then(|(_, rest)| postcard::take_from_bytes::<Body>(rest).ok());
        let (body, legend) = parsed.ok_or_else(damaged)?;
        let outline = outlines.iter().find(|outline| outline.origin.fingerprint == body.0);
        let mut legend = match format {
            1 => Legend::of_format_1(&body, outline.copied()),
            _ => serde_json::from_str(&String::from_utf8_lossy(legend)).map_err(|_| damaged())?,
        };
        if let (Value::Null, Some(outline)) = (&legend.experiment, outline.or(outlines.first())) {
            legend.experiment = outline.origin.experiment.clone();
        }

        // Format 2 had other stops. Its finished islands stay, and those under way start again.
        let has_other_stops = format < 3 && Splitting::of(&legend.experiment).is_some();
        if has_other_stops {
            legend.early_islands = legend.islands.iter().map(Vec::len).collect();
        }
        if format < 3 {
            migrate_experiment(&mut legend.experiment);
        }

        let (fingerprint, seconds, first, groups) = body;
        legend.limits.reverse();
        legend.islands.reverse();
        legend.early_islands.reverse();
        legend.vectors.reverse();
        let groups = groups.into_iter().map(|(done, wave, jobs)| {
            let wave = wave.filter(|_| !has_other_stops).map(|(end, t, batches)| Population {
                end,
                t,
                batches: (done..).step_by(LANES).zip(batches).map(load_batch).collect(),
            });
            let mut row =
                |row: Vec<_>| Tallies(row.into_iter().map(|tally| legend.load(tally)).collect());
            let jobs = jobs.into_iter().map(|(case, rows)| JobTallies {
                case,
                rows: rows.into_iter().map(&mut row).collect(),
            });
            GroupState { done, wave, jobs: jobs.collect() }
        });
        let state = State { first, groups: groups.collect() };
        let Legend { experiment, simulation, .. } = legend;
        Ok(Self { origin: Origin { experiment, fingerprint, simulation }, seconds, state })
    }
}

impl Legend {
    /// Format 1 counted the values above its report's bounds. With no such report, no count is used.
    fn of_format_1(body: &Body, outline: Option<&Outline>) -> Self {
        let mut legend =
            Self { series: SERIES_OF_FORMAT_1.map(String::from).into(), ..Self::default() };
        let mut passed = std::collections::HashMap::new();
        for (case, rows) in body.3.iter().flat_map(|group| &group.2) {
            for row in rows {
                let horizon = *passed.entry(case).and_modify(|passed| *passed += 1).or_insert(0);
                for (series, _, counts, _) in row {
                    let limits = outline
                        .zip(legend.series.get_index(*series).and_then(|name| name.parse().ok()))
                        .map(|(outline, series)| outline.limits(*case, horizon, &series));
                    let limits = limits.filter(|limits| limits.len() == counts.len());
                    legend.limits.extend(
                        (0..counts.len())
                            .map(|k| Some(limits.as_ref().map_or(-1.0, |limits| limits[k]))),
                    );
                }
            }
        }
        legend
    }

    fn store(
        &mut self,
        (series, Tally { histogram, above, first, islands, early_islands, vector }): &(
            Series,
            Tally,
        ),
    ) -> StoredTally {
        let Histogram { count, zeros, diverged, range, pages } = histogram.clone();
        let pages =
            pages.into_iter().map(|(number, page)| (number, page.packed, page.sum, page.squares));
        self.limits.extend(above.iter().map(|entry| Some(entry.0)));
        self.islands
            .push(islands.iter().map(|island| (island.size, island.masses.clone())).collect());
        self.early_islands.push(*early_islands);
        self.vectors.push(vector.as_ref().map(store_vector));
        let counts = above.iter().map(|entry| entry.1).collect();
        (
            self.series.insert_full(series.to_string()).0,
            ([count, zeros, diverged], range, pages.collect()),
            counts,
            first.clone(),
        )
    }

    fn load(
        &mut self,
        (series, ([count, zeros, diverged], range, pages), counts, first): StoredTally,
    ) -> (Series, Tally) {
        let pages = pages
            .into_iter()
            .map(|(number, packed, sum, squares)| (number, Page { packed, sum, squares }));
        let histogram = Histogram { count, zeros, diverged, range, pages: pages.collect() };
        let above = counts
            .into_iter()
            .map(|count| (self.limits.pop().flatten().unwrap_or(f64::INFINITY), count));
        let above = above.filter(|entry| entry.0 >= 0.0).collect();
        let islands =
            self.islands.pop().into_iter().flatten().map(|(size, masses)| Island { size, masses });
        let early_islands = self.early_islands.pop().unwrap_or(0);
        let vector = self.vectors.pop().flatten().map(load_vector);
        let series = self.series.get_index(series).and_then(|name| name.parse().ok());
        (
            // A plan refuses a series that it does not know.
            series.unwrap_or(Series::new("", Iterate::Average)),
            Tally { histogram, above, first, islands: islands.collect(), early_islands, vector },
        )
    }
}

fn store_vector(VectorSums { count, diverged, entries, products }: &VectorSums) -> StoredVector {
    let pages = |sum: &ExactSum| sum.0.clone().into_iter().collect();
    ([*count, *diverged], [entries, products].map(|sums| sums.iter().map(pages).collect()))
}

fn load_vector(([count, diverged], sums): StoredVector) -> VectorSums {
    let sum = |pages: Vec<(i16, i128)>| ExactSum(pages.into_iter().collect());
    let [entries, products] = sums.map(|sums| sums.into_iter().map(sum).collect());
    VectorSums { count, diverged, entries, products }
}

fn store_batch(Batch { walk, jobs, .. }: &Batch) -> StoredBatch {
    let plain = |vectors: &Vec<Wide>| vectors.iter().map(|vector| vector.0).collect();
    let jobs = jobs.iter().map(|job| [&job.iterates.z, &job.iterates.sum, &job.notes].map(plain));
    (walk.generators.0, walk.last, walk.drawn, walk.memory.clone(), jobs.collect())
}

fn load_batch((first, (generators, last, drawn, memory, jobs)): (u64, StoredBatch)) -> Batch {
    let jobs = jobs.into_iter().map(|parts| {
        let [z, sum, notes] =
            parts.map(|part: Vec<[f64; LANES]>| part.into_iter().map(Wide).collect());
        Carried { iterates: Iterates { z, sum }, notes }
    });
    Batch {
        first,
        walk: Walk { generators: Generators(generators), last, drawn, memory },
        jobs: jobs.collect(),
    }
}

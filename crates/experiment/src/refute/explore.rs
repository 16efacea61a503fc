//! MAP-Elites over problems.
//!
//! A plain optimiser ends where nothing moves: the error stays at its start, a typical bound does
//! too, and the quotient is 1 on a wide plateau. So the best candidate is kept for each half decade
//! of bound ÷ error at the start, and the plateau can hold only one of those places.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use mdp::Error;
use parallel::on_pool;
use report::Space;

use super::problem::Problem;
use super::spec::SearchSpec;
use super::trial::{Mark, Trial, trial};
use super::vary::Variation;
use super::watch::Watcher;

/// The candidates that are tried side by side. It is fixed, so that threads change no result.
const GENERATION: u64 = 64;
/// The first candidates are all drawn afresh, and then this share of them.
const FOUNDERS: u64 = 256;
const FRESH: f64 = 0.15;
/// The outermost niches take all beyond this many half decades.
const NICHES: f64 = 12.0;
/// A search gives up if none of this many candidates can be tested.
const PATIENCE: u64 = 10_000;

/// The best candidates so far, and what became of the others.
pub(super) struct Archive<'a> {
    spec: &'a SearchSpec,
    variation: Variation,
    /// Candidates to try before any are drawn.
    given: Vec<Problem>,
    founders: u64,
    elites: BTreeMap<i32, (f64, Problem)>,
    pub tested: u64,
    /// Those of the tested candidates whose means were known exactly.
    pub exact: u64,
    pub unmet: u64,
    /// For each part of the condition, how many of the unmet candidates met it.
    met: Vec<u64>,
    /// By what a refusal begins with: how many there were, and the first.
    refusals: IndexMap<String, (u64, String)>,
}

impl<'a> Archive<'a> {
    /// One that starts from the `given` problems, or with none from random ones.
    pub fn new(spec: &'a SearchSpec, space: Space, given: Vec<Problem>) -> Self {
        Self {
            spec,
            variation: Variation::new(space, spec.stages.search.seed),
            founders: if given.is_empty() { FOUNDERS } else { 0 },
            given,
            elites: BTreeMap::new(),
            tested: 0,
            exact: 0,
            unmet: 0,
            met: vec![0; spec.conditions.len()],
            refusals: IndexMap::new(),
        }
    }

    /// Tries one more generation, of at most `left` candidates.
    pub fn breed(&mut self, left: u64, watcher: &Watcher) {
        let spec = self.spec;
        let parents = self.ranked();
        let parents = if self.tried() < self.founders { &[] } else { &parents[..] };
        let candidates = Vec::from_iter((0..left.min(GENERATION)).map(|_| self.candidate(parents)));
        let try_one = |i: usize| trial(spec, &candidates[i], watcher);
        let trials = on_pool(&spec.pool, || parallel::map(0..candidates.len(), try_one));
        for (problem, trial) in candidates.iter().zip(trials) {
            match trial {
                Ok(Trial::Tested { marks, is_exact }) => {
                    self.exact += u64::from(is_exact);
                    self.tested += 1;
                    marks.iter().for_each(|mark| self.offer(problem, mark));
                }
                Ok(Trial::Unmet(parts)) => {
                    self.unmet += 1;
                    self.met.iter_mut().zip(parts).for_each(|(met, part)| *met += u64::from(part));
                }
                Ok(Trial::Stopped) => {}
                Err(Error(why)) => {
                    let kind = why.split(':').next().unwrap_or_default().into();
                    self.refusals.entry(kind).or_insert((0, why)).0 += 1;
                }
            }
        }
    }

    fn candidate(&mut self, parents: &[Problem]) -> Problem {
        if let Some(given) = self.given.pop() {
            return given;
        } else if parents.is_empty() || self.variation.chance(FRESH) {
            return self.variation.problem();
        }
        // The better of two, so that hopeless niches take less of the budget.
        let [one, other] = [(); 2].map(|()| self.variation.below(parents.len()));
        self.variation.child(&parents[one.min(other)])
    }

    fn offer(&mut self, problem: &Problem, &Mark { room, quotient }: &Mark) {
        let niche = (2.0 * libm::log10(room)).round().clamp(-NICHES, NICHES) as i32;
        if self.elites.get(&niche).is_none_or(|elite| quotient > elite.0) {
            self.elites.insert(niche, (quotient, problem.clone()));
        }
    }

    /// Each of the best candidates once, by falling quotient.
    pub fn ranked(&self) -> Vec<Problem> {
        let mut elites = Vec::from_iter(self.elites.values());
        let mut ranked = Vec::new();
        linalg::sort_by_number(&mut elites, |elite| -elite.0);
        for (_, problem) in elites {
            if !ranked.contains(problem) {
                ranked.push(problem.clone());
            }
        }
        ranked
    }

    /// The largest quotient so far.
    pub fn worst(&self) -> f64 {
        self.elites.values().map(|elite| elite.0).fold(0.0, f64::max)
    }

    pub fn tried(&self) -> u64 {
        self.tested + self.unmet + self.refused()
    }

    pub fn refused(&self) -> u64 {
        self.refusals.values().map(|refusal| refusal.0).sum()
    }

    /// The first refusal of the commonest kind.
    pub fn refusal(&self) -> Option<&str> {
        self.refusals.values().max_by_key(|refusal| refusal.0).map(|refusal| &*refusal.1)
    }

    pub fn is_hopeless(&self) -> bool {
        self.tested == 0 && self.tried() >= PATIENCE
    }

    /// Why no candidate was tested.
    pub fn why_none(&self) -> Error {
        let Self { spec, unmet, .. } = self;
        let refused = self.refused();
        let refusal = self.refusal().unwrap_or_default();
        if *unmet == 0 {
            return Error(format!("all {refused} candidates were refused, as in this: {refusal}"));
        }
        let parts = || spec.conditions.iter().zip(&self.met);
        let never = parts().filter(|part| *part.1 == 0).map(|part| format!("`{}`", part.0));
        let mut why = match Vec::from_iter(never).join(" or ") {
            never if never.is_empty() => {
                let counts = parts().map(|(part, met)| format!("`{part}` on {met}"));
                format!("its parts were never true together: {}", Vec::from_iter(counts).join(", "))
            }
            never => format!("on none of them was {never} true"),
        };
        why += "; change [search] or the horizons";
        if refused > 0 {
            why += &format!(". {refused} more candidates were refused, as in this: {refusal}");
        }
        Error(format!("claims.{}.when: none of {unmet} candidates met it; {why}", spec.name))
    }
}

//! The kernel for steps that take several samples. Each agent is an interpreter of the rule. Whatever watches
//! them is one more, which is handed their mean after each step.

use formula::Recurrence;
use lanes::{Isa, Wide};
use mdp::Model;

use super::interpreter::{Cursor, Surroundings};
use super::lowering::lower;
use super::whole::{Running, Whole};
use crate::method::{CREW, Kernel, Method, Standing, Steps};
use crate::objective::Domain;
use crate::team::{Roster, Team};

/// The most numbers that all the agents of a trajectory remember.
const REMEMBERED: usize = 1_000_000;

/// A rule for a team, ready to run.
pub struct Teamwork {
    rule: Whole,
    /// The watch, which remembers the first part of the roster and then the rule's new values.
    watch: Option<Whole>,
    roster: Roster,
    /// The entries of x and y that can change.
    moving: Vec<usize>,
    surroundings: Surroundings,
    isa: Isa,
}

impl Teamwork {
    /// Compiles a step with all that watches it.
    pub fn new(
        step: &Recurrence,
        roster: Roster,
        (model, domain): (&Model, Domain),
        surroundings: Surroundings,
        isa: Isa,
    ) -> Result<Self, String> {
        let team = roster.team;
        let remembered = team.agents * roster.places.len();
        if remembered > REMEMBERED {
            return Err(format!(
                "the agents of a trajectory would remember {remembered} numbers, over the limit of {REMEMBERED}"
            ));
        }
        let radii = domain.radii(model);
        let rule = step.of_rule();
        let lowered =
            |step: &Recurrence| lower(step, model, Whole::listing(step, radii.len(), false));
        let watch = step.of_watch().map_err(|word| {
            let team = team.name().unwrap_or_default();
            format!("under {team} a step has many samples, so a watch cannot read `{word}`, or a name of the rule that is made of it; add it up in the rule itself")
        })?;
        let no_radii = vec![f64::INFINITY; radii.len()];
        let mut moving = Vec::new();
        let mut first = 0;
        for (position, own) in rule.remembered[..radii.len()].iter().enumerate() {
            let entries = first..first + own.start.entries().len();
            first = entries.end;
            moving.extend(entries.filter(|_| rule.moves(position)));
        }
        Ok(Self {
            rule: match team.sweep {
                Some(_) => Whole::adding_changes(lowered(&rule), &rule, model, &radii)?,
                None => Whole::new(lowered(&rule), &rule, model, &radii)?,
            },
            watch: watch
                .map(|own| Whole::new(lowered(&own), &own, model, &no_radii))
                .transpose()?,
            roster,
            moving,
            surroundings,
            isa,
        })
    }

    fn kernel_of<const G: usize>(&self, batches: &[Standing]) -> Box<dyn Kernel + '_> {
        let Self { roster, surroundings, isa, .. } = self;
        let running = |whole, values: &dyn Fn(&[Wide]) -> Vec<Wide>| {
            let all = Vec::from_iter(batches.iter().map(|batch| values(batch.z)));
            let own = batches.iter().zip(&all).map(|(batch, z)| Standing { z, ..*batch });
            Whole::running::<G>(whole, surroundings, *isa, &Vec::from_iter(own))
        };
        let agent = |agent: usize| running(&self.rule, &|z| roster.of_agent(z, agent));
        let with_new = |z: &[Wide]| [&z[..roster.shared], &roster.of_agent(z, 0)].concat();
        Box::new(Working {
            work: self,
            agents: (0..roster.team.agents).map(agent).collect(),
            watch: self.watch.as_ref().map(|watch| running(watch, &with_new)),
            total_weight: 0.0,
        })
    }
}

impl Method for Teamwork {
    fn kernel(&self, batches: &[Standing]) -> Box<dyn Kernel + '_> {
        match batches.len() {
            1 => self.kernel_of::<1>(batches),
            2 => self.kernel_of::<2>(batches),
            _ => self.kernel_of::<CREW>(batches),
        }
    }

    fn crew(&self) -> usize {
        self.rule.crew(self.isa)
    }

    fn memory(&self) -> &[f64] {
        &self.roster.memory
    }
}

struct Working<'a, const G: usize> {
    work: &'a Teamwork,
    agents: Vec<Running<'a, G>>,
    watch: Option<Running<'a, G>>,
    /// The sum of the average's weights so far.
    total_weight: f64,
}

/// The mean over some agents of the number with one position.
#[inline(always)]
fn mean<const G: usize>(agents: &[Running<G>], entry: usize) -> [Wide; G] {
    let mut sums = agents[0].value(entry);
    for agent in &agents[1..] {
        sums.iter_mut().zip(agent.value(entry)).for_each(|(sum, own)| *sum = *sum + own);
    }
    sums.map(|sum| sum * Wide::splat((agents.len() as f64).recip()))
}

impl<const G: usize> Working<'_, G> {
    /// Lets each agent take some consecutive steps by itself.
    fn work_apart(&mut self, steps: &Steps, positions: std::ops::Range<usize>) {
        let team = self.work.roster.team;
        let width = team.agents * team.samples_each();
        for (k, agent) in self.agents.iter_mut().enumerate() {
            let member = k * team.samples_each();
            let at = |step: usize| Cursor { step, sample: step * width + member, member };
            let Some(samples) = team.sweep else {
                let stride = Cursor { step: 1, sample: width, member: 0 };
                agent.run(steps, at(positions.start), stride, positions.len());
                continue;
            };
            for step in positions.clone() {
                agent.run(steps, at(step), Cursor { step: 0, sample: 1, member: 1 }, samples);
                agent.add_changes(steps.sizes.weight[step]);
            }
        }
        steps.sizes.weight[positions].iter().for_each(|weight| self.total_weight += weight);
    }

    fn share_iterates(&mut self) {
        for &entry in &self.work.moving {
            let mean = mean(&self.agents, entry);
            self.agents.iter_mut().for_each(|agent| agent.set(entry, mean, self.total_weight));
        }
    }
}

impl<const G: usize> Kernel for Working<'_, G> {
    fn advance(&mut self, steps: Steps) {
        let Roster { team: Team { agents, local_steps, .. }, ref places, shared, .. } =
            self.work.roster;
        self.agents.iter_mut().chain(&mut self.watch).for_each(|running| running.prepare(&steps));
        let mut position = 0;
        while position < steps.drawn.count() {
            let done = steps.done + position as u64;
            let left = (steps.drawn.count() - position) as u64;
            let count = match self.watch {
                Some(_) => 1,
                None if agents == 1 => left,
                None => left.min(local_steps - done % local_steps),
            };
            self.work_apart(&steps, position..position + count as usize);
            if agents > 1 && (done + count).is_multiple_of(local_steps) {
                self.share_iterates();
            }
            if let Some(watch) = &mut self.watch {
                (0..places.len())
                    .for_each(|entry| watch.set(shared + entry, mean(&self.agents, entry), 0.0));
                watch.run(&steps, Cursor { step: position, sample: 0, member: 0 }, Cursor::NEXT, 1);
            }
            position += count as usize;
        }
    }

    fn read(&self, batch: usize) -> [Vec<Wide>; 2] {
        let Roster { team, ref places, shared, .. } = self.work.roster;
        let mut z =
            self.watch.as_ref().map_or(Vec::new(), |watch| Kernel::read(watch, batch)[0].clone());
        z.resize(shared, Wide::ZERO);
        places
            .iter()
            .enumerate()
            .for_each(|(entry, &place)| z[place] = mean(&self.agents, entry)[batch]);
        let mut sums = Vec::new();
        for agent in &self.agents {
            let [own, its_sums] = agent.read(batch);
            z.extend(own.into_iter().filter(|_| team.agents > 1));
            sums.resize(its_sums.len(), Wide::ZERO);
            sums.iter_mut().zip(its_sums).for_each(|(sum, own)| *sum = *sum + own);
        }
        let share = Wide::splat((team.agents as f64).recip());
        [z, sums.into_iter().map(|sum| sum * share).collect()]
    }

    fn clear_sum(&mut self) {
        self.agents.iter_mut().for_each(Running::clear_sum);
        self.total_weight = 0.0;
    }
}

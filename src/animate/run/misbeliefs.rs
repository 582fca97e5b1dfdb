//! The periods in which each agent's beliefs differ from reality.
//!
//! Beliefs are not stored, so they are probed. A belief can go wrong only when its fact changes or
//! the agent is told something, and can be put right only while something is happening.

use std::collections::{BTreeMap, BTreeSet};

use super::{Run, spot};
use crate::animate::scene::{Entity, Misbelief, Mistake};
use crate::ir::{Id, TableId, Time, Type, TypeId, Visibility};
use crate::space::Shape;
use crate::world::{EntityId, FactId, Mind, Stamp, Target, Whereabouts};

/// Probes are a default glance apart, or further in a run that would need more than so many.
const PROBE_PERIOD: Time = 250;
const MOST_PROBE_TIMES: Time = 20_000;

/// Everybody's beliefs about everybody grow as the square of the cast. With more entities than
/// this, an agent is asked only about those that it has had to do with.
const SMALL_CAST: usize = 60;

/// The probes of a whole run, which the agents share equally.
const MOST_PROBES: usize = 1_000_000;

/// `instants` are the times at which anything happened.
pub(super) fn find(run: Run, entities: &mut [Entity], instants: &[Time]) {
    let world = run.world;
    let agents = world.entities().ever(TypeId::AGENT);
    let times = probe_times(run, instants);
    let mut told: BTreeMap<EntityId, BTreeMap<FactId, Vec<Time>>> = BTreeMap::new();
    for (agent, fact, stamp) in world.hearsay().own_tellings() {
        told.entry(agent).or_default().entry(fact).or_default().push(stamp.time());
    }
    let doubtful = doubtful_facts(run);
    let is_small = run.entities().len() <= SMALL_CAST;
    let mut acquaintances = if is_small { BTreeMap::new() } else { acquaintances(run) };

    for &agent in agents {
        let told = told.remove(&agent).unwrap_or_default();
        let mut subjects = acquaintances.remove(&agent).unwrap_or_default();
        subjects.extend(run.entities().iter().filter(|_| is_small));
        subjects.extend(told.keys().filter_map(|&fact| subject_of(run, fact)));
        let about = subjects.iter().copied().map(Some).chain([None]);
        let facts = about.filter_map(|subject| doubtful.get(&subject)).flatten();
        let facts: BTreeSet<FactId> = facts.chain(told.keys()).copied().collect();

        let budget = MOST_PROBES / agents.len();
        let mut inquiry = Inquiry { run, agent, times: &times, told, budget, found: Vec::new() };
        for fact in facts.into_iter().filter(|&fact| world.facts()[fact].table != TableId::POS) {
            inquiry.about_fact(fact);
        }
        for subject in subjects.into_iter().filter(|&subject| subject != agent) {
            inquiry.about_position(subject);
        }
        let entity = &mut entities[agent.index()];
        entity.has_unchecked_beliefs = !is_small || inquiry.budget == 0;
        entity.misbeliefs = inquiry.found;
    }
}

/// Regular times, leaving out those at which nothing has just happened and nothing is moving.
fn probe_times(run: Run, instants: &[Time]) -> Vec<Time> {
    let period = PROBE_PERIOD * (run.end / (PROBE_PERIOD * MOST_PROBE_TIMES) + 1);
    let pieces = run.entities().iter().flat_map(|id| run.world.tracks().pieces(id.0));
    let moving =
        pieces.filter(|piece| matches!(piece.shape, Shape::Line { .. } | Shape::Arc { .. }));
    let moves = moving.map(|piece| (piece.start, piece.end.unwrap_or(run.end)));
    let mut is_busy = vec![false; (run.end / period + 2) as usize];
    for (from, until) in moves.chain([0].iter().chain(instants).map(|&time| (time, time))) {
        // News takes a glance to arrive.
        let (first, last) = ((from / period) as usize, (until / period + 2) as usize);
        is_busy.iter_mut().take(last + 1).skip(first).for_each(|is_busy| *is_busy = true);
    }
    let busy = (0..).zip(is_busy).filter(|&(_, is_busy)| is_busy);
    let mut times: Vec<Time> = busy.map(|(step, _)| run.end.min(step * period)).collect();
    times.dedup();
    times
}

fn subject_of(run: Run, fact: FactId) -> Option<EntityId> {
    run.world.facts().args(fact).next()?.entity()
}

/// The facts that an agent could be wrong about without being told, by their subjects.
fn doubtful_facts(run: Run) -> BTreeMap<Option<EntityId>, Vec<FactId>> {
    let facts = run.world.facts();
    let mut doubtful: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for column in facts.columns.iter().filter(|column| column.visibility != Visibility::Public) {
        for &fact in &column.facts {
            let has_changed = facts[fact].versions.iter().any(|it| it.stamp > Stamp::ORIGIN);
            if has_changed || column.visibility.is_hidden() {
                doubtful.entry(subject_of(run, fact)).or_default().push(fact);
            }
        }
    }
    doubtful
}

/// For each entity, itself and those that have had a role beside it in a small cast.
fn acquaintances(run: Run) -> BTreeMap<EntityId, BTreeSet<EntityId>> {
    let mut known: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (_, occurrence) in run.world.occurrences().entries() {
        let cast: Vec<_> = occurrence.roles.iter().flat_map(|role| role.entities()).collect();
        for &member in cast.iter().filter(|_| cast.len() <= SMALL_CAST) {
            known.entry(member).or_default().extend(&cast);
        }
    }
    known
}

/// What a probe finds.
enum Finding {
    Wrong(Mistake),
    /// Right, but the truth is on the move.
    RightForNow,
    Right,
}

/// The search for one agent's mistakes.
struct Inquiry<'r> {
    run: Run<'r, 'r>,
    agent: EntityId,
    times: &'r [Time],
    told: BTreeMap<FactId, Vec<Time>>,
    budget: usize,
    found: Vec<Misbelief>,
}

impl Inquiry<'_> {
    fn about_fact(&mut self, id: FactId) {
        let (run, world, mind) = (self.run, self.run.world, Mind::of(self.agent));
        let fact = &world.facts()[id];
        if self.budget == 0 || world.is_evident(mind, fact.table, &fact.key) {
            return;
        }
        let mentioned: Vec<_> = world.facts().args(id).filter_map(|arg| arg.entity()).collect();
        let changes = fact.versions.iter().map(|version| version.stamp.time()).collect();
        self.probe(changes, &[id], &mentioned, |at| {
            let real = world.value(fact.table, &fact.key, at);
            let (believed, _) = world.believed(mind, fact.table, &fact.key, at);
            if believed == real {
                return Finding::Right;
            }
            let words = |value| run.show().brief(value, run.program.tables[fact.table].value);
            let fact = run.show().fact(id);
            Finding::Wrong(Mistake::Fact { fact, believed: words(believed), real: words(real) })
        });
    }

    fn about_position(&mut self, entity: EntityId) {
        let (run, world, agent) = (self.run, self.run.world, self.agent);
        if self.budget == 0 {
            return;
        }
        let tables = [TableId::POS, TableId::HOLDER];
        let facts =
            tables.iter().filter_map(|&table| world.facts().find(table, &[entity.0.into()]));
        self.probe(run.changes(entity, &tables), &facts.collect::<Vec<_>>(), &[entity], |at| {
            let real = world.locate(entity, at);
            let believed = world.believed_whereabouts(Mind::of(agent), entity, at).whereabouts;
            // What is in sight is a glance behind at most, which is no mistake.
            if believed != real.whereabouts && !world.sees(agent, Target::Entity(entity), at) {
                return Finding::Wrong(misplacing(run, entity, believed, real.whereabouts));
            }
            let is_moving = real.anchor != entity || world.moves_after(entity, at.time());
            if is_moving { Finding::RightForNow } else { Finding::Right }
        });
    }

    /// Probes from each change to the facts, or telling of them, until the agent is right again.
    fn probe(
        &mut self,
        mut moments: Vec<Time>,
        facts: &[FactId],
        mentioned: &[EntityId],
        test: impl Fn(Stamp) -> Finding,
    ) {
        let (world, mind) = (self.run.world, Mind::of(self.agent));
        moments.extend(facts.iter().filter_map(|fact| self.told.get(fact)).flatten());
        moments.push(world.entities()[self.agent].made.time());
        moments.sort_unstable();
        let step_of = |time: Time| self.times.partition_point(|&probe| probe < time);

        let mut step = step_of(moments[0]);
        while let Some(&from) = self.times.get(step).filter(|_| self.budget > 0) {
            self.budget -= 1;
            let at = self.run.stamp(from);
            let is_there = |&entity: &EntityId| world.entities().exists(entity, at);
            let applies = is_there(&self.agent) && mentioned.iter().all(is_there);
            step += 1;
            match if applies { test(at) } else { Finding::Right } {
                Finding::Wrong(about)
                    if mentioned.iter().all(|&it| world.knows_of(mind, it, at)) =>
                {
                    let until = self.times.get(step).copied().unwrap_or(self.run.for_ever());
                    match self.found.last_mut() {
                        Some(last) if last.until == from && last.about == about => {
                            last.until = until
                        }
                        _ => self.found.push(Misbelief { from, until, about }),
                    }
                }
                Finding::Wrong(_) | Finding::RightForNow => {}
                Finding::Right => {
                    let next = moments.get(moments.partition_point(|&moment| moment <= from));
                    step = next.map_or(self.times.len(), |&moment| step_of(moment));
                }
            }
        }
    }
}

fn misplacing(run: Run, entity: EntityId, believed: Whereabouts, real: Whereabouts) -> Mistake {
    if !matches!((believed, real), (Whereabouts::Room(_), _) | (_, Whereabouts::Room(_))) {
        return Mistake::Position { entity: entity.index(), spot: believed.point().map(spot) };
    }
    let words =
        |whereabouts: Whereabouts| run.show().brief(&whereabouts.value(), Type::Destination);
    Mistake::Fact {
        fact: format!("{}.pos", run.show().entity(entity)),
        believed: if believed == Whereabouts::Nowhere {
            "unknown".to_owned()
        } else {
            words(believed)
        },
        real: if real.point().is_some() { "on the map".to_owned() } else { words(real) },
    }
}

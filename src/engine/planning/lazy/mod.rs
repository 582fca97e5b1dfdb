//! Grounds only the moves that can both bear on the aim and become possible from the present.
//!
//! A *demand* is a change to a fluent that some condition wants. Its casts are filled one role at a time. A cast that
//! needs something out of reach demands that, and waits. Each move that becomes possible brings more within reach, which
//! lets others go on. This is the tabled evaluation of Chen and Warren, "Tabled Evaluation with Delaying for General
//! Logic Programs" (JACM 1996), over the task without its deletes.
//!
//! A [`Breadth`] narrows this further, to the likeliest candidates for each role. The others lie *dormant*, and are woken
//! if the aim stays out of reach without them.

mod casts;
mod ranking;
pub(super) mod wants;

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use slotmap::{DefaultKey, SlotMap};

use super::grounder::Grounder;
use super::grounding::{Fluent, Want};

use super::oracle::Query;
use crate::plan::{Condition, Reachable, Subject};
pub(super) use casts::Breadth;
use casts::{Cast, Domains, Dormant};

/// How many of a demand's impossible casts are grounded, to say why there is no plan.
const MOST_EXAMPLES: usize = 2;

/// How much of the whole task was grounded.
pub(super) enum Extent {
    /// Every move that a cheapest plan could have.
    Whole,
    /// So many casts were left dormant.
    Partial { casts: usize },
    /// The aim is out of reach. The task has some moves that show why, or else this is the part that is.
    Impossible { unexplained: Option<Condition> },
}

struct Lazy<'g, 'a> {
    grounder: Grounder<'g, 'a>,
    breadth: Breadth,
    reachable: Reachable,
    /// By fluent and want.
    demands: IndexMap<(usize, u64), Demand<'a>, FxBuildHasher>,
    /// How many of them have had their casts looked for.
    opened: usize,
    agenda: VecDeque<Cast<'a>>,
    waiting: SlotMap<DefaultKey, (Cast<'a>, Condition)>,
    /// For each fluent, the waiting casts that read it.
    readers: Vec<Vec<DefaultKey>>,
    /// The fluents that have gained values since their readers last looked.
    changed: Vec<usize>,
    /// The conditions whose reach has to be known for certain.
    roots: Vec<Condition>,
    domains: Domains,
}

struct Demand<'a> {
    fluent: usize,
    want: Want,
    waiting: Vec<DefaultKey>,
    dormant: Vec<Dormant<'a>>,
    has_examples: bool,
}

pub(super) fn ground<'g, 'a>(
    mut grounder: Grounder<'g, 'a>,
    breadth: Breadth,
) -> (Grounder<'g, 'a>, Extent) {
    grounder.is_lazy = true;
    let mut lazy = Lazy {
        grounder,
        breadth,
        reachable: Reachable::default(),
        demands: IndexMap::default(),
        opened: 0,
        agenda: VecDeque::new(),
        waiting: SlotMap::new(),
        readers: Vec::new(),
        changed: Vec::new(),
        roots: Vec::new(),
        domains: Domains::default(),
    };
    let extent = lazy.run();
    lazy.grounder.finish();
    // The start of a lazy task is part of what it is cached with.
    lazy.read_start();
    (lazy.grounder, extent)
}

impl<'a> Lazy<'_, 'a> {
    fn run(&mut self) -> Extent {
        self.grounder.ground_aims();
        let task = &self.grounder.out.task;
        let (goal, invariants) = (task.goal.clone(), task.invariants.clone());
        self.add_root(goal.clone());
        invariants.iter().for_each(|invariant| self.demand(invariant));
        self.explore();
        if self.is_cut_short() || self.reachable.may_be(&goal, true) {
            let casts = self.demands.values().flat_map(|it| &it.dormant).map(Dormant::count).sum();
            return if casts == 0 { Extent::Whole } else { Extent::Partial { casts } };
        }
        let unreachable = self.obstacle_in(&goal).cloned();
        while !self.is_cut_short() && self.add_examples() {
            self.explore();
        }
        // That there is no plan is known, even if the examples met a limit.
        let was_cut_short = std::mem::take(&mut self.grounder.out.is_cut_short);
        Extent::Impossible { unexplained: unreachable.filter(|_| was_cut_short) }
    }

    /// Goes on until each root is within reach, or cannot be brought there.
    fn explore(&mut self) {
        while !self.is_cut_short() {
            if let Some(cast) = self.agenda.pop_front() {
                self.advance(cast);
            } else if self.opened < self.demands.len() {
                self.opened += 1;
                self.open(self.opened - 1);
            } else if !self.changed.is_empty() {
                self.resume_readers();
            } else if !self.widen() {
                return;
            }
        }
    }

    fn is_cut_short(&self) -> bool {
        self.grounder.out.is_cut_short
    }

    fn add_root(&mut self, condition: Condition) {
        self.demand(&condition);
        self.roots.push(condition);
    }

    /// Tells the reachable values of the fluents that are new.
    fn read_start(&mut self) {
        while let Some((&(fluent, _), entry)) =
            self.grounder.out.fluents.get_index(self.readers.len())
        {
            let (subject, args) = (entry.subject, entry.args.clone());
            let value = self.grounder.oracle.ask(Query::Fluent(fluent), args, fluent.believer());
            match subject {
                Subject::Atom(_) => self.reachable.add_atom(value.is_true()),
                Subject::Variable(_) => {
                    self.reachable.add_variable(self.grounder.number_of(&value))
                }
            }
            self.readers.push(Vec::new());
        }
    }

    /// The first part of a condition that is out of reach.
    fn obstacle_in<'c>(&mut self, condition: &'c Condition) -> Option<&'c Condition> {
        self.read_start();
        let parts = if let Condition::And(parts) = condition {
            parts
        } else {
            std::slice::from_ref(condition)
        };
        parts.iter().find(|part| !self.reachable.may_be(part, true))
    }

    /// Demands all that would help a condition to hold.
    fn demand(&mut self, condition: &Condition) {
        self.read_start();
        wants::of_condition(condition, true, None, &mut |subject, want| {
            self.add_demand(subject, want)
        });
    }

    fn add_demand(&mut self, subject: Subject, want: Want) {
        let fluent = self.grounder.out.position_of(subject);
        let blank = || Demand {
            fluent,
            want,
            waiting: Vec::new(),
            dormant: Vec::new(),
            has_examples: false,
        };
        self.demands.entry((fluent, want.key())).or_insert_with(blank);
    }

    fn wait(&mut self, cast: Cast<'a>, condition: Condition) {
        self.demand(&condition);
        let (demand, mut fluents) = (cast.demand, Vec::new());
        condition.visit_reads(&mut |subject| fluents.push(self.grounder.out.position_of(subject)));
        let key = self.waiting.insert((cast, condition));
        fluents.into_iter().for_each(|fluent| self.readers[fluent].push(key));
        self.demands[demand].waiting.push(key);
    }

    fn resume_readers(&mut self) {
        let mut changed = std::mem::take(&mut self.changed);
        changed.sort_unstable();
        changed.dedup();
        let mut keys = indexmap::IndexSet::<DefaultKey, FxBuildHasher>::default();
        for fluent in changed {
            self.readers[fluent].retain(|&key| self.waiting.contains_key(key));
            keys.extend(&self.readers[fluent]);
        }
        self.grounder.spend(keys.len());
        for key in keys {
            if self.reachable.may_be(&self.waiting[key].1, true) {
                self.agenda.extend(self.waiting.remove(key).map(|(cast, _)| cast));
            }
        }
    }

    /// The unmet demands that stand between the present and the roots.
    fn stuck_demands(&mut self) -> Vec<usize> {
        let mut stuck = indexmap::IndexSet::<usize, FxBuildHasher>::default();
        let (reachable, out) = (&self.reachable, &self.grounder.out);
        let add_those_of = |condition: &Condition, stuck: &mut indexmap::IndexSet<_, _>| {
            wants::of_condition(condition, true, Some(reachable), &mut |subject, want| {
                let demand = self.demands.get_index_of(&(out.position_of(subject), want.key()));
                stuck.extend(demand.filter(|_| !wants::is_met(reachable, subject, want)));
            });
        };
        self.roots.iter().for_each(|root| add_those_of(root, &mut stuck));
        let (mut next, mut work) = (0, self.roots.len());
        while let Some(&demand) = stuck.get_index(next) {
            let waiting =
                self.demands[demand].waiting.iter().filter_map(|&key| self.waiting.get(key));
            waiting.for_each(|(_, condition)| add_those_of(condition, &mut stuck));
            work += 1 + self.demands[demand].waiting.len();
            next += 1;
        }
        self.grounder.spend(work);
        stuck.into_iter().collect()
    }

    /// Wakes the next likeliest casts of each stuck demand. Says whether there were any.
    fn widen(&mut self) -> bool {
        for demand in self.stuck_demands() {
            for dormant in std::mem::take(&mut self.demands[demand].dormant) {
                self.wake_more(dormant);
            }
        }
        !self.agenda.is_empty()
    }

    /// Has the first few waiting casts of each stuck demand grounded as they are. Says whether there were any.
    fn add_examples(&mut self) -> bool {
        for demand in self.stuck_demands() {
            let demand = &mut self.demands[demand];
            if !std::mem::replace(&mut demand.has_examples, true) {
                let waiting = demand.waiting.iter().filter_map(|&key| self.waiting.get(key));
                self.agenda
                    .extend(waiting.filter_map(|(cast, _)| cast.as_example()).take(MOST_EXAMPLES));
            }
        }
        !self.agenda.is_empty()
    }

    fn fluent_of(&self, demand: usize) -> Option<(Fluent, Subject)> {
        let ((fluent, _), entry) =
            self.grounder.out.fluents.get_index(self.demands[demand].fluent)?;
        Some((*fluent, entry.subject))
    }
}

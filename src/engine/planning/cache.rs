//! Shares tasks, and the plans found in them, between agents and from one plan to the next.
//!
//! A task is kept with the log of all that its grounder asked. It serves another problem if the same questions get the
//! same answers, once its entities are renamed. Grounding afresh would then build that very task under the other
//! names, so the cache changes no result. A copy of a run, and a save, start with an empty one.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use slotmap::{DefaultKey, SlotMap};
use smallvec::SmallVec;

use super::names::{Names, Renaming};
use super::oracle::{Exchange, Log, Oracle};
use super::prepared::Prepared;
use super::{Aim, Problem, Solver};
use crate::base::stack::with_room;
use crate::ir::{ConditionId, ExprKind, Slot};
use crate::world::{EntityId, Value};

/// How many of the latest tasks for an aim are tried for any agent.
const MOST_SHARED: usize = 4;
/// A task with this many moves is also kept for its own agent, however many others come after it.
const WORTH_OWNING: usize = 32;
const MOST_BYTES: usize = 64 << 20;
/// Room for freeing the deepest expression. A level of that takes a small part of what other passes need.
const DROP_DEPTH: usize = 500;

#[derive(Default)]
pub(crate) struct Cache(pub(super) RefCell<Tasks>);

impl Clone for Cache {
    fn clone(&self) -> Cache {
        Cache::default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Method {
    Eager,
    Lazy,
}

#[derive(Default)]
pub(super) struct Tasks {
    all: SlotMap<DefaultKey, Cached>,
    /// By an aim's first condition.
    shelves: FxHashMap<(Option<ConditionId>, Method), Shelf>,
    bytes: usize,
}

/// A task's expressions are freed recursively, and a host may drop a run on a small stack.
impl Drop for Tasks {
    fn drop(&mut self) {
        if !self.all.is_empty() {
            with_room(DROP_DEPTH, || self.all.clear());
        }
    }
}

#[derive(Default)]
struct Shelf {
    latest: SmallVec<[DefaultKey; MOST_SHARED]>,
    owned: FxHashMap<Option<EntityId>, DefaultKey>,
}

struct Cached {
    agent: Option<EntityId>,
    /// The aim, and then what is maintained.
    aims: Vec<Outline>,
    exchanges: Vec<Exchange>,
    names: Names,
    /// It is `None` if there were too many moves to ground eagerly.
    prepared: Option<Prepared>,
    /// The memory that making it took. Whoever uses it is charged the same.
    peak_bytes: usize,
    bytes: usize,
}

/// An aim, with only the variables that it reads.
struct Outline {
    conditions: Vec<ConditionId>,
    variables: Vec<(Slot, Value)>,
}

impl Tasks {
    /// Calls `reuse` with a task that serves the oracle's problem, if there is one.
    pub fn with_match<T>(
        &mut self,
        method: Method,
        oracle: &mut Oracle,
        reuse: impl FnOnce(Option<&mut Prepared>, &Renaming, &mut Oracle) -> T,
    ) -> Option<T> {
        let (problem, wake) = (oracle.problem, oracle.wake);
        let shelf = self.shelves.get(&(problem.aim.conditions.first().copied(), method))?;
        let owned = shelf.owned.get(&problem.agent);
        let shared = shelf.latest.iter().rev().filter(|&key| Some(key) != owned);
        for &key in owned.into_iter().chain(shared) {
            let Some(cached) = self.all.get_mut(key) else { continue };
            let mut renaming = Renaming::of(&cached.names);
            let is_match =
                has_aims(problem, (cached.agent, &cached.aims), &mut renaming, oracle.solver)
                    && cached.exchanges.iter().all(|it| is_repeated(it, &mut renaming, oracle));
            if is_match {
                oracle.solver.memory.admits(cached.peak_bytes);
                return Some(reuse(cached.prepared.as_mut(), &renaming, oracle));
            }
            oracle.wake = wake;
        }
        None
    }

    pub fn insert(
        &mut self,
        method: Method,
        oracle: Oracle,
        prepared: Option<Prepared>,
        peak_bytes: usize,
    ) {
        let Oracle { solver, problem, log: Some(Log { exchanges, bytes, .. }), .. } = oracle else {
            return;
        };
        let bytes = 2 * bytes + prepared.as_ref().map_or(size_of::<Cached>(), Prepared::bytes);
        let most = solver.cache_bytes.min(MOST_BYTES);
        if bytes > most || solver.memory.is_exceeded() {
            return;
        }
        if self.bytes + bytes > most {
            *self = Tasks::default();
        }
        let aims: Vec<Outline> = aims_of(problem).map(|aim| Outline::of(aim, solver)).collect();
        let (mut names, agent) = (Names::default(), problem.agent);
        let variables = aims.iter().flat_map(|aim| &aim.variables).map(|(_, value)| value);
        for value in [&agent.into()]
            .into_iter()
            .chain(variables)
            .chain(exchanges.iter().map(|it| &it.answer))
        {
            names.learn(value, solver.world.entities());
        }
        let is_large = prepared.as_ref().is_none_or(|it| it.grounding.moves.len() >= WORTH_OWNING);
        let key =
            self.all.insert(Cached { agent, aims, exchanges, names, prepared, peak_bytes, bytes });
        self.bytes += bytes;
        let shelf =
            self.shelves.entry((problem.aim.conditions.first().copied(), method)).or_default();
        let disowned = if is_large { shelf.owned.insert(agent, key) } else { None };
        let oldest = (shelf.latest.len() == MOST_SHARED).then(|| shelf.latest.remove(0));
        shelf.latest.push(key);
        for key in disowned.into_iter().chain(oldest) {
            let is_owned = |it: &Cached| shelf.owned.get(&it.agent) == Some(&key);
            if !shelf.latest.contains(&key) && !self.all.get(key).is_some_and(is_owned) {
                self.bytes -= self.all.remove(key).map_or(0, |it| it.bytes);
            }
        }
    }
}

impl Outline {
    fn of(aim: &Aim, solver: &Solver) -> Outline {
        let mut variables = Vec::new();
        for &condition in &aim.conditions {
            solver.program.conditions[condition].expr.walk(&mut |part| {
                if let ExprKind::Slot(slot) = part.kind
                    && variables.iter().all(|(known, _)| *known != slot)
                {
                    variables
                        .push((slot, aim.frame.get(slot.0 as usize).cloned().unwrap_or_default()));
                }
            });
        }
        Outline { conditions: aim.conditions.clone(), variables }
    }
}

fn aims_of<'p>(problem: &'p Problem) -> impl Iterator<Item = &'p Aim> {
    std::iter::once(problem.aim).chain(&problem.maintained)
}

fn has_aims(
    problem: &Problem,
    (agent, aims): (Option<EntityId>, &[Outline]),
    renaming: &mut Renaming,
    solver: &Solver,
) -> bool {
    let mut agrees = |old: &Value, new: &Value| renaming.unify(old, new, solver.world.entities());
    aims.len() == 1 + problem.maintained.len()
        && agrees(&agent.into(), &problem.agent.into())
        && aims.iter().zip(aims_of(problem)).all(|(old, new)| {
            let value_of = |slot: &Slot| new.frame.get(slot.0 as usize).unwrap_or(&Value::None);
            old.conditions == new.conditions
                && old.variables.iter().all(|(slot, value)| agrees(value, value_of(slot)))
        })
}

fn is_repeated(exchange: &Exchange, renaming: &mut Renaming, oracle: &mut Oracle) -> bool {
    let believer = exchange.believer.and_then(|it| renaming.entity(it));
    let answer = oracle.answer(&exchange.query, &mut renaming.frame(&exchange.frame), believer);
    renaming.unify(&exchange.answer, &answer, oracle.solver.world.entities())
}

//! The task as it is being built, and what each of its atoms and variables stands for.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::effects::Relocation;
use super::{Aim, Problem, Solver};
use crate::analysis::{Reading, reads_the_clock};
use crate::engine::model::moves::Move;
use crate::ir::{
    Domain, EventId, Expr, Program, Question, ReadArg, Slot, TableId, Time, Topic, Type, TypeId,
};
use crate::plan::{Condition, State, Subject, Task};
use crate::world::{EntityId, Eval, Frame, Key, Mind, TermValues, Value};

/// Something that a plan can change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fluent {
    /// A fact or, with an agent, its belief in one.
    Fact(TableId, Option<EntityId>),
    /// An entity is in a place, as far as its own position goes.
    In,
    Done(EventId),
    Times(EventId),
}

/// Which changes to a fluent would help.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    Is(f64),
    More,
    Less,
    Any,
}

pub(super) struct Entry {
    /// In a pattern, `none` stands for `_`.
    pub args: Frame,
    pub subject: Subject,
    pub wants: SmallVec<[Want; 2]>,
    /// A move that would change the fluent, and its requirement that no plan can meet.
    pub near_miss: Option<(Move, Option<usize>)>,
}

#[derive(Default)]
pub(super) struct Grounding {
    pub task: Task,
    /// The move that each operator stands for.
    pub moves: Vec<Move>,
    pub fluents: IndexMap<(Fluent, Key), Entry, FxBuildHasher>,
    pub texts: IndexSet<Arc<str>, FxBuildHasher>,
    /// A condition of the aim that is false whatever is done.
    pub hopeless: Option<usize>,
    pub is_cut_short: bool,
    /// The casts, whole or partial, that grounding examined.
    pub searched: Vec<Move>,
    /// The topics that were read as constants, each with how often it had changed by then.
    pub constants: Vec<(Topic, u64)>,
    /// Whether the time was read as a constant.
    pub reads_the_clock: bool,
    pub wake: Time,
}

pub(super) struct Grounder<'g, 'a> {
    pub solver: &'g Solver<'a>,
    pub problem: &'g Problem<'g>,
    pub out: Grounding,
    pub frame: Frame,
    /// Inside `believes`, whose beliefs are meant.
    pub believer: Option<EntityId>,
    /// The arguments of defines that a plan can change.
    pub aliases: Vec<(Slot, &'a Expr)>,
    /// Fluents whose achievers have yet to be found.
    pub wanted: Vec<(usize, Want)>,
    pub known_moves: rustc_hash::FxHashSet<(EventId, Key)>,
    pub relocations: Vec<Relocation>,
    pub work: usize,
}

impl<'g, 'a> Grounder<'g, 'a> {
    pub fn new(solver: &'g Solver<'a>, problem: &'g Problem<'g>) -> Self {
        Grounder {
            solver,
            problem,
            out: Grounding { wake: Time::MAX, ..Grounding::default() },
            frame: Frame::new(),
            believer: None,
            aliases: Vec::new(),
            wanted: Vec::new(),
            known_moves: Default::default(),
            relocations: Vec::new(),
            work: 0,
        }
    }

    pub fn ground_all(mut self) -> Grounding {
        self.ground_aims();
        let mut next = 0;
        while let Some(&(fluent, want)) = self.wanted.get(next).filter(|_| !self.out.is_cut_short) {
            self.find_achievers(fluent, want);
            next += 1;
        }
        if self.out.moves.len() >= super::WORTH_KEEPING {
            // A task that is cached goes stale if any entity in it is removed.
            self.depend_on(Topic::Extent(TypeId::ENTITY));
        }
        self.finish()
    }

    /// Grounds only the given moves. Gives `None` if one of them can no longer be made.
    pub fn ground_moves<'m>(
        mut self,
        moves: impl Iterator<Item = (&'m Move, bool)>,
    ) -> Option<Grounding> {
        self.ground_aims();
        for (step, has_begun) in moves {
            self.frame = step.roles.clone();
            let precondition =
                if has_begun { Condition::TRUE } else { self.precondition(step.event).ok()? };
            self.add_operator(step.event, precondition);
        }
        Some(self.finish())
    }

    fn ground_aims(&mut self) {
        let parts = self.conjuncts(self.problem.aim);
        self.out.hopeless = parts.iter().position(Condition::is_false);
        self.out.task.goal = Condition::all(parts);
        for aim in &self.problem.maintained {
            let invariant = Condition::all(self.conjuncts(aim));
            self.out.task.invariants.push(invariant);
        }
    }

    fn conjuncts(&mut self, aim: &Aim) -> Vec<Condition> {
        let program = self.solver.program;
        self.frame = aim.frame.clone();
        aim.conditions
            .iter()
            .map(|&id| self.condition(&program.conditions[id].expr, Some(true)))
            .collect()
    }

    pub fn eval<T>(&mut self, read: impl FnOnce(&mut Eval) -> T) -> T {
        let mut eval =
            self.solver.reality(&mut self.frame).believed_by(self.problem.agent).watching();
        eval.mind = mind_of(self.problem.agent, self.believer);
        let result = read(&mut eval);
        self.out.wake = self.out.wake.min(eval.wake.unwrap_or(Time::MAX));
        result
    }

    /// An expression's present value. A fault gives `none`, since the plan may never evaluate the expression.
    pub fn constant(&mut self, expr: &Expr) -> Value {
        let program = self.solver.program;
        let reading = Reading { program, bound_slots: 0, viewer: Some(ReadArg::Any) };
        reading.for_each_topic(expr, |topic| self.depend_on(topic));
        self.out.reads_the_clock |= reads_the_clock(program, expr);
        self.eval(|eval| eval.value(expr).unwrap_or_default())
    }

    pub fn depend_on(&mut self, topic: Topic) {
        if self.out.constants.iter().all(|(known, _)| *known != topic) {
            self.out.constants.push((topic, self.solver.subscriptions.changes(topic)));
        }
    }

    pub fn key_of(&mut self, values: &[Value]) -> Key {
        values.iter().map(|value| self.number_of(value).to_bits().cast_signed()).collect()
    }

    /// Every value that a plan can change is a number to the planner, and `none` is NaN.
    pub fn number_of(&mut self, value: &Value) -> f64 {
        if let Value::Text(text) = value {
            self.out.texts.insert(text.original().clone());
        }
        self.out.number_of(value)
    }

    /// The atom or variable for a fluent. With a want, the events that can serve it are looked for.
    pub fn subject(&mut self, fluent: Fluent, args: Frame, want: Option<Want>) -> Subject {
        let (mut key, program) = (self.key_of(&args), self.solver.program);
        let is_atom = match fluent {
            // A truth value that may be `none` has three values, which an atom cannot hold.
            Fluent::Fact(table, _) => {
                program.tables[table].value == Type::Bool && !program.tables[table].optional
            }
            _ => !matches!(fluent, Fluent::Times(_)),
        };
        if matches!(fluent, Fluent::Fact(table, _) if self.solver.world.facts().columns[table].is_symmetric)
        {
            key.sort_unstable();
        }
        let (task, slot) = (&mut self.out.task, self.out.fluents.entry((fluent, key)));
        let position = slot.index();
        let entry = slot.or_insert_with(|| {
            let family = if let Fluent::Fact(table, _) = fluent { table } else { TableId::POS };
            let subject = if is_atom {
                Subject::Atom(task.add_atom_in(family.0))
            } else {
                Subject::Variable(task.add_variable())
            };
            Entry { args, subject, wants: SmallVec::new(), near_miss: None }
        });
        if let Some(want) =
            want.filter(|want| !entry.wants.contains(want) && !entry.wants.contains(&Want::Any))
        {
            entry.wants.push(want);
            self.wanted.push((position, want));
        }
        entry.subject
    }
}

fn mind_of(agent: Option<EntityId>, believer: Option<EntityId>) -> Option<Mind> {
    let mind = agent.map(Mind::of);
    believer
        .map(|believer| mind.map_or(Mind::of(believer), |mind| mind.imagining(believer)))
        .or(mind)
}

impl Grounding {
    pub fn number_of(&self, value: &Value) -> f64 {
        match value {
            Value::Text(text) => {
                self.texts.get_index_of(text.original()).map_or(-1.0, |index| index as f64)
            }
            Value::Entity(entity) => entity.0.into(),
            _ => value.number().unwrap_or(f64::NAN),
        }
    }

    /// Whether grounding again would give the same task.
    pub fn is_current(&self, solver: &Solver) -> bool {
        !self.reads_the_clock
            && solver.world.now() < self.wake
            && self
                .constants
                .iter()
                .all(|(topic, changes)| solver.subscriptions.changes(*topic) == *changes)
    }

    /// The planner's view of the present, and when that may change by itself.
    pub fn start(&self, solver: &Solver, agent: Option<EntityId>) -> (State, Time) {
        let (mut state, mut frame) = (State::new(&self.task), Frame::new());
        let mut eval = solver.reality(&mut frame).watching();
        // The texts that the task does not name still differ from each other.
        let mut other_texts = IndexSet::<Arc<str>, FxBuildHasher>::default();
        for ((fluent, _), entry) in &self.fluents {
            eval.mind = mind_of(
                agent,
                if let Fluent::Fact(_, believer) = fluent { *believer } else { None },
            );
            let terms = || -> TermValues {
                entry
                    .args
                    .iter()
                    .map(|arg| Some(arg.clone()).filter(|arg| !arg.is_none()))
                    .collect()
            };
            let value = match *fluent {
                Fluent::Fact(table, _) => solver
                    .world
                    .facts()
                    .key(table, &entry.args)
                    .map(|key| eval.read(table, &key))
                    .unwrap_or_default(),
                Fluent::In => eval.is_in(&entry.args[0], &entry.args[1]).into(),
                Fluent::Done(event) => eval.answer(Question::Done, event, &terms()),
                Fluent::Times(event) => eval.answer(Question::Times, event, &terms()),
            };
            match entry.subject {
                Subject::Atom(atom) => state.set(atom, value.is_true()),
                Subject::Variable(variable) => {
                    let mut number = self.number_of(&value);
                    if let Value::Text(text) = &value
                        && number < 0.0
                    {
                        number -= other_texts.insert_full(text.original().clone()).0 as f64;
                    }
                    state.set_number(variable, number);
                }
            }
        }
        (state, eval.wake.unwrap_or(Time::MAX))
    }

    /// The aims, and the requirements of each cast that grounding examined.
    pub fn conditions_read(&self, program: &Program, problem: &Problem) -> Vec<Aim> {
        let requirements = self.searched.iter().map(|Move { event, roles }| Aim {
            conditions: program.events[*event].requirements.iter().map(|it| it.condition).collect(),
            frame: roles.clone(),
        });
        problem.maintained.iter().chain([problem.aim]).cloned().chain(requirements).collect()
    }

    /// What can change who is there to be cast, or which moves are allowed.
    pub fn topics_read(&self, program: &Program, problem: &Problem) -> Vec<Topic> {
        let mut topics = IndexSet::<Topic, FxBuildHasher>::default();
        let mut events = IndexSet::<EventId, FxBuildHasher>::default();
        for Move { event, roles } in &self.searched {
            let unbound =
                program.events[*event].roles.iter().zip(roles).filter(|(_, value)| value.is_none());
            topics.extend(unbound.filter_map(|(role, _)| match Domain::of(role.ty)? {
                Domain::Entities(ty) => Some(Topic::Extent(ty)),
                Domain::Members(_) => None,
            }));
            events.insert(*event);
        }
        for event in events.iter().map(|&event| &program.events[event]) {
            let rulings = event
                .rulings
                .iter()
                .flat_map(|&(norm, at)| &program.norms[norm].rulings[at].binder.filters);
            for condition in rulings.map(|filter| &filter.test).chain(&event.planning.delegable) {
                Reading::of_reality(program).for_each_topic(condition, |it| _ = topics.insert(it));
            }
        }
        topics.extend((!problem.left_out.is_empty()).then_some(Topic::Walls));
        topics.into_iter().collect()
    }
}

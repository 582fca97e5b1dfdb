//! Builds a task, within limits.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::effects::Relocation;
use super::grounding::{Entry, Fluent, Grounding, Want};
use super::limits::{self, Limits};
use super::oracle::Oracle;
use super::{Aim, Problem, Solver};
use crate::engine::model::moves::Move;
use crate::ir::{EventId, Expr, Slot, TableId, Type};
use crate::plan::{Condition, OperatorId, Subject};
use crate::world::{EntityId, Frame, Key, Value};

/// It learns of the world only through its oracle, so that the oracle's log says when a task can be used again.
pub(super) struct Grounder<'g, 'a> {
    pub solver: &'g Solver<'a>,
    pub problem: &'g Problem<'g>,
    pub oracle: Oracle<'g, 'a>,
    pub out: Grounding,
    pub frame: Frame,
    /// Inside `believes`, whose beliefs are meant.
    pub believer: Option<EntityId>,
    /// The arguments of defines that a plan can change.
    pub aliases: Vec<(Slot, &'a Expr)>,
    /// The fluents that conditions have read, with the changes that would help.
    pub wanted: Vec<(usize, Want)>,
    /// The moves that have been judged, with the operators of those that can be made.
    pub known_moves: FxHashMap<(EventId, Key), Option<OperatorId>>,
    pub relocations: Vec<Relocation>,
    /// Whether the task is for one start only. See [`super::lazy`].
    pub is_lazy: bool,
    limits: Limits,
    work: usize,
}

impl<'g, 'a> Grounder<'g, 'a> {
    pub fn new(solver: &'g Solver<'a>, problem: &'g Problem<'g>) -> Self {
        Grounder::asking(Oracle::new(solver, problem), Limits::MOST)
    }

    pub fn asking(oracle: Oracle<'g, 'a>, limits: Limits) -> Self {
        Grounder {
            solver: oracle.solver,
            problem: oracle.problem,
            oracle,
            out: Grounding::default(),
            frame: Frame::new(),
            believer: None,
            aliases: Vec::new(),
            wanted: Vec::new(),
            known_moves: Default::default(),
            relocations: Vec::new(),
            is_lazy: false,
            limits,
            work: 0,
        }
    }

    /// Frees all but the oracle.
    pub fn into_oracle(self) -> Oracle<'g, 'a> {
        self.oracle
    }

    /// Grounds every move that can bear on the aim, whatever the start.
    pub fn ground_all(&mut self) {
        self.ground_aims();
        let mut next = 0;
        while let Some(&(fluent, want)) = self.wanted.get(next).filter(|_| !self.out.is_cut_short) {
            self.find_achievers(fluent, want);
            next += 1;
        }
        if !self.out.is_cut_short {
            self.finish();
        }
    }

    /// Grounds only the given moves. Gives `None` if one of them can no longer be made.
    pub fn ground_moves<'m>(
        &mut self,
        moves: impl Iterator<Item = (&'m Move, bool)>,
    ) -> Option<()> {
        self.ground_aims();
        for (step, has_begun) in moves {
            self.frame = step.roles.clone();
            let precondition =
                if has_begun { Condition::TRUE } else { self.precondition(step.event).ok()? };
            self.add_operator(step.event, precondition)?;
        }
        self.finish();
        (!self.out.is_cut_short).then_some(())
    }

    pub fn ground_aims(&mut self) {
        let parts = self.conjuncts(self.problem.aim);
        self.out.hopeless = parts.iter().position(Condition::is_false);
        self.out.task.goal = Condition::all(parts);
        for aim in &self.problem.maintained {
            let invariant = Condition::all(self.conjuncts(aim));
            self.out.task.invariants.push(invariant);
        }
        if self.out.is_cut_short {
            // A fold that was left unfinished says nothing.
            (self.out.task.goal, self.out.hopeless) = (Condition::FALSE, None);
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

    /// Counts work, and cuts grounding short at a limit.
    pub fn spend(&mut self, work: usize) {
        self.work += work;
        self.out.is_cut_short |=
            self.work > self.limits.work || self.out.moves.len() >= self.limits.moves;
    }

    /// Whether so many expressions are within the limit of work, were they all that is done.
    pub fn can_afford(&self, expressions: usize) -> bool {
        expressions <= self.limits.work / limits::WORK_OF_EXPRESSION
    }

    /// Counts memory, and cuts grounding short if there is no more.
    pub fn allocate(&mut self, bytes: usize) {
        self.out.bytes += bytes;
        self.out.is_cut_short |= !self.solver.memory.admits(self.out.bytes);
    }

    /// Lets a grounder that was cut short go on, as if it had done no work.
    pub fn resume_within(&mut self, limits: Limits) {
        (self.limits, self.work, self.out.is_cut_short) = (limits, 0, false);
    }

    /// An expression's present value. A fault gives `none`, since the plan may never evaluate the expression.
    pub fn constant(&mut self, expr: &Expr) -> Value {
        self.spend(limits::WORK_OF_EXPRESSION);
        self.oracle.value(expr, &mut self.frame, self.believer)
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
        let mut key = self.key_of(&args);
        if matches!(fluent, Fluent::Fact(table, _) if self.solver.world.facts().columns[table].is_symmetric)
        {
            key.sort_unstable();
        }
        let key = (fluent, key);
        let position =
            self.out.fluents.get_index_of(&key).unwrap_or_else(|| self.add_fluent(key, args));
        let entry = &mut self.out.fluents[position];
        if let Some(want) =
            want.filter(|want| !entry.wants.contains(want) && !entry.wants.contains(&Want::Any))
        {
            entry.wants.push(want);
            self.wanted.push((position, want));
        }
        entry.subject
    }

    fn add_fluent(&mut self, key: (Fluent, Key), args: Frame) -> usize {
        self.allocate(limits::BYTES_OF_FLUENT);
        let (tables, position) = (&self.solver.program.tables, self.out.fluents.len());
        let family = match key.0 {
            // A truth value that may be `none` has three values, which an atom cannot hold.
            Fluent::Fact(table, _) => {
                (tables[table].value == Type::Bool && !tables[table].optional).then_some(table)
            }
            Fluent::In | Fluent::Done(_) => Some(TableId::POS),
            Fluent::Times(_) => None,
        };
        let subject = if let Some(family) = family {
            self.out.atoms.push(position);
            Subject::Atom(self.out.task.add_atom_in(family.0))
        } else {
            self.out.variables.push(position);
            Subject::Variable(self.out.task.add_variable())
        };
        self.out
            .fluents
            .insert(key, Entry { args, subject, wants: SmallVec::new(), near_miss: None });
        position
    }
}

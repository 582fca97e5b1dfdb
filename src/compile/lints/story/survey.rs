//! Everything that a scenario can do, listed in one pass.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::constant;
use crate::compile::symbols::{Callable, Symbols};
use crate::ir::{
    Call, Change, ChangeKind, Command, EventId, Expr, ExprKind, Instruction, Matter, News, Op,
    Population, Program, Reaction, Request, RuleId, ScriptId, Table, TableId, Task, TestLine, Type,
    TypeId, kinds,
};
use crate::source::Span;

/// What has to begin, or to fire, before something is done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doer {
    Event(EventId),
    Rule(RuleId),
    /// The starting world, a test or a breach.
    Given,
}

#[derive(Clone, Copy)]
pub(super) enum Written {
    Constant(f64),
    More,
    Less,
    Anything,
    None,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Means {
    Default,
    Effect,
    Step,
    Telling,
}

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub doer: Doer,
    pub means: Means,
    pub table: TableId,
    pub value: Written,
    pub is_belief: bool,
    pub span: Span,
}

pub(super) struct Survey<'a> {
    pub program: &'a Program,
    pub symbols: &'a Symbols,
    pub steps: Vec<(Doer, &'a Instruction)>,
    pub writes: Vec<Write>,
    pub spawns: Vec<(Doer, &'a Population)>,
    /// The events that something asks for by name, or that begin by themselves.
    pub requested: FxHashSet<EventId>,
    pub has_or_similar: bool,
    pub has_removal: bool,
    /// Where each is declared. What is built in is left out.
    pub table_spans: FxHashMap<TableId, Span>,
    pub type_spans: FxHashMap<TypeId, Span>,
}

impl Written {
    fn of(value: &Expr, table: &Table) -> Written {
        match constant(value).filter(|&value| is_within_bounds(value, table)) {
            Some(value) => Written::Constant(value),
            None if matches!(value.kind, ExprKind::None) => Written::None,
            None => Written::Anything,
        }
    }

    fn by_adding(amount: &Expr) -> Written {
        match constant(amount) {
            Some(0.0..) => Written::More,
            Some(_) => Written::Less,
            None => Written::Anything,
        }
    }
}

/// Whether a value is sure to be stored as it is.
fn is_within_bounds(value: f64, table: &Table) -> bool {
    let Some([low, high]) = table.bounds.as_deref() else { return true };
    constant(low).zip(constant(high)).is_some_and(|(low, high)| (low..=high).contains(&value))
}

impl<'a> Survey<'a> {
    pub fn of(program: &'a Program, symbols: &'a Symbols) -> Survey<'a> {
        let mut survey = Survey {
            program,
            symbols,
            steps: Vec::new(),
            writes: Vec::new(),
            spawns: Vec::new(),
            requested: FxHashSet::default(),
            has_or_similar: false,
            has_removal: false,
            table_spans: FxHashMap::default(),
            type_spans: FxHashMap::default(),
        };
        survey.add_declarations();
        survey.add_world();
        survey.add_events();
        survey.add_rules();
        for (line, _) in program.tests.iter().flat_map(|test| &test.lines) {
            if let TestLine::Command(command) = line {
                survey.add_command(Doer::Given, command);
            }
        }
        survey
    }

    fn add_declarations(&mut self) {
        let (program, symbols) = (self.program, self.symbols);
        let attributes = symbols.attributes.iter().flat_map(|names| names.values().copied());
        self.table_spans.extend(attributes.filter(|(table, _)| !table.is_built_in()));
        for declared in symbols.callables.declared() {
            if let Callable::Relation(table) = declared.value {
                self.table_spans.insert(table, declared.span);
            }
        }
        for declared in symbols.types.declared() {
            if let Type::Entity(ty) = declared.value {
                self.type_spans.insert(ty, declared.span);
            }
        }
        self.writes.extend(program.dialogue.tables().map(|table| Write {
            doer: Doer::Given,
            means: Means::Step,
            table,
            value: Written::Anything,
            is_belief: false,
            span: Span::default(),
        }));
        let of_types = program.types.iter().flat_map(|ty| &ty.defaults);
        let of_relations =
            program.tables.entries().filter_map(|(id, table)| Some((id, table.default.as_ref()?)));
        for (table, value) in of_types.map(|(table, value)| (*table, value)).chain(of_relations) {
            self.add_value(Doer::Given, Means::Default, table, value);
        }
    }

    fn add_world(&mut self) {
        let setup = &self.program.setup;
        setup.named.iter().for_each(|population| self.add_population(Doer::Given, population));
        self.add_changes(Doer::Given, Means::Step, setup.changes.iter().flatten());
        setup.requests.iter().for_each(|request| self.add_request(request));
    }

    fn add_events(&mut self) {
        for (id, event) in self.program.events.entries() {
            let doer = Doer::Event(id);
            self.add_changes(doer, Means::Effect, &event.effects);
            self.add_changes(doer, Means::Step, &event.during);
            self.add_script(doer, event.script);
            self.requested.extend(event.offer.is_some().then_some(id));
            let Some(net) = &event.net else { continue };
            net.states.iter().flat_map(|state| &state.composite).for_each(|it| self.add_call(it));
            for branch in net.transitions.iter().flat_map(|transition| &transition.branches) {
                self.add_script(doer, branch.tasks);
            }
        }
    }

    fn add_rules(&mut self) {
        let program = self.program;
        for (id, rule) in program.rules.entries() {
            match rule.reaction {
                Reaction::Run(script) => self.add_script(Doer::Rule(id), Some(script)),
                Reaction::Begin(event) => self.requested.extend([event]),
                _ => {}
            }
        }
        for norm in program.norms.iter() {
            self.add_script(Doer::Given, norm.otherwise);
            if let Some(Task::Do(call)) = norm.duty.as_ref().map(|duty| &duty.task) {
                self.add_call(call);
            }
        }
        for (_, call) in program.ambients.iter().flat_map(|ambient| &ambient.choices) {
            self.add_call(call);
        }
    }

    fn add_script(&mut self, doer: Doer, script: Option<ScriptId>) {
        let Some(script) = script else { return };
        for instruction in &self.program.scripts[script].instructions {
            self.steps.push((doer, instruction));
            match &instruction.op {
                Op::Command(command) => self.add_command(doer, command),
                Op::Call(call) => self.add_call(call),
                kinds::blocks!()
                | kinds::control!()
                | Op::Act(_)
                | Op::Wait(_)
                | Op::WaitUntil(_)
                | Op::Fail(_)
                | Op::Achieve { .. }
                | Op::Choose { .. } => {}
            }
        }
    }

    fn add_command(&mut self, doer: Doer, command: &'a Command) {
        match command {
            Command::Set(changes) | Command::Assign(_, changes) => {
                self.add_changes(doer, Means::Step, changes)
            }
            Command::Start(request) => self.add_request(request),
            Command::Spawn(_, population) => {
                self.spawns.push((doer, population));
                self.add_population(doer, population);
            }
            Command::Remove(_) => self.has_removal = true,
            Command::Tell { news: News::Change(change), .. } => {
                self.add_changes(doer, Means::Telling, [&**change]);
            }
            Command::Tell { news: News::Claim(claim), .. } => {
                // An event may be declared only to be told of.
                if let Matter::Deed(event) = claim.matter {
                    let members = self.program.events[event].members.iter().map(|it| it.event);
                    self.requested.extend(members.chain([event]));
                }
            }
            Command::Tell { news: News::About(_), .. }
            | Command::Cancel(_)
            | Command::Let(..)
            | Command::Record { .. }
            | Command::Narrate(_)
            | Command::Finish { .. }
            | Command::Say { .. } => {}
        }
    }

    fn add_request(&mut self, request: &Request) {
        self.has_or_similar |= request.or_similar;
        self.add_call(&request.call);
    }

    fn add_call(&mut self, call: &Call) {
        self.requested.insert(call.event);
    }

    fn add_population(&mut self, doer: Doer, population: &Population) {
        for (table, value) in population.values.iter().chain(population.rows.iter().flatten()) {
            self.add_value(doer, Means::Step, *table, value);
        }
    }

    fn add_value(&mut self, doer: Doer, means: Means, table: TableId, value: &Expr) {
        let (span, value) = (value.span, Written::of(value, &self.program.tables[table]));
        self.writes.push(Write { doer, means, table, value, is_belief: false, span });
    }

    fn add_changes(
        &mut self,
        doer: Doer,
        means: Means,
        changes: impl IntoIterator<Item = &'a Change>,
    ) {
        for change in changes {
            let inner = change.innermost();
            let value = match &inner.kind {
                ChangeKind::Assign { table, value, .. } => {
                    Written::of(value, &self.program.tables[*table])
                }
                ChangeKind::Add { amount, .. } => Written::by_adding(amount),
                _ => Written::Anything,
            };
            let is_belief = means == Means::Telling
                || !change.believers.is_empty()
                || !inner.believers.is_empty();
            let (table, span) = (change.table(), change.span);
            self.writes.push(Write { doer, means, table, value, is_belief, span });
        }
    }
}

//! Lowers causes, norms, goals and ambients.

use super::binders::{join, mask};
use super::ranges::range_tests;
use super::scope::Viewer;
use super::types::invalid;
use super::{Compiler, Scope};
use crate::analysis::{can_fault, sampling, stray_now};
use crate::ir::{
    Ambient, Binder, Duty, Expr, ExprKind, Goal, Norm, NormId, Period, Reaction, Recall, Rule,
    Ruling, Selection, Slot, Task, Type,
};
use crate::source::{Code, Span};
use crate::syntax::Kind;
use crate::syntax::ast::{self, Clause, Headed, Name, Spanned};

type Declared = Headed<Spanned<Clause>>;

pub(super) fn whens(clauses: &[Spanned<Clause>]) -> Vec<&ast::Expr> {
    let tests = clauses.iter().filter_map(|clause| match &clause.node {
        Clause::When(test) => Some(test),
        _ => None,
    });
    tests.collect()
}

/// The name of the variable that stands for an agent whom a norm names outright. No author can write it.
fn stand_in(agent: &str) -> String {
    format!("({agent})")
}

/// A norm's own variables, and then one for each agent that it binds by name.
fn variables_of(norm: &Declared) -> Vec<ast::Variable> {
    let mut variables = norm.params.clone();
    for clause in &norm.clauses {
        let (Clause::Oblige { agent, .. } | Clause::Ruling { agent, .. }) = &clause.node else {
            continue;
        };
        let (span, own) = (agent.span, stand_in(&agent.text));
        if variables.iter().all(|known| known.name.text != agent.text && known.name.text != own) {
            let sides = [own.clone(), agent.text.clone()]
                .map(|text| ast::Expr { node: ast::ExprKind::Name(text), span });
            let node = ast::ExprKind::Binary(
                ast::Binary::Compare(crate::ir::Comparison::Equal),
                Box::new(sides),
            );
            let ty =
                ast::TypeName { name: Name { text: "Agent".to_owned(), span }, optional: false };
            variables.push(ast::Variable {
                name: Name { text: own, span },
                ty,
                range: None,
                filter: Some(ast::Expr { node, span }),
            });
        }
    }
    variables
}

/// Lists each moment in a test, with whether it is under a `not`.
fn list_moments(test: &Expr, is_negated: bool, moments: &mut Vec<(Span, bool)>) {
    if let ExprKind::Moment(..) = test.kind {
        moments.push((test.span, is_negated));
    }
    let is_negated = is_negated != matches!(test.kind, ExprKind::Not(_));
    test.for_each_child(|child| list_moments(child, is_negated, moments));
}

impl Compiler<'_> {
    /// Binds a rule's variables, under conditions that are watched.
    pub(super) fn trigger(&mut self, params: &[ast::Variable], whens: &[&ast::Expr]) -> Binder {
        let variables =
            self.bind_variables(params, |it, end| it.watched(end, Type::Int, "this range"));
        let filters = params.iter().filter_map(|param| param.filter.as_ref());
        let mut tests = range_tests(&variables);
        tests.extend(filters.map(|it| self.watched_filter(it)));
        self.scope.allows_moments = true;
        tests.extend(whens.iter().map(|it| self.watched_filter(it)));
        self.scope.allows_moments = false;
        self.check_absent_moments(&tests);
        join(variables, tests)
    }

    fn watched_filter(&mut self, written: &ast::Expr) -> Expr {
        let test = self.watched(written, Type::Bool, "a condition");
        self.assume(&test, true);
        test
    }

    /// That a moment has not just passed says something only beside one that has.
    fn check_absent_moments(&mut self, tests: &[Expr]) {
        let mut moments = Vec::new();
        tests.iter().for_each(|test| list_moments(test, false, &mut moments));
        if let Some(&(span, _)) = moments.first().filter(|_| moments.iter().all(|it| it.1)) {
            let message =
                "this is true only for an instant, so with `not` it is nearly always true";
            let help = "ask `not running(...)` or `not done(...)` instead";
            self.refuse(Code::MISPLACED, span, message, help);
        }
    }

    /// Binds a rule's variables, under conditions that are judged only when they are needed.
    fn judged(&mut self, params: &[ast::Variable], whens: &[&ast::Expr], what: &str) -> Binder {
        let variables = self.bind_variables(params, Self::steady_end);
        let mut tests = range_tests(&variables);
        tests.extend(self.filters_of(params));
        self.scope.allows_moments = true;
        tests.extend(whens.iter().map(|it| self.filter(it)));
        self.scope.allows_moments = false;
        self.forbid_moments(tests.iter(), what);
        join(variables, tests)
    }

    fn forbid_moments<'e>(&mut self, tests: impl Iterator<Item = &'e Expr>, what: &str) {
        for moment in
            tests.filter_map(|test| test.find(&|it| matches!(it.kind, ExprKind::Moment(..))))
        {
            let message =
                format!("this is true only for an instant, which is too short for {what}");
            self.refuse(
                Code::MISPLACED,
                moment.span,
                message,
                "ask `running(...)` or `done(...)` instead",
            );
        }
    }

    pub(super) fn add_rule(
        &mut self,
        name: &Name,
        binder: Binder,
        every: Option<Period>,
        reaction: Reaction,
    ) {
        let watched = every.as_ref().map_or(Some(&binder), |period| period.clocks.as_ref());
        let reads = watched.map_or(Vec::new(), |binder| self.binder_reads(binder));
        let viewer = match self.scope.viewer {
            Some(Viewer::Slot(slot)) => Some(slot),
            _ => None,
        };
        self.program.rules.push(Rule {
            name: name.text.clone(),
            span: name.span,
            binder,
            reads,
            viewer,
            every,
            reaction,
        });
    }

    pub(super) fn lower_cause(&mut self, cause: &Declared, span: Span) {
        let whens = whens(&cause.clauses);
        let is_timed = cause.clauses.iter().any(|clause| matches!(clause.node, Clause::Every(_)));
        let binder = if is_timed {
            self.judged(&cause.params, &whens, "`every`")
        } else {
            self.trigger(&cause.params, &whens)
        };
        let (outer, mut every, mut script, mut seen) =
            (self.scope.next_slot, None, None, Vec::new());
        for clause in &cause.clauses {
            match &clause.node {
                Clause::Every(period) => {
                    self.once(&mut seen, "`every`", clause.span);
                    every = Some(self.period(period, &binder));
                }
                Clause::Do(steps) => {
                    self.once(&mut seen, "`do`", clause.span);
                    script = Some(self.script(steps, clause.span).0);
                }
                _ => {}
            }
        }
        self.scope.next_slot = outer;
        match script {
            _ if whens.is_empty() && !is_timed => {
                self.lacks(
                    span,
                    &cause.name,
                    "`when` or `every`",
                    "`when true` fires once for each binding",
                );
            }
            Some(script) => self.add_rule(&cause.name, binder, every, Reaction::Run(script)),
            None => self.lacks(span, &cause.name, "`do`", "say what follows, in `do { }`"),
        }
    }

    fn period(&mut self, period: &ast::Expr, binder: &Binder) -> Period {
        let length = self.above_zero(period, Type::Duration, "a period", "`when` fires at once");
        let slots: Vec<Slot> = binder.variables.iter().map(|variable| variable.slot).collect();
        let is_random = length.find(&Expr::is_random).is_some();
        let has_own_clocks = !slots.is_empty() && (is_random || mask(&length, &slots) != 0);
        // A clock for every pair would be too many, so only those that the condition ties together get one.
        let ties = binder.filters.iter().map(|filter| &filter.test).filter(|test| {
            mask(test, &slots).count_ones() > 1
                && stray_now(test).is_none()
                && test.find(&can_fault).is_none()
        });
        Period {
            span: length.span,
            is_random,
            reads: self.expr_reads(&length),
            condition_reads: self.binder_reads(binder),
            sampling: sampling(self.program, &length),
            clocks: has_own_clocks.then(|| join(binder.variables.clone(), ties.cloned().collect())),
            length,
        }
    }

    pub(super) fn declare_norm(&mut self, norm: &Declared) -> NormId {
        for param in &norm.params {
            self.introduce(&param.name, Kind::Variable, self.program.norms.next_id().0);
        }
        self.scope = Scope::default();
        // Only the types matter here, and what the ends of a range read may not be declared yet.
        let variables = self.bind_variables(&variables_of(norm), |_, end| invalid(end.span));
        let variables = Binder { variables, filters: Vec::new() };
        let id = self.program.norms.push(Norm {
            name: norm.name.text.clone(),
            span: norm.name.span,
            variables,
            ..Norm::default()
        });
        self.declare(|names| &mut names.rules, &norm.name, Some(id));
        id
    }

    pub(super) fn lower_norm(&mut self, id: NormId, norm: &Declared, span: Span) {
        let params = variables_of(norm);
        let (whens, mut seen, mut has_content) = (whens(&norm.clauses), Vec::new(), false);
        for clause in &norm.clauses {
            self.scope = Scope::default();
            has_content |= matches!(clause.node, Clause::Oblige { .. } | Clause::Ruling { .. });
            match &clause.node {
                Clause::Oblige { agent, task, within } => {
                    self.once(&mut seen, "`oblige`", clause.span);
                    let binder = self.trigger(&params, &whens);
                    self.program.norms[id].duty = self.duty(agent, task, within.as_ref());
                    // The task is read in the agent's beliefs, but whether the obligation arises is not.
                    self.scope.viewer = None;
                    self.add_rule(&norm.name, binder, None, Reaction::Oblige(id));
                }
                Clause::Ruling { permits, agent, pattern } => {
                    let binder = self.judged(&params, &whens, "a ban or a permission");
                    self.add_ruling(id, *permits, agent, pattern, binder);
                }
                Clause::Priority(value) => {
                    self.once(&mut seen, "`priority`", clause.span);
                    self.bind_variables(&params, Self::steady_end);
                    self.program.norms[id].priority =
                        Some(self.steady(value, Type::NUMBER, "`priority`"));
                }
                Clause::Otherwise(steps) => {
                    self.once(&mut seen, "`otherwise`", clause.span);
                    self.bind_variables(&params, Self::steady_end);
                    self.program.norms[id].otherwise = Some(self.script(steps, clause.span).0);
                }
                _ => {}
            }
        }
        if !has_content {
            self.scope = Scope::default();
            self.trigger(&params, &whens);
            self.lacks(
                span,
                &norm.name,
                "`oblige`, `forbid` or `permit`",
                "as in `forbid p to steal(p, _)`",
            );
        }
    }

    /// The slot of the variable that a norm binds.
    fn subject(&mut self, name: &Name) -> Option<(Slot, Expr)> {
        let stand_in = Name { text: stand_in(&name.text), span: name.span };
        let agent = self.value_named(
            if self.scope.find(&stand_in.text).is_some() { &stand_in } else { name },
            Type::AGENT,
        );
        let agent = self.coerce(agent, Type::AGENT);
        agent.variable().map(|slot| (slot, agent))
    }

    fn duty(&mut self, agent: &Name, task: &ast::Task, within: Option<&ast::Expr>) -> Option<Duty> {
        let agent = self.subject(agent).map(|(slot, _)| slot);
        self.scope.viewer = agent.map(Viewer::Slot);
        let within = within.map(|limit| self.length(limit));
        let task = match task {
            ast::Task::Do(call) => {
                let call = self.event_call(call)?;
                self.ask_about(call.event);
                // Another occurrence may fulfil the duty, however long ago that was.
                self.program.past_reads.note_event(call.event, Recall::Outcomes);
                Task::Do(call)
            }
            ast::Task::Achieve(goal) => Task::Achieve(self.condition(goal)),
        };
        Some(Duty { agent: agent?, task, within })
    }

    fn add_ruling(
        &mut self,
        id: NormId,
        permits: bool,
        agent: &Name,
        pattern: &ast::Call,
        binder: Binder,
    ) {
        let (Some((agent, subject)), Some(mut pattern)) =
            (self.subject(agent), self.pattern(pattern))
        else {
            return;
        };
        let is_named = pattern.terms.iter().flatten().any(|term| mask(term, &[agent]) != 0);
        if let Some(lead) = pattern.terms.first_mut().filter(|_| !is_named) {
            lead.get_or_insert(subject);
        }
        let is_of_kind = self.program.events[pattern.event].kind == crate::ir::EventKind::Kind;
        for pattern in self.program.alternatives(&pattern) {
            let rulings = &mut self.program.norms[id].rulings;
            self.program.events[pattern.event].rulings.push((id, rulings.len()));
            rulings.push(Ruling { permits, agent, pattern, is_of_kind, binder: binder.clone() });
        }
    }

    /// Checks that a goal or an ambient is some agent's.
    fn check_owner(&mut self, name: &Name, params: &[ast::Variable]) {
        match params.first() {
            Some(first) => drop(self.agent_type(&first.ty.name, "the first variable")),
            None => self.refuse(
                Code::NO_LEAD,
                name.span,
                format!("`{}` belongs to no agent", name.text),
                "add a variable, as in `(p: Person)`",
            ),
        }
    }

    pub(super) fn lower_goal(&mut self, goal: &Declared, span: Span) {
        self.check_owner(&goal.name, &goal.params);
        self.scope.viewer = Some(Viewer::Slot(Slot(0)));
        let binder = self.trigger(&goal.params, &whens(&goal.clauses));
        self.forbid_moments(binder.filters.iter().map(|filter| &filter.test), "a goal");
        let (mut aim, mut priority, mut seen) = (None, None, Vec::new());
        for clause in &goal.clauses {
            match &clause.node {
                Clause::Achieve(test) | Clause::Maintain(test) => {
                    self.once(&mut seen, "`achieve` or `maintain`", clause.span);
                    aim = Some((self.condition(test), matches!(clause.node, Clause::Maintain(_))));
                }
                Clause::Priority(value) => {
                    self.once(&mut seen, "`priority`", clause.span);
                    let value = self.watched(value, Type::NUMBER, "`priority`");
                    priority = Some(self.add_condition(value));
                }
                _ => {}
            }
        }
        let Some((condition, maintained)) = aim else {
            return self.lacks(
                span,
                &goal.name,
                "`achieve` or `maintain`",
                "say what the agent wants",
            );
        };
        let id = self.program.goals.push(Goal {
            name: goal.name.text.clone(),
            span: goal.name.span,
            condition,
            maintained,
            priority,
        });
        self.add_rule(&goal.name, binder, None, Reaction::Pursue(id));
    }

    pub(super) fn lower_ambient(
        &mut self,
        ambient: &Headed<(ast::Expr, ast::Call)>,
        selection: Selection,
        span: Span,
    ) {
        self.check_owner(&ambient.name, &ambient.params);
        let binder = self.trigger(&ambient.params, &[]);
        if ambient.clauses.is_empty() {
            self.lacks(
                span,
                &ambient.name,
                "events",
                "add some with their weights, as in `3 => read(p)`",
            );
        }
        let choice = |(weight, call): &(ast::Expr, ast::Call)| {
            Some((self.steady(weight, Type::NUMBER, "a weight"), self.event_call(call)?))
        };
        let choices = ambient.clauses.iter().filter_map(choice).collect();
        let id = self.program.ambients.push(Ambient { choices, selection });
        self.add_rule(&ambient.name, binder, None, Reaction::Occupy(id));
    }
}

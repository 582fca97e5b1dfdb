//! Lowers blocks of steps to flat scripts, and estimates how long they take.

use super::Compiler;
use super::index::Among;
use super::scope::{Loop, Viewer};
use crate::ir::{
    Call, Command, Estimate, Expr, ExprKind, Instruction, Items, News, Op, Pc, RoleKind, Script,
    ScriptId, Slot, Type, kinds,
};
use crate::source::{Code, Span};
use crate::syntax::ast::{self, Step, StepKind};

impl Compiler<'_> {
    pub(super) fn script(&mut self, steps: &[Step], span: Span) -> (ScriptId, Estimate) {
        let mut script = Script::default();
        let estimate = self.branch(&mut script, steps, span);
        (self.program.scripts.push(script), estimate)
    }

    fn block(&mut self, script: &mut Script, steps: &[Step]) -> Estimate {
        self.enclosed(|compiler| {
            Estimate::Sum(steps.iter().filter_map(|step| compiler.step(script, step)).collect())
        })
    }

    /// A block that runs in a thread of its own.
    fn branch(&mut self, script: &mut Script, steps: &[Step], span: Span) -> Estimate {
        self.scope.branches += 1;
        let estimate = self.block(script, steps);
        self.scope.branches -= 1;
        script.emit(Op::End, span);
        estimate
    }

    fn step(&mut self, script: &mut Script, step: &Step) -> Option<Estimate> {
        let span = step.span;
        let op = match &step.node {
            StepKind::Command(command) => Op::Command(self.command(command)?),
            StepKind::Record { name, key, value } => {
                Op::Command(self.record(name, key.as_ref(), value)?)
            }
            StepKind::Act { agent, call, extent } => self.act(agent, call, extent, span)?,
            StepKind::Call(call) => {
                self.mention(&call.name, Among::Steps);
                Op::Call(self.event_call(call)?)
            }
            StepKind::Narrate(text) => Op::Command(self.narrate(text)),
            StepKind::Wait(length) => Op::Wait(self.length(length)),
            StepKind::WaitUntil(condition) => Op::WaitUntil(self.condition(condition)),
            StepKind::Fail(why) => {
                let reason = self.typed(why, Type::Text);
                self.note_unseen(why);
                Op::Fail(reason)
            }
            StepKind::Finish { words, score, player } => {
                Op::Command(self.finish_step(words, score.as_ref(), player.as_ref()))
            }
            StepKind::Achieve { goal, by } => {
                let by = by.as_ref().map(|agent| self.typed(agent, Type::AGENT));
                // It is judged in the beliefs of whoever plans.
                let planner = by.as_ref().map(|by| {
                    if let ExprKind::Slot(slot) = by.kind {
                        Viewer::Slot(slot)
                    } else {
                        Viewer::Anyone
                    }
                });
                let viewer = self.scope.viewer;
                self.scope.viewer = planner.or(viewer);
                let goal = self.condition(goal);
                self.scope.viewer = viewer;
                Op::Achieve { goal, by }
            }
            StepKind::Break => {
                self.leave_loop(script, span);
                return None;
            }
            StepKind::Seq(_)
            | StepKind::If { .. }
            | StepKind::Par(_)
            | StepKind::While(..)
            | StepKind::Repeat(..)
            | StepKind::For { .. }
            | StepKind::Try { .. }
            | StepKind::Within { .. }
            | StepKind::Queue { .. }
            | StepKind::Choose { .. } => return self.compound(script, step),
        };
        let estimate = match &op {
            Op::Act(act) => Some(Estimate::Act(Box::new(act.clone()))),
            Op::Call(call) => Some(Estimate::Call(call.clone())),
            Op::Wait(length) => Some(Estimate::Duration(length.clone())),
            kinds::blocks!()
            | kinds::control!()
            | Op::Command(_)
            | Op::WaitUntil(_)
            | Op::Fail(_)
            | Op::Achieve { .. }
            | Op::Choose { .. } => None,
        };
        let unless_empty = self.scope.vacancies_in(self.named_by(&op));
        script.instructions.push(Instruction { op, span, unless_empty });
        estimate
    }

    /// The values of a simple step, except those that may be `none`. A change answers for itself.
    fn named_by<'o>(&'o self, op: &'o Op) -> Vec<&'o Expr> {
        let required = |call: &'o Call| {
            let args = call.args.iter().zip(&self.program.events[call.event].roles);
            args.filter(|(_, role)| role.kind != RoleKind::Optional)
                .filter_map(|(arg, _)| arg.as_ref())
        };
        match op {
            Op::Act(act) => std::iter::once(&act.agent).chain(&act.args).collect(),
            Op::Call(call) => required(call).collect(),
            Op::Wait(value) | Op::Command(Command::Remove(value)) => vec![value],
            Op::Command(Command::Record { key, value, .. }) => key.iter().chain([value]).collect(),
            Op::Command(Command::Finish { player, .. }) => player.as_deref().into_iter().collect(),
            Op::WaitUntil(goal) => vec![&self.program.conditions[*goal].expr],
            Op::Achieve { goal, by } => {
                by.iter().chain([&self.program.conditions[*goal].expr]).collect()
            }
            Op::Command(Command::Start(request)) => required(&request.call).collect(),
            Op::Command(Command::Cancel(pattern)) => pattern.terms.iter().flatten().collect(),
            Op::Command(Command::Say { speaker, text, listener }) => {
                [speaker, text].into_iter().chain(listener.as_deref()).collect()
            }
            Op::Command(Command::Narrate(text)) => vec![text],
            Op::Command(Command::Tell { speaker, listener, news: News::About(subject) }) => {
                vec![speaker, listener, subject]
            }
            Op::Command(Command::Tell { speaker, listener, news: News::Claim(claim) }) => {
                [speaker, listener].into_iter().chain(claim.expressions()).collect()
            }
            Op::Command(Command::Tell { speaker, listener, .. }) => vec![speaker, listener],
            kinds::blocks!()
            | kinds::control!()
            | Op::Command(
                Command::Let(..) | Command::Set(_) | Command::Assign(..) | Command::Spawn(..),
            )
            | Op::Fail(_)
            | Op::Choose { .. } => Vec::new(),
        }
    }

    fn compound(&mut self, script: &mut Script, step: &Step) -> Option<Estimate> {
        let span = step.span;
        Some(match &step.node {
            StepKind::Seq(steps) => self.block(script, steps),
            StepKind::If { arms, otherwise } => {
                self.enclosed(|it| it.alternatives(script, arms, otherwise, span))
            }
            StepKind::Par(steps) => self.fork(script, steps, span),
            StepKind::While(test, body) => {
                let test = self.typed(test, Type::Bool);
                self.given(&test.clone(), true, |it| {
                    it.repeated(script, body, span, |exit| Op::JumpUnless(test, exit))
                })
            }
            StepKind::Repeat(count, body) => {
                let (count, left) = (self.typed(count, Type::Int), self.scope.new_slot());
                script.emit(Op::Command(Command::Let(left, count.clone())), span);
                Estimate::Repeated(
                    count,
                    Box::new(self.repeated(script, body, span, |exit| Op::Countdown(left, exit))),
                )
            }
            StepKind::For { parallel: true, items, body } => {
                self.enclosed(|it| it.fork_each(script, items, body, span))
            }
            StepKind::For { items, body, .. } => {
                self.enclosed(|it| it.for_each(script, items, body, span))
            }
            StepKind::Try { body, otherwise } => {
                self.guarded(script, [body, otherwise], span, |otherwise, join| Op::Try {
                    otherwise,
                    join,
                })
            }
            StepKind::Within { limit, body, otherwise } => {
                let limit = self.length(limit);
                self.guarded(script, [body, otherwise], span, |otherwise, join| Op::Within {
                    limit,
                    otherwise,
                    join,
                })
            }
            StepKind::Queue { agent, desk, limit, body, otherwise } => {
                let (agent, desk) =
                    (self.typed(agent, Type::AGENT), self.typed(desk, Type::ENTITY));
                let (head, vacancies) =
                    (script.here(), self.scope.vacancies_in(vec![&agent, &desk]));
                let limit = limit.as_ref().map(|limit| self.length(limit));
                let open = |otherwise, join| Op::Queue { agent, desk, limit, otherwise, join };
                let estimate = self.guarded(script, [body, otherwise], span, open);
                script.instructions[head].unless_empty = vacancies;
                estimate
            }
            StepKind::Choose { chooser, arms } => self.choice(script, chooser, arms, span),
            // Each function names the other's steps, so that a new one cannot be left out of both.
            StepKind::Command(_)
            | StepKind::Record { .. }
            | StepKind::Act { .. }
            | StepKind::Call(_)
            | StepKind::Wait(_)
            | StepKind::WaitUntil(_)
            | StepKind::Fail(_)
            | StepKind::Narrate(_)
            | StepKind::Finish { .. }
            | StepKind::Break
            | StepKind::Achieve { .. } => return self.step(script, step),
        })
    }

    fn alternatives(
        &mut self,
        script: &mut Script,
        arms: &[(ast::Expr, ast::Block)],
        otherwise: &[Step],
        span: Span,
    ) -> Estimate {
        let (mut exits, mut estimates) = (Vec::new(), Vec::new());
        for (test, body) in arms {
            let (test, jump) = (self.typed(test, Type::Bool), script.reserve(span));
            estimates.push(self.given(&test, true, |it| it.block(script, body)));
            self.assume(&test, false);
            exits.push(script.reserve(span));
            script.fill(jump, Op::JumpUnless(test, script.here()));
        }
        estimates.push(self.block(script, otherwise));
        exits.into_iter().for_each(|exit| script.fill(exit, Op::Jump(script.here())));
        Estimate::Longest(estimates)
    }

    fn choice(
        &mut self,
        script: &mut Script,
        chooser: &ast::Chooser,
        arms: &[(ast::Label, ast::Block)],
        span: Span,
    ) -> Estimate {
        let (chooser, head) = (self.chooser(chooser), script.reserve(span));
        self.check_arms(arms.iter().map(|(label, _)| label));
        let (mut labels, mut exits, mut estimates) = (Vec::new(), Vec::new(), Vec::new());
        for (label, body) in arms {
            self.enclosed(|compiler| {
                labels.push((compiler.label(chooser.as_ref(), label), script.here()));
                estimates.push(compiler.block(script, body));
            });
            exits.push(script.reserve(span));
        }
        exits.into_iter().for_each(|exit| script.fill(exit, Op::Jump(script.here())));
        if let Some(chooser) = chooser {
            script.fill(head, Op::Choose { chooser, arms: labels });
        }
        Estimate::Longest(estimates)
    }

    fn fork(&mut self, script: &mut Script, steps: &[Step], span: Span) -> Estimate {
        let head = script.reserve(span);
        let branch = |step| (script.here(), self.branch(script, std::slice::from_ref(step), span));
        let (branches, estimates) = steps.iter().map(branch).unzip();
        script.fill(head, Op::Fork { branches, join: script.here() });
        Estimate::Longest(estimates)
    }

    fn repeated(
        &mut self,
        script: &mut Script,
        body: &[Step],
        span: Span,
        test: impl FnOnce(Pc) -> Op,
    ) -> Estimate {
        let head = script.reserve(span);
        let estimate = self.looped(script, |it, script| {
            let estimate = it.block(script, body);
            script.emit(Op::Jump(head), span);
            estimate
        });
        script.fill(head, test(script.here()));
        estimate
    }

    /// Lowers the body of a loop, and has each `break` in it lead to whatever comes next.
    fn looped(
        &mut self,
        script: &mut Script,
        lower: impl FnOnce(&mut Self, &mut Script) -> Estimate,
    ) -> Estimate {
        self.scope.loops.push(Loop { branches: self.scope.branches, breaks: Vec::new() });
        let estimate = lower(self, script);
        for (pc, branches_up) in self.scope.loops.pop().into_iter().flat_map(|it| it.breaks) {
            script.fill(pc, Op::Break { branches_up, exit: script.here() });
        }
        estimate
    }

    fn leave_loop(&mut self, script: &mut Script, span: Span) {
        match self.scope.loops.last_mut() {
            Some(nearest) => {
                nearest.breaks.push((script.reserve(span), self.scope.branches - nearest.branches))
            }
            None => {
                let help = "it leaves a `while`, a `repeat` or a `for`; `fail` ends an event early";
                self.refuse(Code::MISPLACED, span, "`break` is outside any loop", help);
            }
        }
    }

    fn guarded(
        &mut self,
        script: &mut Script,
        [body, otherwise]: [&ast::Block; 2],
        span: Span,
        open: impl FnOnce(Pc, Pc) -> Op,
    ) -> Estimate {
        let head = script.reserve(span);
        let estimate = self.branch(script, body, span);
        let fallback = script.here();
        self.block(script, otherwise);
        script.fill(head, open(fallback, script.here()));
        estimate
    }

    fn for_each(
        &mut self,
        script: &mut Script,
        items: &ast::Items,
        body: &[Step],
        span: Span,
    ) -> Estimate {
        let (list, _cursor) = (self.scope.new_slot(), self.scope.new_slot());
        let (items, variables) = self.items(script, items);
        script.emit(Op::Collect { items, list }, span);
        self.repeated(script, body, span, |exit| Op::Next { list, variables, exit })
    }

    fn fork_each(
        &mut self,
        script: &mut Script,
        items: &ast::Items,
        body: &[Step],
        span: Span,
    ) -> Estimate {
        let (items, variables) = self.items(script, items);
        let head = script.reserve(span);
        let estimate = self.looped(script, |it, script| it.branch(script, body, span));
        script.fill(head, Op::ForkEach { items, variables, join: script.here() });
        estimate
    }

    fn items(&mut self, script: &mut Script, items: &ast::Items) -> (Items, Vec<Slot>) {
        let (name, group) = match items {
            ast::Items::Group(name, group) => (name, self.expr(group)),
            ast::Items::Bindings(variables) => {
                let binder = self.binder(variables);
                let slots = binder.variables.iter().map(|variable| variable.slot).collect();
                return (Items::Bindings(binder), slots);
            }
        };
        let ty = match group.ty {
            Type::Group(ty) => Type::Entity(ty),
            _ => {
                let hint = format!(
                    "for those in a place, write `for {0}: Type where {0} in ...`",
                    name.text
                );
                self.mismatch(&group, "a group", Some(hint)).ty
            }
        };
        let slot = self.bind(name, ty);
        if let ExprKind::Slot(role) = group.kind
            && role.0 < self.scope.roles
        {
            script.members.push((slot, role.0 as usize));
            self.scope.vacancies.push(slot);
        }
        (Items::Group(group), vec![slot])
    }
}

//! Why a script did not come to one of its steps, or why it did.

use super::draws::has_draws;
use super::sites::{Owner, Step, steps};
use super::view::View;
use super::{Finding, Inquiry, MOST_WAYS, time};
use crate::engine::core::threads::Source;
use crate::engine::model::journal::{Entry, Heading, Turn};
use crate::ir::{Chooser, Expr, Id, Label, Op, Slot, Transition, kinds};
use crate::source::Span;
use crate::world::{OccurrenceId, Status};

/// Something that a step stands inside.
enum Gate<'a> {
    /// The test of an `if` or a `while`, and the value that leads to the step.
    Test(&'a Expr, bool),
    /// A choice with its labels, and the position of the arm that has the step.
    Arm(Span, &'a Chooser, Vec<&'a Label>, usize),
    /// The `else` of a block, with what it takes for that to run.
    Fallback(Span, &'static str),
    Loop(Span),
}

impl<'a> Inquiry<'a> {
    /// What became of the event or the rule that has a step.
    pub(super) fn untaken(&mut self, step: Step<'a>, view: &View, link: &str) -> Finding {
        match step.owner {
            Owner::Event(event) | Owner::Branch(event, ..) => {
                let mut roles = view.first(self.program.events[event].roles.len());
                for &(slot, role) in &self.program.scripts[step.script].members {
                    roles[role] = roles[role].take().or(view.get(slot).cloned());
                }
                let matches = self.matches(event, &roles);
                let nearest = matches.iter().rfind(|&&id| self.has_variables(id, view));
                let Some(&id) = nearest.or(matches.last()) else {
                    return self.never_asked(event, &roles, link);
                };
                let aspect = format!("step {} {}", step.script.0, step.pc);
                self.about(id, link, &aspect, |it| it.untaken_in(id, step))
            }
            Owner::Cause(rule) => {
                let view = self
                    .rule_view(rule, &view.first(self.program.rules[rule].binder.variables.len()));
                self.firing_or_not(rule, &view, link, |it, fired| {
                    it.untaken_by_rule(
                        step,
                        fired,
                        |source| matches!(source, Source::Rule(own) if own == rule),
                    )
                })
            }
            Owner::Otherwise(norm) => {
                let wanted = view.first(self.program.norms[norm].variables.variables.len());
                let mut finding =
                    self.breach_or_not(norm, &wanted, &format!("{link} the `otherwise` of"));
                if let Some(breach) = self.last_breach(norm, &wanted) {
                    let fired = View::of(&breach.args, None, breach.stamp);
                    let is_own = |source| matches!(source, Source::Breach(own) if own == norm);
                    finding.behind = self.untaken_by_rule(step, &fired, is_own);
                }
                finding
            }
        }
    }

    /// Whether a running body has, in its own variables, the entities that a step would need.
    fn has_variables(&self, id: OccurrenceId, view: &View) -> bool {
        let thread = self.state.live(id).and_then(|live| self.state.threads.get(live.thread?));
        let roles = self.world.occurrences()[id].roles.len();
        let needed = view.values.iter().enumerate().skip(roles);
        let mut needed =
            needed.filter(|(_, it)| it.as_ref().is_some_and(|it| it.entity().is_some())).peekable();
        let has = |(slot, value): (usize, &Option<_>)| {
            thread.and_then(|it| it.frame.get(slot)) == value.as_ref()
        };
        needed.peek().is_some() && needed.all(has)
    }

    fn untaken_in(&mut self, id: OccurrenceId, step: Step<'a>) -> Vec<Finding> {
        let occurrence = &self.world.occurrences()[id];
        let mut findings = self.turnings(step, &|entry| entry.owner == Some(id));
        if let Owner::Branch(_, transition, _) = step.owner {
            findings.extend(
                transition.inputs.iter().find_map(|&state| self.unreached_state(id, state)),
            );
        }
        let is_empty =
            |slot: &&Slot| occurrence.roles.get(slot.index()).is_some_and(|it| it.is_none());
        if let Some(slot) = step.instruction.unless_empty.iter().find(is_empty) {
            let name = &self.program.events[occurrence.event].roles[slot.index()].name;
            let text = format!(
                "the step {} is skipped while `{name}` is empty",
                self.place(step.instruction.span)
            );
            findings.push(self.find(text, |it| {
                it.uncast(id, slot.index(), occurrence.begun.min(it.world.stamp()))
            }));
        }
        let is_settled = findings.iter().any(|_| !matches!(step.owner, Owner::Branch(..)));
        match occurrence.status {
            _ if is_settled => {}
            Status::Done => findings.extend(self.blocks_round(step)),
            _ => {
                findings
                    .extend(self.blocks_round(step).into_iter().filter(|_| self.is_fallback(step)));
                findings.extend(self.obstacles(id));
            }
        }
        findings
    }

    fn untaken_by_rule(
        &mut self,
        step: Step<'a>,
        fired: &View,
        is_own: impl Fn(Source) -> bool,
    ) -> Vec<Finding> {
        let binding = fired.frame();
        let findings = self.turnings(step, &|entry| {
            entry.situation.stamp >= fired.at && entry.situation.frame.starts_with(&binding)
        });
        if !findings.is_empty() {
            return findings;
        }
        let threads = self.state.threads.iter();
        let own = threads.filter(|(_, it)| {
            is_own(it.source) && it.parent.is_none() && it.frame.starts_with(&binding)
        });
        let waits = self.waits(own.map(|(key, _)| key).collect());
        match waits {
            waits if !waits.is_empty() => waits,
            _ if self.is_past_horizon(fired.at) => vec![self.forgotten()],
            _ => self.blocks_round(step),
        }
    }

    /// The first turning that led away from a step, or the setback that ended the way to it.
    fn turnings(&mut self, step: Step<'a>, is_own: &dyn Fn(&Entry) -> bool) -> Vec<Finding> {
        let journal = &self.state.journal;
        let latest = |heading| journal.entries(heading).find(|entry| is_own(entry));
        for gate in self.gates(step) {
            let finding = match &gate {
                Gate::Test(test, needed) => latest(Heading::Step(test.span))
                    .filter(|entry| matches!(entry.turn, Turn::Tested(found) if found != *needed))
                    .map(|entry| self.test_taken(test, entry)),
                Gate::Arm(span, chooser, labels, own) => match latest(Heading::Step(*span)) {
                    Some(entry @ Entry { turn: Turn::Chose(taken), .. }) if taken != own => Some(
                        self.other_arm((*span, chooser), [labels[*taken], labels[*own]], entry),
                    ),
                    _ => None,
                },
                Gate::Fallback(..) | Gate::Loop(_) => None,
            };
            if finding.is_some() {
                return finding.into_iter().collect();
            }
        }
        latest(Heading::Setback(step.script))
            .and_then(|entry| self.unserved(step, entry).or_else(|| self.setback(entry)))
            .into_iter()
            .collect()
    }

    fn test_taken(&mut self, test: &Expr, entry: &Entry) -> Finding {
        let view = View::then(&entry.situation);
        let truth = matches!(entry.turn, Turn::Tested(true));
        let mut text = format!(
            "the test `{}` {} was {truth} at {}",
            self.print(&view, test),
            self.place(test.span),
            time(view.at)
        );
        if has_draws(test) && self.foregone(&view, test) != Some(truth) {
            return Finding::plain(text + ", as the seed had it");
        }
        let is_real = self.foregone(&view.in_reality(), test) == Some(truth);
        if let Some(mind) = view.mind.filter(|_| !is_real) {
            text += &format!(", in {}", self.beliefs(mind));
        }
        self.find(text, |it| it.behind(&view, test))
    }

    fn other_arm(
        &mut self,
        (span, chooser): (Span, &Chooser),
        [taken, own]: [&Label; 2],
        entry: &Entry,
    ) -> Finding {
        let view = View::then(&entry.situation);
        let who = match chooser {
            Chooser::Chance => "chance".to_owned(),
            Chooser::Player(player) => self.print(&view, player),
            Chooser::Map(map, _) => format!("the map `{}`", self.program.maps[*map].name),
        };
        let label = self.program.sources.quote(taken.value.span);
        let text = format!(
            "at {}, {who} took the arm `{label}` {} of the `choose`",
            time(view.at),
            self.place(taken.value.span)
        );
        self.find_once((text.clone(), view.at), text, |it| {
            let mut findings = it.closed_arm(own, &view);
            match chooser {
                _ if !findings.is_empty() => {}
                Chooser::Map(map, args) => {
                    findings = it.decisions((*map, args), [taken, own], span, &view);
                }
                Chooser::Chance => findings.extend(it.weightless(own, &view)),
                Chooser::Player(_) => {}
            }
            findings
        })
    }

    /// Says so if no draw could have taken an arm.
    fn weightless(&mut self, label: &Label, view: &View) -> Option<Finding> {
        let weight =
            self.value(view, &label.value).filter(|_| label.binder.variables.is_empty())?;
        if weight.number().is_some_and(|weight| weight > 0.0) {
            return None;
        }
        let text = format!(
            "its own arm {} had no weight, so no draw could take it",
            self.place(label.value.span)
        );
        Some(self.find_once((text.clone(), view.at), text, |it| it.parts(view, &label.value)))
    }

    /// The values that a map gave two of its decisions.
    fn decisions(
        &self,
        (map, args): (crate::ir::MapId, &[Expr]),
        labels: [&Label; 2],
        span: Span,
        view: &View,
    ) -> Vec<Finding> {
        let value = |label: &Label| {
            let concept = usize::try_from(self.value(view, &label.value)?.int()?).ok()?;
            let kind = crate::ir::ExprKind::Concept(map, concept, args.to_vec());
            Some(Finding::plain(
                self.verdict(view, &Expr { kind, ty: crate::ir::Type::NUMBER, span }),
            ))
        };
        labels.into_iter().filter_map(value).collect()
    }

    fn closed_arm(&mut self, label: &Label, view: &View) -> Vec<Finding> {
        let mut view = view.clone();
        label.binder.variables.iter().for_each(|variable| view.put(variable.slot, None));
        let tests: Vec<&Expr> = label.binder.filters.iter().map(|filter| &filter.test).collect();
        self.near_miss(&view, &label.binder.variables, &tests)
    }

    pub(super) fn closed_arms(&mut self, span: Span, view: &View) -> Vec<Finding> {
        let program = self.program;
        let in_step = steps(program).find_map(|step| {
            let Op::Choose { arms, .. } = &step.instruction.op else { return None };
            (step.instruction.span == span).then(|| arms.iter().map(|it| &it.0).collect())
        });
        let mut transitions =
            program.events.iter().flat_map(|it| &it.net).flat_map(|net| &net.transitions);
        let labels: Option<Vec<&Label>> =
            in_step.or_else(|| transitions.find(|it| it.span == span).map(labels_of));
        let closed = |label: &Label| {
            let (written, place) =
                (program.sources.quote(label.value.span), self.place(label.value.span));
            let text = format!("the arm `{written}` {place} was closed");
            self.find_once((text.clone(), view.at), text, |it| match it.closed_arm(label, view) {
                findings if findings.is_empty() => it.parts(view, &label.value),
                findings => findings,
            })
        };
        labels.into_iter().flatten().take(MOST_WAYS).map(closed).collect()
    }

    fn setback(&mut self, entry: &Entry) -> Option<Finding> {
        let (Turn::Failed(reason), at) = (&entry.turn, entry.situation.stamp) else { return None };
        let text = format!(
            "a block gave up at {}: {}",
            time(at),
            self.state.wording(self.show()).at(reason, at)
        );
        Some(self.find(text, |it| it.behind_reason(reason, None, at)))
    }

    /// What went on in the script that asked for an occurrence, as that ended.
    pub(super) fn around_step(&mut self, id: OccurrenceId) -> Vec<Finding> {
        let occurrence = &self.world.occurrences()[id];
        let mut findings = vec![self.origin(id)];
        let is_it = |step: &Step| matches!(&step.instruction.op, Op::Call(call) if call.span == occurrence.site);
        let Some(step) = steps(self.program).find(is_it) else { return findings };
        let mut setbacks = self.state.journal.entries(Heading::Setback(step.script));
        let setback = setbacks
            .find(|it| it.owner == occurrence.parent && it.situation.stamp < occurrence.ended);
        findings.extend(
            setback
                .filter(|it| it.situation.stamp.time() == occurrence.ended.time())
                .and_then(|it| self.setback(it)),
        );
        let Some(parent) = occurrence.parent else { return findings };
        let (log, earlier) = (self.world.occurrences(), occurrence.requested);
        let roles = self.program.events[log[parent].event].roles.iter();
        let casts =
            log.roles_at(parent, earlier).iter().zip(log.roles_at(parent, occurrence.ended));
        for (role, (before, after)) in roles.zip(casts) {
            let Some(lost) = before.entities().find(|lost| after.entities().all(|it| it != *lost))
            else {
                continue;
            };
            let link = format!("{} left the role `{}` for", self.show().entity(lost), role.name);
            let is_taker = |id: &OccurrenceId| {
                let begun = log[*id].begun;
                begun > occurrence.ended
                    && begun.time() == occurrence.ended.time()
                    && log.has_part(*id, lost, begun)
            };
            findings.push(match log.entries().map(|(id, _)| id).find(is_taker) {
                Some(taker) => self.lineage(taker, &link),
                None if self.world.entities().is_present(lost) => {
                    Finding::plain(link + " a higher rank")
                }
                None => self.removal(lost),
            });
        }
        findings
    }

    /// The tests that led to a step, as they stood when it was taken.
    pub(super) fn way_to(&mut self, step: Step<'a>, view: &View) -> Vec<Finding> {
        let mut findings = Vec::new();
        for gate in self.gates(step) {
            let Gate::Test(test, _) = gate else { continue };
            let mut entries = self.state.journal.entries(Heading::Step(test.span));
            let frame = view.frame();
            let entry = entries.find(|it| {
                it.situation.stamp <= view.at && frame.first() == it.situation.frame.first()
            });
            findings.extend(entry.map(|entry| self.test_taken(test, entry)));
        }
        let frame = view.frame();
        let is_own = |entry: &Entry| frame.first() == entry.situation.frame.first();
        findings.extend(self.given_up_before(step, view.at, is_own));
        findings
    }

    fn is_fallback(&self, step: Step<'a>) -> bool {
        self.gates(step).iter().any(|gate| matches!(gate, Gate::Fallback(..)))
    }

    fn blocks_round(&self, step: Step<'a>) -> Vec<Finding> {
        let words = |gate| match gate {
            Gate::Fallback(span, words) => Some(Finding::plain(format!(
                "the step is in an `else` {}, for when {words}",
                self.place(span)
            ))),
            Gate::Loop(span) => Some(Finding::plain(format!(
                "the step is in a loop {} that had no such turn",
                self.place(span)
            ))),
            _ => None,
        };
        self.gates(step).into_iter().filter_map(words).collect()
    }

    pub(super) fn unreached_state(&mut self, id: OccurrenceId, state: usize) -> Option<Finding> {
        let log = self.world.occurrences();
        let net = self.program.events[log[id].event].net.as_ref()?;
        let is_reached =
            |state| log.details(id).is_some_and(|it| it.states_reached.contains_key(&state));
        if is_reached(state) {
            return None;
        }
        let text =
            format!("{} has not reached `{}`", self.show().occurrence(id), net.states[state].name);
        Some(self.find(text, |it| {
            let mut findings = Vec::new();
            for transition in &net.transitions {
                let Some(own) =
                    transition.branches.iter().position(|it| it.outputs.contains(&state))
                else {
                    continue;
                };
                let missing = transition.inputs.iter().find(|&&input| !is_reached(input));
                findings.extend(match missing {
                    Some(&input) => it.unreached_state(id, input),
                    None => it.other_branch(id, transition, own),
                });
            }
            findings
        }))
    }

    fn other_branch(
        &mut self,
        id: OccurrenceId,
        transition: &Transition,
        own: usize,
    ) -> Option<Finding> {
        let (chooser, labels) = (transition.chooser.as_ref()?, labels_of(transition));
        let entry = self
            .state
            .journal
            .entries(Heading::Step(transition.span))
            .find(|it| it.owner == Some(id))?;
        match entry.turn {
            Turn::Chose(taken) if taken != own => Some(self.other_arm(
                (transition.span, chooser),
                [labels[taken], labels[own]],
                entry,
            )),
            _ => None,
        }
    }

    /// The outermost comes first.
    fn gates(&self, step: Step<'a>) -> Vec<Gate<'a>> {
        let (instructions, mut gates) =
            (&self.program.scripts[step.script].instructions, Vec::new());
        if let Owner::Branch(_, transition @ Transition { chooser: Some(chooser), .. }, own) =
            step.owner
        {
            gates.push(Gate::Arm(transition.span, chooser, labels_of(transition), own));
        }
        // An arm ends with a jump past the arms that follow it.
        let exit_before = |pc: usize| {
            let before = instructions.get(pc.wrapping_sub(1)).map(|it| &it.op);
            if let Some(&Op::Jump(exit)) = before { exit } else { pc }
        };
        for (pc, instruction) in instructions[..step.pc].iter().enumerate() {
            gates.extend(match &instruction.op {
                Op::JumpUnless(test, next) if step.pc < *next => Some(Gate::Test(test, true)),
                Op::JumpUnless(test, next) if step.pc < exit_before(*next) => {
                    Some(Gate::Test(test, false))
                }
                Op::Choose { chooser, arms } => {
                    let own = arms.iter().rposition(|(_, start)| *start <= step.pc);
                    let mut jumps =
                        instructions[pc..].iter().filter(|it| it.span == instruction.span);
                    let end = jumps
                        .find_map(|it| if let Op::Jump(end) = it.op { Some(end) } else { None });
                    let labels = arms.iter().map(|(label, _)| label).collect();
                    own.filter(|_| Some(step.pc) < end)
                        .map(|own| Gate::Arm(instruction.span, chooser, labels, own))
                }
                Op::Try { otherwise, join } if (*otherwise..*join).contains(&step.pc) => {
                    Some(Gate::Fallback(instruction.span, "its `try` fails"))
                }
                Op::Within { otherwise, join, .. } if (*otherwise..*join).contains(&step.pc) => {
                    Some(Gate::Fallback(instruction.span, "the time of its `within` runs out"))
                }
                Op::Queue { otherwise, join, .. } if (*otherwise..*join).contains(&step.pc) => {
                    Some(Gate::Fallback(instruction.span, "the agent gives up its `queue`"))
                }
                Op::Next { exit, .. }
                | Op::Countdown(_, exit)
                | Op::ForkEach { join: exit, .. }
                    if step.pc < *exit =>
                {
                    Some(Gate::Loop(instruction.span))
                }
                kinds::blocks!()
                | kinds::control!()
                | Op::Command(_)
                | Op::Act(_)
                | Op::Call(_)
                | Op::Wait(_)
                | Op::WaitUntil(_)
                | Op::Fail(_)
                | Op::Achieve { .. } => None,
            });
        }
        gates
    }
}

fn labels_of(transition: &Transition) -> Vec<&Label> {
    transition.branches.iter().filter_map(|branch| branch.label.as_ref()).collect()
}

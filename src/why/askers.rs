//! An event that was never asked for: all that could have asked, and what stood in the way of each.

use super::sites::{Requester, askers};
use super::view::View;
use super::{Asking, Finding, Inquiry, MOST_SHOWN, MOST_WAYS, Wanted, sentence};
use crate::ir::{Call, EventId, Expr, Op, RuleId, TableId, TypeId};
use crate::world::{OccurrenceId, Stamp, Status, Value, matches_term};

impl<'a> Inquiry<'a> {
    pub(super) fn latest_or_never(
        &mut self,
        event: EventId,
        wanted: &Wanted,
        link: &str,
    ) -> Finding {
        match self.matches(event, wanted).last() {
            Some(&id) => self.standing(id, link),
            None => self.never_asked(event, wanted, link),
        }
    }

    pub(super) fn never_asked(&mut self, event: EventId, wanted: &Wanted, link: &str) -> Finding {
        if let Some(departure) = self.departure(event, wanted, link) {
            return departure;
        }
        let (call, others) = (self.call(event, wanted), self.matches(event, &[]));
        let cast = if others.is_empty() { "" } else { " with that cast" };
        let predicate = match self.since() {
            Some(since) => format!("has not been asked for{cast} {since}"),
            None => format!("was never asked for{cast}"),
        };
        self.find_once((call.clone(), Stamp::NEVER), sentence(link, &call, &predicate), |it| {
            let mut findings: Vec<Finding> = it.forgotten_occurrences(event).into_iter().collect();
            if findings.is_empty() || it.asking != Asking::Why {
                findings.extend(it.ways_to_ask(event, wanted, &others));
            }
            findings
        })
    }

    fn ways_to_ask(
        &mut self,
        event: EventId,
        wanted: &Wanted,
        others: &[OccurrenceId],
    ) -> Vec<Finding> {
        let all = askers(self.program, event);
        let fitting: Vec<(Requester, View)> =
            all.iter().filter_map(|&asker| Some((asker, self.asks_for(asker, wanted)?))).collect();
        let mut findings = Vec::new();
        for (asker, view) in fitting.iter().take(MOST_WAYS) {
            let finding = self.cast_otherwise(*asker, others, wanted);
            findings.push(finding.unwrap_or_else(|| self.silence(*asker, view, wanted)));
        }
        if fitting.len() > MOST_WAYS {
            findings.push(Finding::plain(format!(
                "({} more ways are left out)",
                fitting.len() - MOST_WAYS
            )));
        }
        findings.extend(self.offer(event, wanted));
        findings.extend(self.plans_for(event, wanted));
        findings.extend(self.substitute(event));
        if !findings.is_empty() {
            return findings;
        }
        for span in all.iter().filter_map(|asker| Some(asker.call()?.span)).take(MOST_SHOWN) {
            let call = self.program.sources.quote(span);
            findings.push(Finding::plain(format!(
                "`{call}` {} asks for another cast",
                self.place(span)
            )));
        }
        if findings.is_empty() {
            findings.push(Finding::plain(
                "nothing in the scenario asks for it: no `start`, step, rule, `offer` or goal",
            ));
        }
        findings
    }

    /// The binding with which an asker would ask for this cast.
    fn asks_for(&self, asker: Requester, wanted: &Wanted) -> Option<View> {
        let view = match asker {
            Requester::Trigger(rule) => return Some(self.rule_view(rule, wanted)),
            Requester::Duty(rule, _) | Requester::Ambient(rule, ..) => self.rule_view(rule, &[]),
            _ => self.view_of(&[]),
        };
        self.fit(view, asker.call()?.args.iter().map(Option::as_ref), wanted)
    }

    /// The asker did ask, and the director filled a role with somebody else.
    fn cast_otherwise(
        &mut self,
        asker: Requester,
        others: &[OccurrenceId],
        wanted: &Wanted,
    ) -> Option<Finding> {
        let (call, log) = (asker.call()?, self.world.occurrences());
        let first_cast = |id: OccurrenceId| log.roles_at(id, log[id].begun);
        let differing = |id: OccurrenceId| {
            (0..wanted.len())
                .filter(move |&role| !matches_term(&wanted[role], &first_cast(id)[role]))
        };
        let is_near = |id: OccurrenceId| {
            log[id].site == call.span && differing(id).all(|role| call.args[role].is_none())
        };
        let id = others.iter().copied().rfind(|&id| is_near(id))?;
        let position = differing(id).next()?;
        let role = &self.program.events[call.event].roles[position];
        let text = format!(
            "`{}` {} asked for it at {}, and the director cast {} as `{}`",
            self.program.sources.quote(call.span),
            self.place(call.span),
            super::time(log[id].requested),
            match &first_cast(id)[position] {
                Value::None => "nobody".to_owned(),
                value => self.show().role(value, role.ty),
            },
            role.name
        );
        let wanted = wanted[position].as_ref()?;
        Some(self.find(text, |it| it.passed_over(id, position, wanted)))
    }

    /// Why an asker has not asked.
    fn silence(&mut self, asker: Requester<'a>, view: &View, wanted: &Wanted) -> Finding {
        match asker {
            Requester::World(call) => {
                let written = self.program.sources.quote(call.span);
                let start = format!("`start {written}` {}", self.place(call.span));
                match self.since() {
                    Some(_) => Finding::with(format!("{start} is past"), vec![self.forgotten()]),
                    None => Finding::plain(format!("{start} came to another cast")),
                }
            }
            Requester::Step(step, _) => {
                let is_awaited = matches!(step.instruction.op, Op::Call(_));
                self.untaken(
                    step,
                    view,
                    if is_awaited { "it is a step of" } else { "it would be started by" },
                )
            }
            Requester::State(net, state, _) => {
                let roles = view.first(self.program.events[net].roles.len());
                let link = "it is a state of";
                let Some(&id) = self.matches(net, &roles).last() else {
                    return self.never_asked(net, &roles, link);
                };
                self.about(id, link, &format!("state {state}"), |it| {
                    let mut findings: Vec<Finding> =
                        it.unreached_state(id, state).into_iter().collect();
                    findings.extend(it.obstacles(id));
                    findings
                })
            }
            Requester::Trigger(rule) => {
                self.firing_or_not(rule, view, "it is set off by", |_, _| Vec::new())
            }
            Requester::Duty(rule, call) => {
                self.firing_or_not(rule, view, "it is a duty under", |it, fired| {
                    it.arguments(fired, call)
                })
            }
            Requester::Ambient(rule, weight, call) => {
                self.firing_or_not(rule, view, "it is a pastime in", |it, fired| {
                    it.undrawn(rule, fired, (weight, call), wanted)
                })
            }
        }
    }

    /// The values that a call was given, where they are more than variables.
    fn arguments(&mut self, view: &View, call: &Call) -> Vec<Finding> {
        call.args.iter().flatten().flat_map(|arg| self.parts(view, arg)).collect()
    }

    fn undrawn(
        &mut self,
        rule: RuleId,
        fired: &View,
        (weight, call): (&Expr, &Call),
        wanted: &Wanted,
    ) -> Vec<Finding> {
        let view = View { at: self.world.stamp(), ..fired.clone() };
        let tests = self.program.rules[rule].binder.filters.iter().map(|filter| &filter.test);
        if let Some(test) = tests.into_iter().find(|test| !self.holds(&view, test)) {
            return vec![
                self.find(format!("it no longer does: {}", self.verdict(&view, test)), |it| {
                    it.behind(&view, test)
                }),
            ];
        }
        let number = self.value(&view, weight).and_then(|weight| weight.number()).unwrap_or(0.0);
        if number <= 0.0 {
            return vec![
                self.find(format!("its weight {} is not above 0", self.place(weight.span)), |it| {
                    it.parts(&view, weight)
                }),
            ];
        }
        let mut cast = self.wanted(&view, &call.args);
        cast.iter_mut()
            .zip(wanted)
            .filter(|(own, _)| own.is_none())
            .for_each(|(own, wanted)| own.clone_from(wanted));
        let mut findings = self.impediments(call.event, &cast);
        let agent = view.values.first().and_then(|agent| agent.as_ref()?.entity());
        let holders = agent.into_iter().flat_map(|agent| &self.state.holds[agent].holders);
        let busy = holders
            .map(|key| &self.state.lives[*key])
            .find(|it| !it.is_ambient() && !it.is_lending);
        findings.extend(
            busy.map(|live| self.standing(live.id, "only the idle draw, and this agent is in")),
        );
        if findings.is_empty() {
            let weight = crate::ir::write_number(number);
            findings.push(Finding::plain(format!(
                "it could begin now, and has not been drawn; its weight is {weight}"
            )));
        }
        findings
    }

    fn offer(&mut self, id: EventId, wanted: &Wanted) -> Option<Finding> {
        let (event, world) = (&self.program.events[id], self.world);
        let place = self.place(event.offer.as_ref()?.span);
        let is_player = |agent: &Value| {
            agent
                .entity()
                .is_some_and(|it| world.attribute(it, TableId::PLAYER, world.stamp()).is_true())
        };
        let mut leads = self.domain(crate::ir::Type::Entity(TypeId::AGENT), world.stamp());
        let lead = leads.find(|agent| {
            is_player(agent) && wanted.first().is_none_or(|it| matches_term(it, agent))
        });
        let Some(lead) = lead else {
            return Some(Finding::plain(format!(
                "its `offer` {place} is for a lead with `player = true`, and there is none"
            )));
        };
        let text = format!(
            "{} has not taken up its `offer` {place}",
            self.show().role(&lead, event.roles[0].ty)
        );
        let cast: Vec<_> =
            std::iter::once(Some(lead)).chain(wanted.iter().skip(1).cloned()).collect();
        Some(self.find(text, |it| it.impediments(id, &cast)))
    }

    /// An event with `drama` may stand in for one that could not be cast.
    fn substitute(&mut self, event: EventId) -> Option<Finding> {
        if self.program.events[event].drama.is_empty() || self.asking == Asking::Briefly {
            return None;
        }
        let started =
            super::sites::steps(self.program).filter_map(|step| step.instruction.op.request());
        let mut requests = self.program.setup.requests.iter().chain(started);
        let call = &requests.find(|it| it.or_similar && it.call.event != event)?.call;
        let link = format!("`or similar` {} could put it in the place of", self.place(call.span));
        let mut finding = self.latest_or_never(call.event, &[], &link);
        if self
            .matches(call.event, &[])
            .last()
            .is_some_and(|&id| self.world.occurrences()[id].status == Status::Failed)
        {
            finding.behind = self.impediments(event, &[]);
        }
        Some(finding)
    }
}

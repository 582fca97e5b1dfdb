//! Why an occurrence came about: what asked for it, and what made its conditions true.

use super::plans::Wish;
use super::sites::{Owner, Requester, Step, askers};
use super::view::View;
use super::{Asking, Finding, Inquiry, MOST_WAYS, time};
use crate::engine::model::journal::Entry;
use crate::engine::model::live::viewer;
use crate::ir::{Call, Command, EventKind, Op, Reaction, Request, RuleId};
use crate::source::Span;
use crate::source::listed;
use crate::world::{Cause, Notes, OccurrenceId, Stamp, Status};

impl<'a> Inquiry<'a> {
    /// An occurrence with its causes. Only a "why" follows them further than one link.
    pub(super) fn lineage(&mut self, id: OccurrenceId, link: &str) -> Finding {
        let (occurrence, standing) =
            (&self.world.occurrences()[id], self.run.standing(self.program, id));
        // What became of a cause afterwards has no bearing on its effects.
        let predicate = match (occurrence.begun, occurrence.status) {
            (Stamp::NEVER, _) => standing,
            (begun, _) if !link.is_empty() => format!("began at {}", time(begun)),
            (_, Status::Running) => standing,
            (begun, _) => format!("began at {}, and {standing}", time(begun)),
        };
        self.telling(id, link, ("causes", predicate), |it| match it.asking {
            Asking::Why => it.causes(id),
            Asking::WhyNot => vec![it.origin(id)],
            Asking::Briefly => Vec::new(),
        })
    }

    pub(super) fn through(&mut self, cause: Cause) -> Vec<Finding> {
        self.lineages(&self.world.direct_causes(cause), "through")
    }

    fn lineages(&mut self, all: &[OccurrenceId], link: &str) -> Vec<Finding> {
        let hidden = all.len().saturating_sub(MOST_WAYS);
        let mut findings: Vec<Finding> =
            all[hidden..].iter().map(|&id| self.lineage(id, link)).collect();
        findings.extend(
            (hidden > 0).then(|| Finding::plain(format!("({hidden} earlier causes are left out)"))),
        );
        findings
    }

    /// What asked for an occurrence, in one line.
    pub(super) fn origin(&self, id: OccurrenceId) -> Finding {
        let (words, asker) = self.origin_words(id);
        Finding::plain(match asker {
            Some(asker) => format!("{words} {}", self.show().occurrence(asker)),
            None => words,
        })
    }

    fn causes(&mut self, id: OccurrenceId) -> Vec<Finding> {
        let (program, occurrence) = (self.program, &self.world.occurrences()[id]);
        let (event, (words, asker)) = (&program.events[occurrence.event], self.origin_words(id));
        let mut rest = self.world.direct_causes(occurrence.cause);
        rest.retain(|&cause| Some(cause) != asker);
        let mut conditions = Vec::new();
        if let Some(at) = occurrence.begun.previous().filter(|_| occurrence.begun != Stamp::NEVER) {
            let roles = self.world.occurrences().roles_at(id, occurrence.begun);
            let view = View::of(roles, viewer(event, roles), at);
            for test in event.requirements.iter().map(|it| &program.conditions[it.condition].expr) {
                let notes = self.read(&view, |eval| {
                    eval.notes = Some(Notes::default());
                    eval.test(test).ok().and(eval.notes.take())
                });
                let grounds = notes
                    .iter()
                    .flat_map(Notes::causes)
                    .flat_map(|it| self.world.direct_causes(it));
                let grounds: Vec<OccurrenceId> = grounds.collect();
                let own: Vec<OccurrenceId> =
                    rest.extract_if(.., |cause| grounds.contains(cause)).collect();
                conditions.extend(
                    (!own.is_empty())
                        .then(|| (format!("it needed `{}`", self.print(&view, test)), own)),
                );
            }
        }
        let mut findings = match asker {
            Some(asker) => vec![self.lineage(asker, &words)],
            None => {
                let rest = std::mem::take(&mut rest);
                vec![self.find_once((format!("origin of {}", id.0), Stamp::NEVER), words, |it| {
                    it.lineages(&rest, "through")
                })]
            }
        };
        if let Some(Requester::Step(step, _)) = self.asker_of(id) {
            let is_own = |entry: &Entry| entry.owner == asker;
            findings.extend(asker.and(self.given_up_before(step, occurrence.requested, is_own)));
        }
        findings.extend(self.lineages(&rest, "and through"));
        findings.extend(self.casting(id));
        if self.depth <= 2 {
            findings.extend(self.lenders(id));
        }
        for (text, own) in conditions {
            findings.push(self.find_once((text.clone(), occurrence.begun), text, |it| {
                it.lineages(&own, "thanks to")
            }));
        }
        findings
    }

    fn asker_of(&self, id: OccurrenceId) -> Option<Requester<'a>> {
        let occurrence = &self.world.occurrences()[id];
        let mut all = askers(self.program, occurrence.event).into_iter();
        all.find(|asker| asker.span(self.program) == Some(occurrence.site))
    }

    /// Whether an ambient asked for an occurrence, or for one that it is a step of.
    pub(super) fn is_pastime(&self, id: OccurrenceId) -> bool {
        let top = self.world.occurrences().lineage(id).last();
        matches!(top.and_then(|top| self.asker_of(top)), Some(Requester::Ambient(..)))
    }

    /// Whether an occurrence can have booked its cast ahead. What a test or the prompt asked is not known.
    pub(super) fn may_be_appointment(&self, id: OccurrenceId) -> bool {
        let books = |request: &Request| request.at.is_some() || request.booked;
        match self.asker_of(id) {
            Some(Requester::World(call)) => {
                self.program.setup.requests.iter().any(|it| it.call.span == call.span && books(it))
            }
            Some(Requester::Step(step, _)) => {
                matches!(&step.instruction.op, Op::Command(Command::Start(it)) if books(it))
            }
            Some(_) => false,
            None => self.wish_behind(id).is_none(),
        }
    }

    pub(super) fn wish_behind(&self, id: OccurrenceId) -> Option<Wish<'a>> {
        let (program, site) = (self.program, self.world.occurrences()[id].site);
        self.wishes().into_iter().find(|wish| match *wish {
            Wish::Rule(rule, _) => program.rules[rule].span == site,
            Wish::Step(step, _) => step.instruction.span == site,
            Wish::Repair(event) => {
                program.events[event].span == site && event != self.world.occurrences()[id].event
            }
        })
    }

    /// The last firing before an occurrence was asked for that can have asked for it.
    pub(super) fn firing_behind(&self, rule: RuleId, id: OccurrenceId) -> Option<View> {
        let occurrence = &self.world.occurrences()[id];
        let cast: Vec<_> = self
            .world
            .occurrences()
            .roles_at(id, occurrence.begun)
            .iter()
            .cloned()
            .map(Some)
            .collect();
        let mut view = self.rule_view(rule, &[]);
        match self.asker_of(id) {
            Some(Requester::Trigger(_)) => view = self.rule_view(rule, &cast),
            Some(asker) => {
                let args = asker.call().into_iter().flat_map(|call| &call.args).map(Option::as_ref);
                view = self.fit(view.clone(), args, &cast).unwrap_or(view);
            }
            None => {
                let delegator = self.world.occurrences().details(id).and_then(|it| it.delegator);
                let planner = delegator.or(occurrence.lead()).map(Into::into);
                view.viewer.into_iter().for_each(|(slot, _)| view.put(slot, planner.clone()));
            }
        }
        self.firings(rule, &view).find(|fired| fired.at <= occurrence.requested)
    }

    /// The words may lead up to an occurrence.
    fn origin_words(&self, id: OccurrenceId) -> (String, Option<OccurrenceId>) {
        let (occurrence, program) = (&self.world.occurrences()[id], self.program);
        let causes = self.world.direct_causes(occurrence.cause);
        let cause_of_kind =
            |event| causes.iter().copied().rfind(|&it| self.world.occurrences()[it].event == event);
        let by_rule = |link: &str, rule: RuleId| match self.firing_behind(rule, id) {
            Some(fired) => format!("{link} {}", self.firing_words(rule, &fired)),
            None => format!(
                "{link} {} {}",
                self.rule_words(rule, &self.view_of(&[])),
                self.place(program.rules[rule].span)
            ),
        };
        let by_step = |link: &str, step: Step| match step.owner {
            Owner::Cause(rule) => (by_rule(link, rule), None),
            Owner::Otherwise(norm) => {
                let norm = &program.norms[norm];
                (
                    format!(
                        "{link} the `otherwise` of norm {} {}",
                        norm.name,
                        self.place(norm.span)
                    ),
                    None,
                )
            }
            owner => match occurrence.parent.or(owner.event().and_then(cause_of_kind)) {
                Some(asker) => (link.to_owned(), Some(asker)),
                None => (format!("{link} an event {}", self.place(step.instruction.span)), None),
            },
        };
        let plan = "it is part of a plan for";
        let words = match (self.asker_of(id), self.wish_behind(id)) {
            (Some(Requester::World(call)), _) => {
                format!("the `world` block started it {}", self.place(call.span))
            }
            (Some(Requester::Step(step, _)), _) if matches!(step.instruction.op, Op::Call(_)) => {
                return by_step("it is a step of", step);
            }
            (Some(Requester::Step(step, _)), _) => return by_step("it was started by", step),
            (Some(Requester::State(..)), _) => {
                return ("it is a state of".to_owned(), occurrence.parent);
            }
            (Some(Requester::Trigger(rule)), _) => by_rule("it was set off by", rule),
            (Some(Requester::Duty(rule, _)), _) => by_rule("it is a duty under", rule),
            (Some(Requester::Ambient(rule, ..)), _) => {
                by_rule("it was drawn as a pastime from", rule)
            }
            (None, Some(Wish::Rule(rule, _))) => {
                let is_goal = matches!(program.rules[rule].reaction, Reaction::Pursue(_));
                by_rule(if is_goal { plan } else { "it is part of a plan to meet" }, rule)
            }
            (None, Some(Wish::Step(step, _))) => {
                return by_step(&format!("{plan} the `achieve` in"), step);
            }
            (None, Some(Wish::Repair(event))) => match cause_of_kind(event) {
                Some(blocked) => return (format!("{plan} the repair of"), Some(blocked)),
                None => format!("{plan} the repair of `{}`", program.events[event].name),
            },
            (None, None) if occurrence.site == Span::default() => {
                format!(
                    "it was asked for at {}, by a line that has been edited since",
                    time(occurrence.requested)
                )
            }
            (None, None) if occurrence.site != program.events[occurrence.event].span => {
                format!("a test or the prompt started it at {}", time(occurrence.requested))
            }
            (None, None) => {
                let is_stand_in = |it: &OccurrenceId| {
                    self.world.occurrences()[*it].ended.time() == occurrence.requested.time()
                        && self.world.occurrences()[*it].begun == Stamp::NEVER
                };
                match causes.iter().copied().find(is_stand_in) {
                    Some(failed) => {
                        return ("`or similar` put it in the place of".to_owned(), Some(failed));
                    }
                    None => {
                        format!("a player took up its `offer` at {}", time(occurrence.requested))
                    }
                }
            }
        };
        (words, None)
    }

    /// The roles that the director filled.
    fn casting(&self, id: OccurrenceId) -> Option<Finding> {
        let occurrence = &self.world.occurrences()[id];
        let (event, call): (_, &Call) =
            (&self.program.events[occurrence.event], self.asker_of(id)?.call()?);
        let first_cast = self.world.occurrences().roles_at(id, occurrence.begun);
        let roles = event.roles.iter().zip(&call.args).zip(first_cast);
        let filled = roles.filter(|((_, arg), value)| arg.is_none() && !value.is_none());
        let filled: Vec<String> = filled
            .map(|((role, _), value)| {
                format!("{} as `{}`", self.show().role(value, role.ty), role.name)
            })
            .collect();
        let is_told = !filled.is_empty() && (self.depth <= 1 || event.kind != EventKind::Event);
        is_told.then(|| Finding::plain(format!("the director cast {}", listed(&filled, "and"))))
    }
}

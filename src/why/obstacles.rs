//! What lies behind each [`Reason`] that an occurrence waits, is suspended or has failed.

use super::sites::steps;
use super::view::View;
use super::{Asking, Finding, Inquiry, Told, sentence, time};
use crate::engine::core::conditions::meets;
use crate::engine::model::journal::Situation;
use crate::engine::model::reasons::{Falsehood, Reason};
use crate::ir::{Op, RequirementKind, RoleKind};
use crate::source::Span;
use crate::world::{EntityId, OccurrenceId, Stamp, Status};

impl Inquiry<'_> {
    /// An occurrence with how it stands, and what keeps it from being done.
    pub(super) fn standing(&mut self, id: OccurrenceId, link: &str) -> Finding {
        self.about(id, link, "standing", |it| it.obstacles(id))
    }

    /// Two occurrences may read alike, so what has been told of one is known by its id.
    pub(super) fn about(
        &mut self,
        id: OccurrenceId,
        link: &str,
        aspect: &str,
        behind: impl FnOnce(&mut Self) -> Vec<Finding>,
    ) -> Finding {
        self.telling(id, link, (aspect, self.run.standing(self.program, id)), behind)
    }

    pub(super) fn telling(
        &mut self,
        id: OccurrenceId,
        link: &str,
        (aspect, predicate): (&str, String),
        behind: impl FnOnce(&mut Self) -> Vec<Finding>,
    ) -> Finding {
        if self.is_forgotten(id) {
            return self.remnant(id, link);
        }
        let (subject, key) =
            (self.show().occurrence(id), (format!("{aspect} of {}", id.0), Stamp::NEVER));
        let is_told =
            !link.is_empty() && self.told.get(&key).is_some_and(|it| !matches!(it, Told::Barely));
        let text = if is_told {
            format!("{link} {subject}")
        } else {
            sentence(link, &subject, &predicate)
        };
        self.find_once(key, text, behind)
    }

    pub(super) fn obstacles(&mut self, id: OccurrenceId) -> Vec<Finding> {
        let occurrence = &self.world.occurrences()[id];
        let Some(reason) = self.state.reason_of(id) else {
            return match (occurrence.status, occurrence.parent) {
                (Status::Running, _) => self.progress(id),
                (Status::Waiting, Some(parent)) => vec![self.standing(parent, "it is a step of")],
                _ => Vec::new(),
            };
        };
        let mut findings =
            self.behind_reason(reason, Some(id), occurrence.ended.min(self.world.stamp()));
        let is_a_block =
            matches!(reason, Reason::Unmet(_) | Reason::Nobody { .. } | Reason::Unknown(..));
        let repair = self
            .state
            .live(id)
            .and_then(|live| self.state.pursuits.all.get(live.extras().repair.pursuit?));
        findings.splice(0..0, repair.map(|pursuit| self.pursuit(pursuit, None)));
        if is_a_block && occurrence.status == Status::Failed && occurrence.begun == Stamp::NEVER {
            findings.push(Finding::plain("it has no `patience`, so it did not wait"));
        }
        findings
    }

    /// `own` is the occurrence that the reason is about, and `at` the last stamp at which it held.
    pub(super) fn behind_reason(
        &mut self,
        reason: &Reason,
        own: Option<OccurrenceId>,
        at: Stamp,
    ) -> Vec<Finding> {
        if self.is_past_horizon(at) {
            return vec![self.forgotten()];
        }
        match reason {
            Reason::Unmet(falsehood) | Reason::Untrue(falsehood) => {
                vec![self.requirement(falsehood, matches!(reason, Reason::Untrue(_)), at)]
            }
            Reason::Stated(_, span, situation) => self.stated(*span, situation),
            Reason::IsNone(it) => self.parts(&View::then(&it.1), &it.0),
            Reason::NoArm(span, situation) => self.closed_arms(*span, &View::then(situation)),
            Reason::Stranded(stranding) => self.stranding(stranding),
            Reason::Taken(agent, by) => self.rival(own, *agent, *by, at),
            Reason::Busy(entity, with) => {
                let with = self.state.wording(self.show()).keeper(*entity, *with, at);
                self.rival(own, *entity, with, at)
            }
            Reason::Reserved(thing, waiter) => {
                let thing = self.show().entity(*thing);
                let text = format!(
                    "{thing} is free, but a higher priority waits for several things and could use it"
                );
                vec![self.find(text, |it| vec![it.standing(*waiter, "")])]
            }
            Reason::Circle(circle) => {
                let holders = circle.holders.iter();
                holders
                    .map(|&id| {
                        self.about(id, "the circle ran through", "hold", |it| vec![it.origin(id)])
                    })
                    .collect()
            }
            Reason::AllBusy(_, role)
            | Reason::Nobody { role, .. }
            | Reason::Unknown(_, role, _) => {
                own.map_or(Vec::new(), |id| self.uncast(id, *role, at))
            }
            Reason::Removed(entity) => vec![self.removal(*entity)],
            Reason::ParentSuspended(other)
            | Reason::ParentFailed(other)
            | Reason::StepFailed(other)
            | Reason::NetEnded(other) => vec![self.standing(*other, "")],
            Reason::Impatient(inner) | Reason::Unmended(inner, _) => {
                self.behind_reason(inner, own, at)
            }
            Reason::Deadline(Some(inner)) => {
                let text =
                    format!("it was held up: {}", self.state.wording(self.show()).at(inner, at));
                vec![self.find(text, |it| it.behind_reason(inner, own, at))]
            }
            Reason::Deadline(None) | Reason::OutOfTime => {
                own.map_or(Vec::new(), |id| self.time_spent(id))
            }
            Reason::NoPlan(_, aim) => {
                let (program, view) = (self.program, View::then(&aim.1));
                let unmet: Vec<_> = aim
                    .0
                    .iter()
                    .map(|&id| &program.conditions[id].expr)
                    .filter(|it| !self.holds(&view, it))
                    .collect();
                unmet.into_iter().flat_map(|condition| self.parts(&view, condition)).collect()
            }
            Reason::PlanGivenUp(why) => {
                let mut findings =
                    vec![Finding::plain(format!("there was no plan any more: {why}"))];
                findings.extend(own.map(|id| self.origin(id)));
                findings
            }
            Reason::GoalDropped(rule, situation) => {
                let (rule, view) = (&self.program.rules[*rule], View::then(situation));
                let text = format!(
                    "the `when` of goal {} {} turned false",
                    rule.name,
                    self.place(rule.span)
                );
                let tests = rule.binder.filters.iter().map(|filter| &filter.test);
                let unmet = tests.into_iter().find(|test| !self.holds(&view, test));
                vec![self.find(text, |it| unmet.map_or(Vec::new(), |test| it.parts(&view, test)))]
            }
            Reason::NoManager => own.map_or(Vec::new(), |id| {
                let occurrence = &self.world.occurrences()[id];
                let net = self.program.events[occurrence.event].net.as_ref();
                let view = View::of(&occurrence.roles, None, at);
                net.and_then(|net| net.manager.as_ref())
                    .map_or(Vec::new(), |it| self.parts(&view, it))
            }),
            Reason::PlanChanged(plans) => {
                own.map_or(Vec::new(), |id| self.change_of_plan(id, plans))
            }
            Reason::Needless => own.map_or(Vec::new(), |id| self.aim_met(id)),
            Reason::Appointment(_) => own.map(|id| self.origin(id)).into_iter().collect(),
            Reason::SiblingFailed | Reason::Skipped => {
                own.map_or(Vec::new(), |id| self.around_step(id))
            }
            Reason::Saved(_) => {
                vec![Finding::plain(
                    "the run has been carried over since, which keeps only these words",
                )]
            }
            Reason::Cancelled => own
                .map(|id| self.canceller(self.world.occurrences()[id].event, at))
                .into_iter()
                .collect(),
        }
    }

    fn requirement(&mut self, falsehood: &Falsehood, is_real: bool, at: Stamp) -> Finding {
        let (event, mut view) =
            (&self.program.events[falsehood.event], View::then(&falsehood.situation));
        let requirement = &event.requirements[falsehood.requirement];
        let condition = &self.program.conditions[requirement.condition].expr;
        // One that is still held up is told of as things stand now.
        let present = View { at, ..view.clone() };
        if at == self.world.stamp()
            && !is_real
            && self.read(&present, |eval| meets(eval, requirement)).is_ok_and(|holds| !holds)
        {
            view = present;
        }
        let (judged, tense) = (view.clone(), self.tense(&view));
        // Testing leaves the member of a group that is at fault in the group's slot.
        let frame = self.read(&if is_real { view.in_reality() } else { judged }, |eval| {
            meets(eval, requirement).ok();
            eval.frame.clone()
        });
        view.values = frame.into_iter().take(event.roles.len()).map(Some).collect();
        let clause = match requirement.kind {
            RequirementKind::Requires => "requires",
            RequirementKind::Initially => "initially",
            RequirementKind::Where(_) => "where",
        };
        let head =
            format!("`{clause} {}` {}", self.print(&view, condition), self.place(condition.span));
        let [believed, real] = [&view, &view.in_reality()].map(|view| self.holds(view, condition));
        let text = match view.mind.map(|mind| self.beliefs(mind)) {
            Some(beliefs) if believed == real => {
                format!("{head} {tense} false in {beliefs}, and in reality")
            }
            Some(beliefs) => {
                format!("{head} {tense} {believed} in {beliefs}, and {real} in reality")
            }
            None => format!("{head} {tense} false"),
        };
        self.find_once((text.clone(), view.at), text, |it| it.behind(&view, condition))
    }

    /// A `fail` step, and the tests that led to it.
    fn stated(&mut self, span: Span, situation: &Situation) -> Vec<Finding> {
        let is_it = |op: &Op, own| matches!(op, Op::Fail(_)) && own == span;
        let Some(step) =
            steps(self.program).find(|it| is_it(&it.instruction.op, it.instruction.span))
        else {
            return Vec::new();
        };
        let text = format!("it came to the `fail` {}", self.place(span));
        let view = View::then(situation);
        vec![self.find_once((text.clone(), view.at), text, |it| it.way_to(step, &view))]
    }

    /// The occurrence that has an agent or a thing, and why it comes first.
    fn rival(
        &mut self,
        own: Option<OccurrenceId>,
        entity: EntityId,
        holder: OccurrenceId,
        at: Stamp,
    ) -> Vec<Finding> {
        let (show, state) = (self.show(), self.state);
        let priorities = own.and_then(|own| state.live(own)).zip(state.live(holder));
        let mut findings = Vec::new();

        let is_alongside =
            |id: OccurrenceId| self.program.events[self.world.occurrences()[id].event].alongside;
        let lender = own.filter(|&own| !is_alongside(own));
        let lender = lender.and_then(|own| self.lender(own, entity, holder));
        let lender = lender.filter(|&lender| !is_alongside(lender));
        findings.extend(lender.map(|lender| {
            let (agent, lender) = (show.entity(entity), show.occurrence(lender));
            Finding::plain(format!("{lender} had only lent {agent}, while it waited"))
        }));
        match priorities.map(|(own, holder)| (&own.priority, &holder.priority)) {
            _ if !self.world.entities()[entity].is_agent => findings.push(Finding::plain(format!(
                "{} is `exclusive`, so it is not taken from another event at any priority",
                show.entity(entity)
            ))),
            Some((own, other)) if own == other && lender.is_some() => {}
            Some((own, other)) if own == other => findings.push(Finding::plain(format!(
                "both have priority {}, and an equal does not interrupt",
                own.words()
            ))),
            Some((own, other)) => findings.push(Finding::plain(format!(
                "{} has priority {}, against {}",
                show.occurrence(holder),
                other.words(),
                own.words()
            ))),
            None => {}
        }
        // A summary has a line for the holder anyway.
        if self.asking != Asking::Briefly {
            findings.push(self.about(holder, "", "hold", |it| {
                let mut findings = vec![it.origin(holder)];
                findings.extend(it.obstacles(holder));
                findings
            }));
        }
        let Some(own) = own else { return findings };
        let occurrence = &self.world.occurrences()[own];
        let mut roles = self.program.events[occurrence.event].roles.iter().zip(&occurrence.roles);
        let replaceable = roles.position(|(role, value)| {
            role.kind == RoleKind::Replaceable && value.entities().any(|it| it == entity)
        });
        if let Some(role) = replaceable {
            let text = format!(
                "nobody can stand in for {} in {}",
                show.entity(entity),
                show.occurrence(own)
            );
            findings.push(self.find(text, |it| it.uncast(own, role, at)));
        }
        findings
    }

    pub(super) fn removal(&mut self, entity: EntityId) -> Finding {
        let gone = &self.world.entities()[entity];
        let text = format!("{} was removed at {}", self.show().entity(entity), time(gone.removed));
        self.find(text, |it| it.through(gone.remover))
    }

    /// How an occurrence that ran out of time had spent it.
    fn time_spent(&mut self, id: OccurrenceId) -> Vec<Finding> {
        let log = self.world.occurrences();
        let mut words = format!("it was asked for at {}", time(log[id].requested));
        match log[id].begun {
            Stamp::NEVER => words += ", and had not begun",
            begun => words += &format!(", and began at {}", time(begun)),
        }
        let mut findings = vec![Finding::plain(words)];
        let pauses = log.details(id).map_or(&[][..], |details| &details.pauses);
        for pause in pauses.chunks(2).take(super::MOST_SHOWN) {
            let until = time(pause.get(1).copied().unwrap_or(log[id].ended));
            findings.push(Finding::plain(format!(
                "it was suspended from {} to {until}",
                time(pause[0])
            )));
        }
        findings.push(self.origin(id));
        findings
    }
}

//! Moments and breaches: when they came, or why they have not.

use super::view::{View, open_slots};
use super::{Asking, Finding, Inquiry, MOST_SHOWN, Wanted, sentence, time};
use crate::engine::model::journal::Heading;
use crate::ir::{EventId, Expr, NormId, Reaction, Task, Terms, Topic, Type};
use crate::world::{EntityId, Happening, Mind, OccurrenceId, Stamp, matches_all};

impl<'a> Inquiry<'a> {
    /// The times that a moment came, the latest first, each with the variables that it binds.
    pub(super) fn happenings<'h>(
        &'h self,
        view: &'h View,
        topic: Topic,
        terms: &'h Terms,
    ) -> impl Iterator<Item = View> + 'h {
        self.state.journal.entries(Heading::Moment(topic)).filter_map(move |entry| {
            let values: Vec<_> = entry.situation.frame.iter().cloned().map(Some).collect();
            let view = View { at: entry.situation.stamp, ..view.clone() };
            self.fit(view, terms.iter().map(Option::as_ref), &values)
        })
    }

    /// `others` are the tests that go with it, which tell who would have mattered as a witness.
    pub(super) fn moment(
        &mut self,
        view: &View,
        expr: &Expr,
        (topic, terms): (Topic, &Terms),
        others: &[&Expr],
    ) -> Finding {
        let last = self.happenings(view, topic, terms).find(|it| it.at <= view.at);
        let text = match (&last, self.state.journal.kept_from(Heading::Moment(topic))) {
            (Some(last), _) => {
                format!("`{}` happened at {}", self.print(last, expr), time(last.at))
            }
            (None, _) if !self.state.subscriptions.is_heard(topic) => {
                format!(
                    "no rule listens for `{}`, so the run has not noted it",
                    self.print(view, expr)
                )
            }
            (None, Some(since)) => {
                format!("`{}` has not happened since {}", self.print(view, expr), time(since))
            }
            (None, None) => format!("`{}` has not happened", self.print(view, expr)),
        };
        let wanted = self.wanted(last.as_ref().unwrap_or(view), terms);
        self.find(text, |it| match topic {
            Topic::Breaches(norm) => vec![it.breach_or_not(norm, &wanted, "")],
            Topic::Hears(table) if last.is_none() => it.unheard(table, &wanted),
            Topic::Witnesses(event) if last.is_none() => it.witnesses(view, event, terms, others),
            Topic::Witnesses(event) => it.source_of_moment(event, &wanted[1..], last.as_ref()),
            Topic::Begins(event) | Topic::Completes(event) | Topic::Fails(event) => {
                it.source_of_moment(event, &wanted, last.as_ref())
            }
            _ => Vec::new(),
        })
    }

    fn source_of_moment(
        &mut self,
        event: EventId,
        wanted: &Wanted,
        came: Option<&View>,
    ) -> Vec<Finding> {
        let Some(came) = came else { return vec![self.latest_or_never(event, wanted, "")] };
        if self.is_past_horizon(came.at) {
            return vec![self.forgotten()];
        }
        let source = self
            .matches(event, wanted)
            .into_iter()
            .rfind(|&id| self.world.occurrences()[id].requested <= came.at);
        source.map(|id| self.lineage(id, "")).into_iter().collect()
    }

    fn witnesses(
        &mut self,
        view: &View,
        event: EventId,
        terms: &Terms,
        others: &[&Expr],
    ) -> Vec<Finding> {
        let (log, wanted) = (self.world.occurrences(), self.wanted(view, &terms[1..]));
        let Some(id) =
            self.matches(event, &wanted).into_iter().rfind(|&id| log[id].begun != Stamp::NEVER)
        else {
            return vec![self.latest_or_never(event, &wanted, "")];
        };
        let cast: Vec<_> = log[id].roles.iter().cloned().map(Some).collect();
        let view = View { at: log[id].begun, ..view.clone() };
        let view =
            self.fit(view.clone(), terms[1..].iter().map(Option::as_ref), &cast).unwrap_or(view);
        let witness = terms[0].as_ref();
        let open = witness.map_or(Vec::new(), |witness| open_slots(&view, witness));
        let mut agents = Vec::new();
        self.begin_search();
        self.any_binding(&view, &open, &mut |bound| {
            let agent = witness.and_then(|witness| self.value(bound, witness)?.entity());
            agents.extend(agent.map(|agent| (self.furthest(bound, others).0, agent)));
            false
        });
        if witness.is_none() {
            agents.extend(
                self.domain(Type::AGENT, view.at).filter_map(|agent| Some((0, agent.entity()?))),
            );
        }
        let best = agents.iter().map(|(met, _)| *met).max();
        agents.retain(|(met, _)| Some(*met) == best);
        agents.sort_by_key(|&(_, agent)| log.has_part(id, agent, view.at));
        agents.dedup();
        let mut findings: Vec<Finding> =
            agents.iter().take(MOST_SHOWN).map(|it| self.witness_or_not(it.1, id)).collect();
        findings.extend(self.left_out(agents.len(), "other"));
        findings
    }

    /// Where no rule listens for an event's witnesses, what an agent knows of it stands in.
    fn witness_or_not(&mut self, agent: EntityId, id: OccurrenceId) -> Finding {
        let (world, occurrence) = (self.world, &self.world.occurrences()[id]);
        let has_noticed = !self.state.subscriptions.is_heard(Topic::Witnesses(occurrence.event))
            && world.entities()[agent].made < occurrence.ended
            && !world.occurrences().has_part(id, agent, occurrence.begun)
            && world.known_as_of(Mind::of(agent), id, world.stamp()).is_some();
        if !has_noticed {
            return self.unwitnessed(agent, id);
        }
        self.lineage(id, &format!("{} did see or hear", self.show().entity(agent)))
    }

    pub(super) fn last_breach(&self, norm: NormId, wanted: &Wanted) -> Option<&'a Happening> {
        self.world.breaches()[norm].iter().rfind(|it| matches_all(wanted, &it.args))
    }

    pub(super) fn breach_or_not(&mut self, id: NormId, wanted: &Wanted, link: &str) -> Finding {
        let norm = &self.program.norms[id];
        let subject = |view: &View| {
            format!(
                "norm {} {}",
                self.binding(&norm.name, &norm.variables.variables, view),
                self.place(norm.span)
            )
        };
        if let Some(breach) = self.last_breach(id, wanted) {
            let subject = subject(&View::of(&breach.args, None, breach.stamp));
            let text = sentence(link, &subject, &format!("was breached at {}", time(breach.stamp)));
            return self.find(text, |it| {
                let causes = it.world.direct_causes(breach.cause).into_iter().take(MOST_SHOWN);
                match norm.duty {
                    Some(_) => causes.map(|id| it.standing(id, "")).collect(),
                    None => causes.map(|id| it.lineage(id, "")).collect(),
                }
            });
        }
        let since = self.since().map_or(String::new(), |since| format!(" {since}"));
        let predicate = format!("has not been breached{since}");
        let text = sentence(link, &subject(&self.view_of(wanted)), &predicate);
        self.find(text, |it| {
            if it.asking == Asking::Briefly { Vec::new() } else { it.unbreached(id, wanted) }
        })
    }

    fn unbreached(&mut self, id: NormId, wanted: &Wanted) -> Vec<Finding> {
        let (program, mut findings) = (self.program, Vec::new());
        let (norm, view) = (&program.norms[id], self.view_of(wanted));
        let rule =
            program.rules.ids().find(|&rule| program.rules[rule].reaction == Reaction::Oblige(id));
        if let Some((rule, duty)) = rule.zip(norm.duty.as_ref()) {
            findings.push(self.firing_or_not(
                rule,
                &self.rule_view(rule, wanted),
                "",
                |it, fired| match &duty.task {
                    Task::Do(call) => vec![it.latest_or_never(
                        call.event,
                        &it.wanted(fired, &call.args),
                        "its duty is",
                    )],
                    Task::Achieve(aim) => it.parts(
                        &View { at: it.world.stamp(), ..fired.clone() },
                        &program.conditions[*aim].expr,
                    ),
                },
            ));
        }
        for ruling in norm.rulings.iter().filter(|ruling| !ruling.permits) {
            let (pattern, log) = (&ruling.pattern, self.world.occurrences());
            let cast = self.wanted(&view, &pattern.terms);
            let Some(done) = self
                .matches(pattern.event, &cast)
                .into_iter()
                .rfind(|&id| log[id].begun != Stamp::NEVER)
            else {
                findings.push(self.latest_or_never(pattern.event, &cast, "it forbids"));
                continue;
            };
            let roles: Vec<_> = log[done].roles.iter().cloned().map(Some).collect();
            let then = self.fit(
                View { at: log[done].begun, ..view.clone() },
                pattern.terms.iter().map(Option::as_ref),
                &roles,
            );
            let tests: Vec<&Expr> =
                ruling.binder.filters.iter().map(|filter| &filter.test).collect();
            findings.push(self.about(done, "it forbids", "ban", |it| {
                let Some(then) = then else {
                    return vec![Finding::plain("the ban does not cover that cast")];
                };
                match it.near_miss(&then, &ruling.binder.variables, &tests) {
                    misses if misses.is_empty() => {
                        vec![Finding::plain("a permission had lifted the ban")]
                    }
                    misses => misses,
                }
            }));
        }
        findings
    }
}

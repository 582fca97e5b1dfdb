//! What the REPL can ask of a run. None of it changes the run.

use super::{Answer, Fault, Session, typed};
use crate::compile::Subject;
use crate::ir::{ExprKind, Function, Terms, Type};
use crate::why::{Asking, Finding, Inquiry};
use crate::world::{EntityId, Flow, TermValues};

const MOST_FOUND: usize = 200;

impl Session {
    pub(super) fn value(&mut self, text: &str) -> Answer<String> {
        let expr = self.compiled.expr(typed(text), &self.scope)?;
        let program = &self.compiled.program;
        let value = self.run.draw(program, &expr, &mut self.frame.clone(), self.believer)?;
        Ok(self.run.show(program).answer(&value, expr.ty))
    }

    pub(super) fn inquire(
        &mut self,
        asking: Asking,
        text: &str,
        lines: &mut Vec<String>,
    ) -> Answer {
        let findings = match (text, asking) {
            ("", Asking::Why) => {
                return Err(Fault::Usage(
                    "error: `:why` takes an event, a rule or an expression".to_owned(),
                ));
            }
            ("", _) => Inquiry::new(&self.compiled.program, &self.run, asking).overview(),
            _ => self.findings(asking, text)?,
        };
        lines.extend(findings.iter().flat_map(Finding::lines));
        lines.extend(lines.is_empty().then(|| {
            "Every event has begun and every rule has fired, and nothing waits or has failed."
                .to_owned()
        }));
        Ok(())
    }

    pub(super) fn measures(&self, lines: &mut Vec<String>) {
        let summary = crate::why::measures(&self.run, &self.compiled.program);
        let texts = summary.iter().filter_map(|record| record.text.as_deref());
        lines.extend(texts.map(|text| crate::trace::printable(text, "\\n")));
        if summary.is_empty() {
            lines.push("The scenario has no `record` and no `measure`.".to_owned());
        }
    }

    fn findings(&mut self, asking: Asking, text: &str) -> Answer<Vec<Finding>> {
        let subject = self.compiled.subject(typed(text), &self.scope)?;
        let wanted = match &subject {
            Subject::Event(pattern) => self.terms(&pattern.terms)?,
            Subject::Rule(_, terms) | Subject::Ban(_, terms) => self.terms(terms)?,
            Subject::Value(expr) => {
                self.run.eval(&self.compiled.program, &mut self.frame.clone()).value(expr)?;
                TermValues::new()
            }
        };
        let mut inquiry = Inquiry::new(&self.compiled.program, &self.run, asking);
        Ok(inquiry.about_subject(&subject, &wanted, (&self.frame, self.believer)))
    }

    /// The values of a pattern's terms. A term that is `none` could match nothing.
    pub(super) fn terms(&mut self, terms: &Terms) -> Answer<TermValues> {
        let values = self.run.eval(&self.compiled.program, &mut self.frame.clone()).terms(terms)?;
        let mut given = terms.iter().flatten().zip(values.iter().flatten());
        let Some((term, _)) = given.find(|(_, value)| value.is_none()) else { return Ok(values) };
        let program = &self.compiled.program;
        let fault = if let ExprKind::Apply(Function::Narrow(ty), _) = term.kind {
            format!("is not of type `{}`, so it", program.types[ty].name)
        } else {
            "is none, which".to_owned()
        };
        let term = program.sources.quote(term.span);
        Err(Fault::Usage(format!("error: `{term}` {fault} matches nothing; `_` matches all")))
    }

    pub(super) fn find(&mut self, text: &str, lines: &mut Vec<String>) -> Answer {
        let (binder, span) = self.compiled.binder(typed(text), &self.scope)?;
        let (mut frame, mut count) = (self.frame.clone(), 0);
        let mut eval = self.run.eval(&self.compiled.program, &mut frame).believed_by(self.believer);
        eval.each_binding(&binder, span, |eval| {
            count += 1;
            let values = binder.variables.iter().map(|variable| {
                let value =
                    eval.show().value(&eval.frame[variable.slot.0 as usize], variable.domain.ty());
                if binder.variables.len() == 1 {
                    value
                } else {
                    format!("{} = {value}", variable.name)
                }
            });
            lines.extend((count <= MOST_FOUND).then(|| values.collect::<Vec<_>>().join(", ")));
            Ok(Flow::Next)
        })?;
        match count {
            0 => lines.push("Nothing matches.".to_owned()),
            1..=MOST_FOUND => {}
            _ => lines.push(format!("… and {} more", count - MOST_FOUND)),
        }
        Ok(())
    }

    /// An agent by an expression, or by the label that the trace gives it.
    pub(super) fn agent(&mut self, text: &str) -> Answer<EntityId> {
        let entities = self.run.world.entities();
        let agents = entities
            .recent(crate::ir::TypeId::AGENT)
            .iter()
            .filter(|&&agent| entities.is_present(agent));
        if let Some(agent) = agents.copied().find(|&agent| {
            self.scope.names().all(|name| name != text) && entities.label(agent) == text
        }) {
            return Ok(agent);
        }
        if text.is_empty() || text.contains('#') {
            return Err(Fault::Usage("error: name an agent that is there".to_owned()));
        }
        let agent = self.compiled.typed(typed(text), &self.scope, Type::AGENT)?;
        let agent =
            self.run.eval(&self.compiled.program, &mut self.frame.clone()).value(&agent)?.entity();
        agent.ok_or_else(|| Fault::Usage(format!("error: `{text}` is none")))
    }

    pub(super) fn read_as(&mut self, text: &str, lines: &mut Vec<String>) -> Answer {
        self.believer = if matches!(text, "" | "none") { None } else { Some(self.agent(text)?) };
        lines.push(match self.believer {
            Some(agent) => format!(
                "Reading the beliefs of {}. `:as` alone goes back to reality.",
                self.run.world.entities().label(agent)
            ),
            None => "Reading reality.".to_owned(),
        });
        Ok(())
    }

    pub(super) fn plan(&mut self, text: &str, lines: &mut Vec<String>) -> Answer {
        let agent = if text.is_empty() { self.believer } else { Some(self.agent(text)?) };
        lines.extend(self.run.plans_of(&self.compiled.program, agent));
        if let Some(agent) = agent {
            let mut inquiry = Inquiry::new(&self.compiled.program, &self.run, Asking::WhyNot);
            lines.extend(inquiry.misjudged_aims(agent).iter().flat_map(Finding::lines));
        }
        if lines.is_empty() {
            let name = agent
                .map_or("The director".to_owned(), |agent| self.run.world.entities().label(agent));
            lines.push(format!("{name} has nothing to plan for."));
        }
        Ok(())
    }

    /// With no agent, it shows those of the one whose beliefs are read, or else of every player.
    pub(super) fn panels(&mut self, text: &str, lines: &mut Vec<String>) -> Answer {
        let agent = if text.is_empty() { self.believer } else { Some(self.agent(text)?) };
        let players = agent.map_or_else(|| self.run.players().collect(), |agent| vec![agent]);
        for player in players {
            let name = self.run.world.entities().label(player);
            for panel in self.run.panels(&self.compiled.program, player)? {
                lines.extend(panel.text(Some(&name)));
            }
        }
        if lines.is_empty() {
            lines.push("No panel has anything to show.".to_owned());
        }
        Ok(())
    }

    pub(super) fn queue(&mut self, text: &str, lines: &mut Vec<String>) -> Answer {
        let agent = match self.believer {
            Some(agent) if text.is_empty() => agent,
            _ => self.agent(text)?,
        };
        for (id, priority, depth) in self.run.queue_of(agent) {
            lines.push(format!(
                "priority {priority}  {}{}",
                "  ".repeat(depth.min(16)),
                self.run.describe(&self.compiled.program, id)
            ));
        }
        if lines.is_empty() {
            lines.push(format!("{} has nothing to do.", self.run.world.entities().label(agent)));
        }
        Ok(())
    }
}

//! Makes the records of a run. When nobody reads them, nothing here does any work.

use serde_json::{Map, Value as Json};

use super::Exec;
use super::core::threads::{Source, ThreadKey};
use super::memory::BYTES_A_UNIT;
use super::model::live::LiveKey;
use super::model::reasons::Reason;
use super::systems::motion::activities::Activity;
use crate::ir::{
    Binder, Mask, MeasureId, NormId, Rule, Stock, TableId, Time, Type, write_duration, write_text,
};
use crate::source::Span;
use crate::space::WallId;
use crate::trace::Record;
use crate::world::{Author, Cause, EntityId, FactId, Mind, OccurrenceId, Show, Value, Whereabouts};

impl Exec<'_> {
    pub(crate) fn show(&self) -> Show<'_> {
        Show { program: self.program, world: self.world }
    }

    #[inline]
    pub(crate) fn record(&mut self, make: impl FnOnce(&Self, Show) -> Option<Record>) {
        if self.records.is_some() {
            self.make_record(make);
        }
    }

    /// It stands apart, so that a run with no trace pays for one test and no more.
    #[inline(never)]
    fn make_record(&mut self, make: impl FnOnce(&Self, Show) -> Option<Record>) {
        if let Some(record) = make(self, self.show()) {
            self.add_record(record);
        }
    }

    fn add_record(&mut self, mut record: Record) {
        (record.time, record.stamp) = (self.world.now(), self.world.stamp());
        if let Some(text) = &mut record.text {
            // Indentation shows a line's event only while no other event's line has come between.
            let above = record
                .depth
                .checked_sub(1)
                .and_then(|depth| self.state.outline.get(depth))
                .copied()
                .flatten();
            if let Some(parent) = record.inside.filter(|parent| above != Some(*parent)) {
                *text += &format!("  [in {}]", self.show().occurrence(OccurrenceId(parent)));
            }
            self.state.outline.resize(record.depth, None);
            self.state.outline.push(record.heads);
        }
        self.state.memory.growth += record.bytes() / BYTES_A_UNIT;
        if let Some(records) = &mut self.records {
            records.push(record);
        }
    }

    /// Puts a record under the occurrence that is its author.
    pub(crate) fn under(&self, id: Option<OccurrenceId>, record: Record) -> Record {
        let depth = id
            .and_then(|id| self.state.lives.get(self.state.live_of[id]))
            .map_or(0, |live| live.depth + 1);
        let rule = match self.state.speaker.filter(|_| id.is_none()) {
            Some(Source::Rule(rule)) => format!("  [by cause {}]", self.program.rules[rule].name),
            Some(Source::Breach(norm)) => format!("  [by norm {}]", self.program.norms[norm].name),
            _ => String::new(),
        };
        let (text, inside) = (record.text.clone().map(|text| text + &rule), id.map(|id| id.0));
        Record { depth, text, inside, ..record }.with("by", inside)
    }

    fn causes(&self, cause: Cause) -> Vec<u32> {
        self.world.direct_causes(cause).into_iter().map(|id| id.0).collect()
    }

    fn stage(&self, key: LiveKey, kind: &'static str, words: &str) -> Record {
        let (live, show) = (&self.state.lives[key], self.show());
        let (occurrence, event) = (&self.world.occurrences()[live.id], self.event_of(key));
        let roles = event
            .roles
            .iter()
            .zip(&occurrence.roles)
            .map(|(role, value)| (role.name.clone(), json(show, value, role.ty)));
        Record {
            depth: live.depth,
            heads: Some(live.id.0),
            inside: occurrence.parent.map(|parent| parent.0),
            ..Record::new(kind, format!("{} {words}", show.occurrence(live.id)))
        }
        .with("id", live.id.0)
        .with("event", event.name.as_str())
        .with("roles", roles.collect::<Map<_, _>>())
        .with("parent", occurrence.parent.map(|parent| parent.0))
        .with("causes", self.causes(occurrence.cause))
    }

    /// Most requests begin at once, so only an appointment has a line of text.
    pub(crate) fn trace_request(&mut self, key: LiveKey, due: Option<Time>) {
        self.record(|exec, _| {
            let record = exec.stage(
                key,
                "request",
                &format!("is set for {}", write_duration(due.unwrap_or(0))),
            );
            let levels = exec.state.lives[key].priority.levels();
            let mut record = record.with("priority", levels[0]);
            if levels.len() > 1 {
                record = record.with("priorities", levels);
            }
            Some(if let Some(due) = due {
                record.with("due", due)
            } else {
                Record { text: None, ..record }
            })
        });
    }

    pub(crate) fn trace_stage(
        &mut self,
        key: LiveKey,
        kind: &'static str,
        reason: Option<&Reason>,
    ) {
        self.record(|exec, show| {
            let verb = match kind {
                "begin" => return Some(exec.beginning(key)),
                "wait" => "waits",
                "suspend" => "is suspended",
                "resume" => "resumes",
                "done" => "is done",
                "withdraw" => "is withdrawn",
                _ => "fails",
            };
            let Some(reason) = reason.map(|reason| reason.words(show, exec.state)) else {
                return Some(exec.stage(key, kind, verb));
            };
            Some(exec.stage(key, kind, &format!("{verb}: {reason}")).with("reason", reason))
        });
    }

    fn beginning(&self, key: LiveKey) -> Record {
        let (event, mut roles, show) = (self.event_of(key), self.roles(key), self.show());
        let others = event.roles.iter().zip(&roles).filter(|(role, _)| !role.is_parameter);
        let others: Vec<String> = others
            .map(|(role, value)| format!("{}: {}", role.name, show.role(value, role.ty)))
            .collect();
        let cast =
            if others.is_empty() { String::new() } else { format!(", with {}", others.join(", ")) };
        let record = self.stage(key, "begin", &format!("begins{cast}"));
        let Some(narration) = &event.narration else { return record };
        // A run goes the same way whether or not it is traced, so a fault here is shown and not raised.
        let line = match self.reality(&mut roles).value(narration) {
            Ok(line) => show.translated(&line, Type::Text, self.world.stamp()),
            Err(error) => {
                format!("({}: {})", self.program.sources.address(error.span), error.message)
            }
        };
        Record { story: Some(line.clone()), ..record }.with("narration", line)
    }

    pub(crate) fn trace_casting(&mut self, key: LiveKey, changed: Mask) {
        self.record(|exec, show| {
            let (roles, now) = (&exec.event_of(key).roles, exec.roles(key));
            let all = roles.iter().zip(&now).enumerate();
            let words: Vec<String> = all
                .filter(|(position, _)| changed & 1 << position != 0)
                .map(|(_, (role, value))| format!("{}: {}", role.name, show.role(value, role.ty)))
                .collect();
            let record = exec.stage(key, "cast", &format!("is cast with {}", words.join(", ")));
            // The line of a beginning names the cast anyway.
            let is_beginning =
                exec.state.lives[key].is_due && exec.state.lives[key].thread.is_none();
            Some(Record { text: record.text.clone().filter(|_| !is_beginning), ..record })
        });
    }

    pub(crate) fn trace_departure(&mut self, key: LiveKey, entity: EntityId, reason: &Reason) {
        self.note_departure(key, entity, reason);
        self.record(|exec, show| {
            let (name, reason) = (show.entity(entity), reason.words(show, exec.state));
            Some(
                exec.stage(key, "leave", &format!("loses {name}: {reason}"))
                    .with("entity", name)
                    .with("reason", reason),
            )
        });
    }

    pub(crate) fn trace_witness(&mut self, key: LiveKey, agent: EntityId) {
        self.record(|exec, show| {
            let (id, name) = (exec.state.lives[key].id, show.entity(agent));
            let record =
                Record::new("witness", format!("{name} witnesses {}", show.occurrence(id)));
            Some(record.with("agent", name).with("id", id.0))
        });
    }

    pub(crate) fn trace_action(
        &mut self,
        key: ThreadKey,
        activity: &Activity,
        length: Option<Time>,
    ) {
        self.record(|exec, show| {
            let (action, agent) =
                (&exec.program.actions[activity.action], show.entity(activity.agent()));
            let args = || activity.frame[1..].iter().zip(&action.params);
            let written: Vec<String> = args().map(|(arg, ty)| show.brief(arg, *ty)).collect();
            let extent = match exec.state.threads[key].source {
                Source::Return(..) => " again, to get back".to_owned(),
                _ => match (length, activity.until) {
                    (Some(length), _) => format!(" for {}", write_duration(length)),
                    (_, Some(until)) => {
                        let mut frame = exec.state.threads[key].frame.clone();
                        format!(
                            " until {}",
                            exec.reality(&mut frame).print(&exec.program.conditions[until].expr)
                        )
                    }
                    _ => String::new(),
                },
            };
            let record = Record::new(
                "action",
                format!("{agent}.{}({}){extent}", action.name, written.join(", ")),
            );
            let args: Vec<Json> = args().map(|(arg, ty)| json(show, arg, *ty)).collect();
            Some(
                exec.under(exec.author(key).occurrence(), record)
                    .with("agent", agent)
                    .with("action", action.name.as_str())
                    .with("args", args),
            )
        });
    }

    /// A block has failed or run out of time, and no event has failed with it.
    pub(crate) fn trace_setback(&mut self, key: ThreadKey, verb: &str, reason: &Reason) {
        self.note_setback(key, reason);
        self.record(|exec, show| {
            let (thread, reason) = (&exec.state.threads[key], reason.words(show, exec.state));
            let name = match thread.source {
                Source::Body(owner) | Source::Task(owner, _) | Source::Return(owner) => {
                    show.occurrence(exec.state.lives.get(owner)?.id)
                }
                Source::Rule(rule) => format!(
                    "cause {}",
                    binding(
                        show,
                        &exec.program.rules[rule].name,
                        &exec.program.rules[rule].binder,
                        &thread.frame
                    )
                    .0
                ),
                Source::Breach(norm) => {
                    format!("the `otherwise` of {}", exec.program.norms[norm].name)
                }
                Source::Outside(span) => format!("`{}`", exec.program.sources.quote(span)),
            };
            Some(
                exec.under(
                    exec.author(key).occurrence(),
                    Record::new("setback", format!("{name} {verb}: {reason}")),
                )
                .with("reason", reason),
            )
        });
    }

    fn change_record(&self, fact: FactId, value: &Value, prefix: &str, author: Author) -> Record {
        let (show, table) = (self.show(), &self.program.tables[self.world.facts()[fact].table]);
        let args: Vec<Json> = self
            .world
            .facts()
            .args(fact)
            .zip(&table.keys)
            .map(|(arg, ty)| json(show, &arg, *ty))
            .collect();
        self.under(
            author.occurrence(),
            Record::new("change", format!("set {prefix}{}", show.statement(fact, value))),
        )
        .with("fact", table.name.as_str())
        .with("args", args)
        .with("value", json(show, value, table.value))
    }

    pub(crate) fn trace_change(&mut self, fact: FactId, value: &Value, author: Author) {
        self.record(|exec, _| {
            (exec.world.present_value(fact) != value)
                .then(|| exec.change_record(fact, value, "", author))
        });
    }

    pub(crate) fn trace_move(
        &mut self,
        entity: EntityId,
        whereabouts: Whereabouts,
        author: Author,
    ) {
        let fact = self.world.intern_fact(TableId::POS, &[entity.into()]);
        self.record(|exec, _| Some(exec.change_record(fact?, &whereabouts.value(), "", author)));
    }

    pub(crate) fn trace_belief(&mut self, mind: Mind, fact: FactId, value: &Value, author: Author) {
        self.record(|exec, show| {
            let believers: Vec<String> =
                mind.via.into_iter().chain([mind.agent]).map(|agent| show.entity(agent)).collect();
            let record = exec.change_record(
                fact,
                value,
                &(believers.join(" believes ") + " believes "),
                author,
            );
            Some(Record { kind: "belief", ..record }.with("believers", believers))
        });
    }

    pub(crate) fn trace_entity(
        &mut self,
        kind: &'static str,
        verb: &str,
        entity: EntityId,
        author: Author,
    ) {
        self.record(|exec, show| {
            let (name, ty) =
                (show.entity(entity), &exec.program.types[exec.world.entities()[entity].ty].name);
            Some(
                exec.under(author.occurrence(), Record::new(kind, format!("{name} {verb}")))
                    .with("entity", name)
                    .with("type", ty.as_str()),
            )
        });
    }

    /// `change` is `joins` or `leaves`.
    pub(crate) fn trace_line(
        &mut self,
        parties: [EntityId; 2],
        change: &str,
        length: u32,
        author: Author,
    ) {
        self.record(|exec, show| {
            let [agent, desk] = parties.map(|entity| show.entity(entity));
            let record = Record::new("line", format!("{agent} {change} the line at {desk}"));
            let record =
                exec.under(author.occurrence(), record).with("agent", agent).with("desk", desk);
            Some(record.with("change", change).with("length", length))
        });
    }

    pub(crate) fn trace_speech(&mut self, agent: EntityId, words: &str, author: Author) {
        self.record(|exec, show| {
            let speaker = show.name(agent, exec.world.stamp());
            let story = Some(exec.program.translation.stock(Stock::Speech, &[&speaker, words]));
            let record = Record {
                story,
                speaker: Some(agent),
                ..Record::new("say", format!("{} says {}", show.entity(agent), write_text(words)))
            };
            Some(
                exec.under(author.occurrence(), record)
                    .with("agent", show.entity(agent))
                    .with("text", words),
            )
        });
    }

    pub(crate) fn trace_telling(
        &mut self,
        agents: [EntityId; 2],
        news: impl FnOnce(Show) -> String,
        author: Author,
    ) {
        self.record(|exec, show| {
            let ([teller, listener], news) = (agents.map(|agent| show.entity(agent)), news(show));
            let record = exec.under(
                author.occurrence(),
                Record::new("tell", format!("{teller} tells {listener} {news}")),
            );
            Some(record.with("agent", teller).with("listener", listener).with("news", news))
        });
    }

    pub(crate) fn trace_measure(&mut self, id: MeasureId, value: &Value, author: Author) {
        self.record(|exec, show| {
            let measure = &exec.program.measures[id];
            let record = Record::new(
                "record",
                format!("record {} = {}", measure.name, show.brief(value, measure.ty)),
            );
            Some(
                exec.under(author.occurrence(), record)
                    .with("name", measure.name.as_str())
                    .with("value", json(show, value, measure.ty)),
            )
        });
    }

    pub(crate) fn trace_firing(&mut self, rule: &Rule, frame: &[Value], cause: Cause) {
        self.record(|exec, show| {
            let (call, variables) = binding(show, &rule.name, &rule.binder, frame);
            let record = Record::new("cause", format!("cause {call} fires"))
                .with("name", rule.name.as_str());
            Some(record.with("variables", variables).with("causes", exec.causes(cause)))
        });
    }

    pub(crate) fn trace_norm(
        &mut self,
        kind: &'static str,
        id: NormId,
        frame: &[Value],
        limit: Option<Time>,
        cause: Cause,
    ) {
        self.record(|exec, show| {
            let norm = &exec.program.norms[id];
            let (call, variables) = binding(show, &norm.name, &norm.variables, frame);
            let agent = norm.duty.as_ref().map_or(String::new(), |duty| {
                show.role(&frame[duty.agent.0 as usize], Type::AGENT)
            });
            let words = match (kind, limit) {
                ("oblige", Some(limit)) => {
                    format!("obliges {agent}, within {}", write_duration(limit))
                }
                ("oblige", None) => format!("obliges {agent}"),
                ("fulfil", _) => "is fulfilled".to_owned(),
                _ => "is breached".to_owned(),
            };
            let record =
                Record::new(kind, format!("norm {call} {words}")).with("name", norm.name.as_str());
            Some(record.with("variables", variables).with("causes", exec.causes(cause)))
        });
    }

    pub(crate) fn trace_door(&mut self, wall: WallId, is_present: bool, span: Span) {
        self.record(|exec, _| {
            let text = format!(
                "`{}` {}",
                exec.program.sources.quote(span),
                if is_present { "comes" } else { "goes" }
            );
            Some(Record::new("wall", text).with("wall", wall.0).with("present", is_present))
        });
    }
}

/// A rule with the values of its variables, as text and as JSON.
fn binding(
    show: Show,
    name: &str,
    binder: &Binder,
    frame: &[Value],
) -> (String, Map<String, Json>) {
    let variables = || binder.variables.iter().zip(frame);
    let args: Vec<String> =
        variables().map(|(variable, value)| show.role(value, variable.domain.ty())).collect();
    let object = variables()
        .map(|(variable, value)| (variable.name.clone(), json(show, value, variable.domain.ty())));
    (format!("{name}({})", args.join(", ")), object.collect())
}

/// Durations are in milliseconds, and other quantities in metres, seconds and degrees.
pub(crate) fn json(show: Show, value: &Value, ty: Type) -> Json {
    match (value, ty) {
        (Value::None, _) => Json::Null,
        (Value::Bool(truth), _) => (*truth).into(),
        (Value::Int(_), Type::Enum(_)) | (Value::Entity(_) | Value::Area(_), _) => {
            show.value(value, ty).into()
        }
        (Value::Int(whole), _) => (*whole).into(),
        (Value::Number(real), _) => (*real).into(),
        (Value::Text(text), _) => text.to_string().into(),
        (Value::Point(point), _) => vec![point.x, point.y].into(),
        (Value::List(items), _) => {
            items.iter().map(|item| json(show, item, Type::ENTITY)).collect()
        }
    }
}

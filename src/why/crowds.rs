//! Who is ahead in a line, who stands in a walker's way, and who has borrowed an event's cast.

use super::view::View;
use super::{Asking, Finding, Inquiry, MOST_SHOWN};
use crate::engine::core::threads::ThreadKey;
use crate::engine::model::live::Live;
use crate::engine::systems::lines::{Patience, Stage, Turn};
use crate::ir::{Expr, Op, TableId, Type, write_duration};
use crate::source::listed;
use crate::world::{EntityId, OccurrenceId, Stamp, Status, Target};

/// Those whose bodies are this many metres from a walker's, or nearer, are in its way.
const ELBOW_ROOM: f64 = 0.75;

impl Inquiry<'_> {
    /// How a `queue` step stands.
    pub(super) fn turn(&mut self, key: ThreadKey, turn: &Turn) -> Finding {
        let (show, state) = (self.show(), self.state);
        let [agent, desk] = [turn.agent, turn.desk].map(|it| show.entity(it));
        let script = state.threads[key].script.map(|it| &self.program.scripts[it].instructions);
        let is_it = |op: &Op| matches!(op, Op::Queue { join, .. } if *join == turn.join);
        let step = script.into_iter().flatten().rfind(|it| is_it(&it.op));
        let place = step.map_or(String::new(), |it| format!(" {}", self.place(it.span)));
        let members = state.lines.get(&turn.desk).into_iter().flat_map(|line| &line.members);
        let ahead: Vec<ThreadKey> = members.copied().take_while(|it| *it != key).collect();
        let line = format!("the line at {desk}{place}");
        let behind = match &ahead[..] {
            [] => String::new(),
            _ => format!(", behind {}", self.names_in_line(&ahead)),
        };
        let text = match turn.stage {
            Stage::Served => return Finding::plain(format!("{agent} has the head of {line}")),
            Stage::Out => return Finding::plain(format!("{agent} has lost its place in {line}")),
            Stage::Coming => format!("{agent} is walking to the end of {line}{behind}"),
            Stage::Waiting if ahead.is_empty() => format!("{agent} is moving up {line}"),
            Stage::Waiting => format!("{agent} waits in {line}{behind}"),
        };
        self.find(text, |it| {
            let mut findings = it.jostling(turn.agent);
            findings.extend(turn.patience.map(|patience| it.time_left(&agent, patience)));
            findings.extend(ahead.first().and_then(|&head| it.head_of_line(head)));
            findings
        })
    }

    /// How much longer an agent will stand in a line.
    fn time_left(&self, agent: &str, patience: Patience) -> Finding {
        Finding::plain(match patience.running {
            Some((since, _)) => {
                let left = patience.left - (self.world.now() - since);
                format!("{agent} will wait {} more, and then give up", write_duration(left))
            }
            None => format!("{agent} will wait {} once in the line", write_duration(patience.left)),
        })
    }

    /// Who is in a line, and the last to join it or leave.
    pub(super) fn line_length(&mut self, view: &View, desk: &Expr) -> Vec<Finding> {
        let Some(desk) = self.value(view, desk).and_then(|it| it.entity()) else {
            return self.parts(view, desk);
        };
        let (length, mut findings) = (self.world.lines().at(desk, view.at), Vec::new());
        let line = self.state.lines.get(&desk).filter(|_| view.at == self.world.stamp());
        let members: Vec<ThreadKey> = line.iter().flat_map(|it| &it.members).copied().collect();
        if !members.is_empty() {
            findings.push(Finding::plain(format!("the line is {}", self.names_in_line(&members))));
        }
        findings.push(match length.since {
            Stamp::ORIGIN => Finding::plain("nobody has stood in that line"),
            since => {
                let text = format!("it came to {} at {}", length.count, super::time(since));
                self.find(text, |it| it.through(length.cause))
            }
        });
        let watcher = view.mind.map(|mind| mind.agent);
        let blind = watcher.filter(|&it| !self.world.sees(it, Target::Entity(desk), view.at));
        findings.extend(blind.map(|it| self.unseen_between(it, desk, length.since, view.at)));
        findings
    }

    fn names_in_line(&self, members: &[ThreadKey]) -> String {
        let turns = members.iter().filter_map(|&key| self.state.threads[key].turn.as_ref());
        let mut names: Vec<String> =
            turns.take(MOST_SHOWN).map(|turn| self.show().entity(turn.agent)).collect();
        let rest = members.len() - names.len();
        names.extend((rest > 0).then(|| format!("{rest} more")));
        listed(&names, "and")
    }

    fn head_of_line(&mut self, head: ThreadKey) -> Option<Finding> {
        let owner = self.state.lives.get(self.state.threads[head].owner()?)?;
        let (id, asking) = (owner.id, self.asking);
        let predicate = format!("began at {}", super::time(self.world.occurrences()[id].begun));
        Some(self.telling(id, "the head is there for", ("standing", predicate), |it| {
            // A summary has a line for that event anyway.
            if asking == Asking::Briefly { Vec::new() } else { it.obstacles(id) }
        }))
    }

    /// Says so if a walker has had to leave its way for others.
    pub(super) fn jostling(&mut self, walker: EntityId) -> Vec<Finding> {
        if self.world.crowd().outlook(walker.0) != Some(crate::space::Outlook::Steered) {
            return Vec::new();
        }
        let near = self.bystanders(walker, self.world.stamp());
        let names: Vec<String> = near.iter().map(|&it| self.show().entity(it)).collect();
        let others = if names.is_empty() { "others".to_owned() } else { listed(&names, "and") };
        vec![Finding::plain(format!("{} is steering round {others}", self.show().entity(walker)))]
    }

    /// Each of those who kept a walker from getting through, with what it was doing there.
    pub(super) fn jam(&mut self, walker: EntityId, at: Stamp) -> Vec<Finding> {
        let (view, log) = (View::of(&[], None, at), self.world.occurrences());
        let mut findings = Vec::new();
        for other in self.bystanders(walker, at) {
            let mut finding = self.position(&view, other);
            let is_its_own = |id: &OccurrenceId| {
                log.status_at(*id, at).is_some_and(|it| it.0 == Status::Running)
                    && log.has_part(*id, other, at)
            };
            if let Some(id) = log.entries().map(|(id, _)| id).filter(is_its_own).last() {
                finding.text += &format!(", in {}", self.show().occurrence(id));
            }
            findings.push(finding);
        }
        findings
    }

    /// The few agents that are nearest to a walker's body, if they are close.
    fn bystanders(&self, walker: EntityId, at: Stamp) -> Vec<EntityId> {
        let point = |agent| self.world.locate(agent, at).whereabouts.point();
        let radius = |agent| self.world.measure(agent, TableId::RADIUS, at);
        let Some(here) = point(walker) else { return Vec::new() };
        let others = self.domain(Type::AGENT, at).filter_map(|it| it.entity());
        let solid = others.filter(|&other| other != walker && radius(other) > 0.0);
        let gap = |other| Some(here.distance(point(other)?) - radius(walker) - radius(other));
        let mut near: Vec<(f64, EntityId)> =
            solid.filter_map(|other| Some((gap(other)?, other))).collect();
        near.retain(|(gap, _)| *gap <= ELBOW_ROOM);
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().take(MOST_SHOWN).map(|(_, other)| other).collect()
    }

    /// The agents of a running event that are at work in other events meanwhile.
    pub(super) fn loans(&self, live: &Live) -> Vec<Finding> {
        let (show, state) = (self.show(), self.state);
        let cast = self.world.occurrences()[live.id].roles.iter().flat_map(|it| it.entities());
        let loan = |agent: EntityId| {
            let holders = state.holds[agent].holders.iter().map(|key| &state.lives[*key]);
            let mut holders = holders.clone().any(|it| it.id == live.id).then_some(holders)?;
            let borrower = holders.rfind(|it| it.family != live.family && !it.lends(agent))?;
            let (agent, borrower) = (show.entity(agent), show.occurrence(borrower.id));
            Some(Finding::plain(format!("meanwhile it lends {agent}, who is in {borrower}")))
        };
        cast.filter(|&agent| live.lends(agent)).filter_map(loan).take(MOST_SHOWN).collect()
    }

    /// The event, the holder or one above it, that had an agent before `own` borrowed it.
    pub(super) fn lender(
        &self,
        own: OccurrenceId,
        agent: EntityId,
        holder: OccurrenceId,
    ) -> Option<OccurrenceId> {
        let (log, begun) = (self.world.occurrences(), self.world.occurrences()[own].begun);
        let had_it = |id: &OccurrenceId| {
            log.status_at(*id, begun).is_some_and(|it| it.0 == Status::Running)
                && log.has_part(*id, agent, begun)
                && log.lineage(own).all(|above| above != *id)
        };
        log.lineage(holder).find(had_it).filter(|_| begun != Stamp::NEVER)
    }
}

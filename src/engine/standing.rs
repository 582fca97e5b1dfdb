//! How an occurrence stands, in words, for summaries and questions.

use super::Run;
use super::core::threads::{ThreadKey, Wait};
use super::model::live::LiveKey;
use super::model::rank::Rank;
use super::systems::lines::{Stage, Turn};
use crate::ir::{Program, write_duration};
use crate::world::{EntityId, Eval, OccurrenceId, Status};

impl Run {
    /// An occurrence with how it stands, and why.
    pub fn describe(&self, program: &Program, id: OccurrenceId) -> String {
        format!("{} {}", self.show(program).occurrence(id), self.standing(program, id))
    }

    pub(crate) fn standing(&self, program: &Program, id: OccurrenceId) -> String {
        let (show, occurrence) = (self.show(program), &self.world.occurrences()[id]);
        let (key, reason) = (self.state.live_of[id], self.state.reason_of(id));
        let at = occurrence.ended.min(self.world.stamp());
        let why = reason.map_or(String::new(), |reason| {
            format!(": {}", self.state.wording(show).at(reason, at))
        });
        match occurrence.status {
            Status::Waiting => format!("is waiting{why}"),
            Status::Suspended => format!("is suspended{why}"),
            Status::Running => format!(
                "is running; it began at {}{}",
                write_duration(occurrence.begun.time()),
                self.doing(program, key)
            ),
            Status::Done => format!("was done at {}", write_duration(occurrence.ended.time())),
            Status::Withdrawn => {
                format!("was withdrawn at {}{why}", write_duration(occurrence.ended.time()))
            }
            Status::Failed => format!("failed at {}{why}", write_duration(occurrence.ended.time())),
        }
    }

    /// What a running occurrence is waiting for, if that is a condition.
    fn doing(&self, program: &Program, key: LiveKey) -> String {
        let live = &self.state.lives[key];
        let mut threads: Vec<_> = live
            .thread
            .into_iter()
            .chain(live.extras().marking.iter().flat_map(|it| it.tasks.iter().copied()))
            .collect();
        while let Some(key) = threads.pop() {
            let Some(thread) = self.state.threads.get(key) else { continue };
            if let Some(turn) = thread.turn.as_ref().filter(|turn| turn.stage != Stage::Served) {
                return format!(", and {}", self.place_of(program, key, turn));
            }
            let until = match &thread.wait {
                Wait::Until(condition) => Some(*condition),
                Wait::Acting(activity) => activity.until,
                Wait::Choosing(player) => {
                    return format!(
                        ", and waits for {} to choose",
                        self.show(program).entity(*player)
                    );
                }
                _ => None,
            };
            if let Some(condition) = until {
                let mut frame = thread.frame.clone();
                return format!(
                    ", and goes on until `{}`",
                    Eval::new(program, &self.world, &mut frame)
                        .print(&program.conditions[condition].expr)
                );
            }
            threads.extend(&thread.children);
        }
        let mut roles = self.world.occurrences()[live.id].roles.iter().cloned().collect();
        let net = live.extras().marking.as_ref().zip(program.events[live.event].net.as_ref());
        net.map_or(String::new(), |(marking, net)| {
            marking.words(net, &Eval::new(program, &self.world, &mut roles))
        })
    }

    fn place_of(&self, program: &Program, key: ThreadKey, turn: &Turn) -> String {
        let [agent, desk] = [turn.agent, turn.desk].map(|entity| self.show(program).entity(entity));
        let line = self.state.lines.get(&turn.desk);
        match line.and_then(|line| line.members.iter().position(|member| *member == key)) {
            Some(ahead) => format!("{agent} is number {} in the line at {desk}", ahead + 1),
            None => format!("{agent} is on the way to the line at {desk}"),
        }
    }

    /// Every occurrence that has not ended, in the order of their requests.
    pub fn live_occurrences(&self) -> Vec<OccurrenceId> {
        let mut all: Vec<OccurrenceId> = self.state.lives.values().map(|live| live.id).collect();
        all.sort_unstable();
        all
    }

    /// The occurrences that an agent has a part in, by rank, each with its priority and how deep it is.
    pub fn queue_of(&self, agent: EntityId) -> Vec<(OccurrenceId, String, usize)> {
        let (log, lives) = (self.world.occurrences(), &self.state.lives);
        let queue = self.state.holds[agent].queue.iter().filter_map(|key| lives.get(*key));
        let mut queue: Vec<_> =
            queue.filter(|live| log.has_part(live.id, agent, self.world.stamp())).collect();
        let is_idle =
            |id| log.lineage(id).last().is_some_and(|top| log[top].status != Status::Running);
        queue.sort_by_key(|live| {
            Rank::new(live.priority.clone(), is_idle(live.id), live.family, live.id)
        });
        queue.dedup_by_key(|live| live.id);
        queue.iter().map(|live| (live.id, live.priority.words(), live.depth)).collect()
    }
}

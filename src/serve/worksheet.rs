//! Each question that a game has put to its players, with the answer and its mark.
//!
//! A checkpoint has it, so the names of the fields here are part of a game's file.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::game::Seat;
use super::topic::Topic;
use crate::api::Run;
use crate::engine::model::thread::Thread;
use crate::ir::Time;
use crate::trace::{Choice, Kind, Record};
use crate::world::{EntityId, OccurrenceId, Show, Value};

/// A `record` of this name marks an answer.
const MARK: &str = "correct";
const MOST_ENTRIES: usize = 100_000;
/// A mark is for one of so many of the last answers.
const MARKABLE: usize = 1_000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Worksheet {
    /// Whether it goes back to time 0. A checkpoint that has no worksheet gives one that does not.
    pub is_whole: bool,
    /// In the order in which they were closed.
    pub closed: Vec<Entry>,
    /// How many more have been closed, past the limit.
    pub left_out: usize,
    pub open: Vec<Entry>,
    /// When a block last failed or ran out of time, and in which occurrence, unless an answer has come since.
    #[serde(skip)]
    setback: Option<(Time, u32)>,
}

/// One asking of a question, or an offer that was taken.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    /// The label of its seat.
    pub player: String,
    /// An offer has none.
    pub topic: Option<Topic>,
    /// The last line that the player was told before it, if there was one since their last answer.
    pub prompt: Option<String>,
    pub asked: Time,
    /// When it was answered or withdrawn.
    pub closed: Time,
    pub answer: Option<String>,
    pub is_correct: Option<bool>,
    /// The occurrence that asked, its parent, and so on.
    lineage: Vec<u32>,
    /// Only an open one has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<String>,
}

impl Entry {
    pub fn is_wrong(&self) -> bool {
        self.is_correct == Some(false)
    }

    /// What to call its question.
    pub fn question(&self) -> &str {
        self.prompt.as_deref().or(self.topic.as_ref().map(|it| it.name.as_str())).unwrap_or("")
    }

    /// How long its answer took. Nobody was waiting for an offer.
    pub fn time_taken(&self) -> Option<Time> {
        (self.topic.is_some() && self.answer.is_some()).then(|| self.closed - self.asked)
    }

    fn is_asked_by(&self, player: &str, occurrence: Option<OccurrenceId>) -> bool {
        self.player == player && self.lineage.first().copied() == occurrence.map(|id| id.0)
    }
}

impl Worksheet {
    pub fn new() -> Worksheet {
        Worksheet { is_whole: true, ..Worksheet::default() }
    }

    /// The run has played out the record's instant, and the seats' stories have the records before it.
    pub fn note(&mut self, run: &Run, record: &Record, seats: &IndexMap<String, Seat>) {
        let show = run.core.show(&run.compiled.program);
        match &record.kind {
            Kind::Ask { agent, options, .. } => self.ask(run, record, (*agent, options), seats),
            Kind::Choice(Choice::Player { agent, label, .. }) => {
                self.setback = None;
                let entry = self.answered(show, record, *agent, label);
                self.close(entry, record.time());
            }
            Kind::Measurement { measure, key, value: Value::Bool(is_correct) }
                if show.program.measures[*measure].name == MARK =>
            {
                self.mark(show, record, *is_correct, key.as_deref());
            }
            Kind::Setback(_) => self.setback = record.place.inside.map(|id| (record.time(), id.0)),
            _ => {}
        }
    }

    /// Closes each question that no longer waits, as when its time has run out.
    pub fn close_withdrawn(&mut self, run: &Run) {
        if self.open.is_empty() || run.error().is_some() {
            return;
        }
        let show = run.core.show(&run.compiled.program);
        let asker = |(player, thread)| (show.entity(player), asker(run, thread).map(|id| id.0));
        let waiting: FxHashSet<_> = run.core.asking_threads().map(asker).collect();
        self.withdraw(run.core.now(), |entry| {
            !waiting.contains(&(entry.player.clone(), entry.lineage.first().copied()))
        });
    }

    fn ask(
        &mut self,
        run: &Run,
        record: &Record,
        (agent, options): (EntityId, &[String]),
        seats: &IndexMap<String, Seat>,
    ) {
        let (show, inside) = (run.core.show(&run.compiled.program), record.place.inside);
        let player = show.entity(agent);
        let threads = run
            .core
            .asking_threads()
            .filter(|&(asked, thread)| asked == agent && asker(run, thread) == inside);
        let topics = threads.map(|(_, thread)| {
            let event = thread.owner().map(|owner| run.core.state.lives()[owner].event);
            Topic::of(show, thread, event.map(|event| &show.program.events[event]), agent)
        });
        let position_of = |open: &[Entry], topic: &Topic| {
            let is_same =
                |it: &Entry| it.is_asked_by(&player, inside) && it.topic.as_ref() == Some(topic);
            open.iter().position(is_same)
        };
        // Branches may ask at once. With no topic, the question was withdrawn before anybody could see it.
        let topics: Vec<Topic> = topics.collect();
        let fresh = topics.iter().find(|topic| position_of(&self.open, topic).is_none());
        let Some(topic) = fresh.or(topics.last()).cloned() else { return };
        self.withdraw(record.time(), |entry| {
            let is_replaced = |own: &Topic| *own == topic || !topics.contains(own);
            entry.is_asked_by(&player, inside) && entry.topic.as_ref().is_some_and(is_replaced)
        });
        let last = self.closed.iter().rev().take(MARKABLE).find(|it| it.player == player);
        let since = last.map_or(0, |last| last.closed);
        let told = seats.get(&player).and_then(|seat| seat.story.last_told(since));
        let repeated = last.filter(|last| last.topic.as_ref() == Some(&topic));
        self.open.push(Entry {
            prompt: told.map(str::to_owned).or_else(|| repeated?.prompt.clone()),
            player,
            topic: Some(topic),
            asked: record.time(),
            lineage: lineage(show, record),
            options: options.to_vec(),
            ..Entry::default()
        });
    }

    /// The entry of an answer: that of its open question, or a new one for an offer.
    fn answered(&mut self, show: Show, record: &Record, agent: EntityId, label: &str) -> Entry {
        let (player, inside) = (show.entity(agent), record.place.inside);
        let is_own = |entry: &Entry| entry.is_asked_by(&player, inside);
        let has_label = |entry: &Entry| entry.options.iter().any(|option| option == label);
        // A choice's labels may have changed while it waited. An offer is inside no occurrence.
        let position = (self.open.iter().position(|it| is_own(it) && has_label(it)))
            .or_else(|| self.open.iter().position(|it| is_own(it) && inside.is_some()));
        let entry = match position {
            Some(position) => self.open.remove(position),
            None => Entry { player, asked: record.time(), ..Entry::default() },
        };
        Entry { answer: Some(label.to_owned()), ..entry }
    }

    fn withdraw(&mut self, time: Time, is_withdrawn: impl Fn(&Entry) -> bool) {
        for entry in self.open.extract_if(.., |entry| is_withdrawn(entry)).collect::<Vec<_>>() {
            self.close(entry, time);
        }
    }

    fn close(&mut self, entry: Entry, closed: Time) {
        if self.closed.len() < MOST_ENTRIES {
            self.closed.push(Entry { closed, options: Vec::new(), ..entry });
        } else {
            self.left_out += 1;
        }
    }

    /// Marks the last answer in the nearest event that has had one, or else the last of all.
    fn mark(&mut self, show: Show, record: &Record, is_correct: bool, name: Option<&str>) {
        // The steps after `within` may mark a question whose time has just run out.
        if let Some((time, id)) = self.setback.take().filter(|(time, _)| *time == record.time()) {
            self.withdraw(time, |entry| entry.lineage.contains(&id));
        }
        let lineage = lineage(show, record);
        let first = self.closed.len().saturating_sub(MARKABLE);
        let recent = &mut self.closed[first..];
        let last_within = |id| recent.iter().rposition(|entry| entry.lineage.contains(id));
        let position = lineage.iter().find_map(last_within).or(recent.len().checked_sub(1));
        if let Some(position) = position.filter(|_| self.left_out == 0) {
            recent[position].is_correct = Some(is_correct);
            if let Some(name) = name {
                recent[position].topic = Some(Topic::named(name));
            }
        }
    }
}

/// The occurrence that the records of a thread's steps are inside.
fn asker(run: &Run, thread: &Thread) -> Option<OccurrenceId> {
    thread.author(&run.compiled.program, run.core.state.lives()).occurrence()
}

fn lineage(show: Show, record: &Record) -> Vec<u32> {
    let all = record.place.inside.into_iter().flat_map(|id| show.world.occurrences().lineage(id));
    all.map(|id| id.0).collect()
}

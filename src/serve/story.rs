//! The speech and narration that each reader has taken in.

use std::collections::VecDeque;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::ir::{TableId, Time, Type, TypeId};
use crate::trace::{Kind, Record, Stage};
use crate::world::{EntityId, Eval, Frame, OccurrenceId, Show, Status, Viewpoint, World};

const KEPT_LINES: usize = 2_000;
/// How often players look round for events that began out of their sight.
pub(super) const LOOKING_PERIOD: Time = 1_000;

/// No entity has this id, so it reads as one that the world has forgotten.
pub(super) const FORGOTTEN: EntityId = EntityId(u32::MAX);

/// The last lines of something that only grows.
pub(super) struct Tail<T> {
    lines: VecDeque<T>,
    total: usize,
}

pub(super) struct Line {
    pub from: Time,
    pub text: String,
    /// Narration has none. The name is the one that the reader knew the speaker by.
    pub speaker: Option<(EntityId, String)>,
    /// The occurrence that it tells of, if it is narration.
    pub narrated: Option<OccurrenceId>,
}

/// What one agent has perceived or, with no agent, all that there was to perceive.
#[derive(Default)]
pub(super) struct Story {
    agent: Option<EntityId>,
    pub lines: Tail<Line>,
    /// The narrated occurrences under way that it has not noticed yet.
    unnoticed: Vec<OccurrenceId>,
}

/// A line's time, its text and its speaker's name, as a checkpoint has them.
pub(super) type StoredLine = (Time, String, Option<String>);

/// A story as a checkpoint has it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredStory {
    /// Positions in the checkpoint's list of lines.
    lines: Vec<usize>,
    unnoticed: Vec<u32>,
}

impl<T> Default for Tail<T> {
    fn default() -> Self {
        Tail { lines: VecDeque::new(), total: 0 }
    }
}

impl<T> Tail<T> {
    pub fn push(&mut self, line: T) {
        self.total += 1;
        self.lines.push_back(line);
        self.lines.drain(..self.lines.len().saturating_sub(KEPT_LINES));
    }

    /// The lines that have come since `read` was last brought up to date here.
    pub fn unread(&self, read: &mut usize) -> impl Iterator<Item = &T> + use<'_, T> {
        let count = self.total - std::mem::replace(read, self.total);
        self.lines.range(self.lines.len().saturating_sub(count)..)
    }
}

impl Story {
    pub fn of(agent: EntityId) -> Story {
        Story { agent: Some(agent), ..Story::default() }
    }

    /// For an agent that goes on from a save. It is taken to have been told of what it perceives now.
    pub fn resuming(show: Show, agent: EntityId) -> Story {
        let unnoticed = show.world.occurrences().entries().filter_map(|(id, occurrence)| {
            let has_begun = matches!(occurrence.status, Status::Running | Status::Suspended);
            (has_begun && show.program.events[occurrence.event].narration.is_some()).then_some(id)
        });
        let mut story = Story { unnoticed: unnoticed.collect(), ..Story::of(agent) };
        story.look_around(show);
        Story { lines: Tail::default(), ..story }
    }

    /// Its lines join `all`, unless they are there already.
    pub fn stored(&self, all: &mut IndexSet<StoredLine>) -> StoredStory {
        let position = |line: &Line| {
            let name = line.speaker.as_ref().map(|(_, name)| name.clone());
            all.insert_full((line.from, line.text.clone(), name)).0
        };
        StoredStory {
            lines: self.lines.unread(&mut 0).map(position).collect(),
            unnoticed: self.unnoticed.iter().map(|id| id.0).collect(),
        }
    }

    /// Its old lines keep their speakers' names, but point at no figure in the scene.
    pub fn restored(
        show: Show,
        agent: Option<EntityId>,
        stored: &StoredStory,
        all: &[StoredLine],
    ) -> Story {
        let is_live = |id: &OccurrenceId| {
            show.world.occurrences().get(*id).is_some_and(|it| it.status.is_live())
        };
        let unnoticed = stored.unnoticed.iter().copied().map(OccurrenceId).filter(is_live);
        let mut story = Story { agent, unnoticed: unnoticed.collect(), lines: Tail::default() };
        for (from, text, name) in stored.lines.iter().filter_map(|&it| all.get(it).cloned()) {
            let speaker = name.map(|name| (FORGOTTEN, name));
            story.lines.push(Line { from, text, speaker, narrated: None });
        }
        story
    }

    pub fn note(&mut self, show: Show, record: &Record) {
        let view = Viewpoint { at: record.stamp, ..Viewpoint::now(show, self.agent) };
        match &record.kind {
            Kind::Say { agent, words, .. } => self.hear(view, *agent, words, record.place.inside),
            Kind::Stage(occurrence, Stage::Begin { narration: Some(_) }) => {
                // An edit may have made it begin again.
                self.unnoticed.retain(|other| *other != occurrence.id);
                let is_noticed = self.try_to_notice(view, occurrence.id);
                self.unnoticed.extend((!is_noticed).then_some(occurrence.id));
            }
            Kind::Stage(occurrence, stage) if stage.is_end() => {
                self.unnoticed.retain(|other| *other != occurrence.id)
            }
            _ => {}
        }
    }

    /// Takes in what it has come upon since that began.
    pub fn look_around(&mut self, show: Show) {
        let (view, mut unnoticed) =
            (Viewpoint::now(show, self.agent), std::mem::take(&mut self.unnoticed));
        unnoticed.retain(|&id| {
            let is_running = show.world.occurrences()[id].status == Status::Running;
            !(is_running && self.try_to_notice(view, id))
        });
        self.unnoticed = unnoticed;
    }

    fn hear(
        &mut self,
        view: Viewpoint,
        speaker: EntityId,
        words: &str,
        occurrence: Option<OccurrenceId>,
    ) {
        if !view.notices(occurrence, Some(speaker)) {
            return;
        }
        // An event is introduced before its first words.
        if let Some(place) = self.unnoticed.iter().position(|id| Some(*id) == occurrence)
            && self.try_to_notice(view, self.unnoticed[place])
        {
            self.unnoticed.remove(place);
        }
        let (text, speaker) = (words.to_owned(), Some((speaker, view.name(speaker))));
        self.lines.push(Line { from: view.at.time(), text, speaker, narrated: None });
    }

    fn try_to_notice(&mut self, view: Viewpoint, id: OccurrenceId) -> bool {
        let roles = view.show.world.occurrences().roles_at(id, view.at);
        let lead = roles.first().and_then(|role| role.entities().next());
        let is_noticed = view.notices(Some(id), lead);
        if let Some(text) = is_noticed.then(|| narration(view, id, roles.into())).flatten() {
            self.lines.push(Line { from: view.at.time(), text, speaker: None, narrated: Some(id) });
        }
        is_noticed
    }
}

/// The first time after this one at which players look round.
pub(crate) fn next_look(time: Time) -> Time {
    (time / LOOKING_PERIOD + 1) * LOOKING_PERIOD
}

/// The agents who are marked as players.
pub(super) fn players(world: &World) -> impl Iterator<Item = EntityId> {
    world.entities().recent(TypeId::AGENT).iter().copied().filter(|&agent| {
        world.entities().is_present(agent)
            && world.attribute(agent, TableId::PLAYER, world.stamp()).is_true()
    })
}

pub(super) fn may_add_a_player(record: &Record) -> bool {
    match &record.kind {
        Kind::Change(change) => change.table == TableId::PLAYER,
        kind => matches!(kind, Kind::Spawn(_)),
    }
}

/// The trace's line reads reality, so each reader's is worked out afresh. A fault in it shows only there.
fn narration(view: Viewpoint, id: OccurrenceId, mut roles: Frame) -> Option<String> {
    let Show { program, world } = view.show;
    let text = program.events[world.occurrences()[id].event].narration.as_ref()?;
    let line = Eval::confined_to(view, &mut roles).value(text).ok()?;
    Some(view.translated(&line, Type::Text))
}

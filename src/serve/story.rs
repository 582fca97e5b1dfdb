//! The speech and narration that each reader has taken in.

use std::collections::VecDeque;

use crate::ir::{TableId, Time, Type, TypeId};
use crate::trace::{Kind, Record, Stage};
use crate::world::{EntityId, Eval, Frame, OccurrenceId, Show, Status, Viewpoint, World};

const KEPT_LINES: usize = 2_000;
/// How often players look round for events that began out of their sight.
pub(super) const LOOKING_PERIOD: Time = 1_000;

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

    pub fn note(&mut self, show: Show, record: &Record) {
        let view = Viewpoint { at: record.stamp, ..Viewpoint::now(show, self.agent) };
        match &record.kind {
            Kind::Say { agent, words, .. } => self.hear(view, *agent, words, record.place.inside),
            Kind::Stage(occurrence, Stage::Begin { narration: Some(_) }) => {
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

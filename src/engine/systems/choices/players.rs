//! What players can do: answer a choice, or take up an offer.

use std::sync::Arc;

use super::Arm;
use super::transcript::Transcript;
use crate::engine::core::requests::Request;
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::model::claim::Claim;
use crate::engine::model::rank::{Priority, Rank};
use crate::engine::model::thread::Wait;
use crate::engine::part::{Part, Size};
use crate::engine::systems::Engine;
use crate::ir::{Domain, EventId, ExprKind, Mask, TableId, Type, TypeId};
use crate::world::{
    Cause, EntityId, Eval, Frame, Outcome, Roots, Show, Value, Viewpoint, World, value_in,
};

/// How many casts of one event are looked at for one player's offers.
const MAX_OFFER_TRIES: usize = 10_000;

#[derive(Clone, Default)]
pub(crate) struct Players {
    /// Whether somebody answers. If not, choices are drawn by the seed.
    is_attended: bool,
    /// The threads that wait for an answer, oldest first. The list may include some that no longer wait.
    asked: Vec<ThreadKey>,
    /// Answers that have been given ahead of their choices.
    answers: Vec<Arc<str>>,
    /// How many choices there have been.
    questions: u64,

    transcript: Transcript,
}

/// One entry of a player's menu.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Possibility {
    pub player: EntityId,
    /// The untranslated label, by which an answer is recorded.
    pub label: Arc<str>,
    /// The label in the reader's language.
    pub shown: Arc<str>,
    deed: Deed,
}

#[derive(Clone, Debug, PartialEq)]
enum Deed {
    /// A thread's choice, and a place among its open arms.
    Arm(ThreadKey, usize),
    Start(EventId, Frame),
}

impl Possibility {
    pub fn is_offer(&self) -> bool {
        matches!(self.deed, Deed::Start(..))
    }
}

/// What a save carries of the players.
pub(crate) struct SavedPlayers<'a> {
    pub asked: &'a [ThreadKey],
    pub answers: &'a [Arc<str>],
    pub questions: u64,
    pub transcript: &'a Transcript,
}

impl Players {
    #[inline]
    pub fn has_work(&self) -> bool {
        !self.answers.is_empty()
    }

    pub fn is_attended(&self) -> bool {
        self.is_attended
    }

    pub fn set_attended(&mut self, is_attended: bool) {
        self.is_attended = is_attended;
    }

    /// Has the next choice or offer with this label taken.
    pub fn answer_ahead(&mut self, label: Arc<str>) {
        self.answers.push(label);
    }

    pub fn unused_answers(&self) -> &[Arc<str>] {
        &self.answers
    }

    pub fn questions(&self) -> u64 {
        self.questions
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn transcript_mut(&mut self) -> &mut Transcript {
        &mut self.transcript
    }

    pub fn restore_asked(&mut self, asked: Vec<ThreadKey>) {
        self.asked = asked;
    }

    pub fn restore_questions(&mut self, questions: u64) {
        self.questions = questions;
    }
}

impl Part for Players {
    type Saved<'a> = SavedPlayers<'a>;

    fn saved(&self) -> SavedPlayers<'_> {
        let Players { asked, answers, questions, transcript, is_attended: _ } = self;
        SavedPlayers { asked, answers, questions: *questions, transcript }
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    /// This part is not counted, since it grows only as fast as people answer.
    fn size(&self) -> Size {
        Size::default()
    }
}

fn possibility(engine: &Engine, player: EntityId, label: &Value, deed: Deed) -> Possibility {
    let shown = engine.show().translated(label, Type::Text, engine.world.stamp()).into();
    let label = if let Value::Text(text) = label { text.original().clone() } else { "".into() };
    Possibility { player, label, shown, deed }
}

pub(super) fn ask_player(engine: &mut Engine, key: ThreadKey, agent: EntityId, arms: &[Arm]) {
    let (players, threads) = (&mut engine.systems.players, engine.state.threads());
    players.asked.retain(|other| {
        *other != key && threads.get(*other).is_some_and(|it| matches!(it.wait, Wait::Choosing(_)))
    });
    players.asked.push(key);
    players.questions += 1;
    engine.trace().question(key, agent, arms.iter().map(|arm| &arm.label));
}

fn open_arms(engine: &Engine, key: ThreadKey) -> Outcome<Vec<Arm>> {
    super::choice_of(engine, key).map_or(Ok(Vec::new()), |choice| {
        choice.open_arms(engine.program, engine.world, &engine.state.threads()[key])
    })
}

/// The arms of every choice that waits, as they stand now, and then the offers: one player's, or all.
pub(crate) fn menu(engine: &Engine, only: Option<EntityId>) -> Outcome<Vec<Possibility>> {
    let (mut menu, is_wanted) = (Vec::new(), |player| only.is_none_or(|only| only == player));
    for &key in &engine.systems.players.asked {
        let Some(&Wait::Choosing(player)) =
            engine.state.threads().get(key).filter(|it| !it.is_paused).map(|it| &it.wait)
        else {
            continue;
        };
        if !is_wanted(player) {
            continue;
        }
        let arms = open_arms(engine, key)?.into_iter().enumerate();
        menu.extend(arms.map(|(position, arm)| {
            possibility(engine, player, &arm.label, Deed::Arm(key, position))
        }));
    }
    let (world, offered) = (&*engine.world, || {
        engine.program.events.ids().filter(|&event| engine.program.events[event].offer.is_some())
    });
    let agents =
        if offered().next().is_some() { world.entities().recent(TypeId::AGENT) } else { &[] };
    for &player in agents.iter().filter(|&&it| {
        is_wanted(it)
            && world.entities().is_present(it)
            && world.attribute(it, TableId::PLAYER, world.stamp()).is_true()
    }) {
        offered().try_for_each(|event| add_offers(engine, event, player, &mut menu))?;
    }
    Ok(menu)
}

/// One offer for each way of filling the roles that its text names. The director casts the rest.
fn add_offers(
    engine: &Engine,
    id: EventId,
    player: EntityId,
    menu: &mut Vec<Possibility>,
) -> Outcome {
    let event = &engine.program.events[id];
    let (Some(text), Type::Entity(lead)) = (&event.offer, event.roles[0].ty) else {
        return Ok(());
    };
    let mut casts = vec![Frame::from_elem(Value::None, event.roles.len())];
    casts[0][0] = player.into();
    casts.retain(|_| engine.program.is_a(engine.world.entities()[player].ty, lead));
    let mut open: Mask = 0;
    for (position, role) in event.roles.iter().enumerate().skip(1) {
        let is_named = text
            .find(&|part| matches!(part.kind, ExprKind::Slot(slot) if slot.0 as usize == position))
            .is_some();
        match Domain::of(role.ty).filter(|_| is_named && role.size.is_none()) {
            Some(domain) => casts = widened(engine, casts, position, domain, player),
            None => open |= 1 << position,
        }
    }
    for mut cast in casts {
        let priority = event.priority.map(|it| {
            engine
                .reality(&mut cast)
                .believed_by(Some(player))
                .value(&engine.program.conditions[it].expr)
        });
        let priority = Priority::of(priority.transpose()?.and_then(|priority| priority.number()));
        // No ban keeps a player from trying.
        let claim =
            Claim { priority: f64::INFINITY, ..Claim::of_event(id, Rank::last_of(priority)) };
        cast.truncate(event.roles.len());
        if let Some(mut roles) = engine.arbiter().could_begin(claim, open, cast.clone())? {
            let view = Viewpoint::now(engine.show(), Some(player));
            let label = Eval::confined_to(view, &mut roles).value(text)?;
            menu.push(possibility(engine, player, &label, Deed::Start(id, cast)));
        }
    }
    Ok(())
}

/// Extends each partial cast with each candidate for a role that the player knows of.
fn widened(
    engine: &Engine,
    casts: Vec<Frame>,
    role: usize,
    domain: Domain,
    player: EntityId,
) -> Vec<Frame> {
    let mut frame = Frame::new();
    let mut eval = engine.reality(&mut frame).believed_by(Some(player));
    let candidates =
        eval.candidates(domain, &[], 0).iter().map(|&it| value_in(domain, it)).collect::<Vec<_>>();
    let known: Vec<Value> =
        candidates.into_iter().filter(|candidate| eval.is_in_domain(candidate, domain)).collect();
    let all = casts.iter().flat_map(|cast| {
        known.iter().filter(|value| value.entity().is_none() || !cast.contains(value)).map(
            |value| {
                let mut cast = cast.clone();
                cast[role] = value.clone();
                cast
            },
        )
    });
    all.take(MAX_OFFER_TRIES).collect()
}

pub(crate) fn act_on(engine: &mut Engine, possibility: &Possibility) -> Outcome {
    engine.enter_chain(0);
    match &possibility.deed {
        Deed::Arm(key, position) => {
            let Some(arm) = open_arms(engine, *key)?.into_iter().nth(*position) else {
                return Ok(());
            };
            engine.trace().answer(*key, possibility.player, &arm.label);
            super::take_arm(engine, *key, arm);
            engine.finish_step(*key);
            Ok(())
        }
        Deed::Start(event, roles) => {
            engine.trace().offer(possibility.player, &possibility.shown);
            let terms = roles.iter().map(|value| Some(value.clone()).filter(|it| !it.is_none()));
            engine
                .request(&mut Request::new(
                    engine.program,
                    *event,
                    terms,
                    Cause::Given,
                    engine.program.events[*event].span,
                ))
                .map(drop)
        }
    }
}

/// Uses the first answer that was given ahead and now fits. Says whether one did.
pub(crate) fn answer_next(engine: &mut Engine) -> Outcome<bool> {
    let menu = menu(engine, None)?;
    let mut answers = engine.systems.players.answers.iter().enumerate();
    let found = answers.find_map(|(position, answer)| {
        Some((position, menu.iter().find(|it| it.label == *answer)?))
    });
    let Some((position, possibility)) = found else { return Ok(false) };
    engine.systems.players.answers.remove(position);
    act_on(engine, possibility).map(|()| true)
}

/// Decides each open choice by the seed, now that nobody answers.
pub(crate) fn draw_open_choices(engine: &mut Engine) -> Outcome {
    for key in std::mem::take(&mut engine.systems.players.asked) {
        if engine.state.threads().get(key).is_some_and(|it| matches!(it.wait, Wait::Choosing(_))) {
            engine.finish_step(key);
            super::choose(engine, key)?;
        }
    }
    Ok(())
}

//! What players can do: answer a choice, or take up an offer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::choices::Arm;
use crate::engine::core::preemption::Claim;
use crate::engine::core::requests::Request;
use crate::engine::core::threads::{ThreadKey, Wait};
use crate::engine::model::rank::{Priority, Rank};
use crate::engine::model::reasons::Reason;
use crate::engine::{Exec, Run, State};
use crate::ir::{Domain, EventId, ExprKind, Mask, Program, TableId, Type, TypeId};
use crate::world::{Cause, EntityId, Eval, Frame, Outcome, Value, Viewpoint, value_in};

/// How many casts of one event are looked at for one player's offers.
const MAX_OFFER_TRIES: usize = 10_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Players {
    /// Whether somebody answers. If not, choices are drawn by the seed.
    pub is_attended: bool,
    /// The threads that wait for an answer, oldest first. It may list some that no longer do.
    pub asked: Vec<ThreadKey>,
    /// Answers that have been given ahead of their choices.
    pub answers: Vec<Arc<str>>,
    /// How many choices there have been.
    pub questions: u64,
    /// A save holds this beside the run, so that every build reads it.
    #[serde(skip)]
    pub transcript: Transcript,
}

/// What the players have answered, from which a game finds its place in an answers file.
///
/// It and its parts are in format 2 of a save, field for field, so they are never edited.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Transcript {
    pub answers: Vec<Given>,
    /// How many of them had been given when the last file that began in mid-game did.
    pub file_start: usize,
    /// The menu that is open, if the last answer was to pass it over.
    pub passed: Option<PassedMenu>,
    /// The run began in a save of format 1, which lists no answers.
    pub is_partial: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Given {
    Wait,
    /// The ways in which a file may name the line that was taken. evt writes the first.
    Taken(Vec<String>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PassedMenu {
    pub questions: u64,
    pub labels: Vec<Arc<str>>,
    pub can_wait: bool,
}

impl Transcript {
    pub fn pass(&mut self, menu: PassedMenu) {
        self.answers.push(Given::Wait);
        self.passed = Some(menu);
    }

    /// Adds another way of naming the last line that was taken.
    pub fn add_spelling(&mut self, spelling: String) {
        if let Some(Given::Taken(spellings)) = self.answers.last_mut()
            && !spellings.contains(&spelling)
        {
            spellings.push(spelling);
        }
    }
}

/// One line of a player's menu.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Possibility {
    pub player: EntityId,
    /// As the scenario has it, which is how an answer is recorded.
    pub label: Arc<str>,
    /// In the reader's language.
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

impl Exec<'_> {
    fn possibility(&self, player: EntityId, label: &Value, deed: Deed) -> Possibility {
        let shown = self.shown(label).into();
        let label = if let Value::Text(text) = label { text.original().clone() } else { "".into() };
        Possibility { player, label, shown, deed }
    }

    pub(crate) fn shown(&self, label: &Value) -> String {
        self.show().translated(label, Type::Text, self.world.stamp())
    }

    pub(crate) fn ask_player(&mut self, key: ThreadKey, agent: EntityId, arms: &[Arm]) {
        let State { players, threads, .. } = &mut *self.state;
        players.asked.retain(|other| {
            *other != key
                && threads.get(*other).is_some_and(|it| matches!(it.wait, Wait::Choosing(_)))
        });
        players.asked.push(key);
        players.questions += 1;
        self.trace_question(key, agent, arms);
    }

    fn open_arms(&self, key: ThreadKey) -> Outcome<Vec<Arm>> {
        self.choice_of(key).map_or(Ok(Vec::new()), |choice| {
            choice.open_arms(self.program, self.world, &self.state.threads[key])
        })
    }

    /// The arms of every choice that waits, as they stand now, and then the offers: one player's, or all.
    fn menu(&self, only: Option<EntityId>) -> Outcome<Vec<Possibility>> {
        let (mut menu, is_wanted) = (Vec::new(), |player| only.is_none_or(|only| only == player));
        for &key in &self.state.players.asked {
            let Some(&Wait::Choosing(player)) =
                self.state.threads.get(key).filter(|it| !it.is_paused).map(|it| &it.wait)
            else {
                continue;
            };
            if !is_wanted(player) {
                continue;
            }
            let arms = self.open_arms(key)?.into_iter().enumerate();
            menu.extend(arms.map(|(position, arm)| {
                self.possibility(player, &arm.label, Deed::Arm(key, position))
            }));
        }
        let (world, offered) = (&*self.world, || {
            self.program.events.ids().filter(|&event| self.program.events[event].offer.is_some())
        });
        let agents =
            if offered().next().is_some() { world.entities().recent(TypeId::AGENT) } else { &[] };
        for &player in agents.iter().filter(|&&it| {
            is_wanted(it)
                && world.entities().is_present(it)
                && world.attribute(it, TableId::PLAYER, world.stamp()).is_true()
        }) {
            offered().try_for_each(|event| self.add_offers(event, player, &mut menu))?;
        }
        Ok(menu)
    }

    /// One offer for each way of filling the roles that its text names. The director casts the rest.
    fn add_offers(&self, id: EventId, player: EntityId, menu: &mut Vec<Possibility>) -> Outcome {
        let event = &self.program.events[id];
        let (Some(text), Type::Entity(lead)) = (&event.offer, event.roles[0].ty) else {
            return Ok(());
        };
        let mut casts = vec![Frame::from_elem(Value::None, event.roles.len())];
        casts[0][0] = player.into();
        casts.retain(|_| self.program.is_a(self.world.entities()[player].ty, lead));
        let mut open: Mask = 0;
        for (position, role) in event.roles.iter().enumerate().skip(1) {
            let is_named = text.find(&|part| matches!(part.kind, ExprKind::Slot(slot) if slot.0 as usize == position)).is_some();
            match Domain::of(role.ty).filter(|_| is_named && role.size.is_none()) {
                Some(domain) => casts = self.widened(casts, position, domain, player),
                None => open |= 1 << position,
            }
        }
        for mut cast in casts {
            let priority = event.priority.map(|it| {
                self.reality(&mut cast)
                    .believed_by(Some(player))
                    .value(&self.program.conditions[it].expr)
            });
            let priority =
                Priority::of(priority.transpose()?.and_then(|priority| priority.number()));
            // No ban keeps a player from trying.
            let claim =
                Claim { priority: f64::INFINITY, ..Claim::of_event(id, Rank::last_of(priority)) };
            cast.truncate(event.roles.len());
            if let Some(mut roles) = self.could_begin(claim, open, cast.clone())? {
                let view = Viewpoint::now(self.show(), Some(player));
                let label = Eval::confined_to(view, &mut roles).value(text)?;
                menu.push(self.possibility(player, &label, Deed::Start(id, cast)));
            }
        }
        Ok(())
    }

    /// Each cast once for each candidate that the player knows of.
    fn widened(
        &self,
        casts: Vec<Frame>,
        role: usize,
        domain: Domain,
        player: EntityId,
    ) -> Vec<Frame> {
        let mut frame = Frame::new();
        let mut eval = self.reality(&mut frame).believed_by(Some(player));
        let candidates = eval
            .candidates(domain, &[], 0)
            .iter()
            .map(|&it| value_in(domain, it))
            .collect::<Vec<_>>();
        let known: Vec<Value> = candidates
            .into_iter()
            .filter(|candidate| eval.is_in_domain(candidate, domain))
            .collect();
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

    fn act_on(&mut self, possibility: &Possibility) -> Outcome {
        self.state.limits.enter(0);
        match &possibility.deed {
            Deed::Arm(key, position) => {
                let Some(arm) = self.open_arms(*key)?.into_iter().nth(*position) else {
                    return Ok(());
                };
                self.trace_answer(*key, possibility.player, &arm.label);
                self.take_arm(*key, arm);
                self.release(*key, &Reason::Cancelled)
            }
            Deed::Start(event, roles) => {
                self.trace_offer(possibility.player, &possibility.shown);
                let terms =
                    roles.iter().map(|value| Some(value.clone()).filter(|it| !it.is_none()));
                self.request(&mut Request::new(
                    self.program,
                    *event,
                    terms,
                    Cause::Given,
                    self.program.events[*event].span,
                ))
                .map(drop)
            }
        }
    }

    /// Uses the first answer that was given ahead and now fits. Says whether one did.
    pub(crate) fn answer_next(&mut self) -> Outcome<bool> {
        if self.state.players.answers.is_empty() {
            return Ok(false);
        }
        let menu = self.menu(None)?;
        let mut answers = self.state.players.answers.iter().enumerate();
        let found = answers.find_map(|(position, answer)| {
            Some((position, menu.iter().find(|it| it.label == *answer)?))
        });
        let Some((position, possibility)) = found else { return Ok(false) };
        self.state.players.answers.remove(position);
        self.act_on(possibility).map(|()| true)
    }
}

impl Run {
    pub fn menu(&mut self, program: &Program) -> Outcome<Vec<Possibility>> {
        self.menu_of(program, None)
    }

    /// With no player, it is everybody's.
    pub fn menu_of(
        &mut self,
        program: &Program,
        player: Option<EntityId>,
    ) -> Outcome<Vec<Possibility>> {
        let mut menu = Vec::new();
        self.exec(program, |exec| exec.menu(player).map(|found| menu = found))?;
        Ok(menu)
    }

    /// Takes a line of the present menu, and settles.
    pub fn act_on(&mut self, program: &Program, possibility: &Possibility) -> Outcome {
        self.act_on_spelt(program, possibility, vec![possibility.label.to_string()])
    }

    /// As `act_on`, with the ways in which an answers file may name the line.
    pub fn act_on_spelt(
        &mut self,
        program: &Program,
        possibility: &Possibility,
        spellings: Vec<String>,
    ) -> Outcome {
        let transcript = self.transcript_mut();
        transcript.answers.push(Given::Taken(spellings));
        transcript.passed = None;
        self.exec(program, |exec| exec.act_on(possibility).and_then(|()| exec.settle()))
    }

    /// Says whether choices wait for an answer from now on. If not, those that are open are drawn now.
    pub fn attend(&mut self, program: &Program, is_attended: bool) -> Outcome {
        (self.settings.is_attended, self.state.players.is_attended) = (is_attended, is_attended);
        if is_attended {
            return Ok(());
        }
        self.exec(program, |exec| {
            for key in std::mem::take(&mut exec.state.players.asked) {
                if exec
                    .state
                    .threads
                    .get(key)
                    .is_some_and(|it| matches!(it.wait, Wait::Choosing(_)))
                {
                    exec.release(key, &Reason::Cancelled)?;
                    exec.choose(key)?;
                }
            }
            exec.settle()
        })
    }

    /// Answers the next choice, or takes the next offer, that has this label.
    pub fn answer_ahead(&mut self, program: &Program, label: Arc<str>) -> Outcome {
        self.state.players.answers.push(label);
        self.exec(program, |exec| exec.settle())
    }

    pub fn unused_answers(&self) -> &[Arc<str>] {
        &self.state.players.answers
    }

    pub fn transcript_mut(&mut self) -> &mut Transcript {
        &mut self.state.players.transcript
    }

    pub fn transcript(&self) -> &Transcript {
        &self.state.players.transcript
    }

    /// A count that grows with each choice that a player is given.
    pub fn questions(&self) -> u64 {
        self.state.players.questions
    }
}

//! `finish`: the end of the game, for one player or for all.

use std::collections::BTreeMap;

use super::players::marked_players;
use super::{questions, set_player_fact};
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::model::live::Requester;
use crate::engine::model::thread::{Source, Thread, Wait};
use crate::engine::part::{Part, Size};
use crate::engine::systems::Engine;
use crate::ir::{Expr, Op, Program, Text, Type};
use crate::source::{Code, Diagnostic};
use crate::world::{EntityId, Outcome, Roots, Show, Value, World};

/// A sum of shares may miss 0 or 1 by this much.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Default)]
pub(crate) struct Endings {
    /// With no player, it is the ending of all who have none of their own.
    all: BTreeMap<Option<EntityId>, Ending>,
    is_over: bool,
}

#[derive(Clone)]
pub(crate) struct Ending {
    pub words: Text,
    pub score: Option<f64>,
}

impl Endings {
    /// Whether no player is left, so that the clock stands still.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn of(&self, player: Option<EntityId>) -> Option<&Ending> {
        self.all.get(&player).or_else(|| self.all.get(&None))
    }

    pub fn has_own(&self, player: EntityId) -> bool {
        self.all.contains_key(&Some(player))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Option<EntityId>, &Ending)> {
        self.all.iter().map(|(player, ending)| (*player, ending))
    }

    pub fn restore(&mut self, all: BTreeMap<Option<EntityId>, Ending>, is_over: bool) {
        *self = Endings { all, is_over };
    }
}

impl Part for Endings {
    type Saved<'a> = &'a Endings;

    fn saved(&self) -> &Endings {
        self
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, world: &World) {
        self.all.retain(|player, _| player.is_none_or(|it| world.entities().get(it).is_some()));
    }

    /// An ending is counted with its player.
    fn size(&self) -> Size {
        Size::default()
    }
}

pub(crate) fn finish(
    engine: &mut Engine,
    key: ThreadKey,
    words: &Expr,
    score: Option<&Expr>,
    player: Option<&Expr>,
) -> Outcome {
    let agent = match player {
        Some(player) => match engine.eval(key).value(player)? {
            Value::Entity(agent) => Some(agent),
            _ => return engine.fail_for_none(key, player),
        },
        None => None,
    };
    // The first ending stands.
    if engine.systems.endings.of(agent).is_none() {
        let Value::Text(text) = engine.eval(key).value(words)? else {
            return engine.fail_for_none(key, words);
        };
        let score = score.map(|score| score_of(engine, key, score)).transpose()?.flatten();
        end_game(engine, key, agent, Ending { words: text, score })?;
    }
    if let Some(agent) = agent {
        return questions::withdraw(engine, agent);
    }
    if has_steps_left(engine, key) {
        // The clock will never come to this time.
        engine.set_wait(key, Wait::Sleeping(engine.after(1)));
    }
    Ok(())
}

fn score_of(engine: &mut Engine, key: ThreadKey, expr: &Expr) -> Outcome<Option<f64>> {
    let value = engine.eval(key).value(expr)?;
    match value.number() {
        Some(score) if !(-ROUNDING..=1.0 + ROUNDING).contains(&score) => {
            let score = engine.show().brief(&value, Type::NUMBER);
            let message = format!("a score is from 0 to 1, and this is {score}");
            Err(Diagnostic::error(Code::BAD_VALUE, expr.span, message).with_help(
                "divide the points by the most that there can be, or use `min` and `max`",
            ))
        }
        score => Ok(score.map(|score| score.clamp(0.0, 1.0) + 0.0)),
    }
}

fn end_game(
    engine: &mut Engine,
    key: ThreadKey,
    agent: Option<EntityId>,
    ending: Ending,
) -> Outcome {
    engine.trace().finish(key, agent, &ending.words, ending.score);
    let mut playing: Vec<EntityId> = marked_players(engine.world).collect();
    let has_marked_players = !playing.is_empty();
    playing.extend(questions::waiting(engine).map(|(_, player)| player));
    playing.retain(|&player| !engine.systems.endings.has_own(player));
    let is_last = has_marked_players && playing.iter().all(|&player| Some(player) == agent);
    let tables = &engine.program.dialogue;
    for player in agent.map_or(playing, |agent| vec![agent]) {
        set_player_fact(engine, key, tables.score, (player, ending.score.into()))?;
        set_player_fact(engine, key, tables.finished, (player, true.into()))?;
    }
    let endings = &mut engine.systems.endings;
    endings.all.insert(agent, ending);
    endings.is_over |= agent.is_none() || is_last;
    Ok(())
}

/// Whether any step would follow the one that a thread has just taken: its own, or of a thread that awaits it.
fn has_steps_left(engine: &Engine, key: ThreadKey) -> bool {
    let threads = engine.state.threads();
    let awaiting = |thread: &&Thread| {
        let requester = || match engine.state.lives()[thread.owner()?].requester {
            Requester::Step(caller) => Some(caller),
            _ => None,
        };
        threads.get(thread.parent.or_else(requester)?)
    };
    std::iter::successors(threads.get(key), awaiting).any(|thread| {
        matches!(thread.source, Source::Task(..)) || !is_at_end(engine.program, thread)
    })
}

fn is_at_end(program: &Program, thread: &Thread) -> bool {
    let steps = thread.script.map_or(&[][..], |script| &program.scripts[script].instructions);
    let mut pc = thread.pc;
    while let Some(&Op::Jump(target)) = steps.get(pc).map(|step| &step.op)
        && target > pc
    {
        pc = target;
    }
    steps.get(pc).is_none_or(|step| matches!(step.op, Op::End))
}

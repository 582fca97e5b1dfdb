//! Waiting lines.

use rustc_hash::FxHashMap;

use super::threads::Body;
use super::{Importer, Migrated, ensure};
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::thread::Wait;
use crate::engine::model::turn::{Patience, Stage, Turn};
use crate::engine::systems::lines;
use crate::ir::{Topic, TypeId};
use crate::save::{portable as saved, supplement};
use crate::world::{Cause, Outcome};

impl Importer<'_> {
    pub(super) fn restore_lines(&mut self) -> Migrated {
        let threads = self.saved.present.threads.iter().zip(&self.threads).zip(0..);
        let turns = threads.filter_map(|((saved, place), position)| {
            Some((saved.turn.as_deref()?, place.thread.clone()?, position))
        });
        let mut turns: Vec<_> = turns.collect();
        turns.sort_by_key(|(turn, ..)| turn.place);
        let patiences: FxHashMap<u32, _> =
            self.supplement.patiences.iter().map(|it| (it.thread, it)).collect();
        for (saved, (key, body), position) in turns {
            let (agent, desk) = (self.entity(saved.agent)?, self.entity(saved.desk)?);
            let stage = match saved.stage {
                saved::Stage::Out => Stage::Out,
                saved::Stage::Coming => Stage::Coming,
                saved::Stage::Waiting => Stage::Waiting,
                saved::Stage::Served => Stage::Served,
            };
            let is_in_step = match self.engine.state.threads()[key].wait {
                Wait::Joining(_) => stage == Stage::Served,
                Wait::Queuing => stage != Stage::Served,
                _ => false,
            };
            ensure(is_in_step, "somebody is in a line who does not queue")?;
            let (join, reached) = (self.pc(&body, saved.join)?, self.value(&saved.reached)?);
            let patience =
                patiences.get(&position).map(|it| self.patience(key, it, &body)).transpose()?;
            lines::set_turn(
                &mut self.engine,
                key,
                Some(Turn { agent, desk, stage, join, reached, patience }),
            );
            match stage {
                Stage::Out => {}
                Stage::Coming => lines::open_line(&mut self.engine, desk).comers.push(key),
                Stage::Served if lines::is_being_served(&self.engine, agent, desk) => {
                    lines::open_line(&mut self.engine, desk).repeats.push(key)
                }
                Stage::Waiting | Stage::Served => {
                    lines::open_line(&mut self.engine, desk).members.push_back(key)
                }
            }
        }
        Ok(())
    }

    fn patience(
        &mut self,
        key: ThreadKey,
        saved: &supplement::Patience,
        body: &Body,
    ) -> Migrated<Patience> {
        let mut running = None;
        if let Some((since, timer)) = saved.running {
            ensure((0..=self.engine.world.now()).contains(&since), "a wait is out of time")?;
            running = Some((since, self.set_timer(timer, Timer::Line(key))?));
        }
        ensure(saved.left >= 0, "a wait is out of time")?;
        Ok(Patience { left: saved.left, running, otherwise: self.pc(body, saved.otherwise)? })
    }

    /// Everybody makes for the place that is theirs, in lines that an edit may have shortened.
    pub(super) fn review_lines(&mut self) -> Outcome {
        let engine = &mut self.engine;
        for desk in engine.world.entities().recent(TypeId::ENTITY).to_vec() {
            let count =
                engine.state.resources.lines.get(desk).map_or(0, |line| line.members.len() as u32);
            if count != engine.world.lines().at(desk, engine.world.stamp()).count {
                engine.world.set_line_length(desk, count, Cause::Given);
                engine.signal(Topic::Line, &[desk.into()], Cause::Given);
            }
            lines::review_line(engine, desk)?;
        }
        Ok(())
    }
}

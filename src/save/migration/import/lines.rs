//! Waiting lines.

use rustc_hash::FxHashMap;

use super::threads::Body;
use super::{Importer, Migrated, ensure};
use crate::engine::core::threads::{ThreadKey, Wait};
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::systems::lines::{Patience, Stage, Turn};
use crate::ir::{Topic, TypeId};
use crate::save::portable as saved;
use crate::save::supplement;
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
            let is_in_step = match self.exec.state.threads[key].wait {
                Wait::Joining(_) => stage == Stage::Served,
                Wait::Queuing => stage != Stage::Served,
                _ => false,
            };
            ensure(is_in_step, "somebody is in a line who does not queue")?;
            let (join, reached) = (self.pc(&body, saved.join)?, self.value(&saved.reached)?);
            let patience =
                patiences.get(&position).map(|it| self.patience(key, it, &body)).transpose()?;
            self.exec.set_turn(key, Some(Turn { agent, desk, stage, join, reached, patience }));
            match stage {
                Stage::Out => {}
                Stage::Coming => self.exec.open_line(desk).comers.push(key),
                Stage::Served if self.exec.is_being_served(agent, desk) => {
                    self.exec.open_line(desk).repeats.push(key)
                }
                Stage::Waiting | Stage::Served => self.exec.open_line(desk).members.push_back(key),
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
            ensure((0..=self.exec.world.now()).contains(&since), "a wait is out of time")?;
            running = Some((since, self.set_timer(timer, Alarm::Line(key))?));
        }
        ensure(saved.left >= 0, "a wait is out of time")?;
        Ok(Patience { left: saved.left, running, otherwise: self.pc(body, saved.otherwise)? })
    }

    /// Everybody makes for the place that is theirs, in lines that an edit may have shortened.
    pub(super) fn review_lines(&mut self) -> Outcome {
        let exec = &mut self.exec;
        for desk in exec.world.entities().recent(TypeId::ENTITY).to_vec() {
            let count = exec.state.lines.get(&desk).map_or(0, |line| line.members.len() as u32);
            if count != exec.world.lines().at(desk, exec.world.stamp()).count {
                exec.world.set_line_length(desk, count, Cause::Given);
                exec.signal(Topic::Line, &[desk.into()], Cause::Given);
            }
            exec.review_line(desk)?;
        }
        Ok(())
    }
}

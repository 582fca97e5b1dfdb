//! The occurrences that are under way, and their threads.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Exporter, cause, number, sorted, stamp, value, values};
use crate::engine::kernel::keys::{LiveKey, ThreadKey};
use crate::engine::model::activity::Activity;
use crate::engine::model::live::Live;
use crate::engine::model::thread::{Source, Task, Thread, Wait};
use crate::engine::model::turn::Stage;
use crate::engine::systems::nets::Marking;
use crate::save::migration::names::step_at;
use crate::save::portable as saved;

/// The threads that are saved, each before its branches.
pub(super) type Threads = IndexSet<ThreadKey, FxBuildHasher>;

impl Exporter<'_> {
    pub(super) fn present(&self) -> saved::Present {
        let (players, threads) = (&self.systems.players, self.threads_in_order());
        let lives = sorted(self.lives.iter().map(|(key, live)| (live.id, key)));
        let lines = self.lines.values();
        let comers = lines.clone().flat_map(|line| line.comers.iter().copied().zip(0..));
        let members = lines.flat_map(|line| line.members.iter().copied().zip(0..));
        let asked = players.asked.iter().copied().zip(0..);
        let (asked, in_line) = (asked.collect(), comers.chain(members).collect());
        let (duties, pursuits) = self.duties_and_pursuits(&threads);
        saved::Present {
            last_order: self.scheduler.last_serial(),
            lives: lives.into_iter().map(|(_, key)| self.live(key)).collect(),
            threads: threads
                .iter()
                .map(|&key| self.thread(key, &threads, [&asked, &in_line]))
                .collect(),
            duties,
            pursuits,
            rules: self.rules(),
            idlers: self.idlers(),
            answers: players.answers.iter().map(|answer| answer.to_string()).collect(),
            questions: players.questions,
            outline: self.outline.headings().map(|heading| Some(heading?.0)).collect(),
        }
    }

    fn live(&self, key: LiveKey) -> saved::Live {
        let live = &self.lives[key];
        let booked = self.bookings.of(key).map(|(entity, span)| (entity.0, span));
        let tries = self.systems.plans.repair_tries.get(&key).cloned().unwrap_or_default();
        let last_moves = self.systems.last_moves.of(key).iter().map(|last| saved::LastMove {
            action: last.action.0,
            args: values(&last.frame),
            left_at: last.left_at.map(|place| value(&place.value())),
        });
        let delusion = live.extras().false_belief.as_ref().map(|delusion| {
            let facts = delusion.facts.iter();
            let facts =
                facts.map(|(table, args)| (self.names.tables[*table].clone(), values(args)));
            saved::Delusion { reason: self.words(&delusion.reason), facts: facts.collect() }
        });
        saved::Live {
            occurrence: live.id.0,
            priority: live.priority.outermost(),
            family: live.family,
            has_own_priority: !live.has_fixed_priority,
            is_under_way: live.is_under_way,
            or_similar: live.or_similar,
            open: live.open,
            directed: live.directed,
            is_due: live.is_due,
            is_blocked: live.is_blocked,
            hindrance: live.hindrance.as_ref().map(|reason| self.words(reason)),
            exempt: live.extras().exempt.iter().map(|&requirement| requirement as u32).collect(),
            delusion,
            timers: live.extras().timers.map(|serial| self.timer(serial)),
            check_period: live.extras().poll_period,
            bookings: booked.collect(),
            last_moves: last_moves.collect(),
            witnesses: sorted(self.systems.witnesses.of(key).map(number)),
            repairs_made: tries.plans_made,
            groomed: tries.candidates.into_iter().map(number).collect(),
            marking: self.systems.nets.get(&key).map(|marking| self.marking(live, marking)),
        }
    }

    fn marking(&self, live: &Live, marking: &Marking) -> saved::Marking {
        let tokens = sorted(marking.tokens()).into_iter();
        let tokens = tokens.map(|(state, count)| (self.state_name(live, state), count as u32));
        saved::Marking { tokens: tokens.collect(), manager: marking.manager().map(number) }
    }

    fn state_name(&self, live: &Live, state: usize) -> String {
        let net = self.program.events[live.event].net.as_ref();
        net.map_or(String::new(), |net| net.states[state].name.clone())
    }

    /// The way back after an interruption is left out, since it follows from the last moves.
    pub(super) fn threads_in_order(&self) -> Threads {
        let all = self.threads;
        let is_rule =
            |thread: &Thread| matches!(thread.source, Source::Rule(_) | Source::Breach(_));
        let rules = all.iter().filter(|(_, thread)| thread.parent.is_none() && is_rule(thread));
        let mut threads: Threads = rules.map(|(key, _)| key).collect();
        for (_, key) in sorted(self.lives.iter().map(|(key, live)| (live.id, key))) {
            let live = &self.lives[key];
            threads.extend(live.thread.filter(|body| all.contains_key(*body)));
            let tasks = live.extras().tasks.iter();
            threads.extend(tasks.filter(|task| all.contains_key(**task)));
        }
        let mut next = 0;
        while let Some(&key) = threads.get_index(next) {
            threads.extend(all[key].children.iter().filter(|child| all.contains_key(**child)));
            next += 1;
        }
        threads
    }

    fn thread(
        &self,
        key: ThreadKey,
        threads: &Threads,
        [asked, in_line]: [&FxHashMap<ThreadKey, u32>; 2],
    ) -> saved::Thread {
        let thread = &self.threads[key];
        let step = |pc| thread.script.map(|script| step_at(&self.program.scripts[script], pc));
        let wait = match thread.wait {
            Wait::Ready => saved::Wait::Ready,
            Wait::Sleeping(time) => saved::Wait::Sleeping(time),
            Wait::Until(_) => saved::Wait::Until,
            Wait::Queuing => saved::Wait::Queuing,
            // A walk to a line, or along one, follows from the place in it.
            Wait::Acting(_) if thread.turn.is_some() => saved::Wait::Queuing,
            Wait::Acting(ref activity) => saved::Wait::Acting(Box::new(self.activity(activity))),
            Wait::Awaiting(child) => saved::Wait::Awaiting(self.lives[child].id.0),
            Wait::Choosing(player) => {
                saved::Wait::Choosing(player.0, asked.get(&key).copied().unwrap_or(u32::MAX))
            }
            Wait::Achieving(_) => saved::Wait::Achieving,
            Wait::Joining(_) => saved::Wait::Joining,
            Wait::Trying { otherwise } => {
                step(otherwise).map_or(saved::Wait::Ready, saved::Wait::Trying)
            }
            Wait::Within { otherwise } => {
                step(otherwise).map_or(saved::Wait::Ready, saved::Wait::Within)
            }
        };
        let turn = thread.turn.as_ref().and_then(|turn| {
            Some(Box::new(saved::Turn {
                agent: turn.agent.0,
                desk: turn.desk.0,
                stage: stage(turn.stage),
                place: in_line.get(&key).copied().unwrap_or(0),
                join: step(turn.join)?,
                reached: value(&turn.reached),
            }))
        });
        let parent = thread.parent.and_then(|parent| threads.get_index_of(&parent));
        saved::Thread {
            origin: parent
                .map_or_else(|| self.origin(thread.source), |at| saved::Origin::Branch(at as u32)),
            next: step(thread.pc),
            variables: values(&thread.frame),
            wait,
            turn,
            timer: self.timer(thread.timer),
            is_paused: thread.is_paused,
            viewer: thread.viewer.map(number),
            cause: cause(thread.cause),
            stream: thread.stream.0,
        }
    }

    fn origin(&self, source: Source) -> saved::Origin {
        let id = |key: LiveKey| self.lives[key].id.0;
        match source {
            Source::Body(key) | Source::Return(key) => saved::Origin::Body(id(key)),
            Source::Task(key, Task::Choice(transition)) => {
                saved::Origin::Choice(id(key), transition as u32)
            }
            Source::Task(key, Task::Branch(transition, branch)) => {
                saved::Origin::Task(id(key), transition as u32, branch as u32)
            }
            Source::Task(key, Task::Composite(state)) => {
                saved::Origin::Composite(id(key), self.state_name(&self.lives[key], state))
            }
            Source::Rule(rule) => saved::Origin::Cause(self.names.rules[rule].clone()),
            Source::Breach(norm) => saved::Origin::Breach(self.names.norms[norm].clone()),
            Source::Outside(_) => saved::Origin::Cause(String::new()),
        }
    }

    fn activity(&self, activity: &Activity) -> saved::Activity {
        let since = activity.driving.map_or(0, |(since, _)| self.world.now() - since);
        saved::Activity {
            args: values(&activity.frame),
            length: activity.length,
            performance: saved::Performance {
                progress: activity.progress + since,
                phases: activity.phases.to_vec(),
                targets: values(&activity.targets),
            },
            turn: activity.yield_order,
            order: activity.serial,
            lead: activity
                .walk
                .last_seen
                .map(|(place, as_of)| (value(&place.value()), stamp(as_of))),
        }
    }
}

fn stage(stage: Stage) -> saved::Stage {
    match stage {
        Stage::Out => saved::Stage::Out,
        Stage::Coming => saved::Stage::Coming,
        Stage::Waiting => saved::Stage::Waiting,
        Stage::Served => saved::Stage::Served,
    }
}

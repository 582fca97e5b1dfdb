//! The state of the constructs that are built on occurrences and threads.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use super::values::{cause, number, planned, sorted, stamp, value, values};
use super::{Exporter, Positions};
use crate::engine::kernel::keys::{DutyKey, LiveKey, PeriodKey};
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::bindings::frame_of;
use crate::engine::model::live::Requester;
use crate::engine::systems::choices::endings::{Ending, Endings};
use crate::engine::systems::choices::players::SavedPlayers;
use crate::engine::systems::choices::taken::Taking;
use crate::engine::systems::consents::Question;
use crate::engine::systems::motion::returning::{LastMove, LastMoves};
use crate::engine::systems::nets::Marking;
use crate::engine::systems::norms::Duty;
use crate::engine::systems::plans::SavedPlans;
use crate::engine::systems::plans::pursuit::{Phase, Purpose, Pursuit};
use crate::engine::systems::rules::periods::Countdown;
use crate::engine::systems::rules::triggers::Triggers;
use crate::engine::systems::sifts::matcher::Matcher;
use crate::engine::systems::witnesses::SavedWitnesses;
use crate::ir::{EventId, RuleId, Time};
use crate::save::sections as saved;
use crate::world::{EntityId, Key};

impl Exporter<'_> {
    pub(super) fn last_moves(&self, all: &LastMoves) -> Vec<saved::LastMoves> {
        let last_move = |last: &LastMove| {
            let saved = saved::LastMove {
                action: last.action.0,
                args: values(&last.frame),
                left_at: last.left_at.map(|place| value(&place.value())),
            };
            (saved, last.way_back.and_then(|thread| self.position_of(thread)))
        };
        let moved = self.live_keys.iter().filter(|key| !all.of(**key).is_empty());
        let moves = |&key: &LiveKey| saved::LastMoves {
            occurrence: self.lives[key].id.0,
            moves: all.of(key).iter().map(last_move).collect(),
        };
        moved.map(moves).collect()
    }

    pub(super) fn witnesses(&self, all: &SavedWitnesses) -> saved::Witnesses {
        let open = all.open.iter();
        let mut saved = saved::Witnesses {
            open: open
                .filter_map(|&(key, lead)| Some((self.occurrence_of(key)?, lead.0)))
                .collect(),
            earshot: all.earshot,
            next_round: self.timers_by(|it| (*it == Timer::Round).then_some(())).remove(&()),
            ..Default::default()
        };
        let looks = all.looks.iter();
        let looks =
            looks.filter_map(|&(key, agent, at)| Some((self.occurrence_of(key)?, agent.0, at)));
        for (occurrence, agent, look) in sorted(looks) {
            match look {
                Some(look) => {
                    saved.looks.extend(self.timer(look).map(|it| (occurrence, agent, it)))
                }
                None => saved.seen.push((occurrence, agent)),
            }
        }
        saved
    }

    pub(super) fn nets(&self, all: &FxHashMap<LiveKey, Marking>) -> Vec<saved::Marking> {
        let marking = |&key: &LiveKey| {
            let marking = all.get(&key)?;
            let tokens = sorted(marking.tokens()).into_iter();
            Some(saved::Marking {
                occurrence: self.lives[key].id.0,
                tokens: tokens
                    .map(|(at, count)| (self.state_name(key, at), count as u32))
                    .collect(),
                manager: marking.manager().map(number),
                guarded: marking.guarded().map(|transition| transition as u32).collect(),
                untried: marking.untried().map(|transition| transition as u32).collect(),
            })
        };
        self.live_keys.iter().filter_map(marking).collect()
    }

    pub(super) fn plans(&self, plans: &SavedPlans, duties: &Positions<DutyKey>) -> saved::Plans {
        let pursuits = plans.pursuits.iter().filter_map(|(_, it)| self.pursuit(it, duties));
        let repairs = self.live_keys.iter().filter_map(|key| {
            let tries = plans.repair_tries.get(key)?;
            Some(saved::RepairTries {
                occurrence: self.lives[*key].id.0,
                plans_made: tries.plans_made,
                candidates: tries.candidates.iter().copied().map(number).collect(),
            })
        });
        saved::Plans { pursuits: pursuits.collect(), repairs: repairs.collect() }
    }

    fn pursuit(&self, pursuit: &Pursuit, duties: &Positions<DutyKey>) -> Option<saved::Pursuit> {
        let steps = pursuit.steps.iter().map(|step| saved::PlanStep {
            action: planned(&step.action),
            after: step.after.iter().map(|&earlier| earlier as u32).collect(),
            occurrence: step.live.and_then(|key| self.occurrence_of(key)),
            is_done: step.is_done,
        });
        let rank = pursuit.inherited_rank.as_ref();
        Some(saved::Pursuit {
            purpose: self.purpose(pursuit, duties)?,
            variables: values(&pursuit.aim.frame),
            agent: pursuit.agent.map(number),
            standing: rank.map(|(priority, family)| (priority.written_levels(), *family)),
            cause: cause(pursuit.cause),
            phase: phase(&pursuit.phase),
            has_begun: pursuit.has_begun,
            has_news: pursuit.has_news(),
            steps: steps.collect(),
            left_out: pursuit.left_out.iter().map(planned).collect(),
            plans_left: pursuit.plans_left,
            plans_allowed: pursuit.plans_allowed,
        })
    }

    fn purpose(&self, pursuit: &Pursuit, duties: &Positions<DutyKey>) -> Option<saved::Purpose> {
        Some(match pursuit.purpose {
            Purpose::Goal(goal) => {
                saved::Purpose::Goal(self.names.rules[*self.names.goals.get(&goal)?].clone())
            }
            Purpose::Achieve(thread) => saved::Purpose::Achieve(self.position_of(thread)?),
            Purpose::Duty(duty) => saved::Purpose::Duty(duties.get_index_of(&duty.key)? as u32),
            Purpose::Repair(key, candidate) => {
                let live = self.lives.get(key)?;
                let requirements = (0..).zip(&self.program.events[live.event].requirements);
                let aimed =
                    requirements.filter(|(_, it)| pursuit.aim.conditions.contains(&it.condition));
                saved::Purpose::Repair {
                    occurrence: live.id.0,
                    requirements: aimed.map(|(position, _)| position).collect(),
                    candidate: candidate.map(number),
                }
            }
        })
    }

    pub(super) fn duties(
        &self,
        all: &SlotMap<DutyKey, Duty>,
        keys: &Positions<DutyKey>,
    ) -> Vec<saved::Duty> {
        let timers = self.timers_by(|timer| match timer {
            Timer::Duty(duty) => Some(*duty),
            _ => None,
        });
        let tasks = self.lives.values().filter_map(|live| match live.requester {
            Requester::Duty(duty) => Some((duty, live.id.0)),
            _ => None,
        });
        let tasks: FxHashMap<DutyKey, u32> = tasks.collect();
        let duty = |key: &DutyKey| {
            let duty = &all[*key];
            saved::Duty {
                norm: self.names.norms[duty.norm].clone(),
                variables: values(&duty.frame),
                cause: cause(duty.cause),
                since: stamp(duty.since),
                terms: duty.terms.iter().map(|term| term.as_ref().map(value)).collect(),
                task: tasks.get(key).copied(),
                is_timed: duty.is_timed,
                timer: timers.get(key).copied(),
                is_breached: duty.is_breached,
            }
        };
        keys.iter().map(duty).collect()
    }

    pub(super) fn consents(&self, questions: &[Question]) -> Vec<saved::Consent> {
        let consent = |it: &Question| {
            let occurrence = self.occurrence_of(it.live)?;
            Some(saved::Consent {
                occurrence,
                player: it.player.0,
                number: it.number,
                is_granted: it.is_granted,
            })
        };
        questions.iter().filter_map(consent).collect()
    }

    pub(super) fn sifts(&self, all: &BTreeMap<EventId, Matcher>) -> Vec<saved::Sifting> {
        let sifting = |(&sift, matcher): (&EventId, &Matcher)| {
            let stories = matcher.partials().map(|(binding, partial)| saved::PartialStory {
                variables: values(&binding.0),
                parts: partial.parts.iter().map(|id| id.0).collect(),
                vetoes: partial.vetoes.iter().map(|veto| values(&veto.0)).collect(),
            });
            saved::Sifting { sift: self.names.events[sift].clone(), stories: stories.collect() }
        };
        all.iter().map(sifting).filter(|it| !it.stories.is_empty()).collect()
    }

    pub(super) fn ambients(&self, last_draws: Vec<(EntityId, Time)>) -> Vec<saved::Idler> {
        let timers = self.timers_by(|timer| match timer {
            Timer::IdleAgent(agent) => Some(*agent),
            _ => None,
        });
        let idler = |(agent, last_draw): (EntityId, Time)| saved::Idler {
            agent: agent.0,
            last_draw,
            next_draw: timers.get(&agent).copied(),
        };
        sorted(last_draws).into_iter().map(idler).collect()
    }

    pub(super) fn triggers(&self, triggers: &Triggers) -> Vec<saved::Trigger> {
        let trigger = |rule| {
            let holding = sorted(triggers.true_bindings(rule)).into_iter();
            let wakes = sorted(triggers.wakes(rule)).into_iter();
            let wake = |(partial, timer)| Some((self.binding(rule, partial), self.timer(timer)?));
            saved::Trigger {
                rule: self.names.rules[rule].clone(),
                holding: holding.map(|(key, moment)| (self.binding(rule, key), moment)).collect(),
                wakes: wakes.filter_map(wake).collect(),
                period_end: None,
            }
        };
        self.program.rules.ids().map(trigger).collect()
    }

    pub(super) fn periods(&self, all: &[(PeriodKey, &Countdown)]) -> Vec<saved::Countdown> {
        let countdowns = all.iter().map(|(_, it)| saved::Countdown {
            rule: self.names.rules[it.rule].clone(),
            binding: self.binding(it.rule, &it.binding),
            first_draw: it.first_draw,
            length: it.length,
            share: it.share,
            since: it.since,
            timer: it.length.and_then(|_| self.timer(it.timer)),
        });
        countdowns.collect()
    }

    fn binding(&self, rule: RuleId, key: &Key) -> Vec<saved::Value> {
        values(&frame_of(&self.program.rules[rule].binder, key).0)
    }
}

pub(super) fn duties_in_order(all: &SlotMap<DutyKey, Duty>) -> Positions<DutyKey> {
    let keys = sorted(all.iter().map(|(key, duty)| (duty.since, duty.norm, &duty.key, key)));
    keys.into_iter().map(|(.., key)| key).collect()
}

pub(super) fn players(
    players: &SavedPlayers,
    taken: &[&Taking],
    endings: &Endings,
) -> saved::Players {
    let arm = |taking: &&Taking| saved::ArmTaken {
        arm: (taking.arm.file.0, taking.arm.start),
        taker: taking.taker.map(number),
        binding: values(&taking.binding),
        time: taking.time,
    };
    let ending = |(player, ending): (Option<EntityId>, &Ending)| saved::Ending {
        player: player.map(number),
        words: ending.words.to_string(),
        score: ending.score,
    };
    saved::Players {
        question_numbers: players.asked.iter().map(|asked| asked.number).collect(),
        arms_taken: taken.iter().map(arm).collect(),
        endings: endings.iter().map(ending).collect(),
        is_over: endings.is_over(),
        transcript: players.transcript.clone(),
        answers: players.answers.iter().map(|answer| answer.to_string()).collect(),
        questions: players.questions,
    }
}

fn phase(phase: &Phase) -> saved::Phase {
    match phase {
        Phase::Planning => saved::Phase::Planning,
        Phase::Acting => saved::Phase::Acting,
        Phase::Asleep(reason) => saved::Phase::Asleep(reason.to_string()),
        Phase::Satisfied => saved::Phase::Satisfied,
        Phase::Over => saved::Phase::Over,
    }
}

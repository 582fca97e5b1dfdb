//! Rules, and what they have set going: duties, plans and idle time.

use rustc_hash::FxHashMap;

use super::present::Threads;
use super::{Exporter, cause, number, sorted, stamp, value, values};
use crate::engine::kernel::keys::DutyKey;
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::bindings::frame_of;
use crate::engine::model::live::Requester;
use crate::engine::model::moves::Move;
use crate::engine::systems::plans::pursuit::{Phase, Purpose, Pursuit};
use crate::save::portable as saved;

impl Exporter<'_> {
    pub(super) fn rules(&self) -> Vec<saved::Rule> {
        let rules = self.program.rules.entries().map(|(id, rule)| {
            let holding = sorted(self.systems.triggers.true_bindings(id)).into_iter();
            saved::Rule {
                name: self.names.rules[id].clone(),
                holding: holding.map(|key| values(&frame_of(&rule.binder, key).0)).collect(),
                // Its clocks are in the supplement.
                timer: None,
            }
        });
        rules.collect()
    }

    pub(super) fn idlers(&self) -> Vec<saved::Idler> {
        let timers = self.timers_by(|timer| match timer {
            Timer::IdleAgent(agent) => Some(*agent),
            _ => None,
        });
        let idlers =
            sorted(self.systems.ambients.iter().copied()).into_iter().map(|(agent, last_draw)| {
                saved::Idler { agent: agent.0, last_draw, next_draw: timers.get(&agent).copied() }
            });
        idlers.collect()
    }

    pub(super) fn duties_and_pursuits(
        &self,
        threads: &Threads,
    ) -> (Vec<saved::Duty>, Vec<saved::Pursuit>) {
        let all = self.systems.duties.iter();
        let keys = sorted(all.map(|(key, duty)| (duty.since, duty.norm, &duty.key, key)));
        let keys: Vec<DutyKey> = keys.into_iter().map(|(.., key)| key).collect();
        let positions: FxHashMap<DutyKey, u32> = keys.iter().copied().zip(0..).collect();
        let pursuits = self.systems.plans.pursuits.iter();
        let pursuits = pursuits.filter_map(|pursuit| self.pursuit(pursuit, threads, &positions));
        (self.duties(&keys), pursuits.collect())
    }

    fn duties(&self, keys: &[DutyKey]) -> Vec<saved::Duty> {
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
            let duty = &self.systems.duties[*key];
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

    fn pursuit(
        &self,
        pursuit: &Pursuit,
        threads: &Threads,
        duties: &FxHashMap<DutyKey, u32>,
    ) -> Option<saved::Pursuit> {
        let lives = self.lives;
        let purpose = match pursuit.purpose {
            Purpose::Goal(goal) => {
                saved::Purpose::Goal(self.names.rules[*self.names.goals.get(&goal)?].clone())
            }
            Purpose::Achieve(thread) => {
                saved::Purpose::Achieve(threads.get_index_of(&thread)? as u32)
            }
            Purpose::Duty(duty) => saved::Purpose::Duty(*duties.get(&duty.key)?),
            Purpose::Repair(key, candidate) => {
                let requirements = (0..).zip(&self.program.events[lives[key].event].requirements);
                let aimed =
                    requirements.filter(|(_, it)| pursuit.aim.conditions.contains(&it.condition));
                saved::Purpose::Repair {
                    occurrence: lives[key].id.0,
                    requirements: aimed.map(|(position, _)| position).collect(),
                    candidate: candidate.map(number),
                }
            }
        };
        let steps = pursuit.steps.iter().map(|step| saved::PlanStep {
            action: planned(&step.action),
            after: step.after.iter().map(|&earlier| earlier as u32).collect(),
            occurrence: step.live.map(|key| lives[key].id.0),
            is_done: step.is_done,
        });
        Some(saved::Pursuit {
            purpose,
            variables: values(&pursuit.aim.frame),
            agent: pursuit.agent.map(number),
            standing: pursuit
                .inherited_rank
                .as_ref()
                .map(|(priority, family)| (priority.outermost(), *family)),
            cause: cause(pursuit.cause),
            phase: phase(&pursuit.phase),
            has_begun: pursuit.has_begun,
            steps: steps.collect(),
            left_out: pursuit.left_out.iter().map(planned).collect(),
            plans_left: pursuit.plans_left,
            plans_allowed: pursuit.plans_allowed,
        })
    }
}

fn planned(action: &Move) -> saved::Move {
    saved::Move { event: action.event.0, roles: values(&action.roles) }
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

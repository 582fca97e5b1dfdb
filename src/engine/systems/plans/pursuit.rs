//! A pursuit is something that is wanted, and the plan for it.

use crate::engine::kernel::keys::{DutyKey, LiveKey, ThreadKey};
use crate::engine::kernel::limits::InstantCount;
use crate::engine::model::moves::Move;
use crate::engine::model::rank::Priority;
use crate::engine::planning::Aim;
use crate::ir::{GoalId, NormId};
use crate::source::Span;
use crate::world::{Cause, EntityId};

/// Something that is wanted, and the plan for it.
#[derive(Clone)]
pub(crate) struct Pursuit {
    pub purpose: Purpose,
    pub aim: Aim,
    /// The agent who plans. With none, the director does.
    pub agent: Option<EntityId>,
    /// The priority and the family that its steps rank with. With none, each has its own.
    pub inherited_rank: Option<(Priority, u64)>,
    pub cause: Cause,
    pub span: Span,
    pub steps: Vec<Step>,
    pub phase: Phase,
    pub plans_left: u32,
    pub plans_allowed: u32,
    pub left_out: Vec<Move>,
    pub(super) is_due: bool,
    pub(super) has_news: bool,
    /// Set when one of its steps has just been done, so that the step's own changes do not have the plan checked again.
    pub(super) expects_changes: bool,
    pub has_begun: bool,
    pub(super) chain: InstantCount,
    /// How many pursuits were started before this one.
    pub(super) number: u64,
}

impl Pursuit {
    pub fn new(
        purpose: Purpose,
        aim: Aim,
        agent: Option<EntityId>,
        cause: Cause,
        span: Span,
    ) -> Pursuit {
        Pursuit {
            purpose,
            aim,
            agent,
            inherited_rank: None,
            cause,
            span,
            steps: Vec::new(),
            phase: Phase::Planning,
            plans_left: u32::MAX,
            plans_allowed: u32::MAX,
            left_out: Vec::new(),
            is_due: false,
            has_news: false,
            expects_changes: false,
            has_begun: !matches!(
                purpose,
                Purpose::Goal(_) | Purpose::Duty(_) | Purpose::Repair(..)
            ),
            chain: InstantCount::default(),
            number: 0,
        }
    }

    pub fn allow(&mut self, plans: u32) {
        (self.plans_left, self.plans_allowed) = (plans, plans);
    }

    /// Whether something has changed that its plan has yet to be checked against.
    pub fn has_news(&self) -> bool {
        self.has_news
    }

    pub fn live_steps(&self) -> Vec<LiveKey> {
        self.steps.iter().filter_map(|step| step.live).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Goal(GoalId),
    Achieve(ThreadKey),
    Duty(Obligation),
    /// To meet an occurrence's conditions or, with an entity, to qualify that for one of its roles.
    Repair(LiveKey, Option<EntityId>),
}

#[derive(Clone)]
pub(crate) enum Phase {
    Planning,
    Acting,
    /// There is no plan, for this reason.
    Asleep(std::sync::Arc<str>),
    /// The condition that the goal maintains is true.
    Satisfied,
    /// A goal has been achieved, and is not pursued again while it stays live.
    Over,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub action: Move,
    pub after: Vec<usize>,
    pub live: Option<LiveKey>,
    pub is_done: bool,
}

/// The obligation that a plan is for.
#[derive(Clone, Copy)]
pub(crate) struct Obligation {
    pub key: DutyKey,
    pub norm: NormId,
    pub is_timed: bool,
}

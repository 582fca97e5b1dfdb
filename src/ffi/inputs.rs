//! What a host asks of a run, and does to it.

use std::ffi::c_char;

use super::boundary::{Answer, EvtStatus, Failure, Loan, Out, OutList, text};
use super::run::{EvtRun, with_run};
use crate::api::{Choice, Entity, Value};

/// Which fields of an `EvtValue` hold it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvtKind {
    /// It is `none`.
    None = 0,
    /// `integer` is 0 or 1.
    Bool = 1,
    /// `integer`, and `number` too.
    Int = 2,
    /// `number`, in metres, seconds and degrees. A duration is in seconds too.
    Number = 3,
    /// `text`: a text without its quotes, or an enum's member.
    Text = 4,
    /// `x` and `y`.
    Point = 5,
    /// The one of `entities`.
    Entity = 6,
    /// `count` `entities`.
    Group = 7,
    /// Only `written` has it.
    Other = 8,
}

/// The answer to a query. The fields that its kind does not use are 0 or null.
#[repr(C)]
pub struct EvtValue {
    pub kind: EvtKind,
    /// As it would be written in a scenario.
    pub written: *const c_char,
    pub text: *const c_char,
    pub integer: i64,
    pub number: f64,
    pub x: f64,
    pub y: f64,
    pub entities: *const u32,
    pub count: usize,
}

/// Something that a player can do now: an arm of a `choose` that waits, an answer to type, or an `offer`.
#[repr(C)]
pub struct EvtChoice {
    /// The words to show.
    pub label: *const c_char,
    /// Whose it is.
    pub player: u32,
    /// 1 if it may be left alone. With 0, an event waits until one of its arms is taken.
    pub is_offer: i32,
}

fn lend(value: &Value, loan: &mut Loan<u32>) -> EvtValue {
    let (entity, group, point) = (value.as_entity(), value.as_group(), value.as_point());
    let kinds = [
        (value.is_none(), EvtKind::None),
        (value.as_bool().is_some(), EvtKind::Bool),
        (value.as_int().is_some(), EvtKind::Int),
        (value.as_number().is_some(), EvtKind::Number),
        (value.as_text().is_some(), EvtKind::Text),
        (point.is_some(), EvtKind::Point),
        (entity.is_some(), EvtKind::Entity),
        (group.is_some(), EvtKind::Group),
    ];
    let members = entity.into_iter().chain(group.into_iter().flatten());
    let (entities, count) = loan.renew().list(members.map(Entity::number).collect());
    let [x, y] = point.unwrap_or_default();
    EvtValue {
        kind: kinds.into_iter().find(|(is_it, _)| *is_it).map_or(EvtKind::Other, |(_, kind)| kind),
        written: loan.text(&value.to_string()),
        text: loan.text_if_any(value.as_text()),
        integer: value.as_int().or(value.as_bool().map(i64::from)).unwrap_or(0),
        number: value.as_number().unwrap_or(0.0),
        x,
        y,
        entities: if count == 0 { std::ptr::null() } else { entities },
        count,
    }
}

/// The value of an expression in reality. An error in it does not stop the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_run_query(
    run: *mut EvtRun,
    expression: *const c_char,
    value: *mut EvtValue,
) -> EvtStatus {
    unsafe {
        with_run(run, |host| {
            let out = Out::new(value, "value")?;
            let value = host.run.query(text(expression, "expression")?)?;
            Ok(out.put(lend(&value, &mut host.loans.value)))
        })
    }
}

/// The value of an expression in an agent's beliefs. It lends the same memory as `evt_run_query`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_run_query_as(
    run: *mut EvtRun,
    agent: u32,
    expression: *const c_char,
    value: *mut EvtValue,
) -> EvtStatus {
    unsafe {
        with_run(run, |host| {
            let out = Out::new(value, "value")?;
            let value =
                host.run.query_as(Entity::numbered(agent), text(expression, "expression")?)?;
            Ok(out.put(lend(&value, &mut host.loans.value)))
        })
    }
}

/// Takes a step that needs no time, as in `set ann.money = 5` or `start shop(ann)`. `cancel`, `spawn`,
/// `remove` and `narrate` work too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_run_perform(run: *mut EvtRun, step: *const c_char) -> EvtStatus {
    unsafe {
        with_run(run, |host| {
            host.run.perform(text(step, "step")?)?;
            Ok(EvtStatus::Ok)
        })
    }
}

/// What the players can do now: the arms of each choice that waits, oldest first, and then the offers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_run_choices(
    run: *mut EvtRun,
    choices: *mut *const EvtChoice,
    count: *mut usize,
) -> EvtStatus {
    unsafe {
        with_run(run, |host| {
            let out = OutList::new(choices, "choices", count)?;
            host.choices = host.run.choices()?;
            let loan = host.loans.choices.renew();
            let listed = host.choices.iter().map(|choice| EvtChoice {
                label: loan.text(choice.label()),
                player: choice.player().number(),
                is_offer: choice.is_offer().into(),
            });
            let listed = listed.collect();
            Ok(out.put(loan.list(listed)))
        })
    }
}

/// The id of the label at this position in the last list from `evt_run_choices`, or `EVT_STATUS_NONE` if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_run_choice_line(
    run: *mut EvtRun,
    position: usize,
    id: *mut *const c_char,
) -> EvtStatus {
    unsafe {
        with_run(run, |host| {
            let (out, loan) = (Out::new(id, "id")?, host.loans.choice_line.renew());
            let choice = listed_choice(&host.choices, position)?;
            Ok(out.put_if_any(choice.line_id().map(|id| loan.text(id))))
        })
    }
}

/// Takes the choice at this position in the last list from `evt_run_choices`, unless it is no longer open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_run_answer(run: *mut EvtRun, position: usize) -> EvtStatus {
    unsafe {
        with_run(run, |host| {
            host.run.answer(listed_choice(&host.choices, position)?)?;
            Ok(EvtStatus::Ok)
        })
    }
}

pub(super) fn listed_choice(choices: &[Choice], position: usize) -> Answer<&Choice> {
    choices.get(position).ok_or_else(|| {
        let message = format!("there is no choice {position} in a list of {}", choices.len());
        Failure(EvtStatus::ErrorArgument, message)
    })
}

//! Tellings that differ from the truth, and the `tell` steps that could change a belief.

use super::sites::{Step, steps};
use super::view::View;
use super::{Finding, Inquiry, MOST_WAYS, Wanted, steps};
use crate::ir::{ChangeKind, Command, News, Op, TableId};
use crate::world::{FactId, Mind, Value};

/// The last telling of a fact, if it differs from the truth that the view has.
pub(super) fn contrary_telling(
    inquiry: &Inquiry,
    view: &View,
    id: FactId,
    real: &Value,
) -> Option<Finding> {
    let cx = inquiry.cx;
    let (world, show, fact) = (cx.world, cx.show(), &cx.world.facts()[id]);
    if view.mind.map_or(!inquiry.looks_ahead, |mind| mind.via.is_some()) {
        return None;
    }
    let (listener, told) = world.last_telling(id, view.mind.map(|it| it.agent), view.at)?;
    let (said, stamp) = (&told.version.value, told.version.stamp);
    if said == real || cx.is_folded(stamp) || said == world.value(fact.table, &fact.key, stamp) {
        return None;
    }
    let is_subject = world.facts().columns[fact.table].subjects(&fact.key).any(|it| it == listener);
    let objection = match view.mind {
        None => "a telling never changes reality; `hears` reacts to one",
        Some(mind) if !world.is_evident(mind, fact.table, &fact.key) => "later news has won",
        Some(_) if is_subject => {
            "an agent always knows the truth about itself; `hears` reacts to the telling"
        }
        Some(_) => "what is `public` cannot be misbelieved; `hears` reacts to the telling",
    };
    Some(Finding::plain(format!(
        "{} told {} `{}` at {}, but {objection}",
        show.entity(told.teller?),
        show.entity(listener),
        show.statement(id, said),
        cx.time(stamp)
    )))
}

/// The steps that could change the belief that the question is about.
pub(super) fn ways_to_tell(
    inquiry: &mut Inquiry,
    view: &View,
    (table, key): (TableId, &[i64]),
    keys: &Wanted,
) -> Vec<Finding> {
    let cx = inquiry.cx;
    let is_open = |mind: &Mind| mind.via.is_none() && !cx.world.is_evident(*mind, table, key);
    let Some(mind) =
        view.mind.filter(is_open).filter(|_| view.is_about_mind && inquiry.looks_ahead)
    else {
        return Vec::new();
    };
    let other = match cx.world.believed(mind, table, key, view.at).0 {
        Value::Bool(truth) => Some(Value::Bool(!truth)),
        _ => None,
    };
    let wanted = [&[Some(mind.agent.into()), None, other], keys].concat();
    telling_steps(inquiry, table, &wanted)
}

/// Why a `hears` has not come.
pub(super) fn unheard(inquiry: &mut Inquiry, table: TableId, wanted: &Wanted) -> Vec<Finding> {
    let mut findings = telling_steps(inquiry, table, wanted);
    if findings.is_empty() {
        findings.push(Finding::plain(
            "no `tell` in the scenario says that outright, and what is only seen is not heard",
        ));
    }
    findings
}

/// The values are the listener, the teller, the value and then the keys.
fn telling_steps<'a>(inquiry: &mut Inquiry<'a>, table: TableId, wanted: &Wanted) -> Vec<Finding> {
    let cx = inquiry.cx;
    let telling = |step: Step<'a>| {
        let Op::Command(Command::Tell { speaker, listener, news: News::Change(change) }) =
            &step.instruction.op
        else {
            return None;
        };
        let (value, keys) = match &change.kind {
            ChangeKind::Assign { table: own, keys, value } if *own == table => (value, &keys[..]),
            ChangeKind::Put { entity, place } if table == TableId::POS => {
                (place, std::slice::from_ref(entity))
            }
            _ => return None,
        };
        let terms = [listener, speaker, value].into_iter().chain(keys).map(Some);
        Some((step, cx.fit(cx.view_of(&[]), terms, wanted)?))
    };
    let found: Vec<_> = steps(cx.program).filter_map(telling).take(MOST_WAYS).collect();
    found
        .iter()
        .map(|(step, view)| steps::untaken(inquiry, *step, view, "it would be told in"))
        .collect()
}

//! Changes `var`s. Each branch has a copy of its parent's frame, so a change is made in every copy.

use smallvec::SmallVec;

use super::Core;
use super::hooks::Hooks;
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::model::thread::Wait;
use crate::engine::model::threads::Threads;
use crate::ir::{Assignment, Change};
use crate::world::{Outcome, Value, add, overflow, set_slot};

/// Every value is read before any variable or fact changes.
#[inline(never)]
pub(super) fn assign<S: Hooks>(
    core: &mut Core<S>,
    key: ThreadKey,
    assignments: &[Assignment],
    changes: &[Change],
) -> Outcome {
    let (mut eval, mut values) = (core.eval(key), SmallVec::<[_; 2]>::new());
    for assignment in assignments {
        if !eval.is_any_empty(&assignment.unless_empty) {
            values.push((assignment, eval.value(&assignment.value)?));
        }
    }
    if !changes.is_empty() {
        core.set(key, changes)?;
    }
    let (threads, mut waiting) = (&mut core.state.threads, Vec::new());
    for (assignment, mut value) in values {
        if assignment.is_added {
            let before = threads[key].frame.get(assignment.slot.0 as usize).unwrap_or(&Value::None);
            value = add(before, &value).ok_or_else(|| overflow(assignment.span))?;
        }
        write_copies(threads, key, assignment, &value, &mut waiting);
    }
    waiting.into_iter().try_for_each(|thread| core.watch_until(thread))
}

/// Writes to the thread that declared the variable and to all its branches, and lists those that may be watching it.
fn write_copies(
    threads: &mut Threads,
    key: ThreadKey,
    assignment: &Assignment,
    value: &Value,
    waiting: &mut Vec<ThreadKey>,
) {
    let mut pending: SmallVec<[ThreadKey; 4]> =
        smallvec::smallvec![threads.ancestor(key, assignment.branches_up)];
    while let Some(key) = pending.pop() {
        let Some(thread) = threads.get_mut(key) else { continue };
        set_slot(&mut thread.frame, assignment.slot, value.clone());
        pending.extend(thread.children.iter().rev().copied());
        waiting.extend(matches!(thread.wait, Wait::Until(_) | Wait::Acting(_)).then_some(key));
    }
}

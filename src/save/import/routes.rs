//! Finds where each saved thread goes on in the new scenario, before any is restored.
//!
//! A thread goes on from the step that it is at, wherever an edit has put that. If the step has gone, so has its route,
//! and the occurrence or rule whose thread it is starts again.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::{Bodies, Body, Home};
use super::threads::astray;
use super::{Importer, Migrated, ensure, pick};
use crate::ir::{Op, Pc};
use crate::save::edit::steps::{Alignment, shape};
use crate::save::names::pc_of;
use crate::save::sections as saved;

/// Blocks nest no deeper than brackets do, with room to spare.
const DEEPEST: usize = 1_000;

pub(super) struct Route<'a> {
    pub home: Home,
    pub body: Rc<Body<'a>>,
    /// The position of the thread that it is a branch of.
    pub parent: Option<usize>,
    root: usize,
    depth: usize,
    /// The step that it is at, in the old script and the new.
    pub step: [Pc; 2],
    /// What it does next.
    pub pc: Pc,
    pub skips: Vec<(Pc, Pc)>,
    /// Whether it has no branches.
    pub is_leaf: bool,
    /// Whether its step, or that of another thread of the same root, has gone.
    pub is_lost: bool,
}

/// A route for each thread of the save. One whose event, rule or transition is gone has none.
pub(super) fn find_routes<'a>(importer: &Importer<'a>) -> Migrated<Vec<Option<Route<'a>>>> {
    let threads = &importer.saved.threads;
    let (mut routes, mut bodies) = (Vec::<Option<Route>>::new(), Bodies::default());
    for (position, thread) in threads.iter().enumerate() {
        let route = match thread.origin {
            saved::Origin::Branch(parent) => pick(&routes, parent)?.as_ref().map(|above| Route {
                parent: Some(parent as usize),
                depth: above.depth + 1,
                ..Route::new(above.home, above.body.clone(), above.root)
            }),
            _ => bodies
                .of_root(importer, thread)?
                .map(|(home, body)| Route::new(home, body, position)),
        };
        ensure(route.as_ref().is_none_or(|it| it.depth < DEEPEST), "its blocks nest too deep")?;
        routes.push(route);
    }

    // A thread with branches is at the step that they are in, so those are followed first.
    let (mut branches, mut lost) = (vec![Vec::new(); threads.len()], FxHashSet::default());
    for (position, route) in routes.iter_mut().enumerate().rev() {
        let Some(route) = route else { continue };
        if route.follow(&threads[position], &branches[position])?.is_none() {
            lost.insert(route.root);
        }
        route.parent.into_iter().for_each(|parent| branches[parent].push(route.step));
    }
    routes.iter_mut().flatten().for_each(|route| route.is_lost = lost.contains(&route.root));
    add_skips(&mut routes, threads)?;
    Ok(routes)
}

impl<'a> Route<'a> {
    fn new(home: Home, body: Rc<Body<'a>>, root: usize) -> Route<'a> {
        Route {
            home,
            body,
            parent: None,
            root,
            depth: 0,
            step: [0; 2],
            pc: 0,
            skips: Vec::new(),
            is_leaf: true,
            is_lost: false,
        }
    }

    /// `branches` are the steps that its branches are at. Gives `None` if its step has gone.
    fn follow(&mut self, saved: &saved::Thread, branches: &[[Pc; 2]]) -> Migrated<Option<()>> {
        self.is_leaf = branches.is_empty();
        let Some(next) = saved.next else {
            return ensure(self.is_leaf && self.parent.is_none(), "a thread has no steps")
                .map(Some);
        };
        let steps = &self.body.steps;
        let next = pc_of(steps.old.all, next).ok_or_else(astray)?;
        let found = if !self.is_leaf {
            block_round(steps, branches)
        } else if matches!(saved.wait, saved::Wait::Ready) {
            self.step[0] = next;
            steps.gap_before(next).map(|new| ([next, new], new))
        } else {
            let old = next.checked_sub(1).ok_or_else(astray)?;
            self.step[0] = old;
            steps.step(old).map(|new| ([old, new], new + 1))
        };
        let Some((step @ [old, new], pc)) = found else { return Ok(None) };
        (self.step, self.pc) = (step, pc);
        let is_in_branch = shape::branch_round(steps.new.all, new).is_some();
        Ok((is_in_branch == self.parent.is_some() && steps.keeps_loops(old, new)).then_some(()))
    }

    /// The step that it is at in the new script.
    pub fn op(&self) -> Option<&'a Op> {
        Some(&self.body.steps.new.all.get(self.step[1])?.op)
    }

    pub fn old_op(&self) -> Option<&'a Op> {
        Some(&self.body.steps.old.all.get(self.step[0])?.op)
    }
}

/// The step whose branches these steps are in, and the step after it. They have to be in one such step still, and
/// the branches of a `par` have to stay apart.
fn block_round(steps: &Alignment, inner: &[[Pc; 2]]) -> Option<([Pc; 2], Pc)> {
    let old = shape::branch_round(steps.old.all, inner.first()?[0])?.opener;
    let branch = |step: &[Pc; 2]| shape::branch_round(steps.new.all, step[1]);
    let branches = inner.iter().map(branch).collect::<Option<Vec<_>>>()?;
    let new = branches[0].opener;
    let (was, is) = (&steps.old.all[old].op, &steps.new.all[new].op);
    let starts: FxHashSet<Pc> = branches.iter().map(|branch| branch.steps.start).collect();
    let is_kept = std::mem::discriminant(was) == std::mem::discriminant(is)
        && branches.iter().all(|branch| branch.opener == new)
        && (starts.len() == branches.len() || matches!(is, Op::ForkEach { .. }));
    is_kept.then_some(([old, new], shape::branches_of(steps.new.all, new)?.1))
}

/// Has each thread skip the steps that it has taken, where an edit has moved them ahead of it.
fn add_skips(routes: &mut [Option<Route>], threads: &[saved::Thread]) -> Migrated {
    let mut taken = FxHashMap::<usize, Vec<Pc>>::default();
    for route in routes.iter().flatten().filter(|it| it.is_leaf && !it.is_lost) {
        if route.body.steps.is_edited() {
            taken
                .entry(route.root)
                .or_default()
                .extend(route.body.taken_before(route.step[0]).iter());
        }
    }
    for (route, saved) in routes.iter_mut().zip(threads) {
        let Some(route) = route.as_mut().filter(|route| !route.is_lost) else { continue };
        let steps = &route.body.steps;
        let mut old = taken.get(&route.root).cloned().unwrap_or_default();
        for (step, _) in &saved.skips {
            old.push(pc_of(steps.old.all, *step).ok_or_else(astray)?);
        }
        let own_branches =
            shape::branches_of(steps.new.all, route.step[1]).filter(|_| !route.is_leaf);
        let first = match own_branches {
            Some((branches, _)) => branches.last().map_or(0, |steps| steps.end),
            None => route.pc,
        };
        let mut ahead: Vec<Pc> = old.into_iter().filter_map(|pc| steps.step(pc)).collect();
        ahead.retain(|&pc| pc >= first);
        ahead.sort_unstable();
        for pc in ahead {
            // A step inside one that is skipped is never come to.
            if route.skips.last().is_none_or(|&(_, end)| end <= pc) {
                route.skips.push((pc, shape::end_of(steps.new.all, pc)));
            }
        }
    }
    Ok(())
}

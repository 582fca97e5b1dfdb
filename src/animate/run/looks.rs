//! What tells the parts of a large cast apart: desks that look like desks, and staff in uniform.

use indexmap::{IndexMap, IndexSet};

use super::Run;
use crate::animate::scene::Entity;
use crate::ir::{Expr, Id, Op, Program, Type, TypeId};
use crate::world::{EntityId, World};

/// Among more agents than this, a colour cannot say who somebody is, so it says what.
const LARGEST_CAST_OF_INDIVIDUALS: usize = 30;

/// None is among the colours of individuals.
const UNIFORMS: [&str; 5] = ["#14306e", "#f2e205", "#f7f7f7", "#111418", "#7a1030"];
pub(in crate::animate) const DESK: &str = "#3f6fb5";

/// Numbers the colours of places. Those of one declared type share a colour.
#[derive(Default)]
pub(in crate::animate) struct Tints(IndexSet<(TypeId, Option<EntityId>)>);

impl Tints {
    pub fn of(&mut self, world: &World, place: EntityId) -> usize {
        let ty = world.entities()[place].ty;
        self.0.insert_full((ty, (ty == TypeId::PLACE).then_some(place))).0
    }
}

/// The types that agents queue at. A step that takes any `Thing` says nothing of what most things are.
pub(in crate::animate) fn desk_types(program: &Program) -> Vec<TypeId> {
    let steps = program.scripts.iter().flat_map(|script| &script.instructions);
    let desks = steps.filter_map(|step| {
        let Op::Queue { desk: Expr { ty: Type::Entity(ty), .. }, .. } = &step.op else {
            return None;
        };
        Some(*ty)
    });
    desks.filter(|ty| !matches!(*ty, TypeId::ENTITY | TypeId::THING)).collect()
}

pub(super) fn dress(run: Run, entities: &mut [Entity]) {
    let (program, all) = (run.program, run.world.entities());
    for ty in desk_types(program) {
        all.ever(ty).iter().for_each(|id| entities[id.index()].is_desk = true);
    }

    let agents = all.ever(TypeId::AGENT);
    if agents.len() <= LARGEST_CAST_OF_INDIVIDUALS {
        return;
    }
    let mut trades: IndexMap<TypeId, Vec<usize>> = IndexMap::new();
    agents.iter().for_each(|&id| trades.entry(all[id].ty).or_default().push(id.index()));
    let public = trades.iter().max_by_key(|(_, members)| members.len()).map(|(ty, _)| *ty);
    let staff = trades.iter().filter(|(ty, _)| Some(**ty) != public);
    for ((_, members), uniform) in staff.zip(UNIFORMS) {
        members.iter().for_each(|&member| entities[member].colour = uniform);
    }
    entities.iter_mut().filter(|it| it.is_desk).for_each(|desk| desk.colour = DESK);
}

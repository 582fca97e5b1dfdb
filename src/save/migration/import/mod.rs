//! Builds a run from its portable form, in the scenario that it was saved from or an edited one.
//!
//! Nothing in the form is trusted. Every index is checked, and every link is made from one side only,
//! so whatever is built is a run that the engine could have come to.

mod entities;
mod facts;
mod history;
mod lines;
mod lives;
mod periods;
mod plans;
mod sites;
mod threads;
mod values;
mod waking;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Names, Register};
use crate::base::stack::with_room;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::systems::Engine;
use crate::engine::{Run, Settings, setup};
use crate::ir::{ActionId, EventId, Id, Program, TypeId};
use crate::save::portable as saved;
use crate::save::supplement::Supplement;
use crate::source::{Diagnostic, Span};
use crate::world::{EntityId, Restorer, Show};

/// A saved run on its way into a scenario.
pub(crate) struct Migration<'a> {
    pub snapshot: &'a saved::Snapshot,
    pub supplement: &'a Supplement,
    /// The scenario that it was saved from.
    pub old: &'a Program,
    /// Whether the new scenario, or any of its params, may differ from the old.
    pub is_edited: bool,
}

/// Why a run cannot be carried over.
pub(crate) enum Misfit {
    /// The save says something that no run could have come to.
    Nonsense(String),
    Run(Diagnostic),
}

type Migrated<T = ()> = Result<T, Misfit>;

struct Importer<'a> {
    engine: Engine<'a>,
    saved: &'a saved::Snapshot,
    supplement: &'a Supplement,
    old: Names<'a>,
    new: Names<'a>,
    is_edited: bool,
    /// What the save's lists of names mean in the old program.
    types: Vec<TypeId>,
    events: Vec<EventId>,
    actions: Vec<ActionId>,
    /// Where each of the save's sites is in the new scenario.
    sites: Vec<Span>,
    entity_ids: FxHashMap<saved::EntityNumber, EntityId>,
    /// It stands for every entity that is past the horizon.
    forgotten: Option<EntityId>,
    /// The type that each entity had. One that only the new scenario declares has none.
    old_types: FxHashMap<EntityId, TypeId>,
    lives: FxHashMap<saved::OccurrenceNumber, LiveKey>,
    /// Those whose steps cannot go on from where they are.
    unsettled: FxHashSet<LiveKey>,
    /// By their positions in the save.
    threads: Vec<threads::Place>,
    pending: waking::PendingWork,
    /// A line for each thing that has been dropped or restarted.
    losses: Vec<String>,
}

impl From<Diagnostic> for Misfit {
    fn from(error: Diagnostic) -> Misfit {
        Misfit::Run(error)
    }
}

fn nonsense(what: &str) -> Misfit {
    Misfit::Nonsense(what.to_owned())
}

fn ensure(is_sound: bool, otherwise: &str) -> Migrated {
    if is_sound { Ok(()) } else { Err(nonsense(otherwise)) }
}

fn find<I: Id>(register: &Register<I>, name: &str) -> Migrated<I> {
    let lacked = || Misfit::Nonsense(format!("its scenario has no `{}`", name.escape_debug()));
    register.find(name).ok_or_else(lacked)
}

fn pick<T>(list: &[T], position: u32) -> Migrated<&T> {
    list.get(position as usize).ok_or_else(|| nonsense("it points past the end of a list"))
}

impl Migration<'_> {
    /// Gives the run, and what was dropped or restarted. Events that are gone are retired into `program`.
    pub fn into_run(
        self,
        program: &mut Program,
        mut settings: Settings,
    ) -> Migrated<(Run, Vec<String>)> {
        let params = std::mem::take(&mut settings.params);
        self.retire_events(program)?;
        let program = &*program;
        let mut opening = Run::new(program, Settings { is_traced: false, ..settings.clone() });
        opening.with_engine(program, |engine| setup::build_world(engine, &params))?;

        let mut run = Run::new(program, settings);
        run.limit_memory();
        let (is_traced, past) = (run.settings.is_traced, &self.snapshot.past);
        let (old, new) = (Names::of(self.old), Names::of(program));
        let mut importer = Importer {
            engine: Engine {
                program,
                world: &mut run.world,
                state: &mut run.state,
                systems: &mut run.systems,
                records: None,
            },
            saved: self.snapshot,
            supplement: self.supplement,
            is_edited: self.is_edited,
            types: past.types.iter().map(|it| find(&old.types, it)).collect::<Migrated<_>>()?,
            events: past
                .events
                .iter()
                .map(|it| find(&old.events, &it.name))
                .collect::<Migrated<_>>()?,
            actions: past
                .actions
                .iter()
                .map(|it| find(&old.actions, it))
                .collect::<Migrated<_>>()?,
            sites: sites::follow(&past.sites, &self.old.sources, &program.sources),
            old,
            new,
            entity_ids: FxHashMap::default(),
            forgotten: None,
            old_types: FxHashMap::default(),
            lives: FxHashMap::default(),
            unsettled: FxHashSet::default(),
            threads: Vec::new(),
            pending: Default::default(),
            losses: Vec::new(),
        };
        with_room(program.depth, || {
            importer.restore(&opening)?;
            importer.wake(Some(&mut run.records).filter(|_| is_traced))
        })?;
        let losses = importer.losses;
        Ok((run, losses))
    }

    fn retire_events(&self, program: &mut Program) -> Migrated {
        let names = |program: &Program| Register::of(&program.events, |event| event.name.clone());
        let (old, new, past) = (names(self.old), names(program), &self.snapshot.past);
        let used: FxHashSet<u32> = past.occurrences.iter().map(|it| it.event).collect();
        for (position, saved::Event { name, .. }) in (0..).zip(&past.events) {
            if new.find(name).is_none() && used.contains(&position) {
                let event = &self.old.events[find(&old, name)?];
                super::retire(program, &super::retirement(name.clone(), event));
            }
        }
        Ok(())
    }
}

impl<'a> Importer<'a> {
    /// Puts all that was saved in its place. `opening` is the new scenario's starting world.
    fn restore(&mut self, opening: &Run) -> Migrated {
        let (saved, present) = (self.saved, &self.saved.present);
        let saved::Stamp(time, count) = saved.now;
        let now = crate::world::Stamp::new(time, count);
        self.restorer().set_clock(now.ok_or_else(|| nonsense("its clock is out of range"))?);
        values::check_counts([present.last_order, present.questions])?;
        let has_room = saved.past.next_numbers.iter().all(|next| *next < u32::MAX - (1 << 26));
        ensure(has_room, "a count is out of range")?;

        self.engine.state.kernel.restore_last_serial(present.last_order);

        self.restore_entities(opening)?;
        for numbering in &self.supplement.numberings {
            if let Some(ty) = self.new.types.find(&numbering.ty) {
                self.restorer().renumber(ty, &numbering.numbers, numbering.made);
            }
        }
        self.restore_floor(opening)?;
        self.restore_history()?;
        self.engine
            .state
            .kernel
            .subscriptions
            .listen_for_rules(self.engine.program, self.engine.world);
        self.restore_lives()?;
        self.restore_facts(opening)?;
        Restorer::of(self.engine.world).index_positions(self.engine.program);
        self.restore_threads()?;
        self.restore_lines()?;
        self.restore_rules()?;
        self.restore_periods()?;
        self.restore_plans()?;
        self.restore_priorities();

        let players = &mut self.engine.systems.players;
        players.set_attended(true);
        present.answers.iter().for_each(|answer| players.answer_ahead(answer.as_str().into()));
        players.restore_questions(present.questions);
        let outline = present.outline.iter().map(|heading| heading.map(crate::world::OccurrenceId));
        self.engine.state.restoring().layout.restore(outline.collect());
        Ok(())
    }

    fn restorer(&mut self) -> Restorer<'_> {
        Restorer::of(self.engine.world)
    }

    /// For words about what the new scenario may lack.
    fn show_old(&self) -> Show<'_> {
        Show { program: self.old.program, world: self.engine.world }
    }

    fn live(&self, number: saved::OccurrenceNumber) -> Migrated<LiveKey> {
        let key = self.lives.get(&number).copied();
        key.ok_or_else(|| nonsense("it goes on with an occurrence that has ended"))
    }
}

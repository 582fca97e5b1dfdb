//! A compiled scenario and its entities, for tests that build one part of the engine alone.

use crate::Scenario;
use crate::ir::{EventId, Program};
use crate::world::{Author, EntityId, Show, World};

pub(super) struct Fixture {
    scenario: Scenario,
    pub world: World,
}

impl Fixture {
    /// The entities of the world block are made, and get no attributes.
    pub fn new(source: &str, seed: u64) -> Fixture {
        let scenario = Scenario::compile(source).unwrap();
        let program = &scenario.compiled.program;
        let mut world = World::new(program, seed, None);
        for (id, population) in program.setup.named.entries() {
            let made = world.add_entities(program, population, None, Author::default());
            world.bind_name(program, id, made);
        }
        world.end_setup();
        Fixture { scenario, world }
    }

    pub fn program(&self) -> &Program {
        &self.scenario.compiled.program
    }

    pub fn show(&self) -> Show<'_> {
        Show { program: self.program(), world: &self.world }
    }

    pub fn entity(&self, name: &str) -> EntityId {
        let (id, _) = self.program().setup.named.entries().find(|(_, it)| it.name == name).unwrap();
        self.world.named()[id].entity().unwrap()
    }

    pub fn event(&self, name: &str) -> EventId {
        self.program().events.entries().find(|(_, it)| it.name == name).unwrap().0
    }
}

//! What the targets in `fuzz/` need and the API lacks. Only they and the tests build it.

use crate::pddl;
use crate::plan::{Budget, Planner};
use crate::source::{Colour, SourceMap, render};

const MEMORY: usize = 8 << 20;
const STATES: usize = 200;

/// Gives all the work one large stack, so that no part of it has to make its own.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    crate::base::stack::with_room(crate::base::stack::ANY_DEPTH, work)
}

/// What `evt fmt` makes of a source, if it parses.
pub fn format(source: &[u8]) -> Option<String> {
    let mut sources = SourceMap::default();
    let file = sources.add_bytes("main.evt", source).ok()?;
    crate::syntax::format(file, &sources.file(file).text).ok()
}

/// What `evt plan` says of a task, within a small budget: its messages, and then the steps of a plan.
pub fn plan(domain: &[u8], problem: &[u8]) -> Vec<String> {
    let (mut sources, mut warnings) = (SourceMap::default(), Vec::new());
    let (domain, problem) =
        (sources.add_bytes("domain.pddl", domain), sources.add_bytes("problem.pddl", problem));
    let loaded =
        domain.and_then(|domain| pddl::load(&sources, domain, problem?, MEMORY, &mut warnings));
    let messages = warnings.iter().chain(loaded.as_ref().err());
    let mut lines: Vec<String> = messages.map(|it| render(it, &sources, Colour::Plain)).collect();
    if let Ok(ground) = loaded {
        let budget = Budget { cheapest: STATES, any: STATES, memory: MEMORY };
        let found = Planner::new(&ground.task).plan(&ground.start, budget);
        lines.extend(found.iter().flat_map(|plan| &plan.steps).map(|&it| ground.step_text(it)));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::{format, plan, with_room};

    #[test]
    fn the_targets_reach_the_formatter_and_the_planner() {
        let formatted = with_room(|| format(b"world {ann:Agent}"));
        assert_eq!(formatted.unwrap(), "world { ann: Agent }\n");
        let domain = b"(define (domain d) (:predicates (lit)) (:action light :effect (lit)))";
        let problem = b"(define (problem p) (:domain d) (:init) (:goal (lit)))";
        assert_eq!(plan(domain, problem), ["(light)"]);
    }
}

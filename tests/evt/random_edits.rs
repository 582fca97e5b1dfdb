//! A run under random edits: no change lands twice, and nobody gets another's facts.

use std::collections::BTreeMap;

use evt::{Options, Run, Scenario};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::api::{advance, ask};
use crate::saves::runner;

/// How many changes a scenario can have. Each adds 1 to an attribute of its own.
const COUNTERS: usize = 24;

#[derive(Clone, Debug)]
enum Step {
    Count(usize),
    Wait(u8),
    Say(u8),
    /// These hold a wait and then a change.
    If(usize),
    Queue(usize),
    Par(usize),
}

impl Step {
    fn source(&self) -> String {
        let count = |counter: &usize| format!("set p.c{counter} += 1");
        match self {
            Step::Count(counter) => count(counter),
            Step::Wait(seconds) => format!("wait {seconds}s"),
            Step::Say(words) => format!("p.say(\"Line {words}\")"),
            Step::If(counter) => format!("if p.badge > 0 {{ wait 2s; {} }}", count(counter)),
            Step::Queue(counter) => format!("queue p at desk {{ {}; wait 1s }}", count(counter)),
            Step::Par(counter) => format!("par {{ wait 3s; {} }}", count(counter)),
        }
    }

    fn counter(&self) -> Option<usize> {
        match self {
            Step::Count(it) | Step::If(it) | Step::Queue(it) | Step::Par(it) => Some(*it),
            Step::Wait(_) | Step::Say(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
enum Edit {
    Reword(Index, u8),
    InsertStep(Index, u8),
    SwapSteps(Index, Index),
    ReverseDeclarations,
    AddRow(Index),
    DeleteRow(Index),
    SwapRows(Index, Index),
}

fn edit() -> impl Strategy<Value = Edit> {
    let index = any::<Index>;
    prop_oneof![
        3 => (index(), 1..9_u8).prop_map(|(at, number)| Edit::Reword(at, number)),
        3 => (index(), any::<u8>()).prop_map(|(at, kind)| Edit::InsertStep(at, kind)),
        2 => (index(), index()).prop_map(|(a, b)| Edit::SwapSteps(a, b)),
        1 => Just(Edit::ReverseDeclarations),
        1 => index().prop_map(Edit::AddRow),
        1 => index().prop_map(Edit::DeleteRow),
        1 => (index(), index()).prop_map(|(a, b)| Edit::SwapRows(a, b)),
    ]
}

#[derive(Default)]
struct Draft {
    steps: Vec<Step>,
    counters: usize,
    /// The badge of each row. Its person is called `p` and that number.
    rows: Vec<usize>,
    badges: usize,
    is_reversed: bool,
    has_moved_a_step: bool,
}

impl Draft {
    fn insert_step(&mut self, at: usize, kind: u8) {
        let step = match kind % 8 {
            0 | 1 => Step::Count(self.counters),
            2 | 3 => Step::Wait(1 + kind / 64),
            4 => Step::Say(kind),
            5 => Step::If(self.counters),
            6 => Step::Queue(self.counters),
            _ => Step::Par(self.counters),
        };
        self.counters += usize::from(step.counter().is_some());
        self.steps.insert(at, step);
    }

    fn add_row(&mut self, at: usize) {
        self.badges += 1;
        self.rows.insert(at, self.badges);
    }

    fn apply(&mut self, edit: &Edit) {
        let (steps, rows) = (self.steps.len(), self.rows.len());
        match edit {
            Edit::Reword(at, number) => {
                if let Step::Wait(old) | Step::Say(old) = &mut self.steps[at.index(steps)] {
                    *old = *number;
                }
            }
            Edit::InsertStep(at, kind) => self.insert_step(at.index(steps + 1), *kind),
            Edit::SwapSteps(a, b) => {
                self.steps.swap(a.index(steps), b.index(steps));
                self.has_moved_a_step = true;
            }
            Edit::ReverseDeclarations => self.is_reversed = !self.is_reversed,
            Edit::AddRow(at) => self.add_row(at.index(rows + 1)),
            Edit::DeleteRow(at) if rows > 1 => drop(self.rows.remove(at.index(rows))),
            Edit::DeleteRow(_) => {}
            Edit::SwapRows(a, b) => self.rows.swap(a.index(rows), b.index(rows)),
        }
    }

    fn source(&self) -> String {
        let counters: String = (0..COUNTERS).map(|it| format!("; c{it}: Int = 0")).collect();
        let steps: Vec<String> = self.steps.iter().map(Step::source).collect();
        let mut declarations = [
            format!("type Clerk: Agent {{ badge: Int = 0; stamp: Int = 0{counters} }}"),
            format!("event visit(p: Clerk) {{ do {{\n{}\n}} }}", steps.join("\n")),
            "cause arrive(p: Clerk) { when p.badge > 0; do { set p.stamp += p.badge * 100; start visit(p) } }".to_owned(),
            "world { desk: Thing; staff: Clerk from \"staff.csv\" }".to_owned(),
        ];
        if self.is_reversed {
            declarations.reverse();
        }
        declarations.join("\n")
    }

    fn compile(&self) -> Scenario {
        let rows: String = self.rows.iter().map(|badge| format!("p{badge},{badge}\n")).collect();
        let sheet = |_: &str| Ok(format!("name,badge\n{rows}").into_bytes());
        Scenario::from_bytes("main.evt", self.source().as_bytes(), sheet).unwrap()
    }
}

#[test]
fn no_change_lands_twice_and_nobody_gets_the_facts_of_another() {
    let sitting = (0..7_u64, prop::collection::vec(edit(), 1..4));
    let case = (prop::collection::vec(any::<u8>(), 4..10), prop::collection::vec(sitting, 1..4));
    let outcome = runner(40).run(&case, |(kinds, sittings)| {
        let mut draft = Draft::default();
        kinds.iter().for_each(|kind| draft.insert_step(draft.steps.len(), *kind));
        (0..3).for_each(|at| draft.add_row(at));
        // Each person has to make every change that was there when they came.
        let mut owed: BTreeMap<usize, usize> = draft.rows.iter().map(|it| (*it, draft.counters)).collect();
        let (mut run, mut story) = (Run::start(&draft.compile(), &Options::new()).unwrap(), draft.source());
        for (seconds, edits) in &sittings {
            advance(&mut run, *seconds);
            edits.iter().for_each(|edit| draft.apply(edit));
            for badge in &draft.rows {
                owed.entry(*badge).or_insert(draft.counters);
            }
            let report;
            (run, report) = Run::carry_over(&run.save().unwrap(), &draft.compile(), &Options::new()).unwrap();
            story += &format!("\nat {:?}:\n{}\n{report:#?}", run.now(), draft.source());
            prop_assert!(!report.iter().any(|line| line.starts_with("restarted")), "{story}");
        }
        advance(&mut run, 600);
        for badge in &draft.rows {
            let facts = format!("p{badge}.badge == {badge} and p{badge}.stamp == {badge}00 and times(visit(p{badge})) == 1");
            prop_assert_eq!(ask(&mut run, &facts), "true", "{}\n{}", facts, story);
            for counter in 0..draft.counters {
                let landings = ask(&mut run, &format!("p{badge}.c{counter}"));
                let may_miss = draft.has_moved_a_step || counter >= owed[badge];
                prop_assert!(landings == "1" || (may_miss && landings == "0"), "p{badge}.c{counter} is {landings}\n{story}");
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

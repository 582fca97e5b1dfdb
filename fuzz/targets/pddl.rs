//! A PDDL domain, followed by a problem, is read, grounded and searched a little way.

#![no_main]

use evt::fuzzing::{plan, with_room};

const OPENING: &[u8] = b"(define";

libfuzzer_sys::fuzz_target!(|task: &[u8]| {
    let start = task.windows(OPENING.len()).rposition(|it| it.eq_ignore_ascii_case(OPENING));
    let (domain, problem) = task.split_at(start.unwrap_or(task.len()));
    with_room(|| plan(domain, problem));
});

//! A save goes on in its own scenario, and in an edited one.

#![no_main]

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::{LazyLock, Mutex};

use evt::fuzzing::with_room;
use evt::{Options, Run, Scenario};
use evt_fuzz::play;
use evt_fuzz::sections::Save;
use evt_fuzz::stored::{Compiled, FirstSave, Sources, Stored};

const MOST_CACHED: usize = 100;
/// One input in so many is carried over as well, which has to compile the save's own scenario.
const EDITED_ONE_IN: u32 = 4;

/// Most inputs share their sources, and compiling them would take most of the time.
static SCENARIOS: LazyLock<Mutex<HashMap<Sources, Option<Scenario>>>> =
    LazyLock::new(Mutex::default);

libfuzzer_sys::fuzz_target!(|file: &[u8]| with_room(|| check(file)));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let is_first = FirstSave::read(&data[..size]).is_some();
    let mutate = if is_first { FirstSave::mutate } else { Save::mutate };
    mutate(data, size, max_size, seed)
});

fn check(file: &[u8]) {
    let options = Options::new().unattended();
    let carry = |scenario| Run::carry_over(file, &scenario, &options).map(|(run, _)| run);
    let first = FirstSave::read(file).map(|save| save.sources);
    let sources = first.or_else(|| Save::read(file)?.sources());
    let Some((own, sources)) = sources.clone().and_then(compile).zip(sources) else {
        return play(Run::load(file, &options));
    };
    let run = carry(own);
    let is_edited_too = run.is_ok() && crc32fast::hash(file).is_multiple_of(EDITED_ONE_IN);
    play(run);
    if is_edited_too && let Some(edited) = compile(edit(sources)) {
        play(carry(edited));
    }
}

fn compile(sources: Sources) -> Option<Scenario> {
    let mut scenarios = SCENARIOS.lock().unwrap();
    if scenarios.len() > MOST_CACHED {
        scenarios.clear();
    }
    let open = |sources: &Sources| {
        let file = Compiled::of(sources.clone()).write();
        Scenario::from_bytes("main.evtc", &file, |_| Err(ErrorKind::NotFound.into())).ok()
    };
    scenarios.entry(sources).or_insert_with_key(open).clone()
}

/// Changes some events, and renames an attribute and an entity that many scenarios have.
fn edit(mut sources: Sources) -> Sources {
    let text = String::from_utf8_lossy(&sources.files[0].1);
    let edited = text.replace("takes ", "takes 1").replace("money", "cash").replace("bob", "rob");
    sources.files[0].1 = (edited + "\n").into_bytes();
    sources
}

//! Scenarios, and the options with which their runs start.

use std::ffi::c_char;
use std::io;

use super::boundary::{
    self, Answer, EvtStatus, Loan, Out, create, duration, free, guard, own, shared, text,
};
use crate::api::{Options, Scenario};

/// A compiled scenario. Any number of runs, on any threads, can start from it, and outlive it.
pub struct EvtScenario {
    pub(super) scenario: Scenario,
    warnings: *const c_char,
    _texts: Loan,
}

/// How a run starts, or goes on from a save. Where these are taken, null stands for the defaults.
pub struct EvtOptions(Options);

impl EvtScenario {
    fn new(scenario: Scenario) -> EvtScenario {
        let each: Vec<String> = scenario.warnings().iter().map(ToString::to_string).collect();
        let mut texts = Loan::default();
        EvtScenario { scenario, warnings: texts.text(&each.join("\n\n")), _texts: texts }
    }
}

/// Reads a `.evt` source with the files that it uses, or a compiled `.evtc`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_scenario_open(
    path: *const c_char,
    scenario: *mut *mut EvtScenario,
) -> EvtStatus {
    unsafe {
        create(scenario, "scenario", || Ok(EvtScenario::new(Scenario::open(text(path, "path")?)?)))
    }
}

/// Takes a compiled `.evtc` from memory, or a source that uses no file but the standard library.
/// Messages call it `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_scenario_from_bytes(
    name: *const c_char,
    bytes: *const u8,
    length: usize,
    scenario: *mut *mut EvtScenario,
) -> EvtStatus {
    let no_files = |_: &str| Err(io::ErrorKind::NotFound.into());
    unsafe {
        create(scenario, "scenario", || {
            let (name, bytes) = (text(name, "name")?, boundary::bytes(bytes, length)?);
            Ok(EvtScenario::new(Scenario::from_bytes(name, bytes, no_files)?))
        })
    }
}

/// What the compiler warned of, or an empty text. It lasts as long as the scenario.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_scenario_warnings(
    scenario: *const EvtScenario,
    warnings: *mut *const c_char,
) -> EvtStatus {
    guard(|| unsafe {
        Ok(Out::new(warnings, "warnings")?.put(shared(scenario, "scenario")?.warnings))
    })
}

/// Null is passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_scenario_free(scenario: *mut EvtScenario) {
    unsafe { free(scenario) }
}

/// Seed 0, every param at its default, all history kept, records made, and choices left to the host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_new(options: *mut *mut EvtOptions) -> EvtStatus {
    unsafe { create(options, "options", || Ok(EvtOptions(Options::new()))) }
}

/// The same scenario, seed and inputs give the same run everywhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_seed(options: *mut EvtOptions, seed: u64) -> EvtStatus {
    unsafe { change(options, |options| Ok(options.seed(seed))) }
}

/// Gives a `param` a value, written as in a scenario. A text needs no quotes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_set(
    options: *mut EvtOptions,
    param: *const c_char,
    value: *const c_char,
) -> EvtStatus {
    unsafe {
        change(options, |options| Ok(options.set(text(param, "param")?, text(value, "value")?)))
    }
}

/// Forgets history that is older than this, except a principal's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_keep(options: *mut EvtOptions, seconds: f64) -> EvtStatus {
    unsafe { change(options, |options| Ok(options.keep(duration(seconds)?))) }
}

/// Starts records and measures at this time, which counts from the start of the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_warmup(options: *mut EvtOptions, seconds: f64) -> EvtStatus {
    unsafe { change(options, |options| Ok(options.warmup(duration(seconds)?))) }
}

/// Has narration, speech, choices and names shown in the language of a gettext PO file, which errors call `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_translation(
    options: *mut EvtOptions,
    name: *const c_char,
    bytes: *const u8,
    length: usize,
) -> EvtStatus {
    unsafe {
        change(options, |options| {
            Ok(options.translation(text(name, "name")?, boundary::bytes(bytes, length)?))
        })
    }
}

/// Draws the players' choices by the seed, so that nothing waits for an answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_unattended(options: *mut EvtOptions) -> EvtStatus {
    unsafe { change(options, |options| Ok(options.unattended())) }
}

/// Makes no records. The run is the same, and faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_without_records(options: *mut EvtOptions) -> EvtStatus {
    unsafe { change(options, |options| Ok(options.without_records())) }
}

/// Null is passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evt_options_free(options: *mut EvtOptions) {
    unsafe { free(options) }
}

unsafe fn change(
    options: *mut EvtOptions,
    change: impl FnOnce(Options) -> Answer<Options>,
) -> EvtStatus {
    guard(|| {
        let options = unsafe { own(options, "options") }?;
        options.0 = change(options.0.clone())?;
        Ok(EvtStatus::Ok)
    })
}

pub(super) unsafe fn options_or_defaults(options: *const EvtOptions) -> Options {
    unsafe { options.as_ref() }.map_or_else(Options::new, |options| options.0.clone())
}

//! A language for living scenarios: agents with their own beliefs, in events that nobody scripted.
//!
//! `docs/architecture.md` is the map of these modules.

// The command is the only face of the engine so far.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod animate;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod evtc;
mod exec;
mod fcm;
#[cfg(feature = "cli")]
mod graph;
mod ir;
mod pddl;
mod plan;
mod pose;
mod repl;
mod source;
mod space;
mod stack;
mod syntax;
mod testing;
mod trace;
mod world;

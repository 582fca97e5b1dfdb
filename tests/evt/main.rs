//! The `evt` command, driven as a user would. One binary holds these tests, since each costs a link.

#![cfg(test)]
#![cfg(feature = "cli")]

mod graph;
mod maps;
mod sandbox;
mod scenarios;
mod spreadsheets;

//! Real files, the real runner, a real SQLite store and the simulated phone, together.
#![cfg(test)]

mod bench;
mod fixtures;

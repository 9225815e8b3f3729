//! Checks, test rigs and benchmarks for Tapline's developers. Run them with `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

pub mod binary;
#[cfg(unix)]
pub mod rig;

//! Checks, test rigs and benchmarks for Tapline's developers. Run them with `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

#[cfg(unix)]
pub mod rig;

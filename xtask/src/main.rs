//! The command line of `cargo xtask`.

use std::process::ExitCode;

use clap::Parser;
#[cfg(unix)]
use tapline_xtask::rig;

/// Tasks for Tapline's developers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Crash runs and break their phones, and check that no action is repeated or lost.
    #[cfg(unix)]
    Chaos(tapline_xtask::chaos::Chaos),
    /// Fuzz the parsers.
    Fuzz(tapline_xtask::fuzz::Fuzz),
    /// Write docs/tools.md from the catalog.
    Tools,
    /// Serve simulated phones to a real, isolated adb server until Ctrl-C.
    #[cfg(unix)]
    Rig(rig::Serve),
}

fn main() -> anyhow::Result<ExitCode> {
    #[cfg(unix)]
    if let Some(status) = rig::run_as_stand_in() {
        return Ok(status);
    }
    match Task::parse() {
        #[cfg(unix)]
        Task::Chaos(chaos) => chaos.run()?,
        Task::Fuzz(fuzz) => fuzz.run()?,
        Task::Tools => tapline_xtask::tool_reference::run()?,
        #[cfg(unix)]
        Task::Rig(serve) => serve.run()?,
    }
    Ok(ExitCode::SUCCESS)
}

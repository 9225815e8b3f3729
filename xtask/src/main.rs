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
    /// Check that all that the last release offered is still there.
    #[cfg(unix)]
    Compat(tapline_xtask::compat::Compat),
    /// Run the end-to-end suite on a new emulator, an attached phone or the rig.
    #[cfg(unix)]
    E2e(tapline_xtask::e2e::E2e),
    /// Build the dex of the helper that runs on the phone, and check that it links there.
    Helper(tapline_xtask::helper::Helper),
    /// Check the format of all Java, and lint it.
    JavaStyle(tapline_xtask::java_style::JavaStyle),
    /// Check that each crate imports only the layers beneath it.
    Layers,
    /// Have Maestro's own engine run the cases of `fixtures/flows`.
    #[cfg(unix)]
    Maestro(tapline_xtask::maestro::Maestro),
    /// Have Python's adbutils and uiautomator2 drive the rig.
    #[cfg(unix)]
    Peers,
    /// Check Tapline against conformance cases and output recorded on real phones.
    #[cfg(unix)]
    Recorded(tapline_xtask::recorded::Recorded),
    /// Measure how many goals a model reaches on the simulated phone.
    Eval(tapline_xtask::eval::Eval),
    /// Drive `tapline mcp` with the official Python and TypeScript clients.
    Mcp,
    /// Check a fleet of workers around a real Temporal server.
    #[cfg(unix)]
    Fleet(tapline_xtask::fleet::Fleet),
    /// Measure speed and memory beside their baselines.
    #[cfg(unix)]
    Bench(tapline_xtask::bench::Bench),
    /// Check that input past each limit is refused within 512 MiB.
    #[cfg(unix)]
    Limits,
    /// Package the workspace, install from it, and use single crates from outside.
    #[cfg(unix)]
    Package,
    /// Try the report and the inspector in headless Chromium.
    #[cfg(unix)]
    Pages(tapline_xtask::pages::Pages),
    /// Use Studio in headless Chromium.
    #[cfg(unix)]
    Studio(tapline_xtask::studio::Studio),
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
    if let Some(status) = tapline_rig::run_as_stand_in() {
        return Ok(status);
    }
    match Task::parse() {
        #[cfg(unix)]
        Task::Chaos(chaos) => return chaos.run(),
        #[cfg(unix)]
        Task::Compat(compat) => return compat.run(),
        #[cfg(unix)]
        Task::E2e(e2e) => return e2e.run(),
        Task::Helper(helper) => helper.run()?,
        Task::JavaStyle(style) => style.run()?,
        Task::Layers => tapline_xtask::layers::check()?,
        #[cfg(unix)]
        Task::Maestro(maestro) => return maestro.run(),
        #[cfg(unix)]
        Task::Peers => return tapline_xtask::peers::run(),
        #[cfg(unix)]
        Task::Recorded(recorded) => return recorded.run(),
        Task::Eval(eval) => return eval.run(),
        Task::Mcp => tapline_xtask::mcp::run()?,
        #[cfg(unix)]
        Task::Fleet(fleet) => fleet.run()?,
        #[cfg(unix)]
        Task::Bench(bench) => return bench.run(),
        #[cfg(unix)]
        Task::Limits => return tapline_xtask::limits::run(),
        #[cfg(unix)]
        Task::Package => return tapline_xtask::package::run(),
        #[cfg(unix)]
        Task::Pages(pages) => pages.run()?,
        #[cfg(unix)]
        Task::Studio(studio) => studio.run()?,
        Task::Fuzz(fuzz) => fuzz.run()?,
        Task::Tools => tapline_xtask::tool_reference::run()?,
        #[cfg(unix)]
        Task::Rig(serve) => serve.run()?,
    }
    Ok(ExitCode::SUCCESS)
}

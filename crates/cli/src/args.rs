//! The commands and their arguments.

use std::ffi::OsString;

use clap::{Args, Parser, Subcommand, ValueHint};

use crate::commands::{
    adhoc, approve, batch, convert, decide, files, fleet, history, init, mcp, phones, resume,
    retry, run, runs, store, studio, test, tools,
};

/// Runs JSON workflows on Android phones, and resumes them without repeating an action.
#[derive(Parser)]
#[command(name = "tapline", version, after_help = EXIT_CODES)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) global: Global,
    #[command(flatten)]
    pub(crate) leading: test::LeadingFlags,
    #[command(subcommand)]
    pub(crate) command: Command,
}

const EXIT_CODES: &str = "\
Exit codes:
  0    completed
  1    failed or cancelled
  2    bad usage or file
  3    waiting for a person
  4    phone or store unavailable, or held by another process
  130  interrupted";

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// The database of runs [default: workflows/workflows.sqlite3]
    #[arg(long, global = true, env = "TAPLINE_STORE", value_name = "PATH")]
    #[arg(value_hint = ValueHint::FilePath)]
    pub(crate) store: Option<OsString>,
    /// Print one JSON document on stdout
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write a first workflow, and say how to run it
    Init(init::Init),
    /// Check workflow files, with the skills and recordings that they use
    Validate(files::Validate),
    /// Run a workflow
    Run(run::RunFile),
    /// Go on with an unfinished run, or with all of them
    Resume(resume::ResumeRun),
    /// Start a new run that takes over from a failed one
    Retry(retry::Retry),
    /// Run a workflow for each row of a CSV file or a workbook, or on each phone
    Batch(batch::RunBatch),
    /// Run files and folders of workflows and Maestro flows as a suite of tests
    Test(test::Test),
    /// Let waiting runs make their calls, or approve a batch's rows at once
    Approve(approve::Approve),
    /// Refuse a waiting run's call
    Deny(decide::Deny),
    /// Answer a waiting run's question
    Answer(decide::Answer),
    /// Say whether an action that is in doubt happened
    Resolve(decide::Resolve),
    /// End a run, live or not
    Cancel(decide::Decide),
    /// List runs, newest first
    Runs(runs::Runs),
    /// Show a run step by step
    Show(history::Show),
    /// Write an HTML or JUnit report
    Report(history::Report),
    /// Remove old runs that have ended
    Prune(store::Prune),
    /// Copy the store to a file, even while runs go on
    Backup(store::Backup),
    /// List the guarded actions that a restored store has lost
    Reconcile(store::Reconcile),
    /// Run jobs on phones across several hosts, on Temporal
    Fleet(fleet::FleetArgs),
    /// List the phones that adb knows
    Devices,
    /// Check adb, the phones and the driver
    Doctor(phones::Doctor),
    /// List what is on the screen, with a selector for each element
    Screen(phones::Screen),
    /// Call one tool
    Call(adhoc::Call),
    /// List the tools, or show one's arguments
    Tools(tools::Tools),
    /// Have a model reach a goal
    Do(adhoc::DoGoal),
    /// Print a workflow that repeats what a run did
    Export(convert::Export),
    /// Print the workflow for a TouchPilot trace or a Maestro flow
    Convert(convert::Convert),
    /// Write, watch and approve runs in a browser, and serve a JSON API
    Studio(studio::Studio),
    /// Serve phones to an agent, by the Model Context Protocol on stdio
    Mcp(mcp::Mcp),
    /// Print the JSON Schema of workflow files, for editors
    Schema,
    /// Print a shell's completion script
    Completions(files::Completions),
    /// Manage the fast u2 driver
    #[command(subcommand)]
    Driver(phones::DriverCommand),
}

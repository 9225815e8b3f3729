//! `cargo xtask compat`: all that the last release offered is still there.
//! `fixtures/releases/README.md` says what is recorded of it.

mod facts;
mod help;
mod history;
mod rust;
mod tour;
mod transcript;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use self::history::Release;
use crate::binary::{Binary, workspace};
use crate::suite::Suite;

const RELEASE: &str = "0.1.0";
const COMMIT: &str = "a4e6f1b";

/// The arguments of `cargo xtask compat`.
#[derive(clap::Args)]
pub struct Compat {
    /// Run only the checks whose names hold this
    filter: Option<String>,
    /// Build the release from git's history, and write down again what it offers
    #[arg(long)]
    record: bool,
}

/// What is checked together. Temporal takes minutes to build, so the fleet stands apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Core,
    Fleet,
}

impl Part {
    const ALL: [Self; 2] = [Self::Core, Self::Fleet];

    fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Fleet => "fleet",
        }
    }

    /// Where the uses of its crates' items are recorded.
    fn items(self) -> PathBuf {
        recordings().join(format!("{}-items", self.name()))
    }

    /// Where its commands are recorded.
    fn commands(self) -> PathBuf {
        recordings().join(format!("{}-commands.txt", self.name()))
    }

    fn binary(self) -> Result<Binary> {
        match self {
            Self::Core => Binary::find(),
            Self::Fleet => crate::fleet::binary(),
        }
    }
}

impl Compat {
    /// Runs the checks, or makes the recordings that they read.
    pub fn run(self) -> Result<ExitCode> {
        let release = Release::check_out()?;
        let suite = if self.record {
            recording(release.as_ref().ok_or_else(|| anyhow::anyhow!(lacking()))?)
        } else {
            checks(release.as_ref())
        };
        Ok(suite.only(self.filter.as_deref()).run(1))
    }
}

fn checks(release: Option<&Release>) -> Suite<'_> {
    let mut suite = Suite::default();
    for part in Part::ALL {
        suite.add(format!("{} commands of {RELEASE}", part.name()), move || {
            transcript::check(&part.commands(), &part.binary()?)
        });
        suite.add(format!("{} items of {RELEASE}", part.name()), move || rust::check_items(part));
    }
    match release {
        Some(release) => {
            suite.add(format!("tests and examples of {RELEASE}"), || rust::check_tests(release));
        }
        None => suite.leave_unchecked(format!("its tests and examples, since {}", lacking())),
    }
    suite
}

fn recording(release: &Release) -> Suite<'_> {
    let mut suite = Suite::default();
    for part in Part::ALL {
        suite.add(format!("record {} commands", part.name()), move || {
            transcript::record(&part.commands(), &release.binary(part)?)
        });
        suite.add(format!("record {} items", part.name()), move || release.write_items(part));
    }
    suite
}

fn lacking() -> String {
    format!("this clone lacks the commit {COMMIT}; `git fetch --unshallow` gets it")
}

fn recordings() -> PathBuf {
    workspace().join("fixtures/releases").join(RELEASE)
}

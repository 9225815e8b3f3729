//! `tapline fleet`, in a build without the `fleet` feature.

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::Args;

use super::Context;
use crate::exit::Exit;

#[derive(Args)]
#[command(disable_help_flag = true)]
pub(crate) struct FleetArgs {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    _ignored: Vec<OsString>,
}

impl FleetArgs {
    pub(crate) async fn execute(self, _: &Context) -> Result<Exit> {
        bail!(
            "this build has no `fleet` commands. To get them, run this in Tapline's source folder:\n  \
             cargo install --locked --path crates/cli --features fleet"
        )
    }
}

//! `tapline retry`: a new run that takes over from a failed one.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tapline_host::Host;
use tapline_host::runner::RetryFrom;

use super::Context;
use super::attend::Attendant;
use super::load::load;
use crate::exit::Exit;
use crate::options::{OutFlag, PersonFlags, SerialFlag};

#[derive(Args)]
pub(crate) struct Retry {
    /// The failed or cancelled run, or the start of its id
    run: String,
    /// The step to start at [default: the one that failed]
    #[arg(long, value_name = "STEP")]
    from: Option<String>,
    /// A corrected workflow to run instead
    #[arg(long)]
    file: Option<PathBuf>,
    /// Send again an action that has already reached the phone
    #[arg(long)]
    redo: bool,
    /// Go on in mid-workflow even though a run with other values has used the phone since
    #[arg(long)]
    anyway: bool,
    #[command(flatten)]
    serial: SerialFlag,
    #[command(flatten)]
    out: OutFlag,
    #[command(flatten)]
    flags: PersonFlags,
}

impl Retry {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let (file, out) = (self.file.as_deref(), self.out.out.as_deref());
        let mut attendant = Attendant::with_files(context, &self.flags, file, out)?;
        let run_id = attendant.host.run_named(&self.run)?;
        let plan = match file {
            Some(file) => load(&attendant.host, file, &attendant.inputs)?,
            None => attendant.host.run_in_brief(&run_id).await?.1,
        };
        attendant.prepare_for(&plan);
        attendant.take_parameters(&plan.workflow)?;
        let retry = async |host: &Host, variables| {
            let from = RetryFrom::with(variables).redo(self.redo).anyway(self.anyway);
            let from = self.from.iter().fold(from, RetryFrom::step);
            host.retry_at(&run_id, self.serial.device.as_deref(), from.plan(plan.clone())).await
        };
        let outcome = attendant.with_secrets(retry).await;
        attendant.see_through(&plan.workflow, outcome, None).await
    }
}

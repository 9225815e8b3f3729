//! `fleet worker`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use jiff::Timestamp;
use tapline_fleet::{Fleet, Worker};
use tapline_host::Host;

use crate::commands::Context;
use crate::exit::Exit;
use crate::options::RunFlags;
use crate::output::{DIM, inline, styled, tell};
use crate::{person, summary};

#[derive(Args)]
#[command(mut_arg("skills", |skills| skills.hide(true)))]
pub(super) struct Serve {
    /// An adb serial, `sim`, `sim:NAME` or `recorded:DIR` [default: all attached phones, as they come and go]
    #[arg(short, long = "device", value_name = "DEVICE")]
    devices: Vec<String>,
    /// Also take the jobs that have this label
    #[arg(long = "label", value_name = "NAME")]
    labels: Vec<String>,
    /// Approve whatever policy asks about, in every job. It never overrides a deny or a block
    #[arg(short, long)]
    yes: bool,
    /// Let jobs call `install_app`, with any file that this process can read
    #[arg(long)]
    allow_install_app: bool,
    #[command(flatten)]
    run: RunFlags,
}

impl Serve {
    pub(super) async fn execute(self, context: &Context) -> Result<Exit> {
        let mut options = context.options();
        self.run.apply(&mut options)?;
        ensure!(options.skills.is_none(), "a job carries its skills: give --skills to `submit`");
        options.approver = self.yes.then(|| format!("{} (worker --yes)", person::name()));
        options.remarks = Some(Arc::new(|line| {
            let time = styled(DIM, summary::local_time(Timestamp::now()));
            tell(format_args!("{time} {}", inline(line)));
        }));

        let fleet = Fleet::connect().await?;
        person::stop_on_signals(options.stop.clone())?;
        let worker = Worker::new(Host::new(options)).allow_install_app(self.allow_install_app);
        let worker = self.devices.into_iter().fold(worker, Worker::device);
        self.labels.into_iter().fold(worker, Worker::label).serve(&fleet).await?;
        Ok(Exit::Interrupted)
    }
}

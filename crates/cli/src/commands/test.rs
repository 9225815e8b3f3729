//! `tapline test`: files and folders of workflows and Maestro flows, run as a suite.

mod ending;
mod meter;
mod reports;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use tapline_host::Host;
use tapline_host::suite::Request;

use self::meter::Meter;
use self::reports::{ReportFlags, Reports};
use super::Context;
use crate::exit::{Exit, tell_error};
use crate::options::PersonFlags;
use crate::person;

#[derive(Args)]
pub(crate) struct Test {
    /// Workflows and Maestro flows, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A phone to use, or `all`; repeat it for more [default: ANDROID_SERIAL, else the only phone]
    #[arg(short, long = "device", alias = "udid", value_name = "DEVICE", value_delimiter = ',')]
    devices: Vec<String>,
    /// Only the tests that have one of these tags
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    include_tags: Vec<String>,
    /// Leave out the tests that have one of these tags
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    exclude_tags: Vec<String>,
    /// A Maestro workspace's configuration [default: config.yaml in each folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Run a failed test again, up to so many times, unless it sent an irreversible or approved action
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u32,
    /// Begin no more tests once one has failed
    #[arg(long)]
    fail_fast: bool,
    /// Go on with an interrupted suite, and keep the results that it has
    #[arg(long, value_name = "SUITE")]
    resume: Option<String>,
    #[arg(long, hide = true, value_parser = ["android"], ignore_case = true)]
    platform: Option<String>,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    flags: PersonFlags,
}

/// Maestro also takes these before the word `test`, and CI scripts put them there.
#[derive(Args)]
pub(crate) struct LeadingFlags {
    #[arg(short, long = "device", alias = "udid", hide = true, value_delimiter = ',')]
    devices: Vec<String>,
    #[arg(short, long, hide = true, value_parser = ["android"], ignore_case = true)]
    platform: Option<String>,
}

impl LeadingFlags {
    pub(crate) fn is_empty(&self) -> bool {
        self.devices.is_empty() && self.platform.is_none()
    }
}

impl Test {
    pub(crate) async fn execute(self, leading: LeadingFlags, context: &Context) -> Result<Exit> {
        let reports = Reports::begin(&self, context)?;
        context.check_events(self.flags.events)?;
        let meter = Arc::new(Meter::default());
        let mut options = context.options();
        self.flags.apply(&mut options)?;
        let of_runs = meter.clone();
        options.listener = Some(Arc::new(move |notice| of_runs.show_run(notice)));
        let stop = options.stop.clone();
        person::stop_on_signals(stop.clone())?;

        let mut request = self.request(leading)?;
        let of_suite = meter.clone();
        request.listener = Some(Arc::new(move |notice| of_suite.show(notice)));
        let host = Host::new(options);
        let mut suite = host.open_suite(request).await?;
        meter.start(&suite);
        let ran = suite.run().await;
        let time = meter.stop();
        ran?;

        let written = reports.write(&suite).await.inspect_err(tell_error);
        ending::tell_how_it_went(&self, &suite, time, context);
        let exit = ending::exit(&suite, stop.is_raised());
        if written.is_ok() {
            return Ok(exit);
        }
        let run_ids = suite.outcomes().into_iter().flat_map(|outcome| outcome.run_ids);
        Ok(exit.without_output(&host, run_ids).await)
    }

    fn request(&self, leading: LeadingFlags) -> Result<Request> {
        // A script may pass an unset variable, or put a space after a comma.
        let words = |given: &[String]| -> Vec<String> {
            given.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect()
        };
        let mut request = Request::default();
        request.paths.clone_from(&self.paths);
        request.phones = [leading.devices, self.devices.clone()].concat();
        request.inputs = self.flags.parameters.inputs()?;
        request.include_tags = words(&self.include_tags);
        request.exclude_tags = words(&self.exclude_tags);
        request.config.clone_from(&self.config);
        request.retries = self.retries;
        request.fail_fast = self.fail_fast;
        request.resume.clone_from(&self.resume);
        Ok(request)
    }
}

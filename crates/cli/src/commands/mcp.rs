//! `mcp`: serving an agent. Standard output belongs to the protocol.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::Args;
use tapline_host::model::template;
use tapline_host::{Host, secret_variable};
use tapline_mcp::{Server, ServerError};

use super::Context;
use crate::exit::Exit;
use crate::options::{DeviceFlag, RunFlags, seconds};
use crate::person;

#[derive(Args)]
pub(crate) struct Mcp {
    #[command(flatten)]
    device: DeviceFlag,
    /// Let the agent type `TAPLINE_PARAM_<NAME>` as `{NAME}`. It is masked in every reply
    #[arg(long = "secret", value_name = "NAME")]
    secrets: Vec<String>,
    /// The only folder in which the agent may read and save workflows
    #[arg(long, value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Answer `running` once a run has taken this long, before the client gives up [default: 45]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    reply_seconds: Option<Duration>,
    /// Ask the person for approvals and inputs in the client, if it offers elicitation
    #[arg(long)]
    ask_in_client: bool,
    #[command(flatten)]
    flags: RunFlags,
}

impl Mcp {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let mut options = context.options_in(&self.folder);
        self.flags.apply(&mut options)?;
        let stop = options.stop.clone();
        person::stop_on_signals(stop.clone())?;
        let mut server =
            Server::new(&Host::new(options), &self.folder)?.ask_in_client(self.ask_in_client);
        if let Some(time) = self.reply_seconds {
            server = server.reply_within(time);
        }
        if let Some(name) = self.device.device {
            server = server.default_phone(name);
        }
        for name in &self.secrets {
            // Checked first, so that a mistaken NAME=VALUE is not echoed.
            anyhow::ensure!(template::is_name(name), ServerError::BadSecretName);
            let variable = secret_variable(name);
            let value = env::var(&variable).ok().filter(|value| !value.trim().is_empty());
            let value =
                value.with_context(|| format!("the secret `{name}` needs {variable} to be set"))?;
            server = server.secret(name, &value)?;
        }
        server.serve_stdio().await?;
        Ok(if stop.is_raised() { Exit::Interrupted } else { Exit::Completed })
    }
}

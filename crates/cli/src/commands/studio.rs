//! `studio`: the web app, and the invites to its inbox.

use std::io::{self, IsTerminal};
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;
use tapline_host::{Host, Options};
use tapline_studio::{Invites, PublicUrl, Server, Settings, StudioError};

use super::Context;
use crate::exit::Exit;
use crate::options::{DeviceFlag, NotifyFlag, RunFlags};
use crate::output::{inline, note, print, print_json, tell};
use crate::person;

/// Invites are links, so they outlast a restart only if the port does.
const USUAL_PORT: u16 = 4680;
/// Not a flag, since any user of this computer can read a command line.
const TOKEN_VARIABLE: &str = "TAPLINE_STUDIO_TOKEN";

#[derive(Args)]
pub(crate) struct Studio {
    #[command(subcommand)]
    command: Option<StudioCommand>,
    /// The port, or 0 for any [default: 4680, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    device: DeviceFlag,
    /// Listen on this address too, so that colleagues can use their invites
    #[arg(long, value_name = "IP[:PORT]", value_parser = address)]
    listen: Option<(IpAddr, Option<u16>)>,
    /// Where colleagues reach Studio, if that is by a name or through a proxy
    #[arg(long, value_name = "URL", global = true)]
    public_url: Option<PublicUrl>,
    /// The only folder whose files Studio reads and writes
    #[arg(long, value_name = "DIR", default_value = ".", global = true)]
    folder: PathBuf,
    #[command(flatten)]
    notify: NotifyFlag,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Subcommand)]
enum StudioCommand {
    /// Print a link with which a colleague can see and decide the inbox, and nothing else
    Invite(Invite),
}

#[derive(Args)]
struct Invite {
    /// The name under which their decisions are recorded. An earlier link of theirs stops working
    #[arg(required_unless_present = "list")]
    name: Option<String>,
    /// Make their link stop working, at once
    #[arg(long)]
    revoke: bool,
    /// List who has a link
    #[arg(long, conflicts_with_all = ["name", "revoke"])]
    list: bool,
}

impl Studio {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let options = context.options_in(&self.folder);
        ensure!(self.folder.is_dir(), "{} is not a folder", self.folder.display());
        match &self.command {
            Some(StudioCommand::Invite(invite)) => {
                let invites = Invites::of(&Host::new(options));
                invite.execute(&invites, self.public_url.as_ref(), context)?;
            }
            None => self.serve(options).await?,
        }
        Ok(Exit::Completed)
    }

    async fn serve(self, mut options: Options) -> Result<()> {
        self.flags.apply(&mut options)?;
        self.notify.apply(&mut options);
        person::stop_on_signals(options.stop.clone())?;
        let server = self.bind(&Host::new(options)).await?;
        print(server.link())?;
        if self.listen.is_some_and(|(ip, _)| !ip.is_loopback()) {
            note(
                "tokens and secrets cross the network unencrypted; on one that you do not trust, put a TLS proxy in front instead",
            );
        }
        if !self.no_open
            && io::stdout().is_terminal()
            && open::that_detached(server.single_use_link()).is_err()
        {
            note("no browser could be opened; open that link yourself");
        }
        Ok(server.serve().await?)
    }

    async fn bind(&self, host: &Host) -> Result<Server> {
        let listen_port = self.listen.and_then(|(_, port)| port);
        ensure!(self.port.zip(listen_port).is_none_or(|(a, b)| a == b), "give only one port");
        let port = self.port.or(listen_port);
        let mut settings = Settings::new(&self.folder);
        settings.port = port.unwrap_or(USUAL_PORT);
        settings.listen = self.listen.map(|(ip, _)| ip);
        settings.public_url.clone_from(&self.public_url);
        settings.default_phone.clone_from(&self.device.device);
        settings.owner = person::name();
        settings.token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
        // A proxy would not find another port.
        let may_move = port.is_none() && self.public_url.is_none();
        match Server::bind(host, settings.clone()).await {
            Err(StudioError::Listen { error, .. })
                if may_move && error.kind() == io::ErrorKind::AddrInUse =>
            {
                note(&format!("port {USUAL_PORT} is taken, so links to it lead elsewhere"));
                settings.port = 0;
                Ok(Server::bind(host, settings).await?)
            }
            Err(StudioError::Host(error)) => Err(error.into()),
            bound => Ok(bound?),
        }
    }
}

impl Invite {
    fn execute(&self, invites: &Invites, url: Option<&PublicUrl>, context: &Context) -> Result<()> {
        let Some(name) = &self.name else { return list(invites, context) };
        if self.revoke {
            ensure!(invites.revoke(name)?, "`{name}` has no invite; --list shows who has");
            if context.json {
                return print_json(&json!({ "name": name, "revoked": true }));
            }
            return print(inline(&format!("the link of {name} no longer works")));
        }
        let address = url.map(PublicUrl::to_string).or_else(|| invites.last_address());
        let address = address.unwrap_or_else(|| format!("http://127.0.0.1:{USUAL_PORT}"));
        let link = format!("{address}/?token={}", invites.create(name)?);
        if context.json {
            print_json(&json!({ "name": name, "link": link }))
        } else {
            print(link)
        }?;
        if address.starts_with("http://127.0.0.1:") {
            note(
                "that link works on this computer only; start `studio` with --listen IP or --public-url URL, and invite again",
            );
        }
        Ok(())
    }
}

fn list(invites: &Invites, context: &Context) -> Result<()> {
    let invites = invites.list()?;
    if context.json {
        return print_json(&invites);
    } else if invites.is_empty() {
        tell("nobody is invited");
    }
    let line = |it: &tapline_studio::Invite| format!("{:.0}  {}", it.created_at, inline(&it.name));
    invites.iter().map(line).try_for_each(print)
}

fn address(text: &str) -> Result<(IpAddr, Option<u16>), &'static str> {
    let with_port = text.parse().map(|it: SocketAddr| (it.ip(), Some(it.port())));
    let address = with_port.or_else(|_| text.parse().map(|ip| (ip, None)));
    address.map_err(|_| "expected an IP address of this computer, or 0.0.0.0 for all")
}

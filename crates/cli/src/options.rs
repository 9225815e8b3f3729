//! The flags that several commands share, and the host options that they make.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use tapline_host::adb::Driver;
use tapline_host::model::Decision;
use tapline_host::runner::Screenshots;
use tapline_host::{Inputs, Model, ModelChoice, ModelMode, Options, default_catalog, load_policy};

use crate::exit::tell_failure;
use crate::output::print_json_line;
use crate::person;

#[derive(Args)]
pub(crate) struct DeviceFlag {
    /// An adb serial, `sim`, `sim:NAME` or `recorded:DIR` [default: ANDROID_SERIAL, else the only phone]
    #[arg(short, long)]
    pub(crate) device: Option<String>,
}

#[derive(Args)]
pub(crate) struct SerialFlag {
    /// The serial that the run's phone has now. Another phone is refused
    #[arg(short, long, value_name = "NAME")]
    pub(crate) device: Option<String>,
}

#[derive(Args)]
pub(crate) struct ByFlag {
    /// Who decides, for the record [default: your user name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

impl ByFlag {
    pub(crate) fn name(&self) -> String {
        self.by.clone().unwrap_or_else(person::name)
    }
}

#[derive(Args)]
pub(crate) struct DoubtFlags {
    /// It happened: go on to check its effect
    #[arg(long)]
    done: bool,
    /// It did not happen: send it again
    #[arg(long)]
    not_done: bool,
}

impl DoubtFlags {
    pub(crate) fn decision(&self) -> Option<Decision> {
        match (self.done, self.not_done) {
            (true, _) => Some(Decision::Done),
            (_, true) => Some(Decision::NotDone),
            _ => None,
        }
    }
}

#[derive(Args)]
pub(crate) struct OutFlag {
    /// Once the run has completed, write what its steps saved, as .csv, .json or .xlsx
    #[arg(long, value_name = "FILE")]
    pub(crate) out: Option<PathBuf>,
}

#[derive(Args, Clone, Default)]
pub(crate) struct NotifyFlag {
    /// Post to this webhook when a run waits or ends
    #[arg(long, env = "TAPLINE_NOTIFY", hide_env_values = true, value_name = "URL")]
    notify: Option<String>,
}

impl NotifyFlag {
    pub(crate) fn apply(&self, options: &mut Options) {
        options.webhook = self.notify.clone().filter(|url| !url.is_empty());
    }
}

#[derive(Args, Clone, Default)]
pub(crate) struct ParameterFlags {
    /// A parameter's value. A secret may also come from `TAPLINE_PARAM_<NAME>`, or a prompt
    #[arg(short = 'p', long = "param", value_name = "NAME=VALUE")]
    #[arg(visible_short_alias = 'e', alias = "env")]
    params: Vec<String>,
    /// Keep this variable of a Maestro flow out of everything that is stored or shown
    #[arg(long = "secret", value_name = "NAME", value_delimiter = ',')]
    pub(crate) secrets: Vec<String>,
    /// In a Maestro flow, refuse several matches, a variable with no value, and a check that cannot fail
    #[arg(long)]
    pub(crate) strict: bool,
}

impl ParameterFlags {
    pub(crate) fn inputs(&self) -> Result<Inputs> {
        // The value must not be echoed.
        if self.secrets.iter().any(|name| name.contains('=')) {
            return Err(anyhow!("--secret takes only a name; give the value as any other"));
        }
        let mut inputs = Inputs::default();
        inputs.values = pairs(&self.params, "-p")?;
        let names = self.secrets.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        inputs.secrets = names.map(str::to_owned).collect();
        inputs.strict = self.strict;
        Ok(inputs)
    }
}

/// Split here rather than by clap, which would echo a mistyped secret.
pub(crate) fn pairs(words: &[String], what: &str) -> Result<Vec<(String, String)>> {
    let pair = |(position, word): (usize, &String)| {
        let (name, value) = word
            .split_once('=')
            .ok_or_else(|| anyhow!("{what} number {position} is not NAME=VALUE"))?;
        Ok((name.to_owned(), value.to_owned()))
    };
    (1..).zip(words).map(pair).collect()
}

#[derive(Args, Default)]
#[command(next_help_heading = "Phone options")]
pub(crate) struct DriverFlags {
    /// How to read and touch the screen; `auto` is the helper where it works, else stock [default: auto]
    #[arg(long, value_parser = PossibleValuesParser::new(["auto", "helper", "stock", "u2"]).try_map(|name| name.parse::<Driver>()))]
    driver: Option<Driver>,
    /// How long a silent phone may take before it counts as lost [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    answer_seconds: Option<Duration>,
}

impl DriverFlags {
    pub(crate) fn apply(&self, options: &mut Options) {
        (options.driver, options.answer_timeout) = (self.driver, self.answer_seconds);
    }
}

/// How runs are driven, whoever starts them.
#[derive(Args, Default)]
#[command(next_help_heading = "Run options")]
pub(crate) struct RunFlags {
    /// `default`, `strict` or a policy file
    #[arg(long, value_name = "NAME|FILE")]
    policy: Option<PathBuf>,
    /// Approve calls of this tool where its risk is the only reason to ask. A step that is
    /// `irreversible` or marked for approval still asks
    #[arg(long, value_name = "TOOL", value_delimiter = ',', value_parser = tool_name)]
    allow: Vec<String>,
    /// Where skills are [default: skills/ beside the workflow]
    #[arg(long, value_name = "DIR")]
    skills: Option<PathBuf>,
    /// How long to wait for a lost phone [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    reconnect_seconds: Option<Duration>,
    /// Which steps keep a picture of the screen [default: failures]
    #[arg(long, value_name = "WHICH")]
    screenshots: Option<Which>,
    #[command(flatten)]
    driver: DriverFlags,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Which {
    None,
    Failures,
    All,
}

fn tool_name(typed: &str) -> Result<String, String> {
    let catalog = default_catalog();
    match (catalog.find(typed.trim()), catalog.did_you_mean(typed)) {
        (Some(tool), _) => Ok(tool.name.to_owned()),
        (None, Some(meant)) => Err(format!("there is no such tool; did you mean `{meant}`?")),
        (None, None) => Err("there is no such tool; `tapline tools` lists them".to_owned()),
    }
}

impl RunFlags {
    pub(crate) fn apply(&self, options: &mut Options) -> Result<()> {
        self.driver.apply(options);
        if let Some(name) = &self.policy {
            options.policy = load_policy(name)?;
        }
        for tool in &self.allow {
            options
                .allowed_tools
                .insert(tool.clone(), format!("{} (--allow {tool})", person::name()));
        }
        options.skills.clone_from(&self.skills);
        options.config.reconnect_timeout =
            self.reconnect_seconds.unwrap_or(options.config.reconnect_timeout);
        options.screenshots = self.screenshots.map(|which| match which {
            Which::None => Screenshots::None,
            Which::Failures => Screenshots::Failures,
            Which::All => Screenshots::All,
        });
        options.model = self.model.choice();
        Ok(())
    }
}

/// What a person at the command line may say about a run.
#[derive(Args, Default)]
pub(crate) struct PersonFlags {
    /// Approve whatever policy asks about. It never overrides a deny or a block
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    pub(crate) parameters: ParameterFlags,
    /// Write a JUnit report when done
    #[arg(long, value_name = "FILE")]
    pub(crate) junit: Option<PathBuf>,
    /// Print each event of the run on stdout, as a line of JSON. The result goes to stderr
    #[arg(long)]
    pub(crate) events: bool,
    #[command(flatten)]
    notify: NotifyFlag,
    #[command(flatten)]
    run: RunFlags,
}

impl PersonFlags {
    /// The flags of a command that has only these.
    pub(crate) fn with(parameters: ParameterFlags, notify: NotifyFlag) -> Self {
        Self { parameters, notify, ..Self::default() }
    }

    /// What `--policy` names.
    pub(crate) fn policy(&self) -> Option<&Path> {
        self.run.policy.as_deref()
    }

    /// What `--skills` names.
    pub(crate) fn skills(&self) -> Option<&Path> {
        self.run.skills.as_deref()
    }

    pub(crate) fn apply(&self, options: &mut Options) -> Result<()> {
        options.approver = self.yes.then(|| format!("{} (--yes)", person::name()));
        if self.events {
            options.on_event = Some(Arc::new(|event| {
                // The run goes on without its reader, who can catch up with `show --events`.
                print_json_line(&event).inspect_err(tell_failure).ok();
            }));
        }
        self.notify.apply(options);
        self.run.apply(options)
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Model options")]
struct ModelFlags {
    /// The model for goals, as NAME or VENDOR::NAME (openai, anthropic, gemini, ollama)
    #[arg(long, env = "TAPLINE_MODEL", value_name = "NAME")]
    model: Option<String>,
    /// The model's endpoint, if not its vendor's
    #[arg(long, env = "TAPLINE_MODEL_URL", value_name = "URL")]
    model_url: Option<String>,
    /// How the model answers; `json-schema` is for one that cannot call tools
    #[arg(long, value_name = "MODE", default_value = "tools")]
    model_mode: Answering,
    /// Also send the model a screenshot, and let it tap points, for apps that expose nothing
    #[arg(long)]
    vision: bool,
    /// Only replay recordings, and fail a goal whose recording no longer fits
    #[arg(long)]
    no_model: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Answering {
    #[default]
    Tools,
    JsonSchema,
}

impl ModelFlags {
    fn choice(&self) -> Option<ModelChoice> {
        if self.no_model {
            return Some(ModelChoice::Forbidden);
        }
        let mut model = Model::new(self.model.as_ref().filter(|name| !name.is_empty())?);
        model.url = self.model_url.clone().filter(|url| !url.is_empty());
        model.vision = self.vision;
        model.mode = match self.model_mode {
            Answering::Tools => ModelMode::Tools,
            Answering::JsonSchema => ModelMode::JsonSchema,
        };
        Some(ModelChoice::Use(model))
    }
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    const A_YEAR: f64 = 366.0 * 24.0 * 3600.0;
    let seconds = text.parse().ok().filter(|seconds| (0.0..=A_YEAR).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, from 0 to a year")
}

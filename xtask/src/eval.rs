//! `cargo xtask eval`: how many goals a model reaches on `sim`, by the phone's account and not its own.

mod goals;
mod stand_in;

use std::env;
use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::Value;
use tapline_sim::SimPhone;
use tempfile::TempDir;

use self::goals::{GOALS, Goal};
use crate::binary::{Binary, sim_file};

/// What a model's client needs from the developer's environment.
const PASSED_ON: [&str; 7] = [
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "GEMINI_API_KEY",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "SSL_CERT_FILE",
];

/// The arguments of `cargo xtask eval`.
#[derive(Args)]
pub struct Eval {
    /// The model, as for `tapline do`
    #[arg(long, value_name = "NAME", required_unless_present = "known_ways")]
    model: Option<String>,
    /// Its endpoint, if not its vendor's
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// `tools` or `json-schema`
    #[arg(long, value_name = "MODE", default_value = "tools")]
    model_mode: String,
    /// Send it screenshots too
    #[arg(long)]
    vision: bool,
    /// Only the goals with these numbers
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    only: Vec<usize>,
    /// The most calls to spend on a goal
    #[arg(long, value_name = "N", default_value = "25")]
    max_actions: u32,
    /// Check that each goal can be reached, with a script that knows the way in place of a model
    #[arg(long, conflicts_with_all = ["model", "model_url", "model_mode", "vision"])]
    known_ways: bool,
}

impl Eval {
    /// Prints a row for each goal. A missed goal is a finding, and a failure only on a known way.
    pub fn run(&self) -> Result<ExitCode> {
        let count = GOALS.len();
        ensure!(self.only.iter().all(|it| (1..=count).contains(it)), "the goals are 1 to {count}");
        let binary = Binary::find()?;
        let url = if self.known_ways { Some(stand_in::start()?) } else { self.model_url.clone() };
        let (mut tried, mut reached, mut totals) = (0, 0, [0; 4]);
        println!(
            " #  phone    run        calls  model calls  tokens in  tokens out  seconds  goal"
        );
        let is_chosen = |number: &usize| self.only.is_empty() || self.only.contains(number);
        for (number, goal) in (1..).zip(GOALS).filter(|(number, _)| is_chosen(number)) {
            let began = Instant::now();
            let (is_reached, run) = self.attempt(&binary, goal, url.as_deref())?;
            let costs @ [calls, asked, sent, received] = costs(&run);
            println!(
                "{number:2}  {:7}  {:9}  {calls:5}  {asked:11}  {sent:9}  {received:10}  {:7.1}  {}",
                if is_reached { "reached" } else { "missed" },
                run["status"].as_str().unwrap_or_default(),
                began.elapsed().as_secs_f64(),
                goal.words,
            );
            if let Some(error) = run["error"].as_str() {
                println!("    {}", error.replace(char::is_control, " "));
            }
            (tried, reached) = (tried + 1, reached + usize::from(is_reached));
            totals.iter_mut().zip(costs).for_each(|(total, cost)| *total += cost);
        }
        let [calls, asked, sent, received] = totals;
        let score = format!("{reached} of {tried} reached");
        println!("    {score:18}  {calls:5}  {asked:11}  {sent:9}  {received:10}");
        Ok(ExitCode::from(u8::from(self.known_ways && reached < tried)))
    }

    /// Each goal gets a phone of its own. Payments are approved, since no money is real.
    fn attempt(&self, binary: &Binary, goal: &Goal, url: Option<&str>) -> Result<(bool, Value)> {
        let home = TempDir::with_prefix("tapline-eval-")?;
        let phone = SimPhone::open("sim", sim_file(home.path(), "sim"))?;
        phone.set_quirks(goal.quirks)?;

        let mut command = binary.command(home.path());
        self.ask(goal, url, &mut command);
        let output = command
            .args(["-d", "sim", "--yes", "--json"])
            .env("TAPLINE_PARAM_PIN", "7391")
            .output()?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", stderr.trim_end());
        Ok(((goal.is_reached)(&phone.state()), serde_json::from_slice(&output.stdout)?))
    }

    fn ask(&self, goal: &Goal, url: Option<&str>, command: &mut Command) {
        let model = self.model.as_deref().unwrap_or("stand-in");
        command.args(["do", goal.words, "--model", model, "--model-mode", &self.model_mode]);
        command.args(["--max-actions", &self.max_actions.to_string()]);
        command.args(url.into_iter().flat_map(|url| ["--model-url", url]));
        command.args(self.vision.then_some("--vision"));
        command.args(goal.words.contains("{pin}").then_some("--secret=pin"));
        command.envs(PASSED_ON.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    }
}

/// The calls on the phone, the model calls, and the tokens in and out.
fn costs(run: &Value) -> [u64; 4] {
    let results = || run["step_results"].as_array().into_iter().flatten();
    let usage = |key: &str| results().filter_map(|it| it["goal"]["usage"][key].as_u64()).sum();
    let calls = results().filter_map(|it| it["calls"].as_array()).map(|it| it.len() as u64).sum();
    [calls, usage("model_calls"), usage("input_tokens"), usage("output_tokens")]
}

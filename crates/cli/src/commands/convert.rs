//! Workflows made from what was done, or from a flow: `export` and `convert`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use tapline_host::maestro::is_yaml;
use tapline_host::model::{Plan, StepKind};
use tapline_host::schema::{self, ConvertOptions};
use tapline_host::{HostError, read_file};

use super::Context;
use super::load::load;
use crate::exit::Exit;
use crate::options::ParameterFlags;
use crate::output::{note, print_verbatim, tell};

#[derive(Args)]
struct ScopeFlags {
    /// The skill to name in the workflow's `skill_scope`
    #[arg(long, value_name = "ID")]
    skill_id: Option<String>,
    /// The only tools that the workflow may use
    #[arg(long, value_name = "TOOL,...", value_delimiter = ',')]
    allowed_tools: Vec<String>,
}

impl From<ScopeFlags> for ConvertOptions {
    fn from(flags: ScopeFlags) -> Self {
        let mut options = Self::default();
        options.skill_id = flags.skill_id;
        options.allowed_tools = flags.allowed_tools.iter().map(|it| it.trim().to_owned()).collect();
        options
    }
}

#[derive(Args)]
pub(crate) struct Export {
    /// The run, or the start of its id. Several are joined in the order given
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<String>,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl Export {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let host = context.host();
        let ids =
            self.runs.iter().map(|prefix| host.run_named(prefix)).collect::<Result<Vec<_>, _>>()?;
        let workflow = host.export(&ids, &self.scope.into()).await?;
        print_verbatim(&schema::write(&workflow))?;
        if let Some(warning) = schema::fragility(&workflow) {
            tell(format_args!("warning: {warning}"));
        }
        Ok(Exit::Completed)
    }
}

#[derive(Args)]
pub(crate) struct Convert {
    /// A TouchPilot trace, or a Maestro flow
    #[arg(value_name = "TRACE.json|FLOW.yaml")]
    file: PathBuf,
    #[command(flatten)]
    parameters: ParameterFlags,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl Convert {
    pub(crate) fn execute(self, context: &Context) -> Result<Exit> {
        if is_yaml(&self.file) {
            return self.convert_flow(context);
        }
        let trace = schema::parse_trace(&self.file.display().to_string(), &read_file(&self.file)?)
            .map_err(HostError::from)?;
        let workflow = schema::convert(&trace, &self.scope.into()).map_err(HostError::from)?;
        print_verbatim(&schema::write(&workflow))?;
        Ok(Exit::Completed)
    }

    fn convert_flow(&self, context: &Context) -> Result<Exit> {
        if self.scope.skill_id.is_some() || !self.scope.allowed_tools.is_empty() {
            bail!("--skill-id and --allowed-tools are for a trace, not for a flow");
        }
        let plan = load(&context.host(), &self.file, &self.parameters.inputs()?)?;
        print_verbatim(&schema::write(&plan.workflow))?;
        let flags: Vec<_> = trusted_tools(&plan).iter().map(|it| format!("--allow {it}")).collect();
        if !flags.is_empty() {
            note(&format!("to run it unasked, as the flow would run, give {}", flags.join(" ")));
        }
        Ok(Exit::Completed)
    }
}

/// The tools that the plan's trusted steps call.
fn trusted_tools(plan: &Plan) -> BTreeSet<&str> {
    let mut tools = BTreeSet::new();
    for step in plan.workflow.every_step().filter(|step| plan.trusted_steps.contains(&step.id)) {
        match &step.kind {
            StepKind::Tool(call) => tools.extend([call.tool.as_str()]),
            StepKind::Script(script) => tools.extend(script.tools.iter().map(String::as_str)),
            _ => {}
        }
    }
    tools
}

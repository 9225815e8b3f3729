//! Help with writing workflows: `validate`, `schema` and `completions`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use serde_json::{Value, json};
use tapline_host::suite::workflow_files;
use tapline_host::{Host, schema as file_format};

use super::Context;
use crate::args::Cli;
use crate::exit::{Exit, tell_error};
use crate::options::ParameterFlags;
use crate::output::{
    BAD, GOOD, WARY, count, inline, print, print_json, print_verbatim, styled, tell,
};

#[derive(Args)]
#[command(mut_arg("strict", |flag| flag.help("Make every warning an error")))]
pub(crate) struct Validate {
    /// The workflows, or folders of them
    #[arg(value_name = "PATH", required = true)]
    files: Vec<PathBuf>,
    /// Also refuse whatever TouchPilot lacks
    #[arg(long)]
    portable: bool,
    #[command(flatten)]
    parameters: ParameterFlags,
    /// Where skills are [default: skills/ beside each workflow]
    #[arg(long, value_name = "DIR")]
    skills: Option<PathBuf>,
}

impl Validate {
    pub(crate) fn execute(self, context: &Context) -> Result<Exit> {
        let host = context.host().with(|options| options.skills.clone_from(&self.skills));
        let verdicts = workflow_files(&self.files)?
            .iter()
            .map(|file| self.check(&host, file, context))
            .collect::<Result<Vec<_>>>()?;
        // This comes before the verdicts are printed, since its error is a JSON document too.
        let warnings = host.config_warnings(&self.files)?;
        if context.json {
            print_json(&verdicts)?;
        }
        for warning in &warnings {
            tell(format_args!("{} {}", styled(WARY, "warning:"), inline(warning)));
        }
        let are_configs_valid = warnings.is_empty() || !self.parameters.strict;
        Ok(if are_configs_valid && verdicts.iter().all(|verdict| verdict["valid"] == true) {
            Exit::Completed
        } else {
            Exit::Usage
        })
    }

    fn check(&self, host: &Host, file: &Path, context: &Context) -> Result<Value> {
        let name = file.display().to_string();
        let mut inputs = self.parameters.inputs()?;
        // A missing value is then a warning, which `--strict` makes an error.
        inputs.strict = false;
        let mut loaded = match host.load_with(file, &inputs) {
            Ok(loaded) => loaded,
            Err(error) => {
                tell_error(&error);
                let diagnostic =
                    json!({ "file": name, "severity": "error", "message": error.to_string() });
                return Ok(json!({ "file": name, "valid": false, "diagnostics": [diagnostic] }));
            }
        };
        if self.portable {
            loaded.check_portable();
        }
        if self.parameters.strict {
            loaded.treat_warnings_as_errors();
        }
        let errors = loaded.diagnostics().filter(|(_, found)| found.is_error()).count();
        let warnings = loaded.diagnostics().count() - errors;
        let mut diagnostics = Vec::new();
        if context.json {
            for (file, found) in loaded.diagnostics() {
                let mut diagnostic = serde_json::to_value(found)?;
                diagnostic["file"] = file.into();
                diagnostics.push(diagnostic);
            }
        } else {
            if errors + warnings > 0 {
                tell(loaded.render(true));
            }
            let verdict = if errors == 0 {
                styled(GOOD, "valid")
            } else {
                styled(BAD, count(errors, "error"))
            };
            let also = if warnings == 0 {
                String::new()
            } else {
                format!(", {}", count(warnings, "warning"))
            };
            print(format_args!("{name}: {verdict}{also}"))?;
        }
        Ok(json!({ "file": name, "valid": errors == 0, "diagnostics": diagnostics }))
    }
}

pub(crate) fn schema() -> Result<Exit> {
    print_json(&json_schema())?;
    Ok(Exit::Completed)
}

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn execute(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tapline", &mut script);
        print_verbatim(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Completed)
    }
}

/// The file format, with every tool that this program has.
pub(super) fn json_schema() -> serde_json::Value {
    file_format::json_schema_with(&tapline_host::default_catalog())
}

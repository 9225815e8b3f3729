//! Loading the workflow that a command names.

use std::path::Path;

use anyhow::Result;
use tapline_host::model::Plan;
use tapline_host::{Host, Inputs};

use crate::output::tell;

/// Loads a workflow file, showing its warnings.
pub(crate) fn load(host: &Host, file: &Path, inputs: &Inputs) -> Result<Plan> {
    let plan = load_one_of_several(host, file, inputs)?;
    inputs.check_secret_names([&plan])?;
    Ok(plan)
}

/// Like [`load`], where a secret may be meant for another file.
pub(crate) fn load_one_of_several(host: &Host, file: &Path, inputs: &Inputs) -> Result<Plan> {
    let loaded = host.load_with(file, inputs)?;
    if !loaded.has_errors() && loaded.diagnostics().next().is_some() {
        tell(loaded.render(true));
    }
    Ok(loaded.into_plan()?)
}

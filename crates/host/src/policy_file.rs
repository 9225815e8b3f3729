//! Loading a policy by its name or from its file.

use std::path::Path;

use tapline_policy::Policy;
use tapline_schema::parse_json;

use crate::{HostError, default_catalog, read_file};

/// The preset `default` or `strict`, or else the policy in the file of that name.
pub fn load_policy(name: &Path) -> Result<Policy, HostError> {
    let shown = name.display().to_string();
    match shown.as_str() {
        "default" => Ok(Policy::default()),
        "strict" => Ok(Policy::strict()),
        _ if !name.exists() => Err(HostError::Usage(format!(
            "the policy `{shown}` is not `default`, `strict` or a file"
        ))),
        _ => {
            let json = parse_json(&shown, &read_file(name)?)?;
            Policy::from_json_with(&default_catalog(), &json)
                .map_err(|error| HostError::Usage(format!("{shown}: {error}")))
        }
    }
}

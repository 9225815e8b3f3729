//! One rule of a policy file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tapline_device::text;
use tapline_model::WorkflowClass;
use tapline_model::catalog::ArgRole;

use crate::{Request, Verdict};

/// It applies when each set that is not empty has a member that fits.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub(crate) tool: BTreeSet<String>,
    pub(crate) class: BTreeSet<WorkflowClass>,
    /// In lower case; a final `*` stands for any ending, and a final `.` for `.*`.
    pub(crate) package: BTreeSet<String>,
    pub(crate) decision: Verdict,
    pub(crate) reason: Option<String>,
}

impl Rule {
    /// Whether it applies to `request`, which is of these `classes`.
    pub(crate) fn applies(&self, request: &Request<'_>, classes: &[WorkflowClass]) -> bool {
        (self.tool.is_empty() || request.tool().is_some_and(|tool| self.tool.contains(tool)))
            && (self.class.is_empty() || classes.iter().any(|class| self.class.contains(class)))
            && (self.package.is_empty() || self.package.iter().any(|app| concerns(request, app)))
    }

    /// Its author's reason, else what it covers.
    pub(crate) fn explanation(&self) -> String {
        let listed = |what: &str, names: Vec<&str>| {
            (!names.is_empty()).then(|| format!("{what} `{}`", names.join("` or `")))
        };
        let scope = [
            listed("the tool", self.tool.iter().map(String::as_str).collect()),
            listed("the class", self.class.iter().map(|class| class.name()).collect()),
            listed("the app", self.package.iter().map(String::as_str).collect()),
        ];
        let scope = scope.into_iter().flatten().collect::<Vec<_>>().join(" and ");
        self.reason.clone().unwrap_or_else(|| format!("the policy has a rule for {scope}"))
    }
}

fn concerns(request: &Request<'_>, pattern: &str) -> bool {
    let start = pattern.strip_suffix('*').or(pattern.ends_with('.').then_some(pattern));
    // Whoever restricts `com.bank.*` means `com.bank` too. No rule allows, so this only tightens.
    let name = start.and_then(|start| start.strip_suffix('.')).unwrap_or(pattern);
    let fits = |package: &str| {
        let package = package.to_ascii_lowercase();
        package == name || start.is_some_and(|start| package.starts_with(start))
    };
    let opened = request.argument_for(ArgRole::App);
    // An app may be opened by its label, which is often the package's last part.
    let spells = |label| name.rsplit('.').next() == Some(&text::words(label).concat());
    let named = request.argument("package").into_iter().chain(opened);
    request.packages.iter().copied().chain(named).any(fits) || opened.is_some_and(spells)
}

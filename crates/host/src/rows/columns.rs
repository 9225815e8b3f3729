//! Which column is which parameter.

use tapline_device::text::{did_you_mean, words};
use tapline_model::form::Form;
use tapline_model::{Definition, Parameter};

use super::table::Line;
use super::{RowOptions, quoted};
use crate::advice::suggestion;
use crate::{secret_variable, shell_word};

pub(super) struct Columns {
    /// Each column's [plain] name, or that of the parameter which `--column` gives it to.
    pub(super) names: Vec<String>,
    /// Each column's parameter.
    pub(super) parameters: Vec<Option<String>>,
    /// The form of each column's parameter.
    pub(super) forms: Vec<Form>,
    pub(super) key: Option<usize>,
    /// The columns of the parameters that a row may leave out.
    optional: Vec<usize>,
}

/// A name without its letter case, spaces and underscores.
pub(crate) fn plain(name: &str) -> String {
    let words = words(name).concat();
    if words.is_empty() { name.to_owned() } else { words }
}

/// The headings that a file is searched for.
pub(super) struct Sought<'a> {
    names: Vec<&'a str>,
    /// Those that `--column` gives.
    mapped: Vec<String>,
}

impl<'a> Sought<'a> {
    pub(super) fn new(workflow: &'a Definition, options: &'a RowOptions) -> Result<Self, String> {
        let parameters = || workflow.parameters.iter().map(|parameter| parameter.name.as_str());
        let mut mapped = Vec::new();
        for (place, (name, heading)) in options.columns.iter().enumerate() {
            if workflow.parameter(name).is_none() {
                let hint = suggestion(name, parameters());
                return Err(format!("--column: `{}` has no parameter `{name}`{hint}", workflow.id));
            } else if options.columns[..place].iter().any(|(earlier, _)| earlier == name) {
                return Err(format!("--column: `{name}` is given twice"));
            } else if mapped.contains(&plain(heading)) {
                return Err(format!("--column: `{heading}` is given for two parameters"));
            }
            mapped.push(plain(heading));
        }
        Ok(Self { names: parameters().chain(options.key.as_deref()).collect(), mapped })
    }

    pub(super) fn is_heading(&self, cell: &str) -> bool {
        let name = plain(cell);
        self.mapped.contains(&name) || self.names.iter().any(|sought| plain(sought) == name)
    }

    /// How much `cell` looks like one of them.
    pub(super) fn likeness(&self, cell: &str) -> usize {
        const LONGEST_HEADING: usize = 200;
        if cell.is_empty() || cell.len() > LONGEST_HEADING {
            return 0;
        }
        // Split at the wrong delimiter, a header is one cell that would match by its words alone.
        if cell.contains([',', ';', '\t']) && !self.mapped.contains(&plain(cell)) {
            0
        } else if self.is_heading(cell) {
            3
        } else {
            usize::from(self.names.iter().any(|&sought| did_you_mean(cell, [sought]).is_some()))
        }
    }
}

/// Whether `heading` misspells `parameter`, or adds to it as "Amount (EUR)" does.
fn is_near(heading: &str, parameter: &str) -> bool {
    let (has, wanted) = (words(heading), words(parameter));
    did_you_mean(&plain(heading), [plain(parameter).as_str()]).is_some()
        || !wanted.is_empty() && has.starts_with(&wanted)
}

fn is_needed(parameter: &Parameter, workflow: &Definition) -> bool {
    let mut reads = workflow.all_steps().flat_map(|(_, step)| step.reads());
    parameter.default.is_none()
        && (parameter.required || reads.any(|(_, name)| name == parameter.name))
}

impl Columns {
    pub(super) fn new(
        header: &Line,
        workflow: &Definition,
        options: &RowOptions,
    ) -> Result<Self, String> {
        let headings: Vec<_> = header.cells().map(plain).collect();
        let parameter_of = |(heading, name): (&str, &String)| {
            let alike = || workflow.parameters.iter().find(|it| plain(&it.name) == *name);
            workflow.parameter(heading).or_else(alike).map(|parameter| parameter.name.clone())
        };
        let parameters = header.cells().zip(&headings).map(parameter_of).collect();
        let mut columns = Self {
            names: headings.clone(),
            parameters,
            forms: Vec::new(),
            key: None,
            optional: Vec::new(),
        };
        for (parameter, heading) in &options.columns {
            columns.assign(find("--column", heading, &headings, header)?, parameter);
        }
        if let Some(key) = &options.key {
            let by_parameter = |error| columns.of(key).ok_or(error);
            columns.key = Some(find("--key", key, &headings, header).or_else(by_parameter)?);
        }
        let form_of =
            |name: &Option<String>| Some(workflow.parameter(name.as_ref()?)?.form.clone());
        columns.forms =
            columns.parameters.iter().map(|it| form_of(it).unwrap_or_default()).collect();
        let optional = workflow.parameters.iter().filter(|it| !is_needed(it, workflow));
        columns.optional = optional.filter_map(|it| columns.of(&it.name)).collect();
        columns.check(header, workflow, options)?;
        Ok(columns)
    }

    /// Gives `column` to `parameter`. It takes the parameter's name too, so that its cells are
    /// recognised in a file that has another heading for them.
    fn assign(&mut self, column: usize, parameter: &str) {
        while let Some(namesake) = self.of(parameter) {
            self.parameters[namesake] = None;
            self.names[namesake].push_str(" (unused)");
        }
        self.parameters[column] = Some(parameter.to_owned());
        self.names[column] = plain(parameter);
    }

    /// The column of the parameter `name`.
    pub(super) fn of(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.as_deref() == Some(name))
    }

    pub(super) fn is_parameter(&self, column: usize) -> bool {
        matches!(self.parameters.get(column), Some(Some(_)))
    }

    pub(super) fn is_optional(&self, column: usize) -> bool {
        self.optional.contains(&column)
    }

    /// Whether `column` is a parameter or the key.
    pub(super) fn is_used(&self, column: usize) -> bool {
        self.key == Some(column) || self.is_parameter(column)
    }

    /// The headings of the columns that are neither a parameter nor the key.
    pub(super) fn unused<'a>(&self, header: &'a Line) -> Vec<&'a str> {
        let columns = header.cells().enumerate();
        columns
            .filter(|(column, _)| !self.is_used(*column))
            .map(|(_, heading)| heading)
            .filter(|heading| !heading.is_empty())
            .collect()
    }

    fn check(
        &self,
        header: &Line,
        workflow: &Definition,
        options: &RowOptions,
    ) -> Result<(), String> {
        let secrets = workflow.secret_names();
        for (column, heading) in header.cells().enumerate() {
            if let Some(secret) = secrets.iter().find(|name| plain(name) == self.names[column]) {
                return Err(format!(
                    "the column `{heading}` is a secret, which never comes from a row; remove it, \
                     and give -p {secret}=VALUE or set {}",
                    secret_variable(secret)
                ));
            }
            let Some(name) = &self.parameters[column] else { continue };
            if self.of(name) != Some(column) {
                return Err(format!("two columns are for the parameter `{name}`; remove one"));
            } else if options.shared.contains_key(name) {
                return Err(format!("`{name}` has a column and is also given with -p; drop one"));
            }
        }

        let open = workflow.parameters.iter().filter(|parameter| !parameter.secret);
        let open = open.map(|parameter| parameter.name.as_str());
        let unused = self.unused(header);
        let is_unset = |name: &&str| self.of(name).is_none() && !options.shared.contains_key(*name);
        for name in open.clone().filter(is_unset) {
            if let Some(heading) = unused.iter().find(|heading| is_near(heading, name)) {
                return Err(format!(
                    "no parameter takes the column `{heading}`; did you mean `{name}`? Then give \
                     --column {}. If not, rename the column or give -p {name}=VALUE",
                    shell_word(&format!("{name}={heading}"))
                ));
            }
        }
        if self.key.is_none() && self.parameters.iter().all(Option::is_none) {
            let wanted = Some(quoted(open)).filter(|names| !names.is_empty());
            return Err(format!(
                "no header names a parameter of `{}`, which has {}; name a column with --column \
                 PARAM=HEADING. In a CSV file, columns are parted by commas, semicolons or tabs",
                workflow.id,
                wanted.as_deref().unwrap_or("none")
            ));
        }
        Ok(())
    }
}

/// The column with the `heading` that `flag` gives. `headings` are those of `header`, made plain.
fn find(flag: &str, heading: &str, headings: &[String], header: &Line) -> Result<usize, String> {
    let name = plain(heading);
    let mut found = (0..headings.len()).filter(|&column| headings[column] == name);
    match (found.next(), found.next()) {
        (Some(column), None) => Ok(column),
        (Some(_), Some(_)) => Err(format!("{flag}: two columns are called `{heading}`")),
        (None, _) => {
            let hint = suggestion(heading, header.cells());
            Err(format!("{flag}: there is no column `{heading}`{hint}"))
        }
    }
}

//! Names for variables and workflows.

/// The ASCII words of `text` in lower case, joined by `joint`.
pub(super) fn slug(text: &str, joint: &str) -> String {
    tapline_host::device::text::slug(text, joint).unwrap_or_default()
}

/// A valid name for a variable, made of the words of `text`.
pub(super) fn variable_from(text: &str) -> String {
    let name = slug(text, "_");
    if name.starts_with(|c: char| c.is_ascii_lowercase()) { name } else { "value".to_owned() }
}

/// `name`, or else the first of `name_2`, `name_3` and so on that is not taken.
pub(super) fn free_variable(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number: u64| format!("{name}_{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

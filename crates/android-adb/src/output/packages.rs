//! Activities, as the package manager names them.

/// An activity of an app.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Component {
    /// The app's package.
    pub package: String,
    /// The activity's full class name.
    pub class: String,
}

impl Component {
    /// Reads `PACKAGE/CLASS`, where a class that starts with a dot is relative to the package.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (package, class) = text.split_once('/')?;
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "._$".contains(c))
        };
        // A window may be titled "Yes/No".
        let is_package = is_name(package) && (package.contains('.') || package == "android");
        let prefix = if class.starts_with('.') { package } else { "" };
        (is_package && is_name(class))
            .then(|| Self { package: package.to_owned(), class: format!("{prefix}{class}") })
    }
}

/// The activities that `cmd package query-activities --brief` or `resolve-activity --brief` lists.
pub fn activities(output: &str) -> Vec<Component> {
    output.lines().filter_map(|line| Component::parse(line.trim())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_class_names_are_completed_and_other_lines_skipped() {
        let listed = activities(
            "2 activities found:\r\n  Activity #0:\r\n    priority=0 match=0x108000\r\n    \
             org.shop/.Main$Tab\r\n  Activity #1:\r\n    org.shop/debug.Leaks\r\n",
        );
        let classes: Vec<_> = listed.iter().map(|found| found.class.as_str()).collect();
        assert_eq!(classes, ["org.shop.Main$Tab", "debug.Leaks"]);
        assert_eq!(activities("No activity found\n"), []);
    }
}

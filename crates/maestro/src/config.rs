//! A folder's `config.yaml`: which flows to run, and in what order.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use tapline_schema::FileError;

use crate::fault::Fault;
use crate::options::Options;
use crate::sources::Sources;
use crate::yaml::Node;

/// The names under which a folder keeps its config. The first that exists counts.
pub const CONFIG_NAMES: [&str; 2] = ["config.yaml", "config.yml"];

const KEYS: &[&str] = &[
    "flows",
    "includeTags",
    "excludeTags",
    "executionOrder",
    "testOutputDir",
    "platform",
    "baselineBranch",
    "notifications",
    "disableRetries",
];

/// Whether `path` ends in `.yaml` or `.yml`.
#[doc(hidden)]
pub fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("yaml") || extension.eq_ignore_ascii_case("yml")
}

/// Whether a YAML file is a config rather than a flow: it is called `config` and has no
/// commands, or it is one document that has only a config's keys.
pub fn is_config(path: &Path, bytes: &[u8]) -> bool {
    let documents = Sources::default().add_yaml(path, bytes).unwrap_or_default();
    if path.file_stem().is_some_and(|stem| stem == "config") {
        let mut after_header = documents.iter().filter(|it| !it.is_null()).skip(1);
        return !after_header.any(|document| document.list().is_ok());
    }
    let [document] = &documents[..] else { return false };
    document.entries().is_ok_and(|entries| entries.iter().all(|it| KEYS.contains(&&*it.key)))
}

/// What a config says about a suite. The default is that of a folder with none.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Config {
    /// A flow needs one of these tags, if there are any.
    pub include_tags: Vec<String>,
    /// A flow with one of these tags is left out.
    pub exclude_tags: Vec<String>,
    /// The names of the flows that run first, one after another.
    pub flows_order: Vec<String>,
    /// Whether the rest of those still run after one has failed.
    pub continue_on_failure: bool,
    /// Where screenshots and other output go.
    pub test_output_dir: Option<String>,
    /// A line for each key that is passed over although it nearly spells a known one.
    pub warnings: Vec<String>,
    name: String,
    /// Each glob, after its pattern as it is written.
    included: Vec<(String, GlobMatcher)>,
    excluded: Vec<GlobMatcher>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            include_tags: Vec::new(),
            exclude_tags: Vec::new(),
            flows_order: Vec::new(),
            continue_on_failure: true,
            test_output_dir: None,
            warnings: Vec::new(),
            name: String::new(),
            included: Vec::new(),
            excluded: Vec::new(),
        }
    }
}

impl Config {
    /// Reads a config's `bytes`. Its `name` is for messages. As in Maestro, unknown keys are
    /// passed over.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, FileError> {
        let mut sources = Sources::default();
        let config = sources.add_yaml(Path::new(name), bytes).and_then(|documents| {
            documents.first().map_or_else(|| Ok(Self::default()), |it| Self::of(name, it))
        });
        config.map_err(|fault| sources.refusal(&fault))
    }

    fn of(name: &str, document: &Node) -> Result<Self, Fault> {
        let options = Options::of("the config", document, None)?;
        let slip = |Fault { place, problem, .. }: Fault| {
            let help = problem.help.as_ref()?;
            Some(format!("{name}:{}: {} ({help})", place.line, problem.message))
        };
        let mut config = Self {
            name: name.to_owned(),
            warnings: options.ignored(&[KEYS]).into_iter().filter_map(slip).collect(),
            include_tags: options.texts("includeTags")?,
            exclude_tags: options.texts("excludeTags")?,
            test_output_dir: options.text("testOutputDir")?.map(str::to_owned),
            ..Self::default()
        };
        if let Some(order) = options.get("executionOrder") {
            let order = Options::of("executionOrder", order, None)?;
            order.allow_only(&[&["flowsOrder", "continueOnFailure"]])?;
            config.flows_order = order.texts("flowsOrder")?;
            config.continue_on_failure = order.flag("continueOnFailure")?.unwrap_or(true);
        }
        if let Some(flows) = options.get("flows") {
            config.read_globs(flows)?;
        }
        Ok(config)
    }

    fn read_globs(&mut self, flows: &Node) -> Result<(), Fault> {
        for node in flows.one_or_more() {
            let pattern = node.text()?;
            match pattern.strip_prefix('!') {
                Some(pattern) => self.excluded.push(glob(pattern, node)?),
                None => self.included.push((pattern.to_owned(), glob(pattern, node)?)),
            }
        }
        if self.included.is_empty() {
            let fault = Fault::error(flows.place, "`flows` includes nothing");
            return Err(fault.help("add a pattern without `!`, such as \"*\""));
        }
        Ok(())
    }

    /// Whether the file at this path, taken from the config's folder, is one of the suite's. With
    /// no `flows`, those are the folder's own files.
    pub fn includes(&self, relative: &Path) -> bool {
        if self.included.is_empty() {
            return relative.components().count() == 1;
        }
        self.included.iter().any(|(_, glob)| glob.is_match(relative))
            && !self.excluded.iter().any(|glob| glob.is_match(relative))
    }

    /// A warning for each glob of `flows` that matches none of the included `files`, and for each
    /// entry of `flowsOrder` that is none of their `names`.
    pub fn unmatched(&self, files: &[PathBuf], names: &[&str]) -> Vec<String> {
        let config = &self.name;
        let mut warnings = Vec::new();
        for (pattern, glob) in &self.included {
            if !files.iter().any(|file| glob.is_match(file)) {
                warnings.push(format!("{config}: `{pattern}` in `flows` matches no test"));
            }
        }
        for name in self.flows_order.iter().filter(|name| !names.contains(&name.as_str())) {
            warnings.push(format!(
                "{config}: `{name}` in `flowsOrder` names no test (a flow goes by its `name`, or \
                 else by its file's name without the extension)"
            ));
        }
        warnings
    }

    /// Given the `names` of the selected flows, the positions of those that run first, in order.
    ///
    /// The order holds up to the first flow that is not selected. It is an error if a later one is
    /// selected, since that would run without what it builds on.
    pub fn in_order(&self, names: &[&str]) -> Result<Vec<usize>, String> {
        let mut positions = Vec::new();
        let mut missing: Option<&str> = None;
        for name in &self.flows_order {
            match (names.iter().position(|known| known == name), missing) {
                (None, _) => missing = missing.or(Some(name)),
                (Some(_), Some(missing)) => {
                    return Err(format!(
                        "`flowsOrder` runs `{name}` after `{missing}`, which is not among the \
                         selected flows; select it too, or take it out of `flowsOrder`"
                    ));
                }
                (Some(position), None) if positions.contains(&position) => {}
                (Some(position), None) => positions.push(position),
            }
        }
        Ok(positions)
    }
}

/// In Maestro's globs, `**` crosses folders wherever it stands, and `**/` needs a folder. In the
/// library's, it crosses them only between slashes, and may stand for none.
fn glob(pattern: &str, node: &Node) -> Result<GlobMatcher, Fault> {
    let pattern = pattern.strip_prefix("./").unwrap_or(pattern).replace("**", "{*,*/**/*}");
    let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
    glob.map(|glob| glob.compile_matcher())
        .map_err(|error| Fault::error(node.place, format!("this is no glob: {}", error.kind())))
}

//! Choosing a suite's tests by folder, configuration and tags.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use tapline_device::text::did_you_mean;
use tapline_maestro::{CONFIG_NAMES, Config, Header, is_yaml};
use tapline_schema::Document;

use super::Request;
use super::board::Sequence;
use super::files::{self, Depth};
use crate::{Host, HostError, read_file};

pub(super) struct Selection {
    pub(super) candidates: Vec<Candidate>,
    pub(super) sequences: Vec<Sequence>,
}

/// The files to which one configuration applies.
#[derive(Default)]
struct Workspace {
    config: Config,
    /// The files that were found in folders, each as a path from its folder.
    listed: Vec<PathBuf>,
    /// The folders in which none was found.
    empty_folders: Vec<PathBuf>,
    candidates: Vec<Candidate>,
}

/// A file, as far as it must be read to select it.
pub(super) struct Candidate {
    pub(super) file: PathBuf,
    pub(super) name: String,
    /// `None` if an error may hide them. The file is then selected, so that the error is shown.
    tags: Option<Vec<String>>,
    pub(super) properties: Vec<(String, String)>,
}

pub(super) fn select(host: &Host, request: &Request) -> Result<Selection, HostError> {
    let mut workspaces = workspaces(host, request)?;
    for workspace in &workspaces {
        workspace.warnings().iter().for_each(|warning| host.remark(warning));
        if let Some(folder) = workspace.empty_folders.first() {
            return Err(no_test_in(&folder.display().to_string()));
        }
    }
    let found: Vec<_> = workspaces.iter().flat_map(|it| &it.candidates).collect();
    let nothing_selected = nothing_selected(request, &found);
    let mut uses_of_name: HashMap<String, usize> = HashMap::new();
    for candidate in found {
        *uses_of_name.entry(candidate.name.clone()).or_default() += 1;
    }

    let is_one_file = matches!(&request.paths[..], [only] if !only.is_dir());
    if !is_one_file {
        unmatched_tags(request, &workspaces).iter().for_each(|remark| host.remark(remark));
        for Workspace { config, candidates, .. } in &mut workspaces {
            candidates.retain(|candidate| has_wanted_tags(candidate, request, config));
        }
    } else if !request.include_tags.is_empty() || !request.exclude_tags.is_empty() {
        host.remark("one file that is named alone runs whatever its tags are");
    }

    let (mut candidates, sequences) = in_order(workspaces)?;
    if candidates.is_empty() {
        return Err(nothing_selected);
    }
    for candidate in &mut candidates {
        if uses_of_name.get(&candidate.name).is_some_and(|&uses| uses > 1) {
            candidate.name = format!("{} ({})", candidate.name, candidate.file.display());
        }
    }
    Ok(Selection { candidates, sequences })
}

impl Host {
    /// What a suite would warn of in the configurations of the folders among `paths`.
    #[doc(hidden)]
    pub fn config_warnings(&self, paths: &[PathBuf]) -> Result<Vec<String>, HostError> {
        let paths = paths.iter().filter(|path| own_config(path).is_some()).cloned().collect();
        let request = Request { paths, ..Request::default() };
        Ok(workspaces(self, &request)?.iter().flat_map(Workspace::warnings).collect())
    }
}

/// Each folder with its own configuration and then the named files, or all under `--config`.
fn workspaces(host: &Host, request: &Request) -> Result<Vec<Workspace>, HostError> {
    let mut workspaces = Vec::new();
    let config = request.config.as_deref().map(read_config).transpose()?;
    let mut common = Workspace { config: config.unwrap_or_default(), ..Workspace::default() };
    let mut seen = HashSet::new();
    for path in &request.paths {
        match own_config(path) {
            Some(file) if request.config.is_none() => {
                let mut own = Workspace { config: read_config(&file)?, ..Workspace::default() };
                own.add(host, path, Depth::Subfolders, &mut seen)?;
                workspaces.push(own);
            }
            _ if request.config.is_some() => {
                common.add(host, path, Depth::Subfolders, &mut seen)?
            }
            _ => common.add(host, path, Depth::OwnFiles, &mut seen)?,
        }
    }
    workspaces.push(common);
    Ok(workspaces)
}

/// A flow that is called `config.yaml` does not count.
fn own_config(folder: &Path) -> Option<PathBuf> {
    let mut named = CONFIG_NAMES.iter().map(|name| folder.join(name));
    named.find(|file| file.is_file() && files::is_companion(file))
}

fn read_config(path: &Path) -> Result<Config, HostError> {
    Ok(Config::read(&path.display().to_string(), &read_file(path)?)?)
}

impl Workspace {
    /// Adds the file or the folder's files at `path`, except those that have been `seen`.
    fn add(
        &mut self,
        host: &Host,
        path: &Path,
        depth: Depth,
        seen: &mut HashSet<PathBuf>,
    ) -> Result<(), HostError> {
        let wanted = |file: &Path| file.strip_prefix(path).is_ok_and(|it| self.config.includes(it));
        let found = if path.is_dir() {
            let found = files::in_folder(path, depth, &wanted)?;
            if found.is_empty() {
                self.empty_folders.push(path.to_owned());
            }
            let relative = found.iter().filter_map(|file| file.strip_prefix(path).ok());
            self.listed.extend(relative.map(Path::to_owned));
            found
        } else if files::is_companion(path) {
            // A shell's `*.yaml` names these too, so they are no error.
            host.remark(&format!("{} is no test, and is passed over", path.display()));
            Vec::new()
        } else {
            vec![path.to_owned()]
        };
        for file in found {
            if seen.insert(file.canonicalize().map_err(HostError::file(&file))?) {
                self.candidates.push(Candidate::read(host, file)?);
            }
        }
        Ok(())
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = self.config.warnings.clone();
        // Files that are named one by one need not be all that the configuration knows.
        if !self.listed.is_empty() || !self.empty_folders.is_empty() {
            let names: Vec<_> = self.candidates.iter().map(|it| it.name.as_str()).collect();
            warnings.extend(self.config.unmatched(&self.listed, &names));
        }
        warnings
    }
}

impl Candidate {
    fn read(host: &Host, file: PathBuf) -> Result<Self, HostError> {
        let bytes = read_file(&file)?;
        let mut candidate = Self { file, name: String::new(), tags: None, properties: Vec::new() };
        if !is_yaml(&candidate.file) {
            let document = Document::parse_with(&host.options().catalog, "", &bytes);
            let definition = document.definition();
            candidate.name.clone_from(&definition.id);
            if !document.has_errors() || !definition.tags.is_empty() {
                candidate.tags = Some(definition.tags.clone());
            }
        } else if let Ok(header) = Header::read(&candidate.file, &bytes) {
            candidate.name = header.name;
            candidate.tags = Some(header.tags);
            candidate.properties = header.properties;
        }
        Ok(candidate)
    }
}

fn has_wanted_tags(candidate: &Candidate, request: &Request, config: &Config) -> bool {
    let Some(tags) = &candidate.tags else { return true };
    let included = [&request.include_tags[..], &config.include_tags].concat();
    let excluded = [&request.exclude_tags[..], &config.exclude_tags].concat();
    let has_any = |wanted: &[String]| wanted.iter().any(|tag| tags.contains(tag));
    (included.is_empty() || has_any(&included)) && !has_any(&excluded)
}

/// A remark for each tag that is asked for, and that no test has. A sound run may exclude drafts
/// while there are none, so an excluded tag gets one only if it is nearly a known one.
fn unmatched_tags(request: &Request, workspaces: &[Workspace]) -> Vec<String> {
    let mut remarks = Vec::new();
    let mut check = |source: &str, tag: &str, known: &BTreeSet<&str>| {
        if !known.contains(tag) {
            remarks.push(format!("`{tag}` in `{source}` matches no test; {}", tags_there(known)));
        }
    };
    let all = tags_of(workspaces.iter().flat_map(|it| &it.candidates));
    for tag in &request.include_tags {
        check("--include-tags", tag, &all);
    }
    for tag in request.exclude_tags.iter().filter(|tag| is_near(tag, &all)) {
        check("--exclude-tags", tag, &all);
    }
    for Workspace { config, candidates, .. } in workspaces {
        let own = tags_of(candidates);
        for tag in &config.include_tags {
            check("includeTags", tag, &own);
        }
        for tag in config.exclude_tags.iter().filter(|tag| is_near(tag, &own)) {
            check("excludeTags", tag, &own);
        }
    }
    remarks
}

/// Whether `tag` nearly spells a `known` one, or lists one, as `draft, wip` does.
fn is_near(tag: &str, known: &BTreeSet<&str>) -> bool {
    did_you_mean(tag, known.iter().copied()).is_some()
        || tag.split([',', ' ']).any(|part| known.contains(part))
}

fn tags_of<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> BTreeSet<&'a str> {
    candidates.into_iter().flat_map(|it| it.tags.iter().flatten()).map(String::as_str).collect()
}

fn tags_there(tags: &BTreeSet<&str>) -> String {
    let listed = Vec::from_iter(tags.iter().copied()).join(", ");
    format!("the tags there are: {}", if tags.is_empty() { "none" } else { &listed })
}

fn no_test_in(paths: &str) -> HostError {
    HostError::Usage(format!(
        "there is no test in {paths}; a folder's subfolders count only if `flows` in its \
         config.yaml names them"
    ))
}

fn nothing_selected(request: &Request, found: &[&Candidate]) -> HostError {
    let paths: Vec<_> = request.paths.iter().map(|path| path.display().to_string()).collect();
    let paths = paths.join(", ");
    if found.is_empty() {
        return no_test_in(&paths);
    }
    let known = tags_there(&tags_of(found.iter().copied()));
    HostError::Usage(format!("the tags select no test in {paths}; {known}"))
}

/// Puts each configuration's ordered tests first, as one sequence. Any phone may take the others.
fn in_order(workspaces: Vec<Workspace>) -> Result<(Vec<Candidate>, Vec<Sequence>), HostError> {
    let mut ordered = Vec::new();
    let mut sequences = Vec::new();
    let mut others = Vec::new();
    for Workspace { config, candidates, .. } in workspaces {
        if candidates.is_empty() {
            continue;
        }
        let names: Vec<_> = candidates.iter().map(|it| it.name.as_str()).collect();
        let order = config.in_order(&names).map_err(HostError::Usage)?;
        let mut by_place: BTreeMap<_, _> = candidates.into_iter().enumerate().collect();
        let first = ordered.len();
        ordered.extend(order.iter().filter_map(|place| by_place.remove(place)));
        others.extend(by_place.into_values());
        let tests = (first..ordered.len()).collect();
        sequences.push(Sequence {
            tests,
            stops_at_failure: !config.continue_on_failure,
            phone: None,
        });
    }
    for candidate in others {
        sequences.push(Sequence {
            tests: vec![ordered.len()],
            stops_at_failure: false,
            phone: None,
        });
        ordered.push(candidate);
    }
    Ok((ordered, sequences))
}

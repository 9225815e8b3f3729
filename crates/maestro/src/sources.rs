//! The files of one flow, and what is wrong in each.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use tapline_schema::{FileError, decode};

use crate::fault::{Fault, Place};
use crate::yaml::{self, Node};

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_BYTES_IN_ALL: usize = 8 << 20;
/// Further errors, or warnings, would not be read by anyone.
const MAX_FAULTS: usize = 500;

/// One file.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

#[derive(Debug, Default)]
pub(crate) struct Sources {
    files: Vec<Source>,
    /// A subflow is read once for each call, and must report each fault only once.
    errors: BTreeMap<(Place, String), Fault>,
    warnings: BTreeMap<(Place, String), Fault>,
    bytes: usize,
}

impl Sources {
    /// Adds a file, and returns its number.
    pub(crate) fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<usize, Fault> {
        let file = self.files.len();
        let at_line = |line| Place { file, line, ..Place::default() };
        self.files.push(Source { path: path.to_owned(), text: String::new() });
        self.bytes += bytes.len();
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Fault::limit(at_line(1), "the file is past the limit of 1 MiB"));
        }
        if self.bytes > MAX_BYTES_IN_ALL {
            return Err(Fault::limit(at_line(1), "the flow's files are past the limit of 8 MiB"));
        }
        match decode(bytes) {
            Ok(text) => self.files[file].text = text,
            Err(error) => {
                self.files[file].text = String::from_utf8_lossy(bytes).into_owned();
                let place = at_line(error.line as usize);
                let fault = Fault::error(place, "this is not UTF-8 or UTF-16 text");
                return Err(fault.help("save the file as UTF-8"));
            }
        }
        Ok(file)
    }

    /// Adds a YAML file, and returns its documents.
    pub(crate) fn add_yaml(&mut self, path: &Path, bytes: &[u8]) -> Result<Vec<Node>, Fault> {
        let file = self.add(path, bytes)?;
        let (documents, warnings) = yaml::parse(file, &self.files[file].text)?;
        warnings.into_iter().for_each(|warning| self.report(warning));
        Ok(documents)
    }

    pub(crate) fn get(&self, file: usize) -> &Source {
        &self.files[file]
    }

    pub(crate) fn len(&self) -> usize {
        self.files.len()
    }

    pub(crate) fn report(&mut self, fault: Fault) {
        let kept = if fault.problem.is_error() { &mut self.errors } else { &mut self.warnings };
        if kept.len() < MAX_FAULTS {
            kept.insert((fault.place, fault.problem.message.clone()), fault);
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The diagnostics of each file that has any.
    pub(crate) fn reports(&self) -> Vec<FileError> {
        let mut by_file: BTreeMap<usize, Vec<&Fault>> = BTreeMap::new();
        for fault in self.errors.values().chain(self.warnings.values()) {
            by_file.entry(fault.place.file).or_default().push(fault);
        }
        by_file.into_iter().map(|(file, faults)| self.files[file].report(faults)).collect()
    }

    /// The report of one fault that ends the reading of a file.
    pub(crate) fn refusal(&self, fault: &Fault) -> FileError {
        self.files[fault.place.file].report([fault])
    }
}

impl Source {
    fn report<'f>(&self, faults: impl IntoIterator<Item = &'f Fault>) -> FileError {
        let lines = lines(&self.text);
        let problems = faults.into_iter().map(|fault| {
            let end = self.text.len()..self.text.len();
            let line = lines.get(fault.place.line.saturating_sub(1)).unwrap_or(&end);
            (self.span(line.clone(), fault.place), (*fault.problem).clone())
        });
        FileError::of_problems(&self.path.display().to_string(), &self.text, problems)
    }

    /// The bytes of `place`, which lies in the bytes of `line`.
    fn span(&self, line: Range<usize>, place: Place) -> Range<usize> {
        let offset = |column: usize| {
            let found = self.text[line.clone()].char_indices().nth(column);
            found.map_or(line.end, |(offset, _)| line.start + offset)
        };
        offset(place.column)..offset(place.column.saturating_add(place.length))
    }
}

/// The bytes of each line, without its line break.
fn lines(text: &str) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for (offset, line_break) in text.match_indices(['\r', '\n']) {
        let ends_a_pair = line_break == "\n" && text[..offset].ends_with('\r');
        if !ends_a_pair {
            lines.push(start..offset);
        }
        start = offset + 1;
    }
    lines.push(start..text.len());
    lines
}

/// The file that the file at `from` means by `named`. As in Maestro, `..` is resolved by the
/// letter and not through links.
pub(crate) fn beside(from: &Path, named: &str) -> PathBuf {
    normalized(&from.parent().unwrap_or(Path::new("")).join(named))
}

pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        let has_name = matches!(normal.components().next_back(), Some(Component::Normal(_)));
        match component {
            Component::CurDir => {}
            Component::ParentDir if has_name => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

//! Reading and writing whole files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tapline_schema::MAX_FILE_BYTES;

use crate::HostError;

/// Reads a workflow, trace, policy or dump. It stops one byte past their limit of 32 MiB, which
/// is enough for their parsers to refuse it.
pub fn read_file(path: &Path) -> Result<Vec<u8>, HostError> {
    read_bytes(path).map_err(HostError::file(path))
}

pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a file that Tapline generates, such as a report, making its folder if need be.
pub fn write_file(path: &Path, content: &[u8]) -> Result<(), HostError> {
    create_file(path).and_then(|mut file| file.write_all(content)).map_err(HostError::file(path))
}

pub(crate) fn create_file(path: &Path) -> io::Result<File> {
    fs::create_dir_all(folder_of(path))?;
    File::create(path)
}

/// Writes a file that a person will own, whole or not at all. An existing one is never replaced.
pub fn write_new_file(path: &Path, content: &[u8]) -> Result<(), HostError> {
    let write = || {
        fs::create_dir_all(folder_of(path))?;
        // Made as any file is, since a temporary file's permissions would be the owner's only.
        let mut draft =
            tempfile::Builder::new().make_in(folder_of(path), |draft| File::create_new(draft))?;
        draft.write_all(content)?;
        draft.persist_noclobber(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(HostError::file(path))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// What is in `folder`, in order; nothing if there is no such folder.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, HostError> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed =
        fs::read_dir(folder).and_then(|listed| listed.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = listed.map_err(HostError::file(folder))?;
    paths.sort();
    Ok(paths)
}

/// `text` as part of a file's name.
pub(crate) fn slug(text: &str) -> String {
    text.chars()
        .take(80)
        .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' })
        .collect()
}

/// A file's name for `text` alone. Two texts can have the same slug.
pub(crate) fn file_stem(text: &str) -> String {
    let stem = slug(text);
    if stem == text {
        return stem;
    }
    let digest = format!("{:x}", Sha256::digest(text));
    format!("{stem}-{digest:.12}")
}

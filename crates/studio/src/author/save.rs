//! Saving a file whole or not at all, and never over a change that was made outside.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tapline_host::{schema, write_new_file};
use utoipa::ToSchema;

use super::document::Text;
use super::encoding::Encoding;
use super::files::{check_is_workflow, read, version_of};
use super::{Desk, refusal};
use crate::error::{ApiError, Code};
use crate::extract::Body;
use crate::state::{Studio, locked};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SaveRequest {
    file: String,
    text: String,
    /// The version that was opened or last saved. With none, the file must be new.
    version: Option<String>,
    /// If the file has changed, saves the text under a free name beside it.
    or_copy: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct SavedFile {
    file: String,
    version: String,
}

/// Save a text
///
/// If the file is no longer at `version`, nothing is written and the answer is 409. A byte order
/// mark and Windows line ends are kept.
#[utoipa::path(post, path = "/api/author/save", request_body = SaveRequest,
    responses((status = 200, body = SavedFile)))]
pub(super) async fn save_file(
    State(studio): State<Studio>,
    Extension(desk): Extension<Desk>,
    Body(asked): Body<SaveRequest>,
) -> Result<Json<SavedFile>, ApiError> {
    let save_alone = async move |studio| {
        let _turn = locked(&desk.saving);
        save(&studio, &asked)
    };
    studio.blocking(save_alone).await.map(Json)
}

fn save(studio: &Studio, asked: &SaveRequest) -> Result<SavedFile, ApiError> {
    let Text { file, path, content } = Text::new(studio, &asked.file, &asked.text)?;
    check_is_workflow(&path, content.as_bytes())?;
    let or_copy = asked.or_copy == Some(true);
    let present = match read(&path) {
        // Whatever has taken the file's place, the text must have somewhere to go.
        Err(_) if or_copy => Some(Vec::new()),
        present => present?,
    };
    let old_bytes = present.as_deref().unwrap_or_default();
    let old_text = schema::decode(old_bytes).unwrap_or_default();
    let bytes = Encoding::of(old_bytes, &old_text).encode(&content);

    let saved = |path: &Path, bytes: &[u8]| {
        Ok(SavedFile { file: studio.folder.relative(path), version: version_of(bytes) })
    };
    if present.is_some() && old_text.replace("\r\n", "\n") == content {
        return saved(&path, old_bytes);
    }
    if present.as_deref().map(version_of) == asked.version {
        if present.is_none() {
            write_new_file(&path, &bytes)?;
            return saved(&path, &bytes);
        }
        let cannot = |error| refusal(format!("`{file}` cannot be written: {error}"));
        if replace(&path, old_bytes, &bytes).map_err(cannot)? {
            return saved(&path, &bytes);
        }
    }
    if or_copy {
        let copy = free_path(&path);
        write_new_file(&copy, &bytes)?;
        return saved(&copy, &bytes);
    }
    let fate = match (&present, &asked.version) {
        (None, _) => "has been removed since it was opened",
        (Some(_), None) => "exists already",
        (Some(_), Some(_)) => "has been changed since it was opened",
    };
    Err(ApiError::new(Code::Conflict, format!("`{file}` {fate}, so nothing was written")))
}

/// Puts `new` in the place of `old` at `path`, and tells whether `old` was still there.
fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<bool> {
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(new)?;
    draft.as_file().set_permissions(permissions)?;
    draft.as_file().sync_all()?;
    // Writing to the disk takes long enough for an editor to have saved meanwhile.
    if fs::read(path)? != old {
        return Ok(false);
    }
    draft.persist(path)?;
    Ok(true)
}

/// `pay.json` if nothing has that name, else `pay-2.json` and so on.
fn free_path(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().display();
    let ending = path.extension().unwrap_or_default().display();
    let numbered =
        (2..).map(|number: u64| path.with_file_name(format!("{stem}-{number}.{ending}")));
    let mut paths = std::iter::once(path.to_owned()).chain(numbered);
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

//! Unsaved texts, kept beside the store so that they outlast Studio and the browser.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::document::Text;
use super::files::version_of;
use crate::error::{ApiError, Code};
use crate::extract::Body;
use crate::state::{Studio, own_folder};

/// The unsaved text of a file.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FileDraft {
    file: String,
    /// The version of the file that the text began from.
    version: Option<String>,
    /// With none, the draft is removed.
    text: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct DraftList {
    /// All of them, newest first.
    drafts: Vec<FileDraft>,
}

/// List the unsaved texts
#[utoipa::path(get, path = "/api/author/drafts",
    responses((status = 200, body = DraftList)))]
pub(super) async fn list_drafts(State(studio): State<Studio>) -> Result<Json<DraftList>, ApiError> {
    let drafts = studio.blocking(async move |studio| Ok(list(&drafts_folder(&studio)))).await?;
    Ok(Json(DraftList { drafts }))
}

fn list(folder: &Path) -> Vec<FileDraft> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.retain(|entry| entry.path().extension().is_some_and(|ending| ending == "draft"));
    entries.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|it| it.modified()).ok()));
    let read = |entry: &fs::DirEntry| serde_json::from_slice(&fs::read(entry.path()).ok()?).ok();
    entries.iter().filter_map(read).collect()
}

/// Keep or remove an unsaved text
///
/// The file itself is not touched.
#[utoipa::path(post, path = "/api/author/draft", request_body = FileDraft,
    responses((status = 204)))]
pub(super) async fn keep_draft(
    State(studio): State<Studio>,
    Body(draft): Body<FileDraft>,
) -> Result<StatusCode, ApiError> {
    studio.blocking(async move |studio| keep(&studio, draft)).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn keep(studio: &Studio, draft: FileDraft) -> Result<(), ApiError> {
    let Text { file, .. } = Text::new(studio, &draft.file, draft.text.as_deref().unwrap_or(""))?;
    let path = drafts_folder(studio).join(format!("{}.draft", version_of(file.as_bytes())));
    let outcome = match draft.text {
        Some(_) => write(&path, &FileDraft { file, ..draft }),
        None => match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        },
    };
    outcome.map_err(|error| {
        ApiError::new(Code::Unavailable, format!("the draft cannot be kept: {error}"))
    })
}

/// A temporary file can be read by its owner only, as the store can.
fn write(path: &Path, draft: &FileDraft) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec(draft)?)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// One store may serve several folders, and each has its own drafts.
fn drafts_folder(studio: &Studio) -> PathBuf {
    let folder = version_of(studio.folder.path().as_os_str().as_encoded_bytes());
    own_folder(&studio.host).join(format!("drafts-{folder:.16}"))
}

//! The server side of the Author screen: the live phone, recording, editing and trying a workflow.
//!
//! The page owns the text. Each request brings it along and each edit gives it back, so nothing is
//! lost with this process, and an undo is only an earlier text.

mod act;
mod document;
mod edit;
mod encoding;
mod files;
mod names;
mod outline;
mod phones;
mod run;
mod save;
mod screen;
mod source;
mod unsaved;
mod watched;

use std::collections::HashMap;
use std::env;
use std::sync::{Arc, Mutex};

use axum::Extension;
use tapline_host::secret_variable;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(crate) use self::act::is_click;
use crate::error::{ApiError, Code};
use crate::state::{Studio, locked};

pub(crate) fn routes() -> OpenApiRouter<Studio> {
    OpenApiRouter::new()
        .routes(routes!(files::list_files))
        .routes(routes!(files::open_file))
        .routes(routes!(files::file_version))
        .routes(routes!(files::new_file))
        .routes(routes!(save::save_file))
        .routes(routes!(unsaved::list_drafts))
        .routes(routes!(unsaved::keep_draft))
        .routes(routes!(document::check_text))
        .routes(routes!(edit::edit_text))
        .routes(routes!(screen::live_screen))
        .routes(routes!(screen::list_apps))
        .routes(routes!(act::act))
        .routes(routes!(act::finish_action))
        .routes(routes!(run::run_text))
        .routes(routes!(run::progress::run_progress))
        .layer(Extension(Desk::default()))
}

/// What the Author screen keeps between requests, in memory only. Clones share it.
#[derive(Clone, Default)]
struct Desk {
    phones: Arc<phones::Phones>,
    /// The values of secret parameters, by file and name.
    secrets: Arc<Mutex<HashMap<(String, String), String>>>,
    /// The actions that policy has asked about, by their runs' ids.
    waiting_actions: Arc<Mutex<HashMap<String, Arc<act::Begun>>>>,
    /// Held while a file is saved.
    saving: Arc<Mutex<()>>,
}

impl Desk {
    /// Masks `value` from now on, and keeps it for the runs of `file`.
    fn remember_secret(&self, studio: &Studio, file: &str, name: &str, value: &str) {
        studio.hide(name, value);
        locked(&self.secrets).insert((file.to_owned(), name.to_owned()), value.to_owned());
    }

    fn secret_names(&self, file: &str) -> Vec<String> {
        let secrets = locked(&self.secrets);
        secrets.keys().filter(|(of, _)| of == file).map(|(_, name)| name.clone()).collect()
    }

    /// The value of a secret of `file`: the one that was last given, else the environment's.
    fn secret(&self, file: &str, name: &str) -> Option<String> {
        let given = locked(&self.secrets).get(&(file.to_owned(), name.to_owned())).cloned();
        given.or_else(|| env::var(secret_variable(name)).ok().filter(|value| !value.is_empty()))
    }
}

fn refusal(why: impl Into<String>) -> ApiError {
    ApiError::new(Code::BadRequest, why.into())
}

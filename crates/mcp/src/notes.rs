//! What a server must still know about a run after a restart. Each note is a file that holds the
//! run's id, in a folder beside the store.

use std::fs;
use std::path::PathBuf;

use tapline_host::{Host, HostError, write_file};

use crate::repeats::digest;
use crate::{Reply, Server};

#[derive(Clone, Copy)]
pub(crate) enum Note {
    /// The agent has not been told how the run came out.
    Untold,
    /// The run was the last one that went into a saved workflow.
    Saved,
}

impl Server {
    pub(crate) fn add_note(&self, note: Note, run_id: &str) -> Result<(), HostError> {
        write_file(&self.note_path(note, run_id), run_id.as_bytes())
    }

    pub(crate) fn has_note(&self, note: Note, run_id: &str) -> bool {
        self.note_path(note, run_id).exists()
    }

    /// Notes that `reply` goes to the agent.
    pub(crate) fn note_told(&self, reply: &Reply) {
        if let Some(run_id) = &reply.outcome_of {
            // If the note stays, the agent is only told once more.
            fs::remove_file(self.note_path(Note::Untold, run_id)).ok();
        }
    }

    fn note_path(&self, note: Note, run_id: &str) -> PathBuf {
        let ending = match note {
            Note::Untold => "untold",
            Note::Saved => "saved",
        };
        // A run's id may be a person's key, which is any text.
        notes_folder(&self.host).join(digest(run_id)).with_extension(ending)
    }
}

/// Removes the notes about runs that have been pruned from the store of `host`.
pub fn prune_notes(host: &Host) -> Result<(), HostError> {
    let Some(store) = host.existing_store()? else { return Ok(()) };
    // A note that cannot be read or removed does no harm, so it is passed over.
    for note in fs::read_dir(notes_folder(host)).into_iter().flatten().flatten() {
        if let Ok(run_id) = fs::read_to_string(note.path())
            && store.was_removed(&run_id)?
        {
            fs::remove_file(note.path()).ok();
        }
    }
    Ok(())
}

fn notes_folder(host: &Host) -> PathBuf {
    let mut folder = host.options().config.store_path.clone().into_os_string();
    folder.push("-mcp");
    folder.into()
}

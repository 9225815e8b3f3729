//! Asking the person at the terminal for a decision.

use tapline_host::model::{Decision, WaitReason};
use tapline_host::runner::Stop;

use crate::person;

/// What the person decides for a run that waits for this `reason`. Enter alone leaves it open.
pub(super) async fn ask_for_decision(reason: WaitReason, stop: &Stop) -> Option<Decision> {
    match reason {
        WaitReason::Input => ask("Answer, or Enter for later:", stop).await.map(Decision::Answer),
        WaitReason::Approval => {
            let is_approved = ask_yes_or_no("Approve?", stop).await?;
            Some(if is_approved { Decision::Approve } else { Decision::Deny })
        }
        _ => {
            let has_happened = ask_yes_or_no("Did it happen?", stop).await?;
            Some(if has_happened { Decision::Done } else { Decision::NotDone })
        }
    }
}

async fn ask_yes_or_no(question: &str, stop: &Stop) -> Option<bool> {
    let prompt = format!("{question} [y]es, [n]o, or Enter for later:");
    loop {
        match ask(&prompt, stop).await?.trim().to_lowercase().as_str() {
            "y" | "yes" => return Some(true),
            "n" | "no" => return Some(false),
            _ => {}
        }
    }
}

async fn ask(prompt: &str, stop: &Stop) -> Option<String> {
    person::ask(prompt, stop).await.filter(|line| !line.trim().is_empty())
}

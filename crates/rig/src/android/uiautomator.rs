//! `uiautomator dump`.

use tapline_sim::{Patience, Rejection};

use super::system::Automation;
use super::xml::{self, Dialect};
use super::{KILLED, Output, pause};
use crate::Phone;

pub(super) async fn run(args: &[&str], phone: &Phone) -> Output<'static> {
    let ["dump", options @ ..] = args else { return Output::not_simulated("uiautomator", args) };
    phone.record().dumps += 1;
    let Some(_automation) = Automation::connect(phone) else { return Output::silent(KILLED) };
    pause(phone.setup.dump_delay).await;

    let scene = match phone.handset.read_screen(Patience::UntilIdle) {
        Ok(scene) => scene,
        Err(Rejection::NeverIdle) => return Output::error(0, "ERROR: could not get idle state."),
        Err(_) => {
            return Output::error(0, "ERROR: null root node returned by UiTestAutomationBridge.");
        }
    };
    let api = phone.setup.api;
    let document = if api >= 30 && options.contains(&"--windows") {
        xml::windows(&scene, api)
    } else if let Some(recorded) = phone.handset.recorded_dump() {
        document_in(&recorded).to_owned()
    } else if scene.elements().any(|element| element.label().contains('\0')) {
        return Output::silent(KILLED);
    } else {
        xml::hierarchy(&[&scene], Dialect::Stock, api)
    };

    let path = options.iter().rfind(|option| !option.starts_with('-'));
    let path = path.unwrap_or(&"/sdcard/window_dump.xml").to_string();
    Output {
        file: Some((path.clone(), document.into())),
        ..Output::lines(format!("UI hierchary dumped to: {path}"))
    }
}

/// A recording may include what its command printed around the document.
fn document_in(output: &str) -> &str {
    const END: &str = "</hierarchy>";
    let start = output.find("<?xml").unwrap_or_default();
    let end = output.rfind(END).map_or(output.len(), |end| end + END.len());
    output.get(start..end).unwrap_or(output)
}

//! Commands that the phone kills before their answer is whole.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use tapline_android_adb::{Driver, Options};
use tapline_device::{App, Device, DeviceError, Keyboard, Obstacle, Rect};

use crate::fake::{Answer, Fake, SCREEN, SERIAL, printed};

const KILLED: u8 = 137;

/// The answer of an API 34 phone that is left in peace.
fn whole(line: &str) -> Answer {
    match line {
        _ if line.contains("getprop") => printed(&["34\n", "Physical size: 720x1600\n"]),
        _ if line.contains("query-activities") => printed(&["org.shop/.Cart\n", "org.home/.H\n"]),
        _ if line.contains("dumpsys power") => {
            printed(&["mWakefulness=Awake\n", "KeyguardServiceDelegate\n showing=true\n"])
        }
        _ if line.contains("dumpsys window") => printed(&["", "mInputShown=true\n"]),
        _ if line.contains("boot_id") => printed(&["boot-1\n", ""]),
        _ => printed(&[]),
    }
}

fn partly_killed(sections: &[&str]) -> Answer {
    Answer::PartlyKilled(sections.join("==tapline==\n"))
}

/// A phone that kills each command line the first time, when it has printed its first line.
async fn killing_once() -> Fake {
    let (seen, pinged) = (Mutex::new(HashSet::new()), AtomicBool::new(false));
    Fake::server(move |request| match (request, whole(request)) {
        _ if request.starts_with("host:transport:") => Answer::Text(""),
        ("tcp:9008", _) if !pinged.swap(true, Ordering::Relaxed) => Answer::Http("pong".to_owned()),
        ("tcp:9008", _) => Answer::Http(json!({ "result": SCREEN }).to_string()),
        (_, Answer::Exit(_, output)) if seen.lock().unwrap().insert(request.to_owned()) => {
            let first_line = output.split_inclusive(|byte| *byte == b'\n').next();
            Answer::Exit(KILLED, first_line.unwrap_or_default().to_vec())
        }
        (_, answer) => answer,
    })
    .await
}

#[tokio::test]
async fn part_of_an_answer_is_not_taken_for_all_of_it() {
    let fake = killing_once().await;
    let phone = fake.server.phone_unchecked(SERIAL, Options::default().driver(Driver::U2));

    assert_eq!(phone.apps().await.unwrap(), [App::new("org.home").home(), App::new("org.shop")]);
    assert_eq!(phone.obstacle().await, Ok(Some(Obstacle::Locked)));
    let scene = phone.look().await.unwrap();
    assert_eq!(scene.keyboard(), Keyboard::Shown(None));
    assert_eq!(scene.display(), Rect::new(0, 0, 1600, 720));
}

#[tokio::test]
async fn a_folder_of_receipts_is_made_all_the_same() {
    let receipts = killing_once().await.phone().open_receipts("run-1").await.unwrap();
    assert_eq!(receipts.boot_id, "boot-1");
}

#[tokio::test]
async fn a_command_that_is_killed_under_a_living_shell_is_noticed() {
    let tried = AtomicBool::new(false);
    let fake = Fake::android(move |request| match tried.swap(true, Ordering::Relaxed) {
        false => partly_killed(&["", "org.home/.H\n"]),
        true => whole(request),
    })
    .await;
    assert!(fake.phone().apps().await.unwrap().contains(&App::new("org.shop")));
}

#[tokio::test]
async fn a_whole_dump_is_read_again_if_the_keyboards_state_was_killed() {
    let tried = AtomicBool::new(false);
    let fake = Fake::android(move |_| match tried.swap(true, Ordering::Relaxed) {
        false => partly_killed(&["", "0\n", "", "", SCREEN]),
        true => printed(&["", "0\n", "", "mInputShown=true\n", SCREEN]),
    })
    .await;
    assert_eq!(fake.phone().look().await.unwrap().keyboard(), Keyboard::Shown(None));
}

#[tokio::test]
async fn a_command_that_dies_every_time_fails_with_its_last_words() {
    let fake = Fake::android(|_| Answer::Exit(KILLED, b"org.shop/.Cart\n".to_vec())).await;
    let apps = fake.phone().apps().await;
    assert!(matches!(apps, Err(DeviceError::Failed(why)) if why.contains("(org.shop/.Cart)")));
    assert_eq!(fake.requests("query-activities").len(), 3);
}

//! Receipts and the state file.

use std::fs;

use tapline_device::{Action, Delivery, Device, DeviceError};
use tapline_sim::{SimError, SimPhone};

use crate::user::User;

#[tokio::test]
async fn a_ticket_acts_once_and_never_after_it_was_settled() {
    let user = User::in_lab("Counter").await;
    let (phone, add) = (&user.phone, Action::Tap(user.find("Add one").await));
    let (used, fenced) = (user.receipts.ticket(u64::MAX), user.receipts.ticket(0));

    phone.set_quirks(|quirks| quirks.lose_next_reply = true).unwrap();
    assert!(matches!(phone.act(&add, &used).await, Err(DeviceError::Lost(_))));
    assert!(matches!(phone.settle(&used).await, Ok(Delivery::Sent(_))));
    assert!(matches!(phone.act(&add, &used).await, Err(DeviceError::Failed(_))));
    assert_eq!(phone.settle(&fenced).await, Ok(Delivery::NotSent));
    assert_eq!(phone.act(&add, &fenced).await, Ok(Delivery::NotSent));
    assert_eq!(phone.state().counter, 1);
}

#[tokio::test]
async fn receipts_do_not_outlive_a_reboot_or_a_wipe() {
    for lose in [SimPhone::reboot, SimPhone::wipe_receipts] {
        let mut user = User::in_lab("Counter").await;
        lose(&user.phone).unwrap();
        let first = user.receipts.ticket(1);
        assert!(matches!(user.phone.settle(&first).await, Ok(Delivery::Unknown(_))));
        assert_eq!(user.attempt(Action::Wake).await, Delivery::NotSent);
        assert_ne!(user.phone.open_receipts("test").await.unwrap().folder, user.receipts.folder);
        assert_eq!(user.phone.state().receipt_folders, 1);
    }
}

#[tokio::test]
async fn an_unplugged_phone_is_lost_until_it_is_plugged_in() {
    let phone = SimPhone::new("sim");
    phone.unplug().unwrap();
    assert!(matches!(phone.look().await, Err(DeviceError::Lost(_))));
    assert!(phone.reconnect().await.is_err());
    phone.plug().unwrap();
    assert_eq!(phone.reconnect().await, Ok(()));
}

#[tokio::test]
async fn handles_on_one_file_are_one_phone_and_the_pin_is_not_in_it() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("phones/sim.json");
    let other = SimPhone::open("sim", &file).unwrap();
    let mut user = User::of(SimPhone::open("sim", &file).unwrap()).await.at_the_water_bill().await;

    // As if a process had died between logging an effect and committing it.
    let log = file.with_added_extension("effects");
    fs::write(&log, fs::read_to_string(&log).unwrap() + "{\"paid\":{\"pay").unwrap();
    other.set_quirks(|quirks| quirks.echo_pin = true).unwrap();
    user.tap("Pay now").await;
    user.tap("Done").await;

    assert!(user.sees("Signed in with PIN canary-4711").await);
    assert_eq!(other.state().ledger.len(), 1);
    let last = user.receipts.ticket(user.last_key);
    assert!(matches!(other.settle(&last).await, Ok(Delivery::Sent(_))));
    assert!([file, log].iter().all(|path| !fs::read_to_string(path).unwrap().contains("canary")));
}

#[tokio::test]
async fn the_state_file_does_not_grow_with_use() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("sim.json");
    let mut user = User::of(SimPhone::open("sim", &file).unwrap()).await;
    user.tap("Lab").await;
    user.tap("Counter").await;
    let before = fs::metadata(&file).unwrap().len();
    for _ in 0..100 {
        user.tap("Add one").await;
    }
    assert_eq!(user.phone.state().effects.len(), 100);
    assert!(fs::metadata(&file).unwrap().len() < before + 20);
}

#[test]
fn a_file_that_is_no_phone_is_left_alone() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("notes.json");
    fs::write(&file, r#"{"notes": []}"#).unwrap();
    assert!(matches!(SimPhone::open("sim", &file), Err(SimError::StateFile { .. })));
    assert_eq!(fs::read_to_string(file).unwrap(), r#"{"notes": []}"#);
}

//! The phone misbehaves as it is told to.

use tapline_device::{Action, Delivery, Device, DeviceError, Obstacle};
use tapline_sim::{Handset, Patience, Quirks, Rejection};

use crate::user::User;

#[tokio::test]
async fn the_bill_can_change_while_nobody_looks() {
    let mut user = User::new().await.at_the_water_bill().await;
    let before = user.find("Pay now").await;
    let change = |quirks: &mut Quirks| {
        quirks.move_pay_button = true;
        quirks.total = Some("420.00".into());
        quirks.renames.insert("Pay now".into(), "Settle up".into());
    };
    user.phone.set_quirks(change).unwrap();
    user.act(Action::Tap(before)).await;
    user.tap("Settle up").await;
    assert_eq!(user.ledger(), ["Water 420.00"]);
}

#[tokio::test]
async fn the_rate_dialog_is_all_that_a_look_shows() {
    let mut user = User::new().await.signed_in().await;
    user.phone.set_quirks(|quirks| quirks.rate_dialog_after_looks = Some(1)).unwrap();
    assert!(user.sees("Your bills").await);
    assert_eq!(user.look().await.labels(), ["Rate this app", "Rate now", "Not now"]);
    user.tap("Not now").await;
    assert_eq!(user.screen(), "bills/home");

    user.phone.set_quirks(|quirks| quirks.rate_dialog_percent = 100).unwrap();
    user.tap("History").await;
    assert_eq!(user.screen(), "dialog/rate");
}

#[tokio::test]
async fn bad_looks_pass() {
    let user = User::in_lab("Counter").await;
    let at_rest = user.find("Add one").await;
    user.phone.set_quirks(|quirks| quirks.unreadable_looks = 1).unwrap();
    assert!(matches!(user.phone.look().await, Err(DeviceError::Unreadable(_))));
    let spoilers: [fn(&mut Quirks); 2] =
        [|quirks| quirks.moving_looks = 1, |quirks| quirks.empty_bounds_looks = 1];
    for spoil in spoilers {
        user.phone.set_quirks(spoil).unwrap();
        let spoilt = user.look().await;
        let button = spoilt.elements().find(|element| element.text == "Add one").unwrap();
        assert_ne!(button.bounds.center(), at_rest);
        assert_eq!(user.find("Add one").await, at_rest);
    }

    user.phone.set_quirks(|quirks| quirks.ticking = true).unwrap();
    assert_ne!(user.look().await.labels(), user.look().await.labels());
    assert_eq!(user.phone.read_screen(Patience::UntilIdle), Err(Rejection::NeverIdle));
}

#[tokio::test]
async fn obstacles_are_named_and_waking_clears_a_plain_lock() {
    let mut user = User::in_lab("Counter").await;
    let obstacles: [(fn(&mut Quirks), _); 3] = [
        (|quirks| quirks.not_responding = true, Obstacle::NotResponding),
        (|quirks| quirks.crashed = true, Obstacle::AppCrashed),
        (|quirks| quirks.locked = true, Obstacle::Locked),
    ];
    for (raise, obstacle) in obstacles {
        user.phone.set_quirks(raise).unwrap();
        assert_eq!(user.phone.obstacle().await, Ok(Some(obstacle)));
        assert_eq!(user.look().await.obstacle(), Some(obstacle));
    }
    user.phone.set_quirks(|quirks| quirks.screen_off = true).unwrap();
    user.act(Action::Wake).await;
    user.tap("Close app").await;
    assert_eq!(user.screen(), "launcher/home");
}

#[tokio::test]
async fn input_can_be_refused() {
    let mut user = User::new().await;
    user.phone.set_quirks(|it| (it.refuses_input, it.ascii_only) = (true, true)).unwrap();
    let refusal = user.attempt(Action::Tap(user.find("Lab").await)).await;
    assert!(matches!(refusal, Delivery::Refused(reason) if reason.contains("INJECT_EVENTS")));
    let typing = Action::ReplaceText { text: "é".into(), existing_chars: 0 };
    assert!(matches!(user.phone.supports(&typing, false), Err(DeviceError::Unsupported(_))));
}

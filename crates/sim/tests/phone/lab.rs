//! Each page of Lab sets the trap that it is meant to.

use std::time::Duration;

use tapline_device::{Action, ResolveError, Selector};

use crate::user::User;

#[tokio::test]
async fn odd_labels_answer_to_plain_text_and_twins_do_not() {
    let mut user = User::in_lab("Labels").await;
    for (typed, name) in [("12 kg", "no-break space"), ("film (2020)", "Tapped brackets")] {
        user.tap(typed).await;
        assert!(user.sees(name).await);
    }
    let twins = User::in_lab("Twins").await.look().await;
    let found = Selector::text("Remove").resolve(&twins);
    assert!(matches!(found, Err(ResolveError::Ambiguous { count: 2, .. })));
}

#[tokio::test]
async fn the_keyboard_takes_a_tap_meant_for_what_it_hides() {
    let mut user = User::in_lab("Keyboard").await;
    user.fill("Message", "hi").await;
    assert!(!user.can_reach("Send").await);
    user.tap("Send").await;
    user.act(Action::CloseKeyboard).await;
    user.tap("Send").await;
    let state = user.phone.state();
    assert_eq!((state.counts.strays, state.entries[0]["message"].as_str()), (1, "hig"));
}

#[tokio::test]
async fn a_scrim_and_a_bar_cover_their_targets() {
    let mut user = User::in_lab("Scrim").await;
    assert!(!user.can_reach("Behind").await);
    user.tap("Behind").await;
    assert_eq!(user.phone.state().counts.strays, 1);
    user.tap("Close sheet").await;
    assert!(user.can_reach("Behind").await);

    let mut user = User::in_lab("Sticky bar").await;
    assert!(user.can_reach("Item 10").await && !user.can_reach("Item 11").await);
    user.tap("Item 11").await;
    assert!(user.sees("Tapped the bar").await);
    user.scroll().await;
    assert!(user.can_reach("Item 11").await);
}

#[tokio::test]
async fn a_slow_switch_is_flipped_before_it_shows_it() {
    let mut user = User::in_lab("Switches").await;
    user.tap("Slow switch").await;
    assert_eq!(user.phone.state().effects.len(), 1);
    for shows_it in [false, false, false, true] {
        assert_eq!(user.look().await.elements().any(|element| element.checked), shows_it);
    }
}

#[tokio::test]
async fn gestures_need_their_timing() {
    let mut user = User::in_lab("Gestures").await;
    let (short, long) = (Duration::from_millis(100), Duration::from_millis(650));
    let (pad, twice) = (user.find("Hold me").await, user.find("Tap me twice").await);
    let (from, to) = (user.find("Parcel").await, user.find("Basket").await);
    let drag = |hold| Action::Drag { from, to, hold, duration: short };
    for (too_weak, right, report) in [
        (Action::LongPress(pad, short), Action::LongPress(pad, long), "Long pressed"),
        (Action::Tap(twice), Action::DoubleTap(twice), "Double tapped"),
        (drag(short), drag(long), "Dropped"),
    ] {
        user.act(too_weak).await;
        assert!(!user.sees(report).await);
        user.act(right).await;
        assert!(user.sees(report).await);
    }

    let mut user = User::in_lab("Pager").await;
    user.swipe((900, 1200), (100, 1200)).await;
    assert!(user.sees("Page 2 of 3").await);
}

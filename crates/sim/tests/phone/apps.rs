//! The launcher, Settings and Bills.

use tapline_device::{Action, Delivery, Device, Key, Point, SettingsPanel};

use crate::user::User;

const BILLS: &str = "org.example.bills";

#[tokio::test]
async fn every_tap_on_pay_now_pays() {
    let mut user = User::new().await.at_the_water_bill().await;
    assert!(user.sees("Total 42.00").await);
    user.tap("Pay now").await;
    assert!(user.sees("R-1001").await);
    user.act(Action::PressKey(Key::BACK)).await;
    user.tap("Pay now").await;
    user.tap("Done").await;
    assert_eq!(user.ledger(), ["Water 42.00", "Water 42.00"]);
    assert_eq!(user.screen(), "bills/home");
    assert_eq!(user.phone.state().counts.strays, 0);
}

#[tokio::test]
async fn a_short_pin_or_four_zeros_is_wrong() {
    for pin in ["123", "0000"] {
        let mut user = User::new().await;
        user.tap("Bills").await;
        user.fill("PIN", pin).await;
        user.act(Action::PressKey(Key::ENTER)).await;
        assert!(user.sees("Wrong PIN").await && !user.sees(pin).await);
    }
}

#[tokio::test]
async fn the_form_wants_a_number() {
    let mut user = User::new().await.signed_in().await;
    user.tap("New payment").await;
    user.fill("Payee", "Café").await;
    user.fill("Amount", "lots").await;
    user.tap("Review").await;
    assert!(user.sees("Amount must be a number").await);
    user.fill("lots", "007.5").await;
    user.tap("Review").await;
    user.tap("Pay now").await;
    assert_eq!(user.ledger(), ["Café 007.5"]);
    let entries = user.phone.state().entries;
    assert_eq!((entries.len(), entries[0]["note"].as_str()), (1, ""));
}

#[tokio::test]
async fn an_app_keeps_its_page_until_stopped_and_its_session_until_cleared() {
    let mut user = User::new().await.at_the_water_bill().await;
    for (action, screen) in [
        (Action::PressKey(Key::HOME), "bills/bill"),
        (Action::OpenApp("org.example.lab".into()), "bills/bill"),
        (Action::StopApp(BILLS.into()), "bills/home"),
        (Action::ClearAppData(BILLS.into()), "bills/sign_in"),
    ] {
        user.act(action).await;
        user.act(Action::OpenApp(BILLS.into())).await;
        assert_eq!(user.screen(), screen);
    }
}

#[tokio::test]
async fn a_link_opens_a_bill() {
    let mut user = User::new().await.signed_in().await;
    let link = |url: &str| Action::OpenLink { url: url.into(), package: None };
    user.act(link("bills://pay?payee=Gas%20Co&amount=5.00")).await;
    assert!(user.sees("Gas Co").await && user.sees("Total 5.00").await);
    assert!(matches!(user.attempt(link("other://x")).await, Delivery::Refused(_)));
}

#[tokio::test]
async fn settings_has_the_stock_paths_and_every_panel() {
    let mut user = User::new().await;
    for label in ["Settings", "Network & internet", "Airplane mode", "Internet", "Wi-Fi"] {
        user.tap(label).await;
    }
    let state = user.phone.state();
    assert!(state.wifi && state.airplane && !state.bluetooth);

    let pages = ["internet", "bluetooth", "accessibility", "home", "app_info", "notifications"];
    for (name, page) in SettingsPanel::NAMES.iter().zip(pages) {
        let panel = SettingsPanel::parse(name).unwrap();
        user.act(Action::OpenSettings { panel, package: Some(BILLS.into()) }).await;
        assert_eq!(user.screen(), format!("settings/{page}"));
    }
    user.tap("Navigate up").await;
    assert!(!user.sees("About phone").await);
    user.scroll().await;
    assert!(user.sees("About phone").await);
}

#[tokio::test]
async fn the_drawer_and_recents_lead_to_apps() {
    let mut user = User::new().await;
    assert!(!user.sees("Postcards").await);
    user.scroll().await;
    user.tap("Postcards").await;
    user.act(Action::PressKey(Key::RECENT_APPS)).await;
    assert_eq!(user.screen(), "launcher/recents");
    user.tap("Postcards").await;
    assert_eq!(user.look().await.package(), "org.example.zq7");
}

#[tokio::test]
async fn what_a_real_phone_would_swallow_is_refused() {
    let mut user = User::new().await;
    for action in [
        Action::Tap(Point::new(i32::MIN, i32::MAX)),
        Action::ReplaceText { text: "x".into(), existing_chars: 0 },
        Action::OpenApp("org.example.missing".into()),
    ] {
        assert!(matches!(user.attempt(action).await, Delivery::Refused(_)));
    }
}

#[tokio::test]
async fn a_screenshot_has_the_shape_of_the_display_and_follows_it() {
    let mut user = User::new().await;
    let launcher = user.phone.screenshot().await.unwrap();
    let picture = png::Decoder::new(std::io::Cursor::new(&launcher)).read_info().unwrap();
    assert_eq!(picture.info().size(), (540, 1200));
    user.tap("Bills").await;
    assert_ne!(user.phone.screenshot().await.unwrap(), launcher);
}

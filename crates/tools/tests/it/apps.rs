//! Opening an app by package or by label, and waiting for the screen.

use std::time::Duration;

use tapline_device::{Action, App, Key, Point};
use tapline_tools::View;

use crate::scenes::*;

/// As a real phone lists them: with no labels.
fn apps() -> Vec<App> {
    vec![
        App::new("org.example.home").home(),
        App::new("com.android.settings"),
        App::new("org.example.zq7"),
    ]
}

/// Plays a launcher whose drawer opens on a swipe up, until the tool does more than prepare.
fn open(target: &str, drawer: &[&str]) -> Answer {
    let icons = drawer
        .iter()
        .zip(0..)
        .map(|(label, place)| row(place * 100, &format!(r#"text="{label}""#)));
    let (home, drawer) = (
        window_of("org.example.home", ""),
        window_of("org.example.home", &icons.collect::<String>()),
    );
    let (mut tool, apps, mut shown) = (tool("open_app", &[("target", target)]), apps(), &scene(""));
    loop {
        match ask(&mut tool, View::new().apps(&apps).scene(shown)) {
            Answer::Prepare(Action::PressKey(Key::HOME)) => shown = &home,
            Answer::Prepare(Action::Swipe { from, to, .. }) if to.y < from.y => shown = &drawer,
            Answer::Prepare(_) => {}
            answer => return answer,
        }
    }
}

#[test]
fn a_package_is_opened_directly() {
    assert_eq!(
        open("org.example.zq7", &[]),
        Answer::Act(Action::OpenApp("org.example.zq7".into()))
    );
    assert_eq!(open("Settings", &[]), Answer::Act(Action::OpenApp("com.android.settings".into())));
}

#[test]
fn a_label_is_sought_in_the_launcher_and_an_exact_one_wins() {
    let icon = |place: i32| Answer::Act(Action::Tap(Point::new(500, place * 100 + 50)));
    assert_eq!(open("Cards", &["Postcards", "Cards"]), icon(1));
    assert_eq!(open("Cards", &["Notes", "Postcards", "My Cards"]), icon(2));
    assert_eq!(open("Booking.com", &["Booking.com"]), icon(0));
    open("Cards", &["Postcards"]).assert_fails("no app has the package or label");
    open("Pay", &["Alpha Pay", "PayBack"]).assert_fails("name one of alpha pay, payback");
}

#[test]
fn idle_time_starts_over_at_each_change() {
    let mut idle = tool("wait_for_idle", &[("stable_ms", "500")]);
    let passes =
        [("A", 0), ("A", 400), ("B", 600), ("B", 1_000), ("B", 1_100)].map(|(text, ms)| {
            let shown = scene(&row(0, &format!(r#"text="{text}""#)));
            ask(&mut idle, View::new().scene(&shown).waited(Duration::from_millis(ms))) == PASSED
        });
    assert_eq!(passes, [false, false, false, false, true]);
}

#[test]
fn nothing_is_gone_until_a_screen_has_been_seen() {
    let mut gone = tool("wait_for_element_gone", &[("text", "Busy")]);
    ask(&mut gone, View::new()).assert_waits("needs the screen");
    assert_eq!(show(&mut gone, &scene("")), PASSED);
}

#[test]
fn one_of_two_apps_with_a_name_is_not_guessed() {
    let apps = [App::new("org.a.pay").labelled("Alpha Pay"), App::new("org.b").labelled("PayBack")];
    let mut open = tool("open_app", &[("target", "Pay")]);
    ask(&mut open, View::new().apps(&apps)).assert_fails("name one of org.a.pay, org.b");
}

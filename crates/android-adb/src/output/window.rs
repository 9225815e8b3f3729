//! Which app is in front, from `dumpsys window`.

use tapline_device::Foreground;

use super::{Component, default_display, flag, windows};

/// What the focus lines name: those of `dumpsys window windows` up to API 28, and of `dumpsys
/// window displays` from 29. If the focused window is no activity's, such as a popup, the app is
/// the one beneath it.
pub fn focus(output: &str) -> Option<Foreground> {
    let output = without_stale_copy(output);
    focus_lines(default_display(output)).or_else(|| focus_lines(output))
}

/// The [`focus`], or failing that the topmost activity that `dumpsys window windows` shows.
pub fn foreground(output: &str) -> Option<Foreground> {
    focus(output).or_else(|| {
        let output = without_stale_copy(output);
        let showing =
            windows(output).filter(|(_, details)| flag(details, "mHasSurface") == Some(true));
        let activity =
            showing.filter_map(|(heading, _)| window_title(heading)).find_map(Component::parse)?;
        let mut typed_into = lines_after(output, "imeInputTarget")
            .chain(lines_after(output, "mInputMethodTarget"))
            .filter_map(window_title);
        Some(describe(Some(activity), typed_into.next()))
    })
}

fn focus_lines(output: &str) -> Option<Foreground> {
    let title = lines_after(output, "mCurrentFocus=").find_map(window_title);
    // Each display has a pair of lines, and the app that counts is the one paired with the focus.
    let from_focus = output.find("mCurrentFocus=Window{").map_or(output, |at| &output[at..]);
    let app = |text| lines_after(text, "mFocusedApp=").find_map(activity_record);
    let activity =
        title.and_then(Component::parse).or_else(|| app(from_focus)).or_else(|| app(output));
    (activity.is_some() || title.is_some()).then(|| describe(activity, title))
}

fn describe(activity: Option<Component>, title: Option<&str>) -> Foreground {
    let mut front = Foreground::default();
    (front.package, front.activity) = activity.map(|found| (found.package, found.class)).unzip();
    front.window_title = title.filter(|title| Component::parse(title).is_none()).map(str::to_owned);
    front
}

/// After an app has hung, plain `dumpsys window` opens with a copy of the state at that time.
fn without_stale_copy(output: &str) -> &str {
    output.split_once("WINDOW MANAGER POLICY STATE").map_or(output, |(_, present)| present)
}

fn lines_after<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.trim_start().strip_prefix(start))
}

/// The title in `Window{HASH USER TITLE}`.
fn window_title(line: &str) -> Option<&str> {
    let (inside, _) = line.split_once("Window{")?.1.rsplit_once('}')?;
    let title = inside.splitn(3, ' ').nth(2)?.trim_end_matches(" EXITING");
    (!title.is_empty()).then_some(title)
}

/// The activity in `ActivityRecord{HASH USER COMPONENT TASK}`, however that is wrapped.
fn activity_record(line: &str) -> Option<Component> {
    line.split([' ', '{', '}']).find_map(Component::parse)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(front: &Foreground) -> [Option<&str>; 3] {
        [&front.package, &front.activity, &front.window_title].map(Option::as_deref)
    }

    #[test]
    fn a_title_that_is_a_component_names_the_app_and_is_no_title() {
        let front =
            focus("  mCurrentFocus=Window{1f u0 org.shop/org.shop.Cart EXITING}\n").unwrap();
        assert_eq!(parts(&front), [Some("org.shop"), Some("org.shop.Cart"), None]);
    }

    #[test]
    fn a_popup_belongs_to_the_app_beneath_it() {
        for app in [
            "ActivityRecord{2e u0 org.shop/.Cart t4}",
            "ActivityRecord{2e u0 org.shop/.Cart} t4}",
            "AppWindowToken{3d token=Token{4c ActivityRecord{2e u0 org.shop/.Cart t4}}}",
        ] {
            let front = focus(&format!("mCurrentFocus=Window{{1f u0 Yes/No}}\nmFocusedApp={app}"));
            let expected = [Some("org.shop"), Some("org.shop.Cart"), Some("Yes/No")];
            assert_eq!(parts(&front.unwrap()), expected);
        }
    }

    #[test]
    fn a_cover_screen_without_focus_is_passed_over() {
        let front = focus(
            "mCurrentFocus=null\nmFocusedApp=ActivityRecord{1 u0 org.cover/.Clock t1}\n\
             mCurrentFocus=Window{2 u0 Menu}\nmFocusedApp=ActivityRecord{3 u0 org.shop/.Cart t2}\n",
        );
        assert_eq!(front.unwrap().package.unwrap(), "org.shop");
    }

    #[test]
    fn the_focus_saved_at_a_hang_is_not_the_present_one() {
        let output = "WINDOW MANAGER LAST ANR\n  mCurrentFocus=Window{1 u0 org.hung/.Main}\n\
                      WINDOW MANAGER POLICY STATE\n  mCurrentFocus=null\n  mFocusedApp=null\n";
        assert_eq!(foreground(output), None);
    }

    #[test]
    fn without_focus_lines_the_topmost_showing_activity_is_in_front() {
        let output = "  Window #0 Window{1 u0 StatusBar}:\n    mHasSurface=true\n  \
                      Window #1 Window{2 u0 org.gone/.Main}:\n    mHasSurface=false\n  \
                      Window #2 Window{3 u0 org.shop/.Cart}:\n    mHasSurface=true\n";
        assert_eq!(focus(output), None);
        assert_eq!(foreground(output).unwrap().package.unwrap(), "org.shop");
    }
}

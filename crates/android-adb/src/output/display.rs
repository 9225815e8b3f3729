//! The state of the display: size, rotation, keyboard, power and lock.

use tapline_device::Rect;

use super::{default_display, fields, flag, is_keyboard_inset, touchable_region, windows};

/// The unrotated width and height from `wm size`. An override beats the physical size.
pub fn display_size(output: &str) -> Option<(i32, i32)> {
    parse_size(effective(output, "size:")?)
}

/// The dots per inch from `wm density`. An override beats the physical density.
pub fn density(output: &str) -> Option<u32> {
    effective(output, "density:")?.parse().ok()
}

/// The width and height as the display is now rotated or folded, from `dumpsys window displays`.
pub fn current_size(output: &str) -> Option<(i32, i32)> {
    fields(default_display(output), "cur").find_map(parse_size)
}

/// The display's quarter turns, from `dumpsys window` or from a screen's hierarchy.
pub fn rotation(output: &str) -> Option<u8> {
    let turns = |digit: &str| digit.parse().ok().filter(|turns| *turns < 4);
    match output.split_once("<hierarchy rotation=\"") {
        Some((_, rest)) => turns(rest.split_once('"')?.0),
        // Each window's configuration has a `mRotation=ROTATION_0`, which is not the display's.
        None => fields(default_display(output), "mRotation").find_map(turns),
    }
}

/// Whether the keyboard is up, from `dumpsys input_method`.
pub fn keyboard_shown(output: &str) -> Option<bool> {
    flag(output, "mInputShown")
}

/// Where a showing keyboard is: its inset in `dumpsys window displays` (API 30 and later), or its
/// window's touchable region in `dumpsys window windows`.
pub fn keyboard_area(output: &str) -> Option<Rect> {
    keyboard_inset(output).or_else(|| keyboard_window(output)).filter(|area| !area.is_empty())
}

/// Whether the screen is on and showing apps, from `dumpsys power`.
pub fn is_awake(output: &str) -> Option<bool> {
    fields(output, "mWakefulness").next().map(|state| state == "Awake")
}

/// Whether the lock screen hides the apps, from `dumpsys window policy`.
pub fn is_locked(output: &str) -> Option<bool> {
    let from_delegate = output.split_once("KeyguardServiceDelegate").and_then(|(_, delegate)| {
        Some(flag(delegate, "showing")? && flag(delegate, "occluded") != Some(true))
    });
    from_delegate
        .or_else(|| flag(output, "isKeyguardShowing"))
        .or_else(|| flag(output, "mShowingLockscreen"))
}

fn keyboard_inset(output: &str) -> Option<Rect> {
    let is_keyboard = |line: &&str| fields(line, "type").any(is_keyboard_inset);
    let inset = default_display(output).lines().find(is_keyboard)?;
    Rect::parse(fields(inset, "frame").next()?).filter(|_| flag(inset, "visible") == Some(true))
}

fn keyboard_window(output: &str) -> Option<Rect> {
    let (_, details) = windows(output).find(|(heading, _)| heading.contains(" InputMethod}"))?;
    touchable_region(details).filter(|_| flag(details, "mHasSurface") == Some(true))
}

fn effective<'a>(output: &'a str, setting: &str) -> Option<&'a str> {
    ["Override ", "Physical "].into_iter().find_map(|source| {
        output
            .lines()
            .find_map(|line| Some(line.trim().strip_prefix(source)?.strip_prefix(setting)?.trim()))
    })
}

fn parse_size(text: &str) -> Option<(i32, i32)> {
    let (width, height) = text.split_once('x')?;
    let pixels = |text: &str| text.parse().ok().filter(|pixels| *pixels > 0);
    pixels(width).zip(pixels(height))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIRRORED: &str = "  Display: mDisplayId=7\n    init=640x300 cur=640x300\n    mRotation=0\n  \
        Display: mDisplayId=0 (organized)\n    init=720x1600 cur=1600x720\n    \
        config={ mRotation=ROTATION_0}\n    mLastOrientation=-1  mRotation=3\n    \
        InsetsSource id=3 type=ime frame=[0,300][1600,720] visibleFrame=[0,0][1,1] visible=true\n";

    #[test]
    fn only_the_default_display_counts() {
        assert_eq!(current_size(MIRRORED), Some((1600, 720)));
        assert_eq!(rotation(MIRRORED), Some(3));
        assert_eq!(keyboard_area(MIRRORED), Some(Rect::new(0, 300, 1600, 720)));
    }

    #[test]
    fn a_hidden_keyboard_has_no_area() {
        assert_eq!(keyboard_area(&MIRRORED.replace("visible=true", "visible=false")), None);
        assert_eq!(
            keyboard_shown("mShowForced=false mInputShown=false mIsInputViewShown=true"),
            Some(false)
        );
        assert_eq!(keyboard_shown("Can't find service: input_method"), None);
    }

    #[test]
    fn an_old_keyboard_covers_all_of_its_touchable_region() {
        let output = "  Window #2 Window{9a u0 InputMethod}:\n    \
            touchable region=SkRegion((90,800,600,900)(0,900,720,1600))\n    mHasSurface=true\n";
        assert_eq!(keyboard_area(output), Some(Rect::new(0, 800, 720, 1600)));
    }

    #[test]
    fn an_override_wins() {
        assert_eq!(density("Physical density: 420\r\n"), Some(420));
        assert_eq!(density("Physical density: 420\nOverride density: 300\n"), Some(300));
    }

    #[test]
    fn an_app_shown_over_the_lock_screen_is_not_locked_away() {
        let policy =
            |occluded| format!("KeyguardServiceDelegate\n showing=true\n occluded={occluded}");
        assert_eq!(is_locked(&policy(false)), Some(true));
        assert_eq!(is_locked(&policy(true)), Some(false));
        assert_eq!(is_locked(""), None);
        assert_eq!(is_awake("  mWakefulness=Dozing\n  mWakefulnessChanging=false"), Some(false));
    }
}

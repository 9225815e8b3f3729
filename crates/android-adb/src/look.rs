//! Reading the screen, and the state that its hierarchy does not show.

use std::time::Duration;

use tapline_device::{DeviceError, DumpError, Keyboard, Scene};
use tokio::time::{Instant, sleep};

use crate::command::KEYBOARD_STATE;
use crate::link::{COMMAND_TIME, Link};
use crate::output::{self, DIVIDER, divided, excerpt, sections};
use crate::phone::Facts;
use crate::scratch;
use crate::u2::U2;

/// Together these outlast an abandoned dump, which shuts out others for about three seconds.
const RETRY_PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(2)];
/// A screen that never rests takes 11 s to fail, and gets one more try.
const RETRY_TIME: Duration = Duration::from_secs(20);
const DUMP_SECONDS: u32 = 30;
const NO_WINDOW: &str = "no window is active (null root node); check that the screen is on";

/// Why one try gave no scene.
pub(crate) enum Miss {
    /// Another try may do better than this cause.
    Passing(String),
    Lasting(DeviceError),
}

impl<E: Into<DeviceError>> From<E> for Miss {
    fn from(error: E) -> Self {
        Self::Lasting(error.into())
    }
}

pub(crate) async fn look(link: &Link, u2: Option<&U2>, facts: Facts) -> Result<Scene, DeviceError> {
    let (began, mut pauses) = (Instant::now(), RETRY_PAUSES.into_iter());
    loop {
        let tried = match u2 {
            Some(u2) => try_u2(link, u2, facts).await,
            None => try_stock(link, facts).await,
        };
        match (tried, pauses.next()) {
            (Ok(scene), _) => return Ok(scene),
            (Err(Miss::Passing(_)), Some(pause)) if began.elapsed() < RETRY_TIME => {
                sleep(pause).await
            }
            (Err(Miss::Passing(cause)), _) => return Err(DeviceError::Unreadable(cause)),
            (Err(Miss::Lasting(error)), _) => return Err(error),
        }
    }
}

/// One round trip. The state is read after the dump, which waits for the screen to come to rest.
async fn try_stock(link: &Link, facts: Facts) -> Result<Scene, Miss> {
    let file = scratch::temporary_file("xml");
    // The file may show a secret: it is private, and goes at once even if the connection has gone.
    let dump = format!(
        "trap '' HUP PIPE; umask 077; timeout {DUMP_SECONDS} uiautomator dump {file} 2>&1; s=$?; \
         screen=$(cat {file}); rm -f {file}; echo {DIVIDER}; echo $s"
    );
    let line = divided(&[&dump, &state_query(facts), "print -r -- \"$screen\""]);
    let finished = link.run_once(&line, "", COMMAND_TIME).await?;
    let answer = finished.stdout();
    let [said, status, windows, keyboard, hierarchy] = sections(&answer);
    match Scene::from_dump(hierarchy) {
        Ok(_) if status.trim() == "0" && finished.was_killed() => {
            Err(Miss::Passing("dumpsys was killed; restart the phone".to_owned()))
        }
        Ok(scene) => Ok(with_state(scene, hierarchy, [windows, keyboard], facts)),
        Err(DumpError::NoDocument) => Err(Miss::Passing(why_no_dump(said, status.trim()))),
        Err(error) => Err(unreadable(&error)),
    }
}

/// The server does not wait for the screen to rest, so there is no "after" to read the state in.
async fn try_u2(link: &Link, u2: &U2, facts: Facts) -> Result<Scene, Miss> {
    u2.start(link).await?;
    let query = state_query(facts);
    let (hierarchy, state) = tokio::join!(u2.dump(link), link.run(&query));
    let (state, hierarchy) = (state?, hierarchy?);
    let scene = Scene::from_dump(&hierarchy).map_err(|error| unreadable(&error))?;
    Ok(with_state(scene, &hierarchy, sections(&state.stdout()), facts).unsettled())
}

fn state_query(facts: Facts) -> String {
    // The focus lines moved in API 29.
    let section = if facts.api >= 29 { "displays" } else { "windows" };
    divided(&[&format!("dumpsys window {section}"), KEYBOARD_STATE])
}

fn with_state(
    scene: Scene,
    hierarchy: &str,
    [windows, keyboard]: [&str; 2],
    facts: Facts,
) -> Scene {
    let area = output::keyboard_area(windows);
    let is_up = output::keyboard_shown(keyboard).unwrap_or(area.is_some());
    let scene = scene
        .with_foreground(output::foreground(windows).unwrap_or_default())
        .with_keyboard(if is_up { Keyboard::Shown(area) } else { Keyboard::Hidden });

    let turns = output::rotation(hierarchy).or_else(|| output::rotation(windows));
    let rotated = |(width, height)| match turns {
        Some(1 | 3) => (height, width),
        _ => (width, height),
    };
    match output::current_size(windows).or(facts.natural_size.map(rotated)) {
        Some((width, height)) => scene.with_display(width, height),
        None => scene,
    }
}

fn unreadable(error: &DumpError) -> Miss {
    match error {
        DumpError::TooLarge(_) => DeviceError::Unreadable(error.to_string()).into(),
        // These are the u2 server's two ways to say that it found no root node.
        DumpError::NoWindow | DumpError::NoDocument => Miss::Passing(NO_WINDOW.to_owned()),
        _ => Miss::Passing(error.to_string()),
    }
}

/// `uiautomator dump` exits with 0 after most of its errors.
fn why_no_dump(said: &str, status: &str) -> String {
    if said.contains("could not get idle state") {
        "it never comes to rest (could not get idle state); use --driver u2, which does not wait"
            .to_owned()
    } else if said.contains("null root node") {
        NO_WINDOW.to_owned()
    } else if status == "137" || said.contains("Killed") {
        "uiautomator was killed; stop any other tool that reads the screen, such as Appium or a \
         u2 server"
            .to_owned()
    } else if status == "124" || status == "143" {
        format!("uiautomator did not finish within {DUMP_SECONDS} s; try --driver u2")
    } else {
        format!("uiautomator wrote no dump: {}", excerpt(said))
    }
}

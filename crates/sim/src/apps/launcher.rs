//! The home screen, the app drawer and the recent apps.

use serde::{Deserialize, Serialize};
use tapline_device::Rect;

use crate::apps::{self, AppId};
use crate::layout::{Column, DISPLAY};
use crate::view::{Command, Gesture, View};
use crate::world::World;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Page {
    Home,
    Drawer,
    Recents,
}

impl Page {
    pub(crate) fn draw(self, world: &World) -> View {
        use AppId::{Bills, Lab, Postcards, Settings};
        match self {
            Self::Home => {
                let date = View::label("Monday, June 1", Rect::new(72, 240, 800, 320)).id("date");
                let workspace = View::new("FrameLayout", DISPLAY).id("workspace").with([date]);
                let open_drawer = Command::Open(apps::Page::Launcher(Self::Drawer));
                let workspace = workspace.with(icons(&[Settings, Bills, Lab], 1860));
                View::new("FrameLayout", DISPLAY)
                    .with([workspace.on(Gesture::SwipeUp, open_drawer)])
            }
            Self::Drawer => {
                let title = View::label("All apps", Rect::new(72, 160, 800, 240));
                let drawer = View::new("FrameLayout", DISPLAY).id("apps_view").with([title]);
                let drawer = drawer.with(icons(&[Bills, Lab, Postcards, Settings], 320));
                View::new("FrameLayout", DISPLAY).with([drawer])
            }
            Self::Recents => {
                let mut page = Column::new(world, "Recent apps");
                let running: Vec<_> = world.recent_apps().collect();
                if running.is_empty() {
                    page.text("empty", "No recent items");
                }
                running.into_iter().for_each(|app| page.row(app.label(), "", Command::Launch(app)));
                page.finish()
            }
        }
    }
}

fn icons(apps: &[AppId], top: i32) -> impl Iterator<Item = View> {
    apps.iter().zip(0..).map(move |(app, column)| {
        let left = 36 + 252 * column;
        let icon = View::label(app.label(), Rect::new(left, top, left + 252, top + 280));
        icon.described(app.label()).id("icon").on(Gesture::Tap, Command::Launch(*app))
    })
}

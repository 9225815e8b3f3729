//! Settings, with the labels of stock Android.

use serde::{Deserialize, Serialize};
use tapline_device::SettingsPanel;

use crate::apps::{self, AppId};
use crate::field::Format;
use crate::layout::Column;
use crate::view::Command;
use crate::world::World;

pub(crate) const WIFI: &str = "wifi";
pub(crate) const BLUETOOTH: &str = "bluetooth";
pub(crate) const AIRPLANE: &str = "airplane";
pub(crate) const WIFI_LABEL: &str = "Wi\u{2011}Fi";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Page {
    Home,
    Network,
    Internet,
    ConnectedDevices,
    ConnectionPreferences,
    Bluetooth,
    Apps,
    AppInfo(AppId),
    Notifications(AppId),
    Display,
    Accessibility,
    About,
    DeviceName,
    /// A page that is only its title.
    Other(String),
}

impl Page {
    pub(crate) fn for_panel(panel: SettingsPanel, app: Option<AppId>) -> Option<Self> {
        match panel {
            SettingsPanel::Wifi => Some(Self::Internet),
            SettingsPanel::Bluetooth => Some(Self::Bluetooth),
            SettingsPanel::Accessibility => Some(Self::Accessibility),
            SettingsPanel::SystemSettings => Some(Self::Home),
            SettingsPanel::AppInfo => app.map(Self::AppInfo),
            SettingsPanel::Notifications => app.map(Self::Notifications),
            _ => None,
        }
    }

    fn title(&self) -> &str {
        match self {
            Self::Home => "Settings",
            Self::Network => "Network & internet",
            Self::Internet => "Internet",
            Self::ConnectedDevices => "Connected devices",
            Self::ConnectionPreferences => "Connection preferences",
            Self::Bluetooth => "Bluetooth",
            Self::Apps => "Apps",
            Self::AppInfo(_) => "App info",
            Self::Notifications(_) => "Notifications",
            Self::Display => "Display",
            Self::Accessibility => "Accessibility",
            Self::About => "About phone",
            Self::DeviceName => "Device name",
            Self::Other(title) => title,
        }
    }

    pub(crate) fn draw<'a>(&self, world: &'a World) -> Column<'a> {
        let mut page = Column::new(world, self.title());
        match self {
            Self::Home => home(&mut page),
            Self::Network => {
                let offline = world.looks_on(AIRPLANE);
                link(&mut page, Self::Internet, if offline { "Airplane mode is on" } else { "" });
                link(&mut page, other("Calls & SMS"), "");
                page.switch_row("Airplane mode", AIRPLANE);
                link(&mut page, other("Hotspot & tethering"), "Off");
            }
            Self::Internet => {
                page.switch_row(WIFI_LABEL, WIFI);
                if world.looks_on(WIFI) {
                    link(&mut page, other("AndroidWifi"), "Connected");
                }
                link(&mut page, other("Network preferences"), "");
                link(&mut page, other("Saved networks"), "1 network");
            }
            Self::ConnectedDevices => {
                link(&mut page, other("Pair new device"), "");
                link(&mut page, Self::Bluetooth, "");
                link(&mut page, Self::ConnectionPreferences, "");
            }
            Self::ConnectionPreferences => link(&mut page, Self::Bluetooth, ""),
            Self::Bluetooth => {
                page.switch_row("Use Bluetooth", BLUETOOTH);
                link(&mut page, other("Device name"), "Sim Phone");
            }
            Self::Apps => {
                AppId::ALL
                    .into_iter()
                    .for_each(|app| page.row(app.label(), "", open(Self::AppInfo(app))));
            }
            Self::AppInfo(app) => {
                page.heading("entity_header_title", app.label());
                page.button("launch", "Open", Command::Launch(*app));
                link(&mut page, Self::Notifications(*app), "");
                link(&mut page, other("Permissions"), "");
            }
            Self::Notifications(app) => {
                page.heading("entity_header_title", app.label());
                page.switch_row(&format!("All {} notifications", app.label()), app.package());
            }
            Self::Display => {
                link(&mut page, other("Brightness level"), "80%");
                page.switch_row("Dark theme", "dark_theme");
                page.switch_row("Auto-rotate screen", "auto_rotate");
            }
            Self::Accessibility => {
                link(&mut page, other("TalkBack"), "Off");
                link(&mut page, other("Display size and text"), "");
            }
            Self::About => {
                link(&mut page, Self::DeviceName, "Sim Phone");
                link(&mut page, other("Android version"), "14");
                link(&mut page, other("Build number"), "SIM.1");
            }
            Self::DeviceName => {
                page.field("android:id/edit", "", Format::Plain);
                page.button("android:id/button2", "Cancel", Command::Back);
            }
            Self::Other(_) => page.text("empty", "Nothing to set here"),
        }
        page
    }
}

fn home(page: &mut Column<'_>) {
    link(page, Page::Network, "Mobile, Wi\u{2011}Fi, hotspot");
    link(page, Page::ConnectedDevices, "Bluetooth, pairing");
    link(page, Page::Apps, "Recent apps, default apps");
    link(page, other("Notifications"), "Notification history, conversations");
    link(page, other("Battery"), "100%");
    link(page, other("Storage"), "34% used");
    link(page, other("Sound & vibration"), "Volume, haptics, Do Not Disturb");
    link(page, other("Wallpaper & style"), "Colors, themed icons, app grid");
    link(page, other("Security & privacy"), "App security, device lock");
    link(page, other("Location"), "On");
    link(page, Page::Display, "Dark theme, font size, brightness");
    link(page, Page::Accessibility, "Interaction, audio");
    link(page, other("Safety & emergency"), "Emergency SOS, medical info");
    link(page, other("Passwords & accounts"), "Saved passwords, autofill");
    link(page, other("System"), "Languages, gestures, time, backup");
    link(page, Page::About, "Sim Phone");
}

fn link(page: &mut Column<'_>, to: Page, summary: &str) {
    page.row(to.title(), summary, open(to.clone()));
}

fn open(page: Page) -> Command {
    Command::Open(apps::Page::Settings(page))
}

fn other(title: &str) -> Page {
    Page::Other(title.to_owned())
}

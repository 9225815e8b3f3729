//! Choosing a phone, and getting a lost one back.

use std::sync::atomic::{AtomicBool, Ordering};

use tapline_android_adb::{AdbError, Health, Options, Server};
use tapline_device::{Device, DeviceError};

use crate::fake::{Answer, Fake, SCREEN, SERIAL, printed};

const LISTED: &str = "10.0.0.7:5555  device product:p model:Fone_2 transport_id:1\n";

async fn chosen(list: &'static str, serial: Option<&str>) -> Result<String, AdbError> {
    let fake = Fake::server(move |_| Answer::Text(list)).await;
    fake.server.phone(serial, Options::default()).await.map(|phone| phone.id().to_owned())
}

#[tokio::test]
async fn each_reason_for_having_no_phone_is_its_own_error() {
    let a = || "A".to_owned();
    assert_eq!(chosen("A device\n", None).await, Ok(a()));
    assert_eq!(chosen("B device\nA device\n", Some("A")).await, Ok(a()));
    for (list, serial, error) in [
        ("", None, AdbError::NoPhone),
        ("A device\nB device\n", None, AdbError::SeveralPhones(vec![a(), "B".to_owned()])),
        ("B device\n", Some("A"), AdbError::UnknownSerial(a())),
        ("A unauthorized\n", None, AdbError::Unauthorized(a())),
        ("A offline\n", None, AdbError::Offline(a())),
        ("A no permissions; see the manual\n", None, AdbError::NoPermissions(a())),
    ] {
        assert_eq!(chosen(list, serial).await, Err(error));
    }
}

#[tokio::test]
async fn an_unlisted_network_phone_is_connected() {
    let connected = AtomicBool::new(false);
    let fake = Fake::server(move |request| match request {
        "host:connect:10.0.0.7:5555" => {
            connected.store(true, Ordering::Relaxed);
            Answer::Text("connected to 10.0.0.7:5555")
        }
        "host:devices-l" if connected.load(Ordering::Relaxed) => Answer::Text(LISTED),
        "host:devices-l" => Answer::Text(""),
        _ => Answer::Text("failed to connect: Connection refused"),
    })
    .await;

    let phone = |serial| fake.server.phone(Some(serial), Options::default());
    assert!(matches!(phone("10.0.0.8:5555").await, Err(AdbError::Unreachable { .. })));
    assert_eq!(phone(SERIAL).await.unwrap().id(), SERIAL);
    assert_eq!(fake.server.devices().await.unwrap()[0].model.as_deref(), Some("Fone 2"));
}

#[tokio::test]
async fn reconnecting_replaces_a_dead_connection_and_leaves_a_live_one() {
    let online = AtomicBool::new(false);
    let fake = Fake::server(move |request| match request {
        "host:connect:10.0.0.7:5555" => {
            online.store(true, Ordering::Relaxed);
            Answer::Text("connected to 10.0.0.7:5555")
        }
        "host:transport:10.0.0.7:5555" if !online.load(Ordering::Relaxed) => {
            Answer::Fail("device offline")
        }
        _ if request.starts_with("host:") => Answer::Text(""),
        _ => printed(&[]),
    })
    .await;
    let phone = fake.phone();

    assert_eq!(phone.look().await, Err(AdbError::Offline(SERIAL.to_owned()).into()));
    phone.reconnect().await.unwrap();
    phone.reconnect().await.unwrap();
    let expected = ["host:disconnect:10.0.0.7:5555", "host:connect:10.0.0.7:5555"];
    assert_eq!(fake.requests("connect"), expected);
}

#[cfg(unix)]
#[tokio::test]
async fn a_phone_whose_server_is_gone_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::at(&format!("localfilesystem:{}/none", folder.path().display())).unwrap();
    let look = server.phone_unchecked("A", Options::default()).look().await;
    assert!(matches!(look, Err(DeviceError::Lost(why)) if why.contains("adb start-server")));
}

#[test]
fn a_phones_identity_follows_its_server_but_not_the_spelling() {
    let identity = |address| {
        Server::at(address).unwrap().phone_unchecked("A", Options::default()).shared_identity()
    };
    assert_eq!(identity("tcp:7001"), identity("tcp:127.0.0.1:7001"));
    assert_ne!(identity("tcp:7001"), identity("tcp:7002"));
}

#[tokio::test]
async fn a_checkup_gives_each_problem_its_remedy() {
    let fake = Fake::android(|request| match request {
        "host:devices-l" => Answer::Text("A device\nB unauthorized\n"),
        _ if request.contains("input keyevent 0") => {
            Answer::Exit(255, b"java.lang.SecurityException: requires INJECT_EVENTS".to_vec())
        }
        _ if request.contains("uiautomator") => printed(&["", "0\n", "", "", SCREEN]),
        _ => printed(&[]),
    })
    .await;

    let findings = fake.server.checkup(None, Options::default()).await;
    let problems: Vec<_> = findings.iter().filter(|f| f.health == Health::Problem).collect();
    let about: Vec<_> = problems.iter().map(|f| (f.serial.as_deref(), f.topic)).collect();
    assert_eq!(about, [(Some("A"), "input"), (Some("B"), "phones")]);
    assert!(problems[0].remedy.as_ref().unwrap().starts_with("on a Xiaomi"));
    assert!(problems[1].remedy.as_ref().unwrap().contains("Allow USB debugging"));
}

//! Each fault does to a command what it would on a real phone.

use tapline_xtask::rig::{Link, Moment, Setup};

use crate::{Bench, TAP_BILLS, eventually};

const RECEIPT: &str = "/data/local/tmp/receipt";

#[test]
#[ignore = "needs adb and mksh"]
fn a_dropped_connection_hangs_up_on_a_shell_unless_it_ignores_that() {
    let bench = Bench::new(34);
    for (on_hangup, receipt) in [("''", "done\n"), ("'echo hup >$R; exit'", "hup\n")] {
        let trap = bench.phone.trap(Moment::AfterAction);
        let line = format!("R={RECEIPT}; trap {on_hangup} HUP; {TAP_BILLS}; echo done >$R");
        let mut client = bench.spawn(&["shell", &line], "");
        trap.wait().unwrap();
        bench.phone.drop_connection();
        client.wait().unwrap();
        bench.rig.attach(&bench.phone).unwrap();
        trap.release();
        eventually(|| bench.out(&format!("cat {RECEIPT}")) == receipt);
    }
}

#[test]
#[ignore = "needs adb and mksh"]
fn a_held_command_runs_after_its_client_has_gone() {
    let bench = Bench::new(34);
    let trap = bench.phone.trap(Moment::Request("input".into()));
    let mut client = bench.spawn(&["shell", &format!("echo late; {TAP_BILLS}")], "");
    trap.wait().unwrap();
    client.kill().unwrap();
    client.wait().unwrap();
    assert_eq!((bench.out("echo alive").as_str(), bench.state().counts.taps), ("alive\n", 0));
    trap.release();
    eventually(|| bench.state().screen == "bills/sign_in");
}

#[test]
#[ignore = "needs adb and mksh"]
fn a_killed_command_does_not_act() {
    let bench = Bench::new(34);
    let trap = bench.phone.trap(Moment::BeforeAction);
    let mut client = bench.spawn(&["shell", &format!("timeout 600 {TAP_BILLS}; true")], "");
    trap.wait().unwrap();
    assert_eq!(bench.phone.kill_commands(), 1);
    assert_eq!(client.wait().unwrap().code(), Some(137));
    trap.release();
    eventually(|| bench.phone.kill_commands() == 0);
    assert_eq!(bench.state().counts.taps, 0);
}

#[test]
#[ignore = "needs adb and mksh"]
fn a_frozen_phone_stays_listed_and_acts_once_thawed() {
    let bench = Bench::new(34);
    bench.phone.set_link(Link::Frozen);
    let mut client = bench.spawn(&["shell", TAP_BILLS], "");
    assert_eq!(bench.adb(&["get-state"], "").0, "device\n");
    assert_eq!(bench.state().counts.taps, 0);
    bench.phone.set_link(Link::Online);
    assert!(client.wait().unwrap().success());
    assert_eq!(bench.state().counts.taps, 1);
}

#[test]
#[ignore = "needs adb and mksh"]
fn a_reboot_changes_the_boot_id_and_keeps_the_files() {
    let bench = Bench::new(34);
    let boot_id = "cat /proc/sys/kernel/random/boot_id";
    let before = bench.out(&format!("{TAP_BILLS}; {boot_id} | tee {RECEIPT}"));
    bench.phone.reboot().unwrap();
    bench.rig.attach(&bench.phone).unwrap();
    assert_ne!(bench.out(boot_id), before);
    assert_eq!(bench.out(&format!("cat {RECEIPT}")), before);
    assert_eq!(bench.state().screen, "launcher/home");
}

#[test]
#[ignore = "needs adb and mksh"]
fn the_server_lists_each_link_and_forgets_phones_when_restarted() {
    let bench = Bench::new(34);
    for (link, state) in [(Link::Unauthorized, "unauthorized"), (Link::Offline, "offline")] {
        let phone = bench.rig.add_sim(Setup { link, ..Setup::default() }).unwrap();
        assert!(bench.adb(&["devices"], "").0.contains(&format!("{}\t{state}", phone.serial())));
    }
    bench.phone.set_link(Link::Unplugged);
    eventually(|| bench.shell("true").1.contains("offline"));
    bench.phone.set_link(Link::Online);

    bench.rig.restart_server().unwrap();
    assert!(bench.shell("true").1.contains("not found"));
    bench.rig.attach(&bench.phone).unwrap();
    assert_eq!(bench.out("echo back"), "back\n");
}

//! The stand-ins have Android's faults.

use tapline_device::Scene;

use crate::{Bench, TAP_BILLS, eventually};

#[test]
#[ignore = "needs adb and mksh"]
fn a_dump_reaches_the_terminal_only_where_there_is_one() {
    let bench = Bench::new(34);
    let (dump, ..) = bench.adb(&["exec-out", "uiautomator dump /dev/tty"], "");
    assert!(dump.ends_with("</hierarchy>UI hierchary dumped to: /dev/tty\n"), "{dump}");
    assert!(Scene::from_dump(&dump).unwrap().contains_text("Bills"));
    assert_eq!(bench.out("uiautomator dump /dev/tty"), "UI hierchary dumped to: /dev/tty\n");
    assert!(bench.out("uiautomator dump && cat /sdcard/window_dump.xml").contains("Bills"));

    bench.phone.sim().unwrap().set_quirks(|quirks| quirks.ticking = true).unwrap();
    let never_idle = (String::new(), "ERROR: could not get idle state.\n".into(), 0);
    assert_eq!(bench.shell("uiautomator dump"), never_idle);
    assert_eq!(bench.phone.dumps(), 4);
}

#[test]
#[ignore = "needs adb and mksh"]
fn typing_depends_on_the_api_level() {
    for (api, typed) in [(30, "50 ale/sdcard!"), (31, "50 ale/sdcarda!"), (33, "!")] {
        let bench = Bench::new(api);
        bench.shell(&format!("{TAP_BILLS}; input tap 500 450; input text 1234; input keyevent 66"));
        bench.shell("am start -d bills://pay; input tap 500 350; input text 50%sale/sdcard");
        assert_eq!(bench.shell("input keycombination 113 29; input text '!'").2, 0);
        assert!(bench.shell("input text café").1.contains("NullPointerException"));
        let scene = bench.phone.handset().peek().unwrap();
        assert_eq!(scene.elements().find(|element| element.focused).unwrap().text, typed);
        assert!(bench.out("dumpsys input_method").contains("mInputShown=true"));
    }
}

#[test]
#[ignore = "needs adb and mksh"]
fn focus_and_exit_statuses_move_with_the_api_level() {
    for (api, section, other, status) in
        [(28, "windows", "displays", 0), (35, "displays", "windows", 1)]
    {
        let bench = Bench::new(api);
        let resolve = "cmd package resolve-activity --brief org.example.lab | tail -n 1";
        assert!(bench.out(&format!("am start -W -n $({resolve})")).contains("Status: ok"));
        let focus = |section| bench.out(&format!("dumpsys window {section} | grep mCurrentFocus"));
        assert!(focus(section).contains("org.example.lab/org.example.lab.MainActivity"));
        assert_eq!(focus(other), "");
        let (report, _, exit) = bench.shell("am start -W -n org.example.lab/.Missing");
        assert!(report.contains("Error type 3") && exit == status, "{report}");
    }
}

#[test]
#[ignore = "needs adb and mksh"]
fn the_u2_server_excludes_dumps_and_ends_with_its_stream() {
    let bench = Bench::new(34);
    let launch = "CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main -p 9008";
    assert_eq!(bench.shell(launch).2, 134);
    bench.shell("touch /data/local/tmp/u2.jar");
    let mut server = bench.spawn(&["shell", launch], "");
    eventually(|| bench.phone.runs_u2());
    assert_eq!(bench.shell("uiautomator dump").2, 137);
    assert!(bench.out(launch).contains("already registered"));

    server.kill().unwrap();
    server.wait().unwrap();
    eventually(|| !bench.phone.runs_u2());
    assert_eq!(bench.shell("uiautomator dump").2, 0);
}

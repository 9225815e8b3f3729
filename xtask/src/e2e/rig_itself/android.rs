//! The stand-ins have Android's faults.

use anyhow::{Context, Result, ensure};
use tapline_device::Scene;

use super::{Bench, Case, TAP_BILLS};
use crate::suite::{eventually, same};

pub(super) const CASES: &[Case] = cases![
    a_dump_reaches_the_terminal_only_where_there_is_one,
    typing_depends_on_the_api_level,
    focus_and_exit_statuses_move_with_the_api_level,
    the_u2_server_excludes_dumps_and_ends_with_its_stream,
];

fn a_dump_reaches_the_terminal_only_where_there_is_one() -> Result<()> {
    let bench = Bench::new(34)?;
    let (dump, ..) = bench.adb(&["exec-out", "uiautomator dump /dev/tty"], "")?;
    ensure!(dump.ends_with("</hierarchy>UI hierchary dumped to: /dev/tty\n"), "{dump}");
    ensure!(Scene::from_dump(&dump)?.contains_text("Bills"));
    same(bench.out("uiautomator dump /dev/tty")?, "UI hierchary dumped to: /dev/tty\n")?;
    ensure!(bench.out("uiautomator dump && cat /sdcard/window_dump.xml")?.contains("Bills"));

    bench.phone.sim()?.set_quirks(|quirks| quirks.ticking = true)?;
    let never_idle = (String::new(), "ERROR: could not get idle state.\n".into(), 0);
    same(bench.shell("uiautomator dump")?, never_idle)?;
    same(bench.phone.dumps(), 4)
}

fn typing_depends_on_the_api_level() -> Result<()> {
    for (api, typed) in [(30, "50 ale/sdcard!"), (31, "50 ale/sdcarda!"), (33, "!")] {
        let bench = Bench::new(api)?;
        bench.shell(&format!(
            "{TAP_BILLS}; input tap 500 450; input text 1234; input keyevent 66"
        ))?;
        bench.shell("am start -d bills://pay; input tap 500 350; input text 50%sale/sdcard")?;
        same(bench.shell("input keycombination 113 29; input text '!'")?.2, 0)?;
        ensure!(bench.shell("input text café")?.1.contains("NullPointerException"));
        let scene = bench.phone.handset().peek()?;
        same(
            &scene
                .elements()
                .find(|element| element.focused)
                .context("no field has the focus")?
                .text,
            typed,
        )?;
        ensure!(bench.out("dumpsys input_method")?.contains("mInputShown=true"));
    }
    Ok(())
}

fn focus_and_exit_statuses_move_with_the_api_level() -> Result<()> {
    for (api, section, other, status) in
        [(28, "windows", "displays", 0), (35, "displays", "windows", 1)]
    {
        let bench = Bench::new(api)?;
        let resolve = "cmd package resolve-activity --brief org.example.lab | tail -n 1";
        ensure!(bench.out(&format!("am start -W -n $({resolve})"))?.contains("Status: ok"));
        let focus = |section| bench.out(&format!("dumpsys window {section} | grep mCurrentFocus"));
        ensure!(focus(section)?.contains("org.example.lab/org.example.lab.MainActivity"));
        same(focus(other)?, "")?;
        let (report, _, exit) = bench.shell("am start -W -n org.example.lab/.Missing")?;
        ensure!(report.contains("Error type 3") && exit == status, "{report}");
    }
    Ok(())
}

fn the_u2_server_excludes_dumps_and_ends_with_its_stream() -> Result<()> {
    let bench = Bench::new(34)?;
    let launch = "CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main -p 9008";
    same(bench.shell(launch)?.2, 134)?;
    bench.shell("touch /data/local/tmp/u2.jar")?;
    let mut server = bench.spawn(&["shell", launch], "")?;
    eventually("the phone follows", || Ok(bench.phone.runs_u2()))?;
    same(bench.shell("uiautomator dump")?.2, 137)?;
    ensure!(bench.out(launch)?.contains("already registered"));

    server.kill()?;
    server.wait()?;
    eventually("the phone follows", || Ok(!bench.phone.runs_u2()))?;
    same(bench.shell("uiautomator dump")?.2, 0)
}

//! Every mistake is reported before the run, at its place in the YAML.

use crate::{HEADER, diagnostics, diagnostics_of, read};

#[test]
fn each_faulty_command_is_reported_at_its_own_place() {
    let commands = "\
- tapon: Save
- tapOn: { text: Größe, indx: 1 }
- tapOn: Save
  optional: true
- pressKey: Entr
- swipe: { direction: UP, start: '1,1' }
- extendedWaitUntil: { visible: Saved, timeout: soon }
- launchApp: { clearState: maybe }
- assertVisible:
- travel: { points: ['1,2'] }
";
    let expected = [
        "a.yaml:3:3: there is no command `tapon` (did you mean `tapOn`?)",
        "a.yaml:4:25: `tapOn` has no option `indx` (did you mean `index`?)",
        "a.yaml:6:3: `optional` stands beside `tapOn` \
         (indent an option further, or begin another command with `- `)",
        "a.yaml:7:13: there is no key `Entr` (did you mean `Enter`?)",
        "a.yaml:8:3: `swipe` needs either `direction`, or `start` and `end`",
        "a.yaml:9:49: expected a whole number, found \"soon\"",
        "a.yaml:10:28: expected `true` or `false`, found \"maybe\"",
        "a.yaml:11:3: `assertVisible` needs an element, such as by `text` or `id`",
        "a.yaml:12:3: Tapline has no `travel` (use `setLocation` for each point)",
    ];
    assert_eq!(diagnostics_of(commands), expected);
}

#[test]
fn a_flow_is_a_header_with_an_app_and_then_a_list() {
    for (text, expected) in [
        ("", "a.yaml:1:1: the flow has no header"),
        ("- back", "a.yaml:1:1: the flow has no header"),
        ("appId: a.b\n", "a.yaml:1:1: the flow has no commands"),
        ("name: A\n---\n- back", "a.yaml:1:1: the header needs `appId`"),
        ("url: https://example.com\n---\n- back", "a.yaml:1:6: this flow is for a browser"),
        ("appId: a.b\n---\nback: now", "a.yaml:3:1: expected a list"),
        ("appId: a.b\n---\n- tapOn: \"Save\n", "a.yaml:3:10: this is not valid YAML"),
        ("appId: a.b\n---\n- back\n\0- back", "a.yaml:4:1: this is not text"),
        ("appId: a.b\nenv:\n  A:\n---\n- back", "a.yaml:3:3: `A` has no value"),
    ] {
        let flow = read(&[("a.yaml", text)]);
        assert!(flow.workflow().is_none(), "{text}");
        assert!(diagnostics(&flow)[0].starts_with(expected), "{:?}", diagnostics(&flow));
    }
}

#[test]
fn files_are_found_from_the_file_that_names_them_even_behind_a_false_condition() {
    let main =
        format!("{HEADER}- runFlow: {{ file: ../common/b.yaml, when: {{ platform: iOS }} }}");
    let sub = format!("{HEADER}- runScript: gone.js");
    let flow = read(&[("tests/a.yaml", &main), ("common/b.yaml", &sub)]);
    let found = diagnostics(&flow);
    assert_eq!(found.len(), 1, "{found:?}");
    assert!(found[0].starts_with("common/b.yaml:3:14: cannot read common"), "{found:?}");
}

#[test]
fn what_tapline_lacks_is_no_error_in_a_branch_for_another_platform() {
    let branch = |platform| {
        let commands = format!(
            "- runFlow: {{ when: {{ platform: {platform} }}, commands: [tapOn: {{ css: a }}] }}"
        );
        diagnostics_of(&commands).iter().any(|found| found.contains("`css` is for a browser"))
    };
    assert_eq!((branch("Web"), branch("Android")), (false, true));
}

#[test]
fn a_cycle_of_subflows_is_named() {
    let calls = |name| format!("{HEADER}- runFlow: {name}");
    let flow = read(&[("a.yaml", &calls("./b.yaml")), ("b.yaml", &calls("x/../a.yaml"))]);
    let expected = "b.yaml:3:12: a flow cannot run itself: a.yaml runs b.yaml runs a.yaml";
    assert_eq!(diagnostics(&flow), [expected]);
}

#[test]
fn a_secret_reaches_no_script_and_is_not_written_in_the_flow() {
    let commands = "\
- inputText: ${PIN.length}
- runFlow: { env: { CODE: 'x${PIN}' }, commands: [evalScript: '${output.a = CODE}'] }
- runFlow: { env: { PIN: 1234 }, commands: [back] }
";
    let found = diagnostics_of(commands);
    assert!(found[0].starts_with("a.yaml:3:14: `PIN` holds a secret"), "{found:?}");
    assert!(found[1].starts_with("a.yaml:4:63: `CODE` holds a secret"), "{found:?}");
    assert!(found[2].starts_with("a.yaml:5:21: `PIN` is to be a secret"), "{found:?}");
}

#[test]
fn a_no_break_space_is_named() {
    let found = diagnostics(&read(&[("a.yaml", "appId:\u{a0}a.b\nname: A\n---\n- back")]));
    assert!(found[0].ends_with("(line 1 has a no-break space in place of a space)"), "{found:?}");
}

#[test]
fn text_that_is_seldom_meant_as_it_is_read_gets_a_warning() {
    for (commands, expected) in [
        ("- assertTrue: “${1 == 2}”", "this text is always true"),
        ("- assertTrue: not ${1 == 2}", "this text is always true"),
        ("- inputText: abc\n\n    - hideKeyboard", "the next line is read as a part"),
        ("- inputText: Größe #123", "begins a comment"),
        ("- assertNotVisible: “Old text”", "curly quotes"),
        ("- assertNotVisible:\n    text:Old text", "did you mean `text: Old text`?"),
        ("- assertNotVisible: Old\u{a0}text", "no-break space"),
        ("- assertNotVisible: |\n    Old text\n", "ends in a line break"),
        ("- assertNotVisible: { id: '#add' }", "did you mean `add`?"),
    ] {
        let flow = read(&[("a.yaml", &format!("{HEADER}{commands}"))]);
        let found = diagnostics(&flow);
        assert!(found.iter().any(|it| it.contains(expected)), "{commands}: {found:?}");
        assert!(flow.workflow().is_some(), "{commands}: {found:?}");
    }
}

#[test]
fn text_that_only_looks_like_a_slip_gets_none() {
    let commands = "\
- inputText: Rent - May
    and June
- inputText: Order#1 # a comment
- eraseText: 3 #digits
- back #home
- tapOn: Login #tap it
- tapOn:
    id: submit #TODO
- assertVisible: '“Quoted”'
- assertVisible: 'id:5'
- assertVisible: '#add'
- assertVisible: 5\u{a0}km
- assertVisible: |-
    Old text
";
    assert_eq!(diagnostics_of(commands), [""; 0]);
}

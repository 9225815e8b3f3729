//! `SKILL.md`.

use tapline_model::SkillKind;
use tapline_schema::parse_advice;

const SKILL: &str = r#"---
id: alarms
title: "Alarms: set and clear"
description: >
  Sets an alarm
  in the clock app.
risk: Medium
# Only what it needs.
allowed_tools:
  - open_app
  - tap
aliases: [clock, wake-up]
examples:
- 'Wake me at 6 o''clock'
license: MIT
---

Open the clock.

---
Then add one.
"#;

#[test]
fn front_matter_and_text_are_read_however_the_file_was_saved() {
    for text in [SKILL.to_owned(), format!("\u{FEFF}{}", SKILL.replace('\n', "\r\n"))] {
        let skill = parse_advice("SKILL.md", "alarms", text.as_bytes()).unwrap();
        let SkillKind::Advice(advice) = skill.kind else { panic!("not advice") };
        assert_eq!((&*skill.id, &*skill.title), ("alarms", "Alarms: set and clear"));
        assert_eq!(skill.description, "Sets an alarm in the clock app.");
        assert_eq!(advice.allowed_tools, ["open_app", "tap"]);
        assert_eq!(advice.aliases, ["clock", "wake-up"]);
        assert_eq!(advice.examples, ["Wake me at 6 o'clock"]);
        assert_eq!(advice.text, "Open the clock.\n\n---\nThen add one.");
    }
}

#[test]
fn every_mistake_has_its_line() {
    let text = "---\nid: alarm\ntitel: A\nrisk: none\nallowed_tools:\n  - tpa\nrisk: low\nexamples: one\n---\n";
    insta::assert_snapshot!(parse_advice("SKILL.md", "alarms", text.as_bytes()).unwrap_err(), @r#"
    SKILL.md:1:1: the skill needs `description`
    SKILL.md:2:1: `id` must be its folder's name "alarms", not "alarm"
    SKILL.md:3:1: unknown key `titel` (did you mean `title`?)
    SKILL.md:4:1: `risk` must be one of low, medium, high, not "none"
    SKILL.md:6:1: `allowed_tools` lists an unknown tool `tpa` (did you mean `tap`?)
    SKILL.md:7:1: the key `risk` is repeated
    SKILL.md:8:1: `examples` must be a list, with one `- item` a line
    "#);
    for (text, expected) in
        [("# Alarms", "starts with front matter"), ("---\nid: a", "no `---` line closes")]
    {
        assert!(
            parse_advice("SKILL.md", "a", text.as_bytes())
                .unwrap_err()
                .to_string()
                .contains(expected)
        );
    }
}

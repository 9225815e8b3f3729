use serde_json::{Value, json};
use tapline_model::{Origin, StepPolicy, ToolCall, WorkflowClass};
use tapline_policy::Verdict::{Allow, Ask, Block, Deny};
use tapline_policy::{Policy, Request};

fn rules(rules: Value) -> Policy {
    Policy::from_json(&json!({ "rules": rules })).unwrap()
}

#[test]
fn a_rule_applies_when_all_that_it_names_fits() {
    let policy = rules(json!([
        {"tool": ["shell", "stop_app"], "decision": "deny"},
        {"class": "Payment", "package": "org.shop.*", "decision": "block"},
        {"package": "com.example.Vault", "decision": "ask"},
    ]));
    for (tool, args, in_front, verdict) in [
        ("shell", ("command", "id"), "org.notes", Deny),
        ("tap", ("text", "Pay"), "org.shop.beta", Block),
        ("tap", ("text", "Pay"), "org.shopping", Allow),
        ("tap", ("text", "Next"), "org.shop.beta", Allow),
        ("read_text", ("text", "Key"), "com.example.vault", Ask),
        ("open_app", ("target", " com.example.VAULT"), "org.launcher", Ask),
        ("open_app", ("target", "Vault"), "org.launcher", Ask),
        ("open_app", ("target", "Example"), "org.launcher", Allow),
        ("open_link", ("package", "com.example.vault"), "org.launcher", Ask),
    ] {
        let call = ToolCall::new(tool, [args]);
        let request = Request::new(&call, StepPolicy::default(), Origin::Author).package(in_front);
        assert_eq!(policy.judge(&request).verdict, verdict, "{call} in {in_front}");
    }
}

#[test]
fn a_family_of_packages_includes_the_one_that_it_is_named_after() {
    let call = ToolCall::new("tap", [("text", "Next")]);
    for pattern in ["org.shop.*", "org.shop."] {
        let policy = rules(json!([{"package": pattern, "decision": "block"}]));
        for (app, verdict) in [("org.shop", Block), ("org.shop.beta", Block), ("org.shops", Allow)]
        {
            let request = Request::new(&call, StepPolicy::default(), Origin::Author).package(app);
            assert_eq!(policy.judge(&request).verdict, verdict, "{pattern} and {app}");
        }
    }
}

#[test]
fn a_rule_tightens_a_marked_step_and_gives_its_reason() {
    let policy = rules(json!([
        {"class": "deletion", "decision": "deny", "reason": "nothing is erased here"},
        {"class": "deletion", "decision": "ask"},
    ]));
    let ruling =
        policy.judge(&Request::for_step(StepPolicy::new(true, Some(WorkflowClass::Deletion))));
    assert_eq!((ruling.verdict, ruling.reason.as_str()), (Deny, "nothing is erased here"));
    assert!(!policy.needs_package());
}

#[test]
fn every_mistake_is_reported_at_once() {
    let file = json!({"preset": "strikt", "rule": [], "rules": [
        {"tool": ["tap", "shel"], "class": "paymnet", "decision": "deny"},
        {"pakage": "org.shop", "decision": "allow"},
        {"package": "My Bank", "tool": []},
        "deny",
    ]});
    let error = Policy::from_json(&file).unwrap_err().to_string();
    assert_eq!(
        error.lines().collect::<Vec<_>>(),
        [
            "rule: a policy has no key `rule` (did you mean `rules`?)",
            "preset: unknown preset `strikt` (did you mean `strict`?)",
            "rules[0].tool[1]: unknown tool `shel` (did you mean `shell`?)",
            "rules[0].class: unknown class `paymnet` (did you mean `payment`?)",
            "rules[1].pakage: a rule has no key `pakage` (did you mean `package`?)",
            "rules[1]: a rule needs a `tool`, a `class` or a `package`",
            "rules[1].decision: `allow` has no effect, because the strictest wins \
             (rules only tighten: use ask, deny or block)",
            "rules[2].tool: `tool` lists nothing",
            "rules[2].package: \"My Bank\" is not a package \
             (write `com.example.app`, or `com.example.*`)",
            "rules[2].decision: a rule needs a `decision`: ask, deny or block",
            "rules[3]: a rule must be an object",
        ]
    );
    assert_eq!(
        Policy::from_json(&json!([])).unwrap_err().to_string(),
        "a policy must be an object"
    );
}

#[test]
fn combining_keeps_the_strictest_and_does_not_grow() {
    let rule = json!({"tool": "shell", "decision": "deny"});
    let both = rules(json!([rule])).and(&Policy::strict());
    assert_eq!(both, Policy::from_json(&json!({"preset": "strict", "rules": [rule]})).unwrap());
    assert_eq!(both.and(&both).and(&Policy::default()), both);
    assert_eq!(serde_json::from_value::<Policy>(json!(both)).unwrap(), both);
    assert_eq!(Policy::from_json(&json!({})), Ok(Policy::default()));
}

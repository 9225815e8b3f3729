//! An empty folder in which to run `tapline`, cut off from the developer's own setup.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use regex::Regex;
use serde_json::{Value, json};
use tapline_sim::SimPhone;
use tempfile::TempDir;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) struct Desk(TempDir);

impl Desk {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A desk with a copy of `fixtures/`.
    pub(crate) fn with_fixtures() -> Self {
        let desk = Self::new();
        copy(&repository().join("fixtures"), &desk.path("fixtures"));
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes `flow.json` with these steps.
    pub(crate) fn write_steps(&self, steps: Value) {
        let workflow = json!({ "version": 1, "id": "flow", "title": "Flow", "steps": steps });
        self.write("flow.json", format!("{workflow:#}"));
    }

    /// `line` is what follows `tapline` in a shell.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tapline"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path()).env_clear();
        command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        command.env("TAPLINE_HOME", self.path("home")).env("USER", "tester").env("TZ", "UTC");
        // Nothing listens there, so no test can reach a developer's phone.
        command.env("ADB_SERVER_SOCKET", "tcp:127.0.0.1:1");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a command, which must exit with `code`.
    #[track_caller]
    pub(crate) fn expect(&self, code: i32, line: &str) -> Said {
        Said::of(self.command(line).output().unwrap(), code)
    }

    pub(crate) fn spawn(&self, line: &str) -> Child {
        self.command(line).spawn().unwrap()
    }

    pub(crate) fn latest_run(&self) -> Value {
        self.expect(0, "runs -n 1 --json").json()[0].take()
    }

    pub(crate) fn latest_id(&self) -> String {
        self.latest_run()["id"].as_str().unwrap().to_owned()
    }

    /// The phone that `-d sim` opens.
    pub(crate) fn sim(&self) -> SimPhone {
        SimPhone::open("sim", self.path("workflows/workflows.sqlite3-phones/sim.json")).unwrap()
    }

    /// The phone that `-d sim:NAME` opens.
    pub(crate) fn sim_named(&self, name: &str) -> SimPhone {
        let state = self.path(&format!("workflows/workflows.sqlite3-phones/sim-{name}.json"));
        SimPhone::open(format!("sim:{name}"), state).unwrap()
    }

    /// Every file under `folder`, with its content.
    pub(crate) fn files(&self, folder: &str) -> Vec<(PathBuf, Vec<u8>)> {
        let mut found = Vec::new();
        let mut open = vec![self.path(folder)];
        while let Some(path) = open.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => open.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => found.push((path.clone(), fs::read(path).unwrap())),
            }
        }
        found
    }
}

pub(crate) fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// Waits for another process to get somewhere. The limit only keeps a broken test from hanging.
#[track_caller]
pub(crate) fn until(mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) struct Said {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Said {
    #[track_caller]
    pub(crate) fn of(output: Output, code: i32) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{stderr}{stdout}");
        Self { stdout, stderr }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn mentions(&self, words: &str) -> &Self {
        let all = format!("{}{}", self.stderr, self.stdout);
        assert!(all.contains(words), "`{words}` is not in:\n{all}");
        self
    }

    pub(crate) fn last_line(&self) -> &str {
        self.stderr.lines().last().unwrap_or_default()
    }

    /// Both streams, without what differs from one time to the next.
    pub(crate) fn transcript(&self) -> String {
        let varying = [
            (r"\b[0-9a-f]{16}\b", "RUN"),
            (r"\d+\.\d s", "0.0 s"),
            (r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "TIME"),
        ];
        let text = format!("{}--- stdout\n{}", self.stderr, self.stdout);
        varying.into_iter().fold(text, |text, (pattern, fixed)| {
            Regex::new(pattern).unwrap().replace_all(&text, fixed).into_owned()
        })
    }
}

/// What `tapline mcp` answers to one use of a tool.
pub(crate) fn ask_server(mut server: Command, tool: &str, arguments: Value) -> String {
    let mut server = server.stdin(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let client = json!({
        "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": { "name": "test", "version": "1" },
    });
    let call = json!({ "name": tool, "arguments": arguments });
    for mut message in [
        json!({ "id": 1, "method": "initialize", "params": client }),
        json!({ "method": "notifications/initialized" }),
        json!({ "id": 2, "method": "tools/call", "params": call }),
    ] {
        message["jsonrpc"] = "2.0".into();
        writeln!(input, "{message}").unwrap();
    }
    let parse = |line: std::io::Result<String>| serde_json::from_str::<Value>(&line.unwrap());
    let reply = output.find_map(|line| parse(line).ok().filter(|reply| reply["id"] == 2)).unwrap();
    drop(input);
    server.wait().unwrap();
    let parts = reply["result"]["content"].as_array().unwrap();
    parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
}

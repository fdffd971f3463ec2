//! The command, as CI runs it.
#![cfg(not(target_arch = "wasm32"))]

use std::io::Write;
use std::process::{Command, Stdio};

const OPENS_SSH: &str = "static/examples/ssh-opened.json";
const ONLY_NOISE: &str = "tests/fixtures/aws-sg-rule-split.json";

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plansift"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(arguments: &[&str], input: &[u8]) -> (i32, String, String) {
    let mut child = command(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn standard_input_reads_as_a_file_does_and_a_pipe_gets_no_colour() {
    let (status, text, errors) = run(&[], &std::fs::read(OPENS_SSH).unwrap());
    assert_eq!((status, &text, &*errors), (0, &run(&[OPENS_SSH], b"").1, ""));
    assert!(text.starts_with("1 rule changes. It opens SSH to the Internet.") && !text.contains('\x1b'));
}

#[test]
fn exit_statuses() {
    let cases: [(&[&str], i32); 12] = [
        (&["--detailed-exitcode", ONLY_NOISE], 0),
        (&["--detailed-exitcode", OPENS_SSH], 2),
        (&["--detailed-exitcode", "tests/fixtures/format-errored-plan.json"], 1),
        (&["--detailed-exitcode", "--no-such-option"], 1),
        (&["--fail-on", "shadowed-rule,opens-to-internet", OPENS_SSH], 3),
        (&["--fail-on", "shadowed-rule", OPENS_SSH], 0),
        (&["--fail-on", "misspelled", OPENS_SSH], 1),
        (&["--format", "link", OPENS_SSH], 1),
        (&["--format", "html", "--viewer", "LICENSE", OPENS_SSH], 1),
        (&["no-such-file.json"], 1),
        (&["src"], 1),
        (&["--help"], 0),
    ];
    cases.iter().for_each(|(arguments, status)| assert_eq!(run(arguments, b"").0, *status, "{arguments:?}"));
}

#[test]
fn what_is_only_probably_noise_is_not_a_clean_exit() {
    let plan = br#"{"resource_changes": [{"address": "a_b.c", "type": "a_b", "change": {"actions": ["update"], "before": {"b": [{"x": ""}]}, "after": {"b": [{"x": null}]}}}]}"#;
    assert_eq!(run(&["--detailed-exitcode"], plan).0, 2);
}

#[test]
fn a_bad_plan_among_good_ones_is_named_and_fails_the_run() {
    let (status, text, errors) = run(&["static/examples", "LICENSE"], b"");
    assert_eq!(status, 1);
    assert!(errors.contains("LICENSE: This is text") && text.contains("! LICENSE was not reviewed."));
    assert!(text.contains("count-shift.json: aws_security_group.app") && text.contains("ssh-opened.json: azurerm"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = command(&["--format", "json"]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(&std::fs::read(OPENS_SSH).unwrap()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let path = format!("{}/too-large.json", env!("CARGO_TARGET_TMPDIR"));
    std::fs::File::create(&path).unwrap().set_len(plansift::input::MAX_BYTES + 1).unwrap();
    let (status, _, errors) = run(&[&path], b"");
    std::fs::remove_file(path).unwrap();
    assert!(status == 1 && errors.contains("limit of 512 MB"));
}

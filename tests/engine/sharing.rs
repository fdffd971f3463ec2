//! Links and saved pages.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use plansift::present::{cards, ticks};
use plansift::report::{Detail, Report};
use plansift::review::{Plans, Source};
use plansift::share::{self, COMFORTABLE_LINK, Fragment, ShareError};
use serde_json::{Value, json};

use crate::support::*;

const VIEWER: &str = r#"<!doctype html><script type="text/plain" id="saved-report"></script><p>app</p>"#;

fn open(link: &str) -> Result<Report, ShareError> {
    Fragment::parse(link.split_once('#').unwrap().1).report().unwrap()
}

/// A link made by hand, as `docs/formats.md` describes.
pub fn payload(json: &[u8]) -> String {
    let whole = [include_bytes!("../../src/share/dictionary.txt"), json].concat();
    let (packed, checked) =
        (miniz_oxide::deflate::compress_to_vec(json, 1), miniz_oxide::deflate::compress_to_vec_zlib(&whole, 0));
    format!("#r=1.{}", URL_SAFE_NO_PAD.encode([&packed, &checked[checked.len() - 4..]].concat()))
}

#[test]
fn every_fixture_comes_back_whole() {
    for name in fixtures() {
        let report = review(&fixture(&name));
        assert_eq!(
            open(&share::link(&report, "https://example.com/app/#old", None).unwrap()),
            Ok(report.brief()),
            "{name}"
        );
        let saved_twice = share::save(&report, &share::save(&review(&plan([])), VIEWER).unwrap()).unwrap();
        assert_eq!(share::open_file(saved_twice.as_bytes()), Some(Ok(report)), "{name}");
    }
}

#[test]
fn a_change_of_one_or_two_rules_fits_a_chat_message() {
    for name in [
        "azure-rule-count-shift",
        "azure-appgw-probe-edited",
        "azure-fw-application-rules",
        "nutanix-delete-leaks-source",
    ] {
        let plan = fixture(name).to_string();
        let report = Plans::read(&[Source::new("plan.json", Ok(plan.as_bytes()))]).report_to_share(Detail::Full);
        let link = share::link(&report, "https://example.github.io/plansift/", Some("0123456789")).unwrap();
        assert!(link.len() <= COMFORTABLE_LINK, "{}", link.len());
    }
}

#[test]
fn a_bad_link_is_told_for_what_it_is() {
    let link = share::link(&review(&fixture("azure-route-table")), "", None).unwrap();
    (3..link.len()).for_each(|cut| assert_eq!(open(&link[..cut]), Err(ShareError::Damaged), "cut at {cut}"));
    assert_eq!(open(&link.replacen("r=1.", "r=2.", 1)), Err(ShareError::Newer));
    assert_eq!(open(&payload(br#"{"schema": 2, "plans": "other"}"#)), Err(ShareError::Newer));
    assert_eq!(open(&payload(b"{}")), Err(ShareError::Damaged));
    assert_eq!(open(&payload(&vec![b' '; 33 << 20])), Err(ShareError::Oversized));
    assert_eq!(share::save(&review(&plan([])), "<p>other</p>"), Err(ShareError::NotAViewer));
}

/// Nothing in `tests/frozen` is ever edited: it is what users have stored.
#[test]
fn what_was_stored_in_version_1_opens_whole() {
    let link = open(include_str!("../frozen/v1-link.txt").trim()).unwrap();
    let saved = share::open_file(include_bytes!("../frozen/v1-saved.html")).unwrap().unwrap();
    let stored: Value = serde_json::from_str(include_str!("../frozen/v1-report.json")).unwrap();
    assert!(holds(&serde_json::to_value(&saved).unwrap(), &stored));
    assert_eq!(link, saved.brief());
    let keys: Vec<_> = keys(&saved, "1700000000000").iter().map(|key| format!("{key:032x}")).collect();
    assert_eq!(keys.join(" "), include_str!("../frozen/v1-ticks.txt").trim());
}

/// Later versions may add keys.
fn holds(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => {
            stored.iter().all(|(key, value)| now.get(key).is_some_and(|now| holds(now, value)))
        }
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len() && now.iter().zip(stored).all(|(now, stored)| holds(now, stored))
        }
        _ => now == stored,
    }
}

fn keys(report: &Report, planned: &str) -> Vec<ticks::Key> {
    let of_card = |card: &cards::Card| {
        ticks::units(report, card).into_iter().map(|unit| ticks::key(report, card, unit, planned)).collect::<Vec<_>>()
    };
    cards::cards(report).iter().flat_map(of_card).collect()
}

#[test]
fn a_tick_outlives_a_new_plan_only_if_the_change_is_provably_the_same() {
    let (old, other) = ("a 100 Allow Tcp 10.0.0.0/8 22", "z 99 Deny Udp 10.0.0.0/8 53");
    let key = |before: &[&str], after: &[&str], planned| keys(&review(&plan([nsg(before, after)])), planned);
    let first = key(&[old], &["a 100 Allow Tcp 10.0.0.0/8 23"], "monday");
    assert_eq!(key(&[other, old], &[other, "a 100 Allow Tcp 10.0.0.0/8 23"], "tuesday"), first);
    assert_ne!(key(&[old], &["a 100 Allow Tcp 10.0.0.0/8 24"], "monday"), first);
    assert_ne!(key(&["a 100 Allow Tcp 10.0.0.0/7 22"], &["a 100 Allow Tcp 10.0.0.0/7 23"], "monday"), first);
    for value in [marked("secret-1"), LATER.into()] {
        let report = review(&plan([resource("acme_app.it", json!({"v": 1}), json!({"v": value}))]));
        assert_eq!(keys(&report, "monday"), keys(&report, "monday"));
        assert_ne!(keys(&report, "monday"), keys(&report, "tuesday"));
    }
}

//! Bytes to one or more plan documents, or a message that says what the file is instead.
//!
//! A document is read whole or not at all: a reader that picks up after an error finds the state nested in a broken
//! plan and reports no changes.

mod refusal;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use serde::de::IgnoredAny;

use crate::plan::Document;
pub use refusal::{Position, Refusal};

/// The largest file that is read.
pub const MAX_BYTES: u64 = 512 << 20;

/// Reading goes on after this many broken documents at most, since each can cost a pass over the rest of the file.
const MAX_BROKEN: usize = 8;

const PLAN_START: &str = r#"{"format_version""#;

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Refusal> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Refusal::TooLarge);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Refusal::BinaryPlan);
    }
    text(bytes).ok_or(Refusal::NotText)
}

/// `Encoding::decode` does this in one call, but brings the tables of every legacy encoding: 140 kB of the page's download.
fn text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    if encoding == UTF_8 {
        return str::from_utf8(&bytes[mark..]).ok().map(Cow::Borrowed);
    }
    let unit = if encoding == UTF_16LE { u16::from_le_bytes } else { u16::from_be_bytes };
    char::decode_utf16(bytes[mark..].as_chunks().0.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

/// Every plan in the text and everything that fails to be one, in order. The result is never empty.
pub(crate) fn documents(text: &str) -> Vec<Result<Document<'_>, Refusal>> {
    let mut found = Vec::new();
    let (mut at, mut broken, mut saw_log) = (0, 0, false);
    while at < text.len() && broken <= MAX_BROKEN {
        let rest = &text[at..];
        let content = rest.trim_start();
        // After a failure, only a document at the very start of a line can be another plan and not a part of that one.
        let start = match opening(content) {
            Opening::At(0) if broken == 0 || rest.starts_with('{') => text.len() - content.len(),
            Opening::At(offset) if offset > 0 => text.len() - content.len() + offset,
            Opening::Fragment if broken == 0 && (!found.is_empty() || is_cut_off(content)) => {
                found.pop();
                found.push(Err(Refusal::Broken(Position::of(text, text.len() - content.len()))));
                broken += 1;
                continue;
            }
            _ => {
                at = next_line(text, text.len() - content.len());
                continue;
            }
        };
        match read(text, start) {
            Ok((document, end)) => {
                match classify(document) {
                    Err(Refusal::LogStream) => saw_log = true,
                    Err(_) if broken > 0 => {}
                    outcome => found.push(outcome),
                }
                at = end;
            }
            Err(refusal) => {
                if broken == 0 || text[start..].starts_with(PLAN_START) {
                    found.push(Err(refusal));
                }
                broken += 1;
                at = next_line(text, start);
            }
        }
    }
    if !found.iter().any(Result::is_ok) {
        let first = found.into_iter().find_map(Result::err);
        return vec![Err(diagnose(text, first, saw_log))];
    }
    found
}

enum Opening {
    At(usize),
    /// The line goes on with JSON that no document accounts for.
    Fragment,
    /// A line that a CI wrapper put around the plan.
    Chatter,
}

fn opening(content: &str) -> Opening {
    if content.starts_with('{') {
        return Opening::At(0);
    }
    let line = &content[..next_line(content, 0)];
    if line.starts_with(['}', ']', ',']) || line.strip_prefix('"').is_some_and(|rest| rest.contains("\":")) {
        return Opening::Fragment;
    }
    // GitHub's wrapper echoes the whole plan again in its `::debug::` and `::set-output` lines.
    line.find(PLAN_START).filter(|_| !line.starts_with("::")).map_or(Opening::Chatter, Opening::At)
}

/// Whether a fragment ahead of any document is the rest of a plan, and not some other text.
fn is_cut_off(content: &str) -> bool {
    content.contains(r#""actions""#)
}

fn next_line(text: &str, from: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[from..]).map_or(text.len(), |offset| from + offset + 1)
}

fn read(text: &str, start: usize) -> Result<(Document<'_>, usize), Refusal> {
    let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter();
    match stream.next() {
        Some(Ok(document)) => {
            let end = start + stream.byte_offset();
            let trailer = text[end..].trim_start_matches([' ', '\t', '\r']);
            // What follows on the same line is another document or a wrapper's `::` command, or else this one is broken.
            if trailer.is_empty() || trailer.starts_with(['\n', '{']) || trailer.starts_with("::") {
                Ok((document, end))
            } else {
                Err(Refusal::Broken(Position::of(text, text.len() - trailer.len())))
            }
        }
        // serde_json's own message can quote a value, so only its position is kept.
        Some(Err(error)) => {
            let position = Position::of(text, start).advanced(error.line(), error.column());
            Err(match error.classify() {
                serde_json::error::Category::Eof => Refusal::Cut(position),
                // A newer format may well have another shape, and its version says more than where that starts.
                serde_json::error::Category::Data => {
                    let versioned = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Versioned>().next();
                    let major =
                        versioned.and_then(Result::ok).and_then(|document| major_version(&document.format_version));
                    major.filter(|&major| major > 1).map_or(Refusal::Misshapen(position), Refusal::NewerFormat)
                }
                _ => Refusal::Broken(position),
            })
        }
        None => Err(Refusal::Empty),
    }
}

#[derive(serde::Deserialize)]
struct Versioned {
    format_version: String,
}

fn major_version(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

fn classify(document: Document) -> Result<Document, Refusal> {
    let is_plan =
        document.resource_changes.is_some() || document.planned_values.is_some() || document.errored == Some(true);
    let major = document.format_version.as_deref().and_then(major_version);
    match major {
        Some(major) if major > 1 => Err(Refusal::NewerFormat(major)),
        _ if is_plan => Ok(document),
        _ if document.log_level.is_some() => Err(Refusal::LogStream),
        _ if document.lineage.is_some() => Err(Refusal::StateFile),
        _ if document.provider_schemas.is_some() => Err(Refusal::OtherJson),
        Some(_) if document.values.is_some() || document.terraform_version.is_none() => Err(Refusal::StateExport),
        _ => Err(Refusal::OtherJson),
    }
}

/// Says what a text with no plan in it is.
fn diagnose(text: &str, first: Option<Refusal>, saw_log: bool) -> Refusal {
    const HUMAN: [&str; 4] = ["will perform the following actions", " to add, ", "No changes.", "Changes to Outputs:"];
    let content = text.trim_start();
    match first {
        _ if content.is_empty() => Refusal::Empty,
        _ if saw_log => Refusal::LogStream,
        Some(refusal) if content.starts_with('{') => refusal,
        _ if serde_json::from_str::<IgnoredAny>(text).is_ok() => Refusal::OtherJson,
        _ if !text.contains(PLAN_START) && HUMAN.iter().any(|phrase| text.contains(phrase)) => Refusal::HumanText,
        Some(refusal) => refusal,
        None if text.contains('\0') => Refusal::NotText,
        None => Refusal::OtherText,
    }
}

/// How much of a file [`belongs_in_folder`] needs to see.
pub const HEAD_BYTES: usize = 1024;

/// Whether a file that was found in a folder, and not named by the user, is meant to be a plan.
pub fn belongs_in_folder(name: &str, head: &[u8]) -> bool {
    // The key is ASCII, so in UTF-16 it differs only by zero bytes.
    let letters: Vec<_> = head.iter().copied().filter(|&byte| byte != 0).collect();
    name.to_ascii_lowercase().ends_with(".json") || memchr::memmem::find(&letters, b"\"format_version\"").is_some()
}

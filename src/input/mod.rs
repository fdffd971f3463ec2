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
const MAX_FAILURES: usize = 64;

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

/// `Encoding::decode` does this in one call, but brings the tables of every legacy encoding. At over 100 kB, they would
/// put the page's download past its limit.
fn text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    if encoding == UTF_8 {
        return simdutf8::basic::from_utf8(&bytes[mark..]).ok().map(Cow::Borrowed);
    }
    let unit = if encoding == UTF_16LE { u16::from_le_bytes } else { u16::from_be_bytes };
    char::decode_utf16(bytes[mark..].as_chunks().0.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

/// Every plan in the text and everything that fails to be one, in order. The result is never empty.
pub(crate) fn documents(text: &str) -> Vec<Result<Document<'_>, Refusal>> {
    let (mut found, mut aside) = (Vec::new(), None);
    let (mut at, mut failures, mut is_broken, mut follows_document) = (0, 0, false, false);
    while let Some(line) = Some(text[at..].trim_start()).filter(|rest| !rest.is_empty() && failures <= MAX_FAILURES) {
        let line_at = text.len() - line.len();
        let is_outermost = at == 0 || text[..line_at].ends_with(['\n', '}']);
        let start = match opening(line, std::mem::take(&mut follows_document)) {
            // After a failure, an indented object is a part of what failed.
            Opening::At(offset) if !is_broken || is_outermost => line_at + offset,
            opening @ (Opening::Continuation | Opening::Stray) if !is_broken => {
                found.truncate(found.len() - usize::from(opening == Opening::Continuation));
                found.push(Err(Refusal::Broken(Position::of(text, line_at))));
                is_broken = true;
                continue;
            }
            _ => {
                at = next_line(text, line_at);
                continue;
            }
        };
        match read(text, start) {
            Ok((document, end)) => {
                match classify(document) {
                    // Wrappers log in JSON too, so these are only worth a word if there is no plan.
                    Err(other @ (Refusal::LogStream | Refusal::OtherJson)) => _ = aside.get_or_insert(other),
                    Err(_) if is_broken => {}
                    outcome => {
                        (follows_document, is_broken) = (true, false);
                        found.push(outcome);
                    }
                }
                at = end;
            }
            Err(refusal) => {
                if is_outermost && (!is_broken || text[start..].starts_with(PLAN_START)) {
                    found.push(Err(refusal));
                    is_broken = true;
                }
                failures += 1;
                at = next_line(text, start);
            }
        }
    }
    if !found.iter().any(Result::is_ok) {
        return vec![Err(diagnose(text, found.into_iter().find_map(Result::err), aside))];
    }
    found.extend((failures > MAX_FAILURES).then(|| Err(Refusal::Broken(Position::of(text, at)))));
    found
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    At(usize),
    /// The JSON goes on although the document before it has closed.
    Continuation,
    /// A part of a plan that no document accounts for.
    Stray,
    /// What a CI wrapper puts around the plan, which may be the plan's own human-readable text.
    Chatter,
}

fn opening(rest: &str, follows_document: bool) -> Opening {
    if rest
        .strip_prefix('{')
        .is_some_and(|inside| inside.trim_start().starts_with(['"', '}']) || inside.trim_start().is_empty())
    {
        return Opening::At(0);
    }
    let line = &rest[..next_line(rest, 0)];
    if follows_document && line.starts_with(['}', ']', ',', '"']) {
        return Opening::Continuation;
    }
    // GitHub's wrapper echoes the whole plan again in its `::debug::` and `::set-output` lines.
    match line.find("{\"") {
        _ if line.starts_with("::") => Opening::Chatter,
        Some(offset) if line.contains("\"format_version\"") => Opening::At(offset),
        _ if line.contains("\"after_unknown\":") || line.contains("\"resource_changes\":") => Opening::Stray,
        _ => Opening::Chatter,
    }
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
            // What follows on the same line is another document, a colour code or a wrapper's command, or else this one is broken.
            if trailer.is_empty() || trailer.starts_with(['\n', '{', '\x1b']) || trailer.starts_with("::") {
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
                // Values are skipped without recursion, so only modules can reach serde_json's own limit.
                _ if error.to_string().starts_with("recursion limit") => Refusal::ModulesTooDeep(position),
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

fn classify(mut document: Document) -> Result<Document, Refusal> {
    let is_plan =
        document.resource_changes.is_some() || document.planned_values.is_some() || document.errored == Some(true);
    let major = document.format_version.as_deref().and_then(major_version);
    match major {
        Some(major) if major > 1 => Err(Refusal::NewerFormat(major)),
        _ if is_plan => {
            document.fill_in_addresses();
            Ok(document)
        }
        _ if document.log_level.is_some() => Err(Refusal::LogStream),
        _ if document.lineage.is_some() => Err(Refusal::StateFile),
        _ if document.provider_schemas.is_some() => Err(Refusal::OtherJson),
        Some(_) if document.values.is_some() || document.terraform_version.is_none() => Err(Refusal::StateExport),
        _ => Err(Refusal::OtherJson),
    }
}

/// Says what a text with no plan in it is.
fn diagnose(text: &str, first: Option<Refusal>, aside: Option<Refusal>) -> Refusal {
    const HUMAN: [&str; 4] = ["will perform the following actions", " to add, ", "No changes.", "Changes to Outputs:"];
    let content = text.trim_start();
    match first {
        _ if content.is_empty() => Refusal::Empty,
        _ if aside == Some(Refusal::LogStream) => Refusal::LogStream,
        Some(refusal) if content.starts_with('{') => refusal,
        _ if serde_json::from_str::<IgnoredAny>(text).is_ok() => Refusal::OtherJson,
        _ if !text.contains(PLAN_START) && HUMAN.iter().any(|phrase| text.contains(phrase)) => Refusal::HumanText,
        Some(refusal) => refusal,
        None if text.contains('\0') => Refusal::NotText,
        None => aside.unwrap_or(Refusal::OtherText),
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

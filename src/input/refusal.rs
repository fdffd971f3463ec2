//! Why a file was not reviewed. A message gives a cause, a position and a remedy, and never quotes the file.

use std::fmt;

use super::MAX_BYTES;
use crate::plan::{MAX_DEPTH, Unreadable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub(super) fn of(text: &str, offset: usize) -> Self {
        let earlier = &text.as_bytes()[..offset.min(text.len())];
        let line_start = memchr::memrchr(b'\n', earlier).map_or(0, |at| at + 1);
        Self { line: memchr::memchr_iter(b'\n', earlier).count() + 1, column: earlier.len() - line_start + 1 }
    }

    /// The position of something at `line` and `column` of a text that starts here.
    pub(super) fn advanced(self, line: usize, column: usize) -> Self {
        Self {
            line: self.line + line.saturating_sub(1),
            column: if line > 1 { column } else { self.column + column - 1 },
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}, column {}", self.line, self.column)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    Empty,
    EmptyFolder,
    TooLarge,
    TooDeep(Position),
    ModulesTooDeep(Position),
    BinaryPlan,
    NotText,
    HumanText,
    OtherText,
    LogStream,
    StateFile,
    StateExport,
    OtherJson,
    NewerFormat(u32),
    Cut(Position),
    Broken(Position),
    Misshapen(Position),
    /// The file could not be read, for the reason that the system gives.
    Inaccessible(String),
}

impl Refusal {
    pub(crate) fn unreadable(text: &str, value: Unreadable) -> Self {
        let position = Position::of(text, value.address.saturating_sub(text.as_ptr().addr()));
        if value.too_deep { Self::TooDeep(position) } else { Self::Broken(position) }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const SHOW: &str = "terraform show -json tfplan > plan.json";
        match self {
            Self::TooLarge => {
                let limit = MAX_BYTES >> 20;
                return write!(
                    out,
                    "This file is larger than the limit of {limit} MB. Plan the configuration in parts."
                );
            }
            Self::TooDeep(at) => {
                return write!(out, "The value at {at} is nested deeper than the limit of {MAX_DEPTH}.");
            }
            Self::ModulesTooDeep(at) => {
                return write!(out, "The modules at {at} are nested deeper than the limit of about 40.");
            }
            Self::NewerFormat(major) => {
                return write!(out, "This is plan format version {major}, which is newer than 1.x. Update plansift.");
            }
            Self::Inaccessible(reason) => return write!(out, "This file cannot be read: {reason}."),
            Self::BinaryPlan => return write!(out, "This is a binary plan file, not its JSON. Run: {SHOW}"),
            Self::Empty => write!(out, "This file is empty."),
            Self::EmptyFolder => write!(out, "This folder has no plan JSON in it."),
            Self::NotText => write!(out, "This file is binary, or text that is neither UTF-8 nor UTF-16 with a BOM."),
            Self::HumanText => write!(out, "This is the human-readable text of a plan, not its JSON."),
            Self::OtherText => write!(out, "This is text with no plan JSON in it."),
            Self::LogStream => write!(out, "This is the log stream of terraform plan -json, which holds no values."),
            Self::StateFile => write!(out, "This is a Terraform state file, not a plan."),
            Self::StateExport => write!(out, "This is a state, as show -json prints it when given no plan file."),
            Self::OtherJson => write!(out, "This is JSON, but not a Terraform plan."),
            Self::Cut(at) => write!(out, "The JSON is cut off at {at}, so none of it was read."),
            Self::Broken(at) => write!(out, "The JSON is broken at {at}, so none of it was read."),
            Self::Misshapen(at) => write!(out, "This JSON does not have the form of a Terraform plan at {at}."),
        }?;
        write!(out, " Run: terraform plan -out tfplan && {SHOW}")
    }
}

impl std::error::Error for Refusal {}

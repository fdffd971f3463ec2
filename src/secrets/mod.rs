//! Decides what must not be shown.
//!
//! Terraform's marks are not enough: old plans have none, and a provider's copy of a secret loses its mark. So every
//! secret in the plan is gathered first, and [`Secrets::hide`] then flags each value that is marked, that the schema
//! calls sensitive, or that holds a secret. Searching costs time in proportion to the text, however many secrets there are.

mod gather;
mod spread;

use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::contiguous::NFA;
use bumpalo::Bump;

use crate::plan::{Kind, Masks, Sides, Unreadable, Value};
use crate::profiles::{Knowledge, SchemaNode};
pub(crate) use gather::Gathered;

/// A secret shorter than this counts only as a whole word, so that `prod1` does not hide `prod10`.
const DISTINCTIVE_LENGTH: usize = 8;

pub(crate) enum Secrets {
    /// The plan's owner asked to see everything.
    Revealed,
    /// Only marked and flagged values are hidden, since none of them is distinctive enough to look for.
    Marked,
    Copied(Box<NFA>),
    /// There are too many secrets to search for, so any text may be one.
    Everything,
}

impl Secrets {
    fn new(patterns: &[String]) -> Self {
        if patterns.is_empty() {
            return Self::Marked;
        }
        NFA::builder()
            .prefilter(false)
            .build(patterns.iter().map(|pattern| pattern.to_ascii_lowercase()))
            .map_or(Self::Everything, |patterns| Self::Copied(Box::new(patterns)))
    }

    pub fn found_in(&self, text: &str) -> bool {
        let patterns = match self {
            Self::Copied(patterns) => patterns,
            Self::Everything => return true,
            Self::Marked | Self::Revealed => return false,
        };
        let lowered = text.bytes().any(|byte| byte.is_ascii_uppercase()).then(|| text.to_ascii_lowercase());
        let bytes = lowered.as_deref().unwrap_or(text).as_bytes();
        // A dot beside a digit counts as part of the word, so that `168` does not hide every address.
        let joins = |outer: Option<usize>, inner: usize| {
            outer
                .and_then(|at| bytes.get(at))
                .is_some_and(|&byte| byte.is_ascii_alphanumeric() || (byte == b'.' && bytes[inner].is_ascii_digit()))
        };
        let Ok(mut matches) = patterns.try_find_overlapping_iter(bytes.into()) else { return true };
        matches.any(|found| {
            found.len() >= DISTINCTIVE_LENGTH
                || !(joins(found.start().checked_sub(1), found.start()) || joins(Some(found.end()), found.end() - 1))
        })
    }

    /// Parses both sides of a change, with everything that must not be shown flagged.
    pub fn load<'a>(
        &self,
        bump: &'a Bump,
        sides: Sides<Masks<'a>>,
        knowledge: &Knowledge,
    ) -> Result<Sides<Value<'a>>, Unreadable> {
        let unmarked = sides.before.sensitive.is_none() && sides.after.sensitive.is_none();
        let side = |masks: Masks<'a>| {
            let value = masks.merge(bump)?;
            let flags = Flags { schema: knowledge.schema(), by_name: unmarked };
            let idle = matches!(self, Self::Revealed)
                || (matches!(self, Self::Marked) && !gather::may_hold_secrets(masks, flags));
            Ok(if idle { value } else { self.flag(bump, spread::to_echoes(bump, value, knowledge), flags, false) })
        };
        Ok(self.spread_across(bump, Sides::new(side(sides.before)?, side(sides.after)?)))
    }

    /// Flags the secrets in a value that has no schema, or all of it if `wholly` is set.
    pub fn hide<'a>(&self, bump: &'a Bump, value: Value<'a>, wholly: bool) -> Value<'a> {
        if matches!(self, Self::Marked) && !wholly { value } else { self.flag(bump, value, Flags::NONE, wholly) }
    }

    fn flag<'a>(&self, bump: &'a Bump, value: Value<'a>, flags: Flags, inherited: bool) -> Value<'a> {
        if matches!(self, Self::Revealed) {
            return value;
        }
        let copied = || matches!(value.kind, Kind::Text(text) | Kind::Number(text) if self.found_in(text));
        let hidden = inherited || value.hidden || value.marked || copied();
        let value = Value { hidden, tainted: hidden, ..value };
        match value.kind {
            Kind::List(items) => {
                value.with_items(bump.alloc_slice_fill_iter(items.iter().map(|&v| self.flag(bump, v, flags, hidden))))
            }
            Kind::Map(members) => {
                value.with_members(bump.alloc_slice_fill_iter(members.iter().map(|&(key, member)| {
                    let (inner, flagged) = flags.enter(key, member);
                    (key, self.flag(bump, member, inner, hidden || flagged))
                })))
            }
            _ => value,
        }
    }
}

/// What is known to be sensitive without a mark.
#[derive(Clone, Copy)]
struct Flags<'k> {
    schema: Option<&'k SchemaNode>,
    /// The plan predates marks, so an attribute's name is all that there is to go by.
    by_name: bool,
}

impl Flags<'_> {
    const NONE: Self = Self { schema: None, by_name: false };

    fn enter(self, key: &str, member: Value) -> (Self, bool) {
        let schema = self.schema.and_then(|node| node.child(key));
        let named = || matches!(member.kind, Kind::Text(_)) && sounds_secret(key);
        (Self { schema, ..self }, schema.is_some_and(|node| node.sensitive) || (self.by_name && named()))
    }
}

fn sounds_secret(key: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        "password",
        "secret",
        "token",
        "private_key",
        "secret_key",
        "access_key",
        "api_key",
        "passphrase",
        "connection_string",
    ];
    ENDINGS.iter().any(|ending| {
        key.len()
            .checked_sub(ending.len())
            .is_some_and(|at| key.as_bytes()[at..].eq_ignore_ascii_case(ending.as_bytes()))
    })
}

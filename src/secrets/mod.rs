//! Decides what must not be shown.
//!
//! Terraform's marks are not enough: old plans have none, and a provider's copy of a secret loses its mark. So every
//! secret in the plan is gathered first, and [`Secrets::hide`] then flags each value that is marked, that the schema
//! calls sensitive, or that holds a secret. Searching costs time in proportion to the text, however many secrets there are.

mod gather;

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
            .build(patterns)
            .map_or(Self::Everything, |patterns| Self::Copied(Box::new(patterns)))
    }

    pub fn found_in(&self, text: &str) -> bool {
        let patterns = match self {
            Self::Copied(patterns) => patterns,
            Self::Everything => return true,
            Self::Marked | Self::Revealed => return false,
        };
        let in_word =
            |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_alphanumeric);
        let Ok(mut matches) = patterns.try_find_overlapping_iter(text.into()) else { return true };
        matches.any(|found| {
            found.len() >= DISTINCTIVE_LENGTH || !(in_word(found.start().checked_sub(1)) || in_word(Some(found.end())))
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
            Ok(if idle { value } else { self.flag(bump, mirror(bump, value, knowledge), flags, false) })
        };
        Ok(Sides::new(side(sides.before)?, side(sides.after)?))
    }

    /// Flags the secrets in a value that has no schema, or all of it if `wholly` is set.
    pub fn hide<'a>(&self, bump: &'a Bump, value: Value<'a>, wholly: bool) -> Value<'a> {
        if matches!(self, Self::Marked) && !wholly { value } else { self.flag(bump, value, Flags::NONE, wholly) }
    }

    /// Flags in `value` each attribute that has something hidden on either side of `others`.
    pub fn hide_as_in<'a>(&self, bump: &'a Bump, value: Value<'a>, others: Sides<Value>) -> Value<'a> {
        if !value.is_map() || !(others.before.tainted || others.after.tainted) {
            return value;
        }
        let hide = |&(key, member): &(&'a str, Value<'a>)| {
            let inner = others.map(|other| if other.hidden { other } else { other.get(key) });
            let wholly = inner.both().iter().any(|other| other.hidden || (other.tainted && !other.is_map()));
            (key, if wholly { self.hide(bump, member, true) } else { self.hide_as_in(bump, member, inner) })
        };
        value.with_members(bump.alloc_slice_fill_iter(value.members().iter().map(hide)))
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
        let schema = self.schema.and_then(|node| node.child(key));
        let named = || {
            let key = key.to_ascii_lowercase();
            matches!(member.kind, Kind::Text(_)) && ENDINGS.iter().any(|ending| key.ends_with(ending))
        };
        (Self { schema, ..self }, schema.is_some_and(|node| node.sensitive) || (self.by_name && named()))
    }
}

/// Gives an attribute that the provider fills with a copy of another the marks of the original.
fn mirror<'a>(bump: &'a Bump, resource: Value<'a>, knowledge: &Knowledge) -> Value<'a> {
    fn copy_marks<'a>(bump: &'a Bump, from: Value<'a>, to: Value<'a>) -> Value<'a> {
        let to = Value { hidden: from.marked, ..to };
        match to.kind {
            Kind::List(items) => {
                let original = |at: usize| from.items().get(at).copied().unwrap_or(Value::ABSENT);
                to.with_items(bump.alloc_slice_fill_with(items.len(), |at| copy_marks(bump, original(at), items[at])))
            }
            Kind::Map(members) => to.with_members(
                bump.alloc_slice_fill_iter(members.iter().map(|&(key, v)| (key, copy_marks(bump, from.get(key), v)))),
            ),
            _ => to,
        }
    }

    let Some((original, copy)) = knowledge.profile.and_then(|p| p.echo).filter(|_| resource.is_map()) else {
        return resource;
    };
    let mirrored =
        |&(key, v): &(&'a str, _)| (key, if key == copy { copy_marks(bump, resource.get(original), v) } else { v });
    resource.with_members(bump.alloc_slice_fill_iter(resource.members().iter().map(mirrored)))
}

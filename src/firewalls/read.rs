//! What the readers of all five models share: turning values into sets, and keeping track of doubt and secrecy.

use bumpalo::Bump;

use super::{Clause, Direction, Origin, Rank};
use crate::net::{self, Block, Span};
use crate::plan::Value;
use crate::profiles::Rules;
use crate::sorting::Sort;
use crate::traffic::{Addresses, Doubt, Name, NameKind, Packets, Verdict};

pub(super) const ICMP: &[Span] = &[(1, 1)];
pub(super) const TCP: &[Span] = &[(6, 6)];
pub(super) const UDP: &[Span] = &[(17, 17)];
pub(super) const TCP_AND_UDP: &[Span] = &[(6, 6), (17, 17)];
pub(super) const PORTLESS: &[Span] = &[(0, 5), (7, 16), (18, 255)];
pub(super) const EVERY_PROTOCOL: &[Span] = &[net::ALL_PROTOCOLS];
pub(super) const EVERY_PORT: &[Span] = &[net::ALL_PORTS];

/// Collects the clauses of one side of one member.
pub(super) struct Reader<'a, 'o> {
    pub bump: &'a Bump,
    pub origins: &'o mut Vec<Origin<'a>>,
    pub clauses: Vec<Clause<'a>>,
    pub member: usize,
    /// What the rules being read inherit from the collection that holds them.
    pub in_secret: bool,
    pub collection: Value<'a>,
    /// The provider leaves parts of what is written alone, or adds to it.
    pub is_partial: bool,
    pub doubt: Option<Doubt>,
    is_secret: bool,
    /// Spans being collected, for each address family.
    scratch: [Vec<Span>; 2],
}

/// Where a rule stands, and what it does. `None` stands for what is not known.
#[derive(Clone, Copy)]
pub(super) struct Placing<'a> {
    pub directions: &'static [Option<Direction>],
    pub rank: Option<Rank>,
    pub verdict: Option<Verdict<'a>>,
}

pub(super) const INBOUND: &[Option<Direction>] = &[Some(Direction::Inbound)];
pub(super) const OUTBOUND: &[Option<Direction>] = &[Some(Direction::Outbound)];
pub(super) const EITHER_WAY: &[Option<Direction>] = &[Some(Direction::Inbound), Some(Direction::Outbound)];

impl<'a, 'o> Reader<'a, 'o> {
    pub fn new(bump: &'a Bump, origins: &'o mut Vec<Origin<'a>>, member: usize) -> Self {
        Self {
            bump,
            origins,
            clauses: Vec::new(),
            member,
            in_secret: false,
            is_partial: false,
            collection: Value::ABSENT,
            doubt: None,
            is_secret: false,
            scratch: Default::default(),
        }
    }

    /// Notes that the rule being read depends on `value`.
    pub fn note(&mut self, value: Value<'a>) -> Value<'a> {
        self.is_secret |= value.tainted && !value.is_blank();
        value
    }

    /// The text of a value that the rule cannot do without.
    pub fn word(&mut self, value: Value<'a>) -> Option<&'a str> {
        self.note(value).scalar().or_else(|| self.unsure(value))
    }

    pub fn unsure<T>(&mut self, value: Value) -> Option<T> {
        self.doubt = Some(if value.is_unknown() { Doubt::UnknownValue } else { Doubt::UnreadValue });
        None
    }

    /// Looks a word up, in any case.
    pub fn choice<T: Copy>(&mut self, value: Value<'a>, table: &[(&str, T)]) -> Option<T> {
        let word = self.word(value)?;
        table
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(word))
            .map(|entry| entry.1)
            .or_else(|| self.unsure(value))
    }

    pub fn verdict(&mut self, value: Value<'a>) -> Option<Verdict<'a>> {
        self.choice(value, &[("allow", Verdict::Allow), ("deny", Verdict::Deny)])
    }

    pub fn spans(&self, spans: impl IntoIterator<Item = Span>) -> &'a [Span] {
        self.bump.alloc_slice_copy(&net::merged(spans.into_iter().collect()))
    }

    fn merged(&mut self, which: usize) -> &'a [Span] {
        match net::merge_in_place(&mut self.scratch[which]) {
            0 => &[],
            kept => self.bump.alloc_slice_copy(&self.scratch[which][..kept]),
        }
    }

    /// `*`, numbers and ranges. Anything else makes it all ports, in doubt.
    pub fn ports(&mut self, values: &[Value<'a>]) -> &'a [Span] {
        self.scratch[0].clear();
        for item in values.iter().flat_map(|value| value.each()) {
            let span = self.word(item).and_then(|word| match word {
                "*" => Some(net::ALL_PORTS),
                _ => net::port_span(word.trim()).or_else(|| self.unsure(item)),
            });
            self.scratch[0].push(span.unwrap_or(net::ALL_PORTS));
        }
        self.merged(0)
    }

    /// Addresses, prefixes and ranges; `*` for `any`; and anything else as a name.
    pub fn addresses(&mut self, values: &[Value<'a>], any: Addresses<'a>) -> Addresses<'a> {
        self.scratch.iter_mut().for_each(Vec::clear);
        let (mut names, mut every) = (Vec::new(), false);
        for item in values.iter().flat_map(|value| value.each()) {
            match self.note(item).scalar().map(|text| (text, Block::parse(text))) {
                Some((_, Some(block))) => self.scratch[usize::from(block.is_v6)].push(block.span),
                Some(("*", _)) => every = true,
                _ => names.push(self.name(item, NameKind::Opaque)),
            }
        }
        let (v4, v6) = (self.merged(0), self.merged(1));
        if every { any } else { Addresses { v4, v6, names: self.sorted(names), every } }
    }

    /// `set` and also each of `values` as a name, whatever it looks like.
    pub fn and_names(&mut self, set: Addresses<'a>, values: &[Value<'a>], kind: NameKind) -> Addresses<'a> {
        if values.iter().all(|value| value.is_blank()) {
            return set;
        }
        let more: Vec<_> = values.iter().flat_map(|value| value.each()).map(|item| self.name(item, kind)).collect();
        if set.every { set } else { Addresses { names: self.sorted([set.names, &more].concat()), ..set } }
    }

    fn name(&mut self, item: Value<'a>, kind: NameKind) -> Name<'a> {
        let item = self.note(if item.is_map() { item.get("id") } else { item });
        match item.scalar() {
            // Azure's resource ids and host names are the same in any case.
            Some(text)
                if (kind == NameKind::Host || text.starts_with('/'))
                    && text.bytes().any(|byte| byte.is_ascii_uppercase()) =>
            {
                Name { text: self.bump.alloc_str(&text.to_ascii_lowercase()), kind }
            }
            Some(text) => Name { text, kind },
            None => Name::UNKNOWN,
        }
    }

    fn sorted(&self, mut names: Vec<Name<'a>>) -> &'a [Name<'a>] {
        names.order();
        names.dedup();
        self.bump.alloc_slice_copy(&names)
    }

    /// Ends the rule being read, which matches the union of what `products` gives for each direction.
    pub fn finish<P: IntoIterator<Item = Packets<'a>>>(
        &mut self,
        (rule, rules): (Value<'a>, &'static Rules),
        placing: Placing<'a>,
        products: impl Fn(Option<Direction>) -> P,
    ) {
        let (doubt, is_secret) =
            (self.doubt.take(), std::mem::take(&mut self.is_secret) || self.in_secret || rule.hidden);
        let origin = self.origins.len();
        self.origins.push(Origin::Written {
            member: self.member,
            rule,
            rules,
            is_secret,
            in_secret: self.in_secret,
            collection: self.collection,
        });
        let either = [Verdict::Allow, Verdict::Deny];
        for &direction in placing.directions {
            for packets in products(direction) {
                let packets = Packets {
                    doubt: doubt.or(self.is_partial.then_some(Doubt::PartialBody)).or(packets.doubt),
                    ..packets
                };
                let verdicts = placing.verdict.as_ref().map_or(&either[..], std::slice::from_ref);
                self.clauses.extend(verdicts.iter().map(|&verdict| Clause {
                    direction,
                    rank: placing.rank,
                    packets,
                    verdict,
                    origin,
                }));
            }
        }
    }

    /// Stands in for rules of which nothing is known.
    pub fn anything(&mut self, rule: (Value<'a>, &'static Rules), placing: Placing<'a>) {
        self.doubt = Some(Doubt::UnknownValue);
        let anyone = Addresses { names: &[Name::UNKNOWN], ..Addresses::default() };
        self.finish(rule, placing, |direction| match direction {
            Some(Direction::Outbound) => [Packets { destinations: anyone, ..Packets::ALL }],
            _ => [Packets { sources: anyone, ..Packets::ALL }],
        });
    }
}

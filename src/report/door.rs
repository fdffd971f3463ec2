//! The one way from a plan into a report. The engine compares plaintext, and only [`Text`] and [`Shown`] get out.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Report, Revealed, Review, SENSITIVE, Shown, Text, UNKNOWN};
use crate::plan::{Kind, Sides, Value, address};
use crate::profiles::Rules;
use crate::secrets::Secrets;

#[derive(Clone, Copy)]
pub(crate) struct Door<'s>(pub &'s Secrets);

/// The keys under which either side of a pair has something hidden. Both sides are masked there: a value that only
/// now becomes sensitive is as secret on its old side. Lists are passed through, since their items may have moved.
#[derive(Clone, Default)]
pub(crate) struct Veil<'a> {
    all: bool,
    keys: Vec<(&'a str, Veil<'a>)>,
}

impl<'a> Veil<'a> {
    const NONE: &'static Veil<'static> = &Veil { all: false, keys: Vec::new() };

    pub fn over(values: impl IntoIterator<Item = Value<'a>>, all: bool) -> Self {
        let mut veil = Self { all, keys: Vec::new() };
        values.into_iter().for_each(|value| veil.add(value));
        veil
    }

    pub fn add(&mut self, value: Value<'a>) {
        self.all |= value.hidden;
        if self.all || !value.tainted {
            return;
        }
        value.items().iter().for_each(|&item| self.add(item));
        for &(key, member) in value.members().iter().filter(|(_, member)| member.tainted) {
            let at = self.keys.binary_search_by_key(&key, |known| known.0).unwrap_or_else(|at| {
                self.keys.insert(at, (key, Self::default()));
                at
            });
            self.keys[at].1.add(member);
        }
    }

    pub fn inside(&self, key: &str) -> &Self {
        let own = self.keys.binary_search_by_key(&key, |known| known.0).map_or(Veil::NONE, |at| &self.keys[at].1);
        if self.all { self } else { own }
    }

    pub fn covers_all(&self) -> bool {
        self.all
    }

    fn touches(&self, path: &str) -> bool {
        let inner = path.split('.').fold(self, |veil, step| veil.inside(step.split('[').next().unwrap_or(step)));
        inner.all || !inner.keys.is_empty()
    }
}

impl Door<'_> {
    /// Text that is not a value, or that was made from several, and so carries no mark.
    pub fn text(self, text: &str) -> Text {
        Text(if self.0.found_in(text) { SENSITIVE } else { text }.to_owned())
    }

    pub fn scalar(self, value: Value) -> Text {
        match value.scalar() {
            _ if value.is_unknown() => UNKNOWN.into(),
            _ if value.tainted => SENSITIVE.into(),
            text => Text(text.unwrap_or_default().to_owned()),
        }
    }

    /// The names in an address are the configuration's, but an instance key is a value.
    pub fn address(self, text: &str) -> Text {
        if !self.0.found_in(text) {
            return Text(text.to_owned());
        }
        let mut steps = address::steps(text);
        let is_secret = |key: &str| key.starts_with("[\"") && self.0.found_in(key);
        steps.iter_mut().filter(|step| is_secret(step.key)).for_each(|step| step.key = "[\"(sensitive)\"]");
        Text(address::join(&steps))
    }

    /// `pointer` with one more step, escaped as in RFC 6901.
    pub fn pointer(self, pointer: &Text, key: &str) -> Text {
        let key = if self.0.found_in(key) { SENSITIVE } else { key };
        Text(if key.contains(['~', '/']) {
            [&pointer.0, "/", &key.replace('~', "~0").replace('/', "~1")].concat()
        } else {
            [&pointer.0, "/", key].concat()
        })
    }

    /// `None` for a value that is absent. The members named in `omit` are left out.
    pub fn shown(self, value: Value, veil: &Veil, omit: &[&str]) -> Option<Shown> {
        if matches!(value.kind, Kind::Absent) {
            return None;
        }
        serde_json::value::to_raw_value(&Masked { door: self, value, veil, omit }).ok().map(Shown)
    }

    /// What a rule is called: its name, or else the fields that its profile picks.
    pub fn label(self, rules: &Rules, rule: Value, veil: &Veil) -> Text {
        let is_set = |path: &&&str| !rule.at(path).is_blank();
        let name = rules.names.iter().find(is_set);
        let paths: Vec<_> = name.map_or_else(|| rules.label.iter().filter(is_set).collect(), |name| vec![name]);
        if veil.all || rule.hidden || paths.iter().any(|path| veil.touches(path)) {
            return SENSITIVE.into();
        }
        let mut words = Vec::new();
        for path in &paths {
            rule.select(path, &mut |value| value.leaves(&mut |leaf| words.push(self.scalar(leaf).0)));
        }
        words.dedup();
        let is_number = matches!(paths[..], [only] if rules.numbers.contains(only)) && words.len() == 1;
        Text(if is_number { format!("#{}", words[0]) } else { words.join(" ") })
    }

    /// Seals a review that was made with this door. One that is open yields an empty report.
    pub fn masked(self, review: Review) -> Report {
        Report(if matches!(self.0, Secrets::Revealed) { Review::default() } else { review })
    }

    pub fn revealed(review: Review) -> Revealed {
        Revealed(review)
    }
}

struct Masked<'m, 'a> {
    door: Door<'m>,
    value: Value<'a>,
    veil: &'m Veil<'m>,
    omit: &'m [&'m str],
}

impl Serialize for Masked<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let inner = |value, veil| Masked { door: self.door, value, veil, omit: &[] };
        match self.value.kind {
            Kind::Absent | Kind::Null => out.serialize_unit(),
            Kind::Unknown => out.serialize_str(UNKNOWN),
            _ if self.veil.all || self.value.hidden => out.serialize_str(SENSITIVE),
            Kind::Bool(flag) => out.serialize_bool(flag),
            Kind::Number(digits) => serde_json::from_str::<&serde_json::value::RawValue>(digits)
                .map_err(serde::ser::Error::custom)?
                .serialize(out),
            Kind::Text(text) => out.serialize_str(text),
            Kind::List(items) => out.collect_seq(items.iter().map(|&item| inner(item, self.veil))),
            Kind::Map(members) => {
                let mut map = out.serialize_map(None)?;
                for &(key, member) in
                    members.iter().filter(|(key, member)| !self.omit.contains(key) || member.is_blank())
                {
                    let name = if self.door.0.found_in(key) { SENSITIVE } else { key };
                    map.serialize_entry(name, &inner(member, self.veil.inside(key)))?;
                }
                map.end()
            }
        }
    }
}

impl<'a> From<Sides<Value<'a>>> for Veil<'a> {
    fn from(values: Sides<Value<'a>>) -> Self {
        Self::over(values.both(), false)
    }
}

//! The cells of a rule's row. Old and new sit in one cell as whole values, never as characters inside one.

use foldhash::HashSet;
use serde_json::Value;

use super::words;
use crate::matching::order;
use crate::report::{Change, Class, Column, Field, Rule, SENSITIVE, Shown, Table, Text, UNKNOWN};
use crate::sorting::Sort;

/// A cell shows this many of the items that stay, and counts the rest.
const MAX_KEPT: usize = 4;

/// Texts of this many words are compared word by word.
const WORD_DIFF: std::ops::Range<usize> = 5..1000;

/// A nested block is summed up in at most this many characters.
const MAX_SUMMARY: usize = 72;

#[derive(Clone, Debug, PartialEq)]
pub struct Chip {
    /// `Added`, `Removed` or `Unchanged`.
    pub change: Change,
    pub text: Text,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub chips: Vec<Chip>,
    /// Items that stay and are not shown.
    pub more: usize,
}

pub struct Row<'r> {
    pub cells: Vec<Cell>,
    /// The changed fields that no cell shows.
    pub others: Vec<&'r Field>,
}

impl Cell {
    fn new(items: Vec<(Change, String)>) -> Self {
        if let [(Change::Removed, old), (Change::Added, new)] = &items[..]
            && let Some(chips) = by_word(old, new)
        {
            return Self { chips, more: 0 };
        }
        let staying = items.iter().filter(|item| item.0 == Change::Unchanged).count();
        let more = if staying > MAX_KEPT + 1 && staying < items.len() { staying - MAX_KEPT } else { 0 };
        Self::keeping(items, staying - more)
    }

    fn keeping(items: Vec<(Change, String)>, mut room: usize) -> Self {
        let mut cell = Self::default();
        for (change, text) in items {
            if change == Change::Unchanged && room == 0 {
                cell.more += 1;
            } else {
                room -= usize::from(change == Change::Unchanged);
                cell.chips.push(Chip { change, text: Shown::part(text) });
            }
        }
        cell
    }

    /// What a changed field loses and gains. It is empty for a field that has `lines`.
    pub fn of_field(field: &Field) -> Self {
        let chips =
            |change, texts: &[Text]| texts.iter().map(|text| Chip { change, text: text.clone() }).collect::<Vec<_>>();
        if !field.removed.is_empty() || !field.added.is_empty() {
            let all = field.new.as_ref().and_then(|new| new.tree().as_array().map(Vec::len)).unwrap_or(0);
            let more = all.saturating_sub(field.added.len());
            return Self {
                chips: [chips(Change::Removed, &field.removed), chips(Change::Added, &field.added)].concat(),
                more,
            };
        }
        let sides = [(Change::Removed, &field.old), (Change::Added, &field.new)];
        let chips = sides
            .into_iter()
            .filter_map(|(change, side)| Some(Chip { change, text: words::value(&side.as_ref()?.tree()) }));
        let chips: Vec<_> = chips.collect();
        let by_word = if let [old, new] = &chips[..] { by_word(old.text.raw(), new.text.raw()) } else { None };
        Self { chips: by_word.unwrap_or(chips), more: 0 }
    }
}

/// Two long texts as the runs of words that they share and that differ. `None` where whole values read better.
pub fn by_word(old: &str, new: &str) -> Option<Vec<Chip>> {
    let [old, new] = [old, new].map(|text| text.split(' ').collect::<Vec<_>>());
    // Runs are joined by one space, which would hide a change in spacing.
    if [&old, &new].iter().any(|words| !WORD_DIFF.contains(&words.len()))
        || old.iter().filter(|w| !w.is_empty()).eq(new.iter().filter(|w| !w.is_empty()))
    {
        return None;
    }
    let run = |words: &[(Change, usize, &str)]| Chip {
        change: words[0].0,
        text: Shown::part(words.iter().map(|word| word.2).collect::<Vec<_>>().join(" ")),
    };
    let chips: Vec<_> = order::script(&old, &new).chunk_by(|a, b| a.0 == b.0).map(run).collect();
    chips.iter().any(|chip| !chip.change.is_real()).then_some(chips)
}

pub fn row<'r>(table: &Table, rule: &'r Rule) -> Row<'r> {
    let mut others: Vec<_> = rule.fields.iter().filter(|field| field.change == Class::Changed).collect();
    let is_renaming = |field: &&Field| {
        rule.was.is_some()
            && table.names.contains(&field.path)
            && field.old.as_ref().is_some_and(|old| old.json().len() > 2)
    };
    // The label shows a new name. A second name, such as a description beside it, still needs a line.
    if others.iter().copied().filter(is_renaming).count() == 1 {
        others.retain(|field| !is_renaming(field));
    }
    let changed = others.clone();
    let new = rule.new.as_ref().or(rule.old.as_ref()).map(Shown::tree).unwrap_or_default();
    let old = rule.old.as_ref().filter(|_| !changed.is_empty()).map(Shown::tree).unwrap_or_default();
    let cell = |column: &Column| {
        let after = items(&new, column);
        let depth = |field: &Field| column.paths.iter().find_map(|path| depth_below(&field.path, path));
        // A change deep inside a block is clearer on a line of its own.
        if changed.iter().all(|field| !matches!(depth(field), Some(0 | usize::MAX))) {
            // All of a rule that comes or goes is news, while one that stays is only context.
            let room = if matches!(rule.change, Change::Added | Change::Removed) || after.len() <= MAX_KEPT + 1 {
                after.len()
            } else {
                MAX_KEPT
            };
            return Cell::keeping(after.into_iter().map(|item| (Change::Unchanged, item)).collect(), room);
        }
        let before = items(&old, column);
        let (had, has): (HashSet<_>, HashSet<_>) = (before.iter().collect(), after.iter().collect());
        let class = |others: &HashSet<&String>, item: &String, change| {
            (if others.contains(item) { Change::Unchanged } else { change }, item.clone())
        };
        let mut all: Vec<_> =
            before.iter().map(|item| class(&has, item, Change::Removed)).filter(|item| item.0.is_real()).collect();
        all.extend(after.iter().map(|item| class(&had, item, Change::Added)));
        all.order_by(|item| item.0 == Change::Added);
        let is_whole = all.iter().any(|item| item.0.is_real())
            && all.iter().all(|item| item.1 != SENSITIVE && !item.1.ends_with('…'));
        // An item that another field of the column has too gets no chip, so its field still needs a line.
        let has_chips = |field: &Field| {
            field.removed.iter().all(|item| !has.contains(&item.raw().to_owned()))
                && field.added.iter().all(|item| !had.contains(&item.raw().to_owned()))
        };
        others.retain(|field| {
            !(is_whole && depth(field) == Some(0) && has_chips(field) && field.note.is_none() && field.lines.is_empty())
        });
        Cell::new(all)
    };
    let cells = table.columns.iter().map(cell).collect();
    Row { cells, others }
}

/// How many keys `field` goes beyond `column`, if it lies there.
fn depth_below(field: &Text, column: &Text) -> Option<usize> {
    let mut steps = field.raw().split('/').filter(|step| !words::is_index(step));
    let mut is_above = false;
    for wanted in column.raw().split('/') {
        match steps.next() {
            Some(step) if step != wanted => return None,
            step => is_above = step.is_none(),
        }
    }
    Some(if is_above { usize::MAX } else { steps.count() })
}

fn items(rule: &Value, column: &Column) -> Vec<String> {
    let mut items = Vec::new();
    for path in &column.paths {
        collect(rule, &path.raw().split('/').skip(1).collect::<Vec<_>>(), "", &mut items);
    }
    if let ([from, _], [low, high]) = (&column.paths[..], &items[..])
        && from.raw() == "/from_port"
        && low != high
    {
        // For ICMP these are a type and a code, which is not a range.
        let is_icmp = ["protocol", "ip_protocol"]
            .iter()
            .any(|key| rule[key].as_str().is_some_and(|p| p.contains("icmp") || matches!(p, "1" | "58")));
        return vec![format!("{low}{}{high}", if is_icmp { "/" } else { "-" })];
    }
    items.dedup();
    items
}

fn collect(value: &Value, steps: &[&str], key: &str, items: &mut Vec<String>) {
    match (value, steps) {
        (Value::Array(elements), _) => elements.iter().for_each(|element| collect(element, steps, key, items)),
        (Value::Object(members), [step, rest @ ..]) => {
            members.get(&words::unescape(step)).into_iter().for_each(|inner| collect(inner, rest, step, items))
        }
        (Value::Object(_), []) => {
            items.push(shorten(summarise(value).filter(|text| !text.is_empty()).unwrap_or_else(|| "{}".to_owned())))
        }
        (Value::Bool(true), []) => items.push(key.to_owned()),
        (Value::String(text), _) if text == SENSITIVE || text == UNKNOWN => items.push(text.clone()),
        (_, []) => items.extend(summarise(value)),
        _ => {}
    }
}

/// What is set in a value, without the punctuation. `None` if nothing is.
fn summarise(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Bool(false) => None,
        Value::String(text) => (!text.is_empty()).then(|| text.clone()),
        Value::Array(items) => {
            (!items.is_empty()).then(|| items.iter().filter_map(summarise).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let (port, kind) =
                (members.get("port"), ["type", "protocol", "protocolType"].iter().find_map(|key| members.get(*key)));
            if let (Some(kind), Some(port), 2) = (kind, port.or(members.get("ports")), members.len()) {
                return Some([kind, port].into_iter().filter_map(summarise).collect::<Vec<_>>().join("/"));
            }
            let part = |(key, member): (&String, &Value)| {
                Some(match summarise(member)? {
                    text if text.is_empty() || *member == Value::Bool(true) => key.clone(),
                    text => format!("{key}: {text}"),
                })
            };
            Some(members.iter().filter_map(part).collect::<Vec<_>>().join(" "))
        }
        other => Some(other.to_string()),
    }
}

fn shorten(text: String) -> String {
    text.char_indices().nth(MAX_SUMMARY).map_or_else(|| text.clone(), |(at, _)| format!("{}…", &text[..at]))
}

/// What is set in a rule that comes or goes, beyond its label and its cells.
pub fn rest(table: &Table, rule: &Rule) -> Option<Text> {
    let tree = rule
        .new
        .as_ref()
        .or(rule.old.as_ref())
        .filter(|_| matches!(rule.change, Change::Added | Change::Removed))?
        .tree();
    let columns: Vec<_> =
        table.columns.iter().flat_map(|column| &column.paths).map(|path| path.raw().trim_start_matches('/')).collect();
    let rest = leftover(&tree, &columns, rule.label.raw())?;
    let part = |(key, member): (&String, &Value)| {
        summarise(&Value::Object([(key.clone(), member.clone())].into_iter().collect()))
    };
    let parts: Vec<_> = rest.as_object()?.iter().filter_map(part).filter(|text| !text.is_empty()).collect();
    (!parts.is_empty()).then(|| Shown::part(parts.join("; ")))
}

fn leftover(value: &Value, shown: &[&str], label: &str) -> Option<Value> {
    match value {
        Value::Array(items) => Some(items.iter().filter_map(|item| leftover(item, shown, "")).collect()),
        Value::Object(members) => {
            let kept = members.iter().filter_map(|(key, member)| {
                let inside: Vec<_> =
                    shown.iter().filter_map(|path| path.strip_prefix(key.as_str())?.strip_prefix('/')).collect();
                // A cell shows a flag only when it is on and a block only in part. `*` and `0` are the usual defaults.
                let is_cut =
                    || {
                        member.as_array().into_iter().flatten().chain([member]).any(|item| {
                            item.is_object() && summarise(item).is_some_and(|text| text.len() > MAX_SUMMARY)
                        })
                    };
                let is_told = (shown.contains(&key.as_str()) && !is_cut())
                    || member == label
                    || member == 0
                    || (member == "*" && key.contains("ort"));
                let rest = if inside.is_empty() {
                    member.clone()
                } else {
                    leftover(member, &inside, "").filter(|rest| summarise(rest).is_some_and(|text| !text.is_empty()))?
                };
                (!is_told).then(|| (key.clone(), rest))
            });
            Some(Value::Object(kept.collect()))
        }
        other => Some(other.clone()).filter(|other| other != SENSITIVE && other != UNKNOWN),
    }
}

/// A field's value before and after, with what each side has alone picked out.
pub fn sides(field: &Field) -> [Vec<Chip>; 2] {
    let is_itemised = !field.removed.is_empty() || !field.added.is_empty();
    let texts = [&field.old, &field.new].map(|side| words::side(side.as_ref()));
    let by_word = by_word(texts[0].raw(), texts[1].raw()).filter(|_| !is_itemised && field.reason.is_none());
    let [old, new] = texts;
    [(Change::Removed, &field.old, &field.removed, old), (Change::Added, &field.new, &field.added, new)].map(
        |(change, side, own, text)| {
            let own: HashSet<_> = own.iter().map(Text::raw).collect();
            let item = |item: &Value| {
                let text = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
                Chip { change: if own.contains(&*text) { change } else { Change::Unchanged }, text: Shown::part(text) }
            };
            match (side.as_ref().map(Shown::tree), &by_word) {
                (_, Some(words)) => {
                    words.iter().filter(|word| word.change == change || !word.change.is_real()).cloned().collect()
                }
                (Some(Value::Array(items)), _) if is_itemised && !items.is_empty() => items.iter().map(item).collect(),
                (tree, _) => vec![Chip {
                    change: if tree.is_none() || is_itemised || field.reason.is_some() {
                        Change::Unchanged
                    } else {
                        change
                    },
                    text,
                }],
            }
        },
    )
}

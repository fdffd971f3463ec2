//! Decides which resources belong to one firewall.
//!
//! A standalone rule names its firewall by id or by name. While that is unknown, the configuration's references are
//! followed, and only a single candidate is accepted. Only the naming attributes are read, so the cost is linear.

use bumpalo::Bump;
use foldhash::{HashMap, HashMapExt, HashSet};

use crate::plan::{Action, Document, ResourceChange, Sides, Value, address, parse, peek};
use crate::profiles::{Catalog, Family, Form, Link, Profile};
use crate::sorting::Sort;

pub(crate) struct Cluster {
    pub family: &'static Family,
    /// The address of the firewall's own resource, or else the id or name that the members give.
    pub name: Option<String>,
    pub owner: Option<usize>,
    /// Indices into `resource_changes`, with the sides on which each belongs here.
    pub members: Vec<(usize, Sides<bool>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Owner(usize),
    Named(String),
    /// The firewall cannot be told. Rules that refer to the same things are kept together.
    Unknown(String),
}

pub(crate) fn profile_of(change: &ResourceChange, catalog: &Catalog) -> Option<&'static Profile> {
    let knowledge = catalog.get(&change.resource_type);
    if !knowledge.has_variants() {
        return knowledge.profile;
    }
    let written = [change.change.after, change.change.before].into_iter().find_map(|side| peek(side, &["type"])[0]);
    knowledge.profile_for(written.and_then(|raw| serde_json::from_str::<String>(raw.get()).ok()).as_deref())
}

/// The firewalls in the plan: all of them, or only those in which something happens.
pub(crate) fn clusters(plan: &Document, catalog: &Catalog, all: bool) -> Vec<Cluster> {
    let link = |(index, change): (usize, &ResourceChange)| Some((index, profile_of(change, catalog)?.link?));
    let mut linked: Vec<_> =
        plan.changes().iter().enumerate().filter(|(_, c)| c.is_managed()).filter_map(link).collect();
    let acts = |index: usize| all || plan.changes()[index].change.action() != Action::NoOp;
    let family = |link: &Link| std::ptr::from_ref(link.family);
    let active: HashSet<_> = linked.iter().filter(|(index, _)| acts(*index)).map(|(_, link)| family(link)).collect();
    linked.retain(|(_, link)| active.contains(&family(link)));

    let mut owners = Owners { plan, by_name: HashMap::new(), by_address: HashMap::new() };
    for &(index, link) in linked.iter().filter(|(_, link)| matches!(link.form, Form::Owner)) {
        owners.add(index, link);
    }
    let (mut clusters, mut places) = (Vec::<Cluster>::new(), HashMap::new());
    for &(index, link) in &linked {
        for (is_after, key) in [false, true].into_iter().zip(owners.keys(index, link).both()) {
            let Some(key) = key else { continue };
            let place = *places.entry((family(&link), key.clone())).or_insert_with(|| {
                let (name, owner) = match key {
                    Key::Owner(owner) => (Some(plan.changes()[owner].address.to_string()), Some(owner)),
                    Key::Named(name) => (Some(name), None),
                    Key::Unknown(_) => (None, None),
                };
                clusters.push(Cluster { family: link.family, name, owner, members: Vec::new() });
                clusters.len() - 1
            });
            match clusters[place].members.last_mut() {
                Some((last, sides)) if *last == index => sides.after = true,
                _ => clusters[place].members.push((index, Sides::new(!is_after, is_after))),
            }
        }
    }
    clusters.retain(|cluster| cluster.members.iter().any(|&(index, _)| acts(index)));
    clusters
}

struct Owners<'p, 'a> {
    plan: &'p Document<'a>,
    by_name: HashMap<(*const Family, String), usize>,
    /// By address, and by address without the last instance key. `None` where that is ambiguous.
    by_address: HashMap<String, Option<usize>>,
}

impl Owners<'_, '_> {
    fn add(&mut self, index: usize, link: Link) {
        let change = &self.plan.changes()[index];
        for name in names(change, link).both().into_iter().flatten() {
            // An old object may still have the name of its successor.
            let known = self.by_name.entry((link.family, name)).or_insert(index);
            if change.deposed.is_none() && change.change.action() != Action::Delete {
                *known = index;
            }
        }
        if change.deposed.is_none() && change.change.action() != Action::Delete {
            let mut steps = address::steps(&change.address);
            self.by_address.insert(change.address.to_string(), Some(index));
            if steps.last_mut().is_some_and(|last| !std::mem::take(&mut last.key).is_empty()) {
                self.by_address.entry(address::join(&steps)).and_modify(|only| *only = None).or_insert(Some(index));
            }
        }
    }

    fn keys(&self, index: usize, link: Link) -> Sides<Option<Key>> {
        let change = &self.plan.changes()[index];
        let exists = Sides::new(change.change.before, change.change.after).map(|side| side.is_some());
        if matches!(link.form, Form::Owner) || link.key.is_empty() {
            return Sides::new(Some(Key::Owner(index)), Some(Key::Owner(index)));
        }
        let named = |name: String| {
            self.by_name
                .get(&(std::ptr::from_ref(link.family), name.clone()))
                .map_or(Key::Named(name), |&o| Key::Owner(o))
        };
        let names = names(change, link);
        let before =
            exists.before.then(|| names.before.map_or_else(|| Key::Unknown(change.address.to_string()), named));
        let after = exists.after.then(|| names.after.map_or_else(|| self.referred(change, link), named));
        Sides { before, after }
    }

    fn referred(&self, change: &ResourceChange, link: Link) -> Key {
        let mut referents = self.plan.configuration.referents(&change.address, link.key.last().unwrap_or(&""));
        referents.order();
        referents.dedup();
        let mut owners: Vec<_> = referents.iter().filter_map(|address| *self.by_address.get(address)?).collect();
        owners.dedup();
        match owners[..] {
            [owner] => Key::Owner(owner),
            _ if referents.is_empty() => Key::Unknown(address::unkeyed(&address::steps(&change.address))),
            _ => Key::Unknown(referents.join(" ")),
        }
    }
}

/// The firewall's name on each side where it is known. Azure ignores case in names, and the other clouds' ids have none.
fn names(change: &ResourceChange, link: Link) -> Sides<Option<String>> {
    let bump = Bump::new();
    Sides::new(change.change.before, change.change.after).map(|side| {
        let parts: Vec<_> =
            peek(side, link.key).into_iter().map(|raw| parse(&bump, raw).ok().and_then(Value::scalar)).collect();
        let (last, scope) = parts.split_last()?;
        let last = last.filter(|name| !name.is_empty())?;
        // A network's self link has its project in it, and is the same as its bare name.
        let name = match last.split_once("projects/").map(|(_, path)| path.split('/').collect::<Vec<_>>()).as_deref() {
            Some([project, .., name]) => format!("{project}/{name}"),
            _ => scope.iter().flatten().copied().chain([last]).collect::<Vec<_>>().join("/"),
        };
        Some(name.to_ascii_lowercase())
    })
}

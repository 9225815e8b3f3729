//! The `key: value` lines of a command, a selector or a header.

use crate::fault::{Fault, Place};
use crate::yaml::{Entry, Node, Value};

/// Values by key. A key with no value counts as absent, and of a repeated key the last counts.
#[derive(Clone, Copy)]
pub(crate) struct Options<'n> {
    /// What they belong to, for messages.
    pub(crate) owner: &'n str,
    pub(crate) place: Place,
    entries: &'n [Entry],
    /// The key that a lone value stands for, with that value.
    shorthand: Option<(&'n str, &'n Node)>,
}

impl<'n> Options<'n> {
    /// No options, as for a command that is only a name.
    pub(crate) fn none(owner: &'n str, place: Place) -> Self {
        Self { owner, place, entries: &[], shorthand: None }
    }

    /// The options in `node`. If it is not a map, it is the value of the key `shorthand`.
    pub(crate) fn of(
        owner: &'n str,
        node: &'n Node,
        shorthand: Option<&'n str>,
    ) -> Result<Self, Fault> {
        let none = Self::none(owner, node.place);
        match (&node.value, shorthand) {
            (Value::Null, _) => Ok(none),
            (Value::Map(entries), _) => Ok(Self { entries, ..none }),
            (_, Some(key)) => Ok(Self { shorthand: Some((key, node)), ..none }),
            (_, None) => Err(node.is_not(&format!("the options of `{owner}`"))),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&'n Node> {
        match self.shorthand {
            Some((meant, node)) if meant == key => Some(node),
            _ => {
                let entry = self.entries.iter().rfind(|entry| entry.key == key)?;
                (!entry.value.is_null()).then_some(&entry.value)
            }
        }
    }

    pub(crate) fn required(&self, key: &str) -> Result<&'n Node, Fault> {
        self.get(key).ok_or_else(|| self.needs(&format!("`{key}`")))
    }

    pub(crate) fn needs(&self, what: &str) -> Fault {
        Fault::error(self.place, format!("`{}` needs {what}", self.owner))
    }

    pub(crate) fn text(&self, key: &str) -> Result<Option<&'n str>, Fault> {
        self.get(key).map(Node::text).transpose()
    }

    pub(crate) fn flag(&self, key: &str) -> Result<Option<bool>, Fault> {
        self.get(key).map(Node::flag).transpose()
    }

    /// Whether the flag `key` is given and true.
    pub(crate) fn is_set(&self, key: &str) -> Result<bool, Fault> {
        Ok(self.flag(key)? == Some(true))
    }

    pub(crate) fn integer(&self, key: &str) -> Result<Option<i64>, Fault> {
        self.get(key).map(Node::integer).transpose()
    }

    /// The texts under `key`, which may be one or a list.
    pub(crate) fn texts(&self, key: &str) -> Result<Vec<String>, Fault> {
        let items = self.get(key).map_or(&[][..], Node::one_or_more);
        items.iter().filter(|item| !item.is_null()).map(|item| Ok(item.text()?.into())).collect()
    }

    /// The entries of the map under `key`.
    pub(crate) fn entries(&self, key: &str) -> Result<&'n [Entry], Fault> {
        self.get(key).map_or(Ok(&[]), Node::entries)
    }

    /// The entries whose key is in none of the lists of `known` keys.
    fn unknown<'k>(&self, known: &'k [&[&str]]) -> impl Iterator<Item = &'n Entry> + use<'n, 'k> {
        let is_known = |key: &str| known.iter().any(|keys| keys.contains(&key));
        self.entries.iter().filter(move |entry| !is_known(&entry.key))
    }

    /// Refuses a key that is not `known`.
    pub(crate) fn allow_only(&self, known: &[&[&str]]) -> Result<(), Fault> {
        let Some(entry) = self.unknown(known).next() else { return Ok(()) };
        let message = format!("`{}` has no option `{}`", self.owner, entry.key);
        Err(Fault::error(entry.place, message).suggesting(&entry.key, known.concat()))
    }

    /// A warning for each key that is not `known`, where Maestro passes over such keys.
    pub(crate) fn ignored(&self, known: &[&[&str]]) -> Vec<Fault> {
        let warning = |entry: &Entry| {
            let message = format!("`{}` has no effect here, nor in Maestro", entry.key);
            Fault::warning(entry.place, message).suggesting(&entry.key, known.concat())
        };
        self.unknown(known).take(100).map(warning).collect()
    }
}

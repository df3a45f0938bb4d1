//! Conditions on which keys an object has, as a choice between closed objects.

use serde_json::Value;

use super::{
    outline::Member,
    scalars::{self, Narrowed},
};
use crate::schema::Check;

/// The lists of members that meet a check on which keys an object has.
pub fn variants(lists: Vec<Vec<Member>>, check: &Check) -> Narrowed<Vec<Vec<Member>>> {
    let mut all = Vec::new();
    for members in lists {
        let each_key = || {
            members
                .iter()
                .map(|it| vec![it.key.as_str().into()])
                .collect()
        };
        let required = members.iter().filter(|it| it.is_required).count() as u64;
        let (groups, exactly_one): (Vec<Vec<Box<str>>>, bool) = match check {
            Check::Keys {
                groups,
                exactly_one,
            } => (groups.to_vec(), *exactly_one),
            Check::HandedOver(handover) if !scalars::is_only_for_text(handover) => {
                let count = handover.argument(handover.keyword).and_then(Value::as_u64);
                match (handover.keyword, count) {
                    ("minProperties", Some(min)) if min <= required => (vec![Vec::new()], false),
                    ("maxProperties", Some(max)) if max >= members.len() as u64 => {
                        (vec![Vec::new()], false)
                    }
                    ("minProperties", Some(1)) => (each_key(), false),
                    ("maxProperties", Some(1)) => (each_key(), true),
                    (keyword, _) => return Err(keyword),
                }
            }
            _ => (vec![Vec::new()], false),
        };
        for group in &groups {
            let others = groups.iter().filter(|other| exactly_one && *other != group);
            all.extend(with_group(&members, group, others));
        }
    }
    Ok(all)
}

/// The members with all of one group required, and with none of the others whole.
fn with_group<'g>(
    members: &[Member],
    group: &[Box<str>],
    others: impl Iterator<Item = &'g Vec<Box<str>>>,
) -> Option<Vec<Member>> {
    let mut members = members.to_vec();
    for key in group {
        members.iter_mut().find(|it| it.key == **key)?.is_required = true;
    }
    for other in others {
        let is_required = |key: &str| members.iter().any(|it| it.key == key && it.is_required);
        let spare = other.iter().find(|key| !is_required(key))?;
        members.retain(|it| it.key != **spare);
    }
    Some(members)
}

//! A line of a group's member list.

use wayseal_verify::{Column, RowFormat, Style, Value, fields};

/// Whether a member can sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It has a key that is not revoked.
    Active,
    /// It has no such key, but an open invitation.
    Invited,
    /// All of its keys are revoked, the last of them from this epoch on.
    Revoked(u32),
}

impl Standing {
    /// `active`, `invited` or `revoked`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Invited => "invited",
            Self::Revoked(_) => "revoked",
        }
    }

    /// The epoch of [`Self::Revoked`].
    pub fn revoked_from(self) -> Option<u32> {
        if let Self::Revoked(epoch) = self { Some(epoch) } else { None }
    }
}

/// What a group's manager knows of one name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Membership {
    /// The name.
    pub member: String,
    /// Whether it can sign.
    pub standing: Standing,
    /// How many keys it has been given, revoked ones too.
    pub keys: u32,
}

fields! {
    Membership, |it| {
        member: Value::Text(&it.member),
        status: it.standing.name(),
        keys: u64::from(it.keys),
        revoked_from: it.standing.revoked_from().map(u64::from),
    }
}

impl Membership {
    /// How to write these as rows.
    pub fn format(style: Style) -> RowFormat {
        let widths = [("status", 7), ("keys", 4), ("revoked_from", 12), ("member", 0)];
        RowFormat::new(style, widths.map(|(name, width)| Column::new(name, width)))
    }
}

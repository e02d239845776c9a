//! What sums remember about one sender. It changes how long a verdict takes, and never what it is.

use wayseal_ec::PreparedKey;

use crate::trust::Serial;

/// The messages for which a sender that spoils sums stays out of them.
const PAUSE: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub(super) struct SumRecord {
    /// The key, and the authority's key that it was prepared under.
    key: Option<(PreparedKey, Option<Serial>)>,
    was_left_over: bool,
    pause: u8,
}

impl SumRecord {
    pub(super) const BLANK: Self = Self { key: None, was_left_over: false, pause: 0 };

    pub(super) fn key_under(&self, issuer: Option<Serial>) -> Option<PreparedKey> {
        self.key.filter(|&(_, under)| under == issuer).map(|(key, _)| key)
    }

    pub(super) fn keep_key(&mut self, key: PreparedKey, issuer: Option<Serial>) {
        self.key = Some((key, issuer));
    }

    /// Counts one message.
    pub(super) fn may_enter(&mut self) -> bool {
        self.pause = self.pause.saturating_sub(1);
        self.pause == 0
    }

    /// The neighbours of a bad signature are left over with it, but seldom twice in a row.
    pub(super) fn note(&mut self, is_left_over: bool) {
        if core::mem::replace(&mut self.was_left_over, is_left_over) && is_left_over {
            self.pause = PAUSE;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sender_that_spoils_two_sums_in_a_row_sits_out() {
        let mut record = SumRecord::BLANK;
        for is_left_over in [true, false, true] {
            record.note(is_left_over);
            assert!(record.may_enter());
        }
        record.note(true);
        assert_eq!((0..1000).position(|_| record.may_enter()), Some(254));
    }
}

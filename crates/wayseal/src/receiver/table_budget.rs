//! How large senders' tables can be, given the memory that the other stores leave unused.

use wayseal_ec::{TableEntry, TableSize};

/// Spare memory is lent in this many parts, because taking one back costs all the tables.
const PARTS: usize = 8;
const SMALLEST_TABLE_BYTES: usize = 2 << 10;

/// The number of tables, and the entries of each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TableLayout {
    pub(super) count: usize,
    pub(super) entries: usize,
}

/// The memory of one shard, in bytes.
#[derive(Clone, Copy)]
pub(super) struct TableBudget {
    /// What belongs to the tables in any case.
    pub(super) own: usize,
    /// What senders and their histories may grow to.
    pub(super) spare: usize,
    pub(super) largest_table: usize,
}

impl TableBudget {
    /// Gives each of `senders` a table if it can, when the other stores have `taken` that much.
    ///
    /// Many small tables beat a few large ones: an eighth of the size is only a third slower.
    pub(super) fn layout(self, senders: usize, taken: usize, entries_now: usize) -> TableLayout {
        let part = (self.spare / PARTS).max(1);
        let room = self.own.saturating_add(part * (PARTS - 1).saturating_sub(taken / part));
        let bytes = (room / senders.max(1)).max(SMALLEST_TABLE_BYTES).min(self.largest_table);
        let best = TableSize::at_most(bytes).map_or(0, TableSize::entries);
        // A number of senders that wavers must not keep changing the size.
        let entries = if best == 2 * entries_now { entries_now } else { best };
        let count = room.checked_div(entries * size_of::<TableEntry>()).unwrap_or(0);
        TableLayout { count, entries }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: TableBudget =
        TableBudget { own: 1 << 20, spare: 8 << 20, largest_table: 32 << 10 };

    fn count_and_kib(senders: usize, taken: usize, kib_now: usize) -> (usize, usize) {
        let TableLayout { count, entries } = BUDGET.layout(senders, taken, kib_now * 16);
        (count, entries / 16)
    }

    #[test]
    fn tables_shrink_so_that_every_sender_has_one() {
        assert_eq!(count_and_kib(0, 0, 0), (256, 32));
        assert_eq!(count_and_kib(256, 0, 32), (256, 32));
        assert_eq!(count_and_kib(257, 0, 32), (512, 16));
        assert_eq!(count_and_kib(1000, 3 << 20, 16), (1280, 4));
        assert_eq!(count_and_kib(5000, 8 << 20, 4), (512, 2));
    }

    #[test]
    fn they_grow_again_only_by_much() {
        assert_eq!(count_and_kib(256, 0, 16), (512, 16));
        assert_eq!(count_and_kib(256, 0, 8), (256, 32));
    }
}

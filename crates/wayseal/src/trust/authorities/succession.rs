//! One set of authorities taking over from another, under a receiver that keeps its senders.

use super::{Authorities, Origin};

impl Authorities<'_> {
    /// Takes in what `old` has learned from traffic, and goes on with its epochs and serials.
    pub(crate) fn succeed(&mut self, old: &Authorities) {
        // Those that were proven come first, and are proven again before the others can evict them.
        for is_kept in [true, false] {
            for slot in old.pool.handles() {
                if old.get(slot).origin == Origin::Learned && old.is_kept(slot) == is_kept {
                    let _ = self.add(&old.certificate(slot), Origin::Learned);
                }
            }
            self.settle();
        }
        // A judgement names its epoch, and a table the serial of its issuer. Were a number to come
        // back with another meaning, they would be taken for current.
        self.epoch = old.epoch;
        self.start_epoch();
        self.last_serial = old.last_serial;
        for slot in self.pool.handles() {
            let new = &self.pool[slot];
            let namesake = old.find(new.hash.id()).map(|slot| old.get(slot));
            let same = namesake.filter(|old| old.hash == new.hash && old.key == new.key);
            self.pool[slot].serial = same.map_or_else(|| self.next_serial(), |old| old.serial);
        }
    }
}

//! The stores that a receiver is made from.

use wayseal_ec::TableEntry;

use super::replay::{Accepted, History};
use super::senders::SenderEntry;
use super::tables::Table;
use crate::Time;
use crate::pool::Store;
use crate::trust::{Authority, CrlStore};

/// All of a receiver's stores.
#[non_exhaustive]
pub struct Storage<'s> {
    /// Each slot's share of the room bounds the length of an authority's certificate.
    pub authorities: Store<'s, Authority, u8>,
    /// Each slot's share bounds the length of a sender's certificate.
    pub senders: Store<'s, SenderEntry, u8>,
    /// Each slot's share is how many of a sender's messages are remembered.
    pub histories: Store<'s, History, Accepted>,
    /// Each slot's share sets the size of a table: see [`wayseal_ec::TableSize`].
    /// Tables only save time. There are none at first.
    pub sender_tables: Store<'s, Table, TableEntry>,
    /// The same for issuers, which makes new senders cheaper.
    pub issuer_tables: Store<'s, Table, TableEntry>,
    /// There is no room for revocation lists at first.
    pub crls: CrlStore<'s>,
    /// For each history that was let go, its newest generation time. Only a heap has them.
    pub(crate) horizons: Store<'s, Time, ()>,
}

impl<'s> Storage<'s> {
    /// Storage without tables.
    pub fn new(
        authorities: Store<'s, Authority, u8>,
        senders: Store<'s, SenderEntry, u8>,
        histories: Store<'s, History, Accepted>,
    ) -> Self {
        let no_tables = || Store::new(&mut [], &mut []);
        Self {
            authorities,
            senders,
            histories,
            sender_tables: no_tables(),
            issuer_tables: no_tables(),
            crls: CrlStore::new(&mut [], &mut []),
            horizons: Store::new(&mut [], &mut []),
        }
    }
}

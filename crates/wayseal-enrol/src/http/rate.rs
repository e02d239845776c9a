//! How many requests and connections one address may have.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// An address that has been quiet may make this long a share of requests at once.
const BURST: Duration = Duration::from_secs(1);
const MAX_ADDRESSES: usize = 65_536;
const CONNECTIONS_PER_ADDRESS: usize = 128;

/// One machine can have a whole IPv6 network.
fn machine_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(it) => Ipv6Addr::from_bits(it.to_bits() >> 64 << 64).into(),
        other => other,
    }
}

/// Keeps one address from holding every connection.
#[derive(Default)]
pub(super) struct Connections(Vec<Weak<IpAddr>>);

impl Connections {
    /// The connection counts until the result is dropped. Loopback has no limit, since a proxy or a
    /// whole fleet under test may be there.
    pub(super) fn admit(&mut self, address: IpAddr) -> Option<Arc<IpAddr>> {
        self.0.retain(|it| it.strong_count() > 0);
        let machine = Arc::new(machine_of(address));
        let open = self.0.iter().filter(|it| it.upgrade().as_ref() == Some(&machine)).count();
        (open < CONNECTIONS_PER_ADDRESS || address.to_canonical().is_loopback()).then(|| {
            self.0.push(Arc::downgrade(&machine));
            machine
        })
    }
}

pub(super) struct Limiter {
    interval: Duration,
    /// When each address will have paid for its requests so far.
    paid_until: HashMap<IpAddr, Instant>,
    cleaned: Option<Instant>,
}

impl Limiter {
    pub(super) fn new(per_second: NonZeroU32) -> Self {
        Self {
            interval: Duration::from_secs(1) / per_second.get(),
            paid_until: HashMap::new(),
            cleaned: None,
        }
    }

    pub(super) fn admits(&mut self, address: IpAddr, now: Instant) -> bool {
        if self.cleaned.is_none_or(|last| now > last + BURST) {
            self.paid_until.retain(|_, until| *until > now);
            self.cleaned = Some(now);
        }
        let address = machine_of(address);
        if self.paid_until.len() >= MAX_ADDRESSES && !self.paid_until.contains_key(&address) {
            return false;
        }
        let until = self.paid_until.entry(address).or_insert(now);
        let next = (*until).max(now) + self.interval;
        let is_admitted = next <= now + BURST;
        if is_admitted {
            *until = next;
        }
        is_admitted
    }
}

#[test]
fn each_address_has_its_own_share() {
    let mut limiter = Limiter::new(NonZeroU32::new(10).unwrap());
    let start = Instant::now();
    let mut admitted = |address: &str, millis| {
        let now = start + Duration::from_millis(millis);
        (0..30).filter(|_| limiter.admits(address.parse().unwrap(), now)).count()
    };
    assert_eq!([admitted("::1", 0), admitted("::2", 0), admitted("127.0.0.1", 0)], [10, 0, 10]);
    assert_eq!([admitted("::1", 500), admitted("::1", 60_000)], [5, 10]);
}

#[test]
fn no_other_machine_takes_every_connection() {
    let mut connections = Connections::default();
    let mut open = |address: &str| {
        Vec::from_iter((0..150).filter_map(|_| connections.admit(address.parse().unwrap())))
    };
    let held = ["2001:db8::1", "2001:db8::2", "192.0.2.1", "127.0.0.1"].map(&mut open);
    assert_eq!(held.map(|it| it.len()), [128, 0, 128, 150]);
    assert_eq!(open("192.0.2.1").len(), 128);
}

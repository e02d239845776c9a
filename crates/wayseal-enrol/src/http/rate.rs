//! How many requests one address may make.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

/// An address that has been quiet may make this long a share of requests at once.
const BURST: Duration = Duration::from_secs(1);
const MAX_ADDRESSES: usize = 65_536;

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
        // One machine can have a whole IPv6 network.
        let address = match address.to_canonical() {
            IpAddr::V6(it) => Ipv6Addr::from_bits(it.to_bits() >> 64 << 64).into(),
            other => other,
        };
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

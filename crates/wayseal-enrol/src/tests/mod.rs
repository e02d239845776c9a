//! Both protocols without a network, so that messages can be forged and clocks moved.

mod both;
mod etsi;
mod limits;
mod lists;
mod recorded;
mod samples;
mod scms;

use std::cell::Cell;

use rand_chacha::ChaCha20Rng;
use wayseal::Time;
use wayseal::ec::rand_core::SeedableRng;
use wayseal::wire::Certificate;
use wayseal_pki::{Held, Kind, Order, Pki, Profile, Role, Settings, Terms, Wallet};

use crate::{Client, Fetched, Reply, Request, Result, Server, Transport};

const URL: &str = "http://pki.example";
const PROFILES: [Profile; 2] = [Profile::Us, Profile::Eu];

/// Another each time.
fn rng() -> ChaCha20Rng {
    thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });
    ChaCha20Rng::seed_from_u64(SEED.replace(SEED.get() + 1))
}

struct World {
    folder: tempfile::TempDir,
    server: Server,
    now: Cell<Time>,
}

/// Sees each exchange, and may change its reply.
struct Line<'a>(&'a World, &'a mut dyn FnMut(&str, &Request, &mut Reply));

impl Transport for Line<'_> {
    fn exchange(&mut self, what: &str, request: &Request) -> Result<Reply> {
        let request = Request { target: request.target.replace(URL, ""), ..request.clone() };
        let mut reply = self.0.answer(&request);
        self.1(what, &request, &mut reply);
        Ok(reply)
    }
}

impl World {
    fn new(profile: Profile) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let now = Time::from_time32(725_000_000);
        let path = folder.path().join(Pki::FILE);
        let pki =
            Pki::create(Some(&path), false, &Settings::new(profile, now), &mut rng()).unwrap();
        Self { folder, server: Server::new(pki, URL).unwrap(), now: now.into() }
    }

    fn pki(&self) -> &Pki {
        self.server.pki()
    }

    fn authority(&self, role: Role) -> Held {
        self.pki().authority(role).unwrap()
    }

    fn stranger(&self) -> Wallet {
        Wallet::for_device(None, false, None, &mut rng()).unwrap()
    }

    fn register(&self, name: &str, kind: Kind, limits: &Terms) -> Wallet {
        let wallet = self.stranger();
        self.pki().register(name, &wallet.device().unwrap().0, kind, limits, &mut rng()).unwrap();
        wallet
    }

    fn car(&self, name: &str) -> Wallet {
        self.register(name, Kind::Pseudonym, &Terms::default())
    }

    /// Few tickets keep the tests quick.
    fn order(&self) -> Order {
        let mut order = Order::new(Kind::Pseudonym, self.now.get(), 1);
        order.terms.count = (self.pki().profile() != Profile::Us).then_some(2);
        order
    }

    fn enrolled(&self, name: &str) -> Wallet {
        let mut wallet = self.car(name);
        self.fetch(&mut wallet, &self.order()).unwrap();
        wallet
    }

    fn answer(&self, request: &Request) -> Reply {
        self.server.answer(request, self.now.get(), &mut rng())
    }

    /// Answers a request that must leave the store as it is.
    #[track_caller]
    fn refuse(&self, request: &Request) -> Reply {
        let store = || std::fs::read(self.folder.path().join(Pki::FILE)).unwrap();
        let before = store();
        let reply = self.answer(request);
        assert!(reply.complaint.is_some() && reply.status != 500, "{reply:?}");
        assert!(store() == before, "{:?}", reply.complaint);
        reply
    }

    fn fetch(&self, wallet: &mut Wallet, order: &Order) -> Result<Fetched> {
        self.fetch_over(wallet, order, |_, _, _| {})
    }

    fn fetch_over(
        &self,
        wallet: &mut Wallet,
        order: &Order,
        mut tap: impl FnMut(&str, &Request, &mut Reply),
    ) -> Result<Fetched> {
        let root = self.authority(Role::Root).certificate;
        let clock = || self.now.get();
        Client::new(Certificate::parse(&root).unwrap(), URL, &clock).fetch(
            wallet,
            order,
            &mut Line(self, &mut tap),
            &mut rng(),
        )
    }

    fn issued(&self, name: &str) -> u32 {
        self.pki().vehicle(name).unwrap().certificates
    }
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, says: &str) {
    let error = result.err().expect("it succeeded").to_string();
    assert!(error.contains(says), "{error}");
}

//! The requests of both enrolment protocols. An input is spliced into an honest request before that
//! is encrypted, so that it reaches the parsers of every layer.
#![no_main]

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use wayseal::Time;
use wayseal::encryption::{self, RecipientKey};
use wayseal::wire::{Certificate, Content, Spdu};
use wayseal_enrol::{Client, Error, Inspector, Reply, Request, Server, Shown, Transport};
use wayseal_pki::{Kind, Order, Pki, Profile, Role, Settings, Terms, Wallet, archive, key_files};

const RECIPIENTS: [Role; 3] = [Role::Enrolment, Role::Registration, Role::Issuer];

fn now() -> Time {
    Time::from_time32(725_000_000)
}

fn rng(seed: u64) -> ChaCha20Rng {
    ChaCha20Rng::seed_from_u64(seed)
}

/// A server, and what one device has sent it: each request, its plaintext, and whom that was for.
struct Recorded {
    server: Server,
    requests: Vec<(Request, Vec<u8>, Option<RecipientKey>)>,
}

impl Transport for Recorded {
    fn exchange(&mut self, _: &str, request: &Request) -> Result<Reply, Error> {
        if let Some(message) = request.message() {
            let open = |role| {
                let Content::Encrypted(encrypted) = Spdu::parse(&message).ok()?.content else {
                    return None;
                };
                let held = self.server.pki().authority(role).ok()?;
                let certificate = Certificate::parse(&held.certificate).ok()?;
                let room = &mut [0; 2048];
                let plain = encryption::decrypt(
                    &encrypted,
                    &held.decryption_key?,
                    Some(&certificate),
                    room,
                );
                Some((plain.ok()?.to_vec(), RecipientKey::of_certificate(&certificate).ok()))
            };
            let (plain, recipient) =
                RECIPIENTS.into_iter().find_map(open).unwrap_or((message, None));
            self.requests.push((request.clone(), plain, recipient));
        }
        Ok(self.server.answer(request, now(), &mut rng(10 + self.requests.len() as u64)))
    }
}

fn record(profile: Profile) -> Recorded {
    let rng = &mut rng(0);
    let pki = Pki::create(None, false, &Settings::new(profile, now()), rng).unwrap();
    let mut wallet = Wallet::for_device(None, false, None, rng).unwrap();
    pki.register("car", &wallet.device().unwrap().0, Kind::Pseudonym, &Terms::default(), rng)
        .unwrap();
    let root = pki.authority(Role::Root).unwrap().certificate;
    let mut recorded = Recorded { server: Server::new(pki, "").unwrap(), requests: Vec::new() };
    let mut order = Order::new(Kind::Pseudonym, now(), 1);
    order.terms.count = (profile != Profile::Us).then_some(2);
    order.terms.region = wayseal::issue::Area::countries(&[840]);
    let client = Client::new(Certificate::parse(&root).unwrap(), "", &now);
    client.fetch(&mut wallet, &order, &mut recorded, rng).unwrap();
    recorded
}

thread_local!(static BOTH: [Recorded; 2] = [Profile::Us, Profile::Eu].map(record));

fn describe(bytes: &[u8]) {
    let shown = Shown { certificate: &|it| it.id().to_string().into(), region: &|_| 0.into() };
    std::hint::black_box(
        Spdu::parse(bytes).map(|spdu| Inspector::default().describe(&spdu, &shown)).ok(),
    );
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    describe(bytes);
    std::hint::black_box((
        archive::read(bytes).ok(),
        key_files::public_key(bytes).ok(),
        key_files::secret_key(bytes).ok(),
    ));
    let [choice, high, low, ref patch @ ..] = *bytes else { return };
    BOTH.with(|both| {
        let Recorded { server, requests } = &both[usize::from(choice & 1)];
        let (request, plain, recipient) = &requests[usize::from(choice >> 1) % requests.len()];
        let start = usize::from(u16::from_be_bytes([high, low])) % plain.len();
        let plain =
            [&plain[..start], patch, plain.get(start + patch.len()..).unwrap_or_default()].concat();
        describe(&plain);
        let room = &mut vec![0; plain.len() + 256];
        let message = recipient.map_or(&plain[..], |it| {
            encryption::encrypt(&[it], &plain, &mut rng(1), room).unwrap()
        });
        let reply = server.answer(&request.with_message(message), now(), &mut rng(2));
        // The honest request has been answered, and the fuzzer cannot sign another.
        assert!(reply.status != 500 && reply.complaint.is_some(), "{reply:?}");
    });
});

//! Wayseal's contenders. Messages go through the whole receiver: parsing, hashing, chain and replay.

use wayseal::ec::ecqv::{self, Response};
use wayseal::ec::{Backend, EncodedPoint};
use wayseal::{Capacity, Message, Receiver, Time, Verdict};
use wayseal_testkit::NOW;

use crate::Contender;
use crate::inputs::{Signed, Traffic, digest_of, rng};

/// With room for fewer senders than the cold traffic has, each is new again when it comes round.
const SENDERS: usize = 4096;
/// Time stands still, so no history ends, and a receiver that is short of them refuses messages.
const HISTORIES: usize = 1 << 20;

struct Load<'a> {
    spdus: &'a [Vec<u8>],
    per_call: usize,
    calls: usize,
    verdict: Verdict,
}

fn receiving<'a>(
    name: String,
    backend: Backend,
    traffic: &Traffic,
    load: Load<'a>,
) -> Contender<'a> {
    let mut capacity = Capacity::default();
    capacity.senders = SENDERS;
    capacity.histories = HISTORIES;
    let mut receiver = Receiver::new(capacity).unwrap();
    receiver.set_backend(backend);
    receiver.add_anchor(&traffic.pki.root.bytes).unwrap();
    receiver.add_certificate(&traffic.pki.ca.bytes).unwrap();
    // Each lap is on a new channel, so that it is no replay.
    let mut messages = (0..).flat_map(move |lap| {
        load.spdus.iter().map(move |spdu| {
            let mut message = Message::new(spdu, Some(Time::from_time64(NOW)));
            message.channel = lap;
            message
        })
    });
    let mut run = move || {
        for _ in 0..load.calls {
            let call: Vec<_> = messages.by_ref().take(load.per_call).collect();
            receiver.verify_many(&call, |report| assert_eq!(report.verdict(), load.verdict));
        }
    };
    let operations = load.per_call * load.calls;
    (0..1500 / operations + 1).for_each(|_| run());
    Contender::new(name, operations, run)
}

pub fn on<'a>(backend: Backend, signed: &'a [Signed], traffic: &'a Traffic) -> Vec<Contender<'a>> {
    let name = |work: &str| format!("{}: {work}", backend.name());
    let load = |spdus, per_call, calls| Load { spdus, per_call, calls, verdict: Verdict::Valid };
    let loads = [
        ("warm", load(&traffic.warm, 64, 128)),
        ("warm, 4000 a call", load(&traffic.warm, 4000, 2)),
        ("one a call, warm", load(&traffic.warm, 1, 200)),
        ("cold, x-only", load(&traffic.x_only, 64, 8)),
        ("cold, whole R, 20 a call", load(&traffic.whole, 20, 16)),
        ("cold, whole R, 64 a call", load(&traffic.whole, 64, 8)),
        ("cold, whole R, 256 a call", load(&traffic.whole, 256, 4)),
        ("cold, whole R, 1280 a call", load(&traffic.whole, 1280, 1)),
        ("all bad", Load { verdict: Verdict::BadSignature, ..load(&traffic.bad, 64, 8) }),
    ];
    let validating = [20, 1000].map(|count| {
        let mut rng = rng();
        let signed = &signed[..count.max(200)];
        Contender::new(name(&format!("validate {count}")), signed.len(), move || {
            for batch in signed.chunks(count) {
                let (responses, mut expected): (Vec<_>, _) =
                    (batch.iter().map(response).collect(), batch.iter());
                ecqv::validate_batch(backend, &batch[0].issuer, &responses, &mut rng, |key| {
                    assert_eq!(key.expose_bytes(), expected.next().unwrap().secret.expose_bytes());
                })
                .unwrap();
            }
        })
    });
    loads
        .into_iter()
        .map(|(work, load)| receiving(name(work), backend, traffic, load))
        .chain(validating)
        .collect()
}

fn response(signed: &Signed) -> Response<'_> {
    Response {
        request_secret: &signed.request_secret,
        reconstruction: EncodedPoint::from_sec1(signed.reconstruction()).unwrap(),
        hash: Signed::hash_of(&signed.certificate),
        contribution: &signed.contribution,
    }
}

pub fn one_a_call<'a>(signed: &'a [Signed], traffic: &'a Traffic) -> Vec<Contender<'a>> {
    let some = &signed[..128];
    let mut rng = rng();
    let brainpool =
        Load { spdus: &traffic.brainpool, per_call: 64, calls: 2, verdict: Verdict::Valid };
    vec![
        Contender::new("one a call: verify", some.len(), move || {
            some.iter().for_each(|it| {
                assert!(it.key.verify_vartime(&digest_of(&it.message), it.signature.x_only()))
            });
        }),
        // Checking a signature costs more than making one, so the peers check ours as their input.
        Contender::new("one a call: sign", some.len(), move || {
            some.iter().for_each(|it| {
                assert_ne!(it.secret.sign(&digest_of(&it.message), &mut rng), it.signature)
            });
        }),
        Contender::new("one a call: validate", some.len(), move || {
            some.iter().for_each(|it| assert!(ecqv::validate(&it.issuer, &response(it)).is_some()));
        }),
        receiving("brainpoolP256r1: warm".into(), Backend::detect(), traffic, brainpool),
    ]
}

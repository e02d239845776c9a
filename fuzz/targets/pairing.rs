//! The pairing schemes' files and messages. Nothing that the fuzzer makes may be accepted.
#![no_main]

use std::cell::RefCell;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use wayseal_pairing::group::Manager;
use wayseal_pairing::plate::{Authority, VehicleKey};
use wayseal_pairing::ring::{
    Incoming, Lea, Receiver, RoadsideMemory, Settings, Trc, VehicleMemory,
};
use wayseal_pairing::{
    Bls12381, Bn254, Curve, Decode, Encode, EpochLength, ReplayCache, bls, can, file,
};

struct Parties<C: Curve> {
    plate: VehicleKey<C>,
    ring: Receiver<C>,
    frames: bls::PublicKey<C>,
    rng: ChaCha20Rng,
}

impl<C: Curve> Parties<C> {
    fn new() -> Self {
        let mut rng = ChaCha20Rng::seed_from_u64(1);
        let plate = Authority::generate(EpochLength::WEEK, &mut rng)
            .issue(&"DE:A-1".parse().unwrap(), 0, 1)
            .unwrap();
        let offer =
            Trc::generate(&mut rng).offer(&"ring".parse().unwrap(), EpochLength::DAY, &mut rng);
        let ring = Receiver::new(Lea::join(&offer, &mut rng).unwrap().1, Settings::default());
        Self { plate, ring, frames: bls::SecretKey::generate(&mut rng).public_key(), rng }
    }

    fn hear(&mut self, bytes: &[u8]) {
        assert!(self.plate.receive(bytes, 0, &mut ReplayCache::new(1)).is_err());
        assert!(self.plate.answer(bytes, 0, &mut self.rng).is_err());
        assert!(
            self.ring.verify(&[Incoming { bytes, now: None, channel: 0 }], &mut self.rng)[0]
                .result
                .is_err()
        );
        let frame = can::Received {
            stream: can::Stream { bus: "", id: 0 },
            key: &self.frames,
            payload_len: 12,
            data: bytes,
        };
        assert!(frame.verify(&mut 0).is_err());
        is_canonical::<C::G1>(bytes);
        is_canonical::<C::G2>(bytes);
        is_canonical::<Manager<C>>(bytes);
    }
}

fn is_canonical<T: Encode + Decode>(bytes: &[u8]) {
    assert!(T::from_bytes(bytes).ok().is_none_or(|value| value.to_bytes() == bytes));
}

thread_local! {
    static PARTIES: RefCell<(Parties<Bls12381>, Parties<Bn254>)> = RefCell::new((Parties::new(), Parties::new()));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::hint::black_box((file::describe(bytes).is_ok(), ReplayCache::from_bytes(bytes).is_ok()));
    is_canonical::<VehicleMemory>(bytes);
    is_canonical::<RoadsideMemory>(bytes);
    PARTIES.with_borrow_mut(|(first, second)| {
        first.hear(bytes);
        second.hear(bytes);
    });
});

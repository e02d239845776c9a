//! The scheme against outsiders and broken security modules, which need the private signing steps.

use alloc::vec;
use alloc::vec::Vec;

use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;

use super::signer::{Credential, Signer};
use super::*;
use crate::curve::{Element, Point, Scalar};
use crate::encoding::Counted;
use crate::secret::Nonces;
use crate::{Bls12381, Bn254, Decode, Encode, EpochLength, Error, Result};

const SECOND: u64 = 1_000_000;
const NOW: u64 = 1_780_315_200 * SECOND;
const EPOCH: u32 = 20_605;
const BAD: Result = Err(Error::BadSignature);

struct World<C: Curve> {
    trc: Trc<C>,
    lea: Lea<C>,
    parameters: Parameters<C>,
    /// Three pseudonyms, in the ring's order.
    keys: VehicleKeys<C>,
    ring: Vec<Pid>,
    profile: Profile,
    rng: ChaCha20Rng,
}

/// Runs each test in both profiles, on both curves.
macro_rules! everywhere {
    ($($test:ident),* $(,)?) => {$(
        #[test]
        fn $test() {
            for profile in [Profile::A, Profile::H] {
                World::<Bls12381>::new(profile).$test();
                World::<Bn254>::new(profile).$test();
            }
        }
    )*};
}

// After the macro, which it uses.
mod lists;

everywhere!(
    every_index_signs_and_is_traced,
    the_largest_ring_works,
    one_authority_cannot_trace,
    batches_find_the_bad,
    outsiders_cannot_sign,
    epochs_times_and_replays,
    a_revoked_member_spoils_the_ring,
    only_a_current_list_vouches_for_a_ring,
    rings_must_be_sorted_and_whole,
    rogue_keys_and_shares_are_refused,
    a_broken_module_frames_nobody,
);

impl<C: Curve> World<C> {
    fn new(profile: Profile) -> Self {
        let mut rng = ChaCha20Rng::seed_from_u64(7);
        let trc = Trc::generate(&mut rng);
        let offer = trc.offer(&"test".parse().unwrap(), EpochLength::DAY, &mut rng);
        let (lea, parameters) = Lea::join(&offer, &mut rng).unwrap();
        let mut keys = trc.issue(&parameters, EPOCH..EPOCH + 1, 3, &mut rng).unwrap();
        keys.credentials.0.sort_by_key(|it| it.pseudonym);
        let ring = keys.pseudonyms().map(|it| it.pid).collect();
        Self { trc, lea, parameters, keys, ring, profile, rng }
    }

    fn member(&self, index: usize) -> Pseudonym {
        self.keys.credentials.0[index].pseudonym
    }

    fn sign(&mut self, index: usize, time: u64, payload: &[u8]) -> Vec<u8> {
        let own = self.member(index);
        self.keys
            .sign(own, &Draft::new(self.profile, own, time, &self.ring, payload), &mut self.rng)
            .unwrap()
    }

    /// A message from the first member's module, which makes the signature as it likes.
    fn forge(
        &mut self,
        payload: &[u8],
        signature: impl FnOnce(Signer<C>, &mut Nonces) -> Vec<u8>,
    ) -> Vec<u8> {
        let draft = Draft::new(self.profile, self.member(0), NOW, &self.ring, payload);
        let signer = Signer::new(&self.parameters, &self.keys.credentials.0[0], &draft).unwrap();
        draft.with_signature(&signature(signer, &mut Nonces::new::<C>("test", "", &mut self.rng)))
    }

    fn receiver(&self) -> Receiver<C> {
        let settings =
            Settings { accepts_profile_h: true, cached_members: 4, ..Settings::default() };
        let mut receiver = Receiver::new(self.parameters.clone(), settings);
        receiver.set_revocations(RevocationList::unchecked()).unwrap();
        receiver
    }

    /// In a batch and one by one, which must agree.
    fn verify_with(&mut self, receiver: &mut Receiver<C>, messages: &[&[u8]]) -> Vec<Result> {
        let on = |channel| {
            messages.iter().map(move |&bytes| Incoming { bytes, now: Some(NOW), channel })
        };
        let together = receiver.verify(&on(0).collect::<Vec<_>>(), &mut self.rng);
        assert_eq!(
            on(1).flat_map(|it| receiver.verify(&[it], &mut self.rng)).collect::<Vec<_>>(),
            together
        );
        together.iter().map(|report| report.result).collect()
    }

    fn verify(&mut self, messages: &[&[u8]]) -> Vec<Result> {
        self.verify_with(&mut self.receiver(), messages)
    }

    fn trace(&mut self, message: &[u8]) -> Result<Pseudonym> {
        let share = Share::from_bytes(
            &self.lea.share(&self.parameters, message, &mut self.rng)?.to_bytes(),
        )?;
        self.trc.trace(&self.parameters, message, &share, &mut self.rng)
    }

    /// Where the signature starts, and where its W does.
    fn offsets(&self) -> [usize; 2] {
        let start = 14 + 16 * self.ring.len();
        [start, start + C::G1::LEN + if self.profile == Profile::A { C::G1::LEN } else { 16 }]
    }

    fn every_index_signs_and_is_traced(&mut self) {
        for index in 0..3 {
            let message = self.sign(index, NOW, b"hello");
            let sizes = if C::G1::LEN == 48 {
                [144 + 48 * 3, 112 + 48 * 3]
            } else {
                [96 + 48 * 3, 80 + 32 * 3]
            };
            assert_eq!(
                message.len() - self.offsets()[0] - 5,
                sizes[usize::from(self.profile == Profile::H)]
            );
            assert_eq!(
                (self.verify(&[&message])[0], self.trace(&message)),
                (Ok(()), Ok(self.member(index)))
            );
            if self.profile == Profile::A {
                let lea = self.lea.share(&self.parameters, &message, &mut self.rng).unwrap();
                let trc = self.trc.share(&self.parameters, &message, &mut self.rng).unwrap();
                assert_eq!(self.parameters.combine(&message, &lea, &trc), Ok(self.member(index)));
            }
        }
        let message = self.sign(0, NOW, b"");
        let mut receiver = Receiver::new(self.parameters.clone(), Settings::default());
        receiver.set_revocations(RevocationList::unchecked()).unwrap();
        let by_default = self.verify_with(&mut receiver, &[&message]);
        assert_eq!(
            by_default[0].err(),
            (self.profile == Profile::H).then_some(Error::Profile(Profile::H))
        );
    }

    fn the_largest_ring_works(&mut self) {
        self.ring.extend((0..13).map(|i| [i; 16]));
        self.ring.sort_unstable();
        let message = self.sign(1, NOW, b"");
        assert_eq!(self.trace(&message), Ok(self.member(1)));
        self.ring.push([0xff; 16]);
        let draft = Draft::new(self.profile, self.member(1), NOW, &self.ring, b"");
        assert_eq!(
            self.keys.sign(self.member(1), &draft, &mut self.rng).err(),
            Some(Error::Malformed("a ring has 2 to 16 members"))
        );
    }

    fn one_authority_cannot_trace(&mut self) {
        let message = self.sign(1, NOW, b"");
        let signature = &mut &message[self.offsets()[0]..];
        let context = message::Message::parse(&self.parameters, &message).unwrap().context;
        // Each tries the opening with the secrets that it has. The last has both authorities'.
        let lea = *self.lea.tracing;
        let trc = *self.trc.tracing;
        let master = *self.trc.master;
        let named: Vec<_> = if self.profile == Profile::A {
            let tag = accountable::Tag::<C>::decode(signature).unwrap();
            [lea, trc, master, trc + master, lea + trc]
                .map(|t| (0..3).find(|&i| self.member(i).point::<C>() == tag.c2 - tag.c1 * t))
                .into()
        } else {
            let tag = hsm::Tag::<C>::decode(signature).unwrap();
            let attempts =
                [(lea, 1.into()), (trc, master), (master, master), (lea, lea), (lea, master)];
            let gives_tag = |t, s, i| {
                hsm::tau::<C>(
                    &hsm::unlock::<C>(&context, tag.c1, tag.c1 * t),
                    &(self.member(i).point::<C>() * s),
                ) == tag.tau
            };
            attempts.map(|(t, s)| (0..3).find(|&i| gives_tag(t, s, i))).into()
        };
        assert_eq!(named, [None, None, None, None, Some(1)]);
        let impostor = Lea { tracing: self.trc.tracing.clone() };
        assert_eq!(
            impostor.share(&self.parameters, &message, &mut self.rng).err(),
            Some(Error::BadProof("this authority's part in the parameters"))
        );
    }

    fn batches_find_the_bad(&mut self) {
        let good: Vec<_> = (0..6).map(|i| self.sign(i % 3, NOW, &[i as u8])).collect();
        let mut all: Vec<_> = good.iter().map(Vec::as_slice).collect();
        assert_eq!(self.verify(&all), [Ok(()); 6]);

        // Keys that are off by D and by -D. In profile A the proofs still hold.
        let [plus, minus] = [C::G1::generator(), -C::G1::generator()].map(|shift| {
            let key = *self.keys.credentials.0[0].key + shift;
            let mut message = self.forge(&shift.to_bytes(), |signer, nonces| {
                accountable::sign(&Signer { key: &key, ..signer }, nonces)
            });
            if self.profile == Profile::H {
                let at = self.offsets()[1];
                message = self.sign(0, NOW, &shift.to_bytes());
                let w = C::G1::decode(&mut &message[at..]).unwrap() + shift;
                message[at..][..C::G1::LEN].copy_from_slice(&w.to_bytes());
            }
            message
        });
        let mut changed = good[3].clone();
        *changed.last_mut().unwrap() ^= 1;
        all[1] = &plus;
        all[4] = &minus;
        assert_eq!(self.verify(&all), [Ok(()), BAD, Ok(()), Ok(()), BAD, Ok(())]);
        assert_eq!(
            self.verify(&[&changed, b"A", &good[3]]),
            [BAD, Err(Error::Malformed("it is cut short")), Ok(())]
        );
        assert_eq!(self.trace(&plus), Err(Error::BadSignature));
    }

    fn outsiders_cannot_sign(&mut self) {
        // x·P has the key x·PK1, and a multiple of a pseudonym has that multiple of its key.
        let x = Scalar::random(&mut self.rng);
        let foreign = Trc::<C>::generate(&mut self.rng).key_of(self.member(0));
        let own = self.keys.credentials.0[0].clone();
        let profile = self.profile;
        for (point, key) in [
            (C::G1::generator() * x, self.parameters.trc.master_g1 * x),
            (own.pseudonym.point::<C>() * x, *own.key * x),
            (own.pseudonym.point::<C>(), *foreign.key),
        ] {
            let message = self.forge(b"", |mut signer, nonces| {
                signer.members[0].0 = point;
                let signer = Signer { point: point.into(), key: &key, ..signer };
                if profile == Profile::A {
                    accountable::sign(&signer, nonces)
                } else {
                    hsm::sign(&signer, nonces)
                }
            });
            assert_eq!(self.verify(&[&message]), [BAD]);
        }
    }

    fn epochs_times_and_replays(&mut self) {
        let [fresh, again, stale, early] = [0, 0, -31, 31]
            .map(|offset: i64| self.sign(0, NOW.wrapping_add_signed(offset * SECOND as i64), b""));
        let age = 31 * SECOND;
        let ahead = 31 * SECOND;
        let expected = [
            Ok(()),
            Err(Error::Replay),
            Err(Error::Replay),
            Err(Error::Stale { age }),
            Err(Error::Future { ahead }),
        ];
        assert_eq!(self.verify(&[&fresh, &fresh, &again, &stale, &early]), expected);
        assert_eq!(self.trace(&stale), Ok(self.member(0)));

        self.keys.credentials.0[0] =
            self.trc.key_of(Pseudonym { epoch: EPOCH - 1, pid: self.ring[0] });
        let mut old = self.sign(0, NOW, b"");
        assert_eq!(
            self.verify(&[&old]),
            [Err(Error::OutsideEpoch { found: EPOCH - 1, current: EPOCH })]
        );
        old[1..5].copy_from_slice(&EPOCH.to_be_bytes());
        assert_eq!(self.verify(&[&old]), [BAD]);
    }

    fn revoking(&self, number: u64, pids: &[Pid]) -> RevocationList {
        self.trc
            .revoke(&self.parameters, number, NOW, pids.into())
            .verify(&self.parameters)
            .unwrap()
    }

    fn a_revoked_member_spoils_the_ring(&mut self) {
        let message = self.sign(0, NOW, b"");
        let receiver = &mut self.receiver();
        receiver.set_revocations(self.revoking(2, &[[0xff; 16], self.ring[2], [0; 16]])).unwrap();
        assert_eq!(
            receiver.set_revocations(self.revoking(1, &[])),
            Err(Error::OlderList { found: 1, current: 2 })
        );
        assert!(matches!(self.verify_with(receiver, &[&message])[0], Err(Error::Revoked(_))));
        assert_eq!(self.trace(&message), Ok(self.member(0)));

        let mut list = self.trc.revoke(&self.parameters, 3, NOW, self.ring.clone());
        list.content.pids.0.pop();
        assert_eq!(
            list.verify(&self.parameters).err(),
            Some(Error::BadProof("the revocation list"))
        );
        assert!(
            Trc::generate(&mut self.rng)
                .revoke(&self.parameters, 3, NOW, vec![])
                .verify(&self.parameters)
                .is_err()
        );
    }

    fn only_a_current_list_vouches_for_a_ring(&mut self) {
        const DAY: u64 = 86_400 * SECOND;
        let message = self.sign(0, NOW, b"");
        for (list, expected) in [
            (None, "revocation_unknown"),
            (Some((0, NOW - DAY)), "revocation_unknown"),
            (Some((1, NOW - DAY + 1)), "valid"),
            (Some((1, NOW + DAY)), "revocation_unknown"),
            (Some((0, NOW + DAY)), "valid"),
        ] {
            let settings = Settings { accepts_profile_h: true, ..Settings::default() };
            let mut receiver = Receiver::new(self.parameters.clone(), settings);
            if let Some((number, issued)) = list {
                let list = self.trc.revoke(&self.parameters, number, issued, vec![]);
                receiver.set_revocations(list.verify(&self.parameters).unwrap()).unwrap();
            }
            let result = self.verify_with(&mut receiver, &[&message])[0];
            assert_eq!(result.map_or_else(|error| error.verdict().name(), |()| "valid"), expected);
        }
    }

    fn rings_must_be_sorted_and_whole(&mut self) {
        let message = self.sign(0, NOW, b"");
        let mut unsorted = message.clone();
        let mut repeated = message.clone();
        let mut single = message.clone();
        unsorted[14..46].rotate_left(16);
        repeated.copy_within(14..30, 30);
        single[13] = 1;
        let cut = (0..message.len()).step_by(29).map(|len| &message[..len]);
        let all: Vec<_> = cut.chain([&unsorted[..], &repeated, &single]).collect();
        assert!(self.verify(&all).iter().all(|result| matches!(result, Err(Error::Malformed(_)))));
    }

    fn rogue_keys_and_shares_are_refused(&mut self) {
        // Law enforcement's key is x·P less the centre's, so that the sum would be its own alone.
        let offer = self.parameters.offer().to_bytes();
        let x = Scalar::random(&mut self.rng);
        let own = parameters::TracingKey::<C>::new(
            parameters::LEA,
            self.parameters.trc.master_g1,
            &x,
            &mut self.rng,
        );
        let theirs = self.parameters.trc.tracing.to_bytes();
        let mut a = &own.to_bytes()[..];
        let mut b = &theirs[..];
        let difference = [(); 2]
            .map(|()| (C::G1::decode(&mut a).unwrap() - C::G1::decode(&mut b).unwrap()).to_bytes());
        assert!(Parameters::<C>::from_bytes(&[&offer[..], &own.to_bytes()].concat()).is_ok());
        for key in [[&difference.concat()[..], a].concat(), theirs.clone()] {
            assert!(matches!(
                Parameters::<C>::from_bytes(&[&offer[..], &key].concat()),
                Err(Error::BadProof(_))
            ));
        }

        let [message, other] = [b"1", b"2"].map(|payload| self.sign(0, NOW, payload));
        let [share, elsewhere] = [&message, &other]
            .map(|it| self.lea.share(&self.parameters, it, &mut self.rng).unwrap().to_bytes());
        let mut rogue = vec![elsewhere.clone(), [&share[..32], &elsewhere[32..]].concat()];
        if self.profile == Profile::A {
            // This one would name the second member.
            let point = C::G1::decode(&mut &share[33..]).unwrap() + self.member(0).point::<C>()
                - self.member(1).point::<C>();
            rogue.push([&share[..33], &point.to_bytes(), &share[33 + C::G1::LEN..]].concat());
            rogue.push(
                self.trc.share(&self.parameters, &message, &mut self.rng).unwrap().to_bytes(),
            );
        }
        for share in rogue {
            assert!(
                self.trc
                    .trace(
                        &self.parameters,
                        &message,
                        &Share::from_bytes(&share).unwrap(),
                        &mut self.rng
                    )
                    .is_err()
            );
        }
    }

    fn a_broken_module_frames_nobody(&mut self) {
        let target = self.sign(1, NOW, b"target");
        let copied = &target[self.offsets()[0]..];
        if self.profile == Profile::H {
            let c1 = C::G1::decode(&mut &*copied).unwrap();
            let false_tag = self.forge(b"", |signer, nonces| {
                hsm::sign_tag(&signer, &hsm::Tag { c1, tau: [7; 16] }, nonces)
            });
            let bait = self.forge(b"bait", |signer, nonces| {
                hsm::sign_tag(&signer, &hsm::Tag::decode(&mut &*copied).unwrap(), nonces)
            });
            assert_eq!(self.verify(&[&false_tag, &bait]), [Ok(()); 2]);
            assert_eq!([self.trace(&false_tag), self.trace(&bait)], [Err(Error::Untraceable); 2]);
            // The bait's κ does not open the message whose C1 it has.
            let mut share = self.lea.share(&self.parameters, &bait, &mut self.rng).unwrap();
            share.context = message::Message::parse(&self.parameters, &target).unwrap().context;
            assert_eq!(
                self.trc.trace(&self.parameters, &target, &share, &mut self.rng),
                Err(Error::Untraceable)
            );
            return;
        }
        let [y0, y1] = [0, 1].map(|i| self.member(i).point::<C>());
        let [s0, s1] = [0, 1].map(|i| *self.keys.credentials.0[i].key);
        let p = C::G1::generator();
        let [t, shifted] = self.parameters.tracing;
        let [x, rho] = [(); 2].map(|()| Scalar::random(&mut self.rng));
        let tag = |c1, plain, key| accountable::Tag::<C> {
            c1,
            c2: plain + t * rho,
            w: key + shifted * rho,
        };
        for (tag, branch, expected) in [
            (tag(p * rho, y0, s0), 0, Ok(())),
            (tag(p * rho, y1, s0), 1, BAD),
            (tag(p * rho, p * x, self.parameters.trc.master_g1 * x), 0, BAD),
            (tag(p * rho, y0.double(), s0.double()), 0, BAD),
            (tag(p * rho, y0 + y1, s0 + s1), 0, BAD),
            (tag(p * x, y0, s0), 0, BAD),
            (accountable::Tag::decode(&mut &*copied).unwrap(), 1, BAD),
        ] {
            let message = self.forge(b"", |mut signer, nonces| {
                (0..)
                    .zip(&mut signer.members)
                    .for_each(|(i, member)| member.1 = u8::from(i == branch).into());
                accountable::prove(&signer, &tag, &rho, nonces)
            });
            assert_eq!(self.verify(&[&message]), [expected]);
        }
    }
}

#[test]
fn a_component_of_order_three_is_refused() {
    for profile in [Profile::A, Profile::H] {
        let mut world = World::<Bls12381>::new(profile);
        let good = world.sign(0, NOW, b"");
        let [start, w] = world.offsets();
        for at in [start, w] {
            let point =
                bls12_381::G1Affine::from_compressed(good[at..][..48].try_into().unwrap()).unwrap();
            let mut zero_x = [0; 48];
            zero_x[0] = 0x80;
            let small = bls12_381::G1Affine::from_compressed_unchecked(&zero_x).unwrap();
            let sum = bls12_381::G1Affine::from(bls12_381::G1Projective::from(point) + small)
                .to_compressed();
            let bad = [&good[..at], &sum, &good[at + 48..]].concat();
            assert_eq!(world.verify(&[&bad, &bad, &bad, &good]), [BAD, BAD, BAD, Ok(())]);
        }
    }
}

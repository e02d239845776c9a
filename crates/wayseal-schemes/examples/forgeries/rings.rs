//! The IBRS paper's batch, which sums signatures without weights. P and Q generate G1 and G2.

use rand_chacha::ChaCha20Rng;
use sha2::{Digest, Sha256};
use wayseal_pairing::curve::{Element, Point, Scalar};
use wayseal_pairing::ring::{
    Draft, Incoming, Lea, Profile, Receiver, RevocationList, SecurityModule, Settings, Trc,
};
use wayseal_pairing::{Bls12381 as C, Curve, Decode, Encode, EpochLength};

use crate::{Accepted, Result};

type G1 = <C as Curve>::G1;
type G2 = <C as Curve>::G2;

const MESSAGES: [&[u8]; 2] = [b"hard braking ahead", b"the road is clear"];

/// One signature gets P added to its W, and the other loses it. Neither then verifies alone.
pub(crate) fn cancelling_signatures(rng: &mut ChaCha20Rng) -> Result<[Accepted; 2]> {
    let [honest, forged] = [G1::default(), G1::generator()].map(|shift| {
        let by_paper = paper_accepts([shift, -shift], rng);
        wayseal_accepts([shift, -shift], rng).map(|by_wayseal| Accepted { by_paper, by_wayseal })
    });
    Ok([honest?, forged?])
}

/// U + h·Y, a member's part of what W must match.
fn part(message: &[u8], commitment: G1, member: G1) -> (G1, Scalar<C>) {
    let digest = Sha256::new().chain_update(message).chain_update(commitment.to_bytes()).finalize();
    let challenge = Scalar::from(u128::from_be_bytes(std::array::from_fn(|i| digest[i])));
    (commitment + member * challenge, challenge)
}

/// Signs for a ring of two, and checks e(Σ W, Q) = e(Σ (U + h·Y), s·Q).
fn paper_accepts(shifts: [G1; 2], rng: &mut ChaCha20Rng) -> bool {
    let master = Scalar::<C>::random(rng);
    let [signer, decoy] = ["signer", "decoy"].map(|name| G1::hash(&"forgeries", &name));
    let mut signatures = G1::default();
    let mut parts = G1::default();
    for (message, shift) in MESSAGES.into_iter().zip(shifts) {
        let (decoys_part, _) = part(message, G1::generator() * Scalar::random(rng), decoy);
        let nonce = Scalar::random(rng);
        let (signers_part, challenge) = part(message, signer * nonce - decoys_part, signer);
        signatures = signatures + signer * master * (nonce + challenge) + shift;
        parts = parts + decoys_part + signers_part;
    }
    C::pair(&[(signatures, G2::generator())]) == C::pair(&[(parts, G2::generator() * master)])
}

/// The same change to two messages of profile H, which has the paper's signature.
fn wayseal_accepts(shifts: [G1; 2], rng: &mut ChaCha20Rng) -> Result<bool> {
    let centre = Trc::<C>::generate(rng);
    let (_, parameters) =
        Lea::join(&centre.offer(&"example".parse()?, EpochLength::DAY, rng), rng)?;
    let keys = centre.issue(&parameters, 0..1, 2, rng)?;
    let mut members: Vec<_> = keys.pseudonyms().collect();
    members.sort();
    let ring: Vec<_> = members.iter().map(|it| it.pid).collect();
    let mut messages = Vec::new();
    for (payload, shift) in MESSAGES.into_iter().zip(shifts) {
        let draft = Draft::new(Profile::H, members[0], 0, &ring, payload);
        let mut message = keys.sign(members[0], &draft, rng)?;
        // W is followed by a U for each member, and the payload.
        let end = message.len() - payload.len() - ring.len() * G1::LEN;
        let w = &mut message[end - G1::LEN..end];
        w.copy_from_slice(&(G1::from_bytes(w)? + shift).to_bytes());
        messages.push(message);
    }

    let mut settings = Settings::default();
    settings.accepts_profile_h = true;
    let mut receiver = Receiver::new(parameters, settings);
    receiver.set_revocations(RevocationList::unchecked())?;
    let incoming: Vec<_> =
        messages.iter().map(|bytes| Incoming { bytes, now: Some(0), channel: 0 }).collect();
    Ok(receiver.verify(&incoming, rng).iter().any(|report| report.result.is_ok()))
}

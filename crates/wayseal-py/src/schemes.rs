//! BLS, identity-based signatures and encryption, and CAN frames.

use pyo3::prelude::*;
use wayseal_pairing::can::{Received, Stream, payload_capacity};
use wayseal_pairing::file::FileKind;
use wayseal_pairing::ibe::{bb1, bf};
use wayseal_pairing::{CurveId, Decode, Encode, Error, bls, ibs, on_curve};

use crate::error::{Result, invalid, judged};
use crate::key::Key;
use crate::rng;

/// A signature that cannot be read is a bad one.
fn read_signature<T: Decode>(bytes: &[u8]) -> Result<T> {
    T::from_bytes(bytes).or(Err(Error::BadSignature.into()))
}

/// The public key of a secret or a master key.
#[pyfunction]
pub(crate) fn public_key(key: &Key) -> Result<Key> {
    Ok(on_curve!(key.curve, C => match key.kind {
        FileKind::IbsMaster => Key::of(&key.get::<C, ibs::MasterKey<C>>()?.public_key()),
        FileKind::BfMaster => Key::of(&key.get::<C, bf::MasterKey<C>>()?.public_key()),
        FileKind::Bb1Master => Key::of(&key.get::<C, bb1::MasterKey<C>>()?.public_key()),
        _ => Key::of(&key.get::<C, bls::SecretKey<C>>()?.public_key()),
    }))
}

/// An identity's key.
#[pyfunction]
pub(crate) fn extract(master: &Key, identity: &[u8]) -> Result<Key> {
    Ok(on_curve!(master.curve, C => match master.kind {
        FileKind::IbsMaster => Key::of(&master.get::<C, ibs::MasterKey<C>>()?.extract(identity)),
        FileKind::Bb1Master => Key::of(&master.get::<C, bb1::MasterKey<C>>()?.extract(identity, &mut rng()?)),
        _ => Key::of(&master.get::<C, bf::MasterKey<C>>()?.extract(identity)),
    }))
}

/// A new secret key.
#[pyfunction]
#[pyo3(signature = (curve="bls12-381"))]
pub(crate) fn bls_generate(curve: &str) -> Result<Key> {
    Ok(
        on_curve!(curve.parse::<CurveId>()?, C => Key::of(&bls::SecretKey::<C>::generate(&mut rng()?))),
    )
}

/// A signature.
#[pyfunction]
pub(crate) fn bls_sign(py: Python, key: &Key, message: &[u8]) -> Result<Vec<u8>> {
    py.detach(|| {
        Ok(on_curve!(key.curve, C => key.get::<C, bls::SecretKey<C>>()?.sign(message).to_bytes()))
    })
}

/// Raises `Rejected` unless the signature is valid.
#[pyfunction]
pub(crate) fn bls_verify(py: Python, public: &Key, message: &[u8], signature: &[u8]) -> Result {
    py.detach(|| Ok(on_curve!(public.curve, C => public.get::<C, bls::PublicKey<C>>()?.verify(message, &read_signature(signature)?))?))
}

/// Whether each message's signature is valid, under one key.
#[pyfunction]
pub(crate) fn bls_verify_batch(
    py: Python,
    public: &Key,
    signed: Vec<(Vec<u8>, Vec<u8>)>,
) -> Result<Vec<bool>> {
    py.detach(|| {
        on_curve!(public.curve, C => {
            let key = &public.get::<C, bls::PublicKey<C>>()?;
            let read: Vec<_> = signed.iter().map(|(message, bytes)| Some((key, &message[..], Decode::from_bytes(bytes).ok()?))).collect();
            let mut results = bls::verify_batch(&read.iter().flatten().copied().collect::<Vec<_>>(), &mut rng()?).into_iter();
            Ok(read.iter().map(|it| it.is_some() && results.next() == Some(true)).collect())
        })
    })
}

/// One signature that stands for all.
#[pyfunction]
#[pyo3(signature = (signatures, curve="bls12-381"))]
pub(crate) fn bls_aggregate(signatures: Vec<Vec<u8>>, curve: &str) -> Result<Vec<u8>> {
    on_curve!(curve.parse::<CurveId>()?, C => {
        let signatures = signatures.iter().map(|it| read_signature(it)).collect::<Result<Vec<_>>>()?;
        Ok(bls::Signature::<C>::aggregate(&signatures)?.to_bytes())
    })
}

/// Raises `Rejected` unless each key signed its message. The messages must all differ.
#[pyfunction]
pub(crate) fn bls_verify_aggregate(
    py: Python,
    signed: Vec<(Py<Key>, Vec<u8>)>,
    signature: &[u8],
) -> Result {
    let curve = signed.first().ok_or_else(|| invalid("there is nothing to verify"))?.0.get().curve;
    py.detach(|| {
        on_curve!(curve, C => {
            let keys = signed.iter().map(|(key, _)| key.get().get()).collect::<Result<Vec<bls::PublicKey<C>>>>()?;
            let pairs: Vec<_> = keys.iter().zip(&signed).map(|(key, (_, message))| (key, &message[..])).collect();
            Ok(read_signature::<bls::Signature<C>>(signature)?.verify_aggregate(&pairs)?)
        })
    })
}

/// A new master key.
#[pyfunction]
#[pyo3(signature = (curve="bls12-381"))]
pub(crate) fn ibs_setup(curve: &str) -> Result<Key> {
    Ok(
        on_curve!(curve.parse::<CurveId>()?, C => Key::of(&ibs::MasterKey::<C>::generate(&mut rng()?))),
    )
}

/// A signature.
#[pyfunction]
pub(crate) fn ibs_sign(
    key: &Key,
    public: &Key,
    identity: &[u8],
    message: &[u8],
) -> Result<Vec<u8>> {
    Ok(
        on_curve!(key.curve, C => key.get::<C, ibs::IdentityKey<C>>()?.sign(&public.get()?, identity, message, &mut rng()?).to_bytes()),
    )
}

/// Raises `Rejected` unless the identity signed the message.
#[pyfunction]
pub(crate) fn ibs_verify(
    py: Python,
    public: &Key,
    identity: &[u8],
    message: &[u8],
    signature: &[u8],
) -> Result {
    py.detach(|| Ok(on_curve!(public.curve, C => public.get::<C, ibs::PublicKey<C>>()?.verify(identity, message, &read_signature(signature)?))?))
}

/// A new master key, for Boneh–Franklin (`bf`) or Boneh–Boyen (`bb1`).
#[pyfunction]
#[pyo3(signature = (scheme="bf", curve="bls12-381"))]
pub(crate) fn ibe_setup(scheme: &str, curve: &str) -> Result<Key> {
    on_curve!(curve.parse::<CurveId>()?, C => match scheme {
        "bf" => Ok(Key::of(&bf::MasterKey::<C>::generate(&mut rng()?))),
        "bb1" => Ok(Key::of(&bb1::MasterKey::<C>::generate(&mut rng()?))),
        _ => Err(invalid("the schemes are bf and bb1")),
    })
}

/// A new 32-byte key, and the ciphertext that gives it to the identity.
#[pyfunction]
pub(crate) fn ibe_encapsulate(public: &Key, identity: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
    Ok(on_curve!(public.curve, C => if public.kind == FileKind::Bb1Public {
        let (key, ciphertext) = public.get::<C, bb1::PublicKey<C>>()?.encapsulate(identity, &mut rng()?);
        (key.to_vec(), ciphertext.to_bytes())
    } else {
        let (key, ciphertext) = public.get::<C, bf::PublicKey<C>>()?.encapsulate(identity, &mut rng()?);
        (key.to_vec(), ciphertext.to_bytes())
    }))
}

/// The key in a ciphertext.
#[pyfunction]
pub(crate) fn ibe_decapsulate(
    key: &Key,
    public: &Key,
    identity: &[u8],
    ciphertext: &[u8],
) -> Result<Vec<u8>> {
    let shared = on_curve!(key.curve, C => if key.kind == FileKind::Bb1Identity {
        let key = key.get::<C, bb1::IdentityKey<C>>()?;
        let public = public.get()?;
        Decode::from_bytes(ciphertext).and_then(|it| key.decapsulate(&public, identity, &it))
    } else {
        let key = key.get::<C, bf::IdentityKey<C>>()?;
        let public = public.get()?;
        Decode::from_bytes(ciphertext).and_then(|it| key.decapsulate(&public, identity, &it))
    });
    Ok(shared.or(Err(Error::Undecryptable))?.to_vec())
}

/// The 64 bytes of a frame. Store the counter before sending, and never use it again.
#[pyfunction]
pub(crate) fn can_sign(
    key: &Key,
    bus: &str,
    can_id: u32,
    counter: u64,
    payload: &[u8],
) -> Result<Vec<u8>> {
    key.note_foreign_use()?;
    Ok(on_curve!(key.curve, C => Stream { bus, id: can_id }.sign::<C>(&key.get()?, counter, payload))?.into())
}

/// The frame's counter, to be kept as the next `last_counter`, and its payload.
#[pyfunction]
#[pyo3(signature = (public, bus, can_id, last_counter, data, *, length=None))]
pub(crate) fn can_verify(
    py: Python,
    public: &Key,
    bus: &str,
    can_id: u32,
    mut last_counter: u64,
    data: &[u8],
    length: Option<usize>,
) -> Result<(u64, Vec<u8>)> {
    py.detach(|| {
        on_curve!(public.curve, C => {
            let stream = Stream { bus, id: can_id };
            let payload_len = length.unwrap_or(payload_capacity::<C>());
            let frame = Received::<C> { stream, key: &public.get()?, payload_len, data };
            frame.verify(&mut last_counter).map(|it| (it.counter, it.payload.into())).map_err(judged)
        })
    })
}

//! BLS signatures in G1, as in the IETF draft's minimal-signature-size variant.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use hkdf::HkdfExtract;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::batch::{self, Equation, is_signature};
use crate::curve::{Point, Scalar, cancel};
use crate::error::require;
use crate::secret::Secret;
use crate::{Curve, Encode, Error, Result, Rng, random};

encoded! {
    /// A signer's key. It is handled in constant time and wiped when dropped.
    pub struct SecretKey<C> { scalar: Secret<C> }
}

encoded! {
    /// A signer's public key.
    #[derive(Copy, PartialEq, Eq)]
    pub struct PublicKey<C> { point: C::G2 }
}

encoded! {
    /// A signature, an aggregate of signatures, or a proof of possession.
    #[derive(Copy, PartialEq, Eq)]
    pub struct Signature<C> { point: C::G1 }
}

/// A public key whose owner has proved possession, so it cannot cancel other keys in an aggregate.
#[derive(Clone, Copy, Debug)]
pub struct ProvenKey<C: Curve>(PublicKey<C>);

/// The draft's three uses of the hash: the start and the end of each tag.
type Use = [&'static str; 2];
const BASIC: Use = ["BLS_SIG_", "NUL_"];
const JOINT: Use = ["BLS_SIG_", "POP_"];
const POSSESSION: Use = ["BLS_POP_", "POP_"];

fn hash<C: Curve>([start, end]: Use, message: &dyn Encode) -> C::G1 {
    C::G1::hash(&joined![start, C::SUITE, end], message)
}

impl<C: Curve> SecretKey<C> {
    /// A new key.
    pub fn generate(rng: Rng) -> Self {
        Self::from_seed(&Zeroizing::new(random(rng)))
    }

    /// The draft's KeyGen, with an empty `key_info`.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        let mut extract = HkdfExtract::<Sha256>::new(Some(&Sha256::digest("BLS-SIG-KEYGEN-SALT-")));
        [&seed[..], &[0]].iter().for_each(|part| extract.input_ikm(part));
        let mut wide = Zeroizing::new([0; 48]);
        // HKDF refuses only outputs of more than 255 blocks.
        let _ = extract.finalize().1.expand(&[0, 48], &mut *wide);
        // The draft draws again after a zero, which no one can find a seed for.
        Self { scalar: Scalar::reduce(&wide).or_one().into() }
    }

    /// Its public key.
    pub fn public_key(&self) -> PublicKey<C> {
        PublicKey { point: C::G2::generator() * *self.scalar }
    }

    fn sign_for(&self, purpose: Use, message: &dyn Encode) -> Signature<C> {
        Signature { point: hash::<C>(purpose, message) * *self.scalar }
    }

    /// Signs the encoding of `message`, which for bytes is the bytes.
    pub fn sign(&self, message: &(impl Encode + ?Sized)) -> Signature<C> {
        self.sign_for(BASIC, &message)
    }

    /// Signs a message that others sign too. See [`Signature::verify_joint`].
    pub fn sign_jointly(&self, message: &[u8]) -> Signature<C> {
        self.sign_for(JOINT, &message)
    }

    /// What [`PublicKey::check_possession`] takes.
    pub fn prove_possession(&self) -> Signature<C> {
        self.sign_for(POSSESSION, &self.public_key())
    }
}

impl<C: Curve> PublicKey<C> {
    fn verify_for(&self, purpose: Use, message: &dyn Encode, signature: &Signature<C>) -> Result {
        let is_valid = self.point != C::G2::default()
            && is_signature::<C>(signature.point, hash::<C>(purpose, message), self.point);
        require(is_valid, Error::BadSignature)
    }

    /// Checks a signature from [`SecretKey::sign`].
    pub fn verify(&self, message: &(impl Encode + ?Sized), signature: &Signature<C>) -> Result {
        self.verify_for(BASIC, &message, signature)
    }

    /// Checks a proof from [`SecretKey::prove_possession`].
    pub fn check_possession(&self, proof: &Signature<C>) -> Result<ProvenKey<C>> {
        self.verify_for(POSSESSION, self, proof).map(|()| ProvenKey(*self))
    }

    pub(crate) fn equation(
        &self,
        message: &dyn Encode,
        signature: &Signature<C>,
    ) -> Equation<'_, C> {
        // With the key zero, any weighted sum would pass.
        let is_usable = self.point != C::G2::default();
        let signature = if is_usable { signature.point } else { C::G1::generator() };
        Equation {
            signature,
            base: hash::<C>(BASIC, message),
            multiples: Vec::new(),
            key: &self.point,
        }
    }
}

/// Whether each signature is valid, for one pairing for each distinct key and one more.
pub fn verify_batch<C: Curve>(
    items: &[(&PublicKey<C>, &[u8], Signature<C>)],
    rng: Rng,
) -> Vec<bool> {
    let equations = items.iter().map(|(key, message, signature)| key.equation(message, signature));
    batch::verify_vartime(&equations.collect::<Vec<_>>(), rng)
}

impl<C: Curve> Signature<C> {
    /// One signature that stands for all. There must be at least one.
    pub fn aggregate(signatures: &[Self]) -> Result<Self> {
        let sum = signatures.iter().map(|it| it.point).reduce(|sum, point| sum + point);
        sum.map(|point| Self { point }).ok_or(Error::Invalid("there is nothing to aggregate"))
    }

    /// Checks an aggregate of signatures from [`SecretKey::sign`]. The messages must all differ.
    pub fn verify_aggregate(&self, signed: &[(&PublicKey<C>, &[u8])]) -> Result {
        let distinct: BTreeSet<_> = signed.iter().map(|(_, message)| message).collect();
        require(distinct.len() == signed.len(), Error::Invalid("two messages are the same"))?;
        let pairs = signed.iter().map(|(key, message)| (hash::<C>(BASIC, message), key.point));
        let pairs: Vec<_> = pairs.chain([(-self.point, C::G2::generator())]).collect();
        let has_keys = !signed.is_empty() && pairs.iter().all(|(_, key)| *key != C::G2::default());
        require(has_keys && cancel::<C>(&pairs), Error::BadSignature)
    }

    /// Checks an aggregate of signatures from [`SecretKey::sign_jointly`], in two pairings.
    pub fn verify_joint(&self, keys: &[ProvenKey<C>], message: &[u8]) -> Result {
        let point = keys.iter().fold(C::G2::default(), |sum, key| sum + key.0.point);
        PublicKey { point }.verify_for(JOINT, &message, self)
    }
}

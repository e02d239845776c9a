//! Signing keys in a PKCS#11 token.

use std::path::Path;

use cryptoki::context::{CInitializeArgs, CInitializeFlags, Pkcs11};
use cryptoki::mechanism::Mechanism;
use cryptoki::object::{Attribute, KeyType, ObjectClass, ObjectHandle};
use cryptoki::session::{Session, UserType};
use cryptoki::types::AuthPin;
use wayseal::ec::rand_core::CryptoRng;
use wayseal::ec::{Curve, OwnedSignature, PublicKey, SecretKey};
use wayseal::{KeyError, SigningKey};

use crate::{Error, Result};

/// PKCS#11's CKR_FUNCTION_FAILED.
const FAILED: KeyError = KeyError(6);

fn failure(error: cryptoki::error::Error) -> Error {
    Error::Token(error.into())
}

/// A token that is logged in to.
pub struct Token(Session);

/// A key that never leaves its token.
pub struct TokenKey<'t> {
    token: &'t Token,
    handle: ObjectHandle,
    public: PublicKey,
}

impl Token {
    /// Loads the library `module`, and logs in to its token named `label`.
    pub fn open(module: &Path, label: &str, pin: &str) -> Result<Self> {
        let context = Pkcs11::new(module).map_err(failure)?;
        context
            .initialize(CInitializeArgs::new(CInitializeFlags::OS_LOCKING_OK))
            .map_err(failure)?;
        let mut slots = context.get_slots_with_token().map_err(failure)?.into_iter();
        let slot = slots
            .find(|&slot| context.get_token_info(slot).is_ok_and(|info| info.label() == label));
        let session = context
            .open_rw_session(slot.ok_or(Error::Invalid("no token has that label"))?)
            .map_err(failure)?;
        session.login(UserType::User, Some(&AuthPin::new(pin.into()))).map_err(failure)?;
        Ok(Self(session))
    }

    /// Stores a key so that it can sign and cannot be read back. Butterfly keys are derived outside
    /// any token, so this is how they get in.
    pub fn import(&self, key: &SecretKey) -> Result<TokenKey<'_>> {
        let curve_oid: &[u8] = match key.curve() {
            Curve::NistP256 => &[6, 8, 0x2a, 0x86, 0x48, 0xce, 0x3d, 3, 1, 7],
            Curve::BrainpoolP256r1 => &[6, 9, 0x2b, 0x24, 3, 3, 2, 8, 1, 1, 7],
            Curve::BrainpoolP384r1 => &[6, 9, 0x2b, 0x24, 3, 3, 2, 8, 1, 1, 11],
            Curve::NistP384 => &[6, 5, 0x2b, 0x81, 4, 0, 0x22],
            _ => return Err(Error::Invalid("IEEE 1609.2 does not use that curve")),
        };
        let public = key.public_key();
        let mut template = [
            Attribute::Value(key.expose_bytes().to_vec()),
            Attribute::Class(ObjectClass::PRIVATE_KEY),
            Attribute::KeyType(KeyType::EC),
            Attribute::EcParams(curve_oid.to_vec()),
            Attribute::Id(public.to_sec1().as_ref().to_vec()),
            Attribute::Token(true),
            Attribute::Sensitive(true),
            Attribute::Extractable(false),
            Attribute::Sign(true),
        ];
        let handle = self.0.create_object(&template);
        if let Attribute::Value(secret) = &mut template[0] {
            zeroize::Zeroize::zeroize(secret);
        }
        Ok(TokenKey { token: self, handle: handle.map_err(failure)?, public })
    }

    /// The private key whose `CKA_ID` is the compressed `public` key, as [`Self::import`] sets it.
    pub fn find(&self, public: PublicKey) -> Result<TokenKey<'_>> {
        let template = [
            Attribute::Class(ObjectClass::PRIVATE_KEY),
            Attribute::Id(public.to_sec1().as_ref().to_vec()),
        ];
        let handle = self
            .0
            .find_objects(&template)
            .map_err(failure)?
            .pop()
            .ok_or(Error::Invalid("the token has no such key"))?;
        Ok(TokenKey { token: self, handle, public })
    }
}

impl SigningKey for TokenKey<'_> {
    /// A token gives only `r` and `s`. Restoring R also checks them.
    fn sign_digest(
        &self,
        digest: &[u8],
        _: &mut dyn CryptoRng,
    ) -> std::result::Result<OwnedSignature, KeyError> {
        let signature =
            self.token.0.sign(&Mechanism::Ecdsa, self.handle, digest).or(Err(FAILED))?;
        let (r, s) = signature.split_at(signature.len() / 2);
        OwnedSignature::complete_vartime(&self.public, digest, r, s).ok_or(FAILED)
    }
}

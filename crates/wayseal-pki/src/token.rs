//! Signing keys in a PKCS#11 token.

use std::path::Path;

use cryptoki::context::{CInitializeArgs, CInitializeFlags, Pkcs11};
use cryptoki::error::{Error as TokenError, Rv, RvError};
use cryptoki::mechanism::Mechanism;
use cryptoki::object::{Attribute, AttributeType, KeyType, ObjectClass, ObjectHandle};
use cryptoki::session::{Session, UserType};
use cryptoki::types::AuthPin;
use pkcs8::der::Encode;
use pkcs8::der::asn1::OctetStringRef;
use wayseal::ec::rand_core::CryptoRng;
use wayseal::ec::{OwnedSignature, PublicKey, SecretKey};
use wayseal::{KeyError, SigningKey};

use crate::{Error, Result, key_files};

/// PKCS#11's CKR_FUNCTION_FAILED.
const FAILED: KeyError = KeyError(6);

/// PKCS#11's own return values lie below this.
const STANDARD_CODES: u16 = 0x400;

fn failure(error: TokenError) -> Error {
    Error::Token(error.into())
}

/// The library's error has a name for the token's return value, and no number.
fn code_of(error: TokenError) -> KeyError {
    match error {
        TokenError::Pkcs11(RvError::VendorDefined(code), _) => KeyError(code as _),
        TokenError::Pkcs11(named, _) => {
            let is_it = |&code: &u16| Rv::from(std::ffi::c_ulong::from(code)) == Rv::Error(named);
            (1..STANDARD_CODES).find(is_it).map_or(FAILED, |code| KeyError(code.into()))
        }
        _ => FAILED,
    }
}

/// A module is initialised, and a token logged in to, once for the whole process.
fn unless_done(result: cryptoki::error::Result<()>, done: RvError) -> Result<()> {
    match result {
        Err(TokenError::Pkcs11(error, _)) if error == done => Ok(()),
        other => other.map_err(failure),
    }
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
    /// Loads the library `module`, and logs in to its token named `label`. While the token is open
    /// elsewhere in this process, it does not ask for the PIN again.
    pub fn open(module: &Path, label: &str, pin: &str) -> Result<Self> {
        let context = Pkcs11::new(module).map_err(failure)?;
        let initialised = context.initialize(CInitializeArgs::new(CInitializeFlags::OS_LOCKING_OK));
        unless_done(initialised, RvError::CryptokiAlreadyInitialized)?;
        let mut slots = context.get_slots_with_token().map_err(failure)?.into_iter();
        let slot = slots
            .find(|&slot| context.get_token_info(slot).is_ok_and(|info| info.label() == label));
        let session = context
            .open_rw_session(slot.ok_or(Error::Invalid("no token has that label"))?)
            .map_err(failure)?;
        let login = session.login(UserType::User, Some(&AuthPin::new(pin.into())));
        unless_done(login, RvError::UserAlreadyLoggedIn)?;
        Ok(Self(session))
    }

    /// Stores a key so that it can sign and cannot be read back. Butterfly keys are derived outside
    /// any token, so this is how they get in.
    pub fn import(&self, key: &SecretKey) -> Result<TokenKey<'_>> {
        let curve_oid = key_files::oid_of(key.curve())?.to_der()?;
        let public = key.public_key();
        if let Ok(known) = self.find(public) {
            return Ok(known);
        }
        let mut template = [
            Attribute::Value(key.expose_bytes().to_vec()),
            Attribute::Class(ObjectClass::PRIVATE_KEY),
            Attribute::KeyType(KeyType::EC),
            Attribute::EcParams(curve_oid),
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

    /// The private half of `public`. Its `CKA_ID` is the compressed key, as [`Self::import`] sets
    /// it, or that of the token's object for the public half.
    pub fn find(&self, public: PublicKey) -> Result<TokenKey<'_>> {
        let find = |class, attribute| {
            self.0.find_objects(&[Attribute::Class(class), attribute]).map_err(failure)
        };
        let mut ids = vec![Attribute::Id(public.to_sec1().as_ref().to_vec())];
        let point = OctetStringRef::new(&key_files::uncompressed(&public))?.to_der()?;
        for object in find(ObjectClass::PUBLIC_KEY, Attribute::EcPoint(point))? {
            ids.extend(self.0.get_attributes(object, &[AttributeType::Id]).map_err(failure)?);
        }
        for id in ids {
            if let Some(handle) = find(ObjectClass::PRIVATE_KEY, id)?.pop() {
                return Ok(TokenKey { token: self, handle, public });
            }
        }
        Err(Error::Invalid("the token has no such key"))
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
            self.token.0.sign(&Mechanism::Ecdsa, self.handle, digest).map_err(code_of)?;
        let (r, s) = signature.split_at(signature.len() / 2);
        OwnedSignature::complete_vartime(&self.public, digest, r, s).ok_or(FAILED)
    }
}

#[test]
fn a_failure_keeps_the_tokens_own_code() {
    let code = |error| code_of(TokenError::Pkcs11(error, cryptoki::context::Function::Sign)).0;
    let errors =
        [RvError::DeviceRemoved, RvError::UserNotLoggedIn, RvError::VendorDefined(0x8000_0007)];
    assert_eq!(errors.map(code), [0x32, 0x101, 0x8000_0007]);
}

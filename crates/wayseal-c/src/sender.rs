//! The sender.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::time::Duration;

use wayseal::wire::{Certificate, Location, Position};
use wayseal::{Credential, Outgoing, PseudonymChange, SendError, Sender, Time};
use zeroize::Zeroize;

use crate::bytes::{array, outputs, wayseal_buffer, wayseal_bytes};
use crate::memory::{Memory, size_for};
use crate::random::{Generator, wayseal_random};
use crate::report::{self, wayseal_report};
use crate::status::{Result, given, guard, wayseal_status};

/// Signs a station's messages. It lives in the memory given to `wayseal_sender_init`, with copies
/// of the secret keys, until `wayseal_sender_wipe`.
pub struct wayseal_sender {
    sender: Sender<'static>,
    memory: (*mut u8, usize),
    /// How long each message stays valid.
    lifetime: Option<Duration>,
}

/// A certificate and its secret key. That they belong together is not checked.
#[repr(C)]
pub struct wayseal_credential<'a> {
    certificate: wayseal_bytes<'a>,
    secret_key: wayseal_bytes<'a>,
    /// A `wayseal_curve`. An implicit certificate does not name its own.
    curve: i32,
}

/// A message to sign. Its PSID selects the profile: BSM, CAM, DENM or another.
#[repr(C)]
pub struct wayseal_outgoing<'a> {
    psid: u32,
    payload: wayseal_bytes<'a>,
    /// The generation time.
    now: i64,
    /// A DENM needs a location.
    has_location: bool,
    /// In tenths of a microdegree.
    latitude: i32,
    /// In tenths of a microdegree.
    longitude: i32,
    /// In decimetres above the ellipsoid, plus 4096.
    elevation: u16,
}

/// The bytes of memory that a sender needs, at any alignment.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_sender_size(credential_count: usize, authority_count: usize) -> usize {
    size_for::<wayseal_sender>(1)
        .saturating_add(size_for::<Credential>(credential_count))
        .saturating_add(size_for::<Certificate>(authority_count))
}

/// Makes a sender. `authorities` are the certificates that it sends to a neighbour who asks.
/// `memory` and the bytes of all certificates must stay in place for as long as it is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_sender_init(
    sender: Option<&mut MaybeUninit<*mut wayseal_sender>>,
    memory: *mut c_void,
    memory_len: usize,
    credentials: *const wayseal_credential<'static>,
    credential_count: usize,
    authorities: *const wayseal_bytes<'static>,
    authority_count: usize,
) -> wayseal_status {
    guard(|| {
        let sender = given(sender)?.write(core::ptr::null_mut());
        let whole = (memory.cast(), memory_len);
        // SAFETY: the promises above and in the header.
        let (memory, credentials, authorities) = unsafe {
            (
                &mut Memory(outputs(whole.0, whole.1)?),
                array(credentials, credential_count)?,
                array(authorities, authority_count)?,
            )
        };
        // No key is copied unless all will be.
        credentials.iter().try_for_each(|credential| credential.read().map(drop))?;
        let slot = &mut memory.take(1)?[0];
        let authorities =
            memory.collect(authority_count, |index| authorities[index].certificate())?;
        let credentials = memory.collect(credential_count, |index| credentials[index].read())?;
        *sender = slot.write(wayseal_sender {
            sender: Sender::new(credentials, authorities),
            memory: whole,
            lifetime: None,
        });
        Ok(())
    })
}

impl<'a> wayseal_credential<'a> {
    fn read(&self) -> Result<Credential<'a>> {
        let curve = crate::keys::curve_of(self.curve)?;
        Ok(Credential::new(self.certificate.certificate()?, self.secret_key.secret_key(curve)?))
    }
}

/// Overwrites the sender's memory with zeros. It must not be used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_sender_wipe(sender: *mut wayseal_sender) -> wayseal_status {
    guard(|| {
        // SAFETY: the sender is one that `wayseal_sender_init` made, so the memory is its own.
        let (first, len) = given(unsafe { sender.as_ref() })?.memory;
        // SAFETY: as above, and no reference into that memory is left.
        unsafe { outputs(first, len) }?.zeroize();
        Ok(())
    })
}

impl From<SendError> for wayseal_status {
    fn from(error: SendError) -> Self {
        match error {
            SendError::NotPermitted { .. } => Self::NotPermitted,
            SendError::RanOut { .. } | SendError::NotYet { .. } | SendError::PseudonymChanged => {
                Self::NoCurrentCertificate
            }
            _ => Self::BadArgument,
        }
    }
}

/// Writes the HashedId8 of the pseudonym that signs the next message. Ask before building each
/// payload: when it changes, so must the payload's temporary ID and every other identifier.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_sender_pseudonym(
    sender: Option<&mut wayseal_sender>,
    random: Option<&wayseal_random>,
    signer: Option<&mut wayseal_buffer>,
    psid: u32,
    now: i64,
) -> wayseal_status {
    guard(|| {
        let signer = given(signer)?.claim(8)?;
        let rng = &mut Generator::new(random)?.0;
        let credential =
            given(sender)?.sender.credential_for(psid, Time::from_unix_micros(now), rng)?;
        signer.copy_from_slice(&credential.certificate().id().0);
        Ok(())
    })
}

/// Writes a signed SPDU, and the HashedId8 of the pseudonym that signed it. `signer` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_sender_sign(
    sender: Option<&mut wayseal_sender>,
    random: Option<&wayseal_random>,
    spdu: Option<&mut wayseal_buffer>,
    signer: Option<&mut wayseal_buffer>,
    message: Option<&wayseal_outgoing>,
) -> wayseal_status {
    guard(|| {
        let spdu = given(spdu)?;
        let &wayseal_outgoing { psid, payload, now, has_location, latitude, longitude, elevation } =
            given(message)?;
        let signer = signer.map(|buffer| buffer.claim(8)).transpose()?;
        let mut message = Outgoing::new(psid, payload.get()?, Time::from_unix_micros(now));
        message.location = has_location
            .then_some(Location { position: Position { latitude, longitude }, elevation });
        let wayseal_sender { sender, lifetime, .. } = given(sender)?;
        message.expiry = lifetime.map(|lifetime| message.now + lifetime);
        let len = match sender.sign(&message, &mut Generator::new(random)?.0, spdu.room()?) {
            Ok(sent) => {
                signer.into_iter().for_each(|out| out.copy_from_slice(&sent.signer.0));
                sent.spdu.len()
            }
            Err(SendError::Buffer(short)) => short.needed,
            Err(other) => return Err(other.into()),
        };
        spdu.claim(len).map(drop)
    })
}

/// Takes note of a received message, so that the next CAMs ask for and answer with certificates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_sender_observe(
    sender: Option<&mut wayseal_sender>,
    report: *const wayseal_report,
) -> wayseal_status {
    guard(|| {
        // SAFETY: the header's promise.
        given(sender)?.sender.observe(unsafe { report::read(report) }?);
        Ok(())
    })
}

/// Has the next messages expire this long after they are generated. With 0, as at first, they have
/// no expiry time. The profiles of BSMs, CAMs and DENMs have none.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_sender_set_expiry(
    sender: Option<&mut wayseal_sender>,
    seconds: u32,
) -> wayseal_status {
    guard(|| {
        given(sender)?.lifetime = (seconds > 0).then(|| Duration::from_secs(seconds.into()));
        Ok(())
    })
}

/// Sets how long a pseudonym is used: 300 seconds at first. With 0 it changes only on request.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_sender_set_pseudonym_seconds(
    sender: Option<&mut wayseal_sender>,
    seconds: u32,
) -> wayseal_status {
    let change = match seconds {
        0 => PseudonymChange::OnRequest,
        _ => PseudonymChange::After(Duration::from_secs(seconds.into())),
    };
    guard(|| given(sender).map(|it| it.sender.set_pseudonym_change(change)))
}

/// Changes pseudonym at the next message, if another is current.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_sender_change_pseudonym(
    sender: Option<&mut wayseal_sender>,
) -> wayseal_status {
    guard(|| given(sender).map(|it| it.sender.change_pseudonym()))
}

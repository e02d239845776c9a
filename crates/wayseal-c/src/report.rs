//! What the receiver says about a message.

use core::ffi::{CStr, c_char};
use core::fmt;
use core::mem::MaybeUninit;

use wayseal::wire::{Payload, Ssp};
use wayseal::{Report, SignatureStatus, Verdict};

use crate::bytes::{wayseal_buffer, wayseal_bytes};
use crate::status::{Result, given, guard, wayseal_status};

/// Tells a report that the library wrote from a blank one.
const WRITTEN: u32 = 0x7773_7270;

/// What became of a message. None is 0, so a blank report is not valid.
#[repr(i32)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum wayseal_verdict {
    Valid = 1,
    Unsigned = 2,
    Encrypted = 3,
    Malformed = 4,
    Unsupported = 5,
    UnknownSigner = 6,
    BadSignature = 7,
    UnknownIssuer = 8,
    BadCertificate = 9,
    Revoked = 10,
    OutsideValidity = 11,
    NotPermitted = 12,
    OutsideRegion = 13,
    Stale = 14,
    Future = 15,
    Replay = 16,
}

/// Every verdict but `not_v2x` and `copy`, which no receiver gives. Its length makes a new one fail
/// to compile.
const VERDICTS: [(Verdict, wayseal_verdict, &CStr); Verdict::ALL.len() - 2] = [
    (Verdict::Valid, wayseal_verdict::Valid, c"valid"),
    (Verdict::Unsigned, wayseal_verdict::Unsigned, c"unsigned"),
    (Verdict::Encrypted, wayseal_verdict::Encrypted, c"encrypted"),
    (Verdict::Malformed, wayseal_verdict::Malformed, c"malformed"),
    (Verdict::Unsupported, wayseal_verdict::Unsupported, c"unsupported"),
    (Verdict::UnknownSigner, wayseal_verdict::UnknownSigner, c"unknown_signer"),
    (Verdict::BadSignature, wayseal_verdict::BadSignature, c"bad_signature"),
    (Verdict::UnknownIssuer, wayseal_verdict::UnknownIssuer, c"unknown_issuer"),
    (Verdict::BadCertificate, wayseal_verdict::BadCertificate, c"bad_certificate"),
    (Verdict::Revoked, wayseal_verdict::Revoked, c"revoked"),
    (Verdict::OutsideValidity, wayseal_verdict::OutsideValidity, c"outside_validity"),
    (Verdict::NotPermitted, wayseal_verdict::NotPermitted, c"not_permitted"),
    (Verdict::OutsideRegion, wayseal_verdict::OutsideRegion, c"outside_region"),
    (Verdict::Stale, wayseal_verdict::Stale, c"stale"),
    (Verdict::Future, wayseal_verdict::Future, c"future"),
    (Verdict::Replay, wayseal_verdict::Replay, c"replay"),
];

impl From<Verdict> for wayseal_verdict {
    fn from(verdict: Verdict) -> Self {
        VERDICTS.iter().find(|it| it.0 == verdict).map_or(Self::Unsupported, |it| it.1)
    }
}

/// The form of a certificate's service-specific permissions. Absent and empty differ.
#[repr(i32)]
#[allow(missing_docs)]
pub enum wayseal_ssp {
    Absent = 0,
    Opaque = 1,
    Bitmap = 2,
}

/// What a message signs.
#[repr(i32)]
pub enum wayseal_content {
    /// The application's data.
    Data = 1,
    /// Another SPDU, which has not been verified or decrypted.
    Spdu = 2,
    /// The hash of data that travels apart. The caller must compare it.
    ExternalHash = 3,
}

/// The result for one message. It may be copied, and is good while the message's bytes are.
/// Unless the verdict is valid, the PSID, signer and time are only what the message claims.
#[repr(C)]
pub struct wayseal_report<'m> {
    verdict: wayseal_verdict,
    /// 0 if the message is not signed data.
    psid: u32,
    /// The data that was signed. It is empty unless the verdict is valid, and also if the message
    /// signs something else: see `wayseal_report_content`.
    payload: wayseal_bytes<'m>,
    /// The HashedId8 of the signer's certificate, or zeros.
    signer: [u8; 8],
    /// 0 if the message has none.
    generation_time: i64,
    /// Whether the signature verifies under the signer's key, whoever that is.
    is_signature_valid: bool,
    /// See `wayseal_report_warnings`.
    has_warnings: bool,
    private_tag: u32,
    private_state: MaybeUninit<[u64; 64]>,
}

const _: () = assert!(
    size_of::<Report>() <= size_of::<[u64; 64]>() && align_of::<Report>() <= align_of::<u64>()
);

impl<'m> wayseal_report<'m> {
    pub(crate) fn new(report: Report<'m>) -> Self {
        let claims = report.claims();
        let mut written = Self {
            verdict: report.verdict().into(),
            psid: claims.map_or(0, |it| it.psid),
            payload: wayseal_bytes::new(
                report.verified().ok().and_then(|it| it.payload().data()).unwrap_or_default(),
            ),
            signer: claims.and_then(|it| it.signer).map_or([0; 8], |id| id.0),
            generation_time: claims.and_then(|it| it.time).map_or(0, |it| it.to_unix_micros()),
            is_signature_valid: report.signature() == SignatureStatus::Valid,
            has_warnings: report.warnings().iter().next().is_some(),
            private_tag: WRITTEN,
            private_state: MaybeUninit::uninit(),
        };
        // SAFETY: the assertion above shows that it fits. It owns nothing, so it needs no drop.
        unsafe { written.private_state.as_mut_ptr().cast::<Report>().write(report) };
        written
    }
}

/// `report` must be null, or point to a report that is blank or whose message still exists.
pub(crate) unsafe fn read<'r, 'm>(report: *const wayseal_report<'m>) -> Result<&'r Report<'m>> {
    let report = given(Some(report).filter(|it| !it.is_null()))?;
    // SAFETY: the caller promises a report. No reference to it is made, since a blank one has no verdict;
    // with the tag, its state is the one that `new` wrote.
    unsafe {
        let is_written = (*report).private_tag == WRITTEN;
        is_written
            .then(|| &*(&raw const (*report).private_state).cast())
            .ok_or(wayseal_status::BadArgument)
    }
}

/// The static name of a `wayseal_verdict`, such as "bad_signature". It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_verdict_name(verdict: i32) -> *const c_char {
    VERDICTS.iter().find(|it| it.1 as i32 == verdict).map_or(c"unknown", |it| it.2).as_ptr()
}

/// Says why the message is not valid, with the values that were compared. `len` counts the NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_report_reason(
    report: *const wayseal_report,
    text: Option<&mut wayseal_buffer>,
) -> wayseal_status {
    // SAFETY: the header's promise.
    guard(|| match unsafe { read(report) }?.verified() {
        Ok(_) => given(text)?.put_text(""),
        Err(reason) => given(text)?.put_text(reason),
    })
}

/// The names of the warnings, with a space between them. `len` counts the NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_report_warnings(
    report: *const wayseal_report,
    text: Option<&mut wayseal_buffer>,
) -> wayseal_status {
    guard(|| {
        // SAFETY: the header's promise.
        let warnings = unsafe { read(report) }?.warnings();
        given(text)?.put_text(fmt::from_fn(|f| {
            let mut names = warnings.iter().map(|warning| warning.name());
            f.write_str(names.next().unwrap_or_default())?;
            names.try_for_each(|name| write!(f, " {name}"))
        }))
    })
}

/// The permissions, of at most 255 bytes, by which the application must judge the payload of a
/// valid message other than a CAM or a DENM. For a message that is not valid it is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_report_ssp(
    report: *const wayseal_report,
    form: Option<&mut MaybeUninit<wayseal_ssp>>,
    ssp: Option<&mut wayseal_buffer>,
) -> wayseal_status {
    guard(|| {
        // SAFETY: the header's promise.
        let found = unsafe { read(report) }?.verified().or(Err(wayseal_status::BadArgument))?.ssp();
        given(form)?.write(match found {
            None => wayseal_ssp::Absent,
            Some(Ssp::Bitmap(_)) => wayseal_ssp::Bitmap,
            Some(_) => wayseal_ssp::Opaque,
        });
        given(ssp)?.put(&[found.map_or(&[], Ssp::bytes)])
    })
}

/// What a valid message signs, and its bytes. For any other message it is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_report_content<'m>(
    report: *const wayseal_report<'m>,
    kind: Option<&mut MaybeUninit<wayseal_content>>,
    content: Option<&mut MaybeUninit<wayseal_bytes<'m>>>,
) -> wayseal_status {
    guard(|| {
        // SAFETY: the header's promise.
        let payload =
            unsafe { read(report) }?.verified().or(Err(wayseal_status::BadArgument))?.payload();
        given(kind)?.write(match payload {
            Payload::Data(_) => wayseal_content::Data,
            Payload::Spdu(_) => wayseal_content::Spdu,
            Payload::ExternalHash(_) => wayseal_content::ExternalHash,
            _ => return Err(wayseal_status::BadArgument),
        });
        given(content)?.write(wayseal_bytes::new(payload.bytes()));
        Ok(())
    })
}

#[test]
fn names_are_those_of_the_rows() {
    for &verdict in Verdict::ALL.iter().filter(|it| ![Verdict::NotV2x, Verdict::Copy].contains(it))
    {
        let code = wayseal_verdict::from(verdict) as i32;
        let (.., name) = VERDICTS.iter().find(|it| it.1 as i32 == code).unwrap();
        assert_eq!(name.to_str(), Ok(verdict.name()));
    }
}

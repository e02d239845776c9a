//! Error codes, and the barrier that keeps panics from C.

use core::ffi::{CStr, c_char};

/// What became of a call. A message that is not valid is no error: see `wayseal_report`.
#[repr(i32)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum wayseal_status {
    Ok = 0,
    NullPointer = 1,
    /// The buffer's `len` says how much is needed.
    BufferTooSmall = 2,
    BadArgument = 3,
    UnsupportedCurve = 4,
    RandomFailed = 5,
    BadKey = 6,
    BadSignature = 7,
    BadCertificate = 8,
    BadResponse = 9,
    StoreFull = 10,
    BadList = 11,
    OlderList = 12,
    NotPermitted = 13,
    NoCurrentCertificate = 14,
    Malformed = 15,
    Replay = 16,
    OtherGroup = 17,
    OlderEpoch = 18,
    NewerEpoch = 19,
    GroupExpired = 20,
    Expired = 21,
    OtherTarget = 22,
    Rollback = 23,
    ChangedImage = 24,
    /// A defect of the library. Initialise the receiver or sender again.
    Internal = 100,
}

/// In the order of the codes.
const DESCRIPTIONS: [&CStr; wayseal_status::ChangedImage as usize + 1] = [
    c"success",
    c"a pointer is null",
    c"a buffer or the memory given is too small",
    c"an argument is out of range, or was not initialised",
    c"the curve is unknown, or left out of this build",
    c"the random generator failed",
    c"a key is not valid on its curve",
    c"the signature does not verify",
    c"the certificate cannot be read, or clashes with a known one",
    c"a response does not give the key of its certificate",
    c"the store has no room for it",
    c"the list cannot be read, or its signer is not trusted with it",
    c"a newer list is already loaded",
    c"no certificate permits the PSID",
    c"no certificate is current",
    c"a frame or a file cannot be read",
    c"the frame was accepted before",
    c"it belongs to another group",
    c"it is from an older epoch of the group",
    c"it is from a newer epoch than the group file",
    c"the group file has expired",
    c"the manifest has expired",
    c"the update is for another target",
    c"the update is older than the installed version",
    c"the image is not the manifest's",
];

pub(crate) type Result<T = ()> = core::result::Result<T, wayseal_status>;

/// A static description of a `wayseal_status`. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_status_string(status: i32) -> *const c_char {
    let other = if status == wayseal_status::Internal as i32 {
        c"internal error"
    } else {
        c"unknown status"
    };
    DESCRIPTIONS.get(status as usize).map_or(other, |text| text).as_ptr()
}

pub(crate) fn given<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or(wayseal_status::NullPointer)
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> wayseal_status {
    #[cfg(not(target_os = "none"))]
    let body = || {
        std::panic::catch_unwind(core::panic::AssertUnwindSafe(body))
            .unwrap_or(Err(wayseal_status::Internal))
    };
    body().err().unwrap_or(wayseal_status::Ok)
}

/// Bare metal cannot unwind, so a defect ends in the program's `abort`.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}

#[test]
fn a_panic_becomes_an_error() {
    assert!(guard(|| panic!("a defect")) == wayseal_status::Internal);
}

//! The caller's generator.

use core::ffi::{c_int, c_void};

use rand_chacha::ChaCha20Rng;
use wayseal::ec::rand_core::SeedableRng;
use zeroize::Zeroizing;

use crate::status::{Result, given, wayseal_status};

/// A source of secret random bytes, such as a hardware generator. Each call of the library asks it
/// for 32 bytes at most. **Whoever can predict it can learn keys, and forge in batches.**
#[repr(C)]
pub struct wayseal_random {
    /// Fills `out` and returns 0, or returns another value if it cannot.
    fill: Option<unsafe extern "C" fn(context: *mut c_void, out: *mut u8, len: usize) -> c_int>,
    /// Passed to `fill`.
    context: *mut c_void,
}

pub(crate) fn seed(random: Option<&wayseal_random>) -> Result<Zeroizing<[u8; 32]>> {
    let random = given(random)?;
    let mut seed = Zeroizing::new([0; 32]);
    // SAFETY: the function gets its own context, and a buffer with its length.
    match unsafe { given(random.fill)?(random.context, seed.as_mut_ptr(), seed.len()) } {
        0 => Ok(seed),
        _ => Err(wayseal_status::RandomFailed),
    }
}

/// A generator for one call. Seeding it first means that it cannot fail halfway.
pub(crate) struct Generator(pub(crate) ChaCha20Rng);

impl Generator {
    pub(crate) fn new(random: Option<&wayseal_random>) -> Result<Self> {
        Ok(Self(ChaCha20Rng::from_seed(*seed(random)?)))
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        // SAFETY: it holds integers only, has no destructor, and is not used again.
        unsafe { zeroize::zeroize_flat_type(&mut self.0) }
    }
}

/// The operating system's generator, for `wayseal_random.fill`. Bare-metal builds lack it.
#[cfg(not(target_os = "none"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_system_random(
    _context: *mut c_void,
    out: *mut u8,
    len: usize,
) -> c_int {
    // SAFETY: the header's promise.
    let out = unsafe { crate::bytes::outputs(out, len) };
    c_int::from(!out.is_ok_and(|out| getrandom::fill_uninit(out).is_ok()))
}

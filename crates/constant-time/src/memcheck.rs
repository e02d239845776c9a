//! Valgrind's client requests, on x86-64. Outside valgrind they do nothing.

const RUNNING_ON_VALGRIND: usize = 0x1001;
const MAKE_UNDEFINED: usize = 0x4d43_0001;
const MAKE_DEFINED: usize = 0x4d43_0002;

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn request(arguments: [usize; 6]) -> usize {
    let mut result = 0;
    // SAFETY: the rotations add up to 128 bits and the exchange swaps a register with itself, so
    // on a processor nothing changes. Valgrind reads the six words, and writes only `result`.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") arguments.as_ptr(), inout("rdx") result, options(nostack),
        );
    }
    result
}

#[cfg(not(target_arch = "x86_64"))]
fn request(_: [usize; 6]) -> usize {
    0
}

pub(crate) fn is_watching() -> bool {
    request([RUNNING_ON_VALGRIND, 0, 0, 0, 0, 0]) != 0
}

fn mark<T: ?Sized>(kind: usize, value: &mut T) {
    request([kind, std::ptr::from_mut(value).expose_provenance(), size_of_val(value), 0, 0, 0]);
    std::hint::black_box(value);
}

/// From now on, valgrind reports every branch and address that depends on `bytes`.
pub(crate) fn mark_secret(bytes: &mut [u8]) {
    mark(MAKE_UNDEFINED, bytes);
}

/// For a result that follows from secrets and is sent in the open.
pub(crate) fn published<T>(mut value: T) -> T {
    mark(MAKE_DEFINED, &mut value);
    value
}

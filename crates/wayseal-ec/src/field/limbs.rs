//! 256-bit integers as four little-endian words. Nothing here branches on a value.
//!
//! Firmware calls the longer functions, where a host inlines them: each copy costs flash.

pub(crate) type Limbs = [u64; 4];

/// Parses 64 hex digits, for constants.
pub(crate) const fn from_hex(hex: &str) -> Limbs {
    let digits = hex.as_bytes();
    assert!(digits.len() == 64);
    let mut limbs = [0; 4];
    let mut i = 0;
    while i < 64 {
        let digit = (digits[63 - i] as char).to_digit(16).unwrap();
        limbs[i / 16] |= (digit as u64) << (i % 16 * 4);
        i += 1;
    }
    limbs
}

#[cfg_attr(small_stack, inline(never))]
#[cfg_attr(not(small_stack), inline)]
pub(crate) fn from_be_bytes(bytes: &[u8; 32]) -> Limbs {
    let words = bytes.as_chunks::<8>().0;
    core::array::from_fn(|i| u64::from_be_bytes(words[3 - i]))
}

#[cfg_attr(small_stack, inline(never))]
#[cfg_attr(not(small_stack), inline)]
pub(crate) fn to_be_bytes(limbs: &Limbs) -> [u8; 32] {
    let mut bytes = [0; 32];
    bytes.copy_from_slice([3, 2, 1, 0].map(|i| limbs[i].to_be_bytes()).as_flattened());
    bytes
}

#[cfg_attr(small_stack, inline(never))]
#[cfg_attr(not(small_stack), inline(always))]
pub(crate) fn add(a: &Limbs, b: &Limbs) -> (Limbs, bool) {
    let (r0, carry) = add_word(a[0], b[0], false);
    let (r1, carry) = add_word(a[1], b[1], carry);
    let (r2, carry) = add_word(a[2], b[2], carry);
    let (r3, carry) = add_word(a[3], b[3], carry);
    ([r0, r1, r2, r3], carry)
}

#[cfg_attr(small_stack, inline(never))]
#[cfg_attr(not(small_stack), inline(always))]
pub(crate) fn sub(a: &Limbs, b: &Limbs) -> (Limbs, bool) {
    let (r0, borrow) = sub_word(a[0], b[0], false);
    let (r1, borrow) = sub_word(a[1], b[1], borrow);
    let (r2, borrow) = sub_word(a[2], b[2], borrow);
    let (r3, borrow) = sub_word(a[3], b[3], borrow);
    ([r0, r1, r2, r3], borrow)
}

/// On x86-64 only the intrinsics keep a carry chain whole when an operand is a constant.
#[inline(always)]
pub(crate) fn add_word(a: u64, b: u64, carry: bool) -> (u64, bool) {
    #[cfg(target_arch = "x86_64")]
    {
        let mut sum = 0;
        let carry = core::arch::x86_64::_addcarry_u64(carry.into(), a, b, &mut sum);
        (sum, carry != 0)
    }
    #[cfg(not(target_arch = "x86_64"))]
    a.carrying_add(b, carry)
}

#[inline(always)]
pub(crate) fn sub_word(a: u64, b: u64, borrow: bool) -> (u64, bool) {
    #[cfg(target_arch = "x86_64")]
    {
        let mut difference = 0;
        let borrow = core::arch::x86_64::_subborrow_u64(borrow.into(), a, b, &mut difference);
        (difference, borrow != 0)
    }
    #[cfg(not(target_arch = "x86_64"))]
    a.borrowing_sub(b, borrow)
}

#[inline(always)]
pub(crate) fn is_less(a: &Limbs, b: &Limbs) -> bool {
    sub(a, b).1
}

#[inline(always)]
pub(crate) fn is_zero(a: &Limbs) -> bool {
    a[0] | a[1] | a[2] | a[3] == 0
}

/// All ones or all zeros, hidden from the optimiser so that it cannot become a branch.
#[inline(always)]
pub(crate) fn mask(set: bool) -> u64 {
    opaque(-isize::from(set)) as u64
}

#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn opaque(word: isize) -> isize {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "arm"))]
    {
        let mut word = word;
        // SAFETY: the template is a comment, so no instruction runs and nothing changes.
        unsafe {
            core::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
        }
        word
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "arm")))]
    core::hint::black_box(word)
}

#[inline(always)]
pub(crate) fn and(a: &Limbs, mask: u64) -> Limbs {
    [a[0] & mask, a[1] & mask, a[2] & mask, a[3] & mask]
}

#[inline(always)]
pub(crate) fn xor(a: &Limbs, b: &Limbs) -> Limbs {
    [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]]
}

#[cfg_attr(small_stack, inline(never))]
#[cfg_attr(not(small_stack), inline(always))]
pub(crate) fn select(mask: u64, if_set: &Limbs, if_clear: &Limbs) -> Limbs {
    xor(if_clear, &and(&xor(if_set, if_clear), mask))
}

/// Halves the 257-bit integer whose highest bit is `top`.
#[inline(always)]
pub(crate) fn halve(a: &Limbs, top: bool) -> Limbs {
    [
        a[0] >> 1 | a[1] << 63,
        a[1] >> 1 | a[2] << 63,
        a[2] >> 1 | a[3] << 63,
        a[3] >> 1 | u64::from(top) << 63,
    ]
}

/// A loop that is spelled out even where the compiler optimises for size, as firmware has it do.
macro_rules! unrolled {
    ($index:ident in [$($value:literal),*] $body:block) => {{$({
        let $index: usize = $value;
        $body
    })*}};
}
pub(crate) use unrolled;

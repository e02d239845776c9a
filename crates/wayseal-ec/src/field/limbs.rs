//! 256-bit integers as four little-endian words. Nothing here branches on a value.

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

#[inline]
pub(crate) fn from_be_bytes(bytes: &[u8; 32]) -> Limbs {
    let words = bytes.as_chunks::<8>().0;
    core::array::from_fn(|i| u64::from_be_bytes(words[3 - i]))
}

#[inline]
pub(crate) fn to_be_bytes(limbs: &Limbs) -> [u8; 32] {
    let mut bytes = [0; 32];
    bytes.copy_from_slice([3, 2, 1, 0].map(|i| limbs[i].to_be_bytes()).as_flattened());
    bytes
}

#[inline(always)]
pub(crate) fn add(a: &Limbs, b: &Limbs) -> (Limbs, bool) {
    let (r0, carry) = add_word(a[0], b[0], false);
    let (r1, carry) = add_word(a[1], b[1], carry);
    let (r2, carry) = add_word(a[2], b[2], carry);
    let (r3, carry) = add_word(a[3], b[3], carry);
    ([r0, r1, r2, r3], carry)
}

#[inline(always)]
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
    opaque(u64::from(set).wrapping_neg())
}

#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn opaque(word: u64) -> u64 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    {
        let mut word = word;
        // SAFETY: the template is a comment, so no instruction runs and nothing changes.
        unsafe {
            core::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
        }
        word
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    core::hint::black_box(word)
}

#[inline(always)]
pub(crate) fn and(a: &Limbs, mask: u64) -> Limbs {
    [a[0] & mask, a[1] & mask, a[2] & mask, a[3] & mask]
}

#[inline(always)]
pub(crate) fn select(mask: u64, if_set: &Limbs, if_clear: &Limbs) -> Limbs {
    core::array::from_fn(|i| if_clear[i] ^ ((if_set[i] ^ if_clear[i]) & mask))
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

/// Adds `a·word` to `sum`, and returns the word that overflows.
#[inline(always)]
pub(crate) fn add_row(sum: &mut Limbs, a: &Limbs, word: u64) -> u64 {
    let (l0, h0) = a[0].carrying_mul(word, 0);
    let (l1, h1) = a[1].carrying_mul(word, 0);
    let (l2, h2) = a[2].carrying_mul(word, 0);
    let (l3, h3) = a[3].carrying_mul(word, 0);
    let (row, carry) = add(&[l1, l2, l3, 0], &[h0, h1, h2, h3]);
    debug_assert!(!carry);
    let (low, carry) = add(sum, &[l0, row[0], row[1], row[2]]);
    *sum = low;
    add_word(row[3], 0, carry).0
}

/// The full product, as its low and high halves.
#[inline(always)]
pub(crate) fn multiply(a: &Limbs, b: &Limbs) -> (Limbs, Limbs) {
    let mut low = [0; 4];
    let mut window = [0; 4];
    for i in 0..4 {
        let top = add_row(&mut window, a, b[i]);
        low[i] = window[0];
        window = [window[1], window[2], window[3], top];
    }
    (low, window)
}

/// As [`multiply`], in 10 word products instead of 16.
#[inline(always)]
pub(crate) fn square(a: &Limbs) -> (Limbs, Limbs) {
    let product = |i: usize, j: usize| a[i].carrying_mul(a[j], 0);
    let ((t1, h01), (l02, h02), (l03, h03)) = (product(0, 1), product(0, 2), product(0, 3));
    let ((l12, h12), (l13, h13), (l23, h23)) = (product(1, 2), product(1, 3), product(2, 3));
    let ([t2, t3, t4, t5], carry) = add(&[h01, h02, h03, h13], &[l02, l03, l13, l23]);
    let t6 = add_word(h23, 0, carry).0;
    let ([t3, t4, t5, t6], _) = add(&[t3, t4, t5, t6], &[l12, h12, 0, 0]);

    let ([t1, t2, t3, t4], carry) = add(&[t1, t2, t3, t4], &[t1, t2, t3, t4]);
    let (t5, carry) = add_word(t5, t5, carry);
    let (t6, t7) = add_word(t6, t6, carry);

    let ((l0, h0), (l1, h1), (l2, h2), (l3, h3)) =
        (product(0, 0), product(1, 1), product(2, 2), product(3, 3));
    let ([t1, t2, t3, t4], carry) = add(&[t1, t2, t3, t4], &[h0, l1, h1, l2]);
    let (t5, carry) = add_word(t5, h2, carry);
    let (t6, carry) = add_word(t6, l3, carry);
    let (t7, _) = add_word(t7.into(), h3, carry);
    ([l0, t1, t2, t3], [t4, t5, t6, t7])
}

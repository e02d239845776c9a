@ Arithmetic modulo p = 2^256 - 2^224 + 2^192 + 2^96 - 1, on eight little-endian words.
@ It is straight-line code, in Thumb-2 or Arm instructions. Results are fully reduced.
@
@ These routines are only for `entries.s`. Each leaves its result in r0-r7, the accumulator, and may
@ change every other register. The stack stays aligned to eight bytes.
@
@ `umaal lo, hi, x, y` sets hi:lo to lo + hi + x*y. It leaves the flags alone, so any number of
@ its carry chains can run beside one chain of `adcs`.

.syntax unified
.section .text.wayseal_p256, "ax", %progbits
.p2align 2

@ Adds p to the accumulator if r8 is all ones, and nothing if it is zero.
.macro p256_add_prime_if_r8
    adds r0, r0, r8
    adcs r1, r1, r8
    adcs r2, r2, r8
    adcs r3, r3, #0
    adcs r4, r4, #0
    adcs r5, r5, #0
    adcs r6, r6, r8, lsr #31
    adcs r7, r7, r8
.endm

@ Adds the number at r12 to the accumulator, or subtracts it.
.macro p256_combine first, next
    ldm r12!, {r8-r11}
    \first r0, r0, r8
    \next r1, r1, r9
    \next r2, r2, r10
    \next r3, r3, r11
    ldm r12, {r8-r11}
    \next r4, r4, r8
    \next r5, r5, r9
    \next r6, r6, r10
    \next r7, r7, r11
.endm

p256_add:
    p256_combine adds, adcs
    mov r8, #0
    adc r8, r8, #0
    adds r0, r0, #1 @ Subtracts p, by adding 2^256 - p.
    adcs r1, r1, #0
    adcs r2, r2, #0
    sbcs r3, r3, #0
    sbcs r4, r4, #0
    sbcs r5, r5, #0
    sbcs r6, r6, #1
    adcs r7, r7, #0
    sbc r8, r8, #0
    p256_add_prime_if_r8
    bx lr

p256_sub:
    p256_combine subs, sbcs
    sbc r8, r8, r8
    p256_add_prime_if_r8
    bx lr

p256_half:
    and r8, r0, #1
    rsb r8, r8, #0
    p256_add_prime_if_r8
    .irp word, r7, r6, r5, r4, r3, r2, r1, r0
        rrxs \word, \word
    .endr
    bx lr

@ Ends column k of a square: doubles its cross products, and adds the diagonal, whose chain is r9.
@ `diagonal` is a[k/2] in an even column, and holds zero in an odd one.
.macro p256_square_column k, word, diagonal
    adcs \word, \word, \word
    umaal \word, r9, \diagonal, \diagonal
    str \word, [sp, #4*\k]
.endm

@ The cross products' chains are r10, r11, r12 and lr. One that ends starts a column.
p256_square:
    push {r11, lr}
    sub sp, sp, #64
    mov lr, #0
    cmn lr, #0 @ Clears the carry.
    umull r8, r9, r0, r0
    str r8, [sp]
    umull r8, r10, r0, r1
    p256_square_column 1, r8, lr
    mov r8, #0
    umaal r8, r10, r0, r2
    p256_square_column 2, r8, r1
    umull r8, r11, r0, r3
    umaal r8, r10, r1, r2
    p256_square_column 3, r8, lr
    mov r8, #0
    umaal r8, r11, r0, r4
    umaal r8, r10, r1, r3
    p256_square_column 4, r8, r2
    umull r8, r12, r0, r5
    umaal r8, r11, r1, r4
    umaal r8, r10, r2, r3
    p256_square_column 5, r8, lr
    mov r8, #0
    umaal r8, r12, r0, r6
    umaal r8, r11, r1, r5
    umaal r8, r10, r2, r4
    p256_square_column 6, r8, r3
    umull r8, lr, r0, r7
    mov r0, #0
    umaal r8, r12, r1, r6
    umaal r8, r11, r2, r5
    umaal r8, r10, r3, r4
    p256_square_column 7, r8, r0
    add r9, r9, #1 @ The 2^256 that the reduction expects.
    umaal lr, r12, r1, r7
    umaal lr, r11, r2, r6
    umaal lr, r10, r3, r5
    p256_square_column 8, lr, r4
    mov r8, #0
    umaal r8, r12, r2, r7
    umaal r8, r11, r3, r6
    umaal r8, r10, r4, r5
    p256_square_column 9, r8, r0
    umaal r12, r11, r3, r7
    umaal r12, r10, r4, r6
    p256_square_column 10, r12, r5
    mov r8, #0
    umaal r8, r11, r4, r7
    umaal r8, r10, r5, r6
    p256_square_column 11, r8, r0
    umaal r11, r10, r5, r7
    p256_square_column 12, r11, r6
    mov r8, #0
    umaal r8, r10, r6, r7
    p256_square_column 13, r8, r0
    p256_square_column 14, r10, r7
    adc r9, r9, #0
    str r9, [sp, #4*15]
    b p256_reduce

@ Adds `word` times r4-r7, and `low`, to the window r8-r11. Its lowest word leaves through `low`.
.macro p256_row low, word
    umaal \low, r8, \word, r4
    umaal r8, r9, \word, r5
    umaal r9, r10, \word, r6
    umaal r10, r11, \word, r7
.endm

@ Adds r4-r7 times the number at r12 to the product, from its word `at` up.
@ The first half starts from eight words of ones, plus one: the 2^256 that the reduction expects.
.macro p256_half_product at
    mov r8, #(1 - \at / 4)
    .irp window, r9, r10, r11
        mov \window, #0
    .endr
    .irp i, 0, 2, 4, 6
        ldrd r2, r3, [r12, #4*\i]
        .if \at
            ldrd r0, r1, [sp, #4*(\at+\i)]
        .else
            mvn r0, #0
            mvn r1, #0
        .endif
        p256_row r0, r2
        p256_row r1, r3
        strd r0, r1, [sp, #4*(\at+\i)]
    .endr
    strd r8, r9, [sp, #4*(\at+8)]
    strd r10, r11, [sp, #4*(\at+10)]
.endm

@ The product of the numbers at r11 and r12. One of them must be reduced.
p256_multiply:
    push {r11, lr}
    sub sp, sp, #64
    ldm r11!, {r4-r7}
    mov lr, r11
    p256_half_product 0
    ldm lr, {r4-r7}
    p256_half_product 4

@ The two other chains of a column. It takes the register of factor k-8, which is no longer needed.
.macro p256_reduce_column word, below6, below7
    umaal \word, r9, \below6, r10
    umaal \word, r8, \below7, r11
.endm

@ Montgomery reduction of the 16 words on the stack. As p = -1 mod 2^32, factor m[k] is the word
@ that it clears, and column k gains m[k-3] + m[k-6] + (2^32 - 1)*m[k-7]: three carry chains.
@ The upper half also gains 2^256 - p, whose lowest word the product already has. So the last carry
@ says whether p is to be added back.
p256_reduce:
    pop {r0-r7, r12, lr}
    mov r8, #0
    mov r9, #0
    mov r10, #1
    mvn r11, #0
    adds r3, r3, r0
    adcs r4, r4, r1
    adcs r5, r5, r2
    adcs r6, r6, r3
    umaal r6, r9, r0, r10
    adcs r7, r7, r4
    p256_reduce_column r7, r1, r0
    adcs r0, r12, r5
    p256_reduce_column r0, r2, r1
    adcs r1, lr, r6
    p256_reduce_column r1, r3, r2
    pop {r2, lr}
    adcs r2, r2, r7
    p256_reduce_column r2, r4, r3
    adcs r3, lr, r11
    p256_reduce_column r3, r5, r4
    pop {r4, lr}
    adcs r4, r4, r11
    p256_reduce_column r4, r6, r5
    adcs r5, lr, r11
    p256_reduce_column r5, r7, r6
    pop {r6, lr}
    sub r9, r9, #2 @ That chain's carry is 0 or 1, and this column gains 2^32 - 2.
    adcs r6, r6, r9
    umaal r6, r8, r7, r11
    adcs r7, lr, r8
    sbc r8, r8, r8
    p256_add_prime_if_r8
    pop {r11, pc}

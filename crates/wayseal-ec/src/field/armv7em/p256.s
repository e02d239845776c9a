@ Arithmetic modulo p = 2^256 - 2^224 + 2^192 + 2^96 - 1, on eight little-endian words.
@ Each routine takes (out, a[, b]) and is straight-line code. Results are fully reduced.
@
@ `umaal lo, hi, x, y` sets hi:lo to lo + hi + x*y. It leaves the flags alone, so any number of
@ its carry chains can run beside one chain of `adcs`.

.syntax unified
.thumb

.macro p256_routine name
    .section .text.\name, "ax", %progbits
    .global \name
    .hidden \name
    .type \name, %function
    .p2align 2
    .thumb_func
\name:
    push {r0, r4-r11, lr}
.endm

@ Stores r0-r7 through the saved `out`.
.macro p256_return
    pop {r12}
    stm r12, {r0-r7}
    pop {r4-r11, pc}
.endm

@ Adds p to r0-r7 if r8 is all ones, and nothing if it is zero.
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

@ Reduces a value below 2p, held in r0-r7 and the carry flag.
.macro p256_reduce_once
    mov r8, #0
    adc r8, r8, #0
    subs r0, r0, #0xffffffff
    sbcs r1, r1, #0xffffffff
    sbcs r2, r2, #0xffffffff
    sbcs r3, r3, #0
    sbcs r4, r4, #0
    sbcs r5, r5, #0
    sbcs r6, r6, #1
    sbcs r7, r7, #0xffffffff
    sbc r8, r8, #0
    p256_add_prime_if_r8
.endm

@ Column k of the reduction. It takes the register of factor k-8, which is no longer needed.
.macro p256_reduce_column k, word, below3, below6, below7
    ldr \word, [sp, #4*\k]
    adcs \word, \word, \below3
    umaal \word, r9, \below6, r10
    umaal \word, r8, \below7, r11
.endm

@ Montgomery reduction of the 16 words on the stack. As p = -1 mod 2^32, factor m[k] is the word
@ that it clears, and column k gains m[k-3] + m[k-6] + (2^32 - 1)*m[k-7]: three carry chains.
.macro p256_reduce_product
    ldm sp, {r0-r7}
    mov r8, #0
    mov r9, #0
    mov r10, #1
    mov r11, #0xffffffff
    adds r3, r3, r0
    adcs r4, r4, r1
    adcs r5, r5, r2
    adcs r6, r6, r3
    umaal r6, r9, r0, r10
    adcs r7, r7, r4
    umaal r7, r9, r1, r10
    umaal r7, r8, r0, r11
    p256_reduce_column 8, r0, r5, r2, r1
    p256_reduce_column 9, r1, r6, r3, r2
    p256_reduce_column 10, r2, r7, r4, r3
    p256_reduce_column 11, r3, #0, r5, r4
    p256_reduce_column 12, r4, #0, r6, r5
    p256_reduce_column 13, r5, #0, r7, r6
    ldrd r6, r12, [sp, #4*14]
    adcs r6, r6, r9
    umaal r6, r8, r7, r11
    adcs r7, r12, r8
    add sp, sp, #64
    p256_reduce_once
.endm

@ Adds `word` times r4-r7, and `low`, to the window r8-r11. Its lowest word leaves through `low`.
.macro p256_row low, word
    umaal \low, r8, \word, r4
    umaal r8, r9, \word, r5
    umaal r9, r10, \word, r6
    umaal r10, r11, \word, r7
.endm

@ Adds a times the next four words of b to the product, from its word `at` up.
.macro p256_half_product at
    ldm r2!, {r4-r7}
    .irp window, r8, r9, r10, r11
        mov \window, #0
    .endr
    .irp i, 0, 2, 4, 6
        ldrd r0, r3, [r1, #4*\i]
        .if \at
            ldrd r12, lr, [sp, #4*(\at+\i)]
        .else
            mov r12, #0
            mov lr, #0
        .endif
        p256_row r12, r0
        p256_row lr, r3
        strd r12, lr, [sp, #4*(\at+\i)]
    .endr
    strd r8, r9, [sp, #4*(\at+8)]
    strd r10, r11, [sp, #4*(\at+10)]
.endm

p256_routine wayseal_p256_multiply
    sub sp, sp, #64
    p256_half_product 0
    p256_half_product 4
    p256_reduce_product
    p256_return

@ Ends column k of a square: doubles its cross products, and adds the diagonal, whose chain is r9.
@ `diagonal` is a[k/2] in an even column, and holds zero in an odd one.
.macro p256_square_column k, word, diagonal
    adcs \word, \word, \word
    umaal \word, r9, \diagonal, \diagonal
    str \word, [sp, #4*\k]
.endm

@ a is in r0-r7. The cross products' chains are r10, r11, r12 and lr. One that ends starts a column.
p256_routine wayseal_p256_square
    sub sp, sp, #64
    ldm r1, {r0-r7}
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
    p256_reduce_product
    p256_return

@ Leaves a + b or a - b in r0-r7 and the carry flag.
.macro p256_combine first, next
    mov r12, r2
    ldm r1, {r0-r7}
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

p256_routine wayseal_p256_add
    p256_combine adds, adcs
    p256_reduce_once
    p256_return

p256_routine wayseal_p256_sub
    p256_combine subs, sbcs
    sbc r8, r8, r8
    p256_add_prime_if_r8
    p256_return

p256_routine wayseal_p256_half
    ldm r1, {r0-r7}
    sbfx r8, r0, #0, #1
    p256_add_prime_if_r8
    .irp word, r7, r6, r5, r4, r3, r2, r1, r0
        rrxs \word, \word
    .endr
    p256_return

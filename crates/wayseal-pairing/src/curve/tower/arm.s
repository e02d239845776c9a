@ Arithmetic modulo a prime p of n little-endian words, whose top bit is free.
@ Each routine takes (out, a, b, p, -1/p mod 2^32), and is straight-line code in Thumb-2 or Arm
@ instructions. Inputs and results are fully reduced. Numbers are aligned only to words, so no `ldrd` reads one.
@
@ `umaal lo, hi, x, y` sets hi:lo to lo + hi + x*y, and leaves the flags alone.

.syntax unified

.macro montgomery_function name, n
    .section .text.\name\n, "ax", %progbits
    .global \name\n
    .hidden \name\n
    .type \name\n, %function
    .p2align 2
\name\n:
.endm

@ Four words of [r0] = [r1] + [r2], or minus. With `masked`, [r2] counts only if r12 is all ones.
.macro montgomery_four_words first, next, masked
    ldm r1!, {r4-r7}
    ldm r2!, {r8-r11}
    .if \masked
        .irp word, r8, r9, r10, r11
            and \word, \word, r12
        .endr
    .endif
    \first r4, r4, r8
    \next r5, r5, r9
    \next r6, r6, r10
    \next r7, r7, r11
    stm r0!, {r4-r7}
.endm

.macro montgomery_chain n, first, next, masked=0
    montgomery_four_words \first, \next, \masked
    .rept \n / 4 - 1
        montgomery_four_words \next, \next, \masked
    .endr
.endm

@ Makes the result just written, and p at r3, the operands of the next chain.
.macro montgomery_again n
    sub r0, r0, #4*\n
    mov r1, r0
    mov r2, r3
.endm

@ Adds `word` times r4-r7, and `low`, to the window r8-r11. Its lowest word leaves through `low`.
.macro montgomery_row low, word
    umaal \low, r8, \word, r4
    umaal r8, r9, \word, r5
    umaal r9, r10, \word, r6
    umaal r10, r11, \word, r7
.endm

.macro montgomery_clear_window
    .irp window, r8, r9, r10, r11
        mov \window, #0
    .endr
.endm

@ Adds r4-r7 times the next `count` words at r12 to the product, from its word `at` up.
.macro montgomery_rows at, count, is_first=0
    .set montgomery_at, \at
    .rept \count / 2
        ldm r12!, {r2, r3}
        .if \is_first
            mov r0, #0
            mov r1, #0
        .else
            ldrd r0, r1, [sp, #4*montgomery_at]
        .endif
        montgomery_row r0, r2
        montgomery_row r1, r3
        strd r0, r1, [sp, #4*montgomery_at]
        .set montgomery_at, montgomery_at + 2
    .endr
.endm

@ Adds a times the next four words of b, which lr points to.
.macro montgomery_product_block n, at, is_first=0
    ldr r12, [sp, #8*\n + 4]
    ldm lr!, {r4-r7}
    montgomery_clear_window
    montgomery_rows \at, \n, \is_first
    strd r8, r9, [sp, #4*(\at + \n)]
    strd r10, r11, [sp, #4*(\at + \n + 2)]
.endm

@ Clears four words of the product. Their factors meet the first four words of p as they are found,
@ and then take the place of those. The carry out of the block waits in the flag for the next.
.macro montgomery_reduction_block n, at, first=adcs
    ldr r12, [sp, #8*\n + 12]
    ldm r12!, {r4-r7}
    montgomery_clear_window
    .irp i, 0, 1, 2, 3
        ldr r0, [sp, #4*(\at + \i)]
        add r1, r0, r8
        mul r2, r1, lr
        str r2, [sp, #4*(\at + \i)]
        montgomery_row r0, r2
    .endr
    ldrd r4, r5, [sp, #4*\at]
    ldrd r6, r7, [sp, #4*(\at + 2)]
    montgomery_rows (\at+4), (\n-4)
    add r12, sp, #4*(\at + \n)
    ldm r12, {r0-r3}
    \first r0, r0, r8
    adcs r1, r1, r9
    adcs r2, r2, r10
    adcs r3, r3, r11
    stm r12, {r0-r3}
.endm

.macro montgomery_field n
    montgomery_function wayseal_montgomery_add_, \n
        push {r4-r11}
        montgomery_chain \n, adds, adcs
        montgomery_again \n
        b .Lmontgomery_difference_\n
    .global wayseal_montgomery_sub_\n
    .hidden wayseal_montgomery_sub_\n
    .type wayseal_montgomery_sub_\n, %function
    wayseal_montgomery_sub_\n:
        push {r4-r11}
    .Lmontgomery_difference_\n:
        montgomery_chain \n, subs, sbcs
        sbc r12, r12, r12
        montgomery_again \n
        montgomery_chain \n, adds, adcs, 1
        pop {r4-r11}
        bx lr

    @ Above the product of 2n words lie the four pointers, ten registers, and the fifth argument.
    montgomery_function wayseal_montgomery_multiply_, \n
        push {r0-r12, lr}
        sub sp, sp, #8*\n
        mov lr, r2
        montgomery_product_block \n, 0, 1
        montgomery_product_block \n, 4
        .if \n == 12
            montgomery_product_block \n, 8
        .endif
        ldr lr, [sp, #8*\n + 56]
        montgomery_reduction_block \n, 0, adds
        montgomery_reduction_block \n, 4
        .if \n == 12
            montgomery_reduction_block \n, 8
        .endif
        @ The upper half is below 2p, so its difference with p modulo p is the result.
        ldr r0, [sp, #8*\n]
        add r1, sp, #4*\n
        ldr r2, [sp, #8*\n + 12]
        mov r3, r2
        bl wayseal_montgomery_sub_\n
        add sp, sp, #8*\n + 16
        pop {r4-r12, pc}
.endm

montgomery_field 8
montgomery_field 12

@ What Rust calls: single operations, the formulas of `point.rs`, and the scan of a table.
@ No branch or address depends on a number's value.

@ The places in a frame: three temporary numbers, then the pointers that came as arguments.
.set p256_t0, 0
.set p256_t1, 32
.set p256_t2, 64
.set p256_x, 96
.set p256_y, 100
.set p256_z, 104
.set p256_other_x, 108
.set p256_other_y, 152
.set p256_out, p256_x
.set p256_a, p256_y
.set p256_b, p256_z

.macro p256_function name
    .global \name
    .hidden \name
    .type \name, %function
\name:
.endm

.macro p256_enter name
    p256_function \name
    push {r0-r12, lr}
    sub sp, sp, #96
.endm

.macro p256_address register, place
    .if p256_\place < p256_x
        add \register, sp, #p256_\place
    .else
        ldr \register, [sp, #p256_\place]
    .endif
.endm

.macro p256_load place
    p256_address r0, \place
    ldm r0, {r0-r7}
.endm

.macro p256_store place
    p256_address r12, \place
    stm r12, {r0-r7}
.endm

.macro p256_plus place
    p256_address r12, \place
    bl p256_add
.endm

.macro p256_minus place
    p256_address r12, \place
    bl p256_sub
.endm

.macro p256_product a, b
    p256_address r11, \a
    p256_address r12, \b
    bl p256_multiply
.endm

.macro p256_leave place
    p256_store \place
    add sp, sp, #112
    pop {r4-r12, pc}
.endm

p256_enter wayseal_p256_multiply
    p256_product a, b
    p256_leave out

p256_enter wayseal_p256_square
    p256_load a
    bl p256_square
    p256_leave out

p256_enter wayseal_p256_add
    p256_load a
    p256_plus b
    p256_leave out

p256_enter wayseal_p256_sub
    p256_load a
    p256_minus b
    p256_leave out

p256_enter wayseal_p256_half
    p256_load a
    bl p256_half
    p256_leave out

p256_enter wayseal_p256_double
    p256_load z
    bl p256_square
    p256_store t0 @ zz
    p256_plus x
    p256_store t1
    p256_load x
    p256_minus t0
    p256_store t0
    p256_product t0, t1
    p256_store t0 @ product
    bl p256_half
    p256_plus t0
    p256_store t0 @ slope
    p256_product y, z
    p256_store z
    p256_load y
    bl p256_square
    p256_store t1 @ yy
    bl p256_square
    p256_store y @ yyyy
    p256_product x, t1
    p256_store t1 @ xyy
    p256_load t0
    bl p256_square
    p256_minus t1
    p256_minus t1
    p256_store x
    p256_load t1
    p256_minus x
    p256_store t1
    p256_product t0, t1
    p256_minus y
    p256_leave y

p256_enter wayseal_p256_add_distinct
    p256_load z
    bl p256_square
    p256_store t0 @ zz
    p256_product t0, z
    p256_store t1 @ zzz
    p256_product other_y, t1
    p256_minus y
    p256_store t1 @ dy
    p256_product other_x, t0
    p256_minus x
    p256_store t0 @ dx
    bl p256_square
    p256_store t2 @ dx2
    p256_product z, t0
    p256_store z
    p256_product t2, t0
    p256_store t0 @ dx3
    p256_product x, t2
    p256_store t2 @ x_scaled
    p256_product y, t0
    p256_store y @ y_scaled
    p256_load t1
    bl p256_square
    p256_minus t0
    p256_minus t2
    p256_minus t2
    p256_store x
    p256_load t2
    p256_minus x
    p256_store t2
    p256_product t1, t2
    p256_minus y
    p256_leave y

@ Takes (out, first, end, index), and reads a number every 64 bytes. Each byte of r12 counts down from
@ 128 + index. While its top bit is set, `sel` takes the new number, so the one at `index` stays.
p256_function wayseal_p256_scan
    push {r0, r4-r11, lr}
    mov r0, #1
    orr r0, r0, r0, lsl #8
    orr r0, r0, r0, lsl #16
    push {r0, r2}
    add r3, r3, #128
    mul r12, r3, r0
    mov lr, r1
1:
    uadd8 r8, r12, r12
    ldm lr!, {r8-r11}
    sel r0, r8, r0
    sel r1, r9, r1
    sel r2, r10, r2
    sel r3, r11, r3
    ldm lr, {r8-r11}
    sel r4, r8, r4
    sel r5, r9, r5
    sel r6, r10, r6
    sel r7, r11, r7
    ldrd r8, r9, [sp]
    sub r12, r12, r8
    add lr, lr, #48
    cmp lr, r9
    blo 1b
    pop {r8, r9, r12}
    stm r12, {r0-r7}
    pop {r4-r11, pc}

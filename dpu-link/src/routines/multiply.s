// Integer products, as sums of byte products. Zero halves are skipped by jumps that cost nothing.

.routine __mul32 2 1
    lsr r3, r0, 16, nz, first_is_wide
    lsr r3, r1, 16, nz, only_second_is_wide
    mul_ul_ul r2, r0, r1, large, halves
    move r0, r2
    jump r23
only_second_is_wide:
    mul_ul_ul r2, r0, r1, true, second_is_wide
first_is_wide:
    mul_ul_ul r2, r0, r1
    mul_ul_ul r4, r3, r1;  lsl_add r2, r2, r4, 16
    mul_ul_uh r4, r3, r1;  lsl_add r2, r2, r4, 24
    mul_uh_ul r4, r3, r1;  lsl_add r2, r2, r4, 24
    lsr r3, r1, 16, z, halves
second_is_wide:
    mul_ul_ul r4, r3, r0;  lsl_add r2, r2, r4, 16
    mul_ul_uh r4, r3, r0;  lsl_add r2, r2, r4, 24
    mul_uh_ul r4, r3, r0;  lsl_add r2, r2, r4, 24
halves:
    mul_ul_uh r4, r0, r1;  lsl_add r2, r2, r4, 8
    mul_uh_ul r4, r0, r1;  lsl_add r2, r2, r4, 8
    mul_uh_uh r4, r0, r1;  lsl_add r0, r2, r4, 16
    jump r23

.routine __mul64 4 2
// Each high word times the other's low word goes to r0.
    lsr r4, r1, 16
    lsr r5, r3, 16
    lsr r6, r0, 16, sz, 1f
    mul_ul_ul r7, r0, r3
    mul_ul_uh r8, r0, r3;  lsl_add r7, r7, r8, 8
    mul_uh_ul r8, r0, r3;  lsl_add r7, r7, r8, 8
    mul_ul_ul r8, r0, r5;  lsl_add r7, r7, r8, 16
    mul_uh_uh r8, r0, r3;  lsl_add r7, r7, r8, 16
    mul_ul_ul r8, r6, r3;  lsl_add r7, r7, r8, 16
    mul_ul_uh r8, r0, r5;  lsl_add r7, r7, r8, 24
    mul_uh_ul r8, r0, r5;  lsl_add r7, r7, r8, 24
    mul_ul_uh r8, r6, r3;  lsl_add r7, r7, r8, 24
    mul_uh_ul r8, r6, r3;  lsl_add r0, r7, r8, 24
1:  lsr r6, r2, 16, sz, __mul_add_wide
    mul_ul_ul r8, r2, r1;  add r0, r0, r8
    mul_ul_uh r8, r2, r1;  lsl_add r0, r0, r8, 8
    mul_uh_ul r8, r2, r1;  lsl_add r0, r0, r8, 8
    mul_ul_ul r8, r2, r4;  lsl_add r0, r0, r8, 16
    mul_uh_uh r8, r2, r1;  lsl_add r0, r0, r8, 16
    mul_ul_ul r8, r6, r1;  lsl_add r0, r0, r8, 16
    mul_ul_uh r8, r2, r4;  lsl_add r0, r0, r8, 24
    mul_uh_ul r8, r2, r4;  lsl_add r0, r0, r8, 24
    mul_ul_uh r8, r6, r1;  lsl_add r0, r0, r8, 24
    mul_uh_ul r8, r6, r1;  lsl_add r0, r0, r8, 24, true, __mul_add_wide

.routine __umul32_wide 2 2
    lsr r4, r1, 16
    lsr r5, r0, 16
    move r3, r0
    move r0, 0, true, __mul_add_wide

.shared __mul_add_wide
// Returns r1 * r3, unsigned, with r0 added to the high word. r4 and r5 are the factors' upper halves.
    mul_ul_ul r6, r1, r3
    mul_ul_uh r8, r1, r3;  lsl_add r6, r6, r8, 8
    mul_uh_ul r8, r1, r3;  lsl_add r6, r6, r8, 8
    mul_uh_uh r8, r1, r3
    or zero, r4, r5, z, short
    lsr_add r7, r8, r6, 16
    mul_ul_ul r8, r1, r5;  add r7, r7, r8
    mul_ul_ul r8, r4, r3;  add r7, r7, r8
    mul_ul_uh r8, r1, r5;  lsl_add r7, r7, r8, 8
    mul_uh_ul r8, r1, r5;  lsl_add r7, r7, r8, 8
    mul_ul_uh r8, r4, r3;  lsl_add r7, r7, r8, 8
    mul_uh_ul r8, r4, r3;  lsl_add r7, r7, r8, 8
    mul_uh_uh r8, r1, r5;  add r0, r0, r8
    mul_ul_ul r8, r4, r5;  add r0, r0, r8
    mul_uh_uh r8, r4, r3;  add r0, r0, r8
    mul_ul_uh r8, r4, r5;  lsl_add r0, r0, r8, 8
    mul_uh_ul r8, r4, r5;  lsl_add r0, r0, r8, 8
    mul_uh_uh r8, r4, r5;  lsl_add r0, r0, r8, 16
    lsr_add r0, r0, r7, 16
    extuh r6, r6
    lsl_add r1, r6, r7, 16
    jump r23
short:
    lsl_add r1, r6, r8, 16
    jump r23

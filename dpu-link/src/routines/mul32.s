// r0 = r0 * r1, as the sum of the byte products that reach the low word.
    or r2, r0, r1
    lsr zero, r2, 8, nz, wider
    mul_ul_ul r0, r0, r1
    jump r23
wider:
    mul_ul_ul r2, r0, r1
    lsr r4, r0, 16, z, first_is_short
    mul_ul_ul r3, r4, r1
    lsl_add r2, r2, r3, 16
    mul_ul_uh r3, r4, r1
    lsl_add r2, r2, r3, 24
    mul_uh_ul r3, r4, r1
    lsl_add r2, r2, r3, 24
first_is_short:
    lsr r4, r1, 16, z, second_is_short
    mul_ul_ul r3, r4, r0
    lsl_add r2, r2, r3, 16
    mul_ul_uh r3, r4, r0
    lsl_add r2, r2, r3, 24
    mul_uh_ul r3, r4, r0
    lsl_add r2, r2, r3, 24
second_is_short:
    mul_ul_uh r3, r0, r1
    lsl_add r2, r2, r3, 8
    mul_uh_ul r3, r0, r1
    lsl_add r2, r2, r3, 8
    mul_uh_uh r3, r0, r1
    lsl_add r0, r2, r3, 16
    jump r23

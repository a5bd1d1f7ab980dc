// d0 = r0 * r1, unsigned, from four products of 16-bit halves.
    lsr r3, r0, 16
    lsr r4, r1, 16
    // r5 = low * low
    mul_ul_ul r5, r0, r1
    mul_ul_uh r2, r0, r1
    lsl_add r5, r5, r2, 8
    mul_uh_ul r2, r0, r1
    lsl_add r5, r5, r2, 8
    mul_uh_uh r2, r0, r1
    lsl_add r5, r5, r2, 16
    // r6 = high * low, plus the top of r5; it cannot carry
    mul_ul_ul r6, r3, r1
    mul_ul_uh r2, r3, r1
    lsl_add r6, r6, r2, 8
    mul_uh_ul r2, r3, r1
    lsl_add r6, r6, r2, 8
    mul_uh_uh r2, r3, r1
    lsl_add r6, r6, r2, 16
    lsr_add r6, r6, r5, 16
    // r1 = low * high, plus the bottom of r6; nor can this
    mul_ul_ul r1, r0, r4
    mul_ul_uh r2, r0, r4
    lsl_add r1, r1, r2, 8
    mul_uh_ul r2, r0, r4
    lsl_add r1, r1, r2, 8
    mul_uh_uh r2, r0, r4
    lsl_add r1, r1, r2, 16
    extuh r2, r6
    add r1, r1, r2
    // r0 = high * high, plus the tops of both
    mul_ul_ul r0, r3, r4
    mul_ul_uh r2, r3, r4
    lsl_add r0, r0, r2, 8
    mul_uh_ul r2, r3, r4
    lsl_add r0, r0, r2, 8
    mul_uh_uh r2, r3, r4
    lsl_add r0, r0, r2, 16
    lsr_add r0, r0, r6, 16
    lsr_add r0, r0, r1, 16
    extuh r5, r5
    lsl_add r1, r5, r1, 16
    jump r23

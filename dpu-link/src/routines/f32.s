// Arithmetic on `f32`. No routine changes r1, so a loop can keep its second operand there.

.routine __addsf3 2 1
// The smaller number's aligned mantissa is added to the larger number as it is. If that leaves the
// exponent alone, only rounding is left to do.
// r6 is the larger number, r2 its exponent, r3 the smaller's mantissa, r4 what falls off it.
    lsl r2, r0, 1
    lsl r3, r1, 1
    jltu r2, r3, second_is_larger
    lsr r4, r3, 24
    lsr r2, r2, 24
    and r3, r1, 0x7fffff
    move r6, r0
ordered:
    rsub r5, r4, r2, sz, subnormal
    or r3, r3, 0x800000
align:
    jeq r2, 255, not_finite
    jgtu r5, 25, larger
    lsrx r4, r3, r5
    lsr r3, r3, r5
    xor zero, r0, r1, mi, subtract
    add r0, r6, r3
summed:
    xor r3, r0, r6
    lsr zero, r3, 23, nz, new_exponent
    lsr_add r0, r0, r4, 31
    jneq mneg, r4, done
    and r0, r0, -2
done:
    jump r23
second_is_larger:
    lsr r4, r2, 24
    lsr r2, r3, 24
    and r3, r0, 0x7fffff
    move r6, r1, true, ordered
subtract:
    sub r4, zero, r4
    subc r0, r6, r3, true, summed
new_exponent:
    // The sum of the mantissas is what remains without the old exponent, less one.
    lsl r3, r0, 7
    lsl_sub r3, r3, r2, 30
    add r3, r3, 0x40000000
    lsr_add r3, r3, r4, 25
    lsl r5, r4, 7
    and r0, mneg, r6, true, __f32_normalize
subnormal:
    add r5, r5, -1, pl, align
    // Both are subnormal or zero, so the sum is exact.
    xor zero, r0, r1, mi, 1f
    add r0, r6, r3, true, done
1:  sub r0, r6, r3
    jneq mneg, r0, done
    move r0, 0, true, done
not_finite:
    lsl zero, r6, 9, nz, __f32_nan
    xor r0, r0, r1
    jeq mneg, r0, __f32_nan
larger:
    move r0, r6, true, done

.routine __mulsf3 2 1
    lsr r2, r0, 23
    extub r2, r2, z, unusual
    jeq r2, 255, unusual
    lsr r3, r1, 23
    extub r3, r3, z, unusual
    jeq r3, 255, unusual
    or r5, r0, 0x800000
    or r6, r1, 0x800000
unpacked:
    xor r0, r0, r1
    and r0, mneg, r0
    add r2, r2, r3
    // The nine byte products: r3 gets the upper 32 bits of their sum, and r4 the lower 16.
    mul_ul_ul r4, r5, r6
    mul_ul_uh r3, r5, r6;  lsl_add r4, r4, r3, 8
    mul_uh_ul r3, r5, r6;  lsl_add r4, r4, r3, 8
    mul_uh_uh r3, r5, r6;  lsr_add r3, r3, r4, 16
    lsr r7, r5, 16
    mul_ul_ul r8, r7, r6;  add r3, r3, r8
    mul_ul_uh r8, r7, r6;  lsl_add r3, r3, r8, 8
    lsr r6, r6, 16
    mul_ul_ul r8, r6, r7;  lsl_add r3, r3, r8, 16
    mul_ul_uh r8, r6, r5;  lsl_add r3, r3, r8, 8
    mul_ul_ul r8, r6, r5
    extuh r5, r4
    add r3, r3, r8, pl, below_two
    add r2, r2, -127, true, __f32_round
below_two:
    lsl r3, r3, 1
    add r2, r2, -128, true, __f32_round
unusual:
    move r7, unpacked
    move r8, 1, true, __f32_unusual

.routine __divsf3 2 1
    lsr r2, r0, 23
    extub r2, r2, z, unusual
    jeq r2, 255, unusual
    lsr r3, r1, 23
    extub r3, r3, z, unusual
    jeq r3, 255, unusual
    and r5, r0, 0x7fffff
    or r5, r5, 0x800000
    and r6, r1, 0x7fffff
    or r6, r6, 0x800000
unpacked:
    xor r0, r0, r1
    and r0, mneg, r0
    sub r2, r2, r3
    // The quotient in r4 starts with a 1, if need be by doubling the dividend.
    move r4, 1
    sub r5, r5, r6, geu, 1f
    lsl_add r5, r6, r5, 1
    add r2, r2, -1
    // The remainder in r5 has room for eight steps at a time.
1:  lsl r5, r5, 8
    div_step d4, r6, d4, 7;  div_step d4, r6, d4, 6;  div_step d4, r6, d4, 5;  div_step d4, r6, d4, 4
    div_step d4, r6, d4, 3;  div_step d4, r6, d4, 2;  div_step d4, r6, d4, 1;  div_step d4, r6, d4, 0
    lsl r5, r5, 8
    div_step d4, r6, d4, 7;  div_step d4, r6, d4, 6;  div_step d4, r6, d4, 5;  div_step d4, r6, d4, 4
    div_step d4, r6, d4, 3;  div_step d4, r6, d4, 2;  div_step d4, r6, d4, 1;  div_step d4, r6, d4, 0
    lsl r5, r5, 8
    div_step d4, r6, d4, 7;  div_step d4, r6, d4, 6;  div_step d4, r6, d4, 5;  div_step d4, r6, d4, 4
    div_step d4, r6, d4, 3;  div_step d4, r6, d4, 2;  div_step d4, r6, d4, 1;  div_step d4, r6, d4, 0
    lsl r3, r4, 7
    add r2, r2, 126, true, __f32_round
unusual:
    move r7, unpacked
    move r8, -1, true, __f32_unusual

.routine __f32_sqrt 1 1
// A bit of the root in r4 takes one step: it is set if the remainder in r5 holds 4 * root + 1.
    lsr r2, r0, 23, z, subnormal
    jgeu r2, 255, not_finite_or_negative
    lsl r5, r0, 8
    or r5, mneg, r5
unpacked:
    add r2, r2, 125
    asr r2, r2, 1, so, 1f
    lsr r5, r5, 1
1:  move r0, 1
    move r4, 0
    div_step d4, r0, d4, 30
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 28
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 26
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 24
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 22
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 20
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 18
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 16
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 14
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 12
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 10
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 8
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 6
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 4
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 2
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 0
    lsl r5, r5, 14
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 12
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 10
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 8
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 6
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 4
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 2
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 0
    lsl r5, r5, 4
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 2
    lsl_add r3, r0, r4, 2;  div_step d4, r3, d4, 0
    lsl r3, r4, 7
    move r0, 0, true, __f32_round
subnormal:
    clz r2, r0, max, done
    lsl r5, r0, r2
    sub r2, 9, r2, true, unpacked
not_finite_or_negative:
    jeq mneg, r0, done
    xor r2, r0, 0x7f800000
    jnz r2, __f32_nan
done:
    jump r23

.routine __f32_compare 2 1
// Returns 1 for greater, 2 for less, 4 for equal and 8 for unordered. The sign of the number with the
// larger magnitude decides, and only that one need be tested for NaN.
    lsl r2, r0, 1
    lsl r3, r1, 1
    jgtu r2, r3, by_sign
    jeq r2, r3, same_magnitude
    move r2, r3
    not r0, r1
by_sign:
    lsr r0, r0, 31
    add r0, r0, 1
decided:
    move r3, 0xff000000
    jleu r2, r3, done
    move r0, 8
done:
    jump r23
same_magnitude:
    jeq r0, r1, 1f
    jnz r2, by_sign
1:  move r0, 4, true, decided

.shared __f32_unusual
// For a product (r8 = 1) or quotient (r8 = -1) of r0 and r1, which are not both normal. If both are
// finite and not zero, it goes on at r7 with their exponents in r2 and r3 and their 24-bit mantissas
// in r5 and r6. Otherwise it returns the result.
    lsl r5, r0, 1
    lsl r6, r1, 1
    move r2, 0xff000000
    jgtu r5, r2, __f32_nan
    jgtu r6, r2, __f32_nan
    // Each operand pulls the result to infinity (1), to zero (-1) or nowhere. Opposite pulls give NaN.
    sub r4, r5, r2, z
    jnz r5, 1f
    move r4, -1
1:  jeq r6, r2, pulled
    neg r8, r8
    jz r6, pulled
    move r8, 0
    jnz r4, pulled
    lsr r2, r5, 24, nz, 1f
    clz r4, r5
    sub r2, 8, r4
    add r4, r4, -7
    lsl r5, r5, r4
1:  lsr r3, r6, 24, nz, 1f
    clz r4, r6
    sub r3, 8, r4
    add r4, r4, -7
    lsl r6, r6, r4
1:  lsl r5, r5, 8
    lsr1 r5, r5, 1
    lsr r5, r5, 8
    lsl r6, r6, 8
    lsr1 r6, r6, 1
    lsr r6, r6, 8
    jump r7
pulled:
    xor r0, r0, r1
    and r0, mneg, r0
    add r4, r4, r8, mi, done
    jz r4, __f32_nan
    or r0, r0, 0x7f800000
done:
    jump r23

.shared __f32_normalize
// As `__f32_round`, for a mantissa that may have leading zeros. If it is 0, the result is +0.
    clz r4, r3, max, 1f
    lsl r3, r3, r4
    sub r2, r2, r4, true, __f32_round
1:  move r0, 0
    jump r23

.shared __f32_round
// Returns the number with the sign bit r0, the biased exponent r2 + 1, and the mantissa r3, whose top
// bit is set. r5 is not 0 if there is more below. Carries into the exponent are right by themselves.
    jgeu r2, 254, out_of_range
pack:
    lsl_add r0, r0, r2, 23
    lsr_add r0, r0, r3, 8
    lsl r3, r3, 24, pl, done
    add r0, r0, 1
    jneq mneg, r3, done
    jnz r5, done
    and r0, r0, -2
done:
    jump r23
out_of_range:
    neg r4, r2, mi, overflow
    jgtu r4, 24, done
    lsrx r2, r3, r4
    or r5, r5, r2
    lsr r3, r3, r4
    move r2, 0, true, pack
overflow:
    or r0, r0, 0x7f800000
    jump r23

.shared __f32_nan
    move r0, 0x7fc00000
    jump r23

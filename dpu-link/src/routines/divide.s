// Unsigned division. `div_step` makes one bit of a quotient, so each routine jumps into a run of steps at
// the highest bit that can be set. No divisor is 0.

.routine __udivrem32 3 2
// Takes 0, the dividend and the divisor, which it leaves in r2. Returns the quotient and the remainder.
    clz r6, r1
    clz r7, r2
    sub r6, r6, r7, gts, done
    jump r6, done - 1
    div_step d0, r2, d0, 31;  div_step d0, r2, d0, 30;  div_step d0, r2, d0, 29
    div_step d0, r2, d0, 28;  div_step d0, r2, d0, 27;  div_step d0, r2, d0, 26
    div_step d0, r2, d0, 25;  div_step d0, r2, d0, 24;  div_step d0, r2, d0, 23
    div_step d0, r2, d0, 22;  div_step d0, r2, d0, 21;  div_step d0, r2, d0, 20
    div_step d0, r2, d0, 19;  div_step d0, r2, d0, 18;  div_step d0, r2, d0, 17
    div_step d0, r2, d0, 16;  div_step d0, r2, d0, 15;  div_step d0, r2, d0, 14
    div_step d0, r2, d0, 13;  div_step d0, r2, d0, 12;  div_step d0, r2, d0, 11
    div_step d0, r2, d0, 10;  div_step d0, r2, d0, 9;  div_step d0, r2, d0, 8
    div_step d0, r2, d0, 7;  div_step d0, r2, d0, 6;  div_step d0, r2, d0, 5
    div_step d0, r2, d0, 4;  div_step d0, r2, d0, 3;  div_step d0, r2, d0, 2
    div_step d0, r2, d0, 1;  div_step d0, r2, d0, 0
done:
    jump r23

.routine __udiv32_prepared 6 1
// For a divisor that serves many dividends. A byte's reciprocal has 24 bits, and the six highest of its
// products with the dividend give all of the quotient but the last 10 - r5 bits.
// r0 is the dividend, r1 the same with its halves exchanged, r2 the divisor, r4 the reciprocal
// (2^(24 + r5) - 1) / r2 or else 0, and r3 its upper two bytes. It changes none from r2 to r5.
    mul_uh_uh r6, r1, r3, z, by_steps
    mul_uh_ul r7, r1, r3;  lsl_add r6, r7, r6, 8
    mul_ul_uh r7, r1, r3;  add r6, r6, r7
    mul_uh_ul r7, r1, r4;  lsl_add r6, r7, r6, 8
    mul_ul_ul r7, r1, r3;  add r6, r6, r7
    mul_uh_uh r7, r0, r3;  add r6, r6, r7
    lsr r6, r6, r5
    // What remains fits in the upper half of r1. To the steps, the lower half is a mere fraction.
    mul_ul_ul r7, r6, r2;  lsl_sub r1, r1, r7, 16
    mul_uh_ul r7, r6, r2;  lsl_sub.u d0, r1, r7, 24
    jump r5, steps
steps:
    div_step d0, r2, d0, 25;  div_step d0, r2, d0, 24;  div_step d0, r2, d0, 23
    div_step d0, r2, d0, 22;  div_step d0, r2, d0, 21;  div_step d0, r2, d0, 20
    div_step d0, r2, d0, 19;  div_step d0, r2, d0, 18;  div_step d0, r2, d0, 17
    div_step d0, r2, d0, 16
    add r0, r0, r6
    jump r23
by_steps:
    move.u d0, r0, true, __udivrem32

.routine __udivrem32_prepared 6 2
// The same with the remainder, which takes one more instruction.
    mul_uh_uh r6, r1, r3, z, by_steps
    mul_uh_ul r7, r1, r3;  lsl_add r6, r7, r6, 8
    mul_ul_uh r7, r1, r3;  add r6, r6, r7
    mul_uh_ul r7, r1, r4;  lsl_add r6, r7, r6, 8
    mul_ul_ul r7, r1, r3;  add r6, r6, r7
    mul_uh_uh r7, r0, r3;  add r6, r6, r7
    lsr r6, r6, r5
    mul_ul_ul r7, r6, r2;  lsl_sub r1, r1, r7, 16
    mul_uh_ul r7, r6, r2;  lsl_sub.u d0, r1, r7, 24
    jump r5, steps
steps:
    div_step d0, r2, d0, 25;  div_step d0, r2, d0, 24;  div_step d0, r2, d0, 23
    div_step d0, r2, d0, 22;  div_step d0, r2, d0, 21;  div_step d0, r2, d0, 20
    div_step d0, r2, d0, 19;  div_step d0, r2, d0, 18;  div_step d0, r2, d0, 17
    div_step d0, r2, d0, 16
    add r0, r0, r6
    lsr r1, r1, 16
    jump r23
by_steps:
    move.u d0, r0, true, __udivrem32

.routine __udivrem64 4 4
// Returns the quotient in d0 and the remainder in d2.
    jnz r2, long_divisor
    clz r7, r3, z, full_word_divisor
    // The dividend's first word is divided at once, into d4. With r8 = 0, there is no second.
    move r8, 33
    move.u d4, r0, nz, 1f
    move.u d4, r1
    move r8, 0
1:  move r9, 1
    clz r6, r5
    sub r6, r6, r7, gts, stepped
    jump r6, stepped - 1
next_bits:
    // The top r9 bits of r4 enter the remainder, and the steps put bits of the quotient in their place.
    lslx r6, r4, r9
    lsl r5, r5, r9
    or r5, r5, r6
    jump r7, stepped
    div_step d4, r3, d4, 31;  div_step d4, r3, d4, 30;  div_step d4, r3, d4, 29
    div_step d4, r3, d4, 28;  div_step d4, r3, d4, 27;  div_step d4, r3, d4, 26
    div_step d4, r3, d4, 25;  div_step d4, r3, d4, 24;  div_step d4, r3, d4, 23
    div_step d4, r3, d4, 22;  div_step d4, r3, d4, 21;  div_step d4, r3, d4, 20
    div_step d4, r3, d4, 19;  div_step d4, r3, d4, 18;  div_step d4, r3, d4, 17
    div_step d4, r3, d4, 16;  div_step d4, r3, d4, 15;  div_step d4, r3, d4, 14
    div_step d4, r3, d4, 13;  div_step d4, r3, d4, 12;  div_step d4, r3, d4, 11
    div_step d4, r3, d4, 10;  div_step d4, r3, d4, 9;  div_step d4, r3, d4, 8
    div_step d4, r3, d4, 7;  div_step d4, r3, d4, 6;  div_step d4, r3, d4, 5
    div_step d4, r3, d4, 4;  div_step d4, r3, d4, 3;  div_step d4, r3, d4, 2
    div_step d4, r3, d4, 1;  div_step d4, r3, d4, 0
stepped:
    sub r8, r8, r9, les, finished
    jneq r8, 32, next_bits
    // On to the second word, by the largest power of two of bits that fits above the divisor.
    move r0, r4
    move r4, r1
    clz r9, r7
    lsr r9, mneg, r9
    neg r7, r9, true, next_bits
finished:
    move r1, r4
    move r3, r5
    jump r23
full_word_divisor:
    move r4, 0
    jltu r0, r3, 1f
    sub r0, r0, r3
    move r4, 1
1:  move r6, 31, true, by_bits
long_divisor:
    move.u d4, 0
    clz r6, r2
    clz r7, r0
    sub r6, r6, r7, mi, done
by_bits:
    // The quotient's low word r5 has r6 + 1 bits at most.
    lsl r2, r2, r6
    lslx r7, r3, r6
    or r2, r2, r7
    lsl r3, r3, r6
    lsl r8, one, r6
    move r5, 0
1:  sub r7, r1, r3
    subc r6, r0, r2, ltu, 2f
    movd d0, d6
    or r5, r5, r8
2:  lsr r3, r3, 1
    lsl_add r3, r3, r2, 31
    lsr r2, r2, 1
    lsr r8, r8, 1, nz, 1b
done:
    movd d2, d0
    movd d0, d4
    jump r23

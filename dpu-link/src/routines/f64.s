// Arithmetic on `f64`, by the methods of f32.s unless it says otherwise.

.routine __adddf3 4 2
// d8 is the larger number, r6 its exponent, d4 the smaller's mantissa, r10 what falls off it.
    lsl r4, r0, 1
    lsl r5, r2, 1
    sub zero, r1, r3
    subc zero, r4, r5, ltu, second_is_larger
    lsr r6, r4, 21
    lsr r7, r5, 21
    and r4, r2, 0xfffff
    move r5, r3
    movd d8, d0
ordered:
    rsub r7, r7, r6, sz, subnormal
    or r4, r4, 0x100000
align:
    xor zero, r6, 2047, z, not_finite
    jgtu r7, 31, far_apart
    lsrx r10, r5, r7
    lsr r5, r5, r7
    lsrx r1, r4, r7
    or r5, r5, r1
    lsr r4, r4, r7
aligned:
    xor zero, r0, r2, mi, subtract
    add r1, r9, r5
    addc r0, r8, r4
summed:
    xor r4, r0, r8
    lsr zero, r4, 20, nz, new_exponent
    lsl r10, r10, 1, spl, done
    add r1, r1, 1
    addc r0, r0, 0
    jnz r10, done
    and r1, r1, -2
done:
    jump r23
second_is_larger:
    lsr r6, r5, 21
    lsr r7, r4, 21
    and r4, r0, 0xfffff
    move r5, r1
    movd d8, d2, true, ordered
subtract:
    neg r10, r10, z, 1f
    add r5, r5, 1
    addc r4, r4, 0
1:  sub r1, r9, r5
    subc r0, r8, r4, true, summed
far_apart:
    jgtu r7, 54, larger
    lsr r10, r5, r7
    lsrx r1, r5, r7, nz
    or r10, r10, r1
    lsrx r1, r4, r7
    or r10, r10, r1
    lsr.u d4, r4, r7, true, aligned
new_exponent:
    lsl r4, r0, 10
    lsl_sub r4, r4, r6, 30
    add r4, r4, 0x40000000
    lsr_add r4, r4, r1, 22
    lsl r5, r1, 10
    lsr_add r5, r5, r10, 22
    lsl r7, r10, 10
    and r0, mneg, r8, true, __f64_normalize
subnormal:
    add r7, r7, -1, pl, align
    xor zero, r0, r2, mi, 1f
    add r1, r9, r5
    addc r0, r8, r4, true, done
1:  sub r1, r9, r5
    subc r0, r8, r4
    jnz r1, done
    jneq mneg, r0, done
    move r0, 0, true, done
not_finite:
    lsl r4, r8, 12
    or zero, r4, r9, nz, __f64_nan
    xor r0, r0, r2
    jeq mneg, r0, __f64_nan
larger:
    movd d0, d8, true, done

.routine __muldf3 4 2
// The mantissas have seven bytes each. Of their 49 products, the lowest 15 are needed only when the
// sum of the others lies close to a point where rounding changes.
    xor r10, r0, r2
    lsl r6, r0, 1
    lsr r6, r6, 21, z, unusual
    xor zero, r6, 2047, z, unusual
    lsl r7, r2, 1
    lsr r7, r7, 21, z, unusual
    xor zero, r7, 2047, z, unusual
unpacked:
    add r6, r6, r7
    add r6, r6, -1023
    // Two bytes to a register, from the lowest: r13 r1 r11 r12, and r2 r3 r8 r9.
    lsl r11, r0, 3
    lsr_add r11, r11, r1, 29
    lsr r12, r11, 16
    or r12, r12, 0x80
    lsl r13, r1, 3
    lsr r1, r13, 16
    lsl r8, r2, 3
    lsr_add r8, r8, r3, 29
    lsr r9, r8, 16
    or r9, r9, 0x80
    lsl r2, r3, 3
    lsr r3, r2, 16
    and r0, mneg, r10
    // Column 5, of which r7 keeps the low byte.
    mul_ul_uh r7, r13, r8
    mul_uh_ul r10, r13, r8;  add r7, r7, r10
    mul_ul_uh r10, r1, r3;  add r7, r7, r10
    mul_uh_ul r10, r1, r3;  add r7, r7, r10
    mul_ul_uh r10, r11, r2;  add r7, r7, r10
    mul_uh_ul r10, r11, r2;  add r7, r7, r10
    // Columns 6 and 7.
    mul_ul_ul r10, r13, r9;  lsr_add r5, r10, r7, 8
    mul_uh_uh r10, r13, r8;  add r5, r5, r10
    mul_ul_ul r10, r1, r8;  add r5, r5, r10
    mul_uh_uh r10, r1, r3;  add r5, r5, r10
    mul_ul_ul r10, r11, r3;  add r5, r5, r10
    mul_uh_uh r10, r11, r2;  add r5, r5, r10
    mul_ul_ul r10, r12, r2;  add r5, r5, r10
    mul_uh_ul r10, r13, r9;  lsl_add r5, r5, r10, 8
    mul_ul_uh r10, r1, r8;  lsl_add r5, r5, r10, 8
    mul_uh_ul r10, r1, r8;  lsl_add r5, r5, r10, 8
    mul_ul_uh r10, r11, r3;  lsl_add r5, r5, r10, 8
    mul_uh_ul r10, r11, r3;  lsl_add r5, r5, r10, 8
    mul_ul_uh r10, r12, r2;  lsl_add r5, r5, r10, 8
    // Columns 8 and 9.
    mul_ul_ul r10, r1, r9;  lsr_add r4, r10, r5, 16
    mul_uh_uh r10, r1, r8;  add r4, r4, r10
    mul_ul_ul r10, r11, r8;  add r4, r4, r10
    mul_uh_uh r10, r11, r3;  add r4, r4, r10
    mul_ul_ul r10, r12, r3;  add r4, r4, r10
    mul_uh_ul r10, r1, r9;  lsl_add r4, r4, r10, 8
    mul_ul_uh r10, r11, r8;  lsl_add r4, r4, r10, 8
    mul_uh_ul r10, r11, r8;  lsl_add r4, r4, r10, 8
    mul_ul_uh r10, r12, r3;  lsl_add r4, r4, r10, 8
    extuh r5, r5
    lsl_add r5, r5, r4, 16
    // Columns 10 to 12.
    mul_ul_ul r10, r11, r9;  lsr_add r4, r10, r4, 16
    mul_uh_uh r10, r11, r8;  add r4, r4, r10
    mul_ul_ul r10, r12, r8;  add r4, r4, r10
    mul_uh_ul r10, r11, r9;  lsl_add r4, r4, r10, 8
    mul_ul_uh r10, r12, r8;  lsl_add r4, r4, r10, 8
    mul_ul_ul r10, r12, r9;  lsl_add r4, r4, r10, 16
    // What is missing would add at most 6 to d4, and rounding looks at bit 9 or 10.
    add r10, r5, 7
    and zero, r10, 0x1f8, z, close
multiplied:
    jlts r4, 0, __f64_round
    add r5, r5, r5
    addc r4, r4, r4
    add r6, r6, -1, true, __f64_round
close:
    extub r9, r7
    or r7, r13, r2, z, multiplied
    // Columns 0 to 4, two at a time. What stays below d4 gathers in r7.
    mul_ul_ul r12, r13, r2
    mul_ul_uh r10, r13, r2;  lsl_add r12, r12, r10, 8
    mul_uh_ul r10, r13, r2;  lsl_add r12, r12, r10, 8
    extuh r7, r12
    mul_ul_ul r10, r13, r3;  lsr_add r12, r10, r12, 16
    mul_uh_uh r10, r13, r2;  add r12, r12, r10
    mul_ul_ul r10, r1, r2;  add r12, r12, r10
    mul_ul_uh r10, r13, r3;  lsl_add r12, r12, r10, 8
    mul_uh_ul r10, r13, r3;  lsl_add r12, r12, r10, 8
    mul_ul_uh r10, r1, r2;  lsl_add r12, r12, r10, 8
    mul_uh_ul r10, r1, r2;  lsl_add r12, r12, r10, 8
    lsl_add r7, r7, r12, 16
    mul_ul_ul r10, r13, r8;  lsr_add r12, r10, r12, 16
    mul_uh_uh r10, r13, r3;  add r12, r12, r10
    mul_ul_ul r10, r1, r3;  add r12, r12, r10
    mul_uh_uh r10, r1, r2;  add r12, r12, r10
    mul_ul_ul r10, r11, r2;  add r12, r12, r10
    lsl_add r12, r12, r9, 8
    extuh r10, r12
    or r7, r7, r10
    lsr r12, r12, 16
    add r5, r5, r12
    addc r4, r4, 0, true, multiplied
unusual:
    move r9, unpacked
    move r8, 1, true, __f64_unusual

.routine __divdf3 4 2
// Long division in base 256. Eight steps with the divisor's top 24 bits give a digit, which is rarely
// one too large, and the top of the remainder; the rest of the divisor is multiplied out.
// The divisor is r2 and r3, the remainder r5 and r1, and the digits enter r4.
    xor r10, r0, r2
    lsl r6, r0, 1
    lsr r6, r6, 21, z, unusual
    xor zero, r6, 2047, z, unusual
    lsl r7, r2, 1
    lsr r7, r7, 21, z, unusual
    xor zero, r7, 2047, z, unusual
unpacked:
    sub r6, r6, r7
    add r6, r6, 1022
    and r5, r0, 0xfffff
    and r2, r2, 0xfffff
    sub r1, r1, r3
    subc r5, r5, r2
    or r2, r2, 0x100000
    jges r5, 0, 1f
    add r1, r1, r1
    addc r5, r5, r5
    add r1, r1, r3
    addc r5, r5, r2
    add r6, r6, -1
1:  lsl r5, r5, 3
    lsr_add r5, r5, r1, 29
    lsl r1, r1, 3
    lsl r2, r2, 3
    lsr_add r2, r2, r3, 29
    lsl r3, r3, 3
    lsr r8, r3, 16
    move r4, 1
    // The leading 1 and three digits go to r0, and four more stay in r4.
    move r0, 0
    move r7, 3
digit:
    lsl r5, r5, 8
    lsr_add r5, r5, r1, 24
    lsl r1, r1, 8
    div_step d4, r2, d4, 7;  div_step d4, r2, d4, 6;  div_step d4, r2, d4, 5;  div_step d4, r2, d4, 4
    div_step d4, r2, d4, 3;  div_step d4, r2, d4, 2;  div_step d4, r2, d4, 1;  div_step d4, r2, d4, 0
    mul_ul_ul r9, r4, r3
    mul_ul_uh r12, r4, r3;  lsl_add r9, r9, r12, 8
    mul_ul_ul r11, r4, r8
    mul_ul_uh r12, r4, r8;  lsl_add r11, r11, r12, 8
    lsr_add r12, r11, r9, 16
    lsr r12, r12, 16
    lsl_add r9, r9, r11, 16
    sub r1, r1, r9
    subc r5, r5, r12, geu, 1f
    add r1, r1, r3
    addc r5, r5, r2
    add r4, r4, -1
1:  add r7, r7, -1, nz, digit
    jnz r0, 1f
    move r0, r4
    move r7, 4, true, digit
1:  or r7, r5, r1
    lsl r5, r4, 7
    lsr r4, r4, 25
    lsl_add r4, r4, r0, 7
    and r0, mneg, r10, true, __f64_round
unusual:
    move r9, unpacked
    move r8, -1, true, __f64_unusual

.routine __f64_compare 4 1
    lsl r4, r0, 1
    lsl r5, r2, 1
    jgtu r4, r5, by_sign
    jltu r4, r5, second_is_larger
    jgtu r1, r3, by_sign
    jeq r1, r3, same_magnitude
second_is_larger:
    move r4, r5
    move r1, r3
    not r0, r2
by_sign:
    lsr r0, r0, 31
    add r0, r0, 1
decided:
    clo r5, r4
    jltu r5, 11, done
    lsl r4, r4, 11
    or zero, r4, r1, z, done
    move r0, 8
done:
    jump r23
same_magnitude:
    jeq r0, r2, 1f
    or zero, r4, r1, nz, by_sign
1:  move r0, 4, true, decided

.shared __f64_unusual
// For a product (r8 = 1) or quotient (r8 = -1) of d0 and d2, with the sign of r10. If both are finite
// and not zero, it goes on at r9 with their exponents in r6 and r7 and normal fractions in d0 and d2.
    lsl r6, r0, 1
    lsr r6, r6, 21
    lsl r7, r2, 1
    lsr r7, r7, 21
    and r0, r0, 0xfffff
    and r2, r2, 0xfffff
    or r5, r0, r1
    xor r4, r6, 2047, z
    jz r5, 1f
    jz r4, second
    jump __f64_nan
1:  jnz r6, second
    move r4, -1
second:
    or r5, r2, r3
    xor zero, r7, 2047, nz, 1f
    jz r5, pulled
    jump __f64_nan
1:  neg r8, r8
    or zero, r5, r7, z, pulled
    move r8, 0
    jnz r4, pulled
    jnz r6, 2f
    move r6, 1
1:  add r1, r1, r1
    addc r0, r0, r0
    add r6, r6, -1
    lsr zero, r0, 20, z, 1b
2:  jnz r7, 2f
    move r7, 1
1:  add r3, r3, r3
    addc r2, r2, r2
    add r7, r7, -1
    lsr zero, r2, 20, z, 1b
2:  jump r9
pulled:
    and r0, mneg, r10
    move r1, 0
    add r4, r4, r8, mi, done
    jz r4, __f64_nan
    or r0, r0, 0x7ff00000
done:
    jump r23

.shared __f64_normalize
// As `__f64_round`, for a mantissa that may have leading zeros. If it is 0, the result is +0.
    clz r1, r4, nmax, 1f
    add r6, r6, -32
    swapd d4, d4
    clz r1, r4, max, 2f
1:  lsl r4, r4, r1
    lslx r8, r5, r1
    or r4, r4, r8
    lsl r5, r5, r1
    sub r6, r6, r1, true, __f64_round
2:  move.u d0, 0
    jump r23

.shared __f64_round
// Returns the number with the sign bit r0, the biased exponent r6 + 1, and the mantissa d4, whose top
// bit is set. r7 is not 0 if there is more below.
    move r1, 2046
    jgeu r6, r1, out_of_range
pack:
    lsl_add r0, r0, r6, 20
    lsr_add r0, r0, r4, 11
    lsr r1, r5, 11
    lsl_add r1, r1, r4, 21
    lsl r5, r5, 21, pl, done
    add r1, r1, 1
    addc r0, r0, 0
    jneq mneg, r5, done
    jnz r7, done
    and r1, r1, -2
done:
    jump r23
out_of_range:
    move r1, 0
    neg r6, r6, mi, overflow
    jgtu r6, 53, done
    jltu r6, 32, 1f
    or r7, r7, r5
    move.u d4, r4
1:  lsrx r1, r5, r6
    or r7, r7, r1
    lsr r5, r5, r6
    lsrx r1, r4, r6
    or r5, r5, r1
    lsr r4, r4, r6
    move r6, 0, true, pack
overflow:
    or r0, r0, 0x7ff00000
    jump r23

.shared __f64_nan
    move r0, 0x7ff80000
    move r1, 0
    jump r23

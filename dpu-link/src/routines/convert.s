// Conversions among floats and integers. Those to integers saturate, and turn NaN into 0.

.routine __floatunsisf 1 1
    move r3, r0
    move r0, 0
    move r2, 157
    move r5, 0, true, __f32_normalize

.routine __floatsisf 1 1
    move r3, r0, pl, 1f
    neg r3, r3
1:  and r0, mneg, r0
    move r2, 157
    move r5, 0, true, __f32_normalize

.routine __floatundisf 2 1
    move r3, r0
    move r5, r1
    move r0, 0, true, __f32_from_doubleword

.routine __floatdisf 2 1
    move r3, r0
    move r5, r1
    and r0, mneg, r0, z, __f32_from_doubleword
    sub r5, zero, r5
    subc r3, zero, r3, true, __f32_from_doubleword

.shared __f32_from_doubleword
// The sign bit is r0, and the magnitude r3 and r5.
    clz r4, r3, max, 1f
    lsl r3, r3, r4
    lslx r2, r5, r4
    or r3, r3, r2
    sub r2, 189, r4
    lsl r5, r5, r4, true, __f32_round
1:  move r3, r5
    move r2, 157
    move r5, 0, true, __f32_normalize

.routine __floatunsidf 1 2
    move.u d0, r0, true, __f64_from_word

.routine __floatsidf 1 2
    move.u d0, r0, pl, __f64_from_word
    neg r1, r1
    move r0, mneg, true, __f64_from_word

.shared __f64_from_word
// The sign bit is r0, and the magnitude r1.
    clz r2, r1, max, done
    lsl r1, r1, r2
    lsl_sub r0, r0, r2, 20
    lsr_add r0, r0, r1, 11
    add r0, r0, 0x41d00000
    lsl r1, r1, 21
done:
    jump r23

.routine __floatundidf 2 2
    movd d4, d0
    move r6, 1085
    move r7, 0
    move r0, 0, true, __f64_normalize

.routine __floatdidf 2 2
    movd d4, d0
    move r6, 1085
    move r7, 0
    and r0, mneg, r0, z, __f64_normalize
    sub r5, zero, r5
    subc r4, zero, r4, true, __f64_normalize

.routine __fixunssfsi 1 1
    lsr r1, r0, 23
    sub r1, 158, r1
    jgtu r1, 31, outside
    lsl r0, r0, 8
    or r0, mneg, r0
    lsr r0, r0, r1
done:
    jump r23
outside:
    jgts r1, 0, nothing
    move r1, 0x7f800000
    jgtu r0, r1, nothing
    move r0, -1, true, done
nothing:
    move r0, 0, true, done

.routine __fixsfsi 1 1
    lsl r3, r0, 1
    lsr r1, r3, 24
    add r1, r1, -126
    jgtu r1, 31, outside
    lsl r2, r0, 8, smi, negative
    or r2, mneg, r2
    lslx r0, r2, r1
done:
    jump r23
negative:
    or r2, mneg, r2
    lslx r0, r2, r1
    neg r0, r0, true, done
outside:
    jlts r1, 0, nothing
    move r1, 0xff000000
    jgtu r3, r1, nothing
    asr r0, r0, 31
    nxor r0, mneg, r0, true, done
nothing:
    move r0, 0, true, done

.routine __fixunsdfsi 2 1
    lsr r2, r0, 20
    sub r2, 1054, r2
    jgtu r2, 31, outside
    lsl r0, r0, 11
    lsr_add r0, r0, r1, 21
    or r0, mneg, r0
    lsr r0, r0, r2
done:
    jump r23
outside:
    jgts r2, 0, nothing
    move r2, 0x7ff00000
    sub zero, r1, 1
    subc zero, r0, r2, geu, nothing
    move r0, -1, true, done
nothing:
    move r0, 0, true, done

.routine __fixdfsi 2 1
    lsl r4, r0, 1
    lsr r2, r4, 21
    add r2, r2, -1022
    jgtu r2, 31, outside
    lsl r3, r0, 11
    lsr_add r3, r3, r1, 21
    or r3, mneg, r3
    jlts r0, 0, negative
    lslx r0, r3, r2
done:
    jump r23
negative:
    lslx r0, r3, r2
    neg r0, r0, true, done
outside:
    jlts r2, 0, nothing
    move r2, 0xffe00000
    sub zero, r1, 1
    subc zero, r4, r2, geu, nothing
    asr r0, r0, 31
    nxor r0, mneg, r0, true, done
nothing:
    move r0, 0, true, done

.routine __fixunsdfdi 2 2
    lsr r2, r0, 20
    sub r2, 1086, r2
    move r4, 0
    jleu r2, 63, __f64_to_doubleword
    jgts r2, 0, 1f
    move r2, 0x7ff00000
    sub zero, r1, 1
    subc zero, r0, r2, geu, 1f
    move r4, -1
1:  move.s d0, r4
    jump r23

.routine __fixdfdi 2 2
    move r4, r0
    lsl r3, r0, 1
    lsr r2, r3, 21
    sub r2, 1086, r2
    jz r2, large
    jleu r2, 63, __f64_to_doubleword
    jgts r2, 0, nothing
large:
    move r2, 0xffe00000
    sub zero, r1, 1
    subc zero, r3, r2, geu, nothing
    nxor r1, zero, r0
    asr r1, r1, 31
    xor r0, mneg, r1
    jump r23
nothing:
    move.u d0, 0
    jump r23

.shared __f64_to_doubleword
// Shifts the mantissa of d0 down from the top of a doubleword by r2, and gives it the sign of r4.
    lsl r3, r0, 11
    lsr_add r3, r3, r1, 21
    or r3, mneg, r3
    lsr r0, r3, r2, nsh32, 1f
    move.u d0, r0, true, 2f
1:  lsl r1, r1, 11
    lsr r1, r1, r2
    lsrx r3, r3, r2
    or r1, r1, r3
2:  jges r4, 0, done
    sub r1, zero, r1
    subc r0, zero, r0
done:
    jump r23

.routine __extendsfdf2 1 2
    lsl r2, r0, 1
    and r0, mneg, r0
    lsr r3, r2, 24, z, subnormal
    jeq r3, 255, not_finite
pack:
    lsl r1, r2, 28
    lsr_add r0, r0, r2, 4
    add r0, r0, 0x38000000
done:
    jump r23
subnormal:
    move r1, r2, z, done
    clz r3, r2
    add r3, r3, -7
    lsl r2, r2, r3
    lsl_sub r0, r0, r3, 20, true, pack
not_finite:
    add r0, r0, 0x38000000
    lsl zero, r2, 8, z, pack
    jump __f64_nan

.routine __truncdfsf2 2 1
    lsl r2, r0, 1
    lsr r2, r2, 21
    lsl r3, r0, 11
    lsr_add r3, r3, r1, 21
    lsl r5, r1, 11
    xor zero, r2, 2047, nz, 1f
    lsl r4, r0, 12
    or zero, r4, r1, nz, __f32_nan
1:  or r3, mneg, r3
    add r2, r2, -897
    and r0, mneg, r0, true, __f32_round

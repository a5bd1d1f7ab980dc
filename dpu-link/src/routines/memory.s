// The block operations of C's library, which LLVM and `core` call.

.routine memcpy 3 1
// Copies r2 bytes upwards from r1 to r0, in the widest unit that the addresses can share. Returns r0.
    move r3, r0
    or r4, r0, r1
    and zero, r4, 7, z, doublewords
    xor r5, r0, r1
    and zero, r5, 3, nz, bytes
    andn r5, r5, 7
1:  and zero, r3, r5, z, 1f
    add r2, r2, -1, mi, done
    lbu r4, r1, 0;  sb r3, 0, r4
    add r1, r1, 1
    add r3, r3, 1, true, 1b
1:  jeq r5, 7, doublewords
    add r2, r2, -16, mi, 2f
1:  lw r4, r1, 0;  sw r3, 0, r4
    lw r4, r1, 4;  sw r3, 4, r4
    lw r4, r1, 8;  sw r3, 8, r4
    lw r4, r1, 12;  sw r3, 12, r4
    add r1, r1, 16
    add r3, r3, 16
    add r2, r2, -16, pl, 1b
2:  add r2, r2, 8, true, last_words
doublewords:
    add r2, r2, -32, mi, 2f
1:  ld d4, r1, 0;  sd r3, 0, d4
    ld d4, r1, 8;  sd r3, 8, d4
    ld d4, r1, 16;  sd r3, 16, d4
    ld d4, r1, 24;  sd r3, 24, d4
    add r1, r1, 32
    add r3, r3, 32
    add r2, r2, -32, pl, 1b
2:  add r2, r2, 24, mi, last_words
1:  ld d4, r1, 0;  sd r3, 0, d4
    add r1, r1, 8
    add r3, r3, 8
    add r2, r2, -8, pl, 1b
last_words:
    // r2 is 8 less than what is left.
    add r2, r2, 4, mi, 2f
1:  lw r4, r1, 0;  sw r3, 0, r4
    add r1, r1, 4
    add r3, r3, 4
    add r2, r2, -4, pl, 1b
2:  add r2, r2, 4
bytes:
    add r2, r2, -1, mi, done
    lbu r4, r1, 0;  sb r3, 0, r4
    add r1, r1, 1
    add r3, r3, 1, true, bytes
done:
    jump r23

.routine memmove 3 1
// Goes downwards if the destination starts inside the source.
    sub r3, r0, r1
    jgeu r3, r2, memcpy
    add r1, r1, r2
    add r3, r0, r2
    or r4, r1, r3
    and zero, r4, 3, nz, bytes
    and zero, r4, 4, nz, words
1:  add r2, r2, -8, mi, 2f
    ld d4, r1, -8;  sd r3, -8, d4
    add r1, r1, -8
    add r3, r3, -8, true, 1b
2:  add r2, r2, 8
words:
    add r2, r2, -4, mi, 2f
    lw r4, r1, -4;  sw r3, -4, r4
    add r1, r1, -4
    add r3, r3, -4, true, words
2:  add r2, r2, 4
bytes:
    add r2, r2, -1, mi, done
    lbu r4, r1, -1;  sb r3, -1, r4
    add r1, r1, -1
    add r3, r3, -1, true, bytes
done:
    jump r23

.routine memcmp 3 1
// The difference of the first bytes that differ among the r2 at r0 and at r1, or 0.
// Equal doublewords or words are skipped first, where both addresses allow it.
    move r3, r0
    or r4, r0, r1
    and zero, r4, 3, nz, bytes
    and zero, r4, 4, nz, words
1:  add r2, r2, -8, mi, 2f
    ld d4, r3, 0
    ld d6, r1, 0
    jneq r4, r6, 2f
    jneq r5, r7, 2f
    add r1, r1, 8
    add r3, r3, 8, true, 1b
2:  add r2, r2, 8
words:
    add r2, r2, -4, mi, 2f
    lw r4, r3, 0
    lw r5, r1, 0
    jneq r4, r5, 2f
    add r1, r1, 4
    add r3, r3, 4, true, words
2:  add r2, r2, 4
bytes:
    move r0, r2, z, done
1:  lbu r0, r3, 0
    lbu r4, r1, 0
    sub r0, r0, r4, nz, done
    add r3, r3, 1
    add r1, r1, 1
    add r2, r2, -1, nz, 1b
done:
    jump r23

.routine memset 3 1
// Sets r2 bytes at r0 to the low byte of r1. Returns r0.
// It works downwards: bytes until the end is 8-aligned, then 32 bytes at a time, then 8, then bytes.
    add r2, r0, r2
bytes:
    jeq r2, r0, done
    lsl zero, r2, 29, z, aligned
one_byte:
    sb r2, -1, r1
    add r2, r2, -1, true, bytes
aligned:
    extub r4, r1
    lsl_add r4, r4, r4, 8
    lsl_add r4, r4, r4, 16
    move r5, r4
    add r3, r0, 32
    jltu r2, r3, doublewords
1:  sd r2, -8, d4
    sd r2, -16, d4
    sd r2, -24, d4
    sd r2, -32, d4
    add r2, r2, -32
    jgeu r2, r3, 1b
doublewords:
    jeq r2, r0, done
    sub r3, r2, r0
    jltu r3, 8, one_byte
    sd r2, -8, d4
    add r2, r2, -8, true, doublewords
done:
    jump r23

.routine memchr 3 1
// The address of the first of r2 bytes at r0 that equals the low byte of r1, or 0.
    extub r1, r1
    add r2, r0, r2
1:  jeq r0, r2, missing
    lbu r3, r0, 0
    jeq r3, r1, done
    add r0, r0, 1, true, 1b
missing:
    move r0, 0
done:
    jump r23

.routine strlen 1 1
// The number of bytes at r0 before the first zero.
    add r1, r0, -1
1:  add r1, r1, 1
    lbu r2, r1, 0
    jnz r2, 1b
    sub r0, r1, r0
    jump r23

.routine bcmp 3 1
    jump memcmp

// Copies r2 bytes from r1 to r0, which may overlap, by words where all three allow it. Returns r0.
    or r4, r0, r1
    or r4, r4, r2
    and r4, r4, 3
    move r5, 1
    jnz r4, 1f
    move r5, 4
1:  move r3, r0
    jleu r0, r1, start
    // The destination lies above the source, so go downwards.
    sub r6, r2, r5
    add r1, r1, r6
    add r3, r3, r6
    neg r5, r5
start:
    jz r2, done
    jz r4, words
bytes:
    lbu r4, r1, 0
    sb r3, 0, r4
    add r1, r1, r5
    add r3, r3, r5
    add r2, r2, -1, nz, bytes
done:
    jump r23
words:
    lw r4, r1, 0
    sw r3, 0, r4
    add r1, r1, r5
    add r3, r3, r5
    add r2, r2, -4, nz, words
    jump r23

// The difference of the first bytes that differ among the r2 at r0 and at r1, or 0.
    move r3, r0
    move r0, r2, z, done
1:  lbu r0, r3, 0
    lbu r4, r1, 0
    sub r0, r0, r4, nz, done
    add r3, r3, 1
    add r1, r1, 1
    add r2, r2, -1, nz, 1b
done:
    jump r23

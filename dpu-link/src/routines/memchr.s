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

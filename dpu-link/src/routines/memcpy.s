// Copies r2 bytes from r1 to r0, in the widest unit that the addresses share. Returns r0.
    add r2, r0, r2
    or r3, r0, r1
    lsl zero, r3, 30, z, aligned
    move r3, r0, true, bytes
aligned:
    lsl zero, r3, 29, z, doublewords
    move r3, r0, true, words
doublewords:
    and r6, r2, -8
    move r3, r0
    jeq r3, r6, words
1:  ld d4, r1, 0
    sd r3, 0, d4
    add r1, r1, 8
    add r3, r3, 8
    jneq r3, r6, 1b
words:
    and r6, r2, -4
    jeq r3, r6, bytes
1:  lw r4, r1, 0
    sw r3, 0, r4
    add r1, r1, 4
    add r3, r3, 4
    jneq r3, r6, 1b
bytes:
    jeq r3, r2, done
    lbu r4, r1, 0
    sb r3, 0, r4
    add r1, r1, 1
    add r3, r3, 1, true, bytes
done:
    jump r23

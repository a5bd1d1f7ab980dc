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

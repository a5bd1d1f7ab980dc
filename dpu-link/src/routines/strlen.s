// The number of bytes at r0 before the first zero.
    add r1, r0, -1
1:  add r1, r1, 1
    lbu r2, r1, 0
    jnz r2, 1b
    sub r0, r1, r0
    jump r23

// r0 = r0 / r1 and r1 = r0 % r1, unsigned, for r1 other than 0.
// It enters the run of steps at the highest bit that the quotient can have.
    clz r3, r0
    move r2, r1
    move.u d0, r0
    clz r4, r2
    sub r3, r3, r4, gts, done
    jump r3, last
    div_step d0, r2, d0, 31
    div_step d0, r2, d0, 30
    div_step d0, r2, d0, 29
    div_step d0, r2, d0, 28
    div_step d0, r2, d0, 27
    div_step d0, r2, d0, 26
    div_step d0, r2, d0, 25
    div_step d0, r2, d0, 24
    div_step d0, r2, d0, 23
    div_step d0, r2, d0, 22
    div_step d0, r2, d0, 21
    div_step d0, r2, d0, 20
    div_step d0, r2, d0, 19
    div_step d0, r2, d0, 18
    div_step d0, r2, d0, 17
    div_step d0, r2, d0, 16
    div_step d0, r2, d0, 15
    div_step d0, r2, d0, 14
    div_step d0, r2, d0, 13
    div_step d0, r2, d0, 12
    div_step d0, r2, d0, 11
    div_step d0, r2, d0, 10
    div_step d0, r2, d0, 9
    div_step d0, r2, d0, 8
    div_step d0, r2, d0, 7
    div_step d0, r2, d0, 6
    div_step d0, r2, d0, 5
    div_step d0, r2, d0, 4
    div_step d0, r2, d0, 3
    div_step d0, r2, d0, 2
    div_step d0, r2, d0, 1
last:
    div_step d0, r2, d0, 0
done:
    jump r23

/* Apply a macro to each of the tokens 000 to 999, for programs with many functions or call sites.
 */
#ifndef REPEAT_H
#define REPEAT_H

/* clang-format off */
#define REPEAT_10(m, p) \
    m(p##0) m(p##1) m(p##2) m(p##3) m(p##4) m(p##5) m(p##6) m(p##7) m(p##8) m(p##9)
#define REPEAT_100(m, p) \
    REPEAT_10(m, p##0) REPEAT_10(m, p##1) REPEAT_10(m, p##2) REPEAT_10(m, p##3) REPEAT_10(m, p##4) \
    REPEAT_10(m, p##5) REPEAT_10(m, p##6) REPEAT_10(m, p##7) REPEAT_10(m, p##8) REPEAT_10(m, p##9)
#define REPEAT_1000(m) \
    REPEAT_100(m, 0) REPEAT_100(m, 1) REPEAT_100(m, 2) REPEAT_100(m, 3) REPEAT_100(m, 4) \
    REPEAT_100(m, 5) REPEAT_100(m, 6) REPEAT_100(m, 7) REPEAT_100(m, 8) REPEAT_100(m, 9)
/* clang-format on */

#endif

/* The main function of every Check suite. */
#ifndef SUPPORT_SUITE_H
#define SUPPORT_SUITE_H

#include <check.h>
#include <string.h>

#define MIB ((size_t)1 << 20)

/* Each suite defines this. Every test runs in a process of its own. */
void add_tests(TCase *tests);

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *text_ = (text), *part_ = (part);                                               \
        ck_assert_msg(strstr(text_, part_), "\"%s\" is not in:\n%.3000s", part_, text_);           \
    } while (0)

#define assert_lacks(text, part)                                                                   \
    do {                                                                                           \
        const char *text_ = (text), *part_ = (part);                                               \
        ck_assert_msg(!strstr(text_, part_), "\"%s\" is in:\n%.3000s", part_, text_);              \
    } while (0)

#endif

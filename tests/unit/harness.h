/* Tests that register themselves with CUnit, one suite per file, and checks that say what they saw.
 */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "io/json.h"

/* Fresh for each test. */
extern ss_pool *pool;
void renew_pool(void);

/* Takes the message of whichever call fails. */
extern ss_error error;

void register_test(const char *file, const char *name, void (*body)(void));

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        register_test(__FILE__, #name, name);                      \
    }                                                              \
    static void name(void)

/* Names the case at hand in the failures that follow. */
void in_case(const char *format, ...) SS_PRINTF(1, 2);

typedef struct {
    const char *file;
    unsigned line;
    const char *expression;
} source_place;

bool check_true(source_place place, bool is_true);
bool check_near(source_place place, double actual, double expected, double distance);
bool check_close(source_place place, double actual, double expected, double tolerance);
bool check_at_most(source_place place, double actual, double limit);
bool check_text(source_place place, const char *actual, const char *expected);
bool check_contains(source_place place, const char *text, const char *part);
void require_ok(source_place place, int status);

#define HERE(expression) ((source_place){__FILE__, __LINE__, #expression})
#define CHECK(condition) check_true(HERE(condition), condition)
#define CHECK_EQUAL(actual, expected) \
    check_near(HERE(actual), (double)(actual), (double)(expected), 0)
#define CHECK_TEXT(actual, expected) check_text(HERE(actual), actual, expected)
#define CHECK_CONTAINS(text, part) check_contains(HERE(text), text, part)

/* The tolerance is relative to the expected value. */
#define CHECK_CLOSE(actual, expected, tolerance) \
    check_close(HERE(actual), actual, expected, tolerance)
#define CHECK_WITHIN(actual, expected, distance) \
    check_near(HERE(actual), actual, expected, distance)

/* Allows for rounding. */
#define CHECK_AT_MOST(actual, limit) check_at_most(HERE(actual), (double)(actual), (double)(limit))

/* Ends the test if the call fails, and shows `error`. */
#define REQUIRE_OK(call) require_ok(HERE(call), call)

#endif

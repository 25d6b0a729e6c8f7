/* Runs every test, or those whose file or name contains the first argument. */
#include "harness.h"

#include "io/text.h"

#include <CUnit/Basic.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

ss_pool *pool;
ss_error error;

static char current_case[4096];

static void begin_test(void)
{
    pool = ss_pool_new();
    current_case[0] = '\0';
}

static void end_test(void)
{
    ss_pool_free(pool);
}

void renew_pool(void)
{
    end_test();
    begin_test();
}

void register_test(const char *file, const char *name, void (*body)(void))
{
    const char *slash = strrchr(file, '/'), *suite_name = slash != NULL ? slash + 1 : file;
    if (!CU_registry_initialized() && CU_initialize_registry() != CUE_SUCCESS)
        abort();
    CU_pSuite suite = CU_get_suite(suite_name);
    if (suite == NULL)
        suite = CU_add_suite_with_setup_and_teardown(suite_name, NULL, NULL, begin_test, end_test);
    if (CU_add_test(suite, name, body) == NULL)
        abort();
}

void in_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

static bool report(source_place place, bool passed, bool is_fatal, const char *seen)
{
    const char *text = passed
                           ? ""
                           : ss_format(pool, "%s %s%s%s", place.expression, seen,
                                       *current_case != '\0' ? "\n       in " : "", current_case);
    CU_assertImplementation(passed, place.line, text, place.file, "", is_fatal);
    return passed;
}

bool check_true(source_place place, bool is_true)
{
    return report(place, is_true, false, "is false");
}

bool check_near(source_place place, double actual, double expected, double distance)
{
    bool passed = fabs(actual - expected) <= distance || (isnan(actual) && isnan(expected));
    return report(place, passed, false,
                  passed ? "" : ss_format(pool, "is %.15g, expected %.15g", actual, expected));
}

bool check_close(source_place place, double actual, double expected, double tolerance)
{
    return check_near(place, actual, expected, tolerance * fabs(expected));
}

bool check_at_most(source_place place, double actual, double limit)
{
    bool passed = actual <= limit + 1e-9 * fabs(limit);
    return report(place, passed, false,
                  passed ? "" : ss_format(pool, "is %.15g, above %.15g", actual, limit));
}

bool check_text(source_place place, const char *actual, const char *expected)
{
    actual = actual != NULL ? actual : "(null)";
    return report(place, ss_equal(actual, expected), false,
                  ss_format(pool, "is \"%s\", expected \"%s\"", actual, expected));
}

bool check_contains(source_place place, const char *text, const char *part)
{
    return report(place, strstr(text, part) != NULL, false,
                  ss_format(pool, "is \"%s\", which lacks \"%s\"", text, part));
}

void require_ok(source_place place, int status)
{
    report(place, status == SS_OK, true,
           status == SS_OK ? "" : ss_format(pool, "failed: %s", error.message));
}

static void keep_matching(const char *part)
{
    for (CU_pSuite suite = CU_get_registry()->pSuite; suite != NULL; suite = suite->pNext) {
        suite->fActive = CU_FALSE;
        for (CU_pTest test = suite->pTest; test != NULL; test = test->pNext) {
            test->fActive = strstr(suite->pName, part) != NULL || strstr(test->pName, part) != NULL;
            suite->fActive |= test->fActive;
        }
    }
}

int main(int argc, char **argv)
{
    keep_matching(argc > 1 ? argv[1] : "");
    CU_set_fail_on_inactive(CU_FALSE);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    bool passed = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_tests_run() > 0 &&
                  CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

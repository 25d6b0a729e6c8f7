/* Units, numerals, CSV and checked arithmetic. */
#include "harness.h"

#include "base/checked.h"
#include "base/units.h"
#include "io/csv.h"
#include "io/numeral.h"

#include <math.h>

static double quantity(const char *text, ss_quantity unit)
{
    double value;
    in_case("\"%s\"", text);
    return ss_parse_quantity(&value, text, unit) ? value : NAN;
}

TEST(units_tell_bits_from_bytes_and_decimal_from_binary)
{
    CHECK_EQUAL(quantity("1GiB", SS_BYTES), 1 << 30);
    CHECK_EQUAL(quantity("1.5 GB", SS_BYTES), 1.5e9);
    CHECK_EQUAL(quantity("400Gbps", SS_BYTES_PER_S), 50e9);
    CHECK_EQUAL(quantity("450GBps", SS_BYTES_PER_S), 450e9);
    CHECK_EQUAL(quantity("5us", SS_SECONDS), 5e-6);
    CHECK_EQUAL(quantity("989TFLOPS", SS_FLOPS), 989e12);
}

TEST(what_is_no_size_is_refused)
{
    static const char *const texts[] = {"",    "GB",   "5us",   "1Gb",     "1GBps",    "nan",
                                        "inf", "0x10", "1e999", "1e308PB", "1 GB more"};
    for (int i = 0; i < SS_COUNT(texts); i++)
        CHECK(isnan(quantity(texts[i], SS_BYTES)));
}

TEST(numbers_are_written_for_people_and_for_programs)
{
    CHECK_TEXT(ss_human(1.25 * (1 << 30), SS_BYTES).text, "1.25 GiB");
    CHECK_TEXT(ss_human(0.03758, SS_SECONDS).text, "37.6 ms");
    CHECK_TEXT(ss_human(0.99999, SS_SECONDS).text, "1.00 s");
    CHECK_TEXT(ss_exact(8030261248).text, "8030261248");
    CHECK_TEXT(ss_exact(1.0 / 3).text, "0.333333333333");
}

static const char *rewritten(const char *text, ss_numeral_style style)
{
    const char *plain;
    return ss_numeral_rewrite(&plain, pool, text, style, &error) == SS_OK ? plain : "refused";
}

TEST(numerals_of_any_locale_are_read_unless_in_doubt)
{
    static const char *const texts[] = {"1234,5", "1.234,5", "1,234.5", "1 234,5", "1'234.5"};
    ss_numeral_style unknown = {0};
    for (int i = 0; i < SS_COUNT(texts); i++)
        CHECK_TEXT(rewritten(texts[i], unknown), "1234.5");
    CHECK_TEXT(rewritten("1,234", unknown), "refused");
    CHECK_TEXT(rewritten("1,234", (ss_numeral_style){.comma_is_decimal = true}), "1.234");
    CHECK_TEXT(rewritten("1,234", (ss_numeral_style){.comma_is_grouping = true}), "1234");
    CHECK_TEXT(rewritten("S0,R", unknown), "S0,R");
}

static const char *csv_line(const char *cell)
{
    ss_buffer line = ss_buffer_new(pool);
    ss_csv_append_row(&line, &cell, 1);
    return line.bytes;
}

TEST(a_formula_in_a_cell_stays_text_and_a_number_stays_a_number)
{
    CHECK_TEXT(csv_line("=1+1"), "'=1+1\r\n");
    CHECK_TEXT(csv_line("@SUM(A1)"), "'@SUM(A1)\r\n");
    CHECK_TEXT(csv_line("-2+3"), "'-2+3\r\n");
    CHECK_TEXT(csv_line("-1.5e-3"), "-1.5e-3\r\n");
}

TEST(cells_come_back_from_csv_as_they_went_in)
{
    static const char *const cells[] = {"plain",    "a,b", "say \"so\"", "two\nlines",
                                        " padded ", "",    "a;b"};
    ss_buffer line = ss_buffer_new(pool);
    ss_csv_append_row(&line, cells, SS_COUNT(cells));
    const char *text = line.bytes;
    const ss_csv_row *row;
    REQUIRE_OK(ss_csv_next(&row, ss_csv_reader_new(pool, ','), &text, &error));
    if (CHECK_EQUAL(row->cells.count, SS_COUNT(cells)))
        for (int i = 0; i < SS_COUNT(cells); i++)
            CHECK_TEXT(row->cells.items[i], cells[i]);
}

TEST(overflow_sticks_at_too_large)
{
    CHECK(ss_mul(INT64_C(1) << 29, INT64_C(1) << 29) == INT64_C(1) << 58);
    CHECK(ss_mul(INT64_C(1) << 32, INT64_C(1) << 32) == SS_TOO_LARGE);
    CHECK(ss_add(INT64_MAX, 1) == SS_TOO_LARGE);
    CHECK(ss_round_up(SS_TOO_LARGE, 7) == SS_TOO_LARGE);
    CHECK(ss_to_size(1e300) == SS_TOO_LARGE);
    CHECK(ss_to_size(NAN) == SS_TOO_LARGE);
    CHECK(ss_mul(SS_TOO_LARGE, 0) == 0);
}

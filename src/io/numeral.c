#include "io/numeral.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

typedef struct {
    size_t length;     /* of the sign, digits and marks; 0 if this is no number */
    char group, point; /* the marks, or NUL */
    bool is_doubtful;  /* a lone mark before three digits: `point` may be grouping after all */
} numeral;

static numeral scan(const char *text)
{
    const char *at = text + (*text == '-' || *text == '+');
    size_t leading = strspn(at, DIGITS);
    bool may_group = leading >= 1 && leading <= 3 && *at != '0';
    numeral found = {0};
    int groups = 0;
    for (at += leading; may_group && *at != '\0' && strchr(".,' ", *at) != NULL; at += 4) {
        if (strspn(at + 1, DIGITS) != 3 || (groups > 0 && *at != found.group))
            break;
        found.group = *at;
        groups++;
    }
    if ((*at == '.' || *at == ',') && *at != found.group && isdigit((unsigned char)at[1])) {
        found.point = *at;
        at += 1 + strspn(at + 1, DIGITS);
    } else if (groups == 1 && (found.group == '.' || found.group == ',')) {
        found = (numeral){.point = found.group, .is_doubtful = *at != 'e' && *at != 'E'};
    }
    bool ends_well = strpbrk(at, ".,") == NULL;
    found.length = leading > 0 && ends_well ? (size_t)(at - text) : 0;
    return found;
}

char ss_numeral_decimal_mark(const char *text)
{
    numeral found = scan(text);
    if (found.length == 0 || found.is_doubtful)
        return '\0';
    if (found.point == '\0' && (found.group == '.' || found.group == ','))
        return found.group == '.' ? ',' : '.';
    return found.point;
}

int ss_numeral_rewrite(const char **out, ss_pool *pool, const char *text, ss_numeral_style style,
                       ss_error *err)
{
    *out = text;
    numeral found = scan(text);
    if (found.length == 0)
        return SS_OK;
    if (found.is_doubtful) {
        bool is_comma = found.point == ',';
        if (is_comma ? style.comma_is_grouping : style.comma_is_decimal)
            found = (numeral){.length = found.length, .group = found.point};
        else if (!(is_comma ? style.comma_is_decimal : style.point_is_decimal))
            return ss_invalid(
                err,
                "\"%.40s\" is ambiguous: \"%c\" may mark decimals or thousands; write "
                "numbers with a decimal point and no grouping",
                text, found.point);
    }
    if (found.group == '\0' && found.point != ',')
        return SS_OK;
    char *plain = ss_copy_text(pool, text, strlen(text)), *to = plain;
    for (size_t i = 0; text[i] != '\0'; i++)
        if (i >= found.length || text[i] != found.group)
            *to++ = (char)(i < found.length && text[i] == found.point ? '.' : text[i]);
    *to = '\0';
    *out = plain;
    return SS_OK;
}

#include "scenario/syntax/toml.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <toml++/toml.h>

/* toml++ limits nested values but not dotted names, and recurses once for each of their parts. */
static const int most_dots = 4096;

static std::string convert(std::string_view text)
{
    if (std::count(text.begin(), text.end(), '.') > most_dots)
        throw std::length_error("more than the limit of " + std::to_string(most_dots) + " dots");
    std::ostringstream json;
    json << toml::json_formatter(toml::parse(text));
    return json.str();
}

char *ss_toml_as_json(const char *text, char *message, size_t message_bytes)
{
    try {
        char *json = strdup(convert(text).c_str());
        if (json == nullptr)
            throw std::bad_alloc();
        return json;
    } catch (const toml::parse_error &error) {
        snprintf(message, message_bytes, "line %u, column %u: malformed TOML: %s",
                 error.source().begin.line, error.source().begin.column, error.what());
    } catch (const std::exception &error) {
        snprintf(message, message_bytes, "%s", error.what());
    }
    return nullptr;
}

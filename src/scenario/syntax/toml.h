/* TOML through toml++. This header is also read as C++, so it includes none of ours. */
#ifndef SS_SCENARIO_SYNTAX_TOML_H
#define SS_SCENARIO_SYNTAX_TOML_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same document as JSON, for the caller to free; or NULL, with the reason in `message`. */
char *ss_toml_as_json(const char *text, char *message, size_t message_bytes);

#ifdef __cplusplus
}
#endif

#endif

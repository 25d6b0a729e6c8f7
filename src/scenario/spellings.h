/* The words that people bring from other programs, and what each stands for here. */
#ifndef SS_SCENARIO_SPELLINGS_H
#define SS_SCENARIO_SPELLINGS_H

#include "base/pool.h"

/* The one of `words` (which end with NULL) that `typed` means, or NULL. */
const char *ss_word_meant(const char *const *words, const char *typed);

/* Other programs' names for the words. */
ss_texts ss_other_spellings(ss_pool *pool, const char *const *words);

/* For a known term that is none of `words`, such as "hsdp": what to use instead. Else NULL. */
const char *ss_advice_on_word(const char *const *words, const char *typed);

/* The same for a key's path. */
const char *ss_advice_on_key(const char *path);

#endif

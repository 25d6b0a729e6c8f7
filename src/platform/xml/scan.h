/* What must be known of a user's XML platform before SimGrid loads it, or that SimGrid cannot tell.
 */
#ifndef SS_PLATFORM_XML_SCAN_H
#define SS_PLATFORM_XML_SCAN_H

#include "base/map.h"
#include "scenario/catalog.h"
#include "scenario/keys.h"

/* A <prop id="simshard.KEY">. */
typedef struct {
    ss_key key;
    const char *value;
    int64_t line;
    int64_t scope;   /* that it stands on, or -1 */
    int64_t earlier; /* the prop before it on that scope, or -1 */
} ss_xml_prop;

/* A zone, cluster or host. Its props hold for the hosts in it. An outer one comes first. */
typedef struct {
    int64_t parent, last_prop; /* or -1 */
    int depth;                 /* 1 for the outermost */
    bool is_zone;
} ss_xml_scope;

typedef struct {
    const char *loadable; /* without what has no effect and could do harm, such as tracing */
    SS_VECTOR(ss_xml_prop) props;
    SS_VECTOR(ss_xml_scope) scopes;
    ss_map scope_of_host;
    ss_texts notes; /* on what the file says and is not simulated */
    ss_texts files; /* its profiles and traces, as paths from the current folder */
} ss_xml_survey;

/* Refuses XML that is broken or above a limit, and misspelt props. */
int ss_xml_scan(ss_xml_survey *out, ss_pool *pool, const ss_source *source, ss_error *err);

/* The innermost scope of the host with this name, or -1. */
int64_t ss_xml_scope_of(const ss_xml_survey *survey, const char *host);

/* The survey's files alone. Empty if the source is not XML, or is refused. */
ss_texts ss_xml_named_files(ss_pool *pool, const ss_source *source);

/* The id of the prop that sets a key, or NULL if none does. */
const char *ss_xml_prop_id(ss_pool *pool, ss_key key);

#endif

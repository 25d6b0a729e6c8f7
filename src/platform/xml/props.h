/*
 * The `platform` keys that an XML platform's props give a host. Each scope is a layer above the one
 * around it, so an inner simshard.gpu also replaces an outer simshard.gpu_memory.
 *
 * A key that is no node key has one value in all: the outermost scope's, or else the first host's.
 */
#ifndef SS_PLATFORM_XML_PROPS_H
#define SS_PLATFORM_XML_PROPS_H

#include "platform/wiring.h"
#include "platform/xml/scan.h"

typedef struct {
    const char *name;
    int64_t scope;
    double flops_per_s;
} ss_xml_host;

/* The file, and what only SimGrid can tell of it. */
typedef struct {
    ss_xml_survey survey;
    SS_VECTOR(ss_xml_host) hosts; /* in rank order */
    SS_VECTOR(ss_wire) wires;
    ss_texts wire_names;
} ss_xml_facts;

/* The prop of this key on the scope or else on the nearest around it, or NULL. */
const ss_xml_prop *ss_xml_find_prop(const ss_xml_survey *survey, int64_t scope, ss_key key);

/* The resolved keys of the hosts in a scope. */
int ss_xml_keys_of(ss_scenario **out, const ss_scenario *scenario, const ss_xml_facts *facts,
                   int64_t scope, ss_error *err);

/* Warns of the props that have no effect on any host. */
void ss_xml_note_idle_props(const ss_scenario *scenario, const ss_xml_facts *facts);

/* Warns of a prop in force on the scope's hosts that their speed or the links contradict. */
void ss_xml_note_overruled_props(const ss_scenario *keys, const ss_xml_facts *facts, int64_t scope,
                                 double flops_per_s);

/* Adds the warning "simshard.KEY in the XML (line N): TEXT". */
void ss_xml_note(const ss_scenario *scenario, const ss_xml_prop *prop, const char *text);

#endif

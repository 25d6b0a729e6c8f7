#include "platform/machine.h"

#include "base/checked.h"
#include "io/text.h"
#include "scenario/idle_keys.h"

void ss_read_network_wait(ss_network *network, const ss_scenario *scenario)
{
    network->has_wait = ss_given(scenario, SS_KEY_NETWORK_WAIT);
    network->wait_s = ss_real(scenario, SS_KEY_NETWORK_WAIT);
}

ss_network ss_network_read(const ss_scenario *scenario)
{
    const char *fabric = ss_text(scenario, SS_KEY_FABRIC);
    ss_network network = {.topology = (ss_topology)ss_choice(scenario, SS_KEY_NETWORK),
                          .fabric = fabric != NULL ? fabric : "",
                          .nodes_per_leaf = ss_int(scenario, SS_KEY_NODES_PER_LEAF),
                          .oversubscription = ss_real(scenario, SS_KEY_OVERSUBSCRIPTION)};
    ss_read_network_wait(&network, scenario);
    SS_JSON_EACH (tier, ss_value(scenario, SS_KEY_TIERS))
        SS_PUSH(
            scenario->pool, network.tiers,
            (ss_tier){ss_json_int(tier, "nodes", 0), ss_json_real(tier, "oversubscription", 1)});
    return network;
}

static void drop_unused_levels(ss_network *network, const ss_scenario *scenario)
{
    if (network->topology == SS_FAT_TREE || network->topology == SS_RAIL)
        return;
    if (network->nodes_per_leaf > 0 || network->oversubscription != 1)
        ss_note(scenario,
                "nodes_per_leaf and oversubscription act only on the network fat_tree or rail");
    if (network->tiers.count > 0)
        ss_note(scenario, "platform.tiers has no effect unless the network is fat_tree or rail");
    network->tiers.count = 0;
}

/* The entry lies above every layer, so its `gpu` gives the rates anew, as --set would. */
static int read_entry(ss_node_type *out, const ss_scenario *scenario, const cJSON *entry,
                      ss_error *err)
{
    ss_scenario *keys = ss_node_keys_new(scenario);
    SS_JSON_EACH (member, entry)
        if (!cJSON_IsNull(member) && !ss_equal(member->string, "count"))
            SS_TRY(ss_scenario_set(keys, ss_format(keys->pool, "platform.%s", member->string),
                                   member, (ss_origin){SS_LAYER_OPTION + 1, ""}, err));
    SS_TRY(ss_scenario_resolve_platform(keys, err));
    SS_TRY(ss_node_type_read(out, keys, err));
    out->count = ss_json_int(entry, "count", 0);
    return SS_OK;
}

/* Equal neighbours become one type. */
static int append_type(ss_machine *machine, const ss_node_type *type, ss_error *err)
{
    ss_node_type *end = machine->types + machine->type_count;
    if (machine->type_count > 0 && ss_is_same_node(end - 1, type))
        end[-1].count = type->count == 0 ? 0 : end[-1].count + type->count;
    else if (machine->type_count == SS_MAX_NODE_TYPES)
        return ss_invalid(err,
                          "a machine is limited to %d types of node; put equal nodes side by side",
                          SS_MAX_NODE_TYPES);
    else
        machine->types[machine->type_count++] = *type;
    return SS_OK;
}

/* A key that the description leaves to its entries takes the first's value, as a default. */
static void settle_node_keys(ss_scenario *scenario, const ss_node_type *first,
                             const bool is_inherited[SS_KEY_COUNT])
{
    for (ss_key key = 0; key < SS_KEY_COUNT; key++) {
        if (!ss_is_node_key(key))
            continue;
        SS_KEYS_NEED(scenario, is_inherited[key],
                     "an entry of platform.nodes that does not override it", key);
        if (ss_value(scenario, key) == NULL)
            scenario->slots[key] = (ss_slot){ss_value(first->keys, key), {SS_LAYER_DEFAULT, ""}};
    }
}

static int read_entries(ss_machine *machine, ss_scenario *scenario, ss_error *err)
{
    bool is_inherited[SS_KEY_COUNT] = {0};
    int index = 0;
    SS_JSON_EACH (entry, ss_value(scenario, SS_KEY_NODES)) {
        const char *label = ss_format(scenario->pool, "platform.nodes.%d", index++);
        int64_t count = ss_json_int(entry, "count", -1);
        if (count < 0 && entry->next != NULL)
            return ss_invalid(err, "%s: \"count\" is missing; only the last entry may leave it out",
                              label);
        if (count == 0)
            continue;
        ss_node_type type;
        SS_TRY_IN(read_entry(&type, scenario, entry, err), err, "%s", label);
        type.label = label;
        SS_TRY_IN(append_type(machine, &type, err), err, "%s", label);
        for (ss_key key = 0; key < SS_KEY_COUNT; key++)
            is_inherited[key] |= ss_value(type.keys, key) == ss_value(scenario, key);
    }
    if (machine->type_count == 0)
        return ss_invalid(err, "platform.nodes: every count is 0; expected at least one node");
    settle_node_keys(scenario, machine->types, is_inherited);
    return SS_OK;
}

int ss_machine_read(ss_machine *out, ss_scenario *scenario, ss_error *err)
{
    int entries = cJSON_GetArraySize(ss_value(scenario, SS_KEY_NODES));
    *out = (ss_machine){.types = SS_NEW(scenario->pool, ss_node_type, ss_max(entries, 1)),
                        .network = ss_network_read(scenario)};
    drop_unused_levels(&out->network, scenario);
    if (entries > 0)
        return read_entries(out, scenario, err);
    out->type_count = 1;
    return ss_node_type_read(out->types, scenario, err);
}

void ss_machine_number(ss_machine *machine, ss_numbered what, int64_t first)
{
    SS_EACH_NODE_TYPE (type, machine) {
        type->first[what] = first;
        first = ss_add(first, ss_mul(type->count, type->each[what]));
    }
}

ss_place ss_place_of(const ss_machine *machine, ss_numbered what, int64_t number)
{
    const ss_node_type *type = &machine->types[machine->type_count - 1];
    while (type > machine->types && type->first[what] > number)
        type--;
    int64_t offset = number - type->first[what], each = type->each[what];
    return (ss_place){type, type->first[SS_NODES] + offset / each, offset % each};
}

int64_t ss_number_at(ss_place node, ss_numbered what, int64_t local)
{
    const ss_node_type *type = node.type;
    return type->first[what] + (node.node - type->first[SS_NODES]) * type->each[what] + local;
}

/* simshard platform: a platform as SimGrid XML, or as a machine description. */
#include "cli/commands.h"
#include "cli/output.h"
#include "platform/xml/export.h"
#include "sim/simgrid/probe.h"

#include <inttypes.h>

static void explain_listing(const ss_scenario *scenario, const ss_node_type *type)
{
    static const char *const wirings[] = {[SS_NVSWITCH] = "on an NVSwitch",
                                          [SS_MESH] = "with NVLink between all pairs",
                                          [SS_PCIE] = "on PCIe alone",
                                          [SS_LINKS] = "with NVLink between some pairs"};
    static const ss_key wanted[] = {SS_KEY_GPU, SS_KEY_NICS_PER_NODE, SS_KEY_NIC_BANDWIDTH,
                                    SS_KEY_FABRIC};
    const ss_source *source = scenario->platform_source;
    ss_say("%s: understood %" PRId64 " GPUs %s, and %" PRId64 " %s%s", source->label,
           type->gpus_per_node, wirings[type->intra], source->nic_columns,
           source->nic_columns == 1 ? "NIC" : "NICs",
           source->nic_columns > 0
               ? " (lower platform.nics_per_node if some serve storage or management)"
               : "");
    ss_buffer missing = ss_buffer_new(scenario->pool);
    for (int i = 0; i < SS_COUNT(wanted); i++)
        if (!ss_given(scenario, wanted[i])) {
            ss_separate(&missing, ", ");
            ss_appendf(&missing, "%s%s", ss_keys[wanted[i]].path, i > 0 ? " (between nodes)" : "");
        }
    if (missing.length > 0)
        ss_say("still needed, with --set or in the description that --json prints: %s",
               missing.bytes);
}

/* Loads the file first, so that only a platform that works is printed. */
static int show_xml_file(ss_buffer *out, ss_scenario *scenario, const ss_arguments *args,
                         ss_error *err)
{
    const ss_source *source = scenario->platform_source;
    if (ss_has_option(args, SS_OPTION_JSON) || ss_has_option(args, SS_OPTION_GPUS))
        return ss_invalid(
            err,
            "%s is SimGrid XML, which has its own hosts and no machine description; leave "
            "out --json and --gpus",
            source->label);
    ss_hosts hosts;
    SS_TRY(ss_probe_platform(&hosts, scenario, err));
    for (int64_t i = 0; i < scenario->notes->count; i++)
        ss_say("%s: %s", source->label, scenario->notes->items[i]);
    ss_append(out, source->xml);
    return SS_OK;
}

static int show_description(ss_buffer *out, ss_scenario *scenario, const ss_arguments *args,
                            ss_error *err)
{
    ss_machine machine;
    SS_TRY(ss_machine_read(&machine, scenario, err));
    if (scenario->platform_source->nic_columns >= 0)
        explain_listing(scenario, machine.types);
    int64_t gpus = 0;
    SS_TRY(ss_option_int(&gpus, args, SS_OPTION_GPUS, 1, SS_MAX_GPUS, err));
    if (ss_has_option(args, SS_OPTION_JSON)) {
        ss_derive(scenario, SS_KEY_PLATFORM_VERSION, 1);
        ss_json_append_pretty(out, ss_scenario_to_json(scenario, "platform"));
        return SS_OK;
    }
    ss_cluster cluster;
    if (gpus > 0)
        ss_derive(scenario, SS_KEY_GPUS, (double)gpus);
    SS_TRY(ss_cluster_init(&cluster, scenario, machine, NULL, SS_NO_BOOST, err));
    SS_TRY(ss_platform_xml(out, &cluster, scenario, err));
    ss_warn(scenario->notes);
    return SS_OK;
}

int ss_command_platform(const ss_arguments *args, ss_error *err)
{
    ss_scenario scenario;
    SS_TRY(ss_load_platform(&scenario, args, args->operands.items[0], err));
    if (scenario.platform_source == NULL)
        return ss_invalid(err, "--set may change the platform's keys, but not replace it whole");
    ss_buffer out = ss_buffer_new(args->pool);
    SS_TRY((scenario.platform_source->xml != NULL ? show_xml_file
                                                  : show_description)(&out, &scenario, args, err));
    return ss_print(&out, err);
}

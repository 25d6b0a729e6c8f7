#include "scenarios.h"

#include "base/child.h"
#include "io/text.h"
#include "platform/xml/export.h"
#include "report/plan_view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *with_double_quotes(const char *text)
{
    char *copy = TEXT("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    return copy;
}

const cJSON *json_of(const char *text)
{
    cJSON *json;
    REQUIRE_OK(ss_json_parse(&json, pool, with_double_quotes(text), &error));
    return json;
}

ss_scenario *scenario_of(const char *members)
{
    /* The last member may have a comma after it, so that texts can be joined freely. */
    int length = (int)strlen(members) - (ss_ends_with(members, ", ") ? 2 : 0);
    const char *text = with_double_quotes(TEXT("{%.*s}", length, members));
    in_case("%s", text);
    ss_scenario *scenario = SS_NEW(pool, ss_scenario, 1);
    ss_scenario_init(scenario, pool, ss_catalog_new(pool));
    /* As on the command line, a path refines what a whole section gives. */
    SS_JSON_EACH (member, json_of(text)) {
        ss_origin origin = {strchr(member->string, '.') != NULL ? SS_LAYER_OPTION : SS_LAYER_FILE,
                            ""};
        REQUIRE_OK(ss_scenario_set(scenario, member->string, member, origin, &error));
    }
    REQUIRE_OK(ss_scenario_resolve(scenario, &error));
    return scenario;
}

const ss_plan *plan_of(const char *members)
{
    ss_plan *plan = SS_NEW(pool, ss_plan, 1);
    REQUIRE_OK(ss_point_plan(plan, scenario_of(members), SS_PLAIN_RUN, &error));
    return plan;
}

const cJSON *rank_json(const ss_plan *plan, int64_t rank)
{
    ss_buffer text = ss_buffer_new(pool);
    cJSON *json;
    REQUIRE_OK(ss_append_rank_json(&text, plan, rank, &error));
    REQUIRE_OK(ss_json_parse(&json, pool, text.bytes, &error));
    return json;
}

typedef struct {
    ss_scenario *scenario; /* or else a plan */
    const ss_plan *plan;
    ss_point_options options;
} request;

static int answer_request(ss_buffer *answer, const void *context, int64_t index, ss_error *err)
{
    (void)index;
    const request *asked = context;
    ss_outcome outcome;
    if (asked->plan != NULL) {
        ss_outcome_from_plan(&outcome, asked->plan);
        SS_TRY(ss_outcome_simulate(&outcome, asked->options.sim, err));
    } else {
        SS_TRY(ss_point_run(&outcome, asked->scenario, asked->options, err));
    }
    double busiest_link_s = 0;
    for (int64_t link = 0; link < outcome.sim.link_busy_s.count; link++)
        busiest_link_s = fmax(busiest_link_s, outcome.sim.link_busy_s.items[link]);
    ss_append_bytes(answer, &busiest_link_s, sizeof busiest_link_s);
    ss_append_bytes(answer, outcome.values, sizeof outcome.values);
    const double *figures[] = {outcome.kept.compute_s, outcome.kept.exposed_s};
    for (int i = 0; i < SS_COUNT(figures); i++)
        for (int64_t rank = 0; rank < outcome.plan->mesh.ranks; rank++)
            ss_append_bytes(answer, &figures[i][ss_figures_index(&outcome, rank)], sizeof(double));
    for (int column = 0; column < SS_COLUMN_COUNT; column++) {
        const char *text = outcome.texts[column] != NULL ? outcome.texts[column] : "";
        ss_append_bytes(answer, text, strlen(text) + 1);
    }
    return SS_OK;
}

static const double *take_reals(const char **bytes, int64_t count)
{
    double *reals = memcpy(SS_NEW(pool, double, count), *bytes, (size_t)count * sizeof(double));
    *bytes += (size_t)count * sizeof(double);
    return reals;
}

static results run_in_child(const request *asked)
{
    ss_buffer answer = ss_buffer_new(pool);
    results out = {.status = ss_child_call(&answer, answer_request, asked, 0, &error)};
    if (out.status != SS_OK) {
        CELL(out, MESSAGE) = TEXT("%s", error.message);
        return out;
    }
    const char *bytes = answer.bytes;
    out.busiest_link_s = *take_reals(&bytes, 1);
    memcpy(out.values, take_reals(&bytes, SS_COLUMN_COUNT), sizeof out.values);
    out.compute_s = take_reals(&bytes, (int64_t)VALUE(out, GPUS));
    out.exposed_s = take_reals(&bytes, (int64_t)VALUE(out, GPUS));
    for (int column = 0; column < SS_COLUMN_COUNT; column++, bytes += strlen(bytes) + 1)
        out.texts[column] = bytes;
    return out;
}

results try_to_simulate(const char *members, ss_sim_options options)
{
    return run_in_child(
        &(request){.scenario = scenario_of(members), .options = {options, SS_NO_BOOST}});
}

results simulate(const char *members)
{
    results out = try_to_simulate(members, (ss_sim_options){0});
    REQUIRE_OK(out.status);
    return out;
}

results simulate_plan(const ss_plan *plan)
{
    return run_in_child(&(request){.plan = plan});
}

results simulate_plan_unfolded(const ss_plan *plan)
{
    return run_in_child(&(request){.plan = plan, .options.sim.keeps_everything = true});
}

double time_of(const char *members)
{
    return VALUE(simulate(members), TIME);
}

static void remove_file(void *path)
{
    unlink(path);
    free(path);
}

const char *temporary_file(const char *suffix, const char *text)
{
    const char *folder = getenv("TMPDIR");
    char *path = TEXT("%s/simshard-test-XXXXXX%s", folder != NULL ? folder : "/tmp", suffix);
    FILE *file = fdopen(mkstemps(path, (int)strlen(suffix)), "w");
    REQUIRE_OK(file != NULL && fputs(text, file) != EOF && fclose(file) == 0
                   ? SS_OK
                   : ss_failed(&error, "cannot write %s", path));
    return ss_pool_adopt(pool, strdup(path), remove_file);
}

double bytes_in_ops(const cJSON *rank, const char *phase, const char *op, int *count)
{
    double bytes = 0;
    int found = 0;
    SS_JSON_EACH (item, ss_json_get(rank, "ops"))
        if (ss_equal(ss_json_text(item, "phase", ""), phase) &&
            ss_equal(ss_json_text(item, "op", ""), op)) {
            bytes += ss_json_real(item, "bytes", 0);
            found++;
        }
    if (count != NULL)
        *count = found;
    return bytes;
}

bool is_refused(const char *members)
{
    ss_plan plan;
    return ss_point_plan(&plan, scenario_of(members), SS_PLAIN_RUN, &error) == SS_EINVALID;
}

const char *platform_xml(const char *platform, int gpus)
{
    ss_scenario *scenario =
        scenario_of(TEXT("%s'gpus': %d, 'collective.bytes': 1", platform, gpus));
    ss_cluster cluster;
    ss_buffer xml = ss_buffer_new(pool);
    ss_machine machine;
    REQUIRE_OK(ss_machine_read(&machine, scenario, &error));
    REQUIRE_OK(ss_cluster_init(&cluster, scenario, machine, NULL, SS_NO_BOOST, &error));
    REQUIRE_OK(ss_platform_xml(&xml, &cluster, scenario, &error));
    return xml.bytes;
}

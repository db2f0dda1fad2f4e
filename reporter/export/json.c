/* --format=json.  mtgprof(1) describes the fields, which may be added to but never removed.  */
#include "reporter/export/export.h"

#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct json {
    FILE *out;
    bool first; /* nothing has been put in the innermost object or list yet */
};

static void separate(struct json *json, const char *separator)
{
    if (!json->first)
        fputs(separator, json->out);
    json->first = false;
}

static void put_key(struct json *json, const char *key)
{
    separate(json, ", ");
    fprintf(json->out, "\"%s\": ", key);
}

static void put_text(struct json *json, const char *key, const char *text)
{
    put_key(json, key);
    text_put_json(json->out, text);
}

static void put_seconds(struct json *json, const char *key, double seconds)
{
    put_key(json, key);
    fprintf(json->out, "%.12g", seconds);
}

static void put_count(struct json *json, const char *key, uint64_t count)
{
    put_key(json, key);
    fprintf(json->out, "%" PRIu64, count);
}

static void begin_list(struct json *json, const char *key)
{
    fprintf(json->out, ",\n \"%s\": [", key);
    json->first = true;
}

static void begin_item(struct json *json)
{
    separate(json, ",");
    fputs("\n  {", json->out);
    json->first = true;
}

static void end(struct json *json, char bracket)
{
    putc(bracket, json->out);
    json->first = false;
}

static void put_functions(struct json *json, const struct tally *tally)
{
    const struct profile *profile = tally->profile;
    begin_list(json, "functions");
    for (size_t i = 0; i < tally->row_count; i++) {
        const struct row *row = &tally->rows[i];
        const struct function *function = &profile->functions[row->function];
        begin_item(json);
        put_text(json, "name", function->name);
        put_text(json, "object", profile->objects[function->object].name);
        put_count(json, "calls", row->calls);
        put_seconds(json, "self_seconds", cost_seconds(row->self));
        put_seconds(json, "total_seconds", cost_seconds(row->total));
        put_seconds(json, "waiting_seconds", row->total.waiting);
        put_seconds(json, "self_waiting_seconds", row->self.waiting);
        put_seconds(json, "ready_seconds", row->total.ready);
        put_seconds(json, "self_ready_seconds", row->self.ready);
        put_count(json, "samples", row->self.samples);
        put_count(json, "recursive_calls", row->recursive_calls);
        put_count(json, "id", row->function);
        put_text(json, "symbol", function->symbol);
        for (const char **alias = function->aliases; alias && *alias; alias++) {
            if (alias == function->aliases)
                put_key(json, "aliases");
            fputs(alias == function->aliases ? "[" : ", ", json->out);
            text_put_json(json->out, *alias);
            fputs(alias[1] ? "" : "]", json->out);
        }
        put_key(json, "inline");
        fputs(function->is_inline ? "true" : "false", json->out);
        if (function->file) {
            put_text(json, "file", function->file);
            put_count(json, "line", function->line);
        }
        end(json, '}');
    }
    end(json, ']');
}

static void put_arcs(struct json *json, const struct tally *tally)
{
    const struct function *functions = tally->profile->functions;
    begin_list(json, "arcs");
    for (size_t i = 0; i < tally->arc_count; i++) {
        const struct arc *arc = &tally->arcs[i];
        begin_item(json);
        put_text(json, "caller", functions[arc->caller].name);
        put_text(json, "callee", functions[arc->callee].name);
        put_count(json, "calls", arc->calls);
        put_seconds(json, "seconds", cost_seconds(arc->total));
        put_seconds(json, "waiting_seconds", arc->total.waiting);
        put_seconds(json, "ready_seconds", arc->total.ready);
        put_count(json, "caller_id", arc->caller);
        put_count(json, "callee_id", arc->callee);
        put_key(json, "ambiguous");
        fputs(arc->ambiguous ? "true" : "false", json->out);
        end(json, '}');
    }
    end(json, ']');
}

static void put_lines(struct json *json, const struct tally *tally)
{
    const struct profile *profile = tally->profile;
    begin_list(json, "lines");
    for (size_t i = 0; i < tally->line_count; i++) {
        const struct line *line = &tally->lines[i];
        const struct location *location = &profile->locations[line->location];
        begin_item(json);
        put_text(json, "file", location->file ? location->file : "");
        put_count(json, "line", location->line);
        put_text(json, "function", profile->functions[location->function].name);
        put_seconds(json, "self_seconds", cost_seconds(line->self));
        put_seconds(json, "total_seconds", cost_seconds(line->total));
        put_count(json, "samples", line->self.samples);
        put_count(json, "calls_made", line->calls);
        put_count(json, "function_id", location->function);
        end(json, '}');
    }
    end(json, ']');
}

static void put_part(struct json *json, const struct report *report, const struct part *part)
{
    struct tally tally;
    tally_init(&tally, report->profile, part, TALLY_EXPORT);
    struct cost measured = part_measured(part);
    put_seconds(json, "seconds", cost_seconds(measured));
    put_seconds(json, "overhead_seconds", cost_seconds(part->overhead));
    put_seconds(json, "unsampled_seconds", cost_seconds(tally.unsampled));
    put_seconds(json, "waiting_seconds", measured.waiting);
    put_seconds(json, "ready_seconds", measured.ready);
    put_seconds(json, "cpu_seconds", part->cpu_seconds);
    if (part_has_split(part)) {
        put_seconds(json, "user_seconds", part->user_seconds);
        put_seconds(json, "system_seconds", part->system_seconds);
    }
    if (part->cpus_allowed > 0)
        put_seconds(json, "cpus_allowed", part->cpus_allowed);
    put_seconds(json, "elapsed_seconds", part->elapsed_seconds);
    if (report->profile->has_timeline) {
        put_seconds(json, "from_seconds", part->timeline.start);
        put_seconds(json, "to_seconds", part->timeline.end);
    }
    put_count(json, "samples", measured.samples);
    static const char *const samplers[] = {
        "unknown", [SAMPLER_EVENTS] = "perf_event", [SAMPLER_TICK] = "tick",
        [SAMPLER_EVENTS | SAMPLER_TICK] = "both"};
    put_text(json, "sampler", samplers[part->samplers]);
    put_seconds(json, "unreliable_seconds", part->unreliable_seconds);
    put_count(json, "thread_count", part->thread_count);
    put_functions(json, &tally);
    put_arcs(json, &tally);
    if (report->options->lines)
        put_lines(json, &tally);
    tally_fini(&tally);
}

static void put_parts(struct json *json, const struct report *report, bool threads)
{
    const struct profile *profile = report->profile;
    const struct part *parts = threads ? profile->threads : profile->processes;
    begin_list(json, threads ? "threads" : "processes");
    for (size_t i = 0; i < (threads ? profile->thread_count : profile->process_count); i++) {
        const struct part *part = &parts[i];
        begin_item(json);
        put_count(json, "pid", part->pid);
        if (threads) {
            put_count(json, "tid", part->tid);
            put_text(json, "name", part->name);
            put_text(json, "start", part->start);
            put_text(json, "role", part->role.name);
            put_key(json, "idle");
            fputs(part->is_idle ? "true" : "false", json->out);
        } else {
            put_text(json, "executable", part->executable);
            put_count(json, "parent_pid", part->origin.parent_pid);
        }
        if (part->rank >= 0)
            put_count(json, "rank", (uint64_t)part->rank);
        put_text(json, "host", part->host);
        put_text(json, "label", part->label);
        put_part(json, report, part);
        end(json, '}');
    }
    end(json, ']');
}

static void put_losses(struct json *json, const struct profile *profile)
{
    fputs(",\n \"losses\": {", json->out);
    json->first = true;
    for (size_t i = 0; i < LOSS_KINDS; i++)
        put_count(json, loss_kinds[i].key, profile->losses[i]);
    end(json, '}');

    begin_list(json, "notes");
    for (size_t i = 0; i < profile->notes.count; i++) {
        separate(json, ", ");
        text_put_json(json->out, profile->notes.items[i]);
    }
    end(json, ']');
}

int export_json(const struct report *report)
{
    const struct profile *profile = report->profile;
    struct json json = {report->out, true};
    putc('{', json.out);
    put_count(&json, "version", 1);
    put_text(&json, "clock", profile_clock_key(profile));
    put_text(&json, "executable", profile->executable);
    put_text(&json, "totals", profile->has_stacks ? "measured" : "estimated");
    put_seconds(&json, "period_seconds", profile->period_seconds);
    put_count(&json, "cut_samples", profile->cut_samples);
    put_count(&json, "inferred_samples", profile->inferred_samples);
    put_count(&json, "searched_samples", profile->searched_samples);
    put_count(&json, "process_count", profile_distinct_processes(profile));
    put_count(&json, "run_count", profile->run_count);
    put_part(&json, report, &profile->whole);
    if (report->options->per_process)
        put_parts(&json, report, false);
    if (report->options->per_thread)
        put_parts(&json, report, true);
    put_losses(&json, profile);
    fputs("}\n", json.out);
    return EXIT_SUCCESS;
}

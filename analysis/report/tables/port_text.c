/* The words of the findings on ports. */
#include <string.h>

#include "analysis/report/tables/sentences.h"

static double gigabits(int64_t rate)
{
    return (double)rate / 1e9;
}

static void say_text(FILE *out, const gw_analysis *a, const char *before, int64_t text,
                     const char *after)
{
    const char *found = gw_input_text(&a->input, text);
    gw_say(out, before, gw_short_name(found ? found : "unknown", 40), after);
}

static void say_sockets(FILE *out, const gw_analysis *a, const gw_port_effect *effect)
{
    say_text(out, a, "On ", effect->port.host, "");
    fprintf(out, ", %s went over sockets", gw_show_size(gw_port_bytes(&effect->port)).text);
    say_text(out, a, " on ", effect->port.name, "");
    say_text(out, a,
             effect->port.kind == GW_PORT_IPOIB
                 ? ", and next to nothing by RDMA on InfiniBand port "
                 : ", and next to nothing through InfiniBand port ",
             effect->idle_name, "");
    fprintf(out, " (%.4g Gb/s).", gigabits(effect->idle_rate));
}

void gw_say_port_fault(FILE *out, const gw_analysis *a, const gw_port_effect *effect)
{
    const gw_port_use *port = &effect->port;
    say_text(out, a, port->kind == GW_PORT_NVLINK ? "NVLink of " : "Port ", port->name, "");
    say_text(out, a, " on ", port->host, "");
    if (effect->kind == GW_FOUND_PORT_ERRORS) {
        fprintf(out, " counted %" PRId64 " %s", port->errors,
                port->errors == 1 ? "error" : "errors");
        say_text(out, a, " (", port->counter, ").");
    } else if (effect->kind == GW_FOUND_LINK_FLAP && port->flaps > 1) {
        fprintf(out, " went down %" PRId64 " times.", port->flaps);
    } else if (effect->kind == GW_FOUND_LINK_FLAP) {
        fputs(port->kind == GW_PORT_NVLINK ? " lost a link." : " went down.", out);
    } else if (port->least_rate == 0) {
        fprintf(out, " is down, and its peers run at %.4g Gb/s.", gigabits(port->peer_rate));
    } else {
        fprintf(out, " runs at %.4g Gb/s, and %s at %.4g Gb/s.", gigabits(port->least_rate),
                port->peer_rate >= port->best_rate ? "its peers" : "at other times",
                gigabits(gw_port_usual_rate(port)));
    }
}

void gw_say_port_finding(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    const gw_port_effect *effect = &finding->ports.worst;
    (effect->kind == GW_FOUND_SOCKETS ? say_sockets : gw_say_port_fault)(out, a, effect);
    fprintf(out, " Meanwhile %" PRId64 " %s", effect->count,
            effect->count == 1 ? "operation" : "operations");
    gw_say(out, effect->count == 1 ? ", " : ", above all ", gw_name_operation(a, effect->operation),
           ", took ");
    if (effect->basis == GW_BY_NOTHING)
        fprintf(out, "%s. No like ones were spared this, so its cost is unknown.",
                gw_show_duration(effect->time).text);
    else
        fprintf(out, "%.1fx as long as %s.", gw_ratio(effect->time, effect->time - effect->lost),
                effect->basis == GW_BY_RATE ? "the higher rate would allow at best"
                                            : "like ones that were spared this");
    int64_t more = finding->ports.count - 1;
    if (more > 0)
        fprintf(out, " The same holds for %" PRId64 " more %s%s; see --section ports.", more,
                effect->kind == GW_FOUND_SOCKETS ? "host" : "port", more > 1 ? "s" : "");
}

const char *gw_port_advice(const gw_analysis *a, const gw_finding *finding)
{
    if (finding->kind == GW_FOUND_SOCKETS)
        return a->model.intervals.items[finding->operation->interval].library == GW_LIBRARY_NCCL
                   ? "Let NCCL use InfiniBand: check NCCL_IB_DISABLE, NCCL_NET and NCCL_IB_HCA, "
                     "and that libibverbs and /dev/infiniband are there, also in a container."
                   : "Let MPI use InfiniBand: check UCX_TLS and FI_PROVIDER, that it was built "
                     "for it, and that /dev/infiniband is there, also in a container.";
    if (finding->ports.worst.port.kind == GW_PORT_NVLINK)
        return "Run without that GPU, and show the administrators what nvidia-smi nvlink -s and -e "
               "print there.";
    return finding->kind == GW_FOUND_PORT_ERRORS
               ? "Run without that host, and have its cable and its switch's port checked. Lost "
                 "packets can also come from other jobs' traffic."
               : "Run without that host, and have its cable and its switch's port checked.";
}

static bool is_listed(const gw_analysis *a, const char *fault)
{
    GW_EACH (finding, &a->whole->findings)
        if (fault && strcmp(gw_finding_names[finding->kind], fault) == 0)
            return true;
    return false;
}

static const char *fault_in_short(const char *fault)
{
    return strcmp(fault, gw_finding_names[GW_FOUND_PORT_ERRORS]) == 0 ? "counted errors"
           : strcmp(fault, gw_finding_names[GW_FOUND_LINK_FLAP]) == 0 ? "went down"
           : strcmp(fault, gw_finding_names[GW_FOUND_SLOW_PORT]) == 0
               ? "is below its usual rate"
               : "carries the job over sockets while InfiniBand is idle";
}

void gw_say_port_lead(FILE *out, const gw_analysis *a, bool has_failed)
{
    bool has_hosts = false;
    GW_EACH (rank, &a->input.ranks)
        has_hosts |= rank->host != a->input.ranks.items->host;
    for (size_t i = 0; i < gw_result_count(a->results, GW_R_PORTS); i++) {
        const gw_port_result *row = gw_result_row(a->results, GW_R_PORTS, i);
        bool is_nvlink = strcmp(row->kind, gw_enum_name(&gw_port_kind_enum, GW_PORT_NVLINK)) == 0;
        if (has_failed ? row->flaps <= 0 || (!has_hosts && !is_nvlink)
                       : a->whole->verdict != GW_VERDICT_TRANSFER || !is_listed(a, row->fault))
            continue;
        gw_say(out, is_nvlink ? "NVLink of " : "Port ", gw_short_name(row->name, 40), " on ");
        gw_say(out, "", gw_short_name(row->host ? row->host : "unknown", 40), " ");
        fprintf(out, "%s; see --section ports.\n",
                has_failed ? "went down during the run" : fault_in_short(row->fault));
        return;
    }
}

/* Each finding's evidence, and advice that fits the job: none on NCCL without NCCL, on pipelines
 * without a pipeline, or on the network where there is one host. */
#include "analysis/policy.h"
#include "analysis/report/tables/sentences.h"

static gw_shown share_of(const gw_analysis *a, gw_account account)
{
    return gw_show_percentage(gw_ratio(a->diagnosis.accounts[account], a->steps.judged_time));
}

static bool is_nccl(const gw_analysis *a, const gw_part *part)
{
    return a->model.intervals.items[part->interval].library == GW_LIBRARY_NCCL;
}

static bool on_one_host(const gw_analysis *a)
{
    GW_EACH (rank, &a->model.ranks)
        if (rank->host != a->model.ranks.items->host || rank->host == GW_NULL)
            return false;
    return true;
}

static void say_late(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    const gw_culprits *culprits = finding->late.culprits;
    gw_say(out, "", gw_name_ranks(a, &culprits->ranks, true),
           culprits->ranks.count > 1 ? " are" : " is");
    fputs(culprits->are_stages ? " a stage that sets the pace." : " late.", out);
    if (culprits->causes.count) {
        gw_say(out, " On ", gw_name_rank(a, (size_t)culprits->causes.items->rank, false), "");
        gw_say(out, ", ", gw_cause_sentence(a, culprits->causes.items), "");
    }
}

/* A sentence of its own. */
static void say_where(FILE *out, const char *opening, const gw_location *where)
{
    const char *activity = gw_activity_at(where);
    if (!where->place && !activity)
        return;
    bool leads = activity && (where->elsewhere || !where->place);
    fprintf(out, " %s%s%s", opening, leads ? " " : "", leads ? activity : "");
    gw_say_location(out, where);
    fprintf(out, "%s%s.", activity && !leads ? ", " : "", activity && !leads ? activity : "");
}

static void say_rotating(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    static const char *const where[] = {"in its kernels", "in its copies", "on the host"};
    fprintf(out, "In %zu of %zu %s ", a->diagnosis.slow_steps, a->steps.judged_count,
            gw_word_for_steps(a));
    bool alone = finding->rotating.rank != GW_NONE;
    if (alone)
        fprintf(out, "rank %" PRId64, gw_input_number(&a->input, (size_t)finding->rotating.rank));
    fprintf(out, "%s is late, by %s on average, %s%s.", alone ? "" : "some rank",
            gw_show_duration(finding->rotating.time).text, where[finding->rotating.resource],
            alone                      ? ""
            : finding->rotating.pauses ? ": now this one, now that"
                                       : ": all of them vary, which is jitter");
    say_where(out,
              finding->rotating.resource == GW_ON_HOST ? "The late rank spends that time"
                                                       : "That work is launched",
              &finding->where);
}

static void say_host(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    const char *name = gw_input_text(&a->input, finding->host.name);
    const char *gpus = a->model.ranks.count == 1 ? "The GPU is" : "The GPUs are";
    gw_shown share = share_of(a, finding->host.reason);
    if (finding->host.reason == GW_HOST_NO_CORE)
        fprintf(out, "Ranks are ready to run but have no core for %s of the time", share.text);
    else if (finding->host.reason == GW_COPYING)
        fprintf(out, "%s copying, with no kernel running, %s of the time", gpus, share.text);
    else if (finding->host.reason == GW_HOST_WORK)
        fprintf(out, "%s idle %s of the time while the host does other work", gpus, share.text);
    else if (finding->host.reason == GW_HOST_LAUNCH)
        fprintf(out,
                "%s idle %s of the time between kernels that end sooner than the next is launched",
                gpus, share.text);
    else
        fprintf(out, "%s idle %s of the time after calls that synchronise", gpus, share.text);
    if (name && !finding->where.place)
        gw_say(out, ", in ", gw_short_name(name, 60), "");
    int64_t all = 0;
    for (gw_account account = GW_HOST_WORK; account <= GW_HOST_SYNC; account++)
        all += a->diagnosis.accounts[account];
    if (!finding->host.alone)
        fprintf(out, ", and %s for the host in all",
                gw_show_percentage(gw_ratio(all, a->steps.judged_time)).text);
    if (gw_lies_in_few_steps(&a->steps, finding->gain))
        fprintf(out, "; most of that is in %" PRId64 " of %zu %s", finding->gain.steps,
                a->steps.judged_count, gw_word_for_steps(a));
    fputc('.', out);
    say_where(out,
              finding->host.reason == GW_COPYING     ? "The copies are made"
              : finding->host.reason == GW_HOST_SYNC ? "The calls are made"
                                                     : "The host spends that time",
              &finding->where);
}

static void say_structural(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    const gw_numbers *role = finding->structural.role;
    if (role) {
        const char *program = gw_input_text(&a->input, a->model.ranks.items[*role->items].program);
        gw_say(out, "", gw_name_ranks(a, role, true), "");
        if (program)
            gw_say(out, " (", gw_short_name(program, 30), ")");
        fprintf(out, " %s the pace, with %.2fx the mean rank's work.",
                role->count > 1 ? "set" : "sets", finding->structural.load);
        if (a->peers.master != GW_NONE)
            gw_say(out, " ", gw_name_rank(a, (size_t)a->peers.master, true),
                   " is a master, and does next to none.");
        return;
    }
    fprintf(out, "With no rank slower than its peers, ranks would still wait %s of the time",
            share_of(a, GW_STRUCTURAL).text);
    if (a->peers.has_pipeline)
        fputs(", while the pipeline fills and drains", out);
    else if (finding->operation)
        gw_say(out, ", mostly in ", gw_name_operations(a, finding->operation, true), "");
    fputc('.', out);
}

static void say_slow_communicator(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    gw_say(out, "", gw_name_operation(a, finding->operation), "");
    fprintf(out, " takes %s, and %s on communicators of the same shape.",
            gw_show_duration(finding->network.time).text,
            gw_show_duration(finding->network.usual).text);
    if (finding->network.count > 1)
        fprintf(out, " %" PRId64 " communicators are slow.", finding->network.count);
    if (finding->network.rank != GW_NONE)
        gw_say(out, " Host ",
               gw_short_name(
                   gw_input_text(&a->input, a->model.ranks.items[finding->network.rank].host), 40),
               " is in every slow one, and in none of the others.");
}

static void say_slow_pair(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    const gw_pair *pair = finding->network.pair;
    int64_t more = finding->network.count - 1;
    gw_say(out, "Messages from ", gw_name_rank(a, (size_t)pair->sender, false), "");
    gw_say(out, " to ", gw_name_rank(a, (size_t)pair->receiver, false), "");
    fprintf(out, " take %.1fx as long as like ones between other ranks", pair->slowdown);
    if (more > 0)
        fprintf(out, "; %" PRId64 " more %s slow too", more, more == 1 ? "pair is" : "pairs are");
    fputc('.', out);
}

static void say_io(FILE *out, const gw_analysis *a, const gw_finding *finding)
{
    if (finding->io.rank == GW_NONE)
        fprintf(out, "File I/O takes %s of the time", share_of(a, GW_FILE_IO).text);
    else
        fprintf(out, "Rank %" PRId64 " does most of the file I/O, in %s of its time",
                gw_input_number(&a->input, (size_t)finding->io.rank),
                gw_show_percentage(gw_ratio(a->ledger.ranks[finding->io.rank].accounts[GW_FILE_IO],
                                            a->steps.judged_time))
                    .text);
    gw_say(out, ", mostly in ", gw_name_operations(a, finding->operation, false), ".");
}

char *gw_finding_evidence(const gw_analysis *a, const gw_finding *finding)
{
    gw_draft draft;
    gw_draft_open(&draft);
    FILE *out = draft.out;
    switch (finding->kind) {
    case GW_FOUND_STRAGGLER:
    case GW_FOUND_IMBALANCE:
        say_late(out, a, finding);
        break;
    case GW_FOUND_ROTATING:
        say_rotating(out, a, finding);
        break;
    case GW_FOUND_HOST:
        say_host(out, a, finding);
        break;
    case GW_FOUND_TRANSFER:
        fprintf(out, "Moving data takes %s of the time with no compute beside it",
                share_of(a, GW_TRANSFER).text);
        gw_say(out, ", mostly in ", gw_name_operations(a, finding->operation, false), ".");
        break;
    case GW_FOUND_IO:
        say_io(out, a, finding);
        break;
    case GW_FOUND_STRUCTURAL:
        say_structural(out, a, finding);
        break;
    case GW_FOUND_KERNEL_GAPS:
        fprintf(out, "Kernels are so short that the gaps between them take %s of the time.",
                share_of(a, GW_QUEUED).text);
        break;
    case GW_FOUND_AFTER_STEPS:
        fprintf(out, "After the last step, ranks wait up to %s for ",
                gw_show_duration(finding->worst->wait).text);
        gw_say(out, "",
               gw_name_rank(a, (size_t)gw_interval_of(&a->model, finding->worst->blocker)->rank,
                            false),
               "");
        gw_say(out, " in ", gw_name_operation(a, finding->operation), ".");
        break;
    case GW_FOUND_SMALL_COLLECTIVES:
        fprintf(out, "%" PRId64 " collectives are so small that latency decides their time",
                finding->network.count);
        gw_say(out, ", above all ", gw_name_operation(a, finding->operation), "");
        fprintf(out, " at %s each.", gw_show_duration(finding->network.time).text);
        break;
    case GW_FOUND_SLOW_COMMUNICATOR:
        say_slow_communicator(out, a, finding);
        break;
    case GW_FOUND_FALLING_BANDWIDTH:
        gw_say(out, "", gw_name_operation(a, finding->operation), "");
        fprintf(out,
                " slows from %.3g GB/s in the first quarter of the run to %.3g GB/s in the last.",
                gw_ratio(finding->network.class->size, finding->network.usual),
                gw_ratio(finding->network.class->size, finding->network.time));
        break;
    case GW_FOUND_PORT_ERRORS:
    case GW_FOUND_LINK_FLAP:
    case GW_FOUND_SLOW_PORT:
    case GW_FOUND_SOCKETS:
        gw_say_port_finding(out, a, finding);
        break;
    case GW_FOUND_SETTING:
        gw_say_odd_settings(out, a, finding);
        break;
    case GW_FOUND_NO_OVERLAP:
        fprintf(
            out,
            "NCCL's transfers take %s of the time, and %s of NCCL's time has no compute beside it",
            gw_show_percentage(finding->network.share).text,
            gw_show_percentage(finding->network.exposed).text);
        gw_say(out, ", above all in ", gw_name_operations(a, finding->operation, false), ".");
        break;
    case GW_FOUND_SLOW_LINK:
        gw_say_slow_links(out, a);
        break;
    case GW_FOUND_SLOW_PAIR:
        say_slow_pair(out, a, finding);
        break;
    }
    return gw_draft_close(&draft);
}

static const char *rotating_advice(const gw_finding *finding)
{
    if (gw_advice_at(&finding->where))
        return gw_advice_at(&finding->where);
    if (finding->rotating.remedy == GW_REMOVE && finding->where.place)
        return "Take that out of the steps, or do it in the same steps on every rank.";
    if (finding->rotating.remedy == GW_REMOVE)
        return "Find what pauses the ranks, such as garbage collection, logging or input, and take "
               "it out of the steps.";
    if (finding->rotating.resource != GW_ON_HOST)
        return "Give all ranks the same work in each step: even out batch sizes and sequence "
               "lengths.";
    return "Bind each rank to cores of its own, keep other work off those, and give all ranks the "
           "same work in each step.";
}

static char *host_advice(const gw_analysis *a, const gw_finding *finding)
{
    static const char *const advice[] = {
        [GW_COPYING] =
            ("Keep data on the GPU, or copy it from pinned memory on a stream of its own, "
             "beside the kernels."),
        [GW_HOST_WORK] =
            "Do that work ahead of the step, as a data loader with enough workers does.",
        [GW_HOST_LAUNCH] =
            "Launch fewer and larger kernels: larger batches, fused kernels or CUDA graphs.",
        [GW_HOST_SYNC] =
            "Read results back less often, so that the host can launch ahead of the GPU.",
        [GW_HOST_NO_CORE] = ("Give each rank a core of its own: check the binding, the number of "
                             "threads, and what else runs on the hosts.")};
    const char *fitting =
        finding->host.reason == GW_HOST_WORK ? gw_advice_at(&finding->where) : NULL;
    if (!fitting && finding->where.place && finding->host.reason == GW_HOST_WORK)
        fitting = "Do that in the background, or ahead of the step.";
    if (!fitting && finding->host.reason == GW_HOST_WORK &&
        gw_lies_in_few_steps(&a->steps, finding->gain))
        return gw_copy_text(
            "Find what the host does then, such as writing a checkpoint or compiling, and do "
            "it in the background or beforehand. --section steps shows when.");
    char *text = gw_copy_text(fitting ? fitting : advice[finding->host.reason]);
    for (gw_account other = GW_HOST_WORK; other <= GW_HOST_LAUNCH && !finding->host.alone; other++)
        if (other != finding->host.reason)
            gw_result_append(&text, " ",
                             other == GW_HOST_WORK
                                 ? "Move the host's other work ahead of the step too."
                                 : "The gain needs cheaper launches too, as with CUDA graphs.");
    return text;
}

static const char *network_advice(const gw_analysis *a, const gw_finding *finding)
{
    bool nccl = finding->operation && is_nccl(a, finding->operation);
    switch (finding->kind) {
    case GW_FOUND_TRANSFER:
        if (on_one_host(a))
            return nccl ? "Send less, overlap it with compute, and check which transport NCCL uses "
                          "(NCCL_DEBUG=INFO)."
                        : "Send less, or overlap it with computing.";
        return "Send less, overlap it with compute, and compare the bandwidth in --section "
               "operations with what the network should give.";
    case GW_FOUND_SLOW_COMMUNICATOR:
        if (finding->network.rank != GW_NONE)
            return "Check that host's network cards and links, or run without it.";
        return nccl
                   ? "Compare the transports that NCCL_DEBUG=INFO shows for it and for a quick one."
                   : "Compare where its ranks run with where a quick one's do.";
    case GW_FOUND_SLOW_LINK:
        return gw_slow_links_advice(a);
    case GW_FOUND_FALLING_BANDWIDTH:
        return on_one_host(a)
                   ? "Look for other work on the host, and for overheating, at that time."
                   : "Look for other jobs on the fabric, link errors and overheating at that time.";
    default:
        return on_one_host(a)
                   ? "Check where the two are placed on the host, and put them closer together."
                   : "Check the links between them and their error counters, or place them closer "
                     "together.";
    }
}

static const char *io_advice(const gw_finding *finding)
{
    if (finding->io.rank != GW_NONE)
        return "Share it out among the ranks, or do it while they compute.";
    switch (finding->operation->kind) {
    case GW_OP_FILE_READ:
    case GW_OP_FILE_WRITE:
        return "Move less, in larger pieces or with collective calls, and compare the bandwidth in "
               "--section files with what the file system should give.";
    case GW_OP_FILE_READ_ALL:
    case GW_OP_FILE_WRITE_ALL:
        return "Move less or less often, and compare the bandwidth in --section files with what "
               "the file system should give; check the files' striping.";
    default:
        return "Keep files open, and sync them less often.";
    }
}

static const char *structural_advice(const gw_analysis *a, const gw_finding *finding)
{
    if (finding->structural.role)
        return a->peers.master != GW_NONE
                   ? "Let the master work too, or give it more workers."
                   : "Give that role more of the ranks, or move work from it to the others.";
    return a->peers.has_pipeline
               ? "Use more and smaller microbatches, or a schedule that interleaves the stages."
               : "The ranks work in turn: give each something to do while it waits. --section "
                 "critical-path shows the chain.";
}

char *gw_finding_advice(const gw_analysis *a, const gw_finding *finding)
{
    switch (finding->kind) {
    case GW_FOUND_STRAGGLER:
    case GW_FOUND_IMBALANCE:
        return gw_culprits_advice(a, finding->late.culprits);
    case GW_FOUND_ROTATING:
        return gw_copy_text(rotating_advice(finding));
    case GW_FOUND_HOST:
        return host_advice(a, finding);
    case GW_FOUND_IO:
        return gw_copy_text(io_advice(finding));
    case GW_FOUND_STRUCTURAL:
        return gw_copy_text(structural_advice(a, finding));
    case GW_FOUND_PORT_ERRORS:
    case GW_FOUND_LINK_FLAP:
    case GW_FOUND_SLOW_PORT:
    case GW_FOUND_SOCKETS:
        return gw_copy_text(gw_port_advice(a, finding));
    case GW_FOUND_SETTING:
        return gw_copy_text(
            "Make it the same on all ranks. The gain holds only if that is the cause.");
    case GW_FOUND_KERNEL_GAPS:
        return gw_copy_text("Fuse kernels, or give each more work.");
    case GW_FOUND_AFTER_STEPS:
        return gw_copy_text(
            "Share out what that rank does alone at the end, such as writing the results.");
    case GW_FOUND_SMALL_COLLECTIVES:
        return gw_format("Fuse them, with one buffer%s; the gain is for %" PRId64 " in one.",
                         is_nccl(a, finding->operation) ? ", larger buckets or ncclGroupStart" : "",
                         gw_policy.fused);
    case GW_FOUND_NO_OVERLAP:
        return gw_copy_text(
            "Issue them in pieces as soon as their data is ready, with compute beside them.");
    default:
        return gw_copy_text(network_advice(a, finding));
    }
}

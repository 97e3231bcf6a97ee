#include "analysis/report/text_views.h"

#define CHANGES "kind,name,before_ns=before,after_ns=after,+change_ns=change,+change=by"

const gw_text_view gw_text_views[GW_RESULT_COUNT] = {
    [GW_R_WARNINGS] = {.default_rows = 5},
    [GW_R_LEDGER] =
        {.columns = "meaning=account,time_ns=time,steady_share=of steps,share=of run,?speedup=gain",
         NULL,
         14},
    [GW_R_FINDINGS] = {.default_rows = 3},
    [GW_R_HICCUPS] = {.columns = "step,start,rank,?gpu=GPU,cause,time_ns=late by", NULL, 3},
    [GW_R_CHANGES] = {.columns = CHANGES, NULL, 10},
    [GW_R_SLOWDOWNS] = {.columns = "start,?wall=wall clock,?end,duration_ns=for,slowdown=slower "
                                   "by,lost_ns=lost,?origin,?ranks",
                        "start,?account,?cause,?reason,?name,?where,?port"},
    [GW_R_SLOWDOWN_CHANGES] = {.columns = CHANGES, NULL, 5},
    [GW_R_PACE] = {.columns = "start,duration_ns=for,relative_time=relative time"},
    [GW_R_RUNS] = {.columns =
                       "name=run,ranks,?steps,time_ns=time,speedup,?efficiency,parallel=parallel "
                       "eff.,verdict",
                   NULL,
                   GW_SECTION_ROWS},
    [GW_R_RANKS] =
        {.columns =
             "rank,?host,?gpus=GPU,?kernels,?mpi_calls=MPI calls,?compute_ns=compute,"
             "?exposed_ns=NCCL only,?idle_ns=idle,?mpi_ns=in MPI,wait_ns=wait,blame_ns=blame",
         "rank,?gpu=GPU,?cores,?role,complete,?ending,?overlap_ns=overlap,?copy_ns=copies,"
         "?idle_host_ns=idle: host,?idle_mpi_ns=idle: MPI,?idle_queued_ns=idle: queued,"
         "?outside_mpi_ns=outside MPI,?excess_ns=excess",
         8},
    [GW_R_CULPRITS] =
        {.columns = "rank,?gpu=GPU,speedup=if removed,late_steps=late steps,cause,reason,?name,"
                    "time_ns=time,peer_time_ns=on peers,?factor,remedy,?where"},
    [GW_R_STUCK] = {.columns = "operation,stuck_ns=for,waiting,entered,absent,?unknown"},
    [GW_R_ABSENT] = {.columns = "rank,?gpu=GPU,culprit,doing"},
    [GW_R_KERNELS] =
        {.columns = "name=kernel,launches,?estimated,max_ns=max,mean_ns=mean,max_rank=on rank,"
                    "?max_gpu=GPU,imbalance",
         NULL,
         5},
    [GW_R_OPERATIONS] = {.columns =
                             "library=lib,communicator=comm,kind,bytes=size,count,wait_ns=wait,"
                             "transfer_ns=transfer,busbw=busbw GB/s,raw_busbw=raw,exposed",
                         "communicator=comm,kind,bytes=size,median_transfer_ns=median,"
                         "algbw=algbw GB/s,busbw_p5=busbw p5,busbw_p95=p95,?fused,?algorithm=algo,"
                         "?protocol=proto,?startup_ns=start-up",
                         5},
    [GW_R_OPERATION_KINDS] = {.columns = "library=lib,kind,count,bytes,wait_ns=wait,"
                                         "transfer_ns=transfer,exposed,?startup_ns=start-up"},
    [GW_R_MPI] = {.columns = "function,calls,time_ns=time,share,wait_ns=wait,bytes,mean_ns=a rank,"
                             "min_ns=min,max_ns=max,max_rank=on"},
    [GW_R_MPI_SITES] = {.columns = "function,site,calls,time_ns=time,share,wait_ns=wait,bytes",
                        "function,site,longest_ns=longest,min_ns=min,max_ns=max,max_rank=on"},
    [GW_R_COMMUNICATORS] = {.columns = "id=comm,library=lib,?name,size,ranks,?hosts,operations,"
                                       "?latency_ns=latency,?bandwidth=GB/s",
                            NULL,
                            3},
    [GW_R_PAIRS] = {.columns = "sender,?sender_gpu=GPU,receiver,?receiver_gpu=GPU,library=lib,"
                               "messages,bytes,bandwidth=GB/s,slowdown"},
    [GW_R_FILES] = {.columns =
                        "name=file,ranks,?read_bytes=read,?read_bandwidth=GB/"
                        "s,?write_bytes=written,?write_bandwidth=GB/s,other_ns=other,wait_ns=wait",
                    "name=file,reads,?read_ns=reading,writes,?write_ns=writing",
                    3},
    [GW_R_LINKS] = {.columns = "sender,?sender_host=on,?sender_gpu=GPU,?via,receiver,"
                               "?receiver_host=on,?receiver_gpu=GPU,samples,"
                               "bandwidth=GB/s,slowdown,moving,for_sender=no data,"
                               "for_receiver=no room,?slow"},
    [GW_R_PORTS] =
        {.columns = "host,name=port,kind,rate=Gb/s,peer_rate=peers,peak,sent,received,errors,flaps",
         "host,name=port,?fault,?operations=slowed,?slowdown=by,?operation=above all"},
    [GW_R_WAITS_FOR] = {.columns = "rank,?gpu=GPU,blocker=waits for,?blocker_gpu=GPU,wait_ns=wait"},
    [GW_R_STEPS] = {.columns = "step,steady,?stretch,start,duration_ns=time,balanced_ns=if "
                               "balanced,wait_ns=wait,culprit,?culprit_gpu=GPU"},
    [GW_R_CRITICAL_PATH] = {.columns = "rank,?gpu=GPU,kind,name,time_ns=time,share"},
    [GW_R_METRICS] = {.default_rows = 3}, /* kernels */
    [GW_R_MEMORY] =
        {.columns =
             "kernel,l1_bytes=L1,l1_hit_rate=hit,l1_of_peak=peak,l2_bytes=L2,l2_hit_rate=hit,"
             "l2_of_peak=peak,dram_bytes=DRAM,dram_of_peak=peak,compute_of_peak=SM,bound",
         NULL,
         5},
    [GW_R_SENSORS] =
        {.columns = "rank,gpu=GPU,mean_watts=W,max_watts=max,limit_watts=limit,joules=J,"
                    "mean_sm_mhz=SM MHz,min_sm_mhz=min,memory_mhz=memory,max_celsius=C,throttled,"
                    "?reasons=by",
         NULL,
         8},
    [GW_R_MIGRATIONS] = {.columns = "rank,kind,count,bytes,max_bytes=largest,faults,time_ns=time",
                         NULL,
                         10},
    [GW_R_CLOCKS] =
        {.columns =
             "name,ranks,source,offset_ns=offset,below_ns=below,above_ns=above,evidence,outvoted"},
    [GW_R_SETTINGS] = {.columns = "name,value,ranks,?differs"},
};

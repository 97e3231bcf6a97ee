# Questions about the rows of a job's traces, which come as one array; each row has its `rank`.
def rows($table): map(select(.table == $table));
def kernels: rows("kernels");
def calls: rows("cuda_calls");
def operations: rows("operations") | map(select(.library == "nccl"));
def nccl_kernels: kernels | map(select(.name | test("nccl(Symk)?(Dev)?Kernel|ncclCopyEngines")));
def losses: rows("notes") | map(select(.kind == "loss"));
def setting($name): rows("settings") | map(select(.name == $name).value) | first;
def each_rank(test): group_by(.rank) | all(test);

def launch_key: [.rank, .correlation, .graph_node] | tojson;

# The operations, each with its `kernel` or null.
def carried:
    (nccl_kernels | INDEX(launch_key)) as $kernels
    | operations | map(. + {kernel: $kernels[launch_key]});

# What the two ends of a message, or all members of a collective, must agree on.
def match_key:
    [.communicator, .ordinal, .round // 0]
    + if .kind == "Send" then [.member, .peer] elif .kind == "Recv" then [.peer, .member] else [] end;

# Every operation has its kernel and every NCCL kernel an operation; $members agree on each
# collective and two on each message; and nobody leaves an all-reduce before all have entered.
def matched($members):
    carried as $all
    | ($all | length > 0 and all(.kernel))
      and ($all | map(launch_key) | unique) == (nccl_kernels | map(launch_key) | sort)
      and ($all | group_by(match_key) | all(
          (map(.bytes) | unique | length == 1)
          and if .[0].kind | IN("Send", "Recv") then (map(.kind) | sort) == ["Recv", "Send"]
              else (map(.member) | sort) == [range($members)] and (map(.kind) | unique | length == 1)
              end
          and (.[0].kind != "AllReduce"
               or (map(.kernel.start) | max) < (map(.kernel.end) | min) + 100000)));

# Each kernel and copy has exactly one call, and did not start much before it.
def launched:
    (calls | group_by(.rank, .correlation) | INDEX(.[0] | [.rank, .correlation] | tojson)) as $calls
    | kernels + rows("copies")
    | all($calls[[.rank, .correlation] | tojson] as $own
          | ($own | length == 1) and .start > $own[0].start - 100000);

# By each stream's number: its place, from 1, in the order of their first kernels outside a graph.
def stream_names:
    kernels | map(select(.graph_node == null)) | group_by(.stream) | map(min_by(.correlation))
    | sort_by(.correlation) | to_entries | map({key: (.value.stream | tostring), value: (.key + 1)})
    | from_entries;

def waits:
    stream_names as $name | (calls | map(select(.name == "cuLaunchKernel").start)) as $launches
    | rows("dependencies") | sort_by(.time) | map(.issued_by as $by
        | [.kind, $name[.stream, .on_stream | tostring], ($launches | map(select(. < $by)) | length)]);

# [node, one that it waits for], through the nodes that have no record. The others are numbered from
# 0 in the order of their ids, which is that of capture.
def graph_edges:
    (kernels + rows("copies") | map(.graph_node // empty) | unique) as $ids | rows("graph_edges") as $edges
    | def place: . as $node | $ids | index($node);
      def before: . as $node | $edges[] | select(.graph_node == $node).after_node // empty
          | if place then . else before end;
      [$ids[] | [place] + ([before] | unique[] | [place])];

# Builds the events of a PyTorch profiler trace. Times are microseconds.

def event(category; name; ts; dur; args):
    {ph: "X", cat: category, name: name, pid: 9, tid: 9, ts: ts, dur: dur, args: args};

def step(number; ts): event("user_annotation"; "ProfilerStep#\(number)"; ts; 90; {});

def title(name; ts; args): event("user_annotation"; "nccl:" + name; ts; 5; args);

def parameters(name; ts; args):
    event("cpu_op"; "record_param_comms"; ts; 5; {"Collective name": name} + args);

# Its correlation is its time.
def launch(ts): event("cuda_runtime"; "cudaLaunchKernel"; ts + 1; 1; {correlation: ts});

def kernel(name; $ts; args):
    event("kernel"; "ncclDevKernel_" + name; $ts + 3; 4; {device: 0, correlation: $ts} + args);

def launched(name; $ts; args): launch($ts), kernel(name; $ts; args);

def allreduce(ts): title("all_reduce"; ts; {}), launched("AllReduce"; ts; {});

def group(name; size; ranks):
    {"Process Group Name": name, "Group size": size, "Process Group Ranks": ranks};

def floats(in; out): {dtype: "Float", "In msg nelems": in, "Out msg nelems": out};

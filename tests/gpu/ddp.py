"""An ordinary PyTorch DDP script, for torchrun. It knows nothing of gpuwrap."""
import os

import torch
import torch.distributed as dist

torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
dist.init_process_group("nccl")
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(300, 200).cuda())
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for _ in range(6):
    optimizer.zero_grad()
    model(torch.randn(32, 300, device="cuda")).sum().backward()
    optimizer.step()
torch.cuda.synchronize()
dist.destroy_process_group()

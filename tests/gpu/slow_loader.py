"""A training loop whose GPU waits for its data loader. The test finds the line by its comment."""
import json
import time

import torch


def decode_sample():
    end = time.perf_counter() + 0.03
    while time.perf_counter() < end:
        json.dumps(list(range(2000)))  # decode


class Batches(torch.utils.data.IterableDataset):
    def __iter__(self):
        for _ in range(40):
            decode_sample()
            yield torch.ones(1)


model = torch.nn.Linear(4096, 4096).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
inputs = torch.randn(2048, 4096, device="cuda")
for batch in torch.utils.data.DataLoader(Batches(), batch_size=None):
    loss = model(inputs * batch.cuda()).mean()
    loss.backward()
    optimizer.step()
    loss.item()

"""The page names the GPU or the link that is at fault, and draws the eye to nothing else."""

import json
import re

from planting import MS, NCCL_KERNEL, SECOND, US, Job
from runs import late_rank, lockstep
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["browsing"]


def two_gpus_in_one_rank(folder):
    """Devices 0 and 1 are the host's GPUs 4 and 5. They compute for 2 and 8 ms, and all-reduce."""
    job = Job(folder, 1)
    trace = job.trace(0)
    for gpu in range(2):
        trace.add("devices", device=gpu, uuid=f"GPU-{gpu}", host_index=4 + gpu)
        trace.join("nccl", size=2, member=gpu)
    for step in range(20):
        start = SECOND + step * 8200 * US
        for gpu, work in enumerate((2 * MS, 8 * MS)):
            on, correlation = {"device": gpu, "stream": 7}, 1 + 2 * step + gpu
            trace.add("kernels", start=start, end=start + work, name="work", **on)
            reduce = {"name": NCCL_KERNEL, "correlation": correlation, **on}
            trace.add("kernels", start=start + work, end=start + 8190 * US, **reduce)
            trace.operation("nccl", step, start, member=gpu, correlation=correlation)
    trace.close(start + 9 * MS)
    return job.plant()


def test_the_timeline_tells_a_ranks_gpus_apart(page, tmp_path):
    page.open(two_gpus_in_one_rank(tmp_path / "run"), size=(1280, 720))
    page.find(".finding a").send_keys(Keys.ENTER)
    text = page.text("#inspector")
    assert "GPU 5 of rank 0 arrives last, 6 ms after GPU 4 of rank 0, and is this step's" in text
    assert "Rank 0, GPU 4 stream 7" in text and "It waits 6 ms for GPU 5 of rank 0" in text
    assert page.texts("#inspector .culprit td")[:2] == ["0:5", "0 ns"]
    assert page.texts("#inspector .own td")[:2] == ["0:4", "6 ms"]


def test_the_worst_instance_of_an_idle_host_shows_the_whole_pause(page, tmp_path):
    """All hosts work for 6 ms of each 8.1, but in step 10, from 81 ms on, for 40."""
    page.open(lockstep(tmp_path / "run", lambda _, step: (40 if step == 10 else 6, 2), steps=60))
    page.find(".finding a").send_keys(Keys.ENTER)
    length, start = page.view()
    assert page.text(".badge") == "host"
    assert 1000 * start < 81 and 121 < 1000 * start + length < 160


def with_links(*links):
    """Puts links into a page, each as its sender, the bytes of an operation and its GB/s."""

    def edit(html):
        def fill(found):
            table = json.loads(found[1])
            rows = [
                {"sender": sender, "receiver": 0, "samples": 10, "bytes": 10 * size}
                | {"sender_host": "node0001.cluster.example.org"}
                | {"receiver_host": "node0002.cluster.example.org"}
                | {"bandwidth": speed, "slowdown": 1, "slow": sender == 1}
                | {"moving": 0.5, "for_sender": 0.25, "for_receiver": 0.25}
                for sender, size, speed in links
            ]
            names = [column["name"] for column in table["columns"]]
            table["rows"] = [[row.get(name) for name in names] for row in rows]
            return b'"links":' + json.dumps(table | {"total": len(rows)}).encode()

        return re.sub(rb'"links":({.*?"rows":\[\]})', fill, html, flags=re.S)

    return edit


def test_links_with_tiny_messages_do_not_outdo_the_slow_one(page, tmp_path):
    links = with_links((1, 2 << 20, 0.2), (2, 16, 0.001), (3, 1 << 20, 4))
    page.open(late_rank(tmp_path / "run"), size=(1280, 720), edit=links)
    assert [row[1] for row in page.rows("links")] == ["200 MB/s", "4 GB/s"]
    assert "Not shown: 1 link with far smaller messages" in page.text("#links")
    card, table = page.find("#links").rect, page.find("#links table").rect
    assert table["x"] + table["width"] < card["x"] + card["width"]

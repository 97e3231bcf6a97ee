"""The line that the verdict names, in jobs that are planted row by row."""

import pytest
from planting import MS, SECOND, US
from sampling import APP, IN_MPI, SITE, STANDARD, plant, report

SOLVE = ["main@app.c:28", "solve@app.c:11"]
DECODE = ["main@app.c:29", "decode@io.c:61"]
LOOP = ("<module>@train.py:200",)
FORWARD = ["<module>@train.py:190", f"Module._call_impl@{SITE}/torch/nn/module.py:9"]
LOADER = ["<module>@train.py:188", f"__next__@{SITE}/torch/utils/data/dataloader.py:701"]


def place(verdict):
    where = verdict["where"]
    return where and (where["function"], where["file"], where["line"])


def late_by(folder, extra, common=((20, SOLVE),), **options):
    """The verdict on a job whose rank 1 does some pieces more in each step."""
    found = report(plant(folder, lambda rank, _: [*extra * (rank == 1), *common], **options))
    assert found["verdict"]["kind"] == "straggler" and found["verdict"]["ranks"] == [1]
    return found["verdict"] | {"reason": found["culprits"][0]["reason"]}


@pytest.mark.parametrize("scale", [1, 0.02])
def test_the_difference_is_named_and_not_the_hottest_function(tmp_path, scale):
    """Also where a step is far shorter than the time between samples."""
    verdict = late_by(
        tmp_path, [(12 * scale, DECODE)], [(40 * scale, SOLVE)], steps=round(60 / scale)
    )
    assert place(verdict) == ("decode", "io.c", 61)
    assert verdict["where"]["caller"] == "main (app.c:29)"
    assert "more than its peers in decode (io.c:61), computing on the CPU." in verdict["text"]


def test_a_long_run_whose_segments_hold_few_samples(tmp_path):
    def plan(rank, _):
        return [(0.03, DECODE)] * (rank == 1) + [(0.05, SOLVE)]

    run = plant(tmp_path, plan, size=3, steps=16000)
    found = report(run, program="tests/analysis/report-in-small-segments")
    assert "As seen" in found["findings"][0]["evidence"]
    assert place(found["verdict"]) == ("decode", "io.c", 61)
    whole = report(run)
    assert (found["mpi"], found["mpi_sites"]) == (whole["mpi"], whole["mpi_sites"])


@pytest.mark.parametrize(
    "symbol, name",
    [
        ("__physics_MOD_react._omp_fn.0", "react"),
        ("_Z5reactv._omp_fn.12", "react"),
        ("__pyx_pw_6models_4Cell_3get_item", "models.Cell.get_item"),
    ],
)
def test_a_compilers_name_is_given_as_in_the_source(tmp_path, symbol, name):
    verdict = late_by(tmp_path, [(20, ["main@app.c:29", f"{symbol}@cell.c:18"])])
    assert place(verdict) == (name, "cell.c", 18)


@pytest.mark.parametrize("rest, words", [(12, "peers mostly in lzma"), (0.5, "peers in lzma")])
def test_a_callee_is_not_given_the_rest_of_its_line(tmp_path, rest, words):
    line = ["<module>@train.py:190", "pack@train.py:8"]
    extra = [(18, [*line, f"compress@{STANDARD}/lzma.py:3"]), (rest, line)]
    assert f"{words}.compress, from pack" in late_by(tmp_path, extra, loop=LOOP)["text"]


def test_more_of_the_same_work_is_named(tmp_path):
    verdict = late_by(tmp_path, [(20, SOLVE)], [(20, SOLVE), (30, DECODE)])
    assert place(verdict) == ("solve", "app.c", 11)


def test_a_shared_helper_is_not_at_fault_for_being_called(tmp_path):
    extra = ["main@app.c:29", "refine@app.c:17", "solve@app.c:11"]
    verdict = late_by(tmp_path, [(30, extra)])
    assert place(verdict) == ("refine", "app.c", 17)
    assert "in solve, from refine (app.c:17)" in verdict["text"]


def test_the_lines_of_a_loop_count_as_one_but_distant_ones_do_not(tmp_path):
    def lines(*numbers):
        return [(ms, [DECODE[0], f"decode@io.c:{n}"]) for ms, n in zip((14, 8, 8), numbers)]

    assert place(late_by(tmp_path / "near", lines(61, 62, 63))) == ("decode", "io.c", 61)
    far = late_by(tmp_path / "far", lines(61, 120, 180))
    assert place(far) == ("decode", "io.c", None)


def test_a_difference_that_is_spread_names_no_line(tmp_path):
    parts = [(8, ["main@app.c:9", f"run@app.c:{40 * n}", f"f{n}@app.c:{n}"]) for n in range(1, 6)]
    verdict = late_by(tmp_path, parts, parts, loop=("main@app.c:9", "run@app.c:300"))
    assert verdict["where"] is None and "app.c" not in verdict["text"]


def test_no_line_is_at_fault_where_a_rank_lacks_a_core(tmp_path):
    def counters(rank, end):
        for time in range(0, end - SECOND, 250 * MS):
            queued = time // 2 * (rank.trace.rank == 1)
            rank.trace.add("heartbeats", time=SECOND + time, cpu=time - queued, run_queue=queued)
        rank.trace.close(end)

    verdict = late_by(tmp_path, [(20, SOLVE, "ready")], then=counters)
    assert (verdict["reason"], verdict["where"]) == ("starved", None)


def test_too_few_samples_name_no_line(tmp_path):
    verdict = late_by(tmp_path, [(1.5, DECODE)], [(3, SOLVE)], steps=24)
    assert verdict["where"] is None


@pytest.mark.parametrize(
    "leaf, state, reason",
    [("nanosleep", "asleep", "asleep"), ("fsync", "io", "io"), ("fwrite", "running", "io")],
)
def test_the_library_stands_beside_the_users_line(tmp_path, leaf, state, reason):
    verdict = late_by(tmp_path, [(30, [*DECODE, f"{leaf}@/lib/libc.so.6"], state)])
    assert place(verdict) == ("decode", "io.c", 61) and verdict["reason"] == reason
    assert (verdict["where"]["callee"], verdict["where"]["library"]) == (leaf, "libc")
    assert f"in {leaf}, from decode (io.c:61)" in verdict["text"]


def test_an_inlined_header_is_not_the_users_code(tmp_path):
    extra = [*DECODE, "std::vector<int>::push_back(int&&)@/usr/include/c++/12/stl_vector.h:1294"]
    assert place(late_by(tmp_path, [(30, extra)])) == ("decode", "io.c", 61)


def test_without_debug_information_it_says_what_helps(tmp_path):
    main = f"main@{APP}/app"
    named = late_by(
        tmp_path / "named",
        [(30, [main, f"Mesh::refine(int) const@{APP}/app"])],
        [(20, [main, f"solve@{APP}/app"])],
        loop=(main,),
    )
    assert place(named) == ("Mesh::refine", None, None)
    assert "Build app with -g to see the file and line." in named["text"]
    stripped = late_by(
        tmp_path / "stripped",
        [(30, [f"@{APP}/app+100", f"@{APP}/app+8192"])],
        [(20, [f"@{APP}/app+120", f"@{APP}/app+4096"])],
        loop=(f"@{APP}/app+140",),
    )
    assert (stripped["where"]["module"], stripped["where"]["offset"]) == ("app", 8192)
    assert "in app+0x2000" in stripped["text"] and "do not strip it" in stripped["text"]


def test_a_program_that_only_starts_a_library_names_the_librarys_function(tmp_path):
    run = [f"@{APP}/lmp+100", "Verlet::run(int)@/usr/lib/liblammps.so.0"]
    pair = [*run, "Pair::compute(int, int)@/usr/lib/liblammps.so.0"]
    loop = (*run, "Comm::forward()@/usr/lib/liblammps.so.0")
    verdict = late_by(tmp_path / "native", [(30, pair)], [(20, pair)], loop=loop)
    assert place(verdict) == ("Pair::compute", None, None)
    assert verdict["where"]["library"] == "liblammps"

    fit = ["<module>@train.py:9", f"fit@{SITE}/lightning/loop.py:40"]
    log = [fit[0], f"fit@{SITE}/lightning/loop.py:50", f"log@{SITE}/lightning/log.py:7"]
    verdict = late_by(tmp_path / "python", [(30, log)], [(20, fit)], loop=fit)
    assert place(verdict) == ("<module>", "train.py", 9)
    assert "in lightning's log (train.py:9)" in verdict["text"]


def test_files_keep_what_tells_them_apart_and_no_more(tmp_path):
    extra = [(30, [LOOP[0], "read@data/util.py:5"])]
    verdict = late_by(tmp_path, extra, [(20, [FORWARD[0], "norm@model/util.py:5"])], loop=LOOP)
    assert place(verdict) == ("read", "data/util.py", 5)
    for form in "json", "html", "folded", "text":
        assert "ann" + "/app" not in str(report(tmp_path, "--section", "all", form=form))


def test_the_thread_that_holds_the_gil_is_named(tmp_path):
    waits = [(6, [f"<module>@train.py:{line}"], "gil") for line in range(100, 150, 10)]
    logger = [f"run@{STANDARD}/threading.py:9", "plot@monitor.py:33"]
    verdict = late_by(
        tmp_path, waits, [(20, FORWARD)], loop=LOOP, beside=lambda rank: rank == 1 and logger
    )
    assert place(verdict) == ("plot", "monitor.py", 33) and verdict["reason"] == "gil"
    assert "waiting for the GIL while another thread is in plot (monitor.py:33)" in verdict["text"]


def on_gpus(folder, extra, **options):
    kernel = (20, FORWARD, "kernel gemm")
    run = plant(folder, lambda *when: [*extra(*when), kernel], loop=LOOP, **options)
    return report(run)["verdict"]


SAMPLE = [*LOADER, "decode_sample@train.py:61", f"dumps@{STANDARD}/json/__init__.py:231"]
WORKERS = [*LOADER, f"select@{STANDARD}/selectors.py:415"]
SAVE = ["<module>@train.py:197", "store@train.py:170", f"save@{SITE}/torch/serialization.py:944"]


@pytest.mark.parametrize("ranks, kind", [([1], "straggler"), (range(4), "host")])
@pytest.mark.parametrize(
    "piece, every, where, words",
    [
        (
            (30, SAMPLE),
            1,
            ("decode_sample", "train.py", 61),
            ["json.dumps, from decode_sample (train.py:61), called by the data loader", "num_work"],
        ),
        (
            (30, WORKERS, "asleep"),
            1,
            ("<module>", "train.py", 188),
            ["waiting for the data loader's workers", "more workers"],
        ),
        (
            (300, SAVE),
            10,
            ("store", "train.py", 170),
            ["torch's save, from store (train.py:170), writing a checkpoint", "in the background"],
        ),
    ],
)
def test_a_host_that_holds_its_gpu_up(tmp_path, ranks, kind, piece, every, where, words):
    verdict = on_gpus(tmp_path, lambda rank, step: [piece] * (rank in ranks and step % every == 0))
    assert (verdict["kind"], place(verdict)) == (kind, where)
    assert [text for text in words if text not in verdict["text"]] == []


def test_a_short_pause_is_named_and_not_the_longer_time_beside_it(tmp_path):
    def plan(rank, step):
        return [(3, SAMPLE), (5, FORWARD, "kernel gemm")]

    verdict = report(plant(tmp_path, plan, steps=300, loop=LOOP))["verdict"]
    assert (verdict["kind"], place(verdict)) == ("host", ("decode_sample", "train.py", 61))


def test_a_pause_that_is_too_short_to_sample_names_no_line(tmp_path):
    def plan(rank, step):
        return [(1.2, SAMPLE), (2, FORWARD, "kernel gemm")]

    verdict = report(plant(tmp_path, plan, steps=600, loop=LOOP))["verdict"]
    assert (verdict["kind"], verdict["where"]) == ("host", None)


def test_compiling_on_the_thread_for_which_the_main_one_waits(tmp_path):
    backward = ["<module>@train.py:191", f"backward@{SITE}/torch/_tensor.py:626"]
    compiles = ["@/usr/lib/libtorch.so+9", "nvrtcCompileProgram@/usr/lib/libnvrtc.so.12"]
    verdict = on_gpus(
        tmp_path,
        lambda rank, _: [(60, backward, "asleep")] * (rank == 1),
        beside=lambda rank: rank == 1 and compiles,
    )
    assert "in torch's backward (train.py:191), compiling." in verdict["text"]


def test_one_rank_that_collects_garbage_now_and_then(tmp_path):
    pause = (20, ["<module>@train.py:195"], "gc")
    verdict = on_gpus(tmp_path, lambda rank, step: [pause] * (rank == 1 and step % 7 == 2))
    assert place(verdict) == ("<module>", "train.py", 195)
    assert "rank 1" in verdict["text"].lower() and "now this one" not in verdict["text"]


def test_ranks_that_collect_garbage_in_turn(tmp_path):
    def by_call(rank, step):
        return [(80, ["<module>@train.py:195"], "gc")] * (step % 5 == rank)

    def anywhere(rank, step):
        return [(80, [f"f{step}@train.py:{step + 1}"], "gc")] * (step % 5 == rank)

    for plan, where in (by_call, ("<module>", "train.py", 195)), (anywhere, None):
        verdict = on_gpus(tmp_path / plan.__name__, plan)
        assert (verdict["kind"], place(verdict)) == ("rotating", where)
        assert "collecting garbage" in verdict["text"] and "gc.freeze()" in verdict["text"]


def test_ranks_that_compile_in_turn(tmp_path):
    frames = [*FORWARD, "nvrtcCompileProgram@/usr/lib/libnvrtc.so.12"]
    verdict = on_gpus(tmp_path, lambda rank, step: [(90, frames)] * (step % 4 == rank))
    assert (verdict["kind"], place(verdict)) == ("rotating", ("<module>", "train.py", 190))
    assert "compiling" in verdict["text"] and "fixed shapes" in verdict["text"]


def test_a_slow_kernel_has_the_line_of_its_slow_launches(tmp_path):
    """The same kernel runs for longer from another line, on every rank."""
    extra = (15, ["<module>@train.py:191", "route@moe.py:44"], "kernel gemm")
    verdict = on_gpus(tmp_path, lambda rank, _: [extra] * (rank == 1), steps=400)
    assert (verdict["cause"], place(verdict)) == ("kernel", ("route", "moe.py", 44))
    assert "it is launched in route (moe.py:44)" in verdict["text"]


def test_a_gpu_that_is_slow_at_everything_names_no_line(tmp_path):
    def plan(rank, _):
        return [(10 if rank == 1 else 5, [*FORWARD, "f@m.py:3"], f"kernel k{n}") for n in range(4)]

    verdict = report(plant(tmp_path, plan, loop=LOOP))["verdict"]
    assert (verdict["ranks"], verdict["where"]) == ([1], None)


def test_a_hang_groups_ranks_by_stack(tmp_path):
    reduce = ["<module>@train.py:88", f"all_reduce@{SITE}/torch/distributed/c10d.py:2900"]
    get = ["<module>@train.py:80", "next_batch@train.py:41", f"Queue.get@{STANDARD}/queue.py:171"]
    fetch = [f"run@{STANDARD}/threading.py:9", "fetch@train.py:20"]

    def hang(rank, time):
        absent = rank.trace.rank == 2
        for beat in range(time, time + 20 * SECOND, 250 * MS):
            rank.trace.add("heartbeats", time=beat)
            call = {"name": "MPI_Allreduce", "library": "mpi", "kind": "AllReduce", "ordinal": 60}
            call |= {"communicator": 77, "member": rank.trace.rank, "thread": 1, "bytes": 8}
            if not absent:
                rank.trace.add("open_calls", time=beat, start=time, **call)
        for thread, frames in [(1, get if absent else reduce), *[(2, fetch)] * absent]:
            row = {"thread": thread, "name": f"t{thread}", "state": "asleep"}
            rank.trace.add("standstills", time=time + 16 * SECOND, path=rank.path(frames), **row)

    def plan(rank, step):
        return [(20, FORWARD, "kernel gemm")]

    found = report(plant(tmp_path, plan, loop=reduce, then=hang))
    assert place(found["verdict"]) == ("next_batch", "train.py", 41)
    assert (
        "Ranks 0-1,3 wait in all_reduce (train.py:88); "
        "rank 2 is in queue.get, from next_batch (train.py:41).\n"
    ) in found["verdict"]["text"]
    assert [(row["ranks"], row["thread"], row["stack"]) for row in found["stacks"][2:]] == [
        ([2], "t2", "run (threading.py:9); fetch (train.py:20)")
    ]


def test_a_hang_between_windows_is_placed_inside_the_library_that_does_the_work(tmp_path):
    library = "@/usr/lib/liblammps.so.0"
    run = [f"@{APP}/lmp+100", f"Input::file(){library}", f"Verlet::run(int){library}"]
    loop = [*run, f"Comm::forward(){library}"]

    def hang(rank, time):
        rank.trace.add("windows", time=time + US, open=0)
        still, absent = time + 60 * SECOND, rank.trace.rank == 2
        for beat in range(time, still + 20 * SECOND, 250 * MS):
            rank.trace.add("heartbeats", time=beat)
            rank.trace.add("progress", time=beat, calls=min(beat, still) // (20 * MS))
            call = {"name": "MPI_Allreduce", "library": "mpi", "kind": "AllReduce", "ordinal": 3060}
            call |= {"communicator": 77, "member": rank.trace.rank, "thread": 1, "bytes": 8}
            if beat > still and not absent:
                rank.trace.add("open_calls", time=beat, start=still, **call)
        path = rank.path([*run, f"Dump::write(){library}"] if absent else [*loop, IN_MPI])
        rank.trace.add("standstills", time=still + SECOND, path=path, thread=1, state="asleep")

    pair = [(20, [*run, f"Pair::compute(int, int){library}"])]
    verdict = report(plant(tmp_path, lambda rank, step: pair, loop=loop, then=hang))["verdict"]
    assert (verdict["kind"], verdict["ranks"]) == ("hang", [2])
    assert "Comm::forward" in verdict["text"] and "Dump::write" in verdict["text"]

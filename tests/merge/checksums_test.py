"""A damaged run file is refused, or gives what the sound one gives."""

import json
import subprocess
from pathlib import Path

import h5py
from planting import BUILD, run_merge

SOURCE = Path(__file__).parent.parent.parent
BLOCK = 4096


def report(path):
    command = [f"{BUILD}/gpuwrap-report", "--format", "json", path]
    return subprocess.run(command, capture_output=True, timeout=60, check=False)


def is_refusal(done, path):
    said = done.stderr.decode()
    return done.returncode == 1 and f"{path} is" in said and "damaged" in said


def test_blocks_zeroed_and_bits_flipped(tmp_path):
    path = tmp_path / "run.h5"
    assert run_merge("-o", path, SOURCE / "examples/recording").returncode == 0
    sound, expected = path.read_bytes(), report(path).stdout
    changes = [(at, bytes(BLOCK)) for at in range(0, len(sound) - BLOCK, 9 * BLOCK)]
    changes += [(at, bytes([sound[at] ^ 4])) for at in range(100, len(sound), len(sound) // 20)]
    changes.append((sound.index(json.loads(expected)["verdict"]["text"][:12].encode()), b"r"))
    refused = 0
    for at, new in changes:
        path.write_bytes(sound[:at] + new + sound[at + len(new):])
        done = report(path)
        refused += is_refusal(done, path)
        assert is_refusal(done, path) or (done.returncode, done.stdout) == (0, expected), at
    assert is_refusal(done, path) and refused > len(changes) / 4


def test_hdf5_itself_checks_every_number(tmp_path):
    path = tmp_path / "run.h5"
    assert run_merge("-o", path, SOURCE / "examples/recording").returncode == 0

    def check(name, item):
        if isinstance(item, h5py.Dataset) and item.size and item.dtype.kind != "O":
            assert item.fletcher32 or item.id.get_create_plist().get_layout() == h5py.h5d.COMPACT
            assert item[:].shape == item.shape, name

    with h5py.File(path) as file:
        file.visititems(check)


def test_a_heap_that_hdf5_loops_over_in_a_file_without_checksums(tmp_path):
    old = (SOURCE / "tests/data/version-1/run.h5").read_bytes()
    at = old.index(b"Rank 5 (")
    path = tmp_path / "run.h5"
    path.write_bytes(old[:at] + bytes(1024) + old[at + 1024:])
    assert is_refusal(report(path), path)

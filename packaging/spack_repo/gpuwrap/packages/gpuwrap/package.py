"""The recipe for Spack 1.0 and later. It builds the git checkout that holds it."""

from pathlib import Path
from typing import List  # Spack still runs on Python 3.6

from spack.package import depends_on, is_system_path, license, requires, variant, version, which
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class Gpuwrap(AutotoolsPackage):  # type: ignore[misc]
    """A profiler that says which rank of a multi-GPU job makes the others wait, and why."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")
    version("main", branch="main")
    requires("platform=linux")

    variant("cuda", default=True, description="Record CUDA and NCCL")
    variant("hdf5", default=True, description="Build gpuwrap-merge and gpuwrap-report")

    depends_on("c", type="build")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("zstd")
    depends_on("elfutils")
    # Only its headers are used: CUPTI is loaded, and MPI found, when the program runs.
    depends_on("cuda@12:", when="+cuda")
    # For libstdc++'s demangler, and for simdjson.
    depends_on("cxx", type="build", when="+hdf5")
    depends_on("hdf5@1.10:~mpi", when="+hdf5")
    depends_on("zlib-api", when="+hdf5")
    depends_on("isa-l", when="+hdf5")
    depends_on("libdeflate", when="+hdf5")
    depends_on("simdjson@3:", when="+hdf5")
    depends_on("sqlite@3.26:", when="+hdf5")
    depends_on("libarchive@3.3.3: compression=bz2lib,lzma,zlib,zstd", when="+hdf5")

    def autoreconf(self, spec: object, prefix: object) -> None:
        which("autoreconf", required=True)("--install")

    def configure_args(self) -> List[str]:
        arguments = ["--without-nccl", "--without-cmocka"]
        importers = ("simdjson", "sqlite", "libarchive")
        names = {"zlib-api": "zlib", "elfutils": "libdw", "isa-l": "isal"}
        for package in ("zstd", "cuda", "hdf5", *names, "libdeflate", *importers):
            name = names.get(package, package)
            if package not in self.spec:
                arguments.append(f"--without-{name}")
            elif is_system_path(self.spec[package].prefix):
                # configure knows the distributions' layouts, such as Debian's for HDF5.
                arguments.append(f"--with-{name}")
            else:
                arguments.append(f"--with-{name}={self.spec[package].prefix}")
        return arguments

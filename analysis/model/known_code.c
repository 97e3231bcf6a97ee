/* What the names of a function and of its file tell: whose code it is, and what it does. */
#include <fnmatch.h>
#include <string.h>

#include "analysis/model/call_tree.h"

/* Shell patterns, with | between them. */
static bool matches(const char *text, const char *patterns)
{
    char pattern[64];
    while (text && *patterns) {
        size_t length = strcspn(patterns, "|");
        memcpy(pattern, patterns, length);
        pattern[length] = '\0';
        if (fnmatch(pattern, text, 0) == 0)
            return true;
        patterns += length + (patterns[length] == '|');
    }
    return false;
}

#define INTERPRETERS "python|python[23]*|libpython*"

static const char system_modules[] =
    INTERPRETERS "|ld-*|libc.so*|libc-*|libm.so*|libm-*|libmvec*|libpthread*|librt*|libdl*|"
                 "*vdso*|libstdc++*|libc++*|libgcc*|libgfortran*|libifcore*|libflang*|libgomp*|"
                 "libomp*|libiomp*|libffi*|lib?san*|libgpuwrap*|libmpi*|libopen-*|mca_*|libpmix*|"
                 "libuc[mpst]*|libfabric*|libevent*|libcuda*|libcupti*|libnccl*|libnvidia*|"
                 "MPI.*.so";

/* PyTorch's profiler cuts the folders of sys.path off, so there only the first name can tell. */
static const char standard_modules[] =
    "_*|abc|argparse|ast|asyncio|bisect|codecs|collections|concurrent|contextlib|copy|copyreg|csv|"
    "ctypes|dataclasses|enum|functools|genericpath|glob|gzip|heapq|http|importlib|inspect|io|json|"
    "logging|multiprocessing|os|pathlib|pickle|posixpath|queue|random|re|runpy|selectors|shutil|"
    "signal|socket|ssl|subprocess|tarfile|tempfile|threading|traceback|types|typing*|urllib|"
    "warnings|weakref|zipfile";
static const char common_packages[] =
    "torch|torchvision|torchaudio|torchdata|torchrec|torchmetrics|triton|numpy|scipy|sympy|pandas|"
    "PIL|cv2|transformers|datasets|tokenizers|accelerate|deepspeed|diffusers|peft|timm|apex|einops|"
    "lightning*|pytorch_lightning|transformer_engine|flash_attn|safetensors|tqdm|wandb|tensorboard";

/* What follows the last site-packages or dist-packages in a path, or NULL. */
static const char *in_package(const char *path)
{
    const char *found = NULL;
    for (const char *at = path; (at = strstr(at, "-packages/"));)
        found = at += strlen("-packages/");
    return found;
}

static const char *first_name(const char *path, size_t *length)
{
    *length = strcspn(path, "/.");
    return *length ? path : NULL;
}

static const char *recognise_python(gw_place *place, bool imported, size_t *length)
{
    const char *file = place->file ? place->file : "<", *package = in_package(file);
    const char *standard = strstr(file, "/lib/python3");
    standard = standard ? standard : strstr(file, "/lib64/python3");
    place->owner = GW_SYSTEM_CODE;
    if (*file == '<' && !matches(file, "<string>|<stdin>|<ipython*"))
        return NULL;
    if (!package && standard && (standard = strchr(strchr(standard + 1, '/') + 1, '/')))
        return first_name(standard + 1, length);
    char first[32] = "";
    if (imported && first_name(file, length) && *length < sizeof first)
        memcpy(first, file, *length);
    if (matches(first, standard_modules) && !matches(first, "__main__|__init__"))
        return file;
    place->owner = GW_LIBRARY_CODE;
    if (package || matches(first, common_packages))
        return first_name(package ? package : file, length);
    /* The script that an installer writes only calls the package. */
    if (matches(file, "*/bin/*") && !strchr(gw_file_name(file), '.'))
        return first_name(gw_file_name(file), length);
    place->owner = GW_OWN_CODE;
    return NULL;
}

static const char *recognise_native(gw_place *place, size_t *length)
{
    if (!place->module) { /* one of PyTorch's operators, or frames that could not be read */
        place->owner = place->function ? GW_LIBRARY_CODE : GW_SYSTEM_CODE;
        return NULL;
    }
    const char *name = gw_file_name(place->module);
    bool shared = matches(name, "*.so|*.so.*");
    bool installed = in_package(place->module) || matches(place->module, "/usr/lib*|/lib*");
    bool in_header = matches(place->file, "/usr/include/*|*/include/c++/*|*/lib/gcc/*");
    if (matches(name, system_modules) || matches(place->module, "*/lib-dynload/*") || in_header ||
        matches(place->function, "_start|std::*|__gnu_cxx::*|cuda[A-Z]*|__cuda*|libcudart_*"))
        place->owner = GW_SYSTEM_CODE;
    else
        place->owner = shared && (installed || !place->file) ? GW_LIBRARY_CODE : GW_OWN_CODE;
    return place->owner == GW_OWN_CODE || !shared ? NULL : first_name(name, length);
}

/* A rule holds if each of its patterns does. `home` is the file, or else the module. */
static const struct {
    gw_topic topic;
    const char *home, *function;
    bool foreign; /* the user's own code may use such a name for anything */
} rules[] = {
    {GW_IN_LOADER, "*torch/utils/data/*|*torchdata/*|*nvidia/dali/*|*/python/data/ops/*", NULL,
     false},
    {GW_IN_FILES, NULL,
     "read|write|pread*|pwrite*|readv|writev|fread*|fwrite*|fflush|fsync|fdatasync|fopen*|fclose|"
     "open|open64|__libc_read|__libc_write|_IO_file_*|_gfortran_st_*|*MPI_File_*|H5Dread|H5Dwrite|"
     "*Reader.read|*Writer.write|FileIO.*",
     true},
    {GW_IN_CHECKPOINT, NULL, "*[Cc]heckpoint*|*ckpt*|*[Rr]estart*|*[Ss]napshot*", false},
    {GW_IN_SAVING, "*torch/serialization.py|*safetensors/*|*/distributed/checkpoint/*|*orbax/*",
     "*save*", false},
    {GW_IN_COMPILER,
     "*torch/_dynamo/convert_frame.py|*torch/_inductor/compile_fx.py|*triton/compiler/*|"
     "*jax/_src/compiler.py|*numba/core/compiler.py|*cupy/cuda/compiler.py|*libnvrtc*|"
     "*libnvJitLink*|*libnvidia-ptxjit*|*libnvidia-nvvm*|*libcudnn_engines_runtime_compiled*",
     NULL, false},
    {GW_IN_ALLOCATOR, NULL,
     "cudaMalloc|cudaFree|cudaHostAlloc|cudaMallocHost|cuMemAlloc*|cuMemFree*", true},
    {GW_IN_WAIT, NULL,
     "*MPI_All*|*MPI_Wait*|*MPI_Test*|*MPI_Barrier|*MPI_Bcast|*MPI_Re[cd]*|*MPI_S*end*|"
     "*MPI_Gather*|*MPI_Scatter*|*MPI_Probe|cu*Synchronize*",
     true},
    {(gw_topic)GW_THREAD_GC, NULL, "gc_collect*|_PyGC_Collect*", true},
};

const char *gw_recognise_place(gw_place *place, bool imported, size_t *length)
{
    const char *library = place->is_python ? recognise_python(place, imported, length)
                                           : recognise_native(place, length);
    const char *home = place->file ? place->file : place->module;
    for (size_t i = 0; i < GW_COUNT_OF(rules); i++)
        if ((!rules[i].home || matches(home, rules[i].home)) &&
            (!rules[i].function || matches(place->function, rules[i].function)) &&
            (!rules[i].foreign ||
             (place->owner != GW_OWN_CODE && !(place->is_python && place->file))))
            place->topics |= GW_TOPIC(rules[i].topic);
    place->topics |= place->topics & GW_TOPIC(GW_IN_SAVING) ? GW_TOPIC(GW_IN_FILES) : 0;
    place->is_plumbing =
        !place->function ||
        (place->owner != GW_OWN_CODE &&
         (place->is_python
              ? matches(place->function, "_[!_]*|*._[!_]*|*__call__|*__enter__|*__exit__|*wrap*|"
                                         "*inner*|*decorate*|*<lambda>|next|nn.Module: *")
              : place->module && matches(gw_file_name(place->module), INTERPRETERS)));
    return library;
}

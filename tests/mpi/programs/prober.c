/* Looks for MPI as programs do that can run without it, and prints what it finds. With a library's
 * path as its argument, it then loads that and looks again. */
#include <dlfcn.h>
#include <stdio.h>

extern int MPI_Init(int *argc, char ***argv) __attribute__((weak));
extern int MPI_Allreduce_c(void) __attribute__((weak));

static void look_up(void)
{
    static const char *const names[] = {"MPI_Init", "PMPI_Barrier", "MPI_Allreduce_c",
                                        "MPI_Initialized"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        printf("%s %s\n", names[i], dlsym(RTLD_DEFAULT, names[i]) ? "found" : "missing");
}

int main(int argc, char **argv)
{
    printf("weak references: %d %d\n", MPI_Init != NULL, MPI_Allreduce_c != NULL);
    look_up();
    if (argc > 1) {
        if (!dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL))
            return 1;
        look_up();
    }
    return 0;
}

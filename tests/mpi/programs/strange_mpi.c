/* An MPI of no known family, as a library; or with -DUSER, a program that calls it. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
                 long k, long l);

#ifdef USER
int main(void)
{
    printf("%d\n", MPI_Init(NULL, NULL));
    printf("%d\n", MPI_Sendrecv(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1L << 40));
    return 0;
}
#else
int MPI_Init(int *argc, char ***argv)
{
    return argc || argv ? 1 : 7;
}

int MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
                 long k, long l)
{
    printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f, g, h, i, j, k, l);
    return 8;
}
#endif

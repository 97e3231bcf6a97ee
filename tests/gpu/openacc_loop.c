#include <stdio.h>

enum {
    COUNT = 1 << 20,
    ROUNDS = 3,
};

static int values[COUNT];

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
#ifdef _OPENACC
#pragma acc parallel loop copy(values)
#endif
        for (int i = 0; i < COUNT; i++)
            values[i] += i;
    }
    printf("%d\n", values[5]);
    return 0;
}

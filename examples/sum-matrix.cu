/* Adds two matrices in four ways, three of them with a flaw that --metrics shows. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

enum {
    STRIP_ROWS = 32,
    LONGEST_SIDE = 32768,
    MOST_ROUNDS = 20000, /* a float holds their sums exactly */
    MOST_THREADS = 1024,
    CONFLICTS = 8,
};

static __device__ size_t place(int side, bool by_column)
{
    size_t x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    return by_column ? x * side + y : y * side + x;
}

/* Neighbouring threads touch neighbouring elements. */
__global__ void sum_coalesced(const float *a, const float *b, float *sum, int side)
{
    size_t at = place(side, false);
    sum[at] += a[at] + b[at];
}

/* They touch elements a row apart, and use 4 bytes of each 32 that are fetched. */
__global__ void sum_strided(const float *a, const float *b, float *sum, int side)
{
    size_t at = place(side, true);
    sum[at] += a[at] + b[at];
}

/* Odd threads take a detour in double precision, so each warp runs both branches. */
__global__ void sum_divergent(const float *a, const float *b, float *sum, int side)
{
    size_t at = place(side, false);
    if (threadIdx.x % 2 == 0) {
        sum[at] += a[at] + b[at];
        return;
    }
    double total = a[at];
#pragma unroll 1
    for (int part = 0; part < side; part += side / 4)
        total += 0.25 * b[at];
    sum[at] += (float)total;
}

/* Passes through shared memory, where a warp's threads meet in banks by eights. */
__global__ void sum_bank_conflicts(const float *a, const float *b, float *sum, int side)
{
    __shared__ volatile float staged[MOST_THREADS * CONFLICTS];
    size_t at = place(side, false);
    unsigned slot = (threadIdx.y * blockDim.x + threadIdx.x) * CONFLICTS;
    staged[slot] = a[at] + b[at];
    sum[at] += staged[slot];
}

static void check(cudaError_t result)
{
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "sum-matrix: %s\n", cudaGetErrorString(result));
    exit(1);
}

/* A power of two. Three matrices take up to a quarter of the GPU's memory: so much more than its L2
 * cache that counts of traffic do not depend on what that held. */
static int usual_side()
{
    size_t available = 0, total = 0, side = LONGEST_SIDE;
    check(cudaMemGetInfo(&available, &total));
    while (side > MOST_THREADS && 3 * side * side * sizeof(float) > available / 4)
        side /= 2;
    return (int)side;
}

/* The top rows of a matrix, which the others repeat. */
static std::vector<float> strip_of(int side, int factor)
{
    std::vector<float> values((size_t)side * STRIP_ROWS);
    for (size_t i = 0; i < values.size(); i++)
        values[i] = (float)factor * (float)(i % 101);
    return values;
}

static float *make_matrix(int side, int factor)
{
    std::vector<float> strip = strip_of(side, factor);
    size_t count = (size_t)side * side;
    float *matrix = nullptr;
    check(cudaMalloc(&matrix, count * sizeof(float)));
    check(cudaMemcpy(matrix, strip.data(), strip.size() * sizeof(float), cudaMemcpyDefault));
    for (size_t done = strip.size(); done < count; done *= 2)
        check(cudaMemcpy(matrix + done, matrix, std::min(done, count - done) * sizeof(float),
                         cudaMemcpyDefault));
    return matrix;
}

static int count_wrong_strips(const float *matrix, int side, int factor)
{
    std::vector<float> expected = strip_of(side, factor), found(expected.size());
    int wrong = 0;
    for (size_t at = 0; at < (size_t)side * side; at += found.size()) {
        check(
            cudaMemcpy(found.data(), matrix + at, found.size() * sizeof(float), cudaMemcpyDefault));
        wrong += found != expected;
    }
    return wrong;
}

int main(int argc, char **argv)
{
    int x = argc > 2 ? atoi(argv[1]) : 0, y = argc > 2 ? atoi(argv[2]) : 0;
    int side = argc > 3 ? atoi(argv[3]) : argc > 2 ? usual_side() : 0;
    int rounds = argc > 4 ? atoi(argv[4]) : 1;
    if (x < 1 || y < 1 || x > MOST_THREADS / y || side < 1 || side > LONGEST_SIDE ||
        side % STRIP_ROWS || side % x || side % y || rounds < 1 || rounds > MOST_ROUNDS) {
        fputs("usage: sum-matrix BLOCK_X BLOCK_Y [SIDE [ROUNDS]]\n"
              "A block has at most 1024 threads. Its sides, and 32, divide SIDE (32768 at most).\n",
              stderr);
        return 2;
    }
    float *a = make_matrix(side, 1), *b = make_matrix(side, 1), *sum = make_matrix(side, 0);

    /* Each launch adds to the sum, so one that took effect twice would show. */
    for (int round = 0; round < rounds; round++)
        for (auto kernel : {sum_coalesced, sum_strided, sum_divergent, sum_bank_conflicts})
            kernel<<<dim3(side / x, side / y), dim3(x, y)>>>(a, b, sum, side);
    check(cudaGetLastError());

    int wrong = count_wrong_strips(sum, side, 8 * rounds);
    printf("%d launches on %d x %d elements: the sum is %s\n", 4 * rounds, side, side,
           wrong ? "wrong" : "right");
    return wrong != 0;
}

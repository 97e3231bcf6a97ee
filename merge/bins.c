#include "merge/bins.h"

#include <pthread.h>

#include "merge/scratch.h"
#include "team/team.h"

enum {
    WRITER_SIZE = 8 << 20, /* bytes of all its pieces, unless they would be too small */
    LEAST_PIECE = 1 << 10,
    MOST_PIECE = 16 << 10,
    PARCEL_SIZE = 2 << 20,
};

/* Each piece begins with one that leads to its bin's piece before. */
typedef struct {
    int64_t offset;
    size_t size; /* 0 if there is none */
} piece_link;

struct gw_bins {
    size_t count, record_size, piece_size;
    gw_scratch *scratch;
    pthread_mutex_t lock; /* for the rest */
    piece_link *newest;
    gw_bin_writer *idle;
};

gw_bins *gw_bins_new(size_t count, size_t record_size)
{
    gw_bins *bins = gw_allocate(1, sizeof *bins);
    int64_t piece_size =
        gw_min(gw_max(WRITER_SIZE / (int64_t)(count + 1), LEAST_PIECE), MOST_PIECE);
    *bins = (gw_bins){count,
                      record_size,
                      (size_t)piece_size,
                      gw_scratch_new(),
                      PTHREAD_MUTEX_INITIALIZER,
                      .newest = gw_allocate(count, sizeof(piece_link))};
    return bins;
}

void gw_bins_free(gw_bins *bins)
{
    if (!bins)
        return;
    gw_scratch_free(bins->scratch);
    free(bins->newest);
    free(bins);
}

gw_bin_writer *gw_bins_borrow_writer(gw_bins *bins)
{
    pthread_mutex_lock(&bins->lock);
    gw_bin_writer *writer = bins->idle;
    if (writer)
        bins->idle = writer->next_idle;
    pthread_mutex_unlock(&bins->lock);
    if (!writer)
        writer = gw_allocate(1, sizeof *writer + bins->count * sizeof(gw_open_bin *));
    writer->bins = bins;
    return writer;
}

void gw_bins_return_writer(gw_bin_writer *writer)
{
    pthread_mutex_lock(&writer->bins->lock);
    writer->next_idle = writer->bins->idle;
    writer->bins->idle = writer;
    pthread_mutex_unlock(&writer->bins->lock);
}

static void store_piece(gw_bins *bins, size_t bin, uint8_t *piece, size_t size)
{
    pthread_mutex_lock(&bins->lock);
    memcpy(piece, &bins->newest[bin], sizeof(piece_link));
    bins->newest[bin] = (piece_link){gw_scratch_append(bins->scratch, piece, size), size};
    pthread_mutex_unlock(&bins->lock);
}

/* Moves `link` on to the piece before, and returns this one's size. */
static size_t load_piece(gw_bins *bins, piece_link *link, uint8_t *piece)
{
    size_t size = link->size;
    gw_scratch_read(bins->scratch, link->offset, piece, size);
    memset(piece + size, 0, GW_DELTAS_SLACK);
    memcpy(link, piece, sizeof *link);
    return size;
}

gw_open_bin *gw_bins_make_room(gw_bin_writer *writer, size_t bin)
{
    gw_bins *bins = writer->bins;
    gw_open_bin *open = writer->open[bin];
    if (open) {
        store_piece(bins, bin, open->piece, (size_t)(open->at - open->piece));
    } else {
        open = writer->open[bin] =
            gw_reallocate(NULL, 1, sizeof *open + bins->record_size + bins->piece_size);
        open->piece = (uint8_t *)open->previous + bins->record_size;
        open->end = open->piece + bins->piece_size - GW_DELTAS_MAX_SIZE;
    }
    open->at = open->piece + sizeof(piece_link);
    memset(open->previous, 0, bins->record_size);
    return open;
}

static void close_writers(gw_bins *bins)
{
    for (gw_bin_writer *writer; (writer = bins->idle); free(writer)) {
        bins->idle = writer->next_idle;
        for (size_t bin = 0; bin < bins->count; bin++)
            if (writer->open[bin])
                free(gw_bins_make_room(writer, bin));
    }
}

/* Takes pieces out of the member's bins, from `*bin` on. The parcel is empty when none is left. */
static gw_parcel pack_pieces(gw_bins *bins, const int *owners, int member, size_t *bin)
{
    gw_parcel parcel = {0};
    uint8_t piece[MOST_PIECE + GW_DELTAS_SLACK];
    while (*bin < bins->count && parcel.size < PARCEL_SIZE) {
        if (owners[*bin] != member || !bins->newest[*bin].size) {
            ++*bin;
            continue;
        }
        size_t size = load_piece(bins, &bins->newest[*bin], piece);
        gw_carry(&parcel, bin);
        gw_carry(&parcel, &size);
        gw_carry_bytes(&parcel, piece, size);
    }
    return parcel;
}

static void unpack_pieces(gw_bins *bins, gw_parcel *parcel)
{
    for (size_t bin = 0, size = 0; parcel->unpacked < parcel->size; parcel->unpacked += size) {
        gw_carry(parcel, &bin);
        gw_carry(parcel, &size);
        store_piece(bins, bin, parcel->bytes + parcel->unpacked, size);
    }
}

static void swap_pieces(gw_bins *bins, const int *owners, int to, int from)
{
    for (size_t bin = 0; to != GW_NOBODY || from != GW_NOBODY;) {
        gw_parcel sent = pack_pieces(bins, owners, to, &bin);
        gw_parcel received = gw_team_swap(to, to == GW_NOBODY ? NULL : &sent, from);
        unpack_pieces(bins, &received);
        to = sent.size ? to : GW_NOBODY;
        from = received.size ? from : GW_NOBODY;
        free(sent.bytes);
        free(received.bytes);
    }
}

void gw_bins_hand_over(gw_bins *bins, const int *owners)
{
    close_writers(bins);
    for (int size = gw_team_size(), own = gw_team_member(), shift = 1; shift < size; shift++)
        swap_pieces(bins, owners, (own + shift) % size, (own + size - shift) % size);
}

void gw_bins_read(gw_bins *bins, size_t bin,
                  void (*take)(void *context, const uint8_t *at, const uint8_t *end), void *context)
{
    uint8_t piece[MOST_PIECE + GW_DELTAS_SLACK];
    for (piece_link link = bins->newest[bin]; link.size;) {
        size_t size = load_piece(bins, &link, piece);
        take(context, piece + sizeof link, piece + size);
    }
}

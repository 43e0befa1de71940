/* Who this rank is. engine_identify fills it in. */
#ifndef RW_BENCH_WORLD_H
#define RW_BENCH_WORLD_H

struct engine_world {
    int rank;
    int size;
    /* The rank's number among those of its host. */
    int local_rank;
    char library[128];
};

extern struct engine_world engine_world;

#endif

#include "bench/world.h"

struct engine_world engine_world;

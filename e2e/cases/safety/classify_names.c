/* Built with the probe's names.c. Prints the class of each name on stdin that belongs to MPI. */
#include "probe/mpi/names.h"

#include <stdio.h>

int main(void)
{
    static const char *const CLASSES[] = {[RW_NAME_IS_TRACKED] = "tracked",
                                          [RW_NAME_MOVES_NOTHING] = "moves-nothing",
                                          [RW_NAME_FORBIDS] = "forbids",
                                          [RW_NAME_IS_UNCLASSIFIED] = "unclassified"};
    char name[1024];
    while (scanf("%1023s", name) == 1) {
        enum rw_mpi_class class = rw_mpi_classify(name).class;
        if (class != RW_NAME_IS_NOT_MPI)
            printf("%s %s\n", name, CLASSES[class]);
    }
    return 0;
}

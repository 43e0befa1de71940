/* The matrix has three rows, so the fourth rank has none, and skips the collective assembly. */
#include <petscmat.h>

static PetscErrorCode fill(Mat matrix)
{
    PetscInt first;
    PetscInt end;
    PetscCall(MatGetOwnershipRange(matrix, &first, &end));
    if (first == end)
        return 0;
    for (PetscInt row = first; row < end; row++)
        PetscCall(MatSetValue(matrix, row, row, 2.0, INSERT_VALUES));
    PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
    return 0;
}

int main(int argc, char **argv)
{
    Mat matrix;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 3, 3, 1, NULL, 0, NULL, &matrix));
    PetscCall(fill(matrix));
    PetscCall(PetscBarrier((PetscObject)matrix));
    PetscCall(MatDestroy(&matrix));
    PetscCall(PetscFinalize());
}

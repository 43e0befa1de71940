/** Correct programs that others wrote, for both soaks. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { inEnvironment } from '../support/mpi.ts';

export const ONE_THREAD = { OPENBLAS_NUM_THREADS: '1' };

const PYTHON = `from mpi4py import MPI
world = MPI.COMM_WORLD
total = 0
for step in range(2000):
    total += world.sendrecv(step * world.rank, (world.rank + 1) % world.size) + world.allreduce(step)
totals = world.gather(total)
if world.rank == 0: print("result", totals)`;

export const mpi4pyCommand = ['/usr/bin/python3', '-c', PYTHON];

/** What of each program's output is the same in every run. */
export const RESULTS = {
  hpcc: /^(Success=1|HPL_RnormI=.*|MPIFFT_maxErr=.*)/gm,
  lammps: /^ +\d+00 .*/gm,
  mpi4py: /^result.*/gm,
  osu: /^(# OSU.*|\d+ )/gm,
};

const osu = (...parts: string[]) => inEnvironment('RANKWATCH_TEST_OSU', ...parts);

/** Each with its own launcher, for two ranks. */
export const osuCommands = ['pt2pt', 'collective', 'one-sided'].flatMap((kind) => {
  const home = osu('libexec/osu-micro-benchmarks/mpi', kind);
  return readdirSync(home)
    .filter((name) => name.startsWith('osu_') && !/neighbor|_mt|_mp|partitioned/.test(name))
    .map((name) => {
      const sizes = /barrier|_[cf][ao][sp]_/.test(name) ? [] : ['-m', '4:16'];
      return {
        name,
        words: [osu('bin/mpirun'), '-np', '2', join(home, name), '-i', '3', '-x', '1', ...sizes],
      };
    });
});

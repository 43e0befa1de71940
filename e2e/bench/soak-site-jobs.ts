/** The batch scripts of the site's soak. All are correct, and none knows of rankwatch. */
import { dirname } from 'node:path';
import { formatCommand } from '@rankwatch/core';
import { prepareHpcc, prepareLammps } from '../support/applications.ts';
import type { Cluster } from '../support/cluster.ts';
import { mpich, openMpi, type Mpi } from '../support/mpi.ts';
import { mpi4pyCommand, osuCommands, RESULTS } from './soak-programs.ts';

export interface BatchScript {
  name: string;
  text: string;
  nodes: number;
  /** Of each step. */
  ranks: number;
  steps: number;
  exitCode: number;
  /** What of its output is the same in every run. */
  result: RegExp;
}

const DONE = /^done$/gm;
const SRUN = ['srun', '--mpi=pmix'];
/** Over UCX's TCP, Debian's MPICH at times never returns from MPI_Finalize, unwatched too. */
const WITHOUT_TCP = 'export UCX_TLS=self,sm';

function script(name: string, lines: (string | string[])[], more: Partial<BatchScript> = {}): BatchScript {
  const text = ['set -e', ...lines.map((line) => (typeof line === 'string' ? line : formatCommand(line)))];
  return { name, text: text.join('\n'), nodes: 2, ranks: 4, steps: 1, exitCode: 0, result: DONE, ...more };
}

export function writeScripts(cluster: Cluster) {
  const inputs = dirname(cluster.write('inputs/.keep', ''));
  const copyInputs = `cp ${inputs}/* .`;
  const step = (mpi: Mpi, file: string, flags: string[] = []) => [
    ...(mpi === mpich ? ['srun', '--mpi=pmi2'] : SRUN),
    cluster.compile(mpi, file, flags),
  ];
  const ofCase = (mpi: Mpi, file: string, ranks: number) =>
    mpi === mpich
      ? script(file, [WITHOUT_TCP, step(mpi, file), 'echo done'], { ranks, nodes: 1 })
      : script(file, [step(mpi, file), 'echo done'], { ranks });
  const everyCall = step(openMpi, 'ok_every_call.c');
  const halo = step(openMpi, 'site/halo.c', ['-rdynamic']);
  const haloUntil = (stop: string, ranks: number) =>
    script(`halo of ${ranks}`, [`{ ${stop}; } &`, 'export OMPI_MCA_btl=self,vader,tcp', halo], {
      nodes: 3,
      ranks,
    });
  const lammps = [...SRUN, ...prepareLammps(inputs, 500)];
  const hpcc = [openMpi.mpirun, ...prepareHpcc(inputs, { order: 300 })];

  return {
    applications: [
      script('LAMMPS', [copyInputs, lammps], { result: RESULTS.lammps }),
      ofCase(openMpi, 'ok_imbalance.c', 4),
      haloUntil('until grep -q running out; do sleep 1; done; sleep 10; touch stop', 36),
      ofCase(mpich, 'ok_listener_threads.c', 2),
      script('hpcc', [copyInputs, 'export OMPI_MCA_btl=self,vader', hpcc, 'cat hpccoutf.txt'], {
        nodes: 1,
        result: RESULTS.hpcc,
      }),
      ofCase(openMpi, 'ok_slow_ring.c', 4),
      script('mpi4py', [[...SRUN, ...mpi4pyCommand]], { result: RESULTS.mpi4py }),
      ofCase(openMpi, 'ok_silent_compute.c', 4),
      script('two steps, and then a failure', [step(openMpi, 'ok_slow_ring.c'), everyCall, 'exit 3'], {
        steps: 2,
        exitCode: 3,
      }),
      ofCase(mpich, 'ok_send_in_finalize.c', 2),
    ],
    osu: osuCommands.map(({ name, words }) =>
      script(name, [WITHOUT_TCP, words], { nodes: 1, ranks: 2, result: RESULTS.osu }),
    ),
    /** It runs until it is told to stop. */
    endless: haloUntil('true', 18),
  };
}

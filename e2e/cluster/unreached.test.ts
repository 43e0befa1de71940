/** A host whose only rank has no segment cannot tell by itself that it is one. */
import { expect } from 'vitest';
import { watchOn } from '../support/fleet.ts';
import { mpich, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const ALLOCATE = ['salloc', '--quiet', '-N2'];

test.for([
  { mpi: openMpi, launcher: `${openMpi.mpirun} -host n1,n2 -np 2` },
  { mpi: mpich, launcher: `${mpich.mpirun} -launcher ssh -host n1,n2 -np 2` },
  { mpi: mpich, launcher: 'srun --overlap -N2 sleep 100 & srun --overlap --mpi=pmi2 -N2' },
])(
  'a rank that hangs in its wrapper, alone on its host: $launcher',
  async ({ mpi, launcher }, { sharedSlurm: cluster, skip }) => {
    requireTools(skip, ...mpi.tools, 'eu-stack');
    const program = cluster.compile(mpi, 'ok_says_settings.c');
    const job = `${launcher} sh -c '[ $(hostname) = n2 ] && sleep 100; exec ${program}'`;
    const isSlurm = launcher.startsWith('srun');
    const options = [...(isSlurm ? [] : ['--hosts', 'n1,n2']), '--stall-after', '5s', '--abort-on', 'any'];
    const { report, stderr } = await watchOn(
      cluster,
      [...options, '--', 'sh', '-c', job],
      {},
      isSlurm ? ALLOCATE : [],
    );

    expect(report, stderr).toMatchObject({
      steps: [{ worldSize: 2, watchedRanks: 2 }],
      findings: [{ kind: 'rank-busy', culprits: [1], nextStep: expect.stringMatching(/gdb -p \d+` on n2/) }],
    });
    expect(report.stacks).toContainEqual(expect.objectContaining({ ranks: '1' }));
  },
);

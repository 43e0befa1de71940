/** Each launcher's adapter gets the probe to every rank, and leaves the user's settings as they were. */
import { randomUUID } from 'node:crypto';
import { describe, expect } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { watchOn } from '../support/fleet.ts';
import { mpich5, openMpi, openMpi5, type Mpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

/** Arguments of the program that look like a launcher's, and must arrive untouched. */
const DECOYS = '-x LD_PRELOAD=x --export=NONE -envnone';

/** Returns `A|B|the user's preload` for each rank. The launcher is called from a script, by its whole path. */
async function settingsOfRanks(
  cluster: Cluster,
  mpi: Mpi,
  line: string,
  prefix: string[] = [],
): Promise<string[]> {
  const program = `${cluster.compile(mpi, 'ok_says_settings.c')} ${DECOYS}`;
  const script = cluster.write(
    `job-${randomUUID()}.sh`,
    `#!/bin/bash\nexport A=a B=b\n${line.replace('MPIRUN', mpi.mpirun).replaceAll('APP', program)}\n`,
  );
  const hosts = prefix.length > 0 ? [] : ['--hosts', 'n1,n2'];
  const { status, report, stdout, stderr } = await watchOn(cluster, [...hosts, '--', script], {}, prefix);
  expect({ status, ...report }, stderr).toMatchObject({
    status: 0,
    worldSize: 2,
    watchedRanks: 2,
    warnings: [],
  });
  return stdout
    .trim()
    .split('\n')
    .toSorted()
    .map((said) => {
      const [, a, b, preload = '', ...words] = said.split('|');
      expect(words.join(' ')).toBe(DECOYS);
      return `${a}|${b}|${preload.replace(/:?[^:]*librankwatch-probe\.so$/, '')}`;
    });
}

const both = (settings: string) => [settings, settings];

describe.for([openMpi, openMpi5])('$name', (mpi) => {
  test.for([
    ['MPIRUN -host n1,n2 -np 2 -x A -x LD_PRELOAD=libz.so.1 APP', both('a||libz.so.1')],
    ['MPIRUN -host n1 -np 1 APP : -x B=2 -x LD_PRELOAD=libz.so.1 -host n2 -np 1 APP', ['||', '|2|libz.so.1']],
    [
      'LD_PRELOAD=libz.so.1 MPIRUN --mca mca_base_env_list "B;LD_PRELOAD" -host n1,n2 -np 2 APP',
      both('|b|libz.so.1'),
    ],
    ['OMPI_MCA_mca_base_env_list=A MPIRUN -host n1,n2 -np 2 APP', both('a||')],
  ] as const)('%s', async ([line, settings], { sharedCluster, skip }) => {
    requireTools(skip, ...mpi.tools);
    expect(await settingsOfRanks(sharedCluster, mpi, line)).toEqual(settings);
  });
});

test("a list in Open MPI's own file is left alone, though ranks then go unwatched", async ({
  cluster,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  await cluster.run('head', [
    'sh',
    '-c',
    'mkdir .openmpi; echo "mca_base_env_list = A=file" > .openmpi/mca-params.conf',
  ]);
  const job = [openMpi.mpirun, '-host', 'n1', cluster.compile(openMpi, 'ok_says_settings.c')];
  const { status, stdout, report } = await watchOn(cluster, ['--hosts', 'n1', '--', ...job]);
  expect({ status, stdout, tone: report.verdict.tone }).toEqual({
    status: 0,
    stdout: '0|file||\n',
    tone: 'unwatched',
  });
});

describe('Hydra', () => {
  test.for([
    ['env LD_PRELOAD=libz.so.1 MPIRUN -hosts n1,n2 -np 2 APP', both('a|b|libz.so.1')],
    [
      'MPIRUN -hosts n1,n2 -genvlist A,UCX_TLS,UCX_NET_DEVICES -genv LD_PRELOAD libz.so.1 -np 2 APP',
      both('a||libz.so.1'),
    ],
    [
      'MPIRUN -hosts n1,n2 -envnone -env B=2 -np 1 APP : -env LD_PRELOAD=libz.so.1 -np 1 APP',
      ['|2|', 'a|b|libz.so.1'],
    ],
  ] as const)('%s', async ([line, settings], { sharedCluster, skip }) => {
    requireTools(skip, ...mpich5.tools);
    expect(await settingsOfRanks(sharedCluster, mpich5, line)).toEqual(settings);
  });
});

describe('srun', () => {
  const TRANSPORT = 'OMPI_MCA_pml,OMPI_MCA_btl,OMPI_MCA_btl_tcp_if_include,TMPDIR';
  test.for([
    [`srun --mpi=pmix -N 2 --export=A,B=2,${TRANSPORT} APP`, both('a|2|')],
    ['srun --mpi pmix -N2 --export ALL,LD_PRELOAD=libz.so.1 APP', both('a|b|libz.so.1')],
    ['SLURM_EXPORT_ENV=NONE LD_PRELOAD=libz.so.1 srun --mpi=pmix -N2 APP', both('||')],
    [
      'printf "0 APP\\n1 /usr/bin/env B=2 APP\\n" > mpmd; srun --mpi=pmix -N2 --multi-prog mpmd',
      ['a|b|', 'a|2|'],
    ],
  ] as const)('%s', async ([line, settings], { sharedSlurm, skip }) => {
    requireTools(skip, ...openMpi.tools);
    expect(await settingsOfRanks(sharedSlurm, openMpi, line, ['salloc', '--quiet', '-N2'])).toEqual(settings);
  });

  test.for([
    ['-N2 -n4 --overcommit --mpi=pmix', '', /^Rank 2's last output: ready/],
    ['-N1 -n1', 'MPIRUN -host localhost:4 --oversubscribe -np 4', /^The job's last output: 0: ready/],
  ] as const)(
    '--label %s numbers ranks only if they are its tasks',
    async ([tasks, inner, quote], { sharedSlurm, skip }) => {
      requireTools(skip, ...openMpi.tools);
      const program = sharedSlurm.compile(openMpi, 'segfault.c');
      const script = sharedSlurm.write(
        `job-${randomUUID()}.sh`,
        `#!/bin/sh\necho ready\nexec ${inner.replace('MPIRUN', openMpi.mpirun)} ${program} 2>/dev/null\n`,
      );
      const job = [
        '--capture-output',
        '--',
        'srun',
        '--label',
        '--kill-on-bad-exit',
        ...tasks.split(' '),
        script,
      ];
      const { report } = await watchOn(sharedSlurm, job, {}, ['salloc', '--quiet', '-N2']);
      expect(report.findings.flatMap(({ evidence }) => evidence.map(({ text }) => text))).toContainEqual(
        expect.stringMatching(quote),
      );
    },
  );
});

/** Scripts that know nothing of rankwatch, on a cluster where every job is watched. */
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  formatCommand,
  hostsOfRanks,
  type Report,
  type RunListing,
  type RunView,
  type StacksView,
} from '@rankwatch/core';
import { expect } from 'vitest';
import { cases, expectHang } from '../support/cases.ts';
import { headlines, HUB, query } from '../support/fleet.ts';
import { casesFolder, inEnvironment, mpich, openMpi } from '../support/mpi.ts';
import { hasEnded, INSTALLATION, isProven, isRunning, RANKWATCH, type Site } from '../support/site.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './site-fixture.ts';

const PYTHON = '/usr/bin/python3';
const MISMATCH = /^Rank 1 .* MPI_Recv \(tag_mismatch\.c:16\) for tag 17, but rank 2 sent tag 18/;
/** What the cluster's commands are given, for a job that inherits nothing. */
const PINNED = 'UCX_TLS=self,tcp UCX_NET_DEVICES=eth0';

/** A folder, into which the host's /usr is bound. */
const IMAGE = `mkdir -p image/{usr,etc,tmp,proc,sys,dev,var/tmp}; for name in bin lib lib64; do ln -s usr/$name image; done
  touch image/etc/{passwd,group,hosts,resolv.conf}`;

/** A rank's stack is asked for when it joins the finding, which can be after the proof. */
const stacksOf = (site: Site, { id, watchedRanks }: RunView) =>
  until('stacks', async () => {
    const view = await query<StacksView>(site.cluster, 'stacks.get', { id });
    return view.rankCount === watchedRanks || view.problems.length > 0 ? view : undefined;
  });

/** As the owner gets them in a report. */
const markedLinesOf = (site: Site, { id }: RunView) =>
  until('source', async () => {
    const words = ['runs', 'export', id, '--markdown', '--with-source', '-o', `${id}.md`];
    await site.rankwatch('ada', words);
    return site.cluster.read(`${id}.md`).match(/(?<=^ +> +\d+ +)\S.*/gm) ?? undefined;
  });

test('doctor follows a test job from the prolog to its stacks', async ({ site }) => {
  const doctor = await site.rankwatch('bob', ['doctor', '--site', '--nodelist', 'n[1-2]', '--json']);

  const { checks } = JSON.parse(doctor.stdout) as { checks: { name: string; status: string }[] };
  expect(
    checks.map(({ name, status }) => `${status} ${name}`),
    doctor.stdout,
  ).toEqual(
    ['site agent', 'roll-out', 'hub and Slurm', 'task prolog', 'test job', 'run', 'stacks'].map(
      (name) => `ok ${name}`,
    ),
  );
});

test.for([
  { name: 'srun', mpi: openMpi, script: 'srun --mpi=pmix PROGRAM' },
  { name: 'Hydra', mpi: mpich, script: `${mpich.mpirun} PROGRAM` },
  { name: "Open MPI's mpirun", mpi: openMpi, script: `${openMpi.mpirun} PROGRAM` },
  {
    name: '--export=NONE',
    mpi: mpich,
    script: `#SBATCH --export=NONE\nSLURM_CONF=/run/bed/slurm.conf srun --export=NONE --mpi=pmi2 /usr/bin/env ${PINNED} PROGRAM`,
  },
  {
    name: 'a heterogeneous job',
    mpi: mpich,
    options: [],
    script: '#SBATCH -n1 -w n1\n#SBATCH hetjob\n#SBATCH -n3 -N1 -w n2\nsrun --mpi=pmi2 PROGRAM : PROGRAM',
  },
])('a hang under $name is found, and is its owner’s', async ({ mpi, script, options }, { site }) => {
  const program = site.cluster.compile(mpi, 'tag_mismatch.c');
  const job = await site.submit(
    script.replaceAll('PROGRAM', program),
    ['-Jmelt', ...(options ?? ['-N2', '-n4'])],
    'bob',
  );
  const run = await site.awaitRun(job, isProven);
  site.cancel(job);

  expect(run).toMatchObject({
    owner: 'bob',
    name: 'tag_mismatch',
    watchedRanks: 4,
    stepCount: 1,
    warnings: [],
  });
  expect(run.job).toMatchObject({
    id: job.id,
    name: 'melt',
    user: 'bob',
    partition: 'main',
    cores: 4,
    restarts: 0,
  });
  expect(run.hosts).toHaveLength(2);
  expect(run.verdict.sentence).toMatch(MISMATCH);
  // Whoever cancels a stuck job is not why it stuck.
  const ended = await site.awaitRun(job, hasEnded);
  expect([ended.status, ...headlines(ended.findings)]).toEqual([
    'aborted',
    'open proven message-mismatch 1,2',
  ]);
  expect(await site.runsOf(job)).toHaveLength(1);
});

test('the steps of salloc are one run, which keeps only its totals if it was short and healthy', async ({
  site,
}) => {
  const program = site.cluster.compile(openMpi, 'ring_when_told.c');
  const script = `echo $SLURM_JOB_ID; for step in 0 1; do mkdir brief$step; srun -D brief$step --mpi=pmix ${program}; done`;
  const [id] = await site.cluster.start('head', ['salloc', '-N2', 'sh', '-c', script]).prints(/^\d+/);
  for (const step of [0, 1]) {
    await site.awaitRun({ id }, ({ steps }) => steps[step]?.watchedRanks === 2);
    site.cluster.write(`brief${step}/stop`, '');
  }
  const run = await site.awaitRun({ id }, hasEnded);

  expect(run).toMatchObject({ owner: 'ada', status: 'finished', exitCode: 0, verdict: { tone: 'healthy' } });
  expect(run.steps).toMatchObject(
    ['0', '1'].map((step) => ({ id: step, watchedRanks: 2, outcome: 'finished', hasRanks: false })),
  );
});

test('each task of an array is a run, and stopping the last leaves the others', async ({ site }) => {
  const job = await site.submit(
    ['srun', '--mpi=pmix', site.cluster.compile(openMpi, 'ring_when_told.c')],
    ['-n2', '--array=1-2'],
  );
  const [first, last] = [{ id: `${job.id}_1` }, { id: `${job.id}_2` }];
  await site.awaitRun(first, isRunning);
  const { id } = await site.awaitRun(last, isRunning);

  expect(await site.rankwatch('ada', ['runs', 'stop', id])).toMatchObject({ status: 0 });
  const stopped = await site.awaitRun(last, hasEnded);
  expect(stopped).toMatchObject({
    status: 'aborted',
    endedBy: 'stop',
    findings: [],
    orders: [{ state: 'done' }],
  });
  job.write('stop');
  expect(await site.awaitRun(first, hasEnded)).toMatchObject({ status: 'finished', job: { arrayIndex: 1 } });
});

test("a program with no lines is named by its symbols, and by the site's rule for libraries", async ({
  site,
  skip,
}) => {
  requireTools(skip, 'g++', 'eu-stack');
  const program = site.cluster.compile(mpich, 'applications/inlined_layer.cpp', ['-g0']);
  const job = await site.submit(['srun', '--mpi=pmi2', program], ['-N1', '-n2']);
  const { findings } = await site.awaitRun(job, ({ verdict }) =>
    /both in ocean::Grid::swap \(main, inlined_layer\+0x\w+\)/.test(verdict.sentence),
  );
  site.cancel(job);

  expect(findings[0]?.evidence.map(({ text }) => text).join()).toContain(
    'is in MPI_Recv (ocean::Grid::swap, inlined_layer+0x',
  );
});

test.for([
  { name: 'under srun', script: 'export APPTAINER_BIND=BINDS\nsrun --mpi=pmi2 apptainer exec image PROGRAM' },
  {
    name: 'with --containall',
    script: `apptainer exec --containall --env UCX_TLS=self,sm -B BINDS image ${mpich.mpirun} -launcher fork -np 4 PROGRAM`,
  },
])('a hang inside Apptainer $name has its lines and stacks', async ({ script }, { site, skip }) => {
  const apptainer = inEnvironment('RANKWATCH_TEST_APPTAINER', 'bin');
  requireTools(skip, join(apptainer, 'apptainer'), 'gdb');
  // The host has the program under no such name.
  const image = `${IMAGE}; cp ${site.cluster.compile(mpich, 'tag_mismatch.c')} image/solver`;
  const command = script
    .replace('BINDS', '/usr,/etc/alternatives,/etc/ld.so.cache')
    .replace('PROGRAM', '/solver');
  const job = await site.submit(`${image}\nPATH=${apptainer}:$PATH\n${command}`, ['-N1', '-n4']);
  const run = await site.awaitRun(job, isProven);
  const stacks = await stacksOf(site, run);
  const output = job.output();
  site.cancel(job);

  expect(run.verdict.sentence).toMatch(MISMATCH);
  expect(stacks.rows).toContainEqual(
    expect.objectContaining({ label: 'main (tag_mismatch.c:16)', ranks: '1' }),
  );
  expect(output).not.toMatch(/LD_PRELOAD|rankwatch-probe/);
});

test('a container that is not watched is as it would be, and one that is keeps what its user preloads', async ({
  site,
  skip,
}) => {
  const apptainer = inEnvironment('RANKWATCH_TEST_APPTAINER', 'bin');
  requireTools(skip, join(apptainer, 'apptainer'));
  const show = (options = '') =>
    `apptainer -s exec ${options} -B /usr image /bin/sh -c 'echo "[$LD_PRELOAD]"'`;
  const job = await site.submit(`${IMAGE}; PATH=${apptainer}:$PATH
    RANKWATCH=off ${show()}; ${show('--writable --no-home --no-mount cwd')}
    export LD_PRELOAD=libm.so.6:$LD_PRELOAD; RANKWATCH=off ${show()}; ${show()}; echo end`);
  await site.awaitOutput(job, /^end/m);

  expect(job.output()).toMatch(/^\[\]\n\[\]\n\[libm.so.6\]\n\[libm.so.6:\S+librankwatch-probe.so\]\nend\n$/);
});

test.for([
  {
    file: 'all_asleep',
    line: 'open("restart.dat", O_RDONLY);',
    says: /in openat\(\) on \/\S+\/restart.dat, from main \(all_asleep.c:11\).* on the mount \//,
  },
  {
    file: 'sleepers',
    line: 'while (fgetc(output) != EOF)',
    says: /behind a child process \(cat\) in openat\(\)/,
  },
])('the ranks of $file are blocked, as under watch', async ({ file, says, line }, { site }) => {
  const program = site.cluster.compile(mpich, `applications/${file}.c`);
  const job = await site.submit(`srun --mpi=pmi2 ${program} stuck_child`, ['-N2', '-n2']);
  const run = await site.awaitRun(job, ({ findings }) => says.test(JSON.stringify(findings)));
  const lines = await markedLinesOf(site, run);
  site.cancel(job);

  expect(headlines(run.findings)).toEqual(['open suspected job-blocked 0,1']);
  expect(lines).toEqual([line]);
});

/** The others depend on nothing that a site agent does differently. RANKWATCH_TEST_ALL_CASES runs them too. */
const INSPECTED = /^(send_send_eager|fifo_block|sigstop_in_mpi|thread_mutex|stuck_before_init)$/;

test.for(
  cases.filter(
    ({ name, outcome }) =>
      outcome === 'hangs' && (process.env['RANKWATCH_TEST_ALL_CASES'] || INSPECTED.test(name)),
  ),
)('$name is named as under watch', async (hang, { site, skip }) => {
  requireTools(skip, openMpi.mpifort);
  const program = site.cluster.compile(openMpi, hang.file);
  // It filters its own TCP sockets, which newer kernels allow only to the owner of the network.
  const script =
    hang.name === 'transport_blackhole'
      ? `unshare --map-current-user --keep-caps --net sh -c 'ip link set lo up && OMPI_MCA_btl_tcp_if_include=lo ${openMpi.mpirun} ${program}'`
      : `OMPI_MCA_btl=self,vader ${openMpi.mpirun} ${program}`;
  const job = await site.submit(script, ['-N1', `-n${hang.ranks}`]);
  let [run, failure]: [RunView?, unknown?] = [];
  // A finding gains its stacks, and its proof, a moment after it opens.
  await site
    .awaitRun(job, (now) => {
      try {
        expectHang(hang, (run = now).findings);
        return true;
      } catch (error) {
        failure = error;
        return false;
      }
    })
    .catch((error: unknown) => Promise.reject(failure ?? error))
    .finally(() => site.cancel(job));

  expect(run).toMatchObject({ watchedRanks: hang.ranks, warnings: [] });
});

test('a Python rank has its line, and its source', async ({ site, skip }) => {
  requireTools(skip, PYTHON, '/usr/lib/python3/dist-packages/mpi4py');
  const script = `${INSTALLATION}/e2e/cases/python_receive_pair.py`;
  const job = await site.submit(['srun', '--mpi=pmix', PYTHON, script], ['-n2']);
  const run = await site.awaitRun(job, isProven);
  const lines = await markedLinesOf(site, run);
  site.cancel(job);

  expect(lines).toEqual([expect.stringMatching(/\.recv\(/i)]);
  expect(run.verdict.sentence).toMatch(/both in MPI_Recv \(python_receive_pair\.py:9\)/);
});

test("a Python rank's exception is named without its message, and stacks read as Python", async ({
  site,
  skip,
}) => {
  requireTools(
    skip,
    PYTHON,
    '/usr/lib/python3/dist-packages/mpi4py',
    join(import.meta.dirname, '../../dist/py-spy'),
  );
  const script = `${INSTALLATION}/e2e/cases/applications/py_raises.py`;
  const job = await site.submit(['srun', '--mpi=pmix', PYTHON, script], ['-n3']);
  const run = await site.awaitRun(job, isProven);
  const { rows } = await stacksOf(site, run);
  site.cancel(job);

  expect(run.verdict.sentence).toContain('raised an uncaught KeyError in load (py_raises.py:6)');
  expect(JSON.stringify(run)).not.toContain('s3cret');
  expect(rows).toContainEqual(expect.objectContaining({ label: 'step (py_raises.py:9)', ranks: '0-1' }));
});

test.for([
  { mpi: openMpi, launcher: 'srun --mpi=pmix' },
  { mpi: mpich, launcher: mpich.mpirun },
])('the rank that crashes under $launcher is named, with its signal', async ({ mpi, launcher }, { site }) => {
  const job = await site.submit(
    `SLURM_KILL_BAD_EXIT=1 ${launcher} ${site.cluster.compile(mpi, 'segfault.c')}`,
    ['-N1', '-n4'],
  );
  const run = await site.awaitRun(job, hasEnded);

  expect(run).toMatchObject({
    status: 'failed',
    findings: [{ kind: 'rank-died', culprits: [2], status: 'open' }],
  });
  expect(run.verdict.sentence).toMatch(/SIGSEGV.*segfault\.c:\d+/);
});

test('RANKWATCH=off opts out, also where srun exports nothing', async ({ site }) => {
  const program = site.cluster.compile(openMpi, 'ring_when_told.c');
  const loads = `LD_DEBUG=files ${openMpi.mpirun} ${program} 2>&1 | grep -o 'calling init: .*librankwatch-probe.*' | grep -o '[^/]*$' | sort -u`;
  const job = await site.submit(
    `export RANKWATCH=off; touch stop; srun --export=NONE /usr/bin/env | grep -c LD_PRELOAD; ${loads}; echo end`,
  );
  await site.awaitOutput(job, /^end/m);

  expect(job.output()).toBe('0\nlibrankwatch-probe.so\nend\n');
  expect(await site.runsOf(job)).toEqual([]);
});

test('a watch inside a job does its own work, and its steps are shown once, in the job’s run', async ({
  site,
}) => {
  const [well, stuck] = ['ring_when_told.c', 'tag_mismatch.c'].map((file) =>
    site.cluster.compile(openMpi, file),
  );
  const token = (await site.asOperator(['token', 'create', 'ada'])).trim();
  const watch = [
    RANKWATCH,
    'watch',
    '--hub',
    HUB,
    '--report',
    'report.json',
    '--',
    'srun',
    '--mpi=pmix',
    stuck!,
  ];
  const job = await site.submit(
    `srun -n2 --mpi=pmix ${well}\nRANKWATCH_TOKEN=${token} ${formatCommand(watch)}`,
    ['-N2', '-n4'],
  );
  await site.awaitRun(job, isRunning);
  job.write('stop');
  // The agents may see the first step's end only after the second is proven.
  const run = await site.awaitRun(job, (each) => isProven(each) && each.steps[0]?.outcome !== null);
  await site.awaitOutput(job, /main \(tag_mismatch\.c:16\)/);
  const stacks = await stacksOf(site, run);
  site.cancel(job);

  expect(run.steps).toMatchObject([{ outcome: 'finished' }, { outcome: null, watchedRanks: 4 }]);
  expect(stacks).toMatchObject({ problems: [], rankCount: 4 });
  expect(await site.runsOf(job)).toHaveLength(1);
  expect(job.output()).toContain('the site watches this job');
  expect(
    (JSON.parse(readFileSync(join(job.folder, 'report.json'), 'utf8')) as Report).verdict.sentence,
  ).toMatch(MISMATCH);
});

test('outside Slurm the modulefile has each step watched, as a run with no job', async ({ site, skip }) => {
  requireTools(skip, '/etc/profile.d/modules.sh');
  const program = site.cluster.compile(mpich, 'tag_mismatch.c');
  copyFileSync(program, `${program}_by_module`);
  const script = `. /etc/profile.d/modules.sh; module load ${INSTALLATION}/deploy/site-modulefile; exec ${mpich.mpirun} -np 4 $0`;
  const job = site.cluster.startAs('bob', 'head', ['bash', '-c', script, `${program}_by_module`], {
    SLURM_JOB_ID: '1',
  });
  const find = async () => (await query<RunListing[]>(site.cluster, 'runs.list', { search: 'by_module' }))[0];
  await until('its finding', async () => (await find())?.verdict.tone === 'stuck');
  for (const pid of site.cluster.processes(/^\S*mpirun.*by_module/)) process.kill(pid);
  await job.exited;
  await until('its end', async () => (await find())?.endedAt);

  // Its variables name a job, which is not believed.
  expect(await find()).toMatchObject({
    owner: 'bob',
    job: null,
    exitCode: null,
    findingKind: 'message-mismatch',
  });
});

test('users see and stop only their own jobs, with no token from anybody', async ({ site }) => {
  const job = await site.submit(
    ['srun', '--mpi=pmix', site.cluster.compile(openMpi, 'ring_when_told.c')],
    ['-n2'],
  );
  const { id } = await site.awaitRun(job, isRunning);
  const list = async (user: 'ada' | 'bob') =>
    JSON.parse(
      (await site.rankwatch(user, ['runs', 'list', '--job', job.id, '--json'])).stdout,
    ) as RunListing[];
  const lie = ['env', 'USER=ada', 'LOGNAME=ada', 'unshare', '--map-user=4242', RANKWATCH, 'login', '--json'];
  const liar = site.cluster.startAs('bob', 'head', lie);
  await liar.exited;
  const { token } = JSON.parse(liar.stdout) as { token: string };

  expect([await list('ada'), await list('bob')]).toMatchObject([[{ id }], []]);
  for (const action of ['stop', 'stacks'])
    expect((await site.rankwatch('bob', ['runs', action, id])).stderr).toContain(`There is no run ${id}.`);
  expect(
    await site.cluster.run('head', ['curl', '-s', '-H', `authorization: Bearer ${token}`, `${HUB}/whoami`]),
  ).toContain('"person":"bob","role":"user"');
  job.write('stop');
  expect(await site.awaitRun(job, hasEnded)).toMatchObject({ status: 'finished' });
});

test('the helper inspects only ranks, as their own user, and reads only what it lists', async ({
  site,
  skip,
}) => {
  requireTools(skip, PYTHON);
  const words = [
    PYTHON,
    join(casesFolder, 'site/bad_agent.py'),
    `${INSTALLATION}/dist/native/rankwatch-helper`,
  ];

  expect(JSON.parse(site.cluster.asRoot('head', ...words))).toEqual({
    root: false,
    'another user': false,
    'no rank': false,
    files: ['maps'],
    links: ['ns/net', 'cwd'],
    'no child': false,
    source: [],
    'another number': false,
    lines: [expect.stringContaining('python')],
  });
});

test('a message that stays unreceived between two hosts is an advisory', async ({ site }) => {
  const program = site.cluster.compile(openMpi, 'applications/never_quiet.c');
  const job = await site.submit(`srun --mpi=pmix -m cyclic ${program}`, ['-N2', '-n4']);
  const run = await site.awaitRun(job, ({ verdict }) => verdict.tone === 'advisory');
  site.cancel(job);

  expect(run.advisories[0]).toMatchObject({ kind: 'message-unreceived', culprits: [1, 2] });
  expect(run.verdict.sentence).toMatch(/tag 6 .*never_quiet\.c:13.* tag 5 .*never_quiet\.c:16/);
  expect(hostsOfRanks(run, [[1, 2, 1]])).toHaveLength(2);
});

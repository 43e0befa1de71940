/** `rankwatch doctor --site`: each link from Slurm to the hub, in order, up to the first that is broken. */
import { setTimeout as pause } from 'node:timers/promises';
import { ok, outputOf, problem, siteFolder, socketIn, warning, type Check } from '@rankwatch/agent';
import { formatHostlist, isRolledOut, messageOf, type RollOut } from '@rankwatch/core';
import { connectTo } from '../hubs/client.ts';
import { signInThroughAgent } from '../hubs/site-hub.ts';
import { startTestJob, type TestJob, type TestJobPlace } from './test-job.ts';

const TIMEOUT_MS = 30_000;
const LOOK_EVERY_MS = 250;
/** With a share of 10%, one of any twenty jobs in a row is in it. */
const MOST_TEST_JOBS = 20;
const AGENT_LOG = 'journalctl -u rankwatch-site-agent';

/** The caller stops at a problem. */
export async function* checkSite(place: TestJobPlace): AsyncGenerator<Check> {
  const session = await signInThroughAgent().catch(messageOf);
  if (typeof session !== 'object') {
    const found = session ?? `nothing listens on ${socketIn(siteFolder())}`;
    return yield {
      name: 'site agent',
      ...problem(found, `Start one on this host too, and see: ${AGENT_LOG}`),
    };
  }
  const ask = connectTo(session);
  const { person } = await ask((hub) => hub.session.whoami.query());
  yield { name: 'site agent', ...ok(`it has signed you in to ${session.url} as ${person}`) };

  const { rollOut, hosts, schedulerProblem, mailProblem } = await ask((hub) => hub.site.status.query());
  yield { name: 'roll-out', ...checkRollOut(rollOut, hosts) };
  yield {
    name: 'hub and Slurm',
    ...(schedulerProblem === null
      ? ok('no query has failed')
      : warning(
          `the hub cannot list jobs: ${schedulerProblem}`,
          "Give the hub's host Slurm's commands and configuration.",
        )),
  };
  if (mailProblem !== null)
    yield { name: 'mail', ...warning(mailProblem, 'As an operator: rankwatch notify --test') };
  yield { name: 'task prolog', ...(await checkProlog()) };

  const job = await startJobInRollOut(
    { ...place, partition: place.partition ?? rollOut.partitions[0] },
    rollOut,
  );
  if (typeof job === 'string')
    return yield {
      name: 'test job',
      ...problem(job, 'Name a partition of the roll-out that has a free node, with --partition.'),
    };
  try {
    yield* followJob(ask, job, person, session.dashboard);
  } finally {
    await job.end();
  }
}

function checkRollOut({ isEnabled, percent, partitions }: RollOut, hosts: string[]): Omit<Check, 'name'> {
  if (!isEnabled || percent === 0)
    return problem(
      'no job is watched',
      "In the hub's configuration, set site.enabled to true and site.share above 0%.",
    );
  const where = partitions.length > 0 ? partitions.join(', ') : 'every partition';
  return ok(`${percent}% of the jobs of ${where}; agents on ${formatHostlist(hosts)}`);
}

async function checkProlog(): Promise<Omit<Check, 'name'>> {
  const fix = 'In slurm.conf, set TaskProlog= to deploy/slurm/task-prolog, and run: scontrol reconfigure';
  try {
    const config = await outputOf('scontrol', ['show', 'config'], { timeoutMs: TIMEOUT_MS });
    const prolog = /^TaskProlog\s*= (\/.*)$/m.exec(config)?.[1];
    return prolog === undefined ? problem('Slurm has none', fix) : ok(prolog);
  } catch (error) {
    return problem(
      messageOf(error),
      "Run this where Slurm's commands work. Under another scheduler, run a job and look for it.",
    );
  }
}

/** Resolves to a sentence if there is none. */
async function startJobInRollOut(place: TestJobPlace, rollOut: RollOut): Promise<TestJob | string> {
  for (let count = 0; count < MOST_TEST_JOBS; count++) {
    const job = await startTestJob(place).catch(messageOf);
    if (typeof job === 'string' || isRolledOut(rollOut, job.id, job.partition)) return job;
    await job.end();
    if (!isRolledOut({ ...rollOut, percent: 100 }, job.id, job.partition))
      return `the partition ${job.partition} is not in the roll-out`;
  }
  return `none of ${MOST_TEST_JOBS} test jobs fell into the share of ${rollOut.percent}%`;
}

async function* followJob(
  ask: ReturnType<typeof connectTo>,
  job: TestJob,
  person: string,
  dashboard: string,
): AsyncGenerator<Check> {
  const hostsOf = (tasks: TestJob['tasks']): string => formatHostlist(tasks.map(({ host }) => host));
  const unprobed = job.tasks.filter(({ hasProbe }) => !hasProbe);
  yield {
    name: 'test job',
    ...(unprobed.length === 0
      ? ok(`job ${job.id} got the probe on ${hostsOf(job.tasks)}`)
      : problem(
          `job ${job.id} did not get the probe on ${hostsOf(unprobed)}`,
          `The prolog does nothing unless the agent there runs, and has reached the hub. See there: ${AGENT_LOG}`,
        )),
  };

  const run = await poll(async () => {
    const [listed] = await ask((hub) => hub.runs.list.query({ job: job.id }));
    const view = listed && (await ask((hub) => hub.runs.get.query({ id: listed.id })));
    return view && view.worldSize > 0 && view.hosts.length >= job.tasks.length ? view : undefined;
  });
  if (!run) {
    const found = `job ${job.id} has not reached the hub from ${hostsOf(job.tasks)} as a run of ${person}`;
    return yield { name: 'run', ...problem(found, `See why in the hub's log, and there: ${AGENT_LOG}`) };
  }
  yield {
    name: 'run',
    ...(run.job?.restarts === undefined
      ? warning(
          'the hub has it, but Slurm has not confirmed it, so it lacks its partition and account',
          "With PrivateData=jobs, make the hub's user an operator of Slurm.",
        )
      : ok(`${dashboard}/runs/${run.id}`)),
  };

  await ask((hub) => hub.stacks.take.mutate({ id: run.id }));
  const stacks = await poll(async () => {
    const view = await ask((hub) => hub.stacks.get.query({ id: run.id }));
    return view.isPending ? undefined : view;
  });
  const failure = stacks ? stacks.problems[0]?.text : 'none came in time';
  yield {
    name: 'stacks',
    ...(failure === undefined
      ? ok(`the helper took them as ${person}`)
      : warning(
          failure,
          'Start the agent as root, install elfutils and binutils on the nodes, and run this as an ordinary user.',
        )),
  };
}

async function poll<Value>(look: () => Promise<Value | undefined>): Promise<Value | undefined> {
  for (
    const deadline = performance.now() + TIMEOUT_MS;
    performance.now() < deadline;
    await pause(LOOK_EVERY_MS)
  ) {
    const found = await look();
    if (found !== undefined) return found;
  }
  return undefined;
}

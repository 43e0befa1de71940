import { applyEvent, createRunState, jobSchema, type Job, type RunEvent } from '@rankwatch/core';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { computing, finding, metaOf, samples, STEP } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { databaseIn } from '../testing/stores.ts';

const HOUR_MS = 3_600_000;
const job = (id: string, more: Partial<Job> = {}): RunEvent => ({
  type: 'job',
  job: jobSchema.parse({ scheduler: 'slurm', id, ...more }),
});
const on = (host: string): RunEvent => samples([computing(0), computing(1)], host);

const RUNS: [id: string, owner: string, hoursAgo: number, ...events: RunEvent[]][] = [
  ['task01', 'ada', 1, job('5_1', { account: 'chem', partition: 'batch' }), on('n1'), finding()],
  ['task02', 'ada', 2, job('5_2', { account: 'chem', partition: 'gpu' }), on('n10')],
  ['again2', 'ada', 3, job('5_2', { account: 'chem2', restarts: 1 }), on('n10')],
  ['other1', 'bob', 30, job('55'), on('n1')],
  ['queued', 'bob', 40, { type: 'queue', queue: { jobId: '7', state: 'RUNNING', reason: null } }, on('n2')],
];

test('the filters find the same runs in memory, in the store, and as the first release stored them', async () => {
  const first = await startHub();
  for (const [id, owner, hoursAgo, ...events] of RUNS) {
    const endedAt = Date.now() - hoursAgo * HOUR_MS;
    const run = createRunState({ ...metaOf(id, endedAt - HOUR_MS), command: ['ping', 'n1'] }, owner, true);
    const ended: RunEvent = { type: 'ended', end: { outcome: 'aborted', exitCode: 1, endedAt } };
    for (const event of [STEP, ...events, ended]) applyEvent(run, event);
    const live = first.hub.runs.open(run);
    live.reporters.add({ host: 'n1', send() {}, stepIds: null, awaitedSeq: undefined });
  }

  async function check(served: typeof first): Promise<void> {
    const [viewer, bob] = [served.client(served.token('viewer')), served.client(served.token('user', 'bob'))];
    const ids = async (input: Parameters<typeof viewer.runs.list.query>[0], client = viewer) =>
      (await client.runs.list.query(input)).map(({ id }) => id).join(' ');

    expect(await ids({ job: '5' })).toBe('task01 task02 again2');
    expect(await ids({ job: '5_2' })).toBe('task02 again2');
    expect(await ids({ job: '7' })).toBe('queued');
    expect(await ids({ job: '%' })).toBe('');
    expect(await ids({ host: 'n1', limit: 2 })).toBe('task01 other1');
    expect(await ids({ account: 'chem' })).toBe('task01 task02');
    expect(await ids({ account: 'chem', partition: 'gpu' })).toBe('task02');
    expect(await ids({ since: '150m' })).toBe('task01 task02');
    expect(await ids({ since: Date.now() - 35 * HOUR_MS, owner: 'bob' })).toBe('other1');
    expect([await ids({ verdict: 'stuck' }), await ids({ verdict: 'deadlock' })]).toEqual([
      'task01',
      'task01',
    ]);
    expect(await ids({ host: 'n1' }, bob)).toBe('other1');
    expect([await ids({ owner: 'ada' }, bob), await ids({ job: '5' }, bob)]).toEqual(['', '']);
    await expect(ids({ since: '2026-02-30' })).rejects.toThrow('neither a duration');
  }

  await check(first);
  await first.stop();
  await sql`UPDATE runs SET has_rows = 0, listing = json_remove(listing, '$.job') WHERE id = 'queued'`.execute(
    databaseIn(first.folder),
  );
  await check(await startHub(first.folder));
});

import { describe, expect, test } from 'vitest';
import { countUp } from '../collections/lists.ts';
import { decodeEvent, encodeEvent } from '../log/encoding.ts';
import { readRecording, writeRecording } from '../log/recording.ts';
import { resolveRun } from '../log/resolve.ts';
import type { RankDetail } from '../model/detail.ts';
import type { Fold } from '../model/outline.ts';
import { firstRoundOf, latestDetail } from '../state/step-state.ts';
import { callbackOf, eventOf, queueOf, socketTo } from '../testing/fabric.ts';
import { RankScript } from '../testing/rank-script.ts';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { callbacksView } from '../views/callbacks-view.ts';
import { connectionsView } from '../views/connections-view.ts';
import { rankView } from '../views/rank-view.ts';
import { foldsOf, outlinedAt, outlineOf, unfold } from './fold.ts';
import { NOTHING_SOUGHT } from './omissions.ts';
import { TableFolder } from './table-folder.ts';

const SIZE = 128;

/** With all that differs between like ranks of a real job. */
function likeRank(rank: number, size = SIZE): RankScript {
  const tid = 4000 + 3 * rank + (rank % 2);
  const script = new RankScript(rank, size)
    .withThread({ tid })
    .joins('self', [{ first: rank, count: 1, stride: 1 }])
    .joinsAt(`row ${rank >> 3}`, rank % 8, 8)
    .joinsAt(`column ${rank % 8}`, rank >> 3, 16)
    .sent((rank + 1) % size, { bytes: 8 * rank })
    .received((rank + size - 1) % size)
    .irecv((rank + 2) % size)
    .collective('MPI_Bcast', { peer: 5, site: 'app+0x1a' })
    .with({
      builds: [{ module: 'app', buildId: 'b1' }],
      outsideThreads: [{ tid: tid + 7, activity: 'sleeping', usesMpi: false }],
      queues: [queueOf({ posted: 900 + rank, completed: 899 + rank, polls: 7919 * (rank + 1) })],
      callbacks: [{ ...callbackOf('tcp', 'peers', true), calls: 31 * rank }],
      addresses: [`0.0.0.0:${1024 + rank}`],
      connections: [eventOf('connected', { tid, localAddress: `10.0.0.0:${40_000 + rank}` })],
      sockets: [
        socketTo(1, { localAddress: `10.0.0.0:${40_000 + rank}`, retransmits: 0, unacknowledgedBytes: 0 }),
      ],
    });
  for (const entry of script.detail.communicators) entry.name = entry.name.split(' ')[0];
  return script;
}

const details = countUp(SIZE).map((rank) => likeRank(rank).detail);
const encoded = (fold: Fold) =>
  JSON.stringify(encodeEvent({ type: 'outlines', step: '0', host: 'n0', fold }));
const decoded = (value: unknown) => (decodeEvent(value, 'the event') as { fold: Fold }).fold;

test('tables come back from a fold as they were', () => {
  const [fold] = foldsOf(details.map((detail) => outlineOf(detail, SIZE)!));
  const read = decoded(JSON.parse(encoded(fold)));
  expect(countUp(SIZE).map((rank) => unfold(outlinedAt(read, rank, rank)!, SIZE))).toEqual(details);
});

test('like ranks share one outline, also with those of another frame, and 128 take a few kilobytes', () => {
  const { folds, details: whole } = new TableFolder(SIZE).take(details);
  expect([whole.length, folds.length, folds[0].outlines.length]).toEqual([0, 1, 1]);
  expect(encoded(folds[0]).length).toBeLessThan(6000);
  expect(decoded(JSON.parse(encoded(folds[0]))).outlines[0]).toBe(folds[0].outlines[0]);
});

describe('a host', () => {
  const toldOf = ({ details: whole, folds }: ReturnType<TableFolder['take']>) => ({
    whole: whole.map(({ rank }) => rank),
    outlined: folds.flatMap(({ ranks }) => ranks),
  });
  function startFolder() {
    const folder = new TableFolder(SIZE);
    folder.take(details);
    return folder;
  }

  test('tells nothing again where only counters have changed', () => {
    const polled = { ...details[3], queues: [queueOf({ posted: 2000, completed: 1999, polls: 1 })] };
    expect(toldOf(startFolder().take([polled]))).toEqual({ whole: [], outlined: [] });
  });

  test('sends whole tables when asked, and goes on doing so until the rank moves', () => {
    const folder = startFolder();
    expect(folder.pull([3], NOTHING_SOUGHT).details).toEqual([details[3]]);
    expect(toldOf(folder.take([{ ...details[3], socketsQuiet: false }])).whole).toEqual([3]);
    expect(toldOf(folder.take([likeRank(3).movesOn().detail]))).toEqual({ whole: [], outlined: [[3, 1, 1]] });
  });

  test('sends those of a rank that comes on screen, though it has not read them again', () => {
    expect(toldOf(startFolder().take([], (rank) => rank === 9)).whole).toEqual([9]);
  });

  test('shows only the endpoints that are sought', () => {
    const { folds } = startFolder().pull([], { ...NOTHING_SOUGHT, ports: [1024 + 7] });
    expect(folds.map(({ ranks }) => ranks)).toEqual([[[7, 1, 1]]]);
    expect(folds[0].outlines[0].shared).toMatchObject({ addresses: ['0.0.0.0:1031'], sockets: [] });
  });

  test.each([
    ['in a small step', 16, likeRank(0, 16).detail],
    ['that name a rank outside the world', SIZE, new RankScript(0, SIZE).recv(SIZE).detail],
  ])('sends tables whole %s', (_, size, detail) => {
    expect(toldOf(new TableFolder(size).take([detail]))).toEqual({ whole: [0], outlined: [] });
  });
});

describe('a run', () => {
  function foldedJob() {
    const job = new ScriptedStep(SIZE);
    const summaries = countUp(SIZE).map((rank) => likeRank(rank).summary);
    const put = (some: RankDetail[]) => {
      for (const fold of new TableFolder(SIZE).take(some).folds)
        job.apply({ type: 'outlines', step: '0', host: 'n0', fold });
    };
    const putWhole = (whole: RankDetail[]) =>
      job.apply({ type: 'samples', step: '0', host: 'n0', summaries, details: whole, stacks: [] });
    putWhole([]);
    put(details);
    return { job, put, putWhole };
  }

  test('keeps the round of a wait, in whichever form its tables come again, and of no other', () => {
    const { job, put, putWhole } = foldedJob();
    job.askForLook();
    putWhole([details[1], details[2]]);
    put([details[2], details[3], likeRank(4).movesOn().detail]);
    expect(countUp(5).map((rank) => firstRoundOf(job.step, rank))).toEqual([0, 0, 0, 0, 1]);
    expect([...job.step.details.keys()]).toEqual([1]);
  });

  test('is stored with the latest tables of each rank', () => {
    const { job, put, putWhole } = foldedJob();
    putWhole([details[1], details[2]]);
    put([likeRank(2).movesOn().detail]);
    const stored = readRecording(writeRecording(job.run)).steps.get('0')!;
    const latest = (step: typeof stored) => countUp(SIZE).map((rank) => latestDetail(step, rank));
    expect(latest(stored)).toEqual(latest(job.step));
    expect(stored.outlines.count).toBe(SIZE - 1);
  });

  test('takes no outline of a rank on another host', () => {
    const [fold] = new TableFolder(SIZE).take([details[0]]).folds;
    expect(() => foldedJob().job.apply({ type: 'outlines', step: '0', host: 'n1', fold })).toThrow(
      'rank 0 does not run on n1',
    );
  });

  test('gets the source lines of a stripped program in its outlines', () => {
    const resolved = resolveRun(foldedJob().job.run, () => [{ name: 'main', source: 'a "b".c:7' }]);
    expect(latestDetail(resolved.steps.get('0')!, 9)?.threads[0].operations[0].site).toBe('a "b".c:7');
  });

  test('shows what an outline has, and nothing in place of what it lacks', () => {
    const { job, putWhole } = foldedJob();
    putWhole([details[1]]);
    expect(rankView(job.step, 9)).toMatchObject({
      isOutline: true,
      detail: {
        channels: [
          { peer: 10, sent: 1 },
          { peer: 8, received: 1 },
        ],
        queues: null,
        callbacks: null,
        sockets: null,
      },
    });
    expect(callbacksView(job.step).rows).toMatchObject([
      { count: SIZE, cells: [{ registration: 'registered', calls: null }] },
    ]);
    const { axis } = connectionsView(job.step, { by: 'rank' });
    expect(axis.filter(({ hasTables }) => hasTables).map(({ label }) => label)).toEqual(['1']);
  });
});

test.each([
  [{ ops: [[4, 127]] }, 'a value for each rank'],
  [{ ops: [[4, 2 ** 40]] }, 'at most 128 values'],
  [{ ops: [[4, 128, -1]] }, 'must hold counts'],
  [{ outline: [[1, 128]] }, 'whole numbers below 1'],
  [{ ranks: [[0, 8193, 1]] }, 'at most 8192 ranks'],
  [{ outlines: [[0, 1, 2, 3, 4, 99]] }, 'whole numbers below'],
  [{ tables: [[999]], outlines: [[0, 0, 0, 0, 0, 0]] }, 'a column that it lacks'],
  [{ texts: ['stable=[tru'], tables: [[0]], outlines: [[0, 0, 0, 0, 0, 0]] }, 'not JSON'],
  [
    { texts: ['stable=[7]'], tables: [[0]], outlines: [[0, 0, 0, 0, 0, 0]] },
    'the column stable is malformed',
  ],
  [
    { texts: ['stable=[true]'], tables: [[0]], outlines: [[0, 0, 0, 0, 0, 0]] },
    'the column program is malformed',
  ],
  [{ texts: [], tables: [[]], outlines: [[0, 0, 0, 0, 0, 0]] }, 'an outline is empty'],
])('a fold with %j is refused', (damage, reason) => {
  const event = JSON.parse(encoded(new TableFolder(SIZE).take(details).folds[0]));
  expect(() => decoded({ ...event, fold: { ...event.fold, ...damage } })).toThrow(reason);
});

test('a column of a later release is passed over', () => {
  const event = JSON.parse(encoded(new TableFolder(SIZE).take(details).folds[0]));
  event.fold.tables[0].push(event.fold.texts.push('mood=[{"is":"fine"}]') - 1);
  expect(decoded(event).outlines[0].shared).toEqual(
    new TableFolder(SIZE).take(details).folds[0].outlines[0].shared,
  );
});

test.each([
  ['more threads than it can number', 16_384, 0, 'at most 1024 values'],
  ['a long list that each row repeats', 1024, 100, 'once its runs are written out'],
])('an outline with %s is refused', (_, count, length, reason) => {
  const recent = countUp(length).map(() => details[0].threads[0].operations[0]);
  const texts = Object.entries({ ...details[0].threads[0], recent }).map(
    ([key, value]) => `${key}=${JSON.stringify([[value, count]])}`,
  );
  const event = JSON.parse(encoded(new TableFolder(SIZE).take(details).folds[0]));
  event.fold.tables[event.fold.outlines[0][1]] = texts.map((text) => event.fold.texts.push(text) - 1);
  expect(() => decoded(event)).toThrow(reason);
});

test('a recording is refused whose few bytes of outlines would unfold to gigabytes', () => {
  const job = new ScriptedStep(SIZE);
  const lines = countUp(400).map((index) => {
    const event = JSON.parse(encoded(new TableFolder(SIZE).take([details[0]]).folds[0]));
    const { texts, tables, outlines } = event.fold;
    const columns = { comm: '"c"', peer: 1, tag: index, sent: 1, received: 0, lastSentBytes: 0 };
    const places = Object.entries(columns).map(([key, value]) => texts.push(`${key}=[[${value},16384]]`) - 1);
    outlines[0][4] = tables.push(places) - 1;
    return `${JSON.stringify(event)}\n`;
  });
  expect(() => readRecording(writeRecording(job.run) + lines.join(''))).toThrow('too many events');
});

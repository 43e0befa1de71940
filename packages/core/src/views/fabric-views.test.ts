import { expect, test } from 'vitest';
import { callbackOf, eventOf, queueOf, socketTo } from '../testing/fabric.ts';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { findingOf } from '../testing/sample-steps.ts';
import { callbacksView } from './callbacks-view.ts';
import { connectionsView } from './connections-view.ts';
import { handshakeView } from './handshake-view.ts';
import { queuesView } from './queues-view.ts';
import { settingsView } from './settings-view.ts';

test('a queue that is no longer polled shows beside one that is', () => {
  const job = new ScriptedStep(2);
  for (const second of [1, 2, 3]) {
    job.rank(0).with({ queues: [queueOf({ posted: 9, completed: 8, polls: 500 * second })] });
    job.rank(1).with({
      queues: [queueOf({ posted: 9, completed: 4, polls: 70 * Math.min(2, second), isPolled: second < 3 })],
    });
    job.advance();
  }
  const rates = queuesView(job.advance(60_000).step).series.map(({ points }) =>
    points.map((point) => [point?.pollsPerSecond, point?.isNeglected].join()),
  );
  expect(rates).toEqual([
    [',false', '500,false', '500,false', '500,false'],
    [',false', '70,false', '0,true', '0,true'],
  ]);
});

test('a list inside a library that polls is not neglected, and a running rank that is not read leaves a gap', () => {
  const job = new ScriptedStep(1);
  job.rank(0).with({
    queues: [queueOf({ name: 'list', posted: 1, depth: 1, isPolled: false }), queueOf({ polls: 5 })],
  });
  for (let second = 0; second < 6; second++) {
    job.rank(0).movesOn(job.clockMs + 1000);
    job.advance();
  }
  const [list] = queuesView(job.step).series;
  expect(list?.points.map((point) => point?.isNeglected)).toEqual([
    false,
    false,
    false,
    false,
    undefined,
    undefined,
  ]);
});

test('the one missing registration stands out of a thousand, and a transport that nobody needs does not', () => {
  const job = new ScriptedStep(1000);
  job.ranks.forEach((script, rank) =>
    script.with({
      callbacks: [callbackOf('vader', 'same-host', rank !== 77), callbackOf('uct', 'other-hosts', false)],
    }),
  );
  const rowsOf = () =>
    callbacksView(job.step).rows.map(({ ranks, cells }) =>
      [ranks, ...cells.map((cell) => cell?.registration)].join(' '),
    );
  job.report();
  expect(rowsOf()).toEqual(['77 idle idle', '0-76,78-999 registered idle']);
  job.putFinding(findingOf(1, { kind: 'progress-missing', culprits: [77] }));
  expect(rowsOf()).toEqual(['77 missing idle', '0-76,78-999 registered idle']);
});

test('of many hosts, those in trouble are in the matrix, and a retry does not hide a failure', () => {
  const job = new ScriptedStep(200, 100);
  job
    .rank(60)
    .with({ connections: [eventOf('unreachable', { peer: 190 }), eventOf('pending', { peer: 190 })] });
  job
    .rank(61)
    .with({ connections: [eventOf('unreachable', { peer: 1 }), eventOf('connected', { peer: 1 })] });
  job.rank(70).with({ sockets: [socketTo(95)] });
  const { axis, cells, total } = connectionsView(job.report().step, { rank: 61 });
  expect([axis.length, total]).toEqual([8, 100]);
  expect(
    cells.map(
      ({ row, column, state, peer }) => `${axis[row]?.label} ${axis[column]?.label} ${state} ${peer}`,
    ),
  ).toEqual(['n60 n90 failed 190', 'n61 n1 connected 1', 'n70 n95 retransmitting null']);
});

test('a handshake has what each end saw of the other, and tells none from not observable', () => {
  const job = new ScriptedStep(3);
  job
    .rank(0)
    .sent(1)
    .with({ connections: [eventOf('connected', { peer: 2 }), eventOf('conflict', { peer: 1 })] });
  expect(handshakeView(job.report().step, [0, 1])).toMatchObject([
    { rank: 0, host: 'n0', sent: 1, events: [{ meaning: 'conflict' }] },
    { rank: 1, received: 0, events: null, hasTables: true },
  ]);
});

test('a setting that differs comes first, with its most common value first', () => {
  const job = new ScriptedStep(4);
  for (const script of job.ranks) script.with({ settings: ['UCX_TLS=rc', 'FI_X=a=b'] });
  job.rank(2).with({ settings: ['FI_X=a=b'] }).setup = 2;
  expect(
    settingsView(job.report().step).map(({ name, values }) => [
      name,
      ...values.map(({ value, ranks }) => `${value} ${ranks}`),
    ]),
  ).toEqual([
    ['UCX_TLS', 'rc 0-1,3', 'null 2'],
    ['Library', 'Test MPI 0-3'],
    ['FI_X', 'a=b 0-3'],
  ]);
});

import {
  createRunState,
  TableFolder,
  unpackRanks,
  type HubMessage,
  type RunEvent,
  type TableNews,
} from '@rankwatch/core';
import { eventOf, META, RankScript, socketTo, STALL_MS, stepInfo } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { Coordinator } from './coordinator.ts';
import { StepPulls } from './step-pulls.ts';

const [HOSTS, RANKS_A_HOST] = [3, 10];
const SIZE = HOSTS * RANKS_A_HOST;
const countUp = (length: number) => [...Array(length).keys()];
const listenerOf = (rank: number) =>
  `10.0.0.${Math.floor(rank / RANKS_A_HOST)}:${1024 + (rank % RANKS_A_HOST)}`;

/** A coordinator, and hosts that fold their ranks as an agent does. They answer only when a test lets them. */
function start(script: (r: RankScript, rank: number) => unknown, outcome: 'failed' | null = null) {
  const coordinator = new Coordinator({ run: createRunState(META, 'ada'), takesStacks: false });
  const told: string[] = [];

  function connect(index: number) {
    const [host, folder, unread] = [`n${index}`, new TableFolder(SIZE), [] as HubMessage[]];
    const reporter = {
      host,
      send: (message: HubMessage) => unread.push(message),
      stepIds: new Map(),
      awaitedSeq: undefined,
    };
    const about = {
      kernel: '',
      version: '',
      hardware: '',
      drivers: '',
      firmware: '',
      interfaces: [],
      portChanges: [],
    };
    const machine = { ...about, addresses: [`10.0.0.${index}`] };
    let answered = 0;
    const send = (...events: RunEvent[]) =>
      coordinator.take(reporter, {
        type: 'events',
        run: META.id,
        events: [{ type: 'host', host, clockMs: STALL_MS, silent: false, machine }, ...events],
        end: { seq: 0, answered, wantsStored: false },
      });
    const samples = { type: 'samples' as const, step: '0', host, summaries: [], details: [], stacks: [] };
    const eventsOf = ({ details, folds }: TableNews): RunEvent[] => [
      { ...samples, details },
      ...folds.map((fold) => ({ type: 'outlines' as const, step: '0', host, fold })),
    ];
    const ranks = countUp(RANKS_A_HOST).map((offset) => {
      const rank = index * RANKS_A_HOST + offset;
      const r = new RankScript(rank, SIZE).with({
        addresses: [listenerOf(rank)],
        sockets: [],
        connections: [],
      });
      script(r, rank);
      return r;
    });
    coordinator.attach(reporter);
    send(
      { type: 'step', step: stepInfo(SIZE) },
      { ...samples, summaries: ranks.map(({ summary }) => summary) },
    );
    send(...eventsOf(folder.take(ranks.map(({ detail }) => detail))), {
      type: 'step',
      step: stepInfo(SIZE, { outcome }),
    });
    return () => {
      for (const message of unread.splice(0)) {
        if (message.type === 'observe') answered = message.round;
        if (message.type !== 'pull') continue;
        told.push(
          `${host}: ranks ${unpackRanks(message.ranks).join()}, ports ${message.sought.ports.join()}`,
        );
        const news = folder.pull(unpackRanks(message.ranks), message.sought);
        coordinator.take(reporter, { type: 'events', run: META.id, events: eventsOf(news), end: null });
      }
      send();
    };
  }

  const answers = countUp(HOSTS).map(connect);
  async function pass(ticks: number, answering = answers) {
    for (let tick = 0; tick < ticks; tick++) {
      coordinator.tick(250);
      await new Promise(setImmediate);
      for (const answer of answering) answer();
    }
  }
  const summaries = () => coordinator.run.findings.map(({ summary }) => summary);
  return { coordinator, told, pass, answers, connect, summaries };
}

const losesPackets = (r: RankScript, rank: number) =>
  r.barrier().with(rank === 3 ? { sockets: [socketTo(0, { remoteAddress: listenerOf(24) })] } : {});

test('the other end of a socket is asked of its host alone, and the finding waits for the answer', async () => {
  const { pass, answers, told, summaries } = start(losesPackets);
  await pass(4, answers.slice(0, 2));
  expect(summaries()).toEqual([]);
  await pass(2);
  expect(told[0]).toBe('n2: ranks , ports 1028');
  expect(summaries()).toEqual([expect.stringContaining('Rank 3 on n0 cannot reach rank 24 on n2')]);
});

test('a host that never answers holds a finding up only until it is silent, and no rank of it is named', async () => {
  const { pass, answers, summaries } = start(losesPackets);
  await pass(16, answers.slice(0, 2));
  expect(summaries()).toContainEqual(expect.stringContaining('Rank 3 on n0 cannot reach n2'));
});

test('a new agent is asked again', async () => {
  const { pass, answers, connect, summaries } = start(losesPackets);
  await pass(4);
  const before = summaries();
  await pass(4, [...answers.slice(0, 2), connect(2)]);
  expect(summaries()).toEqual(before);
});

test('until it has answered, what its outlines leave out changes no finding', async () => {
  const { pass, answers, connect, summaries } = start(losesPackets);
  await pass(4);
  const before = summaries();
  connect(2);
  await pass(4, answers.slice(0, 2));
  expect(summaries()).toEqual(before);
});

test('an answer to a round that was requested before a pull is none to that pull', () => {
  const { run } = start(losesPackets).coordinator;
  const pulls = new StepPulls(run.steps.get('0')!, () => {});
  const ask = (port: number) =>
    pulls.ask({ ranks: [], ports: [[2, [port]]], addresses: [], dialled: [], ofAll: [] });
  const pending = countUp(4).map((port) => {
    ask(port);
    const round = ++run.round;
    ask(100 + port);
    for (const host of run.hosts) host.answered = round;
    return pulls.isPending;
  });
  expect(pending).toEqual([true, true, false, false]);
});

test('only the odd ranks come whole, and a finding has what their recent operations tell', async () => {
  const { coordinator, pass } = start((r, rank) =>
    rank === 11 || rank === 12
      ? r
          .sent(23 - rank)
          .received(23 - rank)
          .send(23 - rank, { bytes: 8192 })
      : r.barrier(),
  );
  await pass(6);
  const [{ evidence, certainty }] = coordinator.run.findings;
  expect(certainty).toBe('proven');
  expect(evidence).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining('returned at up to 8 B') }),
  );
  expect([...coordinator.run.steps.get('0')!.details.keys()].toSorted((a, b) => a - b)).toEqual([11, 12]);
});

test('a step that has failed does not end before its post-mortem has what it looks for', async () => {
  const { pass, summaries } = start((r, rank) => {
    const death = {
      how: rank === 3 ? 'fatal-error' : 'signalled',
      code: null,
      signal: null,
      atUs: rank === 3 ? 1 : 9,
    } as const;
    r.barrier().is('died').with({ death });
    if (rank === 3) r.with({ connections: [eventOf('unreachable', { remoteAddress: listenerOf(24) })] });
  }, 'failed');
  await pass(8);
  expect(summaries()).toEqual([expect.stringContaining('Rank 3 on n0 cannot reach rank 24 on n2')]);
});

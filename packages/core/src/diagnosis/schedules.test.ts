import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ANY } from '../model/operation.ts';
import type { RunEvent } from '../model/run.ts';
import { Executor, type Step, type Transfer } from '../testing/executor.ts';
import { Job } from '../testing/job.ts';
import { diagnose } from './diagnose.ts';

const SETTINGS = { seed: 20_261_225, numRuns: 10_000 };

/** Mostly sends that have their receive, so that jobs get far; in any order, so that many stick. */
function programsOf(size: number, isPlain: boolean): fc.Arbitrary<Step[][]> {
  const rank = fc.nat(size - 1);
  const blocking = isPlain ? fc.constant(true) : fc.boolean();
  const exchange = fc.record({
    from: rank,
    to: rank,
    tag: fc.nat(1),
    type: fc.constantFrom<Transfer['type']>('eager', 'synchronous', isPlain ? 'eager' : 'rendezvous'),
    blocks: fc.tuple(blocking, blocking),
    twist: fc.constantFrom(
      '',
      '',
      '',
      'any source',
      'any source',
      'any tag',
      'early',
      'unsent',
      'unreceived',
    ),
    next: fc.constantFrom(null, null, null, 'waitall', 'waitany', 'barrier'),
  });
  return fc.array(exchange, { maxLength: 7 }).map((exchanges) => {
    const programs = Array.from({ length: size }, (): Step[] => []);
    for (const { from, to, tag, type, blocks, twist, next } of exchanges) {
      const wanted = { peer: twist === 'any source' ? ANY : from, tag: twist === 'any tag' ? ANY : tag };
      const receive: Step = { type: 'receive', ...wanted, isBlocking: blocks[1] };
      if (twist !== 'unsent') programs.at(from)!.push({ type, peer: to, tag, isBlocking: blocks[0] });
      if (twist !== 'unreceived') programs.at(to)![twist === 'early' ? 'unshift' : 'push'](receive);
      for (const steps of next === 'barrier' ? programs : [programs.at(to)!])
        if (next) steps.push({ type: next });
    }
    return programs;
  });
}

function scenarios(isPlain: boolean) {
  return fc.record({
    programs: fc.integer({ min: 2, max: 4 }).chain((size) => programsOf(size, isPlain)),
    hostCount: fc.integer({ min: 1, max: 3 }),
    seed: fc.integer({ min: 1, max: 2 ** 30 }),
  });
}

/** Runs a job to its end or its standstill, while hosts whose clocks disagree sample it and their frames arrive late. */
function play({ programs, hostCount, seed }: { programs: Step[][]; hostCount: number; seed: number }) {
  const roll = (sides: number) => (seed = (seed * 48_271) % 2_147_483_647) % sides;
  const executor = new Executor(programs);
  const job = new Job(programs.length, hostCount);
  const hosts = job.hosts.map((name) => ({ name, answered: 0, frames: [] as RunEvent[] }));
  for (const name of job.hosts) job.skewMs[name] = roll(86_400_000);
  const look = () => programs.forEach((_, rank) => (job.ranks[rank] = executor.observe(rank)));
  const provenAt: { rank: number; ops: number }[] = [];

  function hearFrom(host: (typeof hosts)[number]) {
    const frame = host.frames.shift();
    if (!frame) return;
    const { conclusions, wantsObservation } = diagnose(job.apply(frame).run);
    for (const { culprits, evidence } of conclusions.filter(({ certainty }) => certainty === 'proven')) {
      const waiters = evidence.filter(({ text }) => / waits? in /.test(text)).flatMap(({ ranks }) => ranks);
      provenAt.push(...[...culprits, ...waiters].map((rank) => ({ rank, ops: job.run.ranks.ops(rank) })));
    }
    const isAnswered = job.run.hosts.every(({ answered }) => answered === job.run.round);
    if (wantsObservation && isAnswered) job.apply({ type: 'round' });
  }

  for (let choices = executor.choices(); choices.length > 0; choices = executor.choices()) {
    const host = hosts.at(roll(hostCount))!;
    const action = roll(5);
    if (action < 2) choices.at(roll(choices.length))!();
    else if (action < 4) hearFrom(host);
    else {
      look();
      if (roll(3) > 0) host.answered = job.run.round;
      host.frames.push(job.samplesOf(host.name, host.answered));
    }
  }
  look();
  return { job, hasFinished: executor.hasFinished, provenAt };
}

test('no rank of a proof ever moves again, and every standstill is found', () => {
  const seen = { proofs: 0, finishes: 0 };
  fc.assert(
    fc.property(scenarios(false), (scenario) => {
      const { job, hasFinished, provenAt } = play(scenario);
      for (const { rank, ops } of provenAt) expect(job.rank(rank).detail.ops).toBe(ops);
      if (hasFinished) expect([...provenAt, ...job.confirm().headlines()]).toEqual([]);
      else
        expect(
          job
            .stall()
            .conclusions()
            .map(({ layer }) => layer),
        ).toContain('application');
      seen.proofs += Number(provenAt.length > 0);
      seen.finishes += Number(hasFinished);
    }),
    SETTINGS,
  );
  // The schedules must reach both outcomes, or the above says nothing.
  expect(Math.min(seen.proofs, seen.finishes)).toBeGreaterThan(200);
}, 120_000);

test('a standstill of blocking calls is proven without waiting for the stall limit', () => {
  fc.assert(
    fc.property(scenarios(true), (scenario) => {
      const { job, hasFinished } = play(scenario);
      expect(job.confirm().conclusions()[0]?.certainty).toBe(hasFinished ? undefined : 'proven');
    }),
    { ...SETTINGS, numRuns: 500 },
  );
});

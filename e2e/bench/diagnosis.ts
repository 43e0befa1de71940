/** One pass of the diagnosis over simulated ranks, all of which have their tables. */
import { applyEvent, createRunState, diagnose, type StepState } from '@rankwatch/core';
import { META, RankScript, STALL_MS, stepInfo } from '@rankwatch/core/testing';
import { medianOf, repeat, tell, timeMs } from './figures.ts';

const SIZES = process.argv.slice(2).map(Number).filter(Number.isInteger);
const HALO = { tag: 1 };
const RANKS_A_HOST = 128;

type Script = (r: RankScript, rank: number, size: number) => unknown;

const shapes: Record<string, { finds: string; script: Script }> = {
  'two deadlock, and all others wait in a collective': {
    finds: 'proven deadlock',
    script: (r, rank) => (rank < 2 ? r.recv(1 - rank) : r.barrier()),
  },
  'one computes, and all others wait in a collective': {
    finds: 'suspected rank-busy',
    script: (r, rank) => rank > 0 && r.barrier(),
  },
  'two deadlock, and all others wait on a communicator whose members must be joined': {
    finds: 'proven deadlock',
    script: (r, rank, size) => {
      r.joinsAt('reversed', size - 1 - rank, size);
      return rank < 2 ? r.recv(1 - rank) : r.barrier('reversed');
    },
  },
  'all are in one cycle of receives': {
    finds: 'proven deadlock',
    script: (r, rank, size) => r.recv((rank + 1) % size),
  },
};

/** Each host has told of its ranks, and has answered a second look. */
function stalledStep(size: number, script: Script): StepState {
  const run = createRunState(META, 'bench');
  applyEvent(run, { type: 'step', step: stepInfo(size) });
  for (let first = 0; first < size; first += RANKS_A_HOST) {
    const ranks = repeat(Math.min(RANKS_A_HOST, size - first), (offset) => {
      const rank = first + offset;
      const r = new RankScript(rank, size)
        .sent((rank + 1) % size, HALO)
        .received((rank + size - 1) % size, HALO);
      script(r, rank, size);
      return r;
    });
    const [summaries, details] = [ranks.map((r) => r.summary), ranks.map((r) => r.detail)];
    const host = `n${first}`;
    applyEvent(run, { type: 'host', host, clockMs: STALL_MS, silent: false, machine: null });
    applyEvent(run, { type: 'samples', step: '0', host, summaries, details, stacks: [] });
  }
  run.round++;
  for (const host of run.hosts) host.answered = run.round;
  return run.steps.get('0')!;
}

for (const size of SIZES.length > 0 ? SIZES : [10_000, 100_000, 1_000_000]) {
  tell(`${size.toLocaleString('en')} simulated ranks`);
  for (const [about, { finds, script }] of Object.entries(shapes)) {
    const step = stalledStep(size, script);
    const found = diagnose(step).conclusions.map(({ certainty, kind }) => `${certainty} ${kind}`);
    if (found.join() !== finds) throw new Error(`where ${about}, it found ${found.join() || 'nothing'}`);
    medianOf(
      {
        key: `${size} ranks: ${about}`,
        about,
        unit: 'ms',
        ...(size === 100_000 && { target: { atMost: 250 } }),
      },
      repeat(size > 100_000 ? 6 : 15, () => timeMs(() => diagnose(step))),
    );
  }
}

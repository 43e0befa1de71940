/** Random programs under random schedules. A run is wholly given by its seed, which a failure names. */
import { expect, test } from 'vitest';
import { Executor } from '../testing/executor.ts';
import { seededRandom } from '../testing/histories.ts';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { requireSame } from '../testing/folded-copy.ts';
import { inCopies, randomProgram } from '../testing/random-programs.ts';
import type { StepState } from '../state/step-state.ts';
import { diagnose } from './diagnose.ts';
import { listNodes } from './graph.ts';
import { Observation } from './observation.ts';
import { prove } from './proof.ts';
import { WaitFinder } from './wait-finder.ts';

const FUZZ = Number(process.env['RANKWATCH_FUZZ'] ?? 1);
const RUNS = 8000;
const RUNS_IN_COPIES = 400 * FUZZ;
/** Of the runs, those whose conclusions are also drawn from outlines. */
const FOLDED_ONE_IN = FUZZ > 1 ? 1 : 8;

const FEATURES = [
  'threads',
  'cancelled send',
  'cancelled receive',
  'evicted channel',
  'barrier',
  'broadcast',
  'reduce',
  'lost history',
  'hook',
  'joined members',
  'untracked-call',
  'requests-overflow',
  'receives-lost',
  'peers-overflow',
  'communicators-overflow',
];

interface Frame {
  events: ReturnType<ScriptedStep['eventsOf']>;
  answered: number;
}

function proofOf(step: StepState) {
  const observation = new Observation(step);
  const { causes, stuckRanks, wantsObservation } = prove(observation, new WaitFinder(observation));
  return { ranks: causes.length > 0 ? listNodes(stuckRanks) : [], wantsObservation };
}

/** Hosts whose clocks disagree sample a job, and the diagnosis notes each rank that it proves stuck. */
class Watcher {
  readonly job: ScriptedStep;
  /** What each such rank had done by the first proof: by its tables, and in truth. */
  readonly proven = new Map<number, { ops: number; moves: number }>();
  readonly #executor: Executor;
  /** Whether outlines must prove the same at every look, and not only at the end. */
  readonly #comparesProofs: boolean;
  readonly #roll: (sides: number) => number;
  readonly #hosts: { name: string; answered: number; frames: Frame[] }[];

  constructor(
    executor: Executor,
    job: ScriptedStep,
    roll: (sides: number) => number,
    comparesProofs: boolean,
  ) {
    this.#comparesProofs = comparesProofs;
    this.job = job;
    this.#executor = executor;
    this.#roll = roll;
    this.#hosts = job.hosts.map((name) => ({ name, answered: 0, frames: [] }));
    for (const name of job.hosts) job.skewMs[name] = roll(86_400_000);
  }

  look(): void {
    for (const rank of this.job.ranks.keys()) this.job.ranks[rank] = this.#executor.observe(rank);
  }

  /** One host takes a sample, or the oldest of its frames arrives. */
  lag(): void {
    const host = this.#hosts[this.#roll(this.#hosts.length)];
    const frame = this.#roll(3) > 0 && host.frames.shift();
    if (frame) {
      this.job.take(frame.events, frame.answered);
      this.#judge();
    } else {
      this.look();
      if (this.#roll(3) > 0) host.answered = this.job.step.run.round;
      host.frames.push(this.#sample(host.name, host.answered));
    }
  }

  /** The job stands still for two observations. */
  catchUp(): void {
    const { job } = this;
    this.look();
    const frames = job.hosts.map((name) => this.#sample(name, job.step.run.round));
    for (const { events } of frames) job.take(events);
    job.askForLook();
    for (const { events } of frames) job.take(events);
    this.#judge();
  }

  /** A rank that moves sends no tables. */
  #sample(host: string, answered: number): Frame {
    const [clock, samples] = this.job.eventsOf(host);
    const details = samples.details.filter(({ rank }) => this.job.rank(rank).state !== 'computing');
    return { events: [clock, { ...samples, details }], answered };
  }

  #judge(): void {
    const { step } = this.job;
    const { ranks, wantsObservation } = proofOf(step);
    if (this.#comparesProofs)
      requireSame({ ranks, wantsObservation }, proofOf(this.job.folded.step(step.id)));
    for (const rank of ranks)
      if (!this.proven.has(rank))
        this.proven.set(rank, { ops: step.ranks.ops(rank), moves: this.#executor.movesOf(rank) });
    if (wantsObservation && step.run.hosts.every(({ answered }) => answered === step.run.round))
      this.job.askForLook();
  }
}

/** Runs a program to its end or its standstill. */
function play(seed: number, isPlain: boolean, hasCopies = false) {
  const random = seededRandom(seed);
  const roll = (sides: number) => Math.floor(random() * sides);
  const original = randomProgram(random, isPlain);
  const program = hasCopies ? inCopies(original, random) : original;
  const executor = new Executor(program);
  const job = new ScriptedStep(program.ranks.length, program.hostCount);
  const watcher = new Watcher(executor, job, roll, hasCopies);
  const isLagging = program.hostCount > 1 && roll(3) === 0;
  // A false proof shows when all others have come to rest before one rank moves.
  const slowRank = roll(program.ranks.length);

  for (let choices = executor.choices(); choices.length > 0; choices = executor.choices()) {
    const quick = isLagging ? choices : choices.filter(({ rank }) => rank !== slowRank);
    if (isLagging) while (roll(5) < 3) watcher.lag();
    else if (quick.length === 0 || roll(10) === 0) watcher.catchUp();
    const offered = quick.length > 0 ? quick : choices;
    offered[roll(offered.length)].take();
  }
  watcher.look();
  return { program, executor, job, proven: watcher.proven };
}

/** Where the tables are inexact, a standstill may pass for a stall below MPI. Where they have gaps, it may be missed. */
function isFound(layers: string[], job: ScriptedStep, features: Set<string>): boolean {
  if (job.ranks.some(({ detail }) => detail.gaps.length > 0)) return true;
  const isInexact =
    features.has('lost history') || job.ranks.some(({ detail }) => detail.foldedPeers.length > 0);
  return isInexact ? layers.length > 0 : layers.includes('application');
}

test('no rank of a proof ever moves again, and every standstill is found', () => {
  const reached = new Map(FEATURES.map((feature) => [feature, { proofs: 0, finishes: 0 }]));
  for (let seed = 1; seed <= RUNS; seed++) {
    const { program, executor, job, proven } = play(seed, false);
    const { features, hasFinished } = executor;
    const moved = [...proven].filter(
      ([rank, { ops, moves }]) => job.rank(rank).detail.ops !== ops || executor.movesOf(rank) !== moves,
    );
    const { step } = hasFinished ? job.confirm() : job.stall();
    const conclusions = seed % FOLDED_ONE_IN === 0 ? job.conclusions() : diagnose(step).conclusions;
    const layers = conclusions.map(({ layer }) => layer);
    const isRight = hasFinished ? layers.length === 0 : isFound(layers, job, features);
    if (moved.length > 0 || !isRight) expect.fail(JSON.stringify({ seed, moved, layers, program }));

    for (const feature of features) {
      reached.get(feature)!.proofs += Number(proven.size > 0);
      reached.get(feature)!.finishes += Number(hasFinished);
    }
  }
  // Each feature must be met with both outcomes, or the above says nothing of it.
  expect([...reached].filter(([, { proofs, finishes }]) => Math.min(proofs, finishes) < 10)).toEqual([]);
}, 120_000);

test('a standstill of blocking calls is proven without waiting for the stall limit', () => {
  for (let seed = 1; seed <= 500; seed++) {
    const { executor, job } = play(seed, true);
    const certainty = job.confirm().conclusions()[0]?.certainty;
    expect(certainty, `seed ${seed}`).toBe(executor.hasFinished ? undefined : 'proven');
  }
});

test(
  'folding like ranks changes no finding, and no proof at any look',
  () => {
    const seen = { proofs: 0, suspicions: 0, modelled: 0, modelledOnPeers: 0 };
    for (let seed = 1; seed <= RUNS_IN_COPIES; seed++) {
      const { job } = play(seed, seed % 4 === 0, true);
      const finder = new WaitFinder(new Observation(job.stall().folded.step('0')));
      const waits = job.ranks.flatMap((_, rank) => finder.of(rank).flatMap((thread) => thread.waits));
      seen.modelled += Number(waits.some(({ like }) => like));
      seen.modelledOnPeers += Number(waits.some(({ like, on }) => like && on.type === 'rank'));
      // It throws where outlines give other conclusions.
      const certainties = job.conclusions().map(({ certainty }) => certainty);
      seen.proofs += Number(certainties.includes('proven'));
      seen.suspicions += Number(certainties.includes('suspected'));
    }
    expect(Object.entries(seen).filter(([, count]) => count < RUNS_IN_COPIES / 10)).toEqual([]);
  },
  120_000 * FUZZ,
);

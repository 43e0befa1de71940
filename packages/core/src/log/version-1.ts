/** Turns the events of the first release, in its recordings and from its `watch`, into today's. */
import * as z from 'zod';
import { benchEndOf } from '../bench/end.ts';
import { BENCH_ENDED, BENCH_PLAN, BENCH_RESULTS } from '../bench/state.ts';
import { stepAt } from '../history/replay.ts';
import { LAUNCH_PLAN } from '../launch/spec.ts';
import { endedBySchema, runEndSchema, type RunEnd } from '../model/ending.ts';
import { RankwatchError } from '../model/error.ts';
import { queueSchema } from '../model/job.ts';
import { limits } from '../model/limits.ts';
import { packRanks } from '../model/rank-runs.ts';
import type { RunMeta } from '../model/run.ts';
import { countSchema, listOf, nameSchema, rankSchema } from '../model/scalars.ts';
import { rowOf } from '../model/summary-encoding.ts';
import { rankSummarySchema } from '../model/summary.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, infoOf, type RunState, type StepState } from '../state/run-state.ts';
import { countWatchedRanks, hostOf } from '../state/step-state.ts';
import type { Budget } from './budget.ts';
import { createDecoder, decodeEvent } from './encoding.ts';

const ranksSchema = listOf(rankSchema, limits.ranks).transform(packRanks);

/** Only what has to change is checked here, and the rest as the event that it becomes. */
const findingSchema = z.looseObject({
  id: z.number(),
  culprits: ranksSchema,
  waiting: ranksSchema,
  evidence: listOf(z.looseObject({ ranks: ranksSchema }), limits.evidence),
});

const worldSchema = z
  .int()
  .min(1)
  .max(2 ** 31);

const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('world'),
    index: worldSchema,
    size: z.number(),
    library: nameSchema,
    key: nameSchema.optional(),
  }),
  z.object({ type: z.literal('finding'), finding: findingSchema }),
  z.looseObject({ type: z.literal('warning') }),
  z.looseObject({ type: z.literal('note') }),
  z.object({ type: z.literal('ending'), by: endedBySchema }),
  z.object({ type: z.literal('ended'), end: runEndSchema }),
  queueSchema.extend({ type: z.literal('queue') }),
  z.object({ type: z.literal('output'), end: z.unknown(), text: z.unknown() }),
  z.looseObject({
    type: z.literal('samples'),
    world: countSchema,
    summaries: listOf(
      z.union([z.custom<unknown[]>(Array.isArray), rankSummarySchema.transform(rowOf)]),
      limits.ranks,
    ),
  }),
  z.object({ type: z.literal('cursor'), host: nameSchema, seq: countSchema }),
  z.object({
    type: z.literal('step'),
    step: z.looseObject({
      world: worldSchema,
      size: z.number(),
      resultCount: countSchema,
      findings: listOf(findingSchema, limits.findingsPerRun),
    }),
  }),
  z.object({ type: z.literal('launched') }),
  z.object({ type: z.literal('job'), spec: z.unknown(), host: nameSchema }),
  z.object({ type: z.literal('bench'), spec: z.unknown(), hosts: listOf(nameSchema, limits.hostsPerRun) }),
  z.looseObject({
    type: z.literal('bench-news'),
    rows: listOf(z.unknown(), limits.benchSizes),
    pairs: listOf(z.unknown()),
  }),
  z.object({ type: z.literal('share-ended'), host: nameSchema, endedAt: z.number() }),
]);
type ReleasedEvent = z.infer<typeof eventSchema>;

const decode = createDecoder(eventSchema);

/** The release followed one world at a time, and numbered them from 1. Its recordings hold the ranks of the last alone. */
export class Version1Reader {
  readonly #run: RunState;
  #isLaunched = false;
  /** How many attachments there were before the first result, and with all pairs. */
  #results = { before: 0, pairs: 0 };

  constructor(run: RunState) {
    this.#run = run;
  }

  /** `admit` sees each event before it is applied, and may throw. */
  take(value: unknown, place: string, admit: Budget = () => {}): void {
    const event = decode(value, place);
    for (const converted of event ? this.#convert(event) : []) {
      const checked = decodeEvent(converted, place);
      if (!checked) continue;
      admit(checked);
      applyEvent(this.#run, checked);
    }
  }

  get #lastStep(): string {
    return String([...this.#run.steps.keys()].reduce((last, id) => Math.max(last, Number(id)), 0));
  }

  *#convert(event: ReleasedEvent): Generator {
    const run = this.#run;
    switch (event.type) {
      case 'world': {
        const { index, size, library, key = null } = event;
        if (index - 1 > Number(this.#lastStep)) yield* this.#endSteps(null);
        return yield stepEvent(index, { key, size, library, outcome: null });
      }
      case 'finding': {
        const step = run.findings.find(({ id }) => id === event.finding.id)?.step ?? this.#lastStep;
        return yield { type: 'finding', finding: { ...event.finding, step } };
      }
      case 'samples': {
        const { host, clockMs, silent = false, machine = null, stacks = [] } = event;
        yield { type: 'host', host, clockMs, silent, machine };
        return yield { ...event, stacks, step: String(Math.max(0, event.world - 1)) };
      }
      case 'cursor':
        if (!run.hostsByName.has(event.host))
          yield { type: 'host', host: event.host, clockMs: 0, silent: false, machine: null };
        return yield { type: 'checkpoint', seq: Math.max(run.checkpoint, event.seq) };
      case 'step': {
        const { world, size, resultCount, findings } = event.step;
        const step = String(world - 1);
        const { before, pairs } = this.#results;
        const attachmentCount = before + (pairs > 0 ? Number(resultCount >= pairs) : resultCount);
        if (!run.steps.has(step)) yield stepEvent(world, { key: null, size, library: '', outcome: null });
        const entry = {
          ...event.step,
          attachmentCount,
          findings: findings.map((each) => ({ ...each, step })),
        };
        return yield { type: 'history', step, entry };
      }
      case 'ended':
        yield* this.#endSteps(event.end.outcome);
        return yield event;
      case 'queue':
        return yield { type: 'queue', queue: event };
      case 'output':
        return yield { type: 'output', output: event };
      case 'launched':
        this.#isLaunched = true;
        return;
      case 'job':
        return yield attachment(LAUNCH_PLAN, LAUNCH_PLAN, null, { spec: event.spec, host: event.host });
      case 'bench':
        return yield attachment(BENCH_PLAN, BENCH_PLAN, null, { spec: event.spec, hosts: event.hosts });
      case 'bench-news': {
        // One for each size, since the history goes back by attachments.
        const { rows, pairs } = event;
        const batch = (value: object): unknown =>
          attachment(`results ${run.attachments.size}`, BENCH_RESULTS, null, {
            rows: [],
            pairs: [],
            ranks: [],
            failures: [],
            ...value,
          });
        yield batch({ ...event, rows: [], pairs: [] });
        this.#results = { before: run.attachments.size, pairs: pairs.length };
        for (const row of rows) yield batch({ rows: [row] });
        if (pairs.length > 0) yield batch({ pairs });
        return;
      }
      case 'share-ended': {
        yield attachment(`ended ${event.host}`, BENCH_ENDED, event.host, null);
        const end = benchEndOf(run, event.endedAt);
        return yield* end ? this.#convert({ type: 'ended', end }) : [];
      }
      default:
        return yield event;
    }
  }

  /** Whether the hub that stored the run had launched it. */
  get isLaunched(): boolean {
    return this.#isLaunched;
  }

  /** With no outcome of the run, a step that lost a rank has failed. */
  *#endSteps(outcome: RunEnd['outcome'] | null): Generator {
    for (const step of this.#run.steps.values()) {
      const own = outcome ?? (step.ranks.count('died') > 0 ? 'failed' : 'finished');
      if (step.outcome === null)
        yield {
          type: 'step',
          step: { ...infoOf(step), outcome: own, watchedRanks: countWatchedRanks(step) },
        };
    }
  }
}

function stepEvent(world: number, info: object): unknown {
  return { type: 'step', step: { id: String(world - 1), command: [], watchedRanks: 0, ...info } };
}

function attachment(id: string, kind: string, host: string | null, value: unknown): unknown {
  return { type: 'attachment', attachment: { id, kind, host, value } };
}

const planSchema = z.object({ host: nameSchema.optional(), hosts: z.array(nameSchema).optional() });

export function readVersion1(
  meta: RunMeta,
  owner: string,
  lines: Iterable<[unknown, string]>,
  spend: Budget,
): RunState {
  const run = createRunState(meta, owner, true);
  const reader = new Version1Reader(run);
  let count = 0;
  for (const [value, place] of lines) {
    // The release wrote a run's latest state and no more, which bounds its lines.
    if (++count > 4 * limits.hostsPerRun)
      throw new RankwatchError('malformed', 'the recording has too many lines');
    reader.take(value, place, spend);
  }
  const steps = [...run.steps.values()].toSorted((a, b) => Number(a.id) - Number(b.id));
  run.steps.clear();
  for (const step of steps) run.steps.set(step.id, step);
  // A finding is of the world in whose history it first appears. An earlier world's ranks are known from that alone.
  for (const finding of run.findings) {
    const first = steps.find(({ history }) =>
      history.some(({ findings }) => findings.some(({ id }) => id === finding.id)),
    );
    if (first) finding.step = first.id;
  }
  for (const step of steps) {
    step.findings = run.findings.filter((finding) => finding.step === step.id);
    if (step !== steps.at(-1)) restoreRanks(step);
  }
  if (!reader.isLaunched) return run;

  const plan = run.attachments.get(LAUNCH_PLAN) ?? run.attachments.get(BENCH_PLAN);
  const { host, hosts = [] } = planSchema.safeParse(plan?.value).data ?? {};
  for (const each of host === undefined ? hosts : [host]) {
    const order = {
      id: `launch ${each}`,
      kind: 'launch',
      host: each,
      person: owner,
      askedAt: meta.startedAt,
    };
    applyEvent(run, { type: 'order', order: { ...order, state: 'done', problem: null } });
  }
  return Object.assign(run, { isMirror: host !== undefined });
}

function restoreRanks(step: StepState): void {
  const past = stepAt(step, Infinity);
  for (const rank of past.ranks.reported) {
    const host = step.run.hostsByName.get(hostOf(past, rank)?.name ?? '');
    if (host) step.ranks.set(past.ranks.get(rank), host.index, step.run.seq);
  }
  step.run.seqOf.objects.set(step.ranks, step.run.seq);
  Object.assign(step, {
    watchedRanks: countWatchedRanks(step),
    outcome: step.ranks.count('died') > 0 ? 'failed' : 'finished',
  });
}

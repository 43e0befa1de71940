/** Estimates of the memory that runs and events take. */
import { countAdvisoryRanks } from '../model/advisory.ts';
import { RankwatchError } from '../model/error.ts';
import type { RunEvent } from '../model/events.ts';
import { countRanks } from '../model/rank-runs.ts';
import { countSummaries } from '../model/summary-groups.ts';
import { heldByEntries } from './packed-entries.ts';
import type { RunState, StepState } from './run-state.ts';
import { bytesOfFolds } from './step-outlines.ts';

const BYTES = { slot: 8, string: 16, object: 32, rank: 96, name: 96, host: 512, step: 4096 };
/** An attachment can hold any JSON, and one that is nested without end could never be written out again. */
const DEEPEST = 32;

const known = new WeakMap<object, number>();
const timedBytes = new WeakMap<StepState, number>();

/** What its coordinator holds of a live step's time readings, which depends on how alike its ranks are. */
export function noteTimedBytes(step: StepState, bytes: number): void {
  timedBytes.set(step, bytes);
}

function bytesOf(value: unknown, depth = 0): number {
  if (typeof value === 'string') return BYTES.string + value.length;
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > DEEPEST) throw new RankwatchError('malformed', `a value is nested more than ${DEEPEST} deep`);
  let bytes = BYTES.object;
  for (const each of Array.isArray(value) ? value : Object.values(value))
    bytes += BYTES.slot + bytesOf(each, depth + 1);
  return bytes;
}

/** The keys of an attachment's value are its sender's own, so they count too. */
function bytesOfPart(part: object): number {
  const bytes = known.get(part) ?? bytesOf(part) + ('value' in part ? JSON.stringify(part).length : 0);
  known.set(part, bytes);
  return bytes;
}

export function sumOf<Item>(items: Iterable<Item>, countOf: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += countOf(item);
  return sum;
}

const bytesOfName = (name: string | null): number => (name === null ? 0 : BYTES.name + name.length);

/** The most that it can add to a run. */
export function bytesOfEvent(event: RunEvent): number {
  if (event.type === 'attachment') return bytesOfPart(event.attachment);
  if (event.type === 'finding') return bytesOf(event);
  if (event.type === 'advisory') return bytesOf(event) + BYTES.slot * countAdvisoryRanks(event.advisory);
  if (event.type === 'outlines')
    return bytesOfFolds([event.fold]) + BYTES.rank * countRanks(event.fold.ranks);
  if (event.type !== 'samples') return bytesOf(event) + (event.type === 'step' ? BYTES.step : BYTES.host);
  const summaries =
    BYTES.rank * countSummaries(event.summaries) +
    sumOf(event.summaries, ({ call, site }) => bytesOfName(call) + bytesOfName(site));
  return BYTES.host + summaries + sumOf([...event.details, ...event.stacks], bytesOfPart);
}

export function bytesOfRun({
  meta,
  output,
  findings,
  advisories,
  warnings,
  attachments,
  sources,
  hosts,
  steps,
}: RunState): number {
  const ofSteps = sumOf(steps.values(), (step) => {
    const { command, history, time, timeTotal, details, stacks, ranks, outcome } = step;
    const entries = heldByEntries(time);
    const parts = [
      command,
      ...history,
      ...entries.parts,
      ...(timeTotal ? [timeTotal] : []),
      ...stacks.values(),
      ...step.earlierStacks.all,
      ...[...details.values()].map(({ detail }) => detail),
    ];
    const summaries =
      BYTES.rank * ranks.reported.length + BYTES.name * ranks.names.count + ranks.names.length;
    const timed = outcome === null ? (timedBytes.get(step) ?? 0) : 0;
    return BYTES.step + timed + entries.bytes + summaries + step.outlines.bytes + sumOf(parts, bytesOfPart);
  });
  const parts = [meta, ...findings, ...advisories, ...warnings, ...attachments.values(), ...sources.values()];
  const ofHosts = sumOf(hosts, ({ machine }) => BYTES.host + (machine ? bytesOfPart(machine) : 0));
  return ofSteps + ofHosts + sumOf(parts, bytesOfPart) + bytesOf(output);
}

/** The ranks that it has room for, whether or not they were reported. */
export const ranksOfRun = ({ steps }: RunState): number => sumOf(steps.values(), ({ ranks }) => ranks.size);

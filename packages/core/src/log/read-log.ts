/**
 * A run's log is its numbered events. A later event about the same rank, finding or host replaces an earlier one, so the
 * run's state holds the whole log, and a reader that looks rarely gets fewer events and the same run.
 */
import { groupBy } from '../collections/memo.ts';
import { sortRanks } from '../formats/ranks.ts';
import { packAdvisory } from '../model/advisory.ts';
import type { RankDetail } from '../model/detail.ts';
import type { RunEvent } from '../model/events.ts';
import { firstRanks } from '../model/rank-runs.ts';
import { fromHostTime } from '../model/host-time.ts';
import { limits } from '../model/limits.ts';
import { foldSummaries, type Summaries } from '../model/summary-groups.ts';
import { infoOf, type RunState, type StepState } from '../state/run-state.ts';

/** This keeps one event far below the limit of a frame, even when every table is full. */
const TABLES_PER_EVENT = 2;

/** Table rows of one step that are stored at most, which keeps a recording well inside its size limit. */
const STORED_ROWS = 500_000;

type IsNew = (part: object | string | null) => boolean;

/**
 * The events that bring a reader who has the log up to `seq` to its end. Findings come early, for a file that is cut off, and
 * the end last, so that a run which has ended is whole. `isForStorage` leaves out the tables of most ranks of a large step.
 */
export function readLog(run: RunState, seq: number, isForStorage = false): RunEvent[] {
  const { objects, names } = run.seqOf;
  const isNew: IsNew = (part) =>
    part !== null && ((typeof part === 'string' ? names.get(part) : objects.get(part)) ?? 0) > seq;
  const events: RunEvent[] = [];
  const steps = [...run.steps.values()];

  for (const { name, clockMs, silent, machine } of run.hosts.filter(isNew))
    events.push({
      type: 'host',
      host: name,
      clockMs: fromHostTime(clockMs),
      silent,
      machine: isNew(machine) ? machine : null,
    });
  if (run.job && isNew('job')) events.push({ type: 'job', job: run.job });
  for (const step of steps.filter(isNew)) events.push({ type: 'step', step: infoOf(step) });
  for (const finding of run.findings.filter(isNew)) events.push({ type: 'finding', finding });
  for (const advisory of run.advisories.filter(isNew))
    events.push({ type: 'advisory', advisory: packAdvisory(advisory) });
  for (const warning of run.warnings.filter(isNew)) events.push({ type: 'warning', warning });
  for (const note of run.notes.filter(isNew)) events.push({ type: 'note', note });
  for (const order of run.orders.values()) if (isNew(order)) events.push({ type: 'order', order });
  for (const attachment of isNew('attachment') ? run.attachments.values() : [])
    if (isNew(attachment)) events.push({ type: 'attachment', attachment });
  if (run.queue && isNew('queue')) events.push({ type: 'queue', queue: run.queue });
  if (run.output && isNew('output')) events.push({ type: 'output', output: run.output });
  for (const step of steps) {
    if (isNew(step.ranks) || step.findings.some(isNew))
      for (const event of samplesOf(step, seq, isNew, isForStorage)) events.push(event);
    for (const { seq: _, ...entry } of step.history.filter((each) => each.seq > seq))
      events.push({ type: 'history', step: step.id, entry });
    for (const { seq: _, ...entry } of step.time.filter((each) => each.seq > seq))
      events.push({ type: 'time', step: step.id, entry });
    if (step.timeTotal && isNew(step.timeTotal))
      events.push({ type: 'time-total', step: step.id, total: step.timeTotal });
  }
  if (isNew('contact')) events.push({ type: 'contact', isLost: run.isLost });
  if (run.endedBy && isNew('ending')) events.push({ type: 'ending', by: run.endedBy });
  if (run.end && isNew('ended')) events.push({ type: 'ended', end: run.end });
  return events;
}

/** The same for the run's source lines, which `readLog` leaves out. */
export function readSources(run: RunState, seq: number): RunEvent[] {
  return [...run.sources.values()]
    .filter((excerpt) => (run.seqOf.objects.get(excerpt) ?? 0) > seq)
    .map((excerpt) => ({ type: 'source', excerpt }));
}

function* samplesOf(step: StepState, seq: number, isNew: IsNew, isForStorage: boolean): Generator<RunEvent> {
  const { id, run, ranks } = step;
  // An earlier reading may have left out the tables of a rank that has since become a culprit.
  const culprits = new Set(
    isForStorage ? step.findings.flatMap((each) => firstRanks(each.culprits, limits.storedDetails)) : [],
  );
  const isBlamedAnew = step.findings.some(isNew);
  const isDue = (part: { rank: number }): boolean => isNew(part) || (isBlamedAnew && culprits.has(part.rank));
  const due = <Part extends { rank: number }>(parts: Part[]): Part[] =>
    parts
      .filter(isDue)
      .toSorted((a, b) => Number(culprits.has(b.rank)) - Number(culprits.has(a.rank)))
      .slice(0, isForStorage ? limits.storedDetails : Infinity);
  // Whole tables would displace a later outline that the reader has already.
  const whole = [...step.details.values()].filter(
    ({ detail }) => isNew(detail) || !step.outlines.outline(detail.rank),
  );
  const details = due(whole.map(({ detail }) => detail));

  function* byHost<Part extends { rank: number }>(parts: Part[], size: number): Generator<[string, Part[]]> {
    for (const [index, own] of groupBy(parts, ({ rank }) => ranks.hostIndex(rank))) {
      const host = run.hosts[index]?.name;
      for (let start = 0; host !== undefined && start < own.length; start += size)
        yield [host, own.slice(start, start + size)];
    }
  }
  const blank = { type: 'samples' as const, step: id, summaries: [], details: [], stacks: [] };
  for (const [host, summaries] of summariesOf(step, seq)) yield { ...blank, host, summaries };
  for (const [host, some] of byHost(isForStorage ? withinRowLimit(details) : details, TABLES_PER_EVENT))
    yield { ...blank, host, details: some };
  if (
    !isForStorage ||
    (step.size <= limits.outlines.storedRanks && step.outlines.bytes <= limits.outlines.storedBytes)
  )
    for (const { host, fold } of step.outlines.foldsAfter(seq))
      yield { type: 'outlines', step: id, host, fold };
  // A reader takes the last stack that it gets of a rank for the latest.
  const stacks = due([...step.stacks.values()]).flatMap((latest) => [
    ...step.earlierStacks.of(latest.rank).filter(isDue),
    latest,
  ]);
  for (const [host, some] of byHost(stacks, TABLES_PER_EVENT)) yield { ...blank, host, stacks: some };
}

/** A host's running ranks share one count of calls, so they are read together. */
function* summariesOf({ run, ranks }: StepState, seq: number): Generator<[string, Summaries]> {
  for (const [index, own] of ranks.byHost) {
    if (own.seq <= seq) continue;
    const due = sortRanks(
      own.ranks.filter((rank) => ranks.seq(rank) > seq || ranks.state(rank) === 'running'),
    );
    for (let start = 0; start < due.length; start += limits.ranksPerGroup) {
      const some = due.slice(start, start + limits.ranksPerGroup);
      yield [run.hosts[index]?.name ?? '', foldSummaries(some.map((rank) => ranks.get(rank)))];
    }
  }
}

function withinRowLimit(details: RankDetail[]): RankDetail[] {
  let rows = 0;
  return details.filter((detail) => {
    const tables = [...Object.values(detail), ...detail.threads.map(({ recent }) => recent)];
    rows += tables.reduce<number>((sum, table) => sum + (Array.isArray(table) ? table.length : 0), 0);
    return rows <= STORED_ROWS;
  });
}

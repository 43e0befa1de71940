import { countAdvisoryRanks, unpackAdvisory, type Advisory, type PackedAdvisory } from '../model/advisory.ts';
import { RankwatchError } from '../model/error.ts';
import type { EventOf, RunEvent } from '../model/events.ts';
import { countFindingRanks, isOpen, type Finding } from '../model/finding.ts';
import { toHostTime } from '../model/host-time.ts';
import { limits } from '../model/limits.ts';
import { fitsWorld } from '../model/rank-runs.ts';
import type { Attachment, Note, StepInfo, Warning } from '../model/run.ts';
import { EarlierStacks } from './earlier-stacks.ts';
import { sumOf } from './held-bytes.ts';
import { sourceKey, type SourceExcerpt } from '../model/source.ts';
import type { TimeSummary } from '../model/time.ts';
import { withEntry } from './history-thinning.ts';
import { RankColumns } from './rank-columns.ts';
import { createStepState, numbered, type HostState, type RunState, type StepState } from './run-state.ts';
import { putOutlines, putSamples } from './samples.ts';
import { StepOutlines } from './step-outlines.ts';
import { isInTrouble } from './step-state.ts';
import { withTimeEntry } from './time-thinning.ts';

/** Folds one event into a run, in place, and notes its number on what it changes. */
export function applyEvent(run: RunState, event: RunEvent): void {
  run.seq++;
  switch (event.type) {
    case 'host':
      return putHost(run, event);
    case 'step':
      return putStep(run, event.step);
    case 'samples':
      return withRanks(run, event, putSamples);
    case 'outlines':
      return withRanks(run, event, putOutlines);
    case 'history':
      return addHistory(run, event);
    case 'time':
      return addTime(run, event);
    case 'time-total':
      return putTimeTotal(run, event);
    case 'finding':
      return putFinding(run, event.finding);
    case 'advisory':
      return putAdvisory(run, event.advisory);
    case 'warning':
      return addWarning(run, event.warning);
    case 'note':
      return addNote(run, event.note);
    case 'attachment':
      return addAttachment(run, event.attachment);
    case 'source':
      return putSource(run, event.excerpt);
    case 'order':
      run.orders.set(event.order.id, numbered(run, event.order));
      return;
    case 'job':
      run.job = event.job;
      break;
    case 'queue':
      run.queue = event.queue;
      break;
    case 'output':
      run.output = event.output;
      break;
    case 'ending':
      run.endedBy ??= event.by;
      break;
    case 'ended':
      run.end ??= event.end;
      break;
    case 'checkpoint':
      run.checkpoint = event.seq;
      break;
    case 'contact':
      run.isLost = event.isLost;
      break;
  }
  run.seqOf.names.set(event.type, run.seq);
}

function requireRoom(count: number, limit: number, what: string): void {
  if (count >= limit) throw new RankwatchError('malformed', `a run can have at most ${limit} ${what}`);
}

function hostNamed(run: RunState, name: string): HostState {
  const known = run.hostsByName.get(name);
  if (known) return known;
  requireRoom(run.hosts.length, limits.hostsPerRun, 'hosts');
  const host = {
    name,
    index: run.hosts.length,
    clockMs: toHostTime(0),
    answered: 0,
    silent: false,
    machine: null,
  };
  run.hosts.push(numbered(run, host));
  run.hostsByName.set(name, host);
  return host;
}

function putHost(run: RunState, { host: name, clockMs, silent, machine }: EventOf<'host'>): void {
  const host = Object.assign(numbered(run, hostNamed(run, name)), { clockMs: toHostTime(clockMs), silent });
  if (machine) host.machine = numbered(run, machine);
}

function putStep(run: RunState, info: StepInfo): void {
  const known = run.steps.get(info.id);
  if (known && known.size !== info.size)
    throw new RankwatchError('malformed', `step ${info.id} has ${known.size} ranks, and not ${info.size}`);
  if (!known && run.steps.size >= limits.stepsPerRun) {
    for (const step of run.steps.values())
      if (step.outcome !== null && step.findings.length === 0 && run.steps.delete(step.id)) break;
    requireRoom(run.steps.size, limits.stepsPerRun, 'steps');
  }
  if (!known) makeRoomForRanks(run, info.size);
  const step = known ? Object.assign(known, info) : createStepState(run, info);
  run.steps.set(info.id, numbered(run, step));
  if (info.isTotalsOnly && info.outcome !== null) reduceToTotals(step);
  else if (info.outcome !== null) reduceOldSteps(run);
}

/** A script may run thousands of steps, and a run's memory must not grow with their ranks. */
function reduceOldSteps({ steps }: RunState): void {
  const older = [...steps.values()]
    .filter(({ outcome, ranks }) => outcome !== null && ranks.size > 0)
    .slice(0, -limits.detailedSteps);
  const kept = older.filter(isTroubleToKeep).slice(0, limits.detailedSteps);
  older.filter((each) => !kept.includes(each)).forEach(reduceToTotals);
}

/** Steps that ended well give up their ranks first, oldest first. */
function makeRoomForRanks({ steps }: RunState, size: number): void {
  const detailed = [...steps.values()].filter(({ ranks }) => ranks.size > 0);
  const excessWith = (some: StepState[]): number =>
    some.reduce((sum, { ranks }) => sum + ranks.size, size - limits.ranksPerRun);
  if (excessWith(detailed.filter(({ outcome }) => outcome === null)) > 0)
    throw new RankwatchError('malformed', `a run can have at most ${limits.ranksPerRun} ranks at once`);
  const ended = detailed.filter(({ outcome }) => outcome !== null);
  for (const step of ended.toSorted((a, b) => Number(isTroubleToKeep(a)) - Number(isTroubleToKeep(b))))
    if (excessWith(detailed) > 0) reduceToTotals(step);
}

function reduceToTotals(step: StepState): void {
  Object.assign(step, { ranks: new RankColumns(0), outlines: new StepOutlines(0), history: [], time: [] });
  if (step.timeTotal) dropRows(step.timeTotal);
  step.details.clear();
  step.stacks.clear();
  step.earlierStacks = new EarlierStacks();
}

/** In a copy of the run, a step's findings and ranks may come later than its end. */
const isTroubleToKeep = (step: StepState): boolean =>
  step.outcome !== 'finished' || (step.ranks.reported.length > 0 && isInTrouble(step));

/** Nothing for a step that has been reduced to its totals, or dropped. */
function detailedStep({ steps }: RunState, id: string): StepState | undefined {
  const step = steps.get(id);
  return step && step.ranks.size > 0 ? step : undefined;
}

function withRanks<Event extends EventOf<'samples' | 'outlines'>>(
  run: RunState,
  event: Event,
  put: (step: StepState, host: HostState, event: Event) => void,
): void {
  const step = detailedStep(run, event.step);
  if (!step) return;
  put(step, hostNamed(run, event.host), event);
  numbered(run, step.ranks);
}

function addHistory(run: RunState, { step: id, entry }: EventOf<'history'>): void {
  const step = detailedStep(run, id);
  if (!step || entry.atMs <= (step.history.at(-1)?.atMs ?? -1)) return;
  for (const list of [entry.placed, entry.changes])
    if (
      !fitsWorld(
        list.flatMap(({ ranks }) => ranks),
        step.size,
      )
    )
      throw new RankwatchError('malformed', `the history of step ${id} names ranks outside its world`);
  step.history = withEntry(step.history, { ...entry, seq: run.seq });
}

function addTime(run: RunState, { step: id, entry }: EventOf<'time'>): void {
  const step = detailedStep(run, id);
  if (step && entry.atMs > (step.time.at(-1)?.atMs ?? -1))
    step.time = withTimeEntry(step.time, { ...entry, seq: run.seq });
}

function putTimeTotal(run: RunState, { step: id, total }: EventOf<'time-total'>): void {
  const step = run.steps.get(id);
  if (!step) return;
  step.timeTotal = numbered(run, { ...total });
  if (step.ranks.size === 0) dropRows(step.timeTotal);
}

function dropRows(total: TimeSummary): void {
  Object.assign(total, { usefulByRank: '', ranks: [], hosts: [], places: total.places.slice(0, 1) });
}

/** The oldest withdrawn findings make room for it. */
function putFinding(run: RunState, sent: Finding): void {
  const others = run.findings.filter(({ id }) => id !== sent.id);
  const roomBeside = (some: typeof others): number =>
    some.reduce<number>((room, each) => room - countFindingRanks(each), limits.ranksInFindings);
  if (countFindingRanks(sent) > roomBeside(others.filter(isOpen)))
    throw new RankwatchError(
      'malformed',
      `the findings of a run can name at most ${limits.ranksInFindings} ranks in all`,
    );
  const finding = numbered(run, { ...sent });
  const changed = new Set([finding.step]);
  while (others.length >= limits.findingsPerRun || roomBeside(others) < countFindingRanks(finding)) {
    const [spare] = others.splice(
      Math.max(
        0,
        others.findIndex((each) => !isOpen(each)),
      ),
      1,
    );
    changed.add(spare?.step ?? '');
  }
  run.findings = [...others, finding].toSorted((a, b) => a.id - b.id);
  for (const id of changed) {
    const step = run.steps.get(id);
    if (step) step.findings = run.findings.filter((each) => each.step === id);
  }
}

/** The oldest withdrawn advisories make room for it, and then the oldest open ones. */
function putAdvisory(run: RunState, packed: PackedAdvisory): void {
  const room = limits.ranksInAdvisories - countAdvisoryRanks(packed);
  if (room < 0)
    throw new RankwatchError(
      'malformed',
      `an advisory can name at most ${limits.ranksInAdvisories} ranks in all`,
    );
  const ranksIn = ({ culprits, evidence }: Advisory): number =>
    culprits.length + sumOf(evidence, ({ ranks }) => ranks.length);
  const kept = run.advisories
    .filter(({ id }) => id !== packed.id)
    .toSorted((a, b) => Number(isOpen(a)) - Number(isOpen(b)));
  while (kept.length >= limits.advisoriesPerRun || sumOf(kept, ranksIn) > room) kept.shift();
  run.advisories = [...kept, numbered(run, unpackAdvisory(packed))].toSorted((a, b) => a.id - b.id);
}

function addWarning(run: RunState, warning: Warning): void {
  const isRepeat = run.warnings.some(
    ({ step, rank, text }) => step === warning.step && rank === warning.rank && text === warning.text,
  );
  if (!isRepeat && run.warnings.length < limits.warningsPerRun) run.warnings.push(numbered(run, warning));
}

function addNote(run: RunState, note: Note): void {
  if (
    run.notes.some(({ person, at, text }) => person === note.person && at === note.at && text === note.text)
  )
    return;
  requireRoom(run.notes.length, limits.notesPerRun, 'notes');
  run.notes = [...run.notes, numbered(run, note)];
}

/** Lines that one host has read are not lost to another host's failure, or to a later edit. */
function putSource(run: RunState, excerpt: SourceExcerpt): void {
  const { sources } = run;
  if (sources.get(sourceKey(excerpt))?.problem === null) return;
  sources.set(sourceKey(excerpt), numbered(run, excerpt));
  const [oldest = ''] = sources.keys();
  if (sources.size > limits.sourceExcerpts) sources.delete(oldest);
}

function addAttachment(run: RunState, attachment: Attachment): void {
  if (run.attachments.has(attachment.id)) return;
  requireRoom(run.attachments.size, limits.attachmentsPerRun, 'attachments');
  run.attachments.set(attachment.id, numbered(run, attachment));
  run.seqOf.names.set('attachment', run.seq);
}

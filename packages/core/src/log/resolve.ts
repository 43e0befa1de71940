/** Gives a recording of a stripped program its functions and source lines, once somebody has the program's symbols. */
import { remember } from '../collections/memo.ts';
import { truncate } from '../formats/text.ts';
import type { EventOf, RunEvent } from '../model/events.ts';
import { limits } from '../model/limits.ts';
import type { Frame, SourceFrame } from '../model/outside.ts';
import { unpackRanks } from '../model/rank-runs.ts';
import { foldsOf, outlineOf } from '../outlines/fold.ts';
import { offsetLabel } from '../stacks/frames.ts';
import { createOwnCodeTest } from '../stacks/own-code.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, type RunState, type StepState } from '../state/run-state.ts';
import { decodeEvent, encodeEvent } from './encoding.ts';
import { readLog } from './read-log.ts';

/** What follows a file's name where a place goes by its offset. */
const OFFSET = /\+0x([\da-f]{1,12})\b/g;
const LONG_TEXTS = new Set(['summary', 'text', 'nextStep']);

/** One build of a file, and the places in it that have no source line. */
export interface UnresolvedFile {
  module: string;
  buildId: string;
  offsets: number[];
}

/** An offset's function and those that it was inlined into, innermost first. Empty where nothing is known. */
export type Symbols = (buildId: string, offset: number) => SourceFrame[];

export function unresolvedFiles(run: RunState): UnresolvedFile[] {
  const files = new Map<string, { module: string; offsets: Set<number> }>();
  rewriteLog(run, (buildId, offset, module) => {
    remember(files, buildId, () => ({ module, offsets: new Set<number>() })).offsets.add(offset);
    return [];
  });
  return [...files].map(([buildId, { module, offsets }]) => ({ module, buildId, offsets: [...offsets] }));
}

export function resolveRun(run: RunState, symbols: Symbols): RunState {
  const resolved = createRunState(run.meta, run.owner, run.isMirror);
  for (const event of rewriteLog(run, symbols)) applyEvent(resolved, event);
  applyEvent(resolved, { type: 'checkpoint', seq: run.checkpoint });
  return resolved;
}

type Find = (buildId: string, offset: number, module: string) => SourceFrame[];

function rewriteLog(run: RunState, find: Find): RunEvent[] {
  const isOwn = createOwnCodeTest([], run.meta.codeRule);
  const builds = new Map([...run.steps.values()].map((step) => [step.id, buildsOf(step)]));

  function rewriteText(text: string, ofStep: [string, string][]): string {
    let [done, from] = ['', 0];
    for (const { 0: match, 1: digits = '', index } of text.matchAll(OFFSET)) {
      const before = text.slice(from, index);
      const [module, buildId] = ofStep.find(([name]) => endsInWord(before, name)) ?? [];
      if (module === undefined || buildId === undefined) continue;
      const offset = Number.parseInt(digits, 16);
      const frames = find(buildId, offset, module).map((frame) => ({ ...frame, module, offset }));
      const outermost = frames.at(-1);
      if (!outermost) continue;
      const frame = frames.find(isOwn) ?? outermost;
      const named = offsetLabel({ name: outermost.name, module });
      done += before.slice(0, -(before.endsWith(named) ? named : module).length);
      done += frame.source ?? offsetLabel(frame);
      from = index + match.length;
    }
    return done + text.slice(from);
  }

  function rewriteFrame(frame: Frame): Frame[] {
    const { buildId, offset, ...rest } = frame;
    const found = buildId && offset !== undefined ? find(buildId, offset, frame.module ?? '') : [];
    return found.length > 0 ? found.map((each) => ({ ...(each.source ? rest : frame), ...each })) : [frame];
  }

  /** An outline's texts are JSON, so its tables are rewritten one by one. */
  function rewriteOutlines({ fold, ...event }: EventOf<'outlines'>): RunEvent[] {
    const step = run.steps.get(event.step);
    const details = unpackRanks(fold.ranks).flatMap((rank) => step?.outlines.detail(rank) ?? []);
    const outlined = details.flatMap((detail) => {
      const one = rewrite({ ...event, type: 'samples', summaries: [], details: [detail], stacks: [] });
      return one.type === 'samples'
        ? one.details.flatMap((each) => outlineOf(each, step?.size ?? 0) ?? [])
        : [];
    });
    return foldsOf(outlined).map((each) => ({ ...event, fold: each }));
  }

  function rewrite(event: RunEvent): RunEvent {
    const ofStep = builds.get(stepOf(event) ?? '') ?? [];
    const rewritten =
      ofStep.length === 0
        ? event
        : withTexts(event, (text, key) => {
            const longest = Math.max(
              text.length,
              LONG_TEXTS.has(key) ? limits.textLength : limits.nameLength,
            );
            return text.includes('+0x') ? truncate(rewriteText(text, ofStep), longest) : text;
          });
    if (rewritten.type !== 'samples') return rewritten;
    const stacks = rewritten.stacks.map((stack) => ({
      ...stack,
      threads: stack.threads.map(({ tid, frames }) => ({
        tid,
        frames: frames.flatMap(rewriteFrame).slice(0, limits.stackFrames),
      })),
    }));
    return { ...rewritten, stacks };
  }

  return readLog(run, 0).flatMap((event) =>
    event.type === 'outlines' ? rewriteOutlines(event) : rewrite(event),
  );
}

const endsInWord = (text: string, word: string): boolean =>
  text.endsWith(word) && /^$|[\s(]/.test(text.slice(-word.length - 1, -word.length));

function stepOf(event: RunEvent): string | undefined {
  if (event.type === 'finding') return event.finding.step;
  if (event.type === 'attachment') return /^survey (\d+)$/.exec(event.attachment.id)?.[1];
  if (event.type === 'advisory') return event.advisory.step;
  return 'step' in event && typeof event.step === 'string' ? event.step : undefined;
}

/** Each file's name with its build id. Words give only the name, so one that two builds share is left out. */
function buildsOf({ details, outlines, stacks }: StepState): [string, string][] {
  const named = [
    ...outlines
      .ranksWhere(({ builds }) => !!builds?.length)
      .flatMap((rank) => outlines.outline(rank)?.shared.builds ?? []),
    ...[...details.values()].flatMap(({ detail }) => detail.builds ?? []),
    ...[...stacks.values()].flatMap(({ threads }) => threads.flatMap(({ frames }) => frames)),
  ];
  const ids = new Map<string, Set<string>>();
  for (const { module, buildId } of named)
    if (module && buildId) remember(ids, module, () => new Set()).add(buildId);
  return [...ids].flatMap(([module, [only, other]]): [string, string][] =>
    only && !other ? [[module, only]] : [],
  );
}

function withTexts(event: RunEvent, change: (text: string, key: string) => string): RunEvent {
  const text = JSON.stringify(encodeEvent(event), (key, value: unknown) =>
    typeof value === 'string' ? change(value, key) : value,
  );
  return decodeEvent(JSON.parse(text), 'a resolved event') ?? event;
}

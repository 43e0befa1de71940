/** A second coordinator's view of a run, which gets every rank's tables as an outline, and by way of JSON. For tests only. */
import { remember } from '../collections/memo.ts';
import { diagnose, type Diagnosis } from '../diagnosis/diagnose.ts';
import { postMortem, wantedForPostMortem } from '../diagnosis/post-mortem.ts';
import type { Wanted } from '../diagnosis/wants.ts';
import { decodeEvent, encodeEvent } from '../log/encoding.ts';
import type { RunEvent } from '../model/events.ts';
import type { Conclusion } from '../model/finding.ts';
import { TableFolder, type TableNews } from '../outlines/table-folder.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, type RunState, type StepState } from '../state/run-state.ts';

/** As many as a coordinator waits for. */
const ROUNDS_OF_PULLS = 3;

export class FoldedCopy {
  readonly original: RunState;
  readonly #run: RunState;
  readonly #folders = new Map<string, TableFolder>();
  /** Each with the round in which it came. Most tests never look at the copy. */
  readonly #unread: [RunEvent, number][] = [];

  constructor(original: RunState) {
    this.original = original;
    this.#run = createRunState(original.meta, original.owner);
  }

  apply(event: RunEvent): void {
    this.#unread.push([event, this.original.round]);
  }

  /** With nothing pulled but what `diagnose` has. */
  step(id: string): StepState {
    const run = this.#run;
    for (const [event, round] of this.#unread.splice(0)) {
      run.round = round;
      applyEvent(run, event.type === 'samples' ? { ...event, details: [] } : event);
      if (event.type === 'samples')
        this.#take(event.step, event.host, this.#folderOf(event.step, event.host).take(event.details));
    }
    run.round = this.original.round;
    for (const host of run.hosts) host.answered = this.original.hosts[host.index]?.answered ?? 0;
    const step = run.steps.get(id);
    if (!step) throw new RangeError(`there is no step ${id}`);
    return step;
  }

  diagnose(id: string): Diagnosis {
    const step = this.step(id);
    this.#pull(step, () => diagnose(step).wanted);
    return diagnose(step);
  }

  postMortem(id: string): Conclusion[] {
    const step = this.step(id);
    this.#pull(step, () => wantedForPostMortem(step));
    return postMortem(step);
  }

  #pull(step: StepState, findWanted: () => Wanted | undefined): void {
    const all: Wanted[] = [];
    for (let round = 0, seq = -1; round < ROUNDS_OF_PULLS && seq !== this.#run.seq; round++) {
      seq = this.#run.seq;
      const wanted = findWanted();
      if (!wanted) return;
      all.push(wanted);
      for (const { name, index } of this.#run.hosts) {
        const news = this.#folderOf(step.id, name).pull(wanted.ranks, {
          ports: all.flatMap(({ ports }) => ports.find(([host]) => host === index)?.[1] ?? []),
          addresses: all.flatMap(({ addresses }) => addresses),
          dialled: all.flatMap(({ dialled }) => dialled),
          ofAll: all.flatMap(({ ofAll }) => ofAll),
        });
        this.#take(step.id, name, news);
      }
    }
  }

  #folderOf(step: string, host: string): TableFolder {
    const size = this.#run.steps.get(step)?.size ?? 0;
    return remember(this.#folders, `${step} ${host}`, () => new TableFolder(size, 0));
  }

  #take(step: string, host: string, { details, folds }: TableNews): void {
    if (details.length > 0)
      applyEvent(this.#run, { type: 'samples', step, host, summaries: [], details, stacks: [] });
    for (const fold of folds) {
      const text = JSON.stringify(encodeEvent({ type: 'outlines', step, host, fold }));
      const event = decodeEvent(JSON.parse(text), 'a fold');
      if (event) applyEvent(this.#run, event);
    }
  }
}

export function requireSame(whole: unknown, folded: unknown): void {
  const [expected, actual] = [JSON.stringify(whole), JSON.stringify(folded)];
  if (expected !== actual) throw new Error(`Whole tables give\n${expected}\nand outlines give\n${actual}`);
}

/** Computes each followed view once for all who follow it, and holds all of them together to a share of the hub's time. */
import { remember, sumOf } from '@rankwatch/core';

const TIME_SHARE = 1 / 6;
/**
 * A view rests for so many times as long as it took. The least keeps one view to a tenth of the hub's time. The most keeps
 * one owner's many views from slowing everybody's: past it, their own quota holds them back.
 */
const REST_PER_WORK = { least: 9, most: 60 };
const BALANCE_EVERY_MS = 1000;

/** A view that its viewer has just been found to have the rights for. */
export interface Source<View> {
  /** The run or the hub that it shows. */
  of: object;
  /** Whatever of the viewer the view depends on. Viewers who differ in it share nothing. */
  scope?: unknown;
  /** While this stays the same, so does the view. Without one, it is computed whenever it is due. */
  version?: unknown;
  compute(): View | Promise<View>;
}

export interface Computed<View> {
  view: View;
  /** Its JSON, in the parts that are sent apart. */
  parts: ReadonlyMap<string, string>;
}

export interface Sharing<View> {
  everyMs: number;
  partsOf(view: View): Computed<View>['parts'];
}

interface Entry<View> {
  viewers: number;
  everyMs: number;
  computed?: Computed<View>;
  pending?: Promise<Computed<View>> | undefined;
  version?: unknown;
  /** What its last look counts for, which is 0 if nothing had changed. */
  workMs: number;
  lastComputedInMs: number;
  dueAt: number;
}

/** One viewer's hold on a view, which is forgotten when the last one lets go. */
export interface Hold<View> {
  look(source: Source<View>): Promise<Computed<View>>;
  /** Until there can be a newer one. */
  readonly dueInMs: number;
  release(): void;
}

export class SharedViews {
  readonly #bySubject = new Map<object, Map<string, Entry<unknown>>>();
  #restPerWork = REST_PER_WORK.least;
  #balancedAt = 0;

  /** `key` must tell apart all views of `subject`. */
  hold<View>(subject: object, key: string, sharing: Sharing<View>): Hold<View> {
    const entries = remember(this.#bySubject, subject, () => new Map<string, Entry<unknown>>());
    const create = (): Entry<View> => ({
      viewers: 0,
      everyMs: sharing.everyMs,
      workMs: 0,
      lastComputedInMs: 0,
      dueAt: 0,
    });
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- A key names its procedure, which has one type of view.
    const entry = remember(entries, key, create) as Entry<View>;
    entry.viewers++;
    return {
      look: async (source) =>
        entry.computed && performance.now() < entry.dueAt
          ? entry.computed
          : await (entry.pending ??= this.#renew(entry, source, sharing).finally(
              () => (entry.pending = undefined),
            )),
      get dueInMs() {
        return Math.max(0, entry.dueAt - performance.now());
      },
      release: () => {
        if (--entry.viewers === 0) entries.delete(key);
        if (entries.size === 0) this.#bySubject.delete(subject);
      },
    };
  }

  async #renew<View>(
    entry: Entry<View>,
    source: Source<View>,
    sharing: Sharing<View>,
  ): Promise<Computed<View>> {
    const startedAt = performance.now();
    entry.workMs = 0;
    if (!entry.computed || source.version === undefined || source.version !== entry.version) {
      const view = await source.compute();
      [entry.computed, entry.version] = [{ view, parts: sharing.partsOf(view) }, source.version];
      // The lesser of two, so that one wait for the store or the collector does not hold the next view back.
      const tookMs = performance.now() - startedAt;
      [entry.workMs, entry.lastComputedInMs] = [Math.min(tookMs, entry.lastComputedInMs), tookMs];
    }
    if (startedAt - this.#balancedAt > BALANCE_EVERY_MS) this.#balance();
    entry.dueAt = performance.now() + Math.max(entry.everyMs, this.#restPerWork * entry.workMs);
    return entry.computed;
  }

  /** The costly views rest longer until all fit the share. A cheap one keeps its pace. */
  #balance(): void {
    const entries = [...this.#bySubject.values()].flatMap((each) => [...each.values()]);
    const shareAt = (rest: number): number =>
      sumOf(entries, ({ workMs, everyMs }) => workMs / (workMs + Math.max(everyMs, rest * workMs)));
    let rest = REST_PER_WORK.least;
    while (rest < REST_PER_WORK.most && shareAt(rest) > TIME_SHARE) rest *= 1.25;
    [this.#restPerWork, this.#balancedAt] = [Math.min(rest, REST_PER_WORK.most), performance.now()];
  }
}

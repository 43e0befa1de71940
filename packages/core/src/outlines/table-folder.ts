/** A host's side of outlines: it holds its ranks' whole tables, and says in which form each should travel. */
import type { RankDetail } from '../model/detail.ts';
import { limits } from '../model/limits.ts';
import type { Fold, Sought } from '../model/outline.ts';
import { foldsOf, outlineOf, type Outlined } from './fold.ts';
import { NOTHING_SOUGHT, withOmissions } from './omissions.ts';

/** What has changed since it was last told. */
export interface TableNews {
  details: RankDetail[];
  folds: Fold[];
}

/** Of one step. */
export class TableFolder {
  readonly #size: number;
  readonly #isSmall: boolean;
  /** With no outline, they were told whole. */
  readonly #held = new Map<number, { detail: RankDetail; outlined: Outlined | undefined }>();
  #sought = NOTHING_SOUGHT;

  constructor(size: number, wholeSteps: number = limits.outlines.wholeSteps) {
    this.#isSmall = size <= wholeSteps;
    this.#size = size;
  }

  /** Of the other ranks, it tells those again that were outlined and are now wanted whole. */
  take(details: readonly RankDetail[], isWantedWhole?: (rank: number) => boolean): TableNews {
    const [whole, outlines]: [RankDetail[], Outlined[]] = [[], []];
    const due = new Map<number, RankDetail>();
    for (const [rank, { detail, outlined }] of isWantedWhole ? this.#held : [])
      if (outlined && isWantedWhole?.(rank)) due.set(rank, detail);
    for (const detail of details) due.set(detail.rank, detail);
    for (const detail of due.values()) {
      const held = this.#held.get(detail.rank);
      // Tables that have travelled whole go on doing so until the rank moves.
      const wasWhole = held !== undefined && !held.outlined && held.detail.ops === detail.ops;
      const isWhole = wasWhole || this.#isSmall || isWantedWhole?.(detail.rank);
      const outlined = isWhole ? undefined : outlineOf(withOmissions(detail, this.#sought), this.#size);
      this.#held.set(detail.rank, { detail, outlined });
      if (outlined && !isSame(outlined, held?.outlined)) outlines.push(outlined);
      if (!outlined && !(wasWhole && JSON.stringify(held.detail) === JSON.stringify(detail)))
        whole.push(detail);
    }
    return { details: whole, folds: foldsOf(outlines) };
  }

  /** It reads no rank again, so it also serves for those that are gone. */
  pull(ranks: readonly number[], sought: Sought): TableNews {
    const wanted = new Set(ranks);
    const isSoughtAnew = JSON.stringify(sought) !== JSON.stringify(this.#sought);
    this.#sought = sought;
    const again = isSoughtAnew
      ? [...this.#held.values()].flatMap(({ detail, outlined }) => (outlined ? detail : []))
      : [];
    return this.take(again, (rank) => wanted.has(rank));
  }
}

const ownOf = (outlined: Outlined): string => JSON.stringify({ ...outlined, outline: null });

const isSame = (a: Outlined, b: Outlined | undefined): boolean =>
  a.outline === b?.outline && ownOf(a) === ownOf(b);

import type { Helper, InspectedProcess, Inspector } from '@rankwatch/native';

/** A rank that was running before this agent, or that a full backlog turned away. */
export interface FoundRank {
  pid: number;
  uid: number;
  segment: number;
  inspected: InspectedProcess;
}

interface Ids {
  uid: number;
  gid: number;
}

/** One inspector for each user who has ranks here, for as long as they have. */
export class Inspectors {
  readonly #helper: Helper;
  readonly #byIds = new Map<string, Inspector>();
  readonly #rankCounts = new WeakMap<Inspector, number>();

  constructor(helper: Helper) {
    this.#helper = helper;
  }

  /** Nothing for root's ranks, which the helper refuses. */
  inspect(connection: number, ids: Ids): InspectedProcess | undefined {
    const inspector = this.#find(ids) ?? (ids.uid === 0 ? undefined : this.#helper.startForPeer(connection));
    if (!inspector) return undefined;
    const inspected = inspector.addPeer(connection);
    const counted = inspected && this.#counted(inspector, inspected);
    this.#count(inspector, 0);
    return counted;
  }

  /** Yields the ranks that no inspector knows, one user's at a time. */
  *findUnknown(): Generator<FoundRank[]> {
    for (const started of this.#helper.startForAll()) {
      const inspector = this.#find(started) ?? started;
      if (inspector !== started) started.close();
      const found: FoundRank[] = [];
      for (let next; (next = inspector.addNext());)
        found.push({ ...next, uid: inspector.uid, inspected: this.#counted(inspector, next.inspected) });
      this.#count(inspector, 0);
      yield found;
    }
  }

  #find(ids: Ids): Inspector | undefined {
    const inspector = this.#byIds.get(keyOf(ids));
    return inspector?.isClosed ? undefined : inspector;
  }

  #counted(inspector: Inspector, inspected: InspectedProcess): InspectedProcess {
    this.#count(inspector, 1);
    return {
      ...inspected,
      forget: () => {
        inspected.forget();
        this.#count(inspector, -1);
      },
    };
  }

  #count(inspector: Inspector, change: number): void {
    const count = (this.#rankCounts.get(inspector) ?? 0) + change;
    this.#rankCounts.set(inspector, count);
    if (count === 0) inspector.close();
    if (!inspector.isClosed) this.#byIds.set(keyOf(inspector), inspector);
    else if (this.#byIds.get(keyOf(inspector)) === inspector) this.#byIds.delete(keyOf(inspector));
  }
}

const keyOf = ({ uid, gid }: Ids): string => `${uid} ${gid}`;

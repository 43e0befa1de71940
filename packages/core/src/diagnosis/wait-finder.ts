/**
 * Finds the waits of like ranks once. Ranks with one outline, whose peers have the same outlines in turn, wait for the same
 * things, each counted from itself. So the first of them is analysed, and is the model of the rest.
 */
import { blankList } from '../collections/lists.ts';
import { remember } from '../collections/memo.ts';
import type { RankDetail } from '../model/detail.ts';
import { ANY, type Operation } from '../model/operation.ts';
import type { Outline } from '../model/outline.ts';
import { renameOperation, renameThread, shiftRank } from '../outlines/relative.ts';
import type { Observation } from './observation.ts';
import { isCollective } from './phrases.ts';
import type { SeenPlace } from './places.ts';
import {
  awaitedBy,
  WaitAnalysis,
  type RankWaits,
  type Target,
  type ThreadWaits,
  type Wait,
} from './waits.ts';

/** All that its waits depend on, besides its own outline. */
interface Model extends RankWaits {
  isOverdue: boolean;
  place: SeenPlace | undefined;
  peers: Int32Array;
}

/** The ranks whose threads and requests are alike. */
interface Kind {
  /** The peers of its waits, counted from the rank, and the communicator that each is awaited on. */
  offsets: number[];
  comms: (string | null)[];
  isOnFirstComm: boolean;
  /** By a hash of their peers' likenesses. */
  models: Map<number, Model[]>;
}

/** Likenesses. Any other is that of an outline. */
const [UNASKED, NO_TABLES, WHOLE_TABLES] = [0, 1, 2];

const NO_MODELS: readonly Model[] = [];

export class WaitFinder {
  readonly #observation: Observation;
  readonly #analysis: WaitAnalysis;
  readonly #size: number;
  readonly #waits: (RankWaits | undefined)[];
  /** Null for an outline whose waits depend on more than its peers' tables. */
  readonly #kinds = new Map<Outline, Kind | null>();
  readonly #kindsWithoutPeers = new Map<string, Kind>();
  #lastWithoutPeers: { tables: Outline['tables']; kind: Kind } | undefined;
  readonly #outlineNumbers = new Map<Outline, number>();
  /** Of each rank as a peer on the first communicator that was asked about, which in most programs is the only one. */
  #likenesses: { comm: string | null; ofRank: Int32Array } | undefined;
  #peers = new Int32Array(0);

  constructor(observation: Observation) {
    this.#observation = observation;
    this.#analysis = new WaitAnalysis(observation);
    this.#size = observation.step.ranks.size;
    this.#waits = blankList(this.#size);
  }

  /** One entry for each thread of the rank that is inside MPI. */
  of(rank: number): ThreadWaits[] {
    const model = this.modelOf(rank);
    if (model.rank === rank) return model.threads;
    return model.threads.map(({ until, waits }) => ({ until, waits: this.shift(waits, rank) }));
  }

  /** The waits of this rank, or of another that it is like. */
  modelOf(rank: number): RankWaits {
    return (this.#waits[rank] ??= this.#findModel(rank) ?? this.#analysis.of(rank));
  }

  /** Some waits of one thread of the rank's model, as the rank's own. */
  shift(waits: Wait[], rank: number): Wait[] {
    const [first] = waits;
    if (!first || first.rank === rank) return waits;
    const model = first.thread;
    if (model.state === 'blocked' && waits.every(({ operation }) => isCollective(operation)))
      return waits.map((like) => ({
        rank,
        thread: model,
        operation: like.operation,
        on: like.on,
        isCertain: like.isCertain,
        like,
      }));
    const peer = (other: number): number => shiftRank(other, rank - first.rank, this.#size);
    const thread = renameThread(model, { peer, tid: (tid) => tid });
    return waits.map((like) => {
      const operation =
        thread.operations[model.operations.indexOf(like.operation)] ?? renameOperation(like.operation, peer);
      return { rank, thread, operation, on: shiftTarget(like, peer), isCertain: like.isCertain, like };
    });
  }

  #findModel(rank: number): RankWaits | undefined {
    const observation = this.#observation;
    const outline = observation.outline(rank);
    const kind = outline && this.#kindOf(outline);
    if (!kind || (observation.step.stacks.size > 0 && observation.step.stacks.has(rank))) return undefined;
    const { offsets, comms, models } = kind;
    if (this.#peers.length < offsets.length) this.#peers = new Int32Array(offsets.length);
    const peers = this.#peers;
    const known = kind.isOnFirstComm ? this.#likenesses?.ofRank : undefined;
    let hash = 0;
    for (let index = 0; index < offsets.length; index++) {
      const onward = rank + (offsets[index] ?? 0);
      const peer = onward < this.#size ? onward : onward - this.#size;
      const likeness = known?.[peer] || this.#likenessOf(peer, comms[index] ?? null);
      if (likeness === WHOLE_TABLES) return undefined;
      peers[index] = likeness;
      hash = (Math.imul(hash, 1_000_003) + likeness) & 0x3f_ff_ff_ff;
    }
    const isOverdue = observation.isOverdue(rank);
    const place = observation.places.of(rank);
    for (const model of models.get(hash) ?? NO_MODELS)
      if (model.isOverdue === isOverdue && model.place === place && startsWith(peers, model.peers))
        return model.isOwn ? undefined : model;
    const model = { ...this.#analysis.of(rank), isOverdue, place, peers: peers.slice(0, offsets.length) };
    remember(models, hash, () => []).push(model);
    return model;
  }

  #kindOf(outline: Outline): Kind | null {
    const { threads, requests } = outline.tables;
    const last = this.#lastWithoutPeers;
    if (last?.tables.threads === threads && last.tables.requests === requests) return last.kind;
    const known = this.#kinds.get(outline);
    if (known !== undefined) return known;
    const key = `${threads.id} ${requests.id}`;
    const kind = this.#kindsWithoutPeers.get(key) ?? this.#makeKind(operationsOf(outline.shared));
    if (kind?.offsets.length !== 0) this.#kinds.set(outline, kind);
    else
      this.#lastWithoutPeers = {
        tables: outline.tables,
        kind: remember(this.#kindsWithoutPeers, key, () => kind),
      };
    return kind;
  }

  #makeKind(operations: Operation[]): Kind | null {
    if (operations.some((each) => dependsOnMore(each, this.#size))) return null;
    const ends = new Map<string, { peer: number; comm: string | null }>();
    for (const { peer, comm, kind } of operations)
      if (peer !== null && !isCollective({ kind })) ends.set(`${peer} ${comm}`, { peer, comm });
    const comms = [...ends.values()].map(({ comm }) => comm);
    return {
      offsets: [...ends.values()].map(({ peer }) => peer),
      comms,
      isOnFirstComm: comms.every((comm) => this.#isFirst(comm)),
      models: new Map(),
    };
  }

  #isFirst(comm: string | null): boolean {
    return comm === (this.#likenesses ??= { comm, ofRank: new Int32Array(this.#size) }).comm;
  }

  /** Equal for peers that look the same to whoever waits for them on that communicator. */
  #likenessOf(rank: number, comm: string | null): number {
    const known = this.#likenesses?.comm === comm ? this.#likenesses.ofRank : undefined;
    const asked = known?.[rank] ?? UNASKED;
    if (asked !== UNASKED) return asked;
    const observation = this.#observation;
    const [outline, numbers] = [observation.outline(rank), this.#outlineNumbers];
    const likeness = outline
      ? 2 * remember(numbers, outline, () => numbers.size + 2) + Number(!observation.entry(rank, comm))
      : observation.traits(rank)
        ? WHOLE_TABLES
        : NO_TABLES;
    if (known) known[rank] = likeness;
    return likeness;
  }
}

function startsWith(values: Int32Array, start: Int32Array): boolean {
  for (let index = 0; index < start.length; index++) if (values[index] !== start[index]) return false;
  return true;
}

function operationsOf(detail: RankDetail): Operation[] {
  return detail.threads
    .filter(({ state }) => state !== 'outside')
    .flatMap((thread) => awaitedBy(detail, thread).map(({ operation }) => operation));
}

/** On who else sends to the rank, on who holds a lock, or on its place in a scan. */
const dependsOnMore = ({ kind, peer, needs }: Operation, size: number): boolean =>
  peer === ANY || (peer ?? 0) >= size || kind === 'one-sided' || kind === 'exposure' || needs === 'lower';

/** The partners of a collective are the same for all. */
function shiftTarget({ on, operation }: Wait, shift: (peer: number) => number): Target {
  if (on.type === 'rank') return { type: 'rank', rank: shift(on.rank) };
  return on.type === 'library' && !isCollective(operation) ? { ...on, partners: on.partners.map(shift) } : on;
}

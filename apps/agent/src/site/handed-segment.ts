import type { InspectedProcess, SegmentReader, SegmentSummary, SegmentTables } from '@rankwatch/native';
import { listProcFolder, readProcFile } from '../host/proc.ts';
import { ownPidNamespace, type ProcessId } from '../host/processes.ts';
import { Segment } from '../segments/segment.ts';
import { createAddressSpace, type AddressSpace } from '../sites/address-space.ts';

const PID_NAMESPACE = ownPidNamespace();

/** A process whose segment a site agent holds. All but the segment's contents is the kernel's word. */
export interface HandedRank {
  readonly name: string;
  readonly process: ProcessId;
  readonly uid: number;
  readonly jobId: string | null;
  readonly segment: number;
  readonly inspected: InspectedProcess | undefined;
  /** It has been in a run that ended before it did. */
  hasOutlivedRun: boolean;
  close(): void;
}

/** Reads a handed segment as if its process were in this PID namespace. The pid that it states is never used. */
export class HandedSegment extends Segment {
  /** Read as the rank arrives, since it may crash before its first sample. */
  override readonly addressSpace: AddressSpace;
  readonly #rank: HandedRank;
  readonly #onRemoved: () => void;
  /** From a container's thread ids to this host's. */
  readonly #tids = new Map<number, number>();

  constructor(rank: HandedRank, reader: SegmentReader, onRemoved: () => void) {
    super(rank.name, reader);
    this.addressSpace = createAddressSpace(rank.process.pid);
    this.#rank = rank;
    this.#onRemoved = onRemoved;
  }

  override summary(): SegmentSummary | undefined {
    return this.#translate(super.summary());
  }

  override tables(): SegmentTables | undefined {
    const tables = this.#translate(super.tables());
    // A site keeps none of a job's output, and an exception's message is as private.
    if (tables?.exception) tables.exception.message = '';
    if (!tables || this.#tids.size === 0) return tables;
    const outer = (tid: number): number => this.#tids.get(tid) ?? tid;
    for (const request of tables.requests) {
      request.postedBy = outer(request.postedBy);
      request.awaitedBy &&= outer(request.awaitedBy);
      if (request.mark) request.mark.tid = outer(request.mark.tid);
    }
    for (const channel of tables.channels) channel.tid &&= outer(channel.tid);
    return tables;
  }

  override remove(): void {
    super.remove();
    this.#onRemoved();
  }

  protected descriptor(): number {
    return this.#rank.segment;
  }

  #translate<Read extends SegmentSummary>(read: Read | undefined): Read | undefined {
    if (read && read.pidNamespace !== PID_NAMESPACE) {
      const tids = [...read.threads.map(({ tid }) => tid), ...read.libraryThreads];
      if (tids.some((tid) => !this.#tids.has(tid))) this.#readTids(tids);
      for (const thread of read.threads) thread.tid = this.#tids.get(thread.tid) ?? thread.tid;
      read.libraryThreads = read.libraryThreads.map((tid) => this.#tids.get(tid) ?? tid);
    }
    return read && Object.assign(read, this.#rank.process, { pidNamespace: PID_NAMESPACE });
  }

  /** A thread that has gone keeps the id that it had, so that it is not looked for again. */
  #readTids(wanted: number[]): void {
    const { pid } = this.#rank.process;
    const known = wanted.map((tid) => [tid, this.#tids.get(tid) ?? tid] as const);
    this.#tids.clear();
    for (const [inner, outer] of known) this.#tids.set(inner, outer);
    for (const tid of listProcFolder(`${pid}/task`) ?? []) {
      const inner = /^NSpid:.*\s(\d+)$/m.exec(readProcFile(`${pid}/task/${tid}/status`) ?? '')?.[1];
      if (inner !== undefined) this.#tids.set(Number(inner), tid);
    }
  }
}

import path from 'node:path';
import { isInInterpreter, limits, truncate, type Operation, type RankDetail } from '@rankwatch/core';
import type { SegmentSummary, SegmentThread } from '@rankwatch/native';
import type { AddressSpace, ModuleAddress } from './address-space.ts';
import { readPythonLine } from './python-line.ts';
import type { SourceLines } from './source-lines.ts';

const isInMpi4py = ({ file }: ModuleAddress): boolean => file.includes('/mpi4py/');

/** Turns one rank's return addresses into places in its source. */
export class RankSites {
  /** Set when a label was only provisional. The caller clears it. */
  sawPending = false;
  readonly #lines: SourceLines;
  readonly #locate: AddressSpace;
  readonly #located = new Map<string, ModuleAddress | undefined>();
  readonly #buildIds = new Map<string, string>();

  constructor(locate: AddressSpace, lines: SourceLines) {
    this.#lines = lines;
    this.#locate = locate;
  }

  label(address: string | null): string | null {
    const site = this.#siteOf(address);
    if (!site || isInMpi4py(site) || isInInterpreter({ module: path.basename(site.file) })) return null;
    const { text, isPending, buildId } = this.#lines.label(site);
    if (buildId !== undefined) this.#buildIds.set(site.file, buildId);
    this.sawPending ||= isPending;
    return text;
  }

  /** The files of the sites that have had no line so far. */
  get builds(): NonNullable<RankDetail['builds']> {
    return [...this.#buildIds].map(([file, buildId]) => ({
      module: truncate(path.basename(file), limits.nameLength),
      buildId,
    }));
  }

  labelled(operation: Operation): Operation {
    return { ...operation, site: this.label(operation.site) };
  }

  /** Under Python only the call in progress has a line, read from the interpreter while the thread stands still. */
  currentOperations(segment: SegmentSummary, thread: SegmentThread): Operation[] {
    return thread.operations.map((operation) => {
      const site = this.#siteOf(operation.site);
      const isInPython = site && isInMpi4py(site) && thread.state === 'blocked';
      return isInPython && thread.pythonThread !== null
        ? {
            ...operation,
            site: readPythonLine(segment.pid, segment.pythonVersion, BigInt(`0x${thread.pythonThread}`)),
          }
        : this.labelled(operation);
    });
  }

  #siteOf(address: string | null): ModuleAddress | undefined {
    if (address === null) return undefined;
    if (!this.#located.has(address)) this.#located.set(address, this.#locate(BigInt(`0x${address}`)));
    return this.#located.get(address);
  }
}

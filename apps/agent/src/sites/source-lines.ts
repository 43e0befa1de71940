import path from 'node:path';
import { offsetLabel, truncate } from '@rankwatch/core';
import { keyOf, offsetOf, type ModuleAddress } from './address-space.ts';
import { buildIdOf, findLines, findSymbols, lookUpInProcess } from './symbolize.ts';

const MAX_LABEL = 120;
/** Of the function's name, which must leave room for the file and the offset. */
const MAX_NAME = 64;

export interface SiteLabel {
  /** `halo.c:17`; or, while that is pending or unknowable, the file and the offset in it. */
  text: string;
  isPending: boolean;
  /** Of the file, where it has no line for the site. */
  buildId?: string | undefined;
}

/** Names call sites in the background, once for all ranks that run the same file. */
export interface SourceLines {
  label(site: ModuleAddress): SiteLabel;
  /** Resolves once nothing is pending. */
  settled(): Promise<void>;
  close(): void;
}

export function createSourceLines(): SourceLines {
  const labels = new Map<string, SiteLabel>();
  let queue: ModuleAddress[] = [];
  const abort = new AbortController();
  let worker: Promise<void> | undefined;

  async function work(): Promise<void> {
    // Lets the rest of this sample's sites join the batch.
    await Promise.resolve();
    for (let first = queue[0]; first; first = queue[0]) {
      const { file, inode } = first;
      const isInFile = (site: ModuleAddress): boolean => site.file === file && site.inode === inode;
      const batch = queue.filter(isInFile);
      queue = queue.filter((site) => !isInFile(site));
      for (const [site, label] of await labelAll(first, batch, abort.signal)) labels.set(keyOf(site), label);
    }
    worker = undefined;
  }

  return {
    label(site) {
      const known = labels.get(keyOf(site));
      if (known) return known;
      const pending = { text: withoutLine(site, null), isPending: true };
      labels.set(keyOf(site), pending);
      queue.push(site);
      worker ??= work();
      return pending;
    },
    settled: () => worker ?? Promise.resolve(),
    close: () => abort.abort(),
  };
}

/** A long file name is cut, and never the line number. */
const shortSource = (source: string): string =>
  source.replace(/^.*(?=:\d+$)/s, (file) => truncate(file, MAX_LABEL - (source.length - file.length)));

function withoutLine(site: ModuleAddress, name: string | null): string {
  const module = truncate(path.basename(site.file), MAX_LABEL);
  return offsetLabel({ name: name && truncate(name, MAX_NAME), module, offset: Number(offsetOf(site)) });
}

/** All sites are in the file of the first. */
async function labelAll(
  first: ModuleAddress,
  sites: ModuleAddress[],
  signal: AbortSignal,
): Promise<Map<ModuleAddress, SiteLabel>> {
  const lookUp = lookUpInProcess(first, signal);
  const [buildId, lines] = await Promise.all([buildIdOf(first), findLines(lookUp, sites.map(offsetOf))]);
  const labels = new Map<ModuleAddress, SiteLabel>();
  sites.forEach((site, index) => {
    const source = lines[index]?.[0]?.source;
    if (source) labels.set(site, { text: shortSource(source), isPending: false });
  });
  const rest = sites.filter((site) => !labels.has(site));
  const names = await findSymbols(lookUp, rest.map(offsetOf));
  rest.forEach((site, index) =>
    labels.set(site, { text: withoutLine(site, names[index] ?? null), isPending: false, buildId }),
  );
  return labels;
}

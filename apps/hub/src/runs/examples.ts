import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { drillNames, exampleId, type DrillName, type RunState } from '@rankwatch/core';
import { RECORDING_EXTENSION } from '../store/data-folder.ts';
import { unpackRecording } from '../store/recording-file.ts';

/** The recordings of the drills that come with rankwatch. They are in no store, and everybody may see them. */
export interface Examples {
  names(): DrillName[];
  find(id: string): RunState | undefined;
}

export function createExamples(folder: string | undefined): Examples {
  const opened = new Map<string, RunState>();
  const fileOf = (name: DrillName): string => path.join(folder ?? '', name + RECORDING_EXTENSION);
  const names = (): DrillName[] =>
    folder === undefined ? [] : drillNames.filter((name) => existsSync(fileOf(name)));
  return {
    names,
    find(id) {
      const name = drillNames.find((each) => exampleId(each) === id);
      if (name && !opened.has(id) && names().includes(name)) {
        const run = unpackRecording(readFileSync(fileOf(name)));
        opened.set(id, Object.assign(run, { meta: { ...run.meta, id } }));
      }
      return opened.get(id);
    },
  };
}

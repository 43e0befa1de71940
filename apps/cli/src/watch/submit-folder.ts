import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { isOpen } from '@rankwatch/core';
import { RECORDING_EXTENSION } from '@rankwatch/hub/data-folder';
import type { Allocation } from '../nodes/allocation.ts';
import { writeAtomically } from '../output/files.ts';
import { say } from '../output/say.ts';
import { attempt, type RunSource } from '../own-run/results.ts';

/**
 * A node's own disk is out of reach once the allocation ends, and it ends without warning. Returns a function that
 * writes the run's recording to the submit folder as it stands, or removes it once the run has finished cleanly.
 */
export function keepInSubmitFolder({ jobId, submitFolder }: Allocation): (source: RunSource) => void {
  let written: string | undefined;
  return (source) =>
    attempt('the recording to the submit folder', () => {
      const { state } = source;
      if (!state) return;
      const step = new RegExp(`^slurm ${jobId}\\.(\\d+)$`).exec(state.worldKey ?? '')?.[1] ?? 'batch';
      const [usual = '', distinct] = ['', `-${state.meta.id}`].map((ending) =>
        path.join(submitFolder, `rankwatch-${jobId}.${step}${ending}${RECORDING_EXTENSION}`),
      );
      const isClean = state.end?.outcome === 'finished' && !state.findings.some(isOpen);
      const file = isClean ? undefined : written === usual || !existsSync(usual) ? usual : distinct;
      if (file) writeAtomically(file, source.recording() ?? '', 0o600);
      if (written && written !== file) rmSync(written, { force: true });
      written = file;
      if (file && state.end) say(`saved ${file}`);
    });
}

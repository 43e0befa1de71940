import type { RunListing } from '@rankwatch/core';
import type { HubApi } from '../hub/hub-client.ts';
import { jobIdOf } from '../run/run-wording.ts';

/** Some browsers read the file only once the reader has chosen where to put it. */
const KEEP_FILE_MS = 60_000;

export interface RunFile {
  name: string;
  about: string;
  /** After the stem of its name. */
  ending: string;
  fetch: (api: HubApi, id: string) => Promise<BlobPart>;
}

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const runFiles = {
  recording: {
    name: 'Recording',
    about: 'The whole run, for rankwatch open',
    ending: '.rankwatch',
    fetch: async (api, id) =>
      Uint8Array.from(atob((await api.runs.recording.query({ id })).base64), (character) =>
        character.charCodeAt(0),
      ),
  },
  markdown: {
    name: 'Markdown',
    about: 'A report for a bug tracker',
    ending: '.md',
    fetch: (api, id) => api.runs.markdown.query({ id }),
  },
  report: {
    name: 'Report',
    about: 'The findings, as JSON',
    ending: '.json',
    fetch: async (api, id) => asJson(await api.runs.report.query({ id })),
  },
  results: {
    name: 'Results',
    about: 'What was measured, as JSON',
    ending: '-results.json',
    fetch: async (api, id) => asJson(await api.bench.result.query({ id })),
  },
} satisfies Record<string, RunFile>;

/** A trace is of one step. */
export function traceFile(step: string | undefined, stepCount: number): RunFile {
  return {
    name: 'Trace',
    about: `The timeline${stepCount > 1 ? ` of step ${step}` : ''}, for Perfetto`,
    ending: `${stepCount > 1 ? `.step-${step}` : ''}.trace.json`,
    fetch: (api, id) => api.runs.trace.query({ id, step }),
  };
}

/** One job may have several runs, so the run's id stays in the name. */
export function fileStemOf(run: RunListing): string {
  const jobId = jobIdOf(run);
  return jobId ? `job-${jobId.replaceAll(/[^\w-]/g, '_')}-${run.id}` : run.id;
}

/** A plain link to the hub could not carry the token. */
export function saveFile(name: string, content: BlobPart): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_FILE_MS);
}

/** Reads a process's Python stacks with py-spy, which only reads its memory: it stops nothing, and runs nothing there. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { truncate } from '@rankwatch/core';
import * as z from 'zod';
import { inspectedProcess } from '../host/proc.ts';
import { isOnPath, readToolPipes, type ToolOutput } from '../host/tools.ts';

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT = 8 * 1024 * 1024;

/** The build puts it beside the command's chunks. packages/native/host/helper/tools.c has the same place and options. */
const BUNDLED = fileURLToPath(new URL('py-spy/bin/py-spy', import.meta.url));
const OPTIONS = ['dump', '--nonblocking', '--json', '--pid'];

const NOT_INSTALLED = 'py-spy is not installed';

const threadSchema = z.object({
  /** Its `pthread_t`. */
  thread_id: z.number(),
  /** Null before Python 3.11. */
  os_thread_id: z.number().nullable(),
  /** Innermost first. */
  frames: z.array(
    z.object({
      name: z.string(),
      filename: z.string(),
      line: z.int32(),
      /** Native code called it: by the first in Python 3.11 and older, and by the second from 3.12. */
      is_entry: z.boolean().default(true),
      is_shim_entry: z.boolean().default(false),
    }),
  ),
});
export type SpiedThread = z.infer<typeof threadSchema>;

export function findPySpy(): string | undefined {
  if (existsSync(BUNDLED)) return BUNDLED;
  return isOnPath('py-spy') ? 'py-spy' : undefined;
}

/** Resolves to a clause where there are none. */
export async function dumpPythonThreads(pid: number): Promise<SpiedThread[] | string> {
  const said = await runPySpy(pid);
  if (typeof said === 'string') return said;
  if (said.errors.startsWith('it is not installed')) return NOT_INSTALLED;
  const cause =
    said.errors
      .trim()
      .split('\n', 1)[0]
      ?.replace(/^Error: |\.$/g, '') || 'it showed no thread';
  return parseThreads(said.output) ?? truncate(`py-spy failed: ${cause}`, 300);
}

function parseThreads(output: string): SpiedThread[] | undefined {
  try {
    return z.array(threadSchema).parse(JSON.parse(output));
  } catch {
    return undefined;
  }
}

async function runPySpy(pid: number): Promise<ToolOutput | string> {
  const inspected = inspectedProcess(pid);
  if (inspected) {
    const pipes = inspected.takePythonStack();
    return pipes ? await readToolPipes(pipes) : "its user's inspector does not answer";
  }
  const program = findPySpy();
  if (program === undefined) return NOT_INSTALLED;
  const env = { PATH: process.env['PATH'] };
  const options = { env, timeout: TIMEOUT_MS, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT } as const;
  return await new Promise((resolve) => {
    // On a file system that hangs, even a killed tool does not end.
    setTimeout(resolve, TIMEOUT_MS, 'py-spy did not finish').unref();
    execFile(program, [...OPTIONS, String(pid)], options, (error, output, errors) =>
      resolve({ program, output, errors: errors || (error?.message ?? '') }),
    );
  });
}

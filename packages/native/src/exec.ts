/** Imports none of the rest, because a job waits while it loads. */
import { createRequire } from 'node:module';
import type Koffi from 'koffi';

const F_SETFD = 2;

/** Replaces this process, as Node 20 cannot by itself. Returns only if that fails. */
export function replaceProcess(program: string, words: Buffer[], keptDescriptors: number[]): void {
  const koffi: typeof Koffi = createRequire(import.meta.url)('koffi');
  const libc = koffi.load(null);
  const fcntl = libc.func('int fcntl(int descriptor, int command, ...)');
  const execv = libc.func('int execv(const char *program, void **words)');
  for (const descriptor of keptDescriptors) fcntl(descriptor, F_SETFD, 'int', 0);
  execv(program, [...words.map((word) => Buffer.concat([word, Buffer.of(0)])), null]);
}

/** Imports none of the rest, because a job waits while it loads. */
import { createRequire } from 'node:module';
import type Koffi from 'koffi';

const F_SETFD = 2;
const SIG_IGN = 1;

export interface Inheritance {
  descriptors: number[];
  ignoredSignals: number[];
}

/** Replaces this process, as Node 20 cannot by itself. Returns only if that fails. */
export function replaceProcess(program: string, words: Buffer[], inheritance: Inheritance): void {
  const koffi: typeof Koffi = createRequire(import.meta.url)('koffi');
  const libc = koffi.load(null);
  const fcntl = libc.func('int fcntl(int descriptor, int command, ...)');
  const execv = libc.func('int execv(const char *program, void **words)');
  const signal = libc.func('intptr_t signal(int number, intptr_t action)');
  for (const descriptor of inheritance.descriptors) fcntl(descriptor, F_SETFD, 'int', 0);
  for (const number of inheritance.ignoredSignals) signal(number, SIG_IGN);
  execv(program, [...words.map((word) => Buffer.concat([word, Buffer.of(0)])), null]);
}

/** Replaces this Node process with another program, which gets as much of what Node inherited as can still be had. */
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { replaceProcess } from '@rankwatch/native/exec';
import { listProcFolder, readProcLink } from './proc.ts';
import { ignoresSignal } from './processes.ts';

const { SIGHUP } = constants.signals;

/** This process's arguments or variables, with the bytes that are not UTF-8, which Node's own copies have lost. */
export function readOwnBytes(file: 'cmdline' | 'environ'): Buffer[] {
  const entries = readFileSync(`/proc/self/${file}`, 'latin1').split('\0').slice(0, -1);
  return entries.map((entry) => Buffer.from(entry, 'latin1'));
}

/** The program gets the arguments that Node's script got. Returns or throws only if it cannot be run. */
export function execWithOwnArguments(program: string): void {
  const words = readOwnBytes('cmdline').slice(2 - process.argv.length);
  // `node --title` writes over the command line.
  const isIntact = words.join('\0') === process.argv.slice(2).join('\0');
  const ownWords = isIntact ? words : process.argv.slice(2).map((word) => Buffer.from(word));
  // Node ignores these, which the program would inherit. A handler is reset instead.
  for (const signal of ['SIGPIPE', 'SIGXFSZ']) process.on(signal, () => {});
  replaceProcess(program, [Buffer.from(program), ...ownWords], {
    descriptors: inheritedDescriptors(),
    ignoredSignals: isUnderNohup() ? [SIGHUP] : [],
  });
}

/**
 * Node has forgotten which signals were ignored, but nohup leaves two traces: at a terminal it makes stdin
 * unreadable, and a script that it runs still ignores SIGHUP.
 */
function isUnderNohup(): boolean {
  const hasUnreadableInput = readProcLink('self/fd/0') === '/dev/null' && isForWriting(0);
  return hasUnreadableInput || ignoresSignal({ pid: process.ppid }, SIGHUP);
}

/** Node marks what it inherits to be closed on exec, like its own. Its own are event queues, and pipes to itself. */
function inheritedDescriptors(): number[] {
  const own = [...descriptorsOf('self')];
  const parents = new Set(descriptorsOf(String(process.ppid)).values());
  const isShared = (descriptor: number, target: string): boolean =>
    parents.has(target) ||
    !own.some(([other, its]) => its === target && isForWriting(other) !== isForWriting(descriptor));
  const isInherited = ([descriptor, target]: [number, string]): boolean =>
    descriptor <= 2 ||
    (target.startsWith('pipe:') ? isShared(descriptor, target) : !target.startsWith('anon_inode:'));
  return own.filter(isInherited).map(([descriptor]) => descriptor);
}

function isForWriting(descriptor: number): boolean {
  return /^flags:\s*\d*1$/m.test(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8'));
}

function descriptorsOf(pid: string): Map<number, string> {
  const targets = new Map<number, string>();
  for (const descriptor of listProcFolder(`${pid}/fd`) ?? []) {
    const target = readProcLink(`${pid}/fd/${descriptor}`);
    if (target !== undefined) targets.set(descriptor, target);
  }
  return targets;
}

/** A child that talks through files, so that it outlives its agent and the next agent can read all that it said. */
import { appendFileSync, closeSync, openSync, readSync, watch, type FSWatcher } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as pause } from 'node:timers/promises';
import { statusOf, type ProcessId } from '../host/processes.ts';
import { Listener, spawnChild, type Child, type Command } from './child.ts';
import type { RankLine } from './rank-lines.ts';

const LOOK_EVERY_MS = 100;
const buffer = Buffer.alloc(64 * 1024);

/** `stem` is the path of its files, without their endings. */
export function startDetachedChild(
  stem: string,
  command: Command,
  environment: NodeJS.ProcessEnv,
  onLine: (line: RankLine) => void,
): Child {
  const stdio = [openSync(`${stem}.in`, 'a+'), openSync(`${stem}.out`, 'a'), openSync(`${stem}.err`, 'a')];
  const { process, failure } = spawnChild(command, environment, stdio);
  for (const fd of stdio) closeSync(fd);
  return listenTo(stem, process, failure, onLine);
}

/** Its exit status went to whoever inherited it, so only its last words, or those of its ranks, tell how it ended. */
export function adoptChild(
  stem: string,
  process: ProcessId,
  onLine: (line: RankLine) => void,
  haveRanksFinished: () => boolean,
): Child {
  let hasFinished = false;
  const gone = async (): Promise<null> => {
    do await pause(LOOK_EVERY_MS);
    while (statusOf(process) !== 'gone');
    return null;
  };
  const child = listenTo(stem, process, gone(), (line) => {
    hasFinished ||= line.type === 'memory' || line.type === 'finalizing';
    onLine(line);
  });
  const failure = 'ended early, and its exit status was lost when its agent was restarted';
  return {
    ...child,
    ended: child.ended.then((end) => (hasFinished || haveRanksFinished() ? end : { ...end, failure })),
  };
}

function listenTo(
  stem: string,
  process: ProcessId | undefined,
  failure: Promise<string | null>,
  onLine: (line: RankLine) => void,
): Child {
  const listener = new Listener(onLine);
  const tails = ['out', 'err'].map((ending) => tail(`${stem}.${ending}`, listener.hear));
  return {
    process,
    ended: failure.then((end) => {
      for (const finish of tails) finish();
      return listener.end(end);
    }),
    tell(line) {
      try {
        appendFileSync(`${stem}.in`, `${line}\n`);
      } catch {
        // The rank gives up waiting, and names the address that it lacked.
      }
    },
  };
}

/** Gives each line as it is written, until the returned function has given the last. */
export function tail(file: string, onLine: (text: string) => void): () => void {
  const fd = openSync(file, 'r');
  const decoder = new StringDecoder();
  let rest = '';
  function readNew(): void {
    for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer)) {
      const lines = (rest + decoder.write(buffer.subarray(0, length))).split('\n');
      rest = lines.pop() ?? '';
      lines.forEach(onLine);
    }
  }
  const timer = setInterval(readNew, 5 * LOOK_EVERY_MS);
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(file, readNew);
  } catch {
    // The user's inotify watches have run out, and the timer has to do.
  }
  queueMicrotask(readNew);
  return () => {
    clearInterval(timer);
    watcher?.close();
    readNew();
    if (rest) onLine(rest);
    closeSync(fd);
  };
}

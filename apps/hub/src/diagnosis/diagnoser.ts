/** The program of the thread that diagnoses large steps. The build bundles it by itself. */
import { getHeapStatistics } from 'node:v8';
import { parentPort, resourceLimits } from 'node:worker_threads';
import { RunCopy } from '@rankwatch/coordinator';
import { messageOf } from '@rankwatch/core';
import type { FromThread, ToThread } from './thread-messages.ts';

/** A copy that has failed is kept as the reason, so that one run's fault stops no other. */
const copies = new Map<number, RunCopy | string>();

function handle(message: ToThread): FromThread | undefined {
  const copy = copies.get(message.copy) ?? 'its copy is closed';
  if (message.type === 'open') copies.set(message.copy, new RunCopy(message.meta));
  else if (message.type === 'close') copies.delete(message.copy);
  else if (typeof copy === 'string') return { problem: copy };
  else if (message.type === 'take') copy.take(message.events);
  else return { diagnosis: copy.diagnose(message.request) };
  return undefined;
}

/** Node ends the whole process if one large array takes a thread past its limit. So the copies leave half of that to a pass. */
function requireRoom(): void {
  if (
    getHeapStatistics().used_heap_size >
    ((resourceLimits.maxOldGenerationSizeMb ?? Infinity) * 2 ** 20) / 2
  )
    throw Object.assign(new Error('out of memory'), { code: 'ERR_WORKER_OUT_OF_MEMORY' });
}

parentPort?.on('message', (message: ToThread) => {
  if (message.type !== 'close') requireRoom();
  let answer: FromThread | undefined;
  try {
    answer = handle(message);
  } catch (error) {
    answer = { problem: messageOf(error) };
    copies.set(message.copy, answer.problem);
  }
  if (message.type === 'diagnose') parentPort?.postMessage(answer, []);
});

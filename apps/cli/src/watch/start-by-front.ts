import { readOwnBytes } from '@rankwatch/agent/exec';
import type { Front } from '../front/connection.ts';
import type { CommandListeners, CommandOrder } from './command-order.ts';

/** The front has the user's own arguments and variables, byte for byte, so it is told only what differs from them. */
export function startByFront(front: Front, order: CommandOrder, listeners: CommandListeners): void {
  const { command, environment, output } = order;
  const isOwnCommandLine = command.every((word, index) => word === process.argv.at(index - command.length));
  if (isOwnCommandLine) front.send('last-arguments', command.length);
  else for (const word of command) front.send('word', word);

  for (const name of Object.keys({ ...front.environment, ...environment })) {
    const value = environment[name];
    if (value !== front.environment[name])
      front.send('variable', value === undefined ? name : settingOf(name, value));
  }
  if (output) front.send('capture', output.passesOn ? 'pass-on' : 'keep');
  if (output?.reader) front.send('whole-output');
  front.send('start');
  front.listen({
    started: listeners.onStarted,
    'cannot-run': listeners.onCannotRun,
    signal: (signal) => front.send('signal', listeners.onCancel(signal) ? 'pass-on' : 'drop'),
    exited: listeners.onExited,
    killed: listeners.onKilled,
  });
}

/** Where the value extends the user's own, as that of LD_PRELOAD does, the user's part keeps its bytes. */
function settingOf(name: string, value: string): Buffer {
  const prefix = `${name}=`;
  const inherited = readOwnBytes('environ').find((entry) => entry.toString().startsWith(prefix));
  const bytes = inherited?.subarray(Buffer.byteLength(prefix)) ?? Buffer.alloc(0);
  const start = value.indexOf(bytes.toString());
  if (start < 0) return Buffer.from(prefix + value);
  const [before, after] = [value.slice(0, start), value.slice(start + bytes.toString().length)];
  return Buffer.concat([Buffer.from(prefix + before), bytes, Buffer.from(after)]);
}

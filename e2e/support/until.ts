import { setTimeout as pause } from 'node:timers/promises';

/** Polls until `look` gives something truthy, and returns that. */
export async function until<Value>(
  what: string | (() => string),
  look: () => Value | Promise<Value>,
  timeoutMs = 60_000,
): Promise<NonNullable<Value>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const found = await look();
    if (found) return found;
    if (performance.now() > deadline)
      throw new Error(`gave up waiting for ${typeof what === 'string' ? what : what()}`);
    await pause(50);
  }
}

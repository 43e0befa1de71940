import { createRequire } from 'node:module';
import { messageOf, RankwatchError } from '@rankwatch/core';
import type Koffi from 'koffi';

/** Returns a function that binds one of the library's by its C declaration. */
export function loadLibrary(file: string): (declaration: string) => (...values: unknown[]) => unknown {
  try {
    // Loaded only now, so that the hub and the dashboard work on a machine that koffi has no binary for.
    const koffi: typeof Koffi = createRequire(import.meta.url)('koffi');
    const library = koffi.load(file);
    return (declaration) => library.func(declaration);
  } catch (error) {
    throw new RankwatchError('unavailable', `cannot load ${file}: ${messageOf(error)}`, error);
  }
}

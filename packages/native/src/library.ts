import { messageOf, RankwatchError } from '@rankwatch/core';
import koffi from 'koffi';

/** Returns a function that binds one of the library's by its C declaration. */
export function loadLibrary(file: string): (declaration: string) => (...values: unknown[]) => unknown {
  try {
    const library = koffi.load(file);
    return (declaration) => library.func(declaration);
  } catch (error) {
    throw new RankwatchError('unavailable', `cannot load ${file}: ${messageOf(error)}`, error);
  }
}

import type { Machine } from '@rankwatch/core';
import { loadLibrary } from './library.ts';
import { nativePath } from './paths.ts';

const MAX_BYTES = 16_384;

export type InterfaceLister = () => Machine['interfaces'];

/** host/interfaces.h explains it. */
export function loadInterfaceLister(nativeFolder: string): InterfaceLister {
  const bind = loadLibrary(nativePath(nativeFolder, 'librankwatch-host.so'));
  const list = bind('uint32_t rw_interfaces_list(void *text, uint32_t capacity)');
  return () => {
    const text = Buffer.alloc(MAX_BYTES);
    const lines = text.toString('utf8', 0, Number(list(text, text.length)));
    return [...lines.matchAll(/^(.+) (\S+)$/gm)].map(([, name = '', ip = '']) => ({ name, ip }));
  };
}

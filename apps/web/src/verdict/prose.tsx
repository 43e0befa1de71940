import { printable } from '@rankwatch/core';
import type { ReactNode } from 'react';

/** A command in backquotes, an option, an MPI name, an address, or a source line such as `solver.f90:212`. */
const CODE = /(`[^`]+`|\B--[a-z][a-z-]+|\bMPI_\w+|\b(?:\d+\.){3}\d+:\d+|\b[\w-]{1,64}\.\w{1,4}:\d+)/;

/** A sentence from the hub, word for word as the terminal prints it, with its code set as code. */
export function Prose({ text }: { text: string }): ReactNode {
  return printable(text)
    .split(CODE)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part.replaceAll('`', '')}</code> : part));
}

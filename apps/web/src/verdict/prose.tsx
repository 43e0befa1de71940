import { printable } from '@rankwatch/core';
import type { ReactNode } from 'react';

/** A command in backquotes, an option, an MPI name, an address, a source line such as `solver.f90:212`, or the function before one. */
const CODE =
  /(`[^`]+`|\B--[a-z][a-z-]+|\bMPI_\w+|\b(?:\d+\.){3}\d+:\d+|\b[\w-]{1,64}\.\w{1,4}:\d+|\b(?![a-z]+ )[\w:.]{1,128}(?= \([\w-]{1,64}\.\w{1,4}:\d)|\b[\w.-]{1,64}\+0x[\da-f]+)/;

/** A sentence from the hub, word for word as the terminal prints it, with its code set as code. */
export function Prose({ text }: { text: string }): ReactNode {
  return printable(text)
    .split(CODE)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part.replaceAll('`', '')}</code> : part));
}

import { readProcFile } from '../host/proc.ts';

/** An address, as the file that is mapped there knows it. */
export interface ModuleAddress {
  /** A process that has it mapped. */
  pid: number;
  file: string;
  /** A job may build another program of the same name between two steps. */
  inode: string;
  address: bigint;
  /** Where the file's first page is mapped. */
  base: bigint;
}

export const offsetOf = ({ address, base }: ModuleAddress): bigint => address - base;

/** The same for every process that runs that file. */
export const keyOf = (site: ModuleAddress): string => `${offsetOf(site)} ${site.inode} ${site.file}`;

interface Mapping {
  start: bigint;
  end: bigint;
  base: bigint;
  file: string;
  inode: string;
}

/** Finds the file behind an address. */
export type AddressSpace = (address: bigint) => ModuleAddress | undefined;

/** Looks at once, and again for each address that it does not know. What it has seen stays known after the process ends. */
export function createAddressSpace(pid: number): AddressSpace {
  let mappings = parseMappings(readProcFile(`${pid}/maps`) ?? '');
  const find = (address: bigint): Mapping | undefined =>
    mappings.find(({ start, end }) => address >= start && address < end);
  return (address) => {
    const maps = find(address) ? undefined : readProcFile(`${pid}/maps`);
    if (maps) mappings = parseMappings(maps);
    const mapping = find(address);
    return mapping && { pid, file: mapping.file, inode: mapping.inode, address, base: mapping.base };
  };
}

function parseMappings(maps: string): Mapping[] {
  const bases = new Map<string, bigint>();
  return [...maps.matchAll(/^([\da-f]+)-([\da-f]+) (\S+) ([\da-f]+) \S+ (\d+) +(\/.*)$/gm)].flatMap(
    ([, from, to, permissions = '', offset, inode = '', file = '']) => {
      const start = BigInt(`0x${from}`);
      if (BigInt(`0x${offset}`) === 0n) bases.set(file, start);
      const base = bases.get(file);
      return base !== undefined && permissions.includes('x')
        ? [{ start, end: BigInt(`0x${to}`), base, file, inode }]
        : [];
    },
  );
}

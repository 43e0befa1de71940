import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { cpus } from 'node:os';
import path from 'node:path';
import { limits, truncate, type Machine } from '@rankwatch/core';

function orNothing(read: () => string): string {
  try {
    return read().trim();
  } catch {
    return '';
  }
}

const textOf = (folder: string, file: string): string =>
  orNothing(() => readFileSync(path.join(folder, file), 'utf8'));
const listed = (texts: string[]): string =>
  truncate([...new Set(texts)].filter(Boolean).toSorted().join(', '), limits.textLength);

/** A link's speed is left out: a link that trains down is a regression, and not other hardware. */
export function readHardware(sysfs = '/sys'): Pick<Machine, 'hardware' | 'drivers' | 'firmware'> {
  const adapters = ['net', 'infiniband']
    .map((kind) => path.join(sysfs, 'class', kind))
    .flatMap((folder) =>
      existsSync(folder) ? readdirSync(folder).map((name) => path.join(folder, name)) : [],
    )
    .map((folder) => {
      const driver = orNothing(() => path.basename(realpathSync(path.join(folder, 'device/driver'))));
      const firmware = textOf(folder, 'fw_ver');
      return {
        model: ['device/vendor', 'device/device']
          .map((file) => textOf(folder, file).replace('0x', ''))
          .filter(Boolean)
          .join(':'),
        driver: `${driver} ${textOf(folder, 'device/driver/module/version')}`.trim(),
        firmware: firmware && `${driver} ${firmware}`.trim(),
      };
    });
  const processors = cpus();
  return {
    hardware: listed([
      `${processors.length} CPUs (${processors[0]?.model.trim()})`,
      ...adapters.map(({ model }) => model && `adapter ${model}`),
    ]),
    drivers: listed(adapters.map(({ driver }) => driver)),
    firmware: listed(adapters.map(({ firmware }) => firmware)),
  };
}

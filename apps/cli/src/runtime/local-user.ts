import { userInfo } from 'node:os';
import path from 'node:path';
import type { Principal } from '@rankwatch/hub';
import { defaultDataFolder } from '@rankwatch/hub/data-folder';

/** Compute nodes and containers often have no entry for the user in their password file. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return process.env['USER'] || `uid-${process.getuid?.()}`;
  }
}

export function localPrincipal(role: Principal['role']): Principal {
  return { person: userName(), role };
}

/** The folder that the user named, by option or by RANKWATCH_DATA_DIR. */
export function namedDataFolder(option?: string): string | undefined {
  const named = option ?? process.env['RANKWATCH_DATA_DIR'];
  return named ? path.resolve(named) : undefined;
}

export function dataFolder(option?: string): string {
  return namedDataFolder(option) ?? defaultDataFolder();
}

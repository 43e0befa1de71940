import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** The configuration files that there are, the one that wins first. A named one stands in for both of the usual. */
export function findConfigFiles(named = process.env['RANKWATCH_CONFIG']): string[] {
  if (named) return [named];
  const own = process.env['XDG_CONFIG_HOME'] || path.join(process.env['HOME'] ?? homeOfUser(), '.config');
  return [own, '/etc'].map((folder) => path.join(folder, 'rankwatch/config.yaml')).filter(existsSync);
}

/** Compute nodes and containers often have no entry for the user in their password file. */
function homeOfUser(): string {
  try {
    return homedir();
  } catch {
    return '/';
  }
}

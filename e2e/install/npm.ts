/** Packs and installs the root package the way a user would, touching nothing outside a given folder. */
import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

const execute = promisify(execFile);
const checkout = join(import.meta.dirname, '../..');

export interface Installation {
  command: string;
  packageFolder: string;
}

async function npm(cwd: string, ...args: string[]): Promise<void> {
  // npm 12 refuses git URLs unless told otherwise. As a variable, the setting does not trouble older ones.
  await execute('npm', args, { cwd, env: { ...process.env, npm_config_allow_git: 'all' } });
}

export async function packTarball(folder: string): Promise<string> {
  await npm(checkout, 'pack', '--pack-destination', folder);
  return join(folder, readdirSync(folder)[0]!);
}

/** Names the committed HEAD: git cannot hand over what is only in the working tree. */
export async function gitUrl(): Promise<string> {
  const { stdout } = await execute('git', ['rev-parse', 'HEAD'], { cwd: checkout });
  return `git+${pathToFileURL(checkout).href}#${stdout.trim()}`;
}

export async function installGlobally(source: string, prefix: string): Promise<Installation> {
  await npm(prefix, 'install', '--global', '--prefix', prefix, source);
  return {
    command: join(prefix, 'bin/rankwatch'),
    packageFolder: join(prefix, 'lib/node_modules/rankwatch'),
  };
}

export async function installInProject(source: string, project: string): Promise<Installation> {
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await npm(project, 'install', source);
  const modules = join(project, 'node_modules');
  return { command: join(modules, '.bin/rankwatch'), packageFolder: join(modules, 'rankwatch') };
}

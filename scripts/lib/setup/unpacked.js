/** Packages that would start a server if they were installed. Their one program is unpacked into the cache instead, which needs no root. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { AS_PROGRESS, run } from '../commands.js';
import { say, ScriptError } from '../script.js';

const PROGRAMS = new Map([['prometheus', 'usr/bin/promtool']]);

const folder = () => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'rankwatch', 'bin');

/** @param {string} name */
export const isOnlyUnpacked = (name) => PROGRAMS.has(name);

export function putUnpackedOnPath() {
  const known = process.env.PATH?.split(delimiter) ?? [];
  if (existsSync(folder()) && !known.includes(folder()))
    process.env.PATH = [...known, folder()].join(delimiter);
}

/** @param {string} name */
export function unpack(name) {
  const program = PROGRAMS.get(name) ?? '';
  say(`Unpacking ${basename(program)} from ${name} into ${folder()}, once.`);
  mkdirSync(folder(), { recursive: true });
  putUnpackedOnPath();
  const cwd = mkdtempSync(join(folder(), '.unpacking-'));
  try {
    run('apt-get', ['download', '-qq', name], { ...AS_PROGRESS, cwd });
    run('dpkg', ['--extract', ...readdirSync(cwd), 'files'], { ...AS_PROGRESS, cwd });
    renameSync(join(cwd, 'files', program), join(folder(), basename(program)));
  } catch (error) {
    say(`warning: ${error instanceof ScriptError ? error.message : `${name} has no ${program}`}`);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
